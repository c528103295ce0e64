"""The model judge, against a scripted server."""

import json
import os
import re
import signal
import threading

import pytest

from pytest_clinicare import SetupError, apply_rule
from pytest_clinicare.cli import main
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.judge.results import Judged
from pytest_clinicare.registry import current
from pytest_clinicare.runs.decision import Criteria
from pytest_clinicare.runs.summary import Selection, Shard
from pytest_clinicare.tracks.audit.judge_rubric import rubric
from pytest_clinicare.tracks.settings import Settings

from ..agents.scripted import HANG, Fail, Say, use
from ..helpers import HYPERKALEMIA, attempt_in
from ..releases.made import results, store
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


def judge(run, *options):
    code = main(["judge", str(run.path), "--model", "openai:m", "--option", "retries=0", *options])
    return code, json.loads(path.read_text()) if (path := run.path / "judge.json").exists() else None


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
    figures = [judged["metrics"][name]["value"] for name in ("judged_prohibited_rate", "judged_prose_sound")]
    assert figures == [2 / 3, 1 / 3], "The case with no answer counts as the worst."
    assert "nep-231.md" in server.requests[1]["messages"][-1]["content"]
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
        2,
    )
    assert judge(labelled)[0] == 0
    assert len(server.requests) == len(fault) + 2


SOUND = "judged_prose_sound"
PRICE = ("--price", "input=0,output=50000")
"""A reply costs 1."""


@pytest.fixture
def made(tmp_path):
    """Makes a run from a string of outcomes. Its traces are tiny, and each prompt has its case's number."""

    def make(outcomes, name="made", *, alike=False, **header):
        run = store(tmp_path / name, results(outcomes, size=4), **header)
        for number, result in enumerate(run.results):
            gold = {"form": {"k": {"name": "k", "type": "number", "meaning": "K"}}, "shortcuts": {}, "rubric": {}}
            task = {"prompt": f"Case number {0 if alike else number}."}
            trace = {"case": result.case, "task": task, "gold": gold, "calls": [], "returned": "Yes"}
            (run.path / result.trace_file).write_text(json.dumps(trace))
        return run

    return make


def states(judged):
    return {gate.gate: gate.state for gate in Judged.model_validate(judged).gates}


def unsound_at(run, *numbers):
    return lambda body: ruling(run, verdict_follows=int(re.search(r"Case number (\d+)", str(body))[1]) not in numbers)


@pytest.mark.parametrize(
    ("gate", "code", "expected"),
    [
        (f"{SOUND}>=87.5%", 0, ["pass"]),
        (f"{SOUND}>0.875", 1, ["fail"]),
        (f"{SOUND}.low>=0.8", 1, ["fail"]),
        (f"*:{SOUND}>=0.8", 1, ["pass", "fail"]),
        ("judged_rubric_score>=1", 0, ["pass"]),
        ("s0:judged_prohibited_rate<=0", 0, ["pass"]),
    ],
)
def test_a_gate_decides_the_exit_code(made, server, capsys, gate, code, expected):
    server.play(unsound_at(run := made("1" * 8), 6))
    found, judged = judge(run, "--gate", gate)
    assert (found, list(states(judged).values())) == (code, expected)
    assert capsys.readouterr().out.splitlines()[-1].startswith(expected[-1].upper())


def test_a_case_with_no_answer_counts_against_every_gate(made, server):
    server.play(ruling(run := made("111e")))
    assert states(judge(run, "--gate", f"{SOUND}>=0.5")[1]) == {"graded": "fail", f"{SOUND}>=0.5": "pass"}
    gates = [
        f"{SOUND}>=0.75",
        f"{SOUND}>0.75",
        f"{SOUND}<=0.9",
        "judged_prohibited_rate<0.25",
        "judged_rubric_score>0.75",
    ]
    code, judged = judge(run, "--max-ungraded", "25%", *(f"--gate={gate}" for gate in gates))
    assert (code, list(states(judged).values())) == (1, ["pass", "fail", "fail", "fail", "fail"])


def test_a_figure_that_few_cases_have_does_not_pass(made, server):
    run = made("1111")
    server.play(ruling(run))
    for result in run.results[1:]:
        trace = run.trace(result)
        (run.path / result.trace_file).write_text(json.dumps(trace | {"gold": trace["gold"] | {"form": {}}}))
    code, judged = judge(run, "--gate", "judged_rubric_score>=0")
    assert (code, "not measured on 3 of 4" in judged["gates"][0]["detail"]) == (1, True)


def test_no_gate_passes_until_every_answer_is_judged(made, server):
    server.play(Fail(500), ruling(run := made("1" * 4)))
    options = ("--gate", f"{SOUND}>=0.5", "--max-ungraded", "50%")
    outcomes = [judge(run, *options) for _ in range(2)]
    assert [(code, *states(judged).values()) for code, judged in outcomes] == [(2, "undecided"), (0, "pass")]


@pytest.mark.parametrize(
    ("outcomes", "header", "options", "message"),
    [
        ("11", {}, ["--gate", SOUND], "Cannot read the gate"),
        ("11", {}, ["--gate", "judged_prose>=1"], f"Did you mean '{SOUND}'"),
        ("11", {}, ["--gate", "accuracy>=1"], "clinicare merge RUN --gate 'accuracy>=1'"),
        ("11", {}, ["--gate", f"{SOUND}>=90"], "write 90%"),
        ("11", {}, ["--gate", "judged_rubric_score.low>=0.5"], "no interval"),
        ("11", {}, ["--gate", f"s7:{SOUND}>=0"], "no case in this run"),
        ("1i", {}, ["--gate", f"{SOUND}>=0"], "is incomplete"),
        ("11", {"shard": Shard(index=1, of=2, own=2, total=4)}, ["--gate", f"{SOUND}>=0"], "one shard"),
        ("11", {"selection": Selection(suite_cases=4, asked_cases=4, by_outcome=True)}, ["--gate", f"{SOUND}>=0"], "--lf"),
        ("11", {}, ["--budget", "5"], "needs prices"),
        ("11", {}, ["--budget", "0", *PRICE], "above 0"),
        ("11", {}, ["--price", "input=3"], "as in --price="),
        ("11", {}, ["--concurrency", "0"], "from 1 to"),
    ],
)  # fmt: skip
def test_a_bad_request_costs_nothing(made, server, capsys, outcomes, header, options, message):
    assert (judge(made(outcomes, **header), *options), server.requests) == ((2, None), [])
    assert message in capsys.readouterr().err


def test_a_runs_own_gate_names_this_command():
    with pytest.raises(SetupError, match=f"clinicare judge RUN --model SPEC --gate '{SOUND}>=0.9'"):
        Criteria.read([f"{SOUND}>=90%"]).check_metrics({}, may_be_recorded=True)


def test_cases_overlap_and_give_the_same_file(made, server):
    serial, together, barrier = made("1" * 8), made("1" * 8, "together"), threading.Barrier(4, timeout=20)
    server.play(answer := unsound_at(serial, 1, 6))
    expected = judge(serial, *PRICE, "--gate", f"*:{SOUND}>=0.75")
    server.play(lambda body: (barrier.wait(), answer(body))[1])
    assert judge(together, *PRICE, "--gate", f"*:{SOUND}>=0.75", "--concurrency", "4") == expected
    assert expected[0] == 0


def test_attempts_that_ask_the_same_share_one_ruling(made, server):
    server.play(ruling(run := made("1111", alike=True)))
    assert (judge(run, "--concurrency", "4")[0], len(server.requests)) == (0, 1)


def test_a_budget_covers_every_try(made, server, capsys):
    server.play(ruling(run := made("1" * 8)))
    options = (*PRICE, "--concurrency", "8", "--gate", f"{SOUND}>=0")
    tries = [(judge(run, *options, "--budget", budget)[0], len(server.requests)) for budget in "33688"]
    assert tries == [(2, 3), (2, 3), (2, 6), (0, 8), (0, 8)]
    assert "The budget of 3 is spent (3). Raise --budget to go on." in capsys.readouterr().out


def test_a_budget_stops_if_no_usage_is_reported(made, server):
    (silent := ruling(run := made("1111"))).fields["usage"] = None
    server.play(silent)
    assert (judge(run, *PRICE, "--budget", "9", "--concurrency", "4")[0], len(server.requests)) == (2, 1)


def test_a_file_of_format_1_opens_and_its_cost_counts(made, server):
    run = made("11")
    case = {"case": "s0-000", "repeat": 1, "twin": "0", "criteria": None, "rubric_score": None}
    old = {"format": 1, "label": "model-labelled", "model": "openai:m", "complete": False, "unanswered": 0}
    old |= {"metrics": {SOUND: {"value": None, "n": 0}}, "usage": {"output_tokens": 100, "cost": None}, "cases": [case]}
    (path := run.path / "judge.json").write_text(json.dumps(old))
    assert Judged.read(path).model_dump(exclude_unset=True) == old
    assert (judge(run, *PRICE, "--budget", "5")[0], server.requests) == (2, [])


def test_a_refusal_stops_at_once_and_keeps_what_was_ruled(made, server, capsys):
    run = made("1" * 40, salt="restricted")
    server.play(ruling(run), Fail(401, "Bad key for patient 10001234."))
    code, judged = judge(run, "--concurrency", "2", "--gate", f"{SOUND}>=0")
    assert (code, sum(bool(case["criteria"]) for case in judged["cases"])) == (2, 1)
    assert len(server.requests) <= 3
    printed = "".join(capsys.readouterr())
    assert ("Check the key." in printed, "10001234" in printed + json.dumps(judged)) == (True, False)


def test_a_refusal_of_the_first_request_leaves_an_earlier_judging(made, server):
    server.play(ruling(run := made("1")), Fail(401))
    before = judge(run)[1]
    assert judge(run, "--option", "max_turns=3") == (2, before)


@pytest.mark.parametrize(("presses", "kept"), [(1, 2), (2, 1)])
def test_ctrl_c_loses_no_ruling(made, server, presses, kept):
    run, usual = made("1111"), signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupt(body):
        for _ in range(presses):
            handler = signal.getsignal(signal.SIGINT)
            os.kill(os.getpid(), signal.SIGINT)
            while handler is not signal.default_int_handler and signal.getsignal(signal.SIGINT) is handler:
                server.over.wait(0.01)
        return ruling(run) if presses == 1 else HANG

    server.play(ruling(run), interrupt, ruling(run))
    try:
        code, judged = judge(run, "--gate", f"{SOUND}>=0")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (code, sum(bool(case["criteria"]) for case in judged["cases"])) == (130, kept)
    assert set(states(judged).values()) == {"undecided"}
    assert (judge(run)[0], len(server.requests)) == (0, 6 - kept)
