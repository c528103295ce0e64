"""Reads a package's tables, and writes a program's results."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

DATA = Path("data")


def read_table(path: str, columns: str, times: str = "", texts: str = "") -> pd.DataFrame:
    """Return these columns of a table. `times` and `texts` name more columns, which are read as such."""
    table = pd.read_csv(
        DATA / path,
        usecols=f"{columns} {times} {texts}".split(),
        dtype=dict.fromkeys(f"{times} {texts}".split(), "str"),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    return table.assign(
        **{name: pd.to_datetime(table[name], format="ISO8601").dt.as_unit("us") for name in times.split()}
    )


def write_results(answer: Mapping[str, float | None], **tables: pd.DataFrame) -> None:
    """Write answer.json, and each table as a CSV file with its name."""
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)
    numbers = {name: None if value is None or pd.isna(value) else float(value) for name, value in answer.items()}
    Path("answer.json").write_text(json.dumps(numbers))
