"""Connects the controller with each xdist worker, to stop the run and to pass early results and stored traces."""

from __future__ import annotations

import contextlib
import queue
import threading
from collections.abc import Callable, Sequence
from typing import Any

import pytest

Answerer = Callable[[str, Any], Any]
"""Takes a request's kind and its content, and returns the reply."""
_KEY = "clinicare_channel"
_CHANNELS: pytest.StashKey[dict[Any, Any]] = pytest.StashKey()


def connect(config: pytest.Config, node: Any, answer: Answerer) -> None:
    """Open a channel to a new worker. `answer` is called on another thread."""
    channel = node.workerinput[_KEY] = config.stash.setdefault(_CHANNELS, {})[node] = node.gateway.newchannel()

    def receive(request: tuple[str, Any]) -> None:
        reply = None
        try:
            reply = answer(*request)
        finally:
            _send(channel, "reply", reply)

    channel.setcallback(receive)


def announce_tests(config: pytest.Config, node: Any, indices: Sequence[int]) -> None:
    """Tell a worker which tests it is about to be given."""
    _send(config.stash[_CHANNELS][node], "tests", list(indices))


def count_workers(config: pytest.Config) -> int:
    return len(config.stash.get(_CHANNELS, {})) or 1


def stop_workers(config: pytest.Config, why: str) -> None:
    """Stop the run after the cases that are under way. Left to xdist, each worker would first run its whole queue."""
    for name in ("session", "dsession"):
        if loop := config.pluginmanager.get_plugin(name):
            loop.shouldstop = loop.shouldstop or why
    for channel in list(config.stash.get(_CHANNELS, {}).values()):
        _send(channel, "stop", why)


def cancel_workers(config: pytest.Config, why: str) -> None:
    """Make each worker stop as it does for its own --maxfail, which gives up the cases that it began early."""
    for channel in list(config.stash.get(_CHANNELS, {}).values()):
        _send(channel, "cancel", why)


def _send(channel: Any, kind: str, content: object) -> None:
    with contextlib.suppress(OSError):  # The other end has gone.
        channel.send((kind, content))


class ControllerLink:
    """The worker's end of the channel. In a serial run, it calls the controller directly."""

    def __init__(self, session: pytest.Session, answer_here: Answerer) -> None:
        self._session, self._answer_here = session, answer_here
        self._channel = getattr(session.config, "workerinput", {}).pop(_KEY, None)
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._asking = threading.Lock()
        self._is_closed = False
        self.tests: list[pytest.Item] = [] if self._channel else session.items
        """The tests that this process is to run, in order."""
        if self._channel:
            self._channel.setcallback(self._receive, endmarker=("closed", None))

    def _receive(self, message: tuple[str, Any]) -> None:
        kind, content = message
        if kind == "tests":
            self.tests.extend(self._session.items[index] for index in content)
        if kind == "cancel":
            self._session.shouldfail = content
        if kind in ("stop", "closed"):
            self._session.shouldstop = content or "the controller is gone"
        if kind in ("reply", "closed"):
            self._is_closed = kind == "closed"
            self._replies.put(content)

    def ask(self, kind: str, content: object) -> Any:
        """Send the controller a request, and wait for its reply."""
        if not self._channel:
            return self._answer_here(kind, content)
        with self._asking:
            _send(self._channel, kind, content)
            return None if self._is_closed else self._replies.get()
