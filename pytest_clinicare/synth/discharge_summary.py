"""Writes an admission's discharge summary from its generated rows, so that the note agrees with the tables."""

from __future__ import annotations

import re
from collections import defaultdict
from datetime import timedelta

from ..ehr.concepts import was_given
from .encounters import SERVICES
from .hospital_course import hospital_course
from .markup import mark, without_markup
from .patient_draft import ImagingStudy, Passage
from .row_collector import AdmissionWriter, Draw, Note
from .schedule import seconds
from .summary_text import SummaryText
from .text_formatting import finish_note

_HEADER = """\
Name:  ___                     Unit No:   ___

Admission Date:  ___              Discharge Date:   ___

Date of Birth:  ___             Sex:   {sex}

Service: {service}"""
_DISPOSITIONS = {"HOME": "Home", "HOME HEALTH CARE": "Home With Service", "DIED": "Expired", "AGAINST ADVICE": "Home"}
_BY_AMBULANCE = re.compile(r"\b(ambulance|EMS|[Pp]aramedics|911)\b")
_EXAM_LABELS = {"general": "GENERAL", "heart": "CV", "lungs": "PULM", "abdomen": "ABD", "extremities": "EXT"}
_OPENING = "[{Mr} ___ is a ___ year old {man}|___ y/o {man}|This is a ___ {man}] [with|with a history of|w/ PMH of]"
_WIDTH = 66


def write_discharge_summary(writer: AdmissionWriter) -> None:
    stay, text = writer.stay, SummaryText(writer)
    history = _history(text)
    writer.came_by_ambulance |= bool(_BY_AMBULANCE.search(history))
    body, spans = finish_note(_summary(text, history), _WIDTH)
    signed = stay.end + timedelta(minutes=stay.rng.randint("signed", 30, 2000))
    row = {"hadm_id": stay.hadm_id, "note_type": "DS", "charttime": stay.end.replace(hour=0, minute=0)}
    details = {"author": "___"}
    note = Note("discharge_notes", row | {"storetime": signed, "text": body}, details, spans, stay.passages)
    writer.add_note(note)

    if not stay.addenda and not stay.died and stay.rng.chance("addendum", 0.1 if stay.background else 0.3):
        stay.addenda.append((stay.end + timedelta(days=2), Passage(text.fill(text.phrases.summary_addenda))))
    for time, passage in stay.addenda:
        body, spans = finish_note(f"{_header(text)}\n\nAddendum:\n{passage.text}\n", _WIDTH)
        times = {"charttime": time.replace(hour=0, minute=0), "storetime": max(time, signed + timedelta(hours=1))}
        writer.add_note(Note(note.table, row | times | {"note_type": "AD", "text": body}, details, spans, parent=note))


def _header(text: SummaryText) -> str:
    service = max(text.stay.services, default=(None, text.problem.service))[1]
    return _HEADER.format(sex=text.writer.patient.sex, service=SERVICES.get(service, "MEDICINE"))


def _summary(text: SummaryText, history: str) -> str:
    stay, phrases, section = text.stay, text.phrases, text.section
    procedures = [mark("procedure", procedure.icd10[0], text.fill(procedure.name)) for procedure, _ in stay.procedures]
    allergies = mark("allergies", "", text.fill_for_patient(phrases.allergies))
    disposition = _DISPOSITIONS.get(stay.destination, "Extended Care")
    facility = "" if stay.destination in _DISPOSITIONS else "\n\nFacility:\n___"
    past = [*text.conditions.values(), text.fill_for_patient(phrases.surgical_history)]
    sections = {
        "Allergies": section("allergies", [allergies]) + "\n\nAttending: ___.",
        "Chief Complaint": section("complaint", [mark("complaint", "", stay.words["complaint"])]),
        "Major Surgical or Invasive Procedure": section("procedures", procedures) or "None",
        "History of Present Illness": history,
        "Past Medical History": section("pmh", past, shuffle=True),
        "Social History": section("social", ["___", text.fill_for_patient(phrases.function)]),
        "Family History": section("family", [text.fill_for_patient(phrases.family_history)], " "),
        "Physical Exam": _exams(text),
        "Pertinent Results": section("results", _results(text), "\n\n"),
        "Brief Hospital Course": hospital_course(text),
        "Medications on Admission": _medication_list(text, "home_medications"),
        "Discharge Medications": "None" if stay.died else _medication_list(text, "discharge_medications"),
        "Discharge Disposition": mark("disposition", stay.destination, disposition) + facility,
        "Discharge Diagnosis": section("diagnosis", [text.title, *list(text.conditions.values())[:3]]),
        "Discharge Condition": section("condition", _condition(text)),
        "Discharge Instructions": _instructions(text),
        "Followup Instructions": "___\n",
    }
    return "\n\n".join([_header(text), *(f"{heading}:\n{body}" for heading, body in sections.items())])


def _history(text: SummaryText) -> str:
    stay, passages = text.stay, text.planted("hpi")
    reason = (
        "[admitted|here] for {problem}." if text.problem.elective else "[who presents|presenting] with {complaint}."
    )
    story = [text.opening_sentence([f"{_OPENING} {{history}} {reason}"]), *map(text.story, text.problem.history)]
    story = text.mixed([] if "hpi" in stay.replaced else story, [each for each in passages if each.in_passing])
    paragraphs = [" ".join(story), *(each.text for each in passages if not each.in_passing)]
    if stay.ed_stay_id:
        paragraphs.append(_emergency_department(text))
    if "hpi" not in stay.replaced and "shock" not in _states_on_arrival(text):
        paragraphs += [text.fill(text.phrases.arrival_on_floor), text.fill(text.phrases.review_of_systems)]
    return "\n\n".join(filter(None, paragraphs))


def _emergency_department(text: SummaryText) -> str:
    stay, writer, lines = text.stay, text.writer, []
    if vitals := _format_vitals(writer.first_vitals):
        lines.append(
            text.fill("In the ED, [initial|triage] [vitals|VS] were: ") + mark("vitals", "arrival", vitals) + "."
        )
    first = {key: shown for time, rows in reversed(writer.draws) if time < stay.start for key, shown, _ in rows}
    keys = dict.fromkeys([*text.problem.labs, "wbc", "hemoglobin", "sodium", "creatinine"])
    if notable := [
        mark("lab", key, f"{writer.catalog.labs[key].short} {first[key]}") for key in keys if first.get(key)
    ]:
        lines.append(text.fill("Labs [were notable for|showed|included] ") + ", ".join(notable) + ".")
    lines += [_impression(study) for study in text.studies if study.time < stay.start]
    admitted = seconds(stay.start)
    early = (each for each in writer.medications if each.doses and each.doses[0].time < admitted)
    if given := [m.drug for m in early if any(dose.time < admitted and was_given(dose.status) for dose in m.doses)]:
        names = text.drug_names([*dict.fromkeys(given)], "ed_medication")
        lines.append(text.fill("{He} [received|was given] {given}.", given=names))
    return "\n".join(lines)


def _impression(study: ImagingStudy) -> str:
    """Return a study's first impression. Its addendum does not reach the summary."""
    return mark("impression", study.exam.name, f"{study.exam.short}: {study.impression.text}")


def _states_on_arrival(text: SummaryText) -> list[str]:
    """Return the abnormal states that the admission exam must show, to agree with the vital signs and the lactate."""
    stay, first = text.stay, text.writer.first_vitals
    early = max(stay.start, stay.arrival + timedelta(hours=6))

    def values(key: str) -> list[float]:
        return list(
            filter(None, [first.get(key), *(value for time, value in stay.points.get(key, ()) if time <= early)])
        )

    states = {
        "tachycardia": any(rate > 105 for rate in values("hr")[:1]),
        "hypoxemia": any(saturation < 90 for saturation in values("spo2")),
        "shock": any(pressure < 90 for pressure in values("sbp")) or any(level >= 4 for level in values("lactate")),
    }
    return [state for state, is_shown in states.items() if is_shown]


def _exams(text: SummaryText) -> str:
    def lines(when: str, vitals: dict[str, float | None], parts: dict[str, list[str]]) -> list[str]:
        findings = (
            f"{_EXAM_LABELS.get(part, part.upper())}: {mark(f'{when}_exam', part, text.fill(wordings))}"
            for part, wordings in parts.items()
        )
        return [f"VS: {mark('vitals', when, _format_vitals(vitals)) or '___'}", *findings]

    phrases, writer, parts = text.phrases, text.writer, text.phrases.admission_exam | text.problem.exam
    for state in _states_on_arrival(text):
        parts |= phrases.exam_in[state] | ({} if state == "shock" else text.problem.exam)
    first = text.section("exam", lines("arrival", writer.first_vitals, parts))
    last = ["Expired."] if text.stay.died else lines("discharge", writer.last_vitals, phrases.discharge_exam)
    return f"ADMISSION EXAM:\n{first}\n\nDISCHARGE EXAM:\n{text.section('discharge_exam', last)}"


def _results(text: SummaryText) -> list[str]:
    stay, draws, parts = text.stay, text.writer.draws, []
    if draws:
        parts.append(f"ADMISSION LABS:\n{_lab_lines(text, draws[0])}")
    if between := draws[2:-1:3][:3]:
        parts.append("\n".join(["INTERVAL LABS:", *(_lab_lines(text, draw) for draw in between)]))
    if draws[1:]:
        parts.append(f"{'LAST' if stay.died else 'DISCHARGE'} LABS:\n{_lab_lines(text, draws[-1])}")
    if stay.cultures and "microbiologyevents" not in stay.omitted:
        lines = ["MICROBIOLOGY:"]
        for culture in stay.cultures:
            result = "PENDING" if culture.reported > stay.end else culture.organism or "NO GROWTH"
            specimen = text.writer.catalog.microbiology.specimens[culture.specimen].name
            lines.append(f"___ {mark('culture', culture.specimen, f'{specimen}: {result}')}")
        parts.append("\n".join(lines))
    if text.studies and "radiology_notes" not in stay.omitted:
        parts.append("\n".join(["IMAGING:", *(f"___ {_impression(study)}" for study in text.studies)]))
    return parts


def _lab_lines(text: SummaryText, draw: Draw) -> str:
    lines, labs = defaultdict(list), text.writer.catalog.labs
    for key, shown, flag in draw.results:
        if shown:
            lab = labs[key]
            lines[lab.fluid, lab.panel or key].append(f"{lab.short}-{shown}*" if flag else f"{lab.short}-{shown}")
    clock = f"{draw.time:%I:%M}{'AM' if draw.time.hour < 12 else 'PM'}"
    listed = (f"___ {clock} {fluid.upper()} {' '.join(results)}" for (fluid, _), results in lines.items())
    return mark("lab_results", "", "\n".join(listed))


def _medication_list(text: SummaryText, section: str) -> str:
    lines = []
    for key, dose in text.writer.profile.home.items():
        drug = text.writer.catalog.drugs[key]
        fields = [drug.name, f"{dose:g}", drug.unit, drug.route, drug.frequency]
        lines.append(mark(section.removesuffix("s"), ";".join(fields), " ".join(fields)))
    items = sorted(filter(None, text.section(section, lines).split("\n")), key=lambda i: without_markup(i).lower())
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1)) or "None"


def _condition(text: SummaryText) -> list[str]:
    if text.stay.died:
        return [mark("disposition", "DIED", "Deceased.")]
    mind = "Confused - sometimes." if "dementia" in text.conditions else "Clear and coherent."
    walks = "Independent." if text.stay.destination == "HOME" else "requires assistance or aid (walker or cane)."
    return [
        mark("discharge_exam", "mental_status", f"Mental Status: {mind}"),
        mark("discharge_exam", "consciousness", "Level of Consciousness: Alert and interactive."),
        mark("discharge_exam", "activity", f"Activity Status: Ambulatory - {walks}"),
    ]


def _instructions(text: SummaryText) -> str:
    if text.stay.died:
        return text.section("instructions", ["N/A"])
    usual = [text.fill(text.phrases.instructions_opening), text.story(text.problem.instructions)]
    return "\n\n".join([text.section("instructions", usual, "\n\n"), text.fill(text.phrases.instructions_closing)])


def _format_vitals(values: dict[str, float | None]) -> str:
    shown = {key: f"{value:g}" for key, value in values.items() if value is not None}
    if "sbp" in shown and "dbp" in shown:
        shown["sbp"] += f"/{shown['dbp']}"
    labels = {"temp": "T {}", "hr": "HR {}", "sbp": "BP {}", "rr": "RR {}", "spo2": "SpO2 {}%"}
    return " ".join(label.format(shown[key]) for key, label in labels.items() if key in shown)
