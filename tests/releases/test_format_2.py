"""What users stored with release 0.3.0 still opens: run folders with a summary of format 2, and a baseline."""

import json
import zipfile

import pytest

from pytest_clinicare.cli import main
from pytest_clinicare.runs.baseline import Baseline
from pytest_clinicare.runs.reader import read_run

from ..helpers import ROOT, assert_same_verdicts


@pytest.fixture(autouse=True)
def stored(pytester):
    with zipfile.ZipFile(ROOT / "tests/releases/data/format-2.zip") as files:
        files.extractall(pytester.path)


@pytest.mark.parametrize("name", ["gated", "unfinished", "query"])
def test_a_run_opens_whole(pytester, capsys, name):
    old, run = json.loads((pytester.path / name / "summary.json").read_text()), read_run(pytester.path / name)
    now = run.summary.model_dump(mode="json")
    measured = {key: metric for key, metric in old.pop("metrics").items() if metric["value"] is not None}
    assert (old.pop("format"), {key: now["metrics"][key] for key in measured}) == (2, measured)
    assert [len(now["other_baselines"]), now["gates"]] == [len(old["other_baselines"]), old["gates"]]
    assert [key for key in old if now[key] != old[key] and key not in ("settings", "baseline", "other_baselines")] == []
    assert main(["report", name, "--html", "out.html"]) == main(["show", name, run.results[0].case]) == 0
    assert main(["regrade", name, "--out", "new"]) == (0 if old["complete"] else 2)
    assert_same_verdicts(read_run(pytester.path / "new"), run)
    assert (main(["replay", name]), "with pytest-clinicare 0.3.0. Use that" in capsys.readouterr().err) == (2, True)


def test_a_baseline_still_gates_its_own_run(pytester, capsys):
    assert len(Baseline.read(pytester.path / "baseline.json").cases) == 2
    main(["merge", "gated", "--baseline", "baseline.json"])
    assert "PASS  baseline2:accuracy" in capsys.readouterr().out
