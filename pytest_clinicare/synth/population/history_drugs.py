"""Draws the drug orders of an admission, and the doses that were really given."""

from __future__ import annotations

from datetime import datetime

from .chance import DAY, HOUR, Chance
from .person import Admission, Drug, DrugCourse, Person
from .physiology import QT_DRUGS

_HOURS_BETWEEN_DOSES: dict[Drug, int] = {
    "amiodarone": 12,
    "haloperidol": 12,
    "ondansetron": 12,
    "metoprolol": 12,
    "apixaban": 12,
    "heparin": 12,
    "vancomycin": 12,
}
"""Any other drug is given once a day."""
_AS_NEEDED = ("haloperidol", "ondansetron")


def make_drug_courses(chance: Chance, person: Person, admission: Admission) -> list[DrugCourse]:
    """Return the orders in the order of time. Two orders of one drug never overlap."""
    start, end = admission.period.start, admission.period.end
    courses = []
    for drug, probability in _probabilities(person, admission).items():
        if not chance.happens(probability):
            continue
        ordered = chance.between(start, min(end, start + (4 if drug in QT_DRUGS else 1) * DAY), 0.01, 0.55)
        while ordered < end - 2 * HOUR:
            courses.append(_course(chance, drug, ordered, end))
            if not chance.happens(0.25):
                break
            ordered = courses[-1].stopped + chance.hours(0, 36)
    return sorted(courses, key=lambda course: course.ordered)


def anticoagulant_of(person: Person) -> Drug:
    """Return the oral anticoagulant that the patient gets when one is needed. It is the same in every admission."""
    return "warfarin" if person.subject_id % 3 == 0 else "apixaban"


def _probabilities(person: Person, admission: Admission) -> dict[Drug, float]:
    illness, at = admission.illness, admission.period.start
    in_icu = bool(admission.icu_stays)
    has_fibrillation, has_failure = person.has("atrial_fibrillation", at), person.has("heart_failure", at)
    can_anticoagulate = illness != "gi_bleed"
    return {
        "amiodarone": 0.5 if illness == "atrial_fibrillation" else 0.015 + 0.15 * has_fibrillation + 0.04 * in_icu,
        "haloperidol": 0.035 + 0.11 * in_icu,
        "ondansetron": 0.35 if illness == "surgery" else 0.09,
        "quetiapine": 0.03 + 0.08 * in_icu,
        "levofloxacin": {"pneumonia": 0.36, "copd": 0.2, "sepsis": 0.14}.get(illness, 0.01),
        "azithromycin": {"pneumonia": 0.4, "copd": 0.5}.get(illness, 0.01),
        "furosemide": 0.96 if illness == "heart_failure" else 0.05 + 0.35 * has_failure,
        "metoprolol": 0.55 if has_fibrillation or has_failure or person.has("coronary_disease", at) else 0.08,
        "lisinopril": 0.3 * (has_failure or person.has("hypertension", at)) * (admission.kidney_injury < 1.3),
        anticoagulant_of(person): 0.65 * has_fibrillation * can_anticoagulate,
        "heparin": 0.9 if illness == "myocardial_infarction" else 0.25 * can_anticoagulate * (not has_fibrillation),
        "vancomycin": {"sepsis": 0.8, "pneumonia": 0.3}.get(illness, 0.02),
    }


def _course(chance: Chance, drug: Drug, ordered: datetime, end: datetime) -> DrugCourse:
    stopped = min(end, ordered + 6 * HOUR + chance.hours_around(40 if drug in QT_DRUGS else 60, 0.6))
    doses = []
    if not chance.happens(0.25 if drug in _AS_NEEDED else 0.06):
        at = ordered + (chance.hours(3, 20) if chance.happens(0.4) else chance.hours(0.2, 3))
        interval = _HOURS_BETWEEN_DOSES.get(drug, 24)
        while at < stopped:
            doses.append(at)
            skipped = chance.happens(0.5 if drug in _AS_NEEDED else 0.06)
            at += chance.hours(interval - 1, interval + 1) + skipped * interval * HOUR
    return DrugCourse(drug, ordered, stopped, tuple(doses))
