"""The commands `clinicare regrade` and `clinicare replay`."""

from __future__ import annotations

import argparse
import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from .._text import clip, printable
from .common import Commands, add_cases, add_track_options, command, given_options
from .run_output import print_summary, save_run

if TYPE_CHECKING:
    from ..engine.replay import Replayer
    from ..runs.reader import StoredRun
    from ..runs.results import Result
    from ..runs.summary import Summary


def add_to(commands: Commands) -> None:
    parsers = [command(commands, "regrade", regrade), command(commands, "replay", replay)]
    for parser in parsers:
        parser.add_argument("folder", type=Path, metavar="RUN")
        parser.add_argument("--data", type=Path, metavar="STORE", help="the run's store, if it was on real data")
        add_cases(parser, "the run's files of cases, in the same order; repeatable")
        add_track_options(parser, only_local=True)
    parsers[0].add_argument("--out", type=Path, metavar="DIR", help="save the regraded run in this new folder")
    parsers[1].add_argument("only", nargs="*", metavar="CASE", help="by default, all")


def _open(args: argparse.Namespace) -> tuple[StoredRun, Replayer]:
    from ..engine.replay import Replayer
    from ..registry import current
    from ..runs.reader import read_run

    run = read_run(args.folder)
    replayer = Replayer(run, current(), args.data, args.cases, given_options(args))
    return run, args.cleanup.enter_context(contextlib.closing(replayer))


def _grade(result: Result) -> str:
    defects = ", ".join(sorted({defect.id for defect in result.defects}))
    return (
        result.status
        if result.status != "graded"
        else ("right" if result.correct else "wrong") + (defects and f" ({defects})")
    )


def _has_every_attempt(summary: Summary) -> bool:
    """Return whether the run is complete, or would be if its grader had not crashed on some attempts."""
    is_whole = (
        summary.attempts == summary.shard.own if summary.shard else bool(summary.selection and not summary.narrowed)
    )
    return summary.complete or (is_whole and "infra_error" in summary.statuses)


def regrade(args: argparse.Namespace) -> int:
    """Grade a run again from its traces, with no agent, and list what changed. The run itself is left as it is."""
    from ..engine.regrade import Regrader
    from ..registry import current
    from ..runs.folder import check_free
    from ..runs.summary import summarise

    run, replayer = _open(args)
    if args.out:
        check_free(args.out)
    regrader = Regrader(run, current(), replayer)
    cases = [(run, result, trace if args.out else None) for result, trace in map(regrader.regrade, run.results)]
    results = [result for _, result, _ in cases]
    summary = summarise(regrader.header, results, finished=_has_every_attempt(run.summary))
    summary = summary.model_copy(update={name: getattr(run.summary, name) for name in ("lost_usage", "other_failures")})
    if args.out:
        save_run(args.out, summary, cases)
    print_summary(summary, args.out)
    if rescored := sum(old.scores != new.scores for old, new in zip(run.results, results, strict=True)):
        print(f"The scores of {rescored} attempts changed.")
    changed = [(old, new) for old, new in zip(run.results, results, strict=True) if _grade(old) != _grade(new)]
    for old, new in changed:
        print(printable(f"{old.case}, repeat {old.repeat}: was {_grade(old)}, and is {_grade(new)}"))
    print(f"{len(changed)} of {len(results)} grades changed. No gate was applied: for that, use `clinicare merge`.")
    return 0 if summary.complete else 2


def replay(args: argparse.Namespace) -> int:
    """Make a run's logged calls again, and report any difference. Exits with 1 if there is one."""
    run, replayer = _open(args)
    chosen = {run.find(case).case for case in args.only}
    results = [result for result in run.results if not chosen or result.case in chosen]
    calls = differing = 0
    for result in results:
        made, differences = replayer.replay(result)
        calls, differing = calls + made, differing + len(differences)
        for difference in differences:
            print(printable(f"{result.case}, repeat {result.repeat}: {clip(' '.join(difference.split()), 300)}"))
    print(f"{differing} of {calls} calls differ, in {len(results)} cases.")
    return 1 if differing else 0
