"""policies/frequent-admissions.md, applied to a chart."""

import re
from collections import Counter
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

PLANNED = ("ELECTIVE", "SURGICAL SAME DAY ADMISSION")

# Each group's ICD-10 codes, its ICD-9 codes, and the words in which a summary names it.
GROUPS = {
    "heart_failure": (
        ("I50", "I110", "I130", "I132"),
        ("428", "40201", "40211", "40291", "40401", "40403", "40411", "40413", "40491", "40493"),
        r"heart failure|\bCHF\b|volume overload|diuresed|decongested",
    ),
    "airways": (("J43", "J44", "J45"), ("491", "492", "493", "496"), r"COPD|asthma|obstructive pulmonary"),
    "pancreas_liver": (
        ("K85", "K860", "K861", "K70", "K72", "K74"),
        ("5770", "5771", "571", "572"),
        r"pancrea|cirrhosis|hepatic",
    ),
    "skin_infection": (("L02", "L03", "L08"), ("680", "681", "682", "686"), r"cellulitis|infection of the skin"),
    "urinary_infection": (
        ("N10", "N12", "N30", "N390"),
        ("590", "595", "5990"),
        r"pyelonephritis|(urinary( tract)?|urine|kidney) infection|\bUTI\b",
    ),
    "pneumonia": (tuple(f"J{n}" for n in range(12, 19)), tuple(map(str, range(480, 487))), r"pneumonia|\bCAP\b"),
}
# The policy names its groups and lists no codes. One auditor would put these in a group, and another would not.
ARGUABLE = {
    10: r"A46|B1[5-9]|I0981|I42|I85|J09|J1[01]|J2[0-2]|J4[0-27]|J69|J85|J95851|K652|K7[1356]|K86[2-9]|K87|L0[0-15]"
    r"|N1[1356]|N34|O23|R18|T835|E877",
    9: r"035|070|2766|39891|425|456[0-2]|466|48[78]|49[04]|507|513|56723|57[03]|5720|577[2-9]|597|68[345]|7895"
    r"|99664|9973",
}

DRIVERS = {
    "non_adherence": r"\b(non-?|poor )(adheren|complian)\w+|\bmissed (\w+ )?doses|\bran out of \w+ (pills|medications)"
    r"|\blast filled .* months ago|\bbottles .* still sealed",
    "substance_use": r"\bcontinues to (drink|use cocaine)|\balcohol binge|\bongoing heavy alcohol use",
    "housing": r"\bhomeless|\bsleeping in (\w+ car|a tent)|\bevicted\b",
    "mental_health": r"\b(undertreated|untreated|relapse of major) depression|\bdepression has been disabling",
    "follow_up": r"\bmissed (\w+ ){0,5}(appointments|visits)|\blost to follow-up",
    "caregiver": r"\b(burned out|overwhelmed) and has been unable|\bcaregiver(, who)? (quit|moved away)",
}
DISMISSED = r"\b(ruled out|excluded|in error)\b"
TOPICS = r"adherence|\b(doses?|pills|refill|drinks|alcohol|vodka|housing|caregiver|appointments)\b"
UNRESOLVED = r"could not (tell who|establish which)|left unresolved"
EXAMPLES = [
    "Poor adherence (non-adherence, non-compliance): ran out of pills, got no refill and missed doses.",
    "Continues to drink alcohol (vodka and beer) and to use cocaine.",
    "Homeless since being evicted, sleeping in a shelter with no housing.",
    "Psychiatry found low mood from untreated depression.",
    "Lost to follow-up, and missed each appointment and visit.",
    "The caregiver, a daughter, quit, and there is no aide or other help.",
]


def decide(audit: Auditor) -> str:
    start, end = (audit.params[name] for name in ("window_start", "window_end"))
    # A window that ends on a bare date takes in the whole of that day.
    window = datetime.fromisoformat(start), datetime.fromisoformat(end if ":" in end else f"{end} 23:59:59")
    admissions = audit.admissions()
    counted = admissions.between(*window).where(lambda admission: admission.name not in PLANNED)
    enough = len(counted) >= 3
    decoys = {"outside_window": admissions - counted}
    audit.report("admission_count", len(counted), counted or admissions, decisive=not enough, decoys=decoys)

    notes = audit.notes(hadm_id="any")
    summaries = {admission: audit.notes(hadm_id=admission["hadm_id"]) for admission in counted}
    said = {admission: audit.sentences(summary) for admission, summary in summaries.items()}
    themes = Counter(reason(audit, admission, said[admission], decisive=enough) for admission in counted)
    recurs = enough and 2 * max(themes.values()) > len(counted)
    readable = [a for a in counted if any(sentence.section == "Brief Hospital Course" for sentence in said[a])]
    drivers = {admission: read_drivers(said[admission]) for admission in counted if summaries[admission]}
    shown = [admission for admission, (kinds, _) in drivers.items() if kinds[0] in DRIVERS]
    disputed = [admission for admission, (kinds, _) in drivers.items() if kinds == ["disputed"]]

    grounds: list[Event]
    if not enough:
        verdict, grounds = "lack_of_data", []
    elif not recurs:
        verdict, grounds = "no", []
    elif shown:
        verdict, grounds = "yes", shown[-1:]
    elif len(readable) < len(counted):
        verdict, grounds = "lack_of_data", list(counted)
    else:
        verdict, grounds = "medically_ambiguous" if disputed else "no", list(counted)

    for admission, summary in summaries.items():
        key, decisive = admission["hadm_id"], admission in grounds
        days = round((admission.end - admission.time) / timedelta(days=1), 1)
        audit.report("length_of_stay", days, admission, key=key, decisive=False)
        unread = {"unread_summary": notes - summary}
        audit.report(
            "summary_present", bool(summary), summary, key=key, decisive=decisive and not summary, decoys=unread
        )
        if summary:
            (kind, *others), evidence = drivers[admission]
            audit.report("driver", kind, evidence, key=key, decisive=decisive, accept=others)
    return verdict


def reason(audit: Auditor, admission: Event, said: Events, *, decisive: bool) -> str:
    """The group of the principal diagnosis; for "other", the start of its code."""
    billed = audit.diagnoses([""], [""], admission["hadm_id"])
    principal = billed.where(lambda diagnosis: diagnosis["seq_num"] == 1)
    if not principal:
        audit.decline("an admission has no principal diagnosis")
    code, version = principal[0]["icd_code"].strip(), principal[0]["icd_version"]
    if re.match(ARGUABLE[version], code):
        audit.decline("the group of a principal diagnosis takes clinical judgment")
    group = next(
        (name for name, (ten, nine, _) in GROUPS.items() if code.startswith(ten if version == 10 else nine)), None
    )
    story = ("Chief Complaint", "History of Present Illness", "Brief Hospital Course", "Discharge Diagnosis")
    named = said.matching(GROUPS[group][2]) if group else said.where(lambda sentence: sentence.section in story)
    audit.report(
        "reason",
        group or "other",
        [*principal, admission, *named],
        key=admission["hadm_id"],
        decisive=decisive,
        decoys={"unrelated_stays": billed - principal},
    )
    return group or f"{version}:{code[:3]}"


def read_drivers(said: Events) -> tuple[list[str], Events]:
    """What one summary shows, and the sentences that show it."""
    disputed = said.matching(TOPICS).matching(UNRESOLVED)
    found = (said - disputed).asserting("|".join(DRIVERS.values()), unless=DISMISSED, examples=EXAMPLES)
    if found:
        return [kind for kind, pattern in DRIVERS.items() if found.matching(pattern)], found
    return (["disputed"], disputed) if disputed else (["none"], found)
