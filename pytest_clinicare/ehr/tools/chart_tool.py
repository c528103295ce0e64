"""Defines the kind of tool that reads one patient's chart, and refuses misread names and other patients' ids."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any

from ..._errors import ToolError
from ..._text import clip
from ...sandbox.arguments import Args
from ...sandbox.paging import first_rows
from ...sandbox.tool import PAGING, OtherPatient, Scope, ToolSpec
from ..chart import Chart
from .misread_arguments import PLACEHOLDERS, REGEX, Suspect, Suspects
from .params import LITERAL, SUBJECT, MisreadCheck


@dataclass(frozen=True)
class ChartScope(Scope):
    """What a chart's tool is given for one call."""

    chart: Chart


@dataclass(frozen=True)
class ChartTool(ToolSpec[ChartScope]):
    """A tool of a case that has one patient. It also takes `subject_id`, and `literal` if it checks names."""

    row_by_row: bool = False
    """Whether it lists a row or not whatever other rows its table has, short of the cap."""

    @functools.cached_property
    def _checks(self) -> dict[str, Suspects]:
        marks = ((name, mark) for name, annotation in self.params.items() for mark in annotation.__metadata__)
        return {name: mark.suspects for name, mark in marks if isinstance(mark, MisreadCheck) and mark.suspects}

    def all_params(self) -> dict[str, Any]:
        return {"subject_id": SUBJECT, **self.params, **({"literal": LITERAL} if self._checks else {}), **PAGING}

    def parse(self, given: Args) -> Args:
        """Return the validated arguments. Null, empty text and an empty list mean no value."""
        return self.arguments.parse({name: value for name, value in given.items() if value not in (None, "", [])})

    def head(self, scope: ChartScope, args: Args, rows: int) -> dict[str, Any]:
        """Return the first rows of the search that a page belongs to, however many pages they fill."""
        return first_rows(self.find(scope, self.search_of(args), rows), rows)

    def search_of(self, args: Args) -> Args:
        """Return the parsed arguments that all pages of one search share."""
        ignored = {"subject_id", "literal", *PAGING, *(self.cap[:1] if self.cap else ())}
        return {name: value for name, value in args.items() if name not in ignored}

    def check(self, scope: ChartScope, args: Args) -> None:
        """Raise for another patient's id, or for a name that looks misread and matches nothing in the whole chart."""
        _check_subject(scope.chart, args.get("subject_id"))
        for name, suspects in () if args.get("literal") else self._checks.items():
            if name not in args:
                continue
            is_list = isinstance(args[name], list)
            values = args[name] if is_list else [args[name]]
            for value in values:
                if name not in self.required and str(value).strip().lower() in PLACEHOLDERS:
                    raise _suspect(name, value, "is not a name. For no filter, leave the argument out.")
            # A flag changes how the name is read. Every other argument only narrows the search.
            flags = {key: value for key, value in args.items() if isinstance(value, bool)}
            for value, advice in (REGEX if flags.get("regex") else suspects)(scope.chart, values):
                if not self._finds_any(scope, flags | {name: [value] if is_list else value}):
                    raise _suspect(name, value, f"matches nothing. {advice}")

    def _finds_any(self, scope: ChartScope, args: Args) -> bool:
        try:
            return self.find(scope, args, 1).count > 0
        except ToolError:
            return False


def _suspect(name: str, value: object, problem: str) -> Suspect:
    return Suspect(
        f"{name} {clip(repr(value), 200)} {problem} Nothing was searched."
        " If you mean exactly what you sent, repeat the call with literal=true."
    )


def names_another_patient(chart: Chart, subject_id: int) -> bool:
    """Return whether the id is someone else's. One of the patient's own encounter ids in its place is only a slip."""
    encounters = [("admissions", "hadm_id"), ("icustays", "stay_id"), ("edstays", "stay_id")]
    return subject_id != chart.subject_id and not any(
        row[key] == subject_id for table, key in encounters for row in chart.rows(table)
    )


def _check_subject(chart: Chart, subject_id: int | None) -> None:
    if subject_id is not None and subject_id != chart.subject_id:
        # Models fill in 0 for a number that they do not mean to give.
        error = OtherPatient if subject_id and names_another_patient(chart, subject_id) else ToolError
        raise error(f"This case is about subject_id {chart.subject_id}, and no other patient is here.")
