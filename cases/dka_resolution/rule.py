"""END-140, its definitions and its practice notices, applied to a chart."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from pytest_clinicare import Auditor, Event, Events

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
REGULAR_INSULIN, NPH, FINGER_STICK = 223258, 223259, 225664
DEXTROSE = [225823, 225825, 225827, 225941, 220949, 220950]
TESTS = ("glucose", "bicarbonate", "anion gap", "ph", "Hydroxybutyrate", "potassium")
EVENTS = ("pulmonary_edema", "cerebral_edema", "acute_kidney_injury", "thrombosis")
EVENT_EXAMPLES = [
    "Pulmonary edema developed on the first ICU day.",
    "Acute kidney injury (AKI) set in on the first ICU day.",
    "A DVT, a deep venous thrombosis, formed on the first ICU day.",
]
LOW_EXAMPLES = [
    "He had severe hypoglycemia that needed glucagon.",
    "Her impaired awareness, or unawareness, means no warning of a low blood sugar.",
]

Window = tuple[datetime, datetime]
Labs = dict[str, Events]


class Protocol(NamedTuple):
    """What the records show of the treatment."""

    breached: bool
    gap: str | None
    """A phrase from the line of the policy that says why a breach cannot be ruled out, if it cannot."""
    report: Callable[[bool], None]
    """Reports the findings, given whether the verdict is No. Each breach is then a route; else all are needed."""


def measured(results: Events) -> Events:
    return results.where(lambda result: result.value is not None)


def under(results: Events, limit: float) -> Events:
    return results.where(
        lambda result: result.value is not None and result.value < limit, valuenum=limit - (1 if limit > 20 else 0.1)
    )


def infusions(audit: Auditor, itemids: list[int], stay: Event) -> Events:
    # A drip that came with the patient may be charted as starting before the stay did.
    early = audit.inputs(itemids, stay.time - DAY, stay.time).where(lambda row: row["stay_id"] == stay["stay_id"])
    rows = audit.inputs(itemids, stay.time, stay.end) + Events(early.items)
    return rows.where(lambda row: row["rate"], rate=5.0)


def running(rows: Events, time: datetime) -> bool:
    return any(row.time <= time < row.end for row in rows)


def decide(audit: Auditor) -> str:
    stays = audit.icu_stays().where(lambda stay: str(stay["stay_id"]) == audit.params["stay_id"])
    if not stays:
        audit.decline("the admission has no such ICU stay")
    stay, settings = stays[0], audit.settings
    window = stay.time, stay.time + settings.window_hours * HOUR
    span = stay.time - settings.before_hours * HOUR, window[1] + DAY
    labs = {name: measured(audit.labs(name, *span)) for name in TESTS}
    everything = sum(labs.values(), Events())
    lowest = labs["bicarbonate"].between(None, stay.time + settings.after_hours * HOUR).lowest()
    presenting = everything.between(lowest.time, lowest.time) if lowest else Events()
    if not any(shows_ketoacidosis(settings, panel(settings, labs, result.time)) for result in lowest):
        audit.report("presenting_bicarbonate", lowest.value, lowest, context=presenting)
        audit.cite("only if our own laboratory confirmed")
        return "lack_of_data"

    panels = labs["bicarbonate"].where(lambda row: {"glucose", "anion gap"} <= panel(settings, labs, row.time).keys())
    cleared = panels.where(
        lambda row: shows_resolution(settings, panel(settings, labs, row.time)), valuenum=settings.resolved_bicarbonate
    )
    resolved, last = cleared.between(*window).first(), panels.between(*window).last()
    followed = last.time is not None and last.time >= window[1] - settings.final_hours * HOUR
    summary = audit.notes()
    narrative = summary + audit.notes("radiology")
    new = audit.noted("event", *EVENTS, of=narrative, examples=EVENT_EXAMPLES)
    # A store with no summaries at all does not show that this admission had none.
    summarized = bool(summary or summary.unavailable or new)
    treatment = protocol(audit, stay, window, labs)
    # An unread summary may hold an event, so beside a breach it gives no second way to the verdict.
    persisted = not resolved and followed and summarized and not new and not (treatment.breached and new.unavailable)

    if treatment.breached:
        verdict, line = "no", "Each of the following is a major breach"
    elif persisted:
        verdict, line = "no", "Where DKA persisted"
    elif treatment.gap:
        verdict, line = "lack_of_data", treatment.gap
    elif resolved:
        verdict, line = "yes", "A stay meets the standard"
    elif not followed:
        verdict, line = "lack_of_data", "DKA is shown to have persisted"
    else:
        verdict, line = "medically_ambiguous" if summarized else "lack_of_data", "Where DKA persisted"
    audit.cite(line, "The review period opens")
    audit.report("presenting_bicarbonate", lowest.value, lowest, decisive=verdict != "lack_of_data", context=presenting)
    treatment.report(verdict == "no")

    def whole(draw: Events) -> Events:
        return sum((results.between(draw.time, draw.time) for results in labs.values()), draw) if draw else draw

    def report(name: str, value: object, found: Events, *, needed: bool = True, **more: Any) -> None:
        decisive = needed and (persisted or not treatment.breached)
        audit.report(name, value, found, decisive=decisive, route="persisted" if persisted else (), **more)

    reach = last.time + settings.gas_minutes * MINUTE if last.time else datetime.min
    late = everything.between(window[1] + MINUTE, None) - (labs["ph"] + labs["Hydroxybutyrate"]).between(None, reach)
    lone = under(labs["anion gap"], settings.closed_gap + 0.5).between(window[0], resolved.time or window[1])
    void = sum((audit.labs(name, *span, void=True) for name in TESTS[:3]), Events())
    decoys, context = {"outside_window": late, "void_result": void}, everything - late
    report("resolution_time", resolved.time, whole(resolved), context=context, decoys=decoys | {"single_marker": lone})
    if resolved:
        return verdict

    report("last_panel_time", last.time, whole(last), context=context, decoys=decoys)
    if summarized:
        kinds = [event.name for event in new] or ["none"]
        decoys = {"negated_mention": audit.noted("event", "not_new", of=narrative)}
        report("new_event", kinds[0], new, needed=followed, accept=kinds[1:], decoys=decoys)
    return verdict


def panel(settings: Any, labs: Labs, time: datetime) -> dict[str, float]:
    values = {}
    for name, results in labs.items():
        reach = settings.gas_minutes * MINUTE if name in ("ph", "Hydroxybutyrate") else timedelta(0)
        near = sorted(results.between(time - reach, time + reach), key=lambda result: abs(result.time - time))
        if near and near[0].value is not None:
            values[name] = near[0].value
    return values


def shows_ketoacidosis(settings: Any, values: dict[str, float]) -> bool:
    is_acidotic = values["bicarbonate"] < settings.dka_bicarbonate and values.get("anion gap", 0) > settings.closed_gap
    return bool(is_acidotic and values.get("glucose", 0) >= settings.dka_glucose)


def shows_resolution(settings: Any, values: dict[str, float]) -> bool:
    bicarbonate, ph, gap = values["bicarbonate"], values.get("ph", 0), values["anion gap"]
    markers = [bicarbonate >= settings.resolved_bicarbonate, ph > settings.resolved_ph, gap <= settings.closed_gap]
    by_ketones = values.get("Hydroxybutyrate", 9) < settings.cleared_ketones and (
        ph >= settings.resolved_ph or bicarbonate >= settings.ketone_bicarbonate
    )
    return bool(values["glucose"] < settings.resolved_glucose and (sum(markers) >= 2 or by_ketones))


class Steps:
    """The steps of the protocol. Their findings wait for the verdict, since one breach makes the rest needless."""

    def __init__(self, audit: Auditor, stay: Event, window: Window, insulin: Events) -> None:
        self.audit, self.settings = audit, audit.settings
        self.stay, self.window, self.insulin = stay, window, insulin
        self.stop = max(row.end for row in insulin)
        self.breaches: set[str] = set()
        self._findings: list[tuple[list[str], bool, str, object, Events, dict[str, Any]]] = []

    def note(
        self, steps: list[str], name: str, value: object, found: Events, *, needed: bool = True, **more: Any
    ) -> None:
        self._findings.append((steps, needed, name, value, found, more))

    def report(self, failed: bool) -> None:
        for steps, needed, name, value, found, more in self._findings:
            routes = [step for step in steps if step in self.breaches]
            self.audit.report(name, value, found, decisive=bool(routes) if failed else needed, route=routes, **more)


def protocol(audit: Auditor, stay: Event, window: Window, labs: Labs) -> Protocol:
    insulin = infusions(audit, [REGULAR_INSULIN], stay)
    if not insulin:
        gap = "The protocol cannot be shown"
        return Protocol(False, gap, lambda failed: audit.report("insulin_stop", None, insulin, decisive=not failed))
    steps = Steps(audit, stay, window, insulin)
    is_judged = check_overlap(steps)
    check_potassium(steps, labs["potassium"])
    check_dextrose(steps, labs["glucose"])
    return Protocol(bool(steps.breaches), None if is_judged else "The overlap cannot be judged", steps.report)


def check_overlap(steps: Steps) -> bool:
    """Check the basal dose, and return whether the records allow it to be judged."""
    audit, insulin, stop = steps.audit, steps.insulin, steps.stop
    span, due = (stop - steps.settings.basal_hours * HOUR, stop), stop - steps.settings.overlap_minutes * MINUTE
    others = ["Detemir", "Degludec", "NPH"]
    doses = audit.doses(["Insulin Glargine"], also=["Glargine", *others], itemids=[223260]) + audit.inputs([NPH])
    basal, stopped_in_icu = doses.between(*span).first(), stop < steps.stay.end
    is_judged = stopped_in_icu and bool(basal or audit.emar())
    # An earlier dose would have overlapped, and any emar row at all would have let the overlap be judged.
    unseen = audit.emar() if stopped_in_icu and not is_judged else Events()
    if is_judged and (basal.time is None or basal.time > due):
        steps.breaches.add("overlap")
        unseen = doses.between(span[0], due)
    last = insulin.where(lambda row: row.end == stop)
    steps.note(["overlap"], "insulin_stop", stop, last, context=insulin, rules_out=insulin.between(stop, None))
    withheld = audit.doses(["Glargine", *others], *span, given=False)
    decoys = {"dose_not_given": withheld, "outside_window": doses - doses.between(*span)}
    steps.note(
        ["overlap"],
        "basal_time",
        basal.time,
        basal,
        needed=stopped_in_icu,
        context=insulin,
        decoys=decoys,
        rules_out=unseen,
    )
    return is_judged


def check_dextrose(steps: Steps, drawn: Events) -> None:
    audit, settings, insulin, window = steps.audit, steps.settings, steps.insulin, steps.window
    fluids, grace = infusions(audit, DEXTROSE, steps.stay), settings.dextrose_minutes * MINUTE
    dextrose = fluids.between(*window).first()
    glucose = (drawn + measured(audit.flowsheet([FINGER_STICK], *window))).between(*window)

    def breaches(first: Events, level: float) -> set[str]:
        fell = under(glucose, level).where(lambda result: running(insulin, result.time)).time
        is_late = fell and running(insulin, fell + grace) and (first.time is None or first.time > fell + grace)
        lapsed = first.time and longest_lapse(insulin, fluids, glucose, level, (first.time, window[1])) > grace
        return {step for step, is_breach in {"late_dextrose": is_late, "lapsed_dextrose": lapsed}.items() if is_breach}

    level = settings.dextrose_glucose
    found = breaches(dextrose, level)
    carried = fluids.where(lambda row: row.time < window[0] < row.end).first()
    if carried and breaches(carried, level) != found:
        audit.decline("a breach turns on dextrose that began before the stay")
    guarded = breaches(dextrose, settings.guarded_glucose) if audit.amended and not found else set()
    if guarded and prone_to_lows(steps, sorted(guarded)):
        level, found = settings.guarded_glucose, guarded
    steps.breaches |= found

    around, fallen = fluids + glucose + insulin, under(glucose, level)
    # Dextrose was late only if none ran sooner, and in time only if the glucose did not fall sooner.
    if "late_dextrose" in found:
        sooner = fluids.between(window[0], dextrose.time or window[1])
    else:
        sooner = fallen.between(insulin.time, min(dextrose.time or steps.stop, steps.stop) - grace - MINUTE)
    steps.note(
        ["late_dextrose"],
        "dextrose_start",
        dextrose.time,
        dextrose,
        needed=bool(fallen),
        context=around,
        rules_out=sooner,
    )
    if dextrose:
        ending = next(row for row in fluids if row.time >= dextrose[0].time and not running(fluids, row.end))
        resumed = fluids.between(ending.end, ending.end + grace) if "lapsed_dextrose" in found else Events()
        last = Events((ending,))
        steps.note(
            ["lapsed_dextrose"], "dextrose_stop", ending.end, last, needed=False, context=around, rules_out=resumed
        )


def longest_lapse(insulin: Events, dextrose: Events, glucose: Events, level: float, span: Window) -> timedelta:
    """Return the longest time for which insulin ran without dextrose while the latest glucose was below the level."""
    time, uncovered, longest = span[0], timedelta(0), timedelta(0)
    while time < span[1]:
        is_bare = not running(dextrose, time) and running(insulin, time)
        uncovered = uncovered + MINUTE if is_bare and under(glucose.between(None, time).last(), level) else timedelta(0)
        time, longest = time + MINUTE, max(longest, uncovered)
    return longest


def prone_to_lows(steps: Steps, breaches: list[str]) -> bool:
    """Return whether any summary shows a severe low or impaired awareness that no later note withdraws."""
    audit = steps.audit
    notes = audit.notes("discharge", "any")
    stated = audit.noted("lows", "severe", "unaware", of=notes, examples=LOW_EXAMPLES)
    corrections = audit.noted("lows", "withdrawn", of=notes)
    standing = stated.where(lambda said: all(correction.time < said.time for correction in corrections))
    decoys = {"misread_history": audit.noted("lows", "harmless", of=notes) + (stated - standing)}
    steps.note(breaches, "prone_to_lows", bool(standing), standing, context=corrections, decoys=decoys)
    return bool(standing)


def replacements(steps: Steps) -> Events:
    """Return the doses of potassium that count as replacement in this stay."""
    audit, least = steps.audit, steps.settings.replace_meq
    names = ["Potassium Chloride", "Potassium Phosphate"]
    doses = audit.doses(names, also=["Potassium Phos"], itemids=[225166, 227522, 225925, 225834])
    if not audit.amended or steps.stay.time.date() < steps.settings.replace_from:
        return doses
    enough = doses.where(
        lambda dose: "Phos" in dose.name or (dose.value or 0) >= least, dose_given=str(least), amount=least
    )
    if len(enough) < len(doses):
        audit.cite("Potassium runs are often abandoned")
    return enough


def check_potassium(steps: Steps, potassium: Events) -> None:
    settings, insulin = steps.settings, steps.insulin
    low, context = under(potassium.between(*steps.window), settings.low_potassium), potassium + insulin
    if not low:
        steps.note(["potassium"], "low_potassium", "none", low, context=context)
        return
    doses, hold, limit = replacements(steps), settings.hold_hours * HOUR, settings.low_potassium
    normal = potassium.where(lambda result: (result.value or 0) >= limit, valuenum=limit)
    evidence, rechecks, wanted, restarts = low, Events(), Events(), Events()
    continued = unreplaced = False
    for result in low:
        due, safe = result.time + hold, normal.between(result.time, None).time or steps.window[1]
        nearby = [row for row in insulin if row.time <= safe + hold and row.end > result.time]
        replaced = doses.between(result.time, result.time + settings.replace_hours * HOUR)
        evidence += Events(tuple(nearby)) + replaced
        restarts += insulin.between(due, safe)
        if due < safe and any(row.time < safe and row.end > due for row in nearby):
            continued, rechecks = True, rechecks + normal.between(result.time + MINUTE, due)
        if not replaced:
            unreplaced, wanted = True, wanted + replaced
    if continued or unreplaced:
        steps.breaches.add("potassium")
        response, others = ("insulin_continued", rechecks) if continued else ("not_replaced", wanted)
    else:
        response, others = "held_and_replaced", low + restarts
    # A dose that was too small, or a recheck that is void, is part of the account.
    context += steps.audit.doses(["Potassium Chloride"], itemids=[225166])
    context += steps.audit.labs("potassium", *steps.window, void=True)
    steps.note(["potassium"], "low_potassium", response, evidence, context=context, rules_out=others)
