"""The commands `clinicare data import`, `fetch-demo` and `build`."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from .common import Commands, add_scenario, add_source, command, group, open_suite, progress


def add_to(commands: Commands) -> None:
    data = group(commands, "data", "Import real data, or build the synthetic cohort.")
    parser = command(data, "import", import_data)
    parser.add_argument(
        "sources", nargs="+", type=Path, metavar="SOURCE", help="a folder with MIMIC's .csv.gz, .csv or Parquet files"
    )
    parser.add_argument("--out", required=True, type=Path, metavar="STORE", help="replaced only if the import succeeds")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument(
        "--open", dest="restricted", action="store_false", default=None, help="anyone may see these patients' data"
    )
    kind.add_argument(
        "--restricted", action="store_true", default=None, help="they may not (the default, but for the open demo)"
    )
    parser = command(data, "fetch-demo", fetch_demo)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("mimic-iv-demo"), help="default: %(default)s")
    parser.add_argument(
        "--base-url", default="https://physionet.org/files", metavar="URL", help="of a mirror (default: %(default)s)"
    )
    parser = command(data, "build", build)
    add_scenario(parser)
    add_source(parser, real=False)


def import_data(args: argparse.Namespace) -> None:
    """Read MIMIC-IV's folders (hosp, icu, ed, note) into a store."""
    from ..ehr.importing.importer import import_folders
    from ..ehr.schema import TABLES
    from ..ehr.store import Store

    def finished(table: str, rows: int) -> None:
        print(f"{table:<20}{rows:>14,}", flush=True)

    counts = import_folders(args.sources, args.out, finished, restricted=args.restricted, say=progress)
    print(f"Wrote {args.out}: {sum(counts.values()):,} rows in {len(counts)} of {len(TABLES)} tables.")
    if missing := [name for name in TABLES if name not in counts]:
        print(f"Not found, so left empty: {', '.join(missing)}.")
    with Store(args.out) as store:
        if not store.restricted:
            why = "it is the open demo" if args.restricted is None else "you said so"
            print(f"The store is open, because {why}. Runs on it may show patient data.")
            return
    why = "you said so" if args.restricted else "it is not the open demo"
    print(f"The store is restricted, because {why}. Only you can read the file, and git ignores it.")
    if not args.restricted:
        print("If anyone may see this data, import it with --open.")


def fetch_demo(args: argparse.Namespace) -> None:
    """Download the open MIMIC-IV demo and its ED demo, and check their checksums."""
    from ..ehr.importing.download import download_demo

    count = download_demo(args.base_url, args.folder, progress)
    print(f"{count} files in {args.folder} match their checksums. Their licence is in LICENSE.txt.")
    print(f"Next: clinicare data import {shlex.quote(str(args.folder))} --out demo.duckdb")


def build(args: argparse.Namespace) -> None:
    """Build the synthetic cohort now, not on first use."""
    from ..cache import cache_folder

    suite = open_suite(args)
    suite.prepare(suite.cases, progress)
    print(f"{len(suite.cases)} cases are ready in {cache_folder()}.")
