"""Measures the CPU time and memory of importing 5 and 50 million rows, and the cost of a case on the larger store.

    python benchmarks/importing.py DEMO

The sources are generated from the open demo in DEMO: its patients many times over, under new ids and out of order.
A third source has generated notes, as much text as the cap. It all takes about 10 CPU minutes and 6 GB of disk.
It needs Linux, and is skipped if DEMO does not exist.
"""

import argparse
import gzip
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import duckdb
from tabulate import tabulate

from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.store import Store

MEMORY_CAP, GROWTH_RATIO, CASE_RATIO = 2_000_000_000, 1.3, 2.0
PATIENT_ROWS, DICTIONARY_ROWS = 1_058_529, 345_844
CLINICARE = str(Path(sys.executable).with_name("clinicare"))
PYTEST = "import sys, pytest; sys.exit(pytest.main())"
# In the full database nearly every table is too large to keep in memory, and here only the larger ones are.
PYTEST_WITHOUT_KEEPING = f"import pytest_clinicare.ehr.store as s; s._KEEP_IN_MEMORY = 0; {PYTEST}"


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float


def measure(command: list[str | Path], folder: Path, *, capped: bool = False) -> Cost:
    """Run a command and return its cost. The cap is on resident memory, since an rlimit counts what is reserved."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            if capped and pages * resource.getpagesize() > MEMORY_CAP:
                os.kill(process.pid, signal.SIGKILL)
                print("Killed for going over the memory cap.", file=sys.stderr)
            time.sleep(0.05)
        _, status, usage = ended
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read().decode()[-3000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def generate(demo: Path, folder: Path, rows: int) -> None:
    """Write many copies of the demo. Its ids begin with 100: each copy has its own prefix, and one keeps that."""
    copies = max(1, -((DICTIONARY_ROWS - rows) // PATIENT_ROWS))
    first = max(1, 100 - copies // 2)
    prefixes = random.Random(0).sample(range(first, first + copies), copies)
    folder.mkdir()
    for table in TABLES.values():
        if not (path := demo / table.module / f"{table.file}.csv.gz").exists():
            continue
        if table.is_dictionary:
            shutil.copyfile(path, folder / path.name)
            continue
        template = folder / "template"
        marked = duckdb.read_csv(str(path), all_varchar=True).select("* REPLACE ('@@' || subject_id[4:] AS subject_id)")
        marked.write_csv(str(template))
        header, body = template.read_bytes().split(b"\n", 1)
        template.unlink()
        with gzip.open(folder / path.name, "wb", compresslevel=1) as file:
            file.write(header + b"\n")
            for prefix in prefixes:
                file.write(body.replace(b"@@", b"%d" % prefix))


def generate_notes(demo: Path, folder: Path, count: int) -> None:
    """Write notes of 10,000 characters in many lines, cut from one random text."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5000)] + ["\n"] * 400
    text = " ".join(chance.choices(words, k=2_000_000))
    folder.mkdir()
    for name in ("patients.csv.gz", "admissions.csv.gz"):
        shutil.copyfile(demo / "hosp" / name, folder / name)
    with (folder / "discharge.csv").open("w", encoding="utf-8") as file:
        file.write(",".join(TABLES["discharge_notes"].columns) + "\n")
        for number in range(count):
            subject, start = chance.randrange(count // 2), chance.randrange(len(text) - 10_000)
            file.write(
                f'{subject}-DS-{number},{subject},1,DS,1,2150-01-01 00:00:00,,"{text[start : start + 10_000]}"\n'
            )


def case_cost(code: str, store: Path, cases: Path) -> float:
    """Return the CPU milliseconds of a case, less what starting pytest and collecting cost."""
    command: list[str | Path] = [sys.executable, "-c", code, "-q", "--clinicare-agent=reference"]
    command += [f"--clinicare-data={store}", f"--clinicare-cases={cases}"]
    run, start = (measure([*command, *extra], store.parent).cpu_seconds for extra in ([], ["--collect-only"]))
    return 1000 * (run - start) / len(cases.read_text(encoding="utf-8").splitlines())


def compare_cases(demo: Path, large: Path, rounds: int) -> bool:
    folder = large.parent
    small, cases = folder / "demo.duckdb", folder / "cases.jsonl"
    measure([CLINICARE, "data", "import", demo, "--out", small], folder)
    measure([CLINICARE, "cases", "mine", "--data", small, "--out", cases, "--limit=40"], folder)
    runs = {
        "Demo": (PYTEST, small),
        "Large store": (PYTEST, large),
        "Large store, no patient table in memory": (PYTEST_WITHOUT_KEEPING, large),
    }
    costs = [[case_cost(code, store, cases) for code, store in runs.values()] for _ in range(rounds)]
    medians: list[float] = [median(own) for own in zip(*costs, strict=True)]
    rows = [(name, cost, cost / medians[0]) for name, cost in zip(runs, medians, strict=True)]
    count = len(cases.read_text(encoding="utf-8").splitlines())
    print(tabulate(rows, [f"{count} cases", "CPU ms a case", "x demo"], floatfmt=("", ".0f", ".2f")))
    return max(medians) <= CASE_RATIO * medians[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demo", type=Path, help="the folder with the demo's hosp/, icu/ and ed/")
    parser.add_argument("--rows", type=int, default=50_000_000, help="of the larger source (default: 50 million)")
    parser.add_argument("--notes", type=int, default=200_000, help="how many notes (default: 200,000, or 2 GB)")
    parser.add_argument("--rounds", type=int, default=3, help="of the cases; the median is reported (default: 3)")
    args = parser.parse_args()
    demo = args.demo.absolute()
    if not demo.exists():
        print(f"Skipped: this benchmark needs the MIMIC-IV demo, and {demo} does not exist.")
        print("Get it with `clinicare data fetch-demo FOLDER`, then run `make bench CLINICARE_TEST_MIMIC=FOLDER`.")
        return 0
    if not all((demo / module).is_dir() for module in ("hosp", "icu", "ed")):
        sys.exit(f"{demo} lacks hosp/, icu/ or ed/. Get them with: clinicare data fetch-demo FOLDER")
    sources = {
        "Notes": (generate_notes, args.notes),
        "Small": (generate, args.rows // 10),
        "Large": (generate, args.rows),
    }
    rows, per_row, peaks = [], {}, []
    with tempfile.TemporaryDirectory() as scratch:
        source, store = Path(scratch, "source"), Path(scratch, "store.duckdb")
        for name, (make, size) in sources.items():
            store.unlink(missing_ok=True)
            make(demo, source, size)
            cost = measure([CLINICARE, "data", "import", source, "--out", store, "--open"], store.parent, capped=True)
            shutil.rmtree(source)
            with Store(store) as opened:
                count = sum(opened.counts.values())
            per_row[name] = 1e6 * cost.cpu_seconds / count
            peaks.append(cost.megabytes)
            rows.append((name, count, cost.cpu_seconds, per_row[name], cost.megabytes, store.stat().st_size / 1e6))
            print(f"{name}: {count:,} rows, {cost.cpu_seconds:.0f} CPU s, {cost.megabytes:.0f} MB", file=sys.stderr)
        headers = ["Source", "Rows", "CPU s", "CPU s a million", "Peak MB", "Store MB"]
        print(tabulate(rows, headers, intfmt=",", floatfmt=("", "", ".0f", ".2f", ".0f", ".0f")), "\n", flush=True)
        cheap = compare_cases(demo, store, args.rounds)
    linear = per_row["Large"] <= GROWTH_RATIO * per_row["Small"]
    return 0 if cheap and linear and max(peaks) * 1e6 <= MEMORY_CAP else 1


if __name__ == "__main__":
    sys.exit(main())
