"""How many cases the whole suite has, whatever narrows a run."""

import shutil
import subprocess
import sys

from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import Registry, current
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.settings import Settings

from .helpers import HYPERKALEMIA

SCRIPT = f"""
import sys
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.settings import Settings
from pytest_clinicare.engine.suite import Suite

suite = Suite(Settings(scenarios=({HYPERKALEMIA!r},), subset="dev"), current())
print(len(suite.cases), suite.track.suite_size(), sum(name.startswith("_clinicare_") and name.endswith(".chart") for name in sys.modules))
"""


def test_the_synthetic_audits_are_counted_without_importing_other_scenarios():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).split() == ["6", "750", "1"]


def test_a_users_scenarios_count_unless_they_are_broken(tmp_path):
    for name in ("sound", "broken"):
        folder = shutil.copytree(catalog().scenarios[HYPERKALEMIA].folder, tmp_path / name)
        (folder / "scenario.toml").write_text((folder / "scenario.toml").read_text().replace(HYPERKALEMIA, name))
        (folder / "cases.jsonl").write_text("stale\n")
    (tmp_path / "broken/chart.py").write_text("1 / 0")

    class Plugin:
        def clinicare_scenarios(self):
            return list(tmp_path.iterdir())

    assert Suite(Settings(scenarios=(HYPERKALEMIA,)), Registry([Plugin()])).track.suite_size() == 780


def test_the_query_track_has_its_count():
    suite = Suite(Settings(track="query", options={"count": 72}, scenarios=("labs-*",), subset="smoke"), current())
    assert (len(suite.cases), suite.track.suite_size()) == (4, 72)
