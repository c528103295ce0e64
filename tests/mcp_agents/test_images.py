"""A tool's images reach a client on the official SDK, by each transport."""

import asyncio
import json

import pytest
from mcp import Client, StdioServerParameters

from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import Registry
from pytest_clinicare.sandbox.limits import IMAGE_BYTES
from pytest_clinicare.tracks.settings import Settings

from ..agents import image_tool
from ..helpers import HYPERKALEMIA, attempt_in
from .conftest import PYTHON, messages
from .test_clients import CLINICARE

LARGEST = {"count": 2, "size": IMAGE_BYTES - 8}
FILMS = [image_tool.film(number, LARGEST["size"]) for number in range(2)]
CLIENT = f"""
import asyncio, base64, json, sys
from mcp import Client, StdioServerParameters

async def main(server):
    async with Client(server.get("url") or StdioServerParameters(**server)) as client:
        for part in (await client.call_tool("get_film", {LARGEST})).content[1:]:
            data = base64.b64decode(part.data)
            print(part.mime_type, len(data), data[-1])
        await client.call_tool("submit_answer", dict(verdict="yes"))

asyncio.run(main(json.load(open(sys.argv[1]))["mcpServers"]["clinicare"]))
"""


@pytest.mark.parametrize("config", ["CLINICARE_MCP_CONFIG", "CLINICARE_MCP_STDIO_CONFIG"])
def test_a_command_gets_the_largest_images_whole(load, tmp_path, config):
    (tmp_path / "client.py").write_text(CLIENT)
    suite = Suite(Settings(scenarios=(HYPERKALEMIA,)), Registry([image_tool]))
    done = attempt_in(suite, load(f"{PYTHON} client.py ${config}"), suite.cases[0])
    assert done.status == "graded", done.explanation
    assert messages(done)["stdout"].splitlines() == [f"image/png {IMAGE_BYTES} {number}" for number in range(2)]
    assert len(done.trace) < 100_000


def test_serve_sends_the_images_of_an_installed_plugin_and_keeps_them(info, tmp_path, cache):
    (tmp_path / "films.py").write_text(image_tool.SOURCE)
    (metadata := tmp_path / "films-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: films\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[clinicare]\nfilms = films\n")
    env = {"CLINICARE_CACHE": str(cache), "PYTHONPATH": str(tmp_path)}
    server = StdioServerParameters(command=CLINICARE, args=["serve", info.id, "--work", str(tmp_path)], env=env)

    async def work():
        async with Client(server) as client:
            return (await client.call_tool("get_film", LARGEST)).content

    text, *images = asyncio.run(work())
    assert [(each.mime_type, each.data) for each in images] == [("image/png", film.base64) for film in FILMS]
    kept = [
        next(tmp_path.glob(f"*/traces/attachments/{name}")).read_bytes() for name in json.loads(text.text)["images"]
    ]
    assert kept == [film.data for film in FILMS]
