"""The ten studies of the qtc-first-dose family."""

import pandas as pd
from readers import (
    DAY,
    HOUR,
    QT_DRUGS,
    age,
    choose,
    count,
    doses,
    ecgs,
    endings,
    first,
    fit_for_qt,
    known_code,
    known_lab,
    labs,
    last,
    lvefs,
    nearest,
    orders,
    pairs,
    sex,
    unpaced,
    write,
)
from signals import measure_record, measured
from text import report_status, summaries, takes


def with_qtc(formula="fridericia"):
    return unpaced().assign(qtc=unpaced()[f"qtc_{formula}_ms"]).dropna(subset="qtc")


def first_of_admission(given):
    return given.dropna(subset="hadm_id").drop_duplicates("hadm_id")


def not_dosed(rows, given, window):
    return rows[count(rows, given, -window, 0, ends="left") == 0]


def before_ecg(rows, tracings, days):
    return last(rows, tracings, -days * DAY, 0, ends="left")


def after_ecgs(rows, tracings, hours):
    return pairs(rows, tracings, 0, (rows.time + hours * HOUR).clip(upper=rows.end), ends="right")


def runs(given, by, gap):
    run = (~(given.groupby(by).time.diff() <= gap)).groupby([given[column] for column in by]).cumsum()
    times = given.assign(run=run).groupby([*by, "run"]).time
    return given.assign(doses=times.transform("size"), last_dose_time=times.transform("max"))[times.cumcount() == 0]


def attach(rows, columns=("qtc",), **tracings):
    for name, ecg in tracings.items():
        rows = rows.join(
            ecg[["study_id", "time", *columns]].rename(columns={"time": "ecg_time"}).add_prefix(f"{name}_")
        )
    return rows.assign(qtc_change=rows.after_qtc - rows.before_qtc) if "qtc" in columns else rows


def finish(rows, mean="qtc_change"):
    both = rows.before_study_id.notna() & rows.after_study_id.notna()
    answer = {
        "index_doses": len(rows),
        "patients": rows.subject_id.nunique(),
        "with_both_ecgs": both.sum(),
        f"mean_{mean}": rows[mean].mean(),
    }
    write(answer, cohort=rows.assign(dose_time=rows.time)[["emar_id", "hadm_id", "drug", "dose_time"]], pairs=rows)


def study_01():
    given, tracings = doses(QT_DRUGS), with_qtc().query("not warned")
    rows = not_dosed(first_of_admission(given), given, 30 * DAY)
    after = after_ecgs(rows, tracings, 72)
    rows = attach(rows, before=before_ecg(rows, tracings, 7), after=choose(rows, after[after.distance >= HOUR]))
    finish(
        rows.assign(
            potassium=known_lab(rows, "potassium", 48 * HOUR), magnesium=known_lab(rows, "magnesium", 48 * HOUR)
        )
    )


def study_02():
    given, tracings = doses(QT_DRUGS), with_qtc("bazett")
    rows = runs(given, ["subject_id", "drug"], 36 * HOUR).dropna(subset="hadm_id")
    later = pairs(rows, given, 0, None, ends="right")
    other = choose(rows, later[later.drug != later.row.map(rows.drug)])
    rows["watch_end"] = pd.concat([rows.last_dose_time + DAY, other.time, rows.end], axis=1).min(axis=1)
    watched = pairs(rows, tracings, 0, rows.watch_end, ends="right")
    rows["watched_ecgs"] = watched.groupby("row").size().reindex(rows.index, fill_value=0)
    after = choose(rows, watched.sort_values("qtc", key=lambda qtc: -qtc.round(6), kind="stable"))
    finish(attach(rows, before=before_ecg(rows, not_dosed(tracings, given, 72 * HOUR), 365), after=after))


def study_03():
    given, tracings = doses(QT_DRUGS), with_qtc()
    active = pairs(given, given, -48 * HOUR, 0, ends="left")
    continued = active.row[active.drug == active.row.map(given.drug)]
    rows = first_of_admission(given[given.index.isin(active.row) & ~given.index.isin(continued)])
    rows["partner"] = choose(rows, active.sort_values(["time", "drug"], ascending=[False, True])).drug
    tracings["drugs"] = count(tracings, given, -48 * HOUR, 0, ends="left", distinct="drug")
    rows = attach(
        rows,
        ["qtc", "drugs"],
        before=before_ecg(rows, tracings.query("drugs <= 1"), 365),
        after=choose(rows, after_ecgs(rows, tracings, 96)),
    )
    finish(
        rows.assign(
            furosemide_doses=count(rows, doses(["furosemide"]), -48 * HOUR, 0),
            potassium=known_lab(rows, "potassium", DAY),
        )
    )


def study_04():
    given, tracings, notes = doses(["amiodarone"]), with_qtc(), summaries()
    rows = not_dosed(first_of_admission(given), given, 90 * DAY)
    previous = last(rows, endings()[endings().hadm_id.isin(notes.index)], None, 0, ends="left", at="arrival")
    rows = rows[previous.hadm_id.map(takes(notes, ["amiodarone"])).ne(True)]
    after = nearest(rows.assign(target=rows.time + DAY), tracings, rows.time, rows.end, ends="right", at="target")
    rows = attach(rows, ["qtc", "rhythm"], before=before_ecg(rows, tracings, 30), after=after)
    finish(rows.assign(lvef=last(rows, lvefs(), -365 * DAY, 0).lvef))


def study_05():
    rows, tracings = first_of_admission(doses(QT_DRUGS)), with_qtc("bazett")
    before, later = before_ecg(rows, tracings, 30), after_ecgs(rows, tracings, 96)
    long = later[(later.qtc.round(6) >= 500) | ((later.qtc - later.row.map(before.qtc)).round(6) >= 30)]
    rows = attach(rows, before=before, after=choose(rows, pd.concat([long, later[::-1]])))
    troponins = pairs(rows, labs("troponin t"), -72 * HOUR, 0).query("available <= anchor and value >= 0.1")
    points = [
        (1, age(rows) >= 68),
        (1, sex(rows) == "F"),
        (1, count(rows, doses(["furosemide"]), -DAY, 0) > 0),
        (2, known_lab(rows, "potassium", 48 * HOUR, haemolysed=True) <= 3.5),
        (2, rows.before_qtc.round(6) >= 450),
        (2, rows.index.isin(troponins.row)),
        (3, last(rows, lvefs(), -365 * DAY, 0).lvef < 40),
    ]
    finish(rows.assign(score=sum(weight * holds for weight, holds in points)), "score")


def study_06():
    given, tracings = doses(["azithromycin", "levofloxacin"]), with_qtc()
    rows = first_of_admission(given)
    both = pairs(rows, not_dosed(tracings, given, 7 * DAY), -365 * DAY, 0, ends="left").merge(
        after_ecgs(rows, tracings, 96), on=["row", "rhythm"]
    )
    best = choose(
        rows,
        both.assign(gap=(both.rr_ms_x - both.rr_ms_y).abs()).sort_values(
            ["gap", "order_x", "order_y"], ascending=[True, False, True]
        ),
    )
    before, after = (
        tracings.set_index("study_id", drop=False).reindex(best[f"study_id_{side}"]).set_axis(rows.index)
        for side in "xy"
    )
    report = report_status(rows, "consolidation", 72 * HOUR)
    finish(
        attach(rows, before=before, after=after).assign(
            note_id=report.note_id, consolidation=report.status.fillna("no_report")
        )
    )


def study_07():
    rows = first_of_admission(doses(QT_DRUGS)).drop_duplicates("subject_id")
    started = (
        orders()[orders().systemic & ~(orders().stoptime < orders().starttime)]
        .groupby(["hadm_id", "drug"])
        .starttime.min()
    )
    rows = rows.astype({"hadm_id": int}).join(started.rename("order_time"), on=["hadm_id", "drug"])
    before = before_ecg(rows.assign(time=rows[["time", "order_time"]].min(axis=1)), fit_for_qt(), 365)
    rows = attach(
        rows,
        ["signal_qt_ms", "signal_rate"],
        before=measured(before),
        after=measured(choose(rows, after_ecgs(rows, fit_for_qt(), 96))),
    )
    finish(rows.assign(delay_hours=(rows.time - rows.order_time) / HOUR), "delay_hours")


def study_08():
    def whole(found):
        return found.loc[
            [not (measure_record(path)["paced_count"] or measure_record(path)["unusable_leads"]) for path in found.path]
        ]

    rows = not_dosed(
        first_of_admission(doses(["haloperidol", "ondansetron", "quetiapine"])), doses(QT_DRUGS), 72 * HOUR
    )
    before = choose(rows, whole(pairs(rows, ecgs(), -7 * DAY, 0, ends="left")), "last")
    after = choose(rows, whole(after_ecgs(rows, ecgs(), 72)))
    rows = attach(
        rows, ["beat_count", "ectopic_count", "longest_rr_ms"], before=measured(before), after=measured(after)
    )
    potassium = nearest(rows, labs("potassium"), -12 * HOUR, 12 * HOUR, at="after_ecg_time").value
    finish(
        rows.assign(ectopic_change=rows.after_ectopic_count - rows.before_ectopic_count, potassium=potassium),
        "ectopic_change",
    )


def study_09():
    given, tracings = doses(QT_DRUGS), with_qtc().query("block == 'none'")
    rows = runs(given, ["subject_id"], 72 * HOUR)
    rows = rows.assign(next_spell=rows.groupby("subject_id").time.shift(-1)).dropna(subset="hadm_id")
    limit = pd.concat([rows.last_dose_time + 365 * DAY, rows.next_spell], axis=1).min(axis=1)
    rows = attach(
        rows,
        before=before_ecg(rows, not_dosed(tracings, given, 72 * HOUR), 365),
        after=last(rows, tracings, 0, rows.last_dose_time + DAY, ends="right"),
        recovery=first(rows, tracings, 72 * HOUR, limit, ends="right", at="last_dose_time"),
    )
    finish(
        rows.assign(
            recovery_change=rows.recovery_qtc - rows.after_qtc, known_heart_failure=known_code(rows, "heart_failure")
        ),
        "recovery_change",
    )


def study_10():
    def complete(rows):
        before = before_ecg(rows, not_dosed(tracings, given, 72 * HOUR), 365)
        return (
            attach(rows.assign(sex=sex(rows)), before=before, after=choose(rows, after_ecgs(rows, tracings, 96)))
            .dropna(subset="qtc_change")
            .sort_values("hadm_id")
        )

    given, tracings = doses(QT_DRUGS), with_qtc()
    rows = complete(first_of_admission(given))
    controls = complete(first_of_admission(doses(["furosemide", "heparin", "metoprolol", "vancomycin"])))
    controls = controls[~controls.hadm_id.isin(given.hadm_id)]
    for row in list(rows.itertuples()):
        gap = (controls.before_qtc - row.before_qtc).abs().round(6)
        gap = gap[(gap <= 15) & (controls.sex == row.sex) & (controls.subject_id != row.subject_id)]
        if len(gap):
            rows.loc[row.Index, ["control_hadm_id", "control_change"]] = controls.loc[
                gap.idxmin(), ["hadm_id", "qtc_change"]
            ].to_list()
            controls = controls.drop(gap.idxmin())
    finish(rows.assign(excess_change=rows.qtc_change - rows.control_change), "excess_change")
