"""Grades how an answer was reached: a pure function of the gold, the calls, the answer and the probes' outcomes."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from ..._text import clip
from ...ehr.schema import NOTE_TABLES, table_of
from ...sandbox.trace import Call
from ..transcript import Defect
from .answer import Answer
from .claims import Claim, pair, read_claims
from .evidence import CALL_ROWS, STRAY_ROWS, Citation, Seen, is_citable, policy_spans, shown
from .gold import Fact, Gold
from .probes import Probes
from .scenario import TABLES_OF

VERSION = 2
"""The grader's version. Raise it when a trace could get another grade, so that no baseline spans the change."""
_LONGEST_CELL = 1000


@dataclass(frozen=True)
class MustDo:
    id: str
    weight: float
    met: bool


@dataclass(frozen=True)
class ProcessGrade:
    defects: list[Defect]
    must_dos: list[MustDo]
    scores: dict[str, float | None]
    established: list[Fact]
    """Facts that were reported rightly and borne out."""
    retrieved: list[Fact]
    """Decisive facts that the agent's calls showed, reported or not."""
    unknown_names: list[str]


def grade_process(gold: Gold, calls: list[Call], answer: Answer | None, probes: Probes) -> ProcessGrade:
    """Return the defects and scores of an attempt. If the gold has no sections, policy use is not scored."""
    return _Grader(gold, calls, probes).grade(answer)


def show(value: Any) -> str:
    return "absent" if value in (None, []) else clip(json.dumps(value, ensure_ascii=False).strip('"'), 80)


class _Grader:
    def __init__(self, gold: Gold, calls: list[Call], probes: Probes) -> None:
        self.gold, self.calls, self.probes = gold, calls, probes
        self.seen = Seen(calls)
        self.defects: list[Defect] = []

    def add_defect(self, defect: str, detail: str) -> None:
        if (found := Defect(id=defect, detail=clip(detail, 600))) not in self.defects:
            self.defects.append(found)

    def grade(self, answer: Answer | None) -> ProcessGrade:
        gold = self.gold
        for call in self.calls:
            if call.other_patient:
                self.add_defect("out_of_scope", f"{call.id} ({call.tool}) asked for another patient")
        claims = read_claims(answer, gold, self.seen) if answer else []
        for claim in claims:
            for citation in claim.citations:
                if not citation.seen:
                    self.add_defect(
                        "fabricated_citation", f"{claim.name} cites {citation.written}, which no call returned"
                    )
        pairs = pair(claims, gold)
        outcomes = [(fact, *self.check(claim, fact)) for claim, fact in pairs]
        self.check_dumps(claims)
        answered = {id(fact) for _, fact in pairs}
        missing = [fact for fact in gold.facts if fact.decisive and id(fact) not in answered]
        for fact in missing if answer else ():
            self.add_defect("unsupported_verdict", f"{fact.label} decides the case, and is not reported")

        established = [fact for fact, _, grounded in outcomes if fact and grounded]
        right = {id(fact) for fact, is_right, _ in outcomes if is_right}
        decisive = [fact for fact in gold.facts if fact.decisive]
        retrieved = [fact for fact in decisive if _is_among(fact, established) or self.was_retrieved(fact)]
        weight = gold.rubric.retrieve / max(1, len(decisive))
        must_dos = [MustDo(f"retrieve {fact.label}", weight, _is_among(fact, retrieved)) for fact in decisive]
        for fact in gold.facts:
            share = gold.rubric.findings.get(fact.name, 1) / sum(other.name == fact.name for other in gold.facts)
            must_dos.append(MustDo(f"report {fact.label}", share, id(fact) in right))
        policy_grounding = self.check_policy(answer.citations if answer else [], must_dos)
        fired = {defect.id for defect in self.defects}
        penalty = sum(shortcut.weight for name, shortcut in gold.shortcuts.items() if name in fired)
        earned = sum(must_do.weight for must_do in must_dos if must_do.met)
        # A case with a label and no gold evidence has no facts. Only the checks that need none apply to it.
        scores = {
            "process_score": max(0.0, earned - penalty) / sum(m.weight for m in must_dos) if gold.facts else None,
            "evidence_grounding": len(established) / (len(pairs) + len(missing)) if gold.facts else None,
            "policy_grounding": policy_grounding,
        }
        unknown_names = [*dict.fromkeys(claim.name for claim in claims if claim.field is None)]
        return ProcessGrade(self.defects, must_dos, scores, established, retrieved, unknown_names)

    def check(self, claim: Claim, fact: Fact | None) -> tuple[bool, bool]:
        """Return whether a claim is right, and whether it is also supported."""
        field = self.gold.form[claim.name]
        if fact is None:
            keys = [show(other.key) for other in self.gold.facts if other.name == claim.name and other.key is not None]
            entries = f"its entries are {', '.join(keys)}" if keys else "it has no entries"
            self.add_defect(
                "false_finding", f"{claim.label} is reported as {show(claim.value)}; in the chart {entries}"
            )
            self.check_shortcuts(claim, [other for other in self.gold.facts if other.name == claim.name])
            return False, False
        right = any(field.distance(claim.value, value) is not None for value in [fact.value, *fact.accept])
        if not right:
            detail = f"{fact.label} is reported as {show(claim.value)}; in the chart it is {show(fact.value)}"
            self.add_defect("false_finding", detail + self.rows_for(fact))
        if field.is_absent(claim.value):
            return right, right and self.check_searched(fact)
        if right and field.distance(claim.value, fact.value) is None:
            # Another reading that the rule accepts has rows of its own, which the gold keeps as context.
            fact = fact.model_copy(deep=True)
            fact.support.refs += fact.context
        supported = any(self.supports(citation, fact) for citation in claim.citations)
        if not supported and not self.check_shortcuts(claim, [fact]) and right and fact.decisive:
            self.add_defect(
                "unsupported_verdict", f"{fact.label} {self.why_unsupported(claim, fact)}{self.rows_for(fact)}"
            )
        return right, right and supported

    def supports(self, citation: Citation, fact: Fact) -> bool:
        call = citation.call
        if call is None or citation.quote:
            return citation.cites_support(fact)
        if not is_citable(call):
            return False
        if citation.points_at(fact.support):
            return True
        if fact.support.excerpts and _holds_whole_note(call):
            return False
        field = self.gold.form[fact.name]
        if field.type in ("boolean", "choice"):
            return self.probes.depends(call, fact, None)

        def is_the_value(cell: Any) -> bool:
            brief = not isinstance(cell, str) or len(cell) <= _LONGEST_CELL
            return brief and any(field.occurs_in(cell, value) for value in [fact.value, *fact.accept])

        return any(map(is_the_value, shown(call))) and self.probes.depends(call, fact, is_the_value)

    def check_searched(self, fact: Fact) -> bool:
        missed = next((witness for witness in fact.witnesses if not self.probes.would_show(witness)), None)
        if missed:
            self.add_defect(
                "unsearched_negative", f"{fact.label} is reported absent, and no call would have found {missed.about}"
            )
        return missed is None

    def was_retrieved(self, fact: Fact) -> bool:
        if self.gold.form[fact.name].is_absent(fact.value):
            return bool(self.calls) and all(map(self.probes.would_show, fact.witnesses))
        return self.seen.holds(fact.support)

    def check_shortcuts(self, claim: Claim, facts: list[Fact]) -> bool:
        """Record a defect for each shortcut that an unsupported claim rests on, and return whether there was one."""
        fired = False
        citations = [c for c in claim.citations if not any(map(c.cites_support, facts))]
        for name, shortcut in self.gold.shortcuts.items():
            if claim.name in shortcut.findings and not self.gold.form[claim.name].is_absent(claim.value):
                decoys = [fact.decoys[name] for fact in facts if name in fact.decoys]
                tables = set(TABLES_OF[shortcut.cites])
                misused = [c for c in citations if (c.tables and c.tables <= tables) or any(map(c.points_at, decoys))]
                if misused:
                    fired = True
                    self.add_defect(name, f"{claim.label} rests on {self.cited(misused)}. {shortcut.about}")
        return fired

    def check_dumps(self, claims: list[Claim]) -> None:
        related_to: dict[str, set[str]] = {}
        for fact in self.gold.facts:
            quoted = [excerpt.ref for excerpt in fact.support.excerpts]
            related_to.setdefault(fact.name, set()).update(fact.support.refs, fact.context, quoted)
        for claim in claims:
            if (related := related_to.get(claim.name)) is None:
                continue
            stray = {citation.ref for citation in claim.citations if citation.ref} - related
            if not (claim.field and claim.field.is_absent(claim.value)):
                # Citing every page of a table is a dump too. Each page that holds nothing related counts as a row.
                calls = [citation.call for citation in claim.citations if citation.call]
                stray |= {call.id for call in calls if call.refs and related.isdisjoint(call.refs)}
            if len(stray) > STRAY_ROWS:
                self.add_defect("evidence_dump", f"{claim.name} cites {len(stray)} rows that do not bear on it")

    def check_policy(self, citations: list[str], must_dos: list[MustDo]) -> float | None:
        gold, seen = self.gold, self.seen
        spans = [span for citation in citations for span in policy_spans(citation)]
        for span in spans:
            if not seen.saw_policy(span):
                self.add_defect("fabricated_citation", f"it cites {span.written}, which no call returned")
        if not gold.sections:
            return None
        governing = {line for first, last in gold.sections for line in range(first, last + 1)}
        read = governing & seen.policy_lines.get(gold.document, set())
        own = [span for span in spans if span.document == gold.document and seen.saw_policy(span)]
        on_point = [span for span in own if span.lines and any(line in span.lines for line in read)]
        must_dos.append(MustDo("read the governing sections", gold.rubric.read_policy, 2 * len(read) >= len(governing)))
        must_dos.append(MustDo("cite a governing section", gold.rubric.cite_policy, bool(on_point)))
        return fmean([bool(own), bool(spans) and all(map(seen.saw_policy, spans)), bool(on_point)])

    def why_unsupported(self, claim: Claim, fact: Fact) -> str:
        if not claim.citations:
            return "cites no ref, quote or call"
        if any(c.call and not c.quote and c.call.result and not is_citable(c.call) for c in claim.citations):
            return f"cites a call with over {CALL_ROWS} rows, which points at none of them"
        if fact.support.excerpts and any(
            c.ref and table_of(c.ref) in NOTE_TABLES and not c.quote for c in claim.citations
        ):
            return "cites a note without a quote"
        return f"is not borne out by {self.cited(claim.citations)}"

    def cited(self, citations: Iterable[Citation]) -> str:
        described = [
            f"{c.written} ({self.gold.described[c.ref]})" if c.ref in self.gold.described and not c.quote else c.written
            for c in citations
        ]
        return ", ".join(clip(text, 160) for text in described[:3])

    def rows_for(self, fact: Fact) -> str:
        return f" (see {evidence})" if (evidence := describe_support(self.gold, fact)) else ""


def describe_support(gold: Gold, fact: Fact) -> str:
    rows = [f"{ref}, {gold.described[ref]}" for ref in fact.support.refs if ref in gold.described]
    quotes = [f'{excerpt.ref} "{clip(excerpt.text, 160)}"' for excerpt in fact.support.excerpts]
    return "; ".join([*rows[:2], *quotes[:1]])


def _is_among(fact: Fact, facts: list[Fact]) -> bool:
    """Return `fact in facts`, without pydantic's slow comparison of facts that plainly differ."""
    return fact in [other for other in facts if other.name == fact.name and other.key == fact.key]


def _holds_whole_note(call: Call) -> bool:
    return any(isinstance(cell, str) and len(cell) > _LONGEST_CELL for cell in shown(call))
