"""policies/icu-delirium.md, applied to a chart."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
DAY = 24 * HOUR
SECOND = timedelta(seconds=1)
SCREEN, RASS, GOAL_RASS = 228332, 228096, 228299
PAIN = [223791, 229691, 229692, 229694, 229695, 229696, 229697, 229698, 229699]
ACTIVITY, JH_HLM = 224084, [229321, 229319]
FAMILY = [228129, 228128, 228125, 228228]

COMMON_DRUGS = ["Lorazepam", "Midazolam", "Diphenhydramine"]
OTHER_DRUGS = ["Diazepam", "Clonazepam", "Alprazolam", "Chlordiazepoxide", "Hydroxyzine", "Scopolamine", "Meperidine"]
ICU_DRUGS = [221668, 221385, 221623]
BENZODIAZEPINE = "azepam|azolam|chlordiazepoxide"

# For each lapse that can be excused: the reason, and sentences that would give it.
REASONS = {
    "benzodiazepine": (
        r"\b(alcohol|benzodiazepine) withdrawal\b|\bseizures?\b",
        ["Lorazepam was given for alcohol withdrawal.", "He had a seizure."],
    ),
    "mobility": (r"\bbed ?rest\b", ["Strict bed rest was required.", "She was kept on bedrest."]),
    "light_sedation": (
        r"\b(deep sedation|deeply sedated)\b.*\b(paraly|pron(ed|ing)|intracranial)",
        ["Deep sedation was required for proning.", "He was deeply sedated for paralysis."],
    ),
    "family": (r"\b(has no|declined) (family|contacts)\b", ["She has no family.", "He has no contacts."]),
    "screens": (
        r"\bcomfort measures\b|\blanguage barrier\b|\bdeaf(ness)?\b",
        ["Care was for comfort only.", "A language barrier prevented testing.", "He is deaf."],
    ),
}
READINGS = ("none", "disputed", "accepted")
"""From weakest to strongest. With several lapses, the weakest reason is the one reported."""
DOUBT = r"\b(unclear|uncertain|disagreed|may or may not)\b"
OVER = r"\bwas lifted\b"
# The policy's line for each step of the bundle, and for what excuses each lapse.
STEP_LINES = {
    "pain": 'Pain: a "Pain Level"',
    "light_sedation": "Light sedation: a RASS",
    "mobility": 'Mobility: an "Activity"',
    "family": "Family: a family update",
}
REASON_LINES = {
    "benzodiazepine": "For a benzodiazepine:",
    "mobility": "For mobility:",
    "light_sedation": "For light sedation:",
    "family": "For family:",
    "screens": "For screens:",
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


def result(entry: Event) -> str:
    return (entry["value"] or "").strip()


def decide(audit: Auditor) -> str:
    stays = audit.icu_stays().where(lambda stay: str(stay["stay_id"]) == audit.params["stay_id"])
    if not stays or stays[0].end == datetime.max:
        audit.decline("the admission has no such completed ICU stay")
    stay = stays[0]
    at_risk = stay.end - stay.time >= DAY
    audit.report("icu_hours", round((stay.end - stay.time) / HOUR, 1), stay, decisive=not at_risk)
    if not at_risk:
        audit.cite("Lack of Data: the stay lasted")
        return "lack_of_data"

    screens = audit.flowsheet([SCREEN], stay.time, stay.end).where(result, value="Negative")
    rass = audit.flowsheet([RASS], stay.time, stay.end).where(lambda score: score.value is not None)
    if not screens and not rass:
        audit.report("flowsheet", "none", screens + rass)
        audit.cite("Lack of Data: the stay has neither")
        return "lack_of_data"

    goals = audit.flowsheet([GOAL_RASS], stay.time, stay.end)
    positives = screens.where(lambda screen: result(screen) == "Positive", value="Positive")
    first = positives.first()
    after = response(audit, stay, first.time, rass, goals) if first.time else []
    checks = screening(stay, screens, rass, goals) + after
    lapses = {lapse for check in checks for lapse in check.lapses}

    emar, summary = audit.emar(), audit.notes()
    readings = {lapse: read_reason(audit, lapse) for lapse in sorted(lapses & REASONS.keys()) if summary}
    faults = lapses - REASONS.keys()
    if faults:
        # A real summary is not read, and so cannot give a second way to the verdict.
        readings = {lapse: reading for lapse, reading in readings.items() if not reading[1].unavailable}
    faults |= {lapse for lapse, (reason, *_) in readings.items() if reason == "none"}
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
    reason = None
    if readings:
        reason, evidence, dismissed = min(readings.values(), key=lambda reading: READINGS.index(reading[0]))
        routes = [check.route for check in settling if check.lapses & faults <= REASONS.keys()]
        decoys = {"negated_mention": dismissed}
        audit.report("reason", reason, evidence, decisive=bool(routes) or not faults, route=routes, decoys=decoys)
    audit.report("record_present", bool(emar), emar, key="emar", decisive=no_emar and not no_summary)
    audit.report("record_present", bool(summary), summary, key="discharge_summary", decisive=no_summary)

    for check in settling[:1] or needed:
        if check.name == "bundle":
            audit.cite(STEP_LINES[check.more["key"]])
        if check.name == "valid_screens" and any(result(screen) == "UTA" for screen in check.evidence):
            audit.cite("A screen charted as UTA")
        audit.cite(*(REASON_LINES.get(lapse, "Nothing excuses too few") for lapse in sorted(check.lapses)))
    if not faults and not all(check.required for check in after):
        audit.cite("These four steps are not required")
    if faults:
        audit.cite("No: there is a lapse")
        return "no"
    if no_summary or no_emar:
        audit.cite("Lack of Data: there is a lapse" if no_summary else "Lack of Data: a screen was Positive")
        return "lack_of_data"
    if reason == "disputed":
        audit.cite("A reason is disputed if", "Medically Ambiguous: the only reason")
        return "medically_ambiguous"
    audit.cite("Yes: otherwise")
    return "yes"


def screening(stay: Event, screens: Events, rass: Events, goals: Events) -> list[Check]:
    """The checks of each complete day's screens and RASS scores."""
    if screens:
        checks = [Check("flowsheet", "screens", screens, set(), {"context": rass}, required=False)]
    else:
        checks = [Check("flowsheet", "rass_only", rass, {"screens"}, {}, rules_out=screens)]
    valid = screens.where(lambda screen: is_valid(screen, rass))
    for number in range(1, (stay.end - stay.time) // DAY + 1):
        day = stay.time + (number - 1) * DAY, stay.time + number * DAY - SECOND
        more = {"key": number, "decoys": {"goal_as_measured": goals.between(*day)}}
        scores, counted, entries = rass.between(*day), valid.between(*day), screens.between(*day)
        lapses = {"rass"} if len(scores) < 5 else set()
        # A count falls short only if the whole day was searched.
        others = scores if lapses else Events()
        checks.append(
            Check("rass_scores", len(scores) or None, scores, lapses, more, excusable=False, rules_out=others)
        )
        if screens:
            count, lapses = len(counted) if entries else None, {"screens"} if len(counted) < 2 else set()
            others = entries if lapses else Events()
            checks.append(Check("valid_screens", count, entries, lapses, more | {"context": rass}, rules_out=others))
    return checks


def is_valid(screen: Event, rass: Events) -> bool:
    if result(screen) in ("Positive", "Negative"):
        return True
    latest = rass.between(screen.time - 4 * HOUR, screen.time).last().value
    return latest is not None and latest <= -4


def response(audit: Auditor, stay: Event, positive: datetime, rass: Events, goals: Events) -> list[Check]:
    """The checks of the care that followed the first positive screen."""
    window = positive, positive + DAY
    span = stay.time, stay.end
    out_of_bed = audit.flowsheet([ACTIVITY], *span).where(lambda entry: result(entry) != "Bedrest", value="Chair")
    out_of_bed += audit.flowsheet(JH_HLM, *span).where(lambda score: (score.value or 0) >= 3, valuenum=3)
    family = audit.icu_procedures(FAMILY, *span)
    steps = {
        "pain": audit.flowsheet(PAIN, *span).where(lambda score: score.value is not None),
        "light_sedation": rass.where(lambda score: score.value is not None and score.value >= -2, valuenum=-2),
        "mobility": out_of_bed,
        "family": sum((family.where(bool, itemid=item) for item in FAMILY), Events()),
    }
    checks, required = [], stay.end >= window[1]
    for step, done in steps.items():
        in_time = done.between(*window)
        decoys = {"outside_window": done - in_time}
        if step == "light_sedation":
            decoys["goal_as_measured"] = goals
        lapses, more = {step} if required and not in_time else set(), {"key": step, "decoys": decoys}
        checks.append(Check("bundle", bool(in_time), in_time, lapses, more, required, excusable=step in REASONS))

    banned = window[0] + 4 * HOUR, window[1]
    doses = audit.doses(COMMON_DRUGS, stay.time, window[1] + DAY, also=OTHER_DRUGS, itemids=ICU_DRUGS)
    running = doses.where(lambda dose: dose.row.get("rate") and dose.time < banned[0] < dose.end)
    given = doses.between(*banned) + Events(running.items)
    lapses = {"benzodiazepine" for _ in given.matching(BENZODIAZEPINE)}
    lapses |= {"other drug" for _ in given.matching("", unless=BENZODIAZEPINE)}
    withheld = audit.doses(COMMON_DRUGS, *banned, also=OTHER_DRUGS, given=False)
    decoys = {"outside_window": doses - given, "dose_not_given": withheld}
    # A drip that was already running may fairly be timed by its start, by the ban's, or by its next row.
    either = [time for time in (banned[0], doses.between(*banned).time) if running and time]
    arguments = {"accept": either, "context": given, "decoys": decoys}
    if not given:
        others = audit.inputs(ICU_DRUGS, stay.time, window[1] + DAY).running(*banned)
    elif lapses == {"benzodiazepine"}:
        # A reason excuses the benzodiazepine alone.
        others = audit.doses(["Diphenhydramine"], *banned, also=["Hydroxyzine", "Scopolamine", "Meperidine"])
    else:
        others = Events()
    dose = Check("deliriogenic_dose", given.time, given.first(), lapses, arguments, excusable=False, rules_out=others)
    return [*checks, dose]


def read_reason(audit: Auditor, lapse: str) -> tuple[str, Events, Events]:
    """What the summary gives for a lapse, the sentences that give it, and the mentions that excuse nothing."""
    pattern, examples = REASONS[lapse]
    mentions = audit.sentences().matching(pattern, examples=examples)
    course = mentions.where(lambda sentence: sentence.section == "Brief Hospital Course")
    doubted = course.matching(DOUBT)
    stated = (course - doubted).asserting(pattern, unless=OVER)
    reading, evidence = ("accepted", stated) if stated else ("disputed", doubted) if doubted else ("none", stated)
    return reading, evidence, mentions - stated - doubted
