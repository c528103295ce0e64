import pytest

from ...helpers import variant
from ...mutations.work import Mutation, outcome
from .gaps import assert_caught, assert_sound, cited_rows, quoted_sentences, without

SLUG = "anticoag-reversal"
OLD_NOTES = "get_note.*-DS-[1-9]'"
GAPS = {
    "a drug that was stopped": ("vitamin_k_by_vein", without("get_note", quoted_sentences), "anticoagulant .*stopped"),
    "a drug stopped in an earlier admission": ("drug_kept_on", without(OLD_NOTES), "anticoagulant .*stopped"),
    "an earlier low pressure": ("early_pressure_at_the_limit", without("get_ed_visit_details"), "ed_vitalsign"),
    "an earlier antidote": (
        "vitamin_k_by_vein",
        without("get_medication_administered", cited_rows),
        "antidote .*Kcentra",
    ),
    "a reaction to heparin": ("heparin_was_cleared", without(OLD_NOTES), "prior_hit"),
    "a standing refusal": ("only_a_spouse_refuses", without(OLD_NOTES), "reason .*Witness"),
    "an addendum to a report": ("fluid_is_simple", without("get_note.*-AR-"), "major_criterion"),
}


@pytest.mark.parametrize(("name", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(name, change, missed):
    assert_caught(SLUG, name, change, missed)


def test_a_search_for_heparin_is_enough_where_it_was_cleared():
    def search(work):
        work.call("search_notes", keyword="heparin")

    assert_sound(SLUG, "heparin_was_cleared", without(OLD_NOTES, search))


@pytest.mark.parametrize(("words", "defects"), [(slice(None, 4), ("unsupported_verdict",)), (slice(4, None), ())])
def test_a_quote_must_hold_the_reason_and_need_hold_no_more(words, defects):
    def change(work):
        [item] = work.present(lambda item: item.field.name == "reason")
        sentence = item.sentences[0]
        return item.set(evidence=[{"ref": sentence.ref, "quote": " ".join(sentence.text.split()[words][:9])}])

    result = outcome(Mutation(change, defects, investigates=False), variant("both_teams_came_round", SLUG))
    assert result.as_expected, result.explanation
