"""The commands `clinicare baseline` and `clinicare compare`."""

from __future__ import annotations

import argparse
from pathlib import Path

from .._errors import SetupError
from .common import Commands, command


def add_to(commands: Commands) -> None:
    parser = command(commands, "baseline", baseline)
    parser.add_argument("folder", type=Path, metavar="RUN")
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="replaces an earlier baseline")
    parser = command(commands, "compare", compare)
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN")
    parser.add_argument("--metric", action="append", default=[], metavar="NAME", help="also rank by this; repeatable")


def baseline(args: argparse.Namespace) -> None:
    """Keep what later runs are compared with: a small file to commit, with no trace or chart text."""
    from ..output_locations import remember_output
    from ..runs.baseline import Baseline
    from ..runs.reader import read_run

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
    """Rank runs by accuracy, defect-free accuracy and their headline metrics, on the cases that they share."""
    from ..reports.leaderboard import leaderboard
    from ..runs.leaderboard import rank
    from ..runs.reader import read_run

    if len(args.runs) < 2:
        raise SetupError("Give two runs or more. For one run's figures, use `clinicare report RUN`.")
    runs = [read_run(path) for path in args.runs]
    print(leaderboard(runs, rank(runs, args.metric)))
