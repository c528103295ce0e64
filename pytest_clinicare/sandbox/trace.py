"""Defines `Call`, the record of one tool call, and its form in a trace file."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field, fields
from typing import Any

from pydantic_core import from_json, to_json

IMAGES = "images"
"""The key under which a result lists its images."""


@dataclass
class Call:
    """One logged tool call."""

    id: str
    """The id by which an answer cites the call, such as `call:3`."""
    tool: str
    args: dict[str, Any]
    error: str | None = None
    started: float | None = None
    """When the call began, in seconds since 1970."""
    seconds: float = 0.0
    parent: str | None = None
    """The call that made this one, such as that of `run_python`."""
    tables: list[str] = field(default_factory=list)
    """The tables that the call read."""
    refs: list[str] = field(default_factory=list)
    """The refs that its result held."""
    truncated: bool = False
    other_patient: bool = False
    result_json: bytes | None = None
    """The result as JSON text, which the agent cannot change and which goes into the trace without being parsed."""

    @functools.cached_property
    def result(self) -> dict[str, Any]:
        """Return what the tool returned, which is empty if the call failed."""
        result: dict[str, Any] = from_json(self.result_json) if self.result_json else {}
        return result

    @property
    def rows(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = self.result.get("rows", [])
        return rows

    @property
    def images(self) -> list[str]:
        """Return the names of the attachments that the reply showed."""
        names: list[str] = self.result.get(IMAGES, [])
        return names

    def dump(self) -> bytes:
        return with_member({name: getattr(self, name) for name in _PLAIN}, "result", self.result_json or b"null")

    @classmethod
    def load(cls, data: dict[str, Any]) -> Call:
        return cls(**{name: data[name] for name in _PLAIN}, result_json=data["result"] and encode(data["result"]))


_PLAIN = [each.name for each in fields(Call) if each.name != "result_json"]


def encode(data: Any) -> bytes:
    return to_json(data, inf_nan_mode="strings", fallback=str)


def with_member(data: dict[str, Any], name: str, encoded: bytes) -> bytes:
    """Return the JSON of an object with one more member, whose value is already encoded."""
    return b'%s,"%s":%s}' % (encode(data)[:-1], name.encode(), encoded)
