"""What a tool is, and what it is handed when it runs."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json, to_json

from .._errors import ToolError, unknown
from .._text import clip
from ..ehr.chart import Chart
from ..ehr.schema import Row
from . import limits
from .params import SUBJECT, Param

if TYPE_CHECKING:
    from .corpus import Corpus

Args = dict[str, Any]


class OtherPatient(ToolError):
    """The call asked for a patient who is not this case's."""


@dataclass(frozen=True)
class Scope:
    """All that a tool can reach."""

    chart: Chart
    corpus: Corpus
    session: object
    """Stands for the case: the SQL worker starts a new database when it changes."""
    tools: Iterable[str]
    call: Callable[[str, Args], dict[str, Any]]
    """Calls another tool, for `run_python`."""


@dataclass(frozen=True)
class Found:
    """A tool's rows, when there is more to say than the rows."""

    rows: list[Row]
    total: int | None = None
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Tool:
    """A tool as an agent sees it."""

    name: str
    description: str
    input_schema: dict[str, Any]

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


@dataclass(frozen=True)
class Submission:
    """How a track takes an answer from a model."""

    schema: dict[str, Any] = field(default_factory=dict)
    problem: Callable[[object], str | None] = lambda answer: None
    """Why something is no answer. It knows nothing of the gold."""
    report: str = ""
    """How to write the answer as text."""


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    run: Callable[[Scope, Args], list[Row] | Found]
    params: Mapping[str, Param] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    cap: tuple[str, int] | None = None
    """The argument that limits the rows, and its default."""
    of_patient: bool = True
    """Whether the case has one patient, whose id the tool then takes and checks."""
    row_by_row: bool = False
    """Whether it lists a row or not whatever other rows its table has, short of the cap."""

    def describe(self) -> Tool:
        """With a schema of its own, which an SDK may change in place."""
        return Tool(self.name, self.description, from_json(self._schema))

    @functools.cached_property
    def _schema(self) -> bytes:
        properties = {name: param.schema for name, param in self._all_params().items()}
        return to_json(
            {"type": "object", "properties": properties, "required": self.required, "additionalProperties": False}
        )

    def execute(self, scope: Scope, given: Args) -> dict[str, Any]:
        args = self._parse(given)
        _check_subject(scope.chart, args.get("subject_id"))
        asked = args.setdefault(*self.cap) if self.cap else limits.RESULT_ROWS
        found = self.run(scope, args)
        if isinstance(found, list):
            found = Found(found)
        total = len(found.rows) if found.total is None else found.total
        if min(asked, total) > limits.RESULT_ROWS:
            raise ToolError(f"The result has {total:,} rows, and the limit is {limits.RESULT_ROWS:,}. Narrow it.")
        rows = found.rows[:asked]
        return {"rows": rows, "total": total, "truncated": len(rows) < total, **found.extra}

    def _all_params(self) -> dict[str, Param]:
        return {"subject_id": SUBJECT, **self.params} if self.of_patient else dict(self.params)

    def _parse(self, given: Args) -> Args:
        params = self._all_params()
        args = {}
        for name, value in given.items():
            if name not in params:
                raise ToolError(unknown(f"argument to {self.name}:", name, params))
            if value is None or value == "" or value == []:
                continue
            try:
                args[name] = params[name].parse(value)
            except ValueError as expected:
                raise ToolError(f"{name} must be {expected}, not {clip(repr(value), 80)}.") from None
        if lacking := [name for name in self.required if name not in args]:
            raise ToolError(f"{self.name} needs {lacking[0]}: {params[lacking[0]].schema['description']}")
        return args


def names_another_patient(chart: Chart, subject_id: int) -> bool:
    """One of the patient's own encounter ids in the wrong place is a slip, not a request for someone else."""
    encounters = [("admissions", "hadm_id"), ("icustays", "stay_id"), ("edstays", "stay_id")]
    return subject_id != chart.subject_id and not any(
        row[key] == subject_id for table, key in encounters for row in chart.rows(table)
    )


def _check_subject(chart: Chart, subject_id: int | None) -> None:
    if subject_id is not None and subject_id != chart.subject_id:
        error = OtherPatient if names_another_patient(chart, subject_id) else ToolError
        raise error(f"This case is about subject_id {chart.subject_id}, and no other patient is here.")


def pick(row: Row, columns: str) -> Row:
    """A copy of a row's ref and some columns. `name=column` renames one."""
    names, values = _picker(columns)
    return dict(zip(names, values(row)))  # noqa: B905 (`strict` costs a third more, on every row)


@functools.cache
def _picker(columns: str) -> tuple[list[str], Callable[[Row], tuple[Any, ...]]]:
    specs = ["ref", *columns.split()]
    return [spec.partition("=")[0] for spec in specs], operator.itemgetter(*(spec.rpartition("=")[2] for spec in specs))


def matches(wanted: list[str] | None, *texts: str | None) -> bool:
    """Whether any text holds any of the wanted strings, in any letter case. No filter matches all."""
    if wanted is None:
        return True
    haystack = "\n".join(text for text in texts if text).lower()
    return any(word.strip().lower() in haystack for word in wanted)
