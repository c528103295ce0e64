"""The ten studies that predict a return to hospital."""

import text
from models import Chart, predict
from readers import (
    DAY,
    HOUR,
    admissions,
    all_admissions,
    belonging,
    chest_reports,
    coded,
    death_date,
    doses,
    ecgs,
    has_medication_record,
    having,
    hospital_time,
    longest_run,
    medication_entries,
    stays,
    summaries,
    vitals,
    xrays,
)

ANTIBIOTICS = ("azithromycin", "levofloxacin", "vancomycin")


def returns(a, days):
    return [b for b in admissions()[a.subject_id] if a.end < b.arrival <= a.end + days * DAY and b.id != a.id]


def readmission(a, days):
    return next((b.id for b in returns(a, days) if not b.elective), None)


def died_within(a, days):
    date = death_date(a.subject_id)
    return date is not None and date <= a.end.normalize() + days * DAY


def row(a, chart, days, death_counts=False):
    back = readmission(a, days)
    outcome = back is not None or (death_counts and died_within(a, days))
    return {
        "hadm_id": a.id,
        "subject_id": a.subject_id,
        "prediction_time": chart.now,
        "outcome": int(outcome),
        "return_hadm_id": back,
    }


def discharges():
    return [(a, Chart(a.subject_id, a.end)) for a in all_admissions() if not a.died]


def spaced(eligible, days):
    ends = {}
    for a, chart in eligible:
        if a.subject_id not in ends or a.arrival > ends[a.subject_id] + days * DAY:
            ends[a.subject_id] = a.end
            yield a, chart


def stay_days(a):
    return {"stay_days": (a.end - a.arrival) / DAY}


def study_01():
    eligible = [
        (a, c)
        for a, c in discharges()
        if not a.observation and a.discharge_location not in ("HOSPICE", "ACUTE HOSPITAL", "AGAINST ADVICE")
    ]
    rows = [
        (
            row(a, c, 30),
            c.age()
            | stay_days(a)
            | c.hospital_use()
            | c.diseases()
            | c.results(a.arrival, "sodium", "hemoglobin", "creatinine")
            | c.weights(),
        )
        for a, c in spaced(eligible, 30)
    ]
    predict(rows, "hadm_id", 0.5)


def study_02():
    chains, rows = [], []
    for a in all_admissions():
        if (
            chains
            and chains[-1][0].subject_id == a.subject_id
            and a.arrival <= max(b.end for b in chains[-1]) + 48 * HOUR
        ):
            chains[-1].append(a)
        else:
            chains.append([a])
    for chain in chains:
        a = chain[-1]._replace(arrival=min(b.arrival for b in chain), end=max(b.end for b in chain))
        if chain[0].elective or any(b.died for b in chain) or died_within(a, 2):
            continue
        c = Chart(a.subject_id, a.end + 48 * HOUR)
        rows.append(
            (
                row(a, c, 30, True),
                c.age()
                | stay_days(a)
                | c.hospital_use()
                | c.kidney(a.arrival, a.end)
                | c.highest_potassium(a.arrival)
                | c.results(a.arrival, "urea", "bicarbonate"),
            )
        )
    predict(rows, "hadm_id", 0.5)


def study_03():
    rows = []
    for a, c in discharges():
        if not stays()[a.id] or (died_within(a, 90) and not readmission(a, 90)):
            continue
        readings = c.final_icu_day(a, vitals())
        extremes = {
            "highest_temperature": max((r.temperature for r in having(readings, "temperature")), default=None),
            "lowest_pressure": min((r.pressure for r in having(readings, "pressure")), default=None),
        }
        rows.append(
            (row(a, c, 90), c.age() | c.support(a) | extremes | c.results(a.arrival, "hemoglobin", "creatinine"))
        )
    predict(rows, "hadm_id", 2.5)


def study_04():
    rows = []
    for a in all_admissions():
        c = Chart(a.subject_id, a.arrival + 36 * HOUR)
        if a.elective or a.end <= c.now or not c.since(medication_entries()[a.subject_id], a.arrival):
            continue
        given = {
            name: len(c.since(doses(a.subject_id, *drugs), a.arrival))
            for name, drugs in (("furosemide_doses", ["furosemide"]), ("antibiotic_doses", ANTIBIOTICS))
        }
        rows.append(
            (
                row(a, c, 30, True),
                c.age()
                | given
                | c.diseases()
                | c.highest_potassium(a.arrival)
                | c.results(a.arrival, "urea", "troponin", "white_cells"),
            )
        )
    predict(rows, "hadm_id", 0.5)


def study_05():
    rows = []
    for a, c in discharges():
        if a.id in coded("heart_failure"):
            late = len(c.since(doses(a.subject_id, "furosemide"), c.ago(2))) if has_medication_record(a) else None
            outcome = int(readmission(a, 180) in coded("heart_failure", principal=True))
            rows.append(
                (
                    row(a, c, 180) | {"outcome": outcome},
                    {"late_furosemide_doses": late}
                    | c.echo("lvef", "tr_gradient")
                    | c.fibrillation()
                    | c.hospital_use(),
                )
            )
    predict(rows, "hadm_id", 1)


def study_06():
    rows = []
    for a, _ in discharges():
        c, summary = Chart(a.subject_id, a.end + 72 * HOUR), summaries().get(a.id)
        if a.home and summary and summary.known <= c.now and not returns(a, 3) and not died_within(a, 3):
            rows.append(
                (
                    row(a, c, 60, True),
                    c.age()
                    | c.facts(summary, text.lives_alone, text.smokes, text.limits_care)
                    | c.treatment(summary)
                    | c.results(c.ago(14), "creatinine"),
                )
            )
    predict(rows, "hadm_id", 0.5)


def study_07():
    rows = []
    for a, c in discharges():
        if c.since(chest_reports(a.subject_id), a.arrival):
            dates = {d.time.normalize() for d in c.since(doses(a.subject_id, *ANTIBIOTICS), a.arrival)}
            course = {"antibiotic_days": longest_run(dates) if has_medication_record(a) else None}
            rows.append(
                (
                    row(a, c, 60, True),
                    c.reported(a.arrival, "effusion", "consolidation", "edema")
                    | course
                    | c.results(a.arrival, "white_cells"),
                )
            )
    predict(rows, "hadm_id", 0.5)


def study_08():
    rows = []
    for a, c in discharges():
        if any(not e.warning for e in belonging(ecgs(), a)) and not any(b.elective for b in returns(a, 90)[:1]):
            tracing = {"heart_rate": c.unpaced(a.arrival, "rate"), "qtc_fridericia_ms": c.unpaced(a.arrival, "qtc")}
            rows.append(
                (row(a, c, 90, True), tracing | c.fibrillation() | c.highest_potassium(c.ago(3)) | c.hospital_use())
            )
    predict(rows, "hadm_id", 0.5)


def study_09():
    rows = []
    for a, c in spaced([(a, c) for a, c in discharges() if belonging(xrays(), a)], 180):
        days = hospital_time(a.subject_id, a.end, a.end + 180 * DAY)
        outcome = {"outcome": int(died_within(a, 180) or round(days * 24, 6) >= 120), "days_back_in_hospital": days}
        rows.append(
            (
                row(a, c, 180) | outcome,
                c.films(a.arrival) | c.echo("lvef", "mitral_regurg") | c.kidney(a.arrival, a.end),
            )
        )
    predict(rows, "hadm_id", 2)


def study_10():
    rows = []
    for a, c in discharges():
        if not a.elective and (summary := c.latest_summary()):
            rows.append(
                (
                    row(a, c, 90),
                    c.facts(summary, text.nyha_class, text.discharge_weight)
                    | c.best_lvef(summary)
                    | {"qrs_ms": c.unpaced(c.ago(365), "qrs")}
                    | c.hospital_use(),
                )
            )
    predict(rows, "hadm_id", 5)
