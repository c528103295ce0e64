"""Reads the policy documents, and finds their sections."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..._errors import SetupError, unknown
from ..markdown_lines import read_lines


@dataclass(frozen=True)
class Policy:
    name: str
    lines: tuple[str, ...]

    @property
    def title(self) -> str:
        return self._headings[0][2] if self._headings else self.name

    @functools.cached_property
    def _headings(self) -> list[tuple[int, int, str]]:
        return _headings(self.lines)

    def section(self, title: str) -> tuple[int, int]:
        """Return the first and last line, counted from 1, of the section with this heading."""
        headings = self._headings
        for start, depth, heading in headings:
            if heading == title:
                after = (number for number, level, _ in headings if number > start and level <= depth)
                return start, next(after, len(self.lines) + 1) - 1
        raise SetupError(unknown(f"section of {self.name}:", title, [heading for _, _, heading in headings]))


@functools.lru_cache(maxsize=256)
def _headings(lines: tuple[str, ...]) -> list[tuple[int, int, str]]:
    """Return each heading's line number, level and text."""
    numbered = enumerate(read_lines(lines, skip_code=True), 1)
    return [(number, line.heading_level, line.text.strip()) for number, line in numbered if line.heading_level]


def document_name(name: str) -> str:
    """Return the file name that `NEP-231`, `policies/nep-231.md` and the like all stand for."""
    return name.strip().lower().rpartition("/")[2].removesuffix(".md") + ".md"


class Corpus:
    """The policy documents that an agent can read, by file name."""

    def __init__(self, documents: Mapping[str, Policy]) -> None:
        self.documents = documents

    def document(self, name: str, needed_by: str) -> Policy:
        if document_name(name) not in self.documents:
            raise SetupError(f"{needed_by}: {unknown('policy', name, self.documents)} Add it with clinicare_policies.")
        return self.documents[document_name(name)]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(list(self.documents.values())).encode()).hexdigest()[:16]


def read_corpus(paths: Iterable[Path]) -> Corpus:
    """Return the documents as they are written, with their settings not filled in."""
    documents: dict[str, Policy] = {}
    sources: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: path.name.lower()):
        name = document_name(path.name)
        if sources.setdefault(name, path) != path and not path.samefile(sources[name]):
            raise SetupError(f"Two policies are called {name}: {sources[name]} and {path}. Rename one.")
        try:
            documents[name] = Policy(name, tuple(path.read_text(encoding="utf-8-sig").splitlines()))
        except (OSError, UnicodeDecodeError) as error:
            raise SetupError(f"Cannot read the policy {path} as UTF-8 text: {error}") from error
    return Corpus(documents)
