"""policies/diabetic-ketoacidosis.md, applied to a chart."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
MINUTE = timedelta(minutes=1)
DAY = 24 * HOUR
REGULAR_INSULIN, NPH, FINGER_STICK = 223258, 223259, 225664
DEXTROSE = [225823, 225825, 225827, 225941, 220949, 220950]

EVENTS = {
    "pulmonary_edema": r"\bpulmonary edema\b",
    "cerebral_edema": r"\bcerebral edema\b",
    "acute_kidney_injury": r"\bAKI\b|\bacute kidney injury\b",
    "thrombosis": r"\bDVT\b|\bthrombosis\b",
}
ANY_EVENT = "|".join(EVENTS.values())
FIRST_DAY = r"\bfirst (ICU day|24 hours)\b|\bhours into the ICU stay\b"
ON_ARRIVAL = r"\bpresent on (arrival|admission)\b"
EVENT_EXAMPLES = [
    "Pulmonary edema developed on the first ICU day.",
    "AKI set in on the first ICU day.",
    "A DVT formed on the first ICU day.",
    "Cerebral edema developed on the first ICU day.",
    "Acute kidney injury set in on the first ICU day.",
    "A thrombosis formed on the first ICU day.",
]
NOT_THIS_STAY = ("Past Medical History", "Family History", "TRANSITIONAL ISSUES")

Window = tuple[datetime, datetime]


class Protocol(NamedTuple):
    """What the records show of the treatment."""

    breached: bool
    gap: str | None
    """The line of the verdict list that says why a breach cannot be ruled out, if it cannot."""
    report: Callable[[bool], None]
    """Reports the findings, given whether the verdict is No. Each breach is then a route; else all are needed."""


def measured(results: Events) -> Events:
    return results.where(lambda result: result.value is not None)


def under(results: Events, limit: float) -> Events:
    return results.where(
        lambda result: result.value is not None and result.value < limit, valuenum=limit - (1 if limit > 20 else 0.1)
    )


def infusions(audit: Auditor, itemids: list[int], stay: Event) -> Events:
    # A drip that came with the patient may be charted as starting before the stay did.
    early = audit.inputs(itemids, stay.time - DAY, stay.time).where(lambda row: row["stay_id"] == stay["stay_id"])
    rows = audit.inputs(itemids, stay.time, stay.end) + Events(early.items)
    return rows.where(lambda row: row["rate"], rate=5.0)


def running(rows: Events, time: datetime) -> bool:
    return any(row.time <= time < row.end for row in rows)


def decide(audit: Auditor) -> str:
    stays = audit.icu_stays().where(lambda stay: str(stay["stay_id"]) == audit.params["stay_id"])
    if not stays:
        audit.decline("the admission has no such ICU stay")
    stay = stays[0]
    window = stay.time, stay.time + DAY
    names = ("glucose", "bicarbonate", "anion gap", "ph", "Hydroxybutyrate", "potassium")
    labs = {name: measured(audit.labs(name, stay.time - 12 * HOUR, stay.time + 2 * DAY)) for name in names}
    everything = sum(labs.values(), Events())
    lowest = labs["bicarbonate"].between(None, stay.time + 2 * HOUR).lowest()
    presenting = everything.between(lowest.time, lowest.time) if lowest else Events()
    if not any(shows_ketoacidosis(panel(labs, result.time)) for result in lowest):
        audit.report("presenting_bicarbonate", lowest.value, lowest, context=presenting)
        audit.cite("Lack of Data: DKA is not confirmed")
        return "lack_of_data"

    panels = labs["bicarbonate"].where(lambda result: {"glucose", "anion gap"} <= panel(labs, result.time).keys())
    cleared = panels.where(lambda result: shows_resolution(panel(labs, result.time)), valuenum=15)
    resolved, last = cleared.between(*window).first(), panels.between(*window).last()
    followed = last.time is not None and last.time >= window[1] - 4 * HOUR
    mentions = audit.sentences().matching(ANY_EVENT, examples=EVENT_EXAMPLES)
    new = mentions.matching(FIRST_DAY, unless=ON_ARRIVAL).asserting(ANY_EVENT)
    # A store with no summaries at all does not show that this admission had none.
    summarized = bool(audit.notes() or mentions.unavailable)
    treatment = protocol(audit, stay, window, labs)
    # An unread summary may hold an event, so beside a breach it gives no second way to the verdict.
    persisted = (
        not resolved and followed and summarized and not new and not (treatment.breached and mentions.unavailable)
    )

    if treatment.breached:
        verdict, line = "no", "No: the records show a major breach"
    elif persisted:
        verdict, line = "no", "No: a panel in the last 4 hours"
    elif treatment.gap:
        verdict, line = "lack_of_data", treatment.gap
    elif resolved:
        verdict, line = "yes", "Yes: DKA resolved"
    elif not (followed and summarized):
        verdict, line = "lack_of_data", "Lack of Data: no panel was drawn"
    else:
        verdict, line = "medically_ambiguous", "Medically Ambiguous: otherwise"
    audit.cite(line, "The audit window runs")
    audit.report("presenting_bicarbonate", lowest.value, lowest, decisive=verdict != "lack_of_data", context=presenting)
    treatment.report(verdict == "no")

    def whole(draw: Events) -> Events:
        return sum((results.between(draw.time, draw.time) for results in labs.values()), draw) if draw else draw

    def report(name: str, value: object, found: Events, *, needed: bool = True, **more: Any) -> None:
        decisive = needed and (persisted or not treatment.breached)
        audit.report(name, value, found, decisive=decisive, route="persisted" if persisted else (), **more)

    attached = (labs["ph"] + labs["Hydroxybutyrate"]).between(None, last.time + HOUR) if last.time else Events()
    late = everything.between(window[1] + MINUTE, None) - attached
    lone = under(labs["anion gap"], 12.5).between(window[0], resolved.time or window[1])
    decoys = {"outside_window": late}
    report(
        "resolution_time",
        resolved.time,
        whole(resolved),
        context=everything - late,
        decoys=decoys | {"single_marker": lone},
    )
    if resolved:
        return verdict

    report("last_panel_time", last.time, whole(last), context=everything - late, decoys=decoys)
    if summarized:
        kinds = [name for name, pattern in EVENTS.items() if new.matching(pattern)] or ["none"]
        here = mentions.where(lambda sentence: sentence.section not in NOT_THIS_STAY)
        retold = here.asserting(EVENTS[kinds[0]], unless=ON_ARRIVAL) if new else Events()
        decoys = {"negated_mention": mentions - new}
        report("new_event", kinds[0], new, needed=followed, accept=kinds[1:], context=retold, decoys=decoys)
    return verdict


def panel(labs: dict[str, Events], time: datetime) -> dict[str, float]:
    values = {}
    for name, results in labs.items():
        reach = HOUR if name in ("ph", "Hydroxybutyrate") else timedelta(0)
        near = sorted(results.between(time - reach, time + reach), key=lambda result: abs(result.time - time))
        if near and near[0].value is not None:
            values[name] = near[0].value
    return values


def shows_ketoacidosis(values: dict[str, float]) -> bool:
    return values["bicarbonate"] < 18 and values.get("anion gap", 0) > 12 and values.get("glucose", 0) >= 200


def shows_resolution(values: dict[str, float]) -> bool:
    bicarbonate, ph = values["bicarbonate"], values.get("ph", 0)
    composite = sum([bicarbonate >= 15, ph > 7.3, values["anion gap"] <= 12]) >= 2
    ketones = values.get("Hydroxybutyrate", 9) < 0.6 and (ph >= 7.3 or bicarbonate >= 18)
    return values["glucose"] < 200 and (composite or ketones)


def protocol(audit: Auditor, stay: Event, window: Window, labs: dict[str, Events]) -> Protocol:
    insulin = infusions(audit, [REGULAR_INSULIN], stay)
    if not insulin:
        gap = "Lack of Data: the insulin infusion is not"
        return Protocol(False, gap, lambda failed: audit.report("insulin_stop", None, insulin, decisive=not failed))
    stop = max(row.end for row in insulin)
    overlap = stop - 12 * HOUR, stop
    others = ["Detemir", "Degludec", "NPH"]
    doses = audit.doses(["Insulin Glargine"], also=["Glargine", *others], itemids=[223260])
    doses += audit.inputs([NPH])
    basal = doses.between(*overlap).first()
    judged = stop < stay.end and bool(basal or audit.emar())
    no_overlap = judged and (basal.time is None or stop - basal.time < HOUR)

    fluids = infusions(audit, DEXTROSE, stay)
    dextrose = fluids.between(*window).first()
    glucose = (labs["glucose"] + measured(audit.flowsheet([FINGER_STICK], *window))).between(*window)

    def breaches(first: Events) -> tuple[bool, bool]:
        lapse = first.time is not None and dextrose_lapsed(insulin, fluids, glucose, (first.time, window[1]))
        return dextrose_late(insulin, first, glucose), lapse

    late, lapsed = breaches(dextrose)
    carried = fluids.where(lambda row: row.time < window[0] < row.end).first()
    if carried and breaches(carried) != (late, lapsed):
        audit.decline("a breach turns on dextrose that began before the stay")
    response, low, other_response = potassium_response(audit, insulin, labs["potassium"], window)
    mishandled = response in ("insulin_continued", "not_replaced")

    def report(failed: bool) -> None:
        def step(
            route: str, name: str, value: object, found: Events, *, breach: bool, needed: bool, **more: Any
        ) -> None:
            decisive = breach if failed else needed
            audit.report(name, value, found, decisive=decisive, route=route if failed else (), **more)

        last = insulin.where(lambda row: row.end == stop)
        step(
            "overlap",
            "insulin_stop",
            stop,
            last,
            breach=no_overlap,
            needed=True,
            context=insulin,
            rules_out=insulin.between(stop, None),
        )
        # An earlier dose would have overlapped, and any emar row at all would have let the overlap be judged.
        unseen = doses.between(overlap[0], stop - HOUR) if no_overlap else Events()
        if stop < stay.end and not judged:
            unseen = audit.emar()
        withheld = audit.doses(["Glargine", *others], *overlap, given=False)
        decoys = {"dose_not_given": withheld, "outside_window": doses - doses.between(*overlap)}
        step(
            "overlap",
            "basal_time",
            basal.time,
            basal,
            breach=no_overlap,
            needed=stop < stay.end,
            context=insulin,
            decoys=decoys,
            rules_out=unseen,
        )
        around = fluids + glucose + insulin
        fell = bool(under(glucose, 200))
        # Dextrose was late only if none ran sooner, and in time only if the glucose did not fall sooner.
        sooner = fluids.between(window[0], dextrose.time or window[1]) if late else Events()
        if not failed:
            sooner = under(glucose, 200).between(insulin.time, min(dextrose.time or stop, stop) - HOUR - MINUTE)
        step(
            "late_dextrose",
            "dextrose_start",
            dextrose.time,
            dextrose,
            breach=late,
            needed=fell,
            context=around,
            rules_out=sooner,
        )
        if dextrose:
            ending = next(row for row in fluids if row.time >= dextrose[0].time and not running(fluids, row.end))
            step(
                "lapsed_dextrose",
                "dextrose_stop",
                ending.end,
                Events((ending,)),
                breach=lapsed,
                needed=False,
                context=around,
                rules_out=fluids.between(ending.end, ending.end + HOUR) if lapsed else (),
            )
        step(
            "potassium",
            "low_potassium",
            response,
            low,
            breach=mishandled,
            needed=True,
            context=labs["potassium"] + insulin,
            rules_out=other_response,
        )

    gap_line = None if judged else "Lack of Data: overlap cannot be judged"
    return Protocol(no_overlap or late or lapsed or mishandled, gap_line, report)


def dextrose_late(insulin: Events, dextrose: Events, glucose: Events) -> bool:
    fell = under(glucose, 200).where(lambda result: running(insulin, result.time)).time
    if fell is None or not running(insulin, fell + HOUR):
        return False
    return dextrose.time is None or dextrose.time > fell + HOUR


def dextrose_lapsed(insulin: Events, dextrose: Events, glucose: Events, span: Window) -> bool:
    time, uncovered = span[0], timedelta(0)
    while time < span[1] and uncovered <= HOUR:
        bare = running(insulin, time) and not running(dextrose, time)
        uncovered = uncovered + MINUTE if bare and under(glucose.between(None, time).last(), 200) else timedelta(0)
        time += MINUTE
    return uncovered > HOUR


def potassium_response(
    audit: Auditor, insulin: Events, potassium: Events, window: Window
) -> tuple[str, Events, Events]:
    """What followed a low potassium, what shows it, and the searches for what would have changed it."""
    low = under(potassium.between(*window), 3.5)
    if not low:
        return "none", low, Events()
    doses = audit.doses(
        ["Potassium Chloride", "Potassium Phosphate"], also=["Potassium Phos"], itemids=[225166, 227522, 225925]
    )
    continued, unreplaced, evidence = False, False, low
    rechecks, replacements, restarts = Events(), Events(), Events()
    normal = potassium.where(lambda result: (result.value or 0) >= 3.5, valuenum=3.5)
    for result in low:
        due = result.time + 2 * HOUR
        safe = normal.between(result.time, None).time or window[1]
        nearby = [row for row in insulin if row.time <= safe + 2 * HOUR and row.end > result.time]
        continued |= due < safe and any(row.time < safe and row.end > due for row in nearby)
        replaced = doses.between(result.time, result.time + 3 * HOUR)
        unreplaced |= not replaced
        evidence += Events(tuple(nearby)) + replaced
        rechecks += normal.between(result.time + MINUTE, due)
        replacements += replaced
        restarts += insulin.between(due, safe)
    if continued:
        return "insulin_continued", evidence, rechecks
    if unreplaced:
        return "not_replaced", evidence, replacements
    return "held_and_replaced", evidence, low + restarts
