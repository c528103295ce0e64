"""Writes discharge summaries and their addenda, in the layout of MIMIC-IV-Note."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from .chance import Chance
from .discharge_facts import Facts, Statement, Value, pronouns
from .discharge_medications import (
    Medications,
    Order,
    admission_list,
    choose_medications,
    discharge_list,
    drug_name,
    order_text,
)
from .discharge_wording import compose, phrases, run_together
from .files import write_table
from .person import Admission, Person
from .physiology import state_at

COLUMNS = ("note_id", "subject_id", "hadm_id", "note_type", "note_seq", "charttime", "storetime", "text")
_LINE = re.compile(r"(?=.{67})(.{1,65} )")
_HEADER = """\x20
Name:  ___                 Unit No:   ___

Admission Date:  ___              Discharge Date:   ___

Date of Birth:  ___             Sex:   {sex}

Service: {service}

Allergies:
{allergy}

Attending: ___.

"""


@dataclass(frozen=True)
class Summary:
    """The notes of one admission, and what they state once every addendum is applied."""

    person: Person
    admission: Admission
    texts: list[str]
    """The summary, and then its addenda."""
    facts: dict[str, Value]
    daily_mg: dict[str, float]
    """The daily dose of each discharge medication."""


def write_discharge_notes(people: Sequence[Person], seed: int, package: Path) -> None:
    chance = Chance.named(seed, "discharge_table")
    rows = []
    last_number: dict[int, int] = {}
    for summary in make_summaries(people, seed):
        subject_id, end = summary.person.subject_id, summary.admission.period.end
        day = end.replace(hour=0, minute=0)
        stored = _first_stored(chance, summary.admission, day)
        for position, text in enumerate(summary.texts):
            kind = "AD" if position else "DS"
            number = last_number[subject_id] = last_number.get(subject_id, chance.randint(1, 18)) + 1
            note_id = f"{subject_id}-{kind}-{number}"
            rows.append((note_id, subject_id, summary.admission.hadm_id, kind, number, day, stored, text))
            stored = max(stored, end) + chance.days(0.1, 6)
    chance.shuffle(rows)
    write_table(package / "mimic-iv-note/note/discharge.csv.gz", COLUMNS, rows)


def make_summaries(people: Sequence[Person], seed: int) -> Iterator[Summary]:
    """Yield a summary for most admissions."""
    chance = Chance.named(seed, "discharge_notes")
    # Words have a stream of their own, so that a new wording changes no fact.
    wording = Chance.named(seed, "discharge_wording")
    for person in people:
        taken: list[Order] = []
        for admission in person.admissions:
            medications = choose_medications(chance, person, admission, taken)
            taken = medications.at_discharge
            if not chance.happens(0.3 if admission.kind == "observation" else 0.05):
                yield _summary(chance, wording, person, admission, medications)


def _first_stored(chance: Chance, admission: Admission, day: datetime) -> datetime:
    if not admission.died and day > admission.period.start and chance.happens(0.025):
        return max(admission.period.start, day - chance.hours(1, 12))
    return admission.period.end + (chance.days(1, 14) if chance.happens(0.3) else chance.hours(0.1, 9))


def _summary(
    chance: Chance, wording: Chance, person: Person, admission: Admission, medications: Medications
) -> Summary:
    facts = Facts(chance, wording, person, admission)
    statements: dict[str, Statement] = {}
    corrections = []
    for topic, (probability, state) in facts.topics().items():
        if not chance.happens(probability):
            statements[topic] = facts.aside(topic)
            continue
        # A summary that treats heart failure cannot deny it, so only a false diagnosis is ever corrected.
        can_err = topic != "heart_failure" or not person.has("heart_failure", admission.period.end)
        is_wrong = can_err and chance.happens(0.04 if topic in ("heart_failure", "nyha_class") else 0.018)
        statements[topic] = state(is_wrong)
        if is_wrong:
            corrections.append(state(False))
    stated: dict[str, Value] = {"heart_failure": False}
    for statement in [*statements.values(), *corrections]:
        stated.update(statement.facts)

    listed, medication_addenda = _miscopy(chance, medications)
    templates = phrases()["addendum"]
    addenda = [f"{chance.choice(templates['opening'])}\n\n{each.text}" for each in corrections] + medication_addenda
    if chance.happens(0.025):
        addenda.append(chance.choice(templates["other"]))
    chance.shuffle(addenda)
    header = _HEADER.format(
        sex=person.sex,
        service="SURGERY"
        if admission.illness == "surgery"
        else "NEUROLOGY"
        if admission.illness == "stroke"
        else "MEDICINE",
        allergy=("No Known Allergies / Adverse Drug Reactions", "Penicillins", "Codeine")[person.subject_id % 7 // 3],
    )
    sections = _sections(chance, wording, person, admission, statements, listed)
    bodies = ["\n\n".join(f"{title}:\n{body}" for title, body in sections.items())]
    bodies += [f"Addendum:\n{text}" for text in addenda]
    texts = [header + _LINE.sub("\\1\n", body) + "\n" for body in bodies]
    return Summary(person, admission, texts, stated, {order.drug: order.daily_mg for order in medications.at_discharge})


def _miscopy(chance: Chance, true: Medications) -> tuple[Medications, list[str]]:
    """Return the lists as the summary gives them, now and then with an error, and the addendum that corrects it."""
    templates = phrases()["addendum"]
    if true.stopped and chance.happens(0.1):
        extra, *stopped = true.stopped
        addendum = chance.choice(templates["remove"]).format(drug=drug_name(chance, extra.drug))
        return true._replace(at_discharge=[*true.at_discharge, extra], stopped=stopped), [addendum]
    if true.at_discharge and chance.happens(0.018):
        missing, *rest = true.at_discharge
        addendum = chance.choice(templates["add"]).format(order=order_text(chance, missing))
        return true._replace(at_discharge=rest), [addendum]
    return true, []


def _sections(
    chance: Chance,
    wording: Chance,
    person: Person,
    admission: Admission,
    said: dict[str, Statement],
    medications: Medications,
) -> dict[str, str]:
    """Return the text of each section by its title. A fact has several sections where it may be stated."""
    complaint, story, treatment, diagnosis = phrases()["illness"][admission.illness]
    he, died = pronouns(person)["He"], admission.died
    placed: dict[str, list[str]] = defaultdict(list)
    for topic, places in {
        "heart_failure": ("past", "past", "present", "course"),
        "lvef": ("course", "course", "issues"),
        "nyha_class": ("course", "issues"),
        "smoking": ("social", "social", "social", "present"),
        "lives_alone": ("social", "social", "present"),
        "weight": ("exam", "course", "issues"),
        "code_status": ("issues", "issues", "course"),
    }.items():
        if said[topic].text:
            place = chance.choice(places)
            placed["failure" if (topic, place) == ("heart_failure", "course") else place].append(said[topic].text)
        if said[topic].background:
            placed["present"].append(said[topic].background)
    names = phrases()["condition"]
    conditions = [str(names[each]) for each in person.onsets if each in names and person.has(each, admission.arrival)]
    family = [
        compose(wording, chance.choice(phrases()[topic]["family"]), **pronouns(person))
        for topic in ("heart_failure", "smoking")
        if chance.happens(0.2)
    ]
    present = [
        f"___ is a ___ year old {'man' if person.sex == 'M' else 'woman'} who presented with {story}.",
        f"{he} was first seen in the emergency department." if admission.ed_arrival else f"{he} was admitted directly.",
        *placed["present"],
        "The rest of the review of systems was unremarkable.",
    ]
    course = [
        f"{he} {treatment}.",
        *_complications(admission, he),
        *placed["failure"],
        *run_together(wording, placed["course"]),
    ]
    course.append(f"{he} died on ___, and the family was informed." if died else f"{he} was stable on ___.")
    issues = (
        ([] if died else ["Repeat a basic metabolic panel in one week."])
        + run_together(wording, placed["issues"])
        + ["Contact: ___."]
    )
    return {
        "Chief Complaint": complaint,
        "Major Surgical or Invasive Procedure": _procedures(admission),
        "History of Present Illness": " ".join(present),
        "Past Medical History": "\n".join(f"- {each}" for each in conditions + placed["past"]) or "Noncontributory.",
        "Social History": " ".join(
            [*placed["social"], chance.choice(("Rare alcohol.", "No alcohol.", "Works as ___."))]
        ),
        "Family History": " ".join(family) or "Noncontributory.",
        "Physical Exam": "\n".join([_exam(person, admission), *placed["exam"]]),
        "Pertinent Results": _results(person, admission),
        "Brief Hospital Course": " ".join(course)
        + "\n\nTRANSITIONAL ISSUES\n"
        + "\n".join(f"# {each}" for each in issues),
        "Medications on Admission": admission_list(chance, medications),
        "Discharge Medications": "None." if died else discharge_list(chance, wording, medications),
        "Discharge Disposition": "Expired" if died else "___",
        "Discharge Diagnosis": f"{diagnosis}.",
        "Discharge Condition": "Expired."
        if died
        else "Mental Status: Clear and coherent.\nLevel of Consciousness: Alert.",
        "Discharge Instructions": "None." if died else _instructions(chance),
        "Followup Instructions": "___",
    }


def _complications(admission: Admission, he: str) -> list[str]:
    sentences = []
    if admission.icu_stays:
        sentences.append(f"{he} needed intensive care during the stay.")
    if any(stay.vasopressors for stay in admission.icu_stays):
        sentences.append("Vasopressors were given for hypotension.")
    if admission.kidney_injury >= 1.5:
        sentences.append("The course was complicated by acute kidney injury, and nephrotoxins were avoided.")
    return sentences


def _procedures(admission: Admission) -> str:
    done = ["Operation on ___."] * (admission.illness == "surgery")
    done += ["Endotracheal intubation."] * any(stay.invasive_ventilation for stay in admission.icu_stays)
    return "\n".join(done) or "None."


def _exam(person: Person, admission: Admission) -> str:
    state = state_at(person, admission.period.start)
    rhythm = "Irregularly irregular" if state.rhythm == "fibrillation" else "Regular"
    lungs = "Bibasilar crackles" if state.edema > 0.3 else "Focal rhonchi" if state.consolidation > 0.3 else "Clear"
    return (
        f"ON ADMISSION\nVS: T {state.temperature_c * 1.8 + 32:.1f} HR {state.heart_rate:.0f} "
        f"BP {state.mean_pressure * 1.4:.0f}/{state.mean_pressure * 0.8:.0f} RR {state.respiratory_rate:.0f} "
        f"SpO2 {state.oxygen_saturation:.0f}%\n"
        f"GENERAL: {'Ill-appearing' if state.severity > 0.4 else 'In no distress'}.\n"
        f"CARDIAC: {rhythm} rhythm.\nLUNGS: {lungs}.\nABDOMEN: Soft, non-tender.\n"
        f"EXTREMITIES: {'Pitting edema' if state.edema > 0.4 else 'No edema'}."
    )


def _results(person: Person, admission: Admission) -> str:
    state = state_at(person, admission.period.start)
    return (
        f"___ BLOOD WBC-{state.white_cells:.1f} Hgb-{state.hemoglobin:.1f} Plt ___\n"
        f"___ BLOOD UreaN-{state.urea:.0f} Creat-{state.creatinine:.1f} Na-{state.sodium:.0f} "
        f"K-{state.potassium:.1f} HCO3-{state.bicarbonate:.0f}"
    )


def _instructions(chance: Chance) -> str:
    advice = (
        "Weigh yourself every morning after discharge, and call if you gain more than 3 lbs.",
        "If you smoke, ask your doctor for help to quit.",
        "If you live alone, ask someone to check on you this week.",
        "Seek care for fever, chest pain or trouble breathing.",
    )
    chosen = " ".join(sentence for sentence in advice if chance.happens(0.35))
    return f"Dear ___,\nIt was a pleasure to take part in your care. Please keep your appointments. {chosen}".strip()
