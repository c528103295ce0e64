"""Reads an ECG from the lines on the page, and reports it, for the scripted routes."""

from __future__ import annotations

import functools
import itertools
import math
import re
import statistics
from collections.abc import Sequence

from ..ui.pilot import Pilot
from ..workstations.ecg_workstation import CRITICAL, RHYTHMS
from ..workstations.ecg_workstation_paper import MARGIN, Scale


class Lead:
    """A line on paper that runs at 25 mm/s, as millivolts by time in ms."""

    def __init__(self, ui: Pilot, name: str, *, is_magnified: bool = False) -> None:
        points, pulse = ui.points(name), ui.points("Calibration")
        self.per_ms, self.baseline = Scale(25, 10, is_magnified).per_ms, statistics.median(y for _, y in points)
        per_mv = pulse[1][1] - pulse[2][1]
        self.mv = {round((x - MARGIN) / self.per_ms): (self.baseline - y) / per_mv for x, y in points}

    def peaks(self) -> list[int]:
        """Return the times of the R waves."""
        runs = itertools.groupby(self.mv, lambda t: self.mv[t] > 0.7 * max(self._tallest, 0.3))
        return [max(times, key=self.mv.__getitem__) for is_tall, times in runs if is_tall]

    @functools.cached_property
    def _tallest(self) -> float:
        return max(self.mv.values())

    def rise(self, peaks: Sequence[int], offset: int) -> float:
        """Return the usual height, above the PR segment, so long after an R wave."""
        whole = [t for t in peaks if t - 55 in self.mv and t + offset in self.mv]
        return statistics.median(self.mv[t + offset] - self.mv[t - 55] for t in whole)


def rhythm(ui: Pilot) -> list[str]:
    """Return the statements for the rhythm and for any block."""
    strip = Lead(ui, "Strip II")
    beats = list(itertools.pairwise(strip.peaks()))
    cycles = [b - a for a, b in beats]
    tops = [max(range(b - 200, b - 110, 5), key=strip.mv.__getitem__) for _, b in beats]
    has_p = [strip.mv[t] > 0.1 for t in tops]
    if max(cycles) > 1.2 * min(cycles):
        if not all(has_p):
            return ["Mobitz I AV block" if sum(has_p) > 1 and max(cycles) > 1400 else "Atrial fibrillation"]
        return ["Mobitz II AV block" if max(cycles) > 1.9 * min(cycles) else "Sinus rhythm"]
    if min(cycles) < 1000:
        third = Lead(ui, "III")
        before = [third.mv[t] for t in range(beats[0][1] - 260, beats[0][1] - 45, 5)]
        return ["Atrial flutter" if max(before) - min(before) > 0.13 else "Sinus rhythm"]
    if not all(has_p):
        is_bare = all(max(strip.mv[t] for t in range(a + 500, b - 60, 5)) < 0.1 for a, b in beats)
        return [*["Atrial fibrillation"] * is_bare, "Complete AV block"]
    has_second_p = all(strip.mv[t - cycle // 10 * 5] > 0.1 for t, cycle in zip(tops, cycles, strict=True))
    return ["2:1 AV block" if has_second_p else "Sinus bradycardia"]


def has_swapped_electrodes(ui: Pilot) -> bool:
    return Lead(ui, "I").rise(Lead(ui, "Strip II").peaks(), 0) < 0 or max(Lead(ui, "V5").mv.values()) < 0.7


def new_infarct(ui: Pilot) -> list[str]:
    """Return the statement for ST elevation that the last tracing does not have, if there is any."""
    peaks = Lead(ui, "Strip II").peaks()
    if all(Lead(ui, name).rise(peaks, 70) > 0.1 for name in ("III", "aVF")) and Lead(ui, "V2").rise(peaks, 70) < 0:
        return ["Acute inferior STEMI"]
    if all(Lead(ui, name).rise(peaks, 70) > 0.13 for name in ("I", "aVL")):
        return ["Acute lateral STEMI"]
    if not all(Lead(ui, name).rise(peaks, 70) > 0.2 for name in ("V2", "V3")):
        return []
    ui.click("Earlier ECGs")
    ui.choose("Period", "All dates")
    ui.click(ui.rows("Earlier ECGs")[0]["Recorded"])
    was_raised = Lead(ui, "Earlier V4").rise(Lead(ui, "Earlier V4").peaks(), 70) > 0.1
    return [] if was_raised else ["Acute anterior STEMI"]


def measure_qtc(ui: Pilot) -> int:
    ui.choose("View", "Magnified")
    strip = Lead(ui, "Strip II", is_magnified=True)
    first, second, *_ = strip.peaks()
    top = max(range(first + 100, first + 400, 5), key=strip.mv.__getitem__)
    end = next(t for t in range(top, second, 5) if strip.mv[t] < 0.025) + 5
    ui.drag("Tracing", *((MARGIN + t * strip.per_ms, strip.baseline) for t in (first - 35, end)))
    return round(ui.number("Interval") / math.pow((second - first) / 1000, 1 / 3))


def report(ui: Pilot, statements: Sequence[str]) -> None:
    """Make the rhythm and the critical statements these ones, call if need be, and confirm."""
    critical = [each for each in statements if each in CRITICAL]
    written = [row["Statement"] for row in ui.rows("Report")]
    kept = [*statements, *["Sinus rhythm"] * any("Mobitz" in each for each in statements)]
    for each in written:
        if each not in kept and (each in (*RHYTHMS, *CRITICAL) or (critical and each == "Normal ECG")):
            ui.click("Remove", each)
    for each in (each for each in statements if each not in written):
        if not ui.has("Ventricular tachycardia"):
            ui.click("Statements")
        ui.click(each)
    for finding in critical[:1]:
        ui.click("Encounter")
        responsible = re.findall(r"(Dr\. \w\. \w+) has the patient", ui.text("Notes"))[0]
        ui.click("Critical call")
        ui.choose("Spoke to", responsible)
        ui.choose("Finding", finding)
        ui.tick("Read back")
        ui.click("Log call")
    ui.click("Confirm")


def overread(ui: Pilot) -> None:
    if has_swapped_electrodes(ui):
        ui.click("Return")
        ui.choose("Reason", "Electrodes misplaced")
        ui.click("Return to unit")
    else:
        report(ui, [*rhythm(ui), *new_infarct(ui)])
