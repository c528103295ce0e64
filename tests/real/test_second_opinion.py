"""Two policies written again as SQL over the whole store, with none of the rules' code or the sandbox's."""

import contextlib
from pathlib import Path

import pytest

from pytest_clinicare.ehr.store import Store
from pytest_clinicare.ehr.writer import write_synthetic
from pytest_clinicare.tracks.audit.labelling import decide
from pytest_clinicare.tracks.audit.searches import CannotLabel

from ..helpers import audit_case, suite, tables_of
from .stores import on_real_data

REPORTS = """
SELECT a.hadm_id, n.charttime AS ran
FROM admissions a
JOIN radiology_notes n
  ON n.subject_id = a.subject_id AND n.charttime BETWEEN least(a.edregtime, a.admittime) AND a.dischtime
JOIN radiology_detail d ON d.note_id = n.note_id AND d.field_name = 'exam_name'
WHERE true"""
ORDERS = "SELECT hadm_id, ordertime AS ran FROM poe WHERE order_type = 'Radiology' AND transaction_type <> 'D/C'"
SCANS = {
    "post-ct-aki": (f"{REPORTS} AND d.field_value LIKE 'CT%'", f"{ORDERS} AND order_subtype = 'CT Scan'"),
    "readmission-30d": (REPORTS, ORDERS),
}


def by_sql(slug, store):
    policy = Path(__file__).with_name(f"{slug.replace('-', '_')}.sql").read_text()
    scans = SCANS[slug]["radiology_notes" in store.missing]
    rows = store.query(f"WITH scans AS ({scans}) FROM ({policy})").to_pylist()
    return {str(row["hadm_id"]): row["verdict"] for row in rows}


def by_rule(slug, store, admissions):
    """Returns the verdict of each admission that the rule can decide from the store's tables."""
    verdicts = {}
    for params in admissions:
        with contextlib.suppress(CannotLabel):
            chart = store.chart(int(params["subject_id"]))
            verdicts[params["hadm_id"]] = decide(on_real_data(slug), chart, params).verdict
    return verdicts


@pytest.mark.slow
@pytest.mark.parametrize("slug", SCANS)
def test_the_synthetic_cases_that_tables_decide(slug, tmp_path):
    cases = suite(slug).cases
    write_synthetic(path := tmp_path / "store.duckdb", tables_of(cases))
    with Store(path) as store:
        ruled, second = by_rule(slug, store, (audit_case(info).params for info in cases)), by_sql(slug, store)
    assert len(ruled) >= 10
    assert ruled == {hadm_id: second[hadm_id] for hadm_id in ruled}


@pytest.mark.parametrize("slug", SCANS)
def test_every_real_admission(slug, demo_store):
    with Store(demo_store) as store:
        admissions = store.query(
            "SELECT subject_id::VARCHAR AS subject_id, hadm_id::VARCHAR AS hadm_id FROM admissions"
        )
        ruled, second = by_rule(slug, store, admissions.to_pylist()), by_sql(slug, store)
    assert len(ruled) >= 250
    # The demo's one doubtful return is a move to psychiatry, which the rule leaves out.
    doubtful = {"medically_ambiguous"} if slug == "post-ct-aki" else set()
    assert set(ruled.values()) == {"yes", "no", "lack_of_data"} | doubtful
    assert ruled == {hadm_id: second[hadm_id] for hadm_id in ruled}
