"""Records the analysis track's traces whose grades are pinned. Each holds its attachments."""

import contextlib
import json

from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.tracks.analysis.bundling import bundle
from pytest_clinicare.tracks.analysis.study import find_study

from ..analysis.leaks import LEAK
from ..analysis.second import program_for
from ..analysis.suites import PREDICTION, reference, suite_of

SMALL, MEASURED = "ecg-intervals-02", "ecg-intervals-09"


def _trace(study, program):
    suite = suite_of(study)
    with contextlib.closing(CaseRun(suite, suite.find(study))) as run:
        run.run(lambda task, sandbox: {"program": program}, run.sandbox)
        files = {name: data.decode() for name, data in run.recorder.attachments.files.items()}
        return json.loads(run.trace) | {"checked": True, "other_answers": {"no program": {}}, "attachments": files}


def analysis_traces():
    right = suite_of(SMALL).track._references.expected(named := find_study(SMALL))["package"]
    programs = {
        "reference": (SMALL, reference(SMALL)),
        **{mistake.id: (SMALL, bundle(named, mistake)) for mistake in named.study.mistakes},
        "typed in": (SMALL, f"for name, data in {right!r}.items(): open(name, 'wb').write(data)"),
        "crash": (SMALL, "1 / 0"),
        "no files": (SMALL, "pass"),
        "within tolerance": (MEASURED, program_for(MEASURED)),
        "leak": (PREDICTION, reference(PREDICTION) + LEAK),
    }
    return {title: _trace(*each) for title, each in programs.items()}
