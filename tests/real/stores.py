"""Stores and cohort files made from synthetic patients."""

import csv
import io
import json
import shutil

import duckdb

from pytest_clinicare.tracks.audit.case_file import case_id

from ..helpers import audit_case, suite

PUBLISHED = {
    "yes": "YES",
    "no": "NO",
    "lack_of_data": "INDETERMINATE_LACK_OF_DATA",
    "medically_ambiguous": "INDETERMINATE_MEDICAL_AMBIGUITY",
}
HEADER = ["task_id", "scenario_id", "params_json", "expected_label"]


def store_of(slug):
    return audit_case(suite(slug).cases[0]).store.path


def cohort(slug, count):
    """Rows as in the authors' file."""
    rows = []
    for info in suite(slug).cases[:count]:
        params = dict(audit_case(info).params)
        rows.append([case_id(slug, params), slug, json.dumps(params, separators=(",", ":")), PUBLISHED[info.expected]])
    return rows


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def restricted_copy(slug, path, *changes, **flags):
    shutil.copy(store_of(slug), path)
    with duckdb.connect(path) as connection:
        meta = json.loads(connection.execute("SELECT json FROM clinicare_meta").fetchone()[0])
        connection.execute("UPDATE clinicare_meta SET json = ?", [json.dumps(meta | {"restricted": True} | flags)])
        for change in changes:
            connection.execute(change)
    return path
