"""MED-120, its classes of return and its practice notices, applied to a chart."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)
BOOKED = ("ELECTIVE", "SURGICAL SAME DAY ADMISSION")
PSYCHIATRY = "INTERNAL TRANSFER TO OR FROM PSYCH"
ELSEWHERE = ["He was admitted to an outside hospital (OSH).", "She stayed elsewhere, in another hospital."]
BARIATRIC = ["She had bariatric surgery for weight loss.", "He had a gastric bypass (Roux-en-Y)."]
NOT_A_STUDY = ["These images were made at an outside hospital.", "This report is withdrawn: wrong patient."]
NEW_PRINCIPAL = ["Addendum: the principal diagnosis is corrected to an acute infection."]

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
    "observation": ["is classed as observation and"],
    "planned": ["Any other return is planned or not"],
    "possible_continuation": ["is a possible continuation if"],
    "unclear_status": ["Failing that, it is of unclear status"],
    "unplanned": ["Every return that fits none"],
}


@dataclass
class Return:
    """A return, with the rows, sentences and lines of the policy that give its class."""

    stay: Event
    evidence: list[Event]
    name: str = "unplanned"
    lines: list[str] = field(default_factory=list)
    correction: Events = field(default_factory=Events)
    """The search for an addendum that changes the principal diagnosis, where one would change the class."""
    exemption: Events | None = None
    """The search for weight-loss surgery, where it decides whether the stay was an inpatient one."""


def decide(audit: Auditor) -> str:
    index = audit.admission
    died = bool(index["hospital_expire_flag"])
    if died != (index["discharge_location"] == "DIED"):
        audit.decline("the expire flag and the discharge location disagree")
    icu = audit.icu_stays().between(None, index.end)
    studies, disowned = own_studies(audit, index)
    met = bool(icu and studies and not died)
    others = audit.admissions() - [index]
    audit.report("index_discharge", index.end, index, decisive=met, decoys={"wrong_anchor": others})
    audit.report("index_outcome", "died" if died else "survived", index, decisive=died, route="died")
    if not met:
        audit.report("icu_stay", bool(icu), icu, decisive=not icu, route="icu_stay")
        audit.report("imaging", bool(studies), studies, decisive=not studies, route="imaging", context=disowned)
        audit.cite("The patient must have left alive")
        return "lack_of_data"

    verdict = judge_returns(audit, index)
    # With no follow-up the verdict is the same whether or not the premise holds.
    audit.report("icu_stay", True, icu, decisive=verdict != "lack_of_data")
    audit.report("imaging", True, studies, decisive=verdict != "lack_of_data", context=disowned)
    return verdict


def own_studies(audit: Auditor, index: Event) -> tuple[Events, list[Event]]:
    """Return the index admission's studies, and the reports that are not of one, with the sentences that say so."""
    if audit.lacks("radiology_notes"):
        return audit.orders("Radiology").between(None, index.end), []
    reports = audit.imaging().between(None, index.end)
    said = {report: audit.noted("not_a_study", of=Events((report,)), examples=NOT_A_STUDY) for report in reports}
    disowned = [event for report, sentences in said.items() if sentences for event in (report, *sentences)]
    return reports - disowned, disowned


def judge_returns(audit: Auditor, index: Event) -> str:
    closes = index.end + audit.settings.window_days * DAY
    stays = arrivals(audit, index.end, closes) - [index]
    returns = [class_of(audit, stay, before) for stay, before in zip(stays, [index, *stays], strict=False)]
    classes = {each.name for each in returns}
    if not audit.amended:
        require_no_move_to_psychiatry(audit, returns)
    is_elsewhere = "unplanned" not in classes and stayed_elsewhere(audit, index)
    report_next_admission(audit, index)
    report_returns(audit, stays, returns, matter=not is_elsewhere)
    if is_elsewhere:
        return "yes"
    if "unplanned" in classes:
        audit.cite("The patient was readmitted if any")
        return "yes"
    in_doubt = bool(classes & {"possible_continuation", "unclear_status"})
    followed = follow_up(audit, closes, decisive=not in_doubt)
    if in_doubt:
        audit.cite("Where no readmission is found")
        return "medically_ambiguous"
    if not followed and not audit.amended:
        require_lost_patient(audit, closes)
    return "no" if followed else "lack_of_data"


def require_no_move_to_psychiatry(audit: Auditor, returns: list[Return]) -> None:
    """Decline a real case that turns on a move to or from psychiatry, which MIMIC files as a new admission."""

    def is_move(stay: Event) -> bool:
        [details] = audit.call("get_admission_details", hadm_id=stay["hadm_id"])
        to_psychiatry = any(row["curr_service"] == "PSYCH" for row in details["services"])
        return details["admission_location"] == PSYCHIATRY or (to_psychiatry and not details["edregtime"])

    counted = [each for each in returns if each.name not in ("observation", "planned")]
    moves = [each for each in counted if is_move(each.stay)]
    if moves and not any(each.name == "unplanned" for each in counted if each not in moves):
        audit.decline("a return is a move to or from psychiatry, and may be the same episode")


def require_lost_patient(audit: Auditor, closes: datetime) -> None:
    """Decline a real case with no contact in time, if the record shows what became of the patient."""
    died = audit.patient()["dod"]
    if died and datetime.fromisoformat(died) <= closes:
        audit.decline("the patient died within the window, with no readmission")
    encounters = (audit.admissions() + audit.ed_visits()).between(closes, None)
    if encounters or audit.labs("creatinine", closes):
        audit.decline("no readmission is found, and the next contact came too late to count")


def arrivals(audit: Auditor, start: datetime, end: datetime) -> Events:
    """Return the admissions for which the patient arrived in a period, or was already in the ED as it began."""
    admissions = audit.admissions()
    within = tuple(each for each in admissions if each.time >= start and audit.arrival(each) <= end)
    return replace(admissions.between(start, end), items=within)


def stayed_elsewhere(audit: Auditor, index: Event) -> bool:
    later = (audit.notes("discharge", "any") + audit.notes("radiology", "any")).between(index.end, None)
    said = audit.noted("elsewhere", "readmission", of=later, examples=ELSEWHERE)
    retracted = audit.noted("elsewhere", "retracted", of=later)
    standing = said - said if retracted else said
    audit.report(
        "stay_elsewhere",
        bool(standing),
        standing,
        # Where the notes go unread, the prompt says that they show no such stay.
        decisive=bool(later) and not said.unavailable,
        context=retracted,
        decoys={"misread_note": audit.noted("elsewhere", "other", of=later) + (said - standing)},
    )
    return bool(standing)


def report_next_admission(audit: Auditor, index: Event) -> None:
    later = audit.admissions().where(lambda admission: admission.time >= index.time) - [index]
    if following := later.first():
        if following[0].time < index.end:
            audit.decline("the next admission overlaps the index admission")
        days = round((following[0].time - index.end) / DAY, 2)
        audit.report("days_to_next_admission", days, following, decisive=False, context=index)


def report_returns(audit: Auditor, stays: Events, returns: list[Return], *, matter: bool) -> None:
    decoys = {
        "outside_window": audit.admissions() - stays - [audit.admission],
        "not_a_new_inpatient_stay": audit.ed_visits().where(lambda visit: visit["hadm_id"] is None),
    }
    if not returns:
        audit.report("returns", None, stays, decisive=matter, decoys=decoys)
    has_unplanned = any(each.name == "unplanned" for each in returns)
    # With no unplanned return, the verdict holds only if these are all the returns.
    others = Events() if has_unplanned else stays
    for each in returns:
        # Any one unplanned return settles the case. With none, each return must be shown not to be one.
        decisive = matter and (each.name == "unplanned" or not has_unplanned)
        route = str(each.stay["hadm_id"]) if each.name == "unplanned" else ()
        if decisive:
            audit.cite(*CLASS_LINES[each.name], *each.lines)
        audit.report(
            "returns",
            each.name,
            each.evidence,
            key=each.stay["hadm_id"],
            decisive=decisive,
            route=route,
            context=[audit.admission, *stays, *billed_diagnoses(audit, each.stay)],
            decoys=decoys,
            rules_out=other_class(audit, each) + others if decisive else (),
        )
        if (found := each.exemption) is not None:
            misread = {"misread_note": audit.noted("bariatric", "not_done", of=every_note(audit))}
            audit.report("weight_loss_surgery", bool(found), found, decisive=decisive, route=route, decoys=misread)


def every_note(audit: Auditor) -> Events:
    return audit.notes("discharge", "any") + audit.notes("radiology", "any")


def other_class(audit: Auditor, classed: Return) -> Events:
    """Return the searches of a return's records for what would have put it in another class."""
    stay, name = classed.stay, classed.name
    procedures = audit.billed_procedures(stay["hadm_id"])
    found = Events() if classed.correction.unavailable else classed.correction
    if name in ("observation", "unclear_status"):
        drg = {"drg_type": "HCFA", "drg_code": "313", "description": "CHEST PAIN"}
        found += Events(searches=tuple(replace(s, table="drgcodes", example=drg) for s in procedures.searches))
    if name == "observation" or classed.correction:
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


def class_of(audit: Auditor, stay: Event, before: Event) -> Return:
    settings, length = audit.settings, stay.end - audit.arrival(stay)
    [details] = audit.call("get_admission_details", hadm_id=stay["hadm_id"])
    drgs = [Event(row["ref"], stay.time) for row in details["drg"]]
    principal = billed_diagnoses(audit, stay).where(lambda diagnosis: diagnosis["seq_num"] == 1)
    procedures = audit.billed_procedures(stay["hadm_id"])
    found = Return(stay, [stay, *principal, *procedures, *drgs])

    observed = "OBSERVATION" in stay.name and not drgs
    if observed and audit.lacks("drgcodes"):
        audit.decline("needs drgcodes, which the store lacks")
    is_revised = audit.amended and audit.admission.end.date() >= settings.revised_from
    if observed and is_revised and length >= settings.revised_hours * HOUR:
        found.exemption = audit.noted("bariatric", "done", of=every_note(audit), examples=BARIATRIC)
        found.lines.append("Long stays in observation")
        observed = bool(found.exemption)
    if observed and length < settings.observation_hours * HOUR:
        return replace(found, name="observation")
    if not principal or audit.lacks("procedures_icd"):
        audit.decline("a return's billing is missing")

    planned, lines = is_planned(audit, stay, principal[0], procedures)
    found.lines += lines
    if planned:
        addenda = audit.notes(hadm_id=stay["hadm_id"]).where(lambda note: note["raw_note_type"] == "AD")
        if addenda:
            found.correction = audit.noted("principal", "acute", of=addenda, examples=NEW_PRINCIPAL)
        if not found.correction:
            return replace(found, name="planned")
        found.evidence += found.correction
        found.lines = ["Any other return is planned or not", "Acute means"]
    through_ed = details["edregtime"] and datetime.fromisoformat(details["edregtime"]) >= before.end
    never_left = stay.time - before.end <= settings.continuation_hours * HOUR and not through_ed
    sent_back = (
        before["discharge_location"] == "ACUTE HOSPITAL" and details["admission_location"] == "TRANSFER FROM HOSPITAL"
    )
    if never_left or sent_back:
        return replace(found, name="possible_continuation", evidence=[*found.evidence, before])
    return replace(found, name="unclear_status" if observed else "unplanned")


def is_planned(audit: Auditor, stay: Event, principal: Event, procedures: Events) -> tuple[bool, list[str]]:
    """Return whether the bill shows a return as planned, and the lines of the policy that say so."""

    def diagnosis_is(codes: dict[int, str]) -> bool:
        return bool(re.match(codes[principal["icd_version"]], principal["icd_code"]))

    def underwent(codes: dict[int, str]) -> bool:
        return any(re.match(codes[principal["icd_version"]], procedure["code"]) for procedure in procedures)

    if diagnosis_is(MAINTENANCE):
        return True, ["A return is always planned if"]
    if underwent(TRANSPLANT):
        return True, ["A return is always planned if"]
    if not (underwent(PLANNABLE) or (procedures and stay.name in BOOKED)):
        return False, ["What an earlier summary intended"] if stay.name in BOOKED else []
    listed = "A return with one of the following is"
    if diagnosis_is(ACUTE):
        return False, [listed, "A complication of care is" if diagnosis_is(COMPLICATION) else "Acute means"]
    if not diagnosis_is(STABLE):
        audit.decline("whether a return's principal diagnosis is acute takes clinical judgment")
    return True, [listed, "Stable disease is not acute"]


def follow_up(audit: Auditor, closes: datetime, *, decisive: bool) -> bool:
    last = closes + audit.settings.follow_up_days * DAY
    admitted = arrivals(audit, closes + SECOND, last).where(lambda admission: audit.arrival(admission) > closes)
    after = admitted + audit.ed_visits().between(closes + SECOND, last)
    # Labs drawn well after the next encounter cannot be the first contact, and may run to thousands.
    until = min(last, after.time + 2 * DAY) if after.time else last
    contacts = after + audit.labs("", closes, until).where(lambda result: result.time > closes, label="Creatinine")
    first = contacts.time
    later_draws = audit.labs("creatinine", closes + SECOND, last)
    not_counted = audit.labs("creatinine", audit.admission.end, closes) + audit.labs("", closes, until, void=True)
    audit.report(
        "first_contact_after_window",
        first.date() if first else None,
        contacts.where(lambda contact: first and contact.time.date() - first.date() <= DAY),
        decisive=decisive,
        # Any contact shows follow-up, so an auditor who has one need not look for an earlier one.
        accept=sorted({contact.time.date() for contact in contacts + later_draws})[1:],
        context=contacts + later_draws,
        decoys={"follow_up_assumed": not_counted},
    )
    return bool(contacts)
