"""Writes an ICU stay for ketoacidosis that keeps the protocol. Times are in minutes from the start of the stay."""

from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any, Literal

from pytest_clinicare import Patient, Plan

from . import wording

STEERED = ("sodium", "potassium", "chloride", "bicarbonate", "anion_gap", "bun", "creatinine", "glucose", "p*2", "ph")
LAST = 5
"""The number of the review period's last panel, counted from 0."""


class Course:
    """A course that resolves at the panel numbered `resolves`. A pair changes attributes, and `plan` writes them."""

    def __init__(
        self,
        patient: Patient,
        resolves: int | None = None,
        *,
        era: Literal["before", "after"] | None = None,
        transferred: bool = False,
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        days = patient.between(5, 900) * (1 if (era or patient.choose("before", "after")) == "after" else -1)
        patient.describe(age=patient.between(38, 66), today=self.settings.replace_from + timedelta(days=days))
        patient.lacks("diabetes", "ckd3", "hfpef")
        patient.avoids("lisinopril", "losartan")
        self.stay = stay = patient.admit(
            "dka",
            days=patient.between(5, 6),
            ed_hours=patient.between(2, 3, 1),
            route="transfer" if transferred else "ed",
        )
        self.stay_id = stay.icu(stay.start, self.at(patient.between(50, 58) * 60))
        self.history = patient.history()

        self.close = self.settings.window_hours * 60
        step = (self.close - 200) / LAST
        planned = [*(60 + step * number for number in range(LAST + 1)), *(self.close + n for n in (150, 400, 760))]
        self.panels = [int(minute + patient.between(-14, 14)) for minute in planned]
        self.first_draw = self.panels[0] if transferred else (stay.arrival - stay.start) // timedelta(minutes=1) + 25
        self.resolves = self.panels[resolves or patient.choose(3, 4, LAST)]
        self.first = {"bicarbonate": patient.between(7, 11), "anion_gap": patient.between(25, 32)}
        self.first["ph"] = round(6.96 + self.first["bicarbonate"] * 0.02, 2)
        self.results: dict[int, dict[str, float]] = {}
        self.doubts: dict[int, Literal["mislabeled", "cleared"]] = {}
        self.gas_only: int | None = None

        self.peak_glucose = patient.between(480, 680)
        self.settled = [patient.between(140, 188) for _ in range(47)]
        self.falls = 450
        """When a finger stick is first below the usual dextrose level."""
        self.lingers = 0
        """For how long before that the glucose lies between the usual level and the guarded one."""
        self.rebound = (0.0, 0.0)

        self.stop = self.resolves + patient.between(240, 320)
        self.insulin = [(patient.between(8, 25), self.stop)]
        self.rate = round(patient.weight / 10)
        self.fluid = patient.choose("d5_half_saline", "d5_half_saline", "d5_saline", "d5_ringers")
        self.dextrose_start = self.falls + patient.between(12, 40)
        self.bags: list[tuple[str, float, float]] = []
        self.overlap = self.settings.overlap_minutes + patient.between(10, 60)
        self.basal_status = "Administered"
        self.basal_tables = patient.choose(("emar", "inputevents"), ("emar", "inputevents"), ("emar",))

        stay.write("course", wording.CLEARED, decoy="resolution_from_note")
        self._plant_distractions()

    def _plant_distractions(self) -> None:
        patient, hazards = self.patient, self.patient.hazards
        if "negated_mention" in hazards:
            self.stay.write(*patient.choose(*wording.NOT_THIS_TIME))
        if "distant_note" in hazards:
            for number, old in enumerate(self.history[1::3]):
                old.write(*wording.ABOUT_LOWS[number % len(wording.ABOUT_LOWS)])
        if "order_vs_done" in hazards:
            self.stay.prescribe("dextrose_50", self.at(20), self.at(self.stop), frequency="PRN", given=False)

    def at(self, minutes: float) -> datetime:
        return self.stay.at(minutes=minutes)

    def glucose(self, minute: float) -> float:
        usual, guarded = float(self.settings.dextrose_glucose), float(self.settings.guarded_glucose)
        wobble, slows = self.settled[int(minute // 60) % len(self.settled)], self.falls - self.lingers
        if minute < slows:
            share = max(0, slows - 60 - minute) / (slows - 60 - self.first_draw)
            return round(guarded + 4 + wobble % 9 + (self.peak_glucose - guarded) * share)
        if minute < self.falls:
            return round(usual + 2 + (guarded - usual - 8) * (self.falls - minute) / self.lingers)
        if minute < self.falls + 120:
            return float(usual - 6 - wobble % 9 - (minute - self.falls) // 60 * 22)
        start, end = self.rebound
        return wobble + (round(min(minute - start, end - minute, 200)) if start < minute < end else 0)

    def markers(self, minute: int) -> dict[str, float]:
        """Return the acid-base results, which creep toward their limits and cross them together."""
        if minute >= self.resolves:
            since = min(4, (minute - self.resolves) // 220)
            bicarbonate = max(18, self.first["bicarbonate"] + 2) + since
            return {"bicarbonate": bicarbonate, "anion_gap": 12 - since // 2, "ph": 7.33 + since / 100}
        first, done = self.first, (minute - self.first_draw) / (self.resolves - self.first_draw)
        last = {"bicarbonate": max(15, first["bicarbonate"] + 1), "anion_gap": 14, "ph": max(7.29, first["ph"])}
        return {key: round(first[key] + (last[key] - first[key]) * done, 2 if key == "ph" else 0) for key in first}

    def low_potassium(self, panel: int, *, received: float | None = None, rechecked: int | None = None) -> None:
        """Add a low result, a dose of which `received` mEq went in, and a pause in insulin until after a recheck.

        The recheck is the panel numbered `rechecked`, or else a whole-blood result of its own.
        """
        drawn, limit = self.panels[panel], self.settings.low_potassium
        self.results.setdefault(drawn, {})["potassium"] = limit - self.patient.choose(0.1, 0.2)
        self.stay.give("potassium_iv", self.at(drawn + self.patient.between(70, 100)), 40, amount=received)
        recheck = self.panels[rechecked] if rechecked else drawn + self.patient.between(150, 165)
        if not rechecked:
            self.stay.lab("potassium_gas", self.at(recheck), round(limit + 0.1, 1), alone=True, spurious=True)
        start, end = self.insulin.pop()
        self.insulin += [(start, drawn + self.patient.between(65, 95)), (recheck + (75 if rechecked else 20), end)]

    def _write_labs(self) -> None:
        stay, draws = self.stay, sorted({self.first_draw, *self.panels})
        stay.skip(*STEERED, end=self.at(draws[0] - 1))
        stay.skip("hemolysis")
        for earlier, later in pairwise(draws):
            stay.skip(*STEERED, start=self.at(earlier + 1), end=self.at(later - 1))
        for number, minute in enumerate(draws):
            potassium = (5.2, 4.7, 4.2)[number] if number < 3 else 3.7 + self.settled[number] % 6 / 10
            results = self.markers(minute) | {"glucose": self.glucose(minute), "potassium": potassium}
            results |= self.results.get(minute, {})
            # Henderson-Hasselbalch, so that the gas agrees with the chemistry.
            results["pco2"] = round(results["bicarbonate"] / 0.0307 / 10 ** (results["ph"] - 6.1))
            if minute == self.gas_only:
                stay.skip(*STEERED[:8], start=self.at(minute), end=self.at(minute))
                gas = {"glucose_gas": results["glucose"], "potassium_gas": results["potassium"]}
                results = {"ph": results["ph"], "pco2": results["pco2"], **gas}
            for key, value in results.items():
                doubt = self.doubts.get(minute) if key == "bicarbonate" else None
                stay.lab(key, self.at(minute), round(value, 2), doubt=doubt)
        stay.lab("hydroxybutyrate", self.at(draws[0]), round((self.first["anion_gap"] - 11) * 0.35, 1))
        stay.lab("wbc", self.at(draws[0]), 7 + self.peak_glucose / 100)
        for minute in range(30, 47 * 60, 60):
            stay.chart("fingerstick", self.at(minute), min(self.glucose(minute), 600))

    def _write_infusions(self) -> None:
        stay, last = self.stay, self.insulin[-1][1]
        if stay.ed_stay_id:
            stay.give("lactated_ringers", self.at(self.first_draw + 20))
        stay.infuse("ringers", self.at(5), 2000, self.dextrose_start - 5)
        stay.prescribe("insulin_drip", self.at(0), self.at(last + 10), given=False)
        for start, end in self.insulin:
            changes = [minute for minute in (215, self.falls + 10, 700, 1000, 1330) if start < minute < end - 30]
            for first, until in pairwise([start, *changes, end]):
                share = 1 if first < 215 else 0.75 if first < self.falls else 0.3 + first % 3 / 10
                rate, minutes = round(self.rate * share, 1), until - first
                status = "ChangeDose/Rate" if until < end else "Stopped" if end >= self.stop else "Paused"
                amount = round(rate * minutes / 60, 1)
                stay.infuse(
                    "regular_insulin", self.at(first), amount, minutes, rate=(rate, "units/hour"), status=status
                )
        stay.prescribe(self.fluid, self.at(self.dextrose_start - 10), self.at(self.stop + 10), given=False)
        changed = [*range(int(self.dextrose_start), int(self.stop) - 30, 400), self.stop]
        for fluid, first, until in self.bags or [(self.fluid, *span) for span in pairwise(changed)]:
            hourly = 125 + 25 * (first % 3) if self.bags else 150
            stay.infuse(fluid, self.at(first), round((until - first) * hourly / 60, 1), until - first)

    def _write_doses(self) -> None:
        stay, last = self.stay, self.insulin[-1][1]
        stay.skip("insulin_glargine", end=self.at(last + 16 * 60))
        stay.skip("insulin_lispro", end=self.at(self.stop + 120))
        stay.skip("oral_intake", end=self.at(self.stop - 60))
        for minute in (self.panels[1] + 85, self.panels[3] + 90):
            stay.give("potassium_iv", self.at(minute), 40)
        is_given = self.basal_status == "Administered"
        tables = self.basal_tables if is_given else ("emar",)
        stay.give("insulin_glargine", self.at(self.stop - self.overlap), status=self.basal_status, tables=tables)

    def plan(self, **values: Any) -> Plan:
        """Write the chart. A value of `...` marks a finding that does not apply."""
        self._write_labs()
        self._write_infusions()
        self._write_doses()
        planted = {
            "presenting_bicarbonate": self.first["bicarbonate"],
            "resolution_time": self.at(self.resolves) if self.resolves <= self.close else None,
            "insulin_stop": self.at(self.insulin[-1][1]),
            "basal_time": self.at(self.stop - self.overlap),
            "dextrose_start": self.at(self.dextrose_start),
        }
        kept = {name: value for name, value in (planted | values).items() if value is not ...}
        return Plan(self.stay, kept, {"stay_id": self.stay_id})
