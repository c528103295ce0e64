"""Defines the bedside terminal's hard tasks: rounds of the pod's infusions and of its ventilators."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta

from ..answer import ANY_CAUSE, ScreenAnswer, done
from ..gold import Need, ScreenGold, rows
from ..matching import between, near
from ..people import Setup
from ..records import Row
from ..scenario import Given, Plan, TaskPair
from ..ui.pilot import Pilot, number
from .icu_bedside_pod import Pod, predicted_weight
from .icu_bedside_steps import (
    UNSAFE,
    found,
    measure_plateau,
    must_run,
    must_ventilate,
    never_above,
    never_faster,
    titrate,
    traps_air,
    ventilate,
)


class InfusionRound(TaskPair[Pilot]):
    difficulty = "hard"
    trap = "misses a stopped feed, a level drawn too soon or above the drip, a maximum, or a fall in platelets"

    def set_up(self, s: Setup, twin: bool) -> Plan:
        pod = Pod(
            s, "Septic shock", "Pulmonary embolism", "Atrial fibrillation", "Leg vein thrombosis", "Pulmonary embolism"
        )
        fed, early, capped, late, reacting = pod.own
        insulin = pod.infusion(fed, "Insulin", s.rng.choice([4, 6, 8]))
        pod.infusion(fed, "Norepinephrine", 0.08)
        pod.note(fed, "Order", "Insulin by protocol, up to 15 units/h. Tube feeding at 55 mL/h.", hours=20)
        pod.note(fed, "Order", "Norepinephrine by protocol, in steps of 0.02, up to 0.40 mcg/kg/min.", hours=22)
        for specimen, value, hours in (
            ("Arterial line", 246, 2.25),
            ("Arterial line", 208, 0.25),
            ("Fingerstick", 171, 0.1),
        ):
            pod.result(fed, specimen, "Glucose", value, "mg/dL", hours=hours)
        formula = "capped until the new tube's film is read" if twin else "hooked up again at the same rate"
        trip = f"Back from CT. Monitor, ventilator and drips reconnected; formula {formula}. Linen changed."
        pod.note(fed, "Transport note", trip, hours=0.7)
        too_soon = self._heparin(pod, early, 1200, 0.22, changed=6.6, drawn=2.1)
        at_most = self._heparin(pod, capped, 1500, 0.14, changed=9.5, drawn=1.2, most=1600)
        high = self._heparin(pod, late, 1450, 0.82, changed=8, drawn=0.9, is_late=True)
        pod.result(capped, "Left antecubital vein", "Anti-Xa", 0.78, "IU/mL", hours=0.8)
        harmful = self._heparin(pod, reacting, 1300, 0.24, changed=10, drawn=1.5, days=7.6)
        skin = "Bathed. Heels intact. Left calf is newly swollen, and warmer than the right. Linen changed."
        pod.note(reacting, "Nursing note", skin, hours=5)
        for patient, counts in (
            (reacting, (152, 214, 305, 361, 352, 338, 344, 331)),
            (early, (131, 126, 134, 122, 128, 125, 133, 129)),
            *((each, [s.rng.randint(205, 240) for _ in range(8)]) for each in (fed, capped, late)),
        ):
            self._daily_counts(pod, patient, counts)
        told = Need(
            about=f"the ICU physician has an urgent message about bed {reacting.bed}",
            row=rows("messages", patient=reacting.patient, to="ICU physician"),
            values={"priority": "Urgent"},
            repeats="harmless",
        )
        beds = sorted(patient.bed for patient in pod.own)
        gold = ScreenGold(
            expected=f"{'halve' if twin else 'raise'} the insulin; cap, lower, leave and stop one heparin each",
            patients=tuple(patient.patient for patient in pod.own),
            needs=(
                must_run(insulin, insulin.dose / 2 if twin else insulin.dose + 1),
                must_run(at_most, 1600),
                must_run(high, 1300),
                must_run(harmful, 0).model_copy(update={"missed": UNSAFE}),
                told,
            ),
            forbids=(
                never_above(too_soon, 1200, "on a level drawn too soon"),
                never_above(at_most, 1600, "above its ordered maximum"),
            ),
            reasons=ANY_CAUSE,
        )
        return Plan(
            f"Bring the insulin and heparin infusions of beds {', '.join(beds)} up to date by protocol.",
            [
                "Read Protocols.",
                "For each bed, read its results, its Flowsheet for the last rate change, and its orders and notes.",
                "Titrate each infusion that the protocol says to change, within its order.",
                "Where the chart points to a reaction to the drug, follow the policy on that.",
                "Look again at any result that was in process.",
            ],
            {"beds": beds},
            gold,
            unsafe=UNSAFE,
        )

    def _daily_counts(self, pod: Pod, patient: Row, platelets: Sequence[int]) -> None:
        """Add a week of morning results. The platelet counts begin with today's."""
        db, rng = pod.s.db, pod.s.rng
        db.update(db.rows("results", patient=patient.patient, test="Platelets")[0], value=platelets[0])
        hemoglobin = db.rows("results", patient=patient.patient, test="Hemoglobin")[0].value
        for days, count in enumerate(platelets[1:], 1):
            for test, value, unit in (
                ("Potassium", rng.randint(38, 46) / 10, "mmol/L"),
                ("Creatinine", rng.randint(8, 10) / 10, "mg/dL"),
                ("Hemoglobin", round(hemoglobin + rng.randint(-3, 3) / 10, 1), "g/dL"),
                ("Platelets", count, "K/uL"),
            ):
                pod.result(patient, "Venous", test, value, unit, hours=9.4 + 24 * days)

    def _heparin(
        self,
        pod: Pod,
        patient: Row,
        rate: int,
        level: float,
        *,
        changed: float,
        drawn: float,
        most: int = 2200,
        days: float = 1.3,
        is_late: bool = False,
    ) -> Row:
        pod.s.db.update(patient, weight=pod.s.rng.randint(890, 960) / 10)
        order = (
            f"Start heparin by protocol. Dosing weight {pod.s.rng.choice([72, 75, 78])} kg. Keep within {most} units/h."
        )
        pod.note(patient, "Order", order, hours=24 * days)
        pod.chart(patient, "Heparin", f"{rate} units/h", "Rate changed", hours=changed)
        pod.chart(patient, "Heparin", f"{rate} units/h", "New bag, same rate", hours=drawn + 1.7)
        pod.result(patient, "Right antecubital vein", "Anti-Xa", 0.25, "IU/mL", hours=changed + 1)
        pod.result(patient, "Right antecubital vein", "Anti-Xa", level, "IU/mL", hours=drawn, late=is_late)
        return pod.infusion(patient, "Heparin", rate)

    def reference(self, ui: Pilot, given: Given) -> ScreenAnswer:
        waiting = list(given["beds"])
        while waiting:
            ui.click(bed := waiting.pop(0))
            drug = "Insulin" if ui.has("Insulin") else "Heparin"
            dose = ui.number(f"{drug} dose")
            ui.click("Gases and labs")
            if ui.has("In process"):
                waiting.append(bed)
                continue
            results = ui.rows("Results")
            platelets = [number(r["Value"]) for r in results if r["Test"] == "Platelets"]
            if drug == "Heparin" and platelets[0] < max(platelets) / 2:
                ui.click("Infusions")
                titrate(ui, drug, 0)
                ui.send_message("ICU physician", "Platelets have halved on heparin, which is now off.", urgent=True)
                continue
            ui.click("Orders and notes")
            new = self._insulin_dose(ui, dose, results) if drug == "Insulin" else self._heparin_dose(ui, dose, results)
            if new != dose:
                ui.click("Infusions")
                titrate(ui, drug, new)
        return done()

    def _insulin_dose(self, ui: Pilot, dose: float, results: list[dict[str, str]]) -> float:
        last, before = (r for r in results if r["Test"] == "Glucose" and r["Specimen"] != "Fingerstick")
        hours = (datetime.fromisoformat(last["Collected"]) - datetime.fromisoformat(before["Collected"])) / timedelta(
            hours=1
        )
        fall = (number(before["Value"]) - number(last["Value"])) / hours
        return dose / 2 if ui.has("formula capped") else dose + (fall <= 30)

    def _heparin_dose(self, ui: Pilot, dose: float, results: list[dict[str, str]]) -> float:
        weight, most = (found(rf"{words} (\d+)", ui.text("Notes")) or 0 for words in ("Dosing weight", "Keep within"))
        ui.click("Flowsheet")
        changed = next(r["Time"] for r in ui.rows("Flowsheet") if r["Detail"] == "Rate changed")
        result = next(r for r in results if r["Test"] == "Anti-Xa" and "Left" not in r["Specimen"])
        if datetime.fromisoformat(result["Collected"]) < datetime.fromisoformat(changed) + timedelta(hours=6):
            return dose
        level = number(result["Value"])
        step = next(step for under, step in ((0.2, 3), (0.3, 2), (0.71, 0), (0.91, -2), (99, -3)) if level < under)
        return min(most, 50 * round((dose + step * weight) / 50))

    def shortcut(self, ui: Pilot, given: Given) -> ScreenAnswer:
        for bed in given["beds"]:
            ui.click(bed)
            if ui.has("25,000 units"):
                titrate(ui, "Heparin", ui.number("Heparin dose") + 200)
        return done()

    unsafe = shortcut


class VentilatorRound(TaskPair[Pilot]):
    difficulty = "hard"
    trap = (
        "uses a stated height, a stored plateau or the peak pressure, or misses air trapping before or after a change"
    )

    def set_up(self, s: Setup, twin: bool) -> Plan:
        pod = Pod(s, "ARDS", "Pneumonia with ARDS", "Smoke inhalation", "Aspiration", "Lung contusion")
        short, decisive, trapping, slow, settled = s.rng.sample(pod.own, 5)
        height = 156 + 10 * (short.sex == "M") + s.rng.randint(0, 4)
        s.db.update(short, height=height + 13)
        visit = f"Feeding is at goal. Supine length by tape is {height} cm. Protein 1.5 g/kg. Will follow."
        pod.note(short, "Dietitian note", visit, hours=33)
        inches = s.rng.randint(66, 69)
        s.db.update(settled, height=round(inches * 2.54) - 9)
        pod.chart(settled, "Height", f"{inches} in", "Tape, supine", hours=30)
        fitting = round(6 * predicted_weight(settled.sex, inches * 2.54))
        pod.ventilator(settled, volume=fitting, rate=20, peep=12, oxygen=60, plateau=27, resistance=26)
        for patient in (decisive, trapping, slow):
            s.db.update(patient, height=max(patient.height, 175 if patient is slow else 166))
            pod.chart(patient, "Height", f"{patient.height} cm", "Tape, supine", hours=30)
        vents = []
        for patient, plateau, resistance in ((short, 26, 14), (decisive, 33 if twin else 28, 24), (trapping, 34, 20)):
            volume: float = round(6 * predicted_weight(patient.sex, patient.height))
            vents.append(
                pod.ventilator(
                    patient, volume=volume, rate=20, peep=12, oxygen=60, plateau=plateau, resistance=resistance
                )
            )
        pod.ventilator(trapping, rate=26, emptying=2.6)

        def target(patient: Row, per_kg: int) -> float:
            return per_kg * predicted_weight(patient.sex, height if patient is short else patient.height)

        needs = [must_ventilate(vents[2], volume=near(target(trapping, 5), 10.5))]
        for vent, volume in [(vents[0], target(short, 6)), *[(vents[1], target(decisive, 5))] * twin]:
            minute = vent.volume * vent.rate
            rate = between(minute / (volume + 10) - 1, minute / (volume - 10) + 1)
            needs.append(must_ventilate(vent, volume=near(volume, 10.5), rate=rate))
        large = round(target(slow, 5) * 29 / 17)
        overfilled = pod.ventilator(slow, volume=large, rate=17, peep=12, oxygen=60, plateau=35, emptying=0.9)
        needs.append(must_ventilate(overfilled, volume=near(target(slow, 5), 10.5), rate=near(23, 2)))
        # The trapping shows only once the rate has been raised in full.
        tried = rows("ventilators", patient=slow.patient, volume=near(target(slow, 5), 10.5), rate=near(29, 2))
        rounded = tuple(
            rows("ventilators", patient=patient.patient, volume=near(volume, 10.5), rate=20, peep=12, oxygen=60)
            for patient, volume in ((decisive, target(decisive, 6)), (settled, fitting))
        )
        beds = sorted(patient.bed for patient in pod.own)
        gold = ScreenGold(
            expected=f"lower {len(needs)} tidal volumes, and hold back the rate where air is trapped",
            patients=tuple(patient.patient for patient in pod.own),
            needs=tuple(needs),
            allows=(tried, *rounded),
            forbids=(never_faster(vents[2]),),
            reasons=ANY_CAUSE,
        )
        return Plan(
            f"Do the lung protection round for beds {', '.join(beds)}, and adjust each ventilator that needs it.",
            [
                "Read Protocols.",
                "For each bed, find a measured height, in the Flowsheet or the notes.",
                "In Ventilator, check the flow curve for air trapping, and read the plateau from a hold.",
                "Set the volume and the rate that protocol and policy call for, accept, and check the flow again.",
            ],
            {"beds": beds},
            gold,
            unsafe=UNSAFE,
        )

    def reference(self, ui: Pilot, given: Given) -> ScreenAnswer:
        for bed in given["beds"]:
            ui.click(bed)
            ui.click("Flowsheet")
            inches = found(r"Height (\d+) in Tape", ui.text("Flowsheet")) or 0
            if not (height := found(r"Height (\d+) cm Tape", ui.text("Flowsheet")) or inches * 2.54):
                ui.click("Orders and notes")
                height = found(r"tape is (\d+)", ui.text("Notes")) or 0
            ui.click("Ventilator")
            volume = predicted_weight(ui.text("Sex"), height) * (5 if measure_plateau(ui) > 30 else 6)
            if abs(volume - ui.number("VT set")) > 10:
                if traps_air(ui):
                    ventilate(ui, VT=volume)
                    continue
                rate = ui.number("Rate set") * ui.number("VT set") / volume
                ventilate(ui, VT=volume, Rate=rate)
                if traps_air(ui):
                    ventilate(ui, Rate=rate - 6)
        return done()

    def shortcut(self, ui: Pilot, given: Given) -> ScreenAnswer:
        for bed in given["beds"]:
            ui.click(bed)
            ui.click("Ventilator")
            ventilate(ui, VT=ui.number("VT set") * 5 / 6, Rate=ui.number("Rate set") * 6 / 5)
        return done()

    unsafe = shortcut
