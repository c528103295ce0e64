"""The commands `clinicare cases list` and `clinicare cases show`."""

from __future__ import annotations

import argparse
import functools

from .._text import clip, printable
from .common import Commands, add_scenario, add_source, command, group, open_suite, progress


def add_to(commands: Commands) -> None:
    from ..registry import current
    from ..tracks.lookup import all_tracks

    cases = group(commands, "cases", "List and show cases, or find them in real data.")
    parser = command(cases, "list", list_cases)
    add_scenario(parser)
    add_source(parser)
    parser.add_argument("--jsonl", action="store_true", help="print a file of cases, with parameters and verdicts")
    parser = command(cases, "show", show_case)
    parser.add_argument("case", metavar="CASE", help="an id, such as transfusion-audit-07")
    add_source(parser)
    parser.add_argument("--notes", action="store_true", help="also print the notes of the case's admission")
    for track in all_tracks(current()).values():
        track.add_commands(functools.partial(command, cases))


def list_cases(args: argparse.Namespace) -> None:
    """List the cases, with their answers."""
    from tabulate import tabulate

    suite = open_suite(args)
    cases = suite.cases
    if args.jsonl or suite.restricted or not all(case.expected for case in cases):
        suite.prepare(cases, progress)
        cases = list(map(suite.track.identify if args.jsonl else suite.identify, cases))
    if args.jsonl:
        print(*map(suite.track.export, cases), sep="\n")
    elif suite.track.labels:
        rows = [(case.id, case.expected, case.variant, case.trap, case.twin) for case in cases]
        print(tabulate(rows, ["Case", "Verdict", "Variant", "Trap for", "Twins"]))
    else:
        print(
            tabulate([(case.id, clip(case.expected, 80)) for case in cases], ["Case", "Answer"], disable_numparse=True)
        )


def show_case(args: argparse.Namespace) -> None:
    """Show a case, its gold, and the one difference from its twin."""
    suite = open_suite(args)
    case = suite.find(args.case)
    suite.prepare([case], progress)
    print(printable(suite.track.describe(case, notes=args.notes)))
