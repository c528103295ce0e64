"""`cmd:` agents, run in this process against light scripts."""

import json
import sys
from pathlib import Path

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.engine.agent_loader import load_agent
from pytest_clinicare.sandbox.recorder import Recorder

from ..helpers import attempt
from .conftest import PYTHON, messages
from .light import post

SUBMIT = "call('submit_answer', verdict='yes')\n"
REPORT = "Path('report.md').write_text('## Answer: No')\n"
PRINT = "print('## Answer: Lack of data')\n"


@pytest.mark.parametrize(
    ("body", "status", "verdict"),
    [
        (SUBMIT + REPORT + PRINT, "graded", "yes"),
        (REPORT + PRINT, "graded", "no"),
        (PRINT, "graded", "lack_of_data"),
        ("call('submit_answer', verdict='perhaps')\n" + PRINT, "graded", "lack_of_data"),
        ("Path('report.md').write_text('## Answer: No', 'utf-8-sig')", "graded", "no"),
        ("Path('report.md').mkdir()\n" + PRINT, "graded", "lack_of_data"),
        ("os.mkfifo('report.md')\n" + PRINT, "graded", "lack_of_data"),
        (
            "Path('other').write_text('## Answer: No'); os.symlink('other', 'report.md')\n" + PRINT,
            "graded",
            "lack_of_data",
        ),
        ("os.mkfifo(os.environ['CLINICARE_USAGE_FILE'])\n" + PRINT, "agent_error", None),
        (SUBMIT + "sys.exit(3)", "graded", "yes"),
        (REPORT + "sys.exit(3)", "agent_error", None),
        (REPORT + "sys.exit(75)", "infra_error", None),
        (SUBMIT + "sys.exit(75)", "infra_error", None),
        ("sys.stdout.buffer.write(b'\\xff\\0')", "no_answer", None),
        ("", "no_answer", None),
    ],
)
def test_how_a_case_ends(script, info, body, status, verdict):
    result = attempt(script(body), info)
    assert (result.status, result.verdict) == (status, verdict), result.explanation


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    ("file", "text"), [("'report.md'", "## Answer: No"), ("os.environ['CLINICARE_USAGE_FILE']", '{"cost": 1}')]
)
def test_a_file_in_utf_16_is_refused_with_the_cause(script, info, file, text, encoding):
    result = attempt(script(f"Path({file}).write_text({text!r}, {encoding!r})\n{PRINT}"), info)
    assert result.status == "agent_error"
    assert "is not UTF-8" in result.result().error


def test_a_crash_shows_the_end_of_stderr(script, info):
    result = attempt(script("print('working'); print('x' * 10**5, file=sys.stderr); 1 / 0"), info)
    assert "exited with 1" in result.result().error
    assert result.result().error.endswith("ZeroDivisionError: division by zero")
    assert messages(result)["stdout"] == "working\n"


@pytest.mark.parametrize(
    ("shell", "said"),
    [
        ("exit 3", "exited with 3"),
        ("kill -KILL $$", "was ended by signal 9"),
        ("kill -PIPE $$", "was ended by signal 13"),
        ('trap "" TERM; kill -- -$$; exit 4', "exited with 4"),
    ],
)
def test_exit_codes_and_signals(load, info, method_or_none, shell, said):
    assert said in attempt(load(f"sh -c '{shell}'", method_or_none), info).result().error


def test_no_link_is_followed_to_a_report_or_usage(script, info, tmp_path):
    (tmp_path / "report.md").write_text("## Answer: No")
    moved = f"here = os.getcwd(); os.rmdir(here); os.symlink({str(tmp_path)!r}, here); print(here)"
    result = attempt(script(moved), info)
    Path(messages(result)["stdout"].strip()).unlink()
    assert result.status == "no_answer"
    linked = attempt(script(f"os.symlink({str(tmp_path / 'report.md')!r}, os.environ['CLINICARE_USAGE_FILE'])"), info)
    assert "Cannot read the link, pipe or folder in CLINICARE_USAGE_FILE" in linked.result().error


def test_a_flood_is_cut_and_not_graded(script, info):
    result = attempt(
        script("for _ in range(30): print('x' * 10**6); print('y' * 10**6, file=sys.stderr)\n" + PRINT), info
    )
    assert result.status == "no_answer"
    assert messages(result)["stdout"].endswith("Lack of data\n")
    assert len(result.trace) < 200_000


def test_what_the_command_is_given(script, info, tmp_path, monkeypatch, method_or_none):
    monkeypatch.setenv("CLINICARE_SALT", "")
    monkeypatch.setenv("MY_SETTING", "kept")
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    for name in ("my settings.txt", "report.md", "seen.json"):
        (tmp_path / name).touch()
    body = """
config = Path(sys.argv[1])
seen = dict(prompt=sys.stdin.read(), files=os.listdir(), cwd=os.getcwd(), env=dict(os.environ), argv=sys.argv[1:], config=json.loads(config.read_text()), mode=config.stat().st_mode)
Path(__file__).with_name('seen.json').write_text(json.dumps(seen))
"""
    arguments = "$CLINICARE_MCP_CONFIG --url=${CLINICARE_MCP_URL} '--use=my settings.txt' report.md $HOME"
    result = attempt(script(body, arguments, method_or_none), info)
    seen = json.loads((tmp_path / "seen.json").read_text())
    env, url = seen["env"], seen["env"]["CLINICARE_MCP_URL"]
    assert seen["prompt"].startswith(json.loads(result.trace)["task"]["prompt"].rstrip())
    assert "Give the answer by calling submit_answer" in seen["prompt"]
    assert seen["files"] == []
    assert seen["argv"][1:] == [f"--url={url}", f"--use={tmp_path / 'my settings.txt'}", "report.md", "$HOME"]
    assert seen["config"] == {"mcpServers": {"clinicare": {"type": "http", "url": url}}}
    assert seen["mode"] & 0o077 == 0
    ours = {name.removeprefix("CLINICARE_") for name in env if name.startswith(("CLINICARE_", "PYTEST_"))}
    assert ours == {"MCP_URL", "MCP_CONFIG", "MCP_STDIO_CONFIG", "USAGE_FILE"}
    assert env["MY_SETTING"] == "kept"
    assert env["no_proxy"].endswith("127.0.0.1")
    assert not Path(seen["cwd"]).exists()
    assert not Path(seen["argv"][0]).exists()


def test_a_url_serves_one_case_and_only_while_it_runs(script, info):
    first = messages(attempt(script("print(URL)"), info))["stdout"].strip()
    assert post("tools/list", {}, first)[0] == 404
    body = f"""
submit = dict(name='submit_answer', arguments=dict(verdict='yes'))
others = {first!r}, URL.rsplit('/', 2)[0] + '/mcp'
print(*(post('tools/call', submit, url)[0] for url in others), post('tools/call', submit, Origin='null')[0], post('tools/list', {{}})[0])
"""
    second = attempt(script(body), info)
    assert (second.status, messages(second)["stdout"]) == ("no_answer", "404 404 403 200\n")


def test_bad_calls_are_logged_and_the_case_goes_on(script, info):
    body = "assert call('no_such_tool')[0]\nassert call('run_sql', query=7, name='x')[0]\nassert not call('describe_tables')[0]\n"
    result = attempt(script(body + SUBMIT + "print(call('describe_tables'))"), info)
    assert (result.status, result.result().calls) == ("graded", 3)
    assert "the case is over" in messages(result)["stdout"]


def test_a_broken_tool_is_not_the_agents_fault(script, info, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Recorder, "_run", lambda *_: 1 / 0)
        result = attempt(script("call('describe_tables')\n" + SUBMIT + "hang()"), info)
    assert result.status == "infra_error"
    assert "ZeroDivisionError" in result.result().error
    assert attempt(script(SUBMIT), info).status == "graded"


@pytest.mark.parametrize(
    ("text", "ending", "status", "tokens"),
    [
        ('{"input_tokens": 5, "cost": 0.5}\n{"output_tokens": 2, "cost": 0.25}\n', SUBMIT, "graded", 7),
        ('{\n"input_tokens": 7,\n"output_tokens": null,\n"cost": 0.75\n}', "sys.exit(1)", "agent_error", 7),
        ('{"input_tokens": 7, "cost": 0.75}\n{"prompt_tokens": 9}\n', SUBMIT, "agent_error", 7),
        ('{"input_tokens": 7, "cost": 0.75}\n{"input_tokens": -9}\n', SUBMIT, "agent_error", 7),
        ('{"input_tokens": 101, "cost": 0.75}\n{"inp', "hang()", "limit", 101),
    ],
)
def test_usage(script, info, text, ending, status, tokens):
    result = attempt(script(f"use({text!r})\n{ending}"), info, max_tokens=100)
    assert (result.status, result.result().usage.tokens, result.result().usage.cost) == (status, tokens, 0.75)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "needs a command"),
        ("no-such-agent --help", "'no-such-agent' is not on PATH"),
        (f"{PYTHON} gone.py", "no file .*gone.py"),
        ("./plain.py", "not executable"),
        ("sh -c 'oops", "No closing quotation"),
    ],
)
def test_a_bad_command_is_refused(tmp_path, command, message):
    (tmp_path / "plain.py").touch()
    with pytest.raises(SetupError, match=message):
        load_agent(f"cmd:{command}", {}, tmp_path)


def test_options_are_refused(tmp_path):
    with pytest.raises(SetupError, match="Write model into the command"):
        load_agent(f"cmd:{sys.executable}", {}, tmp_path, {"model": "x"})


@pytest.mark.parametrize("text", ["#!/no/such/interpreter\n", "echo no first line\n"])
def test_a_script_that_cannot_start_is_not_the_agents_fault(tmp_path, info, load, method_or_none, text):
    (tmp_path / "agent").write_text(text)
    (tmp_path / "agent").chmod(0o700)
    result = attempt(load("./agent", method_or_none), info)
    assert result.status == "infra_error"
    assert "#! line" in result.result().error
