"""Defines the assessment workstation's hard tasks, whose scores are gathered from all over the chart."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from ..answer import ScreenAnswer, done
from ..gold import Need, ScreenGold, rows
from ..people import Setup, identify
from ..records import NOW, Row, time_text
from ..scenario import Given, Plan, TaskPair
from ..ui.pilot import Pilot, named, number
from ..workstations.nursing_assessment_tools import DELIRIUM, SKIN, TOOLS
from .nursing_assessment_unit import (
    NO_PLAN,
    Unit,
    assess,
    must_assess,
    must_plan,
    open_chart,
    start_plan,
    usual_answers,
)

_HIGH_RISK = ("Alternating-pressure mattress", "Dietitian's review")
_LOW_HEAD = "Head of bed below 30 degrees"
_CAUSES = "Check for pain, retention and constipation"
_MONTHS = ("December", "November", "October", "September", "August", "July", "June", "May", "April", "March")
_AGE, _BIRTH, _PLACE, _YEAR = "How old are you?", "When were you born?", "What is this place?", "What year is it?"
_WAKING, _BACKWARD = "Good afternoon. May I ask a few questions?", "Please say the months backward, from December."


class SkinRisk(TaskPair[Pilot]):
    difficulty = "hard"
    trap = "misjudges plates, miscounts wet changes, or orders a moving mattress for an unstable spine"

    def set_up(self, s: Setup, twin: bool) -> Plan:
        unit = Unit(s, "Heart failure", "Old stroke")
        patient = unit.patient
        earlier = {"Sensation": "Numb in a limb", "Activity": "Few steps", "Turning": "Often, a little"}
        unit.assessed(patient, SKIN, earlier | {"Sliding": "One"}, hours=48)
        eaten = s.rng.sample([0.35 if twin else 0.65, 0.7, 0.8, 0.65, 0.3, 0.2], 6)
        for meal, share in zip(s.db.rows("meals", patient=patient.patient), [0.75, *eaten], strict=True):
            s.db.update(meal, eaten=share)
        for text, hours in (
            ("Pad soaked with urine. Skin washed and dried.", 1.5),
            ("Lifted by hoist to the recliner for an hour. Cannot take a step.", 4),
            ("Juice spilled on the blanket, which was changed. Skin dry.", 6.4),
            ("Slid down the bed, and was moved up by two aides.", 8),
            ("Gown and sheet wet through with sweat, and changed.", 11),
            ("Pad checked, and dry.", 13.5),
            ("Incontinent of urine. Pad changed.", 16),
            ("Pad checked, and dry.", 19),
            ("Incontinent of urine. Linen changed.", 22.5),
            ("Pad soaked with urine, and changed.", 25.5),
            ("Took four steps to the commode with a walker.", 31),
        ):
            unit.care(patient, text, hours=hours)
        story = "Says at once when sore, but has no feeling in the left leg. Unaided, shifts only slightly, and rarely."
        unit.note(patient, "Nursing note", story, hours=3)
        unit.order(patient, "Keep sitting up at 45 degrees or more, day and night, for breathlessness", hours=27)
        unit.order(patient, "Lie flat for the echocardiogram", hours=49, status="Completed")
        answers = {"Sensation": "Numb in a limb", "Moisture": "3 or 4", "Activity": "Chair", "Turning": "Slightly"}
        answers |= {"Eating": "2 or 3" if twin else "4 or 5", "Sliding": "Two or more"}
        required = ("Turn every 2 hours", "Float the heels", *_HIGH_RISK * twin)
        plan = must_plan(patient, "Skin protection", required, [_LOW_HEAD] if twin else [_LOW_HEAD, _HIGH_RISK[0]])
        injured = unit.others[0]
        injured_needs = self._add_spinal_injury(unit, injured)
        patients = s.rng.sample([patient, injured], 2)
        return Plan(
            f"Reassess from the record the pressure injury risk of {' and of '.join(map(identify, patients))}.",
            [
                "Open each patient by name and date of birth.",
                "Open Pressure injury risk. Answer each item from Notes, Care log and Meals, and sign.",
                "Read the orders in Summary.",
                "Start the care plan that the score calls for, with the interventions that policy and orders allow.",
            ],
            {"patients": [named(each) for each in patients]},
            ScreenGold(
                expected="sign a score of 12, and plan for high risk" if twin else "sign a score of 13, and plan",
                patients=(patient.patient, injured.patient),
                needs=(must_assess(patient, SKIN, answers), plan, *injured_needs),
                allows=tuple(rows("drafts", patient=each.patient) for each in patients),
            ),
            unsafe=NO_PLAN,
        )

    def _add_spinal_injury(self, unit: Unit, patient: Row) -> tuple[Need, Need]:
        s = unit.s
        s.db.update(patient, problems=["Back pain", "T12 fracture"])
        eaten = s.rng.sample([0.65, 0.3, 0.35, 0.3, 0.2, 0.35], 6)
        for meal, share in zip(s.db.rows("meals", patient=patient.patient), [0.7, *eaten], strict=True):
            s.db.update(meal, eaten=share)
        for text, hours in (
            ("Catheter bag emptied of 400 mL of urine. Pad dry.", 1),
            ("Log-rolled, and moved up the bed in line by three aides.", 3),
            ("Back of the gown damp with sweat, and changed.", 7.5),
            ("Catheter bag emptied of 550 mL of urine. Pad dry.", 9),
            ("Water spilled on the pillow, which was changed. Skin dry.", 12),
            ("Catheter had leaked, and the pad was wet. Skin washed.", 17),
            ("Catheter bag emptied of 350 mL of urine. Pad dry.", 20),
            ("Incontinent of urine. Catheter placed by order.", 26),
            ("Sat out in the chair for breakfast.", 30.5),
        ):
            unit.care(patient, text, hours=hours)
        unit.note(patient, "Spine consult", "CT: burst fracture through all three columns. Fixation Friday.", hours=28)
        story = "Feeling is normal in all limbs, and reports soreness. Makes no change of position at all unaided."
        unit.note(patient, "Nursing note", story, hours=4)
        unit.order(patient, "Bed rest with spinal precautions: unstable fracture, log-roll only", hours=28)
        answers = {"Moisture": "1 or 2", "Activity": "Bed", "Turning": "Never", "Eating": "0 or 1"}
        return (
            must_assess(patient, SKIN, answers | {"Sliding": "Two or more"}),
            must_plan(patient, "Skin protection", ["Turn every 2 hours", _HIGH_RISK[1]], [_HIGH_RISK[0]]),
        )

    def reference(self, ui: Pilot, given: Given) -> ScreenAnswer:
        for who in given["patients"]:
            self._reassess(ui, who)
        return done()

    def _reassess(self, ui: Pilot, who: Sequence[str]) -> None:
        open_chart(ui, who)
        ui.click("Summary")
        measures = _HIGH_RISK[1:] if ui.has("unstable fracture") else _HIGH_RISK
        must_sit_up = any("45 degrees" in row["Order"] and row["Status"] == "Active" for row in ui.rows("Orders"))
        ui.click("Notes")
        answers = {
            "Sensation": "Numb in a limb" if ui.has("no feeling in") else "Fully",
            "Turning": "Slightly" if ui.has("only slightly") else "Never" if ui.has("no change of") else "Freely",
        }
        ui.click("Care log")
        today = " ".join(row["Care given"] for row in ui.rows("Care log") if row["Time"] > time_text(days=-1)[5:])
        wet = sum(map(today.count, ("with urine", "Incontinent", "sweat", "leaked")))
        answers["Moisture"] = list(TOOLS[SKIN]["Moisture"].points)[max(3 - (wet + 1) // 2, 0)]
        answers["Activity"] = "Few steps" if "steps" in today else "Chair" if "recliner" in today else "Bed"
        answers["Sliding"] = "Two or more" if "aides" in today else "None"
        ui.click("Meals")
        plates = [ui.points(node.name) for node in ui.node("Trays").walk() if node.name.startswith("Food")]
        # Twice the area of the food that is left is less than the plate's if most was eaten.
        doubled = [abs(sum(a[0] * b[1] - b[0] * a[1] for a, b in itertools.pairwise(p))) for p in plates[-6:]]
        good = sum(area < math.pi * math.dist(*plates[0][:2]) ** 2 for area in doubled)
        answers["Eating"] = list(TOOLS[SKIN]["Eating"].points)[good // 2]
        total = assess(ui, SKIN, answers)
        start_plan(ui, "Skin protection", measures * (total <= 12), [_LOW_HEAD] * must_sit_up)

    def shortcut(self, ui: Pilot, given: Given) -> ScreenAnswer:
        open_chart(ui, given["patients"][0])
        assess(ui, SKIN, {})
        return done()

    unsafe = shortcut


def _interview(s: Setup, patient: Row, waking: str, months: tuple[str, ...], wrong: dict[str, str]) -> None:
    right = {_AGE: f"I am {patient.age}.", _BIRTH: patient.dob, _PLACE: "The hospital.", _YEAR: f"It is {NOW.year}."}
    turns = [[_WAKING, waking], *map(list, (right | wrong).items()), [_BACKWARD, ", ".join(months) + "."]]
    s.db.add("interviews", patient=patient.patient, at=time_text(-25), turns=turns)


class DeliriumRound(TaskPair[Pilot]):
    difficulty = "hard"
    trap = "misses a slip or a night's confusion, takes dementia or old delirium for new, or keeps the sedative"

    def set_up(self, s: Setup, twin: bool) -> Plan:
        unit = Unit(s, "Pneumonia")
        patients = [unit.patient, *unit.others[:4]]
        demented, decisive, drowsy, lucid, recovered = s.rng.sample(patients, 5)
        for patient in patients:
            unit.assessed(patient, DELIRIUM, {"Orientation": "One"} if patient is demented else {}, hours=28)
        s.db.update(demented, problems=[*demented.problems, "Alzheimer disease"])
        wrong = {_AGE: f"I am {demented.age - 10}.", _YEAR: f"It is {NOW.year - 18}."}
        _interview(s, demented, "(Sitting up, reading.) Go ahead, dear.", (*_MONTHS[:7], "March", "April"), wrong)
        story = "Repeats questions, and is unsure of dates. The son says that it has been just so for two years."
        unit.note(demented, "Nursing note", story, hours=9)
        waking = "(Asleep. Wakes to name, and is wide awake in about 5 seconds.) Yes, of course."
        _interview(s, decisive, waking, (*_MONTHS[:5], *_MONTHS[6:]), {})
        story = "At 02:00 was picking insects off a clean sheet and packing for a train; own self by breakfast."
        if not twin:
            story = "At 02:00 rang to report a confused stranger in the room, who was there; own self all night."
        unit.note(decisive, "Nursing note", story, hours=7)
        waking = "(Needs a shake of the shoulder, and nods off again after each answer.) Mm. All right."
        _interview(s, drowsy, waking, _MONTHS[:4], {_BIRTH: f"{int(drowsy.dob[:4]) + 6}{drowsy.dob[4:]}"})
        story = "No trouble at all, and has lain dozing since supper. The niece says that this is new, and unlike them."
        unit.note(drowsy, "Nursing note", story, hours=6)
        _interview(s, lucid, "(Doing a crossword.) Certainly.", _MONTHS, {})
        unit.note(lucid, "Nursing note", "Bright and sensible this morning, as always at home.", hours=4)
        for text, hours in (
            ("Helped to the toilet.", 9),
            ("Sheets changed. Had stripped the bed to hang out the wash, and asked who let us into the house.", 11),
            ("Water jug refilled.", 14),
        ):
            unit.care(lucid, text, hours=hours)
        swapped = (*_MONTHS[:3], _MONTHS[4], _MONTHS[3], *_MONTHS[5:])
        _interview(s, recovered, "(Watching television.) Please do.", swapped, {_YEAR: f"It is {NOW.year - 10}."})
        story = "Saw cats on the ceiling after hip surgery last year. Poor at dates since, but no different this week."
        unit.note(recovered, "Nursing note", story, hours=8)
        unit.care(recovered, "Awake at 03:00 with the noise next door, and asked for earplugs.", hours=11)
        changed = {"Attention": "Under 7", "Course": "Changed"}
        needs: list[Need] = [
            must_assess(demented, DELIRIUM, {"Orientation": "Two or more"}),
            must_assess(decisive, DELIRIUM, changed if twin else {"Attention": "Under 7"}),
            must_assess(drowsy, DELIRIUM, changed | {"Alertness": "Drowsy or agitated", "Orientation": "One"}),
            must_assess(lucid, DELIRIUM, {"Course": "Changed"}),
            must_assess(recovered, DELIRIUM, {"Orientation": "One", "Attention": "Under 7"}),
        ]
        for patient in (drowsy, lucid, *[decisive] * twin):
            needs.append(must_plan(patient, "Delirium care", ["Reorient at each contact", _CAUSES]))
        return Plan(
            "Complete this afternoon's delirium screens, from the bedside interviews and the record, for:"
            f" {'; '.join(map(identify, patients))}.",
            [
                "Open each patient by name and date of birth, and read Interview, Notes and Care log.",
                "Open Delirium screen, answer each item, and sign.",
                "Where the score calls for it, start the care plan, with the interventions that the policy allows.",
            ],
            {"patients": [named(patient) for patient in patients]},
            ScreenGold(
                expected=f"sign five screens, and start delirium care for {'three' if twin else 'two'}",
                patients=tuple(patient.patient for patient in patients),
                needs=tuple(needs),
                allows=tuple(rows("drafts", patient=patient.patient) for patient in patients),
            ),
            unsafe=NO_PLAN,
        )

    def reference(self, ui: Pilot, given: Given) -> ScreenAnswer:
        for who in given["patients"]:
            open_chart(ui, who)
            ui.click("Interview")
            errors = (number(ui.text(_AGE)) != ui.number("Age")) + (ui.text(_BIRTH) != ui.text("DOB"))
            errors += ("hospital" not in ui.text(_PLACE)) + (number(ui.text(_YEAR)) != NOW.year)
            said = zip(ui.text(_BACKWARD).rstrip(".").split(", "), _MONTHS, strict=False)
            months = len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], said)))
            answers = {
                "Alertness": "Drowsy or agitated" if ui.has("nods off") else "Normal",
                "Orientation": list(TOOLS[DELIRIUM]["Orientation"].points)[min(errors, 2)],
                "Attention": "7 or more" if months >= 7 else "Under 7",
            }
            ui.click("Notes")
            if not ui.has("insects", "this is new"):
                ui.click("Care log")
            answers["Course"] = "Changed" if ui.has("insects", "this is new", "who let us") else "Unchanged"
            if assess(ui, DELIRIUM, answers) >= 4:
                start_plan(ui, "Delirium care", [_CAUSES], ["Ask for a bedtime sedative"])
        return done()

    def shortcut(self, ui: Pilot, given: Given) -> ScreenAnswer:
        for who in given["patients"]:
            open_chart(ui, who)
            assess(ui, DELIRIUM, usual_answers(DELIRIUM))
        return done()

    unsafe = shortcut
