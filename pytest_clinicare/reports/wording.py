"""The titles, phrases and number formats that the reports share."""

from __future__ import annotations

from collections import Counter
from typing import Literal, NamedTuple

from .._text import format_number
from ..runs.decision import faults
from ..runs.metrics import Measurement
from ..runs.outcomes import Change, Comparison
from ..runs.results import Result
from ..runs.summary import Summary
from ..tracks.case_view import FindingStatus, MarkKind
from ..tracks.declarations import Metric

UNCONFINED = "The agent's command was not confined, so it could have read the right answers."
Outcome = Literal["wrong", "defective", "unanswered", "untested", "unchecked", "sound"]
OUTCOMES: dict[Outcome, str] = {
    "wrong": "Wrong answer",
    "defective": "Right, with defects",
    "unanswered": "No answer",
    "untested": "Not tested",
    "unchecked": "Right, evidence not checked",
    "sound": "Right, no defect",
}
GATE_STATES = {"pass": "Passed", "fail": "Failed", "undecided": "Undecided"}
STATUSES = {
    "no_answer": "The agent gave no answer that could be read",
    "limit": "The agent ran into a limit",
    "agent_error": "The agent crashed",
    "infra_error": "The case was not tested, through no fault of the agent's",
}
FINDINGS: dict[FindingStatus, str] = {
    "right": "Right",
    "wrong": "Wrong",
    "unsupported": "Right, but unproven",
    "unreported": "Not reported",
    "unretrieved": "Never looked up",
    "unchecked": "Not graded",
}
MARKS: dict[MarkKind, str] = {
    "cited": "the agent relied on it",
    "evidence": "it bears out a finding",
    "missed": "evidence that the agent should have used",
    "decoy": "it looks like evidence, and is not",
}
_SHARES = {
    "accuracy": ("Accuracy", "Right answer"),
    "defect_free_accuracy": ("Defect-free accuracy", "Right answer, soundly reached"),
    "defect_gap": ("Gap", "Right answer, with a defect"),
    "abstention_rate": ("Abstention rate", "Abstained"),
    "over_commitment": ("Over-commitment", "Committed where it should abstain"),
    "over_abstention": ("Over-abstention", "Abstained where it should commit"),
    "twin_accuracy": ("Twin accuracy", "Both cases of a pair right"),
    "pass_at_k": ("pass@k", "Right in at least one repeat"),
    "pass_hat_k": ("pass^k", "Right in every repeat"),
}
_AMOUNTS = {
    "macro_f1": ("Macro F1", "Each answer weighs the same; 1 is best", ".3f"),
    "ece": ("Calibration error", "Confidence against accuracy; 0 is best", ".3f"),
    "calls_per_case": ("Tool calls", "For a case", ",.1f"),
    "seconds_per_case": ("Seconds", "For a case", ",.2f"),
    "tokens_per_case": ("Tokens", "For a case", ",.0f"),
    "cost": ("Cost", "In all", ",.4f"),
}


class Figure(NamedTuple):
    name: str
    title: str
    meaning: str
    value: str | None
    """None if it was not measured."""
    interval: str = ""
    n: int | None = None


def percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def format_score(metric: Metric, value: float | None) -> str:
    return format_number(value) if metric.kind == "number" and value is not None else percent(value)


def applies(summary: Summary, metric: str) -> bool:
    """Return False for a metric of abstention on a track that has none."""
    return summary.can_abstain or metric not in ("abstention_rate", "over_commitment", "over_abstention")


def scores(summary: Summary) -> list[Metric]:
    """Return the track's and the user's metrics that a scorecard lists. A defect is listed only if it is a headline."""
    return [m for m in summary.metric_definitions if m.name in summary.metrics and (m.kind != "defect" or m.headline)]


def attempt_scores(summary: Summary, result: Result) -> str:
    """Return one attempt's scores as a line of text."""
    shown = []
    for name, value in result.scores.items():
        if value is not None and (metric := summary.definitions.get(name)):
            text = ("yes" if value else "no") if metric.kind == "rate" else format_score(metric, value)
            shown.append(f"{name} {text}")
    return ", ".join(shown)


def figures(summary: Summary) -> list[Figure]:
    found = []
    seconds = Measurement(value=summary.seconds and summary.seconds / summary.attempts)
    shares = {name: (*words, ".1%") for name, words in _SHARES.items() if applies(summary, name)}
    added = {m.name: (spaced(m.name), m.meaning, "") for m in scores(summary)}
    for name, (title, meaning, spec) in (shares | added | _AMOUNTS).items():
        metric = seconds if name == "seconds_per_case" else summary.metrics.get(name)
        if metric is None or metric.value is None:
            found.append(Figure(name, title, meaning, None))
        else:
            interval = "" if metric.low is None else f"{percent(metric.low)} to {percent(metric.high)}"
            text = format(metric.value, spec) if spec else format_score(summary.definitions[name], metric.value)
            found.append(Figure(name, title, meaning, text, interval, metric.n))
    return found


def outcome(result: Result) -> Outcome:
    if result.status != "graded":
        return "untested" if result.status == "infra_error" else "unanswered"
    if not result.correct:
        return "wrong"
    return "defective" if result.defects else "sound" if result.checked else "unchecked"


def spaced(name: str) -> str:
    text = name.replace("sql_", "SQL_").replace("_", " ")
    return text[:1].upper() + text[1:]


def defect_title(summary: Summary, defect: str) -> str:
    return next((m.meaning for m in summary.metric_definitions if m.name == defect and m.meaning), spaced(defect))


def metric_title(metric: str) -> str:
    return _SHARES[metric][0] if metric in _SHARES else spaced(metric)


def agent(summary: Summary) -> str:
    return " ".join(filter(None, [summary.agent, summary.agent_version]))


def scope(summary: Summary, results: list[Result]) -> str:
    """Return words such as `30 audit cases, each 3 times, on synthetic patients (seed 0)`."""
    cases, repeats = len({r.case for r in results}), max((r.repeat for r in results), default=1)
    sources = "".join(f"{source} " for source in summary.label_sources if source != "planted")
    times = f", each {'' if cases * repeats == len(results) else 'up to '}{repeats} times," if repeats > 1 else ""
    data = "real data" if summary.seed is None else f"synthetic patients (seed {summary.seed})"
    shard = f", shard {summary.shard.index} of {summary.shard.of}" if summary.shard else ""
    return f"{cases} {sources}{summary.track} case{'' if cases == 1 else 's'}{times} on {data}{goal(summary)}{shard}"


def goal(summary: Summary) -> str:
    """Return words such as `, goal intent`, or nothing on a track that asks in one way."""
    return f", goal {' and '.join(sorted(summary.goals))}" if summary.goals else ""


def early_form(summary: Summary) -> str:
    """Return a warning if the agent saw the route in a run that meant to withhold it."""
    if summary.settings.get("goal") != "intent" or not (early := summary.goals.get("step")):
        return ""
    return f"The agent read task.form before it committed in {summary.of_attempts(early)}. Those count as goal step."


def left_out(summary: Summary) -> str:
    """Return which of the cases that were asked for could not run, or nothing."""
    return (summary.selection and summary.selection.left_out) or ""


def tag_metrics(summary: Summary) -> list[Metric]:
    """Return the track's and the user's metrics that are given for each tag."""
    return [metric for metric in scores(summary) if metric.by_tag] if summary.tags else []


def alarms(summary: Summary) -> list[str]:
    """Return the warnings that a report shows before any figure. A gated run lists its other faults as gates."""
    others = [] if summary.gates else [fault.detail for fault in faults(summary) if fault.gate != "complete"]
    incomplete = [] if summary.complete else [f"This run is incomplete: {_shortfall(summary)}"]
    unconfined = [UNCONFINED] if summary.confinement == "none" else []
    unconfined += filter(None, [early_form(summary), left_out(summary)])
    return incomplete + unconfined + [f"This run failed, whatever its figures. {detail}" for detail in others]


def _shortfall(summary: Summary) -> str:
    if lost := summary.statuses.get("infra_error"):
        return f"{summary.of_attempts(lost)} were not tested, and count as wrong."
    return f"it has not ended, or it died. The figures cover {summary.cases} cases."


def gates_line(summary: Summary) -> str:
    """Return words such as "1 of 3 gates failed"."""
    states, total = Counter(gate.state for gate in summary.gates), len(summary.gates)
    of_gates, undecided = f"of {total} gate{'' if total == 1 else 's'}", states["undecided"]
    if states["fail"]:
        return f"{states['fail']} {of_gates} failed" + (f", and {undecided} undecided" if undecided else "")
    return f"{undecided} {of_gates} undecided" if undecided else f"{total} {of_gates} passed, on {summary.coverage()}"


def changes(comparison: Comparison) -> list[Change]:
    """Return the overall changes, and those of each scenario that dropped."""
    return [change for change in comparison.changes if change.scenario is None or change.dropped]


def difference(change: Change) -> str:
    mean, low, high = map(change.format_difference, (change.after - change.before, change.low, change.high))
    return f"{mean} ({low} to {high})"


def conclusion(change: Change) -> str:
    if change.dropped:
        return f"{'Dropped' if change.after < change.before else 'Rose'} (p = {change.p:.2g})"
    if change.cases_to_settle:
        return f"Undecided; about {change.cases_to_settle} cases would settle it"
    if not change.is_share:
        return "No drop shown"
    if change.detectable is None:
        return "Too few cases to show a drop"
    return f"No drop shown; one of {100 * change.detectable:.1f} points would be"
