"""A sound piece of work on one case, which a mutation changes before it is graded. It is made without the gold."""

import copy
import functools
import random
from collections.abc import Callable
from typing import NamedTuple

from pytest_clinicare.ehr.schema import table_of
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.tracks.audit.auditor import applied_lines, as_answer, run_rule
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.rule_inputs import inputs_of

from ..helpers import attempt_in, suite


class Mutation(NamedTuple):
    change: Callable
    """Changes a `Work`, and returns whether there was anything to change."""
    defects: tuple[str, ...]
    """The names by which a flaw may be caught. `SHORTCUT` stands for `Work.shortcut`."""
    investigates: bool
    """Whether it makes the calls itself. Otherwise the rule's have been made already."""


SHORTCUT = "(the shortcut's own)"


def registrar(mutations):
    def register(*defects, investigates=False):
        def add(change):
            mutations[change.__name__] = Mutation(change, defects, investigates)
            return change

        return add

    return register


@functools.lru_cache(maxsize=2)
def _sound_work(slug, case_id):
    run, scenario = CaseRun(suite(slug), suite(slug).find(case_id)), catalog().scenarios[slug]
    policy = (inputs := inputs_of(run.environment.task)).policy
    decision = run_rule(run.sandbox, run.environment.task.params, inputs)
    spans = applied_lines(policy, decision)
    for name in dict.fromkeys(name for name, _, _ in spans):
        run.sandbox.call("read_policy", doc=name)
    calls = [call for call in run.recorder.calls if call.result_json]
    chart = run.recorder.toolset.chart
    run.close()
    return policy, decision, as_answer(scenario, decision, spans).model_dump(), calls, chart


class Item:
    """One finding of the answer, or one entry of a list, beside what the rule found for it."""

    def __init__(self, entry, field, data, siblings):
        self.entry, self.field, self.data, self._siblings = entry, field, data, siblings
        self.value, self.absent = entry.value, field.is_absent(entry.value)
        self.rows = [] if self.absent else [event for event in entry.evidence if event.text is None]
        self.sentences = [] if self.absent else [event for event in entry.evidence if event.text]
        self.required = entry.decisive and not entry.routes

    def set(self, **members):
        self.data.update(members)
        return True

    def add(self, *evidence):
        return self.set(evidence=[*self.data["evidence"], *evidence])

    def remove(self):
        self._siblings[:] = [each for each in self._siblings if each is not self.data]
        return True

    @property
    def near(self):
        """The refs that the rule itself connects with it."""
        return {event.ref for event in (*self.entry.evidence, *self.entry.evidence.pool, *self.entry.context)}


class Work:
    def __init__(self, task, sandbox):
        self.task, self.sandbox, self.scenario = task, sandbox, catalog().scenarios[task.scenario]
        self.policy, self.decision, answer, self.calls, self.chart = _sound_work(task.scenario, task.id)
        self.answer, self.random = copy.deepcopy(answer), random.Random(task.id)
        self.commit, self.shortcut = self.decision.verdict, None
        findings = {finding["name"]: finding for finding in self.answer["findings"]}
        self.items = []
        for entry in self.decision.entries:
            siblings = self.answer["findings"] if entry.key is None else findings[entry.name]["value"]
            data = findings[entry.name] if entry.key is None else next(e for e in siblings if e["key"] == entry.key)
            self.items.append(Item(entry, self.scenario.form[entry.name], data, siblings))
        self.inapplicable = [field for field in self.scenario.findings if field.name not in findings and not field.key]

    def investigate(self, keep=lambda call: True):
        for call in filter(keep, self.calls):
            self.call(call.tool, **call.args)

    def call(self, tool, **args):
        return self.sandbox.call(tool, **args)

    def sql(self, query):
        return self.call("run_sql", query=query)

    def see(self, ref):
        """Retrieve one row of the chart. A ref that is typed whole into a query does not count as seen."""
        self.sql(f"SELECT * FROM {table_of(ref)} WHERE ends_with(ref, '{ref[-11:]}')")
        return ref

    def present(self, test=lambda item: True):
        return [item for item in self.items if not item.absent and test(item)]

    def absent(self, test=lambda item: True):
        return [item for item in self.items if item.absent and test(item)]

    def pick(self, items):
        return self.random.choice(items) if items else None

    def unrelated(self, refs):
        """Return those of the refs that the rule connects with no finding."""
        near = set().union(*(item.near for item in self.items))
        return [ref for ref in dict.fromkeys(refs) if ref not in near]


class Outcome(NamedTuple):
    as_expected: bool
    explanation: str
    scores: dict


def outcome(mutation, info):
    """Return how the grader took a mutation of one case, or None if the mutation does not touch that case."""
    done = {}

    def agent(task, sandbox):
        work = Work(task, sandbox)
        if not mutation.investigates:
            work.investigate()
        done.update(touched=mutation.change(work), shortcut=work.shortcut)
        if done["touched"] and work.commit:
            sandbox.call("commit_verdict", verdict=work.commit)
        if isinstance(work.answer, dict):
            work.answer["findings"] = [finding for finding in work.answer["findings"] if finding["value"] != []]
        return work.answer if done["touched"] else None

    attempt = attempt_in(suite(info.scenario, max_calls=1000), agent, info)
    if "touched" in done and not done["touched"]:
        return None
    assert attempt.status == "graded", f"{mutation.change.__name__}, {info.id}: {attempt.explanation}"
    found, scores = {defect.id for defect in attempt.defects}, attempt.result().scores
    wanted = {done["shortcut"] if name == SHORTCUT else name for name in mutation.defects}
    is_caught = bool(found & wanted) and scores["process_score"] < 1
    return Outcome(is_caught if wanted else attempt.defect_free, attempt.explanation, scores)
