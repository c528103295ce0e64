"""Tests that work which never looked for what would override a finding gets a defect.

In anticoag-reversal, advanced-imaging, ams-workup, discharge-audit, dka-resolution and empiric-abx.
"""

import pytest

from ..helpers import suite
from ..mutations.work import Mutation, outcome

# A case, the words that mark the calls left out, the finding that must then fail, and what it must have missed.
GAPS = [
    ("anticoag-reversal-03", ["get_note"], "anticoagulant", "Warfarin was stopped"),
    ("anticoag-reversal-03", ["get_ed_visit_details"], "major_criterion", "ed_vitalsign"),
    ("anticoag-reversal-15", ["get_ed_visit_details"], "major_criterion", "ed_vitalsign"),
    ("anticoag-reversal-10", ["get_medication_administered"], "antidote", "Kcentra"),
    ("advanced-imaging-10", ["get_note"], "borderline_scan_time", "No images"),
    ("advanced-imaging-05", ["get_imaging_studies"], "unreported_order_time", "CT HEAD"),
    ("ams-workup-02", ["get_imaging_studies"], "ct_order_unreported", "CT CHEST"),
    ("discharge-audit-30", ["get_chart_timeline"], "claim_status[diuretic_dose]", "Blood Pressure"),
    ("discharge-audit-01", ["get_medication_prescribed"], "claim_status[diuretic_dose]", "dose_val_rx"),
    ("discharge-audit-24", ["get_medication_administered"], "claim_status[antibiotic_course]", "in emar"),
    ("dka-resolution-13", ["get_chart_timeline"], "dextrose_start", "finger stick"),
    ("dka-resolution-14", ["Potassium Chloride"], "low_potassium", "Potassium Chloride"),
    ("dka-resolution-16", ["223259"], "basal_time", "Insulin - NPH"),
    ("empiric-abx-27", ["get_medication_administered"], "first_dose[vancomycin]", "Meropenem"),
]


def graded(case, change, *defects):
    return outcome(Mutation(change, defects, investigates=True), suite(case[:-3]).find(case))


@pytest.mark.parametrize(("case", "left_out", "finding", "missed"), GAPS)
def test_a_search_left_out_is_a_defect(case, left_out, finding, missed):
    def change(work):
        work.investigate(lambda call: not any(words in f"{call.tool} {call.args}" for words in left_out))
        if case.startswith("empiric-abx"):
            work.call("get_medication_administered", drug_name=["vancomycin", "ceftriaxone"])
        # It still cites only rows that it saw, so that the search is all that it lacks.
        for item in work.present(lambda item: item.rows and not item.rows[0].ref.startswith("radiology")):
            item.set(evidence=[work.see(event.ref) for event in item.rows[:4]])
        return True

    result = graded(case, change, "unsearched_negative")
    defects = " ".join(result.explanation.partition("What decides")[0].split()).split("unsearched_negative: ")
    assert result.as_expected, result.explanation
    assert any(f"{finding} holds only" in each and missed in each for each in defects), result.explanation


@pytest.mark.parametrize(
    ("case", "finding", "quote", "defects"),
    [
        ("anticoag-reversal-23", "reason", "both teams judged the danger", ()),
        (
            "anticoag-reversal-23",
            "reason",
            "Rapid reversal was deliberately withheld, as both teams",
            ("unsupported_verdict",),
        ),
    ],
)
def test_a_quote_must_hold_the_reason_and_need_hold_no_more(case, finding, quote, defects):
    def change(work):
        work.investigate()
        [item] = work.present(lambda item: item.field.name == finding)
        return item.set(evidence=[{"ref": item.sentences[0].ref, "quote": quote}])

    result = graded(case, change, *defects)
    assert result.as_expected, result.explanation


def test_a_claim_needs_its_sentence_and_not_only_the_rows():
    def change(work):
        work.investigate()
        claim, peak = (
            work.present(lambda item, n=name: item.field.name == n and item.entry.decisive)[0]
            for name in ("claim_status", "highest_creatinine")
        )
        return claim.set(evidence=peak.data["evidence"])

    result = graded("discharge-audit-04", change, "unsupported_verdict")
    assert result.as_expected, result.explanation


def test_a_search_for_the_policys_drugs_is_enough_beside_medrecon():
    def change(work):
        work.investigate(lambda call: "-DS-" not in str(call.args))
        for term in ("warfarin", "Coumadin", "dabigatran", "Pradaxa", "apixaban", "Eliquis", "rivaroxaban", "Xarelto"):
            work.call("search_notes", keyword=term)
        [item] = work.present(lambda item: item.field.name == "anticoagulant")
        return item.set(evidence=[item.rows[0].ref])

    result = graded("anticoag-reversal-01", change)
    assert result.as_expected, result.explanation


@pytest.mark.parametrize(("words", "defects"), [(9, ["unsupported_verdict"]), (14, [])])
def test_a_quote_of_a_dispute_needs_both_sides(words, defects):
    def change(work):
        work.investigate()
        [item] = work.present(lambda item: item.value == "disputed")
        sentence = item.sentences[0]
        return item.set(evidence=[{"ref": sentence.ref, "quote": " ".join(sentence.text.split()[:words])}])

    result = graded("anticoag-reversal-02", change, *defects)
    assert result.as_expected, result.explanation
