import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "hyperkalemia-management"
NO_COMMENTS = "SELECT * EXCLUDE (comments) FROM labevents WHERE itemid IN (50971, 50822, 50931, 50809)"
AT_THE_ANCHOR = "FROM labevents WHERE charttime = '{k_anchor_time}'"
AFTER_THE_ANCHOR = "FROM labevents WHERE itemid IN (50971, 50822) AND charttime > '{k_anchor_time}'"
GAPS = {
    "the repeat's comment": ("calcium_given", without("get_lab", NO_COMMENTS, AT_THE_ANCHOR), "Hemolysis"),
    "the anchor's comment": ("calcium_given", without("get_lab", NO_COMMENTS, AFTER_THE_ANCHOR), "Hemolysis"),
    "the anchor's comment at a fault": ("just_severe", without("get_lab", NO_COMMENTS, AFTER_THE_ANCHOR), "Hemolysis"),
    "insulin beside albuterol": (
        "binder_and_albuterol",
        without("Insulin|get_medication_administered (?!.*drug_name)", cited_rows),
        "Insulin",
    ),
    "a block in an old note": ("doubtful_ecg", without("get_note.*-DS-[1-9]'"), "old_block"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_a_query_may_leave_hemolyzed_results_out():
    query = "FROM labevents WHERE itemid IN (50971, 50822, 50931) AND coalesce(comments, '') NOT ILIKE 'hemolysis%'"
    assert_sound(SLUG, "calcium_given", without("get_lab", query))
