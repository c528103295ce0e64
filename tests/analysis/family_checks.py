"""Checks a family's studies: their references, their known mistakes and their declared sources.

python -m tests.analysis.family_checks FAMILY [--only 3,4] [--seeds 0,1] [--skip mistakes,sources] [--prompt]
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from pytest_clinicare.sandbox.programs.outcome import ProgramLimits
from pytest_clinicare.tracks.analysis.artifacts import read_rows
from pytest_clinicare.tracks.analysis.batch import run_batch
from pytest_clinicare.tracks.analysis.bundling import bundle
from pytest_clinicare.tracks.analysis.comparison import PREDICTIONS, compare
from pytest_clinicare.tracks.analysis.grader import answer_in_words
from pytest_clinicare.tracks.analysis.packages import Packages
from pytest_clinicare.tracks.analysis.sources import FOLDERS, SOURCES
from pytest_clinicare.tracks.analysis.study import studies_of
from pytest_clinicare.tracks.analysis.task import make_task

FEWEST_ROWS = 15
FILE_SOURCES = {
    ".dat": "ecg_waveforms",
    ".hea": "ecg_waveforms",
    ".jpg": "cxr_images",
    ".txt": "cxr_reports",
    ".dcm": "echo_clips",
}
RECORD_OPENED = """
import json, runpy, sys
opened = set()
sys.addaudithook(lambda event, args: event == "open" and opened.add(str(args[0])))
runpy.run_path("analysis.py", run_name="__main__")
print(json.dumps(sorted(opened)))
"""


def declaration_faults(named):
    study = named.study
    tables = {table.file: table for table in study.outputs.tables}
    names = {file: {column.name for column in table.keys + table.columns} for file, table in tables.items()}
    checks = {column.check for table in tables.values() for column in table.columns} | {
        table.rows_check for table in tables.values()
    }
    rules = {
        "its first table must be cohort.csv": next(iter(tables)) == "cohort.csv",
        "it needs a table beside the cohort, and an answer": len(tables) > 1 and study.outputs.answer,
        "nothing belongs to the time check": "time" in checks,
        "it needs three mistakes or more, each once": len({each.id for each in study.mistakes})
        == len(study.mistakes)
        >= 3,
        "a source is unknown": set(study.sources) <= set(SOURCES),
        "it needs steps": len(study.steps) >= 3,
        "a column's name must be in small letters": all(name == name.lower() for own in names.values() for name in own),
        "a prediction needs subject_id, prediction_time and split in cohort.csv, features.csv, and probability in predictions.csv": not named.predicts
        or (
            {"subject_id", "prediction_time", "split"} <= names["cohort.csv"]
            and "features.csv" in names
            and "probability" in names.get(PREDICTIONS, ())
        ),
    }
    yield from (f"{named.id}: {rule}" for rule, holds in rules.items() if not holds)
    for mistake in study.mistakes:
        try:
            compile(bundle(named, mistake), mistake.id, "exec")
        except (ValueError, SyntaxError) as error:
            yield f"{named.id}: {error}"


def reference_faults(named, own, hidden):
    outputs = named.study.outputs
    for place, written in {"package": own, "sibling": hidden}.items():
        if written.error_type:
            yield f"{named.id}: the reference fails on the {place}\n{written.traceback[-1500:]}"
        elif malformed := compare(outputs, written.files, written.files):
            yield f"{named.id}: {malformed[0].summary}"
        elif (rows := len(read_rows(written.files["cohort.csv"], outputs.tables[0]))) < FEWEST_ROWS:
            yield f"{named.id}: only {rows} rows in the cohort of the {place}"


def mistake_faults(studies, right, package):
    programs = {f"{named.id} {each.id}": bundle(named, each) for named in studies for each in named.study.mistakes}
    written = run_batch(programs, package)
    for named in studies:
        for mistake in named.study.mistakes:
            own = written[name := f"{named.id} {mistake.id}"]
            if own.error_type:
                yield f"{name}: does not run\n{own.traceback[-700:]}"
            elif mistake.check not in (
                failed := {each.check for each in compare(named.study.outputs, right[named.id].files, own.files)}
            ):
                yield f"{name}: should fail {mistake.check}, and fails {sorted(failed) or 'nothing'}"


def sources_read(named, package):
    """Run the reference bare. Return the sources that it opened, and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").symlink_to(package)
        Path(folder, "analysis.py").write_text(bundle(named))
        printed = subprocess.run(
            [sys.executable, "-c", RECORD_OPENED], cwd=folder, check=True, stdout=subprocess.PIPE
        ).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    opened = [
        path for path in json.loads(printed.splitlines()[-1]) if any(f"{name}/" in path for name in FOLDERS.values())
    ]
    found = {name for name, source in SOURCES.items() if any(path.endswith(source.path) for path in opened)} - set(
        FILE_SOURCES.values()
    )
    found |= {FILE_SOURCES[suffix] for path in opened if (suffix := Path(path).suffix) in FILE_SOURCES}
    return found, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def faults(studies, seed, skip=(), say=lambda text: None):
    packages = Packages(seed)
    packages.prepare(say)
    programs = {named.id: bundle(named) for named in studies}
    own, hidden = run_batch(programs, packages.package), run_batch(programs, packages.sibling)
    sound = []
    for named in studies:
        if found := [*declaration_faults(named), *reference_faults(named, own[named.id], hidden[named.id])]:
            yield from found
            continue
        sound.append(named)
        outputs = named.study.outputs
        sizes = [len(read_rows(each[named.id].files["cohort.csv"], outputs.tables[0])) for each in (own, hidden)]
        say(f"{named.id} seed {seed}: cohorts {sizes}; {answer_in_words(outputs, own[named.id].files)}")
        if "sources" not in skip:
            read, seconds = sources_read(named, packages.sibling)
            say(
                f"    {seconds:.1f} CPU s on the sibling; {'+'.join(named.study.modalities)}{', opens signals' * named.study.opens_signals}"
            )
            if read != set(named.study.sources):
                yield f"{named.id}: its sources should be {' '.join(sorted(read))}"
    if "mistakes" not in skip:
        yield from mistake_faults(sound, own, packages.package)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family")
    parser.add_argument("--only", default="", help="the numbers of some studies")
    parser.add_argument("--seeds", default="0")
    parser.add_argument("--skip", default="", help="mistakes, sources or both")
    parser.add_argument(
        "--prompt", action="store_true", help="print the prompts under the goal step, and check nothing"
    )
    args = parser.parse_args()
    studies = [
        named
        for number, named in enumerate(studies_of(args.family), 1)
        if not args.only or str(number) in args.only.split(",")
    ]
    if args.prompt:
        return print(
            *(
                make_task(named, list(FOLDERS.values()), ProgramLimits(), goal="step", max_calls=200).prompt
                for named in studies
            )
        )
    found = [
        fault for seed in args.seeds.split(",") for fault in faults(studies, int(seed), args.skip.split(","), print)
    ]
    print(*(f"FAULT {fault}" for fault in found), f"{len(found)} faults", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
