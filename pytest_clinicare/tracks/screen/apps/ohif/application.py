"""Serves the OHIF viewer for one case, with its DICOMweb archive and its store of measurements."""

from __future__ import annotations

import contextlib
import json
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from ...local_server import NOT_FOUND, LocalServer, Request, Response
from ...records import Records
from ...scenario import Resources
from ..installed import app_folder
from .archive import read_studies
from .measurements import Changes, MeasurementStore

if TYPE_CHECKING:
    from playwright.sync_api import Page

_SCRIPTS = [Path(__file__).with_name(f"{name}.js") for name in ("settle", "cpu_rendering", "store", "config")]
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".wasm": "application/wasm"}


class OhifApplication:
    """The viewer on a server of its own."""

    def __init__(self, records: Records, folder: Path) -> None:
        self._folder, self._lock = folder.resolve(), threading.Lock()
        self._studies = read_studies(records)
        self._store = MeasurementStore(records, (series for study in self._studies for series in study.series))
        self.server = LocalServer(self.respond)
        self.url = self.server.url()

    def load(self, page: Page) -> None:
        page.goto(self.url)
        page.locator("tr[data-cy^=studyRow]").first.wait_for()

    def settle(self, page: Page) -> None:
        # Unlike `evaluate`, this starts again if the action loads the page anew.
        page.wait_for_function("window.viewerSettled?.() ?? true")

    def check(self) -> None:
        if self.server.fault:
            raise self.server.fault

    def respond(self, request: Request) -> Response:
        if request.path == "/measurements":
            with self._lock:
                return self._measurements(request)
        if request.method != "GET":
            return Response(status=405)
        if request.path.startswith("/dicomweb/"):
            from . import dicomweb  # It needs NumPy and Pillow, which are not loaded while tasks are only listed.

            return dicomweb.respond(self._studies, request.path.removeprefix("/dicomweb"), request.query)
        if request.path == "/app-config.js":
            return Response(b"\n".join(script.read_bytes() for script in _SCRIPTS), _TYPES[".js"])
        if request.path == "/init-service-worker.js":
            return Response(b"", _TYPES[".js"])
        return self._file(request.path)

    def _measurements(self, request: Request) -> Response:
        if request.method == "POST":
            try:
                self._store.apply(Changes.model_validate_json(request.body))
            except ValidationError:
                return Response(status=400)
        return Response(json.dumps(self._store.for_page()).encode(), "application/json")

    def _file(self, path: str) -> Response:
        """Return a file of the viewer. An address with no suffix is one of the viewer's own routes."""
        if not Path(path).suffix:
            return Response((self._folder / "index.html").read_bytes(), headers={"Content-Security-Policy": _POLICY})
        file = (self._folder / path.lstrip("/")).resolve()
        if not (file.is_relative_to(self._folder) and file.is_file()):
            return NOT_FOUND
        return Response(file.read_bytes(), _TYPES.get(file.suffix, "application/octet-stream"))


@contextlib.contextmanager
def serve(records: Records, resources: Resources) -> Iterator[OhifApplication]:
    application = OhifApplication(records, app_folder("ohif"))
    with application.server:
        yield application
