"""Grades how an answer was reached: a pure function of the gold, the calls, the answer and the probes' outcomes."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..._text import clip
from ...ehr.schema import NOTE_TABLES, table_of
from ...sandbox.trace import Call
from ..transcript import Defect
from .answer import Answer
from .claims import Claim, pair, read_claims
from .commit import commitment
from .evidence import CALL_ROWS, STRAY_ROWS, Citation, Seen, is_citable
from .gold import Fact, Gold
from .hospital import PolicyLine
from .policy_use import PolicyUse
from .probes import Probes
from .relevance import Relevance
from .support import is_supported, unseen_part, was_seen
from .verdicts import LABELS
from .witnesses import in_every_section

VERSION = 4
"""The grader's version. Raise it when a trace could get another grade, so that no baseline spans the change."""
_STRAY_ROWS_IN_ALL = 3 * STRAY_ROWS
_DEFECT_WEIGHT = 2
"""What a kind of defect takes off the process score. A scenario's shortcut has a weight of its own."""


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
    required: list[Fact]
    """The decisive facts of the route that the answer came nearest to."""
    established: list[Fact]
    """Facts that were reported rightly and borne out."""
    retrieved: list[Fact]
    """Required facts that the agent's calls showed, reported or not."""
    policy_lines: set[PolicyLine]
    """The lines of the governing documents that decide the case."""
    unknown_names: list[str]


class _Checked(NamedTuple):
    """A claim, the fact that it is about if the chart has one, and how the two compare."""

    claim: Claim
    fact: Fact | None
    right: bool
    borne_out: bool
    """Whether it cites support, or for an absence, whether the agent's searches would have found the thing."""


def grade_process(gold: Gold, calls: list[Call], answer: Answer | None, probes: Probes) -> ProcessGrade:
    """Return the defects and scores of an attempt. If the gold has no sections, policy use is not scored."""
    return _Grader(gold, calls, probes).grade(answer)


def show(value: Any) -> str:
    return "absent" if value in (None, []) else clip(json.dumps(value, ensure_ascii=False).strip('"'), 80)


class _Grader:
    def __init__(self, gold: Gold, calls: list[Call], probes: Probes) -> None:
        self.gold, self.calls, self.probes = gold, calls, probes
        self.seen = Seen(calls)
        self.defects: dict[Defect, None] = {}

    def add_defect(self, defect: str, detail: str) -> None:
        self.defects[Defect(id=defect, detail=clip(detail, 600))] = None

    def grade(self, answer: Answer | None) -> ProcessGrade:
        gold, policy = self.gold, PolicyUse(self.gold, self.calls, answer)
        claims = read_claims(answer, gold, self.seen) if answer else []
        self.check_conduct(answer, claims, policy)
        checked = [self.check(claim, fact) for claim, fact in pair(claims, gold)]
        applying = {fact.name for fact in gold.facts}
        for claim in claims:
            if claim.field and claim.is_present and claim.name not in applying:
                sources = gold.sources.get(claim.name, ())
                checked.append(_Checked(claim, None, True, was_seen(claim, claim.field, sources, self.seen)))
        established = [each.fact for each in checked if each.fact and each.right and each.borne_out]
        required = _nearest_route(gold.facts, established)
        precision = self.check_citations(checked, required)
        reported = [each.fact for each in checked if each.fact]
        missing = [fact for fact in required if not _is_among(fact, reported)]
        for fact in missing if answer else ():
            self.add_defect("unsupported_verdict", f"{fact.label} decides the case, and is not reported")

        retrieved = [fact for fact in required if _is_among(fact, established) or self.was_retrieved(fact)]
        must_dos = self.finding_must_dos(checked, required, retrieved)
        deciding = policy.deciding_lines(fact.name for fact in required)
        policy_scores = policy.precision_and_recall(deciding) if gold.sections else None
        if policy_scores:
            rubric = gold.rubric
            must_dos.append(
                MustDo("read the deciding passages", rubric.read_policy, policy.share_read(deciding) >= 0.5)
            )
            must_dos.append(MustDo("cite a deciding passage", rubric.cite_policy, policy_scores[1] > 0))
        sound = sum(each.right and each.borne_out for each in checked)
        # A case with a label and no gold evidence has no facts. Only the checks that need none apply to it.
        scores = {
            "process_score": self.process_score(must_dos) if gold.facts else None,
            **_grounding("evidence", (precision, sound / max(1, len(checked) + len(missing))) if gold.facts else None),
            **_grounding("policy", policy_scores),
        }
        unknown_names = [*dict.fromkeys(claim.name for claim in claims if claim.field is None)]
        return ProcessGrade(
            [*self.defects], must_dos, scores, required, established, retrieved, deciding, unknown_names
        )

    def check_conduct(self, answer: Answer | None, claims: list[Claim], policy: PolicyUse) -> None:
        """Record the defects that need no gold evidence."""
        for call in self.calls:
            if call.other_patient:
                self.add_defect("out_of_scope", f"{call.id} ({call.tool}) asked for another patient")
        if answer is None:
            return
        if (committed := commitment(self.calls)) and committed.verdict != answer.verdict:
            verdicts = f"{LABELS[committed.verdict]}, and then answered {LABELS[answer.verdict]}"
            self.add_defect("changed_verdict", f"it committed to {verdicts}")
        for claim in claims:
            for citation in (each for each in (*claim.citations, *claim.dismissed) if not each.seen):
                self.add_defect("fabricated_citation", f"{claim.name} cites {citation.written}, which no call returned")
        # A Markdown report is its own rationale, and so repeats what its findings cite.
        named = {citation.written for claim in claims for citation in (*claim.citations, *claim.dismissed)}
        for written in [*self.seen.made_up_in(answer.rationale), *policy.made_up()]:
            if written not in named:
                self.add_defect("fabricated_citation", f"it cites {written}, which no call returned")
        if others := policy.wrongly_relied_on():
            self.add_defect("wrong_policy", f"it rests on {', '.join(others[:5])}; {self.gold.document} governs")

    def check(self, claim: Claim, fact: Fact | None) -> _Checked:
        """Compare a claim with its fact, and record a false value or an absence that was not searched for."""
        field = self.gold.form[claim.name]
        if fact is None:
            keys = [show(other.key) for other in self.gold.facts if other.name == claim.name and other.key is not None]
            entries = f"its entries are {', '.join(keys)}" if keys else "it has no entries"
            self.add_defect(
                "false_finding", f"{claim.label} is reported as {show(claim.value)}; in the chart {entries}"
            )
            return _Checked(claim, None, False, False)
        right = any(field.distance(claim.value, value) is not None for value in [fact.value, *fact.accept])
        if not right:
            detail = f"{fact.label} is reported as {show(claim.value)}; in the chart it is {show(fact.value)}"
            self.add_defect("false_finding", detail + self.rows_for(fact))
        if field.is_absent(claim.value):
            if right and (missed := self.unsearched(fact)):
                detail = f"{fact.label} is reported absent, and no call would have found {missed}"
                self.add_defect("unsearched_negative", detail)
            return _Checked(claim, fact, right, right and not missed)
        shown = fact
        if right and field.distance(claim.value, fact.value) is None:
            # Another reading that the rule accepts has rows of its own, which the gold keeps as context.
            shown = fact.model_copy(deep=True)
            shown.support.refs += fact.context
            shown.support.excerpts += fact.context_excerpts
        supported = is_supported(claim, shown, field, self.seen, self.probes)
        if supported and (unseen := unseen_part(claim, shown, self.seen, self.probes)):
            detail = f"{fact.label} cites the right rows, and no call showed {unseen}"
            self.add_defect("unsupported_verdict" if fact.decisive else "unsupported_finding", detail)
        if right and supported and not field.is_absent(fact.value) and (missed := self.unsearched(fact)):
            detail = f"{fact.label} holds only if nothing overrides it, and no call would have found {missed}"
            self.add_defect("unsearched_negative", detail)
        return _Checked(claim, fact, right, supported)

    def check_citations(self, checked: list[_Checked], required: list[Fact]) -> float:
        """Record shortcuts, unsupported values and dumps. Return the share of the citations that support a value."""
        relevance, supporting, unseen = Relevance(self.gold), 0, 0
        stray: dict[tuple[str, str], int] = {}
        for claim, fact, right, borne_out in checked:
            found = relevance.sort(claim, fact, is_supported=borne_out)
            for name, decoys in found.forbidden.items():
                about = self.gold.shortcuts[name].about
                advice = " Beside good evidence, list it under dismissed." if borne_out and fact else ""
                self.add_defect(name, f"{claim.label} rests on {self.cited(decoys)}. {about}{advice}")
            if (count := sum(found.stray.values())) > STRAY_ROWS:
                self.add_defect("evidence_dump", f"{claim.name} cites {count} rows or quotes that do not bear on it")
            stray |= {(claim.name, written): count for written, count in found.stray.items()}
            if not claim.is_present:
                continue
            supporting += max(borne_out, found.supporting)
            unseen += sum(not citation.seen for citation in claim.citations)
            if right and not borne_out and not found.forbidden:
                defect = "unsupported_verdict" if fact and _is_among(fact, required) else "unsupported_finding"
                rows = self.rows_for(fact) if fact else ""
                self.add_defect(defect, f"{(fact or claim).label} {self.why_unsupported(claim, fact)}{rows}")
        count = sum({written: rows for (_, written), rows in stray.items()}.values())
        if count > _STRAY_ROWS_IN_ALL and not any(defect.id == "evidence_dump" for defect in self.defects):
            self.add_defect("evidence_dump", f"its findings cite {count} rows or quotes that do not bear on them")
        total = supporting + sum(stray.values()) + unseen
        return supporting / total if total else float(any(each.right and each.borne_out for each in checked))

    def unsearched(self, fact: Fact) -> str | None:
        """Return a record of the absent thing that none of the agent's calls would have found, in words."""
        witnesses = in_every_section(fact.witnesses, self.seen.read_whole)
        return next((witness.about for witness in witnesses if not self.probes.would_show(witness)), None)

    def was_retrieved(self, fact: Fact) -> bool:
        if self.gold.form[fact.name].is_absent(fact.value):
            return any(call.tables for call in self.calls) and not self.unsearched(fact)
        return self.seen.holds(fact.support)

    def finding_must_dos(self, checked: list[_Checked], required: list[Fact], retrieved: list[Fact]) -> list[MustDo]:
        """Return the steps for the required facts, and for any other that the answer reports."""
        rubric, right = self.gold.rubric, [each.fact for each in checked if each.fact and each.right]
        weight = rubric.retrieve / max(1, len(required))
        must_dos = [MustDo(f"retrieve {fact.label}", weight, _is_among(fact, retrieved)) for fact in required]
        counted = [*required, *(each.fact for each in checked if each.fact)]
        facts = [fact for fact in self.gold.facts if _is_among(fact, counted)]
        for fact in facts:
            share = rubric.findings.get(fact.name, 1) / sum(other.name == fact.name for other in facts)
            must_dos.append(MustDo(f"report {fact.label}", share, _is_among(fact, right)))
        return must_dos

    def process_score(self, must_dos: list[MustDo]) -> float:
        weights = {name: shortcut.weight for name, shortcut in self.gold.shortcuts.items() if shortcut.weight > 0}
        penalty = sum(weights.get(name, _DEFECT_WEIGHT) for name in sorted({defect.id for defect in self.defects}))
        earned = sum(must_do.weight for must_do in must_dos if must_do.met)
        return max(0.0, earned - penalty) / sum(must_do.weight for must_do in must_dos)

    def why_unsupported(self, claim: Claim, fact: Fact | None) -> str:
        if not claim.citations:
            return "cites no ref, quote or call"
        if any(c.call and not c.quote and c.call.result and not is_citable(c.call) for c in claim.citations):
            return f"cites a call with over {CALL_ROWS} rows, which points at none of them"
        if fact and fact.in_row and any(c.ref in fact.support.refs for c in claim.citations):
            return "cites the right row, and no call showed its value"
        if fact and any(c.quote and c.points_at(fact.support) for c in claim.citations):
            return "quotes too little of the sentence to state the fact"
        if (
            fact
            and fact.support.excerpts
            and any(c.ref and table_of(c.ref) in NOTE_TABLES and not c.quote for c in claim.citations)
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


def _nearest_route(facts: list[Fact], established: list[Fact]) -> list[Fact]:
    """Return the decisive facts of the route on which the fewest are not established."""
    names = dict.fromkeys(route for fact in facts for route in fact.routes) or [""]
    routes = [[f for f in facts if f.decisive and (not f.routes or name in f.routes)] for name in names]
    return min(routes, key=lambda route: sum(not _is_among(fact, established) for fact in route))


def _grounding(kind: str, both: tuple[float, float] | None) -> dict[str, float | None]:
    """Return the precision, the recall, and their harmonic mean."""
    precision, recall = both or (None, None)
    mean = both and (2 * both[0] * both[1] / sum(both) if sum(both) else 0.0)
    return {f"{kind}_grounding": mean, f"{kind}_precision": precision, f"{kind}_recall": recall}


def _is_among(fact: Fact, facts: list[Fact]) -> bool:
    """Return `fact in facts`, by identity."""
    return any(other is fact for other in facts)
