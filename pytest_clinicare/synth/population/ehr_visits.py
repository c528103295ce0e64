"""Makes the rows of patients, admissions, transfers, icustays and omr."""

from __future__ import annotations

from datetime import datetime

from .ehr_chart import DAY, HOUR, MINUTE, Chart, midnight
from .person import Admission, IcuStay
from .physiology import state_at

POUNDS_PER_KG = 2.20462
_RACES = {
    "WHITE": 62,
    "WHITE - OTHER EUROPEAN": 3,
    "BLACK/AFRICAN AMERICAN": 13,
    "BLACK/CAPE VERDEAN": 2,
    "HISPANIC/LATINO - PUERTO RICAN": 3,
    "HISPANIC OR LATINO": 2,
    "ASIAN - CHINESE": 2,
    "ASIAN": 2,
    "OTHER": 4,
    "UNKNOWN": 5,
    "UNABLE TO OBTAIN": 2,
}
_ADMISSION_TYPES: dict[str, dict[str, float]] = {
    "emergency": {"EW EMER.": 9, "DIRECT EMER.": 1},
    "urgent": {"URGENT": 1},
    "elective": {"ELECTIVE": 2, "SURGICAL SAME DAY ADMISSION": 3},
    "observation": {"EU OBSERVATION": 8, "OBSERVATION ADMIT": 6, "DIRECT OBSERVATION": 3, "AMBULATORY OBSERVATION": 2},
}
_WARDS = {"surgery": "Med/Surg", "stroke": "Neurology"} | dict.fromkeys(
    ("heart_failure", "atrial_fibrillation", "myocardial_infarction", "chest_pain"), "Medicine/Cardiology"
)


def add_patient(chart: Chart) -> None:
    person = chart.person
    age = person.anchor_year - person.born.year
    first_year = 2008 + (chart.real_anchor_year - 2008) // 3 * 3
    last_day = max((admission.period.end.date() for admission in person.admissions), default=None)
    dod = person.death.date() if person.death else None
    if dod and not (last_day and dod <= last_day + 365 * DAY):
        dod = None
    chart.add(
        "patients", person.sex, 91 if age > 89 else age, person.anchor_year, f"{first_year} - {first_year + 2}", dod
    )


def add_admissions(chart: Chart) -> None:
    """Add each admission with its transfers and ICU stays, and some ED visits that led to no admission."""
    race = chart.pick(_RACES)
    language = chart.pick({"ENGLISH": 9, "?": 1})
    marital_status = chart.pick({"MARRIED": 45, "SINGLE": 28, "WIDOWED": 14, "DIVORCED": 8, "": 5})
    insurance = chart.pick({"Other": 4, "Medicaid": 1})
    is_on_medicare_at_65 = chart.chance(0.85)
    previous_end = datetime.min
    for admission in chart.person.admissions:
        start, end = admission.period.start, admission.period.end
        ed_in, ed_out = _ed_times(chart, admission)
        discharge, death = _discharge_and_death(chart, admission)
        is_on_medicare = is_on_medicare_at_65 and start.year - chart.person.born.year >= 65
        chart.add(
            "admissions",
            *(admission.hadm_id, start, discharge, death, chart.pick(_ADMISSION_TYPES[admission.kind])),
            *(chart.provider(), _admitted_from(chart, admission), _discharged_to(chart, admission)),
            *("Medicare" if is_on_medicare else insurance, language, marital_status, race),
            *(ed_in, ed_out, int(admission.died)),
        )
        _add_transfers(chart, admission, ed_out)
        visit = admission.arrival - chart.minutes(3 * 1440, 40 * 1440)
        if chart.chance(0.1) and visit > previous_end:
            left = visit + chart.minutes(120, 600)
            chart.add("transfers", None, chart.new_id(30_000_000), "ED", "Emergency Department", visit, left)
        previous_end = end


def _ed_times(chart: Chart, admission: Admission) -> tuple[datetime | None, datetime | None]:
    start = admission.period.start
    limit = min([admission.period.end, *(stay.period.start for stay in admission.icu_stays)])
    if admission.ed_arrival:
        return admission.ed_arrival, max(start, min(limit, start + chart.minutes(20, 150)))
    if admission.kind != "elective" and limit > start + 3 * HOUR and chart.chance(0.2):
        # A bed was booked before the patient reached the ED.
        return start + chart.minutes(10, 90), start + chart.minutes(100, 180)
    return None, None


def _discharge_and_death(chart: Chart, admission: Admission) -> tuple[datetime, datetime | None]:
    end = admission.period.end
    if not admission.died:
        return end, None
    return chart.pick(
        {(midnight(end), end): 25, (end + chart.minutes(60, 600), end): 12, (end, None): 10, (end, end): 53}
    )


def _admitted_from(chart: Chart, admission: Admission) -> str:
    if admission.ed_arrival:
        return chart.pick(
            {"EMERGENCY ROOM": 85, "WALK-IN/SELF REFERRAL": 5, "TRANSFER FROM HOSPITAL": 6, "PHYSICIAN REFERRAL": 4}
        )
    if admission.kind == "elective":
        return "PHYSICIAN REFERRAL"
    return chart.pick({"TRANSFER FROM HOSPITAL": 6, "PHYSICIAN REFERRAL": 2, "CLINIC REFERRAL": 2})


def _discharged_to(chart: Chart, admission: Admission) -> str | None:
    if admission.died:
        return chart.pick({"DIED": 9, "HOSPICE": 1})
    if admission.kind == "observation" and chart.chance(0.7):
        return None
    death = chart.person.death
    if death and death < admission.period.end + 45 * DAY and chart.chance(0.4):
        return "HOSPICE"
    need = max(0.2, 0.5 + 2 * admission.severity + 0.4 * chart.person.frailty)
    homes = {"HOME": 40.0, "HOME HEALTH CARE": 25, "AGAINST ADVICE": 1.5, "ACUTE HOSPITAL": 1.5}
    facilities = {"SKILLED NURSING FACILITY": 14 * need, "REHAB": 4 * need, "CHRONIC/LONG TERM ACUTE CARE": 2 * need}
    return chart.pick(homes | facilities)


def _add_transfers(chart: Chart, admission: Admission, ed_out: datetime | None) -> None:
    def add(event: str, unit: str | None, start: datetime, end: datetime | None) -> None:
        chart.add("transfers", admission.hadm_id, chart.new_id(30_000_000), event, unit, start, end)

    ward = _WARDS.get(admission.illness, "Medicine")
    at, event = admission.period.start, "admit"
    if admission.ed_arrival and ed_out:
        add("ED", "Emergency Department", admission.ed_arrival, ed_out)
        at = ed_out
    for stay in admission.icu_stays:
        if stay.period.start > at:
            add(event, ward, at, stay.period.start)
            event = "transfer"
        at = _recorded_icu_end(chart, admission, stay)
        days = (at - stay.period.start) / DAY
        chart.add("transfers", admission.hadm_id, stay.stay_id, event, stay.unit, stay.period.start, at)
        chart.add("icustays", admission.hadm_id, stay.stay_id, stay.unit, stay.unit, stay.period.start, at, days)
        event = "transfer"
    if at < admission.period.end:
        add(event, ward, at, admission.period.end)
    add("discharge", None, max(at, admission.period.end), None)


def _recorded_icu_end(chart: Chart, admission: Admission, stay: IcuStay) -> datetime:
    """Return when the bed was freed, which can be hours after a death or a discharge from the unit."""
    if stay.period.end >= admission.period.end - MINUTE and chart.chance(0.85):
        return admission.period.end + chart.minutes(10, 420)
    return stay.period.end


def add_clinic_measurements(chart: Chart) -> None:
    person, gauss = chart.person, chart.random.gauss
    counts: dict[tuple[object, str], int] = {}

    def add(at: datetime, name: str, value: str) -> None:
        number = counts[at.date(), name] = counts.get((at.date(), name), 0) + 1
        chart.add("omr", at.date(), number, name, value)

    for visit in person.clinic_visits:
        mean = state_at(person, visit).mean_pressure
        postures = ("",) * chart.pick({0: 10, 1: 78, 2: 12})
        if chart.chance(0.04):
            postures = (
                " Lying",
                " Sitting",
                chart.random.choice((" Standing", " Standing (1 min)", " Standing (3 mins)")),
            )
        for posture in postures:
            systolic, diastolic = round(mean * 1.42 + gauss(0, 8)), round(mean * 0.8 + gauss(0, 5))
            add(visit, f"Blood Pressure{posture}", f"{systolic * (10 if chart.chance(0.006) else 1)}/{diastolic}")
        has_bare_names = chart.chance(0.05)
        weight = person.weight_kg * gauss(1, 0.02)
        if chart.chance(0.85):
            pounds = weight * POUNDS_PER_KG * chart.pick({1: 98.5, 10: 1, 0.01: 0.5})
            add(visit, "Weight" if has_bare_names else "Weight (Lbs)", f"{round(pounds, 1):g}")
            if chart.chance(0.7):
                add(visit, "BMI" if has_bare_names else "BMI (kg/m2)", f"{weight / (person.height_cm / 100) ** 2:.1f}")
        if chart.chance(0.35):
            inches = gauss(person.height_cm / 2.54, 0.3) / (12 if chart.chance(0.025) else 1)
            add(visit, "Height" if has_bare_names else "Height (Inches)", f"{round(inches * 4) / 4:g}")
