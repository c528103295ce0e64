"""Serves the page on which a person does a task in their own browser, and sees the grade."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import jinja2

from .answer import REASONS
from .local_server import NOT_FOUND, LocalServer, Request, Response
from .scenario import Application
from .task import ScreenTask


def ask_person(
    task: ScreenTask, application: Application, announce: Callable[[str], None], grade: Callable[[Any], str]
) -> None:
    """Serve the task beside its application until the person reports, and show them the grade."""
    template = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    ended, first = threading.Event(), threading.Lock()
    instructions = task.prompt.partition("## The screen")[0].replace("## ", "")

    def respond(request: Request) -> Response:
        if request.path != "/":
            return NOT_FOUND
        if request.method == "GET":
            page = template.render(task=task, instructions=instructions, reasons=REASONS, url=application.url)
            return Response(page.encode())
        form = dict(parse_qsl(request.body.decode(errors="replace")))
        if (outcome := form.get("outcome")) not in ("done", *REASONS) or not first.acquire(blocking=False):
            return Response(status=400)
        answer = {"status": "done"} if outcome == "done" else {"status": "stopped", "reason": outcome}
        text = grade(answer | {"value": form.get("value")})
        return Response(template.render(task=task, grade=text).encode(), after=ended.set)

    with LocalServer(respond) as server:
        announce(server.url())
        while not ended.wait(0.2):
            if server.fault:
                raise server.fault
