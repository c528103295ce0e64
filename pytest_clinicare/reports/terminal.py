"""Writes the scorecard of a run, as text for the terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from tabulate import tabulate

from .._text import one_line, printable
from ..runs.metrics import Measurement
from ..runs.summary import NO_VERDICT, Summary
from ..sandbox.usage import TOKEN_KINDS
from . import wording
from .wording import UNCONFINED, percent

_RATES = {
    "accuracy": ("Accuracy", "right verdict"),
    "defect_free_accuracy": ("Defect-free accuracy", "right verdict, soundly reached"),
    "defect_gap": ("Gap", "right verdict, with a defect"),
    "abstention_rate": ("Abstention rate", "abstained"),
    "over_commitment": ("Over-commitment", "committed where it should abstain"),
    "over_abstention": ("Over-abstention", "abstained where it should commit"),
}
_SPENDING = {
    "calls": ("Tool calls", ",.0f", ",.1f"),
    "tokens": ("Tokens", ",.0f", ",.0f"),
    "cost": ("Cost", ",.4f", ",.4f"),
}
_COLUMNS = {
    "accuracy": "Accuracy",
    "defect_free_accuracy": "Defect-free",
    "abstention_rate": "Abstained",
    "over_commitment": "Over-commit",
    "over_abstention": "Over-abstain",
    "pass_at_k": "pass@k",
    "pass_hat_k": "pass^k",
}


def _interval(metric: Measurement) -> str:
    return "-" if metric.low is None else f"{percent(metric.low)} to {percent(metric.high)}"


def _table(headers: Sequence[str], rows: Sequence[Sequence[object]], *, text_last: bool = False) -> str:
    align = ["left", *["right"] * (len(headers) - 2), "left" if text_last else "right"]
    return tabulate(rows, headers, colalign=align if rows else None, disable_numparse=True)


def scorecard(summary: Summary) -> str:
    metrics = summary.metrics
    data = (
        ("restricted data" if summary.salt else "real data")
        if summary.seed is None
        else f"synthetic patients, seed {summary.seed}"
    )
    data += wording.goal(summary)
    labelled = ", ".join(source for source in summary.label_sources if source != "planted")
    agent = one_line(" ".join(filter(None, [summary.agent, summary.agent_version])))
    repeated = f", {summary.attempts} attempts" if summary.attempts != summary.cases else ""
    rates = [
        (
            title,
            percent(metrics[name].value),
            _interval(metrics[name]),
            metrics[name].n,
            meaning.replace("verdict", "verdict" if summary.labels else "answer"),
        )
        for name, (title, meaning) in _RATES.items()
        if wording.applies(summary, name)
    ]
    parts = [
        f"{agent} on {summary.cases} {labelled + ' ' if labelled else ''}cases{repeated} ({data})",
        _table(["", "Rate", "95% interval", "Cases", "Share that..."], rates, text_last=True),
        _headline_metrics(summary),
        UNCONFINED if summary.confinement == "none" else "",
        wording.early_form(summary),
        _unchecked(summary),
        _scores(summary),
        _spending(summary),
        _confusion(summary) if summary.labels else "",
        _breakdown(summary, "Scenario", summary.scenarios),
        *(_breakdown(summary, kind.title(), groups) for kind, groups in summary.tags.items() if len(groups) > 1),
        _metrics_by_tag(summary),
    ]
    if summary.misses:
        parts.append("Wrong answers by kind: " + _counts(summary.misses))
    if summary.defects:
        parts.append(textwrap.fill("Cases with each defect, commonest first: " + _counts(summary.defects), 110))
    if ungraded := {status: count for status, count in summary.statuses.items() if status != "graded"}:
        parts.append("Not graded, and counted against the agent in every figure: " + _counts(ungraded))
    return printable("\n\n".join(filter(None, parts)))


def _headline_metrics(summary: Summary) -> str:
    """Return a table of the track's and the user's headline metrics."""
    rows = []
    for metric in (each for each in wording.scores(summary) if each.headline):
        found = summary.metrics[metric.name]
        value = wording.format_score(metric, found.value)
        meaning = one_line(metric.meaning) + ("" if metric.more_is_better else " (lower is better)")
        rows.append((metric.name, value, _interval(found), found.n or found.covered or 0, meaning.strip()))
    return _table(["", "Value", "95% interval", "Cases", ""], rows, text_last=True) if rows else ""


def _metrics_by_tag(summary: Summary) -> str:
    if not (metrics := wording.tag_metrics(summary)):
        return ""
    rows = [
        [tag, *(wording.format_score(metric, own[metric.name].value) for metric in metrics)]
        for groups in summary.tags.values()
        for tag, own in groups.items()
    ]
    return _table(["", *(metric.name.replace("_", "\n") for metric in metrics)], rows)


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def time_taken(summary: Summary) -> str:
    if summary.seconds is None:
        return ""
    return f"The agent took {summary.seconds:,.0f} s in all, and {summary.seconds / summary.attempts:,.2f} s a case."


def _unchecked(summary: Summary) -> str:
    if not (count := summary.cases - (summary.metrics["defect_free_accuracy"].n or 0)):
        return ""
    return textwrap.fill(
        f"{count} cases have no gold evidence, so none of them is called defect-free. They count in accuracy, and were"
        " checked only for what needs no gold, such as made-up citations.",
        110,
    )


def _scores(summary: Summary) -> str:
    values = {name: metric.value for name, metric in summary.metrics.items() if metric.value is not None}
    tries = summary.attempts / (summary.cases or 1)
    k = f"{tries:g}" if tries.is_integer() else "k"
    others = [metric for metric in wording.scores(summary) if not metric.headline]
    lines = [
        {m.name: f"{m.name.replace('_', ' ')} {wording.format_score(m, values.get(m.name))}" for m in others},
        {"macro_f1": "macro-F1 {:.3f}", "twin_accuracy": "both twins right {:.1%}", "ece": "calibration error {:.3f}"},
        {"pass_at_k": f"right in any try (pass@{k}) {{:.1%}}", "pass_hat_k": f"in every try (pass^{k}) {{:.1%}}"},
    ]
    texts = [", ".join(form.format(values[name]) for name, form in line.items() if name in values) for line in lines]
    return "\n".join(text[0].upper() + text[1:] for text in texts if text)


def _spending(summary: Summary) -> str:
    values = {name: metric.value for name, metric in summary.metrics.items()}
    rows = [
        (title, format(values[name], whole), format(values[f"{name}_per_case"], each))
        for name, (title, whole, each) in _SPENDING.items()
        if values[name] is not None
    ]
    if (usage := summary.usage) and usage.tokens:
        share = (values["tokens_per_case"] or 0) / usage.tokens
        at = [row[0] for row in rows].index("Tokens") + 1
        counts = {kind.replace("_", " "): usage.of(kind) for kind in TOKEN_KINDS}
        rows[at:at] = [(f"- {kind}", f"{n:,}", f"{n * share:,.0f}") for kind, n in counts.items() if n]
    partial = [
        f"{title} reported on only {covered} of {summary.cases} cases."
        for name, title in (("tokens", "Tokens were"), ("cost", "Cost was"))
        if 0 < (covered := summary.metrics[name].covered or 0) < summary.cases
    ]
    return "\n".join([_table(["Used", "In all", "For a case"], rows), *partial]) if rows else ""


def _confusion(summary: Summary) -> str:
    given = summary.labels | {NO_VERDICT: "No answer"}
    rows = [[summary.labels[expected], *map(counts.get, given)] for expected, counts in summary.confusion.items()]
    return _table(["Expected \\ answered", *given.values()], rows)


def _breakdown(summary: Summary, title: str, groups: dict[str, dict[str, Measurement]]) -> str:
    columns = {name: text for name, text in _COLUMNS.items() if all(name in metrics for metrics in groups.values())}
    columns = {name: text for name, text in columns.items() if wording.applies(summary, name)}
    rows = [
        [name, metrics["accuracy"].n, *(percent(metrics[column].value) for column in columns)]
        for name, metrics in groups.items()
    ]
    return _table([title, "Cases", *columns.values()], rows)
