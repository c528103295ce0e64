import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "sepsis-source-abx"
GAPS = {
    "a second site": ("stone_blocks_nothing", without("get_microbiology_results", cited_rows), "RESPIRATORY"),
    "a site set aside": ("gallbladder_or_urine", without("get_note.*-DS-"), "colonization"),
    "an earlier dose": ("early_dose_by_mouth", without("get_medication_administered", cited_rows), "in emar"),
    "an order for an active drug": ("urine_isolate_uncovered", without("get_medication_prescribed"), "prescriptions"),
    "an entry in emar": ("active_drug_only_ordered", without("get_medication_administered"), "in emar"),
    "a drain left undone": ("drain_fate_unknown", without("get_note.*-(DS|AD)-", cited_rows), "never done"),
    "a vasopressor in the ICU": ("pressor_only_ordered", without("get_icu_administrations"), "vasopressor"),
    "an organism in an old note": ("pseudomonas_only_feared", without("get_note.*-DS-[1-9]'"), "resistant_history"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_every_culture_is_enough():
    assert_sound(SLUG, "old_isolate_susceptible", without("get_microbiology_results", "FROM microbiologyevents"))
