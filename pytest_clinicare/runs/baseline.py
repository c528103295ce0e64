"""Defines a baseline: each case's pass counts and scores, saved for regression checks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel

from .._errors import SetupError
from ..tracks.declarations import Metric
from . import migrations, scores
from .json_files import parse, read_text, validated
from .metrics import grouped
from .reader import StoredRun, read_run
from .results import Result
from .summary import Header

FORMAT = 2
"""Format 1 has no scores, and reads as it is."""
_AGAIN = "Make the baseline again, by running its agent as this run is set up."


class Tally(NamedTuple):
    """The counts for one case, over its repeats."""

    content: str | None
    tries: int
    graded: int
    correct: int
    defect_free: int
    scores: dict[str, float] = {}  # noqa: RUF012
    """The mean of each score, and the share of the tries that had each defect."""
    goal: str | None = None
    """The goal of its graded tries: step if any of them saw the route."""

    def score(self, metric: Metric) -> float | None:
        """Return the case's value of a metric, or None if it has none. An ungraded try has every defect."""
        if metric.kind != "defect":
            return self.scores.get(metric.name)
        return float(
            f"{(round(self.scores.get(metric.name, 0) * self.tries) + self.tries - self.graded) / self.tries:.9g}"
        )


class Baseline(BaseModel, frozen=True):
    format: int = FORMAT
    header: Header
    cases: dict[str, Tally]

    @classmethod
    def of(cls, run: StoredRun) -> Self:
        run.require_complete()
        if run.summary.chosen_by_outcome:
            raise SetupError(f"Earlier outcomes chose the cases of {run.path} (--lf or --sw), so it is no baseline.")
        return cls(header=run.header, cases=cls.tally(run.results, run.summary.metric_definitions))

    @staticmethod
    def tally(results: Sequence[Result], metrics: Iterable[Metric] = ()) -> dict[str, Tally]:
        """Count the outcomes of each case."""
        means = {metric.name: scores.case_means(metric, results) for metric in metrics if metric.kind != "defect"}

        def own_scores(tries: list[Result]) -> dict[str, float]:
            defects = Counter(name for each in tries if each.graded for name in sorted({d.id for d in each.defects}))
            shares = {name: round(count / len(tries), 6) for name, count in defects.items()}
            return shares | {name: own[tries[0].case] for name, own in means.items() if tries[0].case in own}

        return {
            tries[0].case: Tally(
                tries[0].content,
                len(tries),
                sum(each.graded for each in tries),
                sum(each.correct for each in tries),
                sum(each.defect_free for each in tries),
                own_scores(tries),
                max((each.goal for each in tries if each.graded and each.goal), default=None),
            )
            for tries in grouped(results, lambda result: result.case)
        }

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a run folder, or the file that `dump` writes."""
        if path.is_dir() or path.name in ("summary.json", "results.jsonl"):
            return cls.of(read_run(path if path.is_dir() else path.parent))
        if not path.exists():
            raise SetupError(f"There is no baseline at {path}. Give a run folder, or a file from `clinicare baseline`.")
        return validated(cls, migrations.baseline(parse(read_text(path), path, FORMAT)), path)

    def dump(self) -> str:
        """Return the text of the file. It has a case to a line, so that a new baseline reads as a diff."""
        head, _, cases = self.model_dump_json(ensure_ascii=True).rpartition('"cases":{')
        return f'{head}\n"cases":{{\n' + cases.replace("],", "],\n") + "\n"

    def match(self, header: Header, cases: Iterable[tuple[str, str | None]]) -> dict[str, Tally]:
        """Return the baseline's outcome for each of a run's cases, which are given by id and content."""
        self._check_header(header)
        by_content = {tally.content: tally for tally in self.cases.values() if tally.content}
        matched, unmatched = {}, {}
        for case, content in cases:
            if tally := by_content.get(content or ""):
                matched[case] = tally
            else:
                unmatched[case] = content
        if unmatched:
            raise SetupError(f"The baseline does not fit this run: {self._misfit(unmatched)}")
        return matched

    def _check_header(self, header: Header) -> None:
        own, why = self.header, None
        if own.track != header.track:
            why = f"it is of the {own.track} track. {_AGAIN}"
        elif own.seed != header.seed:
            data = ["real data" if each.seed is None else f"seed {each.seed}" for each in (own, header)]
            why = f"the data changed, from {data[0]} to {data[1]}. Run on {data[0]}, or make the baseline again."
        elif own.salt != header.salt:
            why = "the salt of the case ids changed. Set CLINICARE_SALT to the one that the baseline was made with."
        elif own.grader != header.grader:
            why = (
                f"the grader changed, from version {own.grader} to {header.grader}."
                f" {_AGAIN} If its cases have not changed, this is enough: clinicare regrade RUN --out NEW"
            )
        elif bool(own.hashes.get("policies")) != bool(header.hashes.get("policies")):
            why = f"one of the two ran with --clinicare-no-policy. {_AGAIN}"
        elif (goal := own.settings.get("goal")) != header.settings.get("goal"):
            why = f"it asked with --clinicare-goal={goal}. Use that goal, or make the baseline again."
        if why:
            raise SetupError(f"The baseline does not fit this run: {why}")

    def _misfit(self, unmatched: dict[str, str | None]) -> str:
        case, content = next(iter(unmatched.items()))
        which = f"{len(unmatched)} of this run's cases, such as {case}"
        if case not in self.cases:
            return f"it lacks {which}. Select only cases that it has, or make the baseline from a fuller run."
        old = str(self.cases[case].content)
        changed = (
            "data" if old.partition("-")[0] != str(content).partition("-")[0] else "question, policy, rule or label"
        )
        return f"the {changed} changed for {which}. {_AGAIN}"
