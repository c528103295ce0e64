"""Loads the audit cases in a user's files, and checks them against a real store."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..._errors import SetupError, ToolError, unknown
from ...cache import Progress
from ...ehr.chart import Chart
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
from .hospital import Hospital
from .labelling import decide_if_eligible, label, make_outcome, rule_version
from .rule_inputs import RuleInputs
from .scenario import Scenario
from .searches import CannotLabel
from .verdicts import ABSTENTIONS

_OWNED = {"hadm_id": ("admissions",), "stay_id": ("edstays", "icustays"), "note_id": NOTE_TABLES}
"""The parameters that name something of the patient's, and where to look for it."""
_LEFT_OUT = "cannot be decided and are left out"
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
        hospital: Hospital,
    ) -> None:
        self._store, self.salt, self._scenarios, self._hospital = store, salt, known, hospital
        given = CaseSet(files, known, hide_ids=salt is not None)
        self.size = len(given.cases)
        lines = given.narrowed(id_lists)
        slugs = [scenario.slug for scenario in chosen]
        for place, case in lines.items():
            self._check_params(case, place)
        lines = self._with_patients({place: case for place, case in lines.items() if case.scenario in slugs})
        self._changes = Counter[str]()
        lines = {place: new for place, case in lines.items() if (new := self._with_current_label(case))}
        self.size -= self._changes[_LEFT_OUT]
        self._places = {self._name(case.scenario, case.id): place for place, case in lines.items()}
        self._lines = {name: lines[place] for name, place in self._places.items()}
        if not self._lines:
            why = " that the rule can still decide. Mine the cases again" if self._changes else ""
            raise SetupError(f"{given.name} has no case of {', '.join(slugs)}{why}.")

    def _inputs(self, line: CaseLine) -> RuleInputs:
        return RuleInputs(self._hospital.policy(line.scenario), None)

    def _with_current_label(self, line: CaseLine) -> CaseLine | None:
        """Return a case with its label under the policy that the agent will read, or None if it has none there."""
        inputs = self._inputs(line)
        if line.label != "rule-labelled" or line.mined_under == rule_version(inputs.policy):
            return line
        chart = self._store.chart(line.subject_id)
        try:
            decision = decide_if_eligible(inputs, chart, line.params)
            make_outcome(inputs.policy.scenario, chart, decision)
        except (CannotLabel, ToolError, ValueError) as error:
            if self._rests_on_notes(line, error):
                return line
            self._changes[_LEFT_OUT] += 1
            return None
        self._changes["kept their label" if decision.verdict == line.verdict else "got another label"] += 1
        return line.model_copy(update={"verdict": decision.verdict})

    def _rests_on_notes(self, line: CaseLine, error: Exception) -> bool:
        """Return whether a label that the rule cannot give may have come from the notes, which a rule does not read."""
        has_notes = not self._store.missing.issuperset(NOTE_TABLES)
        return isinstance(error, CannotLabel) and has_notes and not line.from_tables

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

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        """Say how many cases were labelled again. A real store is ready as it is."""
        if self._changes:
            counts = ", ".join(f"{count} {what}" for what, count in sorted(self._changes.items()))
            progress(f"Some cases were mined under another policy or rule, and were labelled again: {counts}.")

    def load(self, case: CaseInfo) -> AuditCase:
        line = self._lines[case.id]
        chart = self._store.chart(line.subject_id)
        outcome = (case.checked and self._rule(case, line, chart)) or RuleOutcome(
            verdict=line.verdict, facts=[], described={}
        )
        return AuditCase(case.id, self._inputs(line), chart, line.params, outcome)

    def _rule(self, case: CaseInfo, line: CaseLine, chart: Chart) -> RuleOutcome | None:
        """Return the rule's outcome, or None if the label came from real notes, which a rule does not read."""
        advice = "The data or the rule has changed since it was mined: mine the cases again."
        try:
            outcome = label(self._inputs(line), chart, line.params)
        except (CannotLabel, ToolError, ValueError) as error:
            if self._rests_on_notes(line, error):
                return None
            raise SetupError(f"The rule cannot decide {case.id}{'' if self.salt else f': {error}'}. {advice}") from None
        if outcome.verdict != line.verdict:
            path = self._places[case.id].path
            raise SetupError(f"{path} labels {case.id} {line.verdict}, and the rule says {outcome.verdict}. {advice}")
        return outcome

    def content(self, case: CaseInfo) -> str:
        line, scenario = self._lines[case.id], self._scenarios[case.scenario]
        policy = self._hospital.policy(case.scenario)
        rule = rule_version(policy) if case.checked else policy.digest
        own = scenario.fingerprint(line.subject_id, line.params, line.verdict, rule)
        return f"{self._store.digest[:8]}-{self.salt.hide(own) if self.salt else own}"

    def digest(self, cases: Sequence[CaseInfo]) -> str:
        return self._store.digest
