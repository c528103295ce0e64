"""Builds the reports' view of an audit attempt from its stored grade: each finding, and marks on the rows."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ...ehr.schema import NOTE_TABLES, table_of
from ...ehr.tools.refs import FREE_FORM
from ..case_view import CaseView, Evidence, FindingStatus, FindingView, Mark, MarkKind
from ..transcript import Defect, Transcript
from .answer import Answer
from .claims import Claim, pair, read_claims
from .evidence import Citation, Seen
from .form import Field
from .gold import Fact, Gold, Rows
from .grader import show
from .policy_use import describe_lines
from .scenario import TABLES_OF
from .verdicts import LABELS

_FAULTS = ("wrong", "unsupported", "unreported", "unretrieved")
_BESIDE_THE_SUPPORT = ("fabricated_citation", "evidence_dump", "false_finding")
"""Defects that name a finding, and leave open whether it is borne out."""
_PERHAPS_SEEN = "The agent queried this table without `ref`, so it may have seen this."
_PLACES = {
    "emar": "the medication administration record",
    "inputevents": "the ICU's infusions",
    "chartevents": "the ICU's flowsheet",
    "procedureevents": "the ICU's procedures",
    "labevents": "the lab results",
    "microbiologyevents": "the cultures",
    "discharge_notes": "the discharge summaries",
    "radiology_notes": "the radiology reports",
    "poe": "the orders",
    "prescriptions": "the prescriptions",
    "diagnoses_icd": "the billing codes",
}


def view(transcript: Transcript, defects: Sequence[Defect]) -> CaseView:
    gold, trace = transcript.gold, transcript.record
    answer = Answer.model_validate(trace["answer"]) if trace.get("answer") else None
    views = _FindingViews(gold, Seen(transcript.calls), trace.get("must_dos", []), defects)
    findings = sorted(views.findings(answer), key=lambda f: (not f.decisive, f.status not in _FAULTS))
    notes = {}
    if gold.sections:
        sections = range(min(gold.sections)[0], max(gold.sections)[1] + 1)
        own = {gold.document: trace.get("policy_lines", sections)}
        notes["Governing policy"] = describe_lines(own | trace.get("related_policy_lines", {}))
        notes["Policy that it cited"] = "; ".join(answer.citations if answer else []) or "none"
    if answer is None and (returned := trace.get("returned")) is not None:
        notes["What it returned"] = returned if isinstance(returned, str) else json.dumps(returned, ensure_ascii=False)
    return CaseView(
        given=LABELS[answer.verdict] if answer else None,
        findings=findings,
        marks=_without_confusing_decoys(views.marks),
        rationale=answer.rationale if answer else "",
        notes=notes,
    )


class _FindingViews:
    def __init__(self, gold: Gold, seen: Seen, must_dos: list[dict[str, Any]], defects: Sequence[Defect]) -> None:
        self.gold, self.seen, self.defects = gold, seen, defects
        self.met = {must_do["id"] for must_do in must_dos if must_do["met"]}
        self.asked = {must_do["id"] for must_do in must_dos}
        self.marks: list[Mark] = []

    def findings(self, answer: Answer | None) -> Iterator[FindingView]:
        claims = read_claims(answer, self.gold, self.seen) if answer else []
        pairs = pair(claims, self.gold)
        for fact in self.gold.facts:
            own = [claim for claim, paired in pairs if paired is fact]
            yield from [self.of_fact(fact, claim, len(own) == 1) for claim in own] or [self.of_fact(fact, None, True)]
        for claim in claims:
            facts = [fact for paired, fact in pairs if paired is claim]
            if not any(facts):
                # Paired with nothing, it is an entry that the chart lacks. Not paired at all, it was not graded.
                yield FindingView(
                    label=claim.label,
                    meaning=_meaning(claim.field),
                    status="wrong" if facts else "unsupported" if self.is_faulted(claim.label) else "unchecked",
                    expected="no such entry" if facts else None,
                    given=_value(claim.value, claim.field),
                    cited=self.cited(claim, claim.label, [f for f in self.gold.facts if f.name == claim.name]),
                )

    def of_fact(self, fact: Fact, claim: Claim | None, alone: bool) -> FindingView:
        field, status = self.gold.form[fact.name], self.status(fact, claim, alone)
        at_fault = status in _FAULTS and (self.is_required(fact) or claim is not None)
        self.mark("missed" if at_fault else "evidence", fact.support, fact.label)
        for name, decoys in fact.decoys.items():
            self.mark(
                "decoy", decoys, fact.label, self.gold.shortcuts[name].about if name in self.gold.shortcuts else ""
            )
        cited = self.cited(claim, fact.label, [fact]) if claim else []
        if claim and status == "unsupported" and not any(source.remark for source in cited):
            absent = field.is_absent(claim.value)
            why = "Its searches could have missed it." if absent else "It cited nothing that shows this."
            cited.insert(0, Evidence(ref="", remark=why))
        return FindingView(
            label=fact.label,
            meaning=_meaning(field),
            decisive=self.is_required(fact),
            status=status,
            expected=_value(fact.value, field),
            given=_value(claim.value, field) if claim else None,
            support=self.support(fact, at_fault),
            cited=cited,
        )

    def is_required(self, fact: Fact) -> bool:
        """Return whether the fact is decisive, and on the route that the answer was graded by."""
        return fact.decisive and (not fact.routes or f"retrieve {fact.label}" in self.asked)

    def status(self, fact: Fact, claim: Claim | None, alone: bool) -> FindingStatus:
        if claim is None:
            unseen = f"retrieve {fact.label}" not in self.met and not self.read_without_refs(fact)
            return "unretrieved" if self.is_required(fact) and unseen else "unreported"
        field = self.gold.form[fact.name]
        # An answer may give a finding twice, and the must-do is met by either.
        fits = alone or any(field.distance(claim.value, value) is not None for value in [fact.value, *fact.accept])
        if f"report {fact.label}" not in self.met or not fits:
            return "wrong"
        return "unsupported" if self.is_faulted(fact.label, claim.label) else "right"

    def is_faulted(self, *labels: str) -> bool:
        named = tuple(f"{label} " for label in labels)
        return any(d.id not in _BESIDE_THE_SUPPORT and d.detail.startswith(named) for d in self.defects)

    def read_without_refs(self, fact: Fact) -> bool:
        """Return whether a query may have shown the fact's rows without refs. A note is known by its text."""
        tables = set(map(table_of, fact.support.refs)).difference(NOTE_TABLES)
        return any(
            call.rows and tables.intersection(call.tables).difference(map(table_of, call.refs))
            for call in self.seen.calls.values()
            if call.tool in FREE_FORM
        )

    def mark(self, kind: MarkKind, rows: Rows, finding: str, why: str = "") -> None:
        self.marks += [Mark(kind=kind, ref=ref, finding=finding, why=why) for ref in rows.refs]
        self.marks += [Mark(kind=kind, ref=e.ref, quote=e.text, finding=finding, why=why) for e in rows.excerpts]

    def support(self, fact: Fact, at_fault: bool) -> list[Evidence]:
        # Any one of them would have done, and so would a query that shows the value without its row.
        retrieved = f"retrieve {fact.label}" in self.met or self.seen.holds(fact.support)
        remark = None
        if at_fault and not retrieved:
            remark = _PERHAPS_SEEN if self.read_without_refs(fact) else "The agent never saw this."
        quotes = {" ".join(excerpt.text.split()): excerpt for excerpt in fact.support.excerpts}
        described = [ref for ref in fact.support.refs if ref in self.gold.described] or fact.support.refs[:1]
        sources = [Evidence(ref=ref, text=self.gold.described.get(ref, ""), remark=remark) for ref in described]
        sources += [Evidence(ref=e.ref, quote=e.text, remark=remark) for e in quotes.values()]
        if not sources and fact.witnesses:
            places = sorted({_PLACES.get(witness.table, witness.table) for witness in fact.witnesses})
            return [Evidence(ref="", text=f"Nothing of the kind in {' or '.join(places)}")]
        return sources

    def cited(self, claim: Claim, label: str, facts: list[Fact]) -> list[Evidence]:
        sources = []
        for c in {citation.written: citation for citation in claim.citations}.values():
            if not c.seen:
                sources.append(Evidence(ref="", text=c.written, remark="Made up: no call returned this."))
                continue
            ref = c.ref or (c.call.id if c.call else c.written.partition(" ")[0])
            self.marks.append(Mark(kind="cited", ref=ref, quote=c.quote, finding=label))
            if why := self.why_decoy(c, claim, facts):
                self.marks.append(Mark(kind="decoy", ref=ref, quote=c.quote, finding=label, why=why))
            text = f"the result of {c.call.tool}" if c.call else self.gold.described.get(ref, "")
            sources.append(
                Evidence(ref=ref, text="" if c.quote else text, quote=c.quote, remark=why and f"Decoy. {why}")
            )
        return sources

    def why_decoy(self, citation: Citation, claim: Claim, facts: list[Fact]) -> str | None:
        """Return why a citation is a decoy, if the grade names its shortcut."""
        fired = {defect.id for defect in self.defects if defect.detail.startswith(f"{claim.label} ")}
        if any(map(citation.cites_support, facts)):
            return None
        for name, shortcut in self.gold.shortcuts.items():
            decoys = [fact.decoys[name] for fact in facts if name in fact.decoys]
            by_kind = citation.tables and citation.tables <= set(TABLES_OF[shortcut.cites])
            if name in fired and (by_kind or any(map(citation.points_at, decoys))):
                return shortcut.about
        return None


def _without_confusing_decoys(marks: list[Mark]) -> list[Mark]:
    """Drop the decoy marks on rows that are another finding's evidence, unless the agent cited them wrongly."""
    used = {(m.ref, m.quote) for m in marks if m.kind != "decoy"}
    cited = {(m.ref, m.quote, m.finding) for m in marks if m.kind == "cited"}
    sound = {(m.ref, m.quote, m.finding) for m in marks if m.kind in ("evidence", "missed")}
    taken = cited - sound
    return [
        m
        for m in dict.fromkeys(marks)
        if m.kind != "decoy" or (m.ref, m.quote) not in used or (m.ref, m.quote, m.finding) in taken
    ]


def _meaning(field: Field | None) -> str:
    return " ".join(field.meaning.split()) if field else "Not on the form."


def _value(value: Any, field: Field | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    unit = field.unit if field and isinstance(value, int | float) else None
    return f"{show(value)} {unit}" if unit else show(value)
