"""Defines the tool `commit_verdict`, which fixes the verdict, closes the other tools and replies with the form."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from pydantic import WithJsonSchema

from ..._errors import ToolError, unknown
from ...sandbox.arguments import Args, described
from ...sandbox.paging import Found
from ...sandbox.tool import Scope, ToolSpec
from ...sandbox.toolbox import COMMIT
from ...sandbox.trace import Call
from ..answer_text import read_confidence
from .form_text import HOW_TO_FILL_IN, describe_field
from .task import Task
from .verdicts import LABELS, Verdict, read_verdict


class Commitment(NamedTuple):
    verdict: Verdict
    confidence: float | None


def commitment(calls: Iterable[Call]) -> Commitment | None:
    """Return what the agent committed to, or None if it never did."""
    result = next((call.result for call in calls if call.tool == COMMIT and call.result_json), None)
    return Commitment(result["verdict"], result["confidence"]) if result else None


def _commit(scope: Scope, args: Args) -> Found:
    if (verdict := read_verdict(args["verdict"])) is None:
        raise ToolError(f"{unknown('verdict', args['verdict'][:60], LABELS)} Nothing was committed.")
    task: Task = scope.toolset.task
    task._form.committed = True
    rows = [{"name": field.name, "asks": describe_field(field).split(" ", 2)[2]} for field in task.form]
    instructions = f"The verdict is fixed, and the tools are closed. The rows are the form. {HOW_TO_FILL_IN}"
    fixed = {"verdict": verdict, "confidence": read_confidence(args.get("confidence"))}
    return Found(rows, extra=fixed | {"instructions": instructions})


@dataclass(frozen=True)
class _Unpaged(ToolSpec[Scope]):
    def all_params(self) -> dict[str, Any]:
        return dict(self.params)


COMMIT_VERDICT = _Unpaged(
    COMMIT,
    "Fixes your verdict, closes every other tool, and returns the form of findings for your answer. Call it once, when"
    " your investigation is complete.",
    _commit,
    {
        "verdict": described(
            Annotated[str, WithJsonSchema({"type": "string", "enum": list(LABELS)})],
            "yes, no, lack_of_data or medically_ambiguous.",
        ),
        "confidence": described(Annotated[float | str, WithJsonSchema({"type": "number"})], "From 0 to 1."),
    },
    required=("verdict",),
    final=True,
)
