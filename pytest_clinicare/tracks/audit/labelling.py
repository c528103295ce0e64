"""Makes a case's gold by running the scenario's rule on its chart."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ..._errors import SetupError
from ...cache import digest_of
from ...ehr.chart import Chart
from ...ehr.notes import sentences
from ...ehr.records import grouped
from ...ehr.related_rows import companions, describe, equivalents
from ...ehr.schema import NOTE_TABLES, Row, table_of
from ...ehr.tools.chart_toolset import ChartToolSet
from ...sandbox.recorder import Recorder
from ...sandbox.sandbox import Sandbox
from ...synth.markup import without_markup
from ...synth.patient_draft import Passage
from .auditor import Decision, Entry, run_rule
from .events import Events
from .form import words
from .gold import Excerpt, Fact, Rows, RuleOutcome
from .hospital import ScenarioPolicy
from .must_see import must_see
from .quotes import words_around
from .rule_inputs import RuleInputs
from .scenario import TABLES_OF, Scenario
from .searches import CannotLabel
from .witnesses import witnesses

_MOST_DESCRIBED = 40


def label(
    inputs: RuleInputs, chart: Chart, params: Mapping[str, str], planted: Sequence[tuple[str, Passage]] = ()
) -> RuleOutcome:
    """Run the rule and return its outcome. `planted` adds the passages that a synthetic chart marked, unseen by it.

    A real chart is decided by its tables, or not at all: that raises `CannotLabel`.
    """
    return make_outcome(inputs.policy.scenario, chart, decide(inputs, chart, params), planted)


def decide(inputs: RuleInputs, chart: Chart, params: Mapping[str, str], module: str = "rule") -> Decision:
    """Return the verdict and the findings, without the slower work of making the gold."""
    return run_rule(Sandbox(Recorder(ChartToolSet(chart))), params, inputs, module)


def decide_if_eligible(inputs: RuleInputs, chart: Chart, params: Mapping[str, str]) -> Decision:
    """Return what `decide` does, or raise `CannotLabel` if a real chart lacks what the question takes for granted."""
    scenario, decision = inputs.policy.scenario, decide(inputs, chart, params)
    present = {entry.name for entry in decision.entries if not scenario.form[entry.name].is_absent(entry.value)}
    if scenario.mining and not present.issuperset(scenario.mining.premise):
        raise CannotLabel("the question's premise is false")
    return decision


@functools.lru_cache(maxsize=64)
def rule_version(policy: ScenarioPolicy) -> str:
    """Return a hash of a policy and its rule, which together give a real case its label."""
    return f"{policy.digest[:8]}{digest_of(policy.scenario.rule_files)[:8]}"


def make_outcome(
    scenario: Scenario,
    chart: Chart,
    decision: Decision,
    planted: Sequence[tuple[str, Passage]] = (),
) -> RuleOutcome:
    marked = [(note, replace(p, text=without_markup(p.text))) for note, p in planted if p.supports or p.decoy]
    ids = {note_id for note_id, _ in marked}
    notes = {row["note_id"]: row["ref"] for table in NOTE_TABLES for row in chart.where(table, "note_id", ids)}
    maker = _FactMaker(scenario, chart, [(notes[note_id], passage) for note_id, passage in marked])
    facts = [maker.fact(entry) for entry in decision.entries]
    if not any(fact.decisive for fact in facts):
        if chart.real:
            raise CannotLabel("no finding decides the case")
        raise SetupError("The rule reported no decisive finding, so a guess would pass as an investigation.")
    return RuleOutcome(verdict=decision.verdict, facts=facts, described=maker.described, passages=decision.passages)


def _sentences_of(passage: Excerpt) -> list[Excerpt]:
    return [Excerpt(ref=passage.ref, text=text) for _, text in sentences(passage.text)]


class _FactMaker:
    def __init__(self, scenario: Scenario, chart: Chart, planted: list[tuple[str, Passage]]) -> None:
        self._scenario, self._chart, self._planted = scenario, chart, planted
        self._same: dict[str, list[str]] = {}
        self.described: dict[str, str] = {}

    def fact(self, entry: Entry) -> Fact:
        absent = self._scenario.form[entry.name].is_absent(entry.value)
        if not (entry.evidence.searches if absent else entry.evidence):
            raise SetupError(f"The rule reported {entry.name} with no {'search' if absent else 'evidence'} behind it.")
        support = self._rows(() if absent else entry.evidence)
        if not absent:
            support.refs += self._same_culture_time(support.refs, entry.value)
            planted = [Excerpt(ref=ref, text=p.text) for ref, p in self._planted if entry.name in p.supports]
            # A passage supports just those entries of a keyed finding for which the rule found a sentence of it.
            support.excerpts += [
                part
                for passage in planted
                if entry.key is None or any(words(own.text) in words(passage.text) for own in support.excerpts)
                for part in _sentences_of(passage)
                if not any(own.ref == part.ref and words(part.text) in words(own.text) for own in support.excerpts)
            ]
        context = {event.ref for event in (*entry.evidence, *entry.evidence.pool, *entry.context)}
        any_row = bool(entry.evidence.searches) and not any(s.example or s.note for s in entry.evidence.searches)
        if not any_row or len(context) <= _MOST_DESCRIBED:
            context.update(ref for row in self._fetch(context) for ref in self._equivalents(row))
            shortcuts = [each for each in self._scenario.shortcuts.values() if entry.name in each.findings]
            forbidden = {table for each in shortcuts if not each.corroborates for table in TABLES_OF[each.cites]}
            others = (other["ref"] for row in self._fetch(support.refs) for other in companions(self._chart, row))
            tempting = {event.ref for events in entry.decoys.values() for event in events}
            context.update(ref for ref in others if table_of(ref) not in forbidden and ref not in tempting)
        decoys = {}
        for name, shortcut in self._scenario.shortcuts.items():
            if name in entry.decoys and entry.name not in shortcut.findings:
                raise SetupError(f"The shortcut {name} does not list the finding {entry.name}.")
            if entry.name in shortcut.findings:
                marked = self._rows(entry.decoys.get(name, ()))
                marked.refs = [ref for ref in marked.refs if ref not in support.refs]
                marked.excerpts += [Excerpt(ref=ref, text=p.text) for ref, p in self._planted if p.decoy == name]
                decoys[name] = marked
        field = self._scenario.form[entry.name]
        searches = [s for s in entry.evidence.searches if absent or (s.rival and not s.rare and field.type == "number")]
        searches += entry.rules_out.searches
        cells = (row.values() for row in self._fetch(support.refs[:1]))
        is_measured = field.type in ("number", "integer", "time", "date") and not field.computed
        made_up = (w for search in searches for w in witnesses(self._chart, search))
        return Fact(
            name=entry.name,
            key=entry.key,
            value=entry.value,
            accept=entry.accept,
            decisive=entry.decisive,
            routes=entry.routes,
            support=support,
            any_row=any_row,
            is_given=not absent and any(s.example.get("event_txt") == "Administered" for s in entry.evidence.searches),
            in_row=is_measured and any(entry.value in own for own in cells),
            must_see={} if absent else must_see(self._chart, entry, field, support),
            context=sorted(context - set(support.refs)),
            context_excerpts=self._rows(entry.context.where(lambda event: event.text)).excerpts,
            witnesses=list({witness.model_dump_json(): witness for witness in made_up}.values()),
            decoys={name: marked for name, marked in decoys.items() if marked.refs or marked.excerpts},
        )

    def _same_culture_time(self, refs: list[str], value: object) -> list[str]:
        """Return the other rows of a culture's specimen that hold the value as their time of collection or result."""
        cultures = self._fetch(ref for ref in refs if table_of(ref) == "microbiologyevents")
        others = (other for row in cultures for other in companions(self._chart, row))
        timed = (row["ref"] for row in others if value in (row["charttime"], row["storetime"]))
        return [ref for ref in dict.fromkeys(timed) if ref not in refs]

    def _fetch(self, refs: Iterable[str]) -> list[Row]:
        by_table = grouped(map(table_of, unique := [*dict.fromkeys(refs)]), unique)
        return [row for table, own in by_table.items() for row in self._chart.where(table, "ref", own)]

    def _equivalents(self, row: Row) -> list[str]:
        if row["ref"] not in self._same:
            self._same[row["ref"]] = [other["ref"] for other in equivalents(self._chart, row)]
        return self._same[row["ref"]]

    def _rows(self, events: Events | tuple[()]) -> Rows:
        refs, excerpts = [], []
        rows = {row["ref"]: row for row in self._fetch(event.ref for event in events)}
        for number, event in enumerate(events):
            row = rows[event.ref]
            if number < _MOST_DESCRIBED and event.ref not in self.described:
                self.described[event.ref] = describe(self._chart, row)
            if event.text is None:
                refs += [event.ref, *self._equivalents(row)]
            else:
                *earlier, key = event.matches or [()]
                around = words_around(event.text, row["text"], event.section)
                topic, section = sum(earlier, ()), event.section
                excerpts.append(
                    Excerpt(ref=event.ref, text=event.text, key=key, topic=topic, around=around, section=section)
                )
        return Rows(refs=list(dict.fromkeys(refs)), excerpts=list(dict.fromkeys(excerpts)))
