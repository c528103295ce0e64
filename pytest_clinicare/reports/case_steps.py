"""Lays out one stored attempt as steps, with its track's marks on the rows. The HTML page and `show` print it."""

from __future__ import annotations

import functools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .._errors import SetupError
from .._text import clip
from ..ehr.schema import NOTE_TABLES, REF_PATTERN, table_of
from ..engine.grading import stored_transcript, with_answer
from ..registry import current
from ..runs.reader import StoredRun
from ..runs.results import Result
from ..sandbox import attachments
from ..sandbox.tool import ToolSet
from ..sandbox.trace import IMAGES
from ..tracks.case_view import CaseView, Mark
from ..tracks.lookup import all_tracks
from ..tracks.transcript import Defect

_REF = re.compile(REF_PATTERN)
_ELLIPSIS = re.compile(r"\.{3,}|\u2026")
_END_WORDS = 6
_ENVELOPE = ("call", "rows", "total", "truncated", IMAGES)


@dataclass(frozen=True)
class Span:
    """Quoted words in a cell, as a slice of its text."""

    column: int
    start: int
    end: int
    mark: Mark


@dataclass(frozen=True)
class MarkedRow:
    index: int
    marks: list[Mark]
    spans: list[Span]


@dataclass(frozen=True)
class CallStep:
    id: str
    tool: str
    args: dict[str, str]
    parent: str | None
    error: str | None
    columns: list[str]
    rows: list[list[str]]
    total: int | None
    """How many rows there were, if the result was cut short."""
    extras: dict[str, str]
    """What the result held beside its rows, such as what a program printed."""
    images: list[str]
    """The names of the attachments that the reply showed."""
    marks: list[Mark]
    marked: list[MarkedRow]


@dataclass(frozen=True)
class MessageStep:
    role: str
    text: str


@dataclass(frozen=True)
class CaseSteps:
    defects: list[Defect]
    error: str | None
    question: str | None = None
    view: CaseView | None = None
    steps: list[CallStep | MessageStep] = field(default_factory=list)
    gap: str | None = None
    """Why there is less to show than usual."""


def case_steps(run: StoredRun, result: Result) -> CaseSteps:
    """Return the attempt's steps. A trace that is missing or damaged gives a reason in their place."""
    try:
        trace = run.trace(result)
        if trace is None:
            why = "It never reported." if result.status == "infra_error" else f"{result.trace_file} was not kept."
            return CaseSteps(result.defects, result.error, gap=f"This case has no trace. {why}")
        # On restricted data the results leave these out, since they can quote the chart.
        defects = [Defect.model_validate(defect) for defect in trace.get("defects") or result.defects]
        view, gap = _view(run, result, trace, defects)
        steps, question = list(_steps(trace, view.marks if view else [])), trace["task"].get("question")
        return CaseSteps(
            defects, trace.get("error") or result.error, question or trace["task"]["prompt"], view, steps, gap
        )
    except SetupError as error:
        gap = str(error).replace(str(run.path / result.trace_file), result.trace_file)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        gap = f"{result.trace_file} cannot be read: {type(error).__name__}: {clip(str(error), 200)}"
    return CaseSteps(result.defects, result.error, gap=gap)


def _view(
    run: StoredRun, result: Result, trace: dict[str, Any], defects: list[Defect]
) -> tuple[CaseView | None, str | None]:
    """Return the track's view of the attempt, or why there is none."""
    if (track := all_tracks(current()).get(trace["track"])) is None:
        return None, f"The track {trace['track']!r} is not loaded, so no row is marked. Name its file with --plugin."
    if not trace.get("gold") and track.gold_model:
        return None, None
    transcript, _ = with_answer(track, stored_transcript(track, trace, run.attachment, ToolSet))
    try:
        return track.view(transcript, defects), None
    except Exception as error:
        return None, f"The {track.name} track's view of this trace failed: {clip(repr(error), 200)}"


def twin_of(run: StoredRun, result: Result) -> Result | None:
    pair = (r for r in run.results if result.twin and (r.twin, r.repeat) == (result.twin, result.repeat))
    return next((r for r in pair if r.case != result.case), None)


def _steps(trace: dict[str, Any], marks: list[Mark]) -> Iterator[CallStep | MessageStep]:
    by_ref = defaultdict(list)
    for mark in marks:
        by_ref[mark.ref].append(mark)
    quoted = [mark for mark in marks if mark.quote]
    said = defaultdict(list)
    for message in trace.get("messages", []):
        if text := _said(message["role"], message["content"]):
            said[min(message["after_call"], len(trace["calls"]))].append(MessageStep(message["role"], text))
    yield from said[0]
    for number, call in enumerate(trace["calls"], 1):
        yield _call(call, dict(by_ref), quoted)
        yield from said[number]


def _said(role: str, content: Any) -> str:
    """Return the words of a logged message, without the fields that the bundled model agents add around them."""
    if isinstance(content, dict) and content.keys() == {"text", "stop", "message"}:
        return _text(content["text"])
    is_replies = isinstance(content, list) and all(isinstance(r, dict) and r.keys() == {"id", "error"} for r in content)
    if role == "tool" and is_replies:
        return "\n".join(_text(reply["error"]) for reply in content if reply["error"])
    return _text(content)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if type(value) in (int, float):
        return str(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _call(call: dict[str, Any], by_ref: dict[str, list[Mark]], quoted: list[Mark]) -> CallStep:
    result = call["result"] or {}
    found = result.get("rows", [])
    columns = list(dict.fromkeys(name for row in found for name in row))
    rows = [[_text(row.get(name)) for name in columns] for row in found]
    marked = list(_marked(rows, call["tables"], by_ref, quoted))
    return CallStep(
        id=call["id"],
        tool=call["tool"],
        args={name: _text(value) for name, value in call["args"].items()},
        parent=call["parent"],
        error=call["error"] or (None if call["result"] else "The case ended before this call returned."),
        columns=columns,
        rows=rows,
        total=result.get("total") if call["truncated"] else None,
        extras={name: text for name, value in result.items() if name not in _ENVELOPE and (text := _text(value))},
        images=[name for name in result.get(IMAGES, []) if attachments.NAME.fullmatch(name)],
        marks=by_ref.get(call["id"], []),
        marked=marked,
    )


def _marked(
    rows: list[list[str]], tables: list[str], by_ref: dict[str, list[Mark]], quoted: list[Mark]
) -> Iterator[MarkedRow]:
    reads_notes = any(table in NOTE_TABLES for table in tables)
    found: dict[int, dict[Mark, list[Span]]] = defaultdict(dict)
    unnamed = {}
    for index, cells in enumerate(rows):
        refs = _REF.findall(" ".join(cells))
        # A note may be cited by its note_id.
        for name in refs + cells if reads_notes else refs:
            for mark in by_ref.get(name, ()):
                # A list of notes, or a snippet from elsewhere in one, does not show the passage.
                if (spans := _spans(mark, cells)) or not mark.quote:
                    found[index][mark] = spans
        # A query may leave out a note's ref, and still show its words.
        named = any(table_of(ref) in NOTE_TABLES for ref in refs) if reads_notes else refs
        if tables and not named:
            unnamed[index] = cells
    for index, mark, spans in _likeliest(unnamed, quoted):
        found[index][mark] = spans
    for index in sorted(found):
        yield MarkedRow(index, list(found[index]), [span for spans in found[index].values() for span in spans])


def _likeliest(rows: dict[int, list[str]], quoted: list[Mark]) -> Iterator[tuple[int, Mark, list[Span]]]:
    """Yield the rows that best match each quote. Notes copy each other, so a tie goes to the row with more quotes."""
    hits = {mark: {i: spans for i, cells in rows.items() if (spans := _spans(mark, cells))} for mark in quoted}
    of_note = Counter[tuple[str, int]]()
    for mark, own in hits.items():
        of_note.update({(mark.ref, index): _length(spans) for index, spans in own.items()})
    for mark, own in hits.items():
        scores = {index: (_length(spans), of_note[mark.ref, index]) for index, spans in own.items()}
        best = max(scores.values(), default=None)
        yield from ((index, mark, own[index]) for index, score in scores.items() if score == best)


def _length(spans: list[Span]) -> int:
    return sum(span.end - span.start for span in spans)


def _spans(mark: Mark, cells: list[str]) -> list[Span]:
    return [Span(column, *at, mark) for column, cell in enumerate(cells) for at in _locate(mark.quote, cell)]


def _locate(quote: str | None, text: str) -> Iterator[tuple[int, int]]:
    """Yield where the quote is in the text, in any letter case, punctuation or wrapping, or else one of its ends."""
    for fragment in _ELLIPSIS.split(quote) if quote else ():
        for pattern in _patterns(fragment):
            if match := pattern.search(text):
                yield match.span()
                break


@functools.lru_cache(maxsize=256)
def _patterns(fragment: str) -> list[re.Pattern[str]]:
    words = re.findall(r"[^\W_]+", fragment)
    parts = [words, words[:_END_WORDS], words[-_END_WORDS:]] if len(words) > _END_WORDS else [words]
    return [re.compile(r"(?<![^\W_])" + r"[\W_]+".join(part), re.IGNORECASE) for part in parts if part]
