"""The ten studies of the incident-af family."""

from collections import namedtuple

import numpy as np
from readers import (
    DAY,
    HOUR,
    NAN,
    admissions,
    age,
    charted,
    coded,
    count_dates,
    discharge_lab,
    doses,
    during,
    ecgs,
    echos,
    either,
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
    until,
    vasopressors,
    within,
    write_labels,
)
from signals import rhythm_measures
from text import summary

Record = namedtuple("Record", "time source id hadm_id")
ARRHYTHMIAS = ("fibrillation", "flutter")
SOURCES = ("ecg", "code", "summary")
ANTICOAGULANTS = {"apixaban", "warfarin"}


def is_sure(ecg, *rhythms):
    return ecg.rhythm in rhythms and not ecg.hedged


def records(subject, sources=("ecg", "code")):
    found = [Record(e.time, "ecg", e.study_id, e.hadm_id) for e in ecgs()[subject] if is_sure(e, "fibrillation")]
    for a in admissions()[subject]:
        if a.hadm_id in coded("fibrillation"):
            found.append(Record(a.end, "code", a.hadm_id, a.hadm_id))
        if "summary" in sources and (note := summary(a.hadm_id)) and note.fibrillation:
            found.append(Record(note.filed, "summary", a.hadm_id, a.hadm_id))
    return sorted((r for r in found if r.source in sources), key=lambda r: (r.time, SOURCES.index(r.source), r.id))


def before(items, time):
    return [r for r in items if r.time < time]


def contacts(subject):
    return [a.arrival for a in admissions()[subject]] + [e.time for e in ecgs()[subject]]


def is_anticoagulated(admission):
    note = summary(admission.hadm_id)
    return bool(note and ANTICOAGULANTS & note.drugs.keys())


def row(subject, entry, label, **columns):
    return {"subject_id": subject, "entry": entry, "label": label, **columns}


def study_01():
    from statsmodels.duration.survfunc import CumIncidenceRight

    rows = []
    for subject in patients():
        entry = first(e for e in ecgs()[subject] if is_sure(e, "sinus"))
        if not entry or not admissions()[subject] or age(subject, entry.time) < 45:
            continue
        end, died = follow_up(subject)
        date, found = entry.time.normalize(), records(subject)
        if (
            end <= date
            or until(found, entry.time)
            or entry.hadm_id in coded("fibrillation")
            or any(e.rhythm in ARRHYTHMIAS for e in until(ecgs()[subject], entry.time))
        ):
            continue
        record = first(before(found, end + DAY))
        rows.append(
            row(
                subject,
                entry.time,
                first_true(incident=record, died=died, censored=True),
                source=record.source,
                record_id=record.id,
                days=((record.time if record else end) - date).days,
            )
        )
    curve = CumIncidenceRight(
        np.array([r["days"] for r in rows]),
        np.array([("censored", "incident", "died").index(r["label"]) for r in rows]),
    )
    write_labels(rows, "patients", "incident died censored", two_year_risk=curve.cinc[0][curve.times <= 730][-1])


def study_02():
    rows = []
    for subject in patients():
        times = contacts(subject)
        if not times:
            continue
        entry, found = min(times) + 180 * DAY, records(subject, SOURCES)
        if max(times) <= entry or until(found, entry):
            continue
        pair = first(
            (early.time, late.time, late.source)
            for late in found
            for early in within(found, late.time - 365 * DAY, late.time - 7 * DAY)
            if not has(early.hadm_id) or early.hadm_id != late.hadm_id
        )
        onset, time, source = pair or (None, None, None)
        rows.append(
            row(
                subject,
                entry,
                first_true(confirmed=pair, unconfirmed=found, no_record=True),
                source=first(found).source,
                record_id=first(found).id,
                onset=onset,
                confirmed_at=time,
                confirmed_by=source,
            )
        )
    write_labels(rows, "patients", "confirmed unconfirmed no_record")


def study_03():
    rows = []
    for subject, (stay, *_) in icu_stays().items():
        entry = stay.intime
        tracings, given = [e for e in ecgs()[subject] if e.rhythm in ARRHYTHMIAS], doses("amiodarone")[subject]
        if stay.hadm_id not in charted() or before(tracings + given + records(subject, ("code", "summary")), entry):
            continue
        ecg, dose = (first(until(items, min(entry + 7 * DAY, stay.end))) for items in (tracings, given))
        moment = min((r.time for r in (ecg, dose) if r), default=entry + 12 * HOUR)
        potassium = last(r for r in known_labs("Potassium", subject, moment, moment - DAY) if not r.hemolysed).value
        label = first_true(
            both=ecg and dose, ecg_only=ecg, drug_only=dose, code_only=is_coded([stay], *ARRHYTHMIAS), no_record=True
        )
        rows.append(
            row(
                subject,
                entry,
                label,
                study_id=ecg.study_id,
                first_dose=dose.time if dose else None,
                potassium=potassium,
                on_vasopressor=int(any(e.start <= moment <= e.end for e in vasopressors()[subject])),
            )
        )
    write_labels(rows, "patients", "both ecg_only drug_only code_only no_record")


def study_04():
    rows = []
    for subject, tracings in ecgs().items():
        episodes, conversions, is_open = [], 0, False
        for ecg in (e for e in tracings if not e.poor):
            if is_open and ecg.rhythm in ARRHYTHMIAS:
                is_open = ecg.time - episodes[-1][1] <= 365 * DAY
                if is_open:
                    episodes[-1][1] = ecg.time
            if is_open and is_sure(ecg, "sinus"):
                conversions, is_open = conversions + 1, False
            elif not is_open and is_sure(ecg, "fibrillation"):
                episodes.append([ecg.time, ecg.time])
                is_open = True
        if not episodes or before(records(subject, ("code",)), episodes[0][0] - 30 * DAY):
            continue
        entry, longest = episodes[0][0], max((end - start) / DAY for start, end in episodes)
        label = first_true(persistent=longest > 7, recurrent=len(episodes) > 1, terminated=conversions, single=True)
        rows.append(
            row(
                subject,
                entry,
                label,
                episodes=len(episodes),
                conversions=conversions,
                longest_days=longest,
                la_vol=nearest(echos("la_vol")[subject], entry, 180).la_vol,
            )
        )
    write_labels(rows, "patients", "persistent recurrent terminated single")


def study_05():
    rows = []
    for subject, tracings in ecgs().items():
        onset = first(records(subject))
        sinus = [e.time for e in tracings if onset and is_sure(e, "sinus") and e.time > onset.time]
        if not sinus:
            continue
        entry = sinus[0]
        blanked, horizon = entry + 30 * DAY, entry + 730 * DAY
        events = [
            Record(a.arrival, "admission", a.hadm_id, a.hadm_id)
            for a in admissions()[subject]
            if a.hadm_id in coded(*ARRHYTHMIAS, principal=True)
        ]
        events += [Record(e.time, "ecg", e.study_id, e.hadm_id) for e in tracings if is_sure(e, *ARRHYTHMIAS)]
        events = sorted(e for e in events if entry < e.time <= horizon)
        recurrence = first(e for e in events if e.time > blanked)
        given = [
            d for d in doses("amiodarone", "metoprolol")[subject] if entry <= d.time < either(recurrence.time, horizon)
        ]
        label = first_true(
            recurred=recurrence,
            early_only=events,
            maintained=any(blanked < t <= horizon for t in sinus),
            unobserved=True,
        )
        rows.append(
            row(
                subject,
                entry,
                label,
                source=recurrence.source,
                record_id=recurrence.id,
                treated_days=count_dates(given),
            )
        )
    write_labels(rows, "patients", "recurred early_only maintained unobserved")


def study_06():
    rows = []
    for subject, stays in admissions().items():
        found = records(subject)
        index = first(a for a in stays if during(found, a))
        if (
            not index
            or index.died
            or not (note := summary(index.hadm_id))
            or before(records(subject, SOURCES), index.arrival)
        ):
            continue
        history, years = stays[: stays.index(index) + 1], age(subject, index.end)
        score = (
            sum(is_coded(history, d) for d in ("hypertension", "diabetes", "coronary"))
            + (is_coded(history, "heart_failure") or note.heart_failure)
            + 2 * is_coded(history, "stroke")
            + (years >= 65)
            + (years >= 75)
        )
        hemoglobin = discharge_lab("Hemoglobin", index)
        bled = is_coded([a for a in stays if index.end - 365 * DAY <= a.end <= index.end], "bleeding")
        label = first_true(
            treated=is_anticoagulated(index), low_risk=score < 2, bleeding_risk=hemoglobin < 9 or bled, untreated=True
        )
        rows.append(
            row(
                subject, index.end, label, hadm_id=index.hadm_id, score=score + is_woman(subject), hemoglobin=hemoglobin
            )
        )
    write_labels(rows, "patients", "treated low_risk bleeding_risk untreated")


def study_07():
    rows = []
    for subject, stays in admissions().items():
        index = first(a for a in stays if a.hadm_id in coded("stroke", principal=True))
        if not index:
            continue
        horizon, found = index.end + 365 * DAY, records(subject, SOURCES)
        end, died = follow_up(subject)
        fits = {
            "known": before(found, index.arrival),
            "in_hospital": during(found, index),
            "later": [r for r in found if index.end < r.time <= horizon],
        }
        label = first_true(**fits, died=died and end <= horizon, not_found=True)
        record = first(fits.get(label, []))
        previous = last(
            a for a in stays[: stays.index(index)] if (note := summary(a.hadm_id)) and note.filed < index.arrival
        )
        rows.append(
            row(
                subject,
                index.arrival,
                label,
                source=record.source,
                record_id=record.id,
                was_anticoagulated=int(is_anticoagulated(previous)) if previous else NAN,
            )
        )
    write_labels(rows, "patients", "known in_hospital later died not_found")


def study_08():
    rows = []
    for subject, tracings in ecgs().items():
        index, found = first(e for e in tracings if e.rhythm == "fibrillation"), records(subject)
        if not index or before(found, index.time):
            continue
        sinus = last(e for e in tracings if e.rhythm == "sinus" and index.time - 730 * DAY <= e.time < index.time)
        sources = {r.source for r in within(found, index.time + HOUR, index.time + 90 * DAY)}
        (rate, rmssd, _), (_, sinus_rmssd, ectopics) = rhythm_measures(index), rhythm_measures(sinus)
        label = first_true(repeated="ecg" in sources, coded=sources, isolated=True)
        rows.append(
            row(
                subject,
                index.time,
                label,
                study_id=index.study_id,
                signal_rate=rate,
                is_rapid=int(rate > 110),
                rmssd_ms=rmssd,
                sinus_study_id=sinus.study_id,
                sinus_rmssd_ms=sinus_rmssd,
                sinus_ectopics=ectopics,
            )
        )
    write_labels(rows, "patients", "repeated coded isolated")


def study_09():
    rows = []
    for subject, stays in admissions().items():
        index = first(a for a in stays if a.hadm_id in coded("fibrillation"))
        if not index or not any(30 * DAY <= index.arrival - t <= 1095 * DAY for t in contacts(subject)):
            continue
        found = records(subject, ("ecg", "summary"))
        treated = first(
            a
            for a in stays[: stays.index(index)]
            if is_anticoagulated(a) or during(doses("amiodarone", "apixaban", "warfarin")[subject], a)
        )
        window = within(ecgs()[subject], index.arrival, index.end + 30 * DAY)
        ecg = first(e for e in window if is_sure(e, "fibrillation"))
        label = first_true(
            prevalent=before(found, index.arrival), pretreated=treated, confirmed=ecg, not_confirmed=window, no_ecg=True
        )
        rows.append(
            row(
                subject,
                index.arrival,
                label,
                recorded=found[0].time if found else None,
                treated_hadm_id=treated.hadm_id,
                study_id=ecg.study_id,
            )
        )
    write_labels(rows, "patients", "prevalent pretreated confirmed not_confirmed no_ecg")


def study_10():
    rows = []
    for subject, (baseline, *_) in echos("la_vol").items():
        if not admissions()[subject]:
            continue
        entry, seen = baseline.time + 30 * DAY, baseline.time
        for visit in sorted(contacts(subject) + [e.time for e in echos("time")[subject]]):
            if seen < visit <= seen + 365 * DAY:
                seen = visit
        end, died = follow_up(subject)
        exits = [(r.time, "incident") for r in records(subject)] + [
            (end + DAY, "died" if died else "censored"),
            (seen + 365 * DAY, "lapsed"),
        ]
        time, label = min(exits, key=lambda e: e[0])
        if time > entry:
            rows.append(
                row(
                    subject,
                    entry,
                    label,
                    measurement_id=baseline.measurement_id,
                    la_vol=baseline.la_vol,
                    exit=time,
                    days=(time - entry) / DAY,
                )
            )
    large = [r for r in rows if r["la_vol"] >= 60]
    write_labels(
        rows,
        "patients",
        "incident died censored lapsed",
        rate_with_large_atrium=36525 * sum(r["label"] == "incident" for r in large) / sum(r["days"] for r in large),
    )
