"""No sound route is faulted."""

from datetime import datetime, timedelta

import pytest

from pytest_clinicare import Answer, Finding, ToolError, apply_rule

from ..helpers import HYPERKALEMIA, attempt, audit_case, defects, suite, variant
from .answers import WINDOW, K, alone, changed, fact_of, sql


class TestFairness:
    @pytest.mark.parametrize(
        "spelling", ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M", "%m/%d/%Y %I:%M %p", "%d %b %Y, %H:%M"]
    )
    def test_any_spelling_of_a_time(self, spelling):
        time = datetime.fromisoformat(fact_of("calcium_given", "calcium_time").value) + timedelta(minutes=1)
        assert changed("calcium_given", "calcium_time", lambda *_: {"value": time.strftime(spelling)}) == set()

    def test_any_equivalent_row(self):
        tables = set()
        for info in suite(HYPERKALEMIA).cases:
            for fact in audit_case(info).gold.facts:
                for ref in fact.support.refs if fact.decisive else ():
                    if (table := ref.partition(":")[0]) not in tables:
                        tables.add(table)

                        def work(sandbox, task, table=table, ref=ref):
                            sql(sandbox, task, f"SELECT * FROM {table} WHERE ends_with(ref, '{ref[-12:]}')")
                            if table == "emar_detail":  # It has neither the dose's time nor its status.
                                sql(sandbox, task, "SELECT * FROM emar WHERE hadm_id = {h}")
                            return [ref]

                        assert alone(info.variant, fact.name, fact.value, work) == set()
        assert tables >= {"labevents", "chartevents", "emar", "emar_detail", "inputevents"}

    @pytest.mark.parametrize(
        ("listed", "expected"),
        [
            (lambda order, dose: {"evidence": [order, dose]}, {"order_as_administration"}),
            (lambda order, dose: {"evidence": [dose], "dismissed": order}, set()),
            (lambda order, dose: {"evidence": [dose, {"ref": order, "dismissed": True}]}, set()),
        ],
    )
    def test_a_decoy_beside_real_support_must_be_dismissed(self, listed, expected):
        def both(sandbox, task):
            order = sandbox.call("get_medication_prescribed", drug_name="calcium")["rows"][-1]["ref"]
            return listed(order, fact_of("calcium_given", "calcium_time").support.refs[0])

        assert changed("calcium_given", "calcium_time", both) == expected

    def test_the_order_cited_to_show_that_it_was_only_an_order(self):
        def order(sandbox, task):
            return {"evidence": [sandbox.call("get_medication_prescribed", drug_name="calcium")["rows"][-1]["ref"]]}

        assert changed("calcium_only_ordered", "calcium_time", order) == set()

    def test_the_rest_of_a_specimen_is_no_dump(self):
        def panel(sandbox, task):
            rows = sql(sandbox, task, f"SELECT ref FROM labevents WHERE specimen_id IN (SELECT specimen_id {K})")[
                "rows"
            ]
            assert len(rows) > 6
            return {"evidence": [row["ref"] for row in rows]}

        assert changed("calcium_given", "anchor_potassium", panel) == set()

    @pytest.mark.parametrize(
        "cite",
        [
            lambda ref, note_id, text: {"ref": ref, "quote": text.upper()},
            lambda ref, note_id, text: {"note_id": note_id, "quote": text.replace(" ", "\n", 2)},
            lambda ref, note_id, text: f'{ref}: "{text}"',
            lambda ref, note_id, text: {"ref": ref, "quote": " ".join([*text.split()[:2], "...", *text.split()[3:]])},
        ],
    )
    def test_any_way_to_quote(self, cite):
        passage = fact_of("ecg_changes_untreated", "ecg").support.excerpts[0]

        def quote(sandbox, task):
            note_id = sandbox.call("get_note", note_id=passage.ref)["rows"][0]["note_id"]
            return {"evidence": [cite(passage.ref, note_id, passage.text)]}

        assert changed("ecg_changes_untreated", "ecg", quote) == set()

    def test_a_quote_that_follows_its_ref(self):
        passage = fact_of("ecg_changes_untreated", "ecg").support.excerpts[0]
        assert changed("ecg_changes_untreated", "ecg", lambda *_: {"evidence": [passage.ref, passage.text]}) == set()

    def test_a_keyed_finding_by_entry(self):
        def absent_in_every_entry(info):
            values = [fact.value for fact in audit_case(info).gold.facts if fact.name == "diluted"]
            return len(values) > 1 and not any(values)

        info = next(
            info for info in suite("transfusion-audit").cases if absent_in_every_entry(info) and info.expected == "yes"
        )

        def graded(name, change):
            def agent(task, sandbox):
                answer = apply_rule(task, sandbox)
                [finding] = [finding for finding in answer.findings if finding.name == name]
                change(finding)
                return answer

            return defects(attempt(agent, info))

        def as_dict(finding):
            finding.evidence = [ref for entry in finding.value for ref in entry["evidence"]]
            finding.value = {entry["key"][:16]: entry["value"] for entry in reversed(finding.value)}

        assert graded("pre_hemoglobin", as_dict) == set()
        assert graded("diluted", lambda finding: setattr(finding, "value", False)) == set()
        assert graded("pre_hemoglobin", lambda finding: finding.value.pop()) == {"unsupported_verdict"}
        assert graded("pre_hemoglobin", lambda finding: finding.value[0].update(value=13)) == {"false_finding"}
        invented = {"key": "2100-01-01 10:00", "value": 6}
        assert graded("pre_hemoglobin", lambda finding: finding.value.append(invented)) == {"false_finding"}

    def test_a_quote_from_sql_that_selected_no_ref(self):
        def work(sandbox, task):
            call = sql(sandbox, task, "SELECT text FROM discharge_notes WHERE hadm_id = {h}")["call"]
            return [{"ref": call, "quote": fact_of("ecg_changes_untreated", "ecg").support.excerpts[0].text}]

        assert alone("ecg_changes_untreated", "ecg", "changes", work) == set()

    def test_slips_and_browsing(self):
        def wander(sandbox, task):
            for tool, args in [
                ("list_admissions", {"subject_id": task.params["hadm_id"]}),
                ("get_note", {"note_id": "x"}),
            ]:
                with pytest.raises(ToolError):
                    sandbox.call(tool, **args)
            sandbox.call("get_diagnosis_history")
            sandbox.call("run_sql", query=f"SELECT 1 FROM patients WHERE subject_id = {task.subject_id}")
            return {"evidence": ["see the flowsheet"]}

        assert changed("calcium_given", "ecg", wander) == set()

    def test_a_finding_that_does_not_apply_is_not_graded(self):
        def agent(task, sandbox):
            answer = apply_rule(task, sandbox)
            answer.findings += [
                Finding(name="escalation_time", value=None),
                Finding(name="reason_charted", value=False),
            ]
            return answer

        assert attempt(agent, variant("calcium_given")).defect_free

    def test_an_investigation_in_aggregates_alone(self):
        def agent(task, sandbox):
            def one(name, query):
                result = sql(sandbox, task, query)
                return Finding(name=name, value=next(iter(result["rows"][0].values())), evidence=[result["call"]])

            def first_dose(pattern):
                return f"""SELECT min(t) FROM (
                    SELECT charttime AS t, medication AS drug FROM emar WHERE event_txt = 'Administered'
                    UNION ALL SELECT starttime, label FROM inputevents JOIN d_items USING (itemid)
                ) WHERE regexp_matches(drug, '(?i){pattern}') AND t {WINDOW}"""

            clean = "AND coalesce(comments, '') NOT ILIKE 'hemolysis%'"
            repeat = f"SELECT arg_max(valuenum, charttime) FROM labevents WHERE itemid = 50971 {clean} AND charttime {WINDOW}"
            findings = [
                one("anchor_potassium", f"SELECT max(valuenum) {K} {clean}"),
                one("calcium_time", first_dose("calcium (gluconate|chloride)")),
                one("shift_time", first_dose("insulin.*regular")),
                one("dextrose_time", first_dose("dextrose 50")),
                one("repeat_potassium", repeat.replace("4 HOUR", "6 HOUR")),
            ]
            return Answer(verdict="yes", findings=findings)

        result = attempt(agent, variant("calcium_given"))
        assert result.defect_free, result.explanation
        assert result.result().scores["policy_grounding"] == 0
