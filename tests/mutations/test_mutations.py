"""A sample of the mutation suite. `python -m tests.mutations` runs all of it."""

import random

import pytest

from pytest_clinicare.tracks.audit.catalog import catalog

from ..helpers import suite
from .kinds import MUTATIONS
from .work import outcome

SAMPLE = 3
ONLY_IN = {
    "a_total_claimed_from_one_of_its_bags": ["transfusion-audit"],
    "a_culture_cited_with_its_specimen_unread": ["ams-workup"],
    "a_head_ct_with_its_contrast_unread": ["ams-workup"],
    "an_amount_given_with_only_the_order_seen": ["anticoag-reversal"],
    "scans_searched_from_admission_and_not_from_arrival": ["post-ct-aki"],
    "blood_cultures_searched_by_their_exact_name": ["sepsis-bundle"],
    "the_past_history_skipped": ["transfusion-audit"],
    "a_report_listed_and_never_opened": ["advanced-imaging"],
    "a_limit_passed_with_no_amount_seen": ["transfusion-audit"],
    "a_test_called_done_with_no_time_seen": ["ams-workup"],
    "doses_timed_in_minutes_from_the_anchor": ["hyperkalemia-management"],
    "pressures_listed_without_their_values": ["transfusion-audit"],
    "pressures_searched_under_the_wrong_limit": ["transfusion-audit"],
    "pressures_searched_under_the_policys_limit": ["transfusion-audit"],
    "a_vasopressor_of_the_policy_left_out": ["transfusion-audit"],
    "only_one_route_to_the_verdict": ["frequent-admitter", "overdose-disposition"],
    "another_antibiotics_row_for_a_susceptibility": ["empiric-abx"],
    "a_quote_that_stops_before_the_reason": ["empiric-abx", "pe-workup"],
    "a_first_or_last_dose_without_the_icu_record": ["empiric-abx"],
    "a_volume_summed_over_large_bags_alone": ["transfusion-audit"],
    "an_egfr_in_python_from_a_creatinine_in_sql": ["renal-trajectory"],
    "doses_filtered_on_their_status_in_sql": ["hyperkalemia-management"],
}


@pytest.mark.parametrize("name", MUTATIONS)
def test_a_kind_is_graded_as_it_should_be(name):
    chance, slugs, outcomes = random.Random(name), ONLY_IN.get(name, list(catalog().scenarios)), []
    for _ in range(100):
        if each := outcome(MUTATIONS[name], chance.choice(suite(chance.choice(slugs)).cases)):
            assert each.as_expected, each.explanation
            outcomes.append(each)
        if len(outcomes) == SAMPLE:
            break
    assert len(outcomes) == SAMPLE
