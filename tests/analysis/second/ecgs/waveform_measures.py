"""The ten studies of the waveform-measures family."""

import numpy as np
import pandas as pd
from readers import (
    DAY,
    HOUR,
    QT_DRUGS,
    clinic,
    clinic_value,
    count,
    doses,
    ecgs,
    echos,
    endings,
    first,
    fit_for_qt,
    has_emar,
    in_icu,
    is_ventilated,
    known_code,
    known_lab,
    labs,
    last,
    lvefs,
    nearest,
    pairs,
    sex,
    thin,
    unpaced,
    vasopressor_dose,
    write,
)
from signals import measured
from text import film_status, summaries, takes


def finish(rows, cohort, labels, mean, counted):
    rows = rows.rename(columns={"study_id": "ecg_study_id"})
    answer = {
        "ecgs": len(rows),
        "patients": rows.subject_id.nunique(),
        f"mean_{mean}": rows[mean].mean(),
        "ecgs_counted": counted.sum(),
    }
    write(answer, cohort=rows[["ecg_study_id", *cohort.split()]], labels=rows[["ecg_study_id", *labels.split()]])


def over(values, limit):
    return (values.round(6) > limit).astype(float).where(values.notna())


def study_01():
    echo = echos()[known_code(echos(), "hypertension")].dropna(
        subset=["lvedd", "septal_thickness", "inferolateral_thickness"]
    )
    rows = nearest(echo, unpaced().query("block == 'none'"), -30 * DAY, 30 * DAY)
    rows["measurement_id"] = echo.measurement_id
    rows["bsa_m2"] = np.sqrt(clinic_value(echo, "height") * clinic_value(echo, "weight") / 3600)
    rows["mass_index"] = (
        0.832 * ((echo.lvedd + echo.septal_thickness + echo.inferolateral_thickness) ** 3 - echo.lvedd**3) + 0.6
    ) / rows.bsa_m2
    rows = measured(rows.dropna(subset="study_id").drop_duplicates("subject_id"))
    male = sex(rows) == "M"
    rows["cornell_excess_mv"] = rows.cornell_mv - np.where(male, 2.8, 2)
    rows = rows.assign(
        meets_sokolow=over(rows.sokolow_mv, 3.5),
        meets_cornell=over(rows.cornell_excess_mv, 0),
        echo_hypertrophy=over(rows.mass_index, np.where(male, 115, 95)),
    )
    finish(
        rows,
        "measurement_id bsa_m2",
        "sokolow_mv meets_sokolow cornell_excess_mv meets_cornell mass_index echo_hypertrophy",
        "sokolow_mv",
        rows.echo_hypertrophy == 1,
    )


def study_02():
    film = nearest(unpaced(), film_status("effusion").query("status in ['present', 'absent']"), -DAY, DAY)
    rows = measured(
        unpaced()
        .assign(xray_study_id=film.study_id, effusion=film.status)
        .dropna(subset="effusion")
        .drop_duplicates("subject_id")
    )
    rows = rows.assign(
        known_copd=known_code(rows, "copd"),
        bmi=clinic_value(rows, "bmi"),
        has_low_voltage=over(-rows.limb_voltage_mv, -0.5),
    )
    rows["damping"] = np.select(
        [rows.effusion == "present", rows.known_copd, rows.bmi.round(6) >= 30],
        ["effusion", "copd", "obesity"],
        "unexplained",
    )
    finish(
        rows,
        "xray_study_id effusion known_copd bmi",
        "limb_voltage_mv has_low_voltage damping",
        "limb_voltage_mv",
        rows.damping == "effusion",
    )


def study_03():
    given = doses(QT_DRUGS)
    starts = given.drop_duplicates(["subject_id", "drug", "time"])
    starts = starts[~(starts.groupby(["subject_id", "drug"]).time.diff() <= 72 * HOUR)]
    found = pairs(starts, fit_for_qt(), 0, 72 * HOUR, ends="right")
    rows = found[found.hadm_id == found.row.map(starts.hadm_id)].drop_duplicates("row")
    rows = rows.assign(drug=rows.row.map(starts.drug), course_start=rows.anchor).sort_values(
        ["course_start", "drug"], ascending=[False, True]
    )
    rows = measured(rows.drop_duplicates("study_id"))
    taken = pairs(rows, given, rows.course_start, 0, ends="left")
    rows["doses_taken"] = taken[taken.drug == taken.row.map(rows.drug)].groupby("row").size()
    for analyte in ("potassium", "magnesium"):
        rows[analyte] = known_lab(rows, analyte, 48 * HOUR)
    rows["signal_qtc_ms"] = rows.signal_qt_ms * np.cbrt(rows.signal_rate / 60)
    rows = rows.assign(
        is_prolonged=over(rows.signal_qtc_ms, 470), needs_repletion=(rows.potassium < 4) | (rows.magnesium < 2)
    )
    finish(
        rows,
        "drug course_start doses_taken potassium magnesium",
        "signal_qt_ms signal_rate signal_qtc_ms is_prolonged needs_repletion",
        "signal_qt_ms",
        rows.needs_repletion,
    )


def study_04():
    rows = measured(
        thin(ecgs()[known_code(ecgs(), "heart_failure")].query("rhythm in ['sinus', 'paced']"), "subject_id", 180 * DAY)
    )
    rows = rows.join(last(rows, lvefs(), -365 * DAY, 0)[["measurement_id", "lvef"]]).assign(
        potassium=known_lab(rows, "potassium", 7 * DAY)
    )
    has_ectopy = rows.ectopic_count > 0
    rows["ectopy"] = np.select(
        [~has_ectopy, has_ectopy.groupby(rows.subject_id).cumsum() > 1], ["free", "recurrent"], "first"
    )
    finish(
        rows,
        "measurement_id lvef potassium",
        "ectopic_count beat_count ectopy",
        "ectopic_count",
        rows.ectopy == "recurrent",
    )


def study_05():
    rows = ecgs()[ecgs().hadm_id.isna() | has_emar(ecgs())].query("rhythm == 'fibrillation' and not hedged")
    rows = measured(thin(rows, "subject_id", 7 * DAY))
    notes = summaries()
    rows["summary_hadm_id"] = last(rows, endings()[endings().hadm_id.isin(notes.index)], -730 * DAY, 0).hadm_id.where(
        rows.hadm_id.isna()
    )
    dosed = count(rows, doses(["metoprolol", "amiodarone"]), -DAY, 0) > 0
    treated = np.where(
        rows.hadm_id.notna(),
        dosed,
        rows.summary_hadm_id.map(takes(notes, ["metoprolol", "carvedilol", "amiodarone"])).eq(True),
    )
    rows["treatment"] = np.select(
        [treated, rows.hadm_id.isna() & rows.summary_hadm_id.isna()], ["treated", "unknown"], "untreated"
    )
    rows = rows.assign(is_rapid=over(rows.signal_rate, 110), has_pause=over(rows.longest_rr_ms, 2000))
    finish(
        rows,
        "hadm_id summary_hadm_id",
        "signal_rate is_rapid longest_rr_ms has_pause treatment",
        "signal_rate",
        rows.treatment == "treated",
    )


def study_06():
    echo = lvefs()
    series = (echo.lvef >= 50).groupby(echo.subject_id).cumsum()
    echo["low_since"] = echo.time.where(echo.lvef < 50).groupby([echo.subject_id, series]).transform("min")
    rows = measured(
        ecgs()
        .join(last(ecgs(), echo, -365 * DAY, 0)[["measurement_id", "lvef", "low_since"]])
        .query("qrs_ms >= 120 and lvef < 50")
    )
    rows = rows.assign(
        known_pacemaker=known_code(rows, "pacemaker"),
        conduction=rows.block.replace("none", "other").mask(rows.paced_count > 0, "paced"),
    )
    finish(
        rows,
        "measurement_id lvef low_since known_pacemaker",
        "paced_count beat_count signal_rate conduction",
        "paced_count",
        rows.conduction == "left",
    )


def study_07():
    known = labs("troponin t").query("value >= 0.05").groupby("subject_id").available.min()
    rows = measured(ecgs().join(known.rename("injury_known"), on="subject_id").query("time >= injury_known"))
    rows["quality"] = np.select(
        [rows.arms_reversed == 1, rows.unusable_leads > 0, rows.warned], ["reversed", "lead_off", "warned"], "adequate"
    )
    rows["comparison_study_id"] = last(
        rows, rows.query("quality == 'adequate' and paced_count == 0"), None, 0, ends="left"
    ).study_id
    finish(
        rows,
        "injury_known",
        "unusable_leads arms_reversed paced_count quality comparison_study_id",
        "unusable_leads",
        rows.quality == "adequate",
    )


def study_08():
    rows = ecgs().dropna(subset="hadm_id").drop_duplicates("hadm_id").query("rhythm == 'sinus' and block == 'none'")
    rows = rows[rows.time - rows.arrival <= 6 * HOUR]
    found = pairs(rows, labs("troponin t"), 0, DAY, at="arrival")
    series = (
        found[found.time <= found.row.map(rows.end)]
        .groupby("row")
        .agg(draws=("time", "nunique"), peak_troponin=("value", "max"), lowest=("value", "min"))
    )
    rows = measured(rows.join(series).query("draws >= 2"))
    rows["injury"] = np.select(
        [rows.peak_troponin <= 0.01, (rows.peak_troponin / rows.lowest).round(6) > 1.2], ["normal", "acute"], "chronic"
    )
    rows["heparin_time"] = first(
        rows, doses(["heparin"]).dropna(subset="hadm_id").drop_duplicates("hadm_id"), 0, 48 * HOUR, at="arrival"
    ).pipe(lambda dose: dose.time.where(dose.hadm_id == rows.hadm_id))
    rows = rows.assign(has_elevation=over(rows.st_elevation_mv, 0.1), has_depression=over(rows.st_depression_mv, 0.1))
    finish(
        rows,
        "hadm_id peak_troponin heparin_time",
        "st_elevation_mv has_elevation st_depression_mv has_depression injury",
        "st_elevation_mv",
        rows.injury == "acute",
    )


def study_09():
    rows = measured(thin(in_icu(ecgs().query("rhythm == 'sinus' and not hedged")), "stay_id", 6 * HOUR))
    rows = rows.assign(
        is_ventilated=is_ventilated(rows),
        vasopressor_dose=vasopressor_dose(rows),
        lactate=known_lab(rows, "lactate", DAY),
        has_low_variability=over(-rows.rr_sd_ms, -20),
    )
    rows["circulation"] = ((rows.vasopressor_dose > 0).astype(int) + (rows.lactate > 2)).map(
        {0: "stable", 1: "strained", 2: "shock"}
    )
    finish(
        rows,
        "is_ventilated vasopressor_dose lactate",
        "rr_sd_ms rmssd_ms has_low_variability circulation",
        "rr_sd_ms",
        rows.circulation == "stable",
    )


def study_10():
    eligible = unpaced().query("hadm_id.isna() and block == 'none'")
    rows = eligible.drop_duplicates("subject_id", keep="last")
    baseline = first(rows, eligible, None, -365 * DAY)
    pressure = pd.merge(clinic("systolic"), clinic("diastolic"), "outer", on=["subject_id", "time"])
    pressure["raised"] = (pressure.value_x.round(6) >= 140) | (pressure.value_y.round(6) >= 90)
    visits = pairs(rows, pressure, baseline.time.dt.normalize(), 0)
    visits["sustained"] = visits.time.where(visits.raised & visits.groupby("row").raised.shift(fill_value=False))
    course = visits.groupby("row").agg(
        visits=("time", "size"), raised_visits=("raised", "sum"), sustained_from=("sustained", "min")
    )
    rows = measured(rows.join(course).query("visits >= 2"))
    baseline = measured(baseline.loc[rows.index])
    rows = rows.assign(
        baseline_study_id=baseline.study_id,
        baseline_cornell_mv=baseline.cornell_mv,
        cornell_change_mv=rows.cornell_mv - baseline.cornell_mv,
    )
    rows["pressure"] = np.select(
        [rows.sustained_from.notna(), rows.raised_visits > 0], ["sustained", "intermittent"], "controlled"
    )
    rows = rows.assign(
        has_risen=over(rows.cornell_change_mv, 0.3), sustained_from=rows.sustained_from.dt.strftime("%Y-%m-%d")
    )
    finish(
        rows,
        "baseline_study_id raised_visits sustained_from",
        "cornell_mv baseline_cornell_mv cornell_change_mv has_risen pressure",
        "cornell_mv",
        rows.pressure == "sustained",
    )
