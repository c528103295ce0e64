"""Writes an admission's discharge summary from its generated rows, so that the note agrees with the tables."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from ..ehr.concepts import was_given
from ..ehr.schema import Row
from .encounters import SERVICES
from .medications import is_held
from .row_collector import AdmissionWriter
from .text_formatting import join_with_and, lower_case_name, wrap

_HEADER = """\
Name:  ___                     Unit No:   ___

Admission Date:  ___              Discharge Date:   ___

Date of Birth:  ___             Sex:   {sex}

Service: {service}"""
_DISPOSITIONS = {"HOME": "Home", "HOME HEALTH CARE": "Home With Service", "DIED": "Expired", "AGAINST ADVICE": "Home"}
_BY_AMBULANCE = re.compile(r"\b(ambulance|EMS|[Pp]aramedics|911)\b")
_EXAM_LABELS = {"general": "GENERAL", "heart": "CV", "lungs": "PULM", "abdomen": "ABD", "extremities": "EXT"}


def write_discharge_summary(writer: AdmissionWriter) -> None:
    stay, summary = writer.stay, _DischargeSummary(writer)
    # This is the only column that is set from the note. Everywhere else, the note is written from the tables.
    if _BY_AMBULANCE.search(summary.history):
        writer.ed_visit["arrival_transport"] = "AMBULANCE"
    note = writer.add(
        "discharge_notes",
        note_type="DS",
        charttime=stay.end.replace(hour=0, minute=0),
        storetime=stay.end + timedelta(minutes=stay.rng.randint("signed", 30, 2000)),
        text=wrap(summary.text(), 66),
    )
    author = writer.add("discharge_detail", field_name="author", field_value="___", field_ordinal=1)
    writer.collector.link(author, note, "note_id")
    writer.collector.passages += [(note, passage) for passage in stay.passages]


class _DischargeSummary:
    def __init__(self, writer: AdmissionWriter) -> None:
        self.writer, self.stay, self.rng = writer, writer.stay, writer.stay.rng
        self.patient, self.profile, self.catalog = (
            writer.collector.patient,
            writer.collector.profile,
            writer.collector.catalog,
        )
        self.problem, self.phrases = writer.stay.problem, writer.collector.catalog.phrases
        self.words = self.stay.words | {"drugs": self.drug_names(writer.treatment) or "the therapy ordered"}
        self.title = self.fill(self.problem.names)
        self.conditions = {
            key: self.patient.rng.choice(f"name {key}", condition.names)
            for key, condition in self.profile.conditions.items()
        }
        self.studies = [study for study in sorted(self.stay.studies, key=lambda s: s.time) if study.reported]

    def fill(self, wordings: str | Sequence[str], **words: str) -> str:
        return self.rng.fill_template(wordings, self.words | words)

    def fill_for_patient(self, wordings: Sequence[str]) -> str:
        """Fill in a wording that is the same in all the patient's admissions, as if it were copied forward."""
        return self.patient.rng.fill_template(wordings, self.words)

    def drug_names(self, drugs: Sequence[str]) -> str:
        return join_with_and([self.catalog.drugs[drug].name.lower() for drug in drugs])

    def planted(self, section: str) -> list[str]:
        return [passage.text for passage in self.stay.passages if passage.section == section and not passage.title]

    def section(self, name: str, background: Sequence[str], separator: str = "\n", shuffle: bool = False) -> str:
        """Join a section's background text and the scenario's. The scenario's goes last unless `shuffle` is true."""
        parts = [*(() if name in self.stay.replaced else filter(None, background)), *self.planted(name)]
        return separator.join(self.rng.shuffled(name, parts) if shuffle else parts)

    def text(self) -> str:
        stay, phrases = self.stay, self.phrases
        procedures = [self.fill(procedure.name) for procedure, _ in stay.procedures]
        sections = {
            "Allergies": self.section("allergies", [self.fill_for_patient(phrases.allergies)]) + "\n\nAttending: ___.",
            "Chief Complaint": self.section("complaint", [stay.words["complaint"]]),
            "Major Surgical or Invasive Procedure": self.section("procedures", procedures) or "None",
            "History of Present Illness": self.history,
            "Past Medical History": self.section(
                "pmh", [*self.conditions.values(), self.fill_for_patient(phrases.surgical_history)], shuffle=True
            ),
            "Social History": self.section("social", ["___", self.fill_for_patient(phrases.function)]),
            "Family History": self.section("family", [self.fill_for_patient(phrases.family_history)], " "),
            "Physical Exam": self.exams(),
            "Pertinent Results": self.section("results", self.results(), "\n\n"),
            "Brief Hospital Course": self.course(),
            "Medications on Admission": self.medication_list("home_medications"),
            "Discharge Medications": "None" if stay.died else self.medication_list("discharge_medications"),
            "Discharge Disposition": _DISPOSITIONS.get(stay.destination, "Extended Care\n\nFacility:\n___"),
            "Discharge Diagnosis": self.section("diagnosis", [self.title, *list(self.conditions.values())[:3]]),
            "Discharge Condition": self.section("condition", self.condition()),
            "Discharge Instructions": self.instructions(),
            "Followup Instructions": "___\n",
        }
        header = _HEADER.format(sex=self.patient.sex, service=SERVICES.get(self.problem.service, "MEDICINE"))
        return "\n\n".join([header, *(f"{heading}:\n{body}" for heading, body in sections.items())])

    def opening_sentence(self, wordings: Sequence[str]) -> str:
        history = (
            join_with_and([lower_case_name(name) for name in list(self.conditions.values())[:4]]) or "no major illness"
        )
        complaint = join_with_and([lower_case_name(part) for part in self.stay.words["complaint"].split(", ")])
        return self.fill(wordings, history=history, complaint=complaint, problem=lower_case_name(self.title))

    @functools.cached_property
    def history(self) -> str:
        stay = self.stay
        opening = (
            "[{Mr} ___ is a ___ year old {man}|___ y/o {man}|This is a ___ {man}] [with|with a history of|w/ PMH of]"
        )
        reason = (
            "[admitted|here] for {problem}." if self.problem.elective else "[who presents|presenting] with {complaint}."
        )
        story = [self.opening_sentence([f"{opening} {{history}} {reason}"]), *map(self.fill, self.problem.history)]
        paragraphs = [self.section("hpi", [" ".join(story)], "\n\n")]
        if stay.ed_stay_id:
            paragraphs.append(self.emergency_department())
        if "hpi" not in stay.replaced:
            paragraphs += [self.fill(self.phrases.arrival_on_floor), self.fill(self.phrases.review_of_systems)]
        return "\n\n".join(paragraphs)

    def emergency_department(self) -> str:
        stay, writer = self.stay, self.writer
        lines = []
        if vitals := _format_vitals(writer.first_vitals):
            lines.append(self.fill("In the ED, [initial|triage] [vitals|VS] were: ") + vitals + ".")
        first = {key: row for time, rows in reversed(writer.draws) if time < stay.start for key, row in rows}
        notable = [
            f"{self.catalog.labs[key].short} {row['valuenum']:g}"
            for key in dict.fromkeys([*self.problem.labs, "wbc", "hemoglobin", "sodium", "creatinine"])
            if "valuenum" in (row := first.get(key, {}))
        ]
        if notable:
            lines.append(self.fill("Labs [were notable for|showed|included] ") + ", ".join(notable) + ".")
        lines += [f"{study.exam.short}: {study.impression.text}" for study in self.studies if study.time < stay.start]
        given = [
            medication.drug
            for medication in writer.medications
            if any(dose.time < stay.start and was_given(dose.status) for dose in medication.doses)
        ]
        if given:
            lines.append(
                self.fill("{He} [received|was given] {given}.", given=self.drug_names([*dict.fromkeys(given)]))
            )
        return "\n".join(lines)

    def exams(self) -> str:
        def lines(vitals: dict[str, float | None], parts: dict[str, list[str]]) -> list[str]:
            findings = [f"{_EXAM_LABELS.get(part, part.upper())}: {self.fill(text)}" for part, text in parts.items()]
            return [f"VS: {_format_vitals(vitals) or '___'}", *findings]

        first = lines(self.writer.first_vitals, self.phrases.admission_exam | self.problem.exam)
        last = ["Expired."] if self.stay.died else lines(self.writer.last_vitals, self.phrases.discharge_exam)
        return (
            f"ADMISSION EXAM:\n{self.section('exam', first)}\n\nDISCHARGE EXAM:\n{self.section('discharge_exam', last)}"
        )

    def results(self) -> list[str]:
        draws, parts = self.writer.draws, []
        if draws:
            parts.append(f"ADMISSION LABS:\n{self.lab_lines(*draws[0])}")
        if len(draws) > 1:
            parts.append(f"{'LAST' if self.stay.died else 'DISCHARGE'} LABS:\n{self.lab_lines(*draws[-1])}")
        if cultures := [culture for culture in self.stay.cultures if "microbiologyevents" not in self.stay.omitted]:
            lines = [
                f"___ {self.catalog.microbiology.specimens[culture.specimen].name}: "
                + ("PENDING" if culture.reported > self.stay.end else culture.organism or "NO GROWTH")
                for culture in cultures
            ]
            parts.append("\n".join(["MICROBIOLOGY:", *lines]))
        if self.studies and "radiology_notes" not in self.stay.omitted:
            parts.append("\n".join(["IMAGING:", *(f"___ {s.exam.short}: {s.impression.text}" for s in self.studies)]))
        return parts

    def lab_lines(self, time: datetime, rows: list[tuple[str, Row]]) -> str:
        lines = defaultdict(list)
        for key, row in rows:
            lab = self.catalog.labs[key]
            shown = f"{row['valuenum']:.{lab.digits}f}" if "valuenum" in row else row.get("value")
            if shown:
                lines[lab.fluid.upper(), lab.panel or key].append(f"{lab.short}-{shown}{'*' * bool(row.get('flag'))}")
        clock = f"{time:%I:%M}{'AM' if time.hour < 12 else 'PM'}"
        return "\n".join(f"___ {clock} {fluid} {' '.join(results)}" for (fluid, _), results in lines.items())

    def course(self) -> str:
        stay = self.stay
        opening = self.opening_sentence(
            ["[___ {man}|{Mr} ___ is a ___ {man}] with {history}, [admitted|hospitalized] for {problem}."]
        )
        if stay.icu and "icustays" not in stay.omitted:
            opening += self.fill(
                " [Part of the stay was spent in|{He} needed a period of care in|The stay included time in] the ICU."
            )
        # The last part of a problem's course describes the recovery.
        story = self.problem.course[:-1] if stay.died else self.problem.course
        main = self.section("course", [self.fill(wordings) for wordings in story], " ")
        titled = defaultdict(list)
        for passage in stay.passages:
            if passage.title:
                titled[passage.title].append(passage.text)
        if not stay.died and "course" not in stay.replaced:
            routine = [self.fill(text) for text in self.rng.shuffled("ward", self.phrases.ward_course)[:2]]
            titled[self.fill("[Supportive care|Routine care|General]")] += routine
        acute = [f"# {title}:\n{' '.join(titled[title])}" for title in self.rng.shuffled("problems", [*titled])]
        chronic = [f"# {name}: {self.chronic(key)}" for key, name in self.conditions.items()]
        parts = [opening, f"ACUTE ISSUES:\n# {self.title}:\n{main}", *acute]
        if chronic:
            parts.append("\n".join(["CHRONIC ISSUES:", *chronic]))
        usual = [] if stay.died else [self.fill(self.problem.followup), self.fill(self.phrases.followup)]
        if issues := self.section("transitional", usual, "\n[] ", shuffle=True):
            parts.append(f"TRANSITIONAL ISSUES:\n[] {issues}")
        return "\n\n".join(parts)

    def chronic(self, key: str) -> str:
        drugs, condition = self.profile.drugs_for[key], self.profile.conditions[key]
        if held := [drug for drug in drugs if is_held(self.writer, drug) or drug in self.writer.replaced]:
            if "discharge_medications" in self.stay.replaced or self.stay.died:
                return self.fill("[Followed|Managed] by {his} outpatient team.")
            if set(held) <= set(self.writer.replaced):
                wording = "Home {held} [was replaced by|gave way to] {drugs} in house, and resumed at discharge."
                groups = {self.catalog.drugs[drug].group for drug in held}
                others = [drug for drug in self.writer.treatment if self.catalog.drugs[drug].group in groups]
                return self.fill(wording, held=self.drug_names(held), drugs=self.drug_names(others))
            return self.fill("Home {held} [held|paused] in house and resumed at discharge.", held=self.drug_names(held))
        if condition.drugs and not drugs:
            return self.fill("[No active issues|Not on medication for this].")
        return self.fill(condition.course, drugs=self.drug_names(drugs))

    def medication_list(self, section: str) -> str:
        lines = [
            f"{(drug := self.catalog.drugs[key]).name} {dose:g} {drug.unit} {drug.route} {drug.frequency}"
            for key, dose in self.profile.home.items()
        ]
        items = sorted(filter(None, self.section(section, lines).split("\n")), key=str.lower)
        return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1)) or "None"

    def condition(self) -> list[str]:
        if self.stay.died:
            return ["Deceased."]
        mind = "Confused - sometimes." if "dementia" in self.conditions else "Clear and coherent."
        walks = "Independent." if self.stay.destination == "HOME" else "requires assistance or aid (walker or cane)."
        return [
            f"Mental Status: {mind}",
            "Level of Consciousness: Alert and interactive.",
            f"Activity Status: Ambulatory - {walks}",
        ]

    def instructions(self) -> str:
        if self.stay.died:
            return self.section("instructions", ["N/A"])
        usual = [self.fill(self.phrases.instructions_opening), self.fill(self.problem.instructions)]
        return f"{self.section('instructions', usual, chr(10) * 2)}\n\n{self.fill(self.phrases.instructions_closing)}"


def _format_vitals(values: dict[str, float | None]) -> str:
    shown = {key: f"{value:g}" for key, value in values.items() if value is not None}
    if "sbp" in shown and "dbp" in shown:
        shown["sbp"] += f"/{shown['dbp']}"
    labels = {"temp": "T {}", "hr": "HR {}", "sbp": "BP {}", "rr": "RR {}", "spo2": "SpO2 {}%"}
    return " ".join(label.format(shown[key]) for key, label in labels.items() if key in shown)
