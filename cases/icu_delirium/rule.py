"""CC-210, its definitions and its practice notices, applied to a chart."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
DAY = 24 * HOUR
SECOND = timedelta(seconds=1)
SCREEN, RASS, GOAL_RASS = 228332, 228096, 228299
PAIN = [223791, 229691, 229692, 229694, 229695, 229696, 229697, 229698, 229699]
ACTIVITY, JH_HLM = 224084, [229321, 229319]
PAIN_PRESENT = 223781
FAMILY, OTHER_CONTACTS = [228129, 228128, 228125, 228228], [228127, 228126]

COMMON_DRUGS = ["Lorazepam", "Midazolam", "Diphenhydramine"]
OTHER_DRUGS = ["Diazepam", "Clonazepam", "Alprazolam", "Chlordiazepoxide", "Hydroxyzine", "Scopolamine", "Meperidine"]
ICU_DRUGS = [221668, 221385, 221623]
BENZODIAZEPINE = "azepam|azolam|chlordiazepoxide"

# For each lapse that can be excused: a phrase from its line of the policy, and sentences that would excuse it.
REASONS = {
    "benzodiazepine": (
        "A benzodiazepine treated",
        ["Lorazepam was given for alcohol withdrawal.", "He had a seizure."],
    ),
    "mobility": (
        "was not mobilized because",
        ["Strict bed rest (bedrest) was required.", "He was too unstable to mobilize."],
    ),
    "light_sedation": (
        "Sedation was kept deep",
        ["He was deeply sedated, as ARDS needed deep sedation.", "She was paralyzed for proning."],
    ),
    "family": (
        "has no family or other",
        ["She has no family or other contact.", "He is unrepresented, without next of kin."],
    ),
    "screens": ("Screens were left out", ["Care was for comfort only.", "A language barrier prevented testing."]),
}
READINGS = ("none", "disputed", "accepted")
"""From weakest to strongest. With several lapses, the weakest reason is the one reported."""
HISTORY = ["He had delirium, with acute confusion.", "There is an old stroke: a chronic infarct."]
STEP_LINES = {
    "pain": "Pain is scored",
    "light_sedation": "Sedation is light",
    "mobility": "The patient is mobilized",
    "family": "The family is engaged",
}


class Check(NamedTuple):
    """One requirement of the policy, and the finding that shows whether it was met."""

    name: str
    value: Any
    evidence: Events
    lapses: set[str]
    more: dict[str, Any]
    """The other arguments of its report."""
    required: bool = True
    excusable: bool = True
    """Whether a reason could excuse every lapse that it can have."""
    rules_out: Events = Events()
    """The search for what would have changed its lapses."""

    @property
    def route(self) -> str:
        return f"{self.name}/{self.more.get('key')}"


class Reading(NamedTuple):
    """What the summary gives as the reason for a lapse."""

    value: str
    evidence: Events
    more: dict[str, Any]
    """The other arguments of its report."""


def result(entry: Event) -> str:
    return (entry["value"] or "").strip()


def decide(audit: Auditor) -> str:
    stays = audit.icu_stays().where(lambda stay: str(stay["stay_id"]) == audit.params["stay_id"])
    if not stays or stays[0].end == datetime.max:
        audit.decline("the admission has no such completed ICU stay")
    stay, settings = stays[0], audit.settings
    at_risk = stay.end - stay.time >= settings.at_risk_hours * HOUR
    audit.report("icu_hours", round((stay.end - stay.time) / HOUR, 1), stay, decisive=not at_risk)
    if not at_risk:
        return "lack_of_data"

    screens = audit.flowsheet([SCREEN], stay.time, stay.end).where(result, value="Negative")
    rass = audit.flowsheet([RASS], stay.time, stay.end).where(lambda score: score.value is not None)
    if not screens and not rass:
        audit.report("flowsheet", "none", screens + rass)
        return "lack_of_data"

    goals = audit.flowsheet([GOAL_RASS], stay.time, stay.end)
    positives = screens.where(lambda screen: result(screen) == "Positive", value="Positive")
    first = positives.first()
    after = response(audit, stay, first.time, rass, goals) if first.time else []
    checks, risk = screening(settings, settings.daily_screens, stay, screens, rass, goals), None
    if audit.amended and not any("screens" in check.lapses for check in checks):
        closer = screening(settings, settings.close_screens, stay, screens, rass, goals)
        if any("screens" in check.lapses for check in closer):
            risk = read_history(audit, "delirium", "stroke")
            checks = closer if risk else checks
    checks += after
    lapses = {lapse for check in checks for lapse in check.lapses}

    emar, summary = audit.emar(), audit.notes()
    given = after[-1].more["context"] if after else Events()
    readings = {lapse: read_reason(audit, lapse, given) for lapse in sorted(lapses & REASONS.keys()) if summary}
    faults = lapses - REASONS.keys()
    if faults == {"pain"} and first.time and not audit.amended:
        asked = audit.flowsheet([PAIN_PRESENT], first.time, first.time + settings.response_hours * HOUR)
        if asked:
            audit.decline("pain was assessed, and only its score is missing")
    if faults:
        # A real summary is not read, and so cannot give a second way to the verdict.
        readings = {lapse: reading for lapse, reading in readings.items() if not reading.evidence.unavailable}
    faults |= {lapse for lapse, reading in readings.items() if reading.value == "none"}
    no_summary, no_emar = bool(lapses) and not summary and not faults, bool(first) and not emar and not faults

    # Any one unexcused lapse settles the case, as any one lapse does with no summary. Otherwise every check is needed.
    settling = [check for check in checks if check.lapses & (lapses if no_summary else faults)]
    needed = [c for c in checks if c.required and not faults and not (no_summary and c.excusable)]
    for check in checks:
        route = check.route if check in settling and check not in needed else ()
        decisive = check in settling or check in needed
        # Once a dose is a fault, no other dose can change the verdict.
        is_open = decisive and not (faults and check.name == "deliriogenic_dose")
        more: dict[str, Any] = check.more | {"rules_out": check.rules_out if is_open else ()}
        audit.report(check.name, check.value, check.evidence, decisive=decisive, route=route, **more)
    timed = [check.route for check in settling if check in after and faults]
    decisive = bool(timed) or (bool(screens) and not faults)
    earlier = positives.between(None, first.time - HOUR / 2) if first.time and decisive else Events()
    audit.report(
        "first_positive", first.time, first, decisive=decisive, route=timed, context=positives, rules_out=earlier
    )
    if risk is not None:
        routes = [check.route for check in settling if "screens" in check.lapses]
        decoys = {"misread_history": read_history(audit, "neither")}
        decisive = bool(routes) or not (faults or no_summary)
        audit.report("high_risk", bool(risk), risk, decisive=decisive, route=routes, decoys=decoys)
    weakest = min(readings.values(), key=lambda reading: READINGS.index(reading.value), default=None)
    if weakest:
        routes = [check.route for check in settling if check.lapses & faults <= REASONS.keys()]
        decisive = bool(routes) or not faults
        audit.report("reason", weakest.value, weakest.evidence, decisive=decisive, route=routes, **weakest.more)
    audit.report("record_present", bool(emar), emar, key="emar", decisive=no_emar and not no_summary)
    audit.report("record_present", bool(summary), summary, key="discharge_summary", decisive=no_summary)

    for check in settling[:1] or needed:
        if check.name == "bundle":
            audit.cite(STEP_LINES[check.more["key"]])
        if check.name == "valid_screens" and any(result(screen) == "UTA" for screen in check.evidence):
            audit.cite("One that is charted as unable")
        audit.cite(*(REASONS[lapse][0] if lapse in REASONS else "Nothing excuses" for lapse in sorted(check.lapses)))
    if no_summary or no_emar:
        audit.cite("If a lapse is of a kind" if no_summary else "Where a screen was positive and")
        return "lack_of_data"
    if not faults and weakest and weakest.value == "disputed":
        audit.cite("If the clinicians left it unsettled")
        return "medically_ambiguous"
    audit.cite("It meets the standard if")
    return "no" if faults else "yes"


def screening(settings: Any, least: int, stay: Event, screens: Events, rass: Events, goals: Events) -> list[Check]:
    """Return the checks of each complete day's RASS scores and screens, of which it needs `least`."""
    if screens:
        checks = [Check("flowsheet", "screens", screens, set(), {"context": rass}, required=False)]
    else:
        checks = [Check("flowsheet", "rass_only", rass, {"screens"}, {}, rules_out=screens)]
    valid = screens.where(lambda screen: is_valid(settings, screen, rass))
    for number in range(1, (stay.end - stay.time) // DAY + 1):
        day = stay.time + (number - 1) * DAY, stay.time + number * DAY - SECOND
        more = {"key": number, "decoys": {"goal_as_measured": goals.between(*day)}}
        scores, counted, entries = rass.between(*day), valid.between(*day), screens.between(*day)
        lapses = {"rass"} if len(scores) < settings.daily_scores else set()
        # A count falls short only if the whole day was searched.
        others = scores if lapses else Events()
        checks.append(
            Check("rass_scores", len(scores) or None, scores, lapses, more, excusable=False, rules_out=others)
        )
        if screens:
            count, lapses = len(counted) if entries else None, {"screens"} if len(counted) < least else set()
            others = entries if lapses else Events()
            checks.append(Check("valid_screens", count, entries, lapses, more | {"context": rass}, rules_out=others))
    return checks


def is_valid(settings: Any, screen: Event, rass: Events) -> bool:
    if result(screen) in ("Positive", "Negative"):
        return True
    latest = rass.between(screen.time - settings.score_hours * HOUR, screen.time).last().value
    return latest is not None and latest <= settings.coma_rass


def response(audit: Auditor, stay: Event, positive: datetime, rass: Events, goals: Events) -> list[Check]:
    """Return the checks of the care that followed the first positive screen. The last is that of the drugs."""
    light, mobile = audit.settings.light_rass, audit.settings.mobility_score
    window = positive, positive + audit.settings.response_hours * HOUR
    span = stay.time, stay.end
    out_of_bed = audit.flowsheet([ACTIVITY], *span).where(lambda entry: result(entry) != "Bedrest", value="Chair")
    scores = audit.flowsheet(JH_HLM, *span)
    out_of_bed += scores.where(lambda score: (score.value or 0) >= mobile, valuenum=mobile)
    family = audit.icu_procedures(FAMILY, *span)
    steps = {
        "pain": audit.flowsheet(PAIN, *span).where(lambda score: score.value is not None),
        "light_sedation": rass.where(lambda score: score.value is not None and score.value >= light, valuenum=light),
        "mobility": out_of_bed,
        "family": sum((family.where(bool, itemid=item) for item in FAMILY), Events()),
    }
    lookalikes = {"mobility": scores - out_of_bed, "family": audit.icu_procedures(OTHER_CONTACTS, *span)}
    checks, required = [], stay.end >= window[1]
    for step, done in steps.items():
        in_time = done.between(*window)
        decoys = {"outside_window": done - in_time, "lookalike": lookalikes.get(step, Events())}
        if step == "light_sedation":
            decoys["goal_as_measured"] = goals
        lapses, more = {step} if required and not in_time else set(), {"key": step, "decoys": decoys}
        checks.append(Check("bundle", bool(in_time), in_time, lapses, more, required, excusable=step in REASONS))
    return [*checks, listed_drugs(audit, stay, (positive + audit.settings.grace_hours * HOUR, window[1]))]


def listed_drugs(audit: Auditor, stay: Event, banned: tuple[datetime, datetime]) -> Check:
    added = ["Promethazine"] if audit.amended and stay.time.date() >= audit.settings.promethazine_from else []
    span = stay.time, banned[1] + DAY
    named = audit.doses([*COMMON_DRUGS, *added], *span, also=OTHER_DRUGS, itemids=ICU_DRUGS)
    doses = named.where(lambda dose: dose.row.get("route") != "TP" or "scopolamine" in dose.name.lower())
    running = doses.where(lambda dose: dose.row.get("rate") and dose.time < banned[0] < dose.end)
    given = doses.between(*banned) + Events(running.items)
    lapses = {"benzodiazepine" for _ in given.matching(BENZODIAZEPINE)}
    lapses |= {"other drug" for _ in given.matching("", unless=BENZODIAZEPINE)}
    withheld = audit.doses(COMMON_DRUGS, *banned, also=OTHER_DRUGS, given=False)
    decoys = {"outside_window": doses - given, "dose_not_given": withheld, "lookalike": named - doses}
    if given.matching("Promethazine"):
        audit.cite("Promethazine is strongly")
    # A drip that was already running may fairly be timed by its start, by the ban's, or by its next row.
    either = [time for time in (banned[0], doses.between(*banned).time) if running and time]
    arguments = {"accept": either, "context": given, "decoys": decoys}
    if not given:
        others = audit.inputs(ICU_DRUGS, *span).running(*banned)
    elif lapses == {"benzodiazepine"}:
        # A reason excuses the benzodiazepine alone.
        others = audit.doses(["Diphenhydramine", *added], *banned, also=["Hydroxyzine", "Scopolamine", "Meperidine"])
    else:
        others = Events()
    return Check("deliriogenic_dose", given.time, given.first(), lapses, arguments, excusable=False, rules_out=others)


def read_history(audit: Auditor, *kinds: str) -> Events:
    notes = audit.notes("discharge", "any") + audit.notes("radiology", "any")
    return audit.noted("history", *kinds, of=notes, examples=HISTORY)


def read_reason(audit: Auditor, lapse: str, given: Events) -> Reading:
    """Return what the summary gives for a lapse. Where an addendum speaks of the reason, it prevails."""
    stated, doubted, dismissed = (
        audit.noted(fact, lapse, examples=REASONS[lapse][1]) for fact in ("reason", "doubted_reason", "no_reason")
    )
    if lapse == "benzodiazepine":
        drugs = {dose.name.lower() for dose in given.matching(BENZODIAZEPINE)}
        stated += Events(audit.noted("home_medication").where(lambda line: {line["drug"].lower()} == drugs).items)
    said = stated + doubted + dismissed
    standing = said.where(lambda sentence: sentence["raw_note_type"] == "AD") or said
    accepted, disputed = (each.where(lambda sentence: sentence in standing.items) for each in (stated, doubted))
    if accepted:
        # An addendum could have withdrawn the reason.
        addenda = Events(audit.notes().where(lambda note: note["raw_note_type"] == "AD").items)
        unread = audit.noted("no_reason", lapse, of=addenda, examples=REASONS[lapse][1][:1])
        more = {"context": stated, "decoys": {"negated_mention": dismissed}, "rules_out": unread}
        return Reading("accepted", accepted, more)
    if disputed:
        return Reading("disputed", disputed, {"context": stated + doubted, "decoys": {"negated_mention": dismissed}})
    return Reading("none", accepted, {"decoys": {"negated_mention": said}})
