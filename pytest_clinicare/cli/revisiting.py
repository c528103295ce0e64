"""`clinicare regrade` and `replay`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from .._text import clip, printable
from .common import Commands, add_cases, command
from .releases import save, tell

if TYPE_CHECKING:
    from ..engine.revisiting import Revisit
    from ..runs.results import Result
    from ..runs.stored import StoredRun


def add_to(commands: Commands) -> None:
    parsers = [command(commands, "regrade", regrade), command(commands, "replay", replay)]
    for parser in parsers:
        parser.add_argument("folder", type=Path, metavar="RUN")
        parser.add_argument("--data", type=Path, metavar="STORE", help="the run's store, if it was on real data")
        add_cases(parser, "the run's files of cases, in the same order; repeatable")
    parsers[0].add_argument("--out", type=Path, metavar="DIR", help="save the regraded run in this new folder")
    parsers[1].add_argument("only", nargs="*", metavar="CASE", help="by default, all")


def _open(args: argparse.Namespace) -> tuple[StoredRun, Revisit]:
    from ..engine.registry import current
    from ..engine.revisiting import Revisit
    from ..runs.stored import read_run

    run = read_run(args.folder)
    return run, Revisit(run, current(), args.data, args.cases)


def _grade(result: Result) -> str:
    defects = ", ".join(sorted({defect.id for defect in result.defects}))
    return (
        result.status
        if result.status != "graded"
        else ("right" if result.correct else "wrong") + (defects and f" ({defects})")
    )


def regrade(args: argparse.Namespace) -> int:
    """Grade a run again from its traces, with no agent, and list what changed. The run itself is left as it is."""
    from ..engine.tracks import track
    from ..runs.folder import check_free
    from ..runs.summary import summarise

    run, revisit = _open(args)
    if args.out:
        check_free(args.out)
    cases = [(result, trace if args.out else None) for result, trace in map(revisit.regrade, run.results)]
    results = [result for result, _ in cases]
    summary = summarise(
        run.header.model_copy(update={"grader": track(run.summary.track).grader}),
        results,
        finished=run.summary.complete,
    )
    summary = summary.model_copy(update={name: getattr(run.summary, name) for name in ("lost_usage", "other_failures")})
    if args.out:
        save(args.out, summary, cases)
    tell(summary, args.out)
    changed = [(old, new) for old, new in zip(run.results, results, strict=True) if _grade(old) != _grade(new)]
    for old, new in changed:
        print(printable(f"{old.case}, repeat {old.repeat}: was {_grade(old)}, and is {_grade(new)}"))
    print(f"{len(changed)} of {len(results)} grades changed. No gate was applied: for that, use `clinicare merge`.")
    return 0 if summary.complete else 2


def replay(args: argparse.Namespace) -> int:
    """Make a run's logged calls again, and report any difference. Exits with 1 if there is one."""
    run, revisit = _open(args)
    chosen = {run.find(case).case for case in args.only}
    results = [result for result in run.results if not chosen or result.case in chosen]
    calls = differing = 0
    for result in results:
        made, differences = revisit.replay(result)
        calls, differing = calls + made, differing + len(differences)
        for difference in differences:
            print(printable(f"{result.case}, repeat {result.repeat}: {clip(' '.join(difference.split()), 300)}"))
    print(f"{differing} of {calls} calls differ, in {len(results)} cases.")
    return 1 if differing else 0
