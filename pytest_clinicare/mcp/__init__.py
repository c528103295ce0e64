"""Serves a case over MCP, and runs `cmd:` agents against it. The SDK is imported only when it is needed."""

from __future__ import annotations

import importlib

from .._errors import SetupError

URL_VARIABLE = "CLINICARE_MCP_URL"


def require_extra(what: str) -> None:
    try:
        # mcp_types came with version 2 of the SDK.
        for name in ("psutil", "mcp", "mcp_types", "uvicorn"):
            importlib.import_module(name)
    except ImportError as error:
        raise SetupError(
            f"{what} needs the mcp extra ({error}). Install it with: pip install 'mcp>=2.4' psutil"
            " (or, in a clone of pytest-clinicare: pip install '.[mcp]')"
        ) from None
