"""What an MCP client is told of the tools and the task."""

import asyncio

import jsonschema
import pytest
from mcp import Client

from pytest_clinicare import Sandbox, Toolbox, apply_rule
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.mcp.server import make_server

from ..helpers import HYPERKALEMIA, suite
from .conftest import SANDBOXES, open_recorder, questions


def check_typed(schema):
    assert ("type" in schema) != ("anyOf" in schema), schema
    assert isinstance(schema.get("type", ""), str)
    assert (schema.get("type") == "array") == ("items" in schema)
    assert (schema.get("type") == "object") == ("properties" in schema)
    assert set(schema.get("required", ())) <= set(schema.get("properties", ()))
    items = [schema["items"]] if "items" in schema else []
    for child in (*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *items):
        check_typed(child)


def connect(toolbox, prompt, instructions):
    async def look():
        async with Client(make_server(toolbox.tools, toolbox.run, prompt=prompt, instructions=instructions)) as client:
            task = await client.call_tool("get_task", {})
            return client.instructions, (await client.list_tools()).tools, task.content[0].text

    return asyncio.run(look())


@pytest.mark.parametrize("kind", SANDBOXES)
def test_every_tool_is_annotated_and_typed(kind):
    any_recorder = open_recorder(kind, commits=True)
    _, tools, _ = connect(Toolbox(Sandbox(any_recorder)), "The task.", "")
    assert {tool.name for tool in tools} == {*any_recorder.toolset.specs, "get_task", "submit_answer"}
    for tool in tools:
        hints = tool.annotations
        assert hints.read_only_hint is (tool.name not in ("submit_answer", "commit_verdict"))
        assert (hints.destructive_hint, hints.open_world_hint) == (False, False)
        assert len(tool.description) <= 1024
        check_typed(tool.input_schema)


@pytest.mark.parametrize("length", [0, 1500, 5000])
def test_the_instructions_fit_and_lead_to_the_whole_task(any_recorder, length):
    instructions, _, task = connect(Toolbox(Sandbox(any_recorder)), "The task. " * 900, "x" * length)
    assert len(instructions) <= 2048
    assert "call get_task" in instructions
    assert instructions.count("xx") == (750 if length == 1500 else 0)
    assert (task, any_recorder.calls) == ("The task. " * 900, [])


def check_answer(case, answer):
    schema = Toolbox(case.sandbox).tools[-1].input_schema
    check_typed(schema)
    jsonschema.validate(answer, schema)


@pytest.mark.parametrize("scenario", [HYPERKALEMIA, "transfusion-audit"])
def test_a_right_audit_answer_fits_its_schema(scenario):
    for case in (CaseRun(suite(scenario), info) for info in suite(scenario).cases[::5]):
        answer = apply_rule(case.environment.task, case.sandbox)
        check_answer(case, answer.model_dump(mode="json", exclude_defaults=True))


def test_a_right_query_answer_fits_its_schema():
    for info in questions().cases:
        gold = questions().track.source.gold(info)
        names = [column.name for column in gold.form.columns]
        rows = [dict(zip(names, row, strict=True)) if len(names) > 1 else row[0] for row in gold.rows]
        check_answer(CaseRun(questions(), info), {"answer": rows if gold.form.many else next(iter(rows), None)})
