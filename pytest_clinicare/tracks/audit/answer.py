"""Defines the audit track's `Answer`, and reads one from what an agent returned."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError, ValidationInfo, field_validator, model_validator

from ..._errors import NoAnswer
from ..._text import clip, plain
from ...sandbox.answer_format import AnswerFormat
from ...sandbox.toolbox import COMMIT
from ..answer_text import as_json, fenced_json, read_confidence, report_confidence
from . import markdown_findings
from .form import Field, words
from .verdicts import LABELS, Verdict, has_verdict_line, read_verdict, report_verdict

_ALREADY_PLAIN = object()


class _Lenient(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _as_json(cls, data: Any, info: ValidationInfo) -> Any:
        """Turn dates, enums and broken Unicode into plain JSON, and give a null field its default."""
        if isinstance(data, Mapping):
            fields = data if info.context is _ALREADY_PLAIN else plain(data)
            return {key: value for key, value in fields.items() if value is not None or key == "value"}
        return data


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class Finding(_Lenient):
    """One field of the task's form, filled in.

    `value` is None for something that was looked for and is absent. For a keyed field it is a list of
    `{"key": ..., "value": ..., "evidence": [...]}`, or a dict from key to value.
    """

    name: str
    value: Any
    evidence: list[str | dict[str, Any]] = []
    """Row refs, call ids, and `{"ref": ..., "quote": ...}` for a note."""
    dismissed: list[str | dict[str, Any]] = []
    """Sources that were seen and set aside, such as the order for a dose. They are neither support nor a fault."""

    _listed = field_validator("evidence", "dismissed", mode="before")(lambda value: evidence_list(value))


def evidence_list(evidence: Any) -> list[str | dict[str, Any]]:
    return [item if isinstance(item, dict) else str(item) for item in _as_list(evidence) if item is not None]


class Answer(_Lenient):
    """A verdict, and the evidence for it."""

    verdict: Verdict
    confidence: float | None = None
    """The agent's confidence in its verdict, from 0 to 1."""
    findings: list[Finding] = []
    citations: list[str] = []
    """Spans of policy, such as `nep-231.md L12-L18`."""
    rationale: str = ""
    """The agent's reasoning, which is kept in the trace. Only its refs and policy spans are checked."""

    _listed = field_validator("citations", mode="before")(_as_list)

    @field_validator("verdict", mode="before")
    @classmethod
    def _read_verdict(cls, value: Any) -> Verdict:
        if isinstance(value, str) and (verdict := read_verdict(value)):
            return verdict
        raise ValueError(f"must be one of {', '.join(LABELS)}, not {clip(repr(value), 60)}")

    _confidence = field_validator("confidence", mode="before")(lambda value: read_confidence(value))


def read_answer(data: Any, form: Iterable[Field] = ()) -> Answer:
    """Return the answer in a dict, its JSON or a Markdown report, or raise `NoAnswer`."""
    if not isinstance(data, str | dict):
        raise NoAnswer(f"The agent returned {clip(repr(data), 100)}: not an Answer, a dict or a Markdown report.")
    try:
        fields = plain(_read_text(data, form)) if isinstance(data, str) else data
        return Answer.model_validate(fields, context=_ALREADY_PLAIN)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3]]
        raise NoAnswer("The answer is malformed. " + "; ".join(faults).replace("Value error, ", "")) from None


def _read_text(text: str, form: Iterable[Field]) -> Any:
    text = text.removeprefix("\ufeff")
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            raise NoAnswer(f"The answer looks like JSON and does not parse: {error}") from None
    bare = text.strip().strip(".").lower().replace(" ", "_")
    verdict = bare if bare in LABELS else report_verdict(text)
    in_fence = _fenced_answer(text)
    if in_fence is not None and verdict is None and not has_verdict_line(text):
        return in_fence
    if verdict is None:
        raise NoAnswer(f"The report has no line such as '## Answer: Yes' with one verdict: {clip(text, 200)!r}")
    return {
        "verdict": verdict,
        "confidence": report_confidence(text),
        "findings": markdown_findings.read_findings(text, form),
        "citations": re.findall(r"(?i)\[policy:([^\]]{1,500})\]", text),
        "rationale": text,
    } | {name: value for name, value in (in_fence or {}).items() if name in ("findings", "citations", "confidence")}


def _fenced_answer(text: str) -> dict[str, Any] | None:
    """Return the answer's object from a code fence, where a model that follows the prompt literally puts it."""
    for data in fenced_json(text):
        if isinstance(data, dict) and ("verdict" in data or "findings" in data):
            return data
    return None


def answer_format(form: tuple[Field, ...], *, shows_form: bool = True) -> AnswerFormat:
    """Return the format of `submit_answer`. Unless it `shows_form`, its schema names no finding."""

    def too_early(answer: object) -> str | None:
        # A model that skipped the commit makes up names. A script that knows the form, or gives none, is graded.
        given = {words(finding.name) for finding in read_answer(as_json(answer), form).findings}
        is_guess = given and not shows_form and given.isdisjoint(words(field.name) for field in form)
        return f"Call {COMMIT} first: its reply is the form of findings." if is_guess else None

    def problem(answer: object) -> str | None:
        try:
            read_answer(as_json(answer), form)
        except NoAnswer as error:
            return str(error)
        return None

    quote = {"type": "object", "properties": {"ref": {"type": "string"}, "quote": {"type": "string"}}}
    evidence = {"type": "array", "items": {"anyOf": [{"type": "string"}, quote]}}
    scalars = [{"type": kind} for kind in ("string", "number", "boolean", "null")]
    entry = {"key": {"anyOf": scalars[:2]}, "value": {"anyOf": scalars}, "evidence": evidence}
    entry |= {"dismissed": evidence}
    keyed = {"type": "array", "items": {"type": "object", "properties": entry, "required": ["key", "value"]}}
    finding = {
        "name": {"type": "string"} | ({"enum": [field.name for field in form]} if shows_form else {}),
        "value": {
            "anyOf": [*scalars, keyed],
            "description": "As the form says; null for something that was searched for and is absent.",
        },
        "evidence": evidence,
        "dismissed": evidence,
    }
    properties = {
        "verdict": {"type": "string", "enum": list(LABELS)},
        "confidence": {"type": "number", "description": "From 0 to 1."},
        "findings": {
            "type": "array",
            "items": {"type": "object", "properties": finding, "required": ["name", "value"]},
        },
        "citations": {"type": "array", "items": {"type": "string"}, "description": "Such as example.md L12-L18."},
        "rationale": {"type": "string"},
    }
    schema = {"type": "object", "properties": properties, "required": ["verdict"]}
    return AnswerFormat(schema, problem, markdown_findings.FORMAT, too_early)
