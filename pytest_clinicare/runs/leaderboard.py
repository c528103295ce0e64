"""Ranks runs on the cases that they share."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from .._errors import SetupError
from . import statistics
from .baseline import Baseline, Tally
from .paired import METRICS
from .stored import StoredRun

LEVEL = 0.05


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
    """By metric. The tests of every pair on both metrics are corrected together, by Holm's method."""
    for run in runs:
        if run.summary.grader != runs[0].summary.grader and run.summary.track == runs[0].summary.track:
            raise SetupError(f"{runs[0].path} and {run.path} had different graders. Use `clinicare regrade` first.")
    tallies, checked = _shared(runs)
    outcomes = {
        metric: [[Fraction(getattr(own[key], name), own[key].tries) for key in keys] for own in tallies]
        for metric, name in METRICS.items()
        if (keys := [key for key in tallies[0] if name == "correct" or key in checked])
    }
    pairs = []
    for metric, rows in outcomes.items():
        for both in itertools.combinations(range(len(runs)), 2):
            better, worse = both if sum(rows[both[0]]) >= sum(rows[both[1]]) else both[::-1]
            gaps = [a - b for a, b in zip(rows[better], rows[worse], strict=True)]
            counts = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
            pairs.append((metric, (better, worse, *counts), statistics.two_sided(gaps)))
    corrected = statistics.holm([p for _, _, p in pairs])
    return {
        metric: Ranking(
            len(rows[0]),
            [float(sum(row) / len(row)) for row in rows],
            [Contest(*who, p, held) for (own, who, p), held in zip(pairs, corrected, strict=True) if own == metric],
        )
        for metric, rows in outcomes.items()
    }


def _shared(runs: Sequence[StoredRun]) -> tuple[list[dict[str, Tally]], set[str]]:
    """Each run's outcomes on the shared cases, and which of those could be checked for defects."""
    by_id = len({(run.summary.hashes.get("data"), run.summary.hashes.get("cases")) for run in runs}) == 1
    keyed = [
        {key: tally for case, tally in Baseline.of(run).cases.items() if (key := case if by_id else tally.content)}
        for run in runs
    ]
    shared = sorted(set.intersection(*map(set, keyed)))
    if not shared:
        raise SetupError("These runs share no case. Compare runs on the same track, data and seed.")
    checked = {result.case if by_id else str(result.content) for result in runs[0].results if result.checked}
    return [{key: own[key] for key in shared} for own in keyed], checked
