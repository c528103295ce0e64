"""Grades a bleed under HEM-202, and finds when it first counted as major."""

from datetime import datetime, timedelta
from typing import NamedTuple

from pytest_clinicare import Auditor, Events

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
BODY_CT = {"exam": "CT ABD & PELVIS WITH CONTRAST", "text": "Large retroperitoneal hematoma, with active hemorrhage."}
CRITICAL_EXAMPLES = ["Acute subdural hematoma.", "Small subarachnoid hemorrhage."]
CRITERION_LINES = {
    "critical_site": "Critical site: radiology",
    "instability": "Instability: any one",
    "hemoglobin_fall": "Fall in hemoglobin: a",
    "transfusion": "Transfusion: the ICU's",
}


class Bleed(NamedTuple):
    grade: str
    """Major, nonmajor, doubtful or unknown."""
    clock: datetime | None = None
    """When a major bleed first met a criterion."""
    in_the_skull: datetime | None = None
    """When a scan first showed blood inside the skull."""


def first_day(audit: Auditor) -> tuple[datetime, datetime]:
    return audit.arrival(), audit.arrival() + audit.settings.first_day_hours * HOUR


def low_pressures(audit: Auditor, visit: Events) -> Events:
    day, limit = first_day(audit), audit.settings.low_pressure
    low = audit.flowsheet("sbp", *day).where(lambda reading: 0 < (reading.value or 0) < limit, valuenum=limit - 1)
    if visit:
        readings = audit.ed_records(visit[0]["stay_id"], "vitals")
        low += readings.where(lambda reading: 0 < (reading["sbp"] or 0) < limit, sbp=limit - 1).between(*day)
        # Triage repeats the first reading, so it is evidence but need not have been searched.
        triage = audit.ed_records(visit[0]["stay_id"], "triage").where(lambda each: 0 < (each["sbp"] or 0) < limit)
        low = low + triage if triage else low
    return low


def readings_of_scans(audit: Auditor) -> tuple[Events, Events]:
    """Return what the first day's reports say of a critical site: all of it, and what no addendum replaced."""
    said = audit.noted("site", of=audit.imaging(None, *first_day(audit)), examples=CRITICAL_EXAMPLES)
    added = [sentence for sentence in said if sentence.row.get("raw_note_type") == "AR"]
    return said, said.where(lambda own: all(later.name == own.name for later in added if later.time == own.time))


def grade_bleed(audit: Auditor, visit: Events, *, treated: datetime | None) -> Bleed:
    """Report the criterion that was met and the baseline, and return the grade."""
    settings, day = audit.settings, first_day(audit)
    mentions, standing = readings_of_scans(audit)
    doubted = standing.where(lambda sentence: sentence.name == "doubtful")
    seen = standing.where(lambda sentence: sentence.name in ("skull", "elsewhere"))
    seen += audit.imaging(None, *day).where(lambda _: False, **BODY_CT)

    earlier = audit.labs("hemoglobin", None, day[0] - MINUTE).where(lambda result: result.value is not None)
    baseline = earlier.between(day[0] - settings.baseline_days * DAY, None).last()
    counts = audit.labs("hemoglobin", *day).where(lambda result: result.value is not None)
    lowest = round((baseline.value or counts.value or 0) - settings.fall, 1)
    fallen = counts.where(lambda result: (result.value or 0) <= lowest, valuenum=round(lowest - 0.1, 1))
    red_cells = audit.inputs([225168], *day)
    starts = sorted({unit["linkorderid"]: unit.time for unit in reversed(red_cells.items)}.values())
    criteria = {
        "critical_site": seen,
        "instability": low_pressures(audit, visit),
        "hemoglobin_fall": fallen,
        "transfusion": red_cells.where(lambda _: len(starts) >= settings.red_cell_units),
    }
    met = {name: found[0].time for name, found in criteria.items() if found}
    if "transfusion" in met:
        met["transfusion"] = starts[settings.red_cell_units - 1]
    everything, overrides = sum(criteria.values(), Events()), Events()
    # The summary's quotation of a report is evidence for as long as the report stands.
    copies = audit.noted("site")
    agreeing = Events(tuple(copy for copy in copies if any(copy.name == each.name for each in seen + doubted)))
    if met:
        name = min(met, key=lambda name: met[name])
        evidence = criteria[name] + agreeing if name == "critical_site" else criteria[name]
        if treated and day[0] < (earliest := treated - settings.deadline_minutes * MINUTE) <= met[name]:
            # The antidote was in time only if nothing started the clock sooner.
            overrides = (criteria["instability"] + fallen).between(None, earliest - MINUTE)
    elif doubted:
        name, evidence, overrides = "doubtful_site", doubted + agreeing, everything
    else:
        name, evidence = "none", everything
    audit.cite(*([CRITERION_LINES[name]] if met else CRITERION_LINES.values()))
    quoted = audit.noted("lab", "hemoglobin") + audit.noted("vitals", "arrival")
    audit.report(
        "major_criterion",
        name,
        evidence,
        accept=[other for other in met if other != name],
        context=everything + baseline + counts + quoted if met or doubted else (),
        decoys={"negated_mention": mentions + copies - seen - doubted - agreeing},
        rules_out=overrides,
    )
    audit.report(
        "baseline_hemoglobin",
        baseline.value,
        baseline,
        decisive=name in ("none", "doubtful_site") or [*met] == ["hemoglobin_fall"],
        context=counts,
        decoys={"outside_window": (earlier - baseline).last() + counts.first()},
    )
    if met:
        return Bleed("major", met[name], seen.where(lambda sentence: sentence.name == "skull").time)
    if doubted:
        return Bleed("major", doubted.time) if treated else Bleed("doubtful")
    return Bleed("nonmajor" if baseline and counts else "unknown")
