"""Grades the second implementation of a family's studies."""

import argparse
import sys

from pytest_clinicare.tracks.analysis.study import studies_of

from ..suites import submit
from . import program_for

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("family")
parser.add_argument("--only", default="", help="the numbers of some studies, such as 3,4")
parser.add_argument("--seed", type=int, default=0)
args, failed = parser.parse_args(), False
for number, named in enumerate(studies_of(args.family), 1):
    if not args.only or str(number) in args.only.split(","):
        done = submit(program_for(named.id), named.id, seed=args.seed)
        print(
            f"{named.id} seed {args.seed} agrees"
            if done.correct
            else f"{named.id} seed {args.seed} DISAGREES\n{done.explanation}\n",
            flush=True,
        )
        failed |= not done.correct
sys.exit(failed)
