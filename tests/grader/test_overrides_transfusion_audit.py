"""Tests that work which never looked for what would override a finding gets a defect.

In transfusion-audit, readmission-30d, renal-trajectory, sepsis-bundle, sepsis-source-abx and
stroke-time-targets.
"""

import re

import pytest

from ..helpers import suite
from ..mutations.work import Mutation, outcome


def without(*tools, then=None, holding=""):
    """Make the rule's calls, less those of some tools whose arguments hold a text. `then` makes narrower ones."""

    def change(work):
        left_out = [call for call in work.calls if call.tool in tools and holding in str(call.args)]
        work.investigate(lambda call: call not in left_out)
        for item in work.items:
            if not item.entry.decisive:
                item.remove()
            elif "get_note" in tools and item.rows:
                item.set(evidence=[item.rows[0].ref])
        if then:
            then(work)
        return left_out

    return change


def cited_rows(work):
    """Look up each row that the answer cites, and no other."""
    for item in work.present(lambda item: item.entry.decisive):
        item.set(evidence=[work.see(row.ref) for row in item.rows[:4]] or item.data["evidence"])


def first_row(work):
    work.sql("SELECT * FROM inputevents WHERE itemid = 225168 ORDER BY starttime LIMIT 1")
    work.sql("SELECT * FROM inputevents WHERE itemid <> 225168")
    drawn = work.present(lambda item: item.field.name == "pre_hemoglobin")[0].rows[0].time
    work.sql(f"SELECT * FROM inputevents WHERE starttime <= '{drawn}'")


def quoted_sentences(work):
    for event in (event for item in work.items for event in item.sentences):
        work.call("search_notes", keyword=event.text, literal=True)


def query(text):
    return lambda work: work.sql(text)


def return_row_only(work):
    work.sql("SELECT * FROM admissions")
    for item in work.present(lambda item: item.field.name == "returns"):
        item.set(evidence=[item.rows[0].ref])


def no_carbapenem_but_one(work):
    names = ["cef", "piperacillin", "sulbactam", "meropenem", "floxacin", "ephrine", "vasopressin", "dopamine"]
    work.call("get_medication_administered", drug_name=names, literal=True, limit=500)


GAPS = {
    "other units": ("transfusion-audit-02", without("get_icu_administrations", then=first_row), "Packed Red"),
    "billed cardiac surgery": ("transfusion-audit-02", without("get_procedures"), "procedures_icd"),
    "cardiac surgery in the summary": ("transfusion-audit-02", without("get_note"), "CABG"),
    "bypass as well as fixation": (
        "transfusion-audit-11",
        without("get_procedures", then=query("SELECT * FROM procedures_icd WHERE icd_code SIMILAR TO '(0Q|79).*'")),
        "procedures_icd",
    ),
    "other returns": (
        "readmission-30d-25",
        without("list_admissions", "list_ed_visits", "get_diagnosis_history", then=cited_rows),
        "admissions",
    ),
    "a DRG": ("readmission-30d-25", without("get_admission_details", then=return_row_only), "drgcodes"),
    "the principal diagnosis": (
        "readmission-30d-04",
        without("list_admissions", "get_admission_details", "get_diagnosis_history", then=return_row_only),
        "diagnoses_icd",
    ),
    "dialysis from the start": ("renal-trajectory-04", without("get_note"), "ESRD"),
    "other cystatin results": ("renal-trajectory-05", without("get_note", then=quoted_sentences), "Cystatin"),
    "each carbapenem": (
        "sepsis-bundle-05",
        without("get_medication_administered", then=no_carbapenem_but_one),
        "Imipenem",
    ),
    "a dose before the culture": (
        "sepsis-bundle-01",
        without("get_medication_administered", then=cited_rows),
        "in emar",
    ),
    "a culture before the dose": ("sepsis-bundle-23", without("get_microbiology_results", then=cited_rows), "BLOOD"),
    "more boluses": ("sepsis-bundle-15", without("get_icu_administrations", then=cited_rows), "inputevents"),
    "hypotension in the ED": ("sepsis-bundle-06", without("get_ed_visit_details", then=cited_rows), "ed_vitalsign"),
    "care elsewhere": ("sepsis-bundle-04", without("get_note", then=cited_rows), "outside hospital"),
    "a second site": ("sepsis-source-abx-02", without("get_microbiology_results", then=cited_rows), "RESPIRATORY"),
    "a site set aside": ("sepsis-source-abx-03", without("get_note", holding="-DS-"), "colonization"),
    "an earlier dose": ("sepsis-source-abx-28", without("get_medication_administered", then=cited_rows), "in emar"),
    "an order for an active drug": ("sepsis-source-abx-10", without("get_medication_prescribed"), "prescriptions"),
    "an entry in emar": ("sepsis-source-abx-14", without("get_medication_administered"), "in emar"),
    "a drain left undone": ("sepsis-source-abx-16", without("get_note", holding="-DS-", then=cited_rows), "never done"),
    "an angiogram": ("stroke-time-targets-24", without("get_imaging_studies"), "CTA HEAD"),
    "a procedure report": ("stroke-time-targets-08", without("get_imaging_studies", then=cited_rows), "THROMBECTOMY"),
    "an earlier needle": ("stroke-time-targets-01", without("get_medication_administered", then=cited_rows), "in emar"),
}


@pytest.mark.parametrize(("case", "change", "missed"), GAPS.values(), ids=GAPS)
def test_work_that_skips_a_search_gets_a_defect(case, change, missed):
    mutation = Mutation(change, ("unsearched_negative",), investigates=True)
    result = outcome(mutation, suite(case.rpartition("-")[0]).find(case))
    assert result.as_expected, result.explanation
    assert re.search(f"no call would have found .{{0,60}}{missed}", " ".join(result.explanation.split()))
