"""The ten studies of the first day in the ICU."""

from bisect import bisect_left
from math import isnan, nan

import pandas as pd
from courses import episodes, hours, slices, spells, standing, stay_episodes, steps, time_mean, urine_rate
from readers import (
    DAY,
    EQUIVALENTS,
    HOUR,
    admissions,
    between,
    coded_since,
    doses,
    ecgs,
    field,
    first,
    frame_of,
    has_medication_record,
    highest,
    is_coded,
    known,
    labs,
    last,
    latest,
    latest_echo,
    radiology,
    rounded,
    stays,
    vasopressors,
    vitals,
    weights,
    write,
)
from text import discharge_weight, has_heart_failure, quoted_lvef, report_findings, summary

BANDS = {
    "respiratory_rate": ([8, 11, 20, 24], [3, 1, 0, 2, 3]),
    "saturation": ([91, 93, 95], [3, 2, 1, 0]),
    "systolic": ([90, 100, 110, 219], [3, 2, 1, 0, 3]),
    "heart_rate": ([40, 50, 90, 110, 130], [3, 1, 0, 1, 2, 3]),
    "temperature": ([35, 36, 38, 39], [3, 1, 0, 1, 2]),
}


def describe(row_of, measures, once_per_patient=False):
    cohort = frame_of({"stay_id": s.stay_id, "subject_id": s.subject_id, **row} for s in stays() if (row := row_of(s)))
    if once_per_patient:
        cohort = cohort.drop_duplicates("subject_id")
    measures = measures.split()
    table = pd.DataFrame(
        {
            "group": group,
            "measure": m,
            "n": rows[m].count(),
            "mean": rows[m].mean(),
            "median": rows[m].median(),
            "q1": rows[m].quantile(0.25),
            "q3": rows[m].quantile(0.75),
        }
        for group, rows in cohort.groupby("group")
        for m in measures
    )
    write(
        {
            "stays": len(cohort),
            "patients": cohort.subject_id.nunique(),
            f"median_{measures[0]}": cohort[measures[0]].median(),
        },
        cohort=cohort,
        summary=table,
    )


def first_day(stay, *signs, **signals):
    support = {kind: stay_episodes(kind, stay) for kind in ("invasive", "noninvasive")}
    return slices(
        stay.intime,
        stay.day_end,
        dose=vasopressors()[stay.stay_id],
        **support,
        **{sign: steps(sign, stay) for sign in signs},
        **signals,
    )


def study_01():
    def row(s):
        readings = {
            sign: between(vitals(sign)[s.stay_id], end=s.day_end)
            for sign in ("map", "heart_rate", "respiratory_rate", "temperature")
        }
        low = min(readings.pop("map"), key=lambda r: r.value, default=None)
        if not s.first_of_patient or not low:
            return None
        day = first_day(s)
        invasive = hours(p for p in day if p.invasive)
        return {
            "group": "invasive" if invasive else "noninvasive" if any(p.noninvasive for p in day) else "unsupported",
            "lowest_map": low.value,
            "lowest_map_time": low.time,
            **{f"highest_{sign}": highest(rows) for sign, rows in readings.items()},
            "highest_lactate": highest(known(labs("lactate")[s.subject_id], s.intime - 6 * HOUR, s.day_end)),
            "invasive_hours": invasive,
        }

    describe(
        row, "lowest_map highest_heart_rate highest_respiratory_rate highest_temperature highest_lactate invasive_hours"
    )


def study_02():
    def row(s):
        day = first_day(s, "map")
        if s.end - s.intime < DAY or rounded(hours(p for p in day if p.map)) < 22:
            return None
        low = [p for p in day if p.map and rounded(p.map) < 65]
        return {
            "group": "vasopressor" if any(p.dose for p in day) else "no_vasopressor",
            "mean_map": time_mean(day, "map"),
            "low_hours": hours(low),
            "untreated_low_hours": hours(p for p in low if not p.dose),
            "deficit": sum((65 - p.map) * hours([p]) for p in low),
            "longest_spell_hours": max((hours([spell]) for spell in spells(low)), default=0),
            "first_low_time": field(first(low), "start"),
        }

    describe(row, "mean_map low_hours untreated_low_hours deficit longest_spell_hours")


def study_03():
    def row(s):
        infusions = vasopressors()[s.stay_id]
        day = first_day(
            s, "map", drugs=[e for drug in EQUIVALENTS for e in spells(i for i in infusions if i.drug == drug)]
        )
        treated = [p for p in day if p.dose]
        if not treated:
            return None
        peak = max(treated, key=lambda p: rounded(p.dose))
        weaning = next(e.end for e in episodes(infusions) if e.end > peak.start)
        return {
            "group": "low" if rounded(peak.dose) < 0.1 else "medium" if rounded(peak.dose) < 0.2 else "high",
            "peak_dose": peak.dose,
            "mean_dose": time_mean(treated, "dose") * hours(treated) / hours(day),
            "combined_hours": hours(p for p in treated if p.drugs >= 2),
            "treated_map": time_mean(treated, "map"),
            "hours_to_weaning": (weaning - peak.start) / HOUR,
            "peak_time": peak.start,
        }

    describe(row, "peak_dose mean_dose combined_hours treated_map hours_to_weaning")


def study_04():
    def row(s):
        rate = urine_rate(s, s.intime, 24)
        if (
            isnan(rate)
            or not has_medication_record(s)
            or is_coded("kidney_failure", s.subject_id, s.intime)
            or any(e.start <= s.day_end for e in stay_episodes("dialysis", s))
        ):
            return None
        given = between(doses("furosemide")[s.subject_id], s.intime - DAY, s.day_end)
        dose = first(between(given, s.intime))
        return {
            "group": "not_given" if not dose else "continued" if given[0].time < s.intime else "started",
            "day_rate": rate,
            "lowest_block_rate": min(urine_rate(s, s.intime + h * HOUR, 6) for h in (0, 6, 12, 18)),
            "rate_before_dose": dose and urine_rate(s, dose.time - 3 * HOUR, 3),
            "rate_after_dose": dose and urine_rate(s, dose.time, 6),
            "dose_time": field(dose, "time"),
        }

    describe(row, "day_rate lowest_block_rate rate_before_dose rate_after_dose")


def study_05():
    def score(s, now, select):
        readings = {sign: latest(select(vitals(sign)[s.stay_id], now - 6 * HOUR, now)) for sign in BANDS}
        return (
            sum(points[bisect_left(limits, readings[sign].value)] for sign, (limits, points) in BANDS.items())
            if all(readings.values())
            else None
        )

    def row(s):
        rounds = [s.intime + h * HOUR for h in range(4, 25, 4)]
        live = {now: points for now in rounds if now <= s.day_end and (points := score(s, now, known)) is not None}
        if not live:
            return None
        return {
            "group": "readmitted"
            if not s.first_of_admission
            else "early"
            if s.intime - s.arrival <= 12 * HOUR
            else "late",
            "highest_score": max(live.values()),
            "mean_score": sum(live.values()) / len(live),
            "scored_rounds": len(live),
            "revised_rounds": sum(points != score(s, now, between) for now, points in live.items()),
            "first_alert_time": first(now for now, points in live.items() if points >= 5),
        }

    describe(row, "highest_score mean_score scored_rounds revised_rounds")


def study_06():
    def is_stable(p):
        return (
            rounded(p.heart_rate) <= 100
            and rounded(p.systolic) >= 90
            and rounded(p.respiratory_rate) <= 24
            and rounded(p.saturation) >= 90
            and rounded(p.temperature) <= 37.8
            and not (p.dose or p.invasive or p.noninvasive)
        )

    def row(s):
        assessed = [p for p in first_day(s, *BANDS) if all(getattr(p, sign) for sign in BANDS)]
        if not s.first_of_admission or not assessed or is_stable(assessed[0]):
            return None
        stable = [p for p in assessed if is_stable(p)]
        since = field(first(spells(stable, 4)), "start")
        relapse = since and first(p.start for p in assessed if p.start > since and not is_stable(p))
        return {
            "group": "died"
            if s.died and s.departure <= s.intime + DAY
            else "relapsed"
            if relapse
            else "stabilised"
            if since
            else "left"
            if s.end - s.intime < DAY
            else "unstable",
            "stable_hours": hours(stable),
            "hours_to_stability": since and (since - s.intime) / HOUR,
            "stable_from": since,
            "relapse_time": relapse,
        }

    describe(row, "stable_hours hours_to_stability")


def study_07():
    def row(s):
        rhythms = [(e.time, e.rhythm == "fibrillation") for e in ecgs()[s.subject_id] if not e.warning]
        parts = [p for p in first_day(s, "heart_rate", fibrillation=standing(rhythms, DAY)) if p.fibrillation]
        if not parts or not has_medication_record(s):
            return None
        was_known = (
            any(fibrillation and time < s.arrival for time, fibrillation in rhythms)
            or coded_since("fibrillation").get(s.subject_id, s.arrival) < s.arrival
        )
        given = between(
            doses("metoprolol")[s.subject_id] + doses("amiodarone")[s.subject_id], parts[0].start, s.day_end
        )
        return {
            "group": "known" if was_known else "new",
            "af_heart_rate": time_mean(parts, "heart_rate"),
            "af_hours": hours(parts),
            "rapid_hours": hours(p for p in parts if p.heart_rate and rounded(p.heart_rate) > 110),
            "af_from": parts[0].start,
            "dose_time": min((d.time for d in given), default=None),
        }

    describe(row, "af_heart_rate af_hours rapid_hours")


def study_08():
    def row(s):
        echo = latest_echo(s.subject_id, "lvef", s.intime, 730)
        if not echo:
            return None
        day = first_day(s, "heart_rate", "systolic")
        for p in day:
            p.index = p.heart_rate and p.systolic and p.heart_rate / p.systolic
        shock = field(
            first(spells([p for p in day if rounded(p.index or 0) >= 1 or rounded(p.dose or 0) >= 0.1], 3)), "start"
        )
        return {
            "group": "reduced" if echo.lvef < 40 else "mildly_reduced" if echo.lvef < 50 else "preserved",
            "mean_shock_index": time_mean(day, "index"),
            "unsupported_shock_index": time_mean([p for p in day if not p.dose], "index"),
            "shock_lactate": shock
            and highest(between(labs("lactate")[s.subject_id], shock - 3 * HOUR, shock + 6 * HOUR)),
            "measurement_id": echo.measurement_id,
            "shock_time": shock,
        }

    describe(row, "mean_shock_index unsupported_shock_index shock_lactate", once_per_patient=True)


def study_09():
    def row(s):
        now = s.intime + 6 * HOUR
        report = last(known(radiology("xray")[s.subject_id], s.intime - DAY, now))
        if not s.first_of_admission or s.end < now or not report:
            return None
        found = report_findings(report, now)
        present = [name for name in ("edema", "consolidation") if found.get(name) == 1]
        day = first_day(s, "respiratory_rate", "saturation")
        unaided = [p for p in day if not p.invasive and not p.noninvasive]
        return {
            "group": "both"
            if len(present) == 2
            else present[0]
            if present
            else "uncertain"
            if found.get("edema") or found.get("consolidation")
            else "neither",
            "unaided_respiratory_rate": time_mean(unaided, "respiratory_rate"),
            "unaided_hypoxic_hours": hours(p for p in unaided if p.saturation and rounded(p.saturation) < 92),
            "invasive_hours": hours(p for p in day if p.invasive),
            "noninvasive_hours": hours(p for p in day if p.noninvasive and not p.invasive),
            "note_id": report.note_id,
        }

    describe(row, "unaided_respiratory_rate unaided_hypoxic_hours invasive_hours noninvasive_hours")


def study_10():
    def row(s):
        previous = last([a for a in admissions()[s.subject_id] if (a.admittime, a.hadm_id) < (s.admittime, s.hadm_id)])
        notes = summary(previous.hadm_id, s.intime) if previous and s.first_of_admission else []
        weight = discharge_weight(notes)
        if not weight:
            return None
        lvef = field(latest_echo(s.subject_id, "lvef", s.intime, 365), "lvef") or quoted_lvef(notes)
        return {
            "group": "no_hf" if not has_heart_failure(notes) else "reduced_hf" if lvef and lvef <= 40 else "other_hf",
            "weight_gain_kg": weights().get(s.stay_id, nan) - weight,
            "lvef": lvef,
            "early_urine_rate": urine_rate(s, s.intime, 12, weight),
            "note_id": notes[0].note_id,
        }

    describe(row, "weight_gain_kg lvef early_urine_rate")
