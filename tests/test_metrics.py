"""The figures, against values worked out apart from the code."""

import pytest

from pytest_clinicare.runs import scores
from pytest_clinicare.runs.metrics import measure, rate
from pytest_clinicare.runs.results import Result
from pytest_clinicare.tracks.audit.metrics import METRICS


def result(number, expected, verdict, *, clean=True, confidence=None, status="graded", repeat=1):
    return Result(
        track="audit",
        case=f"s-{number}",
        scenario="s",
        twin=f"t{number // 2}",
        repeat=repeat,
        status=status,
        label="planted",
        expected=expected,
        verdict=verdict,
        correct=verdict == expected,
        defect_free=verdict == expected and clean,
        should_abstain=expected == "lack",
        abstained=verdict == "lack",
        confidence=confidence,
        scores={"process_score": 1.0} if verdict else {},
    )


@pytest.mark.parametrize(
    ("hits", "n", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718), (5, 5, 0.5655, 1)],
)
def test_wilson_intervals(hits, n, low, high):
    metric = rate((result(2 * number, "yes", "yes"), number < hits) for number in range(n))
    assert (metric.low, metric.high) == pytest.approx((low, high), abs=5e-5)


def measure_all(results):
    return measure(results) | {metric.name: scores.measure(metric, results) for metric in METRICS[:7]}


def test_an_ungraded_case_counts_against_the_agent_in_every_metric():
    metrics = measure_all(
        [
            result(0, "yes", "yes", confidence=0.9),
            result(1, "no", "no", clean=False, confidence=0.95),
            result(2, "yes", "lack", confidence=0.2),
            result(3, "lack", "yes"),
            result(4, "lack", None, status="agent_error"),
            result(5, "no", None, status="infra_error"),
        ]
    )
    assert {
        name: metric.value for name, metric in metrics.items() if not name.startswith(("calls", "tokens", "cost"))
    } == pytest.approx(
        {
            "accuracy": 2 / 6,
            "defect_free_accuracy": 1 / 6,
            "defect_gap": 3 / 6,
            "abstention_rate": 1 / 6,
            "over_commitment": 2 / 2,
            "over_abstention": 2 / 4,
            "macro_f1": (2 / 6 + 2 / 4 + 0) / 3,
            "process_score": 4 / 6,
            **{
                f"{of}_{score}": None for of in ("evidence", "policy") for score in ("grounding", "precision", "recall")
            },
            "twin_accuracy": 1 / 3,
            "ece": (0.15 + 0.2 + 2) / 5,
            "pass_at_k": None,
            "pass_hat_k": None,
        }
    )


def test_what_was_not_measured_is_null():
    assert measure([result(0, "yes", "yes")])["over_commitment"].value is None
    assert {metric.value for metric in measure([]).values()} == {None}


def test_repeats():
    tries = [
        result(0, "yes", "yes"),
        result(0, "yes", "no", repeat=2),
        result(1, "no", "no"),
        result(1, "no", "no", repeat=2),
    ]
    assert (measure(tries)["pass_at_k"].value, measure(tries)["pass_hat_k"].value) == (1, 0.5)
