"""Defines summary.json, and computes it from a run's results. The terminal, JUnit and the exit code all read it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel, Field

from ..sandbox.usage import Usage
from ..tracks.declarations import Metric
from . import scores
from .metrics import Bin, Measurement, calibration, count_cases, grouped, measure, of_group, total_seconds, total_usage
from .outcomes import Comparison, GateOutcome
from .results import Result

SUMMARY_FORMAT = 3
NO_VERDICT = "none"


class Shard(BaseModel, frozen=True):
    index: int
    """From 1."""
    of: int
    own: int
    total: int
    """Attempts in this shard, and in all of them together."""
    gates: list[str] = []
    ini_gates: list[str] = []
    baselines: int = 0
    has_ini_baseline: bool = False
    detect: float | None = None
    max_ungraded: float | None = None
    """These were asked for, and wait for the merge."""


class Selection(BaseModel, frozen=True):
    """The number of cases that a run was asked for, beside that of the whole suite."""

    suite_cases: int
    """The number of cases in the whole suite."""
    asked_cases: int
    """The number that the plugin's own options left, before pytest's -k, -m and the like."""
    by_outcome: bool = False
    """Whether pytest was told to choose tests by their earlier outcomes, with --lf or --sw."""
    left_out: str | None = Field(default=None, exclude_if=lambda text: text is None)
    """Which cases were asked for and could not run on that machine, and how to add them."""


class Header(BaseModel, frozen=True):
    """The part of a summary that says what was run: the track, agent, settings and data."""

    track: str
    agent: str
    agent_version: str | None
    suite_version: str
    seed: int | None
    """None on real data."""
    settings: dict[str, Any]
    hashes: dict[str, str | None]
    """Of the data, the cases and the policies."""
    labels: dict[str, str]
    """Each possible answer and how to print it. It is empty if an answer is no choice among a few."""
    can_abstain: bool = True
    metric_definitions: list[Metric] = []
    """The metrics that the track and the user declared. A summary adds those that were recorded undeclared."""
    grader: int
    """Goes up when the same trace could get another grade."""
    shard: Shard | None = None
    salt: str | None = None
    """On restricted data, a hash by which two runs can tell that they used the same one."""
    confinement: str | None = None
    """For a `cmd:` agent, what kept it from the gold: a method's name, or "none". None for any other agent."""
    selection: Selection | None = None
    """None in a run of format 1."""


class Summary(Header, frozen=True):
    format: int = SUMMARY_FORMAT
    cases: int
    """Distinct cases."""
    attempts: int
    """Cases with their repeats: the lines of results.jsonl."""
    complete: bool
    gates: list[GateOutcome] = []
    """Empty unless a gate or a baseline was given."""
    baseline: Comparison | None = None
    other_baselines: list[Comparison] = []
    other_failures: int = 0
    """The user's own tests that failed, and errors in fixtures or collection."""
    label_sources: dict[str, int]
    statuses: dict[str, int]
    goals: dict[str, int] = {}
    """How many attempts were made under each goal. An agent can see the route in a run that asked for intent."""
    metrics: dict[str, Measurement]
    confusion: dict[str, dict[str, int]]
    """Counts by expected verdict, then by the verdict given."""
    scenarios: dict[str, dict[str, Measurement]]
    tags: dict[str, dict[str, dict[str, Measurement]]]
    """The same figures by kind of tag, then by tag."""
    defects: dict[str, int]
    """How many cases had each."""
    misses: dict[str, int] = {}
    """How many wrong answers were of each kind."""
    calibration: list[Bin] = []
    seconds: float | None = Field(None, exclude=True)
    """The agent's, over all cases. It is not stored, so that the same answers always give the same file."""
    usage: Usage | None = None
    """Of the cases in the results. None if the agent reported none."""
    lost_usage: Usage | None = None
    """Of tries that ended as an `infra_error`, and were run again."""

    @property
    def header(self) -> Header:
        return Header(**{name: getattr(self, name) for name in Header.model_fields})

    @property
    def definitions(self) -> dict[str, Metric]:
        return {metric.name: metric for metric in self.metric_definitions}

    @property
    def comparisons(self) -> list[Comparison]:
        return [self.baseline, *self.other_baselines] if self.baseline else []

    @property
    def narrowed(self) -> bool:
        """Whether the run lacks cases or repeats that the plugin's own options asked for."""
        asked = self.selection.asked_cases if self.selection else 0
        return self.cases < asked or self.attempts < asked * self.settings.get("repeats", 1)

    @property
    def chosen_by_outcome(self) -> bool:
        return self.narrowed and self.selection is not None and self.selection.by_outcome

    def coverage(self, cases: int | None = None) -> str:
        """Return words such as "30 of the suite's 750 cases", by default for all the cases of the run."""
        whole = f" of the suite's {self.selection.suite_cases}" if self.selection else ""
        return f"{self.cases if cases is None else cases}{whole} cases"

    def of_attempts(self, count: int) -> str:
        """Return words such as "3 of 30 cases", or "3 of 60 attempts" in a run with repeats."""
        return f"{count} of {self.attempts} {'cases' if self.attempts == self.cases else 'attempts'}"


def _by_tag(results: Sequence[Result], added: Iterable[Metric]) -> dict[str, dict[str, dict[str, Measurement]]]:
    groups: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        for kind, tags in result.tags.items():
            for tag in tags:
                groups[kind][tag].append(result)
    wanted = [metric for metric in added if metric.by_tag]

    def measured(own: Sequence[Result]) -> dict[str, Measurement]:
        return of_group(own) | {metric.name: scores.measure(metric, own) for metric in wanted}

    return {kind: {tag: measured(tagged[tag]) for tag in sorted(tagged)} for kind, tagged in groups.items()}


def summarise(header: Header, results: Sequence[Result], *, finished: bool) -> Summary:
    results = sorted(results, key=lambda r: (r.scenario, r.case, r.repeat))
    pairs = Counter((r.expected, r.verdict or NO_VERDICT) for r in results)
    defects = Counter(name for r in results for name in sorted({defect.id for defect in r.defects}))
    added = scores.definitions(header.metric_definitions, results)
    # A track may declare dozens of rare defects. Any can be gated, and those with no meaning are listed if they occur.
    listed = [
        metric
        for metric in added.values()
        if metric.kind != "defect" or metric.meaning or metric.headline or metric.name in defects
    ]
    return Summary(
        **dict(header.model_copy(update={"metric_definitions": list(added.values())})),
        cases=count_cases(results),
        attempts=len(results),
        complete=finished and bool(results) and all(r.status != "infra_error" for r in results),
        label_sources=Counter(r.label for r in results),
        goals=Counter(r.goal for r in results if r.goal),
        statuses=Counter(r.status for r in results),
        metrics=measure(results, header.labels) | {metric.name: scores.measure(metric, results) for metric in listed},
        confusion={
            expected: {given: pairs[expected, given] for given in [*header.labels, NO_VERDICT]}
            for expected in header.labels
        },
        scenarios={group[0].scenario: of_group(group) for group in grouped(results, lambda r: r.scenario)},
        tags=_by_tag(results, added.values()),
        defects=dict(defects.most_common()),
        misses=dict(Counter(r.miss for r in results if r.miss).most_common()),
        calibration=calibration(results),
        seconds=total_seconds(results),
        usage=total_usage(results),
    )
