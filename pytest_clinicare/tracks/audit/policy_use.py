"""Works out which lines of the policies an agent read and cited, and scores them against those that decide the case."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...ehr.records import grouped
from ...sandbox.trace import Call
from .answer import Answer
from .gold import Gold
from .hospital import PolicyLine
from .policies import document_name

_SPAN = re.compile(r"(?<![\w.])(?:L|lines? ?)?(\d{1,6})(?:\s*[-\u2013]\s*L?(\d{1,6}))?", re.IGNORECASE)
_DOCUMENT = re.compile(r"\W*(?:policy:\s*)?([\w ./-]+?\.md|[\w./-]+)", re.IGNORECASE)
_IN_PROSE = re.compile(
    r"(?<![\w./-])[\w./-]{1,100}\.md\b(?:[`:,( ]{1,3}(?:L|lines? ?)\d+(?:\s*[-\u2013]\s*L?\d+)?)*", re.IGNORECASE
)
_LONGEST_CITATION = 300
_MOST_OTHER_DOCUMENTS = 2


@dataclass(frozen=True)
class PolicySpan:
    written: str
    document: str
    lines: range | None


class PolicyUse:
    """What an attempt read and cited of the policies."""

    def __init__(self, gold: Gold, calls: list[Call], answer: Answer | None) -> None:
        self._gold = gold
        self._seen: dict[str, dict[int, str]] = defaultdict(dict)
        for call in calls:
            for row in call.rows if call.tool in ("list_policy_docs", "search_policy", "read_policy") else ():
                self._seen[row["doc"]] |= _lines_in(row)
        self._cited = [span for each in (answer.citations if answer else ()) for span in policy_spans(each)]
        mentions = _IN_PROSE.findall(answer.rationale) if answer else []
        spans = (span for each in dict.fromkeys(mentions) for span in policy_spans(each.replace("(", " ")))
        # A command may well mention the file that it writes its answer to.
        self._mentioned = [span for span in spans if span.document != "report.md"]

    def made_up(self) -> list[str]:
        """Return the spans, in the citations or the rationale, that the agent did not see."""
        return list(dict.fromkeys(span.written for span in [*self._cited, *self._mentioned] if not self._saw(span)))

    def _saw(self, span: PolicySpan) -> bool:
        """Return whether the agent saw half of the span, or its two ends, as a search would show them."""
        seen = self._seen.get(span.document)
        if seen is None or span.lines is None:
            return seen is not None
        has_ends = span.lines[0] in seen and span.lines[-1] in seen
        return has_ends or 2 * sum(line in span.lines for line in seen) >= len(span.lines)

    def wrongly_relied_on(self) -> list[str]:
        """Return the other documents that the answer rests on: in place of the governing ones, or many beside it."""
        if not self._gold.sections:
            return []
        spans = self._cited or [span for span in self._mentioned if span.lines]
        documents = list(dict.fromkeys(span.document for span in spans if self._saw(span)))
        others = [name for name in documents if name not in self._gold.governing]
        return others if others == documents or len(others) > _MOST_OTHER_DOCUMENTS else []

    def deciding_lines(self, findings: Iterable[str]) -> set[PolicyLine]:
        """Return the lines that give the verdict and define these findings, or else the governing sections' lines."""
        gold = self._gold
        whole = ((gold.document, line) for first, last in gold.sections for line in range(first, last + 1))
        return self._named(findings) or {line for line in whole if self._has_content(*line)}

    def _named(self, findings: Iterable[str]) -> set[PolicyLine]:
        names = set(findings)
        return {
            (document, line)
            for document, own in self._gold.governing.items()
            for lines in (own.verdict_lines, *(own.finding_lines.get(name, ()) for name in names))
            for line in lines
        }

    def _has_content(self, document: str, line: int) -> bool:
        """Return whether a line is neither blank nor a heading. One that was not seen is taken to be neither."""
        text = self._seen.get(document, {}).get(line, "?").strip()
        return bool(text) and not text.startswith("#")

    def share_read(self, lines: set[PolicyLine]) -> float:
        """Return the share of these lines that the agent saw."""
        return sum(line in self._seen.get(document, ()) for document, line in lines) / max(1, len(lines))

    def precision_and_recall(self, deciding: set[PolicyLine]) -> tuple[float, float]:
        """Return the share of the cited lines that bear on the case, and of the deciding lines that are cited."""
        cited, unseen = set(), 0
        for span in self._cited:
            seen = self._seen.get(span.document, {})
            own = [line for line in seen if span.lines is None or line in span.lines]
            cited |= {(span.document, line) for line in own if self._has_content(span.document, line)}
            unseen += len(span.lines) - len(own) if span.lines else not own
        named = self._named(self._gold.form)
        # Where the gold has only whole sections, it is not known which of their lines decide, and any one will do.
        needed = len(deciding) if named else 1
        precision = len(cited & (deciding | named)) / max(1, len(cited) + unseen)
        return precision, min(1.0, len(cited & deciding) / max(1, needed))


def by_document(lines: Iterable[PolicyLine]) -> dict[str, list[int]]:
    ordered = sorted(lines)
    return grouped([document for document, _ in ordered], [line for _, line in ordered])


def describe_lines(lines: Mapping[str, Iterable[int]]) -> str:
    """Return a citation such as `a.md L3-L5, L9; b.md L2` for some line numbers, which are in ascending order."""
    parts = []
    for document, own in lines.items():
        runs = [[n for _, n in run] for _, run in itertools.groupby(enumerate(own), lambda each: each[1] - each[0])]
        spans = ", ".join(f"L{run[0]}" + (f"-L{run[-1]}" if run[1:] else "") for run in runs)
        parts += [f"{document} {spans}"] if runs else []
    return "; ".join(parts)


def _lines_in(row: dict[str, Any]) -> dict[int, str]:
    """Return the text of each line of policy that a result's row shows."""
    if "line" in row and "context" not in row:
        return {row["line"]: row.get("text", "?")}
    numbered = re.findall(r"(?m)^(\d{1,9}): ?(.*)", row.get("context") or row.get("text", ""))
    return {int(number): text for number, text in numbered}


def policy_spans(citation: str) -> Iterator[PolicySpan]:
    """Yield the spans in `a.md L12-L18, L30; b L4`. Prose that names neither a file nor lines has none."""
    for part in (piece.strip()[:_LONGEST_CITATION] for piece in citation.split(";")):
        if document := _DOCUMENT.match(part):
            name, rest = document_name(document[1]), part[document.end() :]
            rest = re.sub(r"\(.*?\)|\".*?\"", " ", rest) if _SPAN.match(rest.lstrip(" :#,")) else rest
            is_file = document[1].lower().endswith(".md")
            only_spans = re.fullmatch(r"[\s\dL:#,\u2013\]-]+", rest) and (is_file or "L" in rest)
            numbered = [span for span in _SPAN.finditer(rest) if only_spans or not span[0][0].isdigit()]
            for span in numbered:
                first, last = sorted((int(span[1]), int(span[2] or span[1])))
                yield PolicySpan(f"{name} L{first}-L{last}", name, range(first, last + 1))
            if is_file and not numbered:
                yield PolicySpan(name, name, None)
