"""MED-230, its definitions and its practice notices, applied to a chart."""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import combinations, product

from pytest_clinicare import Auditor, Event, Events

ETHANOL = 50922
PLANNED = ("ELECTIVE", "SURGICAL SAME DAY ADMISSION")

# Each group's ICD-10 codes and its ICD-9 codes.
GROUPS = {
    "heart_failure": (
        ("I50", "I110", "I130", "I132"),
        ("428", "40201", "40211", "40291", "40401", "40403", "40411", "40413", "40491", "40493"),
    ),
    "airways": (("J43", "J44", "J45"), ("491", "492", "493", "496")),
    "pancreas_liver": (("K85", "K860", "K861", "K70", "K72", "K74"), ("5770", "5771", "571", "572")),
    "skin_infection": (("L02", "L03", "L08"), ("680", "681", "682", "686")),
    "urinary_infection": (("N10", "N12", "N30", "N390"), ("590", "595", "5990")),
    "pneumonia": (tuple(f"J{n}" for n in range(12, 19)), tuple(map(str, range(480, 487)))),
}
# The policy names its groups and lists no codes. One auditor would put these in a group, and another would not.
ARGUABLE = {
    10: r"A46|B1[5-9]|I0981|I42|I85|J09|J1[01]|J2[0-2]|J4[0-27]|J69|J85|J95851|K652|K7[1356]|K86[2-9]|K87|L0[0-15]"
    r"|N1[1356]|N34|O23|R18|T835|E877",
    9: r"035|070|2766|39891|425|456[0-2]|466|48[78]|49[04]|507|513|56723|57[03]|5720|577[2-9]|597|68[345]|7895"
    r"|99664|9973",
}

EXAMPLES = [
    "She ran out of her pills and missed doses: non-adherence, noncompliance.",
    "He continues to drink alcohol (EtOH).",
    "She is homeless, and has no housing but a shelter.",
    "He has untreated depression.",
    "She missed two appointments.",
    "His caregiver quit.",
]
VETERAN = ["He is a veteran.", "She served in the military, in the Army."]
NEW_PRINCIPAL = ["Addendum: the principal diagnosis is corrected."]
# The policy's line for each driver.
LINES = {
    "non_adherence": "Non-adherence is not taking",
    "substance_use": "Substance use is current",
    "housing": "Housing is having no home",
    "mental_health": "Mental health is an active",
    "follow_up": "A gap in follow-up is",
    "caregiver": "A caregiver problem is",
}
MOST_COMBINED = 8
"""With more admissions than this, the sets of them that settle the theme are too many to list."""
LEADING_CODES = 3
"""How many of an admission's first diagnoses a clinician might take for its reason."""


Route = tuple[tuple[Event, ...], tuple[Event, ...]]
"""One way to the verdict: the admissions whose reasons it needs, and those whose drivers it needs."""


def decide(audit: Auditor) -> str:
    counted = count_admissions(audit)
    themes = {admission: theme(audit, admission) for admission in counted}
    summaries = {admission: summary_of(audit, admission) for admission in counted}
    untrue = audit.noted("untrue", of=sum((audit.notes(hadm_id=a["hadm_id"]) for a in counted), Events()))
    drivers = {admission: read_drivers(audit, admission, untrue) for admission in counted}
    verdict, routes = judge(audit, themes, summaries, {admission: kinds for admission, (kinds, _) in drivers.items()})

    for admission, summary in summaries.items():
        key = admission["hadm_id"]
        for_reason = [str(number) for number, (reasons, _) in enumerate(routes) if admission in reasons]
        route = [str(number) for number, (_, read) in enumerate(routes) if admission in read]
        report_reason(audit, admission, themes[admission], for_reason)
        days = round((admission.end - admission.time) / timedelta(days=1), 1)
        audit.report("length_of_stay", days, admission, key=key, decisive=False)
        (kind, *also), evidence = drivers[admission]
        unread = {"unread_summary": audit.notes(hadm_id="any") - audit.notes(hadm_id=key)}
        decisive = bool(route) and not summary and kind not in LINES
        audit.report("summary_present", bool(summary), summary, key=key, decisive=decisive, route=route, decoys=unread)
        if summary or kind in LINES:
            # A driver that is not disputed would outrank one that is.
            plain = undisputed(audit, admission) if route and kind == "disputed" else ()
            audit.report(
                "driver",
                kind,
                evidence,
                key=key,
                decisive=bool(route),
                route=route,
                accept=also,
                context=untrue,
                decoys=false_leads(audit, admission, evidence),
                rules_out=plain,
            )
    return verdict


def count_admissions(audit: Auditor) -> Events:
    """Report how many admissions count, and return them."""
    settings, admissions = audit.settings, audit.admissions()
    start, end = (audit.params[name] for name in ("window_start", "window_end"))
    # A window that ends on a bare date takes in the whole of that day.
    window = datetime.fromisoformat(start), datetime.fromisoformat(end if ":" in end else f"{end} 23:59:59")
    counted = admissions.between(*window).where(lambda admission: admission.name not in PLANNED)
    limit = timedelta(hours=settings.brief_hours)
    brief = counted.where(lambda stay: "OBSERVATION" in stay.name and stay.end - audit.arrival(stay) < limit)
    if brief and audit.amended and window[1].date() >= settings.revised_from:
        audit.cite("Brief stays have been swelling")
        notes = audit.notes(hadm_id="any")
        served = audit.noted("service", "patient", of=notes, examples=VETERAN)
        audit.report(
            "veteran", bool(served), served, decoys={"negated_mention": audit.noted("service", "relative", of=notes)}
        )
        counted -= () if served else brief
    # The count holds only if no admission was overlooked, and none of these was planned.
    others = counted + if_planned(counted) if len(counted) >= settings.least_admissions else counted
    decoys = {"outside_window": admissions - counted - brief}
    audit.report("admission_count", len(counted), counted or admissions, context=brief, decoys=decoys, rules_out=others)
    return counted


def judge(
    audit: Auditor, themes: dict[Event, str], summaries: dict[Event, Events], drivers: dict[Event, list[str]]
) -> tuple[str, list[Route]]:
    everyone, percent = tuple(themes), audit.settings.theme_percent
    if len(everyone) < audit.settings.least_admissions:
        return "lack_of_data", []
    recurs = 100 * max(Counter(themes.values()).values()) > percent * len(everyone)
    reasons, shown = settling(themes, percent), [each for each in everyone if drivers[each][0] in LINES]
    is_missing, is_disputed = not all(summaries.values()), ["disputed"] in drivers.values()
    # With no driver, the verdict is No whether or not a theme recurs.
    by_drivers: list[Route] = [] if shown or is_missing or is_disputed else [((), everyone)]
    if not recurs:
        if not audit.amended:
            require_no_near_theme(audit, themes)
        audit.cite("A theme recurs when")
        return "no", [*((some, ()) for some in reasons), *by_drivers]
    if shown:
        audit.cite("Where a theme recurs, a fixable cause", LINES[drivers[shown[-1]][0]])
        return "yes", [*product(reasons, [(admission,) for admission in shown])]
    if is_missing:
        audit.cite("has no discharge summary")
        return "lack_of_data", [(some, everyone) for some in reasons]
    audit.cite(
        "If all have one, a disputed driver", "A driver is disputed when" if is_disputed else "These are not drivers"
    )
    return ("medically_ambiguous", [(some, everyone) for some in reasons]) if is_disputed else ("no", by_drivers)


def require_no_near_theme(audit: Auditor, themes: dict[Event, str]) -> None:
    """Decline a real case in which no theme recurs by the policy, though a clinician might see one."""
    share = audit.settings.theme_percent * len(themes) / 100
    if max(Counter(themes.values()).values()) >= share:
        audit.decline("one theme reaches the required share of admissions, and does not exceed it")
    leading: Counter[str] = Counter()
    chapters: Counter[str] = Counter()
    for admission in themes:
        billed = audit.diagnoses([""], [""], admission["hadm_id"])
        leading.update({theme_of(diagnosis) for diagnosis in billed if diagnosis["seq_num"] <= LEADING_CODES})
        chapters.update(diagnosis["icd_code"][0] for diagnosis in billed if diagnosis["seq_num"] == 1)
    if max(leading.values()) > share:
        audit.decline("a theme recurs only if the leading secondary diagnoses count")
    if max(chapters.values(), default=0) > share:
        audit.decline("most principal diagnoses have neighbouring codes, and may be one problem")


def if_planned(counted: Events) -> Events:
    """Return the test of one admission's type. Its window is empty, as a sound search may omit planned ones."""
    first = Events(counted.items[:1], counted.between(datetime.max, datetime.min).searches)
    return first.where(lambda admission: admission.name in PLANNED, admission_type=PLANNED[0])


def settling(themes: dict[Event, str], percent: float) -> list[tuple[Event, ...]]:
    """Return the least sets of admissions whose reasons show whether a theme recurs, whatever the others' are."""
    if len(themes) > MOST_COMBINED:
        [(group, most)] = Counter(themes.values()).most_common(1)
        return [tuple(each for each in themes if themes[each] == group or 100 * most <= percent * len(themes))]
    found: list[tuple[Event, ...]] = []
    for size in range(1, len(themes) + 1):
        for some in combinations(themes, size):
            most = max(Counter(themes[admission] for admission in some).values())
            settles = not most <= percent * len(themes) / 100 < most + len(themes) - size
            if settles and not any(set(fewer) <= set(some) for fewer in found):
                found.append(some)
    return found


def group_of(diagnosis: Event) -> str | None:
    code, is_ten = diagnosis["icd_code"].strip(), diagnosis["icd_version"] == 10
    return next((name for name, (ten, nine) in GROUPS.items() if code.startswith(ten if is_ten else nine)), None)


def theme_of(diagnosis: Event) -> str:
    return group_of(diagnosis) or f"{diagnosis['icd_version']}:{diagnosis['icd_code'].strip()[:3]}"


def theme(audit: Auditor, admission: Event) -> str:
    """Return the group of the principal diagnosis; for "other", the start of its code."""
    if changed := correction(audit, admission):
        return changed[0].name
    principal = audit.diagnoses([""], [""], admission["hadm_id"]).where(lambda diagnosis: diagnosis["seq_num"] == 1)
    if not principal:
        audit.decline("an admission has no principal diagnosis")
    code, version = principal[0]["icd_code"].strip(), principal[0]["icd_version"]
    if re.match(ARGUABLE[version], code):
        audit.decline("the group of a principal diagnosis takes clinical judgment")
    return theme_of(principal[0])


def summary_of(audit: Auditor, admission: Event) -> Events:
    return audit.notes(hadm_id=admission["hadm_id"]).where(lambda note: note["raw_note_type"] == "DS")


def correction(audit: Auditor, admission: Event) -> Events:
    """Return what an addendum says to change the principal diagnosis. A real one is not read, as the prompt says."""
    addenda = audit.notes(hadm_id=admission["hadm_id"]).where(lambda note: note["raw_note_type"] == "AD")
    said = audit.noted("principal", of=addenda, examples=NEW_PRINCIPAL) if addenda else Events()
    return Events() if said.unavailable else said


def report_reason(audit: Auditor, admission: Event, group: str, routes: list[str]) -> None:
    billed, summary = audit.diagnoses([""], [""], admission["hadm_id"]), summary_of(audit, admission)
    principal, changed = billed.where(lambda diagnosis: diagnosis["seq_num"] == 1), correction(audit, admission)
    told = [each for fact in ("problem", "problem_story", "complaint") for each in audit.noted(fact, of=summary)]
    # A chronic condition is not a reason, though it may bear the same name.
    related = [*billed.where(lambda diagnosis: group_of(diagnosis) == group), *audit.noted("condition", of=summary)]
    audit.report(
        "reason",
        group if group in GROUPS else "other",
        changed or [*principal, admission, *told],
        key=admission["hadm_id"],
        decisive=bool(routes),
        route=routes,
        context=[*related, *principal, admission],
        decoys={"unrelated_stays": billed - principal},
        rules_out=changed if routes and not changed else (),
    )


def own_notes(audit: Auditor, admission: Event) -> Events:
    reports = audit.notes("radiology", "any").between(audit.arrival(admission), admission.end)
    return audit.notes(hadm_id=admission["hadm_id"]) + Events(reports.items)


def alcohol_levels(audit: Auditor, admission: Event, *, void: bool = False) -> Events:
    levels = audit.labs("ethanol", void=void).where(lambda result: result["itemid"] == ETHANOL)
    return levels.between(audit.arrival(admission), admission.end)


def undisputed(audit: Auditor, admission: Event) -> Events:
    """Return all that shows a driver behind an admission. The name of each event is its driver."""
    found = audit.noted("driver", of=own_notes(audit, admission), examples=EXAMPLES)
    for following in audit.admissions().where(lambda each: each.time > admission.time).first():
        if summary := summary_of(audit, following):
            found += audit.noted("earlier_driver", of=summary, examples=EXAMPLES[:1])
    limit = audit.settings.ethanol
    raised = alcohol_levels(audit, admission).where(lambda level: (level.value or 0) >= limit, valuenum=float(limit))
    return found + replace(raised, items=tuple(replace(level, name="substance_use") for level in raised))


def read_drivers(audit: Auditor, admission: Event, untrue: Events) -> tuple[list[str], Events]:
    """Return the drivers behind an admission, or else "disputed" or "none", and what shows them."""
    withdrawn = {sentence.name for sentence in untrue}
    found = undisputed(audit, admission).where(lambda each: each.name not in withdrawn)
    if found:
        return [*dict.fromkeys(each.name for each in found)], found
    disputed = audit.noted("disputed", of=own_notes(audit, admission))
    return (["disputed"], disputed) if disputed else (["none"], found)


def false_leads(audit: Auditor, admission: Event, evidence: Events) -> dict[str, Events]:
    notes = own_notes(audit, admission)
    seeming = audit.noted("no_driver", of=notes) + audit.noted("driver", of=notes)
    return {"negated_mention": seeming - evidence, "void_result": alcohol_levels(audit, admission, void=True)}
