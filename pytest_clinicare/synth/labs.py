"""Writes labevents: routine draws around the planted results, with values that move together."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from ..ehr.schema import Row
from .clinical_catalog import Lab
from .icu import flowsheet
from .keyed_random import Dice
from .patient_draft import Result, Visit
from .row_collector import Ledger, Sheet
from .schedule import at_hours

_SAME_TUBE = {"minerals": "chem", "liver": "chem"}
_COMMENTS = ("___", "VERIFIED.", "New reference range as of ___.")
Level = Callable[[str], float]


def _panel(ledger: Ledger, *panels: str) -> list[str]:
    return [key for key, lab in ledger.catalog.labs.items() if lab.panel in panels]


def _derived(level: Level, steered: Iterable[str], usual: dict[str, float]) -> Level:
    """Tests that are arithmetic on others, or that follow them."""
    formulas: dict[str, Callable[[], float]] = {
        "chloride": lambda: value("sodium") - value("bicarbonate") - value("anion_gap"),
        "hematocrit": lambda: value("hemoglobin") * 100 / value("mchc"),
        "rbc": lambda: value("hematocrit") * 10 / value("mcv"),
        "mch": lambda: value("hemoglobin") * 10 / value("rbc"),
        "pt": lambda: value("inr") * 10.9,
        "bun": lambda: level("bun") * (value("creatinine") / usual["creatinine"]) ** 0.8,
    }
    for key in steered:
        formulas.pop(key, None)

    @functools.cache
    def value(key: str) -> float:
        return formulas[key]() if key in formulas else level(key)

    return value


def _noisy(lab: Lab, level: float, wobble: float) -> float:
    return round(max(level / 2, level + lab.noise * wobble), lab.digits)


def _result(key: str, lab: Lab, value: float | str | None, comment: str | None, dice: Dice, sex: str) -> Row:
    normal = (sex == "F" and lab.normal_in_women) or lab.normal
    low, high = normal or (None, None)
    row: Row = {"itemid": lab.itemid, "valueuom": lab.unit, "ref_range_lower": low, "ref_range_upper": high}
    if not isinstance(value, int | float):
        return row | {"value": value, "comments": comment}
    if key == "troponin" and value < 0.01:
        return row | {"comments": "<0.01."}
    value = round(value, lab.digits)
    # MIMIC scrubs `value` wherever a result was phoned through, as every critical potassium is.
    mess = dice.unit(key)
    scrubbed = (key.startswith("potassium") and value >= 6) or mess < 0.04
    return row | {
        "value": "___" if scrubbed else f"{value:.{lab.digits}f}",
        "valuenum": float(value),
        "flag": "abnormal" if normal and not normal[0] <= value <= normal[1] else None,
        "comments": comment or (dice.pick(f"{key} comment", _COMMENTS) if scrubbed or mess > 0.98 else None),
    }


def _specimens(ledger: Ledger, dice: Dice, time: datetime) -> Callable[[Lab], Row]:
    @functools.cache
    def specimen(tube: str, category: str) -> Row:
        delay = dice.whole(tube, 4, 14) if category == "Blood Gas" else dice.whole(tube, 35, 110)
        return {
            "specimen_id": ledger.patient.ids.new(),
            "charttime": time,
            "storetime": time + timedelta(minutes=delay),
        }

    return lambda lab: specimen(_SAME_TUBE.get(lab.panel or "", lab.panel) or lab.fluid + lab.category, lab.category)


def _routine(sheet: Sheet) -> dict[datetime, list[str]]:
    ledger, stay, dice = sheet.ledger, sheet.stay, sheet.stay.dice
    special = [key for key in stay.problem.labs if ledger.catalog.labs[key].panel is None]
    panels = [panel for key in stay.problem.labs if (panel := ledger.catalog.labs[key].panel)]
    optional = [panel for panel in ("liver", "urinalysis") if dice.chance(panel, 0.6)]
    first = stay.arrival + timedelta(minutes=dice.whole("first draw", 20, 55))
    draws = {first: [*_panel(ledger, "chem", "minerals", "cbc", "coag", *optional, *panels), *special]}
    for morning in at_hours(first + timedelta(hours=5), stay.end - timedelta(hours=3), (4, 15)):
        time = morning + timedelta(minutes=dice.whole(morning, 0, 170))
        due = ["chem", "minerals", "cbc"] if morning.hour == 4 else ["chem", "minerals"] if stay.icu_at(time) else []
        if morning.hour == 4:
            due += [panel for panel in ("coag", *panels) if panel != "gas" and dice.chance(f"{panel} {morning}", 0.4)]
            due += ["urine_lytes"] if dice.chance(f"urine {morning}", 0.06) else []
        draws[time] = _panel(ledger, *due)
    return draws


def write_labs(sheet: Sheet) -> None:
    ledger, stay = sheet.ledger, sheet.stay
    labs = ledger.catalog.labs
    planted: dict[datetime, dict[str, Result]] = defaultdict(dict)
    for result in stay.results:
        planted[result.time][result.lab] = result
    # A routine draw on the heels of a planted one would be a second answer to the same question.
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
        for time, keys in _routine(sheet).items()
    }
    for time, results in planted.items():
        panels = [panel for key, result in results.items() if not result.alone and (panel := labs[key].panel)]
        draws[time] = [*draws.get(time, ()), *_panel(ledger, *panels), *results]
    series = functools.cache(lambda key: ledger.profile.series(stay, key, labs[key].settles))

    for time in sorted(draws):
        dice, results = stay.dice.on("draw", time), planted.get(time, {})

        def level(key: str, time: datetime = time, dice: Dice = dice, results: dict[str, Result] = results) -> float:
            if key in results and isinstance(value := results[key].value, int | float):
                return value
            source = labs[key].same_as or key
            calm = 0.3 if stay.points.get(source) else 1
            return _noisy(labs[key], series(source).at(time), calm * dice.between(f"{key} noise", -1, 1))

        value = _derived(level, [key for key, points in stay.points.items() if points], ledger.profile.usual)
        specimen = _specimens(ledger, dice, time)
        attached = all(result.attached for result in results.values()) and (results or dice.chance("attached", 0.95))
        reported = {specimen(labs[key])["specimen_id"]: r.reported for key, r in results.items() if r.reported}
        common = {
            "hadm_id": sheet.hadm_id_at(time) if attached else None,
            "priority": "STAT" if time < stay.start or stay.icu_at(time) or time.hour > 7 else "ROUTINE",
        }
        rows = []
        for key in dict.fromkeys(draws[time]):
            if key not in results and stay.skipped(key, time):
                continue
            lab, drawn = labs[key], results.get(key) or Result(key, time, value(key))
            row = _result(key, lab, drawn.value, drawn.comment, dice, ledger.patient.sex)
            row |= specimen(lab) | common
            row["storetime"] = reported.get(row["specimen_id"], row["storetime"])
            rows.append((key, sheet.add("labevents", **row)))
            if lab.flowsheet and "valuenum" in row and "labevents" not in stay.omitted:
                flowsheet(sheet, lab.flowsheet[0], time, row["valuenum"], unit=lab.unit, stored=row["storetime"])
        if rows:
            sheet.order(max(stay.arrival, time - timedelta(minutes=dice.whole("order", 10, 50))), "Lab", None)
            if "labevents" not in stay.omitted:
                sheet.draws.append((time, rows))


def write_clinic_labs(ledger: Ledger, visit: Visit) -> None:
    labs, usual = ledger.catalog.labs, ledger.profile.usual
    dice = ledger.patient.dice.on("clinic", visit.time)

    def level(key: str) -> float:
        own = usual[labs[key].same_as or key]
        return visit.labs[key] if key in visit.labs else _noisy(labs[key], own, dice.between(f"{key} noise", -1, 1))

    value = _derived(level, visit.labs, usual)
    specimen = _specimens(ledger, dice, visit.time)
    routine = [*_panel(ledger, "chem", "cbc"), *(key for key in ("a1c", "tsh") if dice.chance(f"{key} due", 0.4))]
    for key in dict.fromkeys([*(routine if visit.routine else ()), *visit.labs]):
        row = _result(key, labs[key], value(key), None, dice, ledger.patient.sex) | specimen(labs[key])
        ledger.add("labevents", row | {"priority": "ROUTINE"})
