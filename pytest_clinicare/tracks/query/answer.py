"""Reads an agent's answer to a query question: a value, a row, a list of rows, or an abstention."""

from __future__ import annotations

import contextlib
import json
import re
from dataclasses import dataclass
from typing import Any

from ..._errors import NoAnswer
from ..._text import clip, plain
from ...sandbox.answer_format import AnswerFormat
from ..answer_text import as_json, fenced_json, read_confidence, report_confidence, with_backtick_fences
from ..markdown_lines import read_lines
from . import values
from .question import Column, Form
from .values import Value

UNANSWERABLE = "unanswerable"
_MOST_ROWS = 5_000
_ABSTAINS = re.compile(
    r"\W*(unanswerable|(indeterminate\W+)?lack.of.data|insufficient data|cannot be answered)(?![a-z])", re.I
)
_TAGGED = re.compile(r"<final_answer>(.*?)</final_answer>", re.IGNORECASE | re.DOTALL)
_MARKER = re.compile(r"(?im)^([ \t#>*_`-]*)(?:final )?answer[*_` ]*(?::|$)[*_]*(.*)")
_OBJECT = re.compile(r'(?m)^`*(?=\{\s*"(?:answer|unanswerable|confidence|rationale)")')
_FENCE = re.compile(r"`*(?:json)?\s*(?=[\[{])")
_REPORT = f"""\
If you cannot call it, end with a line of this shape instead, with the answer as JSON, or the word {UNANSWERABLE}:

## Answer: ..."""


@dataclass(frozen=True)
class QueryAnswer:
    """An agent's answer to a question, as a table."""

    rows: list[list[Any]]
    """The cells as the agent wrote them. It is empty if the agent abstained."""
    values: list[list[Value]]
    """The same cells, each read as its column's type."""
    confidence: float | None
    rationale: str


def read_answer(data: Any, form: Form) -> QueryAnswer:
    fields = _read_report(data) if isinstance(data, str) else data
    names = {_name(column.name) for column in form.columns}
    if not isinstance(fields, dict) or not fields.keys() & {"answer", UNANSWERABLE, "verdict"}:
        if isinstance(fields, dict) and not names <= set(map(_name, fields)):
            raise NoAnswer(f'The object has no "answer": {clip(json.dumps(fields), 200)}')
        fields = {"answer": fields}
    if "answer" not in names:
        fields = _unwrapped(fields)
    abstains = str(fields.get(UNANSWERABLE)).lower() == "true" or _ABSTAINS.match(str(fields.get("verdict")))
    # A model that abstains often fills in the answer all the same, with "" or "N/A".
    is_blank = abstains and str(fields.get("answer")).strip().lower() in values.NULLS
    cells = [] if is_blank else _table(fields.get("answer"), form)
    rows = [_typed(row, form) for row in cells]
    if all(value is None for row in rows for value in row):
        cells, rows = [], []
    if cells and abstains:
        raise NoAnswer(f"Give an answer, or say that the question is {UNANSWERABLE}, and not both.")
    if "answer" not in fields and not abstains:
        raise NoAnswer(f'Give an "answer", or set "{UNANSWERABLE}" to true.')
    return QueryAnswer(cells, rows, read_confidence(fields.get("confidence")), str(fields.get("rationale") or ""))


def _name(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def _json(text: str) -> Any:
    """Return the JSON in a text, alone or in a code fence, or raise `ValueError`."""
    try:
        return plain(json.loads(text.strip().strip("`").removeprefix("json")))
    except RecursionError:
        raise ValueError from None


def _unwrapped(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the fields with the inner object merged in, if a model gave the prompt's whole object as `answer`."""
    answer = fields.get("answer")
    with contextlib.suppress(ValueError):
        inner = _json(answer) if isinstance(answer, str) else answer
        if isinstance(inner, dict) and ("answer" in inner or inner.get(UNANSWERABLE) is True):
            return {name: value for name, value in fields.items() if name != "answer"} | inner
    return fields


def _leading_json(text: str) -> str | None:
    """Return the list or object that the text opens with, if no words follow it on its line."""
    if fence := _FENCE.match(text):
        with contextlib.suppress(ValueError, RecursionError):
            end = json.JSONDecoder().raw_decode(text, fence.end())[1]
            if not text[end:].partition("\n")[0].strip("`*_. \t\r"):
                return text[fence.end() : end]
    return None


def _read_report(text: str) -> Any:
    about = {"confidence": report_confidence(text := text.removeprefix("\ufeff")), "rationale": text}
    text = with_backtick_fences(text)
    # The agent is told to end with its answer, so the last counts. A heading outranks a comment or a plain line.
    marker = max(_MARKER.finditer(text), key=lambda each: (min(each[1].count("#"), 2), each.start()), default=None)
    starts = [each.end() for each in _OBJECT.finditer(text, marker.end() if marker else 0)]
    if tagged := _TAGGED.findall(text):
        slot = tagged[-1]
    elif starts and (whole := _leading_json(text[starts[-1] :])):
        slot = whole
    elif marker:
        # JSON or a table may follow on the lines below.
        rest = text[marker.start(2) :].lstrip("*_ \t\r\n")
        one_line = marker[2].strip() and not rest.startswith(("[", "{", "```"))
        slot = marker[2] if one_line else re.split(r"\n\s*\n|\n#|\n\W*confidence", rest, flags=re.IGNORECASE)[0]
        slot = _leading_json(rest) or slot
    else:
        slot = None
    try:
        found = _json(text if slot is None else slot)
    except ValueError:
        found = slot if slot is not None else next(fenced_json(text), text if _ABSTAINS.match(text) else None)
        if found is None or not str(found).strip():
            raise NoAnswer(f"The report has no line such as '## Answer: 42': {clip(text, 200)!r}") from None
    is_whole = isinstance(found, dict) and found.keys() & {"answer", UNANSWERABLE, "verdict"}
    # A code such as 428.0 must keep its digits, which a float would not.
    return about | (
        plain(found) if is_whole else {"answer": slot if slot and isinstance(found, float) else plain(found)}
    )


def _table(answer: Any, form: Form) -> list[list[Any]]:
    width = len(form.columns)
    if isinstance(answer, str):
        answer = _from_text(answer, form)
    if answer is None or answer in ([], {}):
        return []
    if not isinstance(answer, list) or (width > 1 and not any(isinstance(item, list | dict) for item in answer)):
        answer = [answer]
    if len(answer) > _MOST_ROWS:
        raise NoAnswer(f"The answer has over {_MOST_ROWS:,} rows.")
    return [_row(item, form) for item in answer]


def _from_text(text: str, form: Form) -> Any:
    if _ABSTAINS.match(text := with_backtick_fences(text).strip().strip("*_")):
        return None
    if text.startswith(("[", "{", "```")):
        try:
            return _json(text)
        except ValueError as error:
            raise NoAnswer(f"The answer looks like JSON and does not parse: {error}") from None
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) > 2 and all(line.startswith("|") for line in lines):
        names, _, *rows = ([cell.strip("`* ") for cell in line.strip("|").split("|")] for line in lines)
        return [dict(zip(names, row, strict=False)) for row in rows]
    if len(form.columns) == 1 and not form.many:
        return _without_marker((lines or [""])[0], form.columns[0]).strip('`*" ').removesuffix(".")
    # A comma may be part of a text or of a number, but then has no space after it or is on a line of its own.
    splits = len(form.columns) > 1 or len(lines) == 1
    items = _items(lines[: _MOST_ROWS + 1])
    rows = [re.split(r"\s*;\s*|,\s+", item) if splits else [item] for item in items]
    return rows if len(form.columns) > 1 else [cell for row in rows for cell in row]


def _items(lines: list[str]) -> list[str]:
    """Return the lines without their list markers."""
    return [line.text if line.is_item else line.source.removeprefix("\u2022") for line in read_lines(lines)]


def _without_marker(line: str, column: Column) -> str:
    """Return a single value without its list marker, unless that may be the value's sign or the value itself."""
    is_ambiguous = (line[:1] == "-" and column.type == "number") or (line[:1].isdigit() and column.type != "text")
    return line if is_ambiguous or line[:1].isalpha() or not line else _items([line])[0]


def _row(item: Any, form: Form) -> list[Any]:
    if isinstance(item, dict):
        named = {_name(key): value for key, value in item.items()}
        if all(_name(column.name) in named for column in form.columns):
            return [named[_name(column.name)] for column in form.columns]
        item = list(item.values())
    row = item if isinstance(item, list) else [item]
    if len(row) != len(form.columns):
        raise NoAnswer(f"Each row must have {', '.join(column.name for column in form.columns)}, and nothing else.")
    return row


def _typed(row: list[Any], form: Form) -> list[Value]:
    typed = []
    for cell, column in zip(row, form.columns, strict=True):
        try:
            typed.append(values.read(cell, column))
        except ValueError:
            raise NoAnswer(f"{column.name} must be one {column.type}, not {clip(json.dumps(cell), 80)}.") from None
    return typed


def show(cells: list[list[Any]]) -> str:
    """Return the rows as one line of text."""
    return "; ".join(", ".join("null" if cell is None else str(cell) for cell in row) for row in cells) or UNANSWERABLE


def _shapes(form: Form) -> list[dict[str, Any]]:
    """Return the JSON schemas of an answer to this form."""
    row: list[dict[str, Any]] = [{"type": "string"}, {"type": "number"}]
    if len(form.columns) > 1:
        cells = {column.name: {"anyOf": [*row, {"type": "null"}]} for column in form.columns}
        row = [{"type": "object", "properties": cells, "required": list(cells)}]
    return [{"type": "array", "items": {"anyOf": row} if len(row) > 1 else row[0]}] if form.many else row


def answer_format(form: Form) -> AnswerFormat:
    def problem(answer: object) -> str | None:
        try:
            read_answer(as_json(answer), form)
        except NoAnswer as error:
            return str(error)
        return None

    properties = {
        "answer": {
            "anyOf": [*_shapes(form), {"type": "null"}],
            "description": "In the shape that the task asks for. Leave it out if the question is unanswerable.",
        },
        UNANSWERABLE: {"type": "boolean", "description": "True if the data cannot answer the question."},
        "confidence": {"type": "number", "description": "From 0 to 1."},
        "rationale": {"type": "string"},
    }
    return AnswerFormat({"type": "object", "properties": properties}, problem, _REPORT)
