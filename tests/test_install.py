"""Installed as a user would install it, and run in an empty folder."""

import json
import os
import subprocess
import sys

import pytest

from pytest_clinicare.tracks.audit.catalog import catalog

from .helpers import ROOT


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_whole_suite_passes_on_an_empty_cache(tmp_path, source):
    """Both take the last commit, not the working tree."""
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run("git", "clone", ROOT, tmp_path / "clone")
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", tmp_path / "clone")
        [target] = tmp_path.glob("dist/*.whl")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", target)
    (empty := tmp_path / "empty").mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment["CLINICARE_CACHE"] = str(tmp_path / "cache")

    accounts = []
    for name, mode in {"parallel": ["-n", "8"], "serial": []}.items():
        options = ["--clinicare-agent=reference", f"--clinicare-run={name}", "--junitxml=out.xml", *mode]
        printed = run(tmp_path / "venv/bin/pytest", *options, cwd=empty, env=environment)
        assert f" {30 * len(catalog().scenarios)} passed in " in printed
        lines = map(json.loads, (empty / name / "results.jsonl").read_text().splitlines())
        results = {line["case"]: line | {"seconds": 0} for line in lines}
        accounts.append((results, (empty / name / "summary.json").read_text()))
    assert accounts[0] == accounts[1]
