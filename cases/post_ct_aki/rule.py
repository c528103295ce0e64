"""NEP-114, its definitions and its practice notices, applied to a chart."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Events

SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)
ORDER_TO_SCAN = 3 * HOUR
INJURY_SHOWS_WITHIN = 7 * DAY
ONCOLOGY = "Hematology/Oncology"
DIALYSIS_ITEMS = [225441, 225802, 225803, 225805, 225809, 225955]
ON_DIALYSIS = ["He has ESRD and is on hemodialysis (HD).", "She is on peritoneal dialysis."]
ONE_KIDNEY = ["He has a single, solitary kidney.", "She had a left nephrectomy."]
NOT_A_SCAN = ["These images were made at an outside hospital.", "This report is withdrawn: wrong patient."]


@dataclass(frozen=True)
class Reading:
    """The creatinine results that the policy picks out around a scan, and the rise that it calls injury."""

    settings: Any
    rise: float
    in_hospital: Events
    pre_scan: Events
    low: Events
    window: Events
    late: Events

    def is_injury(self, value: float, before: float, low: float) -> bool:
        by_multiple = value > before and round(value / low, 2) >= self.settings.ratio
        return round(value - before, 2) >= self.rise or by_multiple

    def outcome(self) -> tuple[str, str]:
        """Return the verdict, and a phrase from the line of the policy that gives it."""
        before, low, peak = self.pre_scan.value, self.low.value, self.window.highest().value
        if before is None or low is None or peak is None:
            return "lack_of_data", "Injury is ruled out only if"
        if self.is_injury(before, low, low):
            if round(peak - before, 2) >= self.rise:
                return "medically_ambiguous", "Injury was already under way"
            return "no" if self.late else "lack_of_data", "Injury was already under way"
        if not self.is_injury(peak, before, low):
            return "no" if self.late else "lack_of_data", "Injury is ruled out only if"
        if not self.in_hospital and self.is_injury(self.window.value or 0, before, low):
            return "lack_of_data", "Where only a clinic result serves"
        return "yes", "The patient had kidney injury" if round(peak - before, 2) >= self.rise else "A smaller rise over"

    @property
    def verdict(self) -> str:
        return self.outcome()[0]


def creatinine(audit: Auditor, start: datetime, end: datetime) -> Events:
    return audit.labs("creatinine", start, end).where(lambda result: result.value)


def read(audit: Auditor, zero: datetime, hours: float, rise: float) -> Reading:
    settings = audit.settings
    in_hospital = creatinine(audit, zero - settings.baseline_hours * HOUR, zero)
    pre_scan = in_hospital.last()
    if not pre_scan:
        pre_scan += audit.in_clinic(creatinine(audit, zero - settings.clinic_days * DAY, zero)).last()
    low = (creatinine(audit, zero - settings.trend_days * DAY, zero) + Events(pre_scan.items)).lowest()
    window = creatinine(audit, zero + SECOND, zero + hours * HOUR)
    return Reading(
        settings, rise, in_hospital, pre_scan, low, window, window.between(zero + settings.late_hours * HOUR, None)
    )


def decide(audit: Auditor) -> str:
    settings, zero = audit.settings, index_scan(audit)
    if zero is None:
        audit.cite("Only a radiology report shows")
        return "lack_of_data"

    unit = (
        audit.unit_at(zero).where(lambda stay: stay.name == ONCOLOGY, careunit=ONCOLOGY) if audit.amended else Events()
    )
    hours, other_hours = (settings.window_hours, settings.oncology_window_hours)[:: -1 if unit else 1]
    dialysis = on_dialysis(audit, zero + hours * HOUR)
    reading = read(audit, zero, hours, settings.rise)
    if audit.amended and zero.date() >= settings.revised_from and not dialysis:
        reading = under_the_revision(audit, reading)
    verdict, line = ("medically_ambiguous", "Creatinine does not follow") if dialysis else reading.outcome()
    audit.cite(line)

    if audit.amended:
        matters = not dialysis and read(audit, zero, other_hours, reading.rise).verdict != verdict
        audit.report("on_oncology_unit", bool(unit), unit, decisive=matters)
    if len({result.value for result in reading.pre_scan}) > 1:
        audit.decline("two pre-scan creatinines were drawn at one time, and differ")
    if audit.lacks("radiology_notes") and not dialysis:
        later = read(audit, zero + ORDER_TO_SCAN, hours, reading.rise)
        if later.verdict != verdict or (verdict == "yes" and later.pre_scan.value != reading.pre_scan.value):
            audit.decline("the verdict turns on how soon after its order the scan ran")
    if verdict == "lack_of_data" and not audit.amended:
        require_open_course(audit, reading, zero)
    if verdict == "yes" and not audit.amended:
        require_new_high(audit, reading, zero)
    report_creatinine(audit, reading, zero, None if dialysis else verdict)
    return verdict


def require_new_high(audit: Auditor, reading: Reading, zero: datetime) -> None:
    """Decline a real case whose creatinine only came back from a dip to where it was the day before the scan."""
    before = creatinine(audit, zero - DAY, zero).highest().value
    if before and (reading.window.highest().value or 0) <= before:
        audit.decline("the creatinine only returned to its level of the day before the scan")


def require_open_course(audit: Auditor, reading: Reading, zero: datetime) -> None:
    """Decline a real case that lacks a draw which the policy requires, if its other draws show no injury."""
    after = creatinine(audit, zero + SECOND, zero + INJURY_SHOWS_WITHIN)
    before, peak = reading.pre_scan.value or reading.window.value, after.highest().value
    is_followed = bool(after.between(zero + audit.settings.late_hours * HOUR, None))
    if before and peak and is_followed and not reading.is_injury(peak, before, reading.low.value or before):
        audit.decline("a required creatinine is missing, but the others show no rise in the days after the scan")


def index_scan(audit: Auditor) -> datetime | None:
    """Report the first CT that was made here, and return its time."""
    if audit.lacks("radiology_notes"):
        orders = audit.orders("Radiology", "CT Scan")
        audit.report("ct_time", orders.time, orders.first(), decoys={"wrong_anchor": orders - orders.first()})
        return orders.time
    scans = audit.imaging("CT")
    any_region = scans + scans.where(bool, exam="CT HEAD W/O CONTRAST")
    passed_over = Events()
    for scan in scans:
        disowned = audit.noted("not_a_scan", of=Events((scan,)), examples=NOT_A_SCAN)
        if not disowned:
            earlier = any_region.between(None, scan.time - HOUR / 2) + (Events() if disowned.unavailable else disowned)
            others = {"wrong_anchor": audit.imaging() - [scan]}
            index = scans.where(scan.__eq__)
            audit.report("ct_time", scan.time, index, context=passed_over, decoys=others, rules_out=earlier)
            return scan.time
        passed_over += disowned
    # A report that is disowned counts as none only for an agent that has read so.
    none = any_region + Events((), passed_over.searches)
    audit.report("ct_time", None, none, context=passed_over + scans, decoys={"wrong_anchor": audit.imaging()})
    return None


def on_dialysis(audit: Auditor, close: datetime) -> Events:
    close = min(close, audit.admission.end)
    said = audit.noted("dialysis", "current", examples=ON_DIALYSIS)
    # Where the summary goes unread, the prompt says to judge from the other sources.
    shown = audit.diagnoses(["N186", "Z992"], ["5856", "V4511"]) + (Events() if said.unavailable else said)
    recorded = (
        audit.orders("Hemodialysis") + audit.orders("General Care", "Dialysis") + audit.icu_procedures(DIALYSIS_ITEMS)
    )
    shown += recorded.between(None, close)
    decoys = {"misread_note": audit.noted("dialysis", "ended", "planned", "relative")}
    audit.report("on_dialysis", bool(shown), shown, decoys=decoys)
    return shown


def under_the_revision(audit: Auditor, reading: Reading) -> Reading:
    """Return the reading with the revised rise, unless that would change the verdict of a patient with one kidney."""
    revised = replace(reading, rise=audit.settings.revised_rise)
    audit.cite("Most cases flagged under")
    if revised.verdict == reading.verdict:
        return revised
    notes = audit.notes("discharge", "any") + audit.notes("radiology", "any")
    single = audit.noted("kidneys", "single", of=notes, examples=ONE_KIDNEY)
    audit.report(
        "single_kidney", bool(single), single, decoys={"misread_note": audit.noted("kidneys", "both", of=notes)}
    )
    return reading if single else revised


def report_creatinine(audit: Auditor, reading: Reading, zero: datetime, verdict: str | None) -> None:
    """Report the results. With no verdict, dialysis has settled the case, and none of them is needed."""
    before, peak = reading.pre_scan, reading.window.highest()
    start, end = zero - 400 * DAY, max(audit.admission.end, zero + 5 * DAY)
    every, void = creatinine(audit, start, end), {"void_result": audit.labs("creatinine", start, end, void=True)}
    compared = bool(verdict and before and peak)
    gaps = [name for name, found in {"no_baseline": before, "no_result": peak}.items() if not found]
    audit.report(
        "pre_scan_creatinine",
        before.value,
        before,
        decisive=compared or bool(verdict and not before),
        route=gaps[:1] if len(gaps) > 1 else (),
        decoys={"wrong_baseline": every - before - before.pool, **void},
        rules_out=reading.in_hospital if compared and not reading.in_hospital else (),
    )
    audit.report(
        "peak_creatinine",
        peak.value,
        peak,
        decisive=compared or bool(verdict and not peak),
        route=gaps[1:],
        decoys={"outside_window": every - reading.window, **void},
    )
    if before:
        audit.report("recent_low", reading.low.value, reading.low, decisive=compared, decoys=void)
    is_needed = compared and (verdict == "no" or replace(reading, late=reading.window).verdict != verdict)
    audit.report("late_result", bool(reading.late), reading.late, decisive=is_needed, decoys=void)
