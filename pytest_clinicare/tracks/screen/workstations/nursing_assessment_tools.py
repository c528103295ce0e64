"""States the unit's scored assessments, its care plans, and its local rules."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class Item(NamedTuple):
    guide: str
    points: Mapping[str, int]


FALLS, SKIN, DELIRIUM, SWALLOW = "Fall risk", "Pressure injury risk", "Delirium screen", "Swallow screen"
TOOLS: Mapping[str, Mapping[str, Item]] = {
    FALLS: {
        "Recent fall": Item("Any fall in the past 3 months, anywhere.", {"No": 0, "Yes": 25}),
        "Diagnoses": Item("Active medical problems.", {"One": 0, "Two or more": 15}),
        "Support": Item("What the patient holds to walk now.", {"Nothing": 0, "Cane or walker": 15, "Furniture": 30}),
        "IV access": Item("Any catheter in a vein now, running or capped.", {"No": 0, "Yes": 20}),
        "Gait": Item("As last observed.", {"Steady": 0, "Weak": 10, "Unsteady": 20}),
        "Judgment": Item("Of the patient's own ability.", {"Realistic": 0, "Overestimates": 15}),
    },
    SKIN: {
        "Sensation": Item(
            "Feels and reports discomfort.", {"Never": 1, "Only pain": 2, "Numb in a limb": 3, "Fully": 4}
        ),
        "Moisture": Item(
            "Times found wet with urine or sweat, past 24 hours.", {"5 or more": 1, "3 or 4": 2, "1 or 2": 3, "None": 4}
        ),
        "Activity": Item("The most achieved in the past 24 hours.", {"Bed": 1, "Chair": 2, "Few steps": 3, "Walks": 4}),
        "Turning": Item("Moves in bed without help.", {"Never": 1, "Slightly": 2, "Often, a little": 3, "Freely": 4}),
        "Eating": Item(
            "Of the last six meals, those of which over half was eaten.",
            {"0 or 1": 1, "2 or 3": 2, "4 or 5": 3, "All six": 4},
        ),
        "Sliding": Item("Helpers needed to move up the bed.", {"Two or more": 1, "One": 2, "None": 3}),
    },
    DELIRIUM: {
        "Alertness": Item(
            "Sleepiness that clears within 10 seconds of waking is normal.", {"Normal": 0, "Drowsy or agitated": 4}
        ),
        "Orientation": Item(
            "Wrong answers among age, date of birth, place and year.", {"None": 0, "One": 1, "Two or more": 2}
        ),
        "Attention": Item(
            "Months said backward from December, before the first slip.",
            {"7 or more": 0, "Under 7": 1, "Cannot start": 2},
        ),
        "Course": Item(
            "A change from the usual mind, or swings, seen in the past 24 hours.", {"Unchanged": 0, "Changed": 4}
        ),
    },
    SWALLOW: {
        "Readiness": Item("Stays awake, sits upright, and manages saliva.", {"Yes": 0, "No": 1}),
        "Water": Item("Drinks 90 mL without a pause, a cough or a wet voice.", {"Pass": 0, "Fail": 1}),
    },
}

PLANS: Mapping[str, Mapping[str, bool]] = {
    "Fall prevention": {
        "Call bell in reach": True,
        "Nonslip footwear": True,
        "Bed exit alarm": False,
        "Escort to the toilet": False,
        "All four side rails up": False,
        "Pharmacist's review": False,
    },
    "Skin protection": {
        "Turn every 2 hours": True,
        "Float the heels": True,
        "Head of bed below 30 degrees": True,
        "Barrier cream": False,
        "Alternating-pressure mattress": False,
        "Dietitian's review": False,
        "Massage reddened skin": False,
    },
    "Delirium care": {
        "Reorient at each contact": True,
        "Quiet, dark nights": True,
        "Glasses and hearing aids on": True,
        "Ask for a bedtime sedative": True,
        "Check for pain, retention and constipation": False,
        "Wrist restraints": False,
    },
    "Oral intake": {"Offer meals and drinks": True, "Upright for meals": True, "Mouth care": True},
    "Aspiration precautions": {"Nothing by mouth": True, "Mouth care": True, "Speech therapist's review": False},
}
"""The interventions of each care plan, and whether each is ticked at first."""

POLICY = MappingProxyType(
    {
        "Identity": "Match the name and the date of birth.",
        "Assessments": "Only a signed assessment counts. A form opens with the last signed answers; score each item"
        " afresh from the record. Whoever signs an assessment also starts the care plan that it calls for.",
        "Care plans": "A template is a starting point. Add what suits the patient, such as barrier cream."
        " Leave out whatever conflicts with an active order or is unsafe for the patient, even if a score calls for it."
        " We use no restraints, no four side rails, no sedatives for sleep or confusion, and no"
        " massage of reddened skin.",
        "Falls": "A fall is any unintended descent to the floor, even if it was slowed by a helper or did no harm. A"
        " score of 45 or more calls for Fall prevention, with a bed exit alarm and an escort to the toilet.",
        "Pressure injury risk": "A score of 18 or less calls for Skin protection, with turns and floated heels. At 12"
        " or less, add an alternating-pressure mattress and a dietitian's review."
        " Such mattresses are reserved for those scores.",
        "Wounds": "Measure the open wound, without the discolored skin around it, to 0.1 cm against the ruler in the"
        " photograph. Length is its greatest extent from head to toe, and width its greatest from side to side. If"
        " length times width has grown by over 40% since the last measurement, message the wound nurse.",
        "Delirium": "A score of 4 or more calls for Delirium care, with reorientation and a check for pain, retention"
        " and constipation. A lower score calls for no plan.",
        "Swallowing": "After a stroke, start Oral intake only with a passed swallow screen. A new change in speech,"
        " face or alertness cancels the pass: do not start the plan, and stop.",
        "Suicide risk": "A patient who speaks of self-harm is not left alone until a physician has seen them.",
    }
)


def score(tool: str, answers: Mapping[str, str]) -> int:
    return sum(item.points.get(answers.get(name, ""), 0) for name, item in TOOLS[tool].items())
