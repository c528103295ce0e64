"""Grades the stored traces, and compares the grades with the pinned ones."""

import contextlib
import functools
import json
import lzma
from pathlib import Path

from pytest_clinicare.engine.grading import result_fields, run_grader, stored_transcript, with_answer
from pytest_clinicare.tracks.analysis.track import AnalysisTrack
from pytest_clinicare.tracks.audit.track import AuditTrack
from pytest_clinicare.tracks.query.track import QueryTrack
from pytest_clinicare.tracks.screen.track import ScreenTrack

from ..helpers import suite

DATA = Path(__file__).with_name("data")
TRACKS = {"audit": AuditTrack, "query": QueryTrack, "analysis": AnalysisTrack, "screen": ScreenTrack}
COMMAND = "python -m tests.pinned_grades"


@functools.cache
def read_traces(name):
    """Return the stored traces by name. Each has `other_answers`, which are graded with the same calls."""
    return json.loads(lzma.decompress((DATA / f"{name}.traces.json.xz").read_bytes()))


def read_pins(name):
    """Return the grader's version and the grades that were pinned with it."""
    pinned = json.loads((DATA / f"{name}.grades.json").read_bytes())
    return pinned["grader_version"], pinned["grades"]


def grade(name, trace, **changes):
    """Return the grade of a trace, without the wording of its defects and errors."""
    track, trace = TRACKS[name], trace | changes
    with contextlib.ExitStack() as stack:

        def open_tools():
            own = suite(trace["scenario"])
            info = next(case for case in own.cases if case.id == trace["case"])
            return own.recorder(stack.enter_context(own.open(info))).toolset

        files = {name: text.encode() for name, text in trace.get("attachments", {}).items()}
        transcript, ending = with_answer(track, stored_transcript(track, trace, files.__getitem__, open_tools))
        graded = run_grader(track, transcript, answered=ending is None)
    fields = result_fields(graded, ending, checked=trace["checked"])
    del fields["error"]
    return fields | {
        "defects": sorted(defect.id for defect in fields["defects"]),
        "scores": {key: value and round(value, 9) for key, value in fields["scores"].items()},
    }


def grade_all(name, traces):
    grades = {}
    for title, trace in traces.items():
        grades[title] = grade(name, trace)
        for spelling, returned in trace["other_answers"].items():
            grades[f"{title}: {spelling}"] = grade(name, trace, returned=returned)
    return grades


def unannounced_changes(name, grades, pins):
    """Return a message if a pinned grade has changed or gone while the grader's version has not gone up."""
    version, pinned = pins
    changed = [title for title in pinned if grades.get(title) != pinned[title]]
    if not changed or TRACKS[name].grader_version > version:
        return None
    examples = [f"{title}\n  pinned {pinned[title]}\n  now    {grades.get(title)}" for title in changed[:5]]
    advice = (
        f"{len(changed)} pinned grades of the {name} track differ. If that is meant, raise the grader's version and"
        f" pin again with {COMMAND} (VERSION is in pytest_clinicare/tracks/{name}/grader.py)."
    )
    return "\n".join([advice, *examples])


def pin(name, traces):
    """Write the traces and their grades. Exit if that would change a grade and the version has not gone up."""
    grades, version = grade_all(name, traces), TRACKS[name].grader_version
    pins = read_pins(name)
    if version < pins[0]:
        raise SystemExit(f"The {name} grader's version is {version}, and version {pins[0]} is already pinned.")
    # The traces that were pinned are the ones to check: new ones are of other charts, under the same titles.
    if message := unannounced_changes(name, grade_all(name, read_traces(name)), pins):
        raise SystemExit(message)
    if traces != read_traces(name):
        (DATA / f"{name}.traces.json.xz").write_bytes(lzma.compress(json.dumps(traces).encode()))
    # One grade a line, so that a diff shows which ones changed.
    lines = ",\n".join(f"{json.dumps(title)}: {json.dumps(own)}" for title, own in grades.items())
    (DATA / f"{name}.grades.json").write_text(f'{{"grader_version": {version}, "grades": {{\n{lines}\n}}}}\n')
    print(f"Pinned {len(grades)} grades of the {name} track at version {version}.")
