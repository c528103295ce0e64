import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "dka-resolution"
GAPS = {
    "an earlier finger stick": (
        "last_panel_stands",
        without("get_chart_timeline", cited_rows),
        "dextrose_start .*stick",
    ),
    "another dose of potassium": (
        "potassium_run_cut_short",
        without("Potassium Chloride", cited_rows),
        "low_potassium .*Potassium Chloride",
    ),
    "another basal insulin": ("bridged_with_lispro", without("223259", cited_rows), "basal_time .*Insulin - NPH"),
    "a low in an old note": ("treated_own_low", without("get_note.*-DS-[1-9]'"), "prone_to_lows"),
    "an event in a report": ("film_shows_collapse", without("get_note.*-[RA]R-"), "new_event"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_the_inputs_is_enough():
    inputs = "FROM inputevents WHERE stay_id = {stay_id}"
    assert_sound(SLUG, "one_plain_bag", without("get_icu_administrations", inputs))
