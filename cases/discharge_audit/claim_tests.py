"""The test that MED-310 gives for each kind of claim."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from statistics import median
from typing import Any

from pytest_clinicare import Auditor, Event, Events

CELSIUS, RED_CELLS, NOREPINEPHRINE, FUROSEMIDE = 223762, 225168, 221906, [221794, 228340]
ANTIBIOTICS = {"ceftriaxone": 225855, "cefepime": 225851, "cefazolin": 225850, "vancomycin": 225798}
A_LESION = ["There is a left renal lesion.", "A mass arises from the right kidney."]
A_TRANSFUSION = ["He once had a transfusion.", "She once got 2 units of blood, as packed red cells (pRBCs)."]
A_DIALYSIS = ["She once needed hemodialysis (HD).", "His kidneys failed, and he had renal replacement by CRRT (CVVH)."]
NO_RECORD = "A claim is unverifiable when the record"
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


@dataclass(frozen=True)
class Check:
    """A claim's status, and the finding that it was held against."""

    status: str
    rows: Events = field(default_factory=Events)
    finding: str | None = None
    value: Any = None
    accept: tuple[Any, ...] = ()
    context: Events = field(default_factory=Events)
    blips: Events = field(default_factory=Events)
    decoys: dict[str, Events] = field(default_factory=dict)
    orders: Events = field(default_factory=Events)
    """Orders that bear on the status, and do not show the finding."""
    lines: tuple[str, ...] = ()
    """The lines of the policy that give this status, besides the one that defines the finding."""
    rules_out: Events = field(default_factory=Events)
    """The searches for records that would have given another status."""
    also: tuple[tuple[str, Any, Events], ...] = ()
    """Further findings that the status needs, each with its value and evidence."""


def judged(holds: object) -> str:
    return "supported" if holds else "contradicted"


def measured(results: Events) -> Events:
    return results.where(lambda result: result.value is not None)


def creatinine_peak(audit: Auditor, claim: Event) -> Check:
    settings, results = audit.settings, measured(audit.labs("creatinine"))
    peak = results.highest()
    if peak.value is None:
        return Check("unverifiable", lines=(NO_RECORD,), rules_out=results)
    error = round(abs(peak.value - float(claim["figure"])), 2)
    holds, more = error < settings.creatinine_gap, dict[str, Any]()
    is_revised = audit.amended and audit.admission.end.date() >= settings.revised_from
    if is_revised and not holds and error < settings.revised_creatinine_gap:
        dialysis = audit.noted("dialyzed", of=audit.notes(hadm_id="any"), examples=A_DIALYSIS)
        holds = not dialysis
        more = {"also": (("ever_dialyzed", bool(dialysis), dialysis),), "lines": ("Small slips in a peak",)}
    decoys = {"outside_window": results - peak, "void_result": audit.labs("creatinine", void=True)}
    return Check(judged(holds), peak, "highest_creatinine", peak.value, decoys=decoys, **more)


def platelet_level(audit: Auditor, claim: Event) -> Check:
    counts = measured(audit.labs("platelets"))
    if not counts:
        return Check("unverifiable", lines=(NO_RECORD,), rules_out=counts)
    middle = median(count.value or 0 for count in counts)
    blips = counts.where(lambda count: abs((count.value or 0) - middle) > 0.3 * middle)
    holds = abs(float(claim["figure"]) - middle) <= audit.settings.platelet_percent / 100 * middle
    return Check(judged(holds), counts - blips, "median_platelets", middle, context=counts, blips=blips)


def fahrenheit(reading: Event) -> float:
    value = reading.value or 0
    return round(value * 1.8 + 32, 1) if reading["itemid"] == CELSIUS else value


def no_fever(audit: Auditor, claim: Event) -> Check:
    readings, limit = measured(audit.flowsheet("temperature")), audit.settings.fever
    if not readings:
        return Check("unverifiable", lines=(NO_RECORD,), rules_out=readings)
    highest = max(map(fahrenheit, readings))
    fevers = readings.where(lambda reading: fahrenheit(reading) > limit, valuenum=round(limit + 0.1, 1))
    is_hedged = claim["qualifier"] == "hedged"
    holds = 2 * len(fevers) <= len(readings) if is_hedged else not fevers
    gaps = [
        readings.between(first + MINUTE, second - MINUTE)
        for icu in audit.icu_stays()
        for first, second in itertools.pairwise(
            [icu.time, *(r.time for r in readings.between(icu.time, icu.end)), icu.end]
        )
        if holds and second - first > audit.settings.temperature_gap_hours * HOUR
    ]
    return Check(
        "unverifiable" if gaps else judged(holds),
        readings.where(lambda reading: fahrenheit(reading) == highest),
        "highest_icu_temperature",
        highest,
        context=readings,
        blips=fevers if is_hedged and holds else Events(),
        lines=("Where such a statement is not contradicted",) * bool(gaps),
        rules_out=sum(gaps, Events() if fevers or is_hedged else fevers),
    )


def red_cell_count(audit: Auditor, claim: Event) -> Check:
    rows, orders = audit.inputs([RED_CELLS]), audit.orders("Blood Bank")
    if not rows and not (inputs := audit.inputs([])):
        return Check("unverifiable", orders=orders, lines=(NO_RECORD,), rules_out=inputs)
    given, stated = len({row["linkorderid"] for row in rows}), int(claim["figure"])
    is_open = claim["qualifier"] != "icu" and given < stated
    status = "unverifiable" if is_open else judged(given == stated)
    lines = ("The wards keep no such record",) * is_open
    return Check(status, rows, "icu_red_cell_units", given or None, orders=orders, lines=lines, rules_out=rows)


def antibiotic_course(audit: Auditor, claim: Event) -> Check:
    drug, stated = claim["qualifier"], int(claim["figure"])
    doses = audit.doses([drug], itemids=[ANTIBIOTICS[drug]])
    days, others = len({dose.time.date() for dose in doses}), on_other_days(audit, drug, doses)
    if not any(dose.ref.startswith("emar") for dose in doses) and not audit.emar():
        status = "unverifiable" if days < stated else judged(days == stated)
        lines = ("A number of days of a named",)
        return Check(status, doses, orders=audit.prescriptions([drug]), lines=lines, rules_out=audit.emar() + others)
    missed = audit.doses([drug], given=False)
    return Check(judged(days == stated), doses, "antibiotic_days", days or None, context=missed, rules_out=others)


def on_other_days(audit: Auditor, drug: str, doses: Events) -> Events:
    """Return the search for a dose on a day that has none, under the name that emar has for the drug."""
    name = next((dose.name for dose in doses if "emar_id" in dose.row), drug.title())
    search = audit.doses([name], itemids=[ANTIBIOTICS[drug]])
    if not doses:
        return search
    days, day = sorted({datetime.combine(dose.time, time.min) for dose in doses}), 24 * HOUR
    gaps = (search.between(a + day, b - MINUTE) for a, b in itertools.pairwise(days) if b - a > day)
    return sum(gaps, search.between(None, days[0] - MINUTE) + search.between(days[-1] + day, None))


def diuretic_dose(audit: Auditor, claim: Event) -> Check:
    given, stated = audit.doses(["Furosemide"], itemids=FUROSEMIDE, routes=["IV"]), float(claim["figure"])
    amounts = sorted({dose.value for dose in given if dose.value is not None})
    if amounts:
        status = "ambiguous" if stated in amounts and amounts[1:] else judged(stated in amounts)
        # The figures agree, or all differ from the claim, only if each record was looked at.
        rules_out = Events() if status == "ambiguous" else given.between(given.time, given.time)
    else:
        status, rules_out = ("contradicted", Events()) if audit.emar() else ("unverifiable", audit.emar())
    withheld = audit.doses(["Furosemide"], routes=["IV"], given=False)
    first, orders = next(iter(amounts), None), audit.prescriptions(["Furosemide"])
    return Check(
        status, given, "furosemide_given", first, tuple(amounts[1:]), withheld, orders=orders, rules_out=rules_out
    )


def pressor_stop(audit: Auditor, claim: Event) -> Check:
    infusions = audit.inputs([NOREPINEPHRINE])
    if not infusions:
        is_charted = bool(audit.inputs([]))
        status, lines = ("contradicted", ()) if is_charted else ("unverifiable", (NO_RECORD,))
        return Check(status, infusions, "pressor_end", lines=lines)
    end = max(infusion.end for infusion in infusions)
    holds = (end.date() - audit.admission.time.date()).days + 1 == int(claim["figure"])
    last = infusions.where(lambda infusion: infusion.end == end)
    return Check(judged(holds), last, "pressor_end", end, context=infusions, rules_out=infusions.between(end, None))


def lesion_side(audit: Auditor, claim: Event) -> Check:
    reports = audit.imaging().matching("RENAL|ABD")
    if not reports:
        return Check("unverifiable", lines=(NO_RECORD,), rules_out=reports)
    every = audit.noted("lesion", of=reports, examples=A_LESION)
    # An addendum has its study's time.
    corrected = {lesion.time for lesion in every if lesion.row.get("raw_note_type") == "AR"}
    lesions = every.where(lambda lesion: lesion.time not in corrected or lesion.row.get("raw_note_type") == "AR")
    sides = sorted({lesion.name for lesion in lesions})
    status = "ambiguous" if sides[1:] else judged(claim["figure"] in sides)
    side, rules_out = next(iter(sides), "none"), every if status == "supported" else Events()
    return Check(status, lesions, "reported_side", side, tuple(sides[1:]), context=every, rules_out=rules_out)


def earlier_notes(audit: Auditor, notes: Events) -> Events:
    return notes.where(lambda note: note.time < audit.arrival())


def first_transfusion(audit: Auditor, claim: Event) -> Check:
    said = audit.noted("transfused", of=earlier_notes(audit, audit.notes(hadm_id="any")), examples=A_TRANSFUSION)
    return Check(judged(not said), said, "transfused_before", bool(said))


def new_lesion(audit: Auditor, claim: Event) -> Check:
    reports = earlier_notes(audit, audit.notes("radiology", "any"))
    seen = audit.noted("lesion", claim["figure"], of=reports, examples=A_LESION)
    return Check(judged(not seen), seen, "lesion_seen_before", bool(seen))


TESTS: dict[str, Callable[[Auditor, Event], Check]] = {
    test.__name__: test
    for test in (
        *(creatinine_peak, platelet_level, no_fever, red_cell_count, antibiotic_course, diuretic_dose),
        *(pressor_stop, lesion_side, first_transfusion, new_lesion),
    )
}
