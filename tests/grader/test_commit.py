"""The goals, and committing to a verdict before the form is shown."""

import copy
import json
import pickle

import pytest

from pytest_clinicare import Toolbox, ToolError, apply_rule
from pytest_clinicare.cli import main
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.settings import Settings

from ..helpers import HYPERKALEMIA, attempt, attempt_in, defects, suite

STEP = Settings(scenarios=(HYPERKALEMIA,), options={"goal": "step"})


@pytest.fixture
def info():
    return next(info for info in suite(HYPERKALEMIA).cases if info.expected == "no")


@pytest.fixture
def case(info):
    return CaseRun(suite(HYPERKALEMIA), info)


def test_nothing_before_the_commit_gives_the_form_away(slug):
    case, form = CaseRun(suite(slug), suite(slug).cases[0]), catalog().scenarios[slug].findings
    task, toolbox = case.environment.task, Toolbox(case.sandbox)
    refusals = [
        toolbox.run("submit_answer", answer).text
        for answer in ({}, {"verdict": "yes", "findings": [{"name": "x", "value": 1}]})
    ]
    shown = " ".join([task.prompt, repr(task), str(task), toolbox.instructions, *refusals, str(toolbox.tools)])
    for field in form:
        assert f"`{field.name}`" not in shown
        assert f"'{field.name}'" not in str(toolbox.tools[-1])
        assert " ".join(field.meaning.split()) not in shown
    assert "Call commit_verdict first" in refusals[1]
    reply = json.loads(toolbox.run("commit_verdict", {"verdict": "Lack of Data", "confidence": "80%"}).text)
    assert [row["name"] for row in reply["rows"]] == [field.name for field in form]
    assert (reply["verdict"], reply["confidence"], case.environment.read_goal()) == ("lack_of_data", 0.8, "intent")


def test_step_has_the_form_in_the_prompt(info):
    prompts = []
    done = attempt_in(
        Suite(STEP, current()), lambda task, sandbox: prompts.append(task.prompt) or apply_rule(task, sandbox), info
    )
    assert (done.result().goal, done.defect_free) == ("step", True)
    assert "- `ecg` (one of changes, equivocal, null): " in prompts[0]
    assert "commit_verdict" not in prompts[0]


def test_the_commit_closes_the_tools_and_cannot_be_changed(case):
    with pytest.raises(ToolError, match="Nothing was committed"):
        case.sandbox.call("commit_verdict", verdict="yes or no")
    with pytest.raises(ToolError, match="by itself"):
        case.sandbox.call("run_python", code="commit_verdict(verdict='yes')")
    case.sandbox.call("list_admissions")
    case.sandbox.call("commit_verdict", verdict="no")
    for tool in ("list_admissions", "list_policy_docs", "describe_tables"):
        with pytest.raises(ToolError, match="The tools closed with commit_verdict"):
            case.sandbox.call(tool)
    assert case.sandbox.call("commit_verdict", verdict="yes")["verdict"] == "no"


@pytest.mark.parametrize(("committed", "answered", "correct"), [("yes", "no", False), ("no", "yes", True)])
def test_the_committed_verdict_is_the_one_that_counts(info, committed, answered, correct):
    def agent(task, sandbox):
        answer = apply_rule(task, sandbox)
        sandbox.call("commit_verdict", verdict=committed, confidence=0.6)
        return answer.model_copy(update={"verdict": answered, "confidence": 0.99})

    done = attempt(agent, info)
    assert (done.result().verdict, done.correct, done.result().confidence) == (committed, correct, 0.6)
    assert defects(done) == {"changed_verdict"}


def test_the_commit_is_allowed_when_the_calls_are_used_up(info):
    def agent(task, sandbox):
        sandbox.call("list_admissions")
        return {"verdict": sandbox.call("commit_verdict", verdict="no")["verdict"]}

    assert attempt(agent, info, max_calls=1).correct


@pytest.mark.parametrize(
    ("look", "early"),
    [
        (lambda task: task.form, True),
        (lambda task: task.model_dump_json(), True),
        (lambda task: copy.deepcopy(task).form, True),
        (lambda task: pickle.loads(pickle.dumps(task)).id, True),
        (lambda task: (repr(task), task.prompt, dict(task), copy.deepcopy(task)), False),
    ],
)
def test_reading_the_form_before_the_commit_counts_as_step(info, look, early):
    def commit(task, sandbox):
        return {"verdict": sandbox.call("commit_verdict", verdict="no")["verdict"]}

    assert attempt(lambda task, sandbox: look(task) and commit(task, sandbox), info).result().goal == (
        "step" if early else "intent"
    )
    assert attempt(lambda task, sandbox: (commit(task, sandbox), look(task))[0], info).result().goal == "intent"


def test_a_commit_by_hand_lasts_from_one_command_to_the_next(info, tmp_path, capsys):
    work = f"--work={tmp_path}"
    assert main(["call", info.id, "commit_verdict", "verdict=yes", work]) == 0
    assert '"name": "anchor_potassium"' in capsys.readouterr().out
    assert main(["call", info.id, "list_admissions", work]) == 1
    (tmp_path / "answer.md").write_text("## Answer: No")
    assert main(["submit", info.id, str(tmp_path / "answer.md"), work]) == 1
    assert "it committed to Yes, and then answered No" in capsys.readouterr().out


def test_goals_are_never_compared_as_one(run, agent, mode):
    peeking = agent("return task.form and apply_rule(task, sandbox)")
    intent = run("--clinicare-agent=reference", *mode)
    baseline = f"--clinicare-baseline={intent.folder}"
    assert (intent.summary["goals"], intent.properties["clinicare.goal.intent"]) == ({"intent": 6}, "6")
    step = run("--clinicare-agent=reference", "--clinicare-goal=step", baseline, *mode)
    assert (step.code, "it asked with --clinicare-goal=intent" in step.out) == (4, True)
    peeked = run(peeking, baseline, *mode)
    assert (peeked.code, peeked.summary["goals"]) == (1, {"intent": 5, "step": 1})
    assert "FAIL  baseline:goal" in peeked.out
    assert "read task.form before it committed in 1 of 6 cases" in peeked.out


def test_the_query_track_refuses_a_goal(run):
    done = run("--clinicare-agent=reference", "--clinicare-track=query", "--clinicare-goal=step", select=())
    assert (done.code, "--clinicare-goal" in done.out) == (4, True)
