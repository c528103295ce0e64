"""Defines `Node`, an element of a page with its handlers, and writes a tree of them as HTML."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import TypeAlias

Point = tuple[float, float]
Handler = Callable[[], object]
Content: TypeAlias = "Node | str | float | bool | Iterable[Content] | None"
"""None, False and empty text are left out, so that `condition and node` works."""
_VOID_TAGS = ("input", "img", "br", "hr")


@dataclass(eq=False)
class Node:
    tag: str
    attributes: dict[str, object]
    children: list[Node | str]
    name: str = ""
    """What a scripted route calls it, if not by its text. It is not sent to the browser."""
    on_click: Handler | None = None
    on_input: Callable[[str], object] | None = None
    on_enter: Handler | None = None
    on_point: Callable[[Point], object] | None = None
    on_drag: Callable[[Point, Point], object] | None = None
    """These two get pixels from the element's top left corner."""
    parent: Node | None = field(default=None, repr=False)

    def named(self, name: str) -> Node:
        self.name = name
        return self

    def clickable(self, handler: Handler | None) -> Node:
        self.on_click = handler
        return self

    def walk(self) -> Iterator[Node]:
        """Yield this node and all below it, in the order of the page."""
        yield self
        for child in self.children:
            if isinstance(child, Node):
                yield from child.walk()

    @property
    def text(self) -> str:
        """The text that it shows. A list shows only its chosen option, and a field its value."""
        if self.tag in ("input", "select"):
            return str(self.attributes.get("value", ""))
        return " ".join(filter(None, (each if isinstance(each, str) else each.text for each in self.children)))

    @property
    def is_control(self) -> bool:
        return self.tag == "option" or any((self.on_click, self.on_input, self.on_point, self.on_drag))

    def has_class(self, name: str) -> bool:
        return name in str(self.attributes.get("class", "")).split()


def _flat(content: Content) -> Iterator[Node | str]:
    if isinstance(content, Node):
        yield content
    elif isinstance(content, bool) or content is None or content == "":
        return
    elif isinstance(content, str | int | float):
        yield f"{content:.10g}" if isinstance(content, float) else str(content)
    else:
        for each in content:
            yield from _flat(each)


def el(tag: str, css: str = "", /, *content: Content, **attributes: object) -> Node:
    """Return an element with these classes. An underscore in an attribute's name becomes a dash."""
    own = {name.replace("_", "-"): value for name, value in attributes.items()}
    node = Node(tag, {"class": css} | own if css else own, list(_flat(content)))
    for child in node.children:
        if isinstance(child, Node):
            child.parent = node
    return node


def div(css: str = "", /, *content: Content, **attributes: object) -> Node:
    return el("div", css, *content, **attributes)


def span(css: str = "", /, *content: Content, **attributes: object) -> Node:
    return el("span", css, *content, **attributes)


def to_html(node: Node | str, controls: list[Node]) -> str:
    """Return the HTML, with all text escaped. Each control is added to the list, and carries its place in it."""
    if isinstance(node, str):
        return escape(node)
    attributes = dict(node.attributes)
    if node.is_control:
        kinds = [kind for kind in ("click", "input", "enter", "point", "drag") if getattr(node, f"on_{kind}")]
        attributes |= {"data-n": len(controls), "data-on": " ".join(kinds)}
        controls.append(node)
    written = "".join(
        f" {name}" if value is True else f' {name}="{escape(str(value))}"'
        for name, value in attributes.items()
        if value is not None and value is not False
    )
    if node.tag in _VOID_TAGS:
        return f"<{node.tag}{written}>"
    return f"<{node.tag}{written}>{''.join(to_html(child, controls) for child in node.children)}</{node.tag}>"
