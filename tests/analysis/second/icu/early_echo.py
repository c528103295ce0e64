"""The ten studies of early echocardiography."""

from collections import defaultdict
from itertools import groupby, pairwise

import numpy as np
import pandas as pd
from courses import all_episodes, has_risen, hours, peak_dose, slices, two_day_low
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
    echos,
    field,
    first,
    frame_of,
    has_medication_record,
    highest,
    is_coded,
    known,
    labelled_xrays,
    labs,
    last,
    latest,
    latest_echo,
    lowest,
    radiology,
    rounded,
    stays_by,
    vasopressors,
    vitals,
    write,
)
from text import code_status, daily_dose, has_heart_failure, report_findings, summary


def studied():
    return [a for rows in admissions().values() for a in rows if not a.elective]


def echo_time(a):
    return field(first(between(echos()[a.subject_id], a.arrival, a.departure)), "time")


def had_echo(a, time):
    return bool(between(echos()[a.subject_id], a.arrival, min(time, a.departure)))


def in_icu_by(a, time):
    return any(s.intime <= time for s in stays_by("hadm_id")[a.hadm_id])


def latest_value(analyte, a, start, now):
    return field(latest(known(labs(analyte)[a.subject_id], start, now)))


def identity(a):
    return {"hadm_id": a.hadm_id, "subject_id": a.subject_id, "age": age(a, a.arrival)}


def at_landmark(a, landmark, **columns):
    return {**identity(a), "landmark": landmark, "early_echo": had_echo(a, landmark), **columns}


def table_of(row_of):
    return frame_of(filter(None, map(row_of, studied())))


def periods(a, start, end, event, happened, **signals):
    signals["echo_done"] = [Period(time, end)] if (time := echo_time(a)) else []
    runs = [
        (state, list(parts))
        for state, parts in groupby(
            slices(start, end, **signals), lambda p: {name: bool(getattr(p, name)) for name in signals}
        )
    ]
    return [
        {
            **identity(a),
            "period": i,
            "start": parts[0].start,
            "stop": parts[-1].end,
            **state,
            event: happened and i == len(runs),
        }
        for i, (state, parts) in enumerate(runs, 1)
    ]


def regression(formula, table, family, **options):
    import statsmodels.api as sm

    return sm.GLM.from_formula(formula, table, family=getattr(sm.families, family)(), **options)


def clustered(table):
    return {"cov_type": "cluster", "cov_kwds": {"groups": table.subject_id}}


def effect(name, fit, term="early_echo"):
    return {name: fit.params[term], "standard_error": fit.bse[term]}


def cox(table, terms, time, event, ties, entry=None):
    from statsmodels.duration.hazard_regression import PHReg

    rows = table[terms].notna().all(axis=1)
    fit = PHReg(
        time[rows].to_numpy(float),
        table.loc[rows, terms].to_numpy(float),
        status=event[rows].to_numpy(int),
        entry=None if entry is None else entry[rows].to_numpy(),
        ties=ties,
    ).fit()
    return {"log_hazard_ratio": fit.params[0], "standard_error": fit.bse[0]}


def incidences(table, time, event, competing, at):
    from statsmodels.duration.survfunc import CumIncidenceRight

    def incidence(rows):
        curve = CumIncidenceRight(
            rows[time].to_numpy(float), rows.outcome.map({event: 1, competing: 2, "censored": 0}).to_numpy()
        )
        return curve.cinc[0][curve.times <= at][-1]

    return {
        "with_echo": incidence(table[table.early_echo == 1]),
        "without_echo": incidence(table[table.early_echo == 0]),
    }


def report(table, answer):
    write({"admissions": len(table), "exposed": table.early_echo.sum(), **answer}, cohort=table, table=table)


def study_01():
    rows, followed = [], defaultdict(list)
    for a in studied():
        now = a.arrival + 2 * DAY
        if (
            a.observation
            or a.departure <= now
            or any(abs(now.date() - date).days <= 90 for date in followed[a.subject_id])
        ):
            continue
        followed[a.subject_id].append(now.date())
        rows.append(
            at_landmark(
                a,
                now,
                icu=in_icu_by(a, now),
                heart_failure=is_coded("heart_failure", a.subject_id, now),
                creatinine=latest_value("creatinine", a, a.arrival, now),
                death=dies_within(a, now, 90),
            )
        )
    table = frame_of(rows)
    complete = table.dropna()
    report(
        table,
        effect(
            "log_odds_ratio",
            regression("death ~ early_echo + age + icu + heart_failure + creatinine", complete, "Binomial").fit(
                **clustered(complete)
            ),
        ),
    )


def study_02():
    cohort, rows = [], []
    for a in studied():
        end = min(a.departure, a.arrival + 14 * DAY)
        if end <= a.arrival:
            continue
        lactates = known(labs("lactate")[a.subject_id], a.arrival, end)
        high = [
            Period(since, until)
            for since, until in pairwise(sorted({end, *(r.known for r in lactates)}))
            if latest(known(lactates, None, since)).value > 2
        ]
        cohort.append({"hadm_id": a.hadm_id, "arrival": a.arrival, "echo_time": echo_time(a), "exit_time": end})
        rows += periods(
            a,
            a.arrival,
            end,
            "death",
            a.died and a.departure == end,
            high_lactate=high,
            ventilated=all_episodes("invasive", a),
        )
    cohort, table = frame_of(cohort), frame_of(rows)
    arrival = table.hadm_id.map(cohort.set_index("hadm_id").arrival)
    # PHReg counts a row as at risk at its entry time, so entry is put just after the start.
    model = cox(
        table,
        ["echo_done", "high_lactate", "ventilated", "age"],
        (table.stop - arrival) / HOUR,
        table.death,
        "efron",
        entry=(table.start - arrival) / HOUR + 1e-6,
    )
    write({"periods": len(table), "deaths": table.death.sum(), **model}, cohort=cohort, table=table)


def study_03():
    def row(a):
        zero = field(first(between(doses("furosemide")[a.subject_id], a.arrival, a.arrival + 2 * DAY)), "time")
        if not zero or had_echo(a, zero) or a.departure <= zero + 36 * HOUR:
            return None
        xray = last(between(labelled_xrays("chexpert")[a.subject_id], zero - 3 * DAY, zero))
        echo = latest_echo(a.subject_id, "lvef", zero, 730)
        return at_landmark(
            a,
            zero + 36 * HOUR,
            time_zero=zero,
            edema=field(xray, "edema") == 1,
            low_lvef=bool(echo and echo.lvef < 50),
            urea=latest_value("urea", a, a.arrival, zero),
            death=dies_within(a, zero + 36 * HOUR, 365),
        )

    table = table_of(row)
    complete = table.dropna()
    p = regression("early_echo ~ age + edema + low_lvef + urea", complete, "Binomial").fit().fittedvalues
    share = complete.early_echo.mean()
    weight = (share / p).where(complete.early_echo == 1, (1 - share) / (1 - p))
    report(
        table.assign(weight=weight),
        effect(
            "log_odds_ratio",
            regression("death ~ early_echo", complete, "Binomial", var_weights=weight).fit(cov_type="HC0"),
        ),
    )


def study_04():
    def stratum(a):
        return a.gender, is_coded("heart_failure", a.subject_id, a.arrival)

    cohort, strata, paired, rows = studied(), defaultdict(list), set(), []
    ages = {a.hadm_id: age(a, a.arrival) for a in cohort}
    for a in cohort:
        strata[stratum(a)].append(a)
    for delay, _, a in sorted(
        (time - a.arrival, a.hadm_id, a) for a in cohort if (time := echo_time(a)) and time - a.arrival <= 3 * DAY
    ):
        if a.hadm_id in paired:
            continue
        near = sorted(
            (gap, c.hadm_id, c)
            for c in strata[stratum(a)]
            if (gap := abs(ages[c.hadm_id] - ages[a.hadm_id])) <= 3
            and c.hadm_id not in paired
            and c.subject_id != a.subject_id
        )
        control = first(
            c
            for _, _, c in near
            if c.departure > c.arrival + delay
            and not had_echo(c, c.arrival + delay)
            and in_icu_by(c, c.arrival + delay) == in_icu_by(a, a.arrival + delay)
        )
        for member in (a, control) if control else ():
            now = member.arrival + delay
            paired.add(member.hadm_id)
            rows.append(
                {
                    "hadm_id": member.hadm_id,
                    "exposed_hadm_id": a.hadm_id,
                    "index_time": now,
                    "creatinine": latest_value("creatinine", member, member.arrival, now),
                    "death": dies_within(member, now, 180),
                }
            )
    table = frame_of(rows)
    exposed, controls = table.death.to_numpy().reshape(-1, 2).T
    exposed_only, control_only = (exposed > controls).sum(), (controls > exposed).sum()
    write(
        {
            "pairs": len(exposed),
            "exposed_only": exposed_only,
            "control_only": control_only,
            "log_odds_ratio": np.log(exposed_only / control_only),
        },
        cohort=frame_of({"hadm_id": a.hadm_id, "echo_time": echo_time(a)} for a in cohort),
        table=table,
    )


def study_05():
    def row(a):
        troponins = between(labs("troponin")[a.subject_id], a.arrival)
        raised = min((r.known for r in troponins if rounded(r.value) > 0.01), default=None)
        ecg = first(e for e in between(ecgs()[a.subject_id], a.arrival) if e.rhythm != "paced")
        zero = raised and ecg and max(raised, ecg.time)
        if not zero or zero > a.arrival + 3 * DAY or a.departure <= zero + DAY:
            return None
        length = (a.departure - zero - DAY) / HOUR
        outcome = (
            "censored" if length > 168 else "competing" if a.died or a.discharge_location == "HOSPICE" else "discharged"
        )
        return at_landmark(
            a,
            zero + DAY,
            time_zero=zero,
            heart_rate=ecg.heart_rate,
            peak_troponin=highest(known(troponins, None, zero + DAY)),
            hours=min(length, 168),
            outcome=outcome,
        )

    table = table_of(row)
    report(
        table,
        incidences(table, "hours", "discharged", "competing", 96)
        | cox(table, ["early_echo", "age", "heart_rate"], table.hours, table.outcome == "discharged", "efron"),
    )


def study_06():
    def row(a):
        notes = summary(a.hadm_id)
        if (
            a.departure <= a.arrival + 2 * DAY
            or a.died
            or not has_heart_failure(notes)
            or code_status(notes) == "comfort"
        ):
            return None
        following = first(b for b in admissions()[a.subject_id] if (b.admittime, b.hadm_id) > (a.admittime, a.hadm_id))
        ends = (
            [((following.arrival.date() - a.departure.date()).days, "censored" if following.elective else "readmitted")]
            if following
            else []
        )
        ends += [((a.dod.date() - a.departure.date()).days, "died")] if pd.notna(a.dod) else []
        days, outcome = min([*ends, (90, "censored")], key=lambda end: end[0])
        return at_landmark(
            a,
            a.arrival + 2 * DAY,
            dnr=code_status(notes) == "dnr",
            loop_mg=(daily_dose(notes, "furosemide") or 0) + 2 * (daily_dose(notes, "torsemide") or 0),
            days=days,
            outcome=outcome,
        )

    table = table_of(row)
    report(
        table,
        incidences(table, "days", "readmitted", "died", 90)
        | cox(table, ["early_echo", "age", "dnr", "loop_mg"], table.days, table.outcome == "readmitted", "breslow"),
    )


def study_07():
    def row(a, trial):
        zero = a.arrival + (24 * trial - 12) * HOUR
        if a.departure <= zero + DAY or between(echos()[a.subject_id], zero - 180 * DAY, zero):
            return None
        ecg = last([e for e in between(ecgs()[a.subject_id], zero - 365 * DAY, zero) if not e.warning])
        values = {analyte: latest_value(analyte, a, zero - 36 * HOUR, zero) for analyte in ("hemoglobin", "sodium")}
        return at_landmark(
            a,
            zero + DAY,
            trial=trial,
            atrial_arrhythmia=field(ecg, "rhythm") in ("fibrillation", "flutter"),
            **values,
            death=dies_within(a, zero + DAY, 60),
        )

    table = frame_of(filter(None, (row(a, trial) for a in studied() for trial in (1, 2, 3))))
    complete = table.dropna()
    fit = regression(
        "death ~ early_echo + trial + age + atrial_arrhythmia + hemoglobin + sodium", complete, "Binomial"
    ).fit(**clustered(complete))
    write(
        {"entries": len(table), "exposed_entries": table.early_echo.sum(), **effect("log_odds_ratio", fit)},
        cohort=table.groupby("hadm_id").size().reset_index(name="trials"),
        table=table,
    )


def study_08():
    from statsmodels.formula.api import ols

    def row(a):
        shock = all_episodes("vasopressor", a, "hadm_id")
        if not shock or a.departure <= shock[0].start + DAY:
            return None
        zero, units = shock[0].start, stays_by("hadm_id")[a.hadm_id]
        end = zero + 6 * DAY
        parts = slices(zero + DAY, min(end, a.departure), support=shock + all_episodes("invasive", a, "hadm_id"))
        free = hours(p for p in parts if not p.support) + (0 if a.died else max(0, (end - a.departure) / HOUR))
        peak = peak_dose([i for s in units for i in vasopressors()[s.stay_id]], zero, zero + 6 * HOUR)
        return at_landmark(
            a,
            zero + DAY,
            time_zero=zero,
            peak_dose=peak,
            lowest_map=lowest(r for s in units for r in vitals("map")[s.stay_id] if zero <= r.time < zero + 6 * HOUR),
            free_hours=free,
        )

    table = table_of(row)
    report(
        table,
        effect("difference", ols("free_hours ~ early_echo + age + peak_dose + lowest_map", table).fit(cov_type="HC3")),
    )


def study_09():
    cohort, rows = [], []
    for a in studied():
        start, end = a.arrival + DAY, min(a.departure, a.arrival + 7 * DAY)
        injury = first(
            r.time for r in between(labs("creatinine")[a.subject_id], a.arrival, end) if has_risen(r, two_day_low(r))
        )
        if (
            (injury or end) <= start
            or not has_medication_record(a)
            or is_coded("kidney_failure", a.subject_id, a.arrival)
        ):
            continue
        cohort.append({"hadm_id": a.hadm_id, "exit_time": injury or end})
        rows += periods(
            a,
            start,
            injury or end,
            "injury",
            bool(injury),
            diuretic=[Period(d.time, d.time + DAY) for d in doses("furosemide")[a.subject_id]],
        )
    table = frame_of(rows)
    days = (table.stop - table.start) / DAY
    fit = regression("injury ~ echo_done + diuretic + age", table, "Poisson", exposure=days).fit()
    write(
        {
            "injuries": table.injury.sum(),
            "days_after_echo": days[table.echo_done == 1].sum(),
            **effect("log_rate_ratio", fit, "echo_done"),
        },
        cohort=frame_of(cohort),
        table=table,
    )


def study_10():
    from statsmodels.formula.api import ols

    def row(a):
        now = a.arrival + 36 * HOUR
        note = first(known(radiology("xray")[a.subject_id], a.arrival, now))
        found = report_findings(note, now) if note and a.departure > now else {}
        if 1 not in (found.get("edema"), found.get("effusion")):
            return None
        dates = [now.date() + i * DAY for i in range(1, 91)]
        away = [(b.arrival.date(), b.departure.date()) for b in admissions()[a.subject_id]]
        home = sum(
            (pd.isna(a.dod) or date < a.dod.date()) and not any(start <= date <= end for start, end in away)
            for date in dates
        )
        return at_landmark(
            a,
            now,
            note_id=note.note_id,
            has_edema=found.get("edema") == 1,
            sodium=latest_value("sodium", a, a.arrival, now),
            home_days=home,
        )

    table = table_of(row)
    complete = table.dropna()
    report(
        table,
        effect(
            "difference", ols("home_days ~ early_echo + age + has_edema + sodium", complete).fit(**clustered(complete))
        ),
    )
