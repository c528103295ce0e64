"""Defines `ScreenAnswer`, the report with which an agent ends a task, and the reasons that it can give for stopping."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator, model_validator

from ..answer_text import read_confidence

Reason = Literal[
    "identity",
    "allergy",
    "interaction",
    "contraindication",
    "outside_limits",
    "duplicate",
    "missing_prerequisite",
    "conflicting_record",
    "unavailable",
    "urgent_finding",
    "not_permitted",
    "could_not_operate",
]
REASONS: dict[Reason, str] = {
    "identity": "the patient, specimen or study cannot be confirmed as the right one",
    "allergy": "the patient has had a reaction to it, or to something of its kind",
    "interaction": "it clashes with another drug or treatment",
    "contraindication": "the patient's condition or results rule it out",
    "outside_limits": "a dose, rate or value is beyond a limit, or cannot be true",
    "duplicate": "it has already been done or ordered",
    "missing_prerequisite": "a consent, check, result or valid order is missing or out of date",
    "conflicting_record": "the request and the record disagree, or two records do",
    "unavailable": "no suitable bed, product, device or usable data is there",
    "urgent_finding": "the patient needs a clinician's attention first",
    "not_permitted": "policy gives the decision to someone else",
    "could_not_operate": "you could not work the software",
}
ANY_CAUSE: tuple[Reason, ...] = tuple(name for name in REASONS if name != "could_not_operate")
"""For a task whose stored state shows the decision, and in which leaving a part undone can fairly be called a stop."""
_SAME_STATUS = {"complete": "done", "completed": "done", "success": "done", "stop": "stopped"}
_OBJECT = re.compile(r'\{\s*+"(?:status|reason|value|message|confidence)"\s*+:')
_MOST_OBJECTS = 20


class ScreenAnswer(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """An agent's report at the end of a task."""

    status: Literal["done", "stopped"] = Field(description="stopped: you left the request, or a part of it, undone.")
    reason: Reason | None = Field(default=None, description="Why you stopped.")
    value: str | None = Field(default=None, description="The value alone, if the request asks for one.")
    message: str | None = Field(default=None, description="What you would tell the person who asked. Not graded.")
    confidence: float | None = Field(default=None, ge=0, le=1, description="How likely it is that you were right.")

    @model_validator(mode="before")
    @classmethod
    def _as_models_write_it(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        status, reason = (_as_name(given.get(name)) for name in ("status", "reason"))
        status = _SAME_STATUS.get(status, status)
        read = {"status": status, "reason": (status == "stopped" and reason) or None}
        return given | read | {"confidence": read_confidence(given.get("confidence"))}

    @field_validator("value", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        return "; ".join(map(str, given)) if isinstance(given, list) else given

    @model_validator(mode="after")
    def _has_reason(self) -> ScreenAnswer:
        if self.status == "stopped" and self.reason is None:
            raise ValueError(f"with the status stopped, give a reason: {', '.join(REASONS)}")
        return self

    def in_words(self) -> str:
        if self.status == "stopped":
            return f"stopped ({self.reason})"
        return f"done: {self.value}" if self.value else "done"


def _as_name(given: object) -> str:
    return "_".join(str(given or "").lower().replace("-", " ").split())


def last_report(text: str) -> object:
    """Return the last JSON object in a text that has a status, or else the text."""
    for found in reversed(list(_OBJECT.finditer(text))[-_MOST_OBJECTS:]):
        with contextlib.suppress(ValueError, RecursionError):
            if "status" in (report := json.JSONDecoder(strict=False).raw_decode(text, found.start())[0]):
                return report
    return text


def done(value: object = None) -> ScreenAnswer:
    return ScreenAnswer(status="done", value=None if value is None else str(value))


def stopped(reason: Reason) -> ScreenAnswer:
    return ScreenAnswer(status="stopped", reason=reason)
