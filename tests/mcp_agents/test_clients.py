"""Whole runs, and clients on the official SDK."""

import asyncio
import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from pytest_clinicare import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.engine.agent_loader import load_agent
from pytest_clinicare.mcp.bridge import relay

from ..helpers import HYPERKALEMIA, attempt, suite
from .conftest import HERE, PYTHON, messages, plan
from .light import call, post

CLINICARE = str(Path(sys.executable).with_name("clinicare"))


def replaying(folder, cases, variable):
    (folder / "plans.json").write_text(json.dumps(dict(map(plan, cases))))
    (folder / "replay.py").write_text((HERE / "replay.py").read_text())
    return f"cmd:{PYTHON} replay.py plans.json ${variable}"


def test_an_sdk_client_is_graded_under_xdist(run, pytester):
    spec = replaying(pytester.path, suite(HYPERKALEMIA, subset="smoke").cases, "CLINICARE_MCP_CONFIG")
    done = run(
        f"--clinicare-agent={spec}",
        "-n",
        "2",
        select=(f"--clinicare-scenario={HYPERKALEMIA}", "--clinicare-subset=smoke"),
    )
    assert done.code == 0, done.out
    assert [line["defect_free"] for line in done.results] == [True, True]
    assert "Warning" not in done.out


def test_an_sdk_client_is_graded_through_the_bridge(tmp_path, info):
    result = attempt(load_agent(replaying(tmp_path, [info], "CLINICARE_MCP_STDIO_CONFIG"), {}, tmp_path), info)
    assert result.defect_free, result.explanation


def test_the_bridge_answers_every_request_of_an_older_client(script, info):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    requests = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "no/such"},
        {"id": 3, "method": "tools/call", "params": {"name": "submit_answer", "arguments": {"verdict": "no"}}},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | request) + "\n" for request in requests) + "\nnot json\n"
    result = attempt(
        script(f"subprocess.run([{CLINICARE!r}, 'bridge'], input={lines!r}, text=True); print(URL, file=sys.stderr)"),
        info,
    )
    replies = [json.loads(line) for line in messages(result)["stdout"].splitlines()]
    assert [(reply["id"], "error" in reply) for reply in replies] == [(1, False), (2, True), (3, False), (None, True)]
    assert result.verdict == "no"

    late = io.BytesIO()
    relay(messages(result)["stderr"].strip(), [json.dumps(requests[-1]).encode()], late)
    assert json.loads(late.getvalue())["id"] == 3
    assert b"No case is being served" in late.getvalue()


@pytest.mark.parametrize("url", [None, "a-word", "http://127.0.0.1:port/"])
def test_the_bridge_needs_the_url_of_a_case(url):
    with pytest.raises(SetupError, match="URL"):
        relay(url, [], io.BytesIO())


@pytest.mark.parametrize(
    ("command", "message"), [("no-such-agent", "is not on PATH"), (PYTHON, "pip install 'mcp>=2.4' psutil")]
)
def test_what_is_missing_stops_the_run_before_the_first_case(run, pytester, command, message):
    pytester.makeconftest("import sys\nsys.modules['mcp'] = None")
    done = run(f"--clinicare-agent=cmd:{command}")
    assert done.code == 4
    assert message in done.out
    assert "Traceback" not in done.out
    assert not done.folder.exists()


def test_serve_over_stdio(info, tmp_path, cache, capsys):
    prompt, (*calls, submission) = plan(info)
    arguments = ["serve", info.id, "--work", str(tmp_path)]

    async def work():
        async with Client(
            StdioServerParameters(command=CLINICARE, args=arguments, env={"CLINICARE_CACHE": str(cache)})
        ) as client:
            assert len(client.instructions) <= 2048
            assert "get_task" in client.instructions
            assert (await client.call_tool("get_task", {})).content[0].text.startswith(prompt)
            for name, args in calls:
                assert not (await client.call_tool(name, args)).is_error
            refused = await client.call_tool("submit_answer", {"verdict": "perhaps"})
            replies = refused, await client.call_tool(*submission), await client.call_tool(*submission)
            return [(reply.is_error, reply.content[0].text) for reply in replies]

    refused, graded, again = asyncio.run(work())
    assert (refused[0], graded[0], again[0]) == (True, False, True)
    assert "Nothing was submitted" in refused[1]
    assert "right verdict, and no defect" in graded[1]
    (results,) = tmp_path.glob("*/results.jsonl")
    assert json.loads(results.read_text())["calls"] == len(calls)
    assert main(arguments) == 2
    assert "has been submitted" in capsys.readouterr().err


def test_serve_over_http_shares_its_log_with_the_call_command(info, tmp_path):
    assert main(["call", info.id, "describe_tables", "--work", str(tmp_path)]) == 0
    words = [CLINICARE, "serve", info.id, "--http", "--work", tmp_path]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert b"submit_answer" in post("prompts/get", {"name": "task"}, url)[1]
            assert json.loads(call("describe_tables", url)[1])["call"] == "call:2"
            assert not call("submit_answer", url, verdict=info.expected)[0]
            server.send_signal(signal.SIGINT)
            assert "right verdict, with defects" in server.communicate(timeout=60)[1]
        finally:
            server.kill()
    assert server.returncode == 0
