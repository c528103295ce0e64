"""Defines `Chart`, the interface to one patient's rows, and wrappers that alter a chart or record what is read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .records import grouped
from .schema import TABLES, Row, table_of

if TYPE_CHECKING:
    import pyarrow as pa


class Chart(ABC):
    """One patient's rows, with no way to another's. They are in time order and shared: copy one before changing it."""

    real = False
    """Whether it was imported, rather than generated."""

    def __init__(self, subject_id: int, missing: frozenset[str]) -> None:
        self.subject_id = subject_id
        self.missing = missing

    @abstractmethod
    def arrow(self, table: str) -> pa.Table:
        """Return the patient's rows of a table, or the whole of a dictionary, as the same object every time."""

    @abstractmethod
    def rows(self, table: str) -> list[Row]: ...

    @abstractmethod
    def where(self, table: str, column: str, values: Collection[Any]) -> list[Row]:
        """Return the rows whose column has one of the values. For a few rows, it is cheaper than `rows`."""

    @abstractmethod
    def lookup(self, table: str, key: str, *columns: str) -> Mapping[Any, list[tuple[Any, ...]]]:
        """Return the cells of a few columns of a wide table, by the value of the column `key`."""

    @abstractmethod
    def distinct(self, table: str, column: str) -> Collection[Any]:
        """Return every value that the column has, and perhaps others."""

    @abstractmethod
    def items(self, table: str) -> dict[int, Row]:
        """Return the rows of d_labitems or d_items, by itemid."""

    def icd_titles(self, table: str, rows: Sequence[Row]) -> dict[tuple[str, int], str]:
        """Return the title of each code in these rows. Some codes mean different things in the two ICD versions."""
        entries = self.where(table, "icd_code", {row["icd_code"] for row in rows})
        return {(entry["icd_code"], entry["icd_version"]): entry["long_title"] for entry in entries}

    def altered(
        self,
        *,
        add: Mapping[str, Sequence[Row]] | None = None,
        drop: Collection[str] = (),
        empty: Collection[str] = (),
    ) -> AlteredChart:
        """Return the chart as it would be with some tables emptied, some refs dropped and some rows added."""
        return AlteredChart(self, add or {}, frozenset(drop), frozenset(empty))


class AlteredChart(Chart):
    def __init__(
        self, base: Chart, add: Mapping[str, Sequence[Row]], drop: frozenset[str], empty: frozenset[str]
    ) -> None:
        super().__init__(base.subject_id, base.missing)
        self._base, self._add, self._drop, self._empty = base, add, drop, empty
        self._arrows: dict[str, pa.Table] = {}
        self.changed = empty | {*add, *map(table_of, drop)}

    def arrow(self, table: str) -> pa.Table:
        from .arrow import from_rows

        if table not in self.changed:
            return self._base.arrow(table)
        if table not in self._arrows:
            self._arrows[table] = from_rows(TABLES[table], self.rows(table))
        return self._arrows[table]

    def rows(self, table: str) -> list[Row]:
        return self._alter(table, [] if table in self._empty else self._base.rows(table), self._add.get(table, ()))

    def where(self, table: str, column: str, values: Collection[Any]) -> list[Row]:
        rows = [] if table in self._empty else self._base.where(table, column, values)
        return self._alter(table, rows, [row for row in self._add.get(table, ()) if row[column] in values])

    def lookup(self, table: str, key: str, *columns: str) -> Mapping[Any, list[tuple[Any, ...]]]:
        if table not in self.changed:
            return self._base.lookup(table, key, *columns)
        rows = self.rows(table)
        return grouped((row[key] for row in rows), (tuple(map(row.get, columns)) for row in rows))

    def distinct(self, table: str, column: str) -> Collection[Any]:
        own = () if table in self._empty else self._base.distinct(table, column)
        return {*own, *(row[column] for row in self._add.get(table, ()))}

    def items(self, table: str) -> dict[int, Row]:
        return self._base.items(table)

    def _alter(self, table: str, rows: list[Row], added: Sequence[Row]) -> list[Row]:
        if table not in self.changed:
            return rows
        kept = [*(row for row in rows if row["ref"] not in self._drop), *added]
        time = TABLES[table].time or "ref"
        return sorted(kept, key=lambda row: (row[time] is None, row[time] or "", row["ref"]))


class WatchedChart(Chart):
    """A chart that records which tables are read through it."""

    def __init__(self, base: Chart) -> None:
        super().__init__(base.subject_id, base.missing)
        self._base = base
        self.read: set[str] = set()

    def arrow(self, table: str) -> pa.Table:
        self.read.add(table)
        return self._base.arrow(table)

    def rows(self, table: str) -> list[Row]:
        self.read.add(table)
        return self._base.rows(table)

    def where(self, table: str, column: str, values: Collection[Any]) -> list[Row]:
        self.read.add(table)
        return self._base.where(table, column, values)

    def lookup(self, table: str, key: str, *columns: str) -> Mapping[Any, list[tuple[Any, ...]]]:
        self.read.add(table)
        return self._base.lookup(table, key, *columns)

    def distinct(self, table: str, column: str) -> Collection[Any]:
        self.read.add(table)
        return self._base.distinct(table, column)

    def items(self, table: str) -> dict[int, Row]:
        return self._base.items(table)
