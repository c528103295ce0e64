"""PHA-130, its definitions and its practice notices, applied to a chart."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Event, Events

BRANDS = {
    "buspar": "buspirone",
    "eliquis": "apixaban",
    "glucophage": "metformin",
    "keflex": "cephalexin",
    "lasix": "furosemide",
    "lipitor": "atorvastatin",
    "neurontin": "gabapentin",
    "norvasc": "amlodipine",
    "prilosec": "omeprazole",
    "synthroid": "levothyroxine",
    "topamax": "topiramate",
    "toprol": "metoprolol",
    "zestril": "lisinopril",
    "zoloft": "sertraline",
    "zyloprim": "allopurinol",
}
MINOR = (
    r"vitamin|calcium carbonate|ferrous|potassium chloride|magnesium|senna|docusate|polyethylene|bisacodyl"
    r"|acetaminophen|lidocaine|ondansetron|oxycodone"
)
FINITE = r"\bce(f|ph)|cillin|floxacin|mycin|cycline|metronidazole|sulfameth|prednisone|dexamethasone"
LIST = "Discharge Medications"
DIFFERENCE_LINES = {"dropped": "- Dropped: the", "not_resumed": "- Not resumed: a", "changed": "- Changed: the"}
INTENT_LINES = {
    "deliberate": "A difference is deliberate if",
    "unclear": "Where the summary gives both",
    "none": "Any other difference is unexplained",
}


@dataclass(frozen=True)
class Lists:
    """The three lists that the policy compares, and the summary's own list of home doses."""

    home: Events
    on_admission: Events
    period: tuple[datetime, datetime]
    closing: Events
    listed: Events


@dataclass(frozen=True)
class Difference:
    drug: str
    kind: str
    intent: str
    reasons: Events


def generic(event: Event) -> str:
    """Return the drug that a row or a marked passage names."""
    name = next(iter(re.findall(r"[a-z]+", event.name.lower())), "")
    return BRANDS.get(name, name)


def of(drug: str, events: Events) -> Events:
    return events.where(lambda event: generic(event) == drug)


def names(drug: str) -> str:
    """Return a drug's generic and brand names, for an example that a search for either would find."""
    return " ".join([drug, *(f"({brand.title()})" for brand, name in BRANDS.items() if name == drug)])


def decide(audit: Auditor) -> str:
    if not audit.ed_visits().where(lambda visit: str(visit["stay_id"]) == audit.params["stay_id"]):
        audit.decline("the ED visit is not in the chart")
    lists = read_lists(audit)
    if not lists.home or not lists.listed:
        for name, found in {"home_list_present": lists.home, "discharge_list_present": lists.listed}.items():
            audit.report(name, bool(found), found, decisive=not found, route=() if found else name)
        audit.cite("Without a home list or a discharge list")
        return "lack_of_data"

    differences = compare(audit, lists)
    new = lists.listed.where(lambda line: not of(generic(line), lists.home))
    courses = new.where(lambda line: re.search(FINITE, generic(line)))
    ends, (harm, accounts, context) = course_ends(audit, courses), reaction(audit, new)
    intents = {difference.intent for difference in differences}
    open_ended = bool(courses) and not ends
    is_faulty = open_ended or harm == "stands" or "none" in intents

    def need(route: str, is_fault: bool) -> dict[str, Any]:
        """Any one discrepancy settles the case. Every other verdict has to show that there is none."""
        return {"decisive": is_fault or not is_faulty, "route": route if is_faulty else ()}

    charted = audit.emar().between(*lists.period)
    audit.report("home_list_present", True, lists.home, rules_out=() if is_faulty else another_drug(audit, lists))
    audit.report("discharge_list_present", True, lists.listed, rules_out=() if is_faulty else struck(audit))
    audit.report("closing_period_charted", bool(charted), charted, decisive=not is_faulty)
    audit.report("reaction", harm, accounts, context=context + new, **need("reaction", harm == "stands"))
    if courses:
        decoys = {
            "lists_alone": courses.where(lambda line: line.ref not in {end.ref for end in ends if end.section == LIST})
        }
        audit.report("course_end_stated", bool(ends), ends, decoys=decoys, **need("course", open_ended))
    for difference in differences:
        report_difference(audit, lists, difference, need(difference.drug, difference.intent == "none"))

    audit.cite("Each of the following is a significant")
    if is_faulty:
        return "yes"
    if not charted:
        return "lack_of_data"
    audit.cite("Otherwise a case with a difference")
    return "medically_ambiguous" if "unclear" in intents else "no"


def read_lists(audit: Auditor) -> Lists:
    settings, end, place = audit.settings, audit.admission.end, audit.admission["discharge_location"]
    is_extended = place == "REHAB" and end.date() >= settings.extended_from
    is_longer = audit.amended and (place == "SKILLED NURSING FACILITY" or is_extended)
    period = end - timedelta(hours=settings.facility_hours if is_longer else settings.closing_hours), end
    lines = audit.noted("discharge_medication", section=LIST, examples=["2. Aspirin 81 mg PO DAILY"])
    gone = set(map(generic, struck(audit)))
    return Lists(
        audit.ed_records(int(audit.params["stay_id"]), "home_medications"),
        audit.noted("home_medication"),
        period,
        audit.doses([], *period),
        lines.where(lambda line: generic(line) not in gone),
    )


def struck(audit: Auditor) -> Events:
    return audit.noted("struck", examples=["Correction to the discharge medications: one drug was listed in error."])


def compare(audit: Auditor, lists: Lists) -> list[Difference]:
    by_mouth = lists.closing.where(lambda dose: (dose["route"] or "").startswith("PO"))
    long_term = (lists.home + by_mouth).matching(r"\w", unless=f"{MINOR}|{FINITE}")
    found = []
    for drug in sorted({generic(event) for event in long_term}):
        if kind := kind_of_difference(lists, drug, of(drug, lists.closing).last()):
            found.append(Difference(drug, kind, *intent(audit, drug, kind, of(drug, lists.listed))))
    return found


def kind_of_difference(lists: Lists, drug: str, last_dose: Events) -> str | None:
    before, after = (
        [(line["dose"], line["route"], line["frequency"]) for line in of(drug, lines)]
        for lines in (lists.on_admission, lists.listed)
    )
    if not after:
        return "dropped" if last_dose else "not_resumed"
    return "changed" if before not in ([], after) or last_dose.value not in (None, after[0][0]) else None


def intent(audit: Auditor, drug: str, kind: str, listed: Events) -> tuple[str, Events]:
    if kind == "changed":
        changes = audit.noted("adjusted", examples=[f"The dose of {names(drug)} was changed, and reduced."])
        reasons = of(drug, changes).where(lambda change: change["dose"] == listed[0]["dose"])
        return "deliberate" if reasons else "none", reasons
    notes = audit.notes()
    examples = [f"His {names(drug)} was stopped, and is discontinued."]
    reasons = of(drug, audit.noted("stopped", examples=examples))
    if not reasons and kind == "not_resumed":
        since = audit.arrival() - timedelta(days=audit.settings.lookback_days)
        recent = {stay["hadm_id"] for stay in audit.admissions() if since <= stay.end <= audit.admission.end}
        notes = audit.notes(hadm_id="any").where(lambda note: note["hadm_id"] in recent)
        reasons = of(drug, audit.noted("stopped", of=notes, examples=examples))
    kept = of(drug, audit.noted("keep_taking", of=notes)).between(reasons.time, None)
    if reasons and kept:
        is_restarted = kept[-1]["hadm_id"] != reasons[-1]["hadm_id"]
        return ("none", reasons - reasons) if is_restarted else ("unclear", reasons + kept)
    return "deliberate" if reasons else "none", reasons


def report_difference(audit: Auditor, lists: Lists, difference: Difference, need: dict[str, Any]) -> None:
    drug, kind = difference.drug, difference.kind
    lines = of(drug, lists.on_admission + audit.noted("discharge_medication"))
    said = of(drug, struck(audit)) + difference.reasons
    doses = audit.doses([drug]) + audit.doses([drug], given=False)
    # With no doses on record, nothing tells a drug that was held from one that was dropped.
    either = ["dropped"] if kind == "not_resumed" and not lists.closing else []
    audit.report("difference", kind, of(drug, lists.home) + doses + lines + said, key=drug, accept=either, **need)

    last, is_fault = audit.doses([drug], *lists.period).last(), difference.intent == "none"
    by_lists_alone = of(drug, lists.home) and kind_of_difference(lists, drug, Events())
    needed = need["decisive"] and bool(lists.closing) and not (is_fault and by_lists_alone)
    # Where only the last dose shows a change, a later one could undo it.
    is_by_dose = needed and is_fault and kind == "changed"
    later = last.between(last.time + timedelta(minutes=10), None) if is_by_dose and last.time else Events()
    options: dict[str, Any] = need | {"decisive": needed}
    audit.report("last_dose_time", last.time, last, key=drug, context=doses, rules_out=later, **options)

    is_stopped = difference.intent == "deliberate" and kind != "changed"
    kept = audit.noted("keep_taking", examples=[f"Keep taking {names(drug)} at home."]) if is_stopped else ()
    decoys = {"lists_alone": lines}
    audit.report("intent", difference.intent, difference.reasons, key=drug, decoys=decoys, rules_out=kept, **need)
    if need["decisive"]:
        audit.cite(DIFFERENCE_LINES[kind], INTENT_LINES[difference.intent])
        if any(reason["hadm_id"] != audit.admission["hadm_id"] for reason in difference.reasons):
            audit.cite("The ED's list is often out of date")
        if last.time and last.time < audit.admission.end - timedelta(hours=audit.settings.closing_hours):
            audit.cite("Nursing homes copy our list")


def another_drug(audit: Auditor, lists: Lists) -> Events:
    """Return the searches of the home list and the closing doses for a drug that would be one more difference."""
    known = set(map(generic, lists.home + lists.listed))
    drug = next(name for name in ("amlodipine", "buspirone", "topiramate") if name not in known).title()
    return lists.home.where(bool, name=drug) + audit.doses([drug], *lists.period, routes=["PO"])


def course_ends(audit: Auditor, courses: Events) -> Events:
    """Return what says when each course ends, or the empty search for the first that has no end."""
    ends = Events()
    for drug in map(generic, courses):
        example = f"Take the antibiotic {drug} for 3 more days, with the last dose on ___."
        if not (stated := of(drug, audit.noted("course_end", examples=[example]))):
            return stated
        ends += stated
    return ends


def reaction(audit: Auditor, new: Events) -> tuple[str, Events, Events]:
    """Return the state of any reaction to a new drug, the sentences that show it, and all that speak of it."""
    drugs = sorted(set(map(generic, new)))
    notes = audit.notes("discharge", "any")
    example = (
        f"He had an allergic reaction, a side effect with rash and swelling, to {' and '.join(map(names, drugs))}."
    )
    told, entered, disproved = (
        audit.noted(fact, of=notes, examples=[example]).where(lambda said: generic(said) in drugs)
        for fact in ("reaction", "allergy_entry", "reaction_disproved")
    )
    cleared = {generic(each) for each in disproved if not of(generic(each), told).between(each.time, None)}
    standing, every = (told + entered).where(lambda said: generic(said) not in cleared), told + entered + disproved
    if standing or not cleared:
        return "stands" if standing else "none", standing, every
    return "disproved", disproved, every
