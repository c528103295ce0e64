"""Ranks runs on the cases that they share."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from .._errors import SetupError, unknown
from ..tracks.declarations import Metric
from . import paired_comparison, statistics
from .baseline import Baseline
from .reader import StoredRun
from .results import Result

LEVEL = 2 * paired_comparison.OVERALL_LEVEL
"""The baseline gate's level, for a test in both directions."""


@dataclass(frozen=True)
class Contest:
    """Two runs on one metric, by their places in the list. The first did no worse."""

    better: int
    worse: int
    wins: int
    losses: int
    p: float
    corrected: float


@dataclass(frozen=True)
class Ranking:
    metric: Metric
    cases: int
    scores: list[float]
    contests: list[Contest]

    def rank(self, run: int) -> int:
        sign = 1 if self.metric.more_is_better else -1
        return 1 + sum(sign * score > sign * self.scores[run] for score in self.scores)


def rank(runs: Sequence[StoredRun], also: Sequence[str] = ()) -> dict[str, Ranking]:
    """Return a ranking for each headline metric, and for those named in `also`.

    Within a metric, the tests of all pairs are corrected by Holm's method.
    """
    for run in runs:
        if run.summary.grader != runs[0].summary.grader and run.summary.track == runs[0].summary.track:
            raise SetupError(f"{runs[0].path} and {run.path} had different graders. Use `clinicare regrade` first.")
        run.require_complete()
    results = _shared(runs)
    defined = {name: metric for run in runs for name, metric in run.summary.definitions.items()}
    main = [paired_comparison.ACCURACY, paired_comparison.DEFECT_FREE]
    for name in (name for name in also if name not in [*defined, *(metric.name for metric in main)]):
        raise SetupError(unknown("metric to compare", name, defined))
    added = [metric for metric in defined.values() if metric.headline or metric.name in also]
    tallies = [Baseline.tally(own, added) for own in results]
    rankings = {}
    for metric in [*main, *added]:
        alone = [found for n, own in enumerate(results) if (found := paired_comparison.change(metric, own, tallies[n]))]
        if len(alone) < len(runs):
            if metric.name in also:
                raise SetupError(f"Not all of these runs measured {metric.name}.")
            continue
        scores, tests = [each.after for each in alone], []
        sign = 1 if metric.more_is_better else -1
        for both in itertools.combinations(range(len(runs)), 2):
            better, worse = sorted(both, key=lambda n: -sign * scores[n])
            change = paired_comparison.change(metric, results[worse], tallies[better])
            outcome = (len(change.broke), len(change.fixed), min(1.0, 2 * change.p)) if change else (0, 0, 1.0)
            tests.append((better, worse, *outcome))
        corrected = statistics.holm([test[-1] for test in tests])
        contests = [Contest(*test, held) for test, held in zip(tests, corrected, strict=True)]
        rankings[metric.name] = Ranking(metric, alone[0].cases, scores, contests)
    return rankings


def _shared(runs: Sequence[StoredRun]) -> list[list[Result]]:
    """Return each run's results on the cases that all of them have, under names that all of them share."""
    keyed = [[(key, r) for r in run.results if (key := r.content)] for run in runs]
    shared = set.intersection(*({key for key, _ in own} for own in keyed))
    if not shared:
        raise SetupError("These runs share no case. Compare runs on the same track, data and seed.")
    unchecked = {key for own in keyed for key, r in own if not r.checked}
    return [
        [r.model_copy(update={"case": key, "checked": key not in unchecked}) for key, r in own if key in shared]
        for own in keyed
    ]
