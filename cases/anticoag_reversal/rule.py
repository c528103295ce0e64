"""policies/anticoagulant-reversal.md, applied to a chart."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from pytest_clinicare import Auditor, Event, Events

HOUR, DAY, MINUTE = timedelta(hours=1), timedelta(days=1), timedelta(minutes=1)
HPI, HOME_LIST = "History of Present Illness", "Medications on Admission"
OTHER_HISTORY = ("Past Medical History", "Family History")
DRUGS = {
    "warfarin": r"\b(warfarin|coumadin)\b",
    "dabigatran": r"\b(dabigatran|pradaxa)\b",
    "apixaban": r"\b(apixaban|eliquis)\b",
    "rivaroxaban": r"\b(rivaroxaban|xarelto)\b",
}
DRUG_EXAMPLES = ["Takes warfarin.", "Takes dabigatran.", "Takes apixaban.", "Takes rivaroxaban."]
STOPPED = r"\b(stopped|discontinued|ran out of)\b.*\b(weeks?|months?) ago"
CARRIED_ON = r"\b(resumed|restarted|kept taking)\b"
PREVENTIVE = r"\bto prevent (a DVT|leg clots)|\b(DVT|VTE) prophylaxis"
LOW_DOSE = r"rivaroxaban (10|2\.5) mg|enoxaparin( sodium)? [34]0 mg|heparin 5,?000 unit"
BLEEDING = r"\b(bleed|bled|melena|hemorrhage|hematoma|hematemesis|hematochezia|BRBPR|laceration|black stools)"
WEIGHT = r"\b(?:weight|wt):? (\d+(?:\.\d)?) kg"
LAST_TAKEN = r"last dose|last took|most recent tablet"
THROMBOLYTIC = r"\bafter (IV )?(tPA|alteplase|tenecteplase|thrombolysis)\b"

SITES = "sub(dural|arachnoid)|epidural|intra(cranial|cerebral|parenchymal|ventricular|ocular|muscular)|retroperitoneal"
CRITICAL = rf"\b({SITES}|spinal) (hemorrhage|hematoma|blood)\b|\bhemo(pericardium|thorax)\b|\bhemarthrosis\b"
BODY_CT = {"exam": "CT ABD & PELVIS WITH CONTRAST", "text": "Large retroperitoneal hematoma, with active hemorrhage."}
CRITICAL_EXAMPLES = ["Acute subdural hematoma.", "Small subarachnoid hemorrhage."]
DOUBT = r"\b(equivocal|indeterminate|may be|versus|possible|cannot be excluded)\b"

REVERSAL = r"\b(reversal|PCC|Kcentra|andexanet|idarucizumab|plasma)\b"
REASON_EXAMPLES = ["Reversal was withheld for the risk of thrombosis.", "The patient refused PCC."]
UNOBTAINABLE = r"\bno \w+ in stock|out of stock|unavailable|not available|back order|could not be obtained"
WITHHELD = r"\b(outweighed|deliberately withheld|decided against|refused|declined|comfort)\b"
GROUNDS = r"\b(risk of thrombosis|outweighed|danger|embolism|clot|refused|declined|comfort)\b"
DISMISSED = r"\b(back in stock|no longer|mistaken|last year|prior admission)\b"
DISPUTED = r"\b(disagreed|no consensus|unresolved)\b"

ANTIDOTES = {
    "pcc": "kcentra|prothrombin",
    "plasma": "plasma",
    "idarucizumab": "idarucizumab",
    "andexanet": "andexanet",
}
CHARTED_AS = ["Kcentra", "Idarucizumab", "Andexanet Alfa"]

CRITERION_LINES = {
    "critical_site": "Critical site: a radiology",
    "instability": "Instability: any systolic",
    "hemoglobin_fall": "Hemoglobin fall: a",
    "transfusion": "Transfusion: 2 or more",
}
VERDICTS = {
    "accepted": ("yes", "Yes: treatment met"),
    "disputed": ("medically_ambiguous", "Medically Ambiguous: the reason"),
    "none": ("no", "No: otherwise"),
}
STAND_IN_ROW = "only if the summary says that its own"


@dataclass(frozen=True)
class Antidote:
    name: str
    first: Events
    """Its first dose, or the search that found none."""
    counted: Events
    doses: Events
    """Every dose of any antidote in the first day."""

    @property
    def dose(self) -> float | None:
        return sum(event.value or 0 for event in self.counted) or None


def decide(audit: Auditor) -> str:
    visit = audit.ed_visits().where(lambda visit: visit["hadm_id"] == audit.admission["hadm_id"]).last()
    arrival = visit.time or audit.admission.time
    drug, report_drug = anticoagulant(audit, visit)
    presentation = audit.sentences().where(lambda sentence: sentence.section in ("Chief Complaint", HPI))
    if drug not in DRUGS or not presentation.asserting(BLEEDING) or presentation.asserting(THROMBOLYTIC):
        report_drug()
        audit.cite("Lack of Data: the patient did not arrive")
        return "lack_of_data"

    given = first_antidote(audit, arrival)
    inr = pretreatment_inr(audit, arrival, given) if drug == "warfarin" else None
    if drug == "warfarin" and (inr is None or inr < 1.5):
        report_drug()
        audit.cite("Lack of Data: the drug is warfarin")
        return "lack_of_data"

    grade, clock = grade_bleed(audit, visit, arrival, treated=given.first.time)
    # A bleed that cannot be graded is Lack of Data whatever the patient took.
    report_drug(decisive=grade != "unknown")
    vitamin_k = audit.doses(["Phytonadione"], arrival, arrival + DAY, itemids=[227535], routes=["IV"]).first()
    not_given = audit.doses(CHARTED_AS, arrival, arrival + DAY, given=False)
    decoys = {"dose_not_given": not_given}
    # The first antidote is the one that is judged, so an earlier one of any kind would take its place.
    earlier = given.doses.between(None, given.first.time - MINUTE) if clock and given.first.time else Events()
    audit.report(
        "antidote",
        given.name,
        given.counted or given.first,
        decisive=grade != "unknown",
        context=given.doses,
        decoys=decoys | {"vitamin_k_alone": vitamin_k},
        rules_out=earlier,
    )
    if grade == "doubtful":
        audit.cite("Medically Ambiguous: no criterion")
        return "medically_ambiguous"
    if grade == "unknown":
        audit.cite("Lack of Data: no criterion is met")
        return "lack_of_data"
    if clock is None:
        audit.cite("A nonmajor bleed must get")
        if not given.first:
            return conclude(audit, "accepted")
        audit.report("antidote_time", given.first.time, given.first, decisive=False, context=given.doses)
        audit.report("antidote_dose", given.dose, given.counted, decisive=False, context=given.doses)
        return conclude(audit, read_reason(audit)[0])

    fits = dose_fits(audit, drug, given, inr)
    if fits is None or not (given.first.matching("", unless="plasma") or audit.emar()):
        audit.cite("Lack of Data: the bleed is major")
        return "lack_of_data"
    deadline = clock + 2 * HOUR
    prompt = given.first.time is not None and given.first.time <= deadline
    covered = drug != "warfarin" or (vitamin_k.time is not None and vitamin_k.time <= deadline)
    stands_in = drug != "warfarin" and given.name == "pcc"
    reason, unobtainable = read_reason(audit) if stands_in or not (fits and prompt and covered) else ("none", False)
    right_agent = given.name in suitable(drug) and (unobtainable or not stands_in)
    sound = right_agent and fits and prompt and covered

    def report(name: str, value: object, found: Events, *, met: bool, **more: Any) -> None:
        # Any one departure settles the case. The wrong agent, or none, shows in `antidote` alone.
        audit.report(
            name, value, found, decisive=sound or (right_agent and not met), route=() if sound else name, **more
        )

    if given.first:
        report("antidote_time", given.first.time, given.first, met=prompt, context=given.doses, decoys=decoys)
        basis = given.doses + audit.flowsheet([226512]) + audit.sentences().matching(f"{WEIGHT}|{LAST_TAKEN}")
        further = further_doses(audit, given)
        report("antidote_dose", given.dose, given.counted, met=fits, context=basis, decoys=decoys, rules_out=further)
    if drug == "warfarin":
        report("vitamin_k_time", vitamin_k.time, vitamin_k, met=covered)
    audit.cite("A major bleed must get")
    if given.first and (sound or not (right_agent and fits)):
        audit.cite(table_row(drug, given.name, inr, high_dose=needs_high_dose(audit.sentences(), drug)))
    if unobtainable:
        audit.cite("That an antidote could not be obtained")
    return conclude(audit, "accepted" if sound else "none" if unobtainable else reason)


def conclude(audit: Auditor, reason: str) -> str:
    """The verdict for the reason that covers a departure. Treatment with no departure counts as accepted."""
    verdict, line = VERDICTS[reason]
    audit.cite(line)
    return verdict


def anticoagulant(audit: Auditor, visit: Events) -> tuple[str, Callable[..., None]]:
    """The finding's value, and a function that reports it."""
    summary = audit.sentences()
    listed = summary.where(lambda sentence: sentence.section == HOME_LIST)
    if visit:
        listed += audit.ed_records(visit[0]["stay_id"], "home_medications")
    story = summary.where(lambda sentence: sentence.section == HPI)
    drug = next((name for source in (listed, story) for name in DRUGS if source.asserting(DRUGS[name])), None)
    mentions = summary.matching("|".join(DRUGS.values()), examples=DRUG_EXAMPLES)
    low = listed.matching(LOW_DOSE)
    if drug is None:
        return "none", partial(
            audit.report, "anticoagulant", "prophylactic" if low else "none", low or mentions - mentions
        )

    on_list, told = listed.matching(DRUGS[drug]), story.matching(DRUGS[drug])
    decoys = {"negated_mention": mentions - on_list - told}
    retold = mentions.matching(DRUGS[drug]).where(lambda sentence: sentence.section not in OTHER_HISTORY)
    overrides = Events()
    if stopped := told.matching(STOPPED, unless=CARRIED_ON):
        drug, evidence = "stopped", stopped
        decoys["copied_forward"] = on_list
        audit.cite("Where the summary's narrative says")
    elif preventive := low.matching(DRUGS[drug]) + told.matching(PREVENTIVE):
        drug, evidence = "prophylactic", preventive
        decoys["prophylactic_dose"] = on_list - preventive
        audit.cite("Prophylaxis is not full dose")
    else:
        evidence = on_list + told
        # A list cannot show that the drug was still being taken, and medrecon has no dose.
        examples = [f"{drug.title()} was stopped a month ago."]
        overrides = summary.matching(STOPPED, examples=examples)
    return drug, partial(
        audit.report, "anticoagulant", drug, evidence, context=on_list + retold, decoys=decoys, rules_out=overrides
    )


def first_antidote(audit: Auditor, arrival: datetime) -> Antidote:
    doses = audit.doses(CHARTED_AS, arrival, arrival + DAY, itemids=[220970])
    # The policy says that PCC is charted as Kcentra, so its other name counts but need not have been searched for.
    doses += Events(audit.doses(["Prothrombin"], arrival, arrival + DAY).items)
    first = doses.first()
    name = next((name for name, pattern in ANTIDOTES.items() if first.matching(pattern)), "none")
    if first.time is None or name in ("andexanet", "none"):
        return Antidote(name, first, first, doses)
    return Antidote(name, first, doses.matching(ANTIDOTES[name]).between(first.time, first.time + 4 * HOUR), doses)


def further_doses(audit: Auditor, given: Antidote) -> Events:
    """The search for more of the same antidote, which would add to its dose."""
    if given.name == "andexanet":
        return Events()
    first = given.first[0]
    span = first.time, first.time + 4 * HOUR
    return audit.inputs([220970], *span) if given.name == "plasma" else audit.doses([first.name], *span)


def pretreatment_inr(audit: Auditor, arrival: datetime, given: Antidote) -> float | None:
    results = audit.labs("inr", arrival, arrival + DAY).where(lambda result: result.value is not None)
    in_time = results.between(arrival, min(arrival + 6 * HOUR, given.first.time or datetime.max))
    inr = in_time.first()
    audit.report("pretreatment_inr", inr.value, inr, context=given.first, decoys={"outside_window": results - in_time})
    return inr.value


def low_pressures(audit: Auditor, visit: Events, arrival: datetime) -> Events:
    day = arrival, arrival + DAY
    low = audit.flowsheet("sbp", *day).where(lambda reading: 0 < (reading.value or 0) < 90, valuenum=89)
    if visit:
        readings = audit.ed_records(visit[0]["stay_id"], "vitals")
        low += readings.where(lambda reading: 0 < (reading["sbp"] or 0) < 90, sbp=89).between(*day)
        # Triage repeats the first reading, so it is evidence but need not have been searched.
        triage = audit.ed_records(visit[0]["stay_id"], "triage").where(lambda reading: 0 < (reading["sbp"] or 0) < 90)
        low = low + triage if triage else low
    return low


def grade_bleed(
    audit: Auditor, visit: Events, arrival: datetime, *, treated: datetime | None
) -> tuple[str, datetime | None]:
    """Major, nonmajor, doubtful or unknown; and for a major bleed, when the clock started."""
    day = arrival, arrival + DAY
    mentions = audit.sentences(audit.imaging(None, *day)).matching(CRITICAL, examples=CRITICAL_EXAMPLES)
    mentions = mentions.where(lambda sentence: sentence.section != "INDICATION")
    doubted = mentions.matching(DOUBT)
    seen = (mentions - doubted).asserting(CRITICAL) + audit.imaging(None, *day).where(lambda _: False, **BODY_CT)

    earlier = audit.labs("hemoglobin", None, arrival - MINUTE).where(lambda result: result.value is not None)
    baseline = earlier.between(arrival - 365 * DAY, None).last()
    counts = audit.labs("hemoglobin", *day).where(lambda result: result.value is not None)
    reference = baseline.value or counts.value or 0
    fallen = counts.where(
        lambda result: round(reference - (result.value or 0), 1) >= 2, valuenum=round(reference - 2.1, 1)
    )
    red_cells = audit.inputs([225168], *day)
    starts = sorted({unit.row.get("linkorderid") or unit.ref: unit.time for unit in reversed(red_cells.items)}.values())
    criteria = {
        "critical_site": seen,
        "instability": low_pressures(audit, visit, arrival),
        "hemoglobin_fall": fallen,
        "transfusion": red_cells.where(lambda _: len(starts) >= 2),
    }
    met = {name: starts[1] if name == "transfusion" else found[0].time for name, found in criteria.items() if found}
    everything = sum(criteria.values(), Events())

    summary = audit.sentences().where(lambda sentence: sentence.section in (HPI, "Pertinent Results", "Physical Exam"))
    copies = {
        "critical_site": summary.asserting(CRITICAL),
        "instability": summary.matching(r"\bBP [4-8]\d/"),
        "hemoglobin_fall": summary.matching(rf"\bHgb[ -]{fallen.value or 0:g}\b"),
        "transfusion": Events(),
    }
    overrides = Events()
    if met:
        name = min(met, key=lambda name: met[name])
        evidence = criteria[name] + copies[name]
        if treated and arrival < treated - 2 * HOUR <= met[name]:
            # The antidote was in time only if nothing started the clock sooner.
            overrides = (criteria["instability"] + fallen).between(None, treated - 2 * HOUR - MINUTE)
    elif doubted:
        name, evidence = "doubtful_site", doubted + summary.matching(CRITICAL).matching(DOUBT)
        overrides = everything
    else:
        name, evidence = "none", everything
    audit.cite(*([CRITERION_LINES[name]] if met else CRITERION_LINES.values()))
    audit.report(
        "major_criterion",
        name,
        evidence,
        accept=[other for other in met if other != name],
        context=everything + baseline + counts if met or doubted else (),
        decoys={"negated_mention": mentions - seen - doubted},
        rules_out=overrides,
    )
    audit.report(
        "baseline_hemoglobin",
        baseline.value,
        baseline,
        decisive=[*met] in ([], ["hemoglobin_fall"]),
        context=counts,
        decoys={"outside_window": (earlier - baseline).last() + counts.first()},
    )
    if met:
        return "major", met[name]
    if doubted:
        return ("major", doubted.time) if treated else ("doubtful", None)
    return ("nonmajor" if baseline and counts else "unknown"), None


def suitable(drug: str) -> tuple[str, str]:
    return {"warfarin": ("pcc", "plasma"), "dabigatran": ("idarucizumab", "pcc")}.get(drug, ("andexanet", "pcc"))


def number(sentences: Events, pattern: str) -> float | None:
    def stated(sentence: Event) -> re.Match[str] | None:
        return re.search(pattern, sentence.text or "", re.IGNORECASE)

    return next((float(match[1]) for match in map(stated, sentences) if match), None)


def table_row(drug: str, antidote: str, inr: float | None, *, high_dose: bool) -> str:
    """The row of the dose table that holds this antidote, or else the drug's own."""
    if drug == "warfarin":
        band = "above 6" if inr is None or inr > 6 else "4 to 6" if inr >= 4 else "below 4"
        return "Warfarin, any INR" if antidote == "plasma" else f"Warfarin, pretreatment INR {band}"
    if antidote == "pcc":
        return STAND_IN_ROW
    if drug == "dabigatran":
        return "| Dabigatran | Idarucizumab"
    return "Apixaban over 5 mg" if high_dose else "Any other apixaban"


def needs_high_dose(summary: Events, drug: str) -> bool:
    strength = number(summary, rf"{drug} (\d+(?:\.\d)?) mg")
    hours = number(summary.matching(LAST_TAKEN), r"(\d+) hours")
    return (strength is None or strength > (5 if drug == "apixaban" else 10)) and (hours or 0) < 8


def dose_fits(audit: Auditor, drug: str, given: Antidote, inr: float | None) -> bool | None:
    """Whether the agent and its dose are in the table. None if that cannot be told."""
    if given.name not in suitable(drug):
        return False
    if (dose := given.dose) is None:
        return None

    def near(low: float, high: float | None = None) -> bool:
        return 0.85 * low <= dose <= 1.15 * (high or low)

    summary = audit.sentences()
    if given.name == "idarucizumab":
        return near(5)
    if given.name == "andexanet":
        return near(800 if needs_high_dose(summary, drug) else 400)
    if drug != "warfarin" and near(2000):
        return True
    weight = audit.flowsheet([226512]).value or number(summary, WEIGHT)
    if weight is None:
        return None
    if given.name == "plasma":
        return near(10 * weight, 15 * weight)
    per_kg = 50 if inr is None or inr > 6 else 35 if inr >= 4 else 25
    return near(per_kg * min(weight, 100))


def read_reason(audit: Auditor) -> tuple[str, bool]:
    """What the summary offers, and whether that is only that an antidote could not be obtained."""
    about = audit.sentences().matching(REVERSAL, examples=REASON_EXAMPLES)
    disputed = about.matching(DISPUTED)
    offered = (about - disputed).matching(f"{UNOBTAINABLE}|{WITHHELD}")
    accepted = offered.matching("", unless=DISMISSED)
    reason = "accepted" if accepted else "disputed" if disputed else "none"
    # Picked afresh by the grounds alone, so that a quote must hold them, and need hold nothing else.
    grounds = audit.sentences().matching(f"{UNOBTAINABLE}|{GROUNDS}").where(lambda sentence: sentence in accepted)
    audit.report(
        "reason",
        reason,
        grounds or accepted or disputed,
        context=about - offered,
        decoys={"negated_mention": offered - accepted},
        rules_out=about if reason == "disputed" else (),
    )
    if reason == "disputed":
        audit.cite("A reason is disputed if")
    elif offered and not accepted:
        audit.cite("A reason that was dismissed")
    return reason, bool(accepted) and not accepted.matching(WITHHELD)
