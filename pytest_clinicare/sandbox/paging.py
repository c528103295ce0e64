"""Cuts a tool's result to its limit of rows, or into pages that fit an MCP client's limit."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._errors import ToolError
from . import limits
from .trace import encode

Row = dict[str, Any]
_ENVELOPE_BYTES = 800
"""Kept free on a page for the call's id, the counts and the directions to the next page."""
_OVERLAP = 1_500
"""Parts of a long value overlap by the longest allowed quote, so that any quote is whole in one of them."""
_LABEL_CELLS, _LABEL_CHARS = 20, 300


class TooWide(ToolError):
    """Raised when not even a part of one row fits on a page."""

    def __init__(self) -> None:
        super().__init__("The names of the result's columns or keys are too long for a reply. Give them short names.")


@dataclass(frozen=True)
class Found:
    """The rows that a tool found, with their total and any other members of the reply."""

    rows: list[Row]
    total: int | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    skipped: int = 0
    """How many rows come before `rows`, for a tool that applies `offset` itself."""
    unreachable: int = 0
    """How many of the total no page of this call holds."""
    advice: str = ""
    """How to get the unreachable rows."""

    @property
    def count(self) -> int:
        return len(self.rows) if self.total is None else self.total


class Position(NamedTuple):
    """A place in a result. The fields are named after the arguments that ask for it."""

    offset: int = 0
    char_offset: int = 0

    @classmethod
    def of(cls, args: dict[str, Any]) -> Position:
        return cls(*(args.get(name, 0) for name in cls._fields))


def is_paged(args: dict[str, Any]) -> bool:
    """Return whether parsed arguments ask for a page."""
    return not args.keys().isdisjoint(Position._fields)


def first_rows(found: Found, limit: int) -> dict[str, Any]:
    """Return the result of a call that asked for no page."""
    rows = found.rows[:limit]
    return {"rows": rows, "total": found.count, "truncated": len(rows) < found.count, **found.extra}


def page(found: Found, limit: int, start: Position) -> dict[str, Any]:
    """Return the page that begins at `start`. A result that fits on one page is the same as if it were not paged.

    A row that is too long comes in parts. So does a long `stdout`, as if it were one more row after the last.
    """
    if not any(start) and not (whole := first_rows(found, limit))["truncated"] and _fits(whole):
        return whole
    extra, reachable = dict(found.extra), found.count - found.unreachable
    long_stdout = len(encode(extra.get("stdout"))) > limits.PAGE_BYTES // 4
    items = reachable + long_stdout
    if any(start) and start.offset >= items:
        raise ToolError(f"offset {start.offset} is past the end: the result has {reachable} rows. The first is at 0.")
    if long_stdout:
        extra["stdout"] = ""
    room = limits.PAGE_BYTES - _ENVELOPE_BYTES - len(encode(extra))
    candidates = found.rows[start.offset - found.skipped :][:limit]
    rows = [] if start.char_offset else _fitting(candidates, room)
    following = Position(start.offset + len(rows))
    shown = f"Rows {start.offset + 1} to {following.offset} of {found.count}." if rows else "No rows."
    if items and not rows:
        piece, part = _part(candidates[0] if candidates else found.extra["stdout"], start.char_offset, room)
        rows, what = ([piece], f"row {start.offset + 1} of {found.count}") if candidates else ([], "stdout")
        extra |= {"part": part} if candidates else {"part": part, "stdout": piece}
        shown = f"Only part of {what}: characters {part['start']} to {part['end']} of {part['length']}. Parts overlap."
        resume = part["end"] - min(_OVERLAP, (part["end"] - part["start"]) // 4)
        following = Position(start.offset, resume) if part["end"] < part["length"] else Position(start.offset + 1)
    if "returned" in extra:
        extra["returned"] = len(rows)
    if long_stdout and candidates:
        shown += " stdout follows the last row."
    more = following.offset < items
    directions = _directions(shown, start, following) if more else {"page": f"{shown} {_ending(found)}"}
    # The directions come first, where a client that cuts a reply still shows them.
    return directions | {"rows": rows, "total": found.count, "truncated": more or found.unreachable > 0, **extra}


def _fits(result: dict[str, Any]) -> bool:
    return len(encode(result)) <= limits.PAGE_BYTES - _ENVELOPE_BYTES


def _fitting(rows: list[Row], room: int) -> list[Row]:
    for count, row in enumerate(rows):
        room -= len(encode(row)) + 1
        if room < 0:
            return rows[:count]
    return rows


def _directions(shown: str, start: Position, following: Position) -> dict[str, Any]:
    # char_offset is named while either page has one, so that `args | next` never keeps a stale value.
    args = following._asdict() if start.char_offset or following.char_offset else {"offset": following.offset}
    spelled = " and ".join(f"{name}={value}" for name, value in args.items())
    advice = "What you have not read is not searched: read to the end, or narrow the call."
    return {"page": f"{shown} There is more: repeat the call with {spelled}. {advice}", "next": args}


def _ending(found: Found) -> str:
    return f"{found.unreachable} rows are on no page. {found.advice}" if found.unreachable else "This is the last page."


def _part(value: Row | str, start: int, room: int) -> tuple[Any, dict[str, int]]:
    """Return as much of a value as fits, from a position. Every part of a row repeats short cells such as `ref`."""
    labels = _labels(value) if isinstance(value, dict) else {}
    body = {name: cell for name, cell in value.items() if name not in labels} if isinstance(value, dict) else value
    length = _length(body)
    if start >= length:
        raise ToolError(f"char_offset {start} is past the end of what is at this offset. Leave it out, or follow next.")
    width = min(room, length - start)
    while width > 0:
        piece = _slice(body, start, start + width)
        piece = labels | piece if labels else piece
        if (size := len(encode(piece))) <= room:
            return piece, {"start": start, "end": start + width, "length": length}
        width = width * room * 19 // (size * 20)
    raise TooWide


def _labels(row: Row) -> Row:
    cells = list(row.items())[:_LABEL_CELLS]
    return {name: cell for name, cell in cells if not isinstance(cell, dict | list) and _length(cell) <= _LABEL_CHARS}


def _length(value: Any) -> int:
    """Count the characters of all the scalars in a value. An empty one counts as 1, so that some part holds it."""
    if isinstance(value, dict | list):
        return max(1, sum(map(_length, value.values() if isinstance(value, dict) else value)))
    return max(1, len(str(value)))


def _slice(value: Any, start: int, end: int) -> Any:
    """Return the value with only what lies between two positions. Text is cut, and any other scalar stays whole."""
    if isinstance(value, str):
        return value[max(start, 0) : end]
    if not isinstance(value, dict | list):
        return value
    kept, at = {}, 0
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if at >= end:
            break
        if at + (length := _length(item)) > start:
            kept[key] = _slice(item, start - at, end - at)
        at += length
    return kept if isinstance(value, dict) else list(kept.values())
