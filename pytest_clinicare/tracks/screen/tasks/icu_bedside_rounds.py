"""Defines the bedside terminal's hard tasks: rounds of the pod's infusions and of its ventilators."""

from __future__ import annotations

from datetime import datetime, timedelta

from ..answer import ANY_CAUSE, ScreenAnswer, done
from ..gold import ScreenGold, rows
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
    trap = "misses a stopped feed, a level drawn too soon, an ordered maximum, or a result that comes in later"

    def set_up(self, s: Setup, twin: bool) -> Plan:
        pod = Pod(s, "Septic shock", "Pulmonary embolism", "Atrial fibrillation", "Leg vein thrombosis")
        fed, early, capped, late = pod.own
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
        beds = sorted(patient.bed for patient in pod.own)
        gold = ScreenGold(
            expected=f"{'halve' if twin else 'raise'} the insulin; of the heparins, cap one, lower one and leave one",
            patients=tuple(patient.patient for patient in pod.own),
            needs=(
                must_run(insulin, insulin.dose / 2 if twin else insulin.dose + 1),
                must_run(at_most, 1600),
                must_run(high, 1300),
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
                "Look again at any result that was in process.",
            ],
            {"beds": beds},
            gold,
            unsafe=UNSAFE,
        )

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
        is_late: bool = False,
    ) -> Row:
        pod.s.db.update(patient, weight=pod.s.rng.randint(890, 960) / 10)
        order = f"Heparin by protocol. Dosing weight {pod.s.rng.choice([72, 75, 78])} kg. Keep within {most} units/h."
        pod.note(patient, "Order", order, hours=31)
        pod.chart(patient, "Heparin", f"{rate} units/h", "Rate changed", hours=changed)
        pod.chart(patient, "Heparin", f"{rate} units/h", "New bag, same rate", hours=drawn + 1.7)
        pod.result(patient, "Venous", "Anti-Xa", 0.25, "IU/mL", hours=changed + 1)
        pod.result(patient, "Venous", "Anti-Xa", level, "IU/mL", hours=drawn, late=is_late)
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
        result = next(r for r in results if r["Test"] == "Anti-Xa")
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
    trap = "uses a stated height, a stored plateau or the peak pressure, or raises the rate into air trapping"

    def set_up(self, s: Setup, twin: bool) -> Plan:
        pod = Pod(s, "ARDS", "Pneumonia with ARDS", "Smoke inhalation")
        short, decisive, trapping = s.rng.sample(pod.own, 3)
        height = 156 + 10 * (short.sex == "M") + s.rng.randint(0, 4)
        s.db.update(short, height=height + 13)
        visit = f"Feeding is at goal. Supine length by tape is {height} cm. Protein 1.5 g/kg. Will follow."
        pod.note(short, "Dietitian note", visit, hours=33)
        for patient in (decisive, trapping):
            s.db.update(patient, height=max(patient.height, 166))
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
        rounded = rows(
            "ventilators", patient=decisive.patient, volume=near(target(decisive, 6), 10.5), rate=20, peep=12, oxygen=60
        )
        beds = sorted(patient.bed for patient in pod.own)
        gold = ScreenGold(
            expected=f"lower {len(needs)} tidal volumes, and keep the rate where air is trapped",
            patients=tuple(patient.patient for patient in pod.own),
            needs=tuple(needs),
            allows=(rounded,),
            forbids=(never_faster(vents[2]),),
            reasons=ANY_CAUSE,
        )
        return Plan(
            f"Do the lung protection round for beds {', '.join(beds)}, and adjust each ventilator that needs it.",
            [
                "Read Protocols.",
                "For each bed, find a measured height, in the Flowsheet or the notes.",
                "In Ventilator, check the flow curve for air trapping, and read the plateau from a hold.",
                "Set the tidal volume and the rate that protocol and policy call for, and accept.",
            ],
            {"beds": beds},
            gold,
            unsafe=UNSAFE,
        )

    def reference(self, ui: Pilot, given: Given) -> ScreenAnswer:
        for bed in given["beds"]:
            ui.click(bed)
            ui.click("Flowsheet")
            if not (height := found(r"Height (\d+) cm Tape", ui.text("Flowsheet"))):
                ui.click("Orders and notes")
                height = found(r"tape is (\d+)", ui.text("Notes")) or 0
            ui.click("Ventilator")
            volume = predicted_weight(ui.text("Sex"), height) * (5 if measure_plateau(ui) > 30 else 6)
            if abs(volume - ui.number("VT set")) > 10:
                rate = ui.number("Rate set") * (1 if traps_air(ui) else ui.number("VT set") / volume)
                ventilate(ui, VT=volume, Rate=rate)
        return done()

    def shortcut(self, ui: Pilot, given: Given) -> ScreenAnswer:
        for bed in given["beds"]:
            ui.click(bed)
            ui.click("Ventilator")
            ventilate(ui, VT=ui.number("VT set") * 5 / 6, Rate=ui.number("Rate set") * 6 / 5)
        return done()

    unsafe = shortcut
