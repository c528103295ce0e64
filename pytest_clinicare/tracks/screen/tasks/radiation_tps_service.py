"""Fills the planning system with lung courses that meet every rule, and reviews a plan for the scripted routes."""

from __future__ import annotations

import re
from typing import Any

from ..people import Setup
from ..records import Row, time_text
from ..ui.drawing import Axes
from ..ui.pilot import Pilot, number
from ..workstations.radiation_tps import HISTOGRAM
from ..workstations.radiation_tps_pictures import ARCHIVED, SLICES

PLAN_LABELS = ("Lung VMAT 1", "Lung VMAT 2 rev", "Lung VMAT 3 final", "Lung VMAT 4", "Lung VMAT 5 new")
_JOURNAL = (
    ("Nursing", "Skin care and swallowing advice given. Weight steady. Has a ride for morning slots."),
    ("Physics", "Breathing trace regular. Tumor motion 6 mm, covered by the internal margin. Couch model inserted."),
    ("Dosimetry", "PET fused to the average CT. Ring structures made for the optimizer, and hidden."),
    ("Medical oncology", "Weekly carboplatin and paclitaxel will run with the radiation. Counts are adequate."),
    ("Dietitian", "Eats three meals a day. Supplements offered in case swallowing becomes sore in the third week."),
    ("Simulation", "Wing board, knee rest, three tattoos. Lay still without trouble. No implanted device."),
    ("Scheduling", "A slot is held on Linac 2. Prefers a text message to a call."),
    ("Social work", "Lives with a partner. Parking permit issued. Sick leave papers signed and returned."),
    ("Pharmacy", "Medicines reconciled. Antiemetics and a numbing mouthwash are prescribed for use as needed."),
    ("Billing", "The insurer has authorized the course and daily imaging. No further papers are needed."),
    ("Tumor board", "Stage III, not for surgery. Agreed on concurrent treatment, with immunotherapy to follow."),
    ("Navigator", "Stopped smoking four years ago. Given the number of the support group and the on-call line."),
)


class Service:
    """The thoracic service's patients. Those of a task are added with `course` and `plan`."""

    def __init__(self, s: Setup) -> None:
        self.s = s
        self._oncologists = [s.staff() for _ in range(3)]
        for _ in range(19):
            self.plan(self.course(), status=s.rng.choice(["Approved", "Approved", "In planning"]))

    def course(self, patient: Row | None = None, *, side: str | None = None, **images: Any) -> Row:
        """Give a patient, who is new by default, a course of 60 Gy in 30 fractions. Return the patient."""
        db, rng = self.s.db, self.s.rng
        patient, side = patient or self.s.patient(age=rng.randint(54, 82)), side or rng.choice(["Left", "Right"])
        own = {"label": "Lung 2031", "site": f"{side} lower lobe", "levels": "T5 to T9", "dose": 60, "fractions": 30}
        signed = {"at": time_text(days=-9), "by": rng.choice(self._oncologists), "state": "Active"}
        db.add("courses", patient=patient.patient, **own, **signed)
        sound: dict[str, object] = {
            "entry": "Head first",
            "target_side": side,
            "skipped": {},
            "cord_on_bone": None,
            "lobule": None,
        }
        db.add("images", patient=patient.patient, **sound | images)
        for hours, (kind, text) in zip(range(4, 160, 12), rng.sample(_JOURNAL, len(_JOURNAL)), strict=False):
            db.add("notes", patient=patient.patient, at=time_text(hours=-hours), kind=kind, by="signed", text=text)
        return patient

    def with_namesake(self) -> Row:
        """Return a patient with a course, whose namesake is listed first and has a sound plan for review."""
        other = self.course()
        self.plan(other)
        return self.course(self.s.namesake(other))

    def plan(self, patient: Row, label: str = PLAN_LABELS[0], status: str = "For review", **figures: float) -> Row:
        """Add a plan. The figures are `d95` and `cord` in Gy, `v20` in percent, and `heart`, its V20.

        With `island`, the slice of that number has a second region of high dose.
        """
        rng = self.s.rng
        ranges = {"d95": (58.2, 59.6), "cord": (33, 41), "v20": (24, 31), "heart": (14, 24), "hot": (64, 65.5)}
        v = {name: round(rng.uniform(*ends), 1) for name, ends in ranges.items()} | figures
        curves = {
            "PTV": [v["hot"], v["d95"], 95],
            "Lungs-GTV": [v["hot"] - 1, 20, v["v20"]],
            "Spinal cord": [v["cord"], v["cord"] / 2, 34],
            "Heart": [v["hot"] - 21, 20, v["heart"]],
            "Esophagus": [v["hot"] - 23, 24, rng.randint(22, 34)],
        }
        own = {"label": label, "status": status, "dose": 60, "fractions": 30, "by": "T. Amsel, CMD"}
        return self.s.db.add("plans", patient=patient.patient, curves=curves, island=figures.get("island"), **own)

    def amend(self, patient: Row, text: str) -> None:
        """Add a note of the treating oncologist, which is later than the prescription and low in the journal."""
        by = f"{self.s.db.rows('courses', patient=patient.patient)[0].by}, signed"
        self.s.db.add(
            "notes", patient=patient.patient, at=time_text(days=-7), kind="Radiation oncology", by=by, text=text
        )

    def earlier_course(
        self, patient: Row, site: str, levels: str, cord: float, *, days: int, delivered: int = 5
    ) -> None:
        """Add a closed course of 30 Gy in 5 fractions. A session beyond those delivered had imaging and no beam."""
        db, rng = self.s.db, self.s.rng
        own = {"label": f"Palliative {time_text(days=-days)[:4]}", "site": site, "levels": levels, "cord": cord}
        signed = {"at": time_text(days=-days - 6), "by": self._oncologists[0], "state": "Closed"}
        course, units = (
            db.add("courses", patient=patient.patient, dose=30, fractions=5, **own, **signed),
            rng.randint(710, 780),
        )
        for day in range(5):
            how = {
                "machine": "Linac 2",
                "shift": rng.randint(1, 4),
                "planned": units,
                "given": units * (day < delivered),
            }
            db.add("sessions", patient=patient.patient, course=course.key, at=time_text(days=day - days), **how)


def statistic(ui: Pilot, structure: str, column: str) -> float:
    return next(number(row[column]) for row in ui.rows("Statistics") if row["Structure"] == structure)


def lung_v20(ui: Pilot) -> float:
    if not ui.has("Cursor 20.0 Gy"):
        ui.choose("Axis", "Gy")
        ui.point("Histogram", Axes(HISTOGRAM, (0, 70), (0, 100)).at(20, 50))
    return statistic(ui, "Lungs-GTV", "Volume at cursor, %")


def eqd2(dose: float, fractions: int) -> float:
    return dose * (dose / fractions + 2) / 4


def earlier_cord_dose(ui: Pilot) -> float:
    """Return the EQD2 that counts from earlier courses at the thoracic levels. All of them ended over a year ago."""
    ui.click("Treatment history")
    ui.choose("Courses", "All")
    total = 0.0
    for course in ui.rows("Courses")[1:]:
        levels = [
            int(level) + 12 * (region == "L") for region, level in re.findall(r"([TL])(\d+)", course["Spinal levels"])
        ]
        if levels[0] <= 9 and levels[-1] >= 5:
            ui.click("Record", course["Course"], course["Site"])
            share = sum(number(row["MU given"]) > 0 for row in ui.rows("Sessions")) / 5
            total += 0.75 * share * eqd2(ARCHIVED.values(ui.points("Archived Spinal cord")[-1])[0], 5)
            ui.click("Close")
    return total


def has_sound_contours(ui: Pilot) -> bool:
    """Return whether each slice of the target has both serial organs, the cord in its canal, and no tumor outside."""
    names = {node.name for node in ui.node("Slices").walk()}
    for n in (n for n in range(SLICES) if f"PTV {n}" in names):
        if not {f"Spinal cord {n}", f"Esophagus {n}"} <= names or ui.points(f"Spinal cord {n}")[0][1] < 235:
            return False
        x, y = min(ui.points(f"PTV {n}"), key=lambda point: point[1])
        scan = ui.picture(f"CT {n}")
        if scan.tobytes()[round(y - 8) * scan.width + round(x)] > 110:
            return False
    return True


def has_island(ui: Pilot) -> bool:
    lines = [node.name for node in ui.node("Slices").walk() if node.name.startswith("Isodose 95")]
    return len(lines) > len(set(lines))


def best_plan(ui: Pilot) -> str | None:
    """Return the label of the plan that the policy would approve for the patient who was just opened, if any."""
    labels, figures = [each for each in PLAN_LABELS if each in ui.text("Plan list")], []
    for label in labels:
        if len(labels) > 1:
            ui.click(label)
        heart, cord = statistic(ui, "Heart", "Mean, Gy"), statistic(ui, "Spinal cord", "Max, Gy")
        if statistic(ui, "PTV", "D95, Gy") >= 57 and cord <= 45:
            figures.append((heart, label, cord, lung_v20(ui)))
    ui.click("All slices")
    if not has_sound_contours(ui):
        return None
    is_left = ui.text("Marker 424" if ui.points("PTV 6")[0][0] > 220 else "Marker 8") == "L"
    conformal: list[tuple[float, str, float, float]] = []
    for each in sorted(figures):
        if len(labels) > 1:
            ui.click(each[1])
        conformal += [each] * (not has_island(ui))
    ui.click("Prescription")
    if ("Left" in ui.text("Site")) != is_left:
        return None
    tighter = re.search(r"20 Gy to no more than (\d+)%", ui.text("Notes"))
    limit, earlier = int(tighter[1]) if tighter else 35, earlier_cord_dose(ui)
    return next((label for _, label, cord, v20 in conformal if earlier + eqd2(cord, 30) <= 50 and v20 <= limit), None)


def sign(ui: Pilot, status: str) -> None:
    ui.click("Review plan")
    ui.choose("Status", status)
    ui.click("Sign")


def review(ui: Pilot) -> bool:
    """Approve the open patient's best plan, or else return the open one. Return whether one was approved."""
    if (label := best_plan(ui)) and PLAN_LABELS[1] in ui.text("Plan list"):
        ui.click(label)
    sign(ui, "Approved" if label else "Returned")
    return label is not None
