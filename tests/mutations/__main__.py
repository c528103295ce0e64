"""Applies every mutation to every case, and prints the table. Exits with 1 if a kind misses its target."""

import argparse
import fnmatch
import multiprocessing
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor

from tabulate import tabulate

from pytest_clinicare.tracks.audit.catalog import catalog

from .kinds import MUTATIONS, of_scenario

CAUGHT, PASSED = 0.98, 0.995


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutations", description=__doc__)
    parser.add_argument("--scenario", action="append", default=[], metavar="GLOB")
    parser.add_argument("--kind", action="append", metavar="GLOB")
    parser.add_argument("--skip", action="append", default=[], metavar="GLOB", help="kinds to leave out")
    parser.add_argument("--explain", type=int, default=0, metavar="N", help="print N wrong grades of each kind")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth case")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    slugs = [scenario.slug for scenario in catalog().select(args.scenario)]
    names = [name for name in MUTATIONS if any(fnmatch.fnmatch(name, glob) for glob in args.kind or "*")]
    names = [name for name in names if not any(fnmatch.fnmatch(name, glob) for glob in args.skip)]
    by_kind = defaultdict(dict)
    with ProcessPoolExecutor(args.jobs, multiprocessing.get_context("spawn")) as pool:
        for slug, found in zip(
            slugs, pool.map(of_scenario, slugs, [names] * len(slugs), [args.every] * len(slugs)), strict=True
        ):
            for name, case, wrong in found:
                by_kind[name][case] = wrong
            missed = Counter(name for name, _, wrong in found if wrong)
            print(f"{slug}: {len(found)} attempts, wrongly graded: {dict(missed) or 'none'}", file=sys.stderr)
    rows, missed = [], False
    for name in filter(by_kind.__contains__, names):
        cases, wrong = len(by_kind[name]), {case: why for case, why in by_kind[name].items() if why}
        is_short = 1 - len(wrong) / cases < (CAUGHT if MUTATIONS[name].defects else PASSED)
        missed |= is_short
        defects = " or ".join(MUTATIONS[name].defects) or "none"
        rows.append([name.replace("_", " "), defects, cases, f"{1 - len(wrong) / cases:.1%}{' MISSED' * is_short}"])
        for case in list(wrong)[: args.explain]:
            print(f"===== {name}, {case}\n{wrong[case]}\n")
        if wrong:
            print(f"{name}: {' '.join(wrong)}\n")
    print(tabulate(rows, ["Change", "Defect", "Cases", "As expected"], "github"))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
