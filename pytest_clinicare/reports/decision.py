"""Writes the last lines of a run in the terminal: the cases that changed, each gate's outcome, and the decision."""

from __future__ import annotations

import textwrap

from .._text import one_line
from ..runs.summary import Summary
from . import wording
from .wording import percent

Line = tuple[str, str | None]
"""A line of text, and the state of the gate that it reports, if any."""
_LISTED = 12
_RECAP = ("accuracy", "defect_free_accuracy", "abstention_rate")


def changed_cases(summary: Summary) -> list[str]:
    """Return the lines that name the cases that broke and were fixed since each baseline."""
    lines = []
    for comparison in summary.comparisons:
        lines.append(f"Since the baseline ({one_line(comparison.agent)})")
        overall = [change for change in comparison.changes if change.scenario is None]
        for change in overall:
            for title, cases in (("broke", change.broke), ("fixed", change.fixed)):
                more = f", and {len(cases) - _LISTED} more in summary.json" if len(cases) > _LISTED else ""
                if cases:
                    text = one_line(f"{change.metric}, {title}: {', '.join(cases[:_LISTED])}{more}")
                    lines += textwrap.wrap(
                        text, 110, initial_indent="  ", subsequent_indent=" " * 6, break_on_hyphens=False
                    )
        if comparison.not_compared:
            lines.append(f"  Not compared, since the baseline lacks them: {', '.join(comparison.not_compared)}")
        lines += [""] if any(change.broke or change.fixed for change in overall) else ["  No tested case changed.", ""]
    return lines


def decision_lines(summary: Summary) -> list[Line]:
    """Return the last lines of a run: its main figures, a line for each gate, and the decision."""
    recap = [name for name in _RECAP if wording.applies(summary, name)]
    figures = [f"{wording.metric_title(name).lower()} {percent(summary.metrics[name].value)}" for name in recap]
    lost = " Untested cases count as wrong." if summary.statuses.get("infra_error") else ""
    lines: list[Line] = [(f"On {summary.coverage()}: {', '.join(figures)}.{lost}", None)]
    lines += [(one_line(text), "undecided") for text in filter(None, [wording.left_out(summary)])]
    # Gates on single scenarios can be many, so they come first, and the others stay on the screen.
    for gate in sorted(summary.gates, key=lambda gate: gate.gate.partition(":")[0] not in summary.scenarios):
        lines.append((f"{gate.state.upper()}  {one_line(gate.gate)}  {one_line(gate.detail)}", gate.state))
    states = {gate.state for gate in summary.gates}
    if states == {"pass"}:
        lines.append((f"Every gate passed, on {summary.coverage()}. Missed cases do not fail a gated run.", "pass"))
    elif states:
        lines.append((f"{wording.gates_line(summary)}.", "fail" if "fail" in states else "undecided"))
    if shard := summary.shard:
        lines.append((f"This is shard {shard.index}/{shard.of}. No gate applies until `clinicare merge`.", None))
    return lines
