"""Relays a stdio client's messages to a case's URL.

The endpoint has no sessions and answers each message with plain JSON. So this needs no SDK, whose import would cost
every case a second or two.
"""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import sys
from collections.abc import Iterable
from typing import IO, Any
from urllib.parse import SplitResult, urlsplit

from .._errors import SetupError
from . import URL_VARIABLE

_VERSION = "io.modelcontextprotocol/protocolVersion"


def relay(url: str | None, incoming: Iterable[bytes], outgoing: IO[bytes]) -> None:
    target = _target(url)
    agreed = None
    for line in filter(bytes.strip, incoming):
        request = _object(line)
        try:
            body = _post(target, line, _headers(request, agreed))
            reply = _object(body)
            problem = f"The case's server answered: {body[:200].decode(errors='replace')}"
        except (OSError, http.client.HTTPException) as error:
            reply, problem = {}, f"The case's server cannot be reached: {error}"
        if request and not {"id", "method"} <= request.keys():
            continue  # A notification takes no reply.
        if request.get("method") == "initialize":
            agreed = _member(reply, "result").get("protocolVersion")
        reply = reply or {"jsonrpc": "2.0", "error": {"code": -32603, "message": problem}}
        # An error from the HTTP layer has no id, and the client would wait for ever.
        outgoing.write(json.dumps(reply | {"id": request.get("id")}).encode() + b"\n")
        outgoing.flush()


def _target(url: str | None) -> SplitResult:
    if not url:
        raise SetupError(f"Give the bridge a URL, or set {URL_VARIABLE}. --clinicare-agent=cmd:COMMAND sets it.")
    with contextlib.suppress(ValueError):
        target = urlsplit(url)
        if target.scheme == "http" and target.hostname in ("127.0.0.1", "localhost") and target.port:
            return target
    raise SetupError(f"{url!r} is not the URL of a case, which starts http://127.0.0.1:PORT/.")


def _object(data: bytes) -> dict[str, Any]:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _member(message: dict[str, Any], name: str) -> dict[str, Any]:
    return value if isinstance(value := message.get(name), dict) else {}


def _headers(request: dict[str, Any], agreed: str | None) -> dict[str, str]:
    """Return the HTTP headers, in which the protocol wants some of the message repeated."""
    params = _member(request, "params")
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": _member(params, "_meta").get(_VERSION, agreed),
        "Mcp-Method": request.get("method"),
        "Mcp-Name": params.get("name"),
    }
    return {
        name: text for name, text in headers.items() if isinstance(text, str) and text.isascii() and text.isprintable()
    }


def _post(target: SplitResult, body: bytes, headers: dict[str, str]) -> bytes:
    with contextlib.closing(http.client.HTTPConnection(str(target.hostname), target.port)) as connection:
        connection.request("POST", target.path, body, headers)
        return connection.getresponse().read()


if __name__ == "__main__":
    relay(os.environ.get(URL_VARIABLE), sys.stdin.buffer, sys.stdout.buffer)
