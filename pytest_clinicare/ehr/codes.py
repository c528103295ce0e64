"""Finds codes that a spreadsheet, or a converter that guessed types, has treated as numbers."""

from __future__ import annotations

import duckdb

from .._errors import SetupError
from .sources import Source

# The fewest digits that each code has. An ndc of 0 is MIMIC's own way to write none.
_DIGITS = {"ndc": "11", "gsn": "6", "etccode": "8", "drg_code": "3", "hcpcs_cd": "5", "icd_code": "3"}
_DICTIONARIES = {
    "diagnoses_icd": "d_icd_diagnoses",
    "ed_diagnosis": "d_icd_diagnoses",
    "procedures_icd": "d_icd_procedures",
}


def check_codes(connection: duckdb.DuckDBPyConnection, source: Source, loaded: set[str]) -> None:
    """Such a program strips every zero, so a column that still has one is sound, whatever odd codes it holds."""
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
