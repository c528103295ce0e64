"""Refuses a table that parses but would give wrong results: damaged by a spreadsheet, or of another version."""

from __future__ import annotations

import duckdb

from ..._errors import SetupError
from ..concepts import LABS
from .table_source import TableSource

# The fewest digits that each code has. An ndc of 0 is MIMIC's own way to write none.
_DIGITS = {"ndc": "11", "gsn": "6", "etccode": "8", "drg_code": "3", "hcpcs_cd": "5", "icd_code": "3"}
_DICTIONARIES = {
    "diagnoses_icd": "d_icd_diagnoses",
    "ed_diagnosis": "d_icd_diagnoses",
    "procedures_icd": "d_icd_procedures",
}
_SHEET_ROWS = 1_048_576
# Versions of MIMIC-IV have numbered the lab items above this differently.
_LAST_STABLE_LAB_ID = 52_000


def check_table(connection: duckdb.DuckDBPyConnection, source: TableSource, loaded: set[str]) -> None:
    """Check the table that was just loaded from `source`. `loaded` names the tables before it."""
    _check_codes(connection, source, loaded)
    if source.table.name == "d_labitems":
        _check_lab_ids(connection, source)
    [(rows,)] = connection.execute(f"SELECT count(*) FROM {source.table.name}").fetchall()
    if rows == _SHEET_ROWS - 1:
        raise SetupError(
            f"{source.path} has {_SHEET_ROWS:,} rows with its header, which is where a spreadsheet cuts a file off."
            " Import the original file."
        )


def _check_lab_ids(connection: duckdb.DuckDBPyConnection, source: TableSource) -> None:
    """The rules find labs by id, so under another numbering they would read one test's results as another's."""
    labels = dict(connection.execute("SELECT itemid, lower(label) FROM d_labitems WHERE label NOTNULL").fetchall())
    for name, lab in LABS.items():
        for itemid in lab.itemids:
            if itemid > _LAST_STABLE_LAB_ID and name not in labels.get(itemid, name):
                raise SetupError(
                    f"{source.path}: itemid {itemid} is not {name}, so the labs are not numbered as in MIMIC-IV 2.2"
                    " and 3.1. Import one of those versions."
                )


def _check_codes(connection: duckdb.DuckDBPyConnection, source: TableSource, loaded: set[str]) -> None:
    """Refuse codes that a spreadsheet, or a converter that guessed types, has treated as numbers.

    Such a program strips every zero, so a column that still has one is sound, whatever odd codes it holds.
    """
    table = source.table.name
    for column in sorted(_DIGITS.keys() & source.table.columns.keys()):
        if connection.execute(rf"FROM {table} WHERE regexp_full_match({column}, '0\d+') LIMIT 1").fetchall():
            continue
        short = f"length({column}) < {_DIGITS[column]}"
        if column == "icd_code" and "procedures" in table:
            short += " OR icd_version = 10 AND length(icd_code) < 7"
        if (dictionary := _DICTIONARIES.get(table)) in loaded:
            known = f"SELECT icd_code, icd_version FROM {dictionary}"
            stripped = f"SELECT ltrim(icd_code, '0'), icd_version FROM {dictionary} EXCEPT {known}"
            short += f" OR (icd_code, icd_version) IN ({stripped})"
        found = connection.execute(
            rf"SELECT {column} FROM {table} WHERE regexp_full_match({column}, '[1-9]\d*') AND ({short})"
            rf" OR regexp_full_match({column}, '\d([.,]\d+)?[eE]\+\d+') LIMIT 1"
        ).fetchone()
        if found:
            raise SetupError(
                f"{source.locate(column, found[0])}: {column} has lost a leading zero or other digits, as when a code"
                " is treated as a number. Import the original file, or convert it again with this column as text."
            )
