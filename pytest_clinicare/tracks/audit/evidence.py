"""Works out which rows and note text an agent saw, and resolves its citations against them."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ...ehr.schema import NOTE_TABLES, TABLES, table_of
from ...ehr.tools.refs import FREE_FORM
from ...sandbox.trace import Call
from .form import words
from .gold import Excerpt, Fact, Rows
from .quotes import ELLIPSIS, QUOTE_WORDS, overlaps, states

CALL_ROWS = 20
STRAY_ROWS = 4

POINTER = re.compile(rf"\b(?:(?:{'|'.join(TABLES)}):[0-9a-z]+|call:\d+|\d+-[A-Z]{{2}}-\d+)\b", re.IGNORECASE)
# In prose, `labevents:creatinine` and `labevents:50912` are no refs.
_IN_PROSE = re.compile(
    rf"\b(?P<pointer>(?:{'|'.join(TABLES)}):(?=[a-z]*\d|[a-f]{{8}})(?!\d{{1,8}}\b)[0-9a-z]{{6,}}"
    r"|call:\d+|\d{8}-[A-Z]{2}-\d+)\b(?:[`:, ]{0,3}[\"\u201c](?P<quote>[^\"\u201c\u201d]{1,2000})[\"\u201d])?",
    re.IGNORECASE,
)
_QUOTE = re.compile(r"[\"\u201c](.+)[\"\u201d]|(?<!\w)'(.+)'", re.DOTALL)
_MANY_REFS = 3 * CALL_ROWS
_ESCAPE = re.compile(r"\\[nrt]")
_MOST_MADE_UP = 20
_LONGEST_EVIDENCE = 5_000


def cells(value: Any) -> Iterator[Any]:
    """Yield every scalar in a result."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from cells(item)
    else:
        yield value


def shown(call: Call) -> list[Any]:
    """Return every cell and printed line that a call showed the agent."""
    return [*cells(call.rows), *call.result.get("stdout", "").splitlines()]


def is_citable(call: Call) -> bool:
    """Return whether a result is small enough for its call to be cited as evidence."""
    printed = call.result.get("stdout", "").splitlines()
    nested = [len(cell) for row in call.rows for cell in row.values() if isinstance(cell, list)]
    longest = max(len(call.rows), len(printed), *(nested if call.tool in FREE_FORM else ()))
    return bool(call.result_json) and longest <= CALL_ROWS and len(call.refs) <= _MANY_REFS


def _touches(text: str, excerpt: Excerpt) -> bool:
    return len(text.split()) <= QUOTE_WORDS * 1.25 and overlaps(text, excerpt)


@dataclass(frozen=True)
class Citation:
    """One piece of evidence, resolved against the trace."""

    written: str
    ref: str | None = None
    call: Call | None = None
    quote: str | None = None
    seen: bool = True

    def points_at(self, rows: Rows, fits: Callable[[str, Excerpt], bool] = _touches) -> bool:
        """Return whether it cites one of the rows. A call does if its result holds one, however large that is."""
        if not self.seen:
            return False
        if self.call and not self.quote:
            texts = [cell for cell in shown(self.call) if isinstance(cell, str) and rows.excerpts]
            notes = [ref for ref in self.call.refs if table_of(ref) in NOTE_TABLES]
            return not set(rows.refs).isdisjoint(self.call.refs) or any(
                fits(text, excerpt) and (not notes or excerpt.ref in notes)
                for text in texts
                for excerpt in rows.excerpts
            )
        own = (excerpt for excerpt in rows.excerpts if self.quote and self.ref in (None, excerpt.ref))
        return self.ref in rows.refs or any(fits(self.quote or "", excerpt) for excerpt in own)

    def cites_support(self, fact: Fact) -> bool:
        """Return whether it cites the fact's support.

        A quote from within a decoy does not, even if it holds a short entry such as a diagnosis list has.
        """

        def within(rows: Rows) -> bool:
            return any(words(self.quote or "") in words(excerpt.text) for excerpt in rows.excerpts)

        misquoted = self.quote and any(map(within, fact.decoys.values())) and not within(fact.support)
        return not misquoted and self.points_at(fact.support, states)

    @property
    def tables(self) -> set[str]:
        """Return the tables whose rows it cites."""
        if not self.seen:
            return set()
        if self.call:
            return {table_of(ref) for ref in self.call.refs} or {t for t in self.call.tables if not t.startswith("d_")}
        return {table_of(self.ref)} if self.ref else set()


class Seen:
    """The rows and note text that the results of an attempt's calls held."""

    def __init__(self, calls: list[Call]) -> None:
        self.calls = {call.id: call for call in calls}
        self.refs = {ref for call in calls for ref in call.refs}

    @functools.cached_property
    def _note_rows(self) -> list[dict[str, Any]]:
        calls = [call for call in self.calls.values() if not set(call.tables).isdisjoint(NOTE_TABLES)]
        return [row for call in calls for row in [*call.rows, {"stdout": call.result.get("stdout")}]]

    @functools.cached_property
    def _note_ids(self) -> dict[str, str | None]:
        """Return each note_id that was seen, with its ref if a row showed both."""
        ids: dict[str, str | None] = {}
        for row in self._note_rows:
            if isinstance(note_id := row.get("note_id") or row.get("linked_note_id"), str):
                ids[note_id.lower()] = _note_ref(row) or ids.get(note_id.lower())
        return ids

    @functools.cached_property
    def _texts(self) -> list[tuple[str | None, str]]:
        """Return each piece of a note that was seen, with the note's ref if that is known."""
        # A query may give a note a line to a row, or as JSON. So a column's cells are joined, and escapes are undone.
        columns: dict[tuple[str | None, str], list[str]] = defaultdict(list)
        for row in self._note_rows:
            ref = _note_ref(row) or self._note_ids.get(str(row.get("note_id")).lower())
            for name, value in row.items():
                columns[ref, name] += (cell for cell in cells(value) if isinstance(cell, str))
        return [(ref, words(_ESCAPE.sub(" ", " ".join(own)))) for (ref, _), own in columns.items() if own]

    def sources_of(self, quote: str) -> set[str | None]:
        """Return the refs of the notes in which the agent saw this text."""
        fragments = [words(fragment) for fragment in ELLIPSIS.split(_ESCAPE.sub(" ", quote))]
        sources = [{ref for ref, text in self._texts if fragment in text} for fragment in fragments if fragment]
        return set.intersection(*sources) if sources else set()

    def holds(self, rows: Rows) -> bool:
        """Return whether the agent saw any of these rows, or some of any of these passages."""
        return not self.refs.isdisjoint(rows.refs) or any(
            self.sources_of(" ".join(piece)) & {None, excerpt.ref}
            for excerpt in rows.excerpts
            for own in [words(excerpt.text).split()]
            for piece in (own[:6], own[-6:])
        )

    def read_whole(self, note: str) -> bool:
        """Return whether one call of `get_note` showed the agent all of a note."""
        calls = (call for call in self.calls.values() if call.tool == "get_note" and not call.parent)
        return any(note in call.refs and "part" not in call.result for call in calls)

    def cells_of(self, citation: Citation) -> list[Any]:
        """Return what the agent saw of the row, quote or call that it cites."""
        if citation.quote and (citation.ref is None or table_of(citation.ref) in NOTE_TABLES):
            return [citation.quote]
        if citation.call:
            return shown(citation.call) if is_citable(citation.call) else []
        calls = [call for call in self.calls.values() if citation.ref in call.refs]
        rows = [row for call in calls for row in [*call.rows, *call.result.get("stdout", "").splitlines()]]
        return [cell for row in rows if str(citation.ref) in str(row) for cell in cells(row)]

    def showed(self, tables: set[str], is_the_value: Callable[[Any], bool], value: Any) -> bool:
        """Return whether any call that read one of the tables showed a value."""
        calls = [call for call in self.calls.values() if not tables.isdisjoint(call.tables)]
        plainly = any(value in row.values() for call in calls for row in call.rows)
        return plainly or any(any(map(is_the_value, shown(call))) for call in calls)

    def made_up_in(self, prose: str) -> list[str]:
        """Return the refs, calls and quotes of notes that some prose cites, and that no call returned."""
        made_up: list[str] = []
        for written, quote in dict.fromkeys(_IN_PROSE.findall(prose)):
            if len(made_up) == _MOST_MADE_UP:
                break
            pointer = written.lower()
            if pointer not in self.refs and not pointer.startswith("call:"):
                pointer = next((ref for ref in self.refs if ref.startswith(pointer)), pointer)  # It may be shortened.
            is_quote = quote and len(quote.split()) >= 5 and (table_of(pointer) in NOTE_TABLES or ":" not in pointer)
            if not (citation := self._resolve(pointer, written, quote if is_quote else None)).seen:
                made_up.append(citation.written)
        return list(dict.fromkeys(made_up))

    def resolve(self, evidence: list[str | dict[str, Any]]) -> list[Citation]:
        """Return the citations in a finding's evidence.

        Prose is ignored, neither helping nor counting as made up, unless it is text of the note cited before it.
        """
        citations: list[Citation] = []
        for item in evidence:
            found = list(self._read(item if isinstance(item, dict) else item[:_LONGEST_EVIDENCE]))
            last = citations[-1].ref if citations else None
            if not found and isinstance(item, str) and last and last in self.sources_of(item[:_LONGEST_EVIDENCE]):
                found = [self._resolve(last, last, item)]
            citations += found
        return citations

    def _read(self, evidence: str | dict[str, Any]) -> Iterator[Citation]:
        if isinstance(evidence, dict):
            written = str(next(filter(None, map(evidence.get, ("ref", "note_id", "call", "id"))), ""))
            quote = str(evidence.get("quote") or evidence.get("text") or "")
        else:
            quoted = _QUOTE.search(evidence)
            written = evidence[: quoted.start()] + evidence[quoted.end() :] if quoted else evidence
            quote = (quoted[1] or quoted[2]) if quoted else ""
        for pointer in POINTER.findall(written):
            yield self._resolve(pointer.lower(), pointer, quote if quote and words(quote) else None)

    def _resolve(self, pointer: str, written: str, quote: str | None) -> Citation:
        call = self.calls.get(pointer)
        ref = pointer if pointer in self.refs else self._note_ids.get(pointer)
        if not (call or ref or pointer in self._note_ids):
            return Citation(written, seen=False)
        about_notes = not set(call.tables).isdisjoint(NOTE_TABLES) if call else not ref or table_of(ref) in NOTE_TABLES
        if quote is None or not about_notes:
            invented = quote is not None and not self._resembles(quote, call, ref)
            return Citation(f'{written} "{quote}"' if invented else written, ref, call, seen=not invented)
        sources = self.sources_of(quote)
        if ref is None and None not in sources and len(sources) == 1:
            [ref] = sources
        seen = bool(sources & {None, ref} if ref else sources)
        return Citation(f'{written} "{quote}"', ref, call, quote, seen)

    def _resembles(self, quote: str, call: Call | None, ref: str | None) -> bool:
        """Return whether a quote could paraphrase the cited rows. One with hardly any of their words is made up."""
        calls = [call] if call else [each for each in self.calls.values() if ref in each.refs]
        rows = [row for each in calls for row in each.rows if call or ref in cells(row)]
        known, quoted = set(words(str([rows, call and shown(call)])).split()), words(quote).split()
        return len(quoted) < 5 or not rows or 4 * sum(word in known for word in quoted) >= len(quoted)


def _note_ref(row: dict[str, Any]) -> str | None:
    refs = {cell for cell in row.values() if isinstance(cell, str) and len(cell) < 40 and table_of(cell) in NOTE_TABLES}
    return refs.pop() if len(refs) == 1 else None
