"""Reads the program from what an agent returned: an object, JSON, a fenced block or plain source."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any

from pydantic import BaseModel, Field

from ..._errors import NoAnswer
from ..answer_text import fenced_json, read_confidence

_FENCED_CODE = re.compile(r"^[ \t]*(`{3,}+|~{3,}+)(?:python3?|py)[ \t\r]*+\n", re.MULTILINE | re.IGNORECASE)
_IMPORT = re.compile(r"^(?:import \w|from [\w.]+ import )", re.MULTILINE)


class AnalysisAnswer(BaseModel, frozen=True):
    program: str = Field(description="The whole source of the Python script.")
    confidence: float | None = Field(None, description="From 0 to 1: how likely it is that every result is right.")


def read_answer(returned: Any) -> AnalysisAnswer:
    found = _from_text(returned) if isinstance(returned, str) else returned
    if not isinstance(found, dict) or not isinstance(program := found.get("program"), str) or not program.strip():
        raise NoAnswer('The answer has no program. Give {"program": "..."}, with the whole source of the script.')
    if _FENCED_CODE.match(program.lstrip("\r\n")):
        program = _last_block(program) or program
    return AnalysisAnswer(program=program, confidence=read_confidence(found.get("confidence")))


def _from_text(text: str) -> object:
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text)
    for found in fenced_json(text):
        if isinstance(found, dict) and "program" in found:
            return found
    return {"program": _last_block(text) or (text if _IMPORT.search(text) else None)}


def _last_block(text: str) -> str | None:
    """Return the content of the last fenced block of Python."""
    if not (openings := list(_FENCED_CODE.finditer(text))):
        return None
    rest = text[openings[-1].end() :]
    return re.split(rf"(?m)^[ \t]*+{openings[-1][1]}[ \t\r]*$", rest, maxsplit=1)[0]
