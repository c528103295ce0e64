"""Defines `Hospital`: the value of every scenario's settings, and the policy documents with those values filled in."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..._errors import SetupError, unknown
from ...synth.keyed_random import KeyedRandom
from .catalog import Catalog
from .policies import Corpus, Policy, document_name
from .policy_settings import SettingValues, as_prose, choose_values
from .scenario import Scenario

PolicyLine = tuple[str, int]
"""A document's name, and a line of it."""
_PLACEHOLDER = re.compile(r"\{\{ *(\w+) *\}\}")
_QUANTITY = re.compile(
    r"(?<![\w.])\d[\d.,]*[ -](?:(?:minute|hour|day|week|month|year|unit|time|point)s?|mg|mcg|g|ng|mEq|mmol|mL|mmHg)\b"
)
_REFERENCES = ("References", "Sources")


@dataclass(frozen=True, eq=False)
class ScenarioPolicy:
    """The documents that govern one scenario in one hospital, with the settings that they state."""

    scenario: Scenario
    settings: SettingValues
    documents: Mapping[str, Policy]
    """The policy first, then its related documents and its amendments."""
    amended: bool
    """Whether the amendments are in force. They are written for synthetic dates and units, so real data has none."""

    @functools.cached_property
    def main(self) -> Policy:
        return next(iter(self.documents.values()))

    @functools.cached_property
    def in_force(self) -> dict[str, Policy]:
        withheld = () if self.amended else set(map(document_name, self.scenario.policy.amendments))
        return {name: document for name, document in self.documents.items() if name not in withheld}

    @functools.cached_property
    def lines(self) -> tuple[str, ...]:
        return tuple(line for document in self.in_force.values() for line in document.lines)

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256("\n".join(self.lines).encode()).hexdigest()[:12]

    @functools.cached_property
    def sections(self) -> list[tuple[int, int]]:
        """The first and last line of each governing section of the policy."""
        return [self.main.section(title) for title in self.scenario.policy.sections] or [(1, len(self.main.lines))]

    @functools.cached_property
    def _found(self) -> dict[str, PolicyLine]:
        return {}

    def lines_with(self, phrases: Sequence[str]) -> list[PolicyLine]:
        """Return the one line that holds each phrase, unless its document is not in force."""
        for phrase in (phrase for phrase in phrases if phrase not in self._found):
            numbered = ((name, n, line) for name, doc in self.documents.items() for n, line in enumerate(doc.lines, 1))
            found = [(name, number) for name, number, line in numbered if phrase in line]
            if len(found) != 1:
                where = ", ".join(self.documents)
                raise SetupError(f"A passage names one line of {where}, and {phrase!r} is in {len(found)} lines.")
            self._found[phrase] = found[0]
        return sorted({line for phrase in phrases if (line := self._found[phrase])[0] in self.in_force})


class Hospital:
    """The policies of one seed, or with no seed those for real data. `own` has a user's settings, by scenario."""

    def __init__(self, catalog: Catalog, seed: int | None, own: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        self._catalog, self._seed, self._own = catalog, seed, own or {}
        self.policy = functools.cache(self._policy)
        """Returns a scenario's policy, by its slug. It refuses one that disagrees with the scenario's rule."""
        for slug in self._own:
            if slug not in catalog.scenarios:
                raise SetupError(f"The hospital's file: {unknown('scenario', slug, catalog.scenarios)}")
            self.settings(catalog.scenarios[slug])

    def settings(self, scenario: Scenario) -> SettingValues:
        rng = None if self._seed is None else KeyedRandom(f"{self._seed}/{scenario.slug}/settings")
        try:
            return choose_values(scenario.settings, rng, self._own.get(scenario.slug, {}))
        except SetupError as error:
            raise SetupError(f"The hospital's file, under [{scenario.slug}]: {error}") from None

    @functools.cached_property
    def corpus(self) -> Corpus:
        """The documents that an agent can read."""
        documents = dict(self._catalog.corpus.documents)
        for scenario in self._catalog.scenarios.values():
            values = vars(self.settings(scenario))
            for name in documents.keys() & scenario.policy.names:
                documents[name] = _filled_in(documents[name], values)
            for name in map(document_name, scenario.policy.amendments if self._seed is None else ()):
                documents.pop(name, None)
        return Corpus(documents)

    def _policy(self, slug: str) -> ScenarioPolicy:
        scenario = self._catalog.scenarios[slug]
        written = [self._catalog.corpus.document(name, needed_by=slug) for name in scenario.policy.names]
        for fault in _disagreements(scenario, written):
            raise SetupError(f"The policy of {slug} disagrees with its rule: {fault}")
        settings = self.settings(scenario)
        documents = {document.name: _filled_in(document, vars(settings)) for document in written}
        policy = ScenarioPolicy(scenario, settings, documents, amended=self._seed is not None)
        # These refuse a passage or a section that the policy has lost, before any case runs.
        policy.lines_with([phrase for phrases in scenario.policy.passages.values() for phrase in phrases])
        assert policy.sections
        return policy


def _filled_in(document: Policy, values: Mapping[str, Any]) -> Policy:
    def value(found: re.Match[str]) -> str:
        return as_prose(values[found[1]]) if found[1] in values else found[0]

    return Policy(document.name, tuple(_PLACEHOLDER.sub(value, "\n".join(document.lines)).split("\n")))


def _disagreements(scenario: Scenario, documents: list[Policy]) -> Iterator[str]:
    """Yield each way in which the text could state one number while the rule applies another."""
    stated = set()
    for document in documents:
        for name in _PLACEHOLDER.findall("\n".join(document.lines)):
            stated.add(name)
            if name not in scenario.settings:
                yield f"{document.name}: {unknown('setting', name, scenario.settings)}"
    if not scenario.settings:
        return
    advice = "To change a number, give it with --clinicare-hospital=FILE, or in scenario.toml."
    read = set(re.findall(r"\w+", " ".join(file.read_text("utf-8") for file in scenario.rule_files)))
    for name in scenario.settings:
        if name not in stated:
            yield f"no document of it states {{{{{name}}}}}. {advice}"
        if name not in read:
            yield f"the policy states {{{{{name}}}}}, which the rule does not read."
    for document in documents:
        is_reference = False
        for number, line in enumerate(document.lines, 1):
            is_reference = line.lstrip("# ") in _REFERENCES if line.startswith("#") else is_reference
            if not is_reference and (typed := _QUANTITY.search(line)):
                yield f"line {number} of {document.name} has {typed[0]!r}, which is not a setting. {advice}"
