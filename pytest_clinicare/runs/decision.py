"""Decides whether a run passes its gates and baselines, and gives its exit code."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from .._errors import SetupError
from ..tracks.declarations import CaseInfo, Metric
from . import paired_comparison, statistics
from .baseline import Baseline, Tally
from .gates import Gate, too_few_graded
from .metrics import BUILT_IN
from .outcomes import Change, Comparison, GateOutcome
from .results import Result
from .summary import Header, Summary

PASSED, FAILED, INCOMPLETE = 0, 1, 2
MAX_UNGRADED = 0.05
_SCENARIOS_DESCRIBED = 2


class Criteria(BaseModel, frozen=True):
    """What a run must meet. Each gate and baseline comes with whether it is from the ini file alone."""

    gates: list[tuple[Gate, bool]] = []
    baselines: list[tuple[Baseline, bool]] = []
    detect: float | None = None
    """The drop that the comparison must be able to catch."""
    max_ungraded: float = MAX_UNGRADED

    @classmethod
    def read(
        cls,
        gates: Iterable[str] = (),
        baselines: Iterable[Path] = (),
        *,
        ini_gates: Iterable[str] = (),
        ini_baselines: Iterable[Path] = (),
        detect: object = None,
        max_ungraded: object = None,
    ) -> Self:
        by_gate = dict.fromkeys(map(Gate.read, ini_gates), True) | dict.fromkeys(map(Gate.read, gates), False)
        paths = {path.resolve(): (path, True) for path in ini_baselines}
        paths |= {path.resolve(): (path, False) for path in baselines}
        if detect is not None and not paths:
            raise SetupError("A drop to detect needs a baseline to drop from.")
        return cls(
            gates=list(by_gate.items()),
            baselines=[(Baseline.read(path), from_ini) for path, from_ini in paths.values()],
            detect=None if detect is None else _share("The drop to detect", detect),
            max_ungraded=MAX_UNGRADED if max_ungraded is None else _share("The most ungraded", max_ungraded),
        )

    @property
    def gated(self) -> bool:
        return bool(self.gates or self.baselines)

    def check_metrics(self, added: Mapping[str, Metric], *, may_be_recorded: bool = False) -> None:
        """Refuse a gate on a metric that the run will not have."""
        for gate, _ in self.gates:
            gate.check_metric(added, may_be_recorded=may_be_recorded)

    def check(self, header: Header, cases: Sequence[CaseInfo]) -> None:
        """Refuse, before any case is paid for, what no outcome could satisfy."""
        for gate, _ in self.gates:
            gate.check_scenario(sorted({case.scenario for case in cases}))
        for baseline, _ in self.baselines:
            self._matched(baseline, header, [(case.id, case.content) for case in cases])
        if self.detect is not None:
            distinct = {case.id: case.twin or case.id for case in cases}
            unchanged = statistics.clusters((cluster, 0) for cluster in distinct.values())
            if (best := statistics.detectable(unchanged, paired_comparison.OVERALL_LEVEL)) > self.detect:
                raise SetupError(
                    f"{len(distinct)} cases are too few to detect a drop of {points(self.detect)}. Even with no noise,"
                    f" it takes about {math.ceil(len(distinct) * best / max(self.detect, 1e-6))}. Select more cases."
                )

    def _matched(self, baseline: Baseline, header: Header, cases: Iterable[tuple[str, str | None]]) -> dict[str, Tally]:
        matched = baseline.match(header, cases)
        tries, graded = (sum(getattr(tally, name) for tally in matched.values()) for name in ("tries", "graded"))
        if tries and (tries - graded) / tries > self.max_ungraded:
            raise SetupError(
                f"{tries - graded} of the baseline's {tries} attempts were not graded, so it would hide a drop."
                " Make it from a sound run, or raise --clinicare-max-ungraded."
            )
        return matched

    def decide(self, summary: Summary, results: Sequence[Result], first_baseline: int = 1) -> Summary:
        """Return the summary with the outcome of every gate and baseline."""
        if not self.gated:
            return summary
        results = sorted(results, key=lambda r: (r.scenario, r.case, r.repeat))
        outcomes, comparisons = list(faults(summary)), []
        if why := too_few_graded(results, self.max_ungraded):
            outcomes.append(GateOutcome(gate="graded", passed=False, detail=why))
        for gate, from_ini in self.gates:
            applied = gate.apply(results, summary, self.max_ungraded)
            outcomes += [_in_context(outcome, summary, from_ini) for outcome in applied]
        for number, (baseline, from_ini) in enumerate(self.baselines, first_baseline):
            matched = self._matched(baseline, summary, [(result.case, result.content) for result in results])
            agent = " ".join(filter(None, [baseline.header.agent, baseline.header.agent_version]))
            name = f"baseline{number if number > 1 else ''}"
            earlier = {metric.name: metric for metric in baseline.header.metric_definitions}
            added = [metric for metric in (earlier | summary.definitions).values() if metric.headline]
            shared = [metric for metric in added if _has(metric, earlier, matched)]
            changes = paired_comparison.changes(results, matched, shared)
            new = [metric.name for metric in added if metric not in shared and metric.name in summary.definitions]
            comparisons.append(Comparison(agent=agent, changes=changes, not_compared=new))
            lost = [metric for metric in shared if all(change.metric != metric.name for change in changes)]
            applied = itertools.chain(
                _other_goal(name, matched, results),
                self._against_baseline(name, changes, summary),
                _not_measured(name, lost),
            )
            outcomes += [_in_context(outcome, summary, from_ini) for outcome in applied]
        first = comparisons[0] if comparisons else None
        return summary.model_copy(update={"gates": outcomes, "baseline": first, "other_baselines": comparisons[1:]})

    def _against_baseline(self, name: str, changes: list[Change], summary: Summary) -> Iterator[GateOutcome]:
        for change in (change for change in changes if change.scenario is None):
            detail, weak = _describe(change), False
            if needed := change.cases_to_settle:
                repeats = math.ceil(needed / change.cases * summary.attempts / summary.cases)
                detail += (
                    f" That is too large to pass, and not significant. About {needed} cases would settle it;"
                    f" so would {repeats} repeats in both runs, if it is chance."
                )
            elif not change.dropped and change.is_share:
                caught = "no drop" if change.detectable is None else f"a drop of {points(change.detectable)}"
                detail += f" These cases could have detected {caught}."
                # What the baseline never had cannot be lost.
                if self.detect is not None and change.before >= self.detect and change.metric in BUILT_IN:
                    weak = change.detectable is None or change.detectable > self.detect
                    detail += f" That is too few for {points(self.detect)}: add cases or repeats." if weak else ""
            yield GateOutcome(
                gate=f"{name}:{change.metric}",
                passed=not (change.dropped or weak or needed),
                undecided=bool(needed),
                value=change.after - change.before,
                cases=change.cases,
                detail=detail,
            )
        if within := [change for change in changes if change.scenario]:
            by_scenario = {change.scenario: change for change in reversed(within) if change.dropped}
            worst = sorted(by_scenario.values(), key=lambda change: (change.p, change.scenario))
            dropped = [f"{c.scenario}, {c.metric}: {_describe(c)}" for c in worst[:_SCENARIOS_DESCRIBED]]
            if others := [str(change.scenario) for change in worst[_SCENARIOS_DESCRIBED:]]:
                dropped.append(f"These dropped too: {', '.join(others)}.")
            yield GateOutcome(
                gate=f"{name}:scenarios",
                passed=not dropped,
                cases=summary.cases,
                detail=" ".join(dropped) or "No scenario shows a significant drop by itself.",
            )


def _has(metric: Metric, defined: Mapping[str, Metric], tallies: Mapping[str, Tally]) -> bool:
    """Return whether a baseline has the metric for any of these cases. One of format 1 defines none."""
    if metric.kind == "defect":
        return bool(defined)
    return any(metric.name in tally.scores for tally in tallies.values())


def _other_goal(baseline: str, tallies: Mapping[str, Tally], results: Sequence[Result]) -> Iterator[GateOutcome]:
    """Fail the comparison if the agent saw the route in one of the two runs, and not in the other."""
    goals = [{tally.goal, tallies[case].goal} for case, tally in Baseline.tally(results).items()]
    if differing := goals.count({"intent", "step"}):
        detail = (
            f"On {differing} cases, the agent read task.form before it committed in only one of the two runs."
            " Stop it from doing so, or run both with --clinicare-goal=step."
        )
        yield GateOutcome(gate=f"{baseline}:goal", passed=False, detail=detail)


def _not_measured(baseline: str, metrics: Iterable[Metric]) -> Iterator[GateOutcome]:
    for metric in metrics:
        detail = f"The baseline has {metric.name}, and this run did not measure it. Record it, or make a new baseline."
        yield GateOutcome(gate=f"{baseline}:{metric.name}", passed=False, detail=detail)


def _in_context(outcome: GateOutcome, summary: Summary, from_ini: bool) -> GateOutcome:
    """Make the outcome undecided if this run cannot settle it. A pass says how much of the suite it covers."""
    if not summary.complete:
        why = "The run is incomplete."
    elif not outcome.passed:
        return outcome
    elif summary.chosen_by_outcome:
        why = "Earlier outcomes chose the cases (--lf or --sw), so no gate can pass."
    elif summary.narrowed and from_ini:
        why = "A gate in the ini file needs every case, and pytest left some out (-k, -m or --deselect)."
    elif from_ini and summary.selection and summary.selection.left_out:
        why = f"A gate in the ini file needs every case. {summary.selection.left_out}"
    else:
        return outcome.model_copy(update={"detail": f"{outcome.detail} On {summary.coverage(outcome.cases)}."})
    return outcome.model_copy(update={"passed": False, "undecided": True, "detail": f"{outcome.detail} {why}"})


def with_earlier_gates(summary: Summary, earlier: Summary, *, new_allowance: bool) -> Summary:
    """Add the outcomes that a whole run already had. A failure is decided again only under a new `max_ungraded`."""
    decided_again = {gate.gate for gate in summary.gates} | ({"graded"} if summary.gates else set())
    kept = [g for g in earlier.gates if g.gate not in decided_again or (g.state == "fail" and not new_allowance)]
    gates = [*kept, *(gate for gate in summary.gates if all(gate.gate != each.gate for each in kept))]
    first, *others = [*earlier.comparisons, *summary.comparisons] or [None]  # type: ignore[list-item]
    return summary.model_copy(update={"gates": gates, "baseline": first, "other_baselines": others})


def faults(summary: Summary) -> Iterator[GateOutcome]:
    """Yield what fails a run, whatever its figures."""
    if not summary.complete:
        lost = summary.statuses.get("infra_error")
        why = f"{summary.of_attempts(lost)} were not tested" if lost else "it did not end whole"
        yield GateOutcome(gate="complete", passed=False, detail=f"The run is incomplete: {why}.")
    if summary.other_failures:
        detail = f"Failures other than missed cases: {summary.other_failures}."
        yield GateOutcome(gate="other tests", passed=False, detail=detail)


def exit_code(summary: Summary, *, missed: bool) -> int:
    """Return the exit code. With gates, they decide, and missed cases do not."""
    if not summary.complete:
        return INCOMPLETE
    states = {gate.state for gate in summary.gates}
    if "fail" in states or summary.other_failures or (missed and not states):
        return FAILED
    return INCOMPLETE if "undecided" in states else PASSED


def points(share: float) -> str:
    return f"{share * 100:.1f} points"


def _describe(change: Change) -> str:
    difference, low, high = map(change.format_difference, (change.after - change.before, change.low, change.high))
    return (
        f"{change.format(change.before)} to {change.format(change.after)}: {difference}{' points' * change.is_share}"
        f" (95% interval {low} to {high}),"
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
