"""Precision and recall of evidence and policy, units, and the probes' time budget."""

import json

import pytest

from pytest_clinicare import apply_rule
from pytest_clinicare.cli import main
from pytest_clinicare.tracks.audit import attempt_grade
from pytest_clinicare.tracks.audit.form import Field

from ..helpers import HYPERKALEMIA, attempt, defects, suite
from .answers import K, sql


@pytest.fixture
def info():
    return next(info for info in suite(HYPERKALEMIA).cases if info.expected == "yes")


def graded(info, change):
    def agent(task, sandbox):
        answer = apply_rule(task, sandbox)
        change(answer, task, sandbox)
        return answer

    return attempt(agent, info)


@pytest.mark.parametrize(
    ("citation", "precision", "recall"),
    [
        ("nep-231.md L2", (0, 0), (0, 0)),
        ("nep-231.md", (0.3, 0.8), (0.5, 0.9)),
        ("nep-231.md L13-L15", (1, 1), (0.05, 0.2)),
    ],
)
def test_policy_grounding_needs_the_deciding_lines_and_few_others(info, citation, precision, recall):
    done = graded(info, lambda answer, *_: setattr(answer, "citations", [citation]))
    scores = done.result().scores
    assert not defects(done)
    assert precision[0] <= scores["policy_precision"] <= precision[1]
    assert recall[0] <= scores["policy_recall"] <= recall[1]
    assert scores["policy_grounding"] < 0.9


def test_stray_rows_lower_precision_before_they_are_a_defect(info):
    def add_strays(answer, task, sandbox):
        answer.findings[0].evidence += [row["ref"] for row in sandbox.call("list_orders", limit=3)["rows"]]

    done = graded(info, add_strays)
    scores = done.result().scores
    assert (defects(done), scores["evidence_recall"]) == (set(), 1)
    assert scores["evidence_precision"] < scores["evidence_grounding"] < 1


@pytest.mark.parametrize(
    ("name", "unit", "reported", "expected", "same"),
    [
        ("peak_creatinine", "mg/dL", "97 umol/L (1.1 mg/dL)", 1.1, True),
        ("peak_creatinine", "mg/dL", "97μmol/l on admission", 1.1, True),
        ("peak_creatinine", "mg/dL", "1.1 umol/L", 1.1, False),
        ("peak_creatinine", "mg/dL", "1.1 after the scan", 1.1, True),
        ("anchor_potassium", "mEq/L", "6.8 mmol/L", 6.8, True),
        ("first_lactate", "mmol/L", "36 mg/dL", 4.0, True),
        ("temperature", "°F", "38.5 °C", 101.3, True),
        ("temperature", "°F", "101.3 degrees Fahrenheit", 101.3, True),
        ("platelets", "K/uL", "150 x10^9/L", 150, True),
        ("platelets", "K/uL", "150,000 per mm3", 150, True),
        ("neutrophils", "per microliter", "250 cells/mm3", 250, True),
        ("fluid", "mL", "2.5 L", 2500, True),
        ("fluid", "mL", "2 L", 2400, False),
        ("stay", "days", "36 hours", 1.5, True),
        ("d_dimer", "ng/mL", "0.75 mg/L", 750, True),
    ],
)
def test_a_value_in_another_unit_is_converted(name, unit, reported, expected, same):
    field = Field(name=name, type="number", unit=unit, tolerance=0.05, meaning="")
    assert (field.distance(reported, expected) is not None) == same


def cite_a_query(answer, task, sandbox):
    answer.findings[0].evidence = [sql(sandbox, task, f"SELECT max(valuenum) {K}")["call"]]


def test_a_probe_that_runs_out_of_time_decides_nothing(info, monkeypatch):
    monkeypatch.setattr(attempt_grade, "BUDGET_SECONDS", 0)
    done = graded(info, cite_a_query)
    assert (done.status, done.defects, done.defect_free) == ("infra_error", [], False)
    assert "clinicare regrade" in done.result().error
    assert "Traceback" not in done.result().error
    # A slow call that the grade does not turn on does no harm.
    assert graded(info, lambda answer, task, sandbox: sql(sandbox, task, "SELECT count(*) FROM emar")).defect_free


def test_a_regrade_finishes_what_ran_out_of_time(pytester, run):
    pytester.makeconftest("from pytest_clinicare.tracks.audit import attempt_grade\nattempt_grade.BUDGET_SECONDS = 0")
    pytester.makepyfile(
        slow=f"""
        from pytest_clinicare import apply_rule

        def agent(task, sandbox):
            answer = apply_rule(task, sandbox)
            query = "SELECT max(valuenum) {K}".format(t=task.params["k_anchor_time"])
            answer.findings[0].evidence = [sandbox.call("run_sql", query=query)["call"]]
            return answer
        """
    )
    done = run("--clinicare-agent=slow")
    assert (done.code, "infra_error" in done.statuses) == (2, True)
    assert main(["regrade", str(done.folder), "--out", str(pytester.path / "again")]) == 0
    assert json.loads((pytester.path / "again/summary.json").read_text())["statuses"] == {"graded": 6}
