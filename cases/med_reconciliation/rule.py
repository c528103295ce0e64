"""policies/medication-reconciliation.md, applied to a chart."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from pytest_clinicare import Auditor, Event, Events

BRANDS = {
    "advil": "ibuprofen",
    "eliquis": "apixaban",
    "glucophage": "metformin",
    "lasix": "furosemide",
    "lipitor": "atorvastatin",
    "neurontin": "gabapentin",
    "norvasc": "amlodipine",
    "prilosec": "omeprazole",
    "synthroid": "levothyroxine",
    "toprol": "metoprolol",
    "zestril": "lisinopril",
    "zoloft": "sertraline",
    "zyloprim": "allopurinol",
}
CLASSES = {"lisinopril": "ACE inhibitors?", "omeprazole": "PPI", "ibuprofen": "NSAIDs?", "sertraline": "SSRI"}
MINOR = (
    r"vitamin|calcium carbonate|ferrous|potassium chloride|magnesium|senna|docusate|polyethylene|bisacodyl"
    r"|acetaminophen|lidocaine|ondansetron|oxycodone|\bPRN\b"
)
FINITE = r"\bce(f|ph)|cillin|floxacin|mycin|cycline|metronidazole|sulfameth|prednisone|dexamethasone"

REGIMEN = r"(\d+(?:\.\d+)?) (?:mg|mcg|g|UNIT|mL|mEq) (\w+) (\w+)"
ENDED = (
    r"\b(stopped|discontinued|took \w+ off|(stay|remain) off|not be going back on|stop taking)\b"
    r"|\b(held|on hold) until\b"
)
KEPT = r"\b((keep|continue) taking|should continue|resume at discharge)\b"
ADJUSTED = r"\b(increased|raised|uptitrated|reduced|lowered|decreased|cut|changed)\b"
DOUBTED = r"\b(unclear|uncertain|could not be confirmed)\b"
COURSE_END = r"Duration: \d+|\d+ (more|further) days|through ___|last (dose|day)\b"
LIST_EXAMPLES = ["Discharge Medications: 1. Albuterol 2 PUFF IH QID", "2. Aspirin 81 mg PO DAILY"]

DIFFERENCE_LINES = {"dropped": "Dropped: a", "not_resumed": "Not resumed: a", "changed": "Changed: a"}
INTENT_LINES = {
    "deliberate": "A difference is deliberate if",
    "unclear": "Its intent is unclear if",
    "none": "Any other difference is unexplained",
}
VERDICTS = {
    "none": ("yes", "Yes: a difference"),
    "unclear": ("medically_ambiguous", "Medically Ambiguous: the intent"),
    "deliberate": ("no", "No: otherwise"),
}


class Regimen(NamedTuple):
    dose: float
    route: str
    frequency: str


def generic(event: Event) -> str:
    """The drug that a row or a line of a list names."""
    name = next(iter(re.findall(r"[a-z]+", (event.text or event.name).lower())), "")
    return BRANDS.get(name, name)


def of(drug: str, events: Events) -> Events:
    return events.where(lambda event: generic(event) == drug)


def regimen(lines: Iterable[Event]) -> Regimen | None:
    found = [match for line in lines for match in re.findall(REGIMEN, line.text or "")]
    return Regimen(float(found[0][0]), *found[0][1:]) if found else None


def decide(audit: Auditor) -> str:
    if not audit.ed_visits().where(lambda visit: str(visit["stay_id"]) == audit.params["stay_id"]):
        audit.decline("the ED visit is not in the chart")
    home = audit.ed_records(int(audit.params["stay_id"]), "home_medications")
    summary = audit.sentences()
    on_admission = summary.where(lambda line: line.section == "Medications on Admission")
    section = summary.where(lambda line: line.section == "Discharge Medications")
    listed = section.matching(REGIMEN, examples=LIST_EXAMPLES)
    lists = {"home_list_present": home, "discharge_list_present": listed}
    if not home or not listed:
        for name, found in lists.items():
            audit.report(name, bool(found), found, decisive=not found, route=() if found else name)
        audit.cite("Lack of Data: there is no home list")
        return "lack_of_data"

    prose = summary - on_admission - section
    last_day = audit.admission.end - timedelta(hours=24), audit.admission.end
    given = audit.doses([], *last_day)
    by_mouth = given.where(lambda dose: (dose["route"] or "").startswith("PO"))
    long_term = (home + by_mouth).matching(r"\w", unless=f"{MINOR}|{FINITE}")
    differences = {}
    for drug in sorted({generic(event) for event in long_term}):
        if kind := difference(of(drug, on_admission), of(drug, given).last(), of(drug, listed)):
            differences[drug] = kind, *intent(drug, kind, prose, regimen(of(drug, listed)))

    intents = {reading for _, reading, _ in differences.values()}
    courses = listed.matching(FINITE).where(lambda line: not of(generic(line), home))
    ends = course_ends(courses, prose)
    open_ended = bool(courses) and not ends
    worst = "none" if open_ended or "none" in intents else "unclear" if "unclear" in intents else "deliberate"
    # Any one discrepancy settles a Yes. The other verdicts need every difference and course to be accounted for.
    faulty = worst == "none"
    unlisted = Events() if faulty else another_drug(audit, home, listed, last_day)
    audit.report("home_list_present", True, home, rules_out=unlisted)
    audit.report("discharge_list_present", True, listed)
    if courses:
        audit.report(
            "course_end_stated",
            bool(ends),
            ends,
            decisive=open_ended or not faulty,
            route="course" if faulty else (),
            decoys={"lists_alone": courses - ends},
        )
    for drug, (kind, reading, reasons) in differences.items():
        decisive, route = reading == "none" or not faulty, drug if faulty else ()
        lines, said = of(drug, on_admission + listed), mentions(drug, prose)
        doses = audit.doses([drug]) + audit.doses([drug], given=False)
        evidence = of(drug, home) + doses + lines + said
        # With no doses on record, nothing tells a drug that was held from one that was dropped.
        either = ["dropped"] if kind == "not_resumed" and not given else []
        audit.report("difference", kind, evidence, key=drug, decisive=decisive, route=route, accept=either)
        last = audit.doses([drug], *last_day).last()
        by_lists_alone = of(drug, home) and difference(of(drug, on_admission), Events(), of(drug, listed))
        needed = decisive and bool(given) and not (faulty and by_lists_alone)
        # Where only the last dose shows a change, a later one could undo it.
        is_by_dose = needed and faulty and kind == "changed"
        later = last.between(last.time + timedelta(minutes=10), None) if is_by_dose and last.time else Events()
        audit.report(
            "last_dose_time", last.time, last, key=drug, decisive=needed, route=route, context=doses, rules_out=later
        )
        decoys = {"lists_alone": lines}
        # A decision to stop is unclear if the summary also says to go on.
        is_stopped = worst == "deliberate" and kind != "changed"
        kept = said.matching(KEPT, examples=[f"Keep taking {drug} at home."]) if is_stopped else Events()
        audit.report(
            "intent",
            reading,
            reasons,
            key=drug,
            decisive=decisive,
            route=route,
            context=said,
            decoys=decoys,
            rules_out=kept,
        )
        if decisive:
            audit.cite(DIFFERENCE_LINES[kind], INTENT_LINES[reading])
    if not faulty and not audit.emar():
        audit.cite("If the admission has no emar rows")
    verdict, rung = VERDICTS[worst]
    audit.cite(rung)
    return verdict


def another_drug(audit: Auditor, home: Events, listed: Events, last_day: tuple[datetime, datetime]) -> Events:
    """The searches of the home list and the last day's doses for a long-term drug that would be one more difference."""
    known = set(map(generic, home + listed))
    drug = next((name for name in BRANDS.values() if name not in known and name != "ibuprofen"), "ibuprofen").title()
    return home.where(bool, name=drug) + audit.doses([drug], *last_day, routes=["PO"])


def difference(on_admission: Events, last_dose: Events, at_discharge: Events) -> str | None:
    before, after = regimen(on_admission), regimen(at_discharge)
    if after is None:
        return "dropped" if last_dose else "not_resumed"
    return "changed" if before not in (None, after) or last_dose.value not in (None, after.dose) else None


def mentions(drug: str, prose: Events) -> Events:
    names = [drug, CLASSES.get(drug, drug), *(brand for brand, name in BRANDS.items() if name == drug)]
    examples = [f"{drug.title()} was stopped.", f"{names[-1].title()} was discontinued."]
    return prose.matching(rf"\b({'|'.join(names)})\b", examples=examples)


def intent(drug: str, kind: str, prose: Events, listed: Regimen | None) -> tuple[str, Events]:
    def fits_the_list(sentence: Event) -> bool:
        doses = re.findall(r"\bto (\d+(?:\.\d+)?) mc?g", sentence.text or "")
        return not doses or (listed is not None and float(doses[-1]) == listed.dose)

    about = mentions(drug, prose)
    if doubted := about.matching(DOUBTED):
        return "unclear", doubted
    reasons = about.asserting(ADJUSTED).where(fits_the_list) if kind == "changed" else decisions_to_stop(about)
    if reasons and (kept := about.asserting(KEPT)) and kind != "changed":
        return "unclear", reasons + kept
    return "deliberate" if reasons else "none", reasons


def decisions_to_stop(sentences: Events) -> Events:
    # The reason often holds a negation of its own, as in "with no reflux, it was stopped".
    return sentences.matching(
        ENDED, unless=r"\bnot (want \w+ )?(stopped|discontinued)|\b(if|would|prior admission|ago)\b"
    )


def course_ends(courses: Events, prose: Events) -> Events:
    """What says when each course ends, or the empty search for the first that has no end."""
    ends = Events()
    for drug in map(generic, courses):
        examples = [f"Take {drug} for 3 more days.", "The last dose of the antibiotic is on ___."]
        stated = (courses + prose).matching(f"{drug}|antibiotic", examples=examples).matching(COURSE_END)
        if not stated:
            return stated
        ends += stated
    return ends
