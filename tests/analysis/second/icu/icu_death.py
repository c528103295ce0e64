"""The ten studies that predict the death of ICU patients."""

import re
from datetime import timedelta
from itertools import groupby
from statistics import median

from courses import averaged, episodes, hours, peak_dose, spells, standing, stay_episodes, time_mean
from readers import (
    DAY,
    HOUR,
    Period,
    admissions,
    age,
    between,
    dies_within,
    doses,
    ecgs,
    field,
    first,
    frame_of,
    having,
    highest,
    is_coded,
    is_outpatient,
    known,
    labelled_xrays,
    labs,
    last,
    latest,
    latest_echo,
    lowest,
    medication_entries,
    procedures,
    radiology,
    stays,
    stays_by,
    urine,
    vasopressors,
    vitals,
    write,
)
from text import code_status, has_heart_failure, lives_alone, quoted_lvef, report_findings, summary

INSTANT = timedelta(microseconds=1)


def entry(stay, now, outcome, features, is_test=None, **columns):
    is_test = stay.subject_id % 3 == 0 if is_test is None else is_test
    return {
        "stay_id": stay.stay_id,
        "subject_id": stay.subject_id,
        "prediction_time": now,
        "split": "test" if is_test else "train",
        "outcome": outcome,
        **columns,
    }, features


def predict(entries, penalty=0.5):
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.preprocessing import StandardScaler

    cohort, features = map(frame_of, zip(*entries, strict=True))
    train = cohort.split == "train"
    filled = features.fillna(features[train].median())
    scaled = StandardScaler().fit(filled[train]).transform(filled)
    model = LogisticRegression(C=0.5 / penalty, solver="newton-cholesky", tol=1e-10).fit(
        scaled[train], cohort.outcome[train]
    )
    test = cohort[~train].assign(probability=model.predict_proba(scaled[~train])[:, 1])
    write(
        {
            "rows": len(cohort),
            "cases": cohort.outcome.sum(),
            "test_rows": len(test),
            "auroc": roc_auc_score(test.outcome, test.probability),
        },
        cohort=cohort,
        features=features.assign(stay_id=cohort.stay_id),
        predictions=test,
    )


def in_icu_at(hour):
    return [(s, s.intime + hour * HOUR) for s in stays() if s.intime + hour * HOUR < s.end]


def first_per_patient(pairs):
    chosen = {}
    for stay, now in pairs:
        chosen.setdefault(stay.subject_id, (stay, now))
    return chosen.values()


def results(analyte, stay, start, now):
    return known(labs(analyte)[stay.subject_id], start, now)


def readings(sign, stay, start, now):
    return known(vitals(sign)[stay.stay_id], start, now)


def weighted_mean(rows, now):
    periods = standing(averaged(rows), 3650 * DAY)
    return time_mean([p._replace(end=min(p.end, now)) for p in periods if p.start < now], "value")


def urine_total(stay, start, now):
    entries = known(urine()[stay.stay_id], start, now)
    return sum(r.value for r in entries) if entries else None


def ventilation_hours(stay, now):
    return hours(
        episodes(Period(p.start, min(p.end, now)) for p in procedures("invasive")[stay.stay_id] if p.start <= now)
    )


def study_01():
    def row(s, now):
        features = {
            "age": age(s, now),
            "lactate": field(latest(results("lactate", s, s.arrival, now))),
            "urea": highest(results("urea", s, s.arrival, now)),
            "potassium": field(latest([r for r in results("potassium", s, s.arrival, now) if not r.hemolysed])),
            "mean_pressure": lowest(readings("map", s, None, now)),
            "temperature": highest(readings("temperature", s, None, now)),
            "urine_ml": urine_total(s, None, now),
        }
        return entry(s, now, s.died, features)

    predict(row(s, now) for s, now in in_icu_at(24) if s.first_of_patient)


def study_02():
    def row(s, now, hour):
        creatinines = results("creatinine", s, now - 7 * DAY, now)
        features = {
            "landmark_hour": hour,
            "ventilation_hours": ventilation_hours(s, now),
            "vasopressor_peak": peak_dose(vasopressors()[s.stay_id], now - DAY, now + INSTANT),
            "creatinine_ratio": latest(creatinines).value / lowest(creatinines) if creatinines else None,
            "lactate": highest(results("lactate", s, now - DAY, now)),
            "urine_ml": urine_total(s, now - 12 * HOUR, now),
        }
        return entry(s, now, s.died and s.departure <= now + 7 * DAY, features, landmark_hour=hour)

    predict(row(s, now, hour) for hour in (12, 36, 60, 84) for s, now in in_icu_at(hour))


def study_03():
    def fourth_hour(s):
        left = 4 * HOUR
        for spell in spells(vasopressors()[s.stay_id]):
            if spell.start + left <= spell.end:
                return spell.start + left
            left -= spell.end - spell.start
        return None

    def row(s, now):
        lactates = results("lactate", s, now - DAY, now)
        newest = latest(lactates)
        features = {
            "age": age(s, now),
            "vasopressor_peak": peak_dose(vasopressors()[s.stay_id], now - 2 * HOUR, now + INSTANT),
            "lactate": field(newest),
            "lactate_change": newest.value - lactates[0].value if newest and newest.time != lactates[0].time else None,
            "mean_pressure": weighted_mean(readings("map", s, now - 6 * HOUR, now), now),
        }
        return entry(s, now, dies_within(s, now, 28), features)

    predict((row(s, now) for s in stays() if (now := fourth_hour(s)) and s.intime <= now < s.end), penalty=2)


def study_04():
    def row(s, now):
        usual = [
            r.value
            for r in between(results("creatinine", s, None, now), s.arrival - 365 * DAY, s.arrival)
            if is_outpatient(r)
        ]
        creatinine = latest(results("creatinine", s, s.arrival, now))
        drug_days = sum(
            len({d.time.date() for d in between(doses(drug)[s.subject_id], s.arrival, now)})
            for drug in ("furosemide", "heparin", "vancomycin")
        )
        features = {
            "age": age(s, now),
            "has_heart_failure": is_coded("heart_failure", s.subject_id, now),
            "earlier_admissions": sum(
                a.hadm_id != s.hadm_id and not a.observation and now - 365 * DAY <= a.departure <= now
                for a in admissions()[s.subject_id]
            ),
            "drug_days": drug_days if between(medication_entries()[s.subject_id], s.arrival, now) else None,
            "hemoglobin": lowest(results("hemoglobin", s, s.intime, now)),
            "creatinine_ratio": creatinine.value / median(usual) if creatinine and usual else None,
        }
        return entry(s, now, dies_within(s, now, 365), features)

    predict(
        (
            row(*pair)
            for pair in first_per_patient((s, s.end) for s in stays() if not (s.died and s.departure <= s.end))
        ),
        penalty=1,
    )


def study_05():
    def row(s, now):
        history = between(ecgs()[s.subject_id], end=now)
        recent = [e for e in between(history, s.intime - 7 * DAY) if not e.warning]
        if not recent:
            return None
        features = {
            "age": age(s, now),
            "is_sinus": recent[-1].rhythm == "sinus",
            "qtc_ms": max((e.qtc for e in having(recent, "qtc") if e.rhythm != "paced"), default=None),
            "has_fibrillation": any(e.rhythm == "fibrillation" for e in history)
            or is_coded("fibrillation", s.subject_id, now),
            "qt_drugs": sum(
                bool(between(doses(drug)[s.subject_id], now - 3 * DAY, now))
                for drug in ("amiodarone", "azithromycin", "haloperidol", "levofloxacin", "ondansetron", "quetiapine")
            ),
        }
        return entry(s, now, dies_within(s, now, 90), features, ecg_study_id=recent[-1].study_id)

    predict(filter(None, (row(*pair) for pair in in_icu_at(12))))


def study_06():
    def row(s, now, report):
        found = report_findings(report, now)
        features = {name: found.get(name, 0) for name in ("edema", "effusion", "consolidation")}
        features |= {
            "respiratory_rate": weighted_mean(readings("respiratory_rate", s, None, now), now),
            "ventilation_hours": ventilation_hours(s, now),
        }
        return entry(s, now, dies_within(s, now, 28), features, report_note_id=report.note_id)

    predict(
        row(s, now, report)
        for s, now in in_icu_at(12)
        if s.first_of_admission and (report := last(known(radiology("xray")[s.subject_id], now - 2 * DAY, now)))
    )


def study_07():
    def row(s):
        ventilation = stay_episodes("invasive", s)
        episode = first(
            e
            for e in ventilation
            if s.intime <= e.end + 3 * HOUR < s.end
            and not any(e.end < other.start <= e.end + 3 * HOUR for other in ventilation)
        )
        if not episode:
            return None
        now = episode.end + 3 * HOUR
        xray = last(between(labelled_xrays("chexpert")[s.subject_id], s.arrival, now - 6 * HOUR))
        features = {
            "age": age(s, now),
            "episode_hours": hours([episode]),
            "congestion": xray and xray.edema + xray.effusion,
            "lvef": field(latest_echo(s.subject_id, "lvef", now, 730), "lvef"),
            "bicarbonate": field(latest(results("bicarbonate", s, s.arrival, now))),
        }
        return entry(s, now, dies_within(s, now, 365), features, xray_study_id=field(xray, "study_id"))

    predict(filter(None, map(row, stays())), penalty=2)


def study_08():
    def ended(s, now):
        return [a for a in admissions()[s.subject_id] if a.departure <= now]

    def row(s, now):
        notes = last([notes for a in ended(s, now) if (notes := summary(a.hadm_id, now))]) or []
        status = code_status(notes)
        features = {
            "has_care_limit": status and status != "full",
            "is_living_alone": lives_alone(notes),
            "has_heart_failure": has_heart_failure(notes) or is_coded("heart_failure", s.subject_id, now),
            "lvef": field(latest_echo(s.subject_id, "lvef", now, 365), "lvef") or quoted_lvef(notes),
        }
        return entry(s, now, dies_within(s, now, 365), features, summary_note_id=field(first(notes), "note_id"))

    predict(row(*pair) for pair in first_per_patient(pair for pair in in_icu_at(6) if ended(*pair)))


def study_09():
    def row(s, now):
        rates = [next(group) for _, group in groupby(readings("heart_rate", s, None, now), lambda r: r.time)]
        runs = [
            run
            for fast, group in groupby(rates, lambda r: r.value > 100)
            if fast
            for run in episodes([Period(r.time, r.time) for r in group], 2 * HOUR)
        ]
        features = {
            "tachycardia_hours": max((hours([run]) for run in runs), default=0) if rates else None,
            "troponin": highest(results("troponin", s, s.arrival, now)),
            "qrs_ms": field(last(having(between(ecgs()[s.subject_id], end=now), "qrs")), "qrs"),
            **{name: field(latest_echo(s.subject_id, name, now, 730), name) for name in ("tapse", "tr_gradient")},
        }
        return entry(
            s, now, dies_within(s, now, 180), features, is_test=bool(re.search("Coronary|Cardiac", s.first_careunit))
        )

    predict(row(*pair) for pair in first_per_patient(in_icu_at(24)))


def study_10():
    normal = {"heart_rate": (51, 90), "systolic": (111, 219), "respiratory_rate": (12, 20), "temperature": (36.1, 38)}

    def row(s):
        now = (s.intime + HOUR).ceil("D") + 7 * HOUR
        previous = last([other for other in stays_by("subject_id")[s.subject_id] if other.intime < s.intime])
        if now >= s.end or (previous and s.intime - previous.end <= 30 * DAY):
            return None
        xray = last(between(labelled_xrays("negbio")[s.subject_id], now - 3 * DAY, now - 6 * HOUR))
        ecg = last(between(ecgs()[s.subject_id], end=now))
        features = {
            "age": age(s, now),
            "abnormal_vitals": sum(
                not low <= r.value <= high
                for sign, (low, high) in normal.items()
                if (r := latest(readings(sign, s, now - 4 * HOUR, now)))
            ),
            "lung_score": xray and xray.edema + xray.consolidation + xray.pneumonia,
            "has_abnormal_conduction": ecg and (ecg.rhythm == "paced" or ecg.block),
        }
        return entry(s, now, s.died, features, xray_study_id=field(xray, "study_id"))

    predict(filter(None, map(row, stays())))
