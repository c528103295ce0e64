"""Runs a scenario's rule with an `Auditor`, on which it records findings, and turns those into an answer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from ..._errors import SetupError, unknown
from ..._text import plain
from .answer import Answer, read_answer
from .events import Event, Events
from .evidence import STRAY_ROWS
from .hospital import ScenarioPolicy
from .quotes import QUOTE_WORDS
from .rule_inputs import RuleInputs
from .scenario import Scenario
from .searches import Caller, CannotLabel, Searches
from .verdicts import LABELS, Verdict

Evidence = Event | Events | Iterable[Event]
RESTS_ON_NOTES = "the verdict rests on what a note says or omits"


class Declined(CannotLabel):
    """Raised by `Auditor.decline`. The message is the rule's own, and could quote the chart."""


@dataclass(frozen=True)
class Entry:
    """One finding, or one entry of a keyed finding, as the rule reported it."""

    name: str
    key: Any
    value: Any
    evidence: Events
    decisive: bool
    routes: list[str]
    accept: list[Any]
    context: Events
    decoys: dict[str, Events]
    rules_out: Events


class Decision(NamedTuple):
    """What a rule gave for one case."""

    verdict: Verdict
    entries: list[Entry]
    passages: list[str]


def _events(evidence: Evidence) -> Events:
    if isinstance(evidence, Events):
        return evidence
    return Events((evidence,) if isinstance(evidence, Event) else tuple(evidence))


class Auditor(Searches):
    """The argument of `decide(audit)` in a scenario's rule.py: searches of the chart, and `report` for findings."""

    def __init__(
        self, sandbox: Caller, params: Mapping[str, str], inputs: RuleInputs, *, careless: bool = False
    ) -> None:
        super().__init__(sandbox, params, inputs.annotations)
        self.settings = inputs.policy.settings
        """The hospital's value of each of the scenario's settings, as in `audit.settings.window_hours`."""
        self.amended = inputs.policy.amended
        """Whether the policy's amendments are in force, as they are for every synthetic chart and no real one."""
        self._scenario, self._form = inputs.policy.scenario, inputs.policy.scenario.form
        self._careless = careless
        self._entries: list[Entry] = []
        self._passages: list[str] = []

    def report(
        self,
        name: str,
        value: Any,
        evidence: Evidence = (),
        *,
        key: Any = None,
        decisive: bool = True,
        route: str | Sequence[str] = (),
        accept: Sequence[Any] = (),
        context: Evidence = (),
        decoys: Mapping[str, Evidence] | None = None,
        rules_out: Evidence = (),
    ) -> None:
        """Record a finding, or with `key`, one entry of a keyed finding. One that is never reported is not graded.

        `evidence` is every event that would bear the value out, any one being enough. For an absent value (None or
        False) it is the search that came up empty. An agent must report a `decisive` finding, and may give any value
        in `accept` instead. It may cite the `context` freely. `decoys` maps a shortcut to the events that tempt it.
        `rules_out` is a search for what would have changed the value, such as a dose later than the last one.

        Where several sets of findings each settle the case, give each set's findings the same `route`, or several. An
        agent then needs the decisive findings that have no route, and those of any one route.
        """
        if name not in self._form:
            raise SetupError(unknown("finding", name, self._form))
        for shortcut in decoys or ():
            if shortcut not in self._scenario.shortcuts:
                raise SetupError(unknown("shortcut", shortcut, self._scenario.shortcuts))
        found = _events(evidence)
        if found.unavailable and self._form[name].is_absent(value):
            if decisive and not self._careless:
                lacking = " and ".join(sorted(filter(self.lacks, found.unavailable)))
                raise CannotLabel(f"needs {lacking}, which the store lacks" if lacking else RESTS_ON_NOTES)
            return
        marked = {shortcut: _events(events) for shortcut, events in (decoys or {}).items()}
        routes = sorted([route] if isinstance(route, str) else route) if decisive else []
        others = plain(accept), _events(context), marked, _events(rules_out)
        self._entries.append(Entry(name, plain(key), plain(value), found, decisive, routes, *others))

    def cite(self, *phrases: str) -> None:
        """Name the lines of the policy that give this case its verdict, each by a phrase that only it holds."""
        self._passages += [phrase for phrase in phrases if phrase not in self._passages]

    def decline(self, reason: str) -> NoReturn:
        """Leave a real case unlabelled, where the rule cannot decide it reliably. Keep the chart out of the reason."""
        raise Declined(reason)


def run_rule(sandbox: Caller, params: Mapping[str, str], inputs: RuleInputs, module: str = "rule") -> Decision:
    """Run the rule, and return its verdict, findings and passages."""
    scenario, auditor = inputs.policy.scenario, Auditor(sandbox, params, inputs, careless=module == "shortcut")
    verdict: Verdict = scenario.module(module).decide(auditor)
    if verdict not in LABELS:
        raise SetupError(f"{scenario.slug}: {unknown('verdict', verdict, LABELS)}")
    # Only a rule that was written for mining can be trusted to tell an unread note from a silent one.
    if auditor._wanted_text and scenario.mining is None:
        raise CannotLabel(RESTS_ON_NOTES)
    return Decision(verdict, auditor._entries, auditor._passages)


def as_answer(scenario: Scenario, decision: Decision, spans: Iterable[tuple[str, int, int]]) -> Answer:
    findings: dict[str, dict[str, Any]] = {}
    form = scenario.form
    for entry in decision.entries:
        absent = form[entry.name].is_absent(entry.value)
        evidence = [] if absent else [_cite(event) for event in entry.evidence.items[:STRAY_ROWS]]
        if entry.key is None:
            findings[entry.name] = {"name": entry.name, "value": entry.value, "evidence": evidence}
        else:
            listed = findings.setdefault(entry.name, {"name": entry.name, "value": []})
            listed["value"].append({"key": entry.key, "value": entry.value, "evidence": evidence})
    citations = [f"{name} L{first}-L{last}" for name, first, last in spans]
    return read_answer({"verdict": decision.verdict, "findings": [*findings.values()], "citations": citations})


def applied_lines(policy: ScenarioPolicy, decision: Decision) -> list[tuple[str, int, int]]:
    """Return the spans that the rule applied. If the scenario names none, return its governing sections."""
    named = (policy.scenario.policy.passages.get(entry.name, ()) for entry in decision.entries if entry.decisive)
    lines = policy.lines_with([phrase for phrases in (decision.passages, *named) for phrase in phrases])
    return [(name, line, line) for name, line in lines] or [(policy.main.name, *span) for span in policy.sections]


def _cite(event: Event) -> str | dict[str, Any]:
    if event.text is None:
        return event.ref
    start = event.text.find(event.matches[-1][0]) if event.matches and len(event.text.split()) > QUOTE_WORDS else 0
    return {"ref": event.ref, "quote": " ".join(event.text[start:].split()[:QUOTE_WORDS])}
