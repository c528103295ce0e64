"""Defines `Event` and `Events`, the results of a rule's searches, with methods that filter them."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from ...ehr.schema import TABLES, Row, table_of
from ...ehr.times import stamp


@dataclass(unsafe_hash=True, slots=True)
class Event:
    """A row of the chart, or one sentence of a note. `event["column"]` reads the tool's row."""

    ref: str
    time: datetime
    """When it happened, or `datetime.min` for a row that has no time."""
    name: str = ""
    value: float | None = None
    end: datetime = datetime.max
    text: str | None = None
    """The sentence, or None if the event is a row."""
    section: str | None = None
    row: Row = field(default_factory=dict, compare=False, repr=False)
    matches: tuple[tuple[str, ...], ...] = field(default=(), compare=False, repr=False)
    """For a sentence, the words that matched each pattern by which it was picked, in order."""

    def __getitem__(self, column: str) -> Any:
        return self.row[column]


@functools.lru_cache(maxsize=64)
def _search(pattern: str) -> Callable[[str], object]:
    """Return a function that searches a text for the pattern. It is cached, since twins share most sentences."""
    return functools.lru_cache(maxsize=4096)(re.compile(pattern, re.IGNORECASE).search)


def _with_matches(event: Event, pattern: str) -> Event:
    found = [match[0] for match in re.finditer(pattern, event.text, re.IGNORECASE) if match[0]] if event.text else ()
    return replace(event, matches=(*event.matches, tuple(found))) if found else event


@dataclass(frozen=True)
class Search:
    """What a rule looked for, and where. The witnesses that test an agent's claim of absence are made from it."""

    table: str
    example: Mapping[str, Any] = field(default_factory=dict)
    """Columns of a row that would have been a hit."""
    start: datetime | None = None
    end: datetime | None = None
    hadm_id: int | None = None
    note: str | None = None
    """The ref of a note that would have held `example["text"]`."""
    section: str | None = None
    """The section of that note, if only one counts."""
    rare: bool = False
    """Whether it is one of the less usual records, which counts only if the policy names it or the chart has some."""
    rival: bool = False
    """Whether the example would have been picked in place of the highest, lowest, first or last result."""
    near_miss: tuple[str, Mapping[str, Any]] | None = None
    """The ref of a row, and columns that would have changed its test's result. With no `example`, no row is added."""

    @property
    def tested(self) -> list[str]:
        """Return the columns of numbers on which the rule tested the rows."""
        return [name for name in self.example if TABLES[self.table].columns.get(name) == "DOUBLE"]

    def covers(self, row: Row) -> bool:
        """Return whether a row of the table is within the search's admission and window."""
        if self.hadm_id and row.get("hadm_id", self.hadm_id) != self.hadm_id:
            return False
        column = TABLES[self.table].time
        if not (time := column and row[column]):
            return True
        return not (self.start and time < stamp(self.start)) and not (self.end and time > stamp(self.end))

    def with_example(self, columns: Mapping[str, Any]) -> Search:
        """Return the search with more columns in its example."""
        return replace(self, example={**self.example, **columns}, near_miss=None)


@dataclass(frozen=True)
class Events:
    """Events in time order, with the searches that found them, so that an empty result is evidence too."""

    items: tuple[Event, ...] = ()
    searches: tuple[Search, ...] = ()
    pool: tuple[Event, ...] = ()
    """The events from which these were picked as first, last, lowest or highest."""
    unavailable: frozenset[str] = frozenset()
    """Tables that were needed, and that the store lacks."""

    def __iter__(self) -> Iterator[Event]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Event:
        return self.items[index]

    def __add__(self, other: Events) -> Events:
        items = tuple(sorted(dict.fromkeys(self.items + other.items), key=lambda event: event.time))
        return Events(
            items, self.searches + other.searches, self.pool + other.pool, self.unavailable | other.unavailable
        )

    def __sub__(self, other: Iterable[Event]) -> Events:
        unwanted = set(other)
        return self.where(lambda event: event not in unwanted)

    @property
    def time(self) -> datetime | None:
        """Return the time of the first event."""
        return self.items[0].time if self.items else None

    @property
    def value(self) -> float | None:
        """Return the value of the first event."""
        return self.items[0].value if self.items else None

    def where(self, test: Callable[[Event], object], **example: Any) -> Events:
        """Return the events that pass.

        For a test on a column, give a value that would just pass, as in `valuenum=6.5`. For a test on a sum, give
        also the number of such rows that it would take, as in `amount=250, copies=12`, and as `mixed_with`
        another itemid that adds to the same sum.
        """
        searches = tuple(search.with_example(example) for search in self.searches) if example else self.searches
        items = tuple(filter(test, self.items))
        if example and len(self.items) == 1 and not items:
            ref = self.items[0].ref
            searches = tuple(replace(s, near_miss=(ref, example)) if table_of(ref) == s.table else s for s in searches)
        return Events(items, searches, self.pool, self.unavailable)

    def if_changed(self, **columns: Any) -> Events:
        """Return, for `rules_out`, a test for each row that some call would notice this change to it.

        A radiology report takes `exam`, the name of another study.
        """
        return Events((), tuple(Search(table_of(event.ref), near_miss=(event.ref, columns)) for event in self.items))

    def between(self, start: datetime | None, end: datetime | None) -> Events:
        """Return the events from start to end, both included."""
        first, last = start or datetime.min, end or datetime.max
        searches = tuple(
            replace(
                s,
                start=max(filter(None, [s.start, start]), default=None),
                end=min(filter(None, [s.end, end]), default=None),
                near_miss=None,
            )
            for s in self.searches
        )
        return Events(tuple([e for e in self.items if first <= e.time <= last]), searches, self.pool, self.unavailable)

    def running(self, start: datetime, end: datetime) -> Events:
        """Return the infusions that ran at some time from start to end, whenever they began."""
        began = start - timedelta(hours=3)
        earlier = tuple(s.with_example({"endtime": end}) for s in self.between(began, began).searches)
        items = tuple(event for event in self.items if event.time <= end and event.end >= start)
        return replace(self, items=items, searches=self.between(start, end).searches + earlier)

    def matching(self, pattern: str, *, unless: str | None = None, examples: Sequence[str] = ()) -> Events:
        """Return the sentences, or names, that match a pattern in any letter case.

        To claim that a note has no such sentence, an agent must have searched in a way that would find each of the
        `examples`. Put in one example all the terms of which any one will do.
        """
        wanted, unwanted = _search(pattern), _search(unless or "(?!)")
        items = tuple([e for e in self.items if wanted(e.text or e.name) and not unwanted(e.text or e.name)])
        items = tuple([_with_matches(event, pattern) for event in items]) if pattern else items
        # A rare record is kept only if it is known to pass this test too.
        names = ((search, search.example.get("medication")) for search in self.searches)
        kept = tuple(s for s, name in names if not s.rare or (name and wanted(name) and not unwanted(name)))
        searches = tuple(search.with_example({"text": text}) for search in kept for text in examples)
        return Events(items, searches or kept, self.pool, self.unavailable)

    def first(self) -> Events:
        return self._best(lambda event: event.time, min)._with_neighbours(later=False, is_picked=bool(self.pool))

    def last(self) -> Events:
        return self._best(lambda event: event.time, max)._with_neighbours(later=True, is_picked=bool(self.pool))

    def lowest(self) -> Events:
        return self._best(lambda event: event.value, min)._with_rivals(0.9, is_picked=bool(self.pool))

    def highest(self) -> Events:
        return self._best(lambda event: event.value, max)._with_rivals(1.1, is_picked=bool(self.pool))

    def _with_rivals(self, factor: float, *, is_picked: bool) -> Events:
        """Mark each search of results with a value that would have beaten this one, which an agent must rule out."""
        if not self.value or self.value < 0 or is_picked:
            return self
        rival = {"valuenum": round(self.value * factor, 2)}
        searches = tuple(
            replace(s.with_example(rival), rival=True)
            if s.table in ("labevents", "chartevents") and not (s.start and s.start == s.end)
            else s
            for s in self.searches
        )
        return replace(self, searches=searches)

    def _with_neighbours(self, *, later: bool, is_picked: bool) -> Events:
        """Add searches for a lab result after the last, or before the first, which an agent must rule out."""
        if self.value is None or is_picked or table_of(self[0].ref) != "labevents":
            return self
        time, gap = self[0].time, timedelta(minutes=10)
        rest = self.between(time + gap, None) if later else self.between(None, time - gap)
        # Its value is nearly the same, so that it passes whatever test this one did.
        rivals = (s.with_example({"valuenum": self.value + 0.01}) for s in rest.searches if s.table == "labevents")
        bounded = (replace(s, rival=True) for s in rivals if s.start and s.end and s.start < s.end)
        return replace(self, searches=(*self.searches, *bounded))

    def _best(self, key: Callable[[Event], Any], choose: Callable[..., Any]) -> Events:
        """Return the events with the lowest or highest key. Ties all count, since each is as good a row to cite."""
        best = choose((key(event) for event in self.items if key(event) is not None), default=None)
        items = tuple(event for event in self.items if best is not None and key(event) == best)
        return Events(items, self.searches, self.pool + self.items, self.unavailable)
