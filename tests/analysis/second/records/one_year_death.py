"""The ten studies that predict death within a year."""

import text
from models import Chart, predict
from readers import (
    DAY,
    HOUR,
    admission_at,
    admissions,
    age,
    between,
    chest_reports,
    death_date,
    deaths_known_until,
    ecgs,
    follow_up_end,
    having,
    lvefs,
    stays,
    summaries,
    urine,
    xrays,
)
from signals import beat_counts


def run(candidates, penalty, needs_full_year=False):
    """Uses each patient's first candidate: a chart, the time from which the year runs, ids and features."""
    rows = []
    for subject in [subject for subject, found in admissions().items() if found]:
        index = next(candidates(subject), None)
        if index is None:
            continue
        chart, start, ids, features = index
        last_day, death = start.normalize() + 365 * DAY, death_date(subject)
        outcome = death is not None and death <= last_day
        settled = deaths_known_until(subject) >= last_day or (outcome and not needs_full_year)
        dead = (death and death < chart.now.normalize()) or any(
            a.died and a.end <= chart.now for a in admissions()[subject]
        )
        if settled and not dead and features:
            rows.append(
                (
                    {
                        "subject_id": subject,
                        "prediction_time": chart.now,
                        "outcome": int(outcome),
                        "follow_up_end": follow_up_end(subject).date(),
                        **ids,
                    },
                    features,
                )
            )
    predict(rows, "subject_id", penalty)


def study_01():
    def candidates(subject):
        emergencies = [a for a in admissions()[subject] if not a.elective and not a.observation]
        for a in emergencies:
            if (
                not a.died
                and a.discharge_location != "HOSPICE"
                and any(48 * HOUR <= a.arrival - b.end <= 365 * DAY for b in emergencies)
            ):
                c = Chart(subject, a.end)
                yield (
                    c,
                    a.end,
                    {"hadm_id": a.id},
                    c.age()
                    | c.hospital_use()
                    | c.diseases()
                    | c.weights()
                    | c.results(a.arrival, "urea", "hemoglobin"),
                )

    run(candidates, 1)


def study_02():
    def candidates(subject):
        for a in admissions()[subject]:
            c = Chart(subject, a.end + 30 * DAY)
            kidney = c.kidney(a.arrival, a.end)
            if not a.died and kidney.pop("kidney_injury"):
                features = (
                    c.age()
                    | kidney
                    | c.results(a.arrival, "creatinine", "bicarbonate")
                    | c.highest_potassium(a.arrival)
                    | c.diseases()
                )
                yield c, a.end, {"hadm_id": a.id}, None if admission_at(subject, c.now) else features

    run(candidates, 2.5)


def study_03():
    def candidates(subject):
        for e in lvefs(subject):
            if round(e.lvef, 6) < 50:
                c = Chart(subject, e.time)
                features = {
                    "lvef": e.lvef,
                    "tapse": e.tapse,
                    "tr_gradient": e.tr_gradient,
                    "qrs_ms": c.unpaced(c.ago(365), "qrs"),
                }
                yield c, e.time, {"measurement_id": e.id}, features | c.results(c.ago(90), "creatinine", "nt_probnp")

    run(candidates, 2)


def study_04():
    def candidates(subject):
        for e in lvefs(subject):
            c = Chart(subject, e.time)
            if earlier := between(lvefs(subject), c.ago(1095), c.ago(90)):
                features = {
                    "lvef": e.lvef,
                    "lvef_change": e.lvef - earlier[-1].lvef,
                    "heart_rate": c.unpaced(c.ago(365), "rate"),
                }
                yield (
                    c,
                    e.time,
                    {"measurement_id": e.id, "earlier_measurement_id": earlier[-1].id},
                    features | c.treatment(c.latest_summary()) | c.hospital_use(),
                )

    run(candidates, 2.5)


def study_05():
    def candidates(subject):
        for e in ecgs()[subject]:
            if e.rhythm in ("fibrillation", "flutter") and not e.hedged and not e.warning:
                c = Chart(subject, e.time + DAY)
                yield c, e.time, {"study_id": e.id}, {"heart_rate": e.rate} | c.echo("lvef") | c.diseases()

    run(candidates, 2.5)


def study_06():
    def candidates(subject):
        for x in having(xrays()[subject], "edema"):
            a = admission_at(subject, x.time)
            if a and not a.elective and x.time <= a.arrival + DAY:
                c = Chart(subject, x.time + 48 * HOUR)
                yield (
                    c,
                    x.time,
                    {"study_id": x.id},
                    c.age()
                    | c.films(c.ago(365))
                    | c.fibrillation()
                    | c.results(a.arrival, "lactate", "troponin", "urea"),
                )

    run(candidates, 0.5)


def study_07():
    def candidates(subject):
        for e in ecgs()[subject]:
            if age(subject, e.time) >= 75:
                c = Chart(subject, e.time)
                beats = dict(zip(("beat_count", "ectopic_count", "paced_count"), beat_counts(e), strict=True))
                yield (
                    c,
                    e.time,
                    {"study_id": e.id},
                    c.age() | beats | c.echo("lvef") | c.results(c.ago(365), "hemoglobin"),
                )

    run(candidates, 1, needs_full_year=True)


def study_08():
    def candidates(subject):
        moments = [(max(filed, r.known), r) for r in chest_reports(subject) for _, filed, _ in r.notes]
        for now, r in sorted(moments, key=lambda pair: (pair[0], pair[1].id)):
            if any(text.finding(r, name, now) == "present" for name in ("effusion", "edema")):
                c = Chart(subject, now)
                yield (
                    c,
                    r.time,
                    {"note_id": r.id},
                    c.reported(c.ago(365), "consolidation", "cardiomegaly")
                    | c.hospital_use()
                    | c.results(c.ago(30), "urea", "sodium"),
                )

    run(candidates, 1)


def study_09():
    def candidates(subject):
        for a in admissions()[subject]:
            c, summary = Chart(subject, a.end + 7 * DAY), summaries().get(a.id)
            if not a.died and text.fact(summary, text.heart_failure, c.now):
                yield (
                    c,
                    a.end,
                    {"hadm_id": a.id},
                    c.facts(summary, text.nyha_class, text.limits_care) | c.treatment(summary) | c.best_lvef(summary),
                )

    run(candidates, 0.5)


def study_10():
    def candidates(subject):
        for a in admissions()[subject]:
            if stays()[a.id] and not a.died:
                c = Chart(subject, a.end + 14 * DAY)
                volumes = [u.volume for u in c.final_icu_day(a, urine())]
                features = c.support(a) | {"last_day_urine": sum(volumes) if volumes else None} | c.films(a.arrival)
                yield (
                    c,
                    a.end,
                    {"hadm_id": a.id},
                    features | c.facts(c.latest_summary(), text.limits_care, text.lives_alone),
                )

    run(candidates, 2)
