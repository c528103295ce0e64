"""The ten studies that pair ECGs with chest X-rays."""

from itertools import takewhile

from images import count_beats, shows_pacemaker
from models import frame, write
from readers import (
    DAY,
    HOUR,
    admissions,
    between,
    coded,
    cxr,
    dose_at,
    doses,
    ecgs,
    echos,
    episodes,
    every,
    films,
    first,
    furosemide,
    get,
    infusions,
    is_atrial,
    is_coded,
    is_ventilated,
    known,
    lab_value,
    label,
    labelled,
    last,
    latest,
    lvef_echos,
    match,
    nearest,
    of_admission,
    recent_echo,
    recorded_admissions,
    stay_at,
    vitals,
    xrays,
)
from text import chest_reports, finding, noted_heart_failure, noted_lvef, report_at, study_report, summary_on_file


def pair(xray, ecg, **more):
    return dict(
        xray_study_id=xray.study_id,
        ecg_study_id=ecg.study_id,
        ecg_time=ecg.time,
        xray_time=xray.time,
        gap_hours=(ecg.time - xray.time) / HOUR,
        **more,
    )


def finish(cohort, pairs, averaged, key=("xray_study_id",)):
    paired = {tuple(p[k] for k in key) for p in pairs}
    cohort, pairs = frame(c | {"is_paired": tuple(c[k] for k in key) in paired} for c in cohort), frame(pairs)
    write(
        {
            "cohort_size": len(cohort),
            "pairs": len(pairs),
            "median_hours_apart": pairs.gap_hours.abs().median(),
            f"mean_{averaged}": pairs[averaged].mean(),
        },
        cohort=cohort,
        pairs=pairs,
    )


def study_01():
    cohort, pairs = [], []
    for a in every(admissions()):
        x = first(of_admission(films(), a))
        if a.elective or not x or x.time > a.start + 12 * HOUR:
            continue
        cohort.append(
            {
                "xray_study_id": x.study_id,
                "hadm_id": a.hadm_id,
                "known_heart_failure": is_coded("heart_failure", a.subject_id, x.time),
                "edema": label(x, "chexpert", "Edema"),
            }
        )
        if e := nearest([e for e in of_admission(ecgs(), a) if not e.warned], x.time, 6 * HOUR):
            review = max(x.time, e.time) + HOUR
            pairs.append(
                pair(
                    x,
                    e,
                    rhythm=e.rhythm,
                    **{name: lab_value(name, a.subject_id, review, 24) for name in ("nt_probnp", "troponin")},
                )
            )
    finish(cohort, pairs, "troponin")


def study_02():
    cohort, pairs = [], []
    splits = cxr("split").groupby("study_id").split.first()
    for subject, own in films().items():
        own = labelled(own, "chexpert", "negbio")
        for x in own:
            a, b = (label(x, name, "Cardiomegaly") for name in ("chexpert", "negbio"))
            cohort.append(
                {"xray_study_id": x.study_id, "split": splits[x.study_id], "cardiomegaly": a if a == b else "disputed"}
            )
        usable = [e for e in ecgs()[subject] if e.qrs and not e.warned]
        pairs += [
            pair(x, e, bundle_branch_block=e.block, qrs_ms=e.qrs)
            for x, e in match(own, usable, 7 * DAY, lambda x, e: x.hadm_id == e.hadm_id)
        ]
    finish(cohort, pairs, "qrs_ms")


def study_03():
    cohort, pairs = [], {}
    given = doses("amiodarone|azithromycin|haloperidol|haldol|levofloxacin|ondansetron|zofran|quetiapine|seroquel")
    for x in every(xrays()):
        if x.hadm_id not in recorded_admissions():
            continue
        cohort.append({"xray_study_id": x.study_id, "hadm_id": x.hadm_id})
        usable = [
            e for e in of_admission(ecgs(), x) if e.qtc and e.rhythm != "paced" and abs(e.time - x.time) <= 96 * HOUR
        ]
        before, after = last(e for e in usable if e.time < x.time), first(e for e in usable if e.time >= x.time)
        if before and after:
            count = sum(before.time <= d.time < after.time for d in given[x.subject_id])
            row = pair(
                x,
                after,
                ecg_study_id_before=before.study_id,
                ecg_time_before=before.time,
                qt_doses=count,
                potassium=lab_value("potassium", x.subject_id, after.time, 24),
                qtc_change_ms=after.qtc - before.qtc,
            )
            pairs.setdefault((before.study_id, after.study_id), row)
    finish(cohort, list(pairs.values()), "qtc_change_ms")


def study_04():
    cohort, pairs = [], []
    for subject in list(echos()):
        free_ecgs, free_films = [e for e in ecgs()[subject] if e.rhythm != "paced"], list(films()[subject])
        for echo in lvef_echos(subject):
            cohort.append({"measurement_id": echo.measurement_id, "lvef": echo.lvef, "mitral_regurg": echo.mitral})
            best = min(
                (
                    (max(echo.time, e.time, x.time) - min(echo.time, e.time, x.time), i, j)
                    for i, e in enumerate(free_ecgs)
                    for j, x in enumerate(free_films)
                ),
                default=None,
            )
            if best and best[0] <= 7 * DAY:
                e, x = free_ecgs.pop(best[1]), free_films.pop(best[2])
                pairs.append(
                    pair(
                        x,
                        e,
                        measurement_id=echo.measurement_id,
                        view=x.frontal.view,
                        rhythm=e.rhythm,
                        span_hours=best[0] / HOUR,
                    )
                )
    finish(cohort, pairs, "span_hours", ["measurement_id"])


def study_05():
    cohort, pairs = [], []
    for e in every(ecgs()):
        if not e.hadm_id:
            continue
        reports = between(chest_reports()[e.subject_id], e.time - 365 * DAY, e.time)
        readable = known(reports, e.time)
        cohort.append({"ecg_study_id": e.study_id, "reports_awaited": len(reports) - len(readable)})
        if (r := last(readable)) and (x := nearest(xrays()[e.subject_id], r.time, HOUR / 4)):
            texts = report_at(r, e.time)
            pairs.append(
                pair(
                    x,
                    e,
                    note_id=r.note_id,
                    reported_edema=finding(texts, "edema"),
                    effusion=finding(texts, "effusion"),
                    consolidation=finding(texts, "consolidation"),
                    report_age_hours=(e.time - r.available) / HOUR,
                )
            )
    finish(cohort, pairs, "report_age_hours", ["ecg_study_id"])


def study_06():
    cohort, pairs = [], []
    for subject, own in ecgs().items():
        if not any(map(is_atrial, own)):
            continue
        lapses = [a.start for a in admissions()[subject]] + [d.time for d in doses("amiodarone")[subject]]
        for x in xrays()[subject]:
            cohort.append(
                {"xray_study_id": x.study_id, "known_fibrillation": is_coded("fibrillation", subject, x.time)}
            )
            earlier = [e for e in own if e.time <= x.time]
            e = last(earlier)
            if e and not e.hedged and x.time <= e.time + 90 * DAY and not any(e.time < t <= x.time for t in lapses):
                run = list(takewhile(lambda other, e=e: other.rhythm == e.rhythm, reversed(earlier)))
                pairs.append(pair(x, e, rhythm=e.rhythm, rhythm_since=run[-1].time, ecgs_in_run=len(run)))
    finish(cohort, pairs, "ecgs_in_run")


def study_07():
    cohort, pairs = [], []
    for x in every(films()):
        stay = stay_at(x.subject_id, x.time)
        if not (x.hadm_id and stay):
            continue
        pressure = latest(known(between(vitals("pressure")[stay.stay_id], x.time - 4 * HOUR, x.time), x.time))
        cohort.append(
            {
                "xray_study_id": x.study_id,
                "is_ventilated": is_ventilated(x),
                "vasopressor_dose": dose_at(infusions()[x.subject_id], x.time),
                "mean_pressure": get(pressure, "value"),
            }
        )
        changes = [
            t for kind in ("invasive", "vasopressor") for p in episodes(kind)[x.subject_id] for t in (p.start, p.end)
        ]
        alike = [
            e
            for e in of_admission(ecgs(), x)
            if not any(min(e.time, x.time) < t <= max(e.time, x.time) for t in changes)
        ]
        if e := nearest(alike, x.time, DAY):
            pairs.append(pair(x, e, heart_rate=e.rate))
    finish(cohort, pairs, "heart_rate")


def study_08():
    cohort, pairs = [], []
    for subject, own in films().items():
        documented = [e.time for e in ecgs()[subject] if e.rhythm == "paced"]
        if subject in coded("pacemaker"):
            documented.append(coded("pacemaker")[subject])
        if not documented and not any(e.block == "left" for e in ecgs()[subject]):
            continue
        shown = [shows_pacemaker(x.frontal) for x in own]
        documented += [x.time for x, seen in zip(own, shown, strict=True) if seen]
        cohort += [
            {
                "xray_study_id": x.study_id,
                "has_pacemaker": seen,
                "device_since": min((t for t in documented if t <= x.time), default=None),
            }
            for x, seen in zip(own, shown, strict=True)
        ]
        pairs += [pair(x, e, **count_beats(e.path)) for x, e in match(own, ecgs()[subject], 365 * DAY)]
    finish(cohort, pairs, "paced_count")


def study_09():
    cohort, pairs = [], []
    for subject, own in xrays().items():
        workups = []
        for exam in sorted(own + ecgs()[subject], key=lambda exam: exam.time):
            if not workups or exam.time - workups[-1][-1].time > 12 * HOUR:
                workups.append([])
            workups[-1].append(exam)
        for workup in workups:
            start, end = workup[0].time, workup[-1].time
            studies, tracings = between(own, start, end), between(ecgs()[subject], start, end)
            if not studies:
                continue
            summary = summary_on_file(subject, start)
            texts = summary and report_at(summary, start)
            cohort.append(
                {
                    "subject_id": subject,
                    "start": start,
                    "end": end,
                    "summary_hadm_id": get(summary, "hadm_id"),
                    "noted_heart_failure": texts and noted_heart_failure(texts),
                    "noted_lvef": texts and noted_lvef(texts),
                }
            )
            if tracings:
                pairs.append(
                    pair(
                        studies[0], tracings[0], subject_id=subject, start=start, xrays=len(studies), ecgs=len(tracings)
                    )
                )
    finish(cohort, pairs, "ecgs", ["subject_id", "start"])


def study_10():
    cohort, pairs = [], []
    for subject, own in xrays().items():
        clear = None
        for x in own:
            status = finding(study_report(x), "effusion")
            if status == "present" and clear:
                echo = recent_echo(subject, x.time, 365)
                count = (
                    len(between(furosemide(subject), x.time, x.time + 48 * HOUR))
                    if x.hadm_id in recorded_admissions()
                    else None
                )
                cohort.append(
                    {
                        "xray_study_id": x.study_id,
                        "clear_study_id": clear.study_id,
                        "furosemide_doses": count,
                        "measurement_id": get(echo, "measurement_id"),
                        "lvef": get(echo, "lvef"),
                    }
                )
                if e := nearest(ecgs()[subject], x.time, 7 * DAY):
                    pairs.append(pair(x, e, heart_rate=e.rate))
            clear = {"absent": x, "present": None}.get(status, clear)
    finish(cohort, pairs, "heart_rate")
