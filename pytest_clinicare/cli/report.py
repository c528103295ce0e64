"""The commands `clinicare report` and `clinicare show`, which print or write a stored run and one of its cases."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from .._errors import SetupError
from .._text import defuse, printable
from ..privacy.private_files import keep_from_git
from .common import Commands, command, progress


def add_to(commands: Commands) -> None:
    reporter, shower = command(commands, "report", report), command(commands, "show", show)
    for parser in (reporter, shower):
        parser.add_argument("folder", type=Path, metavar="RUN", help="a run folder")
    reporter.add_argument("--html", metavar="FILE", help="one offline page, with every case; it holds chart text")
    reporter.add_argument("--markdown", metavar="FILE", help="a short account, gates first; - is standard output")
    reporter.add_argument("--csv", metavar="FILE", help="a row for each case and repeat; - is standard output")
    shower.add_argument("case", metavar="CASE", help="an id, such as transfusion-audit-07")
    shower.add_argument("--repeat", type=int, default=1, metavar="N", help="which try (default: 1)")


def report(args: argparse.Namespace) -> None:
    """Print a run's scorecard, or write it as HTML, Markdown or CSV."""
    from ..output_locations import remember_output
    from ..reports import files, wording
    from ..reports.csv_report import spreadsheet
    from ..reports.html import page
    from ..reports.markdown import markdown
    from ..reports.terminal import scorecard, time_taken
    from ..runs.reader import read_run

    run = read_run(args.folder)
    targets = {kind: name for kind in ("markdown", "csv", "html") if (name := vars(args)[kind]) is not None}
    if args.html == "-":
        raise SetupError("--html needs a file, such as report.html: the page holds chart text, and is kept private.")
    if len(set(map(os.path.realpath, targets.values()))) < len(targets):
        raise SetupError(f"Give each report a file of its own, not {' and '.join(targets.values())}.")
    for name in targets.values():
        if name != "-":
            files.check_target(Path(name))
    if not targets:
        blocks = [scorecard(run.summary), time_taken(run.summary), *wording.alarms(run.summary)]
        _print("\n\n".join(filter(None, blocks)) + "\n")
    for kind, name in targets.items():
        if kind == "html":
            files.write(Path(name), page(run), private=True)
            if run.summary.salt:
                keep_from_git(Path(name).absolute())
        else:
            text = (markdown if kind == "markdown" else spreadsheet)(run.summary, run.results)
            if name == "-":
                sys.stdout.flush()
                sys.stdout.buffer.write(text.encode())
                sys.stdout.flush()
                continue
            # Without the byte order mark, Excel takes UTF-8 for a local encoding.
            files.write(Path(name), [text], encoding="utf-8-sig" if kind == "csv" else "utf-8")
        remember_output(Path(name))
        progress(f"Wrote {printable(name)}")


def show(args: argparse.Namespace) -> None:
    """Print one case of a run: what decides it, and what the agent did, step by step."""
    from ..reports.case_text import case_text
    from ..runs.reader import read_run

    run = read_run(args.folder)
    _print(defuse(case_text(run, run.find(args.case, args.repeat))) + "\n")


def _print(text: str) -> None:
    """Print the text, escaping the characters that the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), end="", flush=True)
