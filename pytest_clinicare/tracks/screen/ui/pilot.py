"""Defines `Pilot`, with which a scripted route reads a workstation's page and works its controls."""

from __future__ import annotations

import base64
import functools
import io
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from ..controls import Controls, RouteError
from ..matching import number_in
from ..records import Row
from ..scenario import Scenario, TaskPair
from .application import WorkstationApplication, WorkstationSession, serve
from .nodes import Node, Point
from .workstation import Workstation

if TYPE_CHECKING:
    from PIL.Image import Image
    from playwright.sync_api import Locator, Page


class Hands(Protocol):
    """Turns what a route wants of a control into input."""

    def click(self, node: Node) -> None: ...
    def fill(self, node: Node, text: str, *, enter: bool) -> None: ...
    def choose(self, node: Node, option: Node) -> None: ...
    def trace(self, node: Node, points: Sequence[Point]) -> None: ...
    def type(self, text: str) -> None: ...


class BrowserHands:
    """Works controls with the mouse and the keyboard."""

    def __init__(self, controls: Controls, session: WorkstationSession) -> None:
        self._controls, self._session = controls, session

    def _locator(self, node: Node, page: Page) -> Locator:
        return page.locator(f'[data-n="{self._session.controls.index(node)}"]')

    def click(self, node: Node, count: int = 1) -> None:
        self._controls.click(functools.partial(self._locator, node), count)

    def fill(self, node: Node, text: str, *, enter: bool) -> None:
        has_text = self._controls.read(lambda page: self._locator(node, page).input_value())
        self.click(node, 3 if has_text else 1)
        if has_text and not text:
            self._controls.call("press_key", key="Backspace")
        self.type(text + "\n" * enter)

    def choose(self, node: Node, option: Node) -> None:
        self.click(node)
        self.click(option)

    def trace(self, node: Node, points: Sequence[Point]) -> None:
        self._controls.aim(functools.partial(self._locator, node))
        box = self._controls.read(lambda page: self._locator(node, page).bounding_box())
        assert box
        (x, y), *others = [(round(box["x"] + x), round(box["y"] + y)) for x, y in points]
        end = {"to_x": others[0][0], "to_y": others[0][1]} if others else {}
        self._controls.call("drag" if others else "click", x=x, y=y, **end)

    def type(self, text: str) -> None:
        if text:
            self._controls.call("type_text", text=text)


class Pilot:
    """Sees what the page shows, or the dialog in front if one is open. It has no way to the records."""

    def __init__(self, hands: Hands, session: WorkstationSession) -> None:
        self._hands, self._session = hands, session

    # Reading

    @property
    def _front(self) -> Node:
        page = self._session.page
        return next((node for node in page.walk() if node.has_class("backdrop")), page)

    @property
    def dialog(self) -> str | None:
        """The title of the dialog that is open."""
        return next((node.name for node in self._front.walk() if node.has_class("dialog")), None)

    def has(self, *texts: str) -> bool:
        """Return whether the page shows any of these texts, in any letter case."""
        shown = self._front.text.casefold()
        return any(text.casefold() in shown for text in texts)

    def text(self, name: str | None = None) -> str:
        """Return the text of the page, or of the named panel, field or labelled value."""
        return (self._front if name is None else self.node(name)).text

    def number(self, name: str) -> float:
        return number(self.text(name))

    def rows(self, name: str) -> list[dict[str, str]]:
        """Return the text of a table's cells, by heading."""
        lines = [
            [cell.text for cell in row.children if isinstance(cell, Node)]
            for row in self.node(name, "table").walk()
            if row.tag == "tr"
        ]
        return [dict(zip(lines[0], cells, strict=False)) for cells in lines[1:]]

    def points(self, name: str) -> list[Point]:
        """Return the pixels that a trace passes through."""
        pairs = (pair.split(",") for pair in str(self.node(name, "polyline").attributes["points"]).split())
        return [(float(x), float(y)) for x, y in pairs]

    def picture(self, name: str) -> Image:
        from PIL import Image

        address = str(self.node(name, "image").attributes["href"])
        return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))

    def node(self, name: str, tag: str | None = None) -> Node:
        """Return the first element of this name."""
        for node in self._front.walk():
            if node.name == name and tag in (None, node.tag):
                return node
        raise RouteError(f"The page has nothing named {name!r}. It shows: {self.text()[:1500]}")

    # Acting

    def click(self, label: str, *near: str, first: bool = False) -> None:
        """Click the control with this text, or else one that has it within its text, such as a row.

        Of several, it is the one closest to all the texts `near`. With `first`, a tie goes to the topmost.
        """
        controls = [node for node in self._front.walk() if node.on_click]
        found = [node for node in controls if label in (node.name, node.text)]
        found = found or [node for node in controls if label in node.text]
        self._hands.click(self._closest(found, label, near, first))

    def fill(self, label: str, value: object, *near: str, enter: bool = False) -> None:
        """Replace what a text field holds."""
        found = [node for node in self._front.walk() if node.name == label and node.tag in ("input", "textarea")]
        text = f"{value:.10g}" if isinstance(value, float) else str(value)
        self._hands.fill(self._closest(found, label, near), text, enter=enter)

    def choose(self, label: str, option: str, *near: str) -> None:
        """Choose in a drop-down list or a group of radio buttons, by the option's text or a part of it."""
        groups = [n for n in self._front.walk() if n.name == label and (n.tag == "select" or n.has_class("radios"))]
        group = self._closest(groups, label, near)
        options = [node for node in group.children if isinstance(node, Node)]
        found = [n for n in options if n.text == option] or [n for n in options if option in n.text]
        chosen = self._closest(found, f"{label}: {option}", ())
        if group.tag == "select" and not chosen.attributes["selected"]:
            self._hands.choose(group, chosen)
        elif group.tag != "select" and not chosen.has_class("on"):
            self._hands.click(chosen)

    def tick(self, label: str, on: bool = True) -> None:
        if (box := self.node(label, "button")).has_class("on") != on:
            self._hands.click(box)

    def point(self, name: str, at: Point) -> None:
        """Click at a pixel of a drawing."""
        self._hands.trace(self.node(name, "svg"), [at])

    def drag(self, name: str, start: Point, end: Point) -> None:
        self._hands.trace(self.node(name, "svg"), [start, end])

    def type(self, text: str) -> None:
        """Press keys while no field has the focus, as on a keypad."""
        self._hands.type(text)

    def override_alerts(self) -> None:
        while any(node.on_click and node.text == "Override" for node in self._front.walk()):
            self.click("Override")

    def send_message(self, to: str, text: str, *, urgent: bool = False, label: str = "Message") -> None:
        self.click(label)
        self.choose("To", to)
        self.choose("Priority", "Urgent" if urgent else "Routine")
        self.fill("Text", text)
        self.click("Send")

    def _closest(self, found: Sequence[Node], label: str, near: Sequence[str], first: bool = False) -> Node:
        distances = {node: distance for node in found if (distance := _distance(node, near)) is not None}
        best = [node for node, distance in distances.items() if distance == min(distances.values())]
        if len(best) == 1 or (best and first):
            return best[0]
        raise RouteError(f"{len(best)} controls match {label!r} near {near}. The page shows: {self.text()[:1500]}")


def _ancestry(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.parent


def _distance(node: Node, near: Sequence[str]) -> int | None:
    """Return how many levels up the element is that has all these texts."""
    return next((up for up, each in enumerate(_ancestry(node)) if all(text in each.text for text in near)), None)


def number(text: str) -> float:
    """Return the one number in a text of the page."""
    if (found := number_in(text)) is None:
        raise RouteError(f"{text!r} is not one number.")
    return found


def named(patient: Row) -> tuple[str, str]:
    """Return what a request says of a patient, for `Plan.given`. `ui.click(*given["who"])` opens that row."""
    return patient.name, patient.dob


def workstation_scenario(kind: type[Workstation], role: str, pairs: Sequence[TaskPair[Any]]) -> Scenario:
    def pilot(controls: Controls, application: WorkstationApplication) -> Pilot:
        return Pilot(BrowserHands(controls, application.session), application.session)

    told = f"{role} Local policy is under the Policy button."
    return Scenario(told, pairs, functools.partial(serve, kind), pilot)
