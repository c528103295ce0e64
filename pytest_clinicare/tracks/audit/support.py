"""Decides whether what a claim cites bears it out: a row, a quote, a call, or a calculation over calls."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ...ehr.schema import Row, table_of
from ...ehr.time_text import ISO_TIME
from ...ehr.tools.refs import FREE_FORM
from ...sandbox.trace import Call
from .altered_charts import CellTest
from .claims import Claim
from .evidence import Citation, Seen, is_citable, shown
from .form import Field
from .gold import Fact, Witness
from .probes import Probes
from .quotes import states

_LONGEST_CELL = 1000
_LONGEST_CHAIN = 8
_MEDICATION_RECORD = {"emar", "emar_detail", "pharmacy"}
_ROUNDING = re.compile(r"(?<=[\w)]), ?[0-4]\)")
"""The number of digits in a call of `round`, which is no value that was typed in."""
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?!\w)")


def is_supported(claim: Claim, fact: Fact, field: Field, seen: Seen, probes: Probes) -> bool:
    """Return whether a claim's citations show the fact. Probes run only if no plain check settles it."""

    # A query may give the value in the other unit in which it is reported.
    values = [fact.value, *fact.accept, *field.unconverted(claim.value)]

    def is_the_value(cell: Any) -> bool:
        brief = not isinstance(cell, str) or len(cell) <= _LONGEST_CELL
        return brief and any(field.occurs_in(cell, value) for value in values)

    def is_the_value_or_as_reported(cell: Any) -> bool:
        return any(field.occurs_in(cell, value) for value in [fact.value, *fact.accept]) or field.is_in(
            cell, claim.value
        )

    calls = [citation for citation in claim.citations if citation.call and not citation.quote]
    tables = {table_of(ref) for ref in [*fact.support.refs, *(each.ref for each in fact.support.excerpts)]}
    cites_it = any(citation.cites_support(fact) for citation in claim.citations if citation.quote or not citation.call)
    if fact.in_row and not seen.showed(tables, is_the_value_or_as_reported, fact.value):
        # A query may have shown it in another form, such as minutes after a known time.
        queries = [call for call in seen.calls.values() if cites_it and call.tool in FREE_FORM and call.result_json]
        is_derived = probes.any(lambda call: probes.shows_inputs(call, fact), queries)
        return is_derived or _is_worked_out(calls, fact, is_the_value, probes)
    if cites_it:
        return True
    small = [(citation, citation.call) for citation in calls if citation.call and is_citable(citation.call)]
    if any(citation.points_at(fact.support, states) for citation, _ in small):
        return True
    probed = [call for _, call in small if not (fact.support.excerpts and _holds_whole_note(call))]
    if field.type in ("boolean", "choice"):
        return probes.any(lambda call: probes.depends(call, fact, None), probed)

    def shows_it(call: Call) -> bool:
        if any(map(is_the_value, shown(call))) and probes.depends(call, fact, is_the_value):
            return True
        return field.computed and probes.shows_inputs(call, fact)

    return probes.any(shows_it, probed) or _is_worked_out(calls, fact, is_the_value, probes)


def unseen_part(claim: Claim, fact: Fact, seen: Seen, probes: Probes) -> str | None:
    """Return what makes the cited rows count, such as their time, if no call showed it or filtered on it."""
    if fact.is_given and not _saw_status(claim, fact, seen, probes):
        return "whether the dose was given"
    supporting = [citation for citation in claim.citations if citation.call or citation.cites_support(fact)]
    cited = set().union(*(citation.tables for citation in supporting))
    for about, by_table in fact.must_see.items():
        # The same event may have been read in another table that records it, or in a note.
        tables = {"emar_detail" if table == "emar" and table not in by_table else table for table in cited}
        if not tables or not tables <= by_table.keys() or any(citation.quote for citation in supporting):
            continue
        own = {citation.ref for citation in supporting if citation.ref}
        if not any(_noticed(table, by_table[table], about, own, fact, seen, probes) for table in sorted(tables)):
            return about
    return None


def _noticed(table: str, changes: Row, about: str, cited: set[str], fact: Fact, seen: Seen, probes: Probes) -> bool:
    """Return whether some call's result depends on these columns of the cited rows, or else of all the support."""
    refs = {ref for ref in fact.support.refs if table_of(ref) == table}
    refs = refs & cited or refs
    rows = (row for call in seen.calls.values() if table in call.tables for row in call.rows)
    if not refs or any(str(row.get("ref")) in refs and not changes.keys().isdisjoint(row) for row in rows):
        return True
    own = {table: [{"ref": ref} for ref in sorted(refs)]}
    return probes.would_show(
        Witness(about=f"a change to {about}, {fact.label}", table=table, rows=own, changes=changes)
    )


def _saw_status(claim: Claim, fact: Fact, seen: Seen, probes: Probes) -> bool:
    """Return whether the agent could tell that the doses which it cites from emar alone were given."""
    doses = [ref for ref in fact.support.refs if table_of(ref) == "emar"]
    if not doses or any(not citation.tables <= _MEDICATION_RECORD for citation in claim.citations):
        return True
    rows = (row for call in seen.calls.values() if "emar" in call.tables for row in call.rows)
    if any("event_txt" in row and row.get("ref") in doses for row in rows):
        return True
    cited = [citation.ref for citation in claim.citations if citation.ref in doses]
    changes = {"event_txt": "Not Given"}
    withheld = (
        Witness(about="a dose not given", table="emar", rows={"emar": [{"ref": ref}]}, changes=changes)
        for ref in (cited or doses)[:5]
    )
    return any(map(probes.would_show, withheld))


def _is_worked_out(cited: list[Citation], fact: Fact, is_the_value: CellTest, probes: Probes) -> bool:
    """Return whether a cited call gives the value from numbers or times that earlier cited calls took from the fact."""
    calls = {each.call.id: each.call for each in cited if each.call and each.call.result_json}
    pointing = {each.call.id for each in cited if each.call and each.points_at(fact.support)}
    ordered = sorted(calls.values(), key=lambda call: int(call.id.partition(":")[2]))[-_LONGEST_CHAIN:]

    def rests_on_fact(call: Call, fewest: int) -> bool:
        typed = _literals(_code(call)) if call.tool in FREE_FORM else set()
        earlier = ordered[: ordered.index(call)]
        inputs = {each.id: typed & _literals(" ".join(map(str, shown(each)))) for each in earlier}
        return len(set().union(*inputs.values())) >= fewest and probes.any(
            lambda each: each.id in pointing or probes.shows_inputs(each, fact) or rests_on_fact(each, 1),
            [each for each in earlier if inputs[each.id]],
        )

    # A program that has the value typed into it must at least have had something to choose it from.
    results = [call for call in ordered if is_citable(call) and any(map(is_the_value, shown(call)))]
    return probes.any(
        lambda call: rests_on_fact(call, 2 if is_the_value(_ROUNDING.sub(")", _code(call)[:_LONGEST_CELL])) else 1),
        results,
    )


def _code(call: Call) -> str:
    return str(call.args.get("query") or call.args.get("code") or "")


def _literals(text: str) -> set[object]:
    """Return the numbers and the times, to the minute, in a text."""
    times = {time[:16].replace("T", " ") for time in ISO_TIME.findall(text)}
    return {*times, *map(float, _NUMBER.findall(ISO_TIME.sub(" ", text)))}


def was_seen(claim: Claim, field: Field, sources: Sequence[str], seen: Seen) -> bool:
    """Return whether a claim that has no fact to be compared with cites something that could show its value."""
    allowed = {*sources, *re.findall(r"\w+", field.meaning)}
    citations = [c for c in claim.citations if c.seen and not (sources and c.tables and allowed.isdisjoint(c.tables))]
    if field.type in ("boolean", "choice") or field.computed:
        return any(map(_points_at_something, citations))
    return any(field.is_in(cell, claim.value) for citation in citations for cell in seen.cells_of(citation))


def _points_at_something(citation: Citation) -> bool:
    if citation.call and not citation.quote:
        return is_citable(citation.call) and bool(citation.call.tables and shown(citation.call))
    return bool(citation.quote or citation.ref) and (not citation.quote or len(citation.quote.split()) >= 3)


def _holds_whole_note(call: Call) -> bool:
    return any(isinstance(cell, str) and len(cell) > _LONGEST_CELL for cell in shown(call))
