"""The ten studies of which kinds of data an admission has."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

import pandas as pd
import text
from outputs import answer, write
from readers import (
    DAY,
    HOUR,
    admission_episodes,
    admissions,
    age,
    all_admissions,
    belonging,
    between,
    chest_reports,
    clinic_days,
    clipped,
    coded,
    doses,
    ecgs,
    echos,
    elapsed,
    having,
    imaged_echos,
    labs,
    last_value,
    length,
    longest_run,
    lvefs,
    patient_summaries,
    patients,
    reports,
    resting_echos,
    stays,
    summaries,
    vasopressors,
    ventilation,
    xray_path,
    xrays,
)
from signals import clip_kind, pacing_spikes, usable_leads


def finish(rows, headline):
    cohort = write("cohort", [{"hadm_id": a.id, "group": group, **values} for a, group, values in rows])
    long = cohort.drop(columns="hadm_id").melt("group", var_name="measure").astype({"value": float})
    write(
        "summary", long.groupby(["group", "measure"]).value.agg(n="count", mean="mean", median="median").reset_index()
    )
    answer(
        admissions=cohort.hadm_id.nunique(),
        patients=len({a.subject_id for a, _, _ in rows}),
        **{f"mean_{headline}": cohort[headline].mean()},
    )


def first_time(events):
    return min((e.time for e in events), default=None)


def phase(a, time):
    if any(s.time <= time <= s.end for s in stays()[a.id]):
        return "icu"
    if time < a.admittime:
        return "waiting"
    return "after_icu" if any(s.end < time for s in stays()[a.id]) else "ward"


def study_01():
    rows = []
    for a in all_admissions():
        if a.elective or a.observation:
            continue
        edges = {a.arrival, a.admittime, a.end, *(t for s in stays()[a.id] for t in (s.time, s.end))}
        hours = Counter()
        for start, end in pairwise(sorted(t for t in edges if a.arrival <= t <= a.end)):
            hours[phase(a, start + (end - start) / 2)] += (end - start) / HOUR
        times = {
            name: [e.time for e in belonging(source, a)]
            for name, source in (("ecgs", ecgs()), ("xrays", xrays()), ("echos", echos()))
        }
        times["other_exams"] = [r.time for r in belonging(reports(), a) if not r.chest]
        times["potassium_draws"] = {r.time for r in belonging(labs("potassium"), a)}
        counts = {name: Counter(phase(a, t) for t in values) for name, values in times.items()}
        rows += [
            (a, group, {"hours": spent} | {name: count[group] for name, count in counts.items()})
            for group, spent in hours.items()
        ]
    finish(rows, "ecgs")


def study_02():
    rows = []
    furosemide = {subject: doses(subject, "furosemide") for subject in admissions()}
    for a in all_admissions():
        zero = first_time(belonging(furosemide, a))
        if zero is None or zero > a.arrival + 48 * HOUR:
            continue
        seen = {
            "peptide": [r.known for r in belonging(labs("nt_probnp"), a)],
            "potassium": [r.known for r in belonging(labs("potassium"), a) if not r.hemolysed],
            "ecg": [e.time for e in belonging(ecgs(), a) if not e.warning],
            "report": [r.known for r in belonging(reports(), a) if r.chest],
            "lvef": [e.time for e in between(lvefs(a.subject_id), a.arrival - 365 * DAY, a.end)],
        }
        hours = {
            f"{name}_hours": elapsed(zero, min((t for t in times if t <= a.end), default=None), HOUR)
            for name, times in seen.items()
        }
        order = sorted(h for h in hours.values() if h is not None)
        known = any(b.id in coded("heart_failure") and b.end <= zero for b in admissions()[a.subject_id])
        rows.append(
            (
                a,
                "known" if known else "not_known",
                hours
                | {
                    "items_at_dose": sum(h <= 0 for h in order),
                    "fourth_item_hours": order[3] if len(order) > 3 else None,
                },
            )
        )
    finish(rows, "items_at_dose")


def study_03():
    rows = []
    for a in all_admissions():
        results = belonging(labs("troponin"), a)
        early = between(results, a.arrival, a.arrival + 12 * HOUR)
        if a.elective or not early:
            continue
        index = min(early, key=lambda r: (r.known, r.id))
        series = [index.time]
        while following := between(results, series[-1] + 3 * HOUR, series[-1] + 12 * HOUR):
            series.append(following[0].time)
        good = [e for e in belonging(ecgs(), a) if not e.warning]
        alert = min((r.known for r in results if round(r.value, 6) >= 0.1), default=None)
        values = {
            "samples": len(series),
            "samples_with_ecg": sum(
                any(not e.warning for e in between(ecgs()[a.subject_id], t - 2 * HOUR, t + 2 * HOUR)) for t in series
            ),
            "result_hours": elapsed(a.arrival, index.known, HOUR),
            "ecg_hours": elapsed(a.arrival, first_time(good), HOUR),
            "xray_hours": elapsed(a.arrival, first_time(having(belonging(xrays(), a), "frontal")), HOUR),
            "echo_hours": alert
            and elapsed(alert, first_time(between(resting_echos(a.subject_id), alert, a.end)), HOUR),
        }
        level = round(index.value, 6)
        rows.append((a, "negative" if level <= 0.01 else "raised" if level >= 0.1 else "detected", values))
    finish(rows, "samples")


def study_04():
    rows = []
    for a in all_admissions():
        if a.id not in coded("heart_failure") or a.end - a.arrival < 48 * HOUR:
            continue
        current = {
            "creatinine": [(r.known, r.time + DAY) for r in labs("creatinine")[a.subject_id]],
            "qt": [(e.time, e.time + 2 * DAY) for e in having(ecgs()[a.subject_id], "qt")],
            "report": [(r.known, r.time + 3 * DAY) for r in chest_reports(a.subject_id)],
            "lvef": [(e.time, e.time + 180 * DAY) for e in lvefs(a.subject_id)],
        }
        current = {name: clipped(periods, a.arrival, a.end) for name, periods in current.items()}
        periods = [p for kind in current.values() for p in kind]
        pieces = pairwise(sorted({t for p in periods for t in p}))
        three = [(start, end) for start, end in pieces if sum(p[0] <= start < p[1] for p in periods) >= 3]
        shares = {f"{name}_share": length(kind, a.end - a.arrival) for name, kind in current.items()}
        rows.append(
            (
                a,
                "icu" if stays()[a.id] else "no_icu",
                shares | {"hours_with_three": length(three, HOUR), "creatinine_periods": len(current["creatinine"])},
            )
        )
    finish(rows, "hours_with_three")


def study_05():
    rows = []
    for a in all_admissions():
        imaged = between(imaged_echos()[a.subject_id], a.arrival - 180 * DAY, a.end)
        if not imaged:
            continue
        plain = [apical for is_plain, apical in map(clip_kind, imaged[-1].files) if is_plain]
        signals = [usable_leads(e) for e in belonging(ecgs(), a)]
        films = belonging(xrays(), a)
        usable = {
            "usable_clips": sum(plain),
            "usable_ecgs": sum(s.shape[1] == 12 and not len(pacing_spikes(s)) for s in signals),
            "usable_xrays": sum(
                x.edema == x.negbio_edema
                and x.effusion == x.negbio_effusion
                and not {x.edema, x.effusion} & {None, "uncertain"}
                for x in having(films, "frontal")
            ),
        }
        counts = {
            "usable_kinds": sum(n > 0 for n in usable.values()),
            "plain_clips": len(plain),
            "ecgs": len(signals),
            "xrays": len(films),
        }
        rows.append((a, "earlier_echo" if imaged[-1].time < a.arrival else "inpatient_echo", usable | counts))
    finish(rows, "usable_kinds")


def study_06():
    rows = []
    for a in all_admissions():
        visit = a.end + 96 * HOUR
        if (
            a.id not in coded("heart_failure")
            or a.died
            or any(a.end < b.arrival <= visit for b in admissions()[a.subject_id] if b is not a)
        ):
            continue
        summary = summaries().get(a.id)
        facts = {
            name: text.fact(summary, reader, visit)
            for name, reader in (
                ("quoted_lvef", text.quoted_lvef),
                ("weight_kg", text.discharge_weight),
                ("nyha_class", text.nyha_class),
            )
        }
        values = {
            "facts_stated": sum(value is not None for value in facts.values()),
            "echo_lvef": last_value(between(lvefs(a.subject_id), a.end - 365 * DAY, a.end), "lvef"),
            "pending_results": sum(
                r.known > a.end for name in ("creatinine", "potassium", "hemoglobin") for r in belonging(labs(name), a)
            ),
        }
        rows.append((a, "never" if summary is None else "filed" if summary.known <= visit else "late", facts | values))
    finish(rows, "facts_stated")


def study_07():
    rows = []
    for subject, stays_in_order in admissions().items():
        death = patients()[subject].dod
        for a, following in pairwise([*stays_in_order, None]):
            limits = {
                "readmitted": following and following.arrival,
                "died": death and death + DAY,
                "completed": a.end + 90 * DAY,
            }
            group = min((name for name in limits if limits[name]), key=limits.get)
            stop = limits[group]
            if a.died or not a.home or stop <= a.end:
                continue
            sources = {
                "ecgs": ecgs()[subject],
                "xrays": xrays()[subject],
                "lvef_echos": lvefs(subject),
                "creatinine_draws": labs("creatinine")[subject],
            }
            times = {name: [e.time for e in events if a.end < e.time < stop] for name, events in sources.items()}
            times["creatinine_draws"] = set(times["creatinine_draws"])
            values = {
                "days_at_home": elapsed(a.end, stop, DAY),
                "first_test_days": elapsed(a.end, min((t for kind in times.values() for t in kind), default=None), DAY),
                "clinic_days": len(between(clinic_days()[subject], a.end, stop - DAY)),
            }
            rows.append((a, group, values | {name: len(kind) for name, kind in times.items()}))
    finish(rows, "days_at_home")


def study_08():
    rows = []
    for a in all_admissions():
        if not a.elective and not stays()[a.id]:
            continue
        subject, start = a.subject_id, a.arrival - 730 * DAY
        times = {
            "creatinine": [r.time for r in labs("creatinine")[subject]],
            "ecg": [e.time for e in ecgs()[subject] if e.rhythm == "sinus" and not e.hedged],
            "xray": [x.time for x in having(xrays()[subject], "pa")],
            "lvef": [e.time for e in lvefs(subject)],
            "weight": [c.time + 12 * HOUR for c in having(clinic_days()[subject], "weight")],
        }
        unwell = [(b.arrival, b.end + 14 * DAY) for b in admissions()[subject]]
        latest = {
            name: max(
                (t for t in kind if start <= t <= a.arrival - 7 * DAY and not any(x <= t <= y for x, y in unwell)),
                default=None,
            )
            for name, kind in times.items()
        }
        baselines = sum(t is not None for t in latest.values())
        latest["summary"] = max(
            (s.known for s in patient_summaries(subject) if start <= s.known <= a.arrival), default=None
        )
        rows.append(
            (
                a,
                "elective" if a.elective else "unplanned_icu",
                {"baselines": baselines} | {f"{name}_days": elapsed(t, a.arrival, DAY) for name, t in latest.items()},
            )
        )
    finish(rows, "baselines")


def study_09():
    rows = []
    for a in all_admissions():
        periods = admission_episodes(ventilation(), a)
        dates = {d for start, end in periods for d in pd.date_range(start.normalize(), end)}
        dates = {d for d in dates if round(length(clipped(periods, d, d + DAY), HOUR), 6) >= 6}
        if not dates:
            continue
        films = [x for x in xrays()[a.subject_id] if x.time.normalize() in dates]
        tubes = [x for x in films if text.gives_tube_distance(Path(f"{xray_path(x)}.txt"))]
        sources = {"xray": films, "tube": tubes, "lactate": labs("lactate")[a.subject_id], "ecg": ecgs()[a.subject_id]}
        days = {f"{name}_days": dates & {e.time.normalize() for e in events} for name, events in sources.items()}
        values = {name: len(found) for name, found in days.items()} | {
            "ventilated_days": len(dates),
            "longest_run": longest_run(dates - days["xray_days"]),
        }
        rows.append((a, "vasopressor" if admission_episodes(vasopressors(), a) else "no_vasopressor", values))
    finish(rows, "ventilated_days")


def nearest(events, time, limit):
    return min(between(events, time - limit, time + limit), key=lambda e: abs(e.time - time), default=None)


def study_10():
    rows = []
    for a in all_admissions():
        films = having(belonging(xrays(), a), "frontal")
        if not films:
            continue
        free_ecgs = [e for e in having(belonging(ecgs(), a), "qt") if e.rhythm != "paced"]
        free_results = [r for r in belonging(labs("potassium"), a) if not r.hemolysed]
        sets = []
        for film in films:
            ecg, result = nearest(free_ecgs, film.time, 48 * HOUR), nearest(free_results, film.time, 6 * HOUR)
            if ecg and result:
                free_ecgs.remove(ecg)
                free_results.remove(result)
                sets.append(film.time)
        values = {
            "sets": len(sets),
            "xrays": len(films),
            "sets_with_lvef": sum(bool(between(lvefs(a.subject_id), t - 30 * DAY, t + 7 * DAY)) for t in sets),
            "last_set_hours": elapsed(a.arrival, max(sets, default=None), HOUR),
        }
        rows.append((a, "under_70" if age(a.subject_id, a.arrival) < 70 else "70_plus", values))
    finish(rows, "sets")
