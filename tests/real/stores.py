"""Stores and cohort files made from synthetic patients."""

import csv
import io
import json
import shutil

import duckdb

from pytest_clinicare.cache import cache_folder
from pytest_clinicare.ehr.writer import write_synthetic
from pytest_clinicare.tracks.audit.case_file import case_id
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.hospital import Hospital
from pytest_clinicare.tracks.audit.labelling import label
from pytest_clinicare.tracks.audit.rule_inputs import RuleInputs
from pytest_clinicare.tracks.audit.searches import CannotLabel

from ..helpers import HYPERKALEMIA, audit_case, once, suite, tables_of

PUBLISHED = {
    "yes": "YES",
    "no": "NO",
    "lack_of_data": "INDETERMINATE_LACK_OF_DATA",
    "medically_ambiguous": "INDETERMINATE_MEDICAL_AMBIGUITY",
}
HEADER = ["task_id", "scenario_id", "params_json", "expected_label"]
FROM_TABLES = (
    *("treated_never_rechecked", "binder_and_albuterol", "glucose_watched", "hemolysis_excluded"),
    *("calcium_given", "anchor_hemolyzed", "resumed_after_the_hold", "hyperglycemic"),
)
"""Hyperkalemia's variants that keep their verdict on a store, where the rule has no notices and reads no notes."""


def on_real_data(slug):
    """Returns what a scenario's rule has on a store: the standard settings, no notices, and no annotations."""
    return RuleInputs(Hospital(catalog(), None).policy(slug), None)


def verdict_on(slug, chart, params):
    try:
        return label(on_real_data(slug), chart, params).verdict
    except CannotLabel:
        return None


def case_lines(slug):
    """Returns the lines of a scenario's cases.jsonl for the cases in its store: the first, but for hyperkalemia."""
    lines = (catalog().scenarios[slug].folder / "cases.jsonl").read_text().splitlines(keepends=True)
    return [line for line in lines if json.loads(line)["variant"] in FROM_TABLES] if slug == HYPERKALEMIA else lines[:1]


def stored_cases(slug):
    return [suite(slug).find(json.loads(line)["id"]) for line in case_lines(slug)]


def store_of(slug):
    path = cache_folder().with_name(f"{slug}.duckdb")
    return once(path, lambda path: write_synthetic(path, tables_of(stored_cases(slug))))


def cohort(slug, count):
    """Rows as in the authors' file."""
    rows = []
    for info in stored_cases(slug)[:count]:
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
