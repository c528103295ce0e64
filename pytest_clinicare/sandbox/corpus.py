"""The policy documents, and the tools that search and read them."""

from __future__ import annotations

import fnmatch
import functools
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from .._errors import SetupError, ToolError, unknown
from ..ehr.schema import Row
from . import params as p
from .suspects import GLOB, LINE
from .tool import Args, Scope, ToolSpec

_HEADING = re.compile(r"(#+)\s+(.*)")


@dataclass(frozen=True)
class Policy:
    name: str
    lines: tuple[str, ...]

    @property
    def title(self) -> str:
        return self._headings[0][2] if self._headings else self.name

    @functools.cached_property
    def _headings(self) -> list[tuple[int, int, str]]:
        return [(n, len(m[1]), m[2].strip()) for n, line in enumerate(self.lines, 1) if (m := _HEADING.match(line))]

    def section(self, title: str) -> tuple[int, int]:
        """The first and last line, from 1, of the section with this heading."""
        headings = self._headings
        for start, depth, heading in headings:
            if heading == title:
                after = (number for number, level, _ in headings if number > start and level <= depth)
                return start, next(after, len(self.lines) + 1) - 1
        raise SetupError(unknown(f"section of {self.name}:", title, [heading for _, _, heading in headings]))


def document_name(name: str) -> str:
    """One spelling for `Hyperkalemia`, `policies/hyperkalemia.md` and the like."""
    return name.strip().lower().rpartition("/")[2].removesuffix(".md") + ".md"


class Corpus:
    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self.documents: dict[str, Policy] = {}
        sources: dict[str, Path] = {}
        for path in sorted(paths, key=lambda path: path.name.lower()):
            name = document_name(path.name)
            if sources.setdefault(name, path.resolve()) != path.resolve():
                raise SetupError(f"Two policies are called {name}: {sources[name]} and {path}. Rename one.")
            try:
                self.documents[name] = Policy(name, tuple(path.read_text(encoding="utf-8-sig").splitlines()))
            except (OSError, UnicodeDecodeError) as error:
                raise SetupError(f"Cannot read the policy {path} as UTF-8 text: {error}") from error

    def document(self, name: str, needed_by: str) -> Policy:
        if document_name(name) not in self.documents:
            raise SetupError(f"{needed_by}: {unknown('policy', name, self.documents)} Add it with clinicare_policies.")
        return self.documents[document_name(name)]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(list(self.documents.values())).encode()).hexdigest()[:16]


def _list(scope: Scope, args: Args) -> list[Row]:
    pattern = args.get("pattern", "*").strip().lower()
    return [
        {"doc": name, "title": doc.title, "lines": len(doc.lines), "words": sum(len(t.split()) for t in doc.lines)}
        for name, doc in scope.corpus.documents.items()
        if pattern in name or any(fnmatch.fnmatchcase(name, glob) for glob in (pattern, f"{pattern}.md"))
    ]


def _search(scope: Scope, args: Args) -> list[Row]:
    # Arrow's RE2 runs in linear time, so no pattern can stall the case.
    search = pc.match_substring_regex if args.get("regex") else pc.match_substring
    margin = args.get("context_lines", 0)
    found = []
    for name, doc in scope.corpus.documents.items():
        try:
            hits = search(pa.array(doc.lines, pa.string()), args["query"], ignore_case=not args.get("case_sensitive"))
        except pa.ArrowInvalid as error:
            raise ToolError(f"{error}. Patterns use RE2's syntax, which has no look-around.") from None
        for index in pc.indices_nonzero(hits).to_pylist():
            row = {"doc": name, "line": index + 1, "text": doc.lines[index]}
            if margin:
                first, last = max(1, index + 1 - margin), min(len(doc.lines), index + 1 + margin)
                row |= {"line_start": first, "line_end": last, "context": _numbered(doc, first, last)}
            found.append(row)
    return found


def _read(scope: Scope, args: Args) -> list[Row]:
    doc = scope.corpus.documents.get(document_name(args["doc"]))
    if doc is None:
        raise ToolError(unknown("policy", args["doc"], scope.corpus.documents))
    first, last = max(1, args.get("line_start", 1)), min(len(doc.lines), args.get("line_end", len(doc.lines)))
    if first > last:
        raise ToolError(f"{doc.name} has lines 1 to {len(doc.lines)}, and line_start must not be after line_end.")
    span = {"line_start": first, "line_end": last, "lines": len(doc.lines)}
    return [{"doc": doc.name, **span, "text": _numbered(doc, first, last)}]


def _numbered(doc: Policy, first: int, last: int) -> str:
    return "\n".join(f"{number}: {doc.lines[number - 1]}" for number in range(first, last + 1))


TOOLS = [
    ToolSpec(
        "list_policy_docs",
        "The hospital's policy documents.",
        _list,
        {"pattern": p.text("A glob on the file name, such as *kidney*.", GLOB)},
    ),
    ToolSpec(
        "search_policy",
        "Finds lines in the policy documents.",
        _search,
        {
            "query": p.text("The text to find within one line.", LINE),
            "regex": p.flag("Read query as a regular expression (default false)."),
            "case_sensitive": p.flag("Default false."),
            "context_lines": p.integer("Lines to show on each side (default 0)."),
            "max_results": p.count("Most lines in one reply (default 50)."),
        },
        required=("query",),
        cap=("max_results", 50),
    ),
    ToolSpec(
        "read_policy",
        "A policy document, or part of one, with line numbers to cite.",
        _read,
        {
            "doc": p.text("The file name, from list_policy_docs."),
            "line_start": p.integer("From 1."),
            "line_end": p.integer("Inclusive."),
        },
        required=("doc",),
    ),
]
