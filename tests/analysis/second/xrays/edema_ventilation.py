"""The ten studies of fluid on chest X-rays and ventilation."""

from itertools import pairwise

import numpy as np
from images import effusions
from models import cox, fit, frame, kappa, write
from readers import (
    DAY,
    HOUR,
    admission_by_id,
    age,
    between,
    dose_at,
    ecgs,
    episodes,
    every,
    films,
    first,
    get,
    group,
    infusions,
    is_atrial,
    is_coded,
    known,
    lab_value,
    label,
    labelled,
    last,
    nearest,
    of_admission,
    of_stay,
    patients,
    recent_echo,
    sex,
    stays,
    time_within,
    under_way,
    urine,
    vitals,
    weights,
    xrays,
)
from text import chest_reports, finding, linked_reports, noted_heart_failure, report_at, study_report, summaries


def landmarks(hours):
    return [(s, s.start + hours * HOUR) for s in every(stays()) if s.end > s.start + hours * HOUR]


def starts(owner, kinds=("invasive",)):
    return [e.start for kind in kinds for e in of_admission(episodes(kind), owner)]


def studies(owner, zero, before, after=0):
    return between(of_admission(xrays(), owner), zero - before * HOUR, zero + after * HOUR)


def row(owner, zero, xray=None, **more):
    return dict(
        subject_id=owner.subject_id,
        stay_id=owner.stay_id,
        time_zero=zero,
        study_id=get(xray, "study_id"),
        age=age(owner.subject_id, zero),
        **more,
    )


def ejection(subject, zero):
    lvef = get(recent_echo(subject, zero, 730), "lvef")
    return {"lvef": lvef, "low_ef": bool(lvef and lvef < 50)}


def finish(table, model, cohort=None, **more):
    write(
        dict(estimate=model[0], standard_error=model[1], **more),
        cohort=table if cohort is None else cohort,
        table=table,
    )


def study_01():
    found = []
    for s, zero in landmarks(6):
        x = last(labelled(studies(s, zero, 24), "chexpert"))
        if not x or any(t <= zero for t in starts(s)) or (edema := label(x, "chexpert", "Edema")) == "uncertain":
            continue
        rate = max((r.value for r in known(vitals("breaths")[s.stay_id], zero)), default=None)
        found.append(
            row(
                s,
                zero,
                x,
                exposed=edema == "present",
                outcome=any(t <= zero + 72 * HOUR for t in starts(s)),
                respiratory_rate=rate,
                bicarbonate=lab_value("bicarbonate", s.subject_id, zero, 48),
            )
        )
    t = frame(found)
    finish(
        t,
        fit(t, "outcome", ["exposed", "age", "respiratory_rate", "bicarbonate"], "logistic", "cluster"),
        events=t.outcome.sum(),
    )


def study_02():
    cohort, intervals = [], []
    for s, zero in landmarks(1):
        if s is not stays()[s.subject_id][0] or any(t <= zero for t in starts(s)):
            continue
        stop, years = min(s.end, s.start + 72 * HOUR, *starts(s)), age(s.subject_id, s.start)
        cohort.append({"stay_id": s.stay_id, "time_zero": zero, "exit": stop, "age": years})
        exams, pressors = (
            between(chest_reports()[s.subject_id], admission_by_id()[s.hadm_id].start, stop),
            of_stay(episodes("vasopressor"), s),
        )
        changes = [part.available for r in exams for part in r.parts] + [t for p in pressors for t in (p.start, p.end)]
        own = []
        for since, until in pairwise(sorted({zero, stop} | {t for t in changes if zero < t < stop})):
            status = last(status for r in exams if (status := finding(report_at(r, since), "edema")) != "unmentioned")
            state = {"exposed": status == "present", "vasopressor": bool(under_way(pressors, since))}
            if not own or not state.items() <= own[-1].items():
                own.append(dict(state, stay_id=s.stay_id, age=years, since=since, entry=(since - s.start) / HOUR))
            own[-1].update(until=until, hours=(until - s.start) / HOUR, outcome=until in starts(s))
        intervals += own
    t = frame(intervals)
    finish(
        t,
        cox(t, "hours", "outcome", ["exposed", "vasopressor", "age"], "efron", "entry"),
        frame(cohort),
        events=t.outcome.sum(),
    )


def study_03():
    found = []
    for e, *later in episodes().values():
        course = [e]
        for other in later:
            if other.hadm_id == e.hadm_id and other.start - course[-1].end <= 48 * HOUR:
                course.append(other)
        if course[-1].end < course[-1].stay.end and (x := nearest(of_admission(films(), e), e.start, 6 * HOUR)):
            found.append(
                row(
                    e,
                    e.start,
                    x,
                    dicom_id=x.frontal.dicom_id,
                    course_end=course[-1].end,
                    ventilated_hours=time_within(course, e.start, course[-1].end) / HOUR,
                    weight_kg=weights().get(e.stay_id),
                    **effusions(x.frontal),
                )
            )
    t = frame(found)
    model = fit(
        t.assign(log=np.log(t.ventilated_hours), height=np.maximum(t.right_effusion_cm, t.left_effusion_cm)),
        "log",
        ["height", "age", "weight_kg"],
    )
    finish(t, model, median_hours=t.ventilated_hours.median())


def study_04():
    found = []
    for subject, own in episodes().items():
        e = first(e for e in own if not admission_by_id()[e.hadm_id].elective)
        x = e and nearest(
            [x for x in studies(e, e.start, 12, 6) if finding(study_report(x), "edema") in ("present", "absent")],
            e.start,
            12 * HOUR,
        )
        if x:
            end, death = e.start + 28 * DAY, patients()[subject].dod
            days, died = time_within(own, e.start, end) / DAY, bool(death and death <= end)
            found.append(
                row(
                    e,
                    e.start,
                    x,
                    exposed=finding(study_report(x), "edema") == "present",
                    died=died,
                    ventilated_days=days,
                    free_days=0 if died else 28 - days,
                    **ejection(subject, e.start),
                )
            )
    t = frame(found)
    finish(t, fit(t, "free_days", ["exposed", "age", "low_ef"], errors="HC3"), deaths=t.died.sum())


def incidence(table, hours):
    total, free = 0, 1
    for time, ending in table[table.hours <= hours].groupby("hours"):
        at_risk = (table.hours >= time).sum()
        total += free * ending.liberated.sum() / at_risk
        free *= 1 - (ending.liberated | ending.died).sum() / at_risk
    return total


def study_05():
    found = []
    for hadm_id, own in group(every(episodes()), "hadm_id").items():
        a, zero = admission_by_id()[hadm_id], own[0].start
        x = last(labelled(studies(a, zero, 24), "chexpert", "negbio"))
        if not x or a.end <= zero:
            continue
        said = {label(x, name, "Pleural Effusion") for name in ("chexpert", "negbio")}
        if "present" not in said and "uncertain" in said:
            continue
        failures = starts(a) + [a.end] * a.hospital_expire_flag
        freed = first(
            e.end for e in own if e.end < e.stay.end and not any(e.end <= t <= e.end + 48 * HOUR for t in failures)
        )
        stop = min(freed or a.end, a.end, zero + 120 * HOUR)
        found.append(
            row(
                own[0],
                zero,
                x,
                exposed="present" in said,
                creatinine=lab_value("creatinine", a.subject_id, zero, 48),
                hours=(stop - zero) / HOUR,
                liberated=stop == freed,
                died=bool(a.hospital_expire_flag) and stop == a.end,
            )
        )
    t = frame(found)
    finish(
        t,
        cox(t, "hours", "liberated", ["exposed", "age", "creatinine"], "breslow"),
        liberated_exposed=incidence(t[t.exposed == 1], 72),
        liberated_unexposed=incidence(t[t.exposed == 0], 72),
    )


def study_06():
    import statsmodels.api as sm

    found = {}
    for s, zero in landmarks(8):
        times = starts(s, ("invasive", "noninvasive"))
        r = last(known(between(chest_reports()[s.subject_id], admission_by_id()[s.hadm_id].start, zero), zero))
        if not r or s.subject_id in found or any(t <= zero for t in times):
            continue
        found[s.subject_id] = row(
            s,
            zero,
            note_id=r.note_id,
            exposed=any(finding(report_at(r, zero), name) == "present" for name in ("edema", "effusion")),
            outcome=any(t <= zero + 72 * HOUR for t in times),
            heart_failure=is_coded("heart_failure", s.subject_id, zero),
            fibrillation=any(map(is_atrial, between(ecgs()[s.subject_id], zero - 730 * DAY, zero))),
            saturation=min((v.value for v in known(vitals("saturation")[s.stay_id], zero)), default=None),
        )
    t = frame(found.values())
    used = t.dropna(subset="saturation")
    p = (
        sm.Logit(used.exposed, sm.add_constant(used[["heart_failure", "fibrillation", "saturation"]]))
        .fit(disp=0)
        .predict()
    )
    share = used.exposed.mean()
    weight = used.exposed * share / p + (1 - used.exposed) * (1 - share) / (1 - p)
    result = sm.GLM(used.outcome, sm.add_constant(used.exposed), sm.families.Binomial(), var_weights=weight).fit(
        cov_type="HC0"
    )
    finish(t.assign(weight=weight), (result.params.exposed, result.bse.exposed), events=t.outcome.sum())


def study_07():
    found = []
    for s, zero in landmarks(6):
        if seen := labelled(studies(s, zero, 18), "negbio"):
            stop, own = min(s.end, s.start + 168 * HOUR), of_stay(episodes(), s)
            exposed = any(label(x, "negbio", name) == "present" for x in seen for name in ("Edema", "Pleural Effusion"))
            pressor = bool(under_way(of_stay(episodes("vasopressor"), s), zero))
            found.append(
                row(
                    s,
                    zero,
                    seen[0],
                    exit=stop,
                    exposed=exposed,
                    vasopressor=pressor,
                    intubations=sum(zero < e.start <= stop for e in own),
                    hours_at_risk=(stop - zero - time_within(own, zero, stop)) / HOUR,
                    **ejection(s.subject_id, zero),
                )
            )
    cohort = frame(found)
    t = cohort[cohort.hours_at_risk > 0]
    finish(
        t,
        fit(t, "intubations", ["exposed", "low_ef", "vasopressor"], "poisson", "cluster", "hours_at_risk"),
        cohort,
        events=t.intubations.sum(),
    )


def study_08():
    found, seen = [], set()
    for s, zero in landmarks(6):
        if s.subject_id in seen or not (x := first(studies(s, zero, 18))):
            continue
        seen.add(s.subject_id)
        if (edema := finding(study_report(x), "edema")) != "uncertain":
            earlier = [
                d
                for d in summaries()[s.subject_id]
                if admission_by_id()[d.hadm_id].end < admission_by_id()[s.hadm_id].start
            ]
            support = time_within(
                of_admission(episodes(), s) + of_admission(episodes("noninvasive"), s), zero, zero + 72 * HOUR
            )
            found.append(
                row(
                    s,
                    zero,
                    x,
                    exposed=edema == "present",
                    sex=sex(s.subject_id),
                    heart_failure=any(noted_heart_failure(report_at(d)) for d in earlier),
                    support_hours=support / HOUR,
                )
            )
    cohort = frame(found).sort_values("stay_id")
    free, pairs = cohort[cohort.exposed == 0], []
    for case in cohort[cohort.exposed == 1].itertuples():
        gap = (free.age - case.age).abs()[(free.sex == case.sex) & (free.heart_failure == case.heart_failure)]
        if gap.min() <= 3:
            control, free = free.loc[gap.idxmin()], free.drop(gap.idxmin())
            pairs.append(
                {
                    "stay_id": case.stay_id,
                    "control_stay_id": control.stay_id,
                    "difference": case.support_hours - control.support_hours,
                }
            )
    t = frame(pairs)
    finish(t, (t.difference.mean(), t.difference.sem()), cohort, pairs=len(t))


def study_09():
    found = []
    for e in every(episodes()):
        zero, later, a = e.start + 12 * HOUR, e.start + DAY, admission_by_id()[e.hadm_id]
        if (
            e.number > 1
            or min(e.end, e.stay.end) <= zero
            or not (x := last(labelled(studies(e, zero, 24), "chexpert")))
        ):
            continue
        volumes, weight = [u.value for u in urine()[e.stay_id] if e.start < u.time <= zero], weights().get(e.stay_id)
        rates = of_stay(infusions(), e)
        peak = max(dose_at(rates, t) for t in [e.start] + [r.start for r in rates if e.start < r.start < zero])
        outcome = bool(under_way(of_admission(episodes(), e), later) or (a.hospital_expire_flag and a.end <= later))
        found.append(
            row(
                e,
                zero,
                x,
                exposed=label(x, "chexpert", "Pleural Effusion") in ("present", "uncertain"),
                outcome=outcome,
                urine_rate=sum(volumes) / weight / 12 if volumes and weight else None,
                peak_dose=peak,
            )
        )
    t = frame(found)
    finish(t, fit(t, "outcome", ["exposed", "urine_rate", "peak_dose"], "logistic"), events=t.outcome.sum())


def study_10():
    found = []
    for hadm_id, (s, *_) in group(every(stays()), "hadm_id").items():
        x = first(labelled(studies(s, s.start, 12, 12)[:1], "chexpert", "negbio"))
        if (
            s.end <= s.start
            or not x
            or any(t <= x.time for t in starts(s))
            or not (r := linked_reports().get(x.study_id))
        ):
            continue
        outcome = any(t <= x.time + 48 * HOUR for t in starts(s))
        if outcome or admission_by_id()[hadm_id].end >= x.time + 48 * HOUR:
            readings = {f"by_{name}": label(x, name, "Edema") == "present" for name in ("chexpert", "negbio")}
            found.append(
                row(
                    s,
                    x.time,
                    x,
                    note_id=r.note_id,
                    by_note=finding(report_at(r), "edema") == "present",
                    outcome=outcome,
                    urea=lab_value("urea", s.subject_id, x.time, 48),
                    **readings,
                )
            )
    t = frame(found)
    estimates = {
        f"estimate_{name}": fit(t, "outcome", [name, "age", "urea"], "logistic")[0]
        for name in ("by_note", "by_chexpert", "by_negbio")
    }
    write(dict(events=t.outcome.sum(), kappa=kappa(t.by_note, t.by_chexpert), **estimates), cohort=t, table=t)
