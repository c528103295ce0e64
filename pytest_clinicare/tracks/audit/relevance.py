"""Sorts a claim's citations into those that bear on its finding, those that the rules forbid, and stray ones."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, field

from ...ehr.schema import NOTE_TABLES
from .claims import Claim
from .evidence import Citation
from .form import words
from .gold import Fact, Gold, Rows
from .scenario import TABLES_OF

_WORDS_PER_ROW = 40
"""A stray quote counts as one row for every so many words."""


@dataclass
class SortedCitations:
    """How a claim's citations bear on it. The rest are other rows of the same event, which count for nothing."""

    supporting: int = 0
    stray: dict[str, int] = field(default_factory=dict)
    """Each citation that does not bear on the finding, with the number of rows that it counts as."""
    forbidden: dict[str, list[Citation]] = field(default_factory=dict)
    """The decoys among them, by shortcut."""


def _joined(facts: list[Fact], *, context: bool) -> Rows:
    refs = [ref for fact in facts for ref in (*fact.support.refs, *(fact.context if context else ()))]
    excerpts = [e for fact in facts for e in (*fact.support.excerpts, *(fact.context_excerpts if context else ()))]
    return Rows.model_construct(refs=refs, excerpts=excerpts)


class Relevance:
    def __init__(self, gold: Gold) -> None:
        self._gold = gold

    @functools.cached_property
    def _any_support(self) -> Rows:
        return _joined([fact for fact in self._gold.facts if not fact.any_row], context=False)

    def sort(self, claim: Claim, about: Fact | None, *, is_supported: bool) -> SortedCitations:
        """Sort the citations that the agent saw. With no support, even a decoy that may corroborate is forbidden."""
        found, facts = SortedCitations(), [fact for fact in self._gold.facts if fact.name == claim.name]
        for citation in {each.written: each for each in claim.citations if each.seen}.values():
            # What another entry of a keyed finding rests on may still be a decoy for this one.
            is_decoy = about and any(citation.points_at(rows) for rows in about.decoys.values())
            own = [about] if about and is_decoy else facts
            if any(map(citation.cites_support, own)):
                found.supporting += 1
                continue
            is_own, shortcuts = self._is_own(citation, own), self._shortcuts(citation, claim, facts)
            if not claim.is_present:
                # What was reviewed for an absence may be cited freely, but a pasted page of a note is no review.
                is_stray = not (is_own or shortcuts) and len((citation.quote or "").split()) > _WORDS_PER_ROW
            else:
                is_stray = not is_own
                for name, by_table in shortcuts.items():
                    allowed = is_own or self._gold.shortcuts[name].corroborates
                    # A marked row is a decoy for this finding alone, and may be cited to explain it.
                    if not (is_supported and (allowed or (not by_table and self._explains(citation)))):
                        found.forbidden.setdefault(name, []).append(citation)
                    is_stray = is_stray and not (is_supported and allowed)
            if facts and is_stray and not self._explains(citation):
                rows = math.ceil(len(citation.quote.split()) / _WORDS_PER_ROW) if citation.quote else 1
                found.stray[citation.written] = rows
        return found

    def _is_own(self, citation: Citation, facts: list[Fact]) -> bool:
        """Return whether it cites the finding's own event or search. A quote must touch one of its sentences."""
        rows = _joined(facts, context=True)
        if citation.quote and citation.tables <= set(NOTE_TABLES):
            return citation.points_at(Rows.model_construct(refs=[], excerpts=rows.excerpts))
        rows.refs += [excerpt.ref for excerpt in rows.excerpts]
        return citation.points_at(rows)

    def _explains(self, citation: Citation) -> bool:
        """Return whether it supports another finding, or is a call whose rows have no refs to judge it by."""
        if citation.call and not citation.quote and not citation.call.refs:
            return True
        is_note_quote = citation.quote and citation.tables <= set(NOTE_TABLES)
        refs = [] if is_note_quote else self._any_support.refs
        return citation.points_at(Rows.model_construct(refs=refs, excerpts=self._any_support.excerpts))

    def _shortcuts(self, citation: Citation, claim: Claim, facts: list[Fact]) -> dict[str, bool]:
        """Return the shortcuts for which it is a decoy, each with whether that is by its table alone."""
        found, quoted = {}, words(citation.quote or "")
        if quoted and any(quoted in words(excerpt.text) for fact in facts for excerpt in fact.support.excerpts):
            return {}  # It is too little of the right sentence, whatever else has the same words.
        for name, shortcut in self._gold.shortcuts.items():
            if self._gold.facts and claim.name in shortcut.findings:
                by_table = bool(citation.tables) and citation.tables <= set(TABLES_OF[shortcut.cites])
                if by_table or any(citation.points_at(fact.decoys[name]) for fact in facts if name in fact.decoys):
                    found[name] = by_table
        return found
