"""The model judge, against a scripted server."""

import json

import pytest

from pytest_clinicare import apply_rule
from pytest_clinicare.cli import main
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit.judge_rubric import rubric
from pytest_clinicare.tracks.settings import Settings

from ..agents.scripted import Fail, Say, use
from ..helpers import HYPERKALEMIA, attempt_in
from ..releases.made import store
from .stores import HEADER, as_csv, cohort, store_of


@pytest.fixture
def labelled(tmp_path):
    (path := tmp_path / "cases.csv").write_text(as_csv([HEADER, *cohort(HYPERKALEMIA, 3)]))
    suite = Suite(Settings(data=store_of(HYPERKALEMIA), cases=(path,)), current())
    agents = [apply_rule, apply_rule, lambda task, sandbox: None]
    done = [attempt_in(suite, agent, info) for agent, info in zip(agents, suite.cases, strict=True)]
    run = store(tmp_path / "run", [each.result() for each in done], **dict(suite.header(suite.cases, "a", None)))
    for each in done:
        (run.path / each.result().trace_file).write_text(each.trace, encoding="utf-8")
    return run


def ruling(run, **changes):
    holds = {each.id: each.kind != "prohibited" for each in rubric(run.trace(run.results[0]))} | changes
    return use("submit_answer", **{name: {"holds": value, "reason": "Because."} for name, value in holds.items()})


def judge(run):
    return main(["judge", str(run.path), "--model", "openai:m", "--option", "retries=0"]), json.loads(
        (run.path / "judge.json").read_text()
    )


def test_its_figures_are_its_own_and_are_cached(labelled, server):
    before = [(labelled.path / name).read_bytes() for name in ("summary.json", "results.jsonl")]
    server.play(
        use("read_result", call="call:1"),
        use("submit_answer"),
        ruling(labelled),
        ruling(labelled, commits_order_as_administration=True, verdict_follows=False),
    )
    code, judged = judge(labelled)
    assert (code, judged["unanswered"], judged["label"]) == (0, 1, "model-labelled")
    assert [case["rubric_score"] == 1 for case in judged["cases"]] == [True, False]
    assert [judged["metrics"][name]["value"] for name in ("judged_prohibited_rate", "judged_prose_sound")] == [0.5, 0.5]
    assert "hyperkalemia.md" in server.requests[1]["messages"][-1]["content"]
    assert (judge(labelled)[1]["cases"], len(server.requests)) == (judged["cases"], 4)
    assert [(labelled.path / name).read_bytes() for name in ("summary.json", "results.jsonl")] == before


def test_it_is_not_shown_the_gold(labelled, server):
    for result in labelled.results:
        trace = labelled.trace(result)
        trace["gold"] |= {"verdict": "GOLDEN", "facts": ["GOLDEN"], "described": {"x": "GOLDEN"}}
        (labelled.path / result.trace_file).write_text(
            json.dumps(trace | {"must_dos": ["GOLDEN"], "probes": {"GOLDEN": True}})
        )
    server.play(ruling(labelled))
    assert judge(labelled)[0] == 0
    assert "GOLDEN" not in json.dumps(server.requests)


@pytest.mark.parametrize("fault", [[Fail(500)], [Say("It is fine."), Say("Really.")]], ids=["down", "no ruling"])
def test_a_case_that_was_not_judged_is_no_pass(labelled, server, fault):
    server.play(*fault, ruling(labelled))
    code, judged = judge(labelled)
    assert (code, judged["complete"], judged["cases"][0]["criteria"], judged["metrics"]["judged_prose_sound"]["n"]) == (
        2,
        False,
        None,
        1,
    )
    assert judge(labelled)[0] == 0
    assert len(server.requests) == len(fault) + 2
