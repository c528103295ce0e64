"""Writes labevents: the scenario's results and routine draws, with related tests kept consistent."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from ..ehr.schema import Row
from .clinical_catalog import Lab
from .icu import write_chartevent
from .keyed_random import KeyedRandom
from .patient_draft import ClinicVisit, LabResult
from .row_collector import AdmissionWriter, RowCollector
from .schedule import at_hours

_SAME_TUBE = {"minerals": "chem", "liver": "chem"}
_COMMENTS = ("___", "VERIFIED.", "New reference range as of ___.")
LabLevel = Callable[[str], float]


def _labs_in_panels(collector: RowCollector, *panels: str) -> list[str]:
    return [key for key, lab in collector.catalog.labs.items() if lab.panel in panels]


def _with_derived_labs(level: LabLevel, fixed: Iterable[str], usual: dict[str, float]) -> LabLevel:
    """Wrap `level` so that tests such as hematocrit are calculated from other tests, unless they are in `fixed`."""
    formulas: dict[str, Callable[[], float]] = {
        "chloride": lambda: value("sodium") - value("bicarbonate") - value("anion_gap"),
        "hematocrit": lambda: value("hemoglobin") * 100 / value("mchc"),
        "rbc": lambda: value("hematocrit") * 10 / value("mcv"),
        "mch": lambda: value("hemoglobin") * 10 / value("rbc"),
        "pt": lambda: value("inr") * 10.9,
        "bun": lambda: level("bun") * (value("creatinine") / usual["creatinine"]) ** 0.8,
    }
    for key in fixed:
        formulas.pop(key, None)

    @functools.cache
    def value(key: str) -> float:
        return formulas[key]() if key in formulas else level(key)

    return value


def _with_noise(lab: Lab, level: float, noise_factor: float) -> float:
    return round(max(level / 2, level + lab.noise * noise_factor), lab.digits)


def _result_columns(
    key: str, lab: Lab, value: float | str | None, comment: str | None, rng: KeyedRandom, sex: str
) -> Row:
    normal = (sex == "F" and lab.normal_in_women) or lab.normal
    low, high = normal or (None, None)
    row: Row = {"itemid": lab.itemid, "valueuom": lab.unit, "ref_range_lower": low, "ref_range_upper": high}
    if not isinstance(value, int | float):
        return row | {"value": value, "comments": comment}
    if key == "troponin" and value < 0.01:
        return row | {"comments": "<0.01."}
    value = round(value, lab.digits)
    # MIMIC redacts `value` when a result was reported by phone, as every critical potassium is.
    roll = rng.fraction(key)
    scrubbed = (key.startswith("potassium") and value >= 6) or roll < 0.04
    return row | {
        "value": "___" if scrubbed else f"{value:.{lab.digits}f}",
        "valuenum": float(value),
        "flag": "abnormal" if normal and not normal[0] <= value <= normal[1] else None,
        "comments": comment or (rng.choice(f"{key} comment", _COMMENTS) if scrubbed or roll > 0.98 else None),
    }


def _specimens(collector: RowCollector, rng: KeyedRandom, time: datetime) -> Callable[[Lab], Row]:
    """Return a function that gives a lab's specimen columns. Labs from the same tube share a specimen."""

    @functools.cache
    def specimen(tube: str, category: str) -> Row:
        delay = rng.randint(tube, 4, 14) if category == "Blood Gas" else rng.randint(tube, 35, 110)
        return {
            "specimen_id": collector.patient.ids.new(),
            "charttime": time,
            "storetime": time + timedelta(minutes=delay),
        }

    return lambda lab: specimen(_SAME_TUBE.get(lab.panel or "", lab.panel) or lab.fluid + lab.category, lab.category)


def _routine_draws(writer: AdmissionWriter) -> dict[datetime, list[str]]:
    """Return the keys of the labs that the background draws at each time."""
    collector, stay, rng = writer.collector, writer.stay, writer.stay.rng
    special = [key for key in stay.problem.labs if collector.catalog.labs[key].panel is None]
    panels = [panel for key in stay.problem.labs if (panel := collector.catalog.labs[key].panel)]
    optional = [panel for panel in ("liver", "urinalysis") if rng.chance(panel, 0.6)]
    first = stay.arrival + timedelta(minutes=rng.randint("first draw", 20, 55))
    draws = {first: [*_labs_in_panels(collector, "chem", "minerals", "cbc", "coag", *optional, *panels), *special]}
    for morning in at_hours(first + timedelta(hours=5), stay.end - timedelta(hours=3), (4, 15)):
        time = morning + timedelta(minutes=rng.randint(morning, 0, 170))
        due = ["chem", "minerals", "cbc"] if morning.hour == 4 else ["chem", "minerals"] if stay.icu_at(time) else []
        if morning.hour == 4:
            due += [panel for panel in ("coag", *panels) if panel != "gas" and rng.chance(f"{panel} {morning}", 0.4)]
            due += ["urine_lytes"] if rng.chance(f"urine {morning}", 0.06) else []
        draws[time] = _labs_in_panels(collector, *due)
    return draws


def write_labs(writer: AdmissionWriter) -> None:
    collector, stay = writer.collector, writer.stay
    labs = collector.catalog.labs
    planted: dict[datetime, dict[str, LabResult]] = defaultdict(dict)
    for result in stay.results:
        planted[result.time][result.lab] = result
    # Drop routine labs drawn close to the scenario's own, since they would give its question a second answer.
    draws = {
        time: [
            key
            for key in keys
            if not any(
                abs(result.time - time) < timedelta(minutes=90)
                and labs[result.lab].panel == labs[key].panel is not None
                for result in stay.results
                if not result.alone
            )
        ]
        for time, keys in _routine_draws(writer).items()
    }
    for time, results in planted.items():
        panels = [panel for key, result in results.items() if not result.alone and (panel := labs[key].panel)]
        draws[time] = [*draws.get(time, ()), *_labs_in_panels(collector, *panels), *results]
    series = functools.cache(lambda key: collector.profile.series(stay, key, labs[key].settles))

    for time in sorted(draws):
        rng, results = stay.rng.child("draw", time), planted.get(time, {})

        def level(
            key: str, time: datetime = time, rng: KeyedRandom = rng, results: dict[str, LabResult] = results
        ) -> float:
            if key in results and isinstance(value := results[key].value, int | float):
                return value
            source = labs[key].same_as or key
            noise_scale = 0.3 if stay.points.get(source) else 1
            return _with_noise(labs[key], series(source).at(time), noise_scale * rng.uniform(f"{key} noise", -1, 1))

        value = _with_derived_labs(
            level, [key for key, points in stay.points.items() if points], collector.profile.usual
        )
        specimen = _specimens(collector, rng, time)
        attached = all(result.attached for result in results.values()) and (results or rng.chance("attached", 0.95))
        reported = {specimen(labs[key])["specimen_id"]: r.reported for key, r in results.items() if r.reported}
        common = {
            "hadm_id": writer.hadm_id_at(time) if attached else None,
            "priority": "STAT" if time < stay.start or stay.icu_at(time) or time.hour > 7 else "ROUTINE",
        }
        rows = []
        for key in dict.fromkeys(draws[time]):
            if key not in results and stay.skipped(key, time):
                continue
            lab, drawn = labs[key], results.get(key) or LabResult(key, time, value(key))
            row = _result_columns(key, lab, drawn.value, drawn.comment, rng, collector.patient.sex)
            row |= specimen(lab) | common
            row["storetime"] = reported.get(row["specimen_id"], row["storetime"])
            rows.append((key, writer.add("labevents", **row)))
            if lab.flowsheet and "valuenum" in row and "labevents" not in stay.omitted:
                write_chartevent(
                    writer, lab.flowsheet[0], time, row["valuenum"], unit=lab.unit, stored=row["storetime"]
                )
        if rows:
            writer.order(max(stay.arrival, time - timedelta(minutes=rng.randint("order", 10, 50))), "Lab", None)
            if "labevents" not in stay.omitted:
                writer.draws.append((time, rows))


def write_clinic_labs(collector: RowCollector, visit: ClinicVisit) -> None:
    labs, usual = collector.catalog.labs, collector.profile.usual
    rng = collector.patient.rng.child("clinic", visit.time)

    def level(key: str) -> float:
        baseline = usual[labs[key].same_as or key]
        return (
            visit.labs[key]
            if key in visit.labs
            else _with_noise(labs[key], baseline, rng.uniform(f"{key} noise", -1, 1))
        )

    value = _with_derived_labs(level, visit.labs, usual)
    specimen = _specimens(collector, rng, visit.time)
    routine = [
        *_labs_in_panels(collector, "chem", "cbc"),
        *(key for key in ("a1c", "tsh") if rng.chance(f"{key} due", 0.4)),
    ]
    for key in dict.fromkeys([*(routine if visit.routine else ()), *visit.labs]):
        row = _result_columns(key, labs[key], value(key), None, rng, collector.patient.sex) | specimen(labs[key])
        collector.add("labevents", row | {"priority": "ROUTINE"})
