"""Writes labevents: the scenario's results and routine draws, with related tests kept consistent.

A draw that a scenario plants has the same tests, delays and priority as a routine draw at that time would.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from .clinical_catalog import ClinicalCatalog, Lab
from .icu import write_chartevent
from .keyed_random import KeyedRandom
from .patient_draft import LabResult, PatientDraft
from .patient_profile import PatientProfile
from .row_collector import AdmissionWriter, Draw, RowCollector
from .schedule import MINUTE, draw_times, seconds
from .side_problems import lab_multiples

_COLUMNS = (
    "itemid valueuom ref_range_lower ref_range_upper value valuenum flag comments"
    " specimen_id charttime storetime hadm_id priority"
)
_SAME_TUBE = dict.fromkeys(("minerals", "liver", "lipids", "iron", "enzymes", "proteins", "vitamins"), "chem")
_SAME_TUBE["differential"] = "cbc"
_RARE = {"lipids": 0.03, "iron": 0.04, "enzymes": 0.04, "proteins": 0.02, "vitamins": 0.02, "urine_lytes": 0.04}
_ON_ARRIVAL = {"chem": 1, "minerals": 1, "cbc": 1, "coag": 1, "liver": 0.6, "urinalysis": 0.6, "differential": 0.7}
_MORNING = {"chem": 1, "minerals": 0.9, "cbc": 1, "coag": 0.35, "liver": 0.15, "differential": 0.1} | _RARE
_OTHER_HOURS = {"chem": 0.9, "minerals": 0.6, "cbc": 0.4, "coag": 0.15, "liver": 0.08, "enzymes": 0.04}
"""The share of draws at such a time that have each panel."""
_COMMENTS = ("___", "VERIFIED.", "New reference range as of ___.")
_HEMOLYSIS = ("HEMOLYSIS FALSELY ELEVATES K..", "Hemolysis falsely elevates this test.", "VERIFIED.  NOT HEMOLYZED.")
_OTHER_WHITE_CELLS = ("neutrophils", "monocytes", "eosinophils", "basophils")
_NEARBY = timedelta(minutes=90)
_FORMULAS: dict[str, Callable[[Mapping[str, float]], float]] = {
    "chloride": lambda value: value["sodium"] - value["bicarbonate"] - value["anion_gap"],
    "hematocrit": lambda value: value["hemoglobin"] * 100 / value["mchc"],
    "rbc": lambda value: value["hematocrit"] * 10 / value["mcv"],
    "mch": lambda value: value["hemoglobin"] * 10 / value["rbc"],
    "pt": lambda value: value["inr"] * 10.9,
    "lymphocytes": lambda value: 99.6 - sum(value[cell] for cell in _OTHER_WHITE_CELLS),
}


class _Values(dict[str, float]):
    """The values of one draw, each made when first read. Tests such as hematocrit are calculated from others."""

    def __init__(
        self, measure: Callable[[str], float], fixed: Collection[str], usual: Mapping[str, float], **planted: float
    ) -> None:
        super().__init__(planted)
        self._measure, self._fixed, self._usual = measure, fixed, usual

    def __missing__(self, key: str) -> float:
        if key in _FORMULAS and key not in self._fixed:
            value = _FORMULAS[key](self)
        elif key == "bun" and key not in self._fixed:
            value = self._measure(key) * (self["creatinine"] / self._usual["creatinine"]) ** 0.8
        elif key == "neutrophils" and key not in self._fixed:
            value = self._measure(key) + min(19, max(0, 2.2 * (self["wbc"] - 8)))
        else:
            value = self._measure(key)
        self[key] = value
        return value


def _with_noise(lab: Lab, level: float, roll: int, scale: float) -> float:
    noise = lab.noise * level if lab.noise_grows else lab.noise
    return round(max(level / 2, level + noise * scale * (roll / 127.5 - 1)), lab.digits)


def _result(
    key: str, lab: Lab, value: float | str | None, comment: str | None, roll: int, sex: str
) -> tuple[tuple[Any, ...], str | None]:
    """Return a result's cells from itemid to comments, and the result as a note would quote it."""
    low, high = normal = (sex == "F" and lab.normal_in_women) or lab.normal or (None, None)
    if value is None or isinstance(value, str):
        return (lab.itemid, lab.unit, *normal, value, None, None, comment), value
    if key == "troponin" and value < 0.01:
        return (lab.itemid, lab.unit, *normal, None, None, None, "<0.01."), None
    text = f"{value:.{lab.digits}f}"
    value = float(text)
    # MIMIC redacts `value` when a result was reported by phone, as every critical potassium is.
    scrubbed = roll < 10 or (value >= 6 and key.startswith("potassium"))
    flag = "abnormal" if low is not None and high is not None and not low <= value <= high else None
    comment = comment or (_COMMENTS[roll % 3] if scrubbed or roll > 250 else None)
    return (lab.itemid, lab.unit, low, high, "___" if scrubbed else text, value, flag, comment), text


def _tube(lab: Lab) -> str:
    return _SAME_TUBE.get(lab.panel or "", lab.panel) or lab.fluid + lab.category


def _specimen(lab: Lab, rng: KeyedRandom, ids: Iterator[int], time: int, reported: datetime | None) -> tuple[int, ...]:
    """Return a new specimen's id, and when it was drawn and reported. A few take hours."""
    share = rng.fraction(f"{time} {_tube(lab)}")
    minutes = 4 + 10 * share if lab.category == "Blood Gas" else 35 + 65 * share + 200 * share**12
    return next(ids), time, seconds(reported) if reported else time + round(minutes) * MINUTE


def _ordinary_tests(writer: AdmissionWriter, time: datetime, *, is_first: bool) -> list[str]:
    """Return the labs that the background would draw at a time."""
    catalog, stay = writer.catalog, writer.stay
    own = [panel for key in stay.problem.labs if (panel := catalog.labs[key].panel)]
    special = [key for key in stay.problem.labs if is_first and catalog.labs[key].panel is None]
    shares: Mapping[str, float] = _OTHER_HOURS
    if is_first:
        shares = _ON_ARRIVAL | dict.fromkeys(own, 1)
    elif 4 <= time.hour <= 6:
        shares = _MORNING | {panel: max(0.4, _MORNING.get(panel, 0)) for panel in own if panel != "gas"}
    rolls = stay.rng.rolls(f"panels {seconds(time)}", len(shares))
    panels = [panel for (panel, share), roll in zip(shares.items(), rolls, strict=True) if roll < 256 * share]
    return [*_in_panels(catalog, panels), *special]


def _in_panels(catalog: ClinicalCatalog, panels: Collection[str | None]) -> list[str]:
    return [key for panel in panels if panel for key in catalog.panels.get(panel, ())]


def _planned_draws(writer: AdmissionWriter, planted: dict[datetime, dict[str, LabResult]]) -> dict[datetime, list[str]]:
    stay, labs = writer.stay, writer.catalog.labs
    routine = draw_times(stay.rng, stay.arrival, stay.end, stay.icu_at)
    together = [result for result in stay.results if not result.alone]
    draws = {}
    for time in sorted({*routine, *planted}):
        own = [labs[key].panel for key, result in planted.get(time, {}).items() if not result.alone]
        # A routine result close to the scenario's own would give its question a second answer.
        near = {_tube(labs[r.lab]) for r in together if labs[r.lab].panel and abs(r.time - time) < _NEARBY}
        near -= {_tube(labs[key]) for key in planted.get(time, ())}
        tests = _ordinary_tests(writer, time, is_first=time == routine[0]) if time in routine or any(own) else []
        tests = [key for key in tests if _tube(labs[key]) not in near] if near else tests
        draws[time] = [*dict.fromkeys([*tests, *_in_panels(writer.catalog, own), *planted.get(time, ())])]
    return draws


def write_labs(writer: AdmissionWriter) -> None:
    stay, labs, numbers = writer.stay, writer.catalog.labs, writer.catalog.lab_numbers
    planted: dict[datetime, dict[str, LabResult]] = defaultdict(dict)
    for result in stay.results:
        planted[result.time][result.lab] = result
    multiples, usual, sex = lab_multiples(writer), writer.profile.usual, writer.patient.sex
    moving = {*stay.points, *stay.problem.labs, *multiples, *(bound[0] for bound in stay.bounds)}
    series = functools.cache(lambda key: writer.profile.series(stay, key, labs[key].settles))
    may_skip, rows = functools.cache(stay.may_skip), writer.rows("labevents", _COLUMNS)

    def measure(time: datetime, rolls: bytes, key: str) -> float:
        lab = labs[key]
        source, roll = lab.same_as or key, rolls[2 * numbers[key]]
        if source not in moving:
            return _with_noise(lab, usual[source], roll, 1)
        level = series(source).at(time) * (multiples[source](time) if source in multiples else 1)
        return stay.bounded(source, time, _with_noise(lab, level, roll, stay.noise_scale(source)))

    for time, keys in _planned_draws(writer, planted).items():
        drawn, results, in_icu = seconds(time), planted.get(time, {}), stay.icu_at(time)
        rolls = stay.rng.rolls(f"draw {drawn}", 2 * len(labs))
        is_attached, urgency, lead, hemolysis = stay.rng.rolls(f"specimen {drawn}", 4)
        given = {key: r.value for key, r in results.items() if isinstance(r.value, int | float)}
        values = _Values(functools.partial(measure, time, rolls), stay.points, usual, **given)
        attached = is_attached > 12 and all(result.attached for result in results.values())
        is_urgent = time < stay.start or urgency < (190 if in_icu or time.hour > 7 else 60)
        place = writer.hadm_id_at(time) if attached else None, "STAT" if is_urgent else "ROUTINE"
        reported = {_tube(labs[key]): result.reported for key, result in results.items() if result.reported}
        remarks = {_tube(labs[key]): r.specimen_comment for key, r in results.items() if r.specimen_comment}
        specimens: dict[str | None, tuple[int, ...]] = {}
        draw = Draw(time, [])
        for key in keys:
            lab, comment = labs[key], None
            value: float | str | None
            if key in results:
                value, comment = results[key].value, results[key].comment
            elif stay.skips and may_skip(key) and stay.skipped(key, time):
                continue
            else:
                value = stay.bounded(key, time, values[key]) if key in moving else values[key]
                if key == "potassium" and hemolysis < 7 and value < 4.6 and not stay.skipped("hemolysis", time):
                    comment = _HEMOLYSIS[hemolysis % 3]
                    value = value if "NOT" in comment else stay.bounded(key, time, value + 0.7)
            if (specimen := specimens.get(lab.panel or key)) is None:
                if (tube := _tube(lab)) not in specimens:
                    specimens[tube] = _specimen(lab, stay.rng, writer.ids, drawn, reported.get(tube))
                    writer.order(max(seconds(stay.arrival), drawn - (10 + lead // 6) * MINUTE), "Lab", None)
                specimen = specimens[lab.panel or key] = specimens[tube]
            comment = remarks.get(_tube(lab), comment) if remarks else comment
            cells, text = _result(key, lab, value, comment, rolls[2 * numbers[key] + 1], sex)
            rows.append(cells + specimen + place)
            draw.results.append((key, text, cells[6]))
            if in_icu and lab.flowsheet and cells[5] is not None and "labevents" not in stay.omitted:
                write_chartevent(writer, in_icu, lab.flowsheet[0], drawn, cells[5], unit=lab.unit, stored=specimen[2])
        if draw.results and "labevents" not in stay.omitted:
            writer.draws.append(draw)


def write_clinic_labs(collector: RowCollector, patient: PatientDraft, profile: PatientProfile) -> None:
    catalog, rng, rows = patient.catalog, patient.rng.child("clinic"), collector.rows("labevents", _COLUMNS)
    labs, numbers, ids = catalog.labs, catalog.lab_numbers, patient.ids.series(rng, patient.ids.new_block(rng))

    def measure(rolls: bytes, key: str) -> float:
        return _with_noise(labs[key], profile.usual[labs[key].same_as or key], rolls[2 * numbers[key]], 0.5)

    for visit in patient.visits:
        drawn = seconds(visit.time)
        rolls = rng.rolls(drawn, 2 * len(labs))
        values = _Values(functools.partial(measure, rolls), visit.labs, profile.usual, **visit.labs)
        due = [key for key in ("a1c", "tsh", "lipids") if rng.chance(f"{key} due {drawn}", 0.4)]
        routine = [*_in_panels(catalog, ["chem", "cbc", *due]), *(key for key in due if key in labs)]
        specimens: dict[str, tuple[int, ...]] = {}
        for key in dict.fromkeys([*(routine if visit.routine else ()), *visit.labs]):
            if (tube := _tube(lab := labs[key])) not in specimens:
                specimens[tube] = _specimen(lab, rng, ids, drawn, None)
            cells, _ = _result(key, lab, values[key], None, rolls[2 * numbers[key] + 1], patient.sex)
            rows.append((*cells, *specimens[tube], None, "ROUTINE"))
