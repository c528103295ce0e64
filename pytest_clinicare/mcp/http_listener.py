"""Serves each running case's MCP server at a secret path of one HTTP listener on loopback."""

from __future__ import annotations

import asyncio
import functools
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

_HOST = "127.0.0.1"
_LOCAL_ONLY = TransportSecuritySettings(
    allowed_hosts=[f"{_HOST}:*", "localhost:*"], allowed_origins=[f"http://{_HOST}:*", "http://localhost:*"]
)
_GONE = {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": "No case is being served at this URL."}}
_servers: dict[str, Server[Any]] = {}
_starting = threading.Lock()


async def _route(scope: Scope, receive: Receive, send: Send) -> None:
    server = _servers.get(scope["path"].rstrip("/"))
    if server is None:
        await JSONResponse(_GONE, 404)(scope, receive, send)
        return
    # With no sessions, nothing of a case outlives a request, and a client can be as plain as curl.
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True, security_settings=_LOCAL_ONLY)
    async with manager.run():
        await manager.handle_request(scope, receive, send)


@functools.cache
def _port() -> int:
    # asyncio turns off Nagle's delay, 40 ms a call, only on a socket that names its protocol.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.bind((_HOST, 0))
    listener.listen()
    config = uvicorn.Config(
        _route,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        # A client may hold its connection while a model thinks, and then write just as we close it.
        timeout_keep_alive=3600,
    )
    server = uvicorn.Server(config)
    threading.Thread(target=lambda: asyncio.run(server.serve([listener])), name="clinicare-mcp", daemon=True).start()
    return int(listener.getsockname()[1])


@contextmanager
def published(server: Server[Any]) -> Iterator[str]:
    """Serve the server for the length of the block, and yield its URL."""
    with _starting:
        port = _port()
    path = f"/{secrets.token_hex(24)}/mcp"
    _servers[path] = server
    try:
        yield f"http://{_HOST}:{port}{path}"
    finally:
        del _servers[path]
