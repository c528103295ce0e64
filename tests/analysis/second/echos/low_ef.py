"""The ten studies of the low-ef family."""

import numpy as np
import pandas as pd
from images import film
from readers import (
    DAY,
    HOUR,
    NAN,
    NOTHING,
    admissions,
    age,
    answer,
    clinic,
    count_dates,
    doses,
    during,
    each_admission,
    ecgs,
    echos,
    first,
    has,
    is_coded,
    known_labs,
    last,
    patients,
    rounded,
    spaced,
    until,
    within,
    write,
    xrays,
)
from signals import beats
from text import chest_reports, findings, summary


def report(rows, features, key="study_id", penalty=0.5):
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.preprocessing import StandardScaler

    table, features = pd.DataFrame(rows), features.split()
    if "split" not in table:
        table["split"] = np.where(table.subject_id % 3 == 0, "test", "train")
    train = table.split == "train"
    values = table[features].astype(float)
    values = values.fillna(values[train].median())
    values = StandardScaler().fit(values[train]).transform(values)
    model = LogisticRegression(C=0.5 / penalty, solver="newton-cholesky", tol=1e-10).fit(
        values[train], table.outcome[train]
    )
    test = table[~train].assign(probability=model.predict_proba(values[~train])[:, 1])
    write("cohort", table.drop(columns=features))
    write("features", table[[key, *features]])
    write("predictions", test[[key, "probability"]])
    answer(
        rows=len(table),
        cases=table.outcome.sum(),
        test_rows=len(test),
        auroc=roc_auc_score(test.outcome, test.probability.round(6)),
    )


def later_echos(subject, time, days):
    return [e for e in echos()[subject] if time < e.time <= time + days * DAY]


def known_echo(subject, time, measure="lvef"):
    return last(until(echos(measure)[subject], time))


def first_with_echo(tracings, days):
    """The first ECG that has an echo within the days after it, with that echo."""
    return first((ecg, later[0]) for ecg in tracings if (later := later_echos(ecg.subject_id, ecg.time, days))) or (
        NOTHING,
        NOTHING,
    )


def row(record, time, outcome, echo=NOTHING, **columns):
    key = "note_id" if "note_id" in record._fields else "study_id"
    return {
        key: getattr(record, key),
        "subject_id": record.subject_id,
        "prediction_time": time,
        "outcome": int(outcome),
        "next_measurement_id": echo.measurement_id,
        "next_lvef": echo.lvef,
        **columns,
    }


def known_code(subject, time, disease):
    return int(is_coded([a for a in admissions()[subject] if a.end <= time], disease))


def highest(results):
    return max((r.value for r in results), default=NAN)


def study_01():
    rows = []
    for subject, tracings in ecgs().items():
        ecg, echo = first_with_echo(
            (e for e in tracings if e.rhythm != "paced" and all(k.lvef > 40 for k in until(echos()[subject], e.time))),
            30,
        )
        if ecg:
            peptide = last(known_labs("NTproBNP", subject, ecg.time, ecg.time - 365 * DAY)).value
            rows.append(
                row(
                    ecg,
                    ecg.time,
                    echo.lvef <= 40,
                    echo,
                    age=age(subject, ecg.time),
                    qrs_ms=ecg.qrs,
                    qtc_ms=ecg.qt / np.cbrt(ecg.rr / 1000),
                    has_block=int(ecg.block != "none"),
                    nt_probnp=peptide,
                    has_heart_failure=known_code(subject, ecg.time, "heart_failure"),
                )
            )
    report(rows, "age qrs_ms qtc_ms has_block nt_probnp has_heart_failure")


def study_02():
    rows = []
    for subject, tracings in ecgs().items():
        free = [e for e in tracings if not e.poor]
        for echo in echos()[subject]:
            ecg = last(e for e in free if echo.time - 180 * DAY <= e.time < echo.time)
            if ecg:
                free.remove(ecg)
                earlier = last(e for e in until(tracings, ecg.time - 30 * DAY) if has(e.qrs))
                share = np.mean(
                    [e.rhythm in ("fibrillation", "flutter") for e in within(tracings, ecg.time - 365 * DAY, ecg.time)]
                )
                rows.append(
                    row(
                        ecg,
                        ecg.time,
                        echo.lvef < 50,
                        echo,
                        heart_rate=ecg.rate,
                        qrs_change_ms=ecg.qrs - earlier.qrs,
                        qrs_t_angle=ecg.angle,
                        arrhythmia_share=share,
                        known_lvef=known_echo(subject, ecg.time).lvef,
                    )
                )
    report(rows, "heart_rate qrs_change_ms qrs_t_angle arrhythmia_share known_lvef")


def study_03():
    rows = []
    for subject, tracings in ecgs().items():
        for baseline in echos()[subject]:
            ecg = first(
                e
                for e in tracings
                if e.time - baseline.time >= 14 * DAY
                and known_echo(subject, e.time).measurement_id == baseline.measurement_id
            )
            if baseline.lvef >= 30 and ecg and (echo := first(later_echos(subject, ecg.time, 365))):
                features = {
                    "known_lvef": baseline.lvef,
                    "days_since_echo": (ecg.time - baseline.time) / DAY,
                    "qrs_ms": ecg.qrs,
                    "heart_rate": ecg.rate,
                }
                features |= {
                    "troponin": highest(known_labs("Troponin T", subject, ecg.time, baseline.time)),
                    "furosemide_days": count_dates(within(doses("furosemide")[subject], baseline.time, ecg.time)),
                }
                rows.append(
                    row(
                        ecg,
                        ecg.time,
                        rounded(baseline.lvef - echo.lvef) >= 5,
                        echo,
                        baseline_measurement_id=baseline.measurement_id,
                        **features,
                    )
                )
    report(rows, "known_lvef days_since_echo qrs_ms heart_rate troponin furosemide_days", penalty=2)


def study_04():
    rows = []
    for subject, a, _ in each_admission():
        xray = first(x for x in during(xrays()[subject], a) if has(x.view))
        if not xray:
            continue
        time = xray.time + 6 * HOUR
        later = [e.lvef for e in echos()[subject] if time < e.time <= a.end + 30 * DAY]
        if later and not within(echos()[subject], a.arrival, time):
            features = {
                "cardiomegaly": xray.chexpert_cardiomegaly,
                "edema": xray.chexpert_edema,
                "is_ap": int(xray.view == "AP"),
                "furosemide_doses": len(within(doses("furosemide")[subject], a.arrival, time)),
            }
            features |= {
                "sodium": last(known_labs("Sodium", subject, time, a.arrival)).value,
                "urea": highest(known_labs("Urea Nitrogen", subject, time, a.arrival)),
            }
            rows.append(row(xray, time, min(later) < 50, lowest_lvef=min(later), **features))
    report(rows, "cardiomegaly edema is_ap furosemide_doses sodium urea")


def study_05():
    rows = []
    for subject, tracings in ecgs().items():
        ecg, echo = first_with_echo((e for e in tracings if not has(e.hadm_id)), 365)
        if ecg:
            _, ectopic, paced = beats(ecg)
            pressure, weight = (
                last(until(clinic(name)[subject], ecg.time - DAY)).value for name in ("Blood Pressure", "Weight")
            )
            rows.append(
                row(
                    ecg,
                    ecg.time,
                    echo.lvef < 50,
                    echo,
                    unpaced_beats=(~paced).sum(),
                    ectopic_count=ectopic.sum(),
                    systolic_pressure=pressure,
                    weight_kg=weight,
                    known_lvef=known_echo(subject, ecg.time).lvef,
                )
            )
    report(rows, "unpaced_beats ectopic_count systolic_pressure weight_kg known_lvef")


def study_06():
    rows = []
    for subject, studies in xrays().items():
        xray = min(
            (x for x in studies if has(x.view) and later_echos(subject, x.frontal_time, 180)),
            key=lambda x: (x.frontal_time, x.study_id),
            default=None,
        )
        if xray:
            time = xray.frontal_time
            echo = later_echos(subject, time, 180)[0]
            ratio, _, pacemaker = film(xray)
            qrs = last(
                e for e in within(ecgs()[subject], time - 730 * DAY, time) if has(e.qrs) and e.rhythm != "paced"
            ).qrs
            rows.append(
                row(
                    xray,
                    time,
                    echo.lvef <= 40,
                    echo,
                    cardiothoracic_ratio=ratio,
                    is_ap=int(xray.view == "AP"),
                    has_pacemaker=pacemaker,
                    qrs_ms=qrs,
                    known_lvef=known_echo(subject, time).lvef,
                )
            )
    report(rows, "cardiothoracic_ratio is_ap has_pacemaker qrs_ms known_lvef", penalty=5)


def study_07():
    rows = []
    for subject, tracings in ecgs().items():
        stays = admissions()[subject]
        ecg, echo = first_with_echo(
            (e for e in tracings if not has(e.hadm_id) and any(a.end < e.time <= a.end + 365 * DAY for a in stays)), 730
        )
        if ecg:
            note = last(n for a in stays if a.end <= ecg.time and (n := summary(a.hadm_id, ecg.time)))
            rows.append(
                row(
                    ecg,
                    ecg.time,
                    echo.lvef < 50,
                    echo,
                    summary_note_id=note.note_id,
                    has_heart_failure=note.heart_failure,
                    nyha_class=note.nyha,
                    quoted_lvef=note.lvef,
                    pack_years=note.pack_years,
                    qtc_ms=ecg.qt / np.sqrt(ecg.rr / 1000),
                )
            )
    report(rows, "has_heart_failure nyha_class quoted_lvef pack_years qtc_ms")


def study_08():
    rows = []
    for subject, stays in admissions().items():
        arrivals, candidates = {a.hadm_id: a.arrival for a in stays}, []
        for a in stays:
            ecg = first(during(ecgs()[subject], a))
            if (
                ecg
                and not a.elective
                and a.end > ecg.time + 2 * HOUR
                and not known_echo(subject, ecg.time + 2 * HOUR).lvef < 50
            ):
                candidates.append(ecg)
        for ecg in spaced(candidates, 365 * DAY):
            time, arrival = ecg.time + 2 * HOUR, arrivals[ecg.hadm_id]
            lowest = min((e.lvef for e in later_echos(subject, time, 365)), default=NAN)
            died = patients()[subject].dod <= time.normalize() + 365 * DAY
            if died or has(lowest):
                features = {
                    "age": age(subject, time),
                    "qrs_ms": ecg.qrs,
                    "heart_rate": ecg.rate,
                    "troponin": highest(known_labs("Troponin T", subject, time, arrival)),
                }
                features |= {
                    "potassium": last(
                        r for r in known_labs("Potassium", subject, time, arrival) if not r.hemolysed
                    ).value,
                    "has_coronary_disease": known_code(subject, time, "coronary"),
                }
                rows.append(row(ecg, time, died or lowest < 50, lowest_lvef=lowest, **features))
    report(rows, "age qrs_ms heart_rate troponin potassium has_coronary_disease")


def study_09():
    rows = []
    for subject, notes in chest_reports().items():
        for note in spaced([n for n in notes if later_echos(subject, n.time, 90)], 180 * DAY):
            echo = later_echos(subject, note.time, 90)[0]
            scores = {
                name: {"present": 1, "uncertain": 0.5}.get(status, 0) for name, status in findings(note.text).items()
            }
            dyssynchrony = any(e.rhythm == "paced" or e.block == "left" for e in until(ecgs()[subject], note.time))
            rows.append(
                row(
                    note,
                    note.time,
                    echo.lvef <= 40,
                    echo,
                    has_dyssynchrony=int(dyssynchrony),
                    lvef_nadir=min((e.lvef for e in until(echos()[subject], note.time)), default=NAN),
                    **scores,
                )
            )
    report(rows, "cardiomegaly edema effusion has_dyssynchrony lvef_nadir", key="note_id")


def study_10():
    rows = []
    for subject, studies in xrays().items():
        for xray in studies:
            time, score = xray.time + 6 * HOUR, (xray.chexpert_cardiomegaly + xray.negbio_cardiomegaly) / 2
            later = later_echos(subject, time, 730)
            qrs = last(e for e in within(ecgs()[subject], time - 90 * DAY, time) if has(e.qrs)).qrs
            if later and has(score) and has(qrs):
                sizes = {
                    name: getattr(known_echo(subject, time, name), name)
                    for name in ("lvedd", "la_dimen", "mitral_regurg")
                }
                rows.append(
                    row(
                        xray,
                        time,
                        all(e.lvef < 50 for e in later),
                        later[0],
                        split="train" if xray.split == "train" else "test",
                        cardiomegaly=score,
                        qrs_ms=qrs,
                        **sizes,
                    )
                )
                break
    report(rows, "cardiomegaly qrs_ms lvedd la_dimen mitral_regurg")
