"""Tools that a user declares as typed Python functions."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from pytest_clinicare import Image, InfraError, Sandbox, Settings, SetupError, Toolbox, ToolError, apply_rule
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import Registry
from pytest_clinicare.sandbox import limits
from pytest_clinicare.sandbox.function_tools import function_tool
from pytest_clinicare.sandbox.recorder import Recorder
from pytest_clinicare.sandbox.tool import ToolSet

from ..helpers import HYPERKALEMIA, attempt_in

PNG = Image(b"\x89PNG\r\n\x1a\n")


class Weight(BaseModel):
    kg: float


def dose(
    drug: Annotated[str, Field(description="Its name.")],
    weight: Weight,
    day: "date | None" = None,
    route: Literal["iv", "po"] = "po",
) -> dict:
    """Works out a dose."""
    return {"drug": drug, "mg": weight.kg * 2, "day": day, "route": route}


def sandbox_of(*functions):
    return Sandbox(Recorder(ToolSet(map(function_tool, functions))))


def returning(value):
    def tool():
        """Returns a value."""
        if isinstance(value, Exception):
            raise value
        return value

    return sandbox_of(tool)


def audit_with(*functions):
    plugin = type("Plugin", (), {"clinicare_tools": lambda self, track: functions if track == "audit" else []})()
    return Suite(Settings(scenarios=(HYPERKALEMIA,), subset="smoke"), Registry([plugin]))


def test_the_signature_is_the_schema():
    [tool] = sandbox_of(dose).tools
    schema = tool.input_schema
    assert (tool.name, tool.description, schema["required"]) == ("dose", "Works out a dose.", ["drug", "weight"])
    assert (schema["properties"]["drug"], schema["properties"]["route"]["enum"]) == (
        {"type": "string", "description": "Its name."},
        ["iv", "po"],
    )
    rows = sandbox_of(dose).call("dose", drug="", weight={"kg": "3"}, day="2150-01-02", route=None)["rows"]
    assert rows == [{"drug": "", "mg": 6, "day": "2150-01-02", "route": "po"}]


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ({"weight": {"kg": 1}}, "dose needs drug: Its name."),
        ({"drg": "a"}, "Did you mean 'drug'"),
        ({"drug": "a", "weight": {"kg": "x"}}, "weight.kg must be a valid number"),
        ({"drug": "a", "weight": {"kg": 1}, "route": "im"}, "route must be 'iv' or 'po', not 'im'"),
    ],
)
def test_a_bad_call_is_refused_and_logged(args, said):
    sandbox = sandbox_of(dose)
    with pytest.raises(ToolError, match=said):
        sandbox.call("dose", **args)
    assert said in sandbox._recorder.calls[0].error


@pytest.mark.parametrize(
    ("value", "rows", "images"),
    [
        (None, [], []),
        ("a", [{"text": "a"}], []),
        (3, [{"value": 3}], []),
        ([Weight(kg=1), {"b": 2}], [{"kg": 1}, {"b": 2}], []),
        (PNG, [], [PNG]),
        (("a", PNG, PNG), [{"text": "a"}], [PNG, PNG]),
    ],
)
def test_a_reply_is_rows_text_or_images(value, rows, images):
    sandbox = returning(value)
    result, reply = sandbox.call("tool"), Toolbox(sandbox).run("tool", {})
    text, failed = reply
    assert (result["rows"], result.get("images", [])) == (json.loads(text)["rows"], reply.images) == (rows, images)
    assert (failed, len(sandbox._recorder.attachments.files)) == (False, len(set(images)))


def test_a_further_page_does_not_run_the_tool_again():
    orders = []

    def order(drug: str) -> str:
        """Places an order."""
        orders.append(drug)
        return "x" * 100_000

    toolbox = Toolbox(sandbox_of(order))
    following = json.loads(toolbox.run("order", {"drug": "a"}).text)["next"]
    assert not toolbox.run("order", {"drug": "a"} | following).failed
    toolbox.run("order", {"drug": "a"})
    assert orders == ["a", "a"]


def test_a_tool_may_be_async_and_call_others_from_threads():
    async def both(sandbox) -> list:
        """Works out two doses."""
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda kg: sandbox.call("dose", drug="a", weight={"kg": kg})["rows"][0]["mg"], [1, 2]))

    async def agent(sandbox):
        return sandbox.call("both")["rows"]

    sandbox = sandbox_of(dose, both)
    assert sandbox.call("both")["rows"] == asyncio.run(agent(sandbox)) == [{"value": 2}, {"value": 4}]
    assert [call.id for call in sandbox._recorder.calls] == [f"call:{n}" for n in range(1, 7)]


def test_a_tools_crash_is_not_the_agents_fault():
    with pytest.raises(ToolError, match="No such drug"):
        returning(ToolError("No such drug.")).call("tool")
    with pytest.raises(InfraError, match="tool failed: KeyError"):
        (sandbox := returning(KeyError("k"))).call("tool")
    assert sandbox._recorder.fault


@pytest.mark.parametrize("value", [object(), {"a": object()}, PNG.data])
def test_a_reply_that_json_cannot_hold_is_the_tools_fault(value):
    with pytest.raises(InfraError, match="cannot return"):
        returning(value).call("tool")


def test_images_have_limits(monkeypatch):
    with pytest.raises(ValueError, match="PNG, JPEG"):
        Image(b"<svg/>")
    with pytest.raises(ToolError, match="The image is over"):
        returning(Image(PNG.data + bytes(limits.IMAGE_BYTES))).call("tool")
    monkeypatch.setattr(limits, "CASE_IMAGE_BYTES", 12)
    with pytest.raises(ToolError, match="its limit of"):
        returning([PNG, Image(PNG.data + b"2")]).call("tool")


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def f(x: int): pass", "needs a docstring"),
        ("def f(x): 'Doc.'", "needs a type annotation"),
        ("def f(*x: int): 'Doc.'", "given by name"),
        ("def f(offset: int): 'Doc.'", "paging uses"),
        ("def f(x: 'Missing'): 'Doc.'", "types that JSON can hold"),
        ("def f(x: memoryview): 'Doc.'", "types that JSON can hold"),
        ("f = lambda: 1", "cannot be a tool"),
    ],
)
def test_a_function_that_cannot_be_a_tool(source, said):
    exec(source, names := {})
    with pytest.raises(SetupError, match=said):
        audit_with(names["f"])


def test_a_users_tool_cannot_take_a_bundled_ones_name():
    def run_sql():
        """Shadows."""

    with pytest.raises(SetupError, match="Two tools are called run_sql"):
        attempt_in(suite := audit_with(run_sql), apply_rule, suite.cases[0])


def test_a_users_tool_on_the_audit_track_is_logged_and_never_run_again():
    ran = []

    def first_admission(task, sandbox) -> dict:
        """Gives the first admission."""
        ran.append(task.id)
        return sandbox.call("list_admissions")["rows"][0]

    def agent(task, sandbox):
        assert "task" not in sandbox.tools[-1].input_schema["properties"]
        sandbox.call("run_python", code="first_admission()")
        cited = sandbox.call("first_admission", offset=0)["call"]
        answer = apply_rule(task, sandbox)
        for finding in answer.findings:
            finding.evidence[:0] = ["call:1", cited] if finding.evidence else []
        return answer

    suite = audit_with(first_admission)
    done = attempt_in(suite, agent, suite.cases[0])
    assert (done.defect_free, ran) == (True, [done.case] * 2), done.explanation
    assert [(call.tool, call.parent) for call in done.calls[1:3]] == [
        ("first_admission", "call:1"),
        ("list_admissions", "call:2"),
    ]
    assert done.calls[1].refs == done.calls[2].refs[:1]
    assert "plugin_code" in suite.header(suite.cases, "a", None).hashes
