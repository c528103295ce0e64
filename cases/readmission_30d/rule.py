"""policies/readmission.md, applied to a chart."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)
WINDOW = 30 * DAY
# Longer than any chart. A search needs an end for an absence to be tested.
EVER = 20 * 365 * DAY
BOOKED = ("ELECTIVE", "SURGICAL SAME DAY ADMISSION")

# How the codes begin, by ICD version.
MAINTENANCE = {10: "Z511", 9: "V581|V57"}
TRANSPLANT = {10: "302[34]3[GY]|0[TF2B]Y", 9: "410|556|505|3751|335"}
PLANNABLE = {
    10: "02[17][0-3]|02[7QRU][FGHJ]|0FT4|0SR[9BCD]|0RG[0-9A]|0SG[0-3]",
    9: "361|0066|35[0-2]|359[67]|512|815[124]|810",
}
ACUTE = {
    10: "A|I2[12]|I1[13]0|I4[7-9]|I50|I6[0-3]|J1|J441|J96[02]|K56|K80[03]|K810|K85|K92[0-2]|L03|N1[07]|S|T8[0-8]",
    9: "0[0-3]|410|42[78]|43[01]|48|49121|5188[14]|560|574[03]|5750|5761|5770|578|584|590|682|8|99[6-9]",
}
COMPLICATION = {10: "T8[0-8]", 9: "99[6-9]"}
STABLE = {
    10: "C|D[0-3]|I0[5-8]|I2510|I25118|I25119|I3[45]|I65|I671|I71[24]|K8010|K8020|M1[67]|M480",
    9: "1[4-9]|2[0-3]|39[4-6]|4140|424[01]|433.0|4373|441[24]|574[12]0|715|7240",
}
CHEMOTHERAPY, SEPSIS = {10: "Z5111", 9: "V5811"}, {10: "A419", 9: "0389"}
CHOLECYSTECTOMY = {10: "0FT44ZZ", 9: "5123"}

CLASS_LINES = {
    "observation": ["1. Observation:"],
    "planned": ["2. Planned:", "Use the return's own principal diagnosis"],
    "possible_continuation": ["3. Possible continuation:"],
    "unclear_status": ["4. Unclear status:"],
    "unplanned": ["5. Unplanned:"],
}


def decide(audit: Auditor) -> str:
    index = audit.admission
    died = bool(index["hospital_expire_flag"])
    if died != (index["discharge_location"] == "DIED"):
        audit.decline("the expire flag and the discharge location disagree")
    icu = audit.icu_stays().between(None, index.end)
    studies = audit.orders("Radiology") if audit.lacks("radiology_notes") else audit.imaging()
    premise = {"icu_stay": icu, "imaging": studies.between(None, index.end)}
    met = all(premise.values()) and not died
    others = audit.admissions() - [index]
    audit.report("index_discharge", index.end, index, decisive=met, decoys={"wrong_anchor": others})
    audit.report("index_outcome", "died" if died else "survived", index, decisive=died, route="died")
    if not met:
        for name, found in premise.items():
            audit.report(name, bool(found), found, decisive=not found, route=name)
        audit.cite("Lack of Data: the patient died")
        return "lack_of_data"

    verdict = judge_returns(audit, index)
    for name, found in premise.items():
        # With no follow-up the verdict is the same whether or not the premise holds.
        audit.report(name, True, found, decisive=verdict != "lack_of_data")
    return verdict


def judge_returns(audit: Auditor, index: Event) -> str:
    classes = class_returns(audit, index)
    if "unplanned" in classes:
        audit.cite("Yes: at least one return")
        return "yes"
    in_doubt = "possible_continuation" in classes or "unclear_status" in classes
    followed = follow_up(audit, index, decisive=not in_doubt)
    if in_doubt:
        audit.cite("Medically Ambiguous: a return")
        return "medically_ambiguous"
    audit.cite("No: otherwise" if followed else "Lack of Data: there is no contact")
    return "no" if followed else "lack_of_data"


def class_returns(audit: Auditor, index: Event) -> list[str]:
    later = audit.admissions().where(lambda admission: admission.time >= index.time) - [index]
    if following := later.first():
        if following[0].time < index.end:
            audit.decline("the next admission overlaps the index admission")
        days = round((following[0].time - index.end) / DAY, 2)
        audit.report("days_to_next_admission", days, following, decisive=False, context=index)

    returns = later.between(index.end, index.end + WINDOW)
    decoys = {
        "outside_window": audit.admissions() - returns - [index],
        "not_a_new_inpatient_stay": audit.ed_visits().where(lambda visit: visit["hadm_id"] is None),
    }
    if not returns:
        audit.report("returns", None, returns, decoys=decoys)
    classed = [class_of(audit, stay, before) for stay, before in zip(returns, [index, *returns], strict=False)]
    classes = [name for name, _, _ in classed]
    # With no unplanned return, the verdict holds only if these are all the returns.
    others = Events() if "unplanned" in classes else returns
    for stay, (name, evidence, lines) in zip(returns, classed, strict=True):
        # Any one unplanned return settles the case. With none, each return must be shown not to be one.
        decisive = name == "unplanned" or "unplanned" not in classes
        if decisive:
            audit.cite(*CLASS_LINES[name], *lines)
        audit.report(
            "returns",
            name,
            evidence,
            key=stay["hadm_id"],
            decisive=decisive,
            route=str(stay["hadm_id"]) if name == "unplanned" else (),
            context=[index, *returns, *billed_diagnoses(audit, stay)],
            decoys=decoys,
            rules_out=other_class(audit, stay, name) + others if decisive else (),
        )
    return classes


def other_class(audit: Auditor, stay: Event, name: str) -> Events:
    """The searches of a return's billing for what would have put it in another class."""
    procedures = audit.billed_procedures(stay["hadm_id"])
    found = Events()
    if name in ("observation", "unclear_status"):
        drg = {"drg_type": "HCFA", "drg_code": "313", "description": "CHEST PAIN"}
        found += Events(searches=tuple(replace(s, table="drgcodes", example=drg) for s in procedures.searches))
    if name == "observation":
        return found
    principal = billed_diagnoses(audit, stay).where(lambda diagnosis: diagnosis["seq_num"] == 1)
    version, code = principal[0]["icd_version"], principal[0]["icd_code"]
    if name == "planned" and any(re.match(TRANSPLANT[version], procedure["code"]) for procedure in procedures):
        return found
    # A stay has one principal diagnosis. The empty window adds no second one, and leaves only a change to its code.
    only_row = replace(principal, searches=principal.between(datetime.max, datetime.min).searches)
    found += only_row.where(lambda _: False, icd_code=(SEPSIS if name == "planned" else CHEMOTHERAPY)[version])
    if name != "planned" and not re.match(ACUTE[version], code):
        found += procedures.where(bool, icd_code=CHOLECYSTECTOMY[version], icd_version=version)
    return found


def billed_diagnoses(audit: Auditor, stay: Event) -> Events:
    return audit.diagnoses([""], [""], stay["hadm_id"])


def class_of(audit: Auditor, stay: Event, before: Event) -> tuple[str, list[Event], list[str]]:
    """A return's class, the rows that show it, and the lines of "Planned returns" that apply to it."""
    [details] = audit.call("get_admission_details", hadm_id=stay["hadm_id"])
    drgs = [Event(row["ref"], stay.time) for row in details["drg"]]
    principal = billed_diagnoses(audit, stay).where(lambda diagnosis: diagnosis["seq_num"] == 1)
    procedures = audit.billed_procedures(stay["hadm_id"])
    evidence = [stay, *principal, *procedures, *drgs]

    observed = "OBSERVATION" in stay.name and not drgs
    if observed and audit.lacks("drgcodes"):
        audit.decline("needs drgcodes, which the store lacks")
    if observed and stay.end - stay.time < 48 * HOUR:
        return "observation", evidence, []
    if not principal or audit.lacks("procedures_icd"):
        audit.decline("a return's billing is missing")
    planned, lines = is_planned(audit, stay, principal[0], procedures)
    if planned:
        return "planned", evidence, lines
    through_ed = details["edregtime"] and datetime.fromisoformat(details["edregtime"]) >= before.end
    never_left = stay.time - before.end <= 6 * HOUR and not through_ed
    sent_back = (
        before["discharge_location"] == "ACUTE HOSPITAL" and details["admission_location"] == "TRANSFER FROM HOSPITAL"
    )
    if never_left or sent_back:
        return "possible_continuation", [*evidence, before], lines
    return "unclear_status" if observed else "unplanned", evidence, lines


def is_planned(audit: Auditor, stay: Event, principal: Event, procedures: Events) -> tuple[bool, list[str]]:
    """Whether a return is planned, and the lines of the policy that say so."""

    def diagnosis_is(codes: dict[int, str]) -> bool:
        return bool(re.match(codes[principal["icd_version"]], principal["icd_code"]))

    def underwent(codes: dict[int, str]) -> bool:
        return any(re.match(codes[principal["icd_version"]], procedure["code"]) for procedure in procedures)

    if diagnosis_is(MAINTENANCE):
        return True, ["Always planned, whatever"]
    if underwent(TRANSPLANT):
        return True, ["Always planned: a transplant"]
    if not (underwent(PLANNABLE) or (procedures and stay.name in BOOKED)):
        return False, ["What an earlier summary intended"] if stay.name in BOOKED else []
    listed = "A return with one of the following procedures"
    if diagnosis_is(ACUTE):
        return False, [listed, "A complication of care is" if diagnosis_is(COMPLICATION) else "Acute means"]
    if not diagnosis_is(STABLE):
        audit.decline("whether a return's principal diagnosis is acute takes clinical judgment")
    return True, [listed, "Stable disease is not acute"]


def follow_up(audit: Auditor, index: Event, *, decisive: bool) -> bool:
    closes = index.end + WINDOW
    encounters = audit.admissions() + audit.ed_visits()
    after = encounters.between(closes + SECOND, closes + EVER)
    # Labs drawn well after the next encounter cannot be the first contact, and may run to thousands.
    every_test = audit.labs("", closes, after.time + 2 * DAY if after.time else closes + EVER)
    contacts = after + every_test.where(lambda result: result.time > closes, label="Creatinine")
    first = contacts.time
    audit.report(
        "first_contact_after_window",
        first.date() if first else None,
        contacts.where(lambda contact: first and contact.time.date() - first.date() <= DAY),
        decisive=decisive,
        # Any contact shows follow-up, so an auditor who has one need not look for an earlier one.
        accept=sorted({contact.time.date() for contact in contacts})[1:],
        context=contacts,
        decoys={"follow_up_assumed": audit.labs("creatinine", index.end, closes)},
    )
    return bool(contacts)
