import pytest

from .gaps import assert_caught, assert_sound, cited_rows, quoted_sentences, without

SLUG = "overdose-disposition"
GAPS = {
    "a later dose": ("last_dose_charted", without("administered", cited_rows), "last_naloxone_time .* in emar"),
    "a withdrawal in the ED": ("slow_breathing_untreated", without("get_ed_visit_details", cited_rows), "ed_pyxis"),
    "a slower rate": ("naloxone_not_needed", without("get_ed_visit_details", cited_rows), "lowest_ed_resp"),
    "a urine screen": ("screen_shows_cocaine", without("get_lab"), "long_acting_opioid .* labevents"),
    "an addendum": ("consultant_came", without("get_note.*-AD-", quoted_sentences), "addiction_contact|brain_injury"),
    "an overdose in an old note": ("saw_a_friend_revived", without("get_note.*-DS-[1-9]'"), "earlier_overdose"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_the_screen_is_enough():
    assert_sound(SLUG, "screen_shows_cocaine", without("get_lab", "FROM labevents WHERE itemid = 51090"))
