"""Our statistics, against scipy and scikit-learn."""

import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import f1_score

from pytest_clinicare.runs import metrics, statistics
from pytest_clinicare.runs.statistics import Cluster

from .made import results


@pytest.mark.parametrize("seed", range(8))
def test_the_sign_flip_test_is_exact(seed):
    dice = random.Random(seed)
    differences = [Fraction(dice.randint(-6, 4), dice.choice([1, 2, 3])) for _ in range(10)]
    sixths = np.array([int(each * 6) for each in differences], dtype=float)
    exact = stats.permutation_test(
        (sixths,), np.sum, permutation_type="samples", alternative="less", n_resamples=np.inf
    )
    assert statistics.sign_flip(differences) == pytest.approx(exact.pvalue)


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (5, 5), (3, 12), (60, 35), (0, 40), (2500, 2650)])
def test_on_single_cases_it_is_mcnemars_test(wins, losses):
    theirs = stats.binomtest(wins, wins + losses, alternative="less")
    assert statistics.sign_flip([1] * wins + [-1] * losses + [0] * 9) == pytest.approx(theirs.pvalue)


def test_no_change_is_no_evidence():
    assert statistics.sign_flip([0, 0]) == statistics.sign_flip([]) == 1


def test_holm():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_the_interval_is_scipys_on_many_pairs():
    differences = random.Random(0).choices([-2, -1, 0, 1], [1, 2, 10, 2], k=2000)
    theirs = stats.ttest_1samp(np.array(differences) / 2, 0).confidence_interval()
    assert statistics.difference_interval([Cluster(each, 2) for each in differences]) == pytest.approx(
        tuple(theirs), abs=1e-4
    )


def test_the_detectable_drop_is_caught_about_four_times_in_five():
    dice, pairs, noisy = random.Random(0), 375, 40
    lost = round(
        statistics.detectable([Cluster(each, 2) for each in [-2, 2] * (noisy // 2) + [0] * (pairs - noisy)], 0.022)
        * pairs
    )
    caught = [statistics.sign_flip([*dice.choices([-2, 2], k=noisy), *[-2] * (lost + 1)]) <= 0.022 for _ in range(1000)]
    assert 0.75 <= np.mean(caught) <= 0.9


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (7, 10), (599, 750), (30, 30)])
def test_wilson(hits, n):
    ours = metrics.rate((r, r.correct) for r in results("1" * hits + "0" * (n - hits), twin=None))
    assert (ours.low, ours.high) == pytest.approx(tuple(stats.binomtest(hits, n).proportion_ci(method="wilson")))


@pytest.mark.parametrize(("size", "cases"), [(2, 200), (10, 200), (7, 100)])
def test_attempts_that_always_agree_count_once(size, cases):
    clusters = [Cluster(size, size)] * 70 + [Cluster(0, size)] * 30
    theirs = stats.binomtest(70, 100).proportion_ci(method="wilson")
    assert statistics.rate_interval(clusters, cases) == pytest.approx(tuple(theirs))


def test_twins_that_are_independent_count_twice():
    clusters = [Cluster(hits, 2) for hits in [2] * 490 + [1] * 420 + [0] * 90]
    theirs = stats.binomtest(1400, 2000).proportion_ci(method="wilson")
    assert statistics.rate_interval(clusters, 2000) == pytest.approx(tuple(theirs), abs=5e-4)


@settings(max_examples=500)
@given(
    st.lists(
        st.integers(1, 8).flatmap(lambda size: st.tuples(st.integers(0, size), st.just(size))), min_size=1, max_size=40
    ),
    st.data(),
)
def test_one_more_miss_raises_neither_end_of_the_interval(counts, data):
    cases = sum(min(size, 2) for _, size in counts)
    low, high = statistics.rate_interval([Cluster(*each) for each in counts], cases)
    assert 0 <= low <= sum(hits for hits, _ in counts) / sum(size for _, size in counts) + 1e-12 <= high + 2e-12
    hits, size = counts.pop(data.draw(st.integers(0, len(counts) - 1)))
    worse = statistics.rate_interval([Cluster(*each) for each in [*counts, (max(0, hits - 1), size)]], cases)
    assert (worse[0] <= low + 1e-12, worse[1] <= high + 1e-12) == (True, True)


def test_macro_f1_and_calibration():
    dice, labels, made = random.Random(1), list("abcd"), []
    for result in results("1" * 300):
        expected, answer = dice.choice(labels), dice.choice(labels)
        made.append(
            result.model_copy(
                update={
                    "expected": expected,
                    "verdict": answer,
                    "correct": expected == answer,
                    "confidence": dice.random(),
                }
            )
        )
    theirs = f1_score([r.expected for r in made], [r.verdict for r in made], labels=labels, average="macro")
    assert metrics.measure(made)["macro_f1"].value == pytest.approx(theirs)
    accuracy, confidence = calibration_curve([r.correct for r in made], [r.confidence for r in made], n_bins=10)
    bins = metrics.calibration(made)
    assert [each.accuracy for each in bins] == pytest.approx(list(accuracy))
    assert metrics.measure(made)["ece"].value == pytest.approx(
        np.average(abs(accuracy - confidence), weights=[each.n for each in bins])
    )
