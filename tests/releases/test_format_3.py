"""What users stored with release 0.4.0 still opens: a run folder with a summary of format 3, and a baseline."""

import json
import zipfile

import pytest

from pytest_clinicare.cli import main
from pytest_clinicare.runs.baseline import Baseline
from pytest_clinicare.runs.reader import read_run

from ..helpers import ROOT


@pytest.fixture(autouse=True)
def stored(pytester):
    with zipfile.ZipFile(ROOT / "tests/releases/data/format-3.zip") as files:
        files.extractall(pytester.path)


@pytest.mark.parametrize("name", ["sound", "careless"])
def test_a_run_opens_whole_and_keeps_its_grades(pytester, name):
    old, run = json.loads((pytester.path / name / "summary.json").read_text()), read_run(pytester.path / name)
    assert run.summary.model_dump(mode="json") == old
    assert main(["report", name, "--html", "out.html"]) == main(["show", name, run.results[0].case]) == 0
    assert main(["regrade", name, "--out", "new"]) == 0
    assert read_run(pytester.path / "new").results == run.results


def test_a_baseline_still_gates_the_runs_of_its_release(pytester, capsys):
    assert len(Baseline.read(pytester.path / "baseline.json").cases) == 2
    main(["merge", "sound", "--baseline", "baseline.json"])
    assert "PASS  baseline:accuracy" in capsys.readouterr().out
