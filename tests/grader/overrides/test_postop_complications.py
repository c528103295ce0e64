import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "postop-complications"
GAPS = {
    "a billed class": ("atelectasis_only", without("get_diagnosis"), "in diagnoses_icd"),
    "a report": ("rise_below_threshold", without("get_imaging"), "thromboembolism .* radiology_notes"),
    "a later baseline": ("kidneys_checked", without("get_lab", cited_rows), "baseline_creatinine .* Creatinine"),
    "ventilation in the ICU": ("atelectasis_only", without("get_procedures"), "respiratory .* procedureevents"),
    "a rhythm in an old note": ("first_arrhythmia", without("get_note.*-DS-[1-9]'"), "earlier_arrhythmia"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_creatinine_is_enough():
    assert_sound(SLUG, "whole_blood_rise", without("get_lab", "FROM labevents WHERE itemid IN (50912, 52024)"))
