"""The ten studies of the heart-failure-type family."""

from statistics import median

from images import film, imaged_echos, volumes
from readers import (
    DAY,
    HOUR,
    NAN,
    admissions,
    age,
    charted,
    clinic,
    coded,
    count_dates,
    discharge_lab,
    doses,
    during,
    each_admission,
    ecgs,
    echos,
    either,
    first,
    first_true,
    has,
    is_coded,
    is_woman,
    known_labs,
    labs,
    last,
    nearest,
    recent_echo,
    rounded,
    until,
    within,
    write_labels,
    xrays,
)
from text import summary, xray_findings

TYPES = "reduced mildly_reduced preserved unknown"


def type_of(lvef):
    return first_true(reduced=lvef <= 40, preserved=lvef >= 50, mildly_reduced=has(lvef), unknown=True)


def row(admission, label, **columns):
    return {"hadm_id": admission.hadm_id, "arrival": admission.arrival, "label": label, **columns}


def study_01():
    rows = []
    for subject, a, _ in each_admission():
        if a.hadm_id not in coded("heart_failure"):
            continue
        series = echos()[subject]
        next_arrivals = [b.arrival for b in admissions()[subject] if b.arrival > a.arrival]
        echo = last(within(series, a.arrival - 365 * DAY, a.end)) or first(
            e for e in within(series, a.end, a.end + 90 * DAY) if all(e.time < t for t in next_arrivals)
        )
        nadir = min((e.lvef for e in until(series, echo.time - 90 * DAY)), default=NAN) if echo else NAN
        label = "improved" if nadir <= 40 < echo.lvef and rounded(echo.lvef - nadir) >= 10 else type_of(echo.lvef)
        systolic, diastolic = is_coded([a], "systolic"), is_coded([a], "diastolic")
        rows.append(
            row(
                a,
                label,
                measurement_id=echo.measurement_id,
                lvef=echo.lvef,
                earlier_nadir=nadir,
                coded_type=first_true(
                    both=systolic and diastolic, systolic=systolic, diastolic=diastolic, unspecified=True
                ),
            )
        )
    write_labels(rows, "admissions", f"{TYPES} improved")


def study_02():
    rows = []
    for subject, a, earlier in each_admission():
        cutoff = a.arrival + DAY
        if a.elective or not earlier or a.end <= cutoff:
            continue
        code = last(b for b in earlier if b.hadm_id in coded("heart_failure") and b.end + 7 * DAY <= cutoff)
        notes = [(b, note) for b in earlier if (note := summary(b.hadm_id, cutoff))]
        noted = last(b for b, note in notes if note.heart_failure)
        values = [(b.end, note.lvef, "summary") for b, note in notes if has(note.lvef)] + [
            (e.time, e.lvef, "echo") for e in echos()[subject]
        ]
        _, lvef, source = last(
            sorted((v for v in values if cutoff - 365 * DAY <= v[0] <= cutoff), key=lambda v: v[0])
        ) or (NAN, NAN, None)
        peptide = last(during(known_labs("NTproBNP", subject, cutoff), a))
        rows.append(
            row(
                a,
                type_of(lvef) if code or noted else "no_history",
                coded_hadm_id=code.hadm_id,
                noted_hadm_id=noted.hadm_id,
                lvef=lvef,
                lvef_source=source,
                nt_probnp=peptide.value,
            )
        )
    write_labels(rows, "admissions", f"{TYPES} no_history")


def study_03():
    rows = []
    for subject, a, _ in each_admission():
        results = until(during(labs("NTproBNP")[subject], a), a.arrival + DAY)
        if a.elective or a.hadm_id not in charted() or not results:
            continue
        peptide = min(results, key=lambda r: (r.time, r.labevent_id))
        years, date = age(subject, a.arrival), a.arrival.normalize()
        threshold = 450 if years < 50 else 900 if years <= 75 else 1800
        if rounded(last(within(clinic("BMI")[subject], date - 365 * DAY, date - DAY)).value) >= 35:
            threshold /= 2
        xray = first(
            x
            for x in until(during(xrays()[subject], a), a.arrival + 2 * DAY)
            if "present" in (xray_findings(x)["edema"], xray_findings(x)["effusion"])
        )
        given = until(during(doses("furosemide")[subject], a), a.arrival + 3 * DAY)
        treated = first(d for d in given if within(given, d.time - DAY, d.time - 4 * HOUR))
        label = {3: "definite", 2: "probable"}.get((peptide.value > threshold) + bool(xray) + bool(treated), "unlikely")
        rows.append(
            row(
                a,
                label,
                labevent_id=peptide.labevent_id,
                threshold=threshold,
                study_id=xray.study_id,
                treated=treated.time if treated else None,
                lvef=recent_echo(subject, a.end).lvef,
            )
        )
    write_labels(rows, "admissions", "definite probable unlikely")


def study_04():
    targets = {
        "beta_blocker": {"metoprolol": 200, "carvedilol": 50},
        "ras_inhibitor": {"lisinopril": 40, "losartan": 150},
        "mra": {"spironolactone": 50},
    }
    rows = []
    for subject, a, _ in each_admission():
        note, echo = summary(a.hadm_id), recent_echo(subject, a.end)
        lvef = either(echo.lvef, note.lvef)
        if a.died or a.discharge_location == "HOSPICE" or not (note and note.heart_failure and lvef <= 40):
            continue
        shares = {
            name: sum(100 * note.drugs.get(drug, 0) / mg for drug, mg in drugs.items())
            for name, drugs in targets.items()
        }
        potassium, creatinine = discharge_lab("Potassium", a), discharge_lab("Creatinine", a)
        barred = (
            {"ras_inhibitor", "mra"}
            if potassium > 5 or rounded(creatinine) > (2 if is_woman(subject) else 2.5)
            else set()
        )
        taken = {name for name, share in shares.items() if share}
        label = first_true(
            unsafe=taken & barred, complete=taken == set(targets) - barred, partial=taken, untreated=True
        )
        rows.append(
            row(
                a,
                label,
                measurement_id=echo.measurement_id,
                lvef=lvef,
                potassium=potassium,
                creatinine=creatinine,
                **shares,
            )
        )
    write_labels(rows, "admissions", "unsafe complete partial untreated")


def study_05():
    rows = []
    for subject, a, earlier in each_admission():
        previous = last(earlier)
        if a.died or not previous or a.arrival - previous.end > 365 * DAY:
            continue
        note, old = summary(a.hadm_id), summary(previous.hadm_id)
        if not (note and old and (note.heart_failure or is_coded([a], "heart_failure"))):
            continue
        now, before = (n.drugs.get("furosemide", 0) + 2 * n.drugs.get("torsemide", 0) for n in (note, old))
        reference = either(
            last(within(clinic("Weight")[subject], previous.end.normalize() + DAY, a.arrival.normalize() - DAY)).value,
            old.weight,
        )
        days = count_dates(during(doses("furosemide")[subject], a)) if a.hadm_id in charted() else NAN
        label = first_true(
            no_diuretic=now == before == 0,
            started=before == 0,
            raised=now > before,
            lowered=now < before,
            unchanged=True,
        )
        rows.append(
            row(
                a,
                label,
                previous_hadm_id=previous.hadm_id,
                loop_mg=now,
                previous_loop_mg=before,
                weight_change_kg=note.weight - reference,
                nyha_change=note.nyha - old.nyha,
                furosemide_days=days,
            )
        )
    write_labels(rows, "admissions", "no_diuretic started raised lowered unchanged")


def study_06():
    rows = []
    for subject, a, _ in each_admission():
        given = during(doses("furosemide")[subject], a)
        if (
            not is_coded([a], "heart_failure")
            or is_coded([a], "kidney_failure")
            or not until(given, a.arrival + 2 * DAY)
        ):
            continue
        start = end = given[0].time
        for dose in given:
            if dose.time - end <= DAY:
                end = dose.time
        results = list({r.time: r for r in labs("Creatinine")[subject]}.values())
        own = during(results, a)
        outside = [r.value for r in within(results, a.arrival - 365 * DAY, a.arrival) if not has(r.hadm_id)]
        baseline = either(last(r for r in own if r.known <= start).value, median(outside or [NAN]))
        watched = [r for r in own if start < r.time <= end + 2 * DAY]
        high = [r for r in own if rounded(r.value - baseline) >= 0.3]
        raised = first(r for r in watched if r in high)
        label = first_true(
            unassessed=not has(baseline) or not watched, stable=not raised, persistent=last(own) in high, transient=True
        )
        echo = recent_echo(subject, start)
        rows.append(
            row(
                a,
                label,
                course_start=start,
                course_end=end,
                baseline=baseline,
                labevent_id=raised.labevent_id,
                measurement_id=echo.measurement_id,
                lvef=echo.lvef,
            )
        )
    write_labels(rows, "admissions", "unassessed stable transient persistent")


def study_07():
    rows = []
    for subject, a, earlier in each_admission():
        echo = recent_echo(subject, a.end)
        if a.died or not echo.lvef <= 35 or not (note := summary(a.hadm_id)):
            continue
        for e in reversed(until(echos()[subject], a.end)):
            if e.lvef > 35:
                break
            since = e.time
        ecg = last(e for e in within(ecgs()[subject], a.end - 365 * DAY, a.end) if has(e.qrs) and not e.poor)
        device = is_coded([*earlier, a], "pacemaker") or ecg.rhythm == "paced"
        label = first_true(
            has_device=device,
            no_ecg=not ecg,
            narrow=ecg.qrs < (120 if ecg.block == "left" else 150),
            candidate=a.end - since >= 90 * DAY and note.nyha >= 2,
            deferred=True,
        )
        rows.append(
            row(
                a,
                label,
                measurement_id=echo.measurement_id,
                low_since=since,
                study_id=ecg.study_id,
                qrs_ms=ecg.qrs,
                bundle_branch_block=ecg.block,
                nyha_class=note.nyha,
            )
        )
    write_labels(rows, "admissions", "has_device no_ecg narrow candidate deferred")


def study_08():
    rows, latest = [], {}
    for subject, a, earlier in each_admission():
        if a.elective or not is_coded([a], "heart_failure"):
            continue
        given = during(doses("furosemide")[subject], a)
        xray = first(
            x
            for x in until(during(xrays()[subject], a), a.arrival + 2 * DAY)
            if x.chexpert_edema == 1 and within(given, x.time, x.time + 12 * HOUR)
        )
        if not xray and a.hadm_id not in coded("heart_failure", principal=True):
            continue
        end, index = latest.get(subject, (None, None))
        relapse = index and a.arrival - end <= 90 * DAY
        index = index if relapse else a.hadm_id
        latest[subject] = a.end, index
        chronic = is_coded(earlier, "heart_failure") or any(
            e.time < a.arrival and e.lvef <= 40 for e in echos()[subject]
        )
        days, reached = 0, a.arrival - 180 * DAY
        for b in sorted(earlier, key=lambda b: b.arrival):
            days += max(0, (min(b.end, a.arrival) - max(b.arrival, reached)) / DAY)
            reached = max(reached, b.end)
        rows.append(
            row(
                a,
                first_true(relapse=relapse, chronic=chronic, de_novo=True),
                study_id=xray.study_id,
                index_hadm_id=index,
                hospital_days=days,
            )
        )
    write_labels(rows, "admissions", "de_novo chronic relapse")


def study_09():
    rows = []
    for subject, a, _ in each_admission():
        study = nearest(until(imaged_echos("apical")[subject], a.arrival + 90 * DAY), a.arrival, 365)
        if not study:
            continue
        note = summary(a.hadm_id)
        if is_coded([a], "heart_failure") or note.heart_failure == 1:
            full, empty, fraction = volumes(study)
            rows.append(
                row(
                    a,
                    type_of(either(study.lvef, note.lvef)),
                    study_id=study.study_id,
                    lvef=study.lvef,
                    quoted_lvef=note.lvef,
                    edv_ml=full,
                    esv_ml=empty,
                    clip_ef=fraction,
                    clip_reduced=int(fraction <= 40),
                )
            )
    write_labels(rows, "admissions", TYPES)


def study_10():
    rows = []
    for subject, a, _ in each_admission():
        films = [x for x in during(xrays()[subject], a) if has(x.view)]
        if not (
            is_coded([a], "heart_failure")
            and until(films, a.arrival + 2 * DAY)
            and films[-1].time - films[0].time >= DAY
        ):
            continue
        before, after = (xray_findings(x)["edema"] for x in (films[0], films[-1]))
        label = (
            {"present": "persistent", "absent": "cleared"}.get(after, "unresolved")
            if before == "present"
            else "developed"
            if after == "present"
            else "not_shown"
        )
        columns = {}
        for name, xray in (("first", films[0]), ("last", films[-1])):
            ratio, fluid, _ = film(xray)
            columns |= {
                f"{name}_study_id": xray.study_id,
                f"{name}_cardiothoracic_ratio": ratio,
                f"{name}_fluid_cm": fluid,
            }
        given = within(doses("furosemide")[subject], films[0].time, films[-1].time)
        rows.append(row(a, label, doses=len(given) if a.hadm_id in charted() else NAN, **columns))
    write_labels(rows, "admissions", "persistent cleared unresolved developed not_shown")
