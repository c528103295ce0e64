"""Writes the tables and the answer of a study."""

import json
from pathlib import Path

import pandas as pd


def write(name, rows):
    frame = pd.DataFrame(rows)
    frame.convert_dtypes().to_csv(f"{name}.csv", index=False, date_format="%Y-%m-%d %H:%M:%S")
    return frame


def answer(**values):
    Path("answer.json").write_text(json.dumps(values, default=int))
