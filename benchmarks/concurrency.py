"""Measures the wall time and memory of 750 cases with 64 in flight, beside the peer with the same waits.

    python benchmarks/concurrency.py [PEER.py]

The agent waits 2 s a case, as if for a model, and makes 10 tool calls. It is run as a function and as a coroutine.
"""

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil
from tabulate import tabulate

CASES, CALLS, WAIT, IN_FLIGHT = 750, 10, 2, 64
WALL_RATIO, MEGABYTES = 0.6, 1000
AGENTS = f"""
import asyncio
import time


def investigate(sandbox):
    hadm_id = sandbox.call("list_admissions")["rows"][-1]["hadm_id"]
    sandbox.call("get_patient_demographics")
    sandbox.call("get_admission_details", hadm_id=hadm_id)
    sandbox.call("get_diagnosis_history")
    sandbox.call("get_lab_timeline", lab_name="creatinine", hadm_id=hadm_id)
    sandbox.call("get_medication_prescribed", hadm_id=hadm_id)
    sandbox.call("list_notes", hadm_id=hadm_id)
    sandbox.call("search_notes", keyword="pain")
    policy = sandbox.call("list_policy_docs")["rows"][0]["doc"]
    sandbox.call("read_policy", doc=policy)
    return "yes"


def sync_agent(task, sandbox):
    time.sleep({WAIT})
    return investigate(sandbox)


async def async_agent(task, sandbox):
    await asyncio.sleep({WAIT})
    return investigate(sandbox)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The most that the process and its descendants had resident together, sampled ten times a second."""


def measure(command: list[str], folder: str, exit_codes: tuple[int, ...]) -> Cost:
    """Run a command and return its cost. Exit with its output unless it ends with one of `exit_codes`."""
    with tempfile.TemporaryFile() as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.1)
        if process.returncode not in exit_codes:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()[-3000:]}")
    return Cost(time.perf_counter() - started, peak / 1e6)


def count_graded(run: Path) -> int:
    """Return how many cases were graded after making all their calls."""
    results = map(json.loads, (run / "results.jsonl").read_bytes().splitlines())
    return sum(result["status"] == "graded" and result["calls"] == CALLS for result in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, nargs="?", default=Path(__file__).with_name("inspect_peer.py"))
    args = parser.parse_args()
    subprocess.run([Path(sys.executable).with_name("clinicare"), "data", "build"], check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "waiting.py").write_text(AGENTS)
        peer = measure(
            [sys.executable, str(args.peer.absolute()), f"--wait={WAIT}", f"--at-once={IN_FLIGHT}"], folder, (0,)
        )
        rows, met = [("Inspect AI peer", CASES, peer.seconds, 1.0, peer.megabytes)], True
        for kind in ("sync", "async"):
            options = [f"--clinicare-agent=waiting:{kind}_agent", f"--clinicare-concurrency={IN_FLIGHT}"]
            # The agent always says yes and cites nothing, so its cases fail and pytest exits with 1.
            cost = measure([sys.executable, "-m", "pytest", *options, f"--clinicare-run={kind}", "-q"], folder, (1,))
            graded, ratio = count_graded(Path(folder, kind)), cost.seconds / peer.seconds
            rows.append((f"Our {kind} agent", graded, cost.seconds, ratio, cost.megabytes))
            met = met and graded == CASES and ratio <= WALL_RATIO and cost.megabytes <= MEGABYTES
    print(tabulate(rows, ["", "Graded", "Wall s", "x peer", "Peak MB"], floatfmt=("", "", ".1f", ".2f", ".0f")))
    print(f"Targets: {CASES} graded, at most {WALL_RATIO} x peer, and at most {MEGABYTES} MB.")
    print(f"The waits alone take {CASES * WAIT / IN_FLIGHT:.1f} s.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
