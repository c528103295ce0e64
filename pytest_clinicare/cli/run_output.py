"""Saves and prints a run that a command has made from stored ones."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..runs.reader import StoredRun
    from ..runs.results import Result
    from ..runs.summary import Summary


def save_run(path: Path, summary: Summary, cases: Iterable[tuple[StoredRun, Result, str | None]]) -> None:
    """Write a new run folder. Each result comes with its trace, and the run that has its attachments."""
    from ..output_locations import remember_output
    from ..runs.folder import RunFolder, check_free
    from ..runs.summary import summarise

    check_free(path)
    remember_output(path)
    folder = RunFolder(path, summarise(summary.header, [], finished=False))
    for source, result, trace in cases:
        folder.add(result, trace, source.attachments_in(trace))
    folder.finish(summary)


def print_summary(summary: Summary, saved: Path | None) -> None:
    from ..reports.decision import changed_cases, decision_lines
    from ..reports.terminal import scorecard

    print(scorecard(summary), "", *changed_cases(summary), *([f"Saved in {saved}", ""] if saved else []), sep="\n")
    if not summary.complete:
        print("INCOMPLETE: some cases were not tested. Finish the run, or its shards, with --clinicare-resume.")
    print(*(text for text, _ in decision_lines(summary)), sep="\n")
