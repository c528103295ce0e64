"""policies/pneumonia-level-of-care.md, applied to a chart."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import combinations, product
from typing import Any

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
GCS_VERBAL = 223900
HIGHER_LEVEL = r"ICU|Intensive Care|Coronary Care|Stepdown|Intermediate"
PRESENTATION = ("History of Present Illness", "Physical Exam")

PNEUMONIA = r"\b(pneumonia|PNA|(?<!\d )CAP|consolidation|airspace opacity|basilar opacity)\b"
PNEUMONIA_EXAMPLES = [
    "There is lobar consolidation.",
    "The findings are those of pneumonia.",
    "There is an airspace opacity.",
]
CONFUSED = r"\b(confused|confusion|disoriented|altered mental status|delirious)\b"
CLEAR = r"\b(fully oriented|oriented (x3|to person, place)|A&?Ox3|mentating (normally|well))"
AT_BASELINE = r"\b(at (his|her)|unchanged from|no different from (his|her)) baseline\b"
MENTAL_EXAMPLES = ["He was confused on arrival.", "In the ED she was fully oriented."]

SUPPORT = r"\b(needed|required|placed on) (BiPAP|high.flow|intubation|(vaso)?pressors)"
WARD_CHOSEN = (
    r"\b(declined|refused) (the )?(M?ICU|intensive care)\b|\breassessed\b.*\b(safe|stable) for the (floor|ward)"
)
OTHER_ILLNESS = r"\b(sodium|hyponatremia|DKA|ketoacidosis|bleed(ing)?|withdrawal)\b"
FORCED = r"\b(required|necessitated|forced) (the )?M?ICU\b"
SUPPORT_EXAMPLES = [
    "He needed BiPAP in the ED.",
    "She required pressors.",
    "He needed high-flow oxygen.",
    "She was intubated.",
]
WARD_EXAMPLES = ["He declined the ICU.", "The attending reassessed her and found her safe for the floor."]

Findings = dict[str, dict[str, Any]]
"""For each of the score's findings, the arguments of `report` but for those that say whether it is decisive."""
Ways = list[set[str]]
"""Sets of findings, any one of which is enough."""
Component = tuple[bool | None, Ways]
"""Whether it scores a point (None if it could or could not), and the ways to show that."""


def decide(audit: Auditor) -> str:
    [details] = audit.call("get_admission_details", hadm_id=audit.admission["hadm_id"])
    arrival = audit.arrival()
    if not pneumonia_shown(audit, arrival):
        audit.cite("Lack of Data: pneumonia is not shown")
        return "lack_of_data"
    higher = first_level(audit, details["transfers"])
    findings: Findings = {}
    components = read_components(audit, findings, arrival)
    verdict, routes = weigh(audit, components, higher, conflicting=findings["confusion"]["value"] == "conflicting")
    for name, finding in findings.items():
        own = sorted({"+".join(sorted(route)) for route in routes if name in route})
        always = all(name in route for route in routes)
        if not (own and always):
            finding.pop("rules_out", None)
        audit.report(name, **finding, decisive=bool(own), route=() if always else own)
    if findings["first_bun"]["value"] is None and any("first_bun" in route for route in routes):
        audit.cite("A missing BUN is imputed")
    return verdict


def read_components(audit: Auditor, findings: Findings, arrival: datetime) -> list[Component]:
    confusion = read_confusion(audit, findings, arrival)
    old = age(audit, findings) >= 65
    bun = first_bun(audit, findings, arrival)
    rate, systolic, diastolic = (first_vital(audit, findings, arrival, vital) for vital in ("rr", "sbp", "dbp"))
    low = [{"first_systolic"}] if systolic is not None and systolic < 90 else []
    low += [{"first_diastolic"}] if diastolic is not None and diastolic <= 60 else []
    not_low = None if None in (systolic, diastolic) else False
    return [
        ({"new_confusion": True, "no_new_confusion": False}.get(confusion), [{"confusion"}]),
        (old, [{"first_bun", "age"}]) if bun is None else (bun > 19, [{"first_bun"}]),
        (None if rate is None else rate >= 30, [{"first_respiratory_rate"}]),
        (True, low) if low else (not_low, [{"first_systolic", "first_diastolic"}]),
        (old, [{"age"}]),
    ]


def ways_to_show(count: int, components: list[Component], *points: bool | None) -> Ways:
    """The sets of findings which show that `count` of the components have one of these values."""
    chosen = combinations([ways for point, ways in components if point in points], count)
    return [set[str]().union(*choice) for some in chosen for choice in product(*some)]


def weigh(audit: Auditor, components: list[Component], higher: bool, *, conflicting: bool) -> tuple[str, Ways]:
    """The verdict, and the sets of the score's findings that each suffice for it.

    The higher level fits once three components score, and a ward once two do not, whatever the others are.
    """
    to_fit, to_misfit = (3, 3) if higher else (2, 4)
    points = [point for point, _ in components]
    fitting, misfitting = ways_to_show(to_fit, components, higher), ways_to_show(to_misfit, components, not higher)
    least = points.count(True)
    bands = ["A score of 0, 1 or 2"] * 3 + ["A score of 3 fits"] + ["A score of 4 or 5"] * 2
    audit.cite(*bands[least : least + points.count(None) + 1])
    if fitting:
        audit.cite("Yes: the first level of care fits")
        return "yes", fitting

    reason = read_reason(audit, higher)
    if reason == "accepted":
        # The verdict is Yes whatever the score.
        audit.cite("Yes: the summary gives")
        return "yes", []
    if not audit.notes():
        audit.cite("Lack of Data: there is no discharge summary")
        return "lack_of_data", ways_to_show(to_misfit, components, not higher, None)
    routes = misfitting or ways_to_show(len(components), components, True, False, None)
    if not misfitting and points.count(None) > conflicting:
        audit.cite("Nothing else is imputed", "Lack of Data: a component is missing")
        return "lack_of_data", routes
    if reason == "comorbidity" or not misfitting:
        audit.cite("Medically Ambiguous: the summary", *([] if misfitting else ["Either source is enough alone"]))
        return "medically_ambiguous", routes
    audit.cite("No: otherwise")
    return "no", routes


def pneumonia_shown(audit: Auditor, arrival: datetime) -> bool:
    films = audit.imaging(None, arrival, arrival + 48 * HOUR).matching("CHEST")
    sentences = audit.sentences() + audit.sentences(films)
    mentions = sentences.matching(PNEUMONIA, examples=PNEUMONIA_EXAMPLES)
    shown = mentions.asserting(PNEUMONIA).where(lambda s: s.section not in ("INDICATION", "Past Medical History"))
    audit.report("pneumonia_shown", bool(shown), shown, decoys={"negated_mention": mentions - shown})
    return bool(shown)


def first_level(audit: Auditor, transfers: list[dict[str, Any]]) -> bool:
    """Whether the first unit after the ED was at the higher level."""
    units = Events(
        tuple(
            Event(move["ref"], datetime.fromisoformat(move["intime"]), move["careunit"])
            for move in transfers
            if move["careunit"] and move["careunit"] != "Emergency Department"
        )
    )
    first = units.first()
    if not first:
        audit.decline("the first unit is not recorded")
    higher = bool(first.matching(HIGHER_LEVEL))
    icu = audit.icu_stays()
    evidence = first + icu.between(None, first[0].time + HOUR / 4)
    decoys = {"wrong_anchor": units + icu - evidence}
    audit.report("first_level", "icu_or_stepdown" if higher else "ward", evidence, context=units + icu, decoys=decoys)
    return higher


def age(audit: Auditor, findings: Findings) -> int:
    patient = audit.patient()
    years = int(patient["anchor_age"] + audit.admission.time.year - patient["anchor_year"])
    findings["age"] = {"value": years, "evidence": [patient, audit.admission]}
    return years


def copies(audit: Auditor, pattern: str) -> Events:
    """Where the summary repeats a first value."""
    return audit.sentences().matching(pattern)


def first_bun(audit: Auditor, findings: Findings, arrival: datetime) -> float | None:
    first = audit.labs("bun", arrival, arrival + 12 * HOUR).where(lambda result: result.value is not None).first()
    value = first.value
    evidence = first if value is None else first + copies(audit, rf"\bUreaN-{value:g}\b")
    findings["first_bun"] = {"value": value, "evidence": evidence, "decoys": {"later_value": audit.labs("bun") - first}}
    return value


def first_vital(audit: Auditor, findings: Findings, arrival: datetime, vital: str) -> float | None:
    name, column, written = {
        "rr": ("first_respiratory_rate", "resprate", r"\bRR {:g}\b"),
        "sbp": ("first_systolic", "sbp", r"\bBP {:g}/"),
        "dbp": ("first_diastolic", "dbp", r"\bBP \d+/{:g}\b"),
    }[vital]
    end, example = arrival + 12 * HOUR, {column: {"rr": 30, "sbp": 89, "dbp": 60}[vital]}
    readings = audit.flowsheet(vital, arrival, end).where(lambda entry: entry.value is not None)
    at_triage = Events()
    for visit in audit.ed_visits().where(lambda visit: visit["hadm_id"] == audit.admission["hadm_id"]):
        triage = audit.ed_records(visit["stay_id"], "triage")
        if all(row[column] is None for row in triage):
            at_triage += triage.where(bool, **example)
        rows = audit.ed_records(visit["stay_id"], "vitals") + Events(triage.items)
        rows = rows.where(lambda row: row[column] is not None and row.time <= end, **example)
        readings += replace(rows, items=tuple(replace(row, value=float(row[column])) for row in rows))
    first = readings.first()
    value = first.value
    evidence = first if value is None else first + copies(audit, written.format(value))
    later = readings.where(lambda reading: reading.value != value)
    findings[name] = {"value": value, "evidence": evidence, "decoys": {"later_value": later}, "rules_out": at_triage}
    return value


def read_confusion(audit: Auditor, findings: Findings, arrival: datetime) -> str:
    account = presentation(audit).matching(f"{CONFUSED}|{CLEAR}", examples=MENTAL_EXAMPLES)
    newly = account.asserting(CONFUSED, unless=AT_BASELINE)
    scores = audit.flowsheet([GCS_VERBAL], arrival, arrival + 12 * HOUR)
    scores = scores.where(lambda entry: entry.value is not None and "ETT" not in str(entry["value"]))
    readings = {bool(newly)} if account else set()
    readings |= {scores.value < 5} if scores.value is not None else set()
    if len(readings) == 1:
        reading = "new_confusion" if True in readings else "no_new_confusion"
    else:
        reading = "conflicting" if readings else "none"
    findings["confusion"] = {"value": reading, "evidence": account + scores.first(), "context": scores}
    if len(readings) == 1:
        # Either source could contradict the other.
        contrary = {"valuenum": 5, "value": "Oriented"} if True in readings else {"valuenum": 4, "value": "Confused"}
        first = scores.between(None, scores.time and scores.time - HOUR / 60).where(bool, **contrary)
        findings["confusion"]["rules_out"] = first + account if scores else first
    return reading


def presentation(audit: Auditor) -> Events:
    """The history and the admission exam, without the discharge exam that follows them."""
    sentences = audit.sentences()
    ends = (
        n for n, sentence in enumerate(sentences) if re.match("(?i)discharge (physical )?exam", sentence.text or "")
    )
    early = sentences.items[: next(ends, len(sentences))]
    return replace(sentences, items=tuple(sentence for sentence in early if sentence.section in PRESENTATION))


def read_reason(audit: Auditor, higher: bool) -> str:
    sentences = audit.sentences()
    pattern, examples = (SUPPORT, SUPPORT_EXAMPLES) if higher else (WARD_CHOSEN, WARD_EXAMPLES)
    accepted = sentences.asserting(pattern, examples=examples)
    forced = sentences.matching(FORCED).matching(OTHER_ILLNESS)
    if accepted or not (higher and forced):
        audit.cite("An accepted reason for the higher level" if higher else "An accepted reason for a ward")
        audit.report("reason", "accepted" if accepted else "none", accepted)
        return "accepted" if accepted else "none"
    audit.cite("A comorbidity reason is another")
    sodium = audit.labs("sodium") if forced.matching("sodium|natremia") else Events()
    audit.report("reason", "comorbidity", forced, context=sodium, rules_out=accepted)
    return "comorbidity"
