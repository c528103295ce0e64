"""The commands of docs/ci.md, on a few cases."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ..helpers import HYPERKALEMIA, ROOT

pytestmark = pytest.mark.slow
PAGE = (ROOT / "docs/ci.md").read_text()
INI, GITHUB, GITLAB, JENKINS = re.findall(r"(?s)```\w+\n(.*?)```", PAGE)
FLAKY = """
import os
from pytest_clinicare import InfraError, apply_rule

def agent(task, sandbox):
    if os.environ.get("FLAKY") and not os.path.exists("was_down"):
        open("was_down", "w").close()
        raise InfraError("down")
    return apply_rule(task, sandbox, os.environ["RULE"])
"""


@pytest.mark.parametrize(("rule", "passes"), [("rule", True), ("shortcut", False)])
@pytest.mark.parametrize("recipe", [GITHUB, GITLAB, JENKINS], ids=["github", "gitlab", "jenkins"])
def test_a_recipe_passes_a_sound_agent_alone(tmp_path, recipe, rule, passes):
    def shell(script, **more):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        given = {
            "PATH": path,
            "RULE": rule,
            "GITHUB_SHA": "abc",
            "CI_COMMIT_SHA": "abc",
            "GITHUB_STEP_SUMMARY": "summary.md",
            "BUILD_NUMBER": "7",
        }
        return subprocess.run(
            ["bash", "-ec", script.replace("-n 8", "-n 2")], cwd=tmp_path, env=os.environ | given | more, check=False
        ).returncode

    (tmp_path / "myagent.py").write_text(FLAKY)
    assert (
        shell(
            f"pytest --clinicare-agent=reference -k {HYPERKALEMIA} --clinicare-run=base && clinicare baseline base --out baseline.json"
        )
        == 0
    )
    (tmp_path / "pytest.ini").write_text(f"{INI.replace('750', '30')}clinicare_scenario = {HYPERKALEMIA}\n")
    *steps, report = re.findall(r"(?m)^[\s-]*(?:run: |sh '\.venv/bin/)?((?:attempt|pytest|clinicare )[^'\n]*)", recipe)
    if recipe is GITHUB:
        assert [shell("\n".join(steps[:2]), SHARD=str(shard), FLAKY="1") for shard in (1, 2, 3)] == [0, 0, 0]
        steps = steps[2:]
    assert shell("\n".join(steps), FLAKY="1" * (recipe is GITLAB)) == (0 if passes else 1)
    assert (shell(report), (tmp_path / "report.html").is_file()) == (0, True)
