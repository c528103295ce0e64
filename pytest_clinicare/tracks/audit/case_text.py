"""Writes the text for a failed audit test, and for `clinicare cases show`."""

from __future__ import annotations

from ..._text import hanging
from ...ehr.schema import NOTE_TABLES
from ..declarations import CaseInfo
from .answer import Answer
from .audit_case import AuditCase
from .gold import Fact, Gold
from .grader import ProcessGrade, describe_support, show
from .policy_use import by_document, describe_lines
from .twins import list_cases
from .verdicts import LABELS


def explain_grade(question: str, gold: Gold, answer: Answer | None, graded: ProcessGrade) -> str:
    lines = [
        hanging("Question  ", question),
        f"Expected  {LABELS[gold.verdict]}",
        f"Answered  {LABELS[answer.verdict] if answer else 'nothing'}",
    ]
    if graded.defects:
        lines += ["", "Defects", *(hanging(f"  {defect.id}: ", defect.detail, 4) for defect in graded.defects[:12])]
    if graded.unknown_names:
        lines += ["", hanging("Not on the form, so not graded: ", ", ".join(graded.unknown_names[:12]), 4)]
    lines += ["", "What decides the case" if gold.facts else "The case has a label, and no gold evidence."]
    for fact in graded.required:
        lines += _fact_lines(gold, fact, _status(fact, graded))
    if gold.sections:
        lines += ["", f"Policy    {describe_lines(by_document(graded.policy_lines))}"]
    return "\n".join(lines)


def describe_case(info: CaseInfo, case: AuditCase, seed: int | None, *, notes: bool) -> str:
    """Return the question and its gold. A synthetic case, which has a seed, also says how its twin differs."""
    gold, trap = case.gold, f", a trap for {info.trap}" if info.trap else ""
    lines = [
        f"Case      {case.id} ({info.variant or info.label}{trap}), subject_id {case.subject_id}",
        hanging("Question  ", case.task().question),
        f"Verdict   {LABELS[gold.verdict]}",
        "",
        "Findings",
    ]
    for fact in gold.facts:
        routes = f" on the route {' or '.join(fact.routes)}" if fact.routes else ""
        lines += _fact_lines(gold, fact, ("decisive" if fact.decisive else "not decisive") + routes)
        for name, decoys in fact.decoys.items():
            rows = [f"{ref}, {gold.described[ref]}" for ref in decoys.refs if ref in gold.described]
            rows += [f'"{excerpt.text}"' for excerpt in decoys.excerpts]
            more = f" (and {len(rows) - 1} more)" if len(rows) > 1 else ""
            lines += [hanging("      ", f"decoy for {name}: {row}{more}", 8) for row in rows[:1]]
    lines += ["", hanging("Policy    ", ", ".join(case.policy.in_force))]
    for document, line in case.policy.lines_with(gold.passages):
        lines.append(hanging("  ", f"{document} L{line}: {case.policy.documents[document].lines[line - 1]}", 6))
    if seed is not None:
        [twin] = [
            slot for slot in list_cases(case.scenario, seed) if slot.info.twin == info.twin and slot.info.id != case.id
        ]
        lines.append(f"Twin      {twin.info.id} ({twin.info.variant}): {LABELS[twin.info.expected]}")
        lines.append(f"Differs   {twin.twins.difference}")
        lines += [hanging("Hazards   ", ", ".join(twin.twins.hazards))] if twin.twins.hazards else []
    for table in NOTE_TABLES if notes else ():
        for note in case.chart.rows(table):
            if note["hadm_id"] is None or case.params.get("hadm_id") in (None, str(note["hadm_id"])):
                lines.append(f"\n===== {note['note_id']}, {note['charttime']} =====\n{note['text'] or ''}")
    return "\n".join(lines)


def _fact_lines(gold: Gold, fact: Fact, status: str) -> list[str]:
    streams = " or ".join(sorted({witness.table for witness in fact.witnesses}))
    where = describe_support(gold, fact) or (streams and f"not in {streams}")
    return [
        hanging("  ", f"{fact.label} = {show(fact.value)} [{status}]", 6),
        *([hanging("      ", where)] if where else []),
    ]


def _status(fact: Fact, graded: ProcessGrade) -> str:
    if fact in graded.established:
        return "shown"
    return "retrieved, but not shown" if fact in graded.retrieved else "missed: no call retrieved it"
