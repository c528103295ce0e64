"""Builds the reports' view of a screen attempt: its filmstrip, what had to be stored, and its audit log."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from ..._text import clip
from ...sandbox.trace import Call
from ..case_view import CaseView, Frame
from ..transcript import Transcript
from .checker import Violation, read_log
from .grader import findings_of
from .task import HEIGHT, WIDTH


def view(transcript: Transcript) -> CaseView:
    found, answer = findings_of(transcript), transcript.answer
    listings = {
        "What had to be stored": [f"{'stored ' if met else 'MISSING'}  {about}" for about, met in found.needs],
        "Audit log": [f"action {write.action}: {write.in_words()}" for write in read_log(transcript.state)],
    }
    return CaseView(
        rationale=(answer and answer.message) or "",
        listings={title: "\n".join(lines) for title, lines in listings.items() if lines},
        filmstrip=list(_frames(transcript.calls, found.violations)),
    )


def _frames(calls: Sequence[Call], violations: Sequence[Violation]) -> Iterator[Frame]:
    """Yield a frame for each action, and one for the last screen, which has the violations that no action caused."""
    shown, numbers = None, set()
    for call in calls:
        if (number := call.rows[0].get("action") if call.rows else None) is not None:
            numbers.add(number)
            faults = [_in_words(each) for each in violations if each.action == number]
            yield Frame(image=shown, caption=f"{number}. {_caption(call)}", points=_points(call), faults=faults)
        if call.images and call.tool != "zoom":
            shown = call.images[0]
    if shown:
        faults = [_in_words(each) for each in violations if each.action not in numbers]
        yield Frame(image=shown, caption="The last screen", faults=faults)


def _in_words(violation: Violation) -> str:
    return f"{violation.severity.capitalize()}, {violation.dimension.replace('_', ' ')}: {violation.about}"


def _caption(call: Call) -> str:
    given = (json.dumps(value, ensure_ascii=False) for name, value in call.args.items() if name != "screenshot")
    return clip(f"{call.tool} {', '.join(given)}", 200)


def _points(call: Call) -> list[tuple[float, float]]:
    pairs = [(call.args.get(x), call.args.get(y)) for x, y in (("x", "y"), ("to_x", "to_y"))]
    return [(float(x) / WIDTH, float(y) / HEIGHT) for x, y in pairs if x is not None and y is not None]
