"""`clinicare cases`."""

from __future__ import annotations

import argparse

from .._text import printable
from . import mining
from .common import Commands, add_scenario, add_source, command, group, open_suite, progress


def add_to(commands: Commands) -> None:
    cases = group(commands, "cases", "List and show cases, or find them in real data.")
    parser = command(cases, "list", list_cases)
    add_scenario(parser)
    add_source(parser)
    parser.add_argument("--jsonl", action="store_true", help="print a file of cases, with parameters and verdicts")
    parser = command(cases, "show", show_case)
    parser.add_argument("case", metavar="CASE", help="an id, such as transfusion-audit-07")
    add_source(parser)
    parser.add_argument("--notes", action="store_true", help="also print the notes of the case's admission")
    mining.add_to(cases)


def list_cases(args: argparse.Namespace) -> None:
    """List the cases, with their verdicts."""
    from tabulate import tabulate

    from ..engine import casefile

    suite = open_suite(args)
    if not args.jsonl:
        rows = [(case.id, case.expected, case.variant, case.trap, case.twin) for case in suite.cases]
        print(tabulate(rows, ["Case", "Verdict", "Variant", "Trap for", "Twins"]))
        return
    suite.prepare(suite.cases, progress)
    for case in suite.cases:
        exercise = suite.source.exercise(case)
        fields = {"subject_id": exercise.subject_id, "params": exercise.params, "verdict": case.expected}
        print(casefile.dump([casefile.CaseLine.model_validate(case.model_dump() | fields)]), end="")


def show_case(args: argparse.Namespace) -> None:
    """Show a case, its gold, and the one difference from its twin."""
    from ..ehr.schema import NOTE_TABLES
    from ..tracks.audit.twins import lineup

    suite = open_suite(args)
    case = suite.find(args.case)
    suite.prepare([case], progress)
    exercise = suite.source.exercise(case)
    trap = f", a trap for {case.trap}" if case.trap else ""
    print(f"Case      {case.id} ({case.variant or case.label}{trap}), subject_id {exercise.subject_id}")
    print(printable(exercise.reveal()))
    if not suite.settings.data:
        [twin] = [
            slot for slot in lineup(exercise.scenario, args.seed) if slot.info.twin == case.twin and slot.info != case
        ]
        print(f"Twin      {twin.info.id} ({twin.info.variant}): {exercise.labels[twin.info.expected]}")
        print(f"Differs   {twin.twins.difference}")
    for table in NOTE_TABLES if args.notes else ():
        for note in exercise.chart().rows(table):
            if note["hadm_id"] is None or exercise.params.get("hadm_id") in (None, str(note["hadm_id"])):
                print(f"\n===== {note['note_id']}, {note['charttime']} =====\n{printable(note['text'] or '')}")
