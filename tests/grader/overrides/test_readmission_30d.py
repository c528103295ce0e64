import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "readmission-30d"


def return_row_only(work):
    work.sql("SELECT * FROM admissions")
    for item in work.present(lambda item: item.field.name == "returns"):
        item.set(evidence=[item.rows[0].ref])


GAPS = {
    "other returns": (
        "observed_just_less",
        without("list_admissions|list_ed_visits|get_diagnosis_history", cited_rows),
        "in admissions",
    ),
    "a DRG": ("observed_just_less", without("get_admission_details", return_row_only), "drgcodes"),
    "the principal diagnosis": (
        "elective_bypass",
        without("list_admissions|get_admission_details|get_diagnosis_history", return_row_only),
        "diagnoses_icd",
    ),
    "a stay elsewhere": ("in_an_ed_elsewhere", without("get_note.*-DS-"), "stay_elsewhere"),
    "an addendum to a planned return": ("stones_on_pathology", without("get_note.*-AD-"), "principal diagnosis"),
    "an old operation": ("lost_weight_by_diet", without("get_note.*-DS-"), "weight_loss_surgery"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_a_search_of_the_notes_is_enough_to_rule_out_a_stay_elsewhere():
    queries = (
        f"SELECT ref, text FROM {table} WHERE regexp_matches(text, '(?i)(outside|another) hospital|OSH')"
        for table in ("discharge_notes", "radiology_notes")
    )
    assert_sound(SLUG, "arrived_too_late", without("get_note", *queries))
