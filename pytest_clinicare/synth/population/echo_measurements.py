"""Makes the structured measurements of one echocardiogram, in the many forms in which a laboratory enters them."""

from __future__ import annotations

from datetime import datetime
from random import Random
from typing import Literal, NamedTuple

from .person import Person, State

TestType = Literal["tte", "tee", "stress"]

DESCRIPTIONS = {
    "lvef": "Left ventricle - Visual ejection fraction, lower end if a range",
    "lvef_upper": "Left ventricle - Visual ejection fraction, upper end of range",
    "biplane_lvef": "Left ventricle - Biplane ejection fraction (method of discs)",
    "lvef_3d": "Left ventricle - 3D ejection fraction",
    "rest_lvef": "Left ventricle - Visual ejection fraction before stress",
    "stress_lvef": "Left ventricle - Visual ejection fraction at peak stress",
    "lvedd": "Left ventricle - End-diastolic diameter",
    "lvesd": "Left ventricle - End-systolic diameter",
    "septal_thickness": "Left ventricle - Septal wall thickness",
    "inf_lat_thickness": "Left ventricle - Inferolateral wall thickness",
    "lvot_diam": "Left ventricle - Outflow tract diameter",
    "la_dimen": "Left atrium - Anteroposterior dimension",
    "la_vol": "Left atrium - Volume",
    "tapse": "Right ventricle - Tricuspid annular plane systolic excursion",
    "av_pk_vel": "Aortic valve - Peak velocity",
    "av_mean_grad": "Aortic valve - Mean gradient",
    "aortic_stenosis": "Aortic valve - Stenosis",
    "aortic_regurg": "Aortic valve - Regurgitation",
    "mitral_regurg": "Mitral valve - Regurgitation",
    "mv_peak_e": "Mitral valve - Peak E velocity",
    "tricuspid_regurg": "Tricuspid valve - Regurgitation",
    "tr_velocity": "Tricuspid valve - Peak regurgitant velocity",
    "tr_mmhg": "Tricuspid valve - Peak regurgitant gradient",
    "technical_quality": "Study - Image quality",
}
# Each step is half a grade: none, trace, mild, mild to moderate, moderate, moderate to severe, severe.
REGURGITATION_WORDS = (
    ("None",),
    ("Trace", "Trivial", "Physiologic"),
    ("Mild (1+)", "Mild"),
    ("Mild-moderate (1-2+)", "Mild to moderate"),
    ("Moderate (2+)", "Moderate"),
    ("Mod-severe (3+)", "Moderate to severe"),
    ("Severe (4+)", "Severe"),
)
UNGRADED_WORDS = ("Not well seen", "Present, cannot be graded", "")
SMALLER_UNITS = {"cm": ("mm", 10), "m/s": ("cm/s", 100)}
TRANSTHORACIC_ONLY = ("lvesd", "inf_lat_thickness", "la_dimen", "la_vol", "tapse", "mv_peak_e")


class Entry(NamedTuple):
    measurement: str
    result: str
    unit: str


def make_entries(person: Person, at: datetime, state: State, test_type: TestType, random: Random) -> list[Entry]:
    """Return the rows of one study."""
    numbers = _true_numbers(person, at, state, random)
    uses_smaller_units = random.random() < 0.06
    entries = _ejection_fraction_entries(state.ejection_fraction, test_type, random)
    for name, (value, unit) in numbers.items():
        if test_type == "tte" or name not in TRANSTHORACIC_ONLY:
            entries += _number_entries(name, value, unit, uses_smaller_units or random.random() < 0.005, random)
    entries += _valve_entries(person, state, numbers["av_pk_vel"][0], random)
    entries.append(Entry("technical_quality", random.choice(("Good", "Adequate", "Adequate", "Suboptimal")), ""))
    if random.random() < 0.03:
        entries += [entry._replace(result="") for entry in entries if entry.result and random.random() < 0.5]
    random.shuffle(entries)
    return entries


def _ejection_fraction_entries(true: float, test_type: TestType, random: Random) -> list[Entry]:
    def measured(error: float, shift: float = 0) -> int:
        return round(min(max(random.gauss(true + shift, error), 10), 85))

    def by_eye(shift: float = 0) -> int:
        return 5 * round(measured(2.5, shift) / 5)

    if test_type == "stress":
        results = {"rest_lvef": str(by_eye()), "stress_lvef": str(by_eye(shift=random.uniform(6, 16)))}
    elif random.random() < 0.05:
        results = random.choice(({}, {"lvef": ""}, {"lvef": "Not assessed"}, {"lvef": "", "biplane_lvef": "0"}))
    else:
        results = _visual_estimate(by_eye(shift=-4 if test_type == "tee" else 0), random)
        if test_type == "tte":
            draw = random.random()
            if draw < 0.45:
                results["biplane_lvef"] = str(measured(2.5)) if draw < 0.3 else "0" if draw < 0.32 else ""
            if random.random() < 0.09:
                results["lvef_3d"] = str(measured(2))
            if draw < 0.06:
                results.pop("lvef_upper", None)
                results["lvef"] = ""
    return [Entry(name, result, "%") for name, result in results.items()]


def _visual_estimate(value: int, random: Random) -> dict[str, str]:
    draw = random.random()
    lower = max(value - random.choice((0, 5)), 10)
    if draw < 0.3:
        return {"lvef": str(lower), "lvef_upper": str(lower + random.choice((5, 5, 5, 10)))}
    if draw < 0.34:
        return {"lvef": f"{lower}-{lower + 5}"}
    if draw < 0.36:
        return {"lvef": f"{value}%"}
    if draw < 0.38:
        return {"lvef": "Normal" if value >= 50 else "Not assessed"}
    if draw < 0.52 and value >= 60:
        return {"lvef": random.choice((">55", ">55", ">=55", "> 55"))}
    return {"lvef": str(value), "lvef_upper": ""} if draw < 0.75 else {"lvef": str(value)}


def _true_numbers(person: Person, at: datetime, state: State, random: Random) -> dict[str, tuple[float, str]]:
    weakness = max(55 - state.ejection_fraction, 0) / 30
    atrium = 3.6 + 0.6 * weakness + 0.7 * person.has("atrial_fibrillation", at) + 0.15 * person.frailty
    atrium += 0.3 * person.has("heart_failure", at) + random.gauss(0, 0.25)
    aortic = max(random.gauss(1.35, 0.2), 0.8)
    if person.has("aortic_stenosis", at):
        years = (at - person.onsets["aortic_stenosis"]).days / 365
        aortic = min(2.4 + 0.22 * years, 4.8) + random.gauss(0, 0.15)
    tricuspid = 2.3 + 0.35 * weakness + 0.6 * state.edema + 0.3 * person.has("copd", at) + random.gauss(0, 0.2)
    diameter = state.lv_diameter_cm + random.gauss(0, 0.12)
    return {
        "lvedd": (diameter, "cm"),
        "lvesd": (diameter * (1 - state.ejection_fraction / 100) ** 0.42, "cm"),
        "septal_thickness": (state.wall_thickness_cm + random.gauss(0.03, 0.06), "cm"),
        "inf_lat_thickness": (state.wall_thickness_cm + random.gauss(-0.03, 0.06), "cm"),
        "lvot_diam": (person.height_cm / 82 + random.gauss(0, 0.08), "cm"),
        "la_dimen": (atrium, "cm"),
        "la_vol": (3.6 * atrium**2 * random.uniform(0.88, 1.12), "mL"),
        "tapse": (max(random.gauss(2.2 - 0.5 * weakness, 0.25), 0.8), "cm"),
        "av_pk_vel": (aortic, "m/s"),
        "av_mean_grad": (2.4 * aortic**2, "mmHg"),
        "mv_peak_e": (max(random.gauss(0.8 + 0.4 * state.edema, 0.12), 0.4), "m/s"),
        "tr_velocity": (tricuspid, "m/s"),
        "tr_mmhg": (4 * tricuspid**2, "mmHg"),
    }


def _number_entries(name: str, value: float, unit: str, is_smaller_unit: bool, random: Random) -> list[Entry]:
    draw = random.random()
    if draw < (0.25 if name.startswith("tr_") else 0.08):
        return [Entry(name, "", unit)] if random.random() < 0.5 else []
    if draw > 0.985:
        return [Entry(name, random.choice(("0", "Not measured")), unit)]
    if name == "tr_mmhg" and draw > 0.95:
        lower = 5 * int(value / 5)
        return [Entry(name, f"{lower}-{lower + 5}", unit)]
    digits = 1 if unit in SMALLER_UNITS else 0
    if digits and is_smaller_unit:
        (unit, factor), digits = SMALLER_UNITS[unit], 0
        value *= factor
    beats = (0.95, 1.05) if random.random() < 0.012 else (1,)
    return [Entry(name, f"{value * beat:.{digits}f}", unit) for beat in beats]


def _valve_entries(person: Person, state: State, aortic_velocity: float, random: Random) -> list[Entry]:
    weakness = max(55 - state.ejection_fraction, 0) / 30
    # A valve keeps its own tendency to leak from one study to the next.
    tendency = Random(person.subject_id)
    steps = {
        "mitral_regurg": 1.2 + 2 * weakness + state.edema,
        "tricuspid_regurg": 1.2 + 1.2 * weakness + state.edema + 0.8 * (state.rhythm == "fibrillation"),
        "aortic_regurg": 0.1 + (aortic_velocity > 2.5),
    }
    results = {}
    for name, step in steps.items():
        step += tendency.expovariate(0.9) - 0.9 + random.gauss(0, 0.5)
        results[name] = random.choice(REGURGITATION_WORDS[min(max(round(step), 0), 6)])
    stenosis = sum(round(aortic_velocity, 1) >= limit for limit in (2.2, 3, 4))
    results["aortic_stenosis"] = ("None", "Mild", "Moderate", "Severe")[stenosis]
    return [
        Entry(name, random.choice(UNGRADED_WORDS) if random.random() < 0.06 else result, "")
        for name, result in results.items()
    ]
