"""Defines `AuditCase`: one question with its chart and its gold, from which an environment is made."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from ..._text import plain
from ...ehr.chart import Chart
from ...ehr.tools.chart_toolset import ChartToolSet
from ..api import Environment
from .answer import answer_format
from .commit import COMMIT_VERDICT
from .gold import DecidingLines, Gold, RuleOutcome
from .hospital import ScenarioPolicy
from .policies import Corpus
from .policy_tools import policy_tools
from .rule_inputs import RuleInputs, remember
from .scenario import Scenario
from .task import Task, make_task
from .witnesses import named_by


class BuiltCase(BaseModel):
    """A synthetic case as the cache stores it, beside its chart."""

    subject_id: int
    params: dict[str, str]
    outcome: RuleOutcome

    def fingerprint(self, scenario: Scenario) -> str:
        facts = [plain([f.name, f.key, f.value, f.accept, f.decisive, f.routes]) for f in self.outcome.facts]
        return scenario.fingerprint(self.subject_id, self.params, self.outcome.verdict, facts)


@dataclass(frozen=True)
class AuditCase:
    id: str
    inputs: RuleInputs
    chart: Chart
    params: Mapping[str, str]
    outcome: RuleOutcome

    @property
    def policy(self) -> ScenarioPolicy:
        return self.inputs.policy

    @property
    def scenario(self) -> Scenario:
        return self.policy.scenario

    @property
    def subject_id(self) -> int:
        return self.chart.subject_id

    @property
    def gold(self) -> Gold:
        scenario, applying = self.scenario, {fact.name for fact in self.outcome.facts}
        return Gold(
            **dict(self.outcome),
            form=scenario.form,
            shortcuts=scenario.shortcuts,
            rubric=scenario.rubric,
            document=self.policy.main.name,
            sources={name: list(tables) for name, tables in scenario.sources.items() if name not in applying},
        )

    @property
    def checked(self) -> bool:
        """Return whether the case has gold evidence, and not only a label."""
        return bool(self.outcome.facts)

    def task(self, *, goal: str = "intent", max_calls: int | None = None, policies: bool = True) -> Task:
        task = make_task(
            self.scenario,
            self.id,
            self.subject_id,
            self.params,
            self.chart.missing,
            goal=goal,
            max_calls=max_calls,
            policies=policies,
            tables_only=self.chart.real and self.checked,
        )
        remember(task, self.inputs)
        return task

    def environment(self, corpus: Corpus | None, max_calls: int, goal: str) -> Environment:
        """Return a new environment. With no corpus, the policies are withheld."""
        gold = self.gold
        lines = self.policy.lines if corpus else ()
        gold.facts = [fact.model_copy(update={"witnesses": named_by(lines, fact.witnesses)}) for fact in gold.facts]
        if corpus:
            self._add_deciding_lines(gold)
        task = self.task(goal=goal, max_calls=max_calls, policies=corpus is not None)
        return Environment(
            task=task,
            tools=ChartToolSet(self.chart, [*(policy_tools(corpus) if corpus else ()), COMMIT_VERDICT]),
            gold=gold,
            answer_format=answer_format(self.scenario.findings, shows_form=goal == "step"),
            checked=self.checked,
            read_goal=lambda: "step" if task._form.read_early else goal,
        )

    def _add_deciding_lines(self, gold: Gold) -> None:
        policy, applying = self.policy, {fact.name for fact in gold.facts}
        gold.sections = policy.sections
        gold.related = {name: DecidingLines() for name in policy.in_force if name != gold.document}
        governing = gold.governing
        for document, line in policy.lines_with(gold.passages):
            governing[document].verdict_lines.append(line)
        for name, phrases in self.scenario.policy.passages.items():
            for document, line in policy.lines_with(phrases) if name in applying else ():
                governing[document].finding_lines.setdefault(name, []).append(line)
