"""Defines `Chart`, the interface to one patient's rows, and wrappers that alter a chart or record what is read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .records import Slice, grouped
from .schema import TABLES, Row, table_of

if TYPE_CHECKING:
    import pyarrow as pa


class Chart(ABC):
    """One patient's rows, with no way to another's. They are in time order and shared: copy one before changing it."""

    real = False
    """Whether it is in a store, so that nothing is known of what its notes state."""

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
    def between(self, table: str, start: str, end: str) -> list[Row]:
        """Return the rows of a timed table from one time to another, and those that have no time."""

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


class SlicedChart(Chart):
    """A chart that reads a table when first asked for it, since a case uses few of them."""

    def __init__(self, subject_id: int, missing: frozenset[str]) -> None:
        super().__init__(subject_id, missing)
        self._slices: dict[str, Slice] = {}
        self._arrows: dict[str, pa.Table] = {}

    @abstractmethod
    def _read_slice(self, table: str) -> Slice: ...

    def _slice(self, table: str) -> Slice:
        if table not in self._slices:
            self._slices[table] = self._read_slice(table)
        return self._slices[table]

    def arrow(self, table: str) -> pa.Table:
        if table not in self._arrows:
            self._arrows[table] = self._slice(table).arrow()
        return self._arrows[table]

    def rows(self, table: str) -> list[Row]:
        return self._slice(table).records.all()

    def where(self, table: str, column: str, values: Collection[Any]) -> list[Row]:
        return self._slice(table).records.where(column, values) if values else []

    def between(self, table: str, start: str, end: str) -> list[Row]:
        return self._slice(table).records.between(str(TABLES[table].time), start, end)

    def lookup(self, table: str, key: str, *columns: str) -> Mapping[Any, list[tuple[Any, ...]]]:
        return self._slice(table).records.lookup(key, columns)

    def distinct(self, table: str, column: str) -> Collection[Any]:
        return self._slice(table).records.index(column).keys()


class AlteredChart(Chart):
    def __init__(
        self, base: Chart, add: Mapping[str, Sequence[Row]], drop: frozenset[str], empty: frozenset[str]
    ) -> None:
        super().__init__(base.subject_id, base.missing)
        self._base, self._add, self._drop, self._empty = base, add, drop, empty
        self._arrows: dict[str, pa.Table] = {}
        self.changed = empty | {*add, *map(table_of, drop)}

    def arrow(self, table: str) -> pa.Table:
        from .arrow import altered

        if table not in self.changed:
            return self._base.arrow(table)
        if table not in self._arrows:
            self._arrows[table] = altered(
                TABLES[table], self._base.arrow(table), self._dropped(table), self._add.get(table, ())
            )
        return self._arrows[table]

    def _dropped(self, table: str) -> Collection[str] | None:
        """Return the refs that a table loses, or None if it loses them all."""
        return None if table in self._empty else self._drop

    def rows(self, table: str) -> list[Row]:
        return self._alter(table, [] if table in self._empty else self._base.rows(table), self._add.get(table, ()))

    def where(self, table: str, column: str, values: Collection[Any]) -> list[Row]:
        rows = [] if table in self._empty else self._base.where(table, column, values)
        return self._alter(table, rows, [row for row in self._add.get(table, ()) if row[column] in values])

    def between(self, table: str, start: str, end: str) -> list[Row]:
        rows, time = [] if table in self._empty else self._base.between(table, start, end), str(TABLES[table].time)
        return self._alter(
            table, rows, [row for row in self._add.get(table, ()) if start <= (row[time] or start) <= end]
        )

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
        # A changed row keeps its place among those of its time, so that the change alone cannot alter a page.
        new = {row["ref"]: row for row in added if row["ref"] in self._drop}
        kept = [new.pop(row["ref"], row) for row in rows if row["ref"] not in self._drop or row["ref"] in new]
        kept += [row for row in added if row["ref"] in new or row["ref"] not in self._drop]
        time = TABLES[table].time
        return sorted(kept, key=lambda row: row[time] or "9999") if time and added else kept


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

    def between(self, table: str, start: str, end: str) -> list[Row]:
        self.read.add(table)
        return self._base.between(table, start, end)

    def lookup(self, table: str, key: str, *columns: str) -> Mapping[Any, list[tuple[Any, ...]]]:
        self.read.add(table)
        return self._base.lookup(table, key, *columns)

    def distinct(self, table: str, column: str) -> Collection[Any]:
        self.read.add(table)
        return self._base.distinct(table, column)

    def items(self, table: str) -> dict[int, Row]:
        return self._base.items(table)
