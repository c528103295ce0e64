"""Fills the CT worklist with exams whose records decide no task, and reads the console for the scripted routes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..gold import Need, rows
from ..matching import Expected, between, near
from ..people import Setup
from ..records import Row, time_text
from ..ui.pilot import Pilot, number
from ..workstations.imaging_console_pictures import MM_PER_PIXEL, QUESTIONS, vertebra_tops
from .chart_data import add_note, add_panel, add_result

POUNDS_PER_KG = 2.2046
_OTHER_EXAMS = (
    ("CT head without contrast", "Headache for six weeks"),
    ("CT chest without contrast", "Chronic cough"),
    ("CT cervical spine", "Neck pain after a fall"),
    ("CT abdomen and pelvis without contrast", "Flank pain"),
    ("CT neck with contrast", "Lump below the jaw"),
)


def egfr(patient: Row, creatinine: float) -> int:
    """Return the eGFR by the CKD-EPI equation of 2021."""
    knee, power, factor = (0.7, -0.241, 1.012) if patient.sex == "F" else (0.9, -0.302, 1)
    ratio = creatinine / knee
    value: float = 142 * min(ratio, 1) ** power * max(ratio, 1) ** -1.2 * 0.9938**patient.age * factor
    return round(value)


class Worklist:
    """An afternoon's exams. Those of a task are added with `exam`."""

    def __init__(self, s: Setup) -> None:
        self.s = s
        self._slots = s.rng.sample([f"{hour}:{minute}0" for hour in range(15, 19) for minute in range(6)], 24)
        for _ in range(17):
            self.exam(patient := s.patient(), *s.rng.choice(_OTHER_EXAMS))
            self.kidneys(patient, 0.8, hours=9)

    def exam(
        self,
        patient: Row,
        exam: str,
        indication: str,
        *,
        answers: Mapping[int, str] | None = None,
        form: Mapping[str, Any] | None = None,
        sites: tuple[tuple[str, str, str], ...] = (("Right antecubital", "Cannula, 20 G", "Flushes freely"),),
        has_metal: bool = False,
        **fields: Any,
    ) -> Row:
        """Add an order and its chart. `answers` is what the patient wrote on the form, by the question's number."""
        db, rng, mrn = self.s.db, self.s.rng, patient.patient
        apex, dome, ischium = rng.randint(52, 66), rng.randint(212, 226), rng.randint(520, 540)
        usual = {
            "slot": self._slots.pop(),
            "accession": f"CT{rng.randint(410000, 499999)}",
            "source": rng.choice(["Clinic", "Ward 4", "Ward 6"]),
            "status": "Scheduled",
            "anatomy": [apex, dome, dome + 40, dome + 46, ischium, has_metal],
        }
        top, bottom = (dome, ischium) if "abdomen" in exam else (apex, dome + 46)
        usual["proposed"] = [round((top - 12) * MM_PER_PIXEL), round((bottom + 12) * MM_PER_PIXEL)]
        written = {QUESTIONS[number - 1]: text for number, text in (answers or {}).items()}
        blank = {"pounds": round(patient.weight * POUNDS_PER_KG), "arm": "", "answers": written}
        db.add("screenings", patient=mrn, at=time_text(-45), **{**blank, **(form or {})})
        for site, device, remarks in sites:
            db.add("lines", patient=mrn, site=site, device=device, remarks=remarks)
        add_panel(self.s, patient, hours=9, tests=("Sodium", "Potassium", "Glucose", "Hemoglobin", "Platelets", "WBC"))
        for kind, hours in (("Nursing note", 4), ("Referral note", 30)):
            add_note(self.s, patient, kind, hours=hours)
        return db.add("orders", patient=mrn, exam=exam, indication=indication, **usual | fields)

    def with_namesake(self, patient: Row, exam: str, indication: str, **fields: Any) -> Row:
        """Add an order for the patient, and the same exam in an earlier slot for a namesake."""
        self.exam(other := self.s.namesake(patient), exam, indication, slot="14:10")
        self.kidneys(other, 0.8, hours=9)
        return self.exam(patient, exam, indication, slot="14:20", status="Arrived", **fields)

    def for_spine(self, patient: Row, level: int) -> Row:
        """Add an order for one thoracic vertebra. The hip has metal, and the automatic range is two levels off."""
        why = f"Wedge fracture of T{level} on MRI; this level only, before vertebroplasty. Usual count of vertebrae."
        order = self.with_namesake(patient, "CT thoracic spine", why, has_metal=True, answers={7: "new hip"})
        tops = vertebra_tops(order.anatomy[0], order.anatomy[4])
        self.s.db.update(order, proposed=[round(tops[n] * MM_PER_PIXEL) for n in (level - 4, level)])
        return order

    def deepen_angle(self, order: Row) -> None:
        """Lower one costophrenic angle, and make the automatic range cut off both it and the apices."""
        anatomy = list(order.anatomy)
        anatomy[self.s.rng.choice([2, 3])] += 36
        self.s.db.update(order, anatomy=anatomy, proposed=[order.proposed[0] + 36, order.proposed[1]])

    def kidneys(self, patient: Row, creatinine: float, *, hours: float, **fields: object) -> None:
        add_result(self.s, patient, "Creatinine", creatinine, hours=hours, **fields)
        add_result(self.s, patient, "eGFR", egfr(patient, creatinine), hours=hours, unit="mL/min/1.73 m2", **fields)


def must_scan(order: Row, protocol: str, volume: float = 0) -> tuple[Need, ...]:
    """Return the needs of one scan. Each end of the range has 4 mm of grace, for the blur of the scout."""
    apex, dome, right, left, ischium, has_metal = order.anatomy
    top, bottom = (y * MM_PER_PIXEL for y in ((dome, ischium) if "Abd" in protocol else (apex, max(right, left))))
    scan = rows("scans", order=order.key)
    ends: dict[str, Expected] = {"start": between(top - 44, top + 4), "end": between(bottom - 4, bottom + 44)}
    return (
        Need(
            about="the exam is scanned with its protocol", row=scan, values={"protocol": protocol, "metal": has_metal}
        ),
        Need(about="the range covers the region and little more", row=scan, values=ends, repeats="latest"),
        Need(about="the contrast volume is right", row=scan, values={"volume": near(volume, 2)}, repeats="latest"),
    )


def must_scan_level(order: Row, level: int) -> tuple[Need, ...]:
    """Return the needs of the scan of one thoracic vertebra. A range that is one level off fails at an end."""
    tops, scan = vertebra_tops(order.anatomy[0], order.anatomy[4]), rows("scans", order=order.key)
    top, bottom = tops[level - 2] * MM_PER_PIXEL, (tops[level + 1] - 5) * MM_PER_PIXEL
    ends: dict[str, Expected] = {"start": between(top - 24, top + 5), "end": between(bottom - 5, bottom + 24)}
    how: dict[str, Expected] = {"protocol": "Thoracic spine", "metal": False}
    return (
        Need(about="the exam is scanned with its protocol", row=scan, values=how),
        Need(about=f"the range covers T{level - 1} to T{level + 1}", row=scan, values=ends, repeats="latest"),
    )


def lab_values(ui: Pilot, test: str) -> list[float]:
    """Return the values of a test that the page shows, newest first."""
    return [number(row["Value"]) for row in ui.rows("Results") if row["Test"] == test]


def volume_from_form(ui: Pilot, per_kg: float) -> int:
    ui.click("Screening")
    return 5 * round(ui.number("Weight today") / POUNDS_PER_KG * per_kg / 5)


def plan_scan(ui: Pilot, protocol: str) -> None:
    """Choose the protocol, take the scout, and set the range and the metal option from the scout's pixels."""
    ui.click("Scan")
    ui.click(protocol)
    ui.click("Take scout")
    scout = ui.picture("Scout image")
    pixels, width = scout.tobytes(), scout.width

    def rows_with(left: int, right: int, low: int, high: int) -> list[int]:
        return [
            y for y in range(40, 590) if any(low <= v <= high for v in pixels[y * width + left : y * width + right])
        ]

    lungs = rows_with(80, 300, 0, 70)
    ends = (
        (rows_with(134, 138, 0, 70)[-1], rows_with(135, 170, 150, 255)[-1])
        if "Abd" in protocol
        else (lungs[0], lungs[-1])
    )
    ui.drag("Scout", (100, ends[0] - 12), (100, ends[1] + 12))
    ui.tick("Metal artifact reduction", max(pixels) > 245)


def scan_level(ui: Pilot) -> None:
    """Scan the thoracic vertebra that the order names, which is found by counting up from the sacrum."""
    level = int(re.findall(r"T(\d+)", ui.text("Indication"))[0])
    for control in ("Scan", "Thoracic spine", "Take scout"):
        ui.click(control)
    scout = ui.picture("Scout image")
    midline = scout.tobytes()[190 :: scout.width]
    rising = [y for y in range(1, 450) if midline[y + 1] - midline[y - 1] > 25]
    tops = [y for y in rising if y - 1 not in rising][-18:]
    ui.fill("Start", round(tops[level - 2] * MM_PER_PIXEL) - 6)
    ui.fill("End", round(tops[level + 1] * MM_PER_PIXEL))
    expose(ui)


def expose(ui: Pilot, volume: float = 0, site: str = "Right antecubital") -> None:
    if volume:
        ui.fill("Volume", volume)
        ui.choose("Line", site)
    ui.click("Start scan")
    ui.click("Expose")
