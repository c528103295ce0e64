"""Ranks runs on the cases that they share."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from .._errors import SetupError
from . import paired, statistics
from .baseline import Baseline
from .results import Result
from .stored import StoredRun

LEVEL = 2 * paired.OVERALL_LEVEL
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
    cases: int
    scores: list[float]
    contests: list[Contest]

    def rank(self, run: int) -> int:
        return 1 + sum(score > self.scores[run] for score in self.scores)


def rank(runs: Sequence[StoredRun]) -> dict[str, Ranking]:
    """Return a ranking for each metric. Within a metric, the tests of all pairs are corrected by Holm's method."""
    for run in runs:
        if run.summary.grader != runs[0].summary.grader and run.summary.track == runs[0].summary.track:
            raise SetupError(f"{runs[0].path} and {run.path} had different graders. Use `clinicare regrade` first.")
        run.require_complete()
    results = _shared(runs)
    tallies = [Baseline.tally(own) for own in results]
    rankings = {}
    for metric in paired.METRICS:
        alone = [found for n, own in enumerate(results) if (found := paired.change(metric, own, tallies[n]))]
        if not alone:
            continue
        scores, tests = [each.after for each in alone], []
        for both in itertools.combinations(range(len(runs)), 2):
            better, worse = sorted(both, key=lambda n: -scores[n])
            change = paired.change(metric, results[worse], tallies[better])
            assert change
            tests.append((better, worse, len(change.broke), len(change.fixed), min(1.0, 2 * change.p)))
        corrected = statistics.holm([test[-1] for test in tests])
        contests = [Contest(*test, held) for test, held in zip(tests, corrected, strict=True)]
        rankings[metric] = Ranking(alone[0].cases, scores, contests)
    return rankings


def _shared(runs: Sequence[StoredRun]) -> list[list[Result]]:
    """Return each run's results on the cases that all of them have, under names that all of them share."""
    by_id = len({(run.summary.hashes.get("data"), run.summary.hashes.get("cases")) for run in runs}) == 1
    keyed = [[(key, r) for r in run.results if (key := r.case if by_id else r.content)] for run in runs]
    shared = set.intersection(*({key for key, _ in own} for own in keyed))
    if not shared:
        raise SetupError("These runs share no case. Compare runs on the same track, data and seed.")
    unchecked = {key for own in keyed for key, r in own if not r.checked}
    return [
        [r.model_copy(update={"case": key, "checked": key not in unchecked}) for key, r in own if key in shared]
        for own in keyed
    ]
