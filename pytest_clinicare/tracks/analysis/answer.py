"""Reads the program from what an agent returned: an object, JSON, a fenced block or plain source."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any

from markdown_it import MarkdownIt
from pydantic import BaseModel, Field

from ..._errors import NoAnswer
from ..answer_text import read_confidence

_FENCE = re.compile(r"^[ \t]*+(?:```|~~~)", re.MULTILINE)
_SOURCE = re.compile(r"""^(?:import \w|from [\w.]++ import |r?\"\"\"|r?''')""", re.MULTILINE)
_OBJECT = re.compile(r'\{\s*+"(?:program|confidence)"\s*+:')
_MOST_OBJECTS = 20


class AnalysisAnswer(BaseModel, frozen=True):
    program: str = Field(description="The whole source of the Python script.")
    confidence: float | None = Field(None, description="From 0 to 1: how likely it is that every result is right.")


def read_answer(returned: Any) -> AnalysisAnswer:
    found = _from_text(returned) if isinstance(returned, str) else returned
    if not isinstance(found, dict) or not isinstance(program := found.get("program"), str) or not program.strip():
        raise NoAnswer('The answer has no program. Give {"program": "..."}, with the whole source of the script.')
    if _FENCE.match(program.lstrip("\r\n")):
        program = _last_block(program) or program
    return AnalysisAnswer(program=program, confidence=read_confidence(found.get("confidence")))


def _from_text(text: str) -> object:
    objects, fence, source = list(_OBJECT.finditer(text)), _FENCE.search(text), _SOURCE.search(text)
    if source and all(source.start() < other.start() for other in [*objects[:1], *filter(None, [fence])]):
        return {"program": text}
    # Models often leave the line breaks in a JSON string unescaped.
    decoder = json.JSONDecoder(strict=False)
    for start in [*(each.start() for each in reversed(objects[-_MOST_OBJECTS:])), len(text) - len(text.lstrip())]:
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(found := decoder.raw_decode(text, start)[0], dict) and "program" in found:
                return found
    return {"program": _last_block(text)}


def _last_block(text: str) -> str | None:
    """Return the last fenced block of Python or, with none, the longest block that names no language."""
    blocks = [token for token in MarkdownIt().disable("inline").parse(text) if token.type == "fence"]
    python = [block.content for block in blocks if block.info.strip().lower().startswith("py")]
    untagged = [block.content for block in blocks if not block.info.strip()]
    return python[-1] if python else max(untagged, key=len, default=None)
