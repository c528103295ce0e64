"""Making an answer worse, or losing one, never turns a red run green.

Each draw is a run that fails by a hair: its threshold is the very figure that it reached. It goes through the
product's own writer, run folders, resume and merge. The slow test draws whole pytest sessions too.
"""

import contextlib
import io
import json
import random
from dataclasses import dataclass, replace
from decimal import Decimal

import pytest

from pytest_clinicare import Defect, SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.plugin.messages import Manifest
from pytest_clinicare.plugin.result_writer import ResultWriter
from pytest_clinicare.plugin.run_config import RunConfig, read_earlier
from pytest_clinicare.runs import shards
from pytest_clinicare.runs.decision import Criteria
from pytest_clinicare.runs.reader import read_run
from pytest_clinicare.runs.results import Result
from pytest_clinicare.runs.summary import Selection, Shard, summarise
from pytest_clinicare.sandbox.usage import Usage
from pytest_clinicare.tracks.declarations import CaseInfo

from ..helpers import HYPERKALEMIA, suite
from .made import HEADER, store

VERDICTS = ["yes", "no", "lack", "ambiguous"]
LADDER = ["sound", "defective", "wrong", "agent_error", "no_answer", "limit"]
LOSSES = ["outage", "killed", "line lost", "shard lost"]
MORE_IS_BETTER = [
    *(name + end for name in ("accuracy", "defect_free_accuracy", "twin_accuracy", "pass_at_k", "pass_hat_k") for end in ("", ".low", ".high")),
    *("macro_f1", "process_score", "cases"),
]  # fmt: skip
LESS_IS_BETTER = [
    *(name + end for name in ("over_commitment", "over_abstention", "x") for end in ("", ".low", ".high")),
    *(name + each for name in ("calls", "tokens", "cost", "seconds") for each in ("", "_per_case")),
]
# By their definitions a wrong answer can lower these, so they are held to it only for an answer that is not graded.
IF_UNGRADED = [
    ("defect_gap", "<"),
    ("ece", "<"),
    ("abstention_rate", "<"),
    ("abstention_rate", ">"),
    ("calls_per_case", ">"),
]


def case(number, expected):
    fields = {
        "label": "planted",
        "content": f"data-{number}",
        "should_abstain": expected in VERDICTS[2:],
    }
    return CaseInfo(
        id=f"s{number % 4 // 2}-{number:03}",
        scenario=f"s{number % 4 // 2}",
        twin=str(number // 2),
        expected=expected,
        **fields,
    )


def result(info, repeat, quality):
    """What it spends and says when it is wrong depends on the attempt alone."""
    dice = random.Random(f"{info.id} {repeat}")
    spent = {
        "calls": dice.randint(1, 30),
        "seconds": dice.randint(1, 99),
        "usage": Usage(input_tokens=dice.randint(1, 99), cost=dice.randint(1, 99) / 8),
    }
    if quality not in LADDER[:3]:
        return Result.of(info, "audit", True, status=quality, repeat=repeat, **spent)
    wrong, confidence = dice.choice([each for each in VERDICTS if each != info.expected]), dice.random()
    verdict = wrong if quality == "wrong" else info.expected
    graded = {
        "correct": quality != "wrong",
        "defect_free": quality == "sound",
        "scores": {"process_score": 1 - LADDER.index(quality) / 2},
        "defects": [Defect(id="x")] * (quality != "sound"),
    }
    return Result.of(
        info,
        "audit",
        True,
        status="graded",
        repeat=repeat,
        verdict=verdict,
        abstained=verdict in VERDICTS[2:],
        confidence=confidence,
        **spent,
        **graded,
    )


@dataclass(frozen=True)
class Plan:
    suite: list
    answers: dict
    """The quality of each selected attempt."""
    repeats: int
    shards: int
    last_failed: bool = False
    loss: str | None = None
    victim: tuple | None = None
    resume: bool = False


def run_shard(plan, index, path, *, resuming):
    selected = [info for info in plan.suite if any(key[0] == info.id for key in plan.answers)]
    own = shards.share(selected, index, plan.shards)
    attempts = {
        f"{info.id}-r{repeat}": (info, repeat)
        for info in selected
        for repeat in range(1, plan.repeats + 1)
        if info.id in own and (info.id, repeat) in plan.answers
    }
    header = HEADER.model_copy(
        update={
            "labels": dict(zip(VERDICTS, VERDICTS, strict=True)),
            "settings": {"repeats": plan.repeats},
            "selection": Selection(
                suite_cases=len(plan.suite), asked_cases=len(plan.suite), by_outcome=plan.last_failed
            ),
            "shard": Shard(index=index, of=plan.shards, own=len(attempts), total=len(plan.answers)),
        }
    )
    others = dict.fromkeys(["budget", "shard", "salt"]) | {"agent_options": {}, "criteria": Criteria(), "xfail": False}
    writer = ResultWriter(
        Manifest(header=header, cases=attempts),
        RunConfig(path=path, earlier=read_earlier(path) if resuming else None, **others),
    )
    for nodeid, (info, repeat) in attempts.items():
        loss = plan.loss if (info.id, repeat) == plan.victim and not resuming else None
        if loss == "killed":
            return writer._held.close()
        if loss == "outage":
            writer.add_untested(nodeid, "down")
        elif writer.awaits(nodeid):
            writer.add(nodeid, result(info, repeat, plan.answers[info.id, repeat]), None)
    writer.close(writer.summarise())
    if plan.victim and plan.victim[0] in own and not resuming:
        if plan.loss == "line lost":
            lines = (path / "results.jsonl").read_text().splitlines(keepends=True)
            (path / "results.jsonl").write_text(
                "".join(line for line in lines if (json.loads(line)["case"], json.loads(line)["repeat"]) != plan.victim)
            )
        elif plan.loss == "shard lost":
            path.rename(path.with_name(f"gone-{index}"))
    return None


def play(plan, folder):
    """Returns the shards' folders."""
    paths = [folder / f"shard-{index}" for index in range(1, plan.shards + 1)]
    for index, path in enumerate(paths, 1):
        run_shard(plan, index, path, resuming=False)
        if plan.resume and not (path.exists() and read_run(path).summary.complete):
            run_shard(replace(plan, loss=None), index, path, resuming=path.exists())
    return [path for path in paths if path.exists()] or [folder / "nothing"]


def merge(paths, *options):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return main(["merge", *map(str, paths), *options])


def draw(dice):
    cases = [case(number, dice.choice(VERDICTS)) for number in range(2 * dice.choice([4, 8, 20]))]
    repeats, weights = dice.choice([1, 1, 2, 3]), [dice.choice([5, 20, 80]), 2, 4, 0.5, 0.2, 0.2]
    kept = (
        [info for number, info in enumerate(cases) if number < 6 or dice.random() < 0.9]
        if dice.random() < 0.3
        else cases
    )
    answers = {(info.id, repeat): dice.choices(LADDER, weights)[0] for info in kept for repeat in range(1, repeats + 1)}
    return Plan(cases, answers, repeats, dice.choice([1, 1, 2, 3]))


def worsen(dice, plan):
    """Returns the worse plan, and whether every answer that changed became ungraded."""
    answers, changed = dict(plan.answers), dice.sample(sorted(plan.answers), dice.choice([1, 1, 1, 3]))
    for key in changed:
        answers[key] = dice.choice(LADDER[LADDER.index(answers[key]) + 1 :] or [answers[key]])
    worse = replace(plan, answers=answers)
    if dice.random() < 0.3:
        worse = replace(
            worse, loss=dice.choice(LOSSES), victim=dice.choice(sorted(answers)), resume=dice.random() < 0.6
        )
    elif dice.random() < 0.15:
        best = {key: quality for key, quality in answers.items() if quality == "sound"}
        worse = replace(worse, answers=best, shards=1, last_failed=True) if best else worse
    return worse, all(answers[key] in LADDER[3:] for key in changed)


def failing_by_a_hair(summary, results, tests, allowance):
    """Returns a gate for each metric that the run has measured, with a threshold just out of its reach."""
    gates = []
    for name, test in tests:
        value = Criteria.read([f"{name}{test}0"], max_ungraded=allowance).decide(summary, results).gates[-1].value
        if value is not None:
            hair = Decimal("1e-9") * (value not in (0, 1)) * (1 if test == ">" else -1)
            gates.append(f"{name}{test}{Decimal(repr(value)) + hair:f}")
    return gates


def merged(paths):
    summary, placed = shards.merge(list(map(read_run, paths)))
    return summary, [each for _, each in placed]


def check(seed, folder):
    """Returns how many red runs it tried to turn green."""
    dice = random.Random(seed)
    plan = draw(dice)
    worse, ungraded = worsen(dice, plan)
    red, after = play(plan, folder / "red"), play(worse, folder / "worse")
    (summary, results), allowance, where = (
        merged(red),
        dice.choice(["0.05", "0.5", "0.9"]),
        dice.choice(["", "", "s0:"]),
    )
    tests = [
        *((name, ">") for name in MORE_IS_BETTER),
        *((name, "<") for name in LESS_IS_BETTER),
        *(IF_UNGRADED * ungraded),
    ]
    gates = failing_by_a_hair(summary, results, [(where + name, test) for name, test in tests], allowance)
    criteria = Criteria.read(gates, max_ungraded=allowance)
    assert not any(gate.passed for gate in criteria.decide(summary, results).gates)
    with contextlib.suppress(SetupError):  # A merge that is refused is red.
        assert [gate for gate in criteria.decide(*merged(after)).gates if gate.passed] == [], seed

    old = [result(info, 1, dice.choices(LADDER[:3], [dice.choice([4, 12]), 1, 2])[0]) for info in plan.suite]
    baseline = ("--baseline", str(store(folder / "baseline", old).path))
    choices = [("--gate", dice.choice(gates)), baseline, (*baseline, "--detect", dice.choice(["0.3", "0.5", "0.7"]))]
    reds = [options for options in choices if merge(red, *options, "--max-ungraded", allowance)]
    for options in reds:
        assert merge(after, *options, "--max-ungraded", allowance), (seed, options)
    if worse.resume:
        whole = [
            result(info, repeat, quality)
            for info in plan.suite
            for (name, repeat), quality in worse.answers.items()
            if name == info.id
        ]
        assert merged(after)[0].metrics == summarise(summary.header, whole, finished=True).metrics
    return len(gates) + len(reds)


@pytest.mark.parametrize("first", [0, pytest.param(100, marks=pytest.mark.slow)])
def test_stored_runs(tmp_path, first):
    seeds = range(first, 1100) if first else range(60)
    assert sum(check(seed, tmp_path / str(seed)) for seed in seeds) > 25 * len(seeds)


AGENT = """
import json, os, signal
from pytest_clinicare import InfraError, apply_rule

def agent(task, sandbox):
    answer, quality = apply_rule(task, sandbox), json.loads(os.environ["QUALITY"])[task.id]
    if os.environ.get("VICTIM") == task.id:
        eval(os.environ["LOSS"])
    if quality == "defective":
        return {"verdict": answer.verdict}
    if quality == "wrong":
        return {"verdict": "no" if answer.verdict == "yes" else "yes"}
    return answer if quality == "sound" else 1 / 0

def outage():
    raise InfraError("down")
"""


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16))
def test_whole_sessions(run, pytester, monkeypatch, seed):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:anyio")
    pytester.makepyfile(myagent=AGENT)
    dice, names = random.Random(seed), [info.id for info in suite(HYPERKALEMIA, subset="dev").cases]
    quality = {name: dice.choice(LADDER[:3]) for name in names} | {names[0]: "wrong"}
    repeats, count = dice.choice([1, 2]), dice.choice([1, 1, 2])
    options = [
        "--clinicare-agent=myagent",
        "--clinicare-agent-version=1",
        f"--clinicare-repeats={repeats}",
        *dice.choice([(), ("-n", "2")]),
    ]
    right = sum(each != "wrong" for each in quality.values())
    pytester.makeini(f"[pytest]\nclinicare_gate = accuracy>{right / 6 + 0.001:.3f}\nclinicare_max_ungraded = 0.9")

    def green(*more, loss=None):
        monkeypatch.setenv("QUALITY", json.dumps(quality))
        parts = []
        for shard in [(f"--clinicare-shard={index}/2", "--clinicare-xfail") for index in (1, 2)] if count > 1 else [()]:
            with monkeypatch.context() as patch:
                patch.setenv("VICTIM", names[0] if loss else "")
                patch.setenv("LOSS", loss or "")
                done = run(*options, *shard, *more)
            assert count > 1 or done.code
            parts.append(run(*options, *shard, *more, resume=done) if loss else done)
        return not (parts[0].code if count == 1 else merge(part.folder for part in parts))

    assert not green()
    assert not green("-k", f"not {names[0]}")
    victim = dice.choice(names)
    quality[victim] = dice.choice(LADDER[LADDER.index(quality[victim]) + 1 : 4])
    assert not green(loss=dice.choice(["outage()", "os._exit(0)", "os.kill(os.getpid(), signal.SIGKILL)"]))
    assert not green("--lf")
