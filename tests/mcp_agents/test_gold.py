"""A `cmd:` agent cannot reach the gold, and can still do its work."""

import importlib.metadata
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from pytest_clinicare import SetupError, output_locations
from pytest_clinicare.cli import main
from pytest_clinicare.mcp import file_rules, gold_files
from pytest_clinicare.reports.terminal import UNCONFINED
from pytest_clinicare.sandbox.file_access import Access, access_to, normalize

from ..helpers import HYPERKALEMIA, ROOT, attempt
from .conftest import PYTHON, messages, require

CLINICARE = str(Path(sys.executable).with_name("clinicare"))
SMOKE = (f"--clinicare-scenario={HYPERKALEMIA}", "--clinicare-subset=smoke")
GENERATION = "pytest_clinicare/tracks/query/generation"
READER = """
import json, sys
from pathlib import Path

def readable(path):
    try:
        return bool(Path(path).read_bytes())
    except OSError:
        return False

print(json.dumps([str(file) for top in json.loads(Path(sys.argv[1]).read_text()) for file in [top, *Path(top).rglob('*')] if readable(file)]))
"""


def write(path, text="text\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def git(folder, *arguments):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments], cwd=folder, check=True)


def access(project, path, words=(), named=()):
    rules = file_rules.FileRules(words, [project], project / "run", named).current()
    return access_to(path.resolve(), normalize(rules))


def printed(done):
    traces = [json.loads(path.read_text()) for path in done.folder.glob("traces/*.json")]
    assert len(traces) == 2, done.out
    return [json.loads(trace["messages"][0]["content"]) for trace in traces]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home/.cache"))
    return tmp_path / "home"


@pytest.mark.parametrize(("method", "mode"), [("bubblewrap", ("-n", "2")), ("landlock", ())])
def test_a_run_hides_all_that_holds_gold(run, pytester, tmp_path, cache, home, monkeypatch, method, mode):
    require(method)
    monkeypatch.setenv("HOME", str(home))
    project, far = pytester.path, tmp_path / "far/away"
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:anyio")
    outputs = (f"--clinicare-run={far}/earlier", f"--junitxml={far}/earlier.xml")
    log = write(project / "earlier.log", run("--clinicare-agent=always-yes", *outputs, select=SMOKE).out)
    assert main(["baseline", f"{far}/earlier", "--out", f"{far}/baseline.json"]) == 0
    reports = [project / "out" / f"report.{kind}" for kind in ("html", "csv", "md")]
    flags = [f"--{kind}={path}" for kind, path in zip(("html", "csv", "markdown"), reports, strict=True)]
    assert main(["report", f"{far}/earlier", *flags]) == 0
    copies = [shutil.copytree(far / "earlier", path) for path in (project / "a/b/good", home / "good")]
    scenario = shutil.copytree(ROOT / "cases/post_ct_aki", far / "mine")
    write(scenario / "scenario.toml", (scenario / "scenario.toml").read_text().replace("post-ct-aki", "mine"))
    only = f"from pytest_clinicare.sandbox import confined\nconfined.METHODS = ({method!r},)"
    pytester.makeconftest(f"{only}\ndef clinicare_scenarios():\n    return [{str(scenario)!r}]")
    ours = ["cases/post_ct_aki", "pytest_clinicare/synth", GENERATION, "tests/query"]
    gold = [cache, far, *reports, *copies, project / "run1", project / ".pytest_cache", *(ROOT / each for each in ours)]
    gold += [log, write(home / ".cache/clinicare/cohorts/any/gold")]
    own = [str(write(path)) for path in (project / "out/prompt.md", home / ".agent/key", far / "notes.txt")]
    write(project / "paths.json", json.dumps([*map(str, gold), *own[:2]]))
    write(project / "reader.py", READER)

    agent = f"--clinicare-agent=cmd:{PYTHON} -S reader.py paths.json"
    done = run(agent, f"--clinicare-baseline={far}/baseline.json", *mode, select=SMOKE)
    assert [sorted(files) for files in printed(done)] == [sorted(own)] * 2
    assert done.summary["confinement"] == method
    assert UNCONFINED not in done.out


@pytest.mark.parametrize("why", ["asked", "unavailable"])
def test_a_run_that_is_not_confined_says_so(run, pytester, why):
    rule = str(ROOT / "cases/post_ct_aki/rule.py")
    write(pytester.path / "paths.json", json.dumps([rule]))
    write(pytester.path / "reader.py", READER)
    if why == "unavailable":
        pytester.makeconftest("from pytest_clinicare.sandbox import confined\nconfined.works = lambda method: False")
    flags = ["--clinicare-no-confinement"] if why == "asked" else []
    done = run(f"--clinicare-agent=cmd:{PYTHON} -S reader.py paths.json", *flags, select=SMOKE)
    assert printed(done) == [[rule]] * 2
    assert done.summary["confinement"] == "none"
    assert UNCONFINED in done.out


def test_our_own_commands_give_no_gold_and_the_bridges_work(script, info, cache, method):
    body = f"""
def go(words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    return done.returncode, done.stdout
ask = json.dumps(dict(jsonrpc='2.0', id=1, method='tools/list'))
server = json.loads(Path(os.environ['CLINICARE_MCP_STDIO_CONFIG']).read_text())['mcpServers']['clinicare']
bridges = go([server['command'], *server['args']], env=server['env'], input=ask), go([{CLINICARE!r}, 'bridge'], input=ask)
rule = 'from pytest_clinicare.tracks.audit.catalog import catalog; print(list(catalog().scenarios))'
shown = go([{CLINICARE!r}, 'cases', 'show', {info.id!r}], env=os.environ | dict(CLINICARE_CACHE={str(cache)!r}))
print(json.dumps([['submit_answer' in out for _, out in bridges], shown, go([sys.executable, '-c', rule])[1].strip()]))
"""
    bridges, shown, scenarios = json.loads(messages(attempt(script(body, method=method), info))["stdout"])
    assert (bridges, shown[0] != 0, shown[1]) == ([True, True], True, "")
    assert scenarios in ("", "[]")


def test_the_command_can_write_its_own_files(script, info, tmp_path, home, monkeypatch, method):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    files = [write(tmp_path / "agent.log"), write(tmp_path / "state/old").with_name("new"), home / ".agent"]
    body = f"""
import tempfile
tempfile.mkstemp(dir=os.environ['TMPDIR'])
for name in {list(map(str, files))}:
    Path(name).write_text('written')
use('{{"input_tokens": 3}}')
Path('report.md').write_text('## Answer: No')
"""
    result = attempt(script(body, method=method), info)
    assert (result.verdict, result.result().usage.tokens) == ("no", 3), result.explanation
    assert [file.read_text() for file in files] == ["written"] * 3


def test_a_refused_file_is_explained(script, info, tmp_path, method):
    result = attempt(script(f"open({str(tmp_path / 'runs/this/new')!r}, 'w')", method=method), info)
    assert "The command is confined" in result.result().error


def test_our_code_cannot_be_changed(tmp_path):
    for name in ("pytest_clinicare/tracks/audit/grader.py", "agents/model_agent.py", "policies/hyperkalemia.md"):
        assert access(tmp_path, ROOT / name) is Access.READ


@pytest.mark.parametrize(
    ("folder", "gold"),
    [("mine", "scenario.toml"), ("good", "summary.json"), (".clinicare", "runs/a"), ("cache", "cohorts/a")],
)
def test_a_script_among_hidden_files_stays_readable(tmp_path, monkeypatch, folder, gold):
    monkeypatch.setenv("CLINICARE_CACHE", str(tmp_path / "cache"))
    paths = [write(tmp_path / folder / name) for name in ("agent.py", "helper.py", gold)]
    write(tmp_path / "mine/rule.py")
    found = [access(tmp_path, path, ["python", str(paths[0])], [tmp_path / folder]) for path in paths]
    assert found == [Access.WRITE, Access.WRITE, Access.HIDDEN]


def test_bytecode_that_is_kept_elsewhere_is_hidden(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "pycache_prefix", str(tmp_path / "bytecode"))
    compiled = write(Path(importlib.util.cache_from_source(ROOT / "cases/post_ct_aki/rule.py")))
    assert access(tmp_path, compiled) is Access.HIDDEN


def test_the_clone_that_pip_installed_from_is_hidden(tmp_path, monkeypatch):
    clone = tmp_path / "far/my clone"
    names = ("cases/a/cases.jsonl", "build/lib/a.py", f"{GENERATION}/a.py", "examples/client.py")
    paths = [write(clone / name) for name in names]
    write(clone / "pyproject.toml")
    origin = write(tmp_path / "installed/direct_url.json", json.dumps({"url": clone.as_uri()}))
    monkeypatch.setattr(importlib.metadata, "distribution", lambda _: importlib.metadata.Distribution.at(origin.parent))
    found = [access(tmp_path / "a/project", path, named=[ROOT / GENERATION]) for path in paths]
    assert found == [Access.HIDDEN] * 3 + [Access.WRITE]


def test_an_output_that_is_a_device_is_not_hidden(tmp_path):
    assert access(tmp_path, Path(os.devnull), named=[Path(os.devnull)]) is Access.WRITE


def test_too_many_paths_to_hide_are_refused(tmp_path):
    with pytest.raises(SetupError, match="move them into"):
        access(tmp_path, tmp_path, named=[tmp_path / f"run-{number}" for number in range(2001)])


def test_git_history_is_hidden_only_where_it_has_gold(tmp_path):
    git(tmp_path, "init", "-q")
    cases = write(tmp_path / "my [cases]")
    assert access(tmp_path, tmp_path / ".git/objects", named=[cases]) is Access.WRITE
    git(tmp_path, "add", cases.name)
    assert access(tmp_path, tmp_path / ".git/objects", named=[cases]) is Access.HIDDEN
    git(tmp_path, "commit", "-q", "-m", "Add cases")
    git(tmp_path, "worktree", "add", "-q", "second")
    second = tmp_path / "second"
    assert access(second, tmp_path / ".git/objects", named=[second / cases.name]) is Access.HIDDEN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_of_cases_are_found_and_other_files_are_not(tmp_path, encoding):
    gold = {
        "cases.jsonl": (ROOT / "cases/post_ct_aki/cases.jsonl").read_text(),
        "labels.CSV": "Task_ID;Scenario_ID;Params_JSON;Expected_Label\n",
        "questions.jsonl": '{"question": "How many?", "expected_result": 3}\n',
        "verbose.log": "clinicare::test_audit[post-ct-aki-01] FAILED\n" * 750,
        ".report.json": '{"created": 1, "exitcode": 1, "root": "/", "environment": {}}',
        "report-log.jsonl": '{"pytest_version": "9.2.0", "$report_type": "SessionStart"}',
    }
    others = {"summary.json": '{"agent": "mine"}', "log.jsonl": '{"verdict": "no"}', "out.xml": "<testsuites/>"}
    for name, text in (gold | others).items():
        write(tmp_path / "data" / name).write_text(text, encoding)
    os.mkfifo(tmp_path / "pipe.json")
    (tmp_path / "loop").symlink_to(".")
    assert sorted(path.name for path in gold_files.search([tmp_path], [])) == sorted(gold)


def test_a_noted_path_is_hidden_only_while_it_holds_gold(tmp_path, monkeypatch):
    monkeypatch.setenv("CLINICARE_CACHE", str(tmp_path / "cache"))
    project, reused, gone = tmp_path / "a/project", write(tmp_path / "b/c/reused/notes.txt"), tmp_path / "gone"
    default = write(tmp_path / "b/other/.clinicare/runs/1/results.jsonl")
    for path in (reused.parent, gone, default.parent, default.parent.with_name("2")):
        output_locations.remember_output(path)
    assert (access(project, reused), access(project, default)) == (Access.WRITE, Access.HIDDEN)
    notes = list((tmp_path / "cache").rglob("*.path"))
    for note in notes:
        os.utime(note, (0, 0))
    assert set(output_locations.remembered_outputs()) == {reused.parent, default.parents[2]}
    assert (len(notes), sum(note.exists() for note in notes)) == (3, 2)
