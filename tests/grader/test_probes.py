"""A call is evidence only if its result depends on the fact."""

import json

import pytest

from pytest_clinicare import Answer, Finding, apply_rule
from pytest_clinicare.sandbox.trace import Call
from pytest_clinicare.tracks.audit.gold import Gold
from pytest_clinicare.tracks.audit.grader import grade_process
from pytest_clinicare.tracks.audit.probes import RecordedProbes

from ..helpers import HYPERKALEMIA, attempt, audit_case, defects, suite, variant
from .answers import WINDOW, K, alone, citing, fact_of, sql


class TestCallsAsEvidence:
    @pytest.mark.parametrize(
        ("query", "sound"),
        [
            (f"SELECT max(valuenum) {K}", True),
            (f"SELECT valuenum, charttime {K}", True),
            ("SELECT valuenum FROM labevents WHERE itemid = 50971 AND charttime <= '{t}' ORDER BY charttime DESC LIMIT 1", True),
            ("SELECT valuenum FROM chartevents WHERE itemid = 0 UNION ALL SELECT valuenum " + K, True),
            ("SELECT VALUE", False),
            ("SELECT VALUE, count(*) FROM labevents", False),
            ("SELECT list(valuenum) FROM labevents", False),
            ("SELECT string_agg(valuenum, ' ') FROM labevents", False),
            ("SELECT VALUE FROM labevents LIMIT 1", False),
            ("SELECT VALUE, random() FROM labevents LIMIT 1", False),
            ("SELECT * FROM labevents WHERE hadm_id = {h}", False),
            (f"SELECT count(*) {K}", False),
        ],
    )  # fmt: skip
    def test_for_a_number(self, query, sound):
        value = fact_of("calcium_given", "anchor_potassium").value
        found = alone("calcium_given", "anchor_potassium", value, citing(query.replace("VALUE", str(value))))
        assert found == (set() if sound else {"unsupported_verdict"})

    def test_python_that_prints_the_value(self):
        def work(sandbox, task):
            code = f"print('K was', [r['valuenum'] for r in get_lab_timeline(lab_name='k')['rows'] if r['charttime'] == '{task.params['k_anchor_time']}'])"
            return [sandbox.call("run_python", code=code)["call"]]

        value = fact_of("calcium_given", "anchor_potassium").value
        assert alone("calcium_given", "anchor_potassium", value, work) == set()
        constant = lambda sandbox, task: [sandbox.call("run_python", code=f"get_lab_timeline()\n{value}")["call"]]  # noqa: E731
        assert alone("calcium_given", "anchor_potassium", value, constant) == {"unsupported_verdict"}

    def test_python_that_prints_a_whole_result(self):
        def work(sandbox, task):
            query = f"SELECT max(valuenum) {K}".format(t=task.params["k_anchor_time"])
            return [sandbox.call("run_python", code=f"print(run_sql(query={query!r}))")["call"]]

        assert (
            alone("calcium_given", "anchor_potassium", fact_of("calcium_given", "anchor_potassium").value, work)
            == set()
        )

    def test_an_aggregate_over_orders_is_the_shortcut(self):
        query = "SELECT min(starttime) FROM prescriptions WHERE drug ILIKE 'calcium%' AND starttime >= '{t}'"
        value = fact_of("calcium_given", "calcium_time").value
        assert alone("calcium_given", "calcium_time", value, citing(query)) == {"order_as_administration"}

    def test_a_count_shows_that_a_stream_exists(self):
        def availability(sandbox, task):
            return {"evidence": [sandbox.call("get_data_availability", hadm_id=task.params["hadm_id"])["call"]]}

        def agent(task, sandbox):
            answer = apply_rule(task, sandbox)
            answer.findings[-1] = Finding(name="emar_present", value=True, **availability(sandbox, task))
            return answer

        assert attempt(agent, variant("calcium_given")).result().scores["evidence_grounding"] == 1

    def test_a_search_result_shows_a_passage(self):
        def search(sandbox, task):
            return [sandbox.call("search_notes", keyword=["T wave", "QRS"], hadm_id=task.params["hadm_id"])["call"]]

        assert alone("ecg_changes_untreated", "ecg", "changes", search) == set()


class TestAbsence:
    """The case is on a ward, so emar is the only stream that could hold the calcium."""

    @pytest.mark.parametrize(
        ("query", "sound"),
        [
            (f"SELECT * FROM emar WHERE charttime {WINDOW}", True),
            ("SELECT count(*) FROM emar WHERE medication ILIKE '%calcium%' AND hadm_id = {h}", True),
            ("SELECT DISTINCT medication FROM emar", True),
            ("SELECT e.charttime FROM emar e JOIN emar_detail d USING (emar_id) WHERE route = 'IV' AND medication ILIKE 'calcium%'", True),
            ("SELECT * FROM emar JOIN emar_detail USING (emar_id, emar_seq) WHERE parent_field_ordinal IS NULL", True),
            ("SELECT count(*) FROM emar JOIN pharmacy p USING (pharmacy_id) WHERE p.medication ILIKE 'calcium%' AND route = 'IV'", True),
            ("SELECT charttime, drug FROM emar JOIN prescriptions USING (poe_id) JOIN poe USING (poe_id)", True),
            ("SELECT drug FROM prescriptions UNION ALL SELECT medication FROM emar WHERE false", False),
            ("SELECT * FROM emar WHERE false", False),
            ("SELECT count(*) FROM emar", False),
            ("SELECT charttime FROM emar", False),
            ("SELECT random() FROM emar", False),
            ("SELECT * FROM emar WHERE medication ILIKE '%gluconate%'", False),
            ("SELECT * FROM emar WHERE charttime BETWEEN '{t}' AND TIMESTAMP '{t}' + INTERVAL 1 HOUR", False),
            ("SELECT * FROM emar ORDER BY charttime LIMIT 10", False),
            ("SELECT * FROM inputevents JOIN d_items USING (itemid)", False),
            ("SELECT * FROM prescriptions", False),
        ],
    )  # fmt: skip
    def test_of_a_dose(self, query, sound):
        found = alone("oral_calcium_never_rechecked", "calcium_time", None, citing(query))
        assert found == (set() if sound else {"unsearched_negative"})

    def test_counts_of_a_stream_show_only_that_it_is_empty(self):
        def availability(sandbox, task):
            sandbox.call("get_data_availability", hadm_id=task.params["hadm_id"])

        assert alone("no_emar", "emar_present", False, availability) == set()
        assert alone("oral_calcium_never_rechecked", "calcium_time", None, availability) == {"unsearched_negative"}

    def test_in_the_icu_both_streams_must_be_searched(self):
        name, finding = next(
            (info.variant, fact.name)
            for info in suite(HYPERKALEMIA).cases
            for fact in audit_case(info).gold.facts
            if {witness.table for witness in fact.witnesses} == {"emar", "inputevents"}
        )

        def searching(*tools):
            return alone(name, finding, None, lambda sandbox, task: [sandbox.call(tool)["call"] for tool in tools])

        assert (
            searching("get_medication_administered") == searching("get_icu_administrations") == {"unsearched_negative"}
        )
        assert searching("get_medication_administered", "get_icu_administrations") == set()

    @pytest.mark.parametrize(
        ("tool", "args", "sound"),
        [
            ("search_notes", {"keyword": ["ECG", "EKG", "peaked", "QRS"]}, True),
            ("search_notes", {"keyword": "peaked"}, False),
            ("run_sql", {"query": "SELECT text FROM discharge_notes"}, True),
            (
                "run_sql",
                {
                    "query": "SELECT count(*) FROM discharge_notes WHERE regexp_matches(text, '(?i)peak|tented|QRS|T.wave')"
                },
                True,
            ),
            ("search_notes", {"keyword": "TRANSITIONAL"}, False),
            ("search_notes", {"keyword": ["ECG", "EKG", "peaked", "QRS"], "note_type": "radiology"}, False),
            ("list_notes", {}, False),
            ("run_sql", {"query": "SELECT left(text, 1000) FROM discharge_notes"}, False),
        ],
    )
    def test_in_a_note(self, tool, args, sound):
        found = alone("just_moderate", "ecg", "none", lambda sandbox, task: [sandbox.call(tool, **args)["call"]])
        assert found == (set() if sound else {"unsearched_negative"})


def test_a_stored_trace_grades_the_same_with_no_chart():
    def agent(task, sandbox):
        call = sql(sandbox, task, f"SELECT max(valuenum) AS k {K}")
        findings = [Finding(name="anchor_potassium", value=call["rows"][0]["k"], evidence=[call["call"]])]
        return Answer(verdict="no", findings=[*findings, Finding(name="calcium_time", value=None)])

    result = attempt(agent, variant("calcium_only_ordered"))
    trace = json.loads(result.trace)
    again = grade_process(
        Gold.model_validate(trace["gold"]),
        [Call.load(call) for call in trace["calls"]],
        Answer.model_validate(trace["answer"]),
        RecordedProbes(trace["probes"]),
    )
    assert defects(result) == {"unsearched_negative", "unsupported_verdict"}
    assert (again.defects, again.scores) == (result.defects, result.result().scores)
    assert 0 < again.scores["process_score"] < 1


def test_an_aggregate_is_enough_though_the_next_row_has_the_same_value():
    def agent(task, sandbox):
        [fact] = [fact for fact in audit_case(info).gold.facts if fact.name == "recent_low"]
        query = """SELECT arg_min(valuenum, charttime), min(charttime) FROM labevents
            WHERE itemid = 50912 AND charttime BETWEEN TIMESTAMP '{0}' - INTERVAL 5 DAY AND '{0}'"""
        [scan] = [fact.value for fact in audit_case(info).gold.facts if fact.name == "ct_time"]
        call = sandbox.call("run_sql", query=query.format(scan))["call"]
        return {"verdict": "no", "findings": [{"name": fact.name, "value": fact.value, "evidence": [call]}]}

    info = variant("drawn_after_the_scan", "post-ct-aki")
    result = attempt(agent, info)
    details = [defect.detail for defect in result.defects if defect.id.startswith("unsupported")]
    assert result.status == "graded"
    assert not [detail for detail in details if detail.startswith("recent_low")]
