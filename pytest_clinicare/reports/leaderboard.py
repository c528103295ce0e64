"""Writes the output of `clinicare compare`."""

from __future__ import annotations

from collections.abc import Sequence

from tabulate import tabulate

from .._text import clip, printable
from ..runs.leaderboard import LEVEL, Ranking
from ..runs.reader import StoredRun
from .wording import format_score, goal

_TITLES = {"accuracy": "Accuracy", "defect_free_accuracy": "Defect-free"}


def leaderboard(runs: Sequence[StoredRun], rankings: dict[str, Ranking]) -> str:
    def agent(run: StoredRun) -> str:
        return clip(" ".join(printable(f"{run.summary.agent} {run.summary.agent_version or ''}").split()), 50)

    order = sorted(range(len(runs)), key=lambda n: [ranking.rank(n) for ranking in rankings.values()])
    rows = [
        [
            runs[n].path,
            agent(runs[n]),
            *(cell for r in rankings.values() for cell in (format_score(r.metric, r.scores[n]), r.rank(n))),
        ]
        for n in order
    ]
    headers = ["Run", "Agent", *(title for metric in rankings for title in (_TITLES.get(metric, metric), "Rank"))]
    parts = [
        f"On the {rankings['accuracy'].cases} cases that these runs share",
        tabulate(rows, headers, disable_numparse=True),
    ]
    for metric, ranking in rankings.items():
        contests = [
            [runs[c.better].path, runs[c.worse].path, c.wins, c.losses, f"{c.p:.2g}", f"{c.corrected:.2g}"]
            + (["better"] if c.corrected <= LEVEL else ["no clear difference"])
            for c in sorted(ranking.contests, key=lambda c: (order.index(c.better), order.index(c.worse)))
        ]
        headers = [_TITLES.get(metric, metric), "Against", "Wins", "Losses", "p", "Corrected", ""]
        parts.append(tabulate(contests, headers, disable_numparse=True))
    parts.append(
        f"The baseline gate's test, on pairs of twins, made two-sided and held to {LEVEL:g} after Holm's correction."
    )
    if len({tuple(sorted(run.summary.goals)) for run in runs}) > 1:
        goals = "; ".join(f"{run.path}{goal(run.summary)}" for run in runs)
        parts.append(f"These runs were asked in different ways, so this shows the gap between goals: {goals}.")
    if len({run.summary.hashes.get("policies") for run in runs}) > 1:
        parts.append("These runs did not all have the same policies.")
    return printable("\n\n".join(parts))
