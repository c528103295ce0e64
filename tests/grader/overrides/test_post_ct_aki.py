import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "post-ct-aki"
GAPS = {
    "an earlier scan": (
        "rise_at_threshold",
        without("get_imaging|list_notes.*radiology", cited_rows),
        "ct_time .* CT ",
    ),
    "a dialysis order": ("rise_at_threshold", without("list_orders.*'Dialysis'"), "on_dialysis .* in poe"),
    "a later baseline": ("clinic_result_recent", without("get_lab", cited_rows), "pre_scan_creatinine .* Creatinine"),
    "one kidney in an old note": ("only_offered_a_kidney", without("get_note.*-DS-[1-9]'"), "single_kidney"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_creatinine_is_enough():
    assert_sound(SLUG, "clinic_result_recent", without("get_lab", "FROM labevents WHERE itemid IN (50912, 52024)"))
