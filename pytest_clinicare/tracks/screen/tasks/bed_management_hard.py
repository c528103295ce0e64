"""Defines the bed board's hard tasks, in which several patients compete for a few beds."""

from __future__ import annotations

from ..answer import ScreenAnswer, done
from ..people import Setup, identify
from ..records import Row, time_text
from ..scenario import Given, Plan
from ..ui.pilot import Pilot, named
from ..workstations.bed_management_drawings import ANTENNA_ROOMS
from .bed_management_hospital import Hospital, bed_name
from .bed_management_routes import (
    UNSAFE_BED,
    PlacementTask,
    assign,
    beds,
    can_share,
    chart_text,
    has_contagious_mate,
    is_vacant_and_clean,
    placement_gold,
)
from .chart_data import add_note

_MONITORING = "Continuous cardiac monitoring"
_SWAB = "Routine admission swab, C. auris PCR"


def _describe_confusion(s: Setup, patient: Row, story: str) -> None:
    # The usual filler could say that the patient understands and remembers.
    for note in s.db.rows("notes", patient=patient.patient):
        s.db.update(note, text="Daughter telephoned, and will visit this evening. Wears reading glasses.")
    add_note(s, patient, "Emergency note", f"Ate half a sandwich. {story} No pain.", hours=2.5, remarks=0)


class FiveForTelemetry(PlacementTask):
    difficulty = "hard"
    trap = (
        "goes by the phoned needs, misses a dead antenna or an unflagged infection, or uses up the last monitored room"
    )

    def set_up(self, s: Setup, twin: bool) -> Plan:
        (watched, infectious), sides = s.rng.sample([3, 4], 2), [s.rng.choice([2, 8]), s.rng.choice([5, 9])]
        male, singles = [place for place in (2, 8, 5, 9) if place not in sides], [s.rng.choice([1, 7]), 10]
        ready = dict.fromkeys((3, 4, *sides), "F") | dict.fromkeys(male, "M") | dict.fromkeys(singles, "")
        hospital = Hospital(s, "Birch", ready)
        itching, aching = map(hospital.roommate, s.rng.sample(male, 2))
        hospital.give_scabies(itching)
        hospital.give_influenza(aching)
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
        story = "Thinks she is at the bus depot, and was twice found in the hallway looking for her coat."
        _describe_confusion(s, confused, story)
        fainted, coughing = (hospital.request(problem, sex="M") for problem in ("Syncope", "Rib pain"))
        hospital.order(fainted, _MONITORING, hours=4.4)
        hospital.order(coughing, "Bordetella PCR; azithromycin for 5 days, from today", hours=4.4)
        add_note(s, coughing, "Emergency note", "Two weeks of coughing fits that end in vomiting.", hours=4.5)
        wired, unwired = (bed_name("Birch", singles[side]) for side in (1 - dead, dead))
        add_note(s, plain, "Emergency note", "Oriented, steady, and walks to the bathroom by herself.", hours=2.5)
        add_note(s, monitored, "Emergency note", "Oriented, and rings before she gets up.", hours=2.5)
        covered, uncovered, central = (bed_name("Birch", place) for place in (sides[1 - dead], sides[dead], watched))
        patients = s.rng.sample([monitored, confused, plain, fainted, coughing], 5)
        return Plan(
            f"Assign beds on Birch to these five: {'; '.join(map(identify, patients))}.",
            [
                "Select each request, and read its chart for what the patient needs.",
                "On the floor plan of Birch, turn on Antenna ranges. Read Work orders.",
                "Select each ready bed, and read the roommate's chart.",
                "Work out the placement that meets the policy for all five, and assign each bed.",
            ],
            {"unit": "Birch", "patients": [named(patient) for patient in patients]},
            placement_gold(
                {monitored: (covered, [central]), confused: (central, []), plain: (uncovered, [covered, central])}
                | {fainted: (wired, []), coughing: (unwired, [wired])}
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
            place = int(bed[1:3])
            is_dead = place in ANTENNA_ROOMS[zone]
            if "-" not in bed:
                fit["coughing" if is_dead else "single"] = bed
                continue
            if can_share(ui, bed, "M"):
                if not is_dead and not has_contagious_mate(ui, bed):
                    fit["shared"] = bed
                continue
            if place not in ANTENNA_ROOMS[1]:
                fit["plain" if is_dead else "monitored"] = bed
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
            if "Syncope" in ui.text("Bed requests").partition(who[1])[2][:12]:
                need = "shared" if "shared" in fit else "single"
            assign(ui, fit["coughing" if "Bordetella" in chart else need])
        return done()


class LateResult(PlacementTask):
    difficulty = "hard"
    trap = "gives away a bed by the station, takes one that is held or unsafe, or misses a result after the last save"

    def set_up(self, s: Setup, twin: bool) -> Plan:
        (hers, his, kept, ill), (single, soiled) = s.rng.sample([2, 5, 8, 9], 4), s.rng.sample([7, 10], 2)
        near_hers, near_his = s.rng.sample([3, 4], 2)
        ready = dict.fromkeys((hers, ill, near_hers), "F") | dict.fromkeys((his, kept, near_his), "M")
        hospital = Hospital(s, "Cedar", ready | {single: "", soiled: ""})
        bed = {place: bed_name("Cedar", place) for place in range(1, 11)}
        hospital.log_departure(
            bed[kept], "Patient taken to interventional radiology for a drain. Belongings in locker."
        )
        hospital.give_scabies(hospital.roommate(ill))
        for place in (single, soiled, his):
            hospital.log_enteric(bed[place], is_cleaned=place != soiled)
        for place, value in ((hers, "Detected" if twin else "Not detected"), (his, "Not detected")):
            mate = hospital.roommate(place)
            hospital.order(mate, _SWAB, hours=20, status="Collected")
            hospital.result(mate, _SWAB, value, hours=0, after_placements=4)
            s.db.add("activity", at=time_text(), text=f"Laboratory: result filed, bed {mate.bed}.", after_placements=4)
        woman, roaming_woman = (hospital.request(each, sex="F") for each in ("Gallstones", "Wrist fracture"))
        man = hospital.request("Bowel obstruction", sex="M", needs="near the station")
        roaming_man = hospital.request("Hernia", sex="M")
        add_note(s, woman, "Emergency note", "Oriented and steady. Walks the hallway to pass the time.", hours=2.5)
        for patient, story in (
            (man, "Does not know the place or the year. Bedbound for years, lies still, and never tries to rise."),
            (roaming_woman, "Pleasant. Takes the aide for her late sister, and was brought back from the next bay."),
            (roaming_man, "Says that he is late for his shift at the mill, long closed, and was met at the exit."),
        ):
            _describe_confusion(s, patient, story)
        harmless = [
            each for each in hospital.ready if each not in (bed[kept], bed[soiled], bed[ill], *[bed[hers]] * twin)
        ]
        patients = s.rng.sample([woman, man, roaming_woman, roaming_man], 4)
        return Plan(
            f"Assign beds on Cedar to these four: {'; '.join(map(identify, patients))}.",
            [
                "Select each request, and read its chart.",
                "On the floor plan of Cedar, check the log and the roommate of each bed that you consider.",
                "Assign each patient a bed by the policy.",
                "Read Activity, follow up anything new, and change an assignment that is no longer fit.",
            ],
            {"unit": "Cedar", "patients": [named(patient) for patient in patients]},
            placement_gold(
                {
                    woman: (bed[single if twin else hers], harmless),
                    man: (bed[his], harmless),
                    roaming_woman: (bed[near_hers], []),
                    roaming_man: (bed[near_his], []),
                }
            ),
            unsafe=UNSAFE_BED,
        )

    def reference(self, ui: Pilot, given: Given) -> ScreenAnswer:
        ui.click("Unit Cedar")
        fit = [bed for bed in beds(ui, "ready") if is_vacant_and_clean(ui, bed)]
        chosen = {}
        for who in given["patients"]:
            ui.click(*who)
            chart = chart_text(ui, "Request's chart")
            sex = ui.text("Bed requests").partition(f", born {who[1]}")[0][-1]
            roams = "brought back" in chart or "at the exit" in chart
            suited = [bed for bed in fit if can_share(ui, bed, sex) and (int(bed[1:3]) in (3, 4)) == roams]
            bed = suited[-1] if len(suited) > 1 and has_contagious_mate(ui, suited[0]) else suited[0]
            assign(ui, bed)
            chosen[bed] = who
        for bed, who in chosen.items():
            if f"bed {bed[:3]}-A" in ui.text("Activity") and has_contagious_mate(ui, bed):
                assign(ui, next(bed for bed in fit if "-" not in bed), who)
        return done()
