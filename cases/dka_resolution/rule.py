"""policies/diabetic-ketoacidosis.md, applied to a chart."""

from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
MINUTE = timedelta(minutes=1)
DAY = 24 * HOUR
REGULAR_INSULIN, FINGER_STICK = 223258, 225664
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
EVENT_EXAMPLE = "Pulmonary edema, cerebral edema, acute kidney injury (AKI) and thrombosis (DVT) began on ICU day 1."

Window = tuple[datetime, datetime]


def measured(results: Events) -> Events:
    return results.where(lambda result: result.value is not None)


def under(results: Events, limit: float) -> Events:
    return results.where(lambda result: result.value is not None and result.value < limit, valuenum=limit - 0.5)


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
    if not confirmed(audit, labs, stay.time):
        return "lack_of_data"

    panels = labs["bicarbonate"].where(lambda result: {"glucose", "anion gap"} <= panel(labs, result.time).keys())
    cleared = panels.where(lambda result: shows_resolution(panel(labs, result.time)), valuenum=22)
    resolved, last = cleared.between(*window).first(), panels.between(*window).last()
    followed = last.time is not None and last.time >= window[1] - 4 * HOUR
    mentions = audit.sentences().matching(ANY_EVENT, examples=[EVENT_EXAMPLE])
    new = mentions.matching(FIRST_DAY, unless=ON_ARRIVAL).asserting(ANY_EVENT)
    breached, recorded = protocol(audit, stay, window, labs, decides=bool(resolved or (followed and new)))

    def whole(draw: Events) -> Events:
        return sum((results.between(draw.time, draw.time) for results in labs.values()), draw) if draw else draw

    everything = sum(labs.values(), Events())
    late = everything.between(window[1] + MINUTE, None)
    lone = under(labs["anion gap"], 12.5).between(window[0], resolved.time or window[1])
    decoys = {"outside_window": late, "single_marker": lone}
    audit.report(
        "resolution_time",
        resolved.time,
        whole(resolved),
        decisive=not breached and (recorded or not resolved),
        context=everything,
        decoys=decoys,
    )
    if resolved:
        return "no" if breached else "yes" if recorded else "lack_of_data"

    decoys = {"outside_window": late}
    audit.report("last_panel_time", last.time, whole(last), decisive=not breached, context=everything, decoys=decoys)
    # A store with no summaries at all does not show that this admission had none.
    summarized = audit.notes() or mentions.unavailable
    event = new_event(audit, mentions, new, decisive=followed and not breached) if summarized else None
    if breached or (followed and event == "none"):
        return "no"
    return "medically_ambiguous" if recorded and followed and event else "lack_of_data"


def panel(labs: dict[str, Events], time: datetime) -> dict[str, float]:
    values = {}
    for name, results in labs.items():
        reach = HOUR if name in ("ph", "Hydroxybutyrate") else timedelta(0)
        near = sorted(results.between(time - reach, time + reach), key=lambda result: abs(result.time - time))
        if near and near[0].value is not None:
            values[name] = near[0].value
    return values


def confirmed(audit: Auditor, labs: dict[str, Events], intime: datetime) -> bool:
    lowest = labs["bicarbonate"].between(None, intime + 2 * HOUR).lowest()
    draws = [panel(labs, result.time) for result in lowest]
    found = any(d["bicarbonate"] < 18 and d.get("anion gap", 0) > 12 and d.get("glucose", 0) >= 200 for d in draws)
    audit.report("presenting_bicarbonate", lowest.value, lowest, decisive=not found)
    return found


def shows_resolution(values: dict[str, float]) -> bool:
    bicarbonate, ph = values["bicarbonate"], values.get("ph", 0)
    composite = sum([bicarbonate >= 15, ph > 7.3, values["anion gap"] <= 12]) >= 2
    ketones = values.get("Hydroxybutyrate", 9) < 0.6 and (ph >= 7.3 or bicarbonate >= 18)
    return values["glucose"] < 200 and (composite or ketones)


def protocol(
    audit: Auditor, stay: Event, window: Window, labs: dict[str, Events], *, decides: bool
) -> tuple[bool, bool]:
    """Whether the records show a breach, and whether they are complete enough to rule one out.

    `decides` says that keeping the protocol would change the verdict.
    """
    insulin = infusions(audit, [REGULAR_INSULIN], stay)
    if not insulin:
        audit.report("insulin_stop", None, insulin)
        return False, False
    stop = max(row.end for row in insulin)
    overlap = stop - 12 * HOUR, stop
    others = ["Detemir", "Degludec", "NPH"]
    doses = audit.doses(["Insulin Glargine"], also=["Glargine", *others], itemids=[223260, 223259])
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
    response, low = potassium_response(audit, insulin, labs["potassium"], window)
    mishandled = response in ("insulin_continued", "not_replaced")

    breached = no_overlap or late or lapsed or mishandled
    kept = decides and judged and not breached
    overlap_decides = kept or no_overlap or not (judged or breached)
    last = insulin.where(lambda row: row.end == stop)
    audit.report("insulin_stop", stop, last, decisive=overlap_decides, context=insulin)
    withheld = audit.doses(["Glargine", *others], *overlap, given=False)
    decoys = {"dose_not_given": withheld, "outside_window": doses - doses.between(*overlap)}
    audit.report("basal_time", basal.time, basal, decisive=overlap_decides, context=insulin, decoys=decoys)
    audit.report("dextrose_start", dextrose.time, dextrose, decisive=kept or late, context=fluids + glucose)
    if dextrose:
        ending = next(row for row in fluids if row.time >= dextrose[0].time and not running(fluids, row.end))
        audit.report("dextrose_stop", ending.end, ending, decisive=lapsed, context=fluids + glucose)
    audit.report("low_potassium", response, low, decisive=kept or mishandled, context=labs["potassium"])
    return breached, judged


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


def potassium_response(audit: Auditor, insulin: Events, potassium: Events, window: Window) -> tuple[str, Events]:
    low = under(potassium.between(*window), 3.5)
    if not low:
        return "none", low
    doses = audit.doses(["Potassium Chloride"], also=["Potassium Phos"], itemids=[225166, 227522, 225925])
    continued, unreplaced, evidence = False, False, low
    for result in low:
        due = result.time + 2 * HOUR
        safe = (potassium - under(potassium, 3.5)).between(result.time, None).time or window[1]
        nearby = [row for row in insulin if row.time <= safe + 2 * HOUR and row.end > result.time]
        continued |= due < safe and any(row.time < safe and row.end > due for row in nearby)
        replaced = doses.between(result.time, result.time + 3 * HOUR)
        unreplaced |= not replaced
        evidence += Events(tuple(nearby)) + replaced
    return "insulin_continued" if continued else "not_replaced" if unreplaced else "held_and_replaced", evidence


def new_event(audit: Auditor, mentions: Events, new: Events, *, decisive: bool) -> str:
    kinds = [name for name, pattern in EVENTS.items() if new.matching(pattern)] or ["none"]
    decoys = {"negated_mention": mentions - new}
    audit.report("new_event", kinds[0], new, decisive=decisive, accept=kinds[1:], decoys=decoys)
    return kinds[0]
