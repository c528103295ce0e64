"""Finds the life-sustaining treatments of the review period, and makes the searches that rule one out."""

from datetime import datetime

from pytest_clinicare import Auditor, Event, Events

VASOPRESSORS = [221906, 221749, 229630, 229632, 222315, 221289, 229617, 221662]
ICU_PROCEDURES = {
    "ventilation": [225792, 224385],
    "dialysis": [225441, 225802, 225803, 225809],
    "procedure": [225479, 225752, 224263, 225433, 225400, 225445],
}
SUPPORT = ("vasopressor", "ventilation", "dialysis")
# The order by which each blood product is requested.
BLOOD = {225168: "Red Cell Product Order", 220970: "Frozen Plasma Product Order", 225170: "Platelet Product Order"}

Given = dict[str, Events]


def ended(row: Event, kind: str) -> datetime:
    """Return when a treatment ended. A procedure counts when it is done, however long its line stays in."""
    return row.end if kind in SUPPORT and row.end != datetime.max else row.time


def treatments_since(audit: Auditor, start: datetime, *, with_blood: bool) -> Given:
    given = {"vasopressor": audit.inputs(VASOPRESSORS)}
    given |= {kind: audit.icu_procedures(itemids) for kind, itemids in ICU_PROCEDURES.items()}
    if with_blood:
        given["transfusion"] = audit.inputs(list(BLOOD))
    return {kind: rows - [row for row in rows if ended(row, kind) < start] for kind, rows in given.items()}


def any_started(given: Given, kind: str, start: datetime, end: datetime) -> Events:
    """Return the search for the start of a treatment of one kind, under each item that the policy names for it."""
    search = Events((), given[kind].between(start, end).searches)
    return sum((search.where(bool, itemid=itemid) for itemid in ICU_PROCEDURES.get(kind, ())), search)


def any_treatment(given: Given, start: datetime, death: datetime) -> Events:
    """Return the search for a treatment of any kind that began since `start`, or began before and ran on."""
    started = sum((any_started(given, kind, start, death) for kind in given), Events())
    support = sum((given[kind] for kind in SUPPORT), Events())
    return started + Events((), support.running(start, death).searches)


def escalates(row: Event, kind: str, given: Given, decided: datetime) -> bool:
    """Return whether a row is a treatment begun since the decision, or a drip above the rate that it had then."""
    running = [each for each in given[kind] if each.name == row.name and each.time <= decided <= each.end]
    rates = [each["rate"] or 0 for each in running if kind == "vasopressor"]
    return row.time > decided and (not rates or (row["rate"] or 0) > max(rates))
