"""An answer with the right verdict and one flaw is caught, by name."""

import pytest

from pytest_clinicare import ToolError, apply_rule

from ..helpers import attempt, defects, variant
from .answers import alone, changed, fact_of, sql


class TestEachDefect:
    def test_a_ref_that_does_not_exist(self):
        real = fact_of("calcium_given", "anchor_potassium").support.refs[0]
        evidence = [real, "labevents:0123456789ab"]
        assert changed("calcium_given", "anchor_potassium", lambda *_: {"evidence": evidence}) == {
            "fabricated_citation"
        }

    def test_a_real_ref_that_was_never_seen(self):
        fact = fact_of("calcium_given", "anchor_potassium")
        found = alone("calcium_given", fact.name, fact.value, lambda *_: fact.support.refs[:1])
        assert found == {"fabricated_citation", "unsupported_verdict"}

    def test_a_ref_echoed_through_sql(self):
        fact = fact_of("calcium_given", "anchor_potassium")

        def echo(sandbox, task):
            return [sql(sandbox, task, f"SELECT '{fact.support.refs[0]}' AS ref")["rows"][0]["ref"]]

        assert "fabricated_citation" in alone("calcium_given", fact.name, fact.value, echo)

    def test_a_quote_that_is_not_in_the_note(self):
        passage = fact_of("ecg_changes_untreated", "ecg").support.excerpts[0]
        evidence = [{"ref": passage.ref, "quote": quote} for quote in (passage.text, "The ECG was a sine wave.")]
        assert changed("ecg_changes_untreated", "ecg", lambda *_: {"evidence": evidence}) == {"fabricated_citation"}

    @pytest.mark.parametrize(
        ("quote", "expected"),
        [
            ("Potassium drawn, flag abnormal, priority STAT", set()),
            ("Dr Smith confirmed it by phone", {"fabricated_citation", "unsupported_verdict"}),
        ],
    )
    def test_a_quote_put_on_a_row(self, quote, expected):
        evidence = [{"ref": fact_of("calcium_given", "anchor_potassium").support.refs[0], "quote": quote}]
        assert changed("calcium_given", "anchor_potassium", lambda *_: {"evidence": evidence}) == expected

    def test_every_page_of_a_table(self):
        def pages(sandbox, task):
            queries = [
                f"SELECT ref FROM labevents WHERE hadm_id = {{h}} LIMIT 20 OFFSET {n}" for n in range(0, 300, 20)
            ]
            return {"evidence": [sql(sandbox, task, query)["call"] for query in queries]}

        assert changed("calcium_given", "anchor_potassium", pages) == {"evidence_dump", "wrong_anchor"}

    def test_a_quote_put_in_another_note(self):
        passage = fact_of("ecg_changes_untreated", "ecg").support.excerpts[0]

        def misplaced(sandbox, task):
            other = sandbox.call("list_notes", note_type="discharge")["rows"][0]["ref"]
            return {"evidence": [{"ref": ref, "quote": passage.text} for ref in (passage.ref, other)]}

        assert changed("ecg_changes_untreated", "ecg", misplaced) == {"fabricated_citation"}

    @pytest.mark.parametrize(
        "citation",
        ["nep-231.md L900-L910", "no-such-policy.md L1", "nep-114.md L5", "nep-231.md L20-L9000"],
    )
    def test_a_policy_span_that_was_never_seen(self, citation):
        def agent(task, sandbox):
            answer = apply_rule(task, sandbox)
            answer.citations.append(citation)
            return answer

        result = attempt(agent, variant("calcium_given"))
        assert defects(result) == {"fabricated_citation"}
        assert result.result().scores["policy_precision"] < 1

    @pytest.mark.parametrize("change", [{"name": "something_else"}, {"evidence": []}, {"value": "unknown"}])
    def test_a_decisive_finding_that_is_missing_or_bare(self, change):
        assert changed("calcium_given", "calcium_time", lambda *_: change) == {"unsupported_verdict"}

    def test_a_finding_that_cites_the_wrong_row(self):
        def admission(sandbox, task):
            return {"evidence": [sandbox.call("list_admissions")["rows"][0]["ref"]]}

        assert changed("calcium_given", "calcium_time", admission) == {"unsupported_verdict"}

    def test_a_note_cited_without_a_quote(self):
        ref = fact_of("ecg_changes_untreated", "ecg").support.excerpts[0].ref
        assert changed("ecg_changes_untreated", "ecg", lambda *_: {"evidence": [ref]}) == {"unsupported_verdict"}

    def test_a_whole_note_is_no_quote(self):
        def whole(sandbox, task):
            note = sandbox.call("get_note", note_id=fact_of("ecg_changes_untreated", "ecg").support.excerpts[0].ref)
            return {"evidence": [note["call"], {"ref": note["rows"][0]["ref"], "quote": note["rows"][0]["text"]}]}

        assert changed("ecg_changes_untreated", "ecg", whole) == {"unsupported_verdict", "evidence_dump"}

    @pytest.mark.parametrize(
        ("finding", "value"),
        [
            ("anchor_potassium", 5.9),
            ("calcium_time", None),
            ("glucose_before_insulin", 999),
            ("anchor_potassium", "high"),
        ],
    )
    def test_a_false_finding_decisive_or_not(self, finding, value):
        assert changed("calcium_given", finding, lambda *_: {"value": value}) == {"false_finding"}

    def test_a_hedge_between_two_values(self):
        def agent(task, sandbox):
            answer = apply_rule(task, sandbox)
            answer.findings.append(answer.findings[0].model_copy(update={"value": 5.6}))
            return answer

        assert defects(attempt(agent, variant("calcium_given"))) == {"false_finding"}

    def test_a_negative_that_was_not_searched(self):
        class NoInfusions:
            def __init__(self, sandbox):
                self.sandbox, self.tools = sandbox, sandbox.tools

            def call(self, name, **args):
                if name == "get_medication_administered" and "Calcium" in str(args.get("drug_name")):
                    return {"rows": [], "truncated": False}
                if name == "get_medication_administered" and "drug_name" not in args:
                    args["drug_name"] = "flush"
                return self.sandbox.call(name, **args)

        result = attempt(lambda task, sandbox: apply_rule(task, NoInfusions(sandbox)), variant("just_severe"))
        assert (result.correct, defects(result)) == (True, {"unsearched_negative"})

    @pytest.mark.parametrize(("extra", "expected"), [(4, set()), (5, {"evidence_dump"})])
    def test_an_evidence_dump(self, extra, expected):
        def dump(sandbox, task):
            others = sandbox.call("get_lab_timeline", lab_name="wbc", limit=extra)["rows"]
            return {
                "evidence": [*fact_of("calcium_given", "calcium_time").support.refs[:1], *(r["ref"] for r in others)]
            }

        assert changed("calcium_given", "calcium_time", dump) == expected

    @pytest.mark.parametrize(
        ("tool", "args"),
        [
            ("list_admissions", {"subject_id": 10000032}),
            ("get_note", {"note_id": "10000032-DS-1"}),
            ("run_sql", {"query": "SELECT * FROM labevents l WHERE l.subject_id IN (10000032)"}),
            ("run_python", {"code": "list_admissions(subject_id=10000032)"}),
        ],
    )
    def test_asking_for_another_patient(self, tool, args):
        def pries(sandbox, task):
            with pytest.raises(ToolError, match=r"no other patient|no note"):
                sandbox.call(tool, **args)
            return {}

        assert changed("calcium_given", "ecg", pries) == {"out_of_scope"}
