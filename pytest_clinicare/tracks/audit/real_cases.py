"""Loads the audit cases in a user's files, and checks them against a real store."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..._errors import SetupError, ToolError, unknown
from ...cache import Progress, digest_of
from ...ehr.schema import NOTE_TABLES
from ...ehr.store import Store
from ...privacy.salt import Salt
from ..declarations import CaseInfo
from ..input_file import Place
from . import label_file
from .audit_case import AuditCase
from .case_file import CaseLine
from .case_set import CaseSet
from .gold import RuleOutcome
from .labelling import label
from .scenario import Scenario
from .searches import CannotLabel
from .verdicts import ABSTENTIONS

_OWNED = {"hadm_id": ("admissions",), "stay_id": ("edstays", "icustays"), "note_id": NOTE_TABLES}
"""The parameters that name something of the patient's, and where to look for it."""
_LABELS = ("planted", "rule-labelled", "model-labelled", label_file.LABEL)


class RealCases:
    """Cases on a real store. A mined case's rule finds its gold evidence again, and a case from CSV has none."""

    def __init__(
        self,
        store: Store,
        salt: Salt | None,
        files: Sequence[Path],
        id_lists: Sequence[Path],
        known: Mapping[str, Scenario],
        chosen: Sequence[Scenario],
    ) -> None:
        self._store, self.salt, self._scenarios = store, salt, known
        given = CaseSet(files, known, hide_ids=salt is not None)
        self.size = len(given.cases)
        lines = given.narrowed(id_lists)
        slugs = [scenario.slug for scenario in chosen]
        for place, case in lines.items():
            self._check_params(case, place)
        lines = self._with_patients({place: case for place, case in lines.items() if case.scenario in slugs})
        self._places = {self._name(case.scenario, case.id): place for place, case in lines.items()}
        self._lines = {name: lines[place] for name, place in self._places.items()}
        if not self._lines:
            raise SetupError(f"{given.name} has no case of {', '.join(slugs)}.")

    def _name(self, slug: str, name: str) -> str:
        return f"{slug}-{self.salt.hide(name)}" if self.salt else name

    def _check_params(self, case: CaseLine, where: Place) -> None:
        if case.scenario not in self._scenarios:
            raise SetupError(f"{where}: {unknown('scenario', case.scenario, self._scenarios)}")
        needed = self._scenarios[case.scenario].params
        if case.params.keys() != set(needed):
            raise SetupError(f"{where}: the params of {case.scenario} are {', '.join(needed)}.")
        if case.params.get("subject_id", str(case.subject_id)) != str(case.subject_id):
            raise SetupError(f"{where}: subject_id differs from the one in params.")

    def _owners(self, column: str, tables: Sequence[str], values: set[str]) -> dict[str, set[int]]:
        owners = defaultdict(set)
        listed = ", ".join("'{}'".format(value.replace("'", "''")) for value in values)
        for table in tables if values else ():
            query = f"SELECT {column}::VARCHAR AS id, subject_id FROM {table} WHERE {column}::VARCHAR IN ({listed})"
            for row in self._store.query(query).to_pylist():
                owners[row["id"]].add(row["subject_id"])
        return owners

    def _with_patients(self, lines: dict[Place, CaseLine]) -> dict[Place, CaseLine]:
        """Return the cases with each patient filled in. Refuse a patient, admission, stay or note not in the store."""
        owners = {
            name: self._owners(name, tables, {case.params[name] for case in lines.values() if name in case.params})
            for name, tables in _OWNED.items()
        }
        subjects = {
            place: case.subject_id or min(owners["hadm_id"].get(case.params.get("hadm_id", ""), {0}))
            for place, case in lines.items()
        }
        patients = self._owners("subject_id", ["patients"], set(map(str, subjects.values())))
        for place, case in lines.items():
            where, subject = f"{place}: {self._store.path}", subjects[place]
            if str(subject) not in patients:
                raise SetupError(f"{where} has no such patient. Are the cases about this store?")
            for name, tables in _OWNED.items():
                if name in case.params and subject not in owners[name].get(case.params[name], ()):
                    lacking = " and ".join(table for table in tables if table in self._store.missing)
                    raise SetupError(
                        f"{where} has no such {name} for that patient.{lacking and f' It lacks {lacking}.'}"
                    )
        return {place: case.model_copy(update={"subject_id": subjects[place]}) for place, case in lines.items()}

    def cases(self) -> list[CaseInfo]:
        return sorted(map(self._info, self._lines), key=lambda case: (case.scenario, case.id))

    def _info(self, name: str) -> CaseInfo:
        line = self._lines[name]
        own = line.model_dump(include={"twin", "variant", "trap", "label"})
        if self.salt:
            # Whatever the file's author typed may name a patient.
            own = {
                "twin": line.twin and self._name(line.scenario, line.twin),
                "label": line.label if line.label in _LABELS else "labelled",
                "trap": line.trap if line.trap in self._scenarios[line.scenario].shortcuts else None,
            }
        return CaseInfo(
            id=name,
            scenario=line.scenario,
            expected=line.verdict,
            should_abstain=line.verdict in ABSTENTIONS,
            tags=self._scenarios[line.scenario].tags,
            checked=line.label != label_file.LABEL,
            **own,
        )

    def prepare(self, slugs: Sequence[str], progress: Progress) -> None:
        """Do nothing, since a real store is ready as it is."""

    def load(self, case: CaseInfo) -> AuditCase:
        line, scenario = self._lines[case.id], self._scenarios[case.scenario]
        outcome = (case.checked and self._rule(case, line, scenario)) or RuleOutcome(
            verdict=line.verdict, facts=[], described={}
        )
        return AuditCase(case.id, scenario, self._store, line.subject_id, line.params, outcome)

    def _rule(self, case: CaseInfo, line: CaseLine, scenario: Scenario) -> RuleOutcome | None:
        """Return the rule's outcome, or None if the label came from real notes, which a rule does not read."""
        advice = "The data or the rule has changed since it was mined: mine the cases again."
        try:
            outcome = label(scenario, self._store.chart(line.subject_id), line.params)
        except (CannotLabel, ToolError, ValueError) as error:
            has_real_notes = self._store.real and not self._store.missing.issuperset(NOTE_TABLES)
            if isinstance(error, CannotLabel) and has_real_notes and not line.from_tables:
                return None
            raise SetupError(f"The rule cannot decide {case.id}{'' if self.salt else f': {error}'}. {advice}") from None
        if outcome.verdict != line.verdict:
            path = self._places[case.id].path
            raise SetupError(f"{path} labels {case.id} {line.verdict}, and the rule says {outcome.verdict}. {advice}")
        return outcome

    def content(self, case: CaseInfo) -> str:
        line, scenario = self._lines[case.id], self._scenarios[case.scenario]
        rule = digest_of([scenario.folder / "rule.py"]) if case.checked else None
        own = scenario.fingerprint(line.subject_id, line.params, line.verdict, rule)
        return f"{self._store.digest[:8]}-{self.salt.hide(own) if self.salt else own}"

    def digest(self, slugs: Sequence[str]) -> str:
        return self._store.digest
