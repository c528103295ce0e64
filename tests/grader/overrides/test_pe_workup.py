import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "pe-workup"
GAPS = {
    "a scan": ("workup_abandoned", without("get_imaging|radiology"), "scan_result .* CTA CHEST"),
    "a higher D-dimer": ("both_dimers_normal", without("get_lab", cited_rows), "d_dimer .* D-Dimer"),
    "a clot in an old note": ("old_clot_superficial", without("get_note.*-DS-[1-9]'"), "earlier_clot"),
    "an earlier dose": ("dimer_after_prophylaxis", without("get_medication_administered"), "dosed_before_dimer"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_both_assays_is_enough():
    assert_sound(SLUG, "both_dimers_normal", without("get_lab", "FROM labevents WHERE itemid IN (50915, 51196)"))
