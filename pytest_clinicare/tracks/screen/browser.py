"""Defines `Browser`, one Chromium for a process, and opens pages in it that can reach one application alone."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import shutil
import socket
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from ..._errors import SetupError
from .task import HEIGHT, WIDTH

if TYPE_CHECKING:
    from playwright.sync_api import Browser as Chromium
    from playwright.sync_api import Page

T = TypeVar("T")
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_OLDEST = 135
"""The first version in which a drop-down list is part of the page, so that a click can choose from it."""
_ADVICE = (
    "Install one with: sudo apt-get install chromium-headless-shell (Debian), or: playwright install --only-shell"
    " chromium. Or name yours with --clinicare-browser=PATH."
)
FLAGS = (
    "--disable-gpu",
    "--font-render-hinting=none",
    "--disable-lcd-text",
    "--force-color-profile=srgb",
    "--disable-partial-raster",
    "--disable-smooth-scrolling",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
PAGE_SCRIPT = """{
const sheet = new CSSStyleSheet();
sheet.replaceSync("select, ::picker(select) { appearance: base-select !important } * { caret-animation: manual }");
document.adoptedStyleSheets = [sheet];
// Chromium has one clipboard for all its pages, so each page gets its own.
let clipboard = "";
for (const kind of ["copy", "cut", "paste"]) addEventListener(kind, event => {
  event.preventDefault();
  event.stopImmediatePropagation();
  if (kind === "paste") return document.execCommand("insertText", false, clipboard);
  clipboard = String(getSelection()) || clipboard;
  if (kind === "cut" && String(getSelection())) document.execCommand("delete");
}, true);
}"""


@functools.cache
def find_browser(given: str | None) -> str | None:
    """Return the path of Chromium, or None for the one that Playwright installed. Raise if there is none to use."""
    if given and not shutil.which(given):
        raise SetupError(f"--clinicare-browser names {given}, which is not a program.")
    if (program := next(filter(None, map(shutil.which, [given] if given else _PROGRAMS)), None)) is None:
        with contextlib.closing(Browser(None)) as browser:
            browser.start()
        return None
    printed = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
    if not (version := re.search(r"(\d+)\.\d+\.\d+", printed)) or int(version[1]) < _OLDEST:
        raise SetupError(f"The screen track needs Chromium {_OLDEST} or later, which {program} is not. {_ADVICE}")
    return program


class Browser:
    """Playwright works only on the thread that started it, so every use of a page goes through `run`."""

    def __init__(self, program: str | None) -> None:
        self._program = program
        self._thread = ThreadPoolExecutor(1, "clinicare-browser")
        self._stack = contextlib.ExitStack()
        self._chromium: Chromium | None = None
        # A port that is bound and not listening refuses every connection. It is the proxy for all other addresses.
        self._dead_end = socket.socket()
        self._dead_end.bind(("127.0.0.1", 0))

    def run(self, function: Callable[[], T]) -> T:
        return self._thread.submit(function).result()

    def start(self) -> None:
        self.run(self._running)

    def close(self) -> None:
        self.run(self._stack.close)
        self._thread.shutdown()
        self._dead_end.close()

    def _running(self) -> Chromium:
        """Return the browser, and start it if it has not started or has crashed."""
        from playwright.sync_api import Error, sync_playwright

        if self._chromium is None or not self._chromium.is_connected():
            self._stack.close()
            playwright = self._stack.enter_context(sync_playwright())
            # The browser has no use for the keys that the environment holds for an agent.
            own = ("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "SYSTEMROOT")
            try:
                self._chromium = playwright.chromium.launch(
                    executable_path=self._program,
                    args=FLAGS,
                    ignore_default_args=["--hide-scrollbars"],
                    env={name: os.environ[name] for name in own if name in os.environ},
                    handle_sigint=False,
                )
            except Error as error:
                cause = error.message.partition("\n")[0]
                raise SetupError(f"The screen track needs Chromium, and none started ({cause}). {_ADVICE}") from None
            self._stack.callback(_close_quietly, self._chromium)
        return self._chromium

    def new_page(self, url: str) -> Page:
        """Return an empty page with storage of its own, which can reach only the host and port of `url`.

        Call it through `run`.
        """
        context = self._running().new_context(
            viewport={"width": WIDTH, "height": HEIGHT},
            device_scale_factor=1,
            locale="en-US",
            timezone_id="UTC",
            reduced_motion="reduce",
            service_workers="block",
            accept_downloads=False,
            proxy={
                "server": f"http://127.0.0.1:{self._dead_end.getsockname()[1]}",
                "bypass": f"<-loopback>,{urlsplit(url).netloc}",
            },
        )
        context.set_default_timeout(120_000)
        context.add_init_script(PAGE_SCRIPT)
        page = context.new_page()
        context.on("page", _close_quietly)
        return page


def _close_quietly(opened: Chromium | Page) -> None:
    # After Ctrl-C, the driver has had the signal too, and is gone.
    with contextlib.suppress(Exception):
        opened.close()
