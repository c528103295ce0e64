"""The ten studies of acute kidney injury."""

import re
from math import isnan
from statistics import median

from courses import (
    all_episodes,
    collections,
    earlier,
    episodes,
    is_multiple,
    is_raised,
    kdigo,
    stage,
    stay_episodes,
    urine_rate,
    week_low,
)
from readers import (
    DAY,
    HOUR,
    Period,
    age,
    between,
    doses,
    echos,
    field,
    first,
    frame_of,
    grouped,
    having,
    highest,
    is_coded,
    is_outpatient,
    known,
    labs,
    last,
    latest,
    lowest,
    radiology,
    rounded,
    stays,
    vasopressors,
    weights,
    write,
    xray_table,
)
from text import daily_dose, study_findings, summary


def label_stays(row_of, counted, once_per_admission=False):
    eligible = (s for s in stays() if not is_coded("kidney_failure", s.subject_id, s.intime))
    table = frame_of({"stay_id": s.stay_id, "hadm_id": s.hadm_id, **row} for s in eligible if (row := row_of(s)))
    if once_per_admission:
        table = table.drop_duplicates("hadm_id")
    write(
        {"stays": len(table), **{label: (table.label == label).sum() for label in counted.split()}},
        cohort=table,
        labels=table,
    )


def creatinines(stay, start=None, end=None):
    return between(labs("creatinine")[stay.subject_id], start, end)


def first_injury(stay, start, end):
    return first(filter(kdigo, creatinines(stay, start, end)))


def onset_columns(onset):
    return {"onset_time": field(onset, "time"), "onset_labevent_id": field(onset, "labevent_id")}


def baseline_columns(baseline):
    return {"baseline": field(baseline), "baseline_labevent_id": field(baseline, "labevent_id")}


def after_exposure(stay, time, until):
    """The columns of the follow-up of an exposure, or None if the patient was not at risk."""
    reported = known(creatinines(stay), time - 2 * DAY, time)
    if (
        not reported
        or any(map(kdigo, reported))
        or any(stay.arrival <= e.start <= time for e in all_episodes("dialysis", stay))
    ):
        return None
    baseline = latest(reported)
    results = [r for r in creatinines(stay, time, min(until, stay.departure)) if r.time > time]
    return (
        baseline_columns(baseline)
        | onset_columns(first(r for r in results if is_raised(r, baseline)))
        | {"peak": highest(results)}
    )


def study_01():
    def row(s):
        end = min(s.intime + 7 * DAY, s.departure)
        results = creatinines(s, s.intime, end)
        starts = [e.start for e in all_episodes("dialysis", s) if s.arrival <= e.start <= end]
        if (
            not results
            or any(r.time < s.intime and kdigo(r) for r in creatinines(s, s.arrival))
            or any(t < s.intime for t in starts)
        ):
            return None
        onset = first(filter(kdigo, results))
        worst = max(map(kdigo, results))
        return {
            "watch_end": end,
            "label": "stage_3" if starts else f"stage_{worst}" if worst else "no_aki",
            **onset_columns(onset),
            **baseline_columns(onset and week_low(onset)),
            "creatinine_stage": worst,
            "dialysis_time": first(starts),
        }

    label_stays(row, "stage_1 stage_2 stage_3")


def study_02():
    def usual(s):
        history = creatinines(s, s.arrival - 365 * DAY, s.arrival - 7 * DAY)
        if outpatient := [r.value for r in history if is_outpatient(r)]:
            return median(outpatient), "outpatient"
        if history:
            return latest(history).value, "inpatient"
        k, a, factor = (0.7, -0.241, 1.012) if s.gender == "F" else (0.9, -0.302, 1)
        share = 75 / (142 * 0.9938 ** age(s, s.arrival) * factor)
        return k * share ** (1 / (a if share > 1 else -1.2)), "estimated"

    def row(s):
        results = creatinines(s, s.arrival, s.end)
        if not s.first_of_admission or not results:
            return None
        baseline, source = usual(s)
        onset = first(r for r in results if is_multiple(r, baseline, 1.5))
        label = (
            "no_aki"
            if not onset
            else "community"
            if onset is results[0]
            else "before_icu"
            if onset.time < s.intime
            else "icu"
        )
        return {
            "baseline": baseline,
            "baseline_source": source,
            "label": label,
            **onset_columns(onset),
            "peak_ratio": highest(results) / baseline,
        }

    label_stays(row, "community before_icu icu")


def study_03():
    def row(s):
        end = min([s.end, *(e.start for e in stay_episodes("dialysis", s))])
        rates = {
            time: [urine_rate(s, time - h * HOUR, h) for h in (6, 12, 24)] for time, _ in collections(s) if time <= end
        }
        short = [six for six, _, _ in rates.values() if not isnan(six)]
        if not short:
            return None
        stages = {
            time: 3 if rounded(day) < 0.3 else 2 if rounded(twelve) < 0.5 else int(rounded(six) < 0.5)
            for time, (six, twelve, day) in rates.items()
        }
        oliguria = first(time for time in stages if stages[time])
        onset = first_injury(s, s.intime, end)
        both = onset and oliguria and ("urine_first" if oliguria < onset.time else "creatinine_first")
        return {
            "weight_kg": weights()[s.stay_id],
            "watch_end": end,
            "label": both or ("creatinine_only" if onset else "urine_only" if oliguria else "no_aki"),
            **onset_columns(onset),
            "oliguria_time": oliguria,
            "urine_stage": max(stages.values()),
            "lowest_rate": min(short),
        }

    label_stays(row, "urine_only creatinine_only urine_first creatinine_first")


def study_04():
    def row(s):
        checked = sorted(
            (r for r in creatinines(s) if s.intime <= r.known <= s.end), key=lambda r: (r.known, r.labevent_id)
        )
        if not checked:
            return None
        alerts, stages, ratios = [], [], []
        for result in checked:
            history = earlier(known(creatinines(s), None, result.known), result, 365)
            old = [r.value for r in history if r.time < result.time - 7 * DAY]
            reference = min(
                [r.value for r in earlier(history, result, 7)] + ([median(old)] if old else []), default=None
            )
            level = stage(result, reference, lowest(earlier(history, result, 2)))
            if level and (not alerts or result.known - alerts[-1].known >= 2 * DAY or level > stages[-1]):
                alerts.append(result)
                stages.append(level)
                ratios.append(result.value / reference)
        return {
            "results_checked": len(checked),
            "label": f"stage_{max(stages)}" if alerts else "no_aki",
            "alerts": len(alerts),
            "first_alert_time": field(first(alerts), "known"),
            "first_alert_ratio": first(ratios),
            "first_labevent_id": field(first(alerts), "labevent_id"),
            "last_labevent_id": field(last(alerts), "labevent_id"),
        }

    label_stays(row, "stage_1 stage_2 stage_3")


def study_05():
    def row(s):
        onset = first_injury(s, s.intime, s.end)
        if not onset:
            return None
        baseline = week_low(onset)
        results = [r for r in creatinines(s, end=s.departure) if r.time > onset.time]
        raised = [r for r in results if is_raised(r, baseline)]
        dialysis = all_episodes("dialysis", s)
        reversal = first(
            r
            for r in results
            if not between(raised, r.time, r.time + 2 * DAY)
            and not any(e.start <= r.time <= e.end + 2 * DAY for e in dialysis)
        )
        if reversal and reversal.time - onset.time <= 7 * DAY:
            label = "transient" if reversal.time - onset.time <= 2 * DAY else "persistent"
        else:
            label = "kidney_disease" if s.departure > onset.time + 7 * DAY else "died" if s.died else "discharged"
        relapse = reversal and first(between(raised, reversal.time))
        return {
            **onset_columns(onset),
            **baseline_columns(baseline),
            "label": label,
            "reversal_time": field(reversal, "time"),
            "reversal_labevent_id": field(reversal, "labevent_id"),
            "relapse_labevent_id": field(relapse, "labevent_id"),
        }

    label_stays(row, "transient persistent kidney_disease died", once_per_admission=True)


def study_06():
    def row(s):
        course = first(
            episodes(
                [Period(d.time, d.time) for d in between(doses("vancomycin")[s.subject_id], s.arrival, s.departure)],
                30 * HOUR,
            )
        )
        columns = (
            s.first_of_admission
            and course
            and s.intime - DAY <= course.start <= s.end
            and after_exposure(s, course.start, course.end + 2 * DAY)
        )
        if not columns:
            return None
        if onset := columns["onset_time"]:
            shock = any(
                i.start <= onset <= i.end + DAY
                for other in stays()
                if other.subject_id == s.subject_id
                for i in vasopressors()[other.stay_id]
            )
            label = "too_early" if onset - course.start < DAY else "with_shock" if shock else "associated"
        else:
            label = (
                "died"
                if s.died and course.start < s.departure <= course.end + 2 * DAY
                else "no_aki"
                if columns["peak"]
                else "untested"
            )
        return {"first_dose": course.start, "last_dose": course.end, "label": label, **columns}

    label_stays(row, "associated with_shock too_early")


def study_07():
    def row(s):
        dose = first(between(doses("furosemide")[s.subject_id], s.arrival, s.end))
        columns = s.first_of_admission and dose and after_exposure(s, dose.time, dose.time + 5 * DAY)
        if not columns or not columns["peak"]:
            return None
        echo = min(
            having(between(echos()[s.subject_id], dose.time - 365 * DAY, dose.time + 3 * DAY), "lvef"),
            key=lambda e: abs(e.time - dose.time),
            default=None,
        )
        if not echo:
            return None
        label = (
            "stable"
            if not columns["onset_time"]
            else "low_output"
            if echo.lvef < 40
            else "congestive"
            if rounded(echo.tr_gradient) >= 35 or echo.tricuspid_regurg >= 2
            else "other"
        )
        return {
            "first_dose": dose.time,
            **{name: getattr(echo, name) for name in ("measurement_id", "lvef", "tr_gradient", "tricuspid_regurg")},
            "label": label,
            **columns,
        }

    label_stays(row, "low_output congestive other")


def study_08():
    def row(s):
        scan = first(between(radiology("ct")[s.subject_id], s.arrival, s.departure))
        columns = s.first_of_admission and scan and after_exposure(s, scan.time, scan.time + 3 * DAY)
        if not columns:
            return None
        contrast = bool(re.search(r"\bCTA\b|\bWITH\b|\bW/(?!O)|\bW ?&", scan.exam))
        label = (
            ("contrast_aki" if contrast else "other_aki")
            if columns["onset_time"]
            else "no_aki"
            if columns["peak"]
            else "untested"
        )
        return {"note_id": scan.note_id, "ct_time": scan.time, "is_contrast": contrast, "label": label, **columns}

    label_stays(row, "contrast_aki other_aki no_aki")


def study_09():
    xrays = grouped(xray_table(), "subject_id", ["time", "study_id"])

    def row(s):
        onset = s.first_of_admission and first_injury(s, s.arrival, s.end)
        if not onset:
            return None
        found = {x: study_findings(x) for x in between(xrays[s.subject_id], onset.time - 2 * DAY, onset.time + 2 * DAY)}
        wet = [x for x, f in found.items() if 1 in (f.get("edema"), f.get("effusion"))]
        studies = [x for x, f in found.items() if x in wet or f.get("edema") == 0]
        if not studies:
            return None
        before = last(between(studies, end=onset.time))
        after = first(x for x in wet if x.time > onset.time)
        label = "already_wet" if before in wet else "dry" if not after else "newly_wet" if before else "wet_undated"
        return {
            **onset_columns(onset),
            "label": label,
            "before_study_id": field(before, "study_id"),
            "wet_study_id": field(after, "study_id"),
            "urine_rate": urine_rate(s, onset.time, 6),
        }

    label_stays(row, "already_wet newly_wet wet_undated")


def study_10():
    def row(s):
        notes = summary(s.hadm_id)
        onset = s.first_of_admission and not s.died and notes and first_injury(s, s.arrival, s.departure)
        if not onset:
            return None
        baseline = week_low(onset)
        creatinine = latest(known(creatinines(s), s.arrival, s.departure))
        potassium = field(
            latest([r for r in known(labs("potassium")[s.subject_id], s.arrival, s.departure) if not r.hemolysed])
        )
        drugs = sum(
            daily_dose(notes, drug) is not None for drug in ("lisinopril", "losartan", "spironolactone", "metformin")
        )
        unrecovered = (creatinine and is_raised(creatinine, baseline)) or (potassium or 0) > 5
        label = ("unrecovered" if unrecovered else "recovered") + ("_exposed" if drugs else "")
        return {
            **onset_columns(onset),
            **baseline_columns(baseline),
            "label": label,
            "last_labevent_id": field(creatinine, "labevent_id"),
            "last_potassium": potassium,
            "risk_drugs": drugs,
            "furosemide_mg": daily_dose(notes, "furosemide"),
        }

    label_stays(row, "unrecovered_exposed unrecovered recovered_exposed")
