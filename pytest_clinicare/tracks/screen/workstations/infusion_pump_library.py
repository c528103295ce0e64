"""Holds the infusion pump's drug library: each drug's unit, concentrations and limits, by care area."""

from __future__ import annotations

import re
from typing import NamedTuple

ICU = "Adult ICU"


class Drug(NamedTuple):
    unit: str
    strengths: tuple[str, ...]
    soft: float
    hard: float


DRUGS = {
    "Amiodarone": Drug("mg/min", ("360 mg/200 mL", "450 mg/250 mL", "900 mg/250 mL"), 1, 2),
    "Dexmedetomidine": Drug("mcg/kg/h", ("400 mcg/100 mL", "800 mcg/100 mL"), 1, 1.5),
    "Diltiazem": Drug("mg/h", ("125 mg/125 mL",), 15, 20),
    "DOBUTamine": Drug("mcg/kg/min", ("250 mg/250 mL", "500 mg/250 mL"), 20, 40),
    "DOPamine": Drug("mcg/kg/min", ("400 mg/250 mL", "800 mg/250 mL"), 20, 50),
    "Fentanyl": Drug("mcg/h", ("1,000 mcg/100 mL", "2,500 mcg/50 mL"), 200, 400),
    "Furosemide": Drug("mg/h", ("100 mg/100 mL",), 20, 40),
    "Heparin": Drug("units/kg/h", ("25,000 units/250 mL", "25,000 units/500 mL", "12,500 units/250 mL"), 25, 35),
    "Insulin": Drug("units/h", ("100 units/100 mL",), 15, 30),
    "Magnesium sulfate": Drug("g/h", ("2 g/50 mL", "4 g/100 mL", "4 g/50 mL"), 2, 4),
    "Norepinephrine": Drug("mcg/kg/min", ("4 mg/250 mL", "8 mg/250 mL", "16 mg/250 mL"), 0.5, 3),
    "Potassium chloride": Drug("mEq/h", ("10 mEq/100 mL", "20 mEq/100 mL", "40 mEq/100 mL"), 10, 20),
    "Propofol": Drug("mcg/kg/min", ("1,000 mg/100 mL",), 50, 80),
}
LIBRARY = {
    ICU: DRUGS,
    "Anesthesia": {name: drug._replace(soft=3 * drug.soft, hard=4 * drug.hard) for name, drug in DRUGS.items()},
    "Med-Surg": {
        name: DRUGS[name]._replace(hard=DRUGS[name].soft)
        for name in ("Diltiazem", "Furosemide", "Heparin", "Magnesium sulfate", "Potassium chloride")
    },
}


def contents(strength: str) -> tuple[float, str, float]:
    """Return the amount in a bag, its unit, and the bag's volume in mL."""
    amount, unit, volume, _ = re.split("[ /]", strength.replace(",", ""))
    return float(amount), unit, float(volume)


def flow_rate(drug: str, strength: str, dose: float, weight: float) -> float:
    """Return the rate in mL/h that gives a dose in the drug's unit."""
    amount, amount_unit, volume = contents(strength)
    unit = DRUGS[drug].unit
    hourly = dose * (weight if "/kg" in unit else 1) * (60 if "/min" in unit else 1)
    return hourly * volume / amount / (1000 if (amount_unit, unit[:3]) == ("mg", "mcg") else 1)
