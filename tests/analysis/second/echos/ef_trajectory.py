"""The ten studies of the ef-trajectory family."""

from itertools import pairwise

import numpy as np
import pandas as pd
from images import imaged_echos, ventricle, volumes
from readers import (
    DAY,
    NAN,
    NOTHING,
    YEAR,
    admissions,
    age,
    answer,
    clinic,
    clinic_values,
    coded,
    during,
    ecgs,
    echos,
    first,
    first_true,
    follow_up,
    has,
    icu_stays,
    is_coded,
    is_woman,
    known_labs,
    last,
    nearest,
    patients,
    recent_echo,
    rounded,
    spaced,
    until,
    within,
    write,
)
from text import summary


def report(rows, *measures):
    table = pd.DataFrame(rows)
    write("cohort", table)
    write(
        "summary",
        [
            {"group": group, "measure": m, "n": part[m].count(), "mean": part[m].mean(), "median": part[m].median()}
            for group, part in table.groupby("group")
            for m in measures
        ],
    )
    main = measures[0]
    answer(patients=len(table), **{f"with_{main}": table[main].count(), f"median_{main}": table[main].median()})


def row(subject, group, **columns):
    return {"subject_id": subject, "group": group, **columns}


def yearly_change(series, value):
    points = [(e.time, v) for e in series if has(v := value(e))]
    if not points or points[-1][0] - points[0][0] < 180 * DAY:
        return NAN
    return (points[-1][1] - points[0][1]) / ((points[-1][0] - points[0][0]) / YEAR)


def study_01():
    rows = []
    for subject, series in echos().items():
        acute = [(s.intime, s.stop) for s in icu_stays()[subject]] + [
            (a.arrival, a.arrival + 14 * DAY)
            for a in admissions()[subject]
            if a.hadm_id in coded("infarction", "sepsis", principal=True)
        ]
        series = [e for e in series if not any(start <= e.time <= end for start, end in acute)]
        index = first(e for e in series if e.lvef <= 40)
        if not index or series[-1].time - index.time < 30 * DAY:
            continue
        recovery = relapse = NOTHING
        nadir, peak = index.lvef, 0
        for e in series[series.index(index) :]:
            if not recovery:
                nadir = min(nadir, e.lvef)
                if e.time - index.time >= 30 * DAY and e.lvef > 40 and rounded(e.lvef - nadir) >= 10:
                    recovery, peak = e, e.lvef
            elif not relapse:
                peak = max(peak, e.lvef)
                if e.lvef <= 40 or rounded(peak - e.lvef) >= 10:
                    relapse = e
        group = first_true(
            not_recovered=not recovery,
            relapsed=relapse,
            sustained=recovery and series[-1].time - recovery.time >= 90 * DAY,
            unconfirmed=True,
        )
        days = (recovery.time - index.time) / DAY if recovery else NAN
        rows.append(
            row(
                subject,
                group,
                index_id=index.measurement_id,
                recovery_id=recovery.measurement_id,
                relapse_id=relapse.measurement_id,
                net_change=series[-1].lvef - index.lvef,
                nadir=nadir,
                days_to_recovery=days,
            )
        )
    report(rows, "net_change", "nadir", "days_to_recovery")


def study_02():
    rows = []
    for subject, series in echos().items():
        baseline = series[0]
        signs = is_coded([a for a in admissions()[subject] if a.end <= baseline.time], "heart_failure") or any(
            r.value >= 900 for r in known_labs("NTproBNP", subject, baseline.time)
        )
        falls = [
            (e, max(p.lvef for p in window) - e.lvef)
            for e in series
            if (window := within(series, e.time - 730 * DAY, e.time - 7 * DAY))
        ]
        if baseline.lvef < 50 or signs or not falls:
            continue
        decline = first(e for e, fall in falls if rounded(fall) >= 10 and e.lvef < 55)
        check = first(e for e in series if decline and e.time - decline.time >= 14 * DAY)
        group = first_true(no_decline=not decline, unchecked=not check, confirmed=check.lvef < 55, reversed=True)
        days = (decline.time - baseline.time) / DAY if decline else NAN
        rows.append(
            row(
                subject,
                group,
                baseline_id=baseline.measurement_id,
                decline_id=decline.measurement_id,
                comparisons=len(falls),
                largest_fall=max(fall for _, fall in falls),
                days_to_decline=days,
            )
        )
    report(rows, "largest_fall", "days_to_decline")


def slope(series, measure):
    points = [((e.time - series[0].time) / YEAR, value) for e in series if has(value := getattr(e, measure))]
    return np.polyfit(*zip(*points, strict=False), 1)[0] if len(points) > 1 else NAN


def study_03():
    rows = []
    for subject, series in echos().items():
        series = [e for i, e in enumerate(series) if not during(series[i + 1 :], e)]
        index = first(e for e in series if e.lvef < 50 and summary(e.hadm_id))
        if not index:
            continue
        series = spaced(until(series[series.index(index) :], index.time + 1095 * DAY), 60 * DAY)
        if len(series) > 1:
            drugs = summary(index.hadm_id).drugs.keys()
            group = ("neither", "one", "both")[
                bool(drugs & {"metoprolol", "carvedilol"}) + bool(drugs & {"lisinopril", "losartan"})
            ]
            rows.append(
                row(
                    subject,
                    group,
                    hadm_id=index.hadm_id,
                    echos=len(series),
                    last_id=series[-1].measurement_id,
                    **{f"{m}_slope": slope(series, m) for m in ("lvef", "lvedd", "tapse")},
                )
            )
    report(rows, "lvef_slope", "lvedd_slope", "tapse_slope")


def stage(echo):
    stages = [
        sum(rounded(value) >= limit for limit in limits)
        for value, limits in (
            (echo.av_pk_vel, (2, 3, 4)),
            (echo.av_mean_grad, (10, 20, 40)),
            (echo.aortic_stenosis, (1, 2, 3)),
        )
        if has(value)
    ]
    return max(stages, default=NAN)


def study_04():
    rows = []
    for subject, series in echos("time").items():
        series = [e for e in series if has(stage(e))]
        baseline = first(e for e in series if stage(e) >= 1)
        if not baseline:
            continue
        series = series[series.index(baseline) :]
        progression = first(
            e for i, e in enumerate(series) if all(stage(later) > stage(baseline) for later in series[i:])
        )
        knee, power, factor = (0.7, -0.241, 1.012) if is_woman(subject) else (0.9, -0.302, 1)
        ratio = last(known_labs("Creatinine", subject, baseline.time, baseline.time - 365 * DAY)).value / knee
        egfr = 142 * ratio ** (-1.2 if ratio >= 1 else power) * 0.9938 ** age(subject, baseline.time) * factor
        changes = {
            "velocity_change": yearly_change(series, lambda e: e.av_pk_vel),
            "gradient_change": yearly_change(series, lambda e: e.av_mean_grad),
        }
        rows.append(
            row(
                subject,
                first_true(reduced=egfr < 60, normal=has(egfr), unknown=True),
                baseline_id=baseline.measurement_id,
                baseline_stage=stage(baseline),
                progression_id=progression.measurement_id,
                egfr=egfr,
                **changes,
            )
        )
    report(rows, "velocity_change", "gradient_change", "egfr")


def study_05():
    rows = []
    for subject, stays in admissions().items():
        index = first(a for a in stays if is_coded([a], "heart_failure") and not a.died)
        if not index:
            continue
        horizon = index.end + 730 * DAY
        end, died = follow_up(subject)
        cuts = {
            horizon,
            end,
            *(t for a in stays for t in (a.arrival, a.end)),
            *(t for e in echos()[subject] for t in (e.time, e.time + 365 * DAY)),
        }
        pieces = []
        for start, stop in pairwise(sorted(t for t in cuts if index.end <= t <= min(horizon, end))):
            middle = start + (stop - start) / 2
            if (echo := recent_echo(subject, middle)) and not any(a.arrival <= middle <= a.end for a in stays):
                pieces.append((echo.lvef, (stop - start) / DAY))
        if pieces:
            lvef, days = np.array(pieces).T
            rows.append(
                row(
                    subject,
                    first_true(died=died and end <= horizon, alive=end >= horizon, censored=True),
                    hadm_id=index.hadm_id,
                    mean_lvef=np.average(lvef, weights=days),
                    days_covered=days.sum(),
                    days_reduced=days[lvef <= 40].sum(),
                )
            )
    report(rows, "mean_lvef", "days_covered", "days_reduced")


def study_06():
    rows = []
    for subject in patients():
        measured = echos()[subject]
        quotes = [
            (a.end, lvef, True)
            for a in admissions()[subject]
            if not during(measured, a) and has(lvef := summary(a.hadm_id).lvef)
        ]
        series = []
        for time, lvef, quoted in sorted([(e.time, e.lvef, False) for e in measured] + quotes, key=lambda v: v[0]):
            if not (quoted and series and time - series[-1][0] <= 365 * DAY and rounded(abs(lvef - series[-1][1])) < 5):
                series.append((time, lvef, quoted))
        if len(series) < 3:
            continue
        times, values, quoted = zip(*series, strict=False)
        low, nadir = [v <= 40 for v in values], min(values)
        group = first_true(stays_reduced=low[0] and low[-1], improves=low[0], declines=low[-1], stays_above=True)
        rows.append(
            row(
                subject,
                group,
                values=len(values),
                quoted_values=sum(quoted),
                nadir_time=times[values.index(nadir)],
                nadir=nadir,
                rebound=values[-1] - nadir,
                crossings=sum(a != b for a, b in pairwise(low)),
            )
        )
    report(rows, "nadir", "rebound", "crossings")


def study_07():
    rows = []
    for subject, series in echos().items():
        tracings = [e for e in ecgs()[subject] if e.rhythm in ("sinus", "fibrillation") and not e.hedged]
        pairs = {}
        for gap, i, j in sorted(
            (abs(echo.time - ecg.time), i, j) for i, echo in enumerate(series) for j, ecg in enumerate(tracings)
        ):
            if gap <= 90 * DAY and i not in pairs and j not in pairs.values():
                pairs[i] = j
        if not pairs or series[max(pairs)].time - series[min(pairs)].time < 30 * DAY:
            continue
        (echo, ecg), (last_echo, last_ecg) = ((series[i], tracings[pairs[i]]) for i in (min(pairs), max(pairs)))
        group = ecg.rhythm if all(tracings[j].rhythm == ecg.rhythm for j in pairs.values()) else "mixed"
        rows.append(
            row(
                subject,
                group,
                pairs=len(pairs),
                first_study_id=ecg.study_id,
                last_study_id=last_ecg.study_id,
                lvef_change=last_echo.lvef - echo.lvef,
                la_vol_change=last_echo.la_vol - echo.la_vol,
                heart_rate_change=last_ecg.rate - ecg.rate,
            )
        )
    report(rows, "lvef_change", "la_vol_change", "heart_rate_change")


def study_08():
    heights = clinic_values("Height").groupby("subject_id").value.median()

    def indexed_volume(echo):
        weight = nearest(clinic("Weight")[echo.subject_id], echo.time.normalize(), 365).value
        return echo.la_vol / np.sqrt(heights.get(echo.subject_id, NAN) * weight / 3600)

    rows = []
    for subject, graded in echos("mitral_regurg").items():
        if len(graded) < 3:
            continue
        start = grade = graded[0].mitral_regurg
        change = NOTHING
        for before, echo in pairwise(graded):
            middle = sorted([grade, before.mitral_regurg, echo.mitral_regurg])[1]
            if middle != grade:
                grade, change = middle, change or echo
        series = echos("time")[subject]
        rows.append(
            row(
                subject,
                first_true(worse=grade > start, better=grade < start, same=True),
                final_grade=grade,
                change_id=change.measurement_id,
                atrium_change=yearly_change(series, indexed_volume),
                tr_change=yearly_change(series, lambda e: e.tr_mmhg),
            )
        )
    report(rows, "atrium_change", "tr_change")


def study_09():
    rows = []
    for subject, studies in imaged_echos("apical").items():
        arrivals = [a.arrival for a in admissions()[subject] if is_coded([a], "heart_failure", "coronary")]
        if not arrivals:
            continue
        start = studies[0]
        end = last(s for s in studies if s.time - start.time >= 30 * DAY)
        (first_edv, _, first_ef), (last_edv, _, last_ef) = volumes(start), volumes(end)
        nadir = min((e.lvef for e in echos()[subject] if e.time > start.time), default=NAN)
        rows.append(
            row(
                subject,
                "after_diagnosis" if min(arrivals) <= start.time else "before_diagnosis",
                first_study_id=start.study_id,
                last_study_id=end.study_id,
                later_nadir=nadir,
                first_edv=first_edv,
                last_edv=last_edv,
                first_ef=first_ef,
                last_ef=last_ef,
            )
        )
    report(rows, "first_ef", "last_ef")


def study_10():
    rows = []
    for subject, studies in imaged_echos("short_axis").items():
        worst = min((s for s in studies if has(s.lvef)), key=lambda s: s.lvef, default=None)
        if not worst:
            continue
        later = within(echos()[subject], worst.time + 30 * DAY, worst.time + 730 * DAY)
        qrs = nearest([e for e in ecgs()[subject] if has(e.qrs) and e.rhythm != "paced"], worst.time, 180).qrs
        full, _, empty, _ = ventricle(worst.path, "short_axis")
        gain = max((e.lvef for e in later), default=NAN) - worst.lvef
        rows.append(
            row(
                subject,
                first_true(wide=qrs >= 110, narrow=has(qrs), no_ecg=True),
                study_id=worst.study_id,
                next_id=first(later).measurement_id,
                best_gain=gain,
                ed_area_cm2=full,
                es_area_cm2=empty,
                fac=100 * (1 - empty / full),
            )
        )
    report(rows, "fac")
