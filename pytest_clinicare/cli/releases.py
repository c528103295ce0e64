"""`clinicare merge`, `baseline` and `compare`."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from .._errors import SetupError
from .common import Commands, command

if TYPE_CHECKING:
    from ..runs.results import Result
    from ..runs.summary import Summary


def add_to(commands: Commands) -> None:
    parser = command(commands, "merge", merge)
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="every shard; or one whole run, to gate it")
    parser.add_argument("--out", type=Path, metavar="DIR", help="save the whole run in this new folder")
    for name, metavar, text in [
        ("gate", "GATE", "such as 'accuracy>=0.7'; repeatable"),
        ("baseline", "PATH", "fail on a drop from this; repeatable"),
        ("detect", "DROP", "fail unless a drop this small would be caught"),
        ("max-ungraded", "SHARE", "the most cases that may be ungraded (default: 0.05)"),
    ]:
        action = "append" if name in ("gate", "baseline") else "store"
        parser.add_argument(f"--{name}", f"--clinicare-{name}", action=action, metavar=metavar, help=text)
    parser.add_argument("--junitxml", type=Path, metavar="FILE", help="write the figures and the gates as JUnit")
    parser = command(commands, "baseline", baseline)
    parser.add_argument("folder", type=Path, metavar="RUN")
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="replaces an earlier baseline")
    parser = command(commands, "compare", compare)
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN")


def merge(args: argparse.Namespace) -> int:
    """Join a run's shards, and apply gates. Exits with 0 if it passes, 1 if it fails, and 2 if it cannot tell."""
    from ..reports.junit import UNFINISHED, gates_file
    from ..runs import shards
    from ..runs.decision import Criteria, exit_code, with_earlier_gates
    from ..runs.stored import read_run

    if args.junitxml:
        # Stands if the merge is refused, in the place of an earlier file that may be green.
        args.junitxml.parent.mkdir(parents=True, exist_ok=True)
        args.junitxml.write_text(UNFINISHED, encoding="utf-8")
    if "" in (args.baseline or []):
        raise SetupError("--baseline is empty. Give it a value, or leave it out.")
    runs = [read_run(path) for path in args.runs]
    summary, placed = shards.merge(runs)
    deferred = [run.summary.shard for run in runs if run.summary.shard]
    baselines = [Path(name) for name in args.baseline or []]
    if (needed := max((shard.baselines for shard in deferred), default=0)) > len(
        {path.resolve() for path in baselines}
    ):
        which = "a baseline. Give it" if needed == 1 else f"{needed} baselines. Give each"
        raise SetupError(f"The shards were run with {which} here too, with --baseline.")
    limits = {
        name: next(
            (each for each in [getattr(args, name), *(getattr(s, name) for s in deferred)] if each is not None), None
        )
        for name in ("detect", "max_ungraded")
    }
    from_ini = any(shard.has_ini_baseline for shard in deferred)
    criteria = Criteria.read(
        [*(gate for shard in deferred for gate in shard.gates), *(args.gate or [])],
        [] if from_ini else baselines,
        ini_gates=[gate for shard in deferred for gate in shard.ini_gates],
        ini_baselines=baselines if from_ini else [],
        **limits,
    )
    results = [result for _, result in placed]
    summary = criteria.decide(summary, results)
    if not deferred:
        summary = with_earlier_gates(summary, runs[0].summary)
    if args.out:
        save(args.out, summary, ((result, run.trace_text(result)) for run, result in placed))
    missed = sum(not result.passes(str(summary.settings.get("require"))) for result in results)
    if args.junitxml:
        args.junitxml.write_bytes(gates_file(summary, missed))
    tell(summary, args.out)
    if missed and not summary.gates:
        print(f"Failed, since {missed} cases were missed and no gate was given.")
    return exit_code(summary, missed=bool(missed))


def save(path: Path, summary: Summary, cases: Iterable[tuple[Result, str | None]]) -> None:
    from ..engine.cache import remember_output
    from ..runs.folder import RunFolder, check_free
    from ..runs.summary import summarise

    check_free(path)
    remember_output(path)
    folder = RunFolder(path, summarise(summary.header, [], finished=False))
    for result, trace in cases:
        folder.add(result, trace)
    folder.finish(summary)


def tell(summary: Summary, saved: Path | None) -> None:
    from ..reports.decision import changed_cases, decision_lines
    from ..reports.terminal import scorecard

    print(scorecard(summary), "", *changed_cases(summary), *([f"Saved in {saved}", ""] if saved else []), sep="\n")
    if not summary.complete:
        print("INCOMPLETE: some cases were not tested. Finish the run, or its shards, with --clinicare-resume.")
    print(*(text for text, _ in decision_lines(summary)), sep="\n")


def baseline(args: argparse.Namespace) -> None:
    """Keep what later runs are compared with: a small file to commit, with no trace or chart text."""
    from ..engine.cache import remember_output
    from ..runs.baseline import Baseline
    from ..runs.stored import read_run

    made, out = Baseline.of(read_run(args.folder)), args.out
    if out.is_dir() or out.name in ("summary.json", "results.jsonl") or (out.exists() and not _is_baseline(out)):
        raise SetupError(f"{out} is not a baseline, so it is not replaced. Name a file, such as baseline.json.")
    out.parent.mkdir(parents=True, exist_ok=True)
    draft = out.with_name(f"{out.name}.partial")
    draft.write_text(made.dump(), encoding="utf-8", newline="\n")
    draft.replace(out)
    remember_output(out)
    print(f"Wrote {out}: {len(made.cases)} cases. Use it with --clinicare-baseline={out}")


def _is_baseline(path: Path) -> bool:
    from ..runs.baseline import Baseline

    try:
        Baseline.read(path)
    except SetupError:
        return False
    return True


def compare(args: argparse.Namespace) -> None:
    """Rank runs by accuracy and by defect-free accuracy, on the cases that they share."""
    from ..reports.leaderboard import leaderboard
    from ..runs.leaderboard import rank
    from ..runs.stored import read_run

    if len(args.runs) < 2:
        raise SetupError("Give two runs or more. For one run's figures, use `clinicare report RUN`.")
    runs = [read_run(path) for path in args.runs]
    print(leaderboard(runs, rank(runs)))
