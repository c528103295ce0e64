"""Writes one stored attempt as text, for `clinicare show`."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Iterator

from .._text import clip, printable, quoted
from ..runs.folder import ATTACHMENTS
from ..runs.reader import StoredRun
from ..runs.results import Result
from ..tracks.case_view import Evidence, FindingView, Mark
from . import wording
from .case_steps import CallStep, MarkedRow, MessageStep, case_steps, twin_of

_WIDTH = 110
_PLAIN_ROWS, _MARKED_ROWS, _SOURCES = 2, 12, 3
_CLUTTER = ("ref", "subject_id", "hadm_id", "stay_id", "itemid")


def case_text(run: StoredRun, result: Result) -> str:
    return "\n".join(_lines(run, result))


def _hang(head: str, text: str, indent: int | None = None) -> str:
    """Wrap the text with every line indented, so that an agent's words cannot pass for a heading."""
    return textwrap.fill(
        " ".join(printable(text).split()) or "-",
        _WIDTH,
        initial_indent=head,
        subsequent_indent=" " * (indent or len(head)),
        break_on_hyphens=False,
    )


def _answers(run: StoredRun, result: Result) -> tuple[str, str]:
    labels = run.summary.labels
    given = "nothing" if result.verdict is None else labels.get(result.verdict, result.verdict)
    return labels.get(result.expected, result.expected), given


def _lines(run: StoredRun, result: Result) -> Iterator[str]:
    case = case_steps(run, result)
    view, (expected, given) = case.view, _answers(run, result)
    expected, given = (view.expected or expected, view.given or given) if view else (expected, given)
    repeat = f", repeat {result.repeat}" if any(r.repeat > 1 for r in run.results) else ""
    yield _hang("", f"{result.case}{repeat}: {wording.OUTCOMES[wording.outcome(result)]}", 2) + "\n"
    if case.question:
        yield _hang("Question  ", clip(case.question, 4000))
    yield _hang("Expected  ", expected)
    yield _hang("Answered  ", given + ("" if result.confidence is None else f" ({result.confidence:.0%} confident)"))
    if result.status != "graded":
        yield _hang("Ended     ", f"{wording.STATUSES[result.status]}. {case.error or ''}")
    if twin := twin_of(run, result):
        wanted, said = _answers(run, twin)
        ended = wording.OUTCOMES[wording.outcome(twin)]
        yield _hang("Twin      ", f"{twin.case}: expected {wanted}, answered {said}. {ended}.")
    if scores := wording.attempt_scores(run.summary, result):
        yield _hang("Scores    ", scores)
    if not result.checked:
        yield _hang("Note      ", "This case has a label and no gold evidence, so its findings were not checked.")
    if case.gap:
        yield _hang("Note      ", case.gap)
    if case.defects:
        yield "\nDefects"
        for defect in case.defects:
            yield _hang("  ", f"{wording.defect_title(run.summary, defect.id)} ({defect.id}). {defect.detail}", 6)
    if view:
        for title, decisive in {"What decides the case": True, "Other findings": False}.items():
            if own := [finding for finding in view.findings if finding.decisive == decisive]:
                yield f"\n{title}"
                for finding in own:
                    yield from _finding(finding)
        for title, text in (view.notes | {"Its rationale": view.rationale}).items():
            if text:
                yield f"\n{printable(title)}\n{_hang('  ', clip(text, 4000))}"
        for title, text in view.listings.items():
            yield f"\n{printable(title)}\n{textwrap.indent(quoted(clip(text, 40_000)), '  ')}"
    if case.steps:
        yield "\nStep by step"
    elif not case.gap:
        yield "\nThe agent made no call."
    for step in case.steps:
        if isinstance(step, MessageStep):
            width = 200 if step.role in ("user", "system") else 2000
            yield _hang("  > ", f"{step.role}: {clip(step.text, width)}")
        else:
            yield from _call(step)
            yield from (f"      image: {run.path / ATTACHMENTS / name}" for name in step.images)


def _finding(finding: FindingView) -> Iterator[str]:
    yield _hang("  ", f"{finding.label}: {wording.FINDINGS[finding.status]}", 4)
    sides = [("chart", finding.expected, finding.support), ("agent", finding.given, finding.cited)]
    for side, value, sources in sides:
        if value is not None:
            yield _hang(f"      {side}  ", value)
            if finding.status != "right" and (finding.decisive or finding.given is not None):
                yield from (_hang(" " * 13, _source(source), 15) for source in sources[:_SOURCES])
                if len(sources) > _SOURCES:
                    yield f"{' ' * 13}and {len(sources) - _SOURCES} more"


def _source(source: Evidence) -> str:
    quote = source.quote and f'"{clip(source.quote, 400)}"'
    return " ".join(filter(None, [clip(source.text, 400), quote, source.ref and f"({source.ref})", source.remark]))


def _tags(marks: list[Mark]) -> str:
    return " ".join(dict.fromkeys(f"[{mark.kind.upper()} {clip(mark.finding, 60)}]" for mark in marks))


def _call(step: CallStep) -> Iterator[str]:
    args = ", ".join(f"{name}={clip(value, 1000)}" for name, value in step.args.items())
    count = f"{len(step.rows)}{f' of {step.total}' if step.total else ''} row{'' if len(step.rows) == 1 else 's'}"
    within = f" within {step.parent}" if step.parent else ""
    ending = f"failed: {clip(step.error, 1000)}" if step.error else count
    yield _hang("  ", f"{step.id}{within} {step.tool}({args}) -> {ending} {_tags(step.marks)}", 4)
    for name, text in step.extras.items():
        yield _hang("      ", f"{name}: {clip(text, 400)}", 8)
    # The rows at the heart of a failure come first, and a few of the others stand for the rest.
    central = [row for row in step.marked if any(mark.kind in ("cited", "missed") for mark in row.marks)]
    others = [row for row in step.marked if all(mark.kind in ("decoy", "evidence") for mark in row.marks)]
    rows = central[:_MARKED_ROWS] + others[:_PLAIN_ROWS]
    rows = rows or [MarkedRow(index, [], []) for index in range(min(_PLAIN_ROWS, len(step.rows)))]
    for row in sorted(rows, key=lambda row: row.index):
        cells = step.rows[row.index]
        quotes = defaultdict(list)
        for span in row.spans:
            quotes[cells[span.column][span.start : span.end]].append(span.mark)
        in_quotes = {span.column for span in row.spans}
        shown = [
            f"{name}={clip(cell, 60)}"
            for column, (name, cell) in enumerate(zip(step.columns, cells, strict=True))
            if cell and column not in in_quotes and (name not in _CLUTTER or len(cells) <= 3)
        ]
        text = clip(", ".join(shown), 150 if row.marks else _WIDTH - 6)
        yield _hang("      ", f"{_tags([mark for mark in row.marks if not mark.quote])} {text}", 8)
        yield from (_hang("        ", f'{_tags(marks)} "{quote}"', 10) for quote, marks in quotes.items())
    if len(step.rows) > len(rows):
        yield f"      and {len(step.rows) - len(rows)} more"
