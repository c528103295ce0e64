"""Reads one table from a Parquet file, or from a folder of Parquet parts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import duckdb

from ..._errors import SetupError
from ..schema import Table
from .cells import quote
from .table_source import TableSource, connect, path_literal

_INEXACT = re.compile("DOUBLE|FLOAT|DECIMAL")
# A converter that guesses types makes booleans of these, and the rules look for MIMIC's words.
_YES_OR_NO = ("complete_dose_not_given", "will_remainder_of_dose_be_given")


class ParquetSource(TableSource):
    """A table in Parquet. Every cell is first turned into text, so the checks and the refs are those of CSV."""

    def __init__(self, path: Path, table: Table, files: Sequence[Path]) -> None:
        super().__init__(path, table, files)
        self._parts: dict[Path, str] = {}
        retyped: dict[str, str] = {}
        with connect() as connection:
            # Each part is read by its own schema: DuckDB would cast them all to the first's.
            for file in files:
                try:
                    relation = connection.sql(f"FROM {self._read(file)}")
                except (duckdb.Error, UnicodeError):
                    raise SetupError(f"{redacted_path(file)} is damaged or cut short, or is not Parquet.") from None
                header = [name.lower() for name in relation.columns]
                types = dict(zip(header, map(str, relation.types), strict=True))
                between = file.relative_to(path).parts[:-1] if path.is_dir() else ()
                folders = dict(part.lower().partition("=")[::2] for part in between)
                self._check_header(redacted_path(file), [*header, *(folders.keys() - types.keys())])
                cells = []
                for column, wanted in table.columns.items():
                    if column not in types:
                        cells.append(f'{self._from_folder(folders[column], wanted, column)} AS "{column}"')
                        continue
                    cells.append(f'{_as_text(column, types[column], wanted)} AS "{column}"')
                    if wanted == "VARCHAR" and not types[column].startswith(("VARCHAR", "ENUM")):
                        filled = connection.sql(f'FROM {self._read(file)} WHERE "{column}" IS NOT NULL LIMIT 1')
                        if column not in retyped and self._has_row(filled):
                            retyped[column] = types[column]
                self._parts[file] = f"SELECT {', '.join(cells)} FROM {self._read(file)}"
        if retyped:
            listed = ", ".join(f"{column} ({kind})" for column, kind in retyped.items())
            self.notes.append(
                f"{path}: text in MIMIC, but not here: {listed}. Spelling and refs may differ from the CSV's."
            )

    def _read(self, file: Path) -> str:
        return f"read_parquet({path_literal(file)}, hive_partitioning=false, binary_as_string=true)"

    def _has_row(self, relation: duckdb.DuckDBPyRelation) -> bool:
        try:
            return bool(relation.select("1").fetchall())
        except (duckdb.Error, UnicodeError):
            raise self._unreadable() from None

    def _from_folder(self, value: str, wanted: str, column: str) -> str:
        if wanted != "BIGINT":
            raise SetupError(f"{self.path} is partitioned by {column}. Only a column of whole numbers can be used so.")
        return "NULL::VARCHAR" if value in ("null", "__hive_default_partition__") else quote(value)

    def _text_cells(self, connection: duckdb.DuckDBPyConnection) -> list[str]:
        return list(self._parts.values())

    def locate(self, column: str, value: str) -> str:
        with connect() as connection:
            for file, query in self._parts.items():
                numbered = f'SELECT row_number() OVER () AS n, "{column}" AS cell FROM ({query})'
                found = connection.execute(f"SELECT n FROM ({numbered}) WHERE coalesce(cell, '') = ? LIMIT 1", [value])
                if row := found.fetchone():
                    return f"{redacted_path(file)}, row {row[0]}"
        return str(self.path)

    def _unreadable(self) -> Exception:
        return SetupError(f"{self.path} is damaged, or holds text that is not UTF-8. Convert it from the CSV again.")


def _as_text(column: str, found: str, wanted: str) -> str:
    text = f"nullif(\"{column}\"::VARCHAR, '')"
    if found == "BOOLEAN" and column in _YES_OR_NO:
        return f"CASE {column} WHEN true THEN 'Yes' WHEN false THEN 'No' END"
    if _INEXACT.match(found):
        # pandas keeps a column of whole numbers as floats once one is missing, and NaN then means missing.
        text = f"nullif(nullif({text}, 'nan'), '-nan')"
        return rf"regexp_replace({text}, '\.0+$', '')" if wanted != "DOUBLE" else text
    return text


def redacted_path(file: Path) -> str:
    """Return the path without the values in its partitions' names, which are patient data."""
    return re.sub(r"=[^/\\]+(?=[/\\])", "=...", str(file))
