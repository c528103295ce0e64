"""PAL-112, its definitions and its practice notices, applied to a chart."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from pytest_clinicare import Auditor, Event, Events

DAY = timedelta(days=1)
CORONARY_CARE = "Coronary Care Unit (CCU)"
DELIRIUM_SCREEN = 228332
CANCERS = [f"metastatic_{site}_cancer" for site in ("lung", "pancreatic", "colon", "breast", "prostate")]
# Each illness: the catalog's conditions that are it, then the ICD-10 and ICD-9 codes that show it by themselves.
ILLNESSES: dict[str, tuple[list[str], list[str], list[str]]] = {
    "metastatic_cancer": (CANCERS, ["C787", "C78", "C79"], ["1977", "197", "198"]),
    "advanced_heart_failure": (["advanced_heart_failure"], ["I5084"], []),
    "lung_disease_on_oxygen": ([], [], []),
    "end_stage_renal_disease": (["esrd"], ["N186"], ["5856"]),
    "decompensated_cirrhosis": ([], [], []),
    "advanced_dementia": ([], [], []),
}
ILL = ["She has metastatic cancer.", "He has end-stage heart failure, ESRD, and COPD on home oxygen (O2)."]
PARTIAL = ["The first week is in a separate summary.", "The rest will be dictated as an addendum."]
TALK = [
    "We discussed goals of care (GOC).",
    "Code status, CPR, prognosis, wishes and hospice came up with palliative care.",
]
BARRIER = ["She declined, and refused to discuss it.", "He lacked capacity, and had no surrogate."]
AGENT = ["He signed a health care proxy form.", "Her HCP, agent or surrogate decision maker has power of attorney."]


@dataclass(frozen=True)
class Days:
    """The first and last day on which a talk can have been held, and the rows of the event that dates it."""

    first: date
    last: date
    rows: Events


def decide(audit: Auditor) -> str:
    if not (summaries := audit.notes()):
        audit.report("summary", "none", summaries, decoys={"completeness_unchecked": other_notes(audit)})
        return "lack_of_data"
    illnesses, signs, context = read_illnesses(audit)
    if not illnesses:
        audit.report("serious_illness", "none", signs, decoys={"copied_forward": audit.noted("illness")})
        audit.cite("Progress and consult notes are not kept")
        return "lack_of_data"

    barrier = audit.noted("barrier", "refusal", "incapacity", "emergency", examples=BARRIER)
    standing, recent = earlier_talks(audit)
    outcome = read_discussion(audit, excused=bool(barrier or standing))
    met = outcome == "timely" or bool(barrier or standing)
    objections = audit.noted("barrier", "relative_objected")
    audit.report(
        "barrier",
        barrier[0].name if barrier else "none",
        barrier,
        decisive=bool(barrier) or not met,
        route="barrier" if met else (),
        decoys={"wrong_party": objections},
    )
    if recent:
        copies = audit.noted("talk", of=recent).where(lambda talk: is_copied(audit, talk))
        audit.report(
            "earlier_discussion",
            bool(standing),
            standing,
            decisive=bool(standing) or not met,
            route="earlier" if met else (),
            context=audit.admissions().where(lambda each: each.time <= audit.admission.time),
            decoys={"copied_forward": copies},
            rules_out=originals(audit, standing[0]) if standing else (),
        )
        audit.cite(*["Summaries are often begun from"] * bool(copies and not met))
    is_partial = read_summary(audit, decisive=not met)
    # A partial summary that shows nothing leaves the case open, with or without a serious illness.
    is_needed = met or not is_partial
    audit.report("serious_illness", illnesses[0], signs, decisive=is_needed, accept=illnesses[1:], context=context)

    if met:
        audit.cite(*(f"{each.name.capitalize()}: " for each in barrier))
        return "yes"
    if is_partial or outcome == "undated":
        audit.cite("The case stays undetermined if")
        return "lack_of_data"
    if outcome in ("delirious", "undescribed"):
        audit.cite("any delirium screen on" if outcome == "delirious" else "The case also goes to physician review")
        return "medically_ambiguous"
    audit.cite("In every other case without", *["A choice to leave the subject"] * bool(objections))
    return "no"


def other_notes(audit: Auditor) -> Events:
    return audit.notes(hadm_id="any") - audit.notes()


def read_summary(audit: Auditor, *, decisive: bool) -> bool:
    """Report the state of the summary, and return whether it is partial."""
    continued, continuation = audit.noted("continued", examples=PARTIAL), audit.noted("continuation")
    is_partial = bool(continued and not continuation)
    audit.report(
        "summary",
        "partial" if is_partial else "complete",
        audit.notes() + continued + continuation,
        decisive=decisive,
        decoys={"completeness_unchecked": other_notes(audit)},
        rules_out=continued if decisive and not continued else (),
    )
    return is_partial


def read_illnesses(audit: Auditor) -> tuple[list[str], Events, Events]:
    """Return the serious illnesses, what shows them or else the search for one, and what may be cited beside that."""
    found = {}
    for illness, (conditions, icd10, icd9) in ILLNESSES.items():
        signs = audit.noted("illness", illness, examples=ILL)
        signs += audit.noted("condition", *conditions, examples=ILL) if conditions else Events()
        signs += audit.diagnoses(icd10, icd9) if icd10 else Events()
        found[illness] = signs - signs if audit.noted("lapsed", illness) else signs
    shown = [illness for illness, signs in found.items() if signs]
    evidence = sum((found[illness] for illness in shown or ["metastatic_cancer"]), Events())
    of_any_stage = audit.diagnoses(["C", "I50", "J44"], ["15", "16", "428", "496"])
    return shown, evidence, of_any_stage + audit.noted("condition", "chronic_lung_disease")


def admission_of(audit: Auditor, talk: Event) -> Event:
    return next(each for each in audit.admissions() if each["hadm_id"] == talk["hadm_id"])


def originals(audit: Auditor, talk: Event) -> Events:
    """Return the same account in the summary of the admission before, or the search for it."""
    start = admission_of(audit, talk).time
    if not (previous := audit.admissions().where(lambda each: each.time < start).last()):
        return Events()
    summary = audit.notes(hadm_id=previous[0]["hadm_id"]).where(lambda note: note["raw_note_type"] == "DS")
    accounts = audit.noted("talk", of=summary, examples=[talk["account"]])
    return accounts.where(lambda other: other["account"] == talk["account"])


def is_copied(audit: Auditor, talk: Event) -> bool:
    return bool(originals(audit, talk))


def days_of(audit: Auditor, talk: Event) -> Days:
    when = talk["when"]
    if when.isdigit():
        day = audit.arrival(admission_of(audit, talk)).date() + (int(when) - 1) * DAY
        return Days(day, day, Events())
    if when in ("icu_stay", "icu_exit"):
        icu = audit.icu_stays().first()
        start, end = icu[0].time, icu[0].end
        moves = Events(audit.transfers().where(lambda unit: end in (unit.time, unit.end)).items)
        return Days((start if when == "icu_stay" else end).date(), end.date(), icu + moves)
    rows = audit.imaging("US").last() if when == "last_ultrasound" else audit.doses([drug_of(talk)]).first()
    return Days(rows[0].time.date(), rows[0].time.date(), rows)


def drug_of(talk: Event) -> str:
    return str(talk["when"]).removeprefix("first_dose_")


def appointments(audit: Auditor, talk: Event) -> Events:
    return audit.noted("agent", of=audit.notes(hadm_id="any").where(lambda note: note.time <= talk.time))


def has_right_people(audit: Auditor, talk: Event) -> bool:
    if talk["leader"] == "social_worker":
        if not audit.amended or days_of(audit, talk).first < audit.settings.revised_from:
            return False
    elif talk["leader"] not in ("clinician", "palliative_team"):
        return False
    if not audit.noted("no_capacity", of=audit.notes(hadm_id=talk["hadm_id"])):
        return bool(talk["party"] == "patient")
    agent = appointments(audit, talk).last()
    return bool(talk["party"] == agent[0].name if agent else talk["party"] != "patient")


def sort_talks(audit: Auditor, notes: Events) -> tuple[Events, dict[str, Events]]:
    """Return the conversations that these notes record, and the talks that are set aside, by shortcut."""
    talks, aside = audit.noted("talk", of=notes, examples=TALK), {}
    withdrawn = {(each["hadm_id"], each.name) for each in audit.noted("withdrawn", of=notes)}
    for shortcut, fails in {
        "outside_window": lambda talk: talk["when"] == "before_arrival",
        "negated_mention": lambda talk: (talk["hadm_id"], talk["leader"]) in withdrawn,
        "wrong_party": lambda talk: not has_right_people(audit, talk),
        "copied_forward": lambda talk: is_copied(audit, talk),
    }.items():
        aside[shortcut] = talks.where(fails)
        talks -= aside[shortcut]
    return talks, aside


def earlier_talks(audit: Auditor) -> tuple[Events, Events]:
    """Return the earlier conversations that stand for this admission, and the summaries that could hold one."""
    if audit.icu_stays():
        return Events(), Events()
    arrival = audit.arrival()
    since = arrival - audit.settings.carry_days * DAY
    recent = {each["hadm_id"] for each in audit.admissions() if since <= each.end <= arrival}
    notes = other_notes(audit).where(lambda note: note["hadm_id"] in recent and note["raw_note_type"] == "DS")
    return sort_talks(audit, notes)[0], notes


def read_discussion(audit: Auditor, *, excused: bool) -> str:
    """Report this admission's conversation. Return timely, undated, delirious, undescribed, late or none."""
    held, aside = sort_talks(audit, audit.notes())
    meeting = audit.noted("meeting", "undescribed")
    due = deadline(audit, held)
    timely = held.where(lambda talk: days_of(audit, talk).last <= due)
    undated = (held - timely).where(lambda talk: days_of(audit, talk).first <= due)
    clear = timely.where(lambda talk: not was_delirious(audit, talk))
    outcomes = {"timely": clear, "undated": undated, "delirious": timely, "undescribed": meeting, "late": held}
    outcome = next((name for name, found in outcomes.items() if found), "none")

    statuses = audit.orders("General Care", "Code status")
    consults = audit.orders("Consults").where(lambda order: order.name.startswith("Palliative Care"))
    aside["negated_mention"] += audit.noted("meeting", "other_subject")
    # An account may have been copied, and one that does not meet the standard gives way to one that does.
    overrides = originals(audit, (timely + undated)[0]) if timely or undated else Events()
    overrides += held if outcome not in ("timely", "none") else Events()
    audit.report(
        "discussion",
        "held" if held else "uncertain" if meeting else "none",
        held or meeting or held,
        decisive=outcome == "timely" or not excused,
        route="discussion" if outcome == "timely" else (),
        accept={"late": ["none"], "undated": ["uncertain"], "delirious": ["uncertain"]}.get(outcome, ()),
        context=statuses + consults + audit.noted("no_capacity"),
        decoys=aside | {"bare_code_status": statuses, "order_as_done": consults},
        rules_out=overrides,
    )
    for talk in held + aside["wrong_party"]:
        report_circumstances(audit, talk)
    if outcome == "timely" or not excused:
        lines = {
            "A conversation is to take place": held,
            "Summaries are often begun from": aside["copied_forward"],
            "A visit to the patient by": audit.noted("talk").where(lambda talk: talk["leader"] == "palliative_team"),
        }
        audit.cite(*(line for line, found in lines.items() if found))
    return outcome


def deadline(audit: Auditor, held: Events) -> date:
    """Return the last day for a conversation, and report how an ICU stay began."""
    eve = audit.arrival().date() - DAY
    usual: date = eve + audit.settings.due_day * DAY
    if not audit.amended or not (icu := audit.icu_stays().first()):
        return usual
    sooner: date = eve + audit.settings.icu_due_day * DAY
    entry = "straight_to_coronary_care" if icu[0].name == CORONARY_CARE else "straight_to_other_icu"
    entry = entry if icu[0].time <= audit.admission.time else "from_a_ward"
    matters = any(sooner < days.last and days.first <= usual for days in (days_of(audit, talk) for talk in held))
    moves = Events(audit.transfers().where(lambda unit: icu.time in (unit.time, unit.end)).items)
    beside = audit.transfers() + audit.noted("icu_stay") + Events((audit.admission,))
    audit.report("icu_entry", entry, icu + moves, decisive=matters, context=beside)
    if matters and entry == "straight_to_coronary_care":
        audit.cite("At the request of Cardiology")
    return sooner if entry == "straight_to_other_icu" else usual


def was_delirious(audit: Auditor, talk: Event) -> bool:
    days = days_of(audit, talk)
    start, end = datetime.combine(days.first, time.min), datetime.combine(days.last, time(23, 59))
    stays = audit.icu_stays().where(lambda icu: icu.time <= end and start <= icu.end)
    if talk["party"] != "patient" or not stays:
        return False
    screens = audit.flowsheet([DELIRIUM_SCREEN], start, end)
    positive = screens.where(lambda screen: screen["value"] == "Positive", value="Positive")
    audit.report("delirium_that_day", bool(positive), positive, context=screens + Events((talk,)))
    return bool(positive)


def report_circumstances(audit: Auditor, talk: Event) -> None:
    """Report the event that dates a talk, and the agent if it was held with a relative."""
    if (days := days_of(audit, talk)).rows:
        orders = audit.orders("Radiology") if talk["when"] == "last_ultrasound" else Events()
        beside = Events((talk,))
        if talk["when"].startswith("first_dose_"):
            orders, beside = audit.prescriptions([drug_of(talk)]), beside + audit.doses([drug_of(talk)], given=False)
        audit.report("discussion_date", days.last, days.rows, context=beside, decoys={"order_as_done": orders})
        audit.cite(*["have completed training in"] * (talk["leader"] == "social_worker"))
    if talk["party"] != "patient" and (unable := audit.noted("no_capacity")):
        signed = appointments(audit, talk)
        last = signed.last()
        since = audit.notes(hadm_id="any").between(last.time, talk.time)
        later = audit.noted("agent", of=since, examples=AGENT)
        audit.report(
            "health_care_agent",
            last[0].name if last else "none",
            last or later,
            context=signed + unable + audit.noted("unsigned_proxy", of=since),
            rules_out=later,
        )
        audit.cite("It is held with the patient, unless")
