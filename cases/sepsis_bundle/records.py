"""The searches for pressures, drugs and fluids, as CC-102 defines them."""

from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
MINUTE = timedelta(minutes=1)
IV = ("IV", "IV BOLUS", "IV DRIP")
BROAD = [
    *("Ceftriaxone", "Ceftazidime", "Piperacillin", "Sulbactam", "Meropenem", "Imipenem", "Ertapenem"),
    *("Levofloxacin", "Moxifloxacin"),
]
BROAD_ITEMS = [225851, 225855, 225853, 225893, 225843, 225883, 225876, 229061, 225879, 225886]
PRESSORS = ["Phenylephrine", "Vasopressin", "Dopamine"]
PRESSOR_ITEMS = [221906, 221289, 229617, 221749, 222315, 221662]


def above(results: Events, limit: float) -> Events:
    return results.where(lambda result: result.value is not None and result.value > limit, valuenum=limit + 0.1)


def below(results: Events, limit: float) -> Events:
    return results.where(lambda result: result.value is not None and 0 < result.value < limit, valuenum=limit - 1)


def hypotension(audit: Auditor, visit: Event) -> Events:
    """Return the low readings of the full period, in the ED and the ICU."""
    systolic, window = audit.settings.low_systolic, (visit.time, visit.time + audit.settings.full_hours * HOUR)
    vitals = audit.ed_records(visit["stay_id"], "vitals")
    searches = vitals.where(bool, sbp=systolic - 1).between(visit.time, visit.end).searches
    in_ed = Events((audit.ed_records(visit["stay_id"], "triage") + vitals).items, searches)
    low = in_ed.where(lambda row: 0 < (row["sbp"] or 0) < systolic).between(*window)
    low += below(audit.flowsheet("sbp", *window), systolic)
    return low + below(audit.flowsheet("map", *window), audit.settings.low_mean)


def every_note(audit: Auditor) -> Events:
    return audit.notes("discharge", "any") + audit.notes("radiology", "any")


def antibiotics(audit: Auditor, start: datetime, end: datetime) -> Events:
    return audit.doses(["CefePIME"], start, end, also=BROAD, itemids=BROAD_ITEMS, routes=IV)


def vasopressors(audit: Auditor, start: datetime, end: datetime) -> Events:
    return audit.doses(["NORepinephrine", "EPINEPHrine"], start, end, also=PRESSORS, itemids=PRESSOR_ITEMS, routes=IV)


def boluses(audit: Auditor, start: datetime, end: datetime) -> Events:
    def is_bolus(dose: Event) -> bool:
        is_fast = "emar_id" in dose.row or dose.end - dose.time <= audit.settings.bolus_hours * HOUR
        return bool(is_fast and (dose.value or 0) >= audit.settings.bolus_volume)

    also = ["Sodium Chloride 0.9%", "0.9% Sodium Chloride"]
    fluids = audit.doses(["Lactated Ringers"], start, end, also=also, itemids=[225828, 225158], routes=IV)
    return fluids.where(is_bolus, amount=1000.0, dose_given="1000")


def more_fluids(given: Events) -> Events:
    """Return the search for a further bolus in the ICU. One made up in emar would have too small a dose."""
    searches = given.where(bool, amountuom="ml").searches
    return Events(searches=tuple(search for search in searches if search.table == "inputevents"))


def total(given: Events) -> float:
    """Return the volume in mL. A bolus that both records hold counts once."""
    charted = given.where(lambda dose: "emar_id" in dose.row)
    rest = (given - charted).where(lambda dose: all(abs(dose.time - other.time) > 10 * MINUTE for other in charted))
    return sum(dose.value or 0 for dose in charted + rest)
