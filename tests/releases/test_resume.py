"""A resumed run never reports the results of another agent."""

import json
import os
import sys

import pytest

from pytest_clinicare.cli import main
from pytest_clinicare.engine.agent_files import AgentFiles
from pytest_clinicare.engine.opened_files import OpenedFiles

AGENT = """
import os
from pathlib import Path
from pytest_clinicare import InfraError, apply_rule

def agent(task, sandbox):
    import helper

    Path("prompt.txt").read_text(), Path("api_key.txt").read_text()
    Path("count.txt").write_text(Path("count.txt").read_text() + ".")
    if task.id.endswith("22") and os.path.exists("down"):
        raise InfraError("down")
    return apply_rule(task, sandbox)
"""
MYAGENT = "--clinicare-agent=myagent"


@pytest.fixture
def project(pytester):
    pytester.makepyfile(myagent=AGENT, helper="", unused="", conftest="")
    pytester.makefile(".txt", prompt="Be careful.", api_key="old", count="")
    (pytester.path / "down").touch()
    return pytester.path


def edit(path):
    path.write_text(path.read_text() + "\n# Edited.\n")


def test_an_edit_to_the_agent_stops_a_resume(run, project, mode):
    first = run(MYAGENT, "--clinicare-agent-version=1", *mode)
    before = {path: path.read_bytes() for path in map(project.joinpath, ["myagent.py", "helper.py", "prompt.txt"])}
    for path in [*before, *map(project.joinpath, ["unused.py", "conftest.py", "api_key.txt"])]:
        edit(path)
    (project / "down").unlink()
    refused = run(MYAGENT, "--clinicare-agent-version=1", *mode, resume=first)
    assert (first.code, refused.code) == (2, 4)
    assert "the agent's files (helper.py, myagent.py, prompt.txt)." in refused.out
    for path, content in before.items():
        path.write_bytes(content)
    for reused in (5, 6):
        resumed = run(MYAGENT, "--clinicare-agent-version=1", *mode, resume=first)
        assert (resumed.code, f"reused {reused} of 6 results" in resumed.out) == (0, True), resumed.out


def test_a_finished_run_needs_a_version(run):
    done = run("--clinicare-agent=reference")
    again = run("--clinicare-agent=reference", resume=done)
    assert (again.code, "is finished, and has no --clinicare-agent-version" in again.out) == (4, True)
    assert (again.summary["complete"], len(again.results)) == (True, 6)


def test_an_agent_from_a_fixture_includes_its_conftest(run, project):
    (project / "conftest.py").write_text(
        "import pytest, myagent\n@pytest.fixture\ndef clinicare_agent(): return myagent.agent"
    )
    first = run("--clinicare-agent=always-yes")
    edit(project / "conftest.py")
    assert "the agent's files (conftest.py)" in run("--clinicare-agent=always-yes", resume=first).out


def test_a_run_with_no_result_resumes_after_a_fix(run, project):
    (project / "myagent.py").write_text(
        "from pytest_clinicare import *\ndef agent(task, sandbox): raise SetupError('typo')"
    )
    first = run(MYAGENT)
    (project / "myagent.py").write_text("from pytest_clinicare import *\nagent = apply_rule")
    assert (first.code, run(MYAGENT, resume=first).code) == (2, 0)


def test_shards_of_different_code_do_not_merge(run, project, capsys):
    (project / "down").unlink()
    one = run(MYAGENT, "--clinicare-shard=1/2")
    edit(project / "helper.py")
    two = run(MYAGENT, "--clinicare-shard=2/2")
    capsys.readouterr()
    assert (
        main(["merge", str(one.folder), str(two.folder)]),
        "Its file helper.py differs" in capsys.readouterr().err,
    ) == (2, True)
    assert {
        name for name, found in json.loads((one.folder / "resume.json").read_text())["agent_files"].items() if found
    } == {
        "myagent.py",
        "helper.py",
        "prompt.txt",
    }


@pytest.mark.parametrize(
    "command", [[sys.executable, "{}/bot/main.py"], ["/bin/sh", "-c", "node '{}/bot/main.py' | cat"]]
)
def test_a_commands_files(tmp_path, command):
    for name in ("bot/main.py", "bot/lib/tools.js", "bot/node_modules/other.js", "bot.toml", "bot.log", "other.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    files = AgentFiles(tmp_path, tmp_path, OpenedFiles(), restricted=False)
    files.add_command([word.format(tmp_path) for word in [*command, "--config={}/bot.toml", "{}/bot.log"]])
    recorded = files.new([])
    assert {name for name in recorded if not name.startswith("/")} == {"bot/main.py", "bot/lib/tools.js", "bot.toml"}
    edit(tmp_path / "bot/lib/tools.js")
    assert files.changed(recorded) == ["bot/lib/tools.js"]


def test_a_file_named_after_a_patient_is_not_recorded_on_restricted_data(tmp_path):
    files = AgentFiles(tmp_path, tmp_path, opened := OpenedFiles(), restricted=True)
    for name in ("10000032.json", "prompt.md"):
        (tmp_path / name).touch()
        opened.read.add(tmp_path / name)
    assert [name for name in files.new([]) if not name.startswith("/")] == ["prompt.md"]


def test_a_prompt_that_conftest_loads_counts_and_a_cache_does_not(run, project, pytester, monkeypatch):
    (project / "helper.py").write_text(
        """
import os, pathlib
HERE = pathlib.Path(__file__).parent
(HERE / "keyword_prompt.md").read_text(), (HERE / "cache.json").read_text()

def save():
    (HERE / "draft").write_text(str(os.urandom(8)))
    os.replace(HERE / "draft", HERE / "cache.json")
"""
    )
    (project / "conftest.py").write_text(
        f"""
import helper, os, pytest, myagent

@pytest.fixture
def clinicare_agent(monkeypatch):
    monkeypatch.chdir({str(project)!r})
    return lambda task, sandbox: helper.save() or myagent.agent(task, sandbox)
"""
    )
    pytester.makeini("[pytest]")
    for name in ("keyword_prompt.md", "cache.json"):
        (project / name).touch()
    monkeypatch.chdir(pytester.mkdir("below"))
    first = run("--clinicare-agent=always-yes")
    edit(project / "keyword_prompt.md")
    assert "the agent's files (../keyword_prompt.md)." in run("--clinicare-agent=always-yes", resume=first).out


def test_a_confined_command_resumes_beside_its_run_folder(run, project):
    (project / "bot").mkdir()
    (project / "bot/start").write_text(
        f'#!/bin/sh\necho . >> "$1"; [ -e {project}/down ] && exit 75; echo "## Answer: Yes"'
    )
    (project / "bot/start").chmod(0o755)
    (project / "bot/main.py").touch()
    (project / "log.txt").touch()
    (project / "down").unlink()
    args = ("--clinicare-agent=cmd:bot/start log.txt", "--clinicare-agent-version=1", "--clinicare-subset=smoke")
    first = run(*args)
    assert "reused 2 of 2" in run(*args, resume=first).out
    edit(project / "bot/main.py")
    assert "the agent's files (bot/main.py)." in run(*args, resume=first).out


def test_a_failed_test_of_the_users_own_survives_a_resume(run, pytester, mode):
    pytester.makepyfile(
        test_own="""
        from pytest_clinicare import *

        def test_own(clinicare_case, clinicare_sandbox):
            called = []
            run_agent(lambda *args: called.append(1) or apply_rule(*args), clinicare_case, clinicare_sandbox)
            assert not (called and clinicare_case.id.endswith("22"))
        """
    )
    args = ("--clinicare-agent-version=1", "--clinicare-gate=accuracy>=0.5", *mode)
    first = run(*args)
    again = run(*args, resume=first)
    assert (first.code, again.code, again.summary["other_failures"]) == (1, 1, 1)
    assert "1 tests failed earlier, and still count" in again.out


def test_a_run_with_no_record_of_its_agents_files_resumes_unless_they_are_newer(run, agent, pytester):
    down = agent("raise InfraError('down')")
    first = run(down)
    (first.folder / "resume.json").unlink()
    (pytester.path / "myagent.py").touch()
    assert "the agent's files (myagent.py)" in run(down, resume=first).out
    os.utime(pytester.path / "myagent.py", (0, 0))
    assert "reused 5 of 6" in run(down, resume=first).out
