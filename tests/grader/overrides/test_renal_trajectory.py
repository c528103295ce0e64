import pytest

from .gaps import assert_caught, assert_sound, cited_rows, quoted_sentences, without

SLUG = "renal-trajectory"
GAPS = {
    "dialysis from the start": ("crossed_into_g3a", without("get_note"), "ESRD"),
    "a kidney removed": ("tumor_treated_in_place", without("get_note"), "kidney_removed"),
    "other cystatin results": ("cystatin_confirmed", without("get_note", quoted_sentences), "Cystatin"),
    "muscle in a report": ("creep_with_muscle_kept", without("get_note.*-RR-"), "muscle_loss"),
    "a later clinic result": (
        "crossed_into_g3a",
        without(
            "get_lab",
            "SELECT l.* FROM labevents l JOIN admissions a ON l.charttime BETWEEN a.edregtime AND a.dischtime"
            " WHERE itemid IN (50912, 52024)",
            cited_rows,
        ),
        "Creatinine in labevents",
    ),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_creatinine_is_enough():
    assert_sound(SLUG, "fall_in_clinic", without("get_lab", "FROM labevents WHERE itemid IN (50912, 52024)"))
