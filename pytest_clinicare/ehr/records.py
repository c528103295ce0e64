"""Defines `Records`: one patient's rows of a table, kept in columns and turned into dicts only when asked for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from .schema import Row

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T")


def grouped(keys: Iterable[Any], items: Iterable[T]) -> dict[Any, list[T]]:
    """Return the items by their keys, each group in the order given."""
    groups: defaultdict[Any, list[T]] = defaultdict(list)
    for key, item in zip(keys, items, strict=True):
        groups[key].append(item)
    return dict(groups)


class Records(ABC):
    """Rows of one table. Making dicts is most of what a search costs, and a case needs about one row in ten.

    Threads may share it without a lock: each memo is stored only when whole, so a race only repeats some work.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._made: dict[int, Row] = {}
        self._all: list[Row] | None = None
        self._times: dict[str, list[str]] = {}
        self._indexes: dict[str, dict[Any, list[int]]] = {}
        self._lookups: dict[tuple[str, tuple[str, ...]], dict[Any, list[tuple[Any, ...]]]] = {}

    @abstractmethod
    def _column(self, name: str) -> Iterable[Any]:
        """Return the column's value in each row."""

    @abstractmethod
    def _make_rows(self, positions: Sequence[int]) -> list[Row]:
        """Return a new dict for each of the positions, which are in ascending order and not empty."""

    def all(self) -> list[Row]:
        if self._all is None:
            self._all = self._make_rows(range(self._count)) if self._count else []
        return self._all

    def index(self, column: str) -> dict[Any, list[int]]:
        """Return the positions of each value of a column."""
        if column not in self._indexes:
            self._indexes[column] = grouped(self._column(column), range(self._count))
        return self._indexes[column]

    def lookup(self, key: str, columns: tuple[str, ...]) -> dict[Any, list[tuple[Any, ...]]]:
        """Return the cells of some columns, by the value of the column `key`."""
        if (key, columns) not in self._lookups:
            self._lookups[key, columns] = grouped(self._column(key), zip(*map(self._column, columns), strict=True))
        return self._lookups[key, columns]

    def _positions(self, column: str, values: Collection[Any]) -> list[int]:
        index = self.index(column)
        return sorted([position for value in set(values) for position in index.get(value, ())])

    def where(self, column: str, values: Collection[Any]) -> list[Row]:
        """Return the rows whose column has one of the values, in their stored order."""
        return self._at(self._positions(column, values))

    def between(self, column: str, start: str, end: str) -> list[Row]:
        """Return the rows from one time to another, and those with no time. The rows are in that column's order."""
        if column not in self._times:
            self._times[column] = list(filter(None, self._column(column)))
        times = self._times[column]
        return self._at([*range(bisect_left(times, start), bisect_right(times, end)), *range(len(times), self._count)])

    def _at(self, positions: list[int]) -> list[Row]:
        if self._all is not None:
            return [self._all[position] for position in positions]
        if new := [position for position in positions if position not in self._made]:
            self._made.update(zip(new, self._make_rows(new), strict=True))
        return [self._made[position] for position in positions]


class Slice(NamedTuple):
    """One patient's rows of a table, in both of the forms that tools read."""

    arrow: Callable[[], pa.Table]
    """Returns them for SQL."""
    records: Records
    """Holds them for the other tools."""
