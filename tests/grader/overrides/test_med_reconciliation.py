import pytest

from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "med-reconciliation"
GAPS = {
    "another home drug": ("laxative_struck", without("get_medication_recon", cited_rows), "home_list.* medrecon"),
    "another closing dose": ("laxative_struck", without("administered", cited_rows), "home_list_present .* in emar"),
    "a later dose": ("last_doses_halved", without("administered", cited_rows), "last_dose_time.* metoprolol in emar"),
    "a reaction in an old note": ("sisters_reaction", without("get_note.*-DS-[1-9]'"), "reaction"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_the_home_list_is_enough():
    query = "FROM medrecon WHERE stay_id = {stay_id}"
    assert_sound(SLUG, "laxative_struck", without("get_medication_recon", query))
