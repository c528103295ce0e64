"""Fills the central station's unit with beds, limits and events, and reads its strips for the scripted routes."""

from __future__ import annotations

import itertools
import statistics
from collections.abc import Sequence

from ..people import Setup
from ..records import Row, time_text
from ..ui.nodes import Point
from ..ui.pilot import Pilot
from ..workstations.icu_central import ARRHYTHMIA_ALARMS, DEFAULT_LIMITS, ECG_LANE
from ..workstations.monitor_waveforms import heartbeats, read_signal

_PROBLEMS = ("Septic shock", "Pneumonia", "GI bleed", "Pancreatitis", "DKA", "After laparotomy", "Overdose")
_ROUTINE = (
    ("Order", "Head of bed at 30 degrees. Oral care every 4 h. Turn every 2 h."),
    ("Nursing note", "Arterial line zeroed and leveled. Site clean and dry. Electrodes changed."),
    ("Order", "Basic metabolic panel, magnesium and blood count each morning."),
    ("Therapy note", "Passive range of motion to all limbs, tolerated well."),
    ("Order", "Strict intake and output. Daily weight. Compression sleeves while in bed."),
    ("Nursing note", "Family updated by phone. Skin intact over the sacrum and heels."),
    ("Pharmacy note", "Home medication list reconciled with the patient's own pharmacy."),
    ("Order", "Glucose checks every 6 h. Call for a value under 70 or over 250 mg/dL."),
    ("Nursing note", "Bathed, and linen changed. Delirium screen negative."),
    ("Dietitian note", "Intake meets about three quarters of needs. Will review in two days."),
    ("Case management note", "Lives with family. Likely to need a short stay in rehabilitation."),
    ("Order", "Incentive spirometry each hour while awake."),
)


class Unit:
    """A unit of 12 beds. `own` are in a drawn order, and the first has a namesake in an earlier bed."""

    def __init__(self, s: Setup, *problems: str) -> None:
        self.s = s
        beds = [f"B{number:02}" for number in s.rng.sample(range(1, 13), 12)]
        beds[:2] = sorted(beds[:2])
        first = s.patient(age=s.rng.randint(55, 82), bed=beds[1], problem=problems[0])
        self.namesake = s.namesake(first, bed=beds[0], problem=s.rng.choice(_PROBLEMS))
        rest = [*problems[1:], *s.rng.choices(_PROBLEMS, k=11 - len(problems))]
        others = [s.patient(bed=bed, problem=problem) for bed, problem in zip(beds[2:], rest, strict=True)]
        self.own = [first, *others[: len(problems) - 1]]
        for patient in s.db.rows("patients"):
            self._monitor(patient)
        for patient in others[-5:]:
            self.alarm(patient, "V-Tach", "Rate 167", ("motion", 3, 3), minutes=s.rng.randint(40, 230))

    def _monitor(self, patient: Row) -> None:
        s, rate = self.s, self.s.rng.randint(68, 92)
        signal = [rate, s.rng.randint(112, 132), s.rng.randint(56, 68), s.rng.randint(0, 60) / 100]
        s.db.update(patient, signal=signal, spo2=s.rng.randint(94, 98), sleeping_rate=rate - 8, episodes=[])
        for name, (low, high) in {**DEFAULT_LIMITS, **dict.fromkeys(ARRHYTHMIA_ALARMS, (None, None))}.items():
            s.db.add("limits", patient=patient.patient, parameter=name, low=low, high=high, on=True)
        for kind, text in _ROUTINE:
            self.note(patient, kind, text, hours=s.rng.uniform(1, 40))

    def note(self, patient: Row, kind: str, text: str, *, hours: float) -> None:
        by = "Dr. L. Amsel" if kind.startswith(("Order", "Operat")) else "T. Duarte"
        self.s.db.add("notes", patient=patient.patient, at=time_text(hours=-hours), kind=kind, by=by, text=text)

    def limit(self, patient: Row, parameter: str, **fields: object) -> Row:
        row = self.s.db.rows("limits", patient=patient.patient, parameter=parameter)[0]
        self.s.db.update(row, **fields)
        return row

    def alarm(
        self,
        patient: Row,
        label: str,
        reading: str,
        *episodes: tuple[str | float, ...],
        minutes: int,
        **fields: object,
    ) -> Row:
        """Add an event from so many minutes ago. It has ended, unless `state` is given."""
        signal = [fields.pop("rate", patient.signal[0]), *patient.signal[1:3], self.s.rng.randint(0, 60) / 100]
        own = {"label": label, "reading": reading, "signal": signal, "episodes": [list(each) for each in episodes]}
        usual = {"state": "Ended", "verdict": "", "after": 0}
        return self.s.db.add("alarms", patient=patient.patient, at=time_text(-minutes), **own | usual | fields)

    def keep_beats_whole(self, alarm: Row) -> None:
        """Shift a recording so that its page break falls just before a complex, where it cannot confuse a count."""
        for phase in range(100):
            signal = [*alarm.signal[:3], phase / 100]
            if any(10.1 < beat.at < 10.13 for beat in heartbeats(read_signal(signal, alarm.episodes))):
                self.s.db.update(alarm, signal=signal)
                return


def peaks(points: Sequence[Point], above: float) -> list[Point]:
    """Return the highest point of each stretch of a curve that is above a level."""
    stretches = itertools.groupby(points, lambda point: point[1] > above)
    return [max(stretch, key=lambda point: point[1]) for is_above, stretch in stretches if is_above]


def millivolts(ui: Pilot) -> list[Point]:
    """Return the ECG on the screen as seconds and mV."""
    return [(x / 100, (0.55 - y / ECG_LANE) * 2.4) for x, y in ui.points("ECG")]


def longest_gap(points: Sequence[Point]) -> float:
    return max(b[0] - a[0] for a, b in itertools.pairwise(points))


def read_strip(ui: Pilot) -> tuple[list[Point], list[Point]]:
    """Turn the strip's page, and return the whole ECG and the peaks of the full arterial pulses."""
    ecg: list[Point] = []
    pressure: list[Point] = []
    for start in (0, 10):
        if start:
            ui.click("Later")
        ecg += [(start + t, level) for t, level in millivolts(ui)]
        pressure += [(start + x / 100, -y) for x, y in ui.points("ART")]
    return ecg, peaks(pressure, max(y for _, y in pressure) - 18)


def longest_run(ecg: Sequence[Point], pulses: Sequence[Point]) -> int:
    """Return the most wide complexes that come between two full pulses which are far apart."""
    wide = [t for t, _ in peaks([(t, -level) for t, level in ecg], 0.5)]
    gaps = ((a, b) for (a, _), (b, _) in itertools.pairwise(pulses) if b - a > 1.6)
    return max((sum(a < t < b for t in wide) for a, b in gaps), default=0)


def has_lone_p_wave(ecg: Sequence[Point]) -> bool:
    beats = [t for t, _ in peaks(ecg, 0.6)]
    return any(a + 0.5 < t < b - 0.4 for a, b in itertools.pairwise(beats) for t, _ in peaks(ecg, 0.1))


def is_fibrillating(ecg: Sequence[Point]) -> bool:
    """Return whether the rhythm is irregular, and has no P waves."""
    beats = [t for t, _ in peaks(ecg, 0.6) if t > 0.2]
    gaps = [b - a for a, b in itertools.pairwise(beats)]
    before = [level for t, level in ecg if any(abs(beat - 0.17 - t) < 0.006 for beat in beats)]
    return max(gaps) > 1.25 * min(gaps) and statistics.median(before) < 0.1
