"""Gates and baselines on the metrics that tracks and users add."""

import random

import pytest

from pytest_clinicare import Metric, SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.runs.baseline import Baseline
from pytest_clinicare.runs.decision import Criteria
from pytest_clinicare.runs.leaderboard import rank

from .made import HEADER, decide, failed, results, store

ERRORS = Metric(name="errors", higher_is_better=False, headline=True)
MISSING = object()


def scored(values, outcomes=None, name="mine"):
    made = results(outcomes or "1" * len(values))
    return [
        r if value is MISSING else r.model_copy(update={"scores": {name: value}})
        for r, value in zip(made, values, strict=True)
    ]


def gate(text, made):
    [outcome] = [each for each in decide(Criteria.read([text]), made).gates if each.gate == text]
    return outcome


def against(tmp_path, before, after, *metrics):
    definitions = {"metric_definitions": [*HEADER.metric_definitions, *metrics]}
    (file := tmp_path / "baseline.json").write_text(Baseline.of(store(tmp_path / "old", before, **definitions)).dump())
    return decide(Criteria.read([], [file]), after, **definitions)


def test_booleans_make_a_rate_and_numbers_a_mean():
    rate, mean = (
        decide(Criteria(), scored(values)).metrics["mine"]
        for values in ([True, False, None, True], [1.0, 5.0, None, 6.0])
    )
    assert (rate.value, rate.n, rate.low < rate.value < rate.high, mean.value, mean.covered) == (2 / 3, 3, True, 4, 3)


@pytest.mark.parametrize(("outcome", "value"), [("e", MISSING), ("e", 0.5), ("e", None), ("0", MISSING)])
@pytest.mark.parametrize("text", ["mine>=0.5", "mine<=0.5"])
def test_an_ungraded_or_unscored_attempt_counts_against_either_limit(text, outcome, value):
    assert gate(text, scored([0.5] * 39 + [None])).passed
    assert not gate(text, scored([0.5] * 39 + [value], "1" * 39 + outcome)).passed


def test_a_score_that_many_attempts_lack_fails_its_gate():
    assert "was not measured on 4 of 40" in gate("mine>=0", scored([1.0] * 36 + [MISSING] * 4)).detail
    assert not gate("mine>=0", results("1" * 40)).passed


def test_a_defect_is_a_rate_that_no_crash_or_missing_gold_can_lower():
    assert [gate("x<=0", results("1" * 39 + last)).passed for last in "10de"] == [True, True, False, False]
    made = results("1" * 39 + "d")
    made[-1] = made[-1].model_copy(update={"defects": [made[-1].defects[0].model_copy(update={"id": "undeclared"})]})
    assert gate("undeclared<=0.5", made).value == 1 / 40
    assert not gate("undeclared<=0.5", [r.model_copy(update={"checked": False}) for r in made]).passed


@pytest.mark.parametrize(
    ("text", "may_be_recorded", "said"),
    [
        ("mine>=1", False, "Unknown metric"),
        ("acuracy>=0.5", True, "Did you mean 'accuracy'"),
        ("x<=3", False, "runs from 0 to 1"),
        ("errors.high<3", False, "not a rate"),
    ],
)
def test_a_gate_that_cannot_apply_is_refused(text, may_be_recorded, said):
    added = {metric.name: metric for metric in [*HEADER.metric_definitions, ERRORS]}
    Criteria.read(["mine>=-3", "errors<40", "x.high<=5%"]).check_metrics(added, may_be_recorded=True)
    with pytest.raises(SetupError, match=said):
        Criteria.read([text]).check_metrics(added, may_be_recorded=may_be_recorded)


@pytest.mark.parametrize(
    ("name", "shift", "fails"),
    [("mine", -3, True), ("mine", 3, False), ("mine", 0, False), ("errors", 3, True), ("errors", -3, False)],
)
def test_a_baseline_catches_a_change_for_the_worse(tmp_path, name, shift, fails):
    dice = random.Random(0)
    before = [dice.gauss(100, 30) for _ in range(200)]
    summary = against(
        tmp_path,
        scored(before, name=name),
        scored([each + shift + dice.gauss(0, 4) for each in before], name=name),
        *[ERRORS] * (name == "errors"),
    )
    assert failed(summary) == [f"baseline:{name}"] * fails
    [change] = [each for each in summary.baseline.changes if each.metric == name]
    assert change.low < shift < change.high


def test_a_baseline_fails_on_a_score_that_is_gone_and_names_one_that_is_new(tmp_path):
    summary = against(tmp_path, scored([0.5] * 40), scored([0.5] * 40, name="other"))
    assert (failed(summary), summary.baseline.not_compared) == (["baseline:mine"], ["other"])


def test_cases_that_stop_recording_a_score_count_as_worse(tmp_path):
    assert failed(against(tmp_path, scored([0.5] * 40), scored([0.5] * 20 + [MISSING] * 20))) == ["baseline:mine"]


@pytest.mark.parametrize("headline", [True, False])
def test_a_defect_is_tested_against_a_baseline_only_as_a_headline(tmp_path, headline):
    after = [r.model_copy(update={"defect_free": False, "correct": False}) for r in results("d" * 20 + "1" * 20)]
    assert (
        failed(against(tmp_path, results("0" * 40), after, Metric(name="x", kind="defect", headline=headline)))
        == ["baseline:x"] * headline
    )


def test_compare_ranks_by_any_metric(tmp_path):
    runs = [
        store(tmp_path / name, scored([value] * 40, name="process_score")) for name, value in (("a", 0.2), ("b", 0.9))
    ]
    assert "process_score" not in rank(runs)
    ranking = rank(runs, ["process_score", "x"])["process_score"]
    assert (ranking.rank(1), ranking.contests[0].better, ranking.contests[0].wins) == (1, 1, 40)
    with pytest.raises(SetupError, match="Unknown metric"):
        rank(runs, ["nothing"])


def test_merging_a_whole_run_never_erases_a_failure(tmp_path):
    good, poor = (
        str(store(tmp_path / name, results(marks * 40)).path) for name, marks in (("good", "1"), ("poor", "0"))
    )
    crashed = str(store(tmp_path / "crashed", results("1" * 39 + "e")).path)
    for number, (run, first, second) in enumerate(
        [
            (poor, ["--baseline", good], ["--baseline", poor]),
            (crashed, ["--gate=cases>=1", "--max-ungraded=0"], ["--gate=cases>=2"]),
        ]
    ):
        assert (
            main(["merge", run, *first, "--out", out := str(tmp_path / str(number))])
            == main(["merge", out, *second])
            == 1
        )
    assert main(["merge", out, "--gate=cases>=2", "--max-ungraded=5%"]) == 0
