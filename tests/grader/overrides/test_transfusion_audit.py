import pytest

from .gaps import assert_caught, assert_sound, cited_rows, quoted_sentences, without

SLUG = "transfusion-audit"
FIXATIONS = "FROM procedures_icd WHERE icd_code SIMILAR TO '(0Q|79).*'"
BLOOD_COUNTS = "FROM labevents WHERE itemid = 51222"
GAPS = {
    "other units": ("failure_borne_out", without("get_icu_administrations", cited_rows), "Packed Red"),
    "billed cardiac surgery": ("scar_of_an_infarct", without("get_procedures"), "procedures_icd"),
    "bypass as well as fixation": ("given_in_the_icu", without("get_procedures", FIXATIONS), "procedures_icd"),
    "disease in an old note": ("artery_found_clear", without("get_note.*-DS-[1-9]'"), "patient_group"),
    "an infarct on an old scan": ("scar_of_an_injury", without("get_note.*-RR-"), "patient_group .*infarct"),
    "a reaction in an old note": ("overloaded_by_saline", without("get_note.*-DS-[1-9]'"), "prior_reaction"),
    "a bleed in a report": ("no_bleed_on_second_reading", without("get_note.*-(RR|AR)-"), "indication"),
    "an addendum": ("bleeding_stands", without("get_note", quoted_sentences), "indication .*Correction"),
    "a blood gas": ("gas_after_the_start", without("get_lab", BLOOD_COUNTS), "pre_hemoglobin"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_hemoglobin_is_enough():
    assert_sound(SLUG, "gas_after_the_start", without("get_lab", "FROM labevents WHERE itemid IN (51222, 50811)"))


def test_reports_other_than_a_ct_need_not_be_read():
    assert_sound(SLUG, "artery_found_clear", without("get_note.*-(RR|AR)-"))
