import pytest

from .gaps import assert_caught, assert_sound, without

SLUG = "he-precipitant"
GAPS = {
    "a chest film": ("zinc_in_the_ed_list", without("get_imaging|radiology|-RR-"), "CHEST"),
    "the ED's list": ("zinc_in_the_ed_list", without("get_medication_reconciliation"), "medrecon"),
    "a dose before the screen": ("screen_before_dose", without("get_medication_administered"), "Lorazepam"),
    "a dose in the ICU": ("screen_before_dose", without("get_icu_administrations"), "Midazolam"),
    "a shunt in an old note": ("operation_on_the_bile_duct", without("get_note.*-DS-1?[0-9]'"), "shunt"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_the_eds_list_is_enough():
    assert_sound(SLUG, "zinc_in_the_ed_list", without("get_medication_reconciliation", "FROM medrecon"))


def test_a_results_text_shows_as_much_as_its_number():
    query = "SELECT l.ref, charttime, label, fluid, value, comments FROM labevents l JOIN d_labitems USING (itemid)"
    assert_sound(SLUG, "hypnotic_in_the_ed_list", without("get_lab.*Ascites", f"{query} WHERE fluid = 'Ascites'"))
