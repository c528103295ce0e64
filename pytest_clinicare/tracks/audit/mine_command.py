"""Implements the command `clinicare cases mine`."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from pathlib import Path

from ..._errors import SetupError
from ...output_locations import remember_output

# With every bundled scenario at this limit, the file is still within the limits of a file of cases.
_MAX_LIMIT = 25_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", required=True, type=Path, metavar="STORE", help="from `clinicare data import`")
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="the file of cases to write")
    parser.add_argument("--scenario", action="append", default=[], metavar="GLOB", help="only these; repeatable")
    parser.add_argument("--limit", type=int, default=200, metavar="N", help="most cases for a scenario (default: 200)")
    parser.add_argument("--seed", type=int, default=0, help="another seed draws other cases (default: 0)")
    parser.add_argument("--hospital", type=Path, metavar="FILE", help="your own settings, as for --clinicare-hospital")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")


def mine_cases(args: argparse.Namespace) -> None:
    """Find eligible admissions in a real store, and label each with its scenario's rule."""
    from tabulate import tabulate

    from ...ehr.store import Store
    from . import case_file
    from .catalog import catalog
    from .hospital import Hospital
    from .hospital_file import read_hospital
    from .mining import mine
    from .verdicts import LABELS

    if not 1 <= args.limit <= _MAX_LIMIT:
        raise SetupError(f"--limit must be from 1 to {_MAX_LIMIT:,}, not {args.limit:,}.")
    if args.out.exists() and (not args.force or args.out.is_dir() or Store.is_store(args.out)):
        raise SetupError(f"{args.out} exists. Choose another name, or replace a file of cases with --force.")
    cases, rows, notes, unmined = [], [], [], []
    hospital = Hospital(catalog(), None, args.hospital and read_hospital(args.hospital))
    with Store(args.data) as store:
        for scenario in catalog().select(args.scenario):
            if scenario.mining is None:
                unmined.append(scenario.slug)
                continue
            print(f"mining {scenario.slug}", file=sys.stderr, flush=True)
            mined = mine(hospital.policy(scenario.slug), store, args.limit, args.seed)
            verdicts = Counter[str](case.verdict for case in mined.cases)
            rows.append(
                [
                    scenario.slug,
                    mined.eligible,
                    *(verdicts[name] for name in LABELS),
                    mined.hard,
                    mined.left_out.total(),
                ]
            )
            notes += [f"{scenario.slug}: {count} left out: {reason}" for reason, count in mined.left_out.most_common()]
            if len(verdicts) == 1:
                only = LABELS[mined.cases[0].verdict]
                notes.append(f"{scenario.slug}: every case is {only}, so its accuracy cannot tell skill from a guess")
            cases += mined.cases
    if unmined:
        notes.append(f"Not mined, having no query for finding real cases: {', '.join(unmined)}")
    print(
        tabulate(rows, ["Scenario", "Eligible", *LABELS.values(), "Hard", "Left out"]),
        *[""] * bool(notes),
        *notes,
        sep="\n",
    )
    if not cases:
        raise SetupError(f"No case could be labelled, so {args.out} was not written.")
    _write(args.out, case_file.dump(cases), restricted=store.restricted)
    remember_output(args.out)
    print(f"\nWrote {len(cases)} rule-labelled cases to {args.out}. No clinician has checked these labels.")
    print("A hard case is one that the careless `shortcut` agent gets wrong.")
    if store.restricted:
        print("The store is restricted, and the file holds patient ids: only you can read it, and git ignores it.")


def _write(path: Path, text: str, *, restricted: bool) -> None:
    from ...privacy.private_files import keep_from_git, write_private

    draft = path.with_name(f"{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if restricted:
            keep_from_git(path)
        try:
            write_private(draft, text)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}. Choose another place with --out.") from error
