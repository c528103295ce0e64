"""The ten studies of the qrs-survival family."""

import numpy as np
import pandas as pd
from readers import (
    DAY,
    HOUR,
    admissions,
    age,
    arrivals,
    choose,
    clinic,
    coded,
    count,
    doses,
    ecgs,
    echos,
    endings,
    first,
    known_code,
    known_lab,
    labelled_xrays,
    labs,
    last,
    lvefs,
    nearest,
    pairs,
    patients,
    sex,
    unpaced,
    with_admission,
    write,
)
from signals import measured
from text import comfort_only, ever_smoked, heart_failure_affirmed, summaries, takes


def usable():
    return unpaced().query("not warned").dropna(subset="qrs_ms")


def day(rows, times):
    return (times.dt.normalize() - rows.time.dt.normalize()).dt.days


def followed(rows, limit):
    known_until = day(rows, rows.subject_id.map(admissions().groupby("subject_id").end.last())) + 365
    died = day(rows, rows.subject_id.map(patients().dod))
    days = np.fmin(known_until, died).clip(upper=limit)
    return rows.assign(days=days, death=(died == days).astype(int), age=age(rows), time_zero=rows.time)[
        known_until.notna() & (days > 0)
    ]


def cox(table, variables, scale=10, ties="efron", start=None, stop="days"):
    from statsmodels.duration.hazard_regression import PHReg

    table = table.dropna(subset=variables)
    entry = table[start].to_numpy(float) + 0.5 if start else None
    fit = PHReg(
        table[stop].to_numpy(float), table[variables].to_numpy(float), table.death.to_numpy(), entry=entry, ties=ties
    ).fit()
    return {"log_hazard_ratio": fit.params[0] * scale, "standard_error": fit.bse[0] * scale}


def survival(table, limit, weight=1):
    """The Kaplan-Meier estimate on each day from 0 to the limit."""
    table = table.assign(mass=weight, lost=weight * table.death)
    daily = table.groupby("days")[["mass", "lost"]].sum()
    return (
        (1 - daily.lost / daily.mass[::-1].cumsum()[::-1]).cumprod().reindex(range(limit + 1), method="ffill").fillna(1)
    )


def finish(cohort, answer, table=None):
    table = cohort if table is None else table
    write({"patients": len(cohort), "deaths": table.death.sum(), **answer}, cohort=cohort, table=table)


def study_01():
    rows = followed(usable().drop_duplicates("subject_id"), 1825)
    rows["entry_day"] = day(rows, rows.subject_id.map(admissions().groupby("subject_id").arrival.first())).clip(lower=0)
    rows = rows.query("days > entry_day")
    rows = rows.assign(
        male=sex(rows) == "M",
        heart_failure=known_code(rows, "heart_failure"),
        high_creatinine=known_lab(rows, "creatinine", 365 * DAY) >= 1.3,
    )
    finish(rows, cox(rows, ["qrs_ms", "age", "male", "heart_failure", "high_creatinine"], start="entry_day"))


def study_02():
    rows = followed(usable().drop_duplicates("subject_id"), 1825)
    days = rows.loc[rows.index.repeat(rows.days), ["subject_id", "time", "age", "days", "death"]].reset_index(drop=True)
    days["day"] = days.groupby("subject_id").cumcount() + 1
    days["time"] = days.time.dt.normalize() + days.day * DAY
    tracings = usable().assign(date=usable().time.dt.normalize())[["subject_id", "time", "date", "qrs_ms"]]
    days = pd.merge_asof(
        days.sort_values("time"), tracings, on="time", by="subject_id", allow_exact_matches=False
    ).sort_values(["subject_id", "day"])
    days["heart_failure"] = days.subject_id.map(coded("heart_failure").groupby("subject_id").time.min()) < days.time
    days = days[days.time - days.date <= 365 * DAY].assign(death=days.death * (days.day == days.days))
    state = days[["subject_id", "qrs_ms", "heart_failure"]]
    run = ((state != state.shift()).any(axis=1) | (days.day.diff() != 1)).cumsum()
    table = days.groupby(run).agg(
        **{name: (name, "last") for name in [*state, "age", "death"]},
        start_day=("day", "first"),
        stop_day=("day", "last"),
    )
    table = table.assign(start_day=table.start_day - 1, period=table.groupby("subject_id").cumcount() + 1)
    finish(
        rows,
        {"periods": len(table), **cox(table, ["qrs_ms", "heart_failure", "age"], start="start_day", stop="stop_day")},
        table,
    )


def study_03():
    moments = pd.concat([ecgs(), lvefs()], ignore_index=True)[["subject_id", "time"]].sort_values("time")
    moments = moments.join(last(moments, ecgs(), -365 * DAY, 0)[["study_id", "rhythm", "block"]]).assign(
        lvef=last(moments, lvefs(), -365 * DAY, 0).lvef
    )
    rows = followed(moments.dropna().query("lvef < 50 and rhythm != 'paced'").drop_duplicates("subject_id"), 1095)
    paced = day(rows, first(rows, ecgs().query("rhythm == 'paced'"), rows.time.dt.normalize() + DAY).time)
    rows = rows.assign(
        left_block=rows.block == "left", death=rows.death.mask(paced < rows.days, 0), days=np.fmin(rows.days, paced)
    )
    curves = {
        "survival_with": survival(rows[rows.left_block], 540)[540],
        "survival_without": survival(rows[~rows.left_block], 540)[540],
    }
    finish(rows, curves | cox(rows, ["left_block", "lvef", "age"], scale=1))


def study_04():
    def incidence(table):
        free = survival(table.assign(death=table.outcome != "censored"), 730)
        events = table.days[(table.outcome == "heart_failure") & (table.days <= 730)]
        return sum(free.get(time - 1, 1) / (table.days >= time).sum() for time in events)

    rows = usable().drop_duplicates("subject_id")
    rows = with_admission(rows.assign(time=rows.time + 30 * DAY))
    known = (
        known_code(rows, "heart_failure")
        | (count(rows, lvefs().query("lvef < 40"), None, 0) > 0)
        | heart_failure_affirmed(rows)
    )
    rows = followed(rows[rows.hadm_id.isna() & ~known], 1095)
    failures = coded("heart_failure")
    onset = day(rows, first(rows, failures.assign(time=failures.arrival), 0, None, ends="right").time)
    rows = rows.assign(
        outcome=np.select([onset <= rows.days, rows.death == 1], ["heart_failure", "died"], "censored"),
        days=np.fmin(rows.days, onset),
    )
    finish(
        rows,
        {
            "events": (rows.outcome == "heart_failure").sum(),
            "incidence_long": incidence(rows.query("qrs_ms >= 100")),
            "incidence_short": incidence(rows.query("qrs_ms < 100")),
        },
    )


def study_05():
    notes = summaries()
    rows = (
        endings()
        .query("hospital_expire_flag == 0")
        .merge(
            usable().drop_duplicates("hadm_id", keep="last").dropna(subset="hadm_id")[["hadm_id", "study_id", "qrs_ms"]]
        )
    )
    rows = rows[rows.hadm_id.isin(notes.index)].drop_duplicates("subject_id")
    notes = notes.loc[rows.hadm_id]
    rows = followed(rows[rows.hadm_id.map(notes.map(comfort_only)).ne(True)], 730)
    rows = rows.assign(
        wide=rows.qrs_ms >= 120,
        beta_blocker=rows.hadm_id.map(takes(notes, ["metoprolol", "carvedilol"])),
        ever_smoked=rows.hadm_id.map(notes.map(ever_smoked)),
    )
    finish(rows, cox(rows, ["wide", "age", "beta_blocker", "ever_smoked"], scale=1, ties="breslow"))


def study_06():
    rows = ecgs()[count(ecgs(), arrivals().query("not elective"), -12 * HOUR, 0) > 0].drop_duplicates("subject_id")
    rows = measured(followed(rows, 1095)).query("paced_count == 0 and unusable_leads == 0")
    rows = rows.assign(
        dominant_beats=rows.beat_count - rows.ectopic_count,
        potassium=nearest(rows, labs("potassium"), -6 * HOUR, 6 * HOUR).value,
    )
    finish(
        rows,
        {"with_ectopy": (rows.ectopic_count > 0).sum(), **cox(rows, ["qrs_ms", "age", "dominant_beats", "potassium"])},
    )


def study_07():
    rows = followed(usable().drop_duplicates("subject_id"), 1095).sort_values("subject_id")
    rows = rows.assign(low_lvef=last(rows, lvefs(), -730 * DAY, 0).lvef < 50, sex=sex(rows))
    pool, members = rows, []
    for case in rows.query("death == 1").sort_values(["days", "subject_id"]).itertuples():
        gap = (pool.age - case.age).abs()
        gap = gap[
            (gap <= 5)
            & (pool.sex == case.sex)
            & (pool.low_lvef == case.low_lvef)
            & (pool.days - pool.death >= case.days)
        ]
        if len(gap):
            members += [
                (case.subject_id, rows.subject_id[index], rows.time[index].normalize() + case.days * DAY)
                for index in (case.Index, gap.idxmin())
            ]
            pool = pool.drop(gap.idxmin())
    table = pd.DataFrame(members, columns=["case_subject_id", "subject_id", "time"])
    ecg = last(table, usable(), None, 0, ends="left")
    table = table.assign(study_id=ecg.study_id, block=ecg.block != "none")
    cases, controls = table.block.to_numpy().reshape(-1, 2).T
    case_only, control_only = (cases & ~controls).sum(), (controls & ~cases).sum()
    write(
        {
            "pairs": len(cases),
            "case_only": case_only,
            "control_only": control_only,
            "log_odds_ratio": np.log(case_only / control_only),
        },
        cohort=rows,
        table=table,
    )


def study_08():
    rows = usable()
    rows = rows[
        (count(rows, doses(["amiodarone"]), -72 * HOUR, 0) == 0)
        & ~(nearest(rows, labs("potassium"), -12 * HOUR, 12 * HOUR).value > 5)
    ]
    earlier = last(rows, rows, -1095 * DAY, -90 * DAY)
    rows = rows.assign(
        earlier_study_id=earlier.study_id, earlier_qrs_ms=earlier.qrs_ms, change_ms=rows.qrs_ms - earlier.qrs_ms
    )
    rows = followed(rows.dropna(subset="change_ms").drop_duplicates("subject_id"), 1095)
    finish(rows, cox(rows, ["change_ms", "earlier_qrs_ms", "age"]))


def study_09():
    import statsmodels.api as sm

    rows = endings()
    following = rows.groupby("subject_id").shift(-1)
    returned, died = day(rows, following.arrival), day(rows, rows.subject_id.map(patients().dod))
    rows["days"] = np.fmin(np.fmin(returned, died), 365)
    rows["event"] = (died == rows.days) | ((returned == rows.days) & following.elective.eq(False))
    rows = rows[(rows.hospital_expire_flag == 0) & ~(following.arrival - rows.end <= DAY) & (rows.days >= 1)]
    film = choose(rows, pairs(rows, labelled_xrays().query("Cardiomegaly >= 0"), -730 * DAY, 0), "last")
    rows = rows.assign(
        qrs_ms=last(rows, usable(), -730 * DAY, 0).qrs_ms, age=age(rows), cardiomegaly=film.Cardiomegaly == 1
    ).dropna(subset="qrs_ms")
    model = sm.GLM(
        rows.event.astype(float),
        sm.add_constant(rows[["qrs_ms", "age", "cardiomegaly"]].astype(float)),
        sm.families.Poisson(),
        exposure=rows.days,
    )
    fit = model.fit(tol=1e-12, cov_type="cluster", cov_kwds={"groups": rows.subject_id.to_numpy()})
    cohort = rows.groupby("subject_id").size().reset_index(name="spells")
    write(
        {
            "patients": len(cohort),
            "events": rows.event.sum(),
            "days_at_risk": int(rows.days.sum()),
            "log_rate_ratio": 10 * fit.params.qrs_ms,
            "standard_error": 10 * fit.bse.qrs_ms,
        },
        cohort=cohort,
        table=rows,
    )


def study_10():
    import statsmodels.api as sm

    rows = (
        echos()
        .assign(qrs_ms=last(echos(), usable(), -365 * DAY, 0).qrs_ms)
        .dropna(subset=["septal_thickness", "lvedd", "qrs_ms"])
    )
    rows = followed(rows.drop_duplicates("subject_id"), 730)
    rows["systolic"] = (
        pairs(rows.assign(time=rows.time.dt.normalize()), clinic("systolic"), -730 * DAY, -DAY)
        .groupby("row")
        .value.mean()
    )
    complete = rows.dropna(subset="systolic")
    exposed = complete.qrs_ms >= 110
    propensity = (
        sm.Logit(exposed.astype(float), sm.add_constant(complete[["age", "septal_thickness", "lvedd", "systolic"]]))
        .fit(disp=False)
        .predict()
    )
    rows["weight"] = pd.Series(1 / np.where(exposed, propensity, 1 - propensity), complete.index)
    groups = {"prolonged": complete[exposed], "normal": complete[~exposed]}
    finish(rows, {f"mean_days_{name}": survival(group, 729, rows.weight).sum() for name, group in groups.items()})
