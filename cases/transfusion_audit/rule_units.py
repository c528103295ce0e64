"""The units of red cells in a chart, each with the counts, fluids and pressures around it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Event, Events

SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)
RED_CELLS = 225168
DILUENTS = [225158, 225828, 220970, RED_CELLS]
VASOPRESSORS = [221906, 221289, 229617, 221749, 229630, 229631, 229632, 222315, 221662]
CORONARY_CARE = "Coronary Care Unit (CCU)"


@dataclass(frozen=True)
class Unit:
    start: datetime
    rows: Events
    before: Events
    """The results of the last draw that is recent enough."""
    after: Events
    dilution: Events
    instability: Events
    coronary_care: Events | None
    """The stay in that unit during which it started. None if the notice cannot bear on this admission."""
    decoys: dict[str, dict[str, Events]]

    @property
    def hemoglobin(self) -> float | None:
        return self.before.lowest().value


def list_units(audit: Auditor, given: Events) -> list[Unit]:
    settings = audit.settings
    linked: dict[int, list[Event]] = defaultdict(list)
    for row in given:
        linked[row["linkorderid"]].append(row)
    span = given[0].time - 2 * DAY, max(row.end for row in given) + DAY
    results = audit.labs("hemoglobin", *span).where(lambda result: result.value is not None)
    void = audit.labs("hemoglobin", *span, void=True)
    fluids, vasopressors = audit.inputs(DILUENTS), audit.inputs(VASOPRESSORS)
    was_in_coronary_care = audit.amended and any(stay.name == CORONARY_CARE for stay in audit.transfers())

    units = []
    for rows in linked.values():
        start, end = rows[0].time, max(row.end for row in rows)
        recent = results.between(start - settings.count_hours * HOUR, start)
        before = recent.last()
        lead_up = fluids.between(before.time - settings.dilution_hours * HOUR, before.time) if before.time else Events()
        low, opens = hypotension(audit, start - DAY, start), start - settings.unstable_hours * HOUR
        unstable = low.between(opens, start) + vasopressors.running(opens, start)
        decoys = {
            "pre_hemoglobin": {
                "wrong_anchor": recent - before,
                "outside_window": results - recent,
                "void_result": void,
            },
            "diluted": {"outside_window": fluids - lead_up},
            "unstable": {"outside_window": low + vasopressors - unstable},
        }
        after = results.between(end + SECOND, end + settings.recheck_hours * HOUR).first()
        place = coronary_care(audit, start) if was_in_coronary_care else None
        units.append(Unit(start, Events(tuple(rows)), before, after, dilution(audit, lead_up), unstable, place, decoys))
    return units


def coronary_care(audit: Auditor, time: datetime) -> Events:
    return audit.unit_at(time).where(lambda stay: stay.name == CORONARY_CARE, careunit=CORONARY_CARE)


def dilution(audit: Auditor, fluids: Events) -> Events:
    is_enough = round(sum(row.value or 0 for row in fluids)) >= audit.settings.dilution_ml
    return fluids.where(
        lambda _: is_enough,
        amount=100,
        mixed_with=DILUENTS[1],
        copies=-(-audit.settings.dilution_ml // 100),
        amountuom="ml",
        ordercategoryname="02-Fluids (Crystalloids)",
    )


def hypotension(audit: Auditor, start: datetime, end: datetime) -> Events:
    artifact, low = audit.settings.artifact_pressure, audit.settings.low_pressure
    readings = audit.flowsheet("sbp", start, end)
    return readings.where(lambda reading: artifact <= (reading.value or 0) < low, valuenum=low - 1)


def report_unit(audit: Auditor, unit: Unit, needed: dict[str, dict[str, Any]]) -> None:
    """Report one entry of each keyed finding. `needed` has `decisive` and `route` for those that the verdict needs."""

    def entry(name: str, value: object, evidence: Events, accept: Events | None = None, **more: Any) -> None:
        audit.report(
            name,
            value,
            evidence,
            key=unit.start,
            accept=[result.value for result in accept or () if result.value != value],
            context=unit.rows + unit.before,
            decoys=unit.decoys.get(name),
            **needed.get(name, {"decisive": False}) | more,
        )

    entry("pre_hemoglobin", unit.hemoglobin, unit.before, unit.before)
    entry("post_hemoglobin", unit.after.lowest().value, unit.after, unit.after)
    if unit.before:
        total = sum(row.value or 0 for row in unit.dilution)
        needed_bags = unit.dilution.where(lambda row: round(total - (row.value or 0)) < audit.settings.dilution_ml)
        entry("diluted", bool(unit.dilution), unit.dilution, rules_out=needed_bags.if_changed(amount=0))
    entry("unstable", bool(unit.instability), unit.instability)
    if unit.coronary_care is not None:
        there = Events(tuple(stay for stay in audit.icu_stays() if stay.name == CORONARY_CARE and unit.coronary_care))
        entry("in_coronary_care", bool(unit.coronary_care), unit.coronary_care + there)
