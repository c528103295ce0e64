"""`clinicare data`."""

from __future__ import annotations

import argparse
from pathlib import Path

from .common import Commands, add_scenario, add_source, command, group, open_suite, progress


def add_to(commands: Commands) -> None:
    data = group(commands, "data", "Import real data, or build the synthetic cohort.")
    parser = command(data, "import", import_data)
    parser.add_argument(
        "sources", nargs="+", type=Path, metavar="SOURCE", help="a folder with MIMIC's .csv.gz or .csv files"
    )
    parser.add_argument("--out", required=True, type=Path, metavar="STORE", help="replaced only if the import succeeds")
    parser = command(data, "build", build)
    add_scenario(parser)
    add_source(parser, real=False)


def import_data(args: argparse.Namespace) -> None:
    """Read MIMIC-IV's folders (hosp, icu, ed, note) into a store."""
    from ..ehr.importer import import_folders
    from ..ehr.schema import TABLES

    counts = import_folders(args.sources, args.out, lambda table, rows: print(f"{table:<20}{rows:>14,}", flush=True))
    print(f"Wrote {args.out}: {sum(counts.values()):,} rows in {len(counts)} of {len(TABLES)} tables.")
    if missing := [name for name in TABLES if name not in counts]:
        print(f"Not found, so left empty: {', '.join(missing)}.")


def build(args: argparse.Namespace) -> None:
    """Build the synthetic cohort now, not on first use."""
    from ..engine.cache import cache_folder

    suite = open_suite(args)
    suite.prepare(suite.cases, progress)
    print(f"{len(suite.cases)} cases are ready in {cache_folder()}.")
