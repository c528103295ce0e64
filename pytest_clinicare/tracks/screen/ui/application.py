"""Serves a workstation to a browser: sends its page, and calls the handler that each event names."""

from __future__ import annotations

import contextlib
import inspect
import json
import threading
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, FiniteFloat, ValidationError

from ..local_server import NOT_FOUND, LocalServer, Request, Response
from ..records import Records
from ..scenario import Resources
from .nodes import Node, to_html
from .workstation import Workstation

if TYPE_CHECKING:
    from playwright.sync_api import Page

_STATIC = Path(__file__).with_name("static")
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'"


class Event(BaseModel):
    """What the user did to a control, with the values of all the fields on the page."""

    version: int
    kind: Literal["click", "input", "enter", "point", "drag", "escape"]
    control: int = -1
    values: dict[int, str] = {}
    points: list[tuple[FiniteFloat, FiniteFloat]] = []


class WorkstationSession:
    """A workstation, and the page that it last drew."""

    def __init__(self, workstation: Workstation) -> None:
        self._workstation = workstation
        self.version = 0
        self._typed: set[str] = set()
        self._draw()

    def _draw(self) -> None:
        self.version += 1
        self.page = self._workstation.page()
        self.controls: list[Node] = []
        self.html = to_html(self.page, self.controls)
        shown = self.page.text
        # What the user typed shows them nothing.
        for field in (node for node in self.controls if node.tag in ("input", "textarea") and node.text in self._typed):
            shown = shown.replace(field.text, "", 1)
        self._workstation.db.note_shown(" ".join([shown, *(node.name for node in self.page.walk() if node.name)]))

    def handle(self, event: Event) -> None:
        """Apply an event and draw the page again. An event from an earlier page is ignored."""
        if event.version != self.version:
            return
        controls = dict(enumerate(self.controls))
        self._workstation.notice = ""
        # A list goes last, since its change may set the other fields.
        for number, value in sorted(event.values.items(), key=lambda each: each[0] == event.control):
            if (field := controls.get(number)) and field.on_input and value != field.text:
                self._typed.add(value)
                field.on_input(value)
        if event.kind == "escape":
            self._workstation.close()
        elif event.kind != "input" and (handler := getattr(controls.get(event.control), f"on_{event.kind}", None)):
            handler(*event.points)
        self._draw()


class WorkstationApplication:
    """A workstation on a server of its own. The page sends each event synchronously, so it never needs waiting for."""

    def __init__(self, workstation: Workstation) -> None:
        self.session = WorkstationSession(workstation)
        self._workstation, self._lock = workstation, threading.Lock()
        self.server = LocalServer(self._respond)
        self.url = self.server.url()

    def load(self, page: Page) -> None:
        page.goto(self.url)
        page.evaluate("Promise.all([...document.fonts].map(font => font.load())).then(() => null)")

    def settle(self, page: Page) -> None:
        if "<image" in self.session.html:
            page.evaluate("Promise.all([...document.querySelectorAll('image')].map(i => i.decode())).then(() => null)")

    def check(self) -> None:
        if self.server.fault:
            raise self.server.fault

    def _respond(self, request: Request) -> Response:
        if request.path.startswith("/font/"):
            return _font(request.path.removeprefix("/font/"))
        if request.path == "/page.js":
            return Response((_STATIC / "page.js").read_bytes(), "text/javascript")
        with self._lock:
            if request.path == "/":
                return Response(self._document().encode(), headers={"Content-Security-Policy": _POLICY})
            if request.path != "/event":
                return NOT_FOUND
            try:
                event = Event.model_validate_json(request.body)
            except ValidationError:
                return Response(status=400)
            self.session.handle(event)
            drawn = {"version": self.session.version, "html": self.session.html}
            return Response(json.dumps(drawn).encode(), "application/json")

    def _document(self) -> str:
        own = Path(inspect.getfile(type(self._workstation))).with_suffix(".css")
        return (
            f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(self._workstation.title)}</title>'
            f"<style>{(_STATIC / 'page.css').read_text('utf-8')}{own.read_text('utf-8')}</style>"
            f'<script src="/page.js" defer></script><body data-version="{self.session.version}">{self.session.html}'
        )


def _font(weight: str) -> Response:
    """Return a weight of the one font, so that text takes the same room on every machine."""
    import font_roboto

    file = font_roboto.font_files.get({"regular": "Roboto", "bold": "RobotoBold"}.get(weight))
    return Response(Path(file).read_bytes(), "font/ttf") if file else NOT_FOUND


@contextlib.contextmanager
def serve(kind: type[Workstation], records: Records, resources: Resources) -> Iterator[WorkstationApplication]:
    application = WorkstationApplication(kind(records))
    with application.server:
        yield application
