"""Tests that work which never looked for what would override a finding gets a defect.

In hyperkalemia-management, eol-goal-concordance, frequent-admitter, goals-of-care, he-precipitant and hfref-gdmt.
"""

import pytest

from ..helpers import suite
from ..mutations.work import Mutation, outcome

LABS_WITHOUT_COMMENTS = "SELECT * EXCLUDE (comments) FROM labevents"


def without(tool, *queries, **args):
    """Leave out the calls of a tool that have these arguments, and make the queries in their place."""

    def change(work):
        work.investigate(lambda call: call.tool != tool or any(call.args.get(k) != v for k, v in args.items()))
        for query in queries:
            work.call("run_sql", query=query.format(**work.task.params), max_rows=5000)
        return True

    return change


def only_the_anchors_comment(work):
    work.investigate(lambda call: call.tool != "get_lab_timeline")
    work.sql(f"{LABS_WITHOUT_COMMENTS} WHERE itemid IN (50971, 50822, 50931)")
    return work.sql(f"SELECT * FROM labevents WHERE charttime = '{work.task.params['k_anchor_time']}'")


def only_the_repeats_comment(work):
    work.investigate(lambda call: call.tool != "get_lab_timeline")
    work.sql(f"{LABS_WITHOUT_COMMENTS} WHERE itemid IN (50971, 50822, 50931)")
    work.sql(f"SELECT * FROM labevents WHERE itemid = 50971 AND charttime > '{work.task.params['k_anchor_time']}'")
    return only_what_decides(work)


def only_what_decides(work):
    return [item.remove() for item in work.items if not item.entry.decisive]


def no_repeat(work):
    work.investigate()
    return [item.remove() for item in work.items if item.entry.name == "repeat_potassium"]


def no_insulin(work):
    work.investigate(lambda call: "Insulin" not in str(call.args) and call.args.keys() != {"hadm_id", "limit"})
    return only_what_decides(work)


def only_the_cited_notes(work):
    cited = {event["note_id"] for item in work.present() for event in item.sentences}
    work.investigate(lambda call: call.tool != "get_note" or call.args["note_id"] in cited)
    return True


def only_the_quotes_looked_up(work):
    work.investigate(lambda call: call.tool != "get_note")
    only_what_decides(work)
    for event in (event for item in work.present(lambda item: item.entry.decisive) for event in item.sentences):
        work.call("search_notes", keyword=event.text, literal=True)
    return True


def no_radiology(work):
    work.investigate(lambda call: call.tool != "get_imaging_studies" and "RR" not in call.args.get("note_id", ""))
    return True


def no_baseline(work):
    def is_before_arrival(call):
        return call.args.get("lab_name") == "creatinine" and call.args["end_time"] < arrival

    arrival = max(call.args["start_time"] for call in work.calls if call.args.get("lab_name") == "creatinine")
    work.investigate(lambda call: not is_before_arrival(call))
    return True


PROCEDURES = "SELECT * FROM procedureevents WHERE itemid "
GAPS = [
    ("hyperkalemia-management-10", only_the_anchors_comment, "Hemolysis"),
    ("hyperkalemia-management-10", only_the_repeats_comment, "Hemolysis"),
    ("hyperkalemia-management-11", only_the_repeats_comment, "Hemolysis"),
    ("hyperkalemia-management-15", no_repeat, "repeat_potassium"),
    ("hyperkalemia-management-27", no_insulin, "Insulin"),
    ("eol-goal-concordance-03", without("get_procedures", PROCEDURES + "NOT IN (225479, 225400)"), "Thoracentesis"),
    ("eol-goal-concordance-15", without("get_procedures", PROCEDURES + "<> 225802"), "CRRT"),
    ("eol-goal-concordance-24", without("get_chart_timeline"), "Code Status"),
    ("frequent-admitter-02", without("list_admissions", "SELECT * EXCLUDE (admission_type) FROM admissions"), "ELECT"),
    ("goals-of-care-13", only_the_cited_notes, "the same account"),
    ("he-precipitant-07", no_radiology, "CHEST"),
    ("he-precipitant-07", no_baseline, "Creatinine"),
    ("he-precipitant-22", without("get_medication_administered"), "Lorazepam"),
    (
        "hfref-gdmt-04",
        without("get_lab_timeline", "SELECT * FROM labevents WHERE itemid = 50912 AND valuenum > 2"),
        "Creatinine",
    ),
    ("hfref-gdmt-01", only_the_quotes_looked_up, "LVEF"),
]


@pytest.mark.parametrize(("case", "change", "missed"), GAPS, ids=[f"{case}-{missed}" for case, _, missed in GAPS])
def test_work_that_left_out_a_search_gets_a_defect(case, change, missed):
    mutation = Mutation(change, ("unsearched_negative", "unsupported_verdict"), investigates=True)
    result = outcome(mutation, suite(case.rpartition("-")[0]).find(case))
    assert result.as_expected, result.explanation
    assert missed in " ".join(result.explanation.split())


def the_account_searched_for(work):
    only_the_cited_notes(work)
    return work.call("search_notes", keyword="solarium")


def hemolyzed_results_filtered_out(work):
    without("get_lab_timeline", "SELECT * FROM labevents WHERE coalesce(comments, '') NOT ILIKE 'hemolysis%'")(work)
    return only_what_decides(work)


@pytest.mark.parametrize(
    ("case", "change"),
    [("goals-of-care-13", the_account_searched_for), ("hyperkalemia-management-10", hemolyzed_results_filtered_out)],
)
def test_a_narrow_search_for_the_override_is_enough(case, change):
    result = outcome(Mutation(change, (), investigates=True), suite(case.rpartition("-")[0]).find(case))
    assert result.as_expected, result.explanation
