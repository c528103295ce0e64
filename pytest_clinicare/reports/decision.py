"""The gates and the baseline, in the terminal."""

from __future__ import annotations

import textwrap

from .._text import printable
from ..runs.summary import Summary

_LISTED = 12


def gate_lines(summary: Summary) -> list[tuple[str, bool | None]]:
    """Each with whether it tells of a pass, if it tells of either."""
    lines: list[tuple[str, bool | None]] = []
    if comparison := summary.baseline:
        lines.append((f"Since the baseline ({comparison.agent})", None))
        for change in (change for change in comparison.changes if change.scenario is None):
            for title, cases in (("broke", change.broke), ("fixed", change.fixed)):
                more = f", and {len(cases) - _LISTED} more in summary.json" if len(cases) > _LISTED else ""
                if cases:
                    lines.append((_hang(f"  {change.metric}, {title}: {', '.join(cases[:_LISTED])}{more}"), None))
        lines.append(("" if len(lines) > 1 else "  No case changed.\n", None))
    for gate in summary.gates:
        lines.append((_hang(f"{'PASS' if gate.passed else 'FAIL'}  {gate.gate}  {gate.detail}"), gate.passed))
    if summary.gates:
        failed = sum(not gate.passed for gate in summary.gates)
        verdict = f"{failed} of {len(summary.gates)} gates failed." if failed else "Every gate passed."
        lines.append((f"{verdict}{'' if failed else ' Missed cases do not fail a gated run.'}\n", not failed))
    if shard := summary.shard:
        lines.append((f"This is shard {shard.index}/{shard.of}. No gate applies until `clinicare merge`.\n", None))
    return [(printable(text), passed) for text, passed in lines]


def _hang(text: str) -> str:
    return textwrap.fill(text, 110, subsequent_indent=" " * 6, break_on_hyphens=False)
