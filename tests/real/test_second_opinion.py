"""Two policies written again as SQL over the whole store, with none of the rules' code or the sandbox's."""

from pathlib import Path

import pytest

from pytest_clinicare import Sandbox
from pytest_clinicare.ehr.store import Store
from pytest_clinicare.tracks.audit.auditor import run_rule
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.searches import CannotLabel

from ..helpers import audit_case, chart_recorder, suite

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


@pytest.mark.parametrize("slug", SCANS)
def test_every_synthetic_case(slug):
    cases = suite(slug).cases
    second = by_sql(slug, audit_case(cases[0]).store)
    assert {(c.id, c.variant): second[audit_case(c).params["hadm_id"]] for c in cases} == {
        (c.id, c.variant): c.expected for c in cases
    }


@pytest.mark.parametrize("slug", SCANS)
def test_every_real_admission(slug, demo_store):
    ruled = {}
    with Store(demo_store) as store:
        second = by_sql(slug, store)
        for row in store.query("SELECT subject_id, hadm_id FROM admissions").to_pylist():
            sandbox, params = Sandbox(chart_recorder(store.chart(row["subject_id"]))), {k: str(row[k]) for k in row}
            try:
                ruled[params["hadm_id"]], *_ = run_rule(catalog().scenarios[slug], sandbox, params, tables_only=True)
            except CannotLabel:
                continue
    assert len(ruled) >= 265
    assert len(set(ruled.values())) == 4
    assert ruled == {hadm_id: second[hadm_id] for hadm_id in ruled}
