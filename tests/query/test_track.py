"""The query track on the shared spine: its sandbox, the agents, gates, resume and the reports."""

import functools
import json
import re
import shutil
import sys

import duckdb
import pytest

from pytest_clinicare import SetupError, ToolError, apply_rule
from pytest_clinicare.cli import main
from pytest_clinicare.engine.agent_loader import load_agent
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.query.generation import reference_solver
from pytest_clinicare.tracks.query.generation.spec_compiler import compile_spec
from pytest_clinicare.tracks.query.question import SCENARIOS
from pytest_clinicare.tracks.settings import Settings

from ..agents.scripted import Say, use
from ..helpers import ROOT, attempt_in

QUERY = ("--clinicare-track=query", "--clinicare-count=72")
LABS = (*QUERY, "--clinicare-scenario=labs-*")


@functools.cache
def questions(count=72, **settings):
    return Suite(Settings(track="query", options={"count": count}, **settings), current())


def attempt(agent, info, suite=None):
    return attempt_in((suite or questions()), agent, info)


def sandbox_of(scope):
    suite = questions()
    return CaseRun(suite, suite.find(f"labs-{scope}-0001")).sandbox


@pytest.mark.parametrize("count", [72, pytest.param(600, marks=pytest.mark.slow)])
@pytest.mark.parametrize("real", [False, True], ids=["synthetic", "demo"])
def test_the_reference_passes(run, request, real, count):
    data = [f"--clinicare-data={request.getfixturevalue('demo_store')}"] if real else []
    done = run(
        "--clinicare-agent=reference",
        "-n",
        "2",
        *data,
        select=("--clinicare-track=query", f"--clinicare-count={count}"),
    )
    assert (done.code, done.outcomes) == (0, {"passed": count}), done.out
    assert (set(done.summary["scenarios"]), set(done.summary["tags"])) == (set(SCENARIOS), {"intent", "scope"})
    assert done.summary["metrics"]["macro_f1"]["value"] is None
    assert "verdict" not in done.out


@pytest.mark.parametrize("kind", ["code_lookup", "sql_logic", "misreading"])
def test_a_seeded_mistake_is_named(kind):
    def careless(task, sandbox):
        compiled = compile_spec(json.loads(task.params["spec"]))
        return reference_solver.answer_with_sql(
            sandbox, next((each.sql for each in compiled.mistakes if each.kind == kind), compiled.sql)
        )

    misses = [result.miss for info in questions().cases[::2] if (result := attempt(careless, info).result()).miss]
    assert set(misses) <= {kind, "unclassified"}
    assert misses.count(kind) >= max(3, 0.6 * len(misses))


def test_a_right_guess_is_a_defect():
    suite = questions()
    for info in suite.cases[::6]:
        done = attempt(lambda task, sandbox: {"answer": suite.track.source.gold(info).rows}, info)  # noqa: B023
        assert (done.correct, [defect.id for defect in done.defects]) == (True, ["unsupported_answer"])


def test_a_patient_question_sees_one_patient_and_a_population_question_all():
    counts = [
        sandbox_of(scope).call("run_sql", query="SELECT count(*) AS n FROM patients")["rows"][0]["n"]
        for scope in ("population", "patient")
    ]
    assert counts == [questions().track.source.store.counts["patients"], 1]
    assert [tool.name for tool in sandbox_of("population").tools] == ["describe_tables", "run_sql", "run_python"]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM read_text('{file}')",
        "SELECT * FROM glob('{folder}/*')",
        "SELECT * FROM read_blob((SELECT path FROM duckdb_databases() WHERE path IS NOT NULL))",
        "SELECT size FROM read_blob('{store}')",
        "ATTACH '{folder}/new.duckdb'",
        "DELETE FROM patients",
        "WITH x AS (INSERT INTO patients SELECT * FROM patients RETURNING *) SELECT * FROM x",
        "WITH x AS (COPY patients TO '{folder}/out.csv') SELECT 1",
        "SET enable_external_access = true",
        "SELECT * FROM labevents a, labevents b",
    ],
)
def test_the_population_is_read_only_and_has_no_files(query, tmp_path):
    (file := tmp_path / "gold").write_text("secret")
    sandbox = sandbox_of("population")
    with pytest.raises(ToolError):
        sandbox.call(
            "run_sql", query=query.format(file=file, folder=tmp_path, store=questions().track.source.store.path)
        )
    assert list(tmp_path.iterdir()) == [file]
    assert sandbox.call("run_python", code="run_sql(query='SELECT count(*) AS n FROM patients')")["rows"][0]["n"] > 1


def test_a_model_answers_by_the_tool_or_in_text(server):
    agent = load_agent("openai:m", current().agents, ROOT)
    with agent.client:
        for name, end in [
            ("labs-patient-0001", lambda answer: use("submit_answer", **answer)),
            ("cost-population-0002", lambda answer: Say(f"## Answer: {json.dumps(answer)}")),
        ]:
            trace = json.loads(attempt(apply_rule, info := questions().find(name)).trace)
            server.scripts[trace["task"]["prompt"]] = [
                use("describe_tables"),
                use("run_sql", **trace["calls"][0]["args"]),
                end(trace["returned"]),
            ]
            assert attempt(agent, info).defect_free


def test_a_command_answers_over_mcp(tmp_path):
    info = questions().find("labs-population-0001")
    (tmp_path / "query.sql").write_text(questions().track.source.gold(info).sql)
    (tmp_path / "client.py").write_text(
        """
import asyncio, json, os, sys
from mcp import Client

async def main():
    async with Client(os.environ["CLINICARE_MCP_URL"]) as case:
        result = await case.call_tool("run_sql", {"query": open(sys.argv[1]).read()})
        await case.call_tool("submit_answer", {"answer": json.loads(result.content[0].text)["rows"]})

asyncio.run(main())
"""
    )
    done = attempt(load_agent(f"cmd:'{sys.executable}' client.py query.sql", {}, tmp_path), info)
    assert done.defect_free, done.explanation


def test_gates_resume_and_reports(run, pytester, capsys):
    pytester.makepyfile(
        myagent="""
import os
from pytest_clinicare import *

def agent(task, sandbox):
    if task.id == "labs-patient-0002" and not os.path.exists("mended"):
        raise InfraError("down")
    return apply_rule(task, sandbox, "shortcut")
"""
    )
    good = run("--clinicare-agent=reference", select=LABS)
    args = (
        "--clinicare-agent=myagent",
        "--clinicare-repeats=2",
        "--clinicare-gate=labs-patient:pass_hat_k>=0.99",
        f"--clinicare-baseline={good.folder}",
    )
    lost = run(*args, select=LABS)
    (pytester.path / "mended").touch()
    assert lost.code == 2
    done = run(*args, select=LABS, resume=lost)
    assert (done.code, done.summary["complete"], done.summary["gates"][0]["passed"]) == (1, True, False), done.out
    assert done.summary["baseline"]["changes"][0]["broke"]
    assert re.search(r"Scope +Cases .* pass@k +pass\^k", done.out)
    assert "Wrong answers by kind" in done.out

    folder = str(done.folder)
    assert [
        main(command)
        for command in (
            ["report", folder, "--html", "r.html", "--markdown", "r.md"],
            ["replay", folder],
            ["regrade", folder],
        )
    ] == [0, 0, 0]
    assert "0 of 24 grades changed" in capsys.readouterr().out
    assert main(["show", folder, next(line["case"] for line in done.results if line["miss"])]) == 0
    assert "A query that gives the right answer" in capsys.readouterr().out
    assert "Wrong answers by kind" in (pytester.path / "r.html").read_text()


def test_a_file_of_questions(tmp_path, capsys):
    assert main(["cases", "list", "--track", "query", "--count", "72", "--jsonl"]) == 0
    (path := tmp_path / "questions_expected.jsonl").write_text(capsys.readouterr().out, "utf-8-sig", newline="\r\n")
    own = questions(None, data=questions().track.source.store.path, cases=(path,))
    assert len(own.cases) == 72
    for info, original in list(zip(own.cases, questions().cases, strict=True))[::3]:
        gold = questions().track.source.gold(original)
        done = attempt(lambda task, sandbox, gold=gold: reference_solver.answer_with_sql(sandbox, gold.sql), info, own)
        assert (info.scenario, done.defect_free) == (original.scenario, True), done.explanation


def test_answers_from_restricted_data_are_withheld(run, tmp_path):
    store = shutil.copy(questions().track.source.store.path, tmp_path / "restricted.duckdb")
    with duckdb.connect(store) as connection:
        connection.execute("""UPDATE clinicare_meta SET json = json[:-2] || ', "restricted": true}'""")
    done = run("--clinicare-agent=shortcut", f"--clinicare-data={store}", select=LABS)
    assert {line[name] for line in done.results for name in ("expected", "verdict")} - {None} == {"(withheld)"}
    subjects = {
        str(json.loads(path.read_text())["task"]["subject_id"]) for path in done.folder.glob("traces/labs-patient*")
    }
    assert (done.code, [subject for subject in subjects if subject in done.out]) == (1, [])


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"options": {"count": 52_001}}, "at most 52,000"),
        ({"options": {"count": 0}}, "1 or more"),
        ({"options": {"numbers": "ehr-complex"}}, "for a file of questions"),
        ({"cases": (ROOT / "README.md",)}, "Give --clinicare-data"),
        ({"scenarios": ("post-ct-aki",)}, "Unknown scenario"),
    ],
)
def test_bad_settings_are_refused(settings, said):
    with pytest.raises(SetupError, match=said):
        Suite(Settings(**{"track": "query"} | settings), current())
