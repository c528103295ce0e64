"""Defines `AuditCase`: one question with its chart and its gold, from which an environment is made."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from ..._text import plain
from ...ehr.chart import Chart
from ...ehr.store import Store
from ...ehr.tools.chart_toolset import ChartToolSet
from ..api import Environment
from .answer import answer_format
from .commit import COMMIT_VERDICT
from .gold import Gold, RuleOutcome
from .policies import Corpus, document_name
from .policy_tools import policy_tools
from .scenario import Scenario
from .task import Task, make_task
from .witnesses import named_by


def governing_lines(scenario: Scenario, corpus: Corpus) -> list[tuple[int, int]]:
    """Return the first and last line of each policy section that governs the scenario."""
    policy = corpus.document(scenario.policy.document, needed_by=scenario.slug)
    for phrase in (phrase for phrases in scenario.policy.passages.values() for phrase in phrases):
        policy.line_with(phrase)  # Refuses one that the policy has lost, before any case runs.
    return [policy.section(title) for title in scenario.policy.sections]


class BuiltCase(BaseModel):
    """A synthetic case as the cache stores it."""

    subject_id: int
    params: dict[str, str]
    outcome: RuleOutcome

    def fingerprint(self, scenario: Scenario) -> str:
        facts = [plain([f.name, f.key, f.value, f.accept, f.decisive, f.routes]) for f in self.outcome.facts]
        return scenario.fingerprint(self.subject_id, self.params, self.outcome.verdict, facts)


@dataclass(frozen=True)
class AuditCase:
    id: str
    scenario: Scenario
    store: Store
    subject_id: int
    params: Mapping[str, str]
    outcome: RuleOutcome

    @property
    def gold(self) -> Gold:
        scenario = self.scenario
        return Gold(
            **dict(self.outcome),
            form=scenario.form,
            shortcuts=scenario.shortcuts,
            rubric=scenario.rubric,
            document=document_name(scenario.policy.document),
        )

    @property
    def checked(self) -> bool:
        """Return whether the case has gold evidence, and not only a label."""
        return bool(self.outcome.facts)

    def chart(self) -> Chart:
        return self.store.chart(self.subject_id)

    def task(self, *, goal: str = "intent", max_calls: int | None = None, policies: bool = True) -> Task:
        return make_task(
            self.scenario,
            self.id,
            self.subject_id,
            self.params,
            self.store.missing,
            goal=goal,
            max_calls=max_calls,
            policies=policies,
            tables_only=self.store.real and self.checked,
        )

    def environment(self, corpus: Corpus | None, max_calls: int, goal: str) -> Environment:
        """Return a new environment. With no corpus, the policies are withheld."""
        gold = self.gold
        policy = corpus.document(gold.document, needed_by=self.scenario.slug) if corpus else None
        lines = policy.lines if policy else ()
        gold.facts = [fact.model_copy(update={"witnesses": named_by(lines, fact.witnesses)}) for fact in gold.facts]
        if corpus and policy:
            gold.sections = governing_lines(self.scenario, corpus)
            gold.verdict_lines = sorted(map(policy.line_with, gold.passages))
            applying = {fact.name for fact in gold.facts}
            named = self.scenario.policy.passages.items()
            gold.finding_lines = {name: sorted(map(policy.line_with, own)) for name, own in named if name in applying}
        task = self.task(goal=goal, max_calls=max_calls, policies=corpus is not None)
        return Environment(
            task=task,
            tools=ChartToolSet(self.chart(), [*(policy_tools(corpus) if corpus else ()), COMMIT_VERDICT]),
            gold=gold,
            answer_format=answer_format(self.scenario.findings, shows_form=goal == "step"),
            checked=self.checked,
            read_goal=lambda: "step" if task._form.read_early else goal,
        )
