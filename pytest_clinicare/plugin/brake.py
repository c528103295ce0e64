"""Stops a run at once. Left to xdist, each worker would first run, and pay for, every case in its queue."""

from __future__ import annotations

import contextlib
from typing import Any

import pytest

_KEY = "clinicare_brake"
_CHANNELS: pytest.StashKey[list[Any]] = pytest.StashKey()


def fit(config: pytest.Config, node: Any) -> None:
    """On the controller, for each worker."""
    node.workerinput[_KEY] = channel = node.gateway.newchannel()
    config.stash.setdefault(_CHANNELS, []).append(channel)


def listen(session: pytest.Session) -> None:
    """On a worker. It also stops when the channel closes, since nobody would keep its results."""
    if channel := getattr(session.config, "workerinput", {}).pop(_KEY, None):
        channel.setcallback(lambda why: setattr(session, "shouldstop", why), endmarker="the controller is gone")


def pull(config: pytest.Config, why: str) -> None:
    """Cases that are under way finish, and are kept."""
    for name in ("session", "dsession"):
        if loop := config.pluginmanager.get_plugin(name):
            loop.shouldstop = loop.shouldstop or why
    for channel in config.stash.get(_CHANNELS, []):
        with contextlib.suppress(OSError):
            channel.send(why)
