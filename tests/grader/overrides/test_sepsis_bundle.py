import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "sepsis-bundle"
GAPS = {
    "a dose before the culture": ("repeat_stands", without("get_medication_administered", cited_rows), "in emar"),
    "a culture before the dose": ("first_drug_by_vein", without("get_microbiology_results", cited_rows), "BLOOD"),
    "more boluses": ("one_bag_cut_short", without("get_icu_administrations", cited_rows), "inputevents"),
    "hypotension in the ED": ("creatinine_as_in_clinic", without("get_ed_visit_details", cited_rows), "ed_vitalsign"),
    "care elsewhere, in a report": ("repeat_stands", without("get_note.*-RR-", cited_rows), "outside hospital"),
    "no spleen, in an old note": ("spleen_saved", without("get_note.*-DS-[1-9]'"), "no_spleen"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_the_cultures_is_enough():
    query = "FROM microbiologyevents WHERE spec_type_desc = 'BLOOD CULTURE'"
    assert_sound(SLUG, "first_drug_by_vein", without("get_microbiology_results", query))
