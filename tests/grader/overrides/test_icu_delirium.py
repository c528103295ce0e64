import pytest

from .gaps import assert_caught, assert_sound, cited_rows, quoted_sentences, without

SLUG = "icu-delirium"
GAPS = {
    "any screen": ("never_screened", without("228332"), "flowsheet .* Delirium assessment"),
    "an earlier positive": ("promethazine_given", without("228332", cited_rows), "first_positive .* Delirium assess"),
    "another score": ("gap_within_one_day", without("228096", cited_rows), "rass_scores.* Richmond"),
    "another screen": ("one_uta_while_rousable", without("228332", cited_rows), "valid_screens.* Delirium assessment"),
    "a mobility score": ("flat_for_hours", without("229321"), "mobility.*JH-HLM"),
    "a drug with no excuse": (
        "withdrawal_borne_out",
        without("administered", cited_rows),
        "deliriogenic_dose .* Diphenhydramine",
    ),
    "an old report": ("perivascular_space", without("get_note.*-RR-"), "high_risk"),
    "an old summary": ("roommate_was_confused", without("get_note", quoted_sentences), "high_risk"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_screens_and_scores_is_enough():
    entries = "FROM chartevents WHERE stay_id = {stay_id} AND itemid IN (228332, 228096)"
    assert_sound(SLUG, "one_uta_while_rousable", without("228332|228096", entries))
