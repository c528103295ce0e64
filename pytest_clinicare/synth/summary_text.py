"""Defines `SummaryText`, which fills in an admission's wordings and places the scenario's passages among them."""

from __future__ import annotations

from collections.abc import Sequence

from .markup import mark
from .patient_draft import Passage
from .row_collector import AdmissionWriter
from .text_formatting import join_with_and, lower_case_name


class SummaryText:
    """What the sections of one discharge summary share."""

    def __init__(self, writer: AdmissionWriter) -> None:
        self.writer, self.stay, self.rng = writer, writer.stay, writer.stay.rng
        self.problem, self.phrases = writer.stay.problem, writer.catalog.phrases
        self.words = self.stay.words | {"drugs": self.drug_names(writer.treatment) or "the therapy ordered"}
        self._title = self.fill(self.problem.names)
        self.title = mark("problem", self.stay.problem_key, self._title)
        conditions = writer.profile.conditions.items()
        self._names = {key: writer.patient.rng.choice(f"name {key}", each.names) for key, each in conditions}
        self.conditions = {key: mark("condition", key, name) for key, name in self._names.items()}
        """The name of each chronic condition, as the patient's notes write it."""
        self.studies = [study for study in sorted(self.stay.studies, key=lambda s: s.time) if study.reported]

    def fill(self, wordings: str | Sequence[str], **words: str) -> str:
        return self.rng.fill_template(wordings, self.words | words if words else self.words)

    def fill_for_patient(self, wordings: Sequence[str]) -> str:
        """Fill in a wording that is the same in all the patient's admissions, as if it were copied forward."""
        return self.writer.patient.rng.fill_template(wordings, self.words)

    def story(self, wordings: Sequence[str]) -> str:
        """Return a part of the presenting problem's history or course."""
        return mark("problem_story", self.stay.problem_key, self.fill(wordings))

    def drug_names(self, drugs: Sequence[str], fact: str = "treatment") -> str:
        return join_with_and([mark(fact, drug, self.writer.catalog.drugs[drug].name.lower()) for drug in drugs])

    def opening_sentence(self, wordings: Sequence[str]) -> str:
        names = [mark("condition", key, lower_case_name(name)) for key, name in list(self._names.items())[:4]]
        complaint = self.stay.words["complaint"]
        return self.fill(
            wordings,
            history=join_with_and(names) or "no major illness",
            complaint=mark("complaint", "", join_with_and([lower_case_name(part) for part in complaint.split(", ")])),
            problem=mark("problem", self.stay.problem_key, lower_case_name(self._title)),
        )

    def planted(self, section: str, under: str | None = None) -> list[Passage]:
        """Return the scenario's passages for a section, other than those with a title of their own."""
        return [p for p in self.stay.passages if p.section == section and not p.title and p.under == under]

    def mixed(self, background: Sequence[str], passages: Sequence[Passage]) -> list[str]:
        """Return the background's parts, with the passages that are in passing among them, and the others after."""
        parts, within = list(filter(None, background)), [p.text for p in passages if p.in_passing or p.under]
        first, last = min(1, len(parts)), max(min(1, len(parts)), len(parts) - 1)
        places = sorted(self.rng.randint(f"place {number}", first, last) for number in range(len(within)))
        for place, text in reversed(list(zip(places, within, strict=True))):
            parts.insert(place, text)
        return [*parts, *(p.text for p in passages if not (p.in_passing or p.under))]

    def section(self, name: str, background: Sequence[str], separator: str = "\n", shuffle: bool = False) -> str:
        """Join a section's background text and the scenario's."""
        parts = self.mixed(() if name in self.stay.replaced else background, self.planted(name))
        return separator.join(self.rng.shuffled(name, parts) if shuffle else parts)
