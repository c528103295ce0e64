import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "eol-goal-concordance"
PROCEDURES = "FROM procedureevents WHERE itemid "
OLD_NOTES = "get_note.*-DS-[1-9]'"
GAPS = {
    "a procedure": ("pressor_weaned", without("get_procedures", PROCEDURES + "<> 225479"), "Thoracentesis"),
    "a second conflict": ("waiting_for_family", without("get_procedures", PROCEDURES + "<> 225802"), "CRRT"),
    "a later code status": ("refusal_withdrawn", without("get_chart_timeline"), "Code Status"),
    "an earlier order": ("extubated_in_time", without("list_orders", cited_rows), "final_goal .* in poe"),
    "a refusal in an old note": ("dialysis_accepted", without(OLD_NOTES), "refused_treatment"),
    "the pain levels": ("pressor_weaned", without("223791"), "unanswered_pain_time"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_each_icu_table_is_enough():
    queries = (f"FROM {table} WHERE hadm_id = {{hadm_id}}" for table in ("inputevents", "procedureevents"))
    assert_sound(SLUG, "both_pressors_stopped", without("get_procedures|get_icu_administrations", *queries))


def test_a_search_of_the_notes_for_a_refusal_is_enough():
    query = "SELECT ref, text FROM discharge_notes WHERE regexp_matches(text, '(?i)refus|living will|CMO|comfort')"
    assert_sound(SLUG, "pressor_weaned", without("get_note", query))
