"""Defines `Form`: the fields of a page, and the values that have been entered in them and not yet stored."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence

from .nodes import Handler, Node, div, el, span
from .widgets import button

_NUMBER = re.compile(r"[-+]?(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?:\.\d{0,12})?|[-+]?\.\d{1,12}")


class Form(dict[str, str]):
    """Each field's value, by its label. A field that was never filled is empty text.

    A method's `label` is the key, and is shown beside the field, unless `caption` is given in its place.
    """

    def __missing__(self, label: str) -> str:
        return ""

    def number(self, label: str) -> float | None:
        """Return the field's value as a number, or None if it is anything else."""
        text = self[label].strip()
        return float(text.replace(",", "")) if _NUMBER.fullmatch(text) else None

    def ticked(self, labels: Sequence[str]) -> list[str]:
        return [label for label in labels if self[label]]

    def text(
        self, label: str, *, unit: str = "", size: int = 14, caption: str | None = None, on_enter: Handler | None = None
    ) -> Node:
        field = el("input", "", value=self[label], size=size, maxlength=200, autocomplete="off", spellcheck="false")
        field.on_enter = on_enter
        return self._labelled(field, label, caption, unit)

    def search(self, label: str = "Search", *, size: int = 22) -> Node:
        """Return a field for a filter, which applies when Enter or its button is pressed."""
        return div("row", self.text(label, size=size, on_enter=lambda: None), button("Find", lambda: None))

    def finds(self, *texts: object, label: str = "Search") -> bool:
        """Return whether each word in the search field is in one of the texts."""
        found = " ".join(map(str, texts)).casefold()
        return all(word in found for word in self[label].casefold().replace(",", " ").split())

    def area(self, label: str, *, lines: int = 3, caption: str | None = None) -> Node:
        field = el("textarea", "", self[label], rows=lines, maxlength=4000, spellcheck="false")
        return self._labelled(field, label, caption)

    def select(
        self,
        label: str,
        options: Sequence[str],
        *,
        caption: str | None = None,
        on_change: Callable[[str], object] | None = None,
    ) -> Node:
        """Return a drop-down list. It starts empty, unless the form has a value that is among the options."""
        if self[label] not in options:
            self.pop(label, None)
        listed = [*[""] * (not self[label]), *options]
        items = (el("option", "", each, value=each, selected=each == self[label]) for each in listed)
        node = self._labelled(field := el("select", "", items, value=self[label]), label, caption)

        def choose(value: str) -> None:
            if value in options and value != self[label]:
                self[label] = value
                if on_change:
                    on_change(value)

        field.on_input = choose
        return node

    def checkbox(self, label: str, *, caption: str | None = None) -> Node:
        """Return a box whose value is "yes" when it is ticked."""
        toggle = functools.partial(self.__setitem__, label, "" if self[label] else "yes")
        css = "check on" if self[label] else "check"
        return button(label if caption is None else caption, toggle, css).named(label)

    def radios(self, label: str, options: Sequence[str], *, caption: str | None = None, css: str = "") -> Node:
        """Return one choice among a few. The class `stacked` puts them one under another."""
        choices = (
            button(each, functools.partial(self.__setitem__, label, each), "radio" + " on" * (self[label] == each))
            for each in options
        )
        shown = label if caption is None else caption
        return div("field", shown and span("caption", shown), div(f"radios {css}", choices).named(label))

    def _labelled(self, field: Node, label: str, caption: str | None, unit: str = "") -> Node:
        field.name, field.on_input = label, functools.partial(self.__setitem__, label)
        shown = label if caption is None else caption
        return el("label", "field", shown and span("caption", shown), field, unit and span("unit", unit))
