"""Measures the CPU time and memory of building and running the suite, beside a peer. Needs Linux or macOS.

    python benchmarks/speed.py [PEER.py]

The peer is a script in which Inspect AI logs 750 samples of 10 trivial tool calls each: by default, inspect_peer.py.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tabulate import tabulate

TARGETS = {"Build all 750 cases": 2.0, "Serial reference run, warm": 0.5, "First smoke run, on an empty cache": 0.5}
MEGABYTES = 500


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""


def measure(command: list[str], folder: str, cache: str) -> Cost:
    """Run a command and return its cost. `wait4` counts the process and every child that it waited for."""
    with tempfile.TemporaryFile() as log:
        # pip compiled the peer's library when it installed it. An editable install needs to keep its bytecode too.
        environment = os.environ | {"CLINICARE_CACHE": cache, "PYTHONDONTWRITEBYTECODE": ""}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()[-3000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, nargs="?", default=Path(__file__).with_name("inspect_peer.py"))
    parser.add_argument("--rounds", type=int, default=3, help="the median of so many is reported (default: 3)")
    args = parser.parse_args()
    if not args.peer.is_file():
        sys.exit(f"There is no peer script at {args.peer}.")
    run = [sys.executable, "-m", "pytest", "--clinicare-agent=reference", "-q"]
    build = [str(Path(sys.executable).with_name("clinicare")), "data", "build"]
    commands = [[sys.executable, str(args.peer.absolute())], build, run, [*run, "--clinicare-subset=smoke"]]
    rounds = []
    for _ in range(args.rounds):
        with tempfile.TemporaryDirectory() as folder:
            caches = [f"{folder}/{name}" for name in ("cache", "cache", "cache", "empty")]
            rounds.append([measure(command, folder, cache) for command, cache in zip(commands, caches, strict=True)])

    peer, *costs = (Cost(median(c[0] for c in own), max(c[1] for c in own)) for own in zip(*rounds, strict=True))
    rows = [
        (name, cost.cpu_seconds, cost.cpu_seconds / peer.cpu_seconds, target, cost.megabytes)
        for (name, target), cost in zip(TARGETS.items(), costs, strict=True)
    ]
    table = [("Inspect AI peer", peer.cpu_seconds, 1, None, peer.megabytes), *rows]
    print(tabulate(table, ["", "CPU s", "x peer", "Target", "Peak MB"], floatfmt=("", ".1f", ".2f", ".2f", ".0f")))
    return 0 if all(ratio <= target and megabytes <= MEGABYTES for _, _, ratio, target, megabytes in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
