"""NEP-231, its definitions and its practice notices, applied to a chart."""

from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from pytest_clinicare import Auditor, Event, Events

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
IV = ("IV", "IV BOLUS")
FINGERSTICK, REGULAR_INSULIN, BACK_FROM_SURGERY = 225664, 223258, 225469
DIURETIC_ITEMS, DIALYSIS_ITEMS = [221794, 228340, 229639], [225441, 225802, 225803, 225805, 225809]
TREATMENTS = [
    *("Calcium Gluconate", "Calcium Chloride", "Insulin", "Sodium Bicarbonate"),
    *("Furosemide", "Bumetanide", "Torsemide", "Polystyrene", "Patiromer", "Zirconium"),
]
DOSES = {"calcium", "shift", "dextrose", "escalation"}
ECG_CHANGES = ["The ECG had peaked T waves.", "EKG with a wide QRS."]
OLD_BLOCK = ["She has a left bundle branch block (LBBB) on EKG.", "His pacemaker gives a paced, wide QRS on ECG."]
EJECTION_FRACTION = ["Her LVEF (EF) was 55% on TTE.", "The echo showed an ejection fraction of 55%."]
REASONS = ["Calcium was withheld for digoxin toxicity.", "The patient refused treatment of hyperkalemia."]


def hemolyzed(results: Events) -> Events:
    def says_so(result: Event) -> bool:
        comment = (result["comments"] or "").lower()
        return "hemoly" in comment and not any(word in comment for word in ("not hemoly", "no hemoly", "qns"))

    return results.where(says_so, comments="Hemolysis falsely elevates this test.")


def if_hemolyzed(result: Events) -> Events:
    """Test one result's own comment. Its window is empty: a sound search may leave other hemolyzed rows out."""
    return hemolyzed(Events(result.items[:1], result.between(datetime.max, datetime.min).searches))


def potassium(audit: Auditor, start: datetime | None, end: datetime | None) -> Events:
    return audit.labs("potassium", start, end).where(lambda result: result.value is not None)


def glucose(audit: Auditor, start: datetime, end: datetime) -> Events:
    results = audit.labs("glucose", start, end) + audit.flowsheet([FINGERSTICK], start, end)
    return results.where(lambda result: result.value is not None)


def calcium(audit: Auditor, start: datetime | None, end: datetime | None) -> Events:
    names, itemids = ["Calcium Gluconate", "Calcium Chloride"], [221456, 229640, 229618]
    doses = audit.doses(names, start, end, itemids=itemids, routes=IV)
    return doses.where(lambda dose: "CRRT" not in dose.name.upper())


def insulin(audit: Auditor, start: datetime | None, end: datetime | None) -> Events:
    def is_bolus(dose: Event) -> bool:
        if "ordercategoryname" in dose.row:
            return dose["rate"] is None and "Non IV" not in dose["ordercategoryname"]
        return dose["route"] in IV if dose["route"] else "Hyperkalemia" in dose.name

    doses = audit.doses(["Insulin (Regular) for Hyperkalemia"], start, end, also=["Insulin"], itemids=[REGULAR_INSULIN])
    return doses.where(is_bolus, route="IV").where(lambda dose: (dose.value or 0) >= audit.settings.insulin_units)


def shifting(audit: Auditor, start: datetime | None, end: datetime | None) -> Events:
    least = audit.settings.albuterol_mg
    nebulized = audit.doses(["Albuterol 0.083% Neb Soln"], start, end, also=["albuterol"]).matching("neb")
    albuterol = nebulized.where(lambda dose: (dose.value or 0) >= least, dose_given=str(least))
    bicarbonate = audit.doses(["Sodium Bicarbonate"], start, end, itemids=[220995, 227533], routes=(*IV, "IV DRIP"))
    return insulin(audit, start, end) + albuterol + bicarbonate


def removal(audit: Auditor, start: datetime, end: datetime, *, decisive: bool = False) -> Events:
    names = ["Furosemide", "Sodium Polystyrene Sulfonate"]
    others = ["Bumetanide", "Torsemide", "Patiromer", "Zirconium"]
    drugs = audit.doses(names, start, end, also=others, itemids=DIURETIC_ITEMS)
    dialysis = audit.icu_procedures(DIALYSIS_ITEMS, start, end)
    dialysis += Events((), dialysis.searches).where(bool, itemid=225802)
    # Dialysis is rare, so an auditor is held to having looked for it only where the verdict turns on it.
    return drugs + dialysis if decisive or dialysis else drugs


class Review:
    """The steps of one episode. Findings wait until every step is checked, since one fault makes the rest needless."""

    def __init__(self, audit: Auditor, anchor: Events) -> None:
        self.audit, self.settings, self.anchor = audit, audit.settings, anchor
        self.drawn, self.level = anchor[0].time, anchor.value or 0
        self.is_severe = self.level >= self.settings.severe
        self.period = self.drawn, self.drawn + self.settings.window_hours * HOUR
        self.missing: set[str] = set()
        self._findings: list[tuple[str, bool, str, Any, Events, dict[str, Any]]] = []

    def note(self, step: str, name: str, value: Any, found: Events, *, needed: bool = True, **more: Any) -> None:
        self._findings.append((step, needed, name, value, found, more))

    def require(self, step: str, is_met: object) -> None:
        if not is_met:
            self.missing.add(step)

    def report(self, faults: set[str]) -> None:
        """Report the findings. Each fault settles the case, and so is a route. With none, every step is decisive."""
        for step, needed, name, value, found, more in self._findings:
            decisive = needed and (step in faults or not faults)
            self.audit.report(name, value, found, decisive=decisive, route=step if faults else (), **more)

    def decoys(self, search: Callable[[Auditor, None, None], Events], *names: str) -> dict[str, Events]:
        given = search(self.audit, None, None)
        return {
            "outside_window": given - given.between(*self.period),
            "dose_not_given": self.audit.doses(names, *self.period, given=False),
            "wrong_route": self.audit.doses(names, *self.period) - given,
        }


def decide(audit: Auditor) -> str:
    settings, drawn = audit.settings, datetime.fromisoformat(audit.params["k_anchor_time"])
    at_anchor = audit.labs("potassium", drawn, drawn)
    anchor, others = at_anchor.highest(), potassium(audit, None, None) - at_anchor
    audit.report("anchor_potassium", anchor.value, anchor, decoys={"wrong_anchor": others})
    if anchor.value is None or anchor.value < settings.moderate:
        audit.cite("The episode stays undetermined, whatever was done")
        return "lack_of_data"
    spoiled = hemolyzed(anchor)
    audit.report("anchor_hemolyzed", bool(spoiled), spoiled, decisive=bool(spoiled), decoys={"negated_mention": anchor})
    grades = {(each.value >= settings.moderate, each.value >= settings.severe) for each in at_anchor if each.value}
    if spoiled or len(grades) > 1:
        audit.cite("The episode stays undetermined, whatever was done")
        return "lack_of_data"
    if not audit.amended:
        require_no_surgery(audit, drawn)

    review = Review(audit, anchor)
    is_in_doubt = check_calcium(review)
    if boluses := check_shift(review):
        check_dextrose(review, boluses)
        if audit.amended and any(stay.time <= boluses[0].time <= stay.end for stay in audit.icu_stays()):
            check_watch(review, boluses)
    repeat = check_response(review)
    if audit.amended and drawn.date() >= settings.hold_from:
        check_hold(review)
    verdict, line = conclude(review, repeat, is_in_doubt=is_in_doubt)
    audit.cite(line)
    return verdict


def conclude(review: Review, repeat: Events, *, is_in_doubt: bool) -> tuple[str, str]:
    """Report the steps. Return the verdict, and a phrase from the line of the policy that gives it."""
    audit, missing, emar = review.audit, review.missing, review.audit.emar()
    is_unrecorded = bool(missing & DOSES) and not emar
    faults = missing & DOSES if is_unrecorded else missing - excused(review)
    if faults & DOSES and emar and not audit.amended:
        require_clear_records(review, emar)
    if is_unrecorded and not audit.amended:
        require_room_for_a_dose(review)
    review.report(faults)
    if faults & {"calcium", "shift"} or not faults:
        audit.cite("Severe hyperkalemia calls for" if review.is_severe else "Moderate hyperkalemia calls for")
    audit.report("emar_present", bool(emar), emar, decisive=is_unrecorded)
    if is_unrecorded:
        return "lack_of_data", "Where a dose that was due"
    if faults:
        return "no", "The protocol was followed if"
    if not repeat:
        return "lack_of_data", "An episode with no departure"
    return (
        ("medically_ambiguous", "Where all else is in order") if is_in_doubt else ("yes", "The protocol was followed")
    )


def check_calcium(review: Review) -> bool:
    """Check that calcium was given if it was due. Return whether that turns on a reading that was left open."""
    audit = review.audit
    given = calcium(audit, *review.period).first()
    turns_on_ecg = not (review.is_severe or given)
    said = audit.noted("ecg", "changes", "equivocal", "normal")
    amended = said.where(lambda sentence: sentence["raw_note_type"] == "AD")
    replaced = said - amended if amended else Events()
    definite = audit.noted("ecg", "changes", examples=ECG_CHANGES) - replaced
    doubtful = audit.noted("ecg", "equivocal") - replaced
    ecg, found = ("changes", definite) if definite else ("equivocal", doubtful) if doubtful else ("none", definite)
    review.note(
        "calcium",
        "ecg",
        ecg,
        found,
        needed=turns_on_ecg,
        decoys={"negated_mention": audit.noted("ecg") - found},
        # A definite reading would outrank a doubtful one.
        rules_out=definite if turns_on_ecg and ecg == "equivocal" else (),
    )
    if turns_on_ecg and audit.noted("qrs_only"):
        notes = audit.notes("discharge", "any")
        block = audit.noted("block", "own", of=notes, examples=OLD_BLOCK)
        decoys = {"negated_mention": audit.noted("block", "relative", of=notes)}
        review.note("calcium", "old_block", bool(block), block, context=found, decoys=decoys)
        ecg = "none" if block else ecg
    needed = review.is_severe or ecg != "none"
    review.note("calcium", "calcium_time", given.time, given, needed=needed, decoys=review.decoys(calcium, "Calcium"))
    review.require("calcium", given or not (review.is_severe or ecg == "changes"))
    return turns_on_ecg and ecg == "equivocal"


def check_shift(review: Review) -> Events:
    """Check for a shifting treatment, or for removal where that will do. Return the boluses of insulin."""
    audit, period = review.audit, review.period
    shift, boluses = shifting(audit, *period).first(), insulin(audit, *period)
    may_remove = not review.is_severe and not shift
    removed = removal(audit, *period, decisive=may_remove).first()
    is_met = bool(shift or (may_remove and removed))
    review.require("shift", is_met)
    # Whatever else was given, a bolus of insulin would have needed dextrose.
    no_bolus = boluses if is_met and not boluses else ()
    decoys = review.decoys(shifting, "Insulin", "Albuterol", "Sodium Bicarbonate")
    review.note(
        "shift", "shift_time", shift.time, shift, needed=bool(shift) or not is_met, decoys=decoys, rules_out=no_bolus
    )
    review.note(
        "shift", "removal_time", removed.time, removed, needed=may_remove, rules_out=no_bolus if may_remove else ()
    )
    return boluses


def check_dextrose(review: Review, boluses: Events) -> None:
    audit, settings, given = review.audit, review.settings, boluses[0].time
    cover = given - settings.dextrose_before * MINUTE, given + settings.dextrose_after * MINUTE
    sugar = audit.doses(["Dextrose 50%"], *cover, also=["Dextrose 10%"], itemids=[220952, 220950]).first()
    before = glucose(audit, given - settings.glucose_hours * HOUR, given)
    last = before.last()
    is_high = (last.value or 0) >= settings.high_glucose
    review.require("dextrose", sugar or is_high)
    review.note("dextrose", "dextrose_time", sugar.time, sugar, needed=not is_high, context=boluses)
    stale = {"stale_result": before - last}
    review.note("dextrose", "glucose_before_insulin", last.value, last, needed=not sugar, context=boluses, decoys=stale)


def check_watch(review: Review, boluses: Events) -> None:
    audit, limit = review.audit, review.settings.check_minutes
    start, end = boluses[0].time, boluses[0].time + review.settings.watch_hours * HOUR

    def longest_gap(checks: Events) -> float:
        return max((later - earlier) / MINUTE for earlier, later in pairwise([start, *(c.time for c in checks), end]))

    checks = glucose(audit, start, end)
    gap, at_the_bedside = longest_gap(checks), longest_gap(audit.flowsheet([FINGERSTICK], start, end))
    review.require("watch", gap <= limit)
    review.note(
        "watch",
        "longest_glucose_gap",
        gap,
        checks,
        # Where the bedside readings are enough, nobody needs the laboratory's.
        accept=[at_the_bedside] if at_the_bedside <= limit else [],
        context=boluses + audit.icu_stays(),
        decoys={"void_result": audit.labs("glucose", start, end, void=True)},
    )


def check_response(review: Review) -> Events:
    """Check that a potassium that did not respond was treated again. Return the repeat."""
    audit, settings = review.audit, review.settings
    start, end = review.drawn + MINUTE, review.drawn + settings.repeat_hours * HOUR
    results = potassium(audit, start, end)
    repeat = (results - hemolyzed(results)).last()
    if len({result.value for result in repeat}) > 1:
        audit.decline("two repeat potassiums were drawn at one time, and differ")
    decoys = {
        "outside_window": potassium(audit, None, None).between(end + MINUTE, None),
        "void_result": hemolyzed(results) + audit.labs("potassium", start, end, void=True),
    }
    spoiled = if_hemolyzed(review.anchor) + if_hemolyzed(repeat) if repeat else ()
    review.note("escalation", "repeat_potassium", repeat.value, repeat, decoys=decoys, rules_out=spoiled)
    if repeat.value and repeat.value >= settings.moderate and round(review.level - repeat.value, 2) < settings.fall:
        start, end = repeat[0].time, repeat[0].time + settings.escalation_hours * HOUR
        further = (shifting(audit, start, end) + removal(audit, start, end, decisive=not review.missing)).first()
        late = {"outside_window": removal(audit, end + MINUTE, end + 6 * HOUR)}
        review.require("escalation", further)
        review.note("escalation", "escalation_time", further.time, further, context=repeat, decoys=late)
    return repeat


def check_hold(review: Review) -> None:
    audit, settings = review.audit, review.settings
    start, limit = datetime.fromisoformat(review.anchor[0]["storetime"]), review.drawn + settings.hold_hours * HOUR
    results = potassium(audit, review.drawn + MINUTE, limit)
    end = results.where(lambda result: (result.value or 0) <= settings.resume_level).time or limit
    blockers = ["Lisinopril", "Losartan Potassium"]
    others = ["Potassium Chloride", "Spironolactone", "Sulfameth/Trimethoprim DS", "Ibuprofen", "Ketorolac"]
    blocking = audit.doses(blockers, start, end)
    broken = audit.doses(others, start, end, also=["Trimethoprim"], itemids=[225166])
    if not (blocking and not review.is_severe and has_low_ejection_fraction(review, needed=not broken)):
        broken += blocking
    every = audit.doses([*blockers, *others])
    decoys = {
        "outside_window": every - every.between(start, end),
        "dose_not_given": audit.doses([*blockers, *others], start, end, given=False),
    }
    context = review.anchor + results + blocking + audit.labs("potassium", start, limit, void=True)
    review.require("hold", not broken)
    review.note("hold", "hold_broken_time", broken.time, broken.first(), context=context, decoys=decoys)


def has_low_ejection_fraction(review: Review, *, needed: bool) -> bool:
    audit = review.audit
    notes = audit.notes("discharge", "any")
    measured = audit.noted("lvef", of=notes, examples=EJECTION_FRACTION)
    last = measured.last()
    since = notes.where(lambda note: note.time > (last.time or datetime.min))
    newer = audit.noted("lvef", of=since, examples=EJECTION_FRACTION) if last and since else ()
    stale = {"stale_result": measured - last + audit.noted("first_lvef", of=notes)}
    review.note("hold", "ejection_fraction", last.value, last, needed=needed, decoys=stale, rules_out=newer)
    return last.value is not None and last.value <= review.settings.low_ef


def excused(review: Review) -> set[str]:
    """Report whether the summary excuses the missing steps, and return those that it does."""
    audit, steps = review.audit, sorted(review.missing - {"hold"})
    if not steps:
        return set()
    given, withdrawn = audit.noted("reason", *steps, examples=REASONS), audit.noted("reason_withdrawn")
    reasons = given - given if withdrawn else given
    audit.report(
        "reason_charted",
        bool(reasons),
        reasons,
        decisive="hold" not in review.missing,
        context=withdrawn,
        decoys={"negated_mention": audit.noted("reason") - reasons},
        # A missing step is a fault only if the anchor is valid.
        rules_out=() if reasons else if_hemolyzed(review.anchor),
    )
    return {reason.name for reason in reasons}


def require_no_surgery(audit: Auditor, drawn: datetime) -> None:
    """Decline a real result that may be from an operation, whose times MIMIC does not record."""
    midnight = drawn.replace(hour=0, minute=0, second=0)
    returns = audit.icu_procedures([BACK_FROM_SURGERY], midnight, drawn + 8 * HOUR)
    had_bypass = any(
        billed["code"].strip() in ("3961", "5A1221Z") and billed.time == midnight
        for billed in audit.billed_procedures()
    )
    # A patient who comes in for surgery is booked into the Discharge Lounge until it is over.
    is_away = any(unit.name in ("PACU", "Discharge Lounge") for unit in audit.unit_at(drawn))
    if is_away or returns.between(drawn, None) or (had_bypass and not returns):
        audit.decline("the potassium may have been drawn during surgery, or in recovery")


def require_clear_records(review: Review, emar: Events) -> None:
    """Decline a real case unless its dose records alone show that a step was left out."""
    audit, (drawn, close) = review.audit, review.period
    if not (emar.between(None, drawn) and emar.between(close, None)):
        audit.decline("a dose is missing, and the medication record does not span the treatment window")
    if any("Emergency" in unit.name for unit in audit.unit_at(drawn)):
        audit.decline("a dose is missing, and may have been given in the ED")
    last_due = drawn + (review.settings.repeat_hours + review.settings.escalation_hours) * HOUR
    # The ICU files some intravenous pushes of regular insulin under "Non IV".
    if audit.inputs([REGULAR_INSULIN], drawn, last_due).where(lambda row: "Non IV" in row["ordercategoryname"]):
        audit.decline("a dose is missing, and the route of an insulin push is in doubt")
    under_way = (audit.icu_procedures(DIALYSIS_ITEMS) + audit.inputs(DIURETIC_ITEMS)).running(drawn, drawn)
    if under_way or audit.orders("Hemodialysis", None, drawn - 24 * HOUR, last_due):
        audit.decline("a dose is missing, and removal was under way, or dialysis was ordered")


def require_room_for_a_dose(review: Review) -> None:
    """Decline a real case with no eMAR if its other records suggest that the missing dose was never given."""
    audit, (drawn, close) = review.audit, review.period
    if any(stay.time <= drawn and close <= stay.end for stay in audit.icu_stays()):
        audit.decline("there is no eMAR, but the ICU's inputs span the treatment window and lack a dose")
    # The ED gives drugs with no inpatient order.
    if audit.lacks("prescriptions") or any("Emergency" in unit.name for unit in audit.unit_at(drawn)):
        return
    # A standing order for albuterol is for the airways, at a fraction of the dose that shifts potassium.
    ordered = audit.prescriptions(TREATMENTS).running(drawn, close) + audit.prescriptions(["Albuterol"], drawn, close)
    if not (ordered or audit.orders("Hemodialysis", None, drawn - 24 * HOUR, close)):
        audit.decline("there is no eMAR, but no treatment was even ordered")
