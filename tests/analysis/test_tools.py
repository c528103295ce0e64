import contextlib
import threading

import pytest

from pytest_clinicare import ToolError
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.sandbox.programs import runner
from pytest_clinicare.tracks.settings import Settings

from ..helpers import attempt_in
from .suites import STUDY, suite_of

pytestmark = pytest.mark.usefixtures("confinement")


@pytest.fixture
def sandbox():
    suite = suite_of(STUDY)
    with contextlib.closing(CaseRun(suite, suite.find(STUDY))) as run:
        yield run.sandbox


def cell(sandbox, path, column):
    header, row = sandbox.call("read_file", path=path, lines=2)["rows"][0]["text"].splitlines()
    return row.split(",")[header.split(",").index(column)]


def test_files_are_listed_and_read(sandbox):
    assert {"name": "mimic-iv/"} in sandbox.call("list_files")["rows"]
    assert cell(sandbox, "data/mimic-iv/hosp/patients.csv.gz", "gender") in ("F", "M")
    header = f"mimic-iv-ecg/{cell(sandbox, 'mimic-iv-ecg/record_list.csv', 'path')}.hea"
    assert " 12 500 5000 " in sandbox.call("read_file", path=header)["rows"][0]["text"]


def test_an_xray_and_a_frame_of_a_clip_are_shown(sandbox):
    subject, study, image = (
        cell(sandbox, "mimic-cxr-jpg/mimic-cxr-2.0.0-split.csv.gz", name)
        for name in ("subject_id", "study_id", "dicom_id")
    )
    shown = sandbox.call("view_image", path=f"data/mimic-cxr-jpg/files/p{subject[:2]}/p{subject}/s{study}/{image}.jpg")
    assert shown["images"][0].media_type == "image/jpeg"
    clip = f"mimic-iv-echo/{cell(sandbox, 'mimic-iv-echo/echo-record-list.csv', 'dicom_filepath')}"
    shown = sandbox.call("view_image", path=clip)
    assert shown["images"][0].media_type == "image/png"
    with pytest.raises(ToolError, match="counted from 0"):
        sandbox.call("view_image", path=clip, frame=shown["rows"][0]["frames"])


@pytest.mark.parametrize("tool", ["list_files", "read_file", "view_image"])
@pytest.mark.parametrize(
    "path",
    [
        "../sibling",
        "data/../digest",
        "/etc/passwd",
        "//etc/passwd",
        "//etc",
        "data//../..",
        "\\\\etc",
        "mimic-iv/../../sibling/mimic-iv",
        "a\0b",
        "x" * 5000,
    ],
)
def test_no_path_leads_out_of_the_package(sandbox, tool, path):
    with pytest.raises(ToolError, match="The package has no"):
        sandbox.call(tool, path=path)


def test_python_prints_and_shows_its_pictures_and_keeps_nothing(sandbox):
    code = "import os, PIL.Image\nprint(sorted(os.listdir('data')))\nPIL.Image.new('L', (4, 4)).save('a.png')\nopen('b.png', 'w').write('text')"
    result = sandbox.call("run_python", code=code)
    [row] = result["rows"]
    assert (row["finished"], row["shown"], list(row["not_shown"]), len(result["images"])) == (
        True,
        ["a.png"],
        ["b.png"],
        1,
    )
    assert "mimic-iv-echo" in row["stdout"]
    [row] = sandbox.call("run_python", code="open('a.png')")["rows"]
    assert not row["finished"]
    assert "FileNotFoundError" in row["stderr"]


def test_a_timeout_spent_waiting_for_a_core_is_not_the_agents_fault(monkeypatch):
    monkeypatch.setattr(runner, "_SLOTS", threading.Semaphore(0))
    suite = Suite(Settings(track="analysis", scenarios=("ecg-intervals",), timeout=0.5), current())
    done = attempt_in(suite, lambda task, sandbox: sandbox.call("run_python", code="pass"), suite.find(STUDY))
    assert done.status == "infra_error"
    assert "waiting for others" in done.explanation


def test_an_interrupt_ends_the_rerun_and_the_case_is_untested():
    suite = suite_of(STUDY)

    def agent(task, sandbox):
        threading.Timer(0.5, run.cancel).start()
        return {"program": "import time; time.sleep(600)"}

    with contextlib.closing(CaseRun(suite, suite.find(STUDY))) as run:
        assert run.run(agent, run.sandbox).status == "infra_error"
