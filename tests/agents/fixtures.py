import threading

import pytest

from .scripted import Scripted

KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def server(monkeypatch):
    """A scripted model, at which both SDKs are pointed."""
    with Scripted() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name, url in (("ANTHROPIC", server.url), ("OPENAI", f"{server.url}/v1")):
            monkeypatch.setenv(f"{name}_BASE_URL", url)
            monkeypatch.setenv(f"{name}_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.over.set()
        server.shutdown()
