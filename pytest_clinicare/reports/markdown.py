"""Writes the Markdown report for a pull request. It reads no trace and quotes no chart, so it can be shared."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from .._text import clip, printable
from ..runs.outcomes import Comparison, GateOutcome
from ..runs.results import Result
from ..runs.summary import Summary
from . import wording
from .wording import percent

_FEW = 5
_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~$!#]|(?<![a-z0-9])@|@(?=\S*\.)|:(?=\S)|(?<=www)\.", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def markdown(summary: Summary, results: list[Result]) -> str:
    return "\n\n".join(_blocks(summary, results)) + "\n"


def _line(text: str) -> str:
    return clip(" ".join(printable(text).split()), 500)


def _code(text: str) -> str:
    """Nothing in a code span is a link, a mention or HTML. Not for a table, whose bars it cannot hide."""
    text = _line(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def _text(text: str) -> str:
    # GitHub finds mentions and issue numbers after it has taken the backslashes out.
    return _SYNTAX.sub(lambda match: f"\\{match[0]}{_WORD_JOINER if match[0] in '@#' else ''}", _line(text))


def _state(gate: GateOutcome) -> str:
    word = wording.GATE_STATES[gate.state]
    return word if gate.passed else f"**{word}**"


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *([_text(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _blocks(summary: Summary, results: list[Result]) -> Iterator[str]:
    state = [
        summary.gates and wording.gates_line(summary),
        summary.shard and f"shard {summary.shard.index}/{summary.shard.of}, not gated until merged",
        summary.other_failures and "other tests failed",
        not summary.complete and "incomplete",
    ]
    yield f"## CliniCARE: {', '.join(str(part) for part in state if part) or 'no gates were set'}"
    if summary.gates:
        yield "\n".join(
            f"- {_state(gate)} {_code(gate.gate)}: {_text(gate.detail)}"
            for gate in sorted(summary.gates, key=lambda gate: gate.passed)
        )
    for notice in wording.alarms(summary):
        yield f"**{notice}**"
    yield f"Agent {_code(wording.agent(summary))}: {_text(wording.scope(summary, results))}."
    for comparison in summary.comparisons:
        yield from _baseline(comparison)
    figures = [figure for figure in wording.figures(summary) if figure.value is not None]
    if rates := [(f.title, f.value, f.interval, f.n) for f in figures if f.interval]:
        yield _table(["Measure", "Rate", "95% interval", "Of"], rates)
    if others := [f for f in figures if not f.interval]:
        each = {True: " a case", False: ""}
        yield " · ".join(f"{_text(f.title)} {f.value}{each[f.name.endswith('_per_case')]}" for f in others)
    if ungraded := [f"{_code(status)} {n}" for status, n in summary.statuses.items() if status != "graded"]:
        yield f"**Not graded, and counted as wrong:** {', '.join(ungraded)}"
    if unchecked := sum(not result.checked for result in results):
        yield f"**Evidence not checked:** {unchecked} of {len(results)} cases have a label and no gold evidence."
    if defects := sorted(summary.defects.items(), key=lambda item: -item[1])[:_FEW]:
        yield f"**Commonest defects (cases):** {', '.join(f'{_code(name)} {count}' for name, count in defects)}"
    if summary.misses:
        yield f"**Wrong answers by kind:** {', '.join(f'{_code(name)} {n}' for name, n in summary.misses.items())}"
    scores = [(metrics["accuracy"].value, name) for name, metrics in summary.scenarios.items()]
    weakest = sorted((value, name) for value, name in scores if value is not None and value < 1)[:_FEW]
    if weakest and len(scores) > 1:
        yield f"**Lowest accuracy:** {', '.join(f'{_code(name)} {percent(value)}' for value, name in weakest)}"


def _baseline(comparison: Comparison) -> Iterator[str]:
    changes = wording.changes(comparison)
    yield f"Against the baseline, {_code(comparison.agent)}:"
    rows = [
        (
            ", ".join(filter(None, [wording.metric_title(change.metric), change.scenario])),
            change.format(change.before),
            change.format(change.after),
            wording.difference(change),
            wording.conclusion(change),
        )
        for change in changes
    ]
    yield _table(["Measure", "Before", "Now", "Change (95% interval)", "Result"], rows)
    if broke := list(dict.fromkeys(case for change in changes for case in change.broke)):
        more = f" and {len(broke) - _FEW} more" if len(broke) > _FEW else ""
        yield f"**Worse than before:** {', '.join(map(_code, broke[:_FEW]))}{more}"
