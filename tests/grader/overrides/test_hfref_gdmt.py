import pytest

from .gaps import assert_caught, assert_sound, cited_rows, quoted_sentences, without

SLUG = "hfref-gdmt"
GAPS = {
    "a reaction in an old note": ("coughed_long_ago", without("get_note.*-DS-[1-9]'"), "intolerance"),
    "a later ejection fraction": ("still_reduced_on_ct", without("get_note", quoted_sentences), "LVEF"),
    "a later creatinine": ("last_creatinine_void", without("get_lab", cited_rows), "Creatinine"),
    "a dose of binder": ("binder_only_ordered", without("get_medication_administered"), "binder_given"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_potassium_is_enough():
    query = "FROM labevents WHERE itemid IN (50971, 50822)"
    assert_sound(SLUG, "ed_potassium_just_short", without("get_lab", query))
