"""Decides whether a run passes. The terminal, JUnit and the exit code all read the summary that this gives."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from .._errors import SetupError
from ..tracks.base import CaseInfo
from . import paired, statistics
from .baseline import Baseline, Tally
from .gates import Gate, too_few_graded
from .outcomes import Change, Comparison, GateOutcome
from .results import Result
from .summary import Header, Summary

PASSED, FAILED, INCOMPLETE = 0, 1, 2
MAX_UNGRADED = 0.05


class Criteria(BaseModel, frozen=True):
    gates: list[Gate] = []
    baseline: Baseline | None = None
    detect: float | None = None
    """The drop that the comparison must be able to catch."""
    max_ungraded: float = MAX_UNGRADED

    @classmethod
    def read(cls, gates: Iterable[str], baseline: Path | None, detect: object, max_ungraded: object) -> Self:
        if detect is not None and baseline is None:
            raise SetupError("A drop to detect needs a baseline to drop from.")
        return cls(
            gates=list(dict.fromkeys(map(Gate.read, gates))),
            baseline=Baseline.read(baseline) if baseline else None,
            detect=None if detect is None else _share("The drop to detect", detect),
            max_ungraded=MAX_UNGRADED if max_ungraded is None else _share("The most ungraded", max_ungraded),
        )

    @property
    def gated(self) -> bool:
        return bool(self.gates or self.baseline)

    def check(self, header: Header, cases: Sequence[CaseInfo]) -> None:
        """Refuses, before any case is paid for, what no outcome could satisfy."""
        for gate in self.gates:
            gate.check(sorted({case.scenario for case in cases}))
        if self.baseline:
            self._matched(header, [(case.id, case.content) for case in cases])
        if self.detect is not None:
            sizes = list(Counter({case.id: case.twin or case.id for case in cases}.values()).values())
            if (best := statistics.detectable(0, sizes, paired.OVERALL_LEVEL)) > self.detect:
                raise SetupError(
                    f"{sum(sizes)} cases are too few to detect a drop of {points(self.detect)}. Even with no noise, it"
                    f" takes about {math.ceil(sum(sizes) * best / max(self.detect, 1e-6))}. Select more cases."
                )

    def _matched(self, header: Header, cases: Iterable[tuple[str, str | None]]) -> dict[str, Tally]:
        assert self.baseline
        matched = self.baseline.match(header, cases)
        tries, graded = (sum(getattr(tally, name) for tally in matched.values()) for name in ("tries", "graded"))
        if tries and (tries - graded) / tries > self.max_ungraded:
            raise SetupError(
                f"{tries - graded} of the baseline's {tries} cases were not graded, so it would hide a drop."
                " Make it from a sound run, or raise --clinicare-max-ungraded."
            )
        return matched

    def decide(self, summary: Summary, results: Sequence[Result]) -> Summary:
        if not self.gated:
            return summary
        results = sorted(results, key=lambda r: (r.scenario, r.case, r.repeat))
        outcomes, comparison = list(faults(summary)), None
        if why := too_few_graded(results, self.max_ungraded):
            outcomes.append(GateOutcome(gate="graded", passed=False, detail=why))
        outcomes += [outcome for gate in self.gates for outcome in gate.apply(results, self.max_ungraded)]
        if self.baseline:
            matched = self._matched(summary, [(result.case, result.content) for result in results])
            agent = " ".join(filter(None, [self.baseline.header.agent, self.baseline.header.agent_version]))
            comparison = Comparison(agent=agent, changes=paired.changes(results, matched))
            outcomes += self._against_baseline(comparison.changes)
        return summary.model_copy(update={"gates": outcomes, "baseline": comparison})

    def _against_baseline(self, changes: list[Change]) -> Iterator[GateOutcome]:
        for change in (change for change in changes if change.scenario is None):
            detail, weak = _describe(change), False
            if not change.dropped:
                caught = "no drop" if change.detectable is None else f"a drop of {points(change.detectable)}"
                detail += f" These {change.cases} cases could have detected {caught}."
                # What the baseline never had cannot be lost.
                if self.detect is not None and change.before >= self.detect:
                    weak = change.detectable is None or change.detectable > self.detect
                    detail += f" That is too few for {points(self.detect)}: add cases or repeats." if weak else ""
            passed = not (change.dropped or weak)
            yield GateOutcome(
                gate=f"baseline:{change.metric}", passed=passed, value=change.after - change.before, detail=detail
            )
        if within := [change for change in changes if change.scenario]:
            dropped = [f"{c.scenario}, {c.metric}: {_describe(c)}" for c in within if c.dropped]
            yield GateOutcome(
                gate="baseline:scenarios",
                passed=not dropped,
                detail=" ".join(dropped) or "No scenario shows a significant drop by itself.",
            )


def faults(summary: Summary) -> Iterator[GateOutcome]:
    """What fails a run, whatever its figures."""
    if not summary.complete:
        lost = summary.statuses.get("infra_error")
        why = f"{lost} of {summary.cases} cases were not tested" if lost else "it did not end whole"
        yield GateOutcome(gate="complete", passed=False, detail=f"The run is incomplete: {why}.")
    if summary.other_failures:
        detail = f"Failures other than missed cases: {summary.other_failures}."
        yield GateOutcome(gate="other tests", passed=False, detail=detail)


def exit_code(summary: Summary, *, missed: bool) -> int:
    """With gates, they decide, and missed cases do not."""
    if not summary.complete:
        return INCOMPLETE
    failed = not all(gate.passed for gate in summary.gates) if summary.gates else missed
    return FAILED if failed or summary.other_failures else PASSED


def points(share: float) -> str:
    return f"{share * 100:.1f} points"


def _describe(change: Change) -> str:
    difference, low, high = (100 * each for each in (change.after - change.before, change.low, change.high))
    return (
        f"{change.before:.1%} to {change.after:.1%}: {difference:+.1f} points (95% interval {low:+.1f} to {high:+.1f}),"
        f" p = {change.p:.2g} against {change.level:.2g}; {len(change.broke)} broke, {len(change.fixed)} fixed."
    )


def _share(what: str, value: object) -> float:
    text = str(value).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = math.nan
    if not 0 <= share < 1:
        raise SetupError(f"{what} must be a share below 1, such as 0.05 or 5%, not {text!r}.")
    return share
