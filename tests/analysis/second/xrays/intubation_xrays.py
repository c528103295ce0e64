"""The ten studies of chest X-rays around intubation."""

from itertools import pairwise

from images import effusions, tube_distance
from models import frame, write
from readers import (
    DAY,
    HOUR,
    Row,
    admissions,
    age,
    between,
    dose_at,
    ecgs,
    episodes,
    every,
    films,
    first,
    furosemide,
    get,
    group,
    infusions,
    known,
    known_lab,
    label,
    labelled,
    last,
    latest,
    lvef_echos,
    minus,
    nearest,
    of_admission,
    of_stay,
    recent_echo,
    recorded_admissions,
    sex,
    spaced,
    stay_at,
    under_way,
    vitals,
    xrays,
)
from text import chest_reports, finding, linked_reports, report_at, reported_tube, study_report, tube_status


def during(exams, episode, hours=None):
    return [
        x
        for x in exams[episode.subject_id]
        if episode.start <= x.time < episode.end and (hours is None or x.time <= episode.start + hours * HOUR)
    ]


def describe(episode, **more):
    return dict(stay_id=episode.stay_id, episode_number=episode.number, start=episode.start, end=episode.end, **more)


def study(xray, **more):
    return dict(study_id=xray.study_id, study_time=xray.time, dicom_id=get(xray.frontal, "dicom_id"), **more)


def tube(xray, **more):
    return study(
        xray, tube_to_carina_cm=tube_distance(xray.frontal), reported_tube_cm=reported_tube(study_report(xray)), **more
    )


def study_01():
    cohort, pairs = [], []
    for own in episodes().values():
        if e := first(e for e in own if e.start > e.stay.start):
            cohort.append(describe(e))
            if x := first(during(films(), e, 6)):
                pairs.append(tube(x, stay_id=e.stay_id, hours=(x.time - e.start) / HOUR))
    p = frame(pairs)
    p["is_low"] = (p.tube_to_carina_cm < 3).astype(float).where(p.tube_to_carina_cm.notna())
    write(
        {
            "intubations": len(cohort),
            "in_bronchus": (p.tube_to_carina_cm < 0).sum(),
            "median_hours": p.hours.median(),
            "mean_reported_cm": p.reported_tube_cm.mean(),
        },
        cohort=frame(cohort),
        pairs=p,
    )


def study_02():
    icu_films = group(
        Row(**vars(x), stay=s, hours=(x.time - s.start) / HOUR, age=age(x.subject_id, x.time))
        for x in every(xrays())
        if (s := stay_at(x.subject_id, x.time))
    )
    cases = [x for own in episodes().values() if (x := first(during(icu_films, own[0], 6)))]
    controls = [
        x
        for x in every(icu_films)
        if not any(e.start <= x.time for e in of_admission(episodes(), x.stay))
        and not under_way(episodes("noninvasive")[x.subject_id], x.time)
    ]
    used, pairs = {x.subject_id for x in cases}, []
    for x in sorted(cases, key=lambda x: x.study_id):
        alike = [
            (round(abs(c.hours - x.hours), 6), c.study_id, c)
            for c in controls
            if c.subject_id not in used and sex(c.subject_id) == sex(x.subject_id) and abs(c.age - x.age) <= 5
        ]
        if alike and min(alike)[0] <= 6:
            c = min(alike)[2]
            used.add(c.subject_id)
            pairs.append(
                {
                    "study_id": x.study_id,
                    "control_study_id": c.study_id,
                    "control_study_time": c.time,
                    "consolidation": finding(study_report(x), "consolidation"),
                    "control_consolidation": finding(study_report(c), "consolidation"),
                }
            )
    p = frame(pairs)
    case, control = p.consolidation == "present", p.control_consolidation == "present"
    write(
        {"matched": len(p), "case_only": (case & ~control).sum(), "control_only": (control & ~case).sum()},
        cohort=frame(study(x, icu_hours=x.hours) for x in cases),
        pairs=p,
    )


def study_03():
    found = []
    for a in every(admissions()):
        if a.elective or not (e := first(of_admission(episodes(), a))):
            continue
        exams = between(chest_reports()[a.subject_id], e.start - 48 * HOUR, e.start)
        readable = known(exams, e.start)
        r, lactate, echo = (
            last(readable),
            known_lab("lactate", a.subject_id, e.start, 24),
            recent_echo(a.subject_id, e.start, 365),
        )
        findings = {name: r and finding(report_at(r, e.start), name) for name in ("edema", "consolidation")}
        found.append(
            describe(
                e,
                unread_exams=len(exams) - len(readable),
                note_id=get(r, "note_id"),
                labevent_id=get(lactate, "labevent_id"),
                lactate=get(lactate, "value"),
                measurement_id=get(echo, "measurement_id"),
                lvef=get(echo, "lvef"),
                **findings,
            )
        )
    t = frame(found)
    write(
        {
            "with_report": t.note_id.count(),
            "known_edema": (t.edema == "present").sum(),
            "mean_lactate": t.lactate.mean(),
            "mean_lvef": t.lvef.mean(),
        },
        cohort=t,
        pairs=t,
    )


def study_04():
    cohort, pairs = [], []
    for e in every(episodes()):
        for x in during(xrays(), e):
            cohort.append(study(x, stay_id=e.stay_id, end=e.end))
            if r := linked_reports().get(x.study_id):
                times = [part.available for part in r.parts]
                states = [
                    (reported_tube(texts), finding(texts, "pneumothorax")) for texts in (report_at(r, t) for t in times)
                ]
                settled = first(t for k, t in enumerate(times) if len(set(states[k:])) == 1)
                pairs.append(
                    {
                        "study_id": x.study_id,
                        "note_id": r.note_id,
                        "first_tube_cm": states[0][0],
                        "reported_tube_cm": states[-1][0],
                        "pneumothorax": states[-1][1],
                        "settled": settled,
                        "is_too_late": settled > e.end,
                        "corrected": states[0] != states[-1],
                        "hours": (settled - x.time) / HOUR,
                    }
                )
    p = frame(pairs)
    write(
        {"corrected": p.corrected.sum(), "too_late": p.is_too_late.sum(), "mean_hours_to_settle": p.hours.mean()},
        cohort=frame(cohort),
        pairs=p,
    )


def study_05():
    cohort, pairs = [], []
    for a in every(admissions()):
        own = of_admission(episodes(), a)
        e = first(e for e in own if e.end < e.stay.end and e.end - e.start >= 12 * HOUR)
        if not e or a.hadm_id not in recorded_admissions():
            continue
        events = [Row(time=a.end, name="died")] if a.hospital_expire_flag else []
        events += [Row(time=p.start, name="reintubated") for p in own] + [
            Row(time=p.start, name="noninvasive") for p in of_admission(episodes("noninvasive"), a)
        ]
        outcome = min(
            between(events, e.end, e.end + 72 * HOUR),
            key=lambda event: event.time,
            default=Row(time=None, name="sustained"),
        )
        cohort.append(describe(e, outcome=outcome.name, outcome_time=outcome.time))
        if x := last(labelled(during(xrays(), e), "negbio")):
            count = sum(x.time < d.time <= e.end for d in furosemide(a.subject_id))
            pairs.append(
                study(
                    x,
                    stay_id=e.stay_id,
                    edema=label(x, "negbio", "Edema"),
                    pleural_effusion=label(x, "negbio", "Pleural Effusion"),
                    furosemide_doses=count,
                    hours=(e.end - x.time) / HOUR,
                )
            )
    c, p = frame(cohort), frame(pairs)
    write(
        {
            "extubations": len(c),
            "failures": (c.outcome != "sustained").sum(),
            "median_film_age_hours": p.hours.median(),
        },
        cohort=c,
        pairs=p,
    )


def study_06():
    cohort, pairs = [], []
    for e in every(episodes()):
        kept = spaced(during(films(), e), 2 * HOUR)
        if len(kept) > 1:
            cohort.append(describe(e))
            for a, b in pairwise(map(tube, kept)):
                pairs.append(
                    dict(
                        b,
                        earlier_study_id=a["study_id"],
                        earlier_tube_to_carina_cm=a["tube_to_carina_cm"],
                        reported_change_cm=minus(b["reported_tube_cm"], a["reported_tube_cm"]),
                        hours=(b["study_time"] - a["study_time"]) / HOUR,
                    )
                )
    p = frame(pairs)
    write(
        {
            "pairs": len(p),
            "reported_moves": (p.reported_change_cm.abs().round(6) >= 2).sum(),
            "median_hours_apart": p.hours.median(),
        },
        cohort=frame(cohort),
        pairs=p,
    )


def study_07():
    cohort, pairs, new = [], [], 0
    for subject, (e, *_) in episodes().items():
        before = last(x for x in of_admission(films(), e) if e.start - 6 * HOUR <= x.time < e.start)
        after = first(x for x in during(films(), e, 3) if x.hadm_id)
        if before and after:
            echo = nearest(lvef_echos(subject), e.start, 7 * DAY)
            cohort.append(describe(e, measurement_id=get(echo, "measurement_id"), lvef=get(echo, "lvef")))
            pairs += [
                study(
                    x,
                    stay_id=e.stay_id,
                    phase=phase,
                    effusion=finding(study_report(x), "effusion"),
                    **effusions(x.frontal),
                )
                for phase, x in (("before", before), ("after", after))
            ]
            new += pairs[-1]["effusion"] == "present" != pairs[-2]["effusion"]
    c = frame(cohort)
    write({"patients": len(c), "newly_reported": new, "mean_lvef": c.lvef.mean()}, cohort=c, pairs=frame(pairs))


def study_08():
    cohort, pairs = [], []
    for hadm_id, own in group(every(episodes()), "hadm_id").items():
        if len(own) < 2:
            continue
        cohort.append({"hadm_id": hadm_id, "episodes": len(own), "start": own[0].start})
        for x in of_admission(films(), own[0]):
            if x.time >= own[0].start - 12 * HOUR:
                support = (
                    first(
                        kind
                        for kind in ("invasive", "noninvasive")
                        if under_way(of_admission(episodes(kind), x), x.time)
                    )
                    or "unsupported"
                )
                pairs.append(
                    tube(
                        x,
                        hadm_id=hadm_id,
                        intubations=sum(e.start <= x.time for e in own),
                        support=support,
                        tube_in_report=tube_status(study_report(x)),
                    )
                )
    p = frame(pairs)
    write(
        {
            "films": len(p),
            "tubes_on_film": p.tube_to_carina_cm.count(),
            "removals_reported": (p.tube_in_report == "removed").sum(),
        },
        cohort=frame(cohort),
        pairs=p,
    )


def study_09():
    cohort, pairs, after_collapse = [], [], 0
    for e in every(episodes()):
        pressures, pressors = vitals("pressure")[e.stay_id], of_stay(episodes("vasopressor"), e)
        baseline = latest(p for p in pressures if e.start - 6 * HOUR <= p.time < e.start)
        if e.number > 1 or not baseline or baseline.value < 65 or under_way(pressors, e.start):
            continue
        times = [p.time for p in pressures if p.value < 65] + [p.start for p in pressors]
        collapse = min((t for t in times if e.start <= t <= e.start + 12 * HOUR), default=None)
        cohort.append(describe(e, baseline=baseline.value, collapse_time=collapse))
        if x := first(labelled(during(xrays(), e, 12), "chexpert")):
            p, ecg = latest(known(pressures, x.time)), nearest(ecgs()[e.subject_id], x.time, 48 * HOUR)
            pairs.append(
                study(
                    x,
                    stay_id=e.stay_id,
                    pneumothorax=label(x, "chexpert", "Pneumothorax"),
                    pressure_time=get(p, "time"),
                    pressure=get(p, "value"),
                    dose=dose_at(of_stay(infusions(), e), x.time),
                    ecg_study_id=get(ecg, "study_id"),
                    rhythm=get(ecg, "rhythm"),
                )
            )
            after_collapse += bool(collapse and collapse <= x.time)
    c = frame(cohort)
    write(
        {"at_risk": len(c), "collapses": c.collapse_time.count(), "films_after_collapse": after_collapse},
        cohort=c,
        pairs=frame(pairs),
    )


def study_10():
    cohort, pairs = [], []
    for e in every(episodes()):
        if e.end - e.start < 12 * HOUR:
            continue
        exams, spells = during(chest_reports(), e), []
        for start, end in pairwise(
            sorted({e.end} | {part.available for r in exams for part in r.parts if part.available < e.end})
        ):
            position = last((r.note_id, cm) for r in exams if (cm := reported_tube(report_at(r, start))) is not None)
            if spells and position == (spells[-1].note_id, spells[-1].reported_tube_cm):
                spells[-1].until = end
            elif position:
                spells.append(
                    Row(stay_id=e.stay_id, readable=start, until=end, note_id=position[0], reported_tube_cm=position[1])
                )
        misplaced = sum((s.until - s.readable) / HOUR for s in spells if not 3 <= s.reported_tube_cm <= 6)
        cohort.append(
            describe(
                e, hours_unknown=((spells[0].readable if spells else e.end) - e.start) / HOUR, hours_misplaced=misplaced
            )
        )
        pairs += map(vars, spells)
    c = frame(cohort)
    write(
        {
            "episodes": len(c),
            "ever_misplaced": (c.hours_misplaced > 0).sum(),
            "median_hours_unknown": c.hours_unknown.median(),
        },
        cohort=c,
        pairs=frame(pairs),
    )
