import pytest

from ...helpers import audit_case, suite
from .gaps import assert_caught, assert_sound, without

SLUG = "pneumonia-curb65"
GAPS = {
    "the first GCS": ("sources_agree", without("223900"), "confusion .* GCS"),
    "high-flow oxygen": ("high_flow_too_late", without("226732"), "early_support"),
    "a spleen in an old note": ("spleen_kept", without("get_note.*-DS-1?[0-9]'"), "no_spleen"),
    "a wish in an old note": ("only_dreaded_it", without("get_note.*-DS-[1-9]'"), "standing_refusal"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_one_query_for_bun_is_enough():
    assert_sound(SLUG, "first_bun_diluted", without("get_lab", "FROM labevents WHERE itemid = 51006"))


def test_the_films_findings_show_pneumonia_as_its_impression_does():
    facts = (
        fact for info in suite(SLUG).cases for fact in audit_case(info).gold.facts if fact.name == "pneumonia_shown"
    )
    assert any("airspace opacity in the" in excerpt.text for fact in facts for excerpt in fact.support.excerpts)
