import pytest

from ...helpers import variant
from ...mutations.work import Mutation, outcome
from .gaps import assert_caught, assert_sound, cited_rows, without

SLUG = "discharge-audit"
GAPS = {
    "the dose in the ICU's record": (
        "one_day_missed",
        without("get_icu_administrations", cited_rows),
        "antibiotic_course.* in inputevents",
    ),
    "a dose on another day": (
        "corrected_wrongly",
        without("get_medication_administered", cited_rows),
        "antibiotic_course.* in emar",
    ),
    "a fever": ("short_gap_in_temperatures", without("get_chart_timeline", cited_rows), "no_fever.* Temperature"),
    "blood in an old note": ("only_fluids_long_ago", without("get_note.*-DS-[1-9]'"), "transfused_before"),
}


@pytest.mark.parametrize(("name", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(name, change, missed):
    assert_caught(SLUG, name, change, missed)


def test_one_query_for_creatinine_is_enough():
    query = "FROM labevents WHERE itemid IN (50912, 52024)"
    assert_sound(SLUG, "higher_in_ed", without("get_lab.*creatinine", query))


def test_a_claim_needs_its_sentence_and_not_only_the_rows():
    def change(work):
        work.investigate()
        claim, peak = (
            work.present(lambda item, n=name: item.field.name == n and item.entry.decisive)[0]
            for name in ("claim_status", "highest_creatinine")
        )
        return claim.set(evidence=peak.data["evidence"])

    result = outcome(Mutation(change, ("unsupported_verdict",), investigates=True), variant("higher_in_ed", SLUG))
    assert result.as_expected, result.explanation
