"""The cases that a file asks about a real store."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from .._errors import SetupError, ToolError, unknown
from ..ehr.store import Store
from ..tracks.audit.exercise import AuditExercise
from ..tracks.audit.labelling import label
from ..tracks.audit.scenario import Scenario
from ..tracks.audit.searches import CannotLabel
from ..tracks.audit.verdicts import ABSTENTIONS
from ..tracks.base import CaseInfo
from . import casefile
from .casefile import CaseLine
from .cohort import Progress


class RealCases:
    """The file holds no chart text. The rule finds each case's evidence again, in the store at hand."""

    def __init__(self, store: Path, cases: Path, known: Mapping[str, Scenario], chosen: Sequence[Scenario]) -> None:
        self._store = Store(store)
        self._scenarios = known
        self._path = cases
        lines = casefile.read(cases)
        self._check(lines)
        slugs = [scenario.slug for scenario in chosen]
        self._lines = {case.id: case for case in lines.values() if case.scenario in slugs}
        if not self._lines:
            raise SetupError(f"{cases} has no case of {', '.join(slugs)}.")

    def _check(self, lines: Mapping[int, CaseLine]) -> None:
        subjects = ", ".join(str(case.subject_id) for case in lines.values())
        rows = self._store.query(
            f"SELECT subject_id, hadm_id FROM patients LEFT JOIN admissions USING (subject_id)"
            f" WHERE subject_id IN ({subjects})"
        ).to_pylist()
        present = {(row["subject_id"], hadm_id) for row in rows for hadm_id in (None, str(row["hadm_id"]))}
        for number, case in lines.items():
            where = f"{self._path}, line {number}"
            if case.scenario not in self._scenarios:
                raise SetupError(f"{where}: {unknown('scenario', case.scenario, self._scenarios)}")
            needed = self._scenarios[case.scenario].params
            if case.params.keys() != set(needed):
                raise SetupError(f"{where}: the params of {case.scenario} are {', '.join(needed)}.")
            if case.params.get("subject_id", str(case.subject_id)) != str(case.subject_id):
                raise SetupError(f"{where}: subject_id differs from the one in params.")
            if (case.subject_id, case.params.get("hadm_id")) not in present:
                raise SetupError(
                    f"{where}: {self._store.path} has no such patient or admission. Mine the cases from it."
                )

    def cases(self) -> list[CaseInfo]:
        return [
            CaseInfo(
                track="audit",
                expected=case.verdict,
                should_abstain=case.verdict in ABSTENTIONS,
                tags=self._scenarios[case.scenario].tags,
                **case.model_dump(include={"id", "scenario", "twin", "variant", "trap", "label"}),
            )
            for case in sorted(self._lines.values(), key=lambda case: (case.scenario, case.id))
        ]

    def prepare(self, slugs: Sequence[str], progress: Progress) -> None:
        """A real store is ready as it is."""

    def exercise(self, case: CaseInfo) -> AuditExercise:
        line, scenario = self._lines[case.id], self._scenarios[case.scenario]
        advice = "The data or the rule has changed since it was mined: mine the cases again."
        try:
            ruling = label(scenario, self._store.chart(line.subject_id), line.params)
        except (CannotLabel, ToolError, ValueError) as error:
            raise SetupError(f"The rule cannot decide {case.id}: {error}. {advice}") from error
        if ruling.verdict != line.verdict:
            raise SetupError(
                f"{self._path} labels {case.id} {line.verdict}, and the rule says {ruling.verdict}. {advice}"
            )
        return AuditExercise(case.id, scenario, self._store, line.subject_id, line.params, ruling)

    def content(self, case: CaseInfo) -> str:
        line = self._lines[case.id]
        own = self._scenarios[case.scenario].fingerprint(line.subject_id, line.params, line.verdict)
        return f"{self._store.digest[:8]}-{own}"

    def digest(self, slugs: Sequence[str]) -> str:
        return self._store.digest
