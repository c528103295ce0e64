"""Reads the findings out of a Markdown report."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..markdown_lines import read_lines, table_cells
from .evidence import POINTER
from .form import Field, words

FORMAT = """\
If you cannot call it, end with a Markdown report of this shape instead:

## Answer: Yes | No | Lack of Data | Medically Ambiguous
## Confidence: NN%
## Findings
- NAME: VALUE [evidence: REF; CALL]
- NAME: VALUE [evidence: NOTE_REF "the exact sentence"]
- NAME[KEY]: VALUE [evidence: REF] [dismissed: REF]
- NAME: null
## Policy
[policy: example.md L12-L18]"""

_LONGEST_LINE = 6000
# A line such as **Findings** stands for a heading below all the others.
_LABEL = re.compile(r" {0,3}(?:#{7,}\s|(?:\*\*|__)[^:*_]+:?(?:\*\*|__):?\s*$|findings:\s*$)", re.IGNORECASE)
_LABEL_LEVEL = 7
_ITEM = re.compile(r"[#*_`\s]*([A-Za-z][\w -]*?)[*_`\s]*(?:[\[(]([^\])]*)[\])][*_`\s]*)?[:=](.*)", re.DOTALL)
_TAG = re.compile(r"[\[(]?[*_]*\bevidence[*_]*\s*:", re.IGNORECASE)
_DISMISSED = re.compile(r"[\[(][*_]*dismissed[*_]*\s*:", re.IGNORECASE)
_POLICY = re.compile(r"\[policy:[^\]]{1,500}\]", re.IGNORECASE)
# A note's sentence may hold marks of its own, so a quote runs to the last mark before a bracket, a dash or the end.
_QUOTED = re.compile(r"[\"\u201c](.+?)[\"\u201d](?=[*_`\s]*(?:[\])(\u2013\u2014]|- )|[^\"\u201d]*$)", re.DOTALL)
_SINGLY_QUOTED = re.compile(r"[\s:,`*(]*['\u2018](.+?)['\u2019](?=[*\s]*(?:[\]);]|$))", re.DOTALL)
_QUOTE_ITEM = re.compile(r"[>*_\s]*(?:[\"\u201c]|quote[*_]*:)", re.IGNORECASE)
_REMARK = re.compile(r"\s+(?:\(|[-\u2013\u2014]{1,2}\s+(?=[A-Za-z]))|(?<=[a-z])[;.,]\s+(?=[A-Za-z])")


def read_findings(report: str, form: Iterable[Field]) -> list[dict[str, Any]]:
    """Return the findings in the items or table rows under "Findings". Skip those that name no field of the form."""
    fields = {words(field.name): field for field in form}
    findings = []
    for item in _items(report):
        match = _ITEM.fullmatch(item)
        if not match or (field := fields.get(words(match[1]))) is None:
            continue
        kept, dismissed = _without_dismissed(_POLICY.sub(" ", match[3]))
        text, cited = _split(kept)
        if (value := _value(text, field)) == "":
            continue
        evidence = _evidence(cited, absent=field.is_absent(value))
        if field.key and match[2]:
            value, evidence = [{"key": match[2].strip("`* \"'"), "value": value, "evidence": evidence}], []
        findings.append({"name": field.name, "value": value, "evidence": evidence, "dismissed": dismissed})
    return findings


def _without_dismissed(text: str) -> tuple[str, list[dict[str, str]]]:
    """Return an item's text without its `[dismissed: ...]`, and the sources that are listed there."""
    if not (tag := _DISMISSED.search(text)):
        return text, []
    end = following.start() if (following := _TAG.search(text, tag.end())) else len(text)
    return text[: tag.start()] + text[end:], _evidence(text[tag.end() : end], absent=False)


def _items(report: str) -> Iterator[str]:
    """Yield each item of the findings as one line, joined with the lines that are indented under it."""
    depth: int | None = None
    item, margin = "", 0
    lines = [line[:_LONGEST_LINE] for line in report.replace("\\_", "_").splitlines()]
    # A remark such as "#2 was repeated" is no heading.
    lines = [re.sub(r"(?i)^( {0,3}(?:#{2,6}|#(?=findings|policy)))(?=[a-z*_])", r"\1 ", line) for line in lines]
    underlined = {
        number: f"{'#' if '=' in below else '##'} {line.strip()}"
        for number, (line, below) in enumerate(itertools.pairwise(lines))
        if re.fullmatch(r" {0,3}(?:==+|--+)\s*", below) and re.fullmatch(r" {0,3}(?!\* )[\w*][\w *.]*+:?[*_\s]*", line)
    }
    # In a report with other headings, dashes under a line are a rule between two findings.
    if any("findings" in words(text).split()[:3] for text in underlined.values()):
        lines = [underlined.get(number, line) for number, line in enumerate(lines)]
    for line in read_lines(lines):
        if level := line.heading_level or (_LABEL.match(line.source) and _LABEL_LEVEL):
            if "findings" in words(line.text).split()[:3]:
                depth = level
            elif depth is not None and level <= depth:
                depth = None
        if depth is None or not line.source.strip():
            continue
        text = line.text if line.is_item else line.source.strip()
        under = line.indent > margin and (not line.is_item or _TAG.match(text) or POINTER.match(text.lstrip("`*")))
        if item and len(item) < _LONGEST_LINE and (under or _TAG.match(text) or _QUOTE_ITEM.match(text)):
            item += f" {text}"
            continue
        yield item
        item, margin = _from_row(text) if text.startswith("|") else text, line.indent
    yield item


def _from_row(row: str) -> str:
    name, value, *evidence = [*table_cells(row), ""]
    return f"{name}: {value} [evidence: {' '.join(evidence)}]"


def _split(text: str) -> tuple[str, str]:
    """Split an item's text into its value and the evidence after it."""
    starts = [found.start() for pattern in (_TAG, POINTER) if (found := pattern.search(text))]
    return (text[: min(starts)], text[min(starts) :]) if starts and _json(text) is None else (text, "")


def _evidence(text: str, *, absent: bool) -> list[dict[str, str]]:
    """Return each pointer with the quotes that follow it, or that precede it if the evidence opens with a quote."""
    pointers, around = POINTER.findall(text), POINTER.split(_TAG.sub(" ", text))
    quotes_first = _quotes(around[0], absent=True)
    evidence = []
    for pointer, beside in zip(pointers, around if quotes_first else around[1:], strict=False):
        quotes = _quotes(beside, absent=absent)
        evidence += [{"ref": pointer, "quote": quote} for quote in quotes] or [{"ref": pointer}]
    return evidence


def _quotes(text: str, *, absent: bool) -> list[str]:
    """Return the quotes from the chart, leaving out quoted words in a remark such as `(searched for "refused")`."""
    quoted = _SINGLY_QUOTED.match(text) or _QUOTED.search(text)
    if not quoted:
        return []
    lead = text[: quoted.start()]
    if words(lead if absent else lead.partition("]")[2]) not in ("", "quote"):
        return []
    return re.split(r"[\"\u201d]\s*(?:[;,]|and)\s*[\"\u201c]", quoted[1])


def _json(text: str) -> Any:
    text = text.strip("`* ")
    try:
        return json.loads(text) if text.startswith(("[", "{")) else None
    except (ValueError, RecursionError):
        return None


def _value(text: str, field: Field) -> Any:
    """Return a value without its markup, and without a remark after it, as in "null (none was charted)"."""
    if (data := _json(text)) is not None:
        return data
    bare = re.sub(r"[*`\"]", "", text).strip(" _\t([{,;:.\u2013\u2014").rstrip("- ")
    if words(bare) in map(words, field.options):
        return bare
    return _REMARK.split(bare)[0].strip(" _")
