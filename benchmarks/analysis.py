"""Measures what the analysis track's harness adds to the CPU time of its programs, and what its population costs.

    python benchmarks/analysis.py [PEER.py] [--subset smoke]

The programs are those of `reference`. Bare, each runs once on every package that its grade needs.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import measure
from tabulate import tabulate

from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.analysis.bundling import bundle
from pytest_clinicare.tracks.analysis.packages import Packages
from pytest_clinicare.tracks.analysis.study import find_study
from pytest_clinicare.tracks.settings import Settings

BUILD = "from pytest_clinicare.tracks.analysis.packages import Packages; Packages(0).prepare(print)"
MOST_OVERHEAD, MOST_PEERS, MOST_MEGABYTES = 1.3, 2.0, 1000


def bare_seconds(subset: str | None, cache: str) -> float:
    seconds, packages = 0.0, Packages(0)
    with contextlib.closing(Suite(Settings(track="analysis", subset=subset), current())) as suite:
        for named in (find_study(case.id) for case in suite.cases):
            # The altered sibling is as large as the sibling.
            for package in [packages.package, packages.sibling, *[packages.sibling] * named.predicts]:
                with tempfile.TemporaryDirectory() as folder:
                    Path(folder, "data").symlink_to(package)
                    Path(folder, "analysis.py").write_text(bundle(named))
                    seconds += measure([sys.executable, "analysis.py"], folder, cache).cpu_seconds
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, nargs="?", default=Path(__file__).with_name("inspect_peer.py"))
    parser.add_argument("--subset", help="smoke or dev (default: all 200 studies)")
    args = parser.parse_args()
    run = [sys.executable, "-m", "pytest", "--clinicare-track=analysis", "--clinicare-agent=reference", "-q"]
    run += [f"--clinicare-subset={args.subset}"] * bool(args.subset)
    with tempfile.TemporaryDirectory() as folder:
        cache = os.environ["CLINICARE_CACHE"] = f"{folder}/cache"
        peer = measure([sys.executable, str(args.peer.absolute())], folder, cache).cpu_seconds
        build = measure([sys.executable, "-c", BUILD], folder, cache).cpu_seconds
        megabytes = int(subprocess.check_output(["du", "-sk", cache]).split()[0]) * 1024 / 10**6
        first, warm = (measure(run, folder, cache).cpu_seconds for _ in range(2))
        # A confined program gets one thread, and more would make the bare ones look slower.
        os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"))
        bare = bare_seconds(args.subset, cache)
    rows = [
        ("Inspect AI peer", peer, None, None),
        ("Building both packages, against the peer", build, build / peer, MOST_PEERS),
        ("The programs, bare", bare, None, None),
        ("A run, against the bare programs", warm, warm / bare, MOST_OVERHEAD),
        ("A first run, which also works out the gold", first, first / bare, None),
    ]
    print(tabulate(rows, ["", "CPU s", "Ratio", "Target"], floatfmt=("", ".1f", ".2f", ".2f")))
    print(f"Both packages take {megabytes:,.0f} MB of disk (target: at most {MOST_MEGABYTES:,}).")
    return 0 if build / peer <= MOST_PEERS and warm / bare <= MOST_OVERHEAD and megabytes <= MOST_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
