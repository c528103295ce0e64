"""Finds the headings, list items and table cells in Markdown with markdown-it-py, which is imported on first use.

Models write loose Markdown, so each line is a block of its own, whatever its indentation and the line before it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it.rules_block import StateBlock


class Line(NamedTuple):
    source: str
    indent: int
    heading_level: int
    """From 1 for `#`. It is 0 for a line that is no heading."""
    is_item: bool
    text: str
    """The line without its indentation, and without the marker of a heading or an item."""


def read_lines(lines: Sequence[str], *, skip_code: bool = False) -> Iterator[Line]:
    """Yield a `Line` for each line. With `skip_code`, nothing inside a code fence is a heading or an item."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable(["heading", "list", *["fence"] * skip_code]).disable(["inline", "text_join"])
    parser.block.ruler.at("paragraph", _skip_line)
    parser.block.ruler.before("fence", "item_text", lambda state, *rest: state.level > 0 and _skip_line(state, *rest))
    # A megabyte of short items would be a million tokens at once. Only a fence needs the lines before it.
    step = len(lines) + 1 if skip_code else 200
    for batch in (lines[start : start + step] for start in range(0, len(lines), step)):
        # Models also write a bullet as a dot, and a no-break space after a marker.
        tokens = parser.parse("\n".join(" ".join(line.replace("\u2022", "-").split()) for line in batch))
        tags = {token.map[0]: token.tag for token in tokens if token.map and token.tag}
        yield from (_line(source, tags.get(number, "")) for number, source in enumerate(batch))


def _line(source: str, tag: str) -> Line:
    indent = len(source) - len(source.lstrip())
    marker, *text = source.split(maxsplit=1) or [""]
    is_heading = tag.startswith("h") and source[:4].lstrip(" ").startswith("#")
    if (is_heading or tag == "li") and source.lstrip() != marker:
        return Line(source, indent, len(marker) if is_heading else 0, not is_heading, "".join(text))
    return Line(source, indent, 0, False, source.strip())


def table_cells(row: str) -> list[str]:
    """Return a row's cells. The library's table rule would drop a row with no header, and cells past the header's."""
    from markdown_it.rules_block.table import escapedSplit

    return escapedSplit(row.strip().strip("|"))


def _skip_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    state.line = start + 1
    return True
