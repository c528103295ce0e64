"""Joins the pages of a search, so that the grader credits exactly as much of it as the agent read."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...ehr.tools.chart_tool import ChartTool
from ...sandbox.paging import Position, is_paged
from ...sandbox.trace import Call

_ALL_ROWS = 1_000_000
_END = Position(_ALL_ROWS)


@dataclass(frozen=True)
class PagedSearch:
    """The pages of one search. What counts is the part that was read from the start, with no gap."""

    pages: list[Call]
    rows: int
    """How many whole rows were read."""
    stdout_chars: int | None
    """How much of a program's output was read, or None for all of it."""

    @property
    def complete(self) -> bool:
        return self.rows == _ALL_ROWS

    def part_read(self, result: dict[str, Any]) -> dict[str, Any]:
        """Return a result, whose rows are already cut, with its stdout cut to what was read."""
        return result | {"stdout": result["stdout"][: self.stdout_chars]} if "stdout" in result else result


def paged_searches(calls: list[Call], specs: Mapping[str, ChartTool]) -> list[PagedSearch]:
    """Group successful calls by their parsed arguments. A call with no offset can be the first page."""
    tools = {call.tool for call in calls if is_paged(call.args)}
    groups: dict[str, list[tuple[Call, dict[str, Any]]]] = defaultdict(list)
    for call in (call for call in calls if call.tool in tools):
        spec = specs[call.tool]
        args = spec.parse(call.args)
        groups[json.dumps([call.tool, spec.search_of(args)], sort_keys=True)].append((call, args))
    return [_joined(group) for group in groups.values() if any(is_paged(args) for _, args in group)]


def _joined(group: list[tuple[Call, dict[str, Any]]]) -> PagedSearch:
    reached, printed = Position(), 0
    for call, args in sorted(group, key=lambda each: Position.of(each[1])):
        if (start := Position.of(args)) > reached:
            break
        reached = max(reached, _end(call, start, is_paged(args)))
        if stdout := call.result.get("stdout"):
            printed = max(printed, len(stdout) + (0 if call.rows else start.char_offset))
    pages = [call for call, args in group if is_paged(args)]
    return PagedSearch(pages, reached.offset, None if reached == _END else printed)


def _end(call: Call, start: Position, paged: bool) -> Position:
    if not ("next" in call.result if paged else call.truncated):
        return _END
    if (part := call.result.get("part")) and part["end"] < part["length"]:
        return Position(start.offset, part["end"])
    return Position(start.offset + len(call.rows))
