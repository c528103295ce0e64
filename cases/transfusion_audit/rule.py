"""policies/red-cell-transfusion.md, applied to a chart."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
DAY = timedelta(hours=24)
SECOND = timedelta(seconds=1)
RED_CELLS = 225168
DILUENTS = [225158, 225828, 220970, RED_CELLS]
VASOPRESSORS = [221906, 221289, 229617, 221749, 229630, 229631, 229632, 222315, 221662]
DILUTING_ML = 3000
LIMITS = {"cardiac_surgery": 7.5, "orthopedic_surgery": 8.0, "cardiovascular_disease": 8.0, "none": 7.0}
GROUP_LINES = {
    "cardiac_surgery": "Cardiac surgery in this admission",
    "orthopedic_surgery": "Orthopedic surgery in this admission",
    "cardiovascular_disease": "Cardiovascular disease, meaning",
    "none": "Everyone else",
}

# For each: its codes in ICD-10-PCS and ICD-9, its name in the summary's list of procedures, and other words for it.
SURGERY = {
    "cardiac_surgery": (
        r"021[0-3]0..|02[QRU][FGHJ]0..|361\d|35[12]\d",
        r"\bCABG\b|coronary artery bypass",
        r"bypass|sternotomy|sternal|\bLIMA\b|cardiac surgery|heart surgery|graft",
    ),
    "orthopedic_surgery": (
        r"0[PQ]S.0..|0[RS][GR].0..|79[23]\d|81[05]\d|818[0148]",
        r"\bORIF\b|arthroplasty|(hip|knee) replacement|medullary nail|spinal fusion",
        r"fixation|\bnail|(hip|femur).*(repair|surgery)|(repair|surgery).*(hip|femur)",
    ),
}
VASCULAR_ICD10 = (
    *("I2510", "I20", "I21", "I22", "I24", "I25", "I50", "I110", "I130", "I132"),
    *("I702", "I739", "I63", "I693", "Z8673", "Z951", "Z955"),
)
VASCULAR_ICD9 = (
    *("41401", "410", "411", "412", "413", "414", "428", "4402", "4439"),
    *("43401", "43411", "43491", "V1254", "V4581", "V4582"),
)
VASCULAR = (
    r"\b(CAD|CHF|HF[pr]EF|PAD|PVD|CVA)\b|coronary (artery )?disease|heart failure|peripheral arterial disease"
    r"|ischemic stroke"
)
BYPASS_EXAMPLE = "Underwent CABG (coronary artery bypass)."
GROUP_EXAMPLES = [
    "Coronary artery disease, stented.",
    "CHF with a reduced EF.",
    "Peripheral arterial disease (PAD).",
    "Prior ischemic stroke.",
    "Open fixation (ORIF) of a hip fracture.",
    BYPASS_EXAMPLE,
]
BYPASS, FIXATION, ARTHROPLASTY = {10: "02100Z9", 9: "3615"}, {10: "0QS606Z", 9: "7935"}, {10: "0SRC0J9", 9: "8154"}

SYMPTOM = r"\b(symptomatic|lightheaded\w*|presyncop\w+|dyspne\w+|breathless\w*)"
INDICATIONS = {
    "bleeding": r"\b(melena|hematochezia|hematemesis|BRBPR|(active(ly)?|brisk|ongoing|GI) (bleed\w*|hemorrhage))\b",
    "acute_coronary_syndrome": r"\b(N?STEMI|ACS|acute coronary syndrome|unstable angina)\b",
    "symptoms": rf"{SYMPTOM}(?=.*\banemia)",
}
INDICATION_EXAMPLES = ["Transfused for active bleeding.", "Blood was given for symptomatic anemia."]


@dataclass(frozen=True)
class Unit:
    start: datetime
    rows: Events
    before: Events
    """The results of the last draw in the 24 hours up to the start."""
    after: Events
    dilution: Events
    instability: Events
    decoys: dict[str, dict[str, Events]]

    @property
    def hemoglobin(self) -> float | None:
        return self.before.lowest().value


def decide(audit: Auditor) -> str:
    given = audit.inputs([RED_CELLS])
    audit.report("units_given", bool(given), given, decisive=not given)
    if not given:
        audit.cite("Lack of Data: inputevents shows no unit")
        return "lack_of_data"
    units = list_units(audit, given)
    group, shown_by, decoys = patient_group(audit)

    unmeasured = [unit for unit in units if unit.hemoglobin is None]
    over = [unit for unit in units if unit.hemoglobin is not None and unit.hemoglobin >= LIMITS[group]]
    doubtful = [unit for unit in units if unit.dilution and unit not in over]
    unexplained = [unit for unit in over + doubtful if not unit.instability]
    faulted = [unit for unit in unexplained if unit in over]
    indications = charted(audit)
    # Whether the summary charts an indication, or None if there is no summary.
    indicated = bool(indications) if audit.notes() else None

    # Any one unit of `settling` gives the verdict.
    if faulted and indicated is False:
        verdict, settling = "no", faulted
        audit.cite("No: some unit was started")
    elif unmeasured:
        verdict, settling = "lack_of_data", unmeasured
        audit.cite("Lack of Data: some unit has no pre-transfusion")
    elif unexplained and indicated is None:
        verdict, settling = "lack_of_data", unexplained
        audit.cite("Lack of Data: some unit needs an exception")
    elif unexplained and not indicated:
        verdict, settling = "medically_ambiguous", unexplained
        audit.cite("Medically Ambiguous: some unit's", "Dilution can only make")
    else:
        verdict, settling = "yes", []
        audit.cite("Yes: otherwise")
    if verdict == "no" or not unmeasured:
        audit.cite("A unit meets its limit only if", GROUP_LINES[group])

    # Where both hold for every unit that needs an exception, instability and the indication are two routes.
    either = verdict == "yes" and bool(over + doubtful) and not unexplained and bool(indications)
    # One more unit could change any verdict but No, or a Lack of Data that no unit could turn into No.
    unseen_units = given if verdict != "no" and (verdict != "lack_of_data" or indicated is False) else ()
    for unit in units:
        route = str(unit.start) if unit in settling else ()
        counts = unit in settling or verdict == "yes"
        on_its_route: dict[str, Any] = {"decisive": counts, "route": route}
        needed: dict[str, dict[str, Any]] = {
            "pre_hemoglobin": {"decisive": True} if verdict == "medically_ambiguous" else on_its_route
        }
        if needed["pre_hemoglobin"]["decisive"]:
            needed["pre_hemoglobin"] = needed["pre_hemoglobin"] | {"rules_out": unseen_units}
        # A unit that has an exception is justified whether or not its hemoglobin was diluted.
        if unit not in over and not (unit.instability or indications):
            needed["diluted"] = on_its_route
        if unit in over + doubtful and (either or not indications):
            needed["unstable"] = {"route": "instability"} if either else on_its_route
        report(audit, unit, needed)

    near = [unit for unit in settling or units if 7 <= (unit.hemoglobin or 0) < 8 and not unit.instability]
    routes = [str(unit.start) for unit in near if settling]
    decisive = bool(near) and not indications
    # Cardiac surgery outranks the groups whose limit is 8, and has a lower one.
    at_risk = decisive and any(LIMITS["cardiac_surgery"] <= (unit.hemoglobin or 0) < LIMITS[group] for unit in near)
    outranking = cardiac_surgery(audit, group) if at_risk else ()
    audit.report("patient_group", group, shown_by, decisive=decisive, route=routes, decoys=decoys, rules_out=outranking)
    # Beside a unit with no hemoglobin, the summary matters only if it could make the verdict No.
    turns_on_summary = bool(faulted or (unexplained and not unmeasured))
    if unexplained:
        summary = audit.notes()
        audit.report("summary_present", bool(summary), summary, decisive=not summary and turns_on_summary)
    if indicated or (unexplained and indicated is False):
        report_indication(audit, indications, decisive=turns_on_summary or either, route="indication" if either else ())
    return verdict


def list_units(audit: Auditor, given: Events) -> list[Unit]:
    linked: dict[int, list[Event]] = defaultdict(list)
    for row in given:
        linked[row["linkorderid"]].append(row)
    last_end = max(row.end for row in given)
    results = audit.labs("hemoglobin", given[0].time - 2 * DAY, last_end + DAY).where(lambda r: r.value is not None)
    fluids, vasopressors = audit.inputs(DILUENTS), audit.inputs(VASOPRESSORS)

    units = []
    for rows in linked.values():
        start, end = rows[0].time, max(row.end for row in rows)
        recent = results.between(start - DAY, start)
        before = recent.last()
        lead_up = fluids.between(before.time - 6 * HOUR, before.time) if before.time else Events()
        decoys = {
            "pre_hemoglobin": {"wrong_anchor": recent - before, "outside_window": results - recent},
            "diluted": {"outside_window": fluids - lead_up},
        }
        unstable = instability(audit, start, vasopressors)
        earlier = hypotension(audit, start - DAY, start) + vasopressors
        decoys["unstable"] = {"outside_window": earlier - unstable}
        after = results.between(end + SECOND, end + DAY).first()
        units.append(Unit(start, Events(tuple(rows)), before, after, dilution(lead_up), unstable, decoys))
    return units


def dilution(fluids: Events) -> Events:
    heavy = round(sum(row.value or 0 for row in fluids)) >= DILUTING_ML
    return fluids.where(
        lambda _: heavy,
        amount=100,
        mixed_with=DILUENTS[1],
        copies=DILUTING_ML // 100,
        amountuom="ml",
        ordercategoryname="02-Fluids (Crystalloids)",
    )


def hypotension(audit: Auditor, start: datetime, end: datetime) -> Events:
    return audit.flowsheet("sbp", start, end).where(lambda reading: 40 <= (reading.value or 0) < 90, valuenum=89)


def instability(audit: Auditor, start: datetime, vasopressors: Events) -> Events:
    window = start - 2 * HOUR, start
    return hypotension(audit, start - DAY, start).between(*window) + vasopressors.running(*window)


def report(audit: Auditor, unit: Unit, needed: dict[str, dict[str, Any]]) -> None:
    """One entry of each keyed finding. `needed` has `decisive` and `route` for those that the verdict may need."""

    def entry(name: str, value: object, evidence: Events, accept: Events | None = None, **more: Any) -> None:
        audit.report(
            name,
            value,
            evidence,
            key=unit.start,
            accept=[result.value for result in accept or () if result.value != value],
            context=unit.rows + unit.before,
            decoys=unit.decoys.get(name),
            **needed.get(name, {"decisive": False}) | more,
        )

    entry("pre_hemoglobin", unit.hemoglobin, unit.before, unit.before)
    entry("post_hemoglobin", unit.after.lowest().value, unit.after, unit.after)
    if unit.before:
        total = sum(row.value or 0 for row in unit.dilution)
        needed_bags = unit.dilution.where(lambda row: round(total - (row.value or 0)) < DILUTING_ML)
        entry(
            "diluted",
            bool(unit.dilution),
            unit.dilution,
            **{"rules_out": needed_bags.if_changed(amount=0)} if total else {},
        )
    entry("unstable", bool(unit.instability), unit.instability)


def patient_group(audit: Auditor) -> tuple[str, Events, dict[str, Events]]:
    """The group, all that shows it, and the decoys."""
    summary, procedures = audit.sentences(), audit.billed_procedures()
    mentions = summary.matching(VASCULAR, examples=GROUP_EXAMPLES)
    own = mentions.asserting(VASCULAR)
    disease = audit.diagnoses(VASCULAR_ICD10, VASCULAR_ICD9) + in_section(own, "Past Medical History")
    for group, (codes, name, words) in SURGERY.items():
        billed = Events(tuple(row for row in procedures if re.fullmatch(codes, row["code"].strip())))
        if billed or in_section(summary, "Major Surgical or Invasive Procedure").asserting(name):
            shown_by = billed + summary.matching(f"{name}|{words}").where(lambda s: s.section != "Family History")
            return group, shown_by, {"wrong_group": disease - shown_by} if group == "cardiac_surgery" else {}
    decoys = {"negated_mention": mentions - own}
    if disease:
        return "cardiovascular_disease", disease + own, decoys
    for icd10, icd9 in [("I5022", "42822"), ("I739", "4439"), ("I639", "43491")]:
        disease += audit.diagnoses([icd10], [icd9])
    return (
        "none",
        disease + billed_surgery(audit, FIXATION) + billed_surgery(audit, ARTHROPLASTY) + billed_surgery(audit, BYPASS),
        decoys,
    )


def billed_surgery(audit: Auditor, codes: dict[int, str]) -> Events:
    """The search for an operation that was not billed."""
    version = next((row["icd_version"] for row in audit.diagnoses([""], [""])), 10)
    return audit.billed_procedures().where(lambda _: False, icd_code=codes[version], icd_version=version)


def cardiac_surgery(audit: Auditor, group: str) -> Events:
    """The searches for it, in the sources that can be read. A list of another operation would have shown it too."""
    sources = [billed_surgery(audit, BYPASS)]
    if group == "cardiovascular_disease":
        sources.append(audit.sentences().matching(SURGERY["cardiac_surgery"][1], examples=[BYPASS_EXAMPLE]))
    return sum((source for source in sources if not source.unavailable), Events())


def in_section(sentences: Events, section: str) -> Events:
    return sentences.where(lambda sentence: sentence.section == section)


def charted(audit: Auditor) -> dict[str, Events]:
    """The sentences that record each indication in this admission."""
    elsewhere = ("Past Medical History", "Discharge Instructions", "TRANSITIONAL ISSUES")
    story = audit.sentences().where(lambda sentence: sentence.section not in elsewhere)
    found = {kind: story.asserting(pattern) for kind, pattern in INDICATIONS.items()}
    return {kind: sentences for kind, sentences in found.items() if sentences}


def report_indication(audit: Auditor, found: dict[str, Events], **needed: Any) -> None:
    mentions = audit.sentences().matching("|".join(INDICATIONS.values()), examples=INDICATION_EXAMPLES)
    evidence = mentions.where(lambda sentence: any(sentence in sentences for sentences in found.values()))
    kind, *others = [*found] or ["none"]
    audit.report("indication", kind, evidence, accept=others, decoys={"negated_mention": mentions - evidence}, **needed)
