"""policies/icu-delirium.md, applied to a chart."""

from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
DAY = 24 * HOUR
SECOND = timedelta(seconds=1)
SCREEN, RASS, GOAL_RASS = 228332, 228096, 228299
PAIN = [223791, 229691, 229692, 229694, 229695, 229696, 229697, 229698, 229699]
ACTIVITY, JH_HLM = 224084, [229319, 229321]
FAMILY = [228129, 228128, 228125, 228228]

COMMON_DRUGS = ["Lorazepam", "Midazolam", "Diphenhydramine"]
OTHER_DRUGS = ["Diazepam", "Clonazepam", "Alprazolam", "Chlordiazepoxide", "Hydroxyzine", "Scopolamine", "Meperidine"]
ICU_DRUGS = [221668, 221385, 221623]
BENZODIAZEPINE = "azepam|azolam|chlordiazepoxide"

# For each lapse that can be excused: the reason, and a sentence with the policy's terms.
REASONS = {
    "benzodiazepine": (
        r"\b(alcohol|benzodiazepine) withdrawal\b|\bseizures?\b",
        "Lorazepam was given for alcohol withdrawal and a seizure.",
    ),
    "mobility": (r"\bbed ?rest\b", "Strict bed rest (bedrest) was required, so there was no mobility."),
    "light_sedation": (
        r"\b(deep sedation|deeply sedated)\b.*\b(paraly|pron(ed|ing)|intracranial)",
        "Deep sedation was required, and the patient stayed sedated for paralysis and proning.",
    ),
    "family": (r"\b(has no|declined) (family|contacts)\b", "The patient has no family."),
    "screens": (
        r"\bcomfort measures\b|\blanguage barrier\b|\bdeaf(ness)?\b",
        "Delirium screens stopped for comfort measures, a language barrier and deafness.",
    ),
}
DOUBT = r"\b(unclear|uncertain|disagreed|may or may not)\b"
OVER = r"\bwas lifted\b"

Window = tuple[datetime, datetime]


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
        return "lack_of_data"

    screens = audit.flowsheet([SCREEN], stay.time, stay.end).where(result, value="Negative")
    rass = audit.flowsheet([RASS], stay.time, stay.end).where(lambda score: score.value is not None, valuenum=0)
    charted = "screens" if screens else "rass_only" if rass else "none"
    audit.report("flowsheet", charted, screens or rass or screens + rass, decisive=not screens)
    if charted == "none":
        return "lack_of_data"

    goals = audit.flowsheet([GOAL_RASS], stay.time, stay.end)
    starts = [stay.time + number * DAY for number in range((stay.end - stay.time) // DAY)]
    days = {number: (start, start + DAY - SECOND) for number, start in enumerate(starts, 1)}
    valid = screens.where(lambda screen: is_valid(screen, rass))
    lapses = {"screens" for day in days.values() if len(valid.between(*day)) < 2}
    lapses |= {"rass" for day in days.values() if len(rass.between(*day)) < 5}
    positives = screens.where(lambda screen: result(screen) == "Positive", value="Positive")
    first = positives.first()
    if first.time:
        lapses |= response(audit, stay, (first.time, first.time + DAY), rass, goals, screened=not lapses)

    for number, day in days.items():
        decoys = {"goal_as_measured": goals.between(*day)}
        scores, counted, entries = rass.between(*day), valid.between(*day), screens.between(*day)
        decisive = not lapses or len(scores) < 5
        audit.report("rass_scores", len(scores) or None, scores, key=number, decisive=decisive, decoys=decoys)
        if screens:
            count, decisive = len(counted) if entries else None, not lapses or len(counted) < 2
            audit.report("valid_screens", count, entries, key=number, decisive=decisive, context=rass, decoys=decoys)
    decisive = not lapses or bool(lapses - {"screens", "rass"})
    audit.report("first_positive", first.time, first, decisive=decisive, context=positives)

    emar, summary = audit.emar(), audit.notes()
    excusable = lapses <= REASONS.keys()
    reason = read_reasons(audit, lapses) if lapses and excusable and summary else None
    at_fault = not excusable or reason == "none"
    no_summary, no_emar = bool(lapses) and not summary, bool(first) and not emar
    audit.report("record_present", bool(emar), emar, key="emar", decisive=no_emar and not at_fault)
    audit.report("record_present", bool(summary), summary, key="discharge_summary", decisive=no_summary and excusable)
    if at_fault:
        return "no"
    if no_summary or no_emar:
        return "lack_of_data"
    return "medically_ambiguous" if reason == "disputed" else "yes"


def is_valid(screen: Event, rass: Events) -> bool:
    if result(screen) in ("Positive", "Negative"):
        return True
    latest = rass.between(screen.time - 4 * HOUR, screen.time).last().value
    return latest is not None and latest <= -4


def response(audit: Auditor, stay: Event, window: Window, rass: Events, goals: Events, *, screened: bool) -> set[str]:
    """The lapses that followed the first positive screen."""
    span = stay.time, stay.end
    out_of_bed = audit.flowsheet([ACTIVITY, *JH_HLM], *span).where(
        lambda entry: result(entry) != "Bedrest" if entry["itemid"] == ACTIVITY else (entry.value or 0) >= 3,
        value="Chair",
    )
    steps = {
        "pain": audit.flowsheet(PAIN, *span).where(lambda score: score.value is not None, valuenum=2),
        "light_sedation": rass.where(lambda score: score.value is not None and score.value >= -2, valuenum=-1),
        "mobility": out_of_bed,
        "family": audit.icu_procedures(FAMILY, *span),
    }
    lapses = {step for step, done in steps.items() if not done.between(*window) and stay.end >= window[1]}

    banned = window[0] + 4 * HOUR, window[1]
    doses = audit.doses(COMMON_DRUGS, stay.time, window[1] + DAY, also=OTHER_DRUGS, itemids=ICU_DRUGS)
    running = doses.where(lambda dose: dose.row.get("rate") and dose.time < banned[0] < dose.end)
    given = doses.between(*banned) + Events(running.items)
    lapses |= {"benzodiazepine" for _ in given.matching(BENZODIAZEPINE)}
    lapses |= {"other drug" for _ in given.matching("", unless=BENZODIAZEPINE)}

    clean = screened and not lapses
    for step, done in steps.items():
        in_time = done.between(*window)
        decoys = {"outside_window": done - in_time}
        if step == "light_sedation":
            decoys["goal_as_measured"] = goals
        decisive = clean or step in lapses
        audit.report("bundle", bool(in_time), in_time, key=step, decisive=decisive, context=done, decoys=decoys)
    withheld = audit.doses(COMMON_DRUGS, *banned, also=OTHER_DRUGS, given=False)
    decoys = {"outside_window": doses - given, "dose_not_given": withheld}
    # A drip that was already running may fairly be timed by its start, by the ban's, or by its next row.
    either = [time for time in (banned[0], doses.between(*banned).time) if running and time]
    audit.report(
        "deliriogenic_dose",
        given.time,
        given.first(),
        decisive=clean or bool(given),
        accept=either,
        context=given if running else (),
        decoys=decoys,
    )
    return lapses


def read_reasons(audit: Auditor, lapses: set[str]) -> str:
    """The weakest of the reasons that the summary gives for these lapses."""
    readings = []
    for lapse in sorted(lapses):
        pattern, example = REASONS[lapse]
        mentions = audit.sentences().matching(pattern, examples=[example])
        course = mentions.where(lambda sentence: sentence.section == "Brief Hospital Course")
        doubted = course.matching(DOUBT)
        stated = (course - doubted).asserting(pattern, unless=OVER)
        reading = ("accepted", stated) if stated else ("disputed", doubted) if doubted else ("none", stated)
        readings.append((*reading, mentions - stated - doubted))
    reason, evidence, dismissed = min(readings, key=lambda found: ("none", "disputed", "accepted").index(found[0]))
    audit.report("reason", reason, evidence, decoys={"negated_mention": dismissed})
    return reason
