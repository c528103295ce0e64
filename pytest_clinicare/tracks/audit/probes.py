"""Tests whether a call's result depends on a fact, by running the call again on a chart in which the fact differs."""

from __future__ import annotations

import abc
import dataclasses
import functools
import time
from collections.abc import Callable, Iterable
from typing import Any

from pydantic_core import to_json

from ..._errors import InfraError
from ...ehr.chart import Chart
from ...ehr.schema import TABLES
from ...ehr.tools.chart_tool import ChartTool
from ...ehr.tools.chart_toolset import ChartToolSet
from ...ehr.tools.refs import FREE_FORM
from ...ehr.tools.rows import matches
from ...sandbox import limits
from ...sandbox.paging import Position
from ...sandbox.trace import Call, encode
from .altered_charts import (
    CellTest,
    WitnessCharts,
    chart_with_changes,
    charts_with,
    charts_without,
    raised,
    supporting_rows,
    with_all_columns,
    without_readings,
)
from .evidence import shown
from .gold import Fact, Witness
from .paged_searches import PagedSearch, paged_searches

BUDGET_SECONDS = 120.0
"""The time that the probes of one attempt may take during a run. A regrade has no such limit."""


class OutOfTime(InfraError):
    """Raised when a grade turns on a probe that did not finish. The attempt is then not graded."""

    def __init__(self) -> None:
        super().__init__("It ran out of time to repeat the agent's calls. To finish: clinicare regrade RUN --out NEW")


class Probes(abc.ABC):
    """The questions that the grader asks about an agent's calls."""

    outcomes: dict[str, bool]

    @staticmethod
    def any(test: Callable[[Call], bool], calls: Iterable[Call]) -> bool:
        """Return whether any call passes a test. One that runs out of time matters only if no other passes."""
        unfinished = None
        for call in calls:
            try:
                if test(call):
                    return True
            except OutOfTime as error:
                unfinished = error
        if unfinished:
            raise unfinished
        return False

    @abc.abstractmethod
    def shows_inputs(self, call: Call, fact: Fact) -> bool:
        """Return whether a call's result changes with the numbers and times of the fact's supporting rows."""

    @abc.abstractmethod
    def would_show(self, witness: Witness) -> bool:
        """Return whether any of the agent's calls would have shown the witness."""

    @abc.abstractmethod
    def depends(self, call: Call, fact: Fact, is_the_value: CellTest | None) -> bool:
        """Return whether the cells that hold the value change without the fact's support.

        A yes or a choice is in no one cell. Then any change counts, but the rows stay and only what they record is
        blanked, so that a bare count of a table fails.
        """


def _call_key(call: Call, fact: Fact) -> str:
    return f"{call.id} shows {fact.label}"


def _inputs_key(call: Call, fact: Fact) -> str:
    return f"{call.id} shows the inputs of {fact.label}"


def _witness_key(witness: Witness) -> str:
    where = witness.sentence.ref if witness.sentence else witness.rows[witness.table][0]["ref"]
    return f"would find {witness.about} ({where})"


class NotProbed(Exception):
    """Raised when the trace has no outcome for a probe."""


class RecordedProbes(Probes):
    """Probes that are answered from the outcomes in a trace, so that grading needs no chart."""

    def __init__(self, outcomes: dict[str, bool]) -> None:
        self.outcomes = outcomes

    def would_show(self, witness: Witness) -> bool:
        return self._outcome(_witness_key(witness))

    def depends(self, call: Call, fact: Fact, is_the_value: CellTest | None) -> bool:
        return self._outcome(_call_key(call, fact))

    def shows_inputs(self, call: Call, fact: Fact) -> bool:
        return self._outcome(_inputs_key(call, fact))

    def _outcome(self, key: str) -> bool:
        if key not in self.outcomes:
            raise NotProbed(key)
        return self.outcomes[key]


class LiveProbes(Probes):
    """Probes that are answered by running the agent's calls again."""

    def __init__(self, toolset: ChartToolSet, calls: list[Call], seconds: float = BUDGET_SECONDS) -> None:
        self.outcomes = {}
        self._seconds_left = seconds
        self._toolset, self._log = toolset, calls
        self._chart = toolset.chart
        self._specs = {name: spec for name, spec in toolset.specs.items() if isinstance(spec, ChartTool)}
        # A user's own tool is never run again. The chart's tools that it called are in the log themselves.
        self._logged = [call for call in calls if call.result_json and call.tool in self._specs]
        self._paged: dict[str, PagedSearch] = {}
        self._repeatable: dict[str, bool] = {}
        self._last_hit: str | None = None

    @functools.cached_property
    def _searches(self) -> list[Call]:
        """Return the calls that can prove an absence. A search's pages become one call, of the rows that were read."""
        searches = paged_searches(self._logged, self._specs)
        pages = {page.id for search in searches for page in search.pages}
        unfinished = {page.id for search in searches if not search.complete for page in search.pages}
        # The calls that run_python made are in the log themselves, and stand for it if its output was read to the end.
        calls = [
            call
            for call in self._logged
            if call.id not in pages and call.parent not in unfinished and call.tool != "run_python"
        ]
        for search in searches:
            first = search.pages[0]
            if first.tool == "run_python" and search.complete:
                continue
            # Its id is its own, since the page may also be cited as evidence.
            joined = dataclasses.replace(first, id=f"pages of {first.id}", truncated=not search.complete)
            self._paged[joined.id] = search
            if first.parent not in unfinished and (result := self._replay(joined, self._chart)):
                calls.append(dataclasses.replace(joined, result_json=encode(result)))
        return calls

    def _replay(self, call: Call, chart: Chart) -> dict[str, Any] | None:
        if (search := self._paged.get(call.id)) is None:
            return self._rerun(call, chart)
        result = self._rerun(search.pages[0], chart, search.rows)
        return result and search.part_read(result)

    def _rerun(self, call: Call, chart: Chart, rows: int | None = None) -> dict[str, Any] | None:
        """Repeat a call. Only SQL and Python can be slow, so only they are timed."""
        if call.tool not in FREE_FORM:
            return self._toolset.rerun(call, self._log, chart, rows)
        if self._seconds_left <= 0:
            raise OutOfTime
        started = time.monotonic()
        result = self._toolset.rerun(call, self._log, chart, rows)
        self._seconds_left -= (took := time.monotonic() - started)
        # A call that was stopped at its own time limit says nothing about the chart.
        if result is None and took >= limits.SECONDS:
            raise OutOfTime
        return result

    def shows_inputs(self, call: Call, fact: Fact) -> bool:
        if (key := _inputs_key(call, fact)) not in self.outcomes:
            rows = supporting_rows(self._chart, fact)
            # A value that stands in a row has only itself as an input: a number, or a time.
            is_a_time = isinstance(fact.value, str)
            by = (0, 60) if fact.in_row and is_a_time else (1, 0) if fact.in_row else (1, 60)
            changed = {table: [raised(table, row, *by) for row in found] for table, found in rows.items()}
            chart = self._chart.altered(add=changed, drop=[row["ref"] for found in rows.values() for row in found])
            is_read = call.tool in self._specs and bool(chart.changed & set(call.tables))
            differs = is_read and self._outcome(call, chart) not in (None, _comparable(call.result))
            self.outcomes[key] = differs and self._is_repeatable(call)
        return self.outcomes[key]

    def would_show(self, witness: Witness) -> bool:
        if (key := _witness_key(witness)) not in self.outcomes:
            self.outcomes[key] = self._would_show(witness)
        return self.outcomes[key]

    def depends(self, call: Call, fact: Fact, is_the_value: CellTest | None) -> bool:
        def relevant_part(result: dict[str, Any] | None) -> object:
            if is_the_value is None or result is None:
                return _comparable(result)
            return sorted(map(str, filter(is_the_value, shown(dataclasses.replace(call, result_json=encode(result))))))

        key = _call_key(call, fact)
        if call.tool not in self._specs:
            self.outcomes[key] = False
        if key not in self.outcomes:
            names_its_rows = any(ref in str(call.args) for ref in fact.support.refs)
            by_kind = is_the_value is None and not fact.any_row and not names_its_rows
            altered = charts_without(self._chart, fact, by_kind, is_the_value if fact.in_row else None)
            charts = (chart for chart in altered if chart.changed & set(call.tables))
            changes = any(relevant_part(self._rerun(call, chart)) != relevant_part(call.result) for chart in charts)
            # A later page changes whenever a row before it goes, though it never showed that row.
            shifts = is_the_value is None and any(Position.of(self._specs[call.tool].parse(call.args)))
            self.outcomes[key] = changes and not shifts and self._is_repeatable(call)
        return self.outcomes[key]

    def _would_show(self, witness: Witness) -> bool:
        tables = {witness.table, *witness.rows, *(["radiology_detail"] if "exam" in witness.changes else ())}
        calls = [call for call in self._searches if not tables.isdisjoint(call.tables)]
        calls.sort(key=lambda call: (call.tool in FREE_FORM, call.seconds > 1, call.id != self._last_hit))
        if witness.sentence and any(_reads_whole(call, witness.sentence.ref) for call in calls):
            return True
        if witness.changes:
            return self._notices(calls, witness)
        rows = {name: [with_all_columns(name, row) for row in added] for name, added in witness.rows.items()}
        alone = self._chart.altered(add=rows, empty=rows)
        charts = functools.cache(lambda: charts_with(self._chart, witness, rows))

        def finds(call: Call) -> bool:
            if witness.sentence and call.tool not in (*FREE_FORM, "search_notes"):
                return False
            if witness.sentence and call.tool == "search_notes" and not self._names(call, witness.sentence.text):
                return False
            if self._specs[call.tool].row_by_row and not call.truncated:
                # Such a tool needs no other row to tell, which saves most of the work.
                listed = self._replay(call, alone) if witness.table in call.tables else None
                found = listed and any(row["ref"] == rows[witness.table][0]["ref"] for row in listed["rows"])
            else:
                found = self._detects(call, witness, charts())
            self._last_hit = call.id if found else self._last_hit
            return bool(found)

        return self.any(finds, calls)

    def _notices(self, calls: list[Call], witness: Witness) -> bool:
        """Return whether any call's result differs when the witness's changes are made to the chart's own rows."""
        chart = chart_with_changes(self._chart, witness)
        if self.any(lambda call: self._outcome(call, chart) not in (None, _comparable(call.result)), calls):
            return True
        # The next row along may have the same value. So try again, with these rows' values made to stand out.
        own = self._chart.where(witness.table, "ref", [row["ref"] for row in witness.rows[witness.table]])
        for by in (0.01, -0.01) if "valuenum" in TABLES[witness.table].columns else ():
            marked, refs = [raised(witness.table, row, by, 0) for row in own], [row["ref"] for row in own]
            before, after = (
                self._chart.altered(add={witness.table: [row | changes for row in marked]}, drop=refs)
                for changes in ({}, witness.changes)
            )
            if self.any(functools.partial(self._differs, before, after), calls):
                return True
        return False

    def _differs(self, before: Chart, after: Chart, call: Call) -> bool:
        return call.tool in FREE_FORM and self._outcome(call, after) not in (None, self._outcome(call, before))

    def _names(self, search: Call, text: str) -> bool:
        """Return whether a text holds one of a search's keywords. It is far quicker than running the search."""
        return matches(self._specs[search.tool].parse(search.args)["keyword"], text)

    def _detects(self, call: Call, witness: Witness, charts: WitnessCharts) -> bool:
        """Return whether the call's result differs because of the witness, and not because of any added row."""
        before, after = _comparable(call.result), self._outcome(call, charts.real)
        if after is None or after == before:
            return False
        if charts.joined_only.changed & set(call.tables) and after == self._outcome(call, charts.joined_only):
            return False
        # A count of the whole stream changes too, but no differently than for a row that records something else.
        # It shows an absence only where it found the stream empty.
        is_specific = after != self._outcome(call, charts.control) or before == self._outcome(
            call, self._chart.altered(empty=[witness.table])
        )
        # So it is with a list or count of readings that leaves out their values, unless there were no readings.
        if is_specific and charts.valueless and after == self._outcome(call, charts.valueless):
            is_specific = before == self._outcome(call, without_readings(self._chart, witness))
        return is_specific and self._is_repeatable(call)

    def _outcome(self, call: Call, chart: Chart) -> list[bytes] | None:
        return _comparable(self._replay(call, chart))

    def _is_repeatable(self, call: Call) -> bool:
        """Return whether the call gives the same result on the unaltered chart, as `SELECT random()` does not."""
        if call.id not in self._repeatable:
            free = call.tool in FREE_FORM
            self._repeatable[call.id] = not free or self._outcome(call, self._chart) == _comparable(call.result)
        return self._repeatable[call.id]


def _reads_whole(call: Call, note: str) -> bool:
    return call.tool == "get_note" and any(row["ref"] == note for row in call.rows)


def _comparable(result: dict[str, Any] | None) -> list[bytes] | None:
    """Return a result without its row order, which SQL leaves open, or its total, which counts unseen rows."""
    if result is None:
        return None
    return sorted([*map(to_json, result["rows"]), to_json(result.get("stdout"))])
