"""Writes MIMIC-IV-Note's radiology tables: the chest reports, their addenda, and reports of other exams."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

from .chance import Chance
from .files import write_table
from .person import Admission, Person
from .physiology import state_at
from .xray_reports import PHRASES, VISIBLE, wrap
from .xray_studies import Study

NOTE_COLUMNS = ("note_id", "subject_id", "hadm_id", "note_type", "note_seq", "charttime", "storetime", "text")
DETAIL_COLUMNS = ("note_id", "subject_id", "field_name", "field_value", "field_ordinal")
_CHEST_CODES = {
    "CHEST (PA & LAT)": ("C11", "71020"),
    "CHEST (PRE-OP PA & LAT)": ("C15", "71020"),
    "CHEST (PORTABLE AP)": ("C12", "71010"),
    "CHEST PORT. LINE PLACEMENT": ("C13", "71010"),
    "DX CHEST PORT LINE/TUBE PLCMT 1 EXAM": ("C14", "71010"),
}


class _Dictation(NamedTuple):
    at: datetime
    admission: Admission | None
    name: str
    codes: tuple[str, str]
    text: str
    addendum: str


def write_radiology_notes(patients: Sequence[tuple[Person, list[Study]]], seed: int, folder: Path) -> None:
    """Write radiology.csv.gz and radiology_detail.csv.gz into the folder."""
    dice = Chance.named(seed, "radiology notes")
    notes: list[tuple[object, ...]] = []
    details: list[tuple[object, ...]] = []
    for person, studies in patients:
        subject = person.subject_id
        dictations = [*map(_chest_dictation, studies), *_other_dictations(person, dice)]
        numbers = dice.sample(range(2, 2 * len(dictations) + 12), len(dictations))
        for number, dictation in sorted(zip(numbers, dictations, strict=True)):
            note_id, addendum_id = f"{subject}-RR-{number}", f"{subject}-AR-{number}"
            hadm_id = _recorded_hadm_id(dictation, dice)
            charted = dictation.at.replace(second=0, microsecond=0)
            stored = charted + timedelta(minutes=10 + round(dice.lognormvariate(4.8, 1.0)))
            notes.append((note_id, subject, hadm_id, "RR", number, charted, stored, dictation.text + "\n"))
            fields = {"exam_code": dictation.codes[0], "exam_name": dictation.name}
            if dice.random() < 0.4:
                fields["cpt_code"] = dictation.codes[1]
            if dictation.addendum:
                added = stored + timedelta(minutes=dice.randint(30, 2400))
                text = wrap(f"ADDENDUM:  {dictation.addendum.replace('report below', 'original report')}") + "\n"
                notes.append((addendum_id, subject, hadm_id, "AR", number, charted, added, text))
                details += [(addendum_id, subject, name, value, 1) for name, value in fields.items()]
                details.append((addendum_id, subject, "parent_note_id", note_id, 1))
                fields["addendum_note_id"] = addendum_id
            details += [(note_id, subject, name, value, 1) for name, value in fields.items()]
    write_table(folder / "radiology.csv.gz", NOTE_COLUMNS, notes)
    write_table(folder / "radiology_detail.csv.gz", DETAIL_COLUMNS, details)


def _chest_dictation(study: Study) -> _Dictation:
    exam, report = study.exam, study.report
    return _Dictation(exam.at, exam.admission, study.name, _CHEST_CODES[study.name], report.body, report.addendum)


def _recorded_hadm_id(dictation: _Dictation, dice: Random) -> int | None:
    admission = dictation.admission
    if admission is None or dice.random() < (0.12 if dictation.at in admission.period else 0.7):
        return None
    return admission.hadm_id


def _other_dictations(person: Person, dice: Random) -> Iterator[_Dictation]:
    for admission in person.admissions:
        is_stroke = admission.illness == "stroke"
        if not is_stroke and dice.random() > 0.3:
            continue
        exam = PHRASES["other_exams"][0] if is_stroke else dice.choice(PHRASES["other_exams"])
        at = admission.arrival + (admission.period.end - admission.arrival) * dice.uniform(0.02, 0.6)
        has_effusion = state_at(person, at).effusion >= VISIBLE
        findings = dice.choice(exam["findings"]).format(
            effusion="There is pleural effusion." if has_effusion else "No pleural effusion."
        )
        sections = (f"EXAMINATION:  {exam['name']}", "INDICATION:  ___", "COMPARISON:  None.", "IMPRESSION:", findings)
        addendum = dice.choice(PHRASES["notices"]) if dice.random() < 0.03 else ""
        text = "\n\n".join(map(wrap, sections))
        yield _Dictation(at, admission, exam["name"], (exam["code"], exam["cpt"]), text, addendum)
