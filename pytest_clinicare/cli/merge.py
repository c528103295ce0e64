"""The command `clinicare merge`, which joins shards and applies gates."""

from __future__ import annotations

import argparse
from pathlib import Path

from .._errors import SetupError
from .common import Commands, command
from .run_output import print_summary, save_run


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


def merge(args: argparse.Namespace) -> int:
    """Join a run's shards, and apply gates. Exits with 0 if it passes, 1 if it fails, and 2 if it cannot tell."""
    from ..reports.junit import UNFINISHED, gates_file
    from ..runs import shards
    from ..runs.decision import Criteria, exit_code, with_earlier_gates
    from ..runs.reader import read_run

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
    criteria.check_metrics(summary.definitions)
    summary = criteria.decide(summary, results, first_baseline=len(runs[0].summary.comparisons) + 1)
    if not deferred:
        summary = with_earlier_gates(summary, runs[0].summary, new_allowance=args.max_ungraded is not None)
    if args.out:
        save_run(args.out, summary, ((run, result, run.trace_text(result)) for run, result in placed))
    missed = sum(not result.passes(str(summary.settings.get("require"))) for result in results)
    if args.junitxml:
        args.junitxml.write_bytes(gates_file(summary, missed))
    print_summary(summary, args.out)
    if missed and not summary.gates:
        print(f"Failed, since {missed} cases were missed and no gate was given.")
    return exit_code(summary, missed=bool(missed))
