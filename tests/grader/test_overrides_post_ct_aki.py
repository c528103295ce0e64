"""Tests that work which never looked for what would override a finding gets a defect.

In post-ct-aki, icu-delirium, med-reconciliation, overdose-disposition, pe-workup, pneumonia-curb65 and
postop-complications.
"""

import re

import pytest

from ..helpers import suite
from ..mutations.work import Mutation, outcome


def without(pattern, *, seeing=None, terms=()):
    """Leave out the calls that match. Fetch the cited rows of one table by their refs, and search notes for terms."""

    def change(work):
        work.investigate(lambda call: not re.search(pattern, f"{call.tool} {call.args}"))
        if seeing:
            ends = {row.ref[-11:] for item in work.present() for row in item.rows}
            work.sql(f"SELECT * FROM {seeing} WHERE right(ref, 11) IN {tuple(sorted(ends))}")
        for term in terms:
            work.call("search_notes", keyword=term)
        return True

    return change


GAPS = [
    ("post-ct-aki-01", without("get_imaging", seeing="radiology_notes"), "ct_time .* CT CHEST"),
    ("post-ct-aki-01", without("list_orders.*'Dialysis'"), "on_dialysis .* in poe"),
    ("post-ct-aki-20", without("get_lab", seeing="labevents"), "baseline_creatinine .* Creatinine"),
    ("icu-delirium-02", without("228332"), "flowsheet .* Delirium assessment"),
    ("icu-delirium-01", without("228332", seeing="chartevents"), "first_positive .* Delirium assessment"),
    ("icu-delirium-11", without("228096", seeing="chartevents"), "rass_scores.* Richmond"),
    ("icu-delirium-14", without("228332", seeing="chartevents"), "valid_screens.* Delirium assessment"),
    ("icu-delirium-03", without("229321"), "mobility.*JH-HLM"),
    ("icu-delirium-12", without("administered", seeing="emar"), "deliriogenic_dose .* Diphenhydramine"),
    ("med-reconciliation-05", without("get_medication_recon", seeing="medrecon"), "home_list.* medrecon"),
    ("med-reconciliation-05", without("administered(?!.*omeprazole)"), "home_list_present .* in emar"),
    ("med-reconciliation-12", without("administered", seeing="emar"), "last_dose_time.* metoprolol in emar"),
    ("overdose-disposition-02", without("get_note", terms=["nalox", "narcan"]), "summary .* separate summary"),
    ("overdose-disposition-01", without("get_note", terms=["addiction"]), "last_naloxone_time .* anoxic"),
    ("overdose-disposition-01", without("administered", seeing="emar"), "last_naloxone_time .* Naloxone in emar"),
    ("overdose-disposition-22", without("get_ed_visit_details"), "opioid_evidence .* ed_pyxis"),
    ("overdose-disposition-26", without("administered"), "opioid_evidence .* Naloxone in emar"),
    (
        "overdose-disposition-21",
        without("ed_visit_details", seeing="ed_vitalsign"),
        "lowest_ed_resp.* would have found",
    ),
    ("pe-workup-09", without("get_imaging", seeing="radiology_notes"), "scan_result .* CTA CHEST"),
    ("pe-workup-06", without("get_lab", seeing="labevents"), "d_dimer .* D-Dimer"),
    ("pneumonia-curb65-09", without("223900"), "confusion .* GCS"),
    ("postop-complications-03", without("get_diagnosis"), "in diagnoses_icd"),
    ("postop-complications-20", without("get_imaging"), "thromboembolism .* radiology_notes"),
    ("postop-complications-13", without("get_lab", seeing="labevents"), "baseline_creatinine .* Creatinine"),
]


@pytest.mark.parametrize(("case", "change", "missed"), GAPS, ids=[f"{case} {missed}" for case, _, missed in GAPS])
def test_work_that_skips_a_search_for_an_override_has_a_defect(case, change, missed):
    info = suite(case.rpartition("-")[0]).find(case)
    result = outcome(Mutation(change, ("unsearched_negative",), True), info)
    defects = " ".join(result.explanation.partition("Defects")[2].partition("What decides")[0].split())
    assert result.as_expected, defects
    assert re.search(missed, defects), defects
