"""However a run is broken up, it comes to the results of an unbroken one."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys

import execnet.script.socketserver
import pytest

from pytest_clinicare.cli import main
from pytest_clinicare.runs.folder import lock
from pytest_clinicare.runs.reader import read_run
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.hospital import Hospital
from pytest_clinicare.tracks.audit.synthetic_cases import SyntheticCases

from ..helpers import HYPERKALEMIA, once

AGENT = """
import os, signal
from pytest_clinicare import InfraError, apply_rule

def agent(task, sandbox):
    with open("ran", "a+") as log:
        print(task.id, file=log)
        log.seek(0)
        mishap = os.environ.get(f"MISHAP_{len(log.read().split())}")
    if mishap == "down":
        raise InfraError("down")
    if mishap == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    sandbox.add_usage(input_tokens=10, cost=0.25)
    return apply_rule(task, sandbox, "shortcut" if int(task.id[-2:]) % 2 else "rule")
"""
ARGS = ("--clinicare-agent=myagent", "--clinicare-repeats=2", "--clinicare-gate=accuracy>=0.3")


def essence(folder):
    """All that a run says, but for its times."""
    run = read_run(folder)
    summary = run.summary.model_dump()
    calls = [[(call["tool"], call["result"]) for call in run.trace(result)["calls"]] for result in run.results]
    return summary, [result.model_dump(exclude={"seconds"}) for result in run.results], calls


@pytest.fixture
def unbroken(run, pytester, shared_tmp):
    pytester.makepyfile(myagent=AGENT)

    def make(path):
        done = run(*ARGS)
        assert (done.code, done.summary["attempts"], done.outcomes["failed"] > 0) == (0, 12, True), done.out
        (pytester.path / "ran").unlink()
        shutil.move(done.folder, path)

    return essence(once(shared_tmp / "unbroken", make))


def test_a_killed_run_resumes(run, unbroken, pytester, monkeypatch, mode):
    with monkeypatch.context() as patch:
        patch.setenv("MISHAP_2", "down")
        patch.setenv("MISHAP_6", "kill")
        killed = run(*ARGS)
    assert (killed.code, killed.summary["complete"], len(killed.results)) == (-9, False, 5)
    with (killed.folder / "results.jsonl").open("a") as file:
        file.write('{"format":1,"track":"au')
    assert main(["merge", str(killed.folder), "--gate=accuracy>=0"]) == 2

    if not mode:
        before = (killed.folder / "results.jsonl").read_bytes()
        changed = run(*ARGS, "--clinicare-agent-version=2", "--clinicare-no-policy", resume=killed)
        assert (changed.code, "agent version (None, then '2'), policies" in changed.out) == (4, True), changed.out
        with contextlib.ExitStack() as held:
            held.callback(lock(killed.folder).release)
            assert "Another process is writing" in run(*ARGS, resume=killed).out
        assert (killed.folder / "results.jsonl").read_bytes() == before

    resumed = run(*ARGS, *mode, resume=killed)
    assert (resumed.code, len(resumed.xml.findall(".//testcase"))) == (0, 13), resumed.out
    assert essence(resumed.folder) == unbroken
    assert "reused 4 of 12 results" in resumed.out
    assert len((pytester.path / "ran").read_text().split()) == 12 + 2


def test_three_shards_merge_into_one_run(run, unbroken, pytester, capsys):
    shards = [run(*ARGS, f"--clinicare-shard={index}/3", "--clinicare-xfail") for index in (1, 2, 3)]
    assert [(shard.code, shard.summary["attempts"], shard.summary["gates"]) for shard in shards] == [(0, 4, [])] * 3
    one, two, three = (str(shard.folder) for shard in shards)
    assert main(["merge", three, one, two, "--out", "whole", "--junitxml", "whole.xml"]) == 0
    assert essence(pytester.path / "whole") == unbroken
    assert 'name="accuracy&gt;=0.3"' in (pytester.path / "whole.xml").read_text()
    assert main(["merge", one, two, three, "--gate", "accuracy>=1"]) == 1

    def refusal(*args):
        capsys.readouterr()
        assert main(["merge", *args]) == 2
        return capsys.readouterr().err

    assert "missing: 3/3" in refusal(one, two)
    assert "missing: 2/3, 3/3" in refusal(one)
    assert "2/3 is given twice" in refusal(one, two, two, three)
    assert "is a whole run" in refusal(one, two, three, "whole")
    assert "never overwritten" in refusal(one, two, three, "--out", "whole")
    summary = shards[2].folder / "summary.json"
    text = summary.read_text()
    summary.write_text(json.dumps(json.loads(text) | {"agent_version": "2"}))
    assert "agent version" in refusal(one, two, three)
    summary.write_text(json.dumps(json.loads(text) | {"other_failures": 1}))
    assert main(["merge", one, two, three]) == 1
    summary.write_text(text)
    lines = (shards[2].folder / "results.jsonl").read_text().splitlines(keepends=True)
    (shards[2].folder / "results.jsonl").write_text("".join(lines[:-1]))
    assert main(["merge", one, two, three]) == 2


@pytest.mark.parametrize("warm", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_remote_workers_share_no_disk(run, unbroken, tmp_path, warm):
    with contextlib.ExitStack() as stack:
        workers = []
        for name in "ab":
            home = tmp_path / name
            home.mkdir()
            (home / "myagent.py").write_text(AGENT)
            if warm:
                built = SyntheticCases(catalog().select([HYPERKALEMIA]), 0, Hospital(catalog(), 0)).folder(HYPERKALEMIA)
                shutil.copytree(built, home / "cache" / "cohorts" / built.name)
            command = [sys.executable, "-u", execnet.script.socketserver.__file__, "127.0.0.1:0"]
            environment = os.environ | {"CLINICARE_CACHE": str(home / "cache")}
            server = stack.enter_context(
                subprocess.Popen(command, cwd=home, env=environment, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(server.kill)
            port = next(found[1] for line in server.stdout if (found := re.search(r"127\.0\.0\.1', (\d+)", line)))
            workers += ["--tx", f"socket=127.0.0.1:{port}//chdir={home}"]
        done = run(*ARGS, "--dist=load", *workers)
    assert done.code == 0, done.out
    assert essence(done.folder) == unbroken
    assert sum(len((tmp_path / name / "ran").read_text().split()) for name in "ab") == 12
    assert not list(tmp_path.rglob("results.jsonl"))
