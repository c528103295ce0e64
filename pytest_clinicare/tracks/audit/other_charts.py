"""Adds to each case's gold what the scenario's other charts show: how notes word a finding, and where it is found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...ehr.records import grouped
from ...ehr.schema import table_of
from .gold import Fact, RuleOutcome
from .scenario import Scenario


def add_from_other_charts(scenario: Scenario, outcomes: Sequence[RuleOutcome]) -> None:
    """Give each case the wordings of what its notes lack, and the sources of the findings that do not apply to it."""

    def kind(fact: Fact) -> tuple[str, Any]:
        key = scenario.form[fact.name].key
        return fact.name, fact.key if key and key.type == "choice" else None

    facts = [fact for outcome in outcomes for fact in outcome.facts]
    found: dict[tuple[str, Any, str], dict[str, None]] = defaultdict(dict)
    sections: dict[tuple[str, Any], set[str]] = defaultdict(set)
    for fact in facts:
        excerpts = fact.support.excerpts
        sections[kind(fact)].update(e.section for e in excerpts if e.section and table_of(e.ref) == "discharge_notes")
        for table, own in grouped([table_of(each.ref) for each in excerpts], excerpts).items():
            # Any of a chart's sentences would lead a search to the fact, so together they are one wording.
            found[(*kind(fact), table)][" ".join(dict.fromkeys(each.text for each in own))] = None
    for fact in facts:
        tables = sorted({witness.table for witness in fact.witnesses if witness.sentence})
        fact.wordings = {table: list(found[key]) for table in tables if (key := (*kind(fact), table)) in found}
        fact.sections = sorted(sections[kind(fact)]) if "discharge_notes" in tables else []
    sources: dict[str, set[str]] = defaultdict(set)
    for fact in facts:
        sources[fact.name].update(map(table_of, [*fact.support.refs, *(each.ref for each in fact.support.excerpts)]))
    for outcome in outcomes:
        applying = {fact.name for fact in outcome.facts}
        outcome.sources = {name: sorted(tables) for name, tables in sources.items() if tables and name not in applying}
