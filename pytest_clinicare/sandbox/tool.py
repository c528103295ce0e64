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
from .params import LITERAL, PAGING, SUBJECT, Param
from .result import Found as Found
from .result import Position, first_rows, is_paged, page
from .suspects import PLACEHOLDERS, REGEX, Suspect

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
        properties = {name: param.schema for name, param in self._all_params.items()}
        return to_json(
            {"type": "object", "properties": properties, "required": self.required, "additionalProperties": False}
        )

    @functools.cached_property
    def _all_params(self) -> dict[str, Param]:
        subject = {"subject_id": SUBJECT} if self.of_patient else {}
        literal = {"literal": LITERAL} if any(param.suspects for param in self.params.values()) else {}
        return {**subject, **self.params, **literal, **PAGING}

    def execute(self, scope: Scope, args: Args) -> dict[str, Any]:
        """Runs the tool on parsed arguments. With an offset among them, the result is one page."""
        asked = args.get(*self.cap) if self.cap else limits.RESULT_ROWS
        limit = min(asked, limits.RESULT_ROWS)
        found = self._find(scope, args, limit)
        if is_paged(args):
            return page(found, limit, Position.of(args))
        if min(asked, found.count) > limits.RESULT_ROWS:
            raise ToolError(
                f"The result has {found.count:,} rows, and the limit is {limits.RESULT_ROWS:,}."
                " Narrow it, or read it in pages from offset=0."
            )
        return first_rows(found, limit)

    def head(self, scope: Scope, args: Args, rows: int) -> dict[str, Any]:
        """The first rows of the search that a page belongs to, however many pages they fill."""
        return first_rows(self._find(scope, self.search_of(args), rows), rows)

    def search_of(self, args: Args) -> Args:
        """The parsed arguments that all pages of one search share."""
        ignored = {"subject_id", "literal", *PAGING, *(self.cap[:1] if self.cap else ())}
        return {name: value for name, value in args.items() if name not in ignored}

    def _find(self, scope: Scope, args: Args, limit: int) -> Found:
        found = self.run(scope, args | {self.cap[0]: limit} if self.cap else args)
        return Found(found) if isinstance(found, list) else found

    def refuse_suspects(self, scope: Scope, args: Args) -> None:
        """Raises for a name or id that looks misread and matches nothing in the whole chart."""
        if args.get("literal"):
            return
        for name, param in self.params.items():
            if not param.suspects or name not in args:
                continue
            values = args[name] if isinstance(args[name], list) else [args[name]]
            for value in values:
                if name not in self.required and str(value).strip().lower() in PLACEHOLDERS:
                    raise _suspect(name, value, "is not a name. For no filter, leave the argument out.")
            # A flag changes how the name is read. Every other argument only narrows the search.
            flags = {key: value for key, value in args.items() if isinstance(value, bool)}
            for value, advice in (REGEX if flags.get("regex") else param.suspects)(scope.chart, values):
                if not self._finds_any(scope, flags | {name: param.parse(value)}):
                    raise _suspect(name, value, f"matches nothing. {advice}")

    def _finds_any(self, scope: Scope, args: Args) -> bool:
        try:
            return self._find(scope, args, 1).count > 0
        except ToolError:
            return False

    def parse(self, given: Args) -> Args:
        """The arguments as the tool understands them. Null, empty text and an empty list mean no value."""
        params = self._all_params
        args = {}
        for name, value in given.items():
            if name not in params:
                raise ToolError(unknown(f"argument to {self.name}:", name, params))
            if value is None or value == "" or value == []:
                continue
            try:
                args[name] = params[name].parse(value)
            except ValueError as expected:
                hint = "" if name in self.required else " For no value, leave it out."
                raise ToolError(f"{name} must be {expected}, not {clip(repr(value), 80)}.{hint}") from None
        if lacking := [name for name in self.required if name not in args]:
            raise ToolError(f"{self.name} needs {lacking[0]}: {params[lacking[0]].schema['description']}")
        return args


def _suspect(name: str, value: object, problem: str) -> Suspect:
    return Suspect(
        f"{name} {clip(repr(value), 200)} {problem} Nothing was searched."
        " If you mean exactly what you sent, repeat the call with literal=true."
    )


def names_another_patient(chart: Chart, subject_id: int) -> bool:
    """One of the patient's own encounter ids in the wrong place is a slip, not a request for someone else."""
    encounters = [("admissions", "hadm_id"), ("icustays", "stay_id"), ("edstays", "stay_id")]
    return subject_id != chart.subject_id and not any(
        row[key] == subject_id for table, key in encounters for row in chart.rows(table)
    )


def check_subject(chart: Chart, subject_id: int | None) -> None:
    if subject_id is not None and subject_id != chart.subject_id:
        # Models fill in 0 for a number that they do not mean to give.
        error = OtherPatient if subject_id and names_another_patient(chart, subject_id) else ToolError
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
    """Whether any text holds any of the wanted strings, in any letter case and spacing. No filter matches all."""
    if wanted is None:
        return True
    haystack = "\n".join(_folded(text) for text in texts if text)
    return any(_folded(word) in haystack for word in wanted)


def _folded(text: str) -> str:
    return " ".join(text.lower().split())
