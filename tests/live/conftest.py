import importlib.util
import os
import shutil
from pathlib import Path

import pytest

from ..helpers import HYPERKALEMIA, suite
from .server import HOST, Server

APIS = {
    "chat": ["--clinicare-agent=openai:smollm2"],
    "responses": ["--clinicare-agent=openai:smollm2", "--clinicare-agent-option=api=responses"],
    "messages": ["--clinicare-agent=anthropic:smollm2"],
}
SYSTEM = "You are a careful auditor."
EXTRA = ["anthropic", "gguf", "huggingface_hub", "numpy", "openai", "psutil", "safetensors"]


@pytest.fixture(scope="session")
def program():
    name = os.environ.get("CLINICARE_TEST_LLAMA_SERVER")
    found = shutil.which(name or "llama-server")
    if name and not found:
        pytest.fail(f"CLINICARE_TEST_LLAMA_SERVER is {name}, which is not a program", pytrace=False)
    if not found:
        pytest.skip("needs llama.cpp's llama-server; put it on PATH, or set CLINICARE_TEST_LLAMA_SERVER")
    return Path(found).absolute()


@pytest.fixture(scope="session")
def serve(program, tmp_path_factory):
    """Makes a server with a context of so many tokens."""
    if missing := [name for name in EXTRA if importlib.util.find_spec(name) is None]:
        pytest.skip(f"needs {', '.join(missing)}; run `make live`, which installs the live extra")
    from .convert import convert

    folder = tmp_path_factory.mktemp("llama")
    model = folder / "smollm2.gguf"
    convert(model)
    yield lambda context: Server(program, model, context, folder)
    model.unlink()


@pytest.fixture(scope="session")
def server(serve):
    """Shared, since its prompt cache spares each API from reading the same case again."""
    with serve(4096) as running:
        yield running


@pytest.fixture(params=APIS)
def api(request):
    return request.param


@pytest.fixture
def audit(api, run, pytester, monkeypatch):
    """Runs the first of a pair of twins, or both, against a server."""
    # No real key, and no address but our own server's, may reach the run.
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    for name, value in {"OPENAI_API_KEY": "local", "ANTHROPIC_API_KEY": "local", "no_proxy": HOST}.items():
        monkeypatch.setenv(name, value)

    system = pytester.maketxtfile(system=SYSTEM)
    defaults = {"system": f"@{system}", "max_turns": 3, "max_output_tokens": 48, "retries": 1}

    def go(server, twins=False, **options):
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        options = {**defaults, "body": '{"temperature":0}', **options}
        select = [f"--clinicare-scenario={HYPERKALEMIA}", "--clinicare-subset=smoke"]
        select += [] if twins else ["-k", suite(HYPERKALEMIA, subset="smoke").cases[0].id]
        return run(*APIS[api], *(f"--clinicare-agent-option={k}={v}" for k, v in options.items()), select=select)

    return go
