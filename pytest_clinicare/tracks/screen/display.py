"""Defines `Display`: one case's page in the browser, which takes mouse and keyboard input and gives screenshots."""

from __future__ import annotations

import base64
import contextlib
import io
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar

from .browser import Browser
from .scenario import Application
from .task import HEIGHT, WIDTH

if TYPE_CHECKING:
    from playwright.sync_api import CDPSession, Page

T = TypeVar("T")
Button = Literal["left", "right", "middle"]
Point = tuple[float, float]
Step = Callable[["Page"], object]
_DRAG_STEPS = 4
_TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done())))"


class Display:
    """The page is loaded when it is first used, so a case that a person works needs no Chromium."""

    def __init__(self, browser: Callable[[], Browser], application: Application) -> None:
        self.application = application
        self._browser = browser
        self._page: Page | None = None
        self._devtools: CDPSession | None = None
        self._is_used = self._is_closed = False
        self.seconds_queued = 0.0
        """How long its actions have waited for those of other cases."""

    def run(self, function: Callable[[Page], T]) -> T:
        """Call the function with the page, on the browser's thread."""
        self._is_used, browser, asked = True, self._browser(), time.monotonic()

        def call() -> T:
            self.seconds_queued += time.monotonic() - asked
            return function(self._loaded())

        return browser.run(call)

    def act(self, steps: Sequence[Step], *, screenshot: bool) -> bytes | None:
        """Carry out an action, wait for the application, and return a PNG of the screen if it is asked for.

        Between its steps, other cases get their turn, and a case that has ended stops.
        """
        for step in steps[:-1]:
            self.run(step)

        def carry_out(page: Page) -> bytes | None:
            for step in steps[-1:]:
                step(page)
            self.application.settle(page)
            self.application.check()
            if not screenshot:
                return None
            # Playwright's own screenshot runs scripts in every frame before and after, which costs as much again.
            self._devtools = self._devtools or page.context.new_cdp_session(page)
            return base64.b64decode(self._devtools.send("Page.captureScreenshot", {"format": "png"})["data"])

        return self.run(carry_out)

    def cancel(self) -> None:
        """Refuse any further step."""
        self._is_closed = True

    def close(self) -> None:
        """Close the page, after any step that is under way."""
        self.cancel()
        if self._is_used:
            self._browser().run(self._close_page)

    def _close_page(self) -> None:
        page, self._page = self._page, None
        if page:
            with contextlib.suppress(Exception):  # The browser may have crashed or been interrupted.
                page.context.close()

    def _loaded(self) -> Page:
        if self._is_closed:
            raise RuntimeError("The case is over.")
        if self._page is None:
            self._page = self._browser().new_page(self.application.url)
            self.application.load(self._page)
        return self._page


@contextlib.contextmanager
def holding(page: Page, keys: Sequence[str]) -> Iterator[None]:
    for key in keys:
        page.keyboard.down(key)
    yield
    for key in reversed(keys):
        page.keyboard.up(key)


def drag(page: Page, path: Sequence[Point]) -> None:
    page.mouse.move(*path[0])
    page.mouse.down()
    for point in path[1:]:
        page.mouse.move(*point, steps=_DRAG_STEPS if len(path) == 2 else 1)
    page.mouse.up()


def scroll(page: Page, at: Point, dx: float, dy: float) -> None:
    page.mouse.move(*at)
    page.mouse.wheel(dx, dy)
    # A wheel event returns before the page has moved.
    page.evaluate(_TWO_FRAMES)


def enlarged(screenshot: bytes, region: tuple[int, int, int, int]) -> bytes:
    """Return a part of a screenshot, as large as fits on the screen."""
    from PIL import Image

    part, saved = Image.open(io.BytesIO(screenshot)).convert("RGB").crop(region), io.BytesIO()
    scale = min(WIDTH / part.width, HEIGHT / part.height)
    part.resize((round(part.width * scale), round(part.height * scale)), Image.Resampling.LANCZOS).save(saved, "PNG")
    return saved.getvalue()
