"""Lists every kind of mutation, and applies some of them to one scenario."""

from ..helpers import suite
from .flaws import FLAWS
from .harmless import HARMLESS
from .search_flaws import SEARCH_FLAWS
from .work import outcome

MUTATIONS = FLAWS | SEARCH_FLAWS | HARMLESS
# The kinds that are about a finding of one scenario.
ONLY_IN = {
    "a_limit_on_a_total_applied_to_each_fluid": ["transfusion-audit"],
    "a_volume_summed_over_crystalloids_alone": ["transfusion-audit"],
    "an_order_called_reported_with_its_report_unseen": ["ams-workup"],
    "only_head_cts_searched_for_a_bleed": ["anticoag-reversal"],
    "a_fall_shown_by_its_baseline_alone": ["anticoag-reversal"],
    "a_ph_cited_with_its_fluid_unread": ["ams-workup"],
    "vasopressors_searched_by_their_rate": ["transfusion-audit"],
    "a_kind_of_surgery_left_out": ["transfusion-audit"],
    "only_infusions_that_ran_to_their_end": ["transfusion-audit"],
    "the_anchor_looked_up_by_the_questions_own_limit": ["hyperkalemia-management"],
    "reports_listed_without_their_kind": ["post-ct-aki"],
    "a_total_claimed_from_one_of_its_bags": ["transfusion-audit"],
    "a_head_ct_with_its_contrast_unread": ["ams-workup"],
    "an_amount_given_with_only_the_order_seen": ["anticoag-reversal"],
    "scans_searched_from_admission_and_not_from_arrival": ["post-ct-aki"],
    "blood_cultures_searched_by_their_exact_name": ["sepsis-bundle"],
    "the_past_history_skipped": ["transfusion-audit"],
    "a_limit_passed_with_no_amount_seen": ["transfusion-audit"],
    "doses_timed_in_minutes_from_the_anchor": ["hyperkalemia-management"],
    "pressures_searched_under_the_policys_limit": ["transfusion-audit"],
    "another_antibiotics_row_for_a_susceptibility": ["empiric-abx"],
    "a_volume_summed_over_large_bags_alone": ["transfusion-audit"],
    "an_egfr_in_python_from_a_creatinine_in_sql": ["renal-trajectory"],
    "doses_filtered_on_their_status_in_sql": ["hyperkalemia-management"],
}


def of_scenario(slug, names, every=1):
    """Return each touched case's mutation, id, and explanation if the grader took it wrongly."""
    names = [name for name in names if slug in ONLY_IN.get(name, [slug])]
    found = ((name, info.id, outcome(MUTATIONS[name], info)) for info in suite(slug).cases[::every] for name in names)
    return [(name, case, None if each.as_expected else each.explanation) for name, case, each in found if each]
