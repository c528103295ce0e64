"""Merges the audit cases of several files, and narrows them by lists of ids."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

from ..._errors import SetupError
from .. import input_file
from ..input_file import Place
from . import case_file, label_file
from .case_file import CaseLine
from .scenario import Scenario


class CaseSet:
    """The cases of several files, each kept once, whatever the order of the files."""

    def __init__(self, paths: Sequence[Path], scenarios: Mapping[str, Scenario], *, hide_ids: bool) -> None:
        self.name = " or ".join(map(str, paths))
        self.cases: dict[Place, CaseLine] = {}
        for path in paths:
            own = case_file.read(path) if input_file.is_json(path) else label_file.read(path, scenarios)
            if not own:
                raise SetupError(f"{path} has no cases.")
            self.cases |= own
        self._by_id: dict[str, Place] = {}
        self._index_ids(hide_ids)
        self._drop_copies()

    def _index_ids(self, hide_ids: bool) -> None:
        in_file: dict[tuple[Path, str], Place] = {}
        for place, case in self.cases.items():
            which = "its id" if hide_ids else f"the id {case.id}"
            if (first := in_file.setdefault((place.path, case.id.lower()), place)) != place:
                raise SetupError(f"{place}: {which} is also on {first.unit} {first.number}.")
            first = self._by_id.setdefault(case.id.lower(), place)
            if _question(self.cases[first]) != _question(case):
                raise SetupError(f"{place}: {which} names another case in {first}. Give one of them another id.")

    def _drop_copies(self) -> None:
        copies: dict[Hashable, list[Place]] = defaultdict(list)
        for place, case in self.cases.items():
            copies[_question(case)].append(place)
        for places in copies.values():
            # A mined case has gold evidence, so it is graded more strictly than its copy in a file of labels.
            kept = min(places, key=lambda place: (self.cases[place].label == label_file.LABEL, self.cases[place].id))
            for place in (place for place in places if place.path != kept.path):
                copy = self.cases.pop(place)
                if copy.verdict != self.cases[kept].verdict:
                    raise SetupError(f"{kept} and {place} give one case different labels. Remove one of them.")
                if self._by_id[copy.id.lower()] == place:
                    self._by_id[copy.id.lower()] = kept

    def narrowed(self, id_lists: Sequence[Path]) -> dict[Place, CaseLine]:
        """Return the cases that any of the lists names, or all of them if there is no list."""
        wanted = set()
        for path in id_lists:
            for place, name in label_file.read_ids(path):
                if name not in self._by_id:
                    raise SetupError(f"{place}: {self.name} has no case with that task_id.")
                wanted.add(self._by_id[name])
        return {place: case for place, case in self.cases.items() if place in wanted or not id_lists}


def _question(case: CaseLine) -> Hashable:
    """Return what a case asks, whatever its id. A file of labels may leave the patient to be found by the admission."""
    return case.scenario, "hadm_id" in case.params or case.subject_id, frozenset(case.params.items())
