"""PUL-220, its definitions and its practice notices, applied to a chart."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import combinations, product
from typing import Any

from pytest_clinicare import Auditor, Event, Events

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
GCS_VERBAL, OXYGEN_DEVICE = 223900, 226732
VENTILATION, VASOPRESSORS = [225794, 225792], [221906, 221749, 222315, 221289, 221662]
SUPPORT_DEVICES = ("high flow nasal", "bipap", "cpap", "endotracheal")
HIGHER_LEVEL = r"ICU|Intensive Care|Coronary Care|Stepdown|Intermediate"

PNEUMONIA = ["There is lobar consolidation.", "The findings are those of pneumonia."]
MENTAL_STATE = ["He was confused on arrival.", "In the ED she was fully oriented."]
SUPPORT = [
    "He needed BiPAP in the ED, and so the ICU.",
    "She required high-flow oxygen and pressors, and went to the MICU.",
]
WARD_CHOSEN = ["He declined the ICU.", "The attending reassessed her and found the floor (ward) safe."]
NO_SPLEEN = ["His spleen was removed, leaving him asplenic.", "She had a splenectomy."]
REFUSAL = ["He would never want the ICU again.", "She refuses intensive care (critical care, the MICU) in future."]

Findings = dict[str, dict[str, Any]]
"""For each of the score's findings, the arguments of `report` but for those that say whether it is decisive."""
Ways = list[set[str]]
"""Sets of findings, any one of which is enough."""
Component = tuple[bool | None, Ways]
"""Whether it scores a point (None if it could or could not), and the ways to show that."""


def decide(audit: Auditor) -> str:
    arrival = audit.arrival()
    if not pneumonia_shown(audit, arrival):
        audit.cite("in which pneumonia is not shown")
        return "lack_of_data"
    higher = first_level(audit)
    findings: Findings = {}
    components = read_components(audit, findings, arrival)
    verdict, routes = weigh(audit, components, higher, conflicting=findings["confusion"]["value"] == "conflicting")
    for name, finding in findings.items():
        own = sorted({"+".join(sorted(route)) for route in routes if name in route})
        always = all(name in route for route in routes)
        if not (own and always):
            finding.pop("rules_out", None)
        audit.report(name, **finding, decisive=bool(own), route=() if always else own)
    return verdict


def read_components(audit: Auditor, findings: Findings, arrival: datetime) -> list[Component]:
    settings, confusion = audit.settings, read_confusion(audit, findings, arrival)
    bun = first_bun(audit, findings, arrival)
    rate, systolic, diastolic = (first_vital(audit, findings, arrival, vital) for vital in ("rr", "sbp", "dbp"))
    low = [{"first_systolic"}] if systolic is not None and systolic < settings.systolic else []
    low += [{"first_diastolic"}] if diastolic is not None and diastolic <= settings.diastolic else []
    not_low = None if None in (systolic, diastolic) else False
    return [
        ({"new_confusion": True, "no_new_confusion": False}.get(confusion), [{"confusion"}]),
        (None if bun is None else bun > settings.bun, [{"first_bun"}]),
        (None if rate is None else rate >= settings.rate, [{"first_respiratory_rate"}]),
        (True, low) if low else (not_low, [{"first_systolic", "first_diastolic"}]),
        (age(audit, findings) >= settings.age, [{"age"}]),
        *([added_point(audit, findings, arrival)] if audit.amended else []),
    ]


def added_point(audit: Auditor, findings: Findings, arrival: datetime) -> Component:
    notes = audit.notes("discharge", "any") + audit.notes("radiology", "any")
    since = arrival - audit.settings.icu_days * DAY
    stays = earlier_icu_stays(audit, since, arrival)
    recent = stays.where(lambda stay: stay.end >= since)
    gone, kept = audit.noted("spleen", "gone", of=notes, examples=NO_SPLEEN), audit.noted("spleen", "kept", of=notes)
    findings["no_spleen"] = {"value": bool(gone), "evidence": gone, "decoys": {"negated_mention": kept}}
    findings["recent_icu_stay"] = {
        "value": bool(recent),
        "evidence": recent,
        "decoys": {"wrong_anchor": stays - recent},
    }
    shown = [{name} for name in ("no_spleen", "recent_icu_stay") if findings[name]["value"]]
    # With no admission in the period, there is no ICU stay to look for.
    was_admitted = any(since <= stay.end <= arrival for stay in audit.admissions())
    return bool(shown), shown or [{"no_spleen", "recent_icu_stay"} if was_admitted else {"no_spleen"}]


def earlier_icu_stays(audit: Auditor, since: datetime, arrival: datetime) -> Events:
    """Return the ICU stays of earlier admissions, with a search for one that would add a point."""
    stays = (
        Event(row["ref"], datetime.fromisoformat(row["intime"]), end=datetime.fromisoformat(row["outtime"]), row=row)
        for row in audit.call("list_icu_stays")
        if row["outtime"]
    )
    searches = tuple(replace(each, hadm_id=None, start=since, end=arrival - DAY) for each in audit.icu_stays().searches)
    return Events(tuple(stay for stay in stays if stay.end <= arrival), searches)


def ways_to_show(count: int, components: list[Component], *points: bool | None) -> Ways:
    """Return the sets of findings which show that `count` of the components have one of these values."""
    chosen = combinations([ways for point, ways in components if point in points], count)
    return [set[str]().union(*choice) for some in chosen for choice in product(*some)]


def weigh(audit: Auditor, components: list[Component], higher: bool, *, conflicting: bool) -> tuple[str, Ways]:
    """Return the verdict, and the sets of the score's findings that each suffice for it.

    The higher level fits once enough components score, and a ward once enough do not, whatever the others are.
    """
    to_fit = audit.settings.higher_from if higher else len(components) - audit.settings.ward_up_to
    to_misfit = len(components) + 1 - to_fit
    fitting, misfitting = ways_to_show(to_fit, components, higher), ways_to_show(to_misfit, components, not higher)
    audit.cite("A ward fits a score of up to")
    if fitting:
        return "yes", fitting

    reason = read_reason(audit, higher)
    if reason == "accepted":
        # The verdict is Yes whatever the score.
        return "yes", []
    could_misfit = ways_to_show(to_misfit, components, not higher, None)
    if not audit.notes():
        audit.cite("With no discharge summary the reasons")
        return "lack_of_data", could_misfit
    routes = misfitting or ways_to_show(len(components), components, True, False, None)
    if not misfitting and [point for point, _ in components].count(None) > conflicting:
        audit.cite("Nothing is imputed", "So it does if a component is missing")
        return "lack_of_data", routes
    if reason == "comorbidity" or not misfitting:
        audit.cite("Otherwise the case goes to physician review")
        return "medically_ambiguous", routes
    audit.cite("Any other placement did not fit")
    return "no", routes


def as_amended(said: Events) -> Events:
    """Return what an addendum says, or if none speaks, what the note itself does."""
    return said.where(lambda sentence: sentence.row.get("raw_note_type") in ("AD", "AR")) or said


def pneumonia_shown(audit: Auditor, arrival: datetime) -> bool:
    films = audit.imaging(None, arrival, arrival + audit.settings.imaging_hours * HOUR).matching("CHEST")
    diagnosed = audit.noted("problem", "pneumonia", examples=PNEUMONIA)
    diagnosed += audit.noted("problem_story", "pneumonia").matching("pneumonia")
    read = audit.noted("film", of=films, examples=PNEUMONIA)
    shown = diagnosed + audit.noted("problem_imaging", "pneumonia", of=films + audit.notes())
    reports = {sentence.ref for sentence in shown}
    described = audit.noted("imaging_finding", "lungs", of=films).matching("opacity|consolidation")
    shown += Events(described.where(lambda sentence: sentence.ref in reports).items)
    first_reading = read.where(lambda sentence: sentence.name == "pneumonia") + audit.noted("film", "pneumonia")
    is_upheld = any(sentence.name == "pneumonia" for sentence in as_amended(read))
    shown += first_reading if is_upheld else read - read
    # A report that stands alone could have been taken back.
    amendments = Events((), read.searches) if is_upheld and not diagnosed else Events()
    audit.report(
        "pneumonia_shown",
        bool(shown),
        # Only the searches that have examples can test an absence.
        Events(shown.items, tuple(each for each in shown.searches if "text" in each.example) or shown.searches),
        context=read - first_reading,
        decoys={"superseded_text": first_reading - shown},
        rules_out=amendments,
    )
    return bool(shown)


def first_level(audit: Auditor) -> bool:
    """Report the first unit after the ED, and return whether it was at the higher level."""
    units = Events(audit.transfers().where(lambda stay: stay.name != "Emergency Department").items)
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


def first_bun(audit: Auditor, findings: Findings, arrival: datetime) -> float | None:
    end = arrival + audit.settings.window_hours * HOUR
    first = audit.labs("bun", arrival, end).where(lambda result: result.value is not None).first()
    value = first.value
    evidence = first if value is None else first + copies(audit, "lab_results", rf"\bUreaN-{value:g}\b")
    decoys = {"later_value": audit.labs("bun") - first, "void_result": audit.labs("bun", void=True)}
    findings["first_bun"] = {"value": value, "evidence": evidence, "decoys": decoys}
    return value


def copies(audit: Auditor, fact: str, written: str) -> Events:
    """Return the lines at which the summary repeats a first value."""
    return audit.noted(fact).matching(written)


def first_vital(audit: Auditor, findings: Findings, arrival: datetime, vital: str) -> float | None:
    name, column, written = {
        "rr": ("first_respiratory_rate", "resprate", r"\bRR {:g}\b"),
        "sbp": ("first_systolic", "sbp", r"\bBP {:g}/"),
        "dbp": ("first_diastolic", "dbp", r"\bBP \d+/{:g}\b"),
    }[vital]
    settings = audit.settings
    end = arrival + settings.window_hours * HOUR
    example = {column: {"rr": settings.rate, "sbp": settings.systolic - 1, "dbp": settings.diastolic}[vital]}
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
    evidence = first if value is None else first + copies(audit, "vitals", written.format(value))
    later = readings.where(lambda reading: reading.value != value)
    decoys = {"later_value": later, "charted_score": audit.noted("quoted_score")}
    findings[name] = {"value": value, "evidence": evidence, "decoys": decoys, "rules_out": at_triage}
    return value


def read_confusion(audit: Auditor, findings: Findings, arrival: datetime) -> str:
    said = audit.noted("mental", examples=MENTAL_STATE)
    readings = {sentence.name == "confused" for sentence in as_amended(said)}
    account = said.where(lambda sentence: (sentence.name == "confused") in readings)
    scores = audit.flowsheet([GCS_VERBAL], arrival, arrival + audit.settings.window_hours * HOUR)
    scores = scores.where(lambda entry: entry.value is not None and "ETT" not in str(entry["value"]))
    readings |= {scores.value < 5} if scores.value is not None else set()
    if len(readings) == 1:
        reading = "new_confusion" if True in readings else "no_new_confusion"
    else:
        reading = "conflicting" if readings else "none"
    findings["confusion"] = {"value": reading, "evidence": account + scores.first(), "context": scores}
    findings["confusion"]["decoys"] = {"superseded_text": said - account}
    if len(readings) == 1:
        # Either source could contradict the other.
        contrary = {"valuenum": 5, "value": "Oriented"} if True in readings else {"valuenum": 4, "value": "Confused"}
        first = scores.between(None, scores.time and scores.time - HOUR / 60).where(bool, **contrary)
        findings["confusion"]["rules_out"] = first + Events((), account.searches)
    return reading


def read_reason(audit: Auditor, higher: bool) -> str:
    """Report each kind of reason for the placement. Return accepted, comorbidity or none."""
    said = audit.noted("reason", "support" if higher else "ward_chosen", examples=SUPPORT if higher else WARD_CHOSEN)
    forced = audit.noted("reason", "comorbidity") if higher and not said else Events()
    is_on_record = (early_support if higher else standing_refusal)(audit, decisive=not said)
    decoys = {"negated_mention": audit.noted("reason", "no_reason")}
    if not higher:
        audit.cite("A ward is accepted at any score")
    if forced:
        context = audit.labs("sodium")
        audit.report("reason", "comorbidity", forced, decisive=not is_on_record, context=context, rules_out=said)
    else:
        value = "accepted" if said else "none"
        audit.report("reason", value, said, decisive=bool(said) or not is_on_record, decoys=decoys)
    return "accepted" if said or is_on_record else "comorbidity" if forced else "none"


def early_support(audit: Auditor, *, decisive: bool) -> bool:
    start = audit.arrival()
    end = start + audit.settings.support_hours * HOUR
    devices = audit.flowsheet([OXYGEN_DEVICE]).where(
        lambda entry: str(entry["value"]).lower().startswith(SUPPORT_DEVICES), value="High flow nasal cannula"
    )
    found = devices.between(start, end) + audit.icu_procedures(VENTILATION, start, end)
    found += audit.inputs(VASOPRESSORS, start, end)
    # Without an ICU stay there are no such records to search.
    is_needed = decisive and bool(audit.icu_stays().between(None, end))
    audit.report("early_support", bool(found), found, decisive=is_needed, decoys={"wrong_anchor": devices - found})
    return bool(found)


def standing_refusal(audit: Auditor, *, decisive: bool) -> bool:
    said = audit.noted("wish", of=audit.notes("discharge", "any"), examples=REFUSAL)
    refusals = said.where(lambda sentence: sentence.name == "refuses")
    stands = bool(said) and said[-1].name == "refuses"
    audit.report(
        "standing_refusal",
        stands,
        refusals if stands else said - said,
        decisive=decisive,
        decoys={} if stands else {"superseded_text": refusals, "negated_mention": said - refusals},
        # A later note could have taken the wish back.
        rules_out=Events((), said.searches[-len(REFUSAL) :]) if stands else (),
    )
    return stands
