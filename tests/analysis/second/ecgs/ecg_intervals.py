"""The ten studies of the ecg-intervals family."""

import numpy as np
import pandas as pd
from readers import (
    DAY,
    HOUR,
    QT_DRUGS,
    age,
    choose,
    coded,
    count,
    doses,
    ecgs,
    endings,
    has_emar,
    in_icu,
    labelled_xrays,
    labs,
    lvefs,
    nearest,
    pairs,
    sex,
    thin,
    unpaced,
    with_admission,
    write,
)
from signals import measured


def finish(cohort, group, measures):
    cohort = cohort.assign(group=group)
    values = (
        cohort.melt("group", measures, var_name="measure", value_name="amount").groupby(["group", "measure"]).amount
    )
    summary = values.agg(
        n="count", mean="mean", median="median", q1=lambda x: x.quantile(0.25), q3=lambda x: x.quantile(0.75)
    )
    answer = {
        "ecgs": len(cohort),
        "patients": cohort.subject_id.nunique(),
        f"median_{measures[0]}": cohort[measures[0]].median(),
    }
    write(answer, cohort=cohort[["study_id", "group", *measures]], summary=summary.reset_index())


def bands(values, limits, names):
    return pd.cut(values.round(6), [-np.inf, *limits, np.inf], right=False, labels=names).astype(str)


def study_01():
    cohort = ecgs().dropna(subset="hadm_id").drop_duplicates("hadm_id").query("rhythm != 'paced'")
    finish(
        cohort,
        sex(cohort) + bands(age(cohort), [70], ["_under_70", "_70_plus"]),
        ["qtc_fridericia_ms", "pr_ms", "qrs_ms", "heart_rate"],
    )


def study_02():
    cohort = thin(in_icu(ecgs().query("not warned")), "stay_id", 12 * HOUR)
    finish(cohort, cohort.rhythm, ["qtc_bazett_ms", "qt_ms", "heart_rate"])


def study_03():
    cohort = ecgs()[ecgs().hadm_id.isna() & (count(ecgs(), endings(), -14 * DAY, 0) == 0)].drop_duplicates(
        "subject_id", keep="last"
    )
    finish(
        cohort,
        bands(age(cohort), [60, 75], ["under_60", "60_to_74", "75_plus"]),
        ["qrs_axis", "p_axis", "t_axis", "p_ms"],
    )


def study_04():
    cohort = (
        unpaced()
        .assign(potassium=nearest(unpaced(), labs("potassium"), -4 * HOUR, 2 * HOUR).value)
        .dropna(subset="potassium")
    )
    finish(
        cohort, bands(cohort.potassium, [3.7, 4.8], ["low", "normal", "high"]), ["qrs_ms", "pr_ms", "qtc_fridericia_ms"]
    )


def study_05():
    cohort = ecgs()[has_emar(ecgs())].query("rhythm == 'sinus' and block == 'none'")
    drugs = count(cohort, doses(QT_DRUGS), -DAY, 0, ends="left", distinct="drug")
    finish(cohort, bands(drugs, [1, 2], ["no_drug", "one_drug", "several_drugs"]), ["qtc_fridericia_ms", "heart_rate"])


def study_06():
    cohort = unpaced()[count(unpaced(), endings(), -730 * DAY, 0, ends="left") > 0].drop_duplicates("subject_id")
    known = count(cohort, coded("heart_failure"), -730 * DAY, 0, ends="left") > 0
    finish(cohort, np.where(known, "heart_failure", "no_heart_failure"), ["qrs_ms", "qtc_bazett_ms", "qrs_axis"])


def study_07():
    cohort = (
        nearest(lvefs(), unpaced(), -7 * DAY, 7 * DAY)
        .assign(lvef=lvefs().lvef)
        .dropna(subset="study_id")
        .drop_duplicates("subject_id")
    )
    cohort = cohort[age(cohort) >= 40]
    finish(
        cohort,
        bands(cohort.lvef, [40, 50], ["reduced", "mildly_reduced", "preserved"]),
        ["qrs_ms", "qtc_fridericia_ms", "pr_ms"],
    )


def study_08():
    found = pairs(ecgs(), with_admission(labelled_xrays()), -DAY, 0)
    film = choose(ecgs(), found[found.hadm_id == found.row.map(ecgs().hadm_id)], "last")
    cohort = ecgs()[film.study_id.notna()].drop_duplicates("hadm_id")
    finish(
        cohort,
        film.Edema.map({1: "present", 0: "absent", -1: "uncertain"}).fillna("unmentioned"),
        ["heart_rate", "qrs_ms", "qtc_bazett_ms"],
    )


def study_09():
    cohort = measured(ecgs().query("elective").drop_duplicates("subject_id")).query(
        "paced_count == 0 and unusable_leads == 0"
    )
    finish(cohort, sex(cohort), ["sokolow_mv", "cornell_mv"])


def study_10():
    cohort = measured(in_icu(ecgs()).drop_duplicates("subject_id").query("rhythm in ['sinus', 'fibrillation']"))
    finish(cohort, cohort.rhythm, ["signal_rate", "longest_rr_ms"])
