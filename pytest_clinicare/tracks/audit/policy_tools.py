"""Defines the tools that list, search and read the policy documents."""

from __future__ import annotations

import fnmatch
import functools

from ..._errors import ToolError, unknown
from ...ehr.schema import Row
from ...ehr.tools import params as p
from ...ehr.tools.chart_tool import ChartScope, ChartTool
from ...ehr.tools.misread_arguments import GLOB, LINE
from ...sandbox.arguments import Args
from .policies import Corpus, Policy, document_name


@functools.lru_cache(maxsize=256)
def _word_count(doc: Policy) -> int:
    return sum(len(line.split()) for line in doc.lines)


def _list(corpus: Corpus, scope: ChartScope, args: Args) -> list[Row]:
    pattern = args.get("pattern", "*").strip().lower()
    return [
        {"doc": name, "title": doc.title, "lines": len(doc.lines), "words": _word_count(doc)}
        for name, doc in corpus.documents.items()
        if pattern in name or any(fnmatch.fnmatchcase(name, glob) for glob in (pattern, f"{pattern}.md"))
    ]


def _search(corpus: Corpus, scope: ChartScope, args: Args) -> list[Row]:
    import pyarrow as pa
    import pyarrow.compute as pc

    # Arrow's RE2 runs in linear time, so no pattern can stall the case.
    search = pc.match_substring_regex if args.get("regex") else pc.match_substring
    margin = args.get("context_lines", 0)
    found = []
    for name, doc in corpus.documents.items():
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


def _read(corpus: Corpus, scope: ChartScope, args: Args) -> list[Row]:
    doc = corpus.documents.get(document_name(args["doc"]))
    if doc is None:
        raise ToolError(unknown("policy", args["doc"], corpus.documents))
    first, last = max(1, args.get("line_start", 1)), min(len(doc.lines), args.get("line_end", len(doc.lines)))
    if first > last:
        raise ToolError(f"{doc.name} has lines 1 to {len(doc.lines)}, and line_start must not be after line_end.")
    span = {"line_start": first, "line_end": last, "lines": len(doc.lines)}
    return [{"doc": doc.name, **span, "text": _numbered(doc, first, last)}]


def _numbered(doc: Policy, first: int, last: int) -> str:
    return "\n".join(f"{number}: {doc.lines[number - 1]}" for number in range(first, last + 1))


@functools.lru_cache(maxsize=4)
def policy_tools(corpus: Corpus) -> list[ChartTool]:
    return [
        ChartTool(
            "list_policy_docs",
            "The hospital's policy documents.",
            functools.partial(_list, corpus),
            {"pattern": p.text("A glob on the file name, such as *kidney*.", GLOB)},
        ),
        ChartTool(
            "search_policy",
            "Finds lines in the policy documents.",
            functools.partial(_search, corpus),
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
        ChartTool(
            "read_policy",
            "A policy document, or part of one, with line numbers to cite.",
            functools.partial(_read, corpus),
            {
                "doc": p.text("The file name, from list_policy_docs."),
                "line_start": p.integer("From 1."),
                "line_end": p.integer("Inclusive."),
            },
            required=("doc",),
        ),
    ]
