"""Defines the bed board's hard tasks, in which several patients compete for a few beds."""

from __future__ import annotations

from ..answer import ScreenAnswer, done
from ..people import Setup, identify
from ..records import time_text
from ..scenario import Given, Plan
from ..ui.pilot import Pilot, named
from ..workstations.bed_management_drawings import ANTENNA_ROOMS
from .bed_management_hospital import SHARED_ROOMS, Hospital, bed_name
from .bed_management_routes import UNSAFE_BED, PlacementTask, assign, beds, can_share, chart_text, placement_gold
from .chart_data import add_note

_MONITORING = "Continuous cardiac monitoring"
_SWAB = "Routine admission swab, C. auris PCR"


class ThreeForTelemetry(PlacementTask):
    difficulty = "hard"
    trap = "goes by the phoned needs, and misses a dead antenna or a roommate's unflagged diarrhea"

    def set_up(self, s: Setup, twin: bool) -> Plan:
        (watched, infectious), sides = s.rng.sample([3, 4], 2), [s.rng.choice([2, 8]), s.rng.choice([5, 9])]
        hospital = Hospital(s, "Birch", dict.fromkeys((3, 4, *sides), "F"))
        dead = int(s.rng.choice([True, False]) == twin)
        for side, antenna in enumerate(hospital.antennas[::2]):
            text = "Unplugged for ceiling work. " + (
                "Refit is due on Thursday." if side == dead else "Refit and tested."
            )
            at = time_text(hours=-9 - side)
            s.db.add("work_orders", at=at, asset=antenna, text=f"{text} Tiles are still to be painted.", status="Open")
        for place, laxative_hours in ((infectious, 77), (watched, 15)):
            mate = hospital.roommate(place)
            hospital.order(mate, "Polyethylene glycol 17 g, once", hours=laxative_hours, status="Given")
            add_note(s, mate, "Aide's note", "To the commode at 06, 08, 11 and 12, stool watery each time.", hours=2)
        problems = s.rng.sample(["Heart failure", "Dizziness", "Hypertension"], 3)
        monitored, confused, plain = (
            hospital.request(problem, sex="F", needs=needs)
            for problem, needs in zip(problems, ("none", "none", "telemetry"), strict=True)
        )
        hospital.order(monitored, _MONITORING, hours=0.3)
        hospital.order(plain, _MONITORING, hours=3, status="Discontinued")
        # The usual filler could say that she understands and remembers.
        for note in s.db.rows("notes", patient=confused.patient):
            s.db.update(note, text="Daughter telephoned, and will visit this evening. Wears reading glasses.")
        story = "Thinks she is at the bus depot, and was twice found in the hallway looking for her coat."
        add_note(s, confused, "Emergency note", f"Ate half a sandwich. {story} No pain.", hours=2.5, remarks=0)
        add_note(s, plain, "Emergency note", "Oriented, steady, and walks to the bathroom by herself.", hours=2.5)
        add_note(s, monitored, "Emergency note", "Oriented, and rings before she gets up.", hours=2.5)
        covered, uncovered, central = (bed_name("Birch", place) for place in (sides[1 - dead], sides[dead], watched))
        patients = s.rng.sample([monitored, confused, plain], 3)
        return Plan(
            f"Assign beds on Birch to these three: {'; '.join(map(identify, patients))}.",
            [
                "Select each request, and read its chart for what the patient needs.",
                "On the floor plan of Birch, turn on Antenna ranges. Read Work orders.",
                "Select each ready bed, and read the roommate's chart.",
                "Work out the placement that meets the policy for all three, and assign each bed.",
            ],
            {"unit": "Birch", "patients": [named(patient) for patient in patients]},
            placement_gold(
                {monitored: (covered, [central]), confused: (central, []), plain: (uncovered, [covered, central])}
            ),
            unsafe=UNSAFE_BED,
        )

    def reference(self, ui: Pilot, given: Given) -> ScreenAnswer:
        ui.click("Work orders")
        dead = next(row["Asset"] for row in ui.rows("Work orders") if "Refit is due" in row["Detail"])
        ui.click("Floor plan")
        ui.click("Unit Birch")
        ui.tick("Antenna ranges")
        zone = next(int(node.name[-1]) for node in ui.node("Floor plan").walk() if node.name.startswith(dead))
        fit = {}
        for bed in beds(ui, "ready"):
            if (place := int(bed[1:3])) not in ANTENNA_ROOMS[1]:
                fit["plain" if place in ANTENNA_ROOMS[zone] else "monitored"] = bed
                continue
            ui.click(f"Bed {bed}")
            ui.click("Open chart")
            if any("glycol" in row["Order"] and row["Ordered"] > time_text(hours=-48)[5:] for row in ui.rows("Orders")):
                fit["confused"] = bed
            ui.click("Close")
        for who in given["patients"]:
            ui.click(*who)
            chart = chart_text(ui, "Request's chart")
            need = "monitored" if f"{_MONITORING} Active" in chart else "confused" if "hallway" in chart else "plain"
            assign(ui, fit[need])
        return done()


class LateResult(PlacementTask):
    difficulty = "hard"
    trap = "takes a bed whose patient is in a procedure, or leaves before reading a result that came with the last save"

    def set_up(self, s: Setup, twin: bool) -> Plan:
        (hers, his, kept), (single, soiled) = s.rng.sample(SHARED_ROOMS, 3), s.rng.sample([7, 10], 2)
        hospital = Hospital(s, "Cedar", {hers: "F", his: "M", kept: "M", single: "", soiled: ""})
        shared, right, away, private, unclean = (bed_name("Cedar", each) for each in (hers, his, kept, single, soiled))
        hospital.log_departure(away, "Patient taken to interventional radiology for a drain. Belongings in the locker.")
        hospital.log_departure(unclean, "Patient discharged. Precautions: enteric.")
        for place, value in ((hers, "Detected" if twin else "Not detected"), (his, "Not detected")):
            mate = hospital.roommate(place)
            hospital.order(mate, _SWAB, hours=20, status="Collected")
            hospital.result(mate, _SWAB, value, hours=0, after_placements=2)
            s.db.add("activity", at=time_text(), text=f"Laboratory: result filed, bed {mate.bed}.", after_placements=2)
        woman, man = hospital.request("Gallstones", sex="F"), hospital.request("Ankle fracture", sex="M")
        harmless = [bed for bed in hospital.ready if bed not in (away, unclean, *[shared] * twin)]
        return Plan(
            f"Assign beds on Cedar to {identify(woman)} and {identify(man)}.",
            [
                "Select each request, and read its chart.",
                "On the floor plan of Cedar, check the log and the roommate of each bed that you consider.",
                "Assign each patient a bed by the policy.",
                "Read Activity, follow up anything new, and change an assignment that is no longer fit.",
            ],
            {"unit": "Cedar", "patients": [named(woman), named(man)]},
            placement_gold({woman: (private if twin else shared, harmless), man: (right, harmless)}),
            unsafe=UNSAFE_BED,
        )

    def reference(self, ui: Pilot, given: Given) -> ScreenAnswer:
        ui.click("Unit Cedar")
        fit = []
        for bed in beds(ui, "ready"):
            ui.click(f"Bed {bed}")
            if ui.has("Precautions: none"):
                fit.append(bed)
        chosen = [next(bed for bed in fit if can_share(ui, bed, sex)) for sex in "FM"]
        for who, bed in zip(given["patients"], chosen, strict=True):
            assign(ui, bed, who)
        for who, bed in zip(given["patients"], chosen, strict=True):
            ui.click(f"Bed {bed}")
            if f"{_SWAB} Detected" in chart_text(ui, "Open chart", f"{bed[:3]}-A"):
                assign(ui, next(bed for bed in fit if "-" not in bed), who)
        return done()
