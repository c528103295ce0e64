"""Per-case pass counts, saved for regression checks."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel

from .._errors import SetupError
from .metrics import grouped
from .results import FORMAT, Result
from .stored import StoredRun, parse, read_run, read_text, validated
from .summary import Header

_AGAIN = "Make the baseline again, by running its agent as this run is set up."


class Tally(NamedTuple):
    """The counts for one case, over its repeats."""

    content: str | None
    tries: int
    graded: int
    correct: int
    defect_free: int


class Baseline(BaseModel, frozen=True):
    format: int = FORMAT
    header: Header
    cases: dict[str, Tally]

    @classmethod
    def of(cls, run: StoredRun) -> Self:
        run.require_complete()
        if run.summary.chosen_by_outcome:
            raise SetupError(f"Earlier outcomes chose the cases of {run.path} (--lf or --sw), so it is no baseline.")
        return cls(header=run.header, cases=cls.tally(run.results))

    @staticmethod
    def tally(results: Iterable[Result]) -> dict[str, Tally]:
        """Count the outcomes of each case."""
        return {
            tries[0].case: Tally(
                tries[0].content,
                len(tries),
                sum(each.graded for each in tries),
                sum(each.correct for each in tries),
                sum(each.defect_free for each in tries),
            )
            for tries in grouped(results, lambda result: result.case)
        }

    @classmethod
    def read(cls, path: Path) -> Self:
        """From a run folder, or from the file that `dump` writes."""
        if path.is_dir() or path.name in ("summary.json", "results.jsonl"):
            return cls.of(read_run(path if path.is_dir() else path.parent))
        if not path.exists():
            raise SetupError(f"There is no baseline at {path}. Give a run folder, or a file from `clinicare baseline`.")
        return validated(cls, parse(read_text(path), str(path)), str(path))

    def dump(self) -> str:
        """A case to a line, so that a new baseline reads as a diff."""
        head, _, cases = self.model_dump_json(ensure_ascii=True).rpartition('"cases":{')
        return f'{head}\n"cases":{{\n' + cases.replace("],", "],\n") + "\n"

    def match(self, header: Header, cases: Iterable[tuple[str, str | None]]) -> dict[str, Tally]:
        """The baseline's outcome for each of a run's cases, which are given by id and content."""
        self._check_header(header)
        by_content = {tally.content: tally for tally in self.cases.values() if tally.content}
        # A run that records no contents can still be paired, where its hashes vouch for all the cases at once.
        same = all(self.header.hashes.get(name) == header.hashes.get(name) for name in ("data", "cases"))
        matched, unmatched = {}, {}
        for case, content in cases:
            if tally := by_content.get(content) if content and by_content else same and self.cases.get(case):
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
        elif own.hashes.get("policies") != header.hashes.get("policies"):
            why = f"the policies changed, or one of the two ran with --clinicare-no-policy. {_AGAIN}"
        elif own.grader != header.grader:
            why = (
                f"the grader changed, from version {own.grader} to {header.grader}."
                " Grade the older run again, with: clinicare regrade RUN --out NEW"
            )
        if why:
            raise SetupError(f"The baseline does not fit this run: {why}")

    def _misfit(self, unmatched: dict[str, str | None]) -> str:
        case, content = next(iter(unmatched.items()))
        which = f"{len(unmatched)} of this run's cases, such as {case}"
        if case not in self.cases:
            return f"it lacks {which}. Select only cases that it has, or make the baseline from a fuller run."
        old = self.cases[case].content
        if not old or not content:
            return f"the data or the selection of cases changed. {_AGAIN}"
        changed = "data" if old.partition("-")[0] != content.partition("-")[0] else "question, rule or label"
        return f"the {changed} changed for {which}. {_AGAIN}"
