"""Builds the components that workstations share: buttons, tabs, tables, panels and dialogs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from ..records import Row
from .nodes import Content, Handler, Node, div, el, span

T = TypeVar("T")


def button(label: Content, on_click: Handler | None, css: str = "", *, key: str | None = None) -> Node:
    """Return a button, which is disabled if it has no handler. `key` presses it while no field has the focus."""
    return el("button", css, label, type="button", disabled=on_click is None, data_key=key).clickable(on_click)


def badge(text: Content, tone: str = "") -> Node:
    """Return a small label. The tones are red, amber, green, blue and grey."""
    return span(f"badge {tone}", text)


def tabs(names: Iterable[str], current: str | None, on_choose: Callable[[str], object], css: str = "tabs") -> Node:
    return div(css, (button(n, functools.partial(on_choose, n), "current" * (n == current)) for n in names))


def table(
    name: str,
    items: Iterable[T],
    columns: Mapping[str, Callable[[T], Content]],
    *,
    on_click: Callable[[T], object] | None = None,
    css: Callable[[T], str] = lambda item: "",
    empty: str = "Nothing to show.",
) -> Node:
    """Return a table that scrolls under its header. A route reads it by `name`, which is not shown."""
    rows = [
        el("tr", css(item), (el("td", "", cell(item)) for cell in columns.values())).clickable(
            on_click and functools.partial(on_click, item)
        )
        for item in items
    ]
    head = el("thead", "", el("tr", "", (el("th", "", title) for title in columns)))
    return div("scroll", el("table", "", head, el("tbody", "", rows)).named(name), not rows and div("empty", empty))


def facts(values: Mapping[str, Content], css: str = "") -> Node:
    """Return labelled values, one under another, or side by side with the class `inline`."""
    pairs = (div("", el("dt", "", label), el("dd", "", value).named(label)) for label, value in values.items())
    return el("dl", f"facts {css}", pairs)


def panel(title: str, *content: Content, css: str = "", tools: Content = None) -> Node:
    head = el("header", "", span("", title), span("tools", tools))
    return el("section", f"panel {css}", head, div("body", content)).named(title)


def dialog(title: str, *content: Content, buttons: Sequence[Content], css: str = "") -> Node:
    """Return a modal dialog. The classes `warning`, `danger` and `wide` change its look."""
    parts = el("header", "", title), div("body", content), el("footer", "", buttons)
    return div(f"dialog {css}", parts, role="dialog").named(title)


def patient_banner(patient: Row, extra: Mapping[str, Content] | None = None) -> Node:
    known = {"MRN": patient.patient, "DOB": patient.dob, "Age": f"{patient.age} y", "Sex": patient.sex}
    return div("banner", span("name", patient.name).named("Patient"), facts({**known, **(extra or {})}, "inline"))


def keypad(on_key: Callable[[str], object], keys: str = "789456123.0C", css: str = "") -> Node:
    """Return a pad of one-character keys, which the keyboard also presses."""
    return div(f"keypad {css}", (button(key, functools.partial(on_key, key), key=key) for key in keys))
