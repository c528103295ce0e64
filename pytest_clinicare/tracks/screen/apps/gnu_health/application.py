"""Defines `GnuHealth`, the application of one case: the web client's files, and its calls passed on to the server."""

from __future__ import annotations

import base64
import contextlib
import json
import mimetypes
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ...local_server import NOT_FOUND, LocalServer, Request, Response
from ...records import NOW, Records
from ...scenario import Resources
from ..installed import app_folder
from .install import client_of
from .read_back import ReadBack
from .seed import LOGIN, seed
from .server import Trytond, TrytondPool

if TYPE_CHECKING:
    from playwright.sync_api import Page

_OWN_FILES = Path(__file__).with_name("page")
_FONTS = ("fonts/Roboto", "fonts/RobotoBold")
_CALL_PATHS = ("/", "/health/")


@contextlib.contextmanager
def start(records: Records, resources: Resources) -> Iterator[GnuHealth]:
    """Run GNU Health on a database that holds the records and nothing else."""
    installation = app_folder("gnu-health")
    pool = resources.keep("gnu-health", lambda: contextlib.closing(TrytondPool(installation)))
    with pool.lend() as trytond, contextlib.closing(GnuHealth(trytond, records, client_of(installation))) as running:
        yield running


class GnuHealth:
    """The database is read after every call, so a write is logged even if it is undone later."""

    def __init__(self, trytond: Trytond, records: Records, client: Path) -> None:
        self._trytond, self._records, self._client = trytond, records, client
        self._lock, self._is_closed, key = threading.Lock(), False, secrets.token_hex()
        with contextlib.closing(sqlite3.connect(trytond.database)) as database:
            self._user = seed(database, records, key)
        self._headers = {
            "Authorization": "Session " + base64.b64encode(f"{LOGIN}:{self._user}:{key}".encode()).decode(),
            "Content-Type": "application/json",
        }
        self._stack = contextlib.ExitStack()
        self._read_back = self._stack.enter_context(contextlib.closing(ReadBack(trytond.database, records)))
        self._server = self._stack.enter_context(LocalServer(self._respond))

    @property
    def url(self) -> str:
        return self._server.url("/#health")

    def load(self, page: Page) -> None:
        page.goto(self.url)
        self.settle(page)
        self.check()
        page.locator("#menu tbody tr").first.wait_for()

    def settle(self, page: Page) -> None:
        page.evaluate("window.whenIdle?.()")

    def check(self) -> None:
        with self._lock:
            if self._server.fault:
                raise self._server.fault

    def close(self) -> None:
        """Wait for a call that is under way, and refuse later ones, since the server goes to another case."""
        with self._lock:
            self._is_closed = True
        self._stack.close()

    def _respond(self, request: Request) -> Response:
        if request.method == "GET":
            return self._file(request.path.removeprefix("/") or "index.html")
        if request.method != "POST" or request.path not in _CALL_PATHS:
            return NOT_FOUND
        with self._lock:
            if self._is_closed:
                return NOT_FOUND
            response = self._trytond.call(request.path, request.body.decode(errors="replace"), self._headers)
            self._read_back.copy_changes()
            self._records.note_shown(response.body.decode())
        return response

    def _file(self, name: str) -> Response:
        import font_roboto

        if name in _FONTS:
            return Response(Path(font_roboto.font_files[name.removeprefix("fonts/")]).read_bytes(), "font/ttf")
        folder = _OWN_FILES if name in ("custom.js", "custom.css") else self._client
        if not (
            (path := folder / name).is_file()
            and ".." not in path.parts[len(folder.parts) :]
            and path.is_relative_to(folder)
        ):
            return NOT_FOUND
        body = path.read_bytes()
        if name == "custom.js":
            start = {"login": LOGIN, "user": self._user, "time": NOW.isoformat()}
            body = f"const START = {json.dumps(start)};\n".encode() + body
        return Response(body, mimetypes.guess_type(name)[0] or "application/octet-stream")
