"""Fills the ultrasound worklist with exams, and describes the anatomy in their clips."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..people import Setup
from ..records import Row, time_text
from ..workstations.ultrasound import COLLAPSES, ROOMS, VEINS
from ..workstations.ultrasound_clip import Ellipse, Flow
from .chart_data import add_note

AORTA_DEPTH, AORTA_WALL = 6.2, 0.14
_VESSEL = ((0, 2.1, 9, 0.55, 215), (0, 2.1, 9, 0.42, 10))
_SITES = ("CFV", "FV MID", "POP V")
_CLOT_GRAYS = dict(zip(VEINS, (50, 50, 28), strict=True))
_NOTE_KINDS = ("Telephone note", "Clinic letter", "Eye clinic letter", "Podiatry note", "Nurse visit", "Refill request")
_PRESSURES = (0, 0.45, 1, 0.2)


class Worklist:
    """A day's worklist, with normal exams from every room but the task's own."""

    def __init__(self, s: Setup, room: str = "Room 1") -> None:
        self.s, self.room = s, room
        self._minutes = s.rng.sample(range(25, 330), 30)
        self._referrers = [s.staff() for _ in range(6)]
        for n in range(16):
            place: dict[str, Any] = {"room": s.rng.choice([each for each in ROOMS if each != room])}
            place["status"] = "Signed" if n > 8 else "To review"
            if n % 4 == 0:
                self.leg(self.patient(), s.rng.choice(["Left", "Right"]), **place)
            elif n % 4 == 1:
                self.aorta(self.patient(), 2.2, lumen=1.9, **place)
            elif n % 4 == 2:
                self.bladder(self.patient(), 410, 30, **place)
            else:
                self.cord(self.mother(), 140, machine=140, **place)

    def patient(self, **fields: Any) -> Row:
        fields.setdefault("age", self.s.rng.randint(58, 84))
        patient = self.s.patient(**fields)
        for kind, days in (("Referral", 6), ("Clinic letter", 41)):
            add_note(self.s, patient, kind, hours=24 * days + 3)
        return patient

    def long_chart(self, patient: Row, *, surveyed: float, incidental: float) -> None:
        """Add two years of notes, with the aorta's size at an old survey and at a recent scan of the kidneys."""
        s = self.s
        add_note(s, patient, "Ultrasound report", f"Aorta {surveyed:.1f} cm at its widest.", hours=24 * 790, remarks=0)
        stone = "Ultrasound today shows that the stone has passed, and neither kidney is dilated. The aorta, which was"
        stone += f" also seen, is {incidental:.1f} cm from front to back. No further visit is needed."
        add_note(s, patient, "Urology letter", stone, hours=24 * 262, remarks=0)
        for n, days in enumerate(s.rng.sample(range(50, 780), 26)):
            add_note(s, patient, _NOTE_KINDS[n % len(_NOTE_KINDS)], hours=24 * days + 2)

    def mother(self) -> Row:
        return self.patient(age=self.s.rng.randint(23, 38), sex="F")

    def exam(self, patient: Row, study: str, reason: str, entries: dict[str, str], /, **fields: Any) -> Row:
        usual = {"room": self.room, "status": "To review", "remark": "Adequate views.", "reason": reason}
        drawn = {"at": time_text(-self._minutes.pop()), "referrer": self.s.rng.choice(self._referrers)}
        return self.s.db.add("exams", patient=patient.patient, study=study, entries=entries, **usual | drawn | fields)

    def clip(self, exam: Row, title: str, frames: Sequence[Sequence[Ellipse]], **fields: Any) -> None:
        usual: dict[str, Any] = {
            "is_curved": False,
            "depth": 4,
            "flow": None,
            "readout": "",
            "labels": [[] for _ in frames],
        }
        own = {"patient": exam.patient, "exam": exam.key, "seed": self.s.rng.randrange(10**6)}
        self.s.db.add("clips", title=title, frames=frames, **own | usual | fields)

    def bladder(self, patient: Row, first: int, second: int, **fields: Any) -> Row:
        fields.setdefault("remark", "Voided after the first clip, and was scanned again at once.")
        exam = self.exam(patient, "Bladder", "Weak stream", {"Residual": str(second)}, **fields)
        for n, volume in enumerate((first, second), 1):
            r = (volume / 4.19) ** (1 / 3)
            shapes = [(0, 4 + 2 * r, r, 3, 150), (0, 3.4 + r, 1.12 * r + 0.25, 0.9 * r + 0.25, 180)]
            shapes.append((0, 3.4 + r, 1.12 * r, 0.9 * r, 8))
            self.clip(exam, f"BLADDER {n}", [shapes], is_curved=True, depth=16, readout=f"Volume {volume} mL")
        return exam

    def aorta(self, patient: Row, diameter: float, *, lumen: float, distal: float = 2.3, **fields: Any) -> Row:
        """Add sweeps along the aorta. Clot lines any aneurysm, and the scanner measures only the lumen.

        The middle sweep reaches `diameter`. The last reaches `distal`, and is shown at a smaller scale.
        """
        exam = self.exam(patient, "Abdominal aorta", "Surveillance", {"Diameter": f"{lumen:.1f}"}, **fields)
        shares = [0.15, 0.3, 0.5, 0.7, 0.45]
        shares.insert(self.s.rng.choice([3, 4]), 1)
        sweeps: list[tuple[str, list[float], float, int]] = [
            ("AORTA PROX", [0, 0.02, 0.05], diameter, 12),
            ("AORTA MID", shares, diameter, 12),
            ("AORTA DIST", [0.05, 0.2, 0.6, 1, 0.55, 0.1], distal, 18),
        ]
        for title, sweep, widest, depth in sweeps:
            frames = []
            for share in sweep:
                r = (2.1 + share * (widest - 2.1)) / 2
                inner = r - AORTA_WALL
                channel = min(inner, lumen / 2)
                spine = AORTA_DEPTH + r + 2.3
                frames.append(
                    [
                        (-3.5, 3, 3.2, 1.5, 88),
                        (0.2, spine, 2.2, 1.9, 200),
                        (0.2, spine + 2.2, 2.5, 3.8, 22),
                        (0.2, spine + 9, 3.4, 9.6, 22),
                        (-r - 1.2, AORTA_DEPTH + 0.9, 0.95, 0.5, 20),
                        (0, AORTA_DEPTH, 1.04 * r, r, 235),
                        (0, AORTA_DEPTH, 1.04 * inner, inner, 66),
                        (0, AORTA_DEPTH + 0.4 * (inner - channel), channel, channel, 8),
                    ]
                )
            readout = f"Auto AP {lumen:.1f} cm (frame {shares.index(1) + 1})" * (sweep is shares)
            self.clip(exam, title, frames, is_curved=True, depth=depth, readout=readout)
        return exam

    def leg(
        self,
        patient: Row,
        side: str,
        *,
        clots: Sequence[str] = (),
        other_side: Sequence[str] = (),
        mimic: str = "",
        **fields: Any,
    ) -> Row:
        """Add compression clips. The femoral vein is paired, and a clot there is in the deeper of the two.

        The veins in `other_side` were scanned in the wrong leg. A `mimic` is a lymph node or a cyst.
        """
        entries = dict.fromkeys(VEINS, COLLAPSES)
        exam = self.exam(patient, f"Leg veins, {side.lower()}", "Swollen calf", entries, **fields)
        places = ([(0.62, 2.15, 0.56)], [(0.36, 1.85, 0.3), (0.4, 2.68, 0.25)], [(0.42, 1.85, 0.4)])
        for vein, site, lumens in zip(VEINS, _SITES, places, strict=True):
            frames, labels = [], []
            is_left = (side == "Left") != (vein in other_side)
            mirror = -1 if is_left else 1
            for pressure in _PRESSURES:
                lift = 0.28 * pressure
                shapes: list[Ellipse] = [(-1.6, 1.3 - lift, 1.7, 0.36, 165), (-1.6, 1.3 - lift, 1.65, 0.3, 84)]
                shapes += [(0.4, 3.9 - lift, 3, 0.55, 165), (0.4, 3.95 - lift, 3, 0.52, 80)]
                if mimic == "node" and vein == VEINS[0]:
                    shapes += [(0.9, 0.85 - lift, 0.6, 0.27, 36), (1.0, 0.88 - lift, 0.36, 0.08, 190)]
                if mimic == "cyst" and vein == VEINS[2]:
                    shapes += [(1.5, 0.9 - lift, 0.72, 0.36, 12), (1.85, 1.3 - lift, 0.2, 0.42, 12)]
                for x, y, r in lumens:
                    has_clot = vein in clots and (x, y, r) == lumens[-1]
                    down = r * (1 - pressure * (0.16 if has_clot else 1))
                    shapes.append((x, y - lift, r * 1.1 + 0.03, down + 0.03, 160))
                    shapes += [(x, y - lift, r * 1.1, down, _CLOT_GRAYS[vein] if has_clot else 14)] * (down > 0)
                shapes += [(-0.5, 2.3 - lift, 0.42, 0.42, 215), (-0.5, 2.3 - lift, 0.34, 0.34 - 0.02 * pressure, 8)]
                frames.append([(mirror * x, *rest) for x, *rest in shapes])
                labels.append([("A", -0.5 * mirror, 2.35 - lift), *[("FULL COMP", 1.6, 3.85)] * (pressure == 1)])
            self.clip(exam, f"{'LEFT' if is_left else 'RIGHT'} {site}", frames, labels=labels)
        return exam

    def doppler(self, exam: Row, title: str, flow: Flow, readout: str, angle: int = 60, **fields: Any) -> None:
        fields = {"frames": [_VESSEL]} | fields
        self.clip(exam, title, flow=flow._asdict(), readout=readout, angle=angle, **fields)

    def carotids(self, patient: Row, peaks: dict[str, int]) -> Row:
        """Add unlabeled samples from both branches on each side. `peaks` has each side's true ICA peak."""
        rng, rate = self.s.rng, self.s.rng.randint(84, 92)
        remark = "High bifurcations, so the branches are not labeled. The temple was tapped during each sample."
        entries = {f"{side} ICA peak": "104" for side in peaks}
        exam = self.exam(patient, "Carotids, both", "Bruits", entries, remark=remark)
        for side, peak in peaks.items():
            self.doppler(exam, f"{side.upper()} CCA", Flow(84, rate, 150, 0.22), "Auto PS 84 cm/s")
            samples = [
                (Flow(104, rate, 150, 0.38), 56),
                (Flow(peak, rate, 400, 0.38, premature=3), 60),
                (Flow(rng.randint(305, 325), rate, 400, 0.38), rng.choice([72, 76])),
                (Flow(rng.randint(222, 234), rate, 300, 0.1, tapped=True), 58),
            ]
            for n, (flow, angle) in enumerate(rng.sample(samples, 4), 1):
                readout = f"Auto PS {flow.peak * (1.36 if flow.premature else 1):.0f} cm/s"
                self.doppler(exam, f"{side.upper()} BRANCH {n}", flow, readout, angle)
        return exam

    def cord(self, patient: Row, rate: int, *, machine: int, diastolic: float = 0.36, **fields: Any) -> Row:
        entries = {"Fetal heart rate": str(machine)}
        exam = self.exam(patient, "Umbilical artery Doppler", "Small for dates, 33 weeks", entries, **fields)
        loops = [(0, 6.5, 4.4, 3.4, 10), (2.6, 8.6, 2.6, 1.9, 125)]
        loops += [(x, 6.4 + x / 3, r, r, gray) for x in (-1.1, 0, 1.1) for r, gray in ((0.7, 190), (0.45, 14))]
        flow = Flow(self.s.rng.randint(42, 50), rate, 75, diastolic)
        self.doppler(exam, "UMB A", flow, f"Auto HR {machine} /min", 12, frames=[loops], is_curved=True, depth=12)
        return exam
