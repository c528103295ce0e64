"""Defines `LocalServer`, a web server on loopback that answers only the browser that was given its address."""

from __future__ import annotations

import contextlib
import secrets
import socket
import socketserver
import threading
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlsplit

_MOST_BODY_BYTES = 20_000_000


class Request(NamedTuple):
    method: str
    path: str
    query: dict[str, str]
    headers: Mapping[str, str]
    """By name, in small letters."""
    body: bytes


class Response(NamedTuple):
    body: bytes = b""
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: Mapping[str, str] = {}
    after: Callable[[], object] | None = None
    """Called once the response has been sent."""


NOT_FOUND = Response(status=404)


class LocalServer:
    """Serves `respond` until it is closed. The address from `url` sets a cookie, without which a request is refused."""

    def __init__(self, respond: Callable[[Request], Response]) -> None:
        self.fault: Exception | None = None
        """What `respond` raised, which is a fault of ours and not of the agent."""
        self._respond, self._key, self._closed = respond, secrets.token_urlsafe(24), False
        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.daemon_threads, self._server.request_queue_size = True, 64
        self._server.server_bind()
        self._server.server_activate()
        vars(self._server)["answer"] = self._answer
        self.port: int = self._server.server_address[1]
        self._start = "/"
        self._thread = threading.Thread(target=self._serve, name="clinicare-server", daemon=True)
        self._thread.start()

    def url(self, start: str = "/") -> str:
        """Return the address that lets a browser in, and then leads to the path `start`."""
        self._start = start
        return f"http://127.0.0.1:{self.port}/enter/{self._key}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._closed = True
        # A connection wakes the thread that waits for one.
        with contextlib.suppress(OSError):
            socket.create_connection(("127.0.0.1", self.port)).close()
        self._thread.join()
        self._server.server_close()

    def _serve(self) -> None:
        while not self._closed:
            self._server.handle_request()

    def _answer(self, request: Request) -> Response:
        cookie = f"clinicare{self.port}={self._key}"
        if self._closed:
            return Response(b"The case is over.", status=410)
        if request.path == f"/enter/{self._key}":
            headers = {"Location": self._start, "Set-Cookie": f"{cookie}; Path=/; HttpOnly; SameSite=Lax"}
            return Response(status=302, headers=headers)
        if cookie not in request.headers.get("cookie", "").split("; "):
            return Response(b"Open the whole address that you were given.", status=403)
        try:
            return self._respond(request)
        except Exception as error:
            self.fault = self.fault or error
            return Response(status=500)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > _MOST_BODY_BYTES:
            self.send_error(413)
            return
        url, headers = urlsplit(self.path), {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), headers, self.rfile.read(int(length)))
        response: Response = vars(self.server)["answer"](request)
        self.send_response(response.status)
        own = {"Content-Type": response.content_type, "Content-Length": str(len(response.body))}
        for name, value in {"Cache-Control": "no-store", **response.headers, **own}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)
        if response.after:
            response.after()

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing for a request."""
