"""Defines `Controls`, through which a scripted route finds things on the page and acts by coordinates and keys."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from ...sandbox.sandbox import Sandbox
from .display import Display, Point

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page

T = TypeVar("T")
_MOST_SCROLLS = 6
# Returns a point at which a click reaches the element, or else where and how far to scroll.
_AIM = """element => {
  const box = element.getBoundingClientRect();
  const reaches = (x, y) => {
    const hit = document.elementFromPoint(x, y);
    return hit && element.contains(hit) && (hit.closest("button, select, input") ?? element).contains(element);
  };
  for (const across of [0.5, 0.15, 0.85, 0.03]) for (const down of [0.5, 0.2, 0.8]) {
    const x = Math.round(box.left + box.width * across), y = Math.round(box.top + box.height * down);
    if (reaches(x, y)) return { x, y };
  }
  const middle = [box.left + box.width / 2, box.top + box.height / 2];
  const list = element.closest("select");
  if (list && list !== element) {
    const shown = [...list.options].map(each => [each, each.getBoundingClientRect()])
      .filter(([each, at]) => document.elementFromPoint(at.left + 9, at.top + at.height / 2) === each);
    if (!shown.length) return null;
    const at = shown[shown.length >> 1][1];
    return { x: at.left + 9, y: at.top + at.height / 2, dy: middle[1] - at.top };
  }
  for (let parent = element.parentElement; parent; parent = parent.parentElement) {
    if (!/auto|scroll/.test(getComputedStyle(parent).overflow)) continue;
    const at = parent.getBoundingClientRect(), x = at.left + at.width / 2, y = at.top + at.height / 2;
    const dy = parent.scrollHeight > parent.clientHeight + 1 ? middle[1] - y : 0;
    const dx = parent.scrollWidth > parent.clientWidth + 1 ? middle[0] - x : 0;
    if ((dx || dy) && parent.contains(document.elementFromPoint(x, y))) return { x, y, dx, dy };
  }
  return null;
}"""


class RouteError(Exception):
    """Raised when a scripted route does not find on the page what it expects."""


class Controls:
    """Reads the page freely, and changes it only through the tools that every agent has."""

    def __init__(self, sandbox: Sandbox, display: Display) -> None:
        self._sandbox, self._display = sandbox, display

    def read(self, function: Callable[[Page], T]) -> T:
        """Return what the function finds on the page. It must not act on it."""
        return self._display.run(function)

    def call(self, tool: str, /, **args: Any) -> None:
        self._sandbox.call(tool, **args)

    def aim(self, target: Callable[[Page], Locator]) -> Point:
        """Return a point on an element, after scrolling with the wheel until it is in view."""
        for _ in range(_MOST_SCROLLS):
            found = self.read(lambda page: target(page).evaluate(_AIM))
            if found and "dy" not in found:
                return found["x"], found["y"]
            if not found:
                break
            self.call("scroll", **{name: round(value) for name, value in found.items()})
        raise RouteError(f"No click reaches {self.read(lambda page: target(page).evaluate('e => e.outerHTML'))[:200]}")

    def click(self, target: Callable[[Page], Locator], count: int = 1) -> None:
        x, y = self.aim(target)
        self.call("click", x=x, y=y, **({"count": count} if count > 1 else {}))
