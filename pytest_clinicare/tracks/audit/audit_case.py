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
from .gold import Gold, RuleOutcome
from .policies import Corpus, document_name
from .policy_tools import policy_tools
from .scenario import Scenario
from .task import Task, make_task


def governing_lines(scenario: Scenario, corpus: Corpus) -> list[tuple[int, int]]:
    """Return the first and last line of each policy section that governs the scenario."""
    policy = corpus.document(scenario.policy.document, needed_by=scenario.slug)
    return [policy.section(title) for title in scenario.policy.sections]


class BuiltCase(BaseModel):
    """A synthetic case as the cache stores it."""

    subject_id: int
    params: dict[str, str]
    outcome: RuleOutcome

    def fingerprint(self, scenario: Scenario) -> str:
        facts = [plain([fact.name, fact.key, fact.value, fact.accept, fact.decisive]) for fact in self.outcome.facts]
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

    def task(self, *, max_calls: int | None = None, policies: bool = True) -> Task:
        return make_task(
            self.scenario,
            self.id,
            self.subject_id,
            self.params,
            self.store.missing,
            max_calls=max_calls,
            policies=policies,
            tables_only=self.store.real and self.checked,
        )

    def environment(self, corpus: Corpus | None, max_calls: int) -> Environment:
        """Return a new environment. With no corpus, the policies are withheld."""
        gold = self.gold
        gold.sections = governing_lines(self.scenario, corpus) if corpus else []
        return Environment(
            task=self.task(max_calls=max_calls, policies=corpus is not None),
            tools=ChartToolSet(self.chart(), policy_tools(corpus) if corpus else ()),
            gold=gold,
            answer_format=answer_format(self.scenario.findings),
            checked=self.checked,
        )
