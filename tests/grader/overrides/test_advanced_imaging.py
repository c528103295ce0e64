import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "advanced-imaging"
GAPS = {
    "a scan that gave no images": ("scanned_at_entry", without("get_note"), "borderline_scan_time .*No images"),
    "a report for an open order": (
        "mri_unaccounted_for",
        without("get_imaging|list_notes.*radiology"),
        "unreported_order_time .* MR HEAD",
    ),
    "an addendum": ("report_stands", without("get_note.*-AR-", cited_rows), "scan_time"),
    "a lesion in an old report": ("nodule_is_new", without("get_note.*-RR-[1-9]'"), "known_lesion"),
    "a cancer in an old summary": ("relatives_cancer", without("get_note.*-DS-[1-9]'"), "treated_for_cancer"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_the_orders_is_enough():
    orders = "FROM poe WHERE hadm_id = {hadm_id} AND order_type = 'Radiology'"
    assert_sound(SLUG, "icu_order_discontinued", without("list_orders", orders))
