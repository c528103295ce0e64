"""The ten studies that measure the heart on films and clips."""

from itertools import pairwise

import numpy as np
from images import effusions, heart_ratio, imaged_echos, measure_clip
from models import cox, fit, frame, kappa, write
from readers import (
    DAY,
    HOUR,
    admissions,
    age,
    between,
    ecgs,
    echos,
    every,
    films,
    first,
    furosemide,
    get,
    group,
    is_atrial,
    is_coded,
    is_ventilated,
    lab_value,
    label,
    labs,
    last,
    lvef_echos,
    match,
    minus,
    nearest,
    of_admission,
    patients,
    place,
    recorded_admissions,
    sex,
    spaced,
    stay_at,
    surface_area,
)
from text import chest_reports, finding, noted_heart_failure, report_at, summary_on_file

RATIO = "cardiothoracic_ratio"
BINARY = {"present": 1, "absent": 0, "unmentioned": 0}


def measured(image, **more):
    return dict(
        subject_id=image.subject_id,
        xray_study_id=image.study_id,
        dicom_id=image.dicom_id,
        cardiothoracic_ratio=heart_ratio(image),
        is_ap=image.view == "AP",
        **more,
    )


def imaged(study, **more):
    return dict(echo_study_id=study.study_id, dicom_filepath=study.path, **more)


def finish(table, model, **more):
    write(
        dict(cohort_size=len(table), coefficient=model[0], standard_error=model[1], **more), cohort=table, table=table
    )


def study_01():
    found = []
    for subject, own in films().items():
        for x in own:
            if x.pa and (e := nearest([e for e in lvef_echos(subject) if e.hadm_id == x.hadm_id], x.time, 14 * DAY)):
                found.append(
                    measured(
                        x.pa,
                        measurement_id=e.measurement_id,
                        lvef=e.lvef,
                        age=age(subject, x.time),
                        is_male=sex(subject) == "M",
                        known_heart_failure=is_coded("heart_failure", subject, x.time),
                    )
                )
                break
    t = frame(found)
    finish(
        t,
        fit(t.assign(tens=t.lvef / 10), RATIO, ["tens", "age", "is_male", "known_heart_failure"], errors="HC3"),
        correlation=t[RATIO].corr(t.lvef),
    )


def study_02():
    found = []
    for hadm_id, results in group(place(every(labs("nt_probnp"))), "hadm_id").items():
        r = results[0]
        if hadm_id and (x := nearest([x for x in of_admission(films(), r) if not is_ventilated(x)], r.time, DAY)):
            e = last(between(ecgs()[r.subject_id], r.time - 365 * DAY, r.time))
            found.append(
                measured(
                    x.frontal,
                    hadm_id=hadm_id,
                    ecg_study_id=get(e, "study_id"),
                    nt_probnp=r.value,
                    creatinine=lab_value("creatinine", r.subject_id, r.available, 48),
                    has_arrhythmia=is_atrial(e),
                )
            )
    t = frame(found)
    finish(
        t,
        fit(
            t.assign(log=np.log2(t.nt_probnp)),
            RATIO,
            ["log", "is_ap", "creatinine", "has_arrhythmia"],
            errors="cluster",
        ),
        correlation=t[RATIO].corr(t.nt_probnp, method="spearman"),
    )


def study_03():
    found = []
    for subject, own in films().items():
        ap, pa = ([x for x in own if x.frontal.view == view and not is_ventilated(x)] for view in ("AP", "PA"))
        for x, other in match(ap, pa, 365 * DAY):
            found.append(
                measured(
                    x.frontal,
                    pa_study_id=other.study_id,
                    pa_ratio=heart_ratio(other.frontal),
                    has_edema=BINARY.get(label(x, "chexpert", "Edema")),
                    in_icu=bool(stay_at(subject, x.time)),
                )
            )
    t = frame(found)
    t["difference"] = t[RATIO] - t.pa_ratio
    finish(t, fit(t, "difference", ["has_edema", "in_icu"], errors="cluster"), mean_difference=t.difference.mean())


def study_04():
    found = []
    for s in imaged_echos("apical"):
        clip = measure_clip(s.path, "apical")
        e = nearest([e for e in ecgs()[s.subject_id] if e.rr and not e.warned], s.time, 30 * DAY)
        found.append(
            imaged(
                s,
                subject_id=s.subject_id,
                ecg_study_id=get(e, "study_id"),
                clip_ef=clip.ef,
                lvef=get(s.echo, "lvef"),
                cycle_ms=clip.cycle,
                rr_ms=get(e, "rr"),
                rhythm=get(e, "rhythm"),
            )
        )
    t = frame(found)
    finish(
        t,
        fit(t, "clip_ef", ["lvef"], errors="cluster"),
        mean_difference=(t.clip_ef - t.lvef).mean(),
        correlation=t.cycle_ms[t.rhythm == "sinus"].corr(t.rr_ms),
    )


def study_05():
    pairs = [
        p for subject, own in group(imaged_echos("apical")).items() for p in match(own, films()[subject], 730 * DAY)
    ]
    t = frame(
        measured(x.frontal, **imaged(s, edv_ml=measure_clip(s.path, "apical").edv, bsa_m2=surface_area(s)))
        for s, x in pairs
    )
    finish(
        t, fit(t.assign(tens=t.edv_ml / t.bsa_m2 / 10), RATIO, ["tens", "is_ap"]), correlation=t[RATIO].corr(t.edv_ml)
    )


def study_06():
    found = []
    for a in every(admissions()):
        e = first(e for e in of_admission(echos(), a) if e.gradient)
        if e and a.hadm_id in recorded_admissions() and (x := nearest(of_admission(films(), a), e.time, 48 * HOUR)):
            count = sum(a.start <= d.time < x.time for d in furosemide(a.subject_id))
            found.append(
                measured(
                    x.frontal,
                    measurement_id=e.measurement_id,
                    tr_gradient=e.gradient,
                    mitral_regurg=e.mitral,
                    furosemide_doses=count,
                    **effusions(x.frontal),
                )
            )
    t = frame(found)
    t["fluid"] = t.right_effusion_cm + t.left_effusion_cm
    finish(
        t,
        fit(t.assign(tens=t.tr_gradient / 10), "fluid", ["tens", "mitral_regurg", "furosemide_doses"], errors="HC3"),
        correlation=t.fluid.corr(t.tr_gradient),
    )


def study_07():
    found = []
    for subject, own in admissions().items():
        for a in own:
            x = last(x for x in of_admission(films(), a) if not is_ventilated(x))
            if x and not a.elective and not a.hospital_expire_flag and age(subject, a.end) >= 65:
                events = [b.start for b in own if not b.elective and b.start > a.end] + [patients()[subject].dod]
                days = min(((t.date() - a.end.date()).days for t in events if t), default=366)
                found.append(
                    measured(
                        x.frontal,
                        hadm_id=a.hadm_id,
                        age=age(subject, a.end),
                        creatinine=lab_value("creatinine", subject, a.end, 168),
                        days=min(days, 365),
                        has_event=days <= 365,
                    )
                )
                break
    t = frame(found)
    finish(
        t,
        cox(t.assign(tenths=t[RATIO] * 10), "days", "has_event", ["tenths", "is_ap", "age", "creatinine"], "efron"),
        events=t.has_event.sum(),
    )


def study_08():
    from sklearn.metrics import roc_auc_score

    found = []
    for subject, own in films().items():
        for x in own:
            r = x.pa and nearest(chest_reports()[subject], x.time, HOUR / 4)
            status = r and finding(report_at(r, x.time + 6 * HOUR), "cardiomegaly")
            if status in ("present", "absent"):
                found.append(
                    measured(
                        x.pa,
                        note_id=r.note_id,
                        is_called_large=status == "present",
                        is_labelled_large=BINARY.get(label(x, "chexpert", "Cardiomegaly")),
                    )
                )
                break
    t = frame(found)
    finish(
        t,
        fit(t, RATIO, ["is_called_large"], errors="HC3"),
        auroc=roc_auc_score(t.is_called_large, t[RATIO]),
        kappa=kappa(t.is_called_large, t.is_labelled_large),
    )


def study_09():
    found = []
    for subject, own in films().items():
        echo = {x.study_id: nearest(lvef_echos(subject), x.time, 30 * DAY) for x in own}
        for view in ("AP", "PA"):
            for before, x in pairwise(
                spaced([x for x in own if x.frontal.view == view and echo[x.study_id]], 90 * DAY)
            ):
                old, new = echo[before.study_id], echo[x.study_id]
                found.append(
                    measured(
                        x.frontal,
                        previous_study_id=before.study_id,
                        measurement_id=new.measurement_id,
                        previous_ratio=heart_ratio(before.frontal),
                        lvef_change=new.lvef - old.lvef,
                        lvedd_change=minus(new.lvedd, old.lvedd),
                    )
                )
    t = frame(found)
    t["change"] = t[RATIO] - t.previous_ratio
    finish(
        t,
        fit(t.assign(tens=t.lvef_change / 10), "change", ["tens"], errors="cluster"),
        correlation=t.change.corr(t.lvedd_change),
    )


def study_10():
    found = []
    for s in imaged_echos("short"):
        clip, summary = measure_clip(s.path, "short"), summary_on_file(s.subject_id, s.time)
        noted = summary and noted_heart_failure(report_at(summary, s.time))
        wide, narrow = get(s.echo, "lvedd"), get(s.echo, "lvesd")
        documented = bool(noted) or is_coded("heart_failure", s.subject_id, s.time)
        found.append(
            imaged(
                s,
                subject_id=s.subject_id,
                summary_hadm_id=get(summary, "hadm_id"),
                noted_heart_failure=noted,
                is_documented=documented,
                fac=clip.fac,
                ed_area_cm2=clip.area,
                shortening=wide and narrow and 100 * (1 - narrow / wide),
                age=age(s.subject_id, s.time),
            )
        )
    t = frame(found)
    finish(
        t,
        fit(t, "fac", ["shortening", "age"], errors="cluster"),
        correlation=t.fac[t.is_documented == 0].corr(t.shortening),
    )
