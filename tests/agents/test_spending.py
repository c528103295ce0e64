"""Usage, prices, the budget, and stopping at once."""

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.runs.budget import Budget
from pytest_clinicare.sandbox.usage import Meter, Usage
from pytest_clinicare.tracks.settings import read_prices

from ..helpers import HYPERKALEMIA, attempt, suite
from .fixtures import KEY
from .scripted import Fail

WHOLE = (f"--clinicare-scenario={HYPERKALEMIA}",)
METERED = """
import time
from pytest_clinicare import apply_rule

def agent(task, sandbox):
    with open("ran", "a") as log:
        print(task.id, file=log)
    sandbox.add_usage(input_tokens=200_000, output_tokens=40_000)
    time.sleep(0.03)
    return apply_rule(task, sandbox)
"""


def test_a_budget_stops_the_run_and_resume_pays_for_the_rest(run, pytester, mode):
    pytester.makepyfile(myagent=METERED)
    args = ("--clinicare-agent=myagent", "--clinicare-price=input=3,output=10", *mode)
    first = run(*args, "--clinicare-budget=2", select=WHOLE)
    assert first.code == 2, first.out
    assert "The budget of 2 is spent" in first.out
    assert 2 <= first.statuses.count("graded") == len((pytester.path / "ran").read_text().split()) < 30
    if not mode:
        assert first.statuses.count("graded") == 2
        assert run(*args, "--clinicare-budget=2", select=WHOLE, resume=first).code == 4

    second = run(*args, "--clinicare-budget=30", select=WHOLE, resume=first)
    assert (second.code, second.outcomes) == (0, {"passed": 30}), second.out
    assert len((pytester.path / "ran").read_text().split()) == 30
    assert [second.summary["metrics"][name]["value"] for name in ("cost", "cost_per_case", "tokens")] == [
        30,
        1,
        7_200_000,
    ]
    assert second.properties["clinicare.cost"] == "30.0"


def test_a_refused_key_stops_the_run_at_once(run, server, mode):
    server.play(Fail(401, f"Incorrect key {KEY}"))
    done = run("--clinicare-agent=openai:m", *mode, select=WHOLE)
    assert (done.code, set(done.statuses)) == (2, {"infra_error"})
    assert "Check the key" in done.out
    assert len(server.requests) <= (2 if mode else 1)
    assert not any(
        KEY in text
        for text in [done.out, *(path.read_text() for path in done.folder.parent.rglob("*") if path.is_file())]
    )


def test_a_missing_key_stops_the_run_before_the_first_case(run, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    done = run("--clinicare-agent=openai:m", "-n", "2")
    assert (done.code, done.folder.exists(), server.requests) == (4, False, [])
    assert "Set OPENAI_API_KEY" in done.out


def test_each_kind_of_token_has_its_price():
    meter = Meter(read_prices("input=3, output=$15, cache_read=0.3"))
    meter.add(Usage(input_tokens=1000, output_tokens=100, cache_read_tokens=10_000, cache_write_tokens=2000))
    meter.add(Usage(input_tokens=10**6, cost=0.5))
    assert meter.usage.cost == pytest.approx(0.003 + 0.0015 + 0.003 + 0.006 + 0.5)


@pytest.mark.parametrize(
    "text", ["3", "input=3", "input=3,output=x", "input=-1,output=1", "input=nan,output=1", "in=1,output=1"]
)
def test_a_bad_price_is_refused(text):
    with pytest.raises(SetupError, match="--clinicare-price=input=3"):
        read_prices(text)


@pytest.mark.parametrize("usage", [{}, {"input_tokens": 5}], ids=["no usage", "no price"])
def test_a_budget_that_cannot_be_kept_stops_the_run(usage):
    def agent(task, sandbox):
        if usage:
            sandbox.add_usage(**usage)
        return "yes"

    budget = Budget(10)
    budget.add(attempt(agent, suite(HYPERKALEMIA).cases[0]).result())
    assert "cannot be kept" in budget.reason_to_stop


def test_a_partly_priced_total_has_no_cost():
    assert (Usage(input_tokens=1, cost=2) + Usage(input_tokens=1)).cost is None
