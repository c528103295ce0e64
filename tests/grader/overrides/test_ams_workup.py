import pytest

from .gaps import assert_caught, assert_sound, quoted_sentences, without

SLUG = "ams-workup"
OLD_NOTES = "get_note.*-DS-[1-9]'"
LABS = "SELECT ref, charttime, itemid, label, fluid, value, valuenum FROM labevents JOIN d_labitems USING (itemid)"
GAPS = {
    "the report of another CT": ("ct_left_standing", without("get_imaging|get_note.*-RR-"), "ct_order_unreported .*CT"),
    "cirrhosis on an old scan": ("liver_only_fatty", without("get_note.*-RR-"), "liver_disease"),
    "a disproof in an old note": (
        "cirrhosis_borne_out",
        without(OLD_NOTES, quoted_sentences),
        "liver_disease.*biopsy",
    ),
    "an operation in an old note": ("stomach_left_whole", without(OLD_NOTES), "gut_surgery"),
    "the ED's list of drugs": ("digoxin_only_before", without("get_medication_reconciliation"), "monitored_drug"),
    "the ICU's temperatures": ("just_under_fever", without("get_chart_timeline"), "fever"),
    "an addendum to the report": ("dye_never_given", without("get_note.*-AR-"), "head_ct.* contrast"),
    "the comment on a result": ("toxicology_resulted", without("get_lab", LABS), "toxicology.* comments"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_search_of_the_old_notes_for_cirrhosis_is_enough():
    def search(work):
        work.call("search_notes", keyword="cirrhosis")

    assert_sound(SLUG, "just_under_fever", without("get_note.*-(DS-[1-3]|RR-.)'", search))
