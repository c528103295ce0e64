"""policies/frequent-admissions.md, applied to a chart."""

import re
from collections import Counter
from datetime import datetime, timedelta
from itertools import combinations, product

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
ANY_DRIVER = "|".join(DRIVERS.values())
DISMISSED = r"\b(ruled out|excluded|in error)\b"
TOPICS = r"adherence|\b(doses?|pills|refill|drinks|alcohol|vodka|housing|caregiver|appointments)\b"
UNRESOLVED = r"could not (tell who|establish which)|left unresolved"
EXAMPLES = [
    "She ran out of her pills.",
    "He continues to drink alcohol.",
    "She is homeless.",
    "He has untreated depression.",
    "She missed two appointments.",
    "His caregiver quit.",
]
# The policy's line for each reading of a summary.
LINES = {
    "non_adherence": "Non-adherence: not taking",
    "substance_use": "Substance use: current",
    "housing": "Housing: having no home",
    "mental_health": "Mental health: an active",
    "follow_up": "Follow-up gaps:",
    "caregiver": "Caregiver problems:",
    "disputed": "A driver is disputed when",
}
MOST_COMBINED = 8
"""With more admissions than this, the sets of them that settle the theme are too many to list."""


def decide(audit: Auditor) -> str:
    start, end = (audit.params[name] for name in ("window_start", "window_end"))
    # A window that ends on a bare date takes in the whole of that day.
    window = datetime.fromisoformat(start), datetime.fromisoformat(end if ":" in end else f"{end} 23:59:59")
    admissions = audit.admissions()
    counted = admissions.between(*window).where(lambda admission: admission.name not in PLANNED)
    enough = len(counted) >= 3
    decoys = {"outside_window": admissions - counted}
    # The count holds only if no admission was overlooked, and none of these was planned.
    others = counted + if_planned(counted) if enough else counted
    audit.report("admission_count", len(counted), counted or admissions, decoys=decoys, rules_out=others)

    notes = audit.notes(hadm_id="any")
    summaries = {admission: audit.notes(hadm_id=admission["hadm_id"]) for admission in counted}
    said = {admission: audit.sentences(summary) for admission, summary in summaries.items()}
    themes = {admission: theme(audit, admission) for admission in counted}
    recurs = enough and 2 * max(Counter(themes.values()).values()) > len(counted)
    readable = [a for a in counted if any(sentence.section == "Brief Hospital Course" for sentence in said[a])]
    drivers = {admission: read_drivers(said[admission]) for admission in counted if summaries[admission]}
    shown = [admission for admission, (kinds, _) in drivers.items() if kinds[0] in DRIVERS]
    disputed = [admission for admission, (kinds, _) in drivers.items() if kinds == ["disputed"]]

    # Each route is the admissions whose reasons it needs, and those whose summaries it needs.
    routes: list[tuple[tuple[Event, ...], tuple[Event, ...]]] = []
    everyone, missing = tuple(counted), len(readable) < len(counted)
    if not enough:
        verdict = "lack_of_data"
        audit.cite("Lack of Data: fewer than three")
    elif not recurs:
        verdict, routes = "no", [(some, ()) for some in settling(themes)]
        audit.cite("No: no theme recurs")
    elif shown:
        verdict, routes = "yes", [*product(settling(themes), [(admission,) for admission in shown])]
        audit.cite("Yes: a summary shows", "any one counted admission is enough", LINES[drivers[shown[-1]][0][0]])
    elif missing:
        verdict, routes = "lack_of_data", [(some, everyone) for some in settling(themes)]
        audit.cite("Lack of Data: the summary of a counted")
    elif disputed:
        verdict, routes = "medically_ambiguous", [(some, everyone) for some in settling(themes)]
        audit.cite("Medically Ambiguous: a driver", LINES["disputed"])
    else:
        verdict = "no"
        audit.cite("No: otherwise", "These are not drivers")
    if enough and not (shown or missing or disputed):
        # With no driver, the verdict is No whether or not a theme recurs.
        routes.append(((), everyone))

    for admission, summary in summaries.items():
        key = admission["hadm_id"]
        for_reason = [str(number) for number, (reasons, _) in enumerate(routes) if admission in reasons]
        route = [str(number) for number, (_, read) in enumerate(routes) if admission in read]
        report_reason(audit, admission, themes[admission], said[admission], for_reason)
        days = round((admission.end - admission.time) / timedelta(days=1), 1)
        audit.report("length_of_stay", days, admission, key=key, decisive=False)
        unread = {"unread_summary": notes - summary}
        decisive = bool(route) and not summary
        audit.report("summary_present", bool(summary), summary, key=key, decisive=decisive, route=route, decoys=unread)
        if summary:
            (kind, *also), evidence = drivers[admission]
            # A driver that is not disputed would outrank one that is.
            plain = said[admission].matching(ANY_DRIVER, examples=EXAMPLES) if route and kind == "disputed" else ()
            audit.report(
                "driver", kind, evidence, key=key, decisive=bool(route), route=route, accept=also, rules_out=plain
            )
    return verdict


def if_planned(counted: Events) -> Events:
    """The test of one admission's own type. Its window is empty: a sound search may leave planned admissions out."""
    first = Events(counted.items[:1], counted.between(datetime.max, datetime.min).searches)
    return first.where(lambda admission: admission.name in PLANNED, admission_type=PLANNED[0])


def settling(themes: dict[Event, str]) -> list[tuple[Event, ...]]:
    """The least sets of admissions whose reasons show whether a theme recurs, whatever the others' are."""
    if len(themes) > MOST_COMBINED:
        return [tuple(themes)]
    found: list[tuple[Event, ...]] = []
    for size in range(1, len(themes) + 1):
        for some in combinations(themes, size):
            most = max(Counter(themes[admission] for admission in some).values())
            settles = 2 * most > len(themes) or 2 * (most + len(themes) - size) <= len(themes)
            if settles and not any(set(fewer) <= set(some) for fewer in found):
                found.append(some)
    return found


def group_of(diagnosis: Event) -> str | None:
    code, is_ten = diagnosis["icd_code"].strip(), diagnosis["icd_version"] == 10
    return next((name for name, (ten, nine, _) in GROUPS.items() if code.startswith(ten if is_ten else nine)), None)


def theme(audit: Auditor, admission: Event) -> str:
    """The group of the principal diagnosis; for "other", the start of its code."""
    principal = audit.diagnoses([""], [""], admission["hadm_id"]).where(lambda diagnosis: diagnosis["seq_num"] == 1)
    if not principal:
        audit.decline("an admission has no principal diagnosis")
    code, version = principal[0]["icd_code"].strip(), principal[0]["icd_version"]
    if re.match(ARGUABLE[version], code):
        audit.decline("the group of a principal diagnosis takes clinical judgment")
    return group_of(principal[0]) or f"{version}:{code[:3]}"


def report_reason(audit: Auditor, admission: Event, group: str, said: Events, routes: list[str]) -> None:
    billed = audit.diagnoses([""], [""], admission["hadm_id"])
    principal = billed.where(lambda diagnosis: diagnosis["seq_num"] == 1)
    story = ("Chief Complaint", "History of Present Illness", "Brief Hospital Course", "Discharge Diagnosis")
    named = said.matching(GROUPS[group][2]) if group in GROUPS else said.where(lambda each: each.section in story)
    # A chronic condition is not a reason.
    history = named.where(lambda each: each.section in ("Past Medical History", "Family History"))
    audit.report(
        "reason",
        group if group in GROUPS else "other",
        [*principal, admission, *(named - history)],
        key=admission["hadm_id"],
        decisive=bool(routes),
        route=routes,
        context=billed.where(lambda diagnosis: group_of(diagnosis) == group) + history,
        decoys={"unrelated_stays": billed - principal},
    )


def read_drivers(said: Events) -> tuple[list[str], Events]:
    """What one summary shows, and the sentences that show it."""
    disputed = said.matching(TOPICS).matching(UNRESOLVED)
    found = (said - disputed).asserting(ANY_DRIVER, unless=DISMISSED, examples=EXAMPLES)
    if found:
        return [kind for kind, pattern in DRIVERS.items() if found.matching(pattern)], found
    return (["disputed"], disputed) if disputed else (["none"], found)
