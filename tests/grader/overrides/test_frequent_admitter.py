import pytest

from .gaps import assert_caught, assert_sound, without

SLUG = "frequent-admitter"
GAPS = {
    "a booked admission": (
        "never_filled",
        without("list_admissions", "SELECT * EXCLUDE (admission_type) FROM admissions"),
        "ELECT",
    ),
    "a blood alcohol": ("help_replaced", without("get_lab"), "Ethanol"),
    "a driver in a report": ("diuretic_taken", without("get_note.*-RR-"), "driver"),
    "a driver in an addendum": ("help_replaced", without("get_note.*-AD-"), "driver"),
    "past service": ("observed_too_briefly", without("get_note"), "veteran"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_alcohol_is_enough():
    assert_sound(SLUG, "alcohol_level_void", without("get_lab", "FROM labevents WHERE itemid = 50922"))
