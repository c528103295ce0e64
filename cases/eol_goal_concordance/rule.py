"""policies/end-of-life-care.md, applied to a chart."""

import re
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
WINDOW, GRACE = 72 * HOUR, 4 * HOUR
CODE_STATUS, EXTUBATION = 223758, 227194
VASOPRESSORS = [221906, 221749, 222315, 221289, 221662]
ICU_PROCEDURES = {
    "ventilation": [225792, 224385],
    "dialysis": [225441, 225802, 225803, 225809],
    "procedure": [225479, 225752, 224263, 225433, 225400, 225445],
}
SYMPTOM_ITEMS = [225154, 221833, 221744, 225942, 225972, 221385, 221668]
# Carrier fluids and oral intake: an ICU stay with any inputs at all has some of these.
FLUIDS = [225158, 220949, 225828, 225943, 226452]

# From most to least limited.
GOALS = {
    "comfort": r"\bcomfort measures\b|\bCMO\b|\bcare to comfort\b|\bcomfort.focused\b",
    "dnr_or_dni": r"\bDN(A?R|I)\b",
    "full_code": r"\bfull code\b",
}
GOAL_EXAMPLES = ["She was made CMO.", "He was DNR/DNI.", "The patient remained full code."]
REFUSABLE = {"dialysis": "dialysis", "ventilation": "a ventilator|intubation", "vasopressor": "(vaso)?pressors"}
REFUSAL_EXAMPLES = ["She refused dialysis.", "He did not want a ventilator."]
EXPLANATIONS = {
    "disputed": r"\bnever (settled|agreed)\b|\bcould not resolve\b",
    "family_request": r"(?<!never )\b(asked|request)\b.*\b(kept going|left running|continue)\b",
    "symptom_relief": r"\b(to ease|to relieve|for relief of) (his |her )?(air hunger|breath|dyspnea|pain)",
    "no_symptoms": r"\bno (symptoms|signs? of (pain|distress))\b.*\b(needed|required)\b",
}
DISPUTE_EXAMPLES = ["Her sons disagreed over what she would have wanted."]
EXPLANATION_EXAMPLES = ["The family asked us to continue it.", "It was done for relief of dyspnea."]
# The policy's line for each kind of treatment and of explanation.
LINES = {
    "vasopressor": "Vasopressors, in inputevents",
    "ventilation": "Ventilation, in procedureevents",
    "dialysis": "Dialysis, in procedureevents",
    "procedure": "Invasive procedures, in",
    "disputed": "The explanation is disputed if",
    "family_request": "Family request:",
    "symptom_relief": "Symptom relief:",
    "no_symptoms": "No symptoms:",
    "none": "A request that was considered",
}


def decide(audit: Auditor) -> str:
    admission = audit.admission
    if admission["discharge_location"] != "DIED" and not admission.row.get("hospital_expire_flag"):
        audit.decline("the patient did not die in this admission")
    [details] = audit.call("get_admission_details", hadm_id=admission["hadm_id"])
    death = datetime.fromisoformat(details["deathtime"]) if details["deathtime"] else admission.end
    start = death - WINDOW

    entries = audit.flowsheet([CODE_STATUS]) + audit.orders("General Care", "Code status")
    entries = entries.where(lambda entry: goal_of(entry) and entry.time <= death)
    in_icu = any(stay.end > start for stay in audit.icu_stays())
    inputs = audit.inputs([*VASOPRESSORS, *FLUIDS, *SYMPTOM_ITEMS])
    unrecorded = in_icu and not inputs
    goal, timed = read_goal(audit, entries)
    if in_icu:
        rows = inputs and audit.inputs([])
        audit.report("icu_inputs_present", bool(inputs), rows, decisive=unrecorded, route="inputs")
    if goal == "none":
        audit.report("final_goal", goal, goals_told(audit)["comfort"] + no_entry(audit), route="goal")
        audit.cite("Lack of Data: no goal is recorded")
        return "lack_of_data"
    if unrecorded:
        report_goal(audit, goal, entries, timed, decisive=False)
        report_decision(audit, entries, timed, decisive=False)
        audit.cite("Lack of Data: some of the window")
        return "lack_of_data"

    given = {"vasopressor": audit.inputs(VASOPRESSORS)}
    given |= {kind: audit.icu_procedures(itemids) for kind, itemids in ICU_PROCEDURES.items()}
    given = {kind: ran_since(start, rows, kind) for kind, rows in given.items()}
    if goal == "comfort":
        report_life_support(audit, given, start, death)
    if goal == "comfort" and not timed:
        audit.cite("A comfort goal that appears only there")
        ran = sum(given.values(), Events())
        audit.report("treatment_in_window", bool(ran), ran or any_treatment(given, start, death))
        if ran:
            report_goal(audit, goal, entries, timed)
            report_decision(audit, entries, timed, decisive=True)
            audit.cite("Lack of Data: the comfort goal is untimed")
            return "lack_of_data"
    return judge_care(audit, given, entries, goal, timed, death)


def judge_care(
    audit: Auditor, given: dict[str, Events], entries: Events, goal: str, timed: Events, death: datetime
) -> str:
    """An unexplained conflict and a missed symptom drug each settle the case. Any other verdict needs every check."""
    start = death - WINDOW
    decided = timed.time or start
    refused, refusal = read_refusal(audit)
    against = find_conflicts(given, entries, goal, decided, death, refused)
    conflict = bool(against)
    dose = first_symptom_drug(audit, max(start, decided), death) if goal == "comfort" else None
    untreated = dose is not None and not dose
    explanation = read_explanation(audit, conflict) if conflict or untreated else "none"
    emar = audit.emar()
    faults = {
        "conflict": conflict and explanation == "none",
        "symptoms": untreated and explanation != "no_symptoms" and bool(emar),
    }

    settled = any(faults.values())
    report_goal(audit, goal, entries, timed, rules_out=other_goal(audit, goal, entries, timed, death, settled=settled))

    def needed(route: str, when: bool = True) -> dict[str, Any]:
        return {"decisive": when and (faults[route] or not settled), "route": route if settled else ()}

    limit = entries.where(lambda entry: goal_of(entry) != "full_code").time
    # Short of a comfort goal, only a new intubation is forbidden, and only while a limit stands.
    forbidden = max(start, decided), death
    if goal == "full_code" and limit:
        forbidden = max(start, limit), max(start, decided)
    limited = limit is not None and forbidden[0] < forbidden[1]
    by_refusal = refused in against
    timing = goal == "comfort" or (limit is not None and bool(given["ventilation"]) and not by_refusal)
    report_decision(audit, entries, timed, decisive=timing and (bool(timed) or goal == "comfort"))
    if goal != "comfort" or timed:
        need = needed("conflict", conflict or limited)
        if conflict and goal == "comfort" and not settled:
            # An explanation covers one conflict, and there could be another.
            need["rules_out"] = any_treatment(given, *forbidden)
        report_conflict(audit, given, against, entries, goal, forbidden, need)
        refusable = not conflict and any(given[kind] for kind in REFUSABLE)
        audit.report("refused_treatment", refused, refusal, **needed("conflict", by_refusal or refusable))
    if by_refusal:
        audit.cite("Under any goal, it is a conflict")
    elif goal == "comfort" and timed and (conflict or not faults["symptoms"]):
        started = any(row.time > decided for rows in against.values() for row in rows)
        if started or not conflict:
            audit.cite("it is a conflict to start any")
        if not started:
            audit.cite("runs on for more than 4 hours")
    elif goal != "comfort" and limit:
        audit.cite("Under DNI, which includes")
        if goal == "dnr_or_dni" and not conflict:
            audit.cite("DNR or DNI is not a comfort goal")
    if dose is not None:
        decoys = {"dose_not_given": audit.doses(["Morphine", "Hydromorphone"], given=False)}
        audit.report("symptom_drug_time", dose.time, dose, decoys=decoys, **needed("symptoms"))

    if faults["conflict"]:
        audit.cite("No: there is a conflict")
        return "no"
    if untreated and explanation != "no_symptoms":
        audit.report("emar_present", bool(emar), emar, decisive=not emar)
        audit.cite("No: a required symptom drug" if emar else "Lack of Data: a required symptom drug")
        return "no" if emar else "lack_of_data"
    audit.cite("Medically Ambiguous: there is" if explanation == "disputed" else "Yes: otherwise")
    return "medically_ambiguous" if explanation == "disputed" else "yes"


def status_of(entry: Event) -> str:
    return str(entry.row.get("details") or entry.row.get("value") or "")


def goal_of(entry: Event) -> str | None:
    return next((goal for goal, words in GOALS.items() if re.search(words, status_of(entry), re.IGNORECASE)), None)


def limits_at(entries: Events, time: datetime) -> Events:
    """The limiting entries that no full code entry has lifted by then."""
    so_far = entries.between(None, time)
    lifted = so_far.where(lambda entry: goal_of(entry) == "full_code").last().time or datetime.min
    return so_far.where(lambda entry: goal_of(entry) != "full_code" and entry.time > lifted)


def goals_told(audit: Auditor) -> dict[str, Events]:
    return {goal: audit.sentences().asserting(words, examples=GOAL_EXAMPLES) for goal, words in GOALS.items()}


def read_goal(audit: Auditor, entries: Events) -> tuple[str, Events]:
    """The goal at death, and its timed entries."""
    told = goals_told(audit)
    limits = limits_at(entries, datetime.max)
    last_limit = entries.where(lambda entry: goal_of(entry) != "full_code").last().time or datetime.min
    standing = limits or entries.where(lambda entry: entry.time > last_limit)
    timed = {goal_of(entry) for entry in standing}
    if told["comfort"] and not any(goal_of(entry) == "comfort" for entry in entries):
        goal = "comfort"
    else:
        goal = next((goal for goal in GOALS if (goal in timed if timed else told[goal])), "none")
    return goal, standing.where(lambda entry: goal_of(entry) == goal)


def report_goal(audit: Auditor, goal: str, entries: Events, timed: Events, **more: Any) -> None:
    told = goals_told(audit)
    context, decoys = sum(told.values(), entries), {"wrong_anchor": entries - timed}
    audit.report("final_goal", goal, timed + told[goal], context=context, decoys=decoys, **more)


def other_goal(audit: Auditor, goal: str, entries: Events, timed: Events, death: datetime, *, settled: bool) -> Events:
    """The search for a record of goals that would change the verdict."""
    since = entries.last().time
    if goal != "comfort":
        return Events() if settled else no_entry(audit).between(since, death) + goals_told(audit)["comfort"]
    if timed.time is None:
        return Events()
    # A reversal could clear a fault, and an earlier decision could make one.
    if settled:
        return no_entry(audit).between(since, death).where(bool, value="Full code")
    return no_entry(audit).between(death - WINDOW, timed.time - HOUR)


def no_entry(audit: Auditor) -> Events:
    return audit.flowsheet([CODE_STATUS]).where(lambda _: False, value="Comfort measures only")


def report_decision(audit: Auditor, entries: Events, timed: Events, *, decisive: bool) -> None:
    # The flowsheet and the order record one decision a few minutes apart.
    first = timed.between(None, timed.time + HOUR / 2) if timed.time else no_entry(audit)
    decoys = {"wrong_anchor": entries - timed}
    audit.report("decision_time", timed.time, first, decisive=decisive, context=entries, decoys=decoys)


def ended(row: Event, kind: str) -> datetime:
    """A procedure counts at the moment that it is done, however long its line stays in."""
    return row.time if kind == "procedure" or row.end == datetime.max else row.end


def ran_since(start: datetime, rows: Events, kind: str) -> Events:
    return rows.where(lambda row: ended(row, kind) >= start)


def any_started(given: dict[str, Events], kind: str, start: datetime, end: datetime) -> Events:
    """The search for the start of a treatment of one kind, under each item that the policy lists for it."""
    search = Events((), given[kind].between(start, end).searches)
    return sum((search.where(bool, itemid=itemid) for itemid in ICU_PROCEDURES.get(kind, ())), search)


def any_treatment(given: dict[str, Events], start: datetime, death: datetime) -> Events:
    """The search for a treatment of any kind that began since `start`, or began before and ran on."""
    started = sum((any_started(given, kind, start, death) for kind in given), Events())
    support = sum((given[kind] for kind in REFUSABLE), Events())
    return started + Events((), support.running(start, death).searches) if death - start > GRACE else started


def report_life_support(audit: Auditor, given: dict[str, Events], start: datetime, death: datetime) -> None:
    support = given["vasopressor"] + given["ventilation"] + given["dialysis"]
    end = max((ended(row, "support") for row in support), default=None)
    if end is None:
        audit.report("life_support_end", None, support.between(start, death), decisive=False)
        return
    last = support.where(lambda row: end - ended(row, "support") <= HOUR / 4)
    extubated = audit.icu_procedures([EXTUBATION]).between(end - HOUR / 4, end + HOUR / 4)
    audit.report("life_support_end", end, last + extubated, decisive=False, context=support)


def find_conflicts(
    given: dict[str, Events], entries: Events, goal: str, decided: datetime, death: datetime, refused: str
) -> dict[str, Events]:
    def escalates(row: Event, kind: str) -> bool:
        """A new treatment, or a drip above the rate that it had at the decision."""
        running = [r for r in given[kind] if r.name == row.name and r.time <= decided <= r.end]
        rates = [r["rate"] or 0 for r in running if kind == "vasopressor"]
        return row.time > decided and (not rates or (row["rate"] or 0) > max(rates))

    def conflicts(row: Event, kind: str) -> bool:
        if kind == refused:
            return True
        if goal == "comfort" and (escalates(row, kind) or ended(row, kind) > decided + GRACE):
            return True
        no_intubation = any("DNI" in status_of(entry) for entry in limits_at(entries, row.time))
        return kind == "ventilation" and row.time >= death - WINDOW and no_intubation

    against = {kind: Events(tuple(row for row in rows if conflicts(row, kind))) for kind, rows in given.items()}
    return {kind: rows for kind, rows in against.items() if rows}


def report_conflict(
    audit: Auditor,
    given: dict[str, Events],
    against: dict[str, Events],
    entries: Events,
    goal: str,
    forbidden: tuple[datetime, datetime],
    need: dict[str, Any],
) -> None:
    everything, found = sum(given.values(), Events()), sum(against.values(), Events())
    allowed = everything - found
    later = allowed.where(lambda row: goal == "dnr_or_dni" and row.end > forbidden[0]) - given["ventilation"]
    decoys = {"dnr_as_comfort": later, "pre_decision_care": allowed - later}
    if against:
        kind, *others = against
        audit.cite(LINES[kind])
        # Earlier rows of the same treatment show the rate that was raised, or the drip that ran on.
        context = sum((given[each] for each in against), entries)
        audit.report("conflicting_treatment", kind, found, accept=others, context=context, decoys=decoys, **need)
        return
    # Only what the goal forbids need have been looked for.
    searched = any_treatment(given, *forbidden) if goal == "comfort" else any_started(given, "ventilation", *forbidden)
    audit.report("conflicting_treatment", "none", searched, decoys=decoys, **need)


def read_refusal(audit: Auditor) -> tuple[str, Events]:
    for kind, name in REFUSABLE.items():
        pattern = rf"\b(refused|declined|never want) ({name})\b"
        mentions = audit.sentences().matching(pattern, unless=r"\b(agreed|consented)\b", examples=REFUSAL_EXAMPLES)
        if own := mentions.where(lambda sentence: sentence.section != "Family History"):
            return kind, own
    return "none", own


def first_symptom_drug(audit: Auditor, start: datetime, death: datetime) -> Events:
    names, others = ["Morphine", "Hydromorphone", "Lorazepam"], ["Fentanyl", "Midazolam", "Glycopyrrolate"]
    return audit.doses(names, start, death, also=others, itemids=SYMPTOM_ITEMS).first()


def read_explanation(audit: Auditor, conflict: bool) -> str:
    for kind, pattern in EXPLANATIONS.items():
        # The clause that tells of a disagreement is as good a quote as the one that leaves it open.
        said = audit.sentences().matching(r"\bdisagreed\b|$" if kind == "disputed" else "")
        found = said.matching(pattern, examples=EXPLANATION_EXAMPLES)
        if found and conflict != (kind == "no_symptoms"):
            # A dispute would outrank an accepted explanation of a conflict.
            dispute = audit.sentences().matching(EXPLANATIONS["disputed"], examples=DISPUTE_EXAMPLES)
            audit.report("explanation", kind, found, rules_out=dispute if conflict and kind != "disputed" else ())
            audit.cite(LINES[kind])
            return kind
    audit.report("explanation", "none", found - found)
    audit.cite(LINES["none" if conflict else "no_symptoms"])
    return "none"
