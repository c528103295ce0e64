"""The ten studies that put a patient's events in order."""

from collections import namedtuple

import text
from outputs import answer, write
from readers import (
    DAY,
    HOUR,
    admission_at,
    admissions,
    age,
    between,
    chest_reports,
    clinic_days,
    coded,
    day_end,
    death_date,
    doses,
    ecgs,
    echos,
    elapsed,
    follow_up_end,
    has_medication_record,
    having,
    hospital_time,
    labs,
    latest_result,
    lvefs,
    patient_summaries,
    patients,
    reports,
    resting_echos,
    stays,
    xrays,
)
from signals import film_shows_pacemaker, pacing_spikes, usable_leads

Event = namedtuple("Event", "time source id record")
DRUGS = ("furosemide", "heparin", "vancomycin")


def order(event):
    return event[:3]


def events(source, records, field="time"):
    return sorted((Event(getattr(r, field), source, r.id, r) for r in records), key=order)


def tests(subject):
    return events("ecg", ecgs()[subject]) + events("xray", xrays()[subject]) + events("echo", echos()[subject])


def codes(subject, disease):
    return events("code", [a for a in admissions()[subject] if a.id in coded(disease)], "end")


def firsts(timeline):
    return list({e.source: e for e in sorted(timeline, key=order, reverse=True)}.values())


def run(study, headline):
    """Runs a function that gives a patient's columns and events, each with its columns, or None."""
    cohort, pairs = [], []
    for subject in patients():
        if result := study(subject):
            cohort.append({"subject_id": subject, **result[0]})
            for position, (e, columns) in enumerate(sorted(result[1], key=lambda pair: order(pair[0])), 1):
                pairs.append(
                    {
                        "subject_id": subject,
                        "source": e.source,
                        "source_id": str(e.id),
                        "time": e.time,
                        "position": position,
                        **columns,
                    }
                )
    write("pairs", pairs)
    answer(patients=len(cohort), events=len(pairs), **{f"mean_{headline}": write("cohort", cohort)[headline].mean()})


def study_01():
    def patient(subject):
        index = next((a for a in admissions()[subject] if not a.elective), None)
        if not index or index.died or age(subject, index.arrival) < 65:
            return None
        dated = events("summary", patient_summaries(subject), "charttime") + events("clinic", clinic_days()[subject])
        found = (
            tests(subject)
            + events("arrival", admissions()[subject], "arrival")
            + events("departure", admissions()[subject], "end")
            + [e._replace(time=day_end(e.time)) for e in dated]
        )
        found = sorted(between(found, index.arrival - 90 * DAY, index.end + 90 * DAY), key=order)
        rows = []
        for i, e in enumerate(found):
            other = next((p.time for p in reversed(found[:i]) if p.source != e.source), None)
            during = admission_at(subject, e.time)
            rows.append((e, {"hadm_id": during and during.id, "hours_since_other": elapsed(other, e.time, HOUR)}))
        return {"sources": len({e.source for e in found}), "hadm_id": index.id}, rows

    run(patient, "sources")


def study_02():
    def known(e):
        return e.time + 4 * HOUR if e.source == "echo" else getattr(e.record, "known", e.time)

    def patient(subject):
        options = [(s, a) for a in admissions()[subject] for s in stays()[a.id]]
        if not options:
            return None
        stay, a = min(options, key=lambda pair: pair[0].time)
        results = [r for name in ("lactate", "nt_probnp", "troponin") for r in labs(name)[subject]]
        found = (
            events("lab", results)
            + events("report", reports()[subject])
            + events("ecg", ecgs()[subject])
            + events("echo", resting_echos(subject))
            + events("dose", doses(subject, *DRUGS))
        )
        found = sorted(
            between(found, a.arrival, min(stay.time + DAY, stay.end)), key=lambda e: (known(e), e.source, e.id)
        )
        rows = [
            (e, {"known": known(e), "known_position": i, "pending": sum(p.time < e.time < known(p) for p in found)})
            for i, e in enumerate(found, 1)
        ]
        return {
            "stay_id": stay.id,
            "doses_with_pending": sum(e.source == "dose" and row["pending"] > 0 for e, row in rows),
        }, rows

    run(patient, "doses_with_pending")


def study_03():
    def patient(subject):
        affirming = [s for s in patient_summaries(subject) if text.fact(s, text.heart_failure)]
        found = (
            codes(subject, "heart_failure")
            + events("lab", [r for r in labs("nt_probnp")[subject] if r.value >= 1800], "known")
            + events("echo", [e for e in lvefs(subject) if round(e.lvef, 6) < 40])
            + events("xray", [x for x in xrays()[subject] if x.edema == x.cardiomegaly == "present"])
            + events("ecg", [e for e in ecgs()[subject] if e.left_block])
            + [
                Event(filed, "summary", note_id, s)
                for s in affirming
                for note_id, filed, words in s.notes
                if text.heart_failure(words)
            ]
        )
        if not found:
            return None
        confirmed = min(
            (e.time for e in found if len({p.source for p in between(found, e.time - 30 * DAY, e.time)}) >= 3),
            default=None,
        )
        return {"sources": len(firsts(found)), "confirmed": confirmed}, [(e, {}) for e in firsts(found)]

    run(patient, "sources")


def study_04():
    def patient(subject):
        fibrillation, sinus = (
            [e for e in ecgs()[subject] if e.rhythm == rhythm and not e.hedged] for rhythm in ("fibrillation", "sinus")
        )
        if not fibrillation:
            return None
        onset = events("onset", fibrillation)[0]
        treated = [s for s in patient_summaries(subject) if {"apixaban", "warfarin"} & set(text.medications(s))]
        recognised = (
            codes(subject, "fibrillation")
            + events("dose", doses(subject, "apixaban", "warfarin"))
            + events("summary", treated)
        )
        if any(e.time <= onset.time for e in recognised):
            return None
        found = recognised + events("echo", having(echos()[subject], "atrium")) + events("sinus", sinus)
        found = firsts(e for e in found if onset.time < e.time <= onset.time + 365 * DAY)
        if restored := next((e.time for e in found if e.source == "sinus"), None):
            found += events("recurrence", [e for e in fibrillation if restored < e.time <= onset.time + 365 * DAY])[:1]
        started = min((e.time for e in found if e.source in ("dose", "summary")), default=None)
        return {"days_to_anticoagulant": elapsed(onset.time, started, DAY)}, [(e, {}) for e in [onset, *found]]

    run(patient, "days_to_anticoagulant")


def study_05():
    def patient(subject):
        if len(admissions()[subject]) < 2:
            return None
        found = (
            events("admission", admissions()[subject], "arrival")
            + events("lab", labs("nt_probnp")[subject])
            + [e for e in tests(subject) if e.source != "echo" or e.record.lvef]
        )
        episodes, rows, closes = [], [], None
        for e in sorted(found, key=order):
            if e.source == "admission" and (closes is None or e.time > closes):
                episodes.append(set())
                closes = e.time
            joins = closes is not None and e.time <= closes
            if joins:
                episodes[-1].add(e.source)
                closes = max(closes, e.record.end + 30 * DAY if e.source == "admission" else e.time + 14 * DAY)
            rows.append((e, {"episode": len(episodes) if joins else None}))
        return {"episodes": len(episodes), "full_episodes": sum(len(sources) >= 4 for sources in episodes)}, rows

    run(patient, "episodes")


def study_06():
    def patient(subject):
        index = next((a for a in admissions()[subject][1:] if not a.elective), None)
        if not index or index.end <= index.arrival + 4 * HOUR:
            return None
        now = index.arrival + 4 * HOUR

        def visible(records):
            return [r for r in between(records, now - 365 * DAY, now) if r.known <= now]

        result = latest_result(visible(labs("creatinine")[subject]))
        limited = [s for s in visible(patient_summaries(subject)) if text.fact(s, text.code_status, now)]
        rows = [(e, {"value": result.value}) for e in events("lab", [result] if result else [])]
        rows += [
            (e, {"value": e.record.lvef})
            for e in events("echo", between(lvefs(subject), now - 365 * DAY, now - DAY))[-1:]
        ]
        rows += [
            (e, {"finding": text.finding(e.record, "effusion", now)})
            for e in events("report", visible(chest_reports(subject)))[-1:]
        ]
        rows += [(e, {"finding": text.fact(e.record, text.code_status, now)}) for e in events("summary", limited)[-1:]]
        return {"sources": len(rows), "snapshot": now}, rows

    run(patient, "sources")


def study_07():
    def patient(subject):
        opens = next((e.time for e in lvefs(subject) if round(e.lvef, 6) < 50), None)
        if not opens or not admissions()[subject]:
            return None
        closes = min(opens + 730 * DAY, day_end(follow_up_end(subject)))
        if closes <= opens:
            return None
        contacts = (
            tests(subject)
            + events("lab", labs("creatinine")[subject])
            + events("admission", admissions()[subject], "arrival")
            + events("clinic", clinic_days()[subject])
        )
        seen, rows = opens, []
        for e in sorted((e for e in contacts if e.time <= closes), key=order):
            if e.time - seen > 90 * DAY:
                rows.append((e, {"lapse_start": seen, "lapse_days": (e.time - seen) / DAY}))
            seen = max(
                seen, e.record.end if e.source == "admission" else day_end(e.time) if e.source == "clinic" else e.time
            )
        lost = closes - seen > 90 * DAY
        return {
            "days_lapsed": sum(row["lapse_days"] for _, row in rows) + lost * elapsed(seen, closes, DAY),
            "closes": closes,
            "is_lost": int(lost),
        }, rows

    run(patient, "days_lapsed")


def setting(subject, time):
    if any(s.time <= time <= s.end for a in admissions()[subject] for s in stays()[a.id]):
        return "icu"
    return "ward" if admission_at(subject, time) else "outside"


def study_08():
    def patient(subject):
        if not admissions()[subject] or not death_date(subject):
            return None
        death = next((a.end for a in admissions()[subject] if a.died), day_end(death_date(subject)))
        start = death - 180 * DAY
        care = between(
            tests(subject) + events("lab", labs("creatinine")[subject]) + events("dose", doses(subject, *DRUGS)),
            start,
            death,
        )
        limit = events(
            "summary",
            [
                s
                for s in between(patient_summaries(subject), start, death)
                if text.fact(s, text.code_status) in ("dnr", "comfort")
            ],
        )[:1]
        found = [*{e.source: e for e in care}.values(), *limit]
        columns = {
            "hospital_days": hospital_time(subject, start, death),
            "death": death,
            "events_after_limit": sum(e.time > s.time for s in limit for e in care),
        }
        return columns, [(e, {"setting": setting(subject, e.time)}) for e in found]

    run(patient, "hospital_days")


def study_09():
    def patient(subject):
        triggers = [
            x
            for x in xrays()[subject]
            if x.edema == "present" and (a := admission_at(subject, x.time)) and has_medication_record(a)
        ]
        if not triggers:
            return None
        steps = [
            (events("dose", doses(subject, "furosemide")), DAY),
            (events("lab", [r for r in labs("potassium")[subject] if not r.hemolysed]), 36 * HOUR),
            (events("echo", lvefs(subject)), 30 * DAY),
        ]
        rows, attempts, completed, moment = [], 0, 0, None
        for trigger in events("xray", triggers):
            if moment and trigger.time <= moment:
                continue
            attempts, moment = attempts + 1, trigger.time
            rows.append((trigger, {"attempt": attempts}))
            for candidates, limit in steps:
                step = next(
                    (e for e in candidates if e.time > moment and getattr(e.record, "known", e.time) <= moment + limit),
                    None,
                )
                if step is None:
                    moment += limit
                    break
                moment = getattr(step.record, "known", step.time)
                rows.append((step, {"attempt": attempts}))
            else:
                completed += 1
        return {"completed": completed, "attempts": attempts}, rows

    run(patient, "completed")


def study_10():
    def shows(e):
        if e.source == "code":
            return e.id in coded("pacemaker")
        return len(pacing_spikes(usable_leads(e.record))) > 0 if e.source == "ecg" else film_shows_pacemaker(e.record)

    def patient(subject):
        if not codes(subject, "pacemaker") and not any(e.rhythm == "paced" for e in ecgs()[subject]):
            return None
        found = (
            events("code", admissions()[subject], "end")
            + events("ecg", ecgs()[subject])
            + events("xray", having(xrays()[subject], "frontal"))
        )
        rows, evidence, uncoded = [], [], 0
        for e in sorted(found, key=order):
            if shown := shows(e):
                evidence.append(e)
            elif e.source == "code" and evidence:
                uncoded += 1
            rows.append((e, {"shows": int(shown), "sources_so_far": len({p.source for p in evidence})}))
        return {"uncoded_admissions": uncoded, "first_evidence": evidence[0].time if evidence else None}, rows

    run(patient, "uncoded_admissions")
