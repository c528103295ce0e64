import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "stroke-time-targets"
GAPS = {
    "a procedure report": (
        "mismatch_too_small",
        without("get_imaging|list_notes.*radiology", cited_rows),
        "THROMBECTOMY",
    ),
    "an earlier needle": ("shorter_limit_missed", without("get_medication_administered", cited_rows), "in emar"),
    "heparin in the ICU": ("heparin_after_the_hold", without("get_icu_administrations"), "early_antithrombotic"),
    "a bleed in an old note": ("withheld_after_scalp_injury", without("get_note.*-DS-[1-9]'"), "earlier_bleed"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_the_inputs_is_enough():
    assert_sound(SLUG, "heparin_after_the_hold", without("get_icu_administrations", "FROM inputevents"))
