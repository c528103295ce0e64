"""Fills the endoscopy suite with cases, scopes and images that decide no task."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from ..people import Setup
from ..records import Row, time_text
from .chart_data import add_note

ADULT_SCOPE = "Adult colonoscope"
FASTED = "Finished the bowel preparation at 08:00. Last solid food was yesterday's breakfast."
_MEDICINES = (("Lisinopril", "10 mg"), ("Atorvastatin", "20 mg"), ("Levothyroxine", "75 mcg"), ("Sertraline", "50 mg"))
_REMARKS = (
    "A little nervous, and was reassured.",
    "Asked how long the test takes.",
    "Needs no interpreter.",
    "Contact details are unchanged.",
    "Would like the results by letter.",
    "Has no dentures or loose teeth.",
    "Does not smoke.",
    "Insurance papers are on file.",
    "Wears reading glasses.",
    "Asked for a note for work.",
)
_INDICATIONS = ("Screening", "Positive stool test", "Change in bowel habit", "Rectal bleeding")


class DayList:
    """A day's cases and a cabinet of scopes. Those of a task are added with `case` and `scope`."""

    def __init__(self, s: Setup) -> None:
        self.s = s
        self._doctors = [s.staff() for _ in range(3)]
        self._serials = iter(s.rng.sample(range(2100, 2990), 12))
        for minutes in (-380, -340, -300, -260, -220, -180, -140):
            self.images(self.case(minutes, "Discharged"))
        for minutes in (100, 130, 160, 190, 220):
            self.case(minutes, "Booked")
        for kind in ("Gastroscope", "Gastroscope", "Pediatric colonoscope", "Duodenoscope"):
            self.scope(kind)
        for day in range(9):
            for washer in ("Washer 1", "Washer 2"):
                result = "Below minimum" if (day, washer) == (4, "Washer 2") else "Pass"
                s.db.add("strips", at=time_text(-450, days=-day), washer=washer, result=result)

    def case(
        self,
        minutes: float,
        stage: str,
        patient: Row | None = None,
        *,
        intake: str = "",
        family: str = "No colorectal cancer",
        scores: tuple[int, int, int] = (3, 3, 2),
        **fields: Any,
    ) -> Row:
        """Add a colonoscopy so many minutes from now. `intake` is what the patient says of the last drink."""
        s = self.s
        patient = patient or s.patient(age=s.rng.randint(51, 66))
        findings = {
            "Extent": "Cecum, by the appendix orifice and the valve",
            "Sedation": "Midazolam 3 mg, fentanyl 75 mcg",
            "Preparation": f"Adequate, total score {sum(scores)}",
            "Segment scores": "Right {}, transverse {}, left {}".format(*scores),
            "Scope timer": "21 min",
            "Polyps": "As imaged; any were removed whole",
            "Family history": family,
            "Complications": "None",
        }
        usual = {
            "slot": time_text(minutes),
            "procedure": "Colonoscopy",
            "indication": s.rng.choice(_INDICATIONS),
            "endoscopist": s.rng.choice(self._doctors),
            "consented": f"02/{s.rng.randint(13, 27)}/31",
            "consent_to": "Colonoscopy",
            "unsigned_by": "",
            "findings": findings if minutes < 0 else {},
        }
        start = min(minutes, 0) / 60
        for drug, dose in s.rng.sample(_MEDICINES, 3):
            s.db.add("medicines", patient=patient.patient, drug=drug, dose=dose, at=time_text(hours=start - 30))
        record: list[tuple[str, str, float]] = [
            ("Booking call", "An adult daughter will collect the patient and stay the night.", 120),
            ("Pharmacy", "The preparation was collected, and the medicine list was checked against the bottles.", 20),
            ("Reminder call", "Went through the diet sheet and the split preparation.", 50),
        ]
        if stage != "Booked":
            record += [
                ("Arrival", "Wristband checked against name and date of birth with the patient.", 1.2),
                ("Admission", f"{FASTED if minutes >= 0 else 'Fasted as instructed.'} {intake}".strip(), 1),
                ("Assessment", "ASA class II. Airway normal. Pulse 74, blood pressure 128/76, SpO2 98%.", 0.8),
                ("Cannula", "22 G in the right hand, at the first attempt. Valuables are in the locker.", 0.5),
            ]
        for kind, text, hours in record:
            self.note(patient, kind, text, hours=hours - start)
        return s.db.add("cases", patient=patient.patient, stage=stage, **usual | fields)

    def note(self, patient: Row, kind: str, text: str, *, hours: float) -> None:
        """Add a note between two remarks. The shared remarks will not do, since one is about the way home."""
        before, after = self.s.rng.sample(_REMARKS, 2)
        add_note(self.s, patient, kind, f"{before} {text} {after}", hours=hours, remarks=0)

    def with_namesake(self, minutes: float, stage: str) -> tuple[Row, Row]:
        """Return a case, and that of a namesake who is just before it in the list."""
        other = self.case(minutes - 25, stage)
        return self.case(minutes, stage, self.s.namesake(self.s.db.patient(other.patient))), other

    def scope(
        self,
        kind: str,
        *,
        days: int = 1,
        washer: str = "Washer 1",
        warm_at: float = 10.3,
        dip: str = "",
        lent: bool = False,
        leak_tested: bool = True,
    ) -> Row:
        """Add a scope whose last cycle was so many days ago. If `lent`, it has been used since."""
        serial = f"{kind[0]}S-{next(self._serials)}"
        entries = [
            (-200, "Used in Room 1", ""),
            (-185, "Leak test passed; brushed and flushed" if leak_tested else "Soaked; brushed and flushed", ""),
            (-150, "Cycle complete", washer),
            (-110, "Hung in the cabinet", ""),
        ]
        entries += [
            (420, "Out to ICU bed 4, bedside case", ""),
            (500, "Wiped, flushed and hung in the cabinet", ""),
        ] * lent
        entries += [] if lent else [(420, "Cabinet airflow checked", ""), (500, "Counted at the evening inventory", "")]
        for minutes, entry, where in entries:
            self.s.db.add(
                "scope_log",
                scope=serial,
                at=time_text(minutes, days=-days),
                entry=entry,
                washer=where,
                dip=dip * bool(where),
                warm_at=warm_at * bool(where),
            )
        return self.s.db.add("scopes", serial=serial, kind=kind)

    def images(
        self,
        case: Row,
        polyps: Sequence[tuple[str, int, int, str]] = (),
        *,
        cecum_at: int = 9,
        turn: int = 0,
        fields: Sequence[tuple[str, int, int]] = (),
    ) -> None:
        """Add a case's images. A polyp is its site, its size in mm, the pixels to a mm, and the automatic reading.

        A field is a wide view: its site, and its numbers of small polyps and of diverticula. `turn` rotates the
        position view, in degrees.
        """
        shots = [(cecum_at, "Appendix orifice", "Cecum", 0, 0, "")]
        shots += [(13 + n, f"Polyp {n + 1}", *polyp) for n, polyp in enumerate(polyps)]
        shots += [(11 + 2 * n, f"Field {n + 1}", field[0], 0, 0, "") for n, field in enumerate(fields)]
        counts = {f"Field {n + 1}": field[1:] for n, field in enumerate(fields)}
        if not polyps and not fields:
            shots = [(1, "Insertion", "Rectum", 0, 0, ""), (5, "Insertion", "Ascending", 0, 0, ""), *shots]
            shots += [(14, "Ileocecal valve", "Cecum", 0, 0, ""), (16, "Withdrawal", "Descending", 0, 0, "")]
        shots.append((19, "Retroflexed view", "Rectum", 0, 0, ""))
        for number, (minute, caption, segment, size, zoom, reading) in enumerate(shots):
            seen = {"caption": caption, "segment": segment, "size": size, "zoom": zoom, "reading": reading}
            small, pockets = counts.get(caption, (0, 0))
            seen |= {"small": small, "pockets": pockets, "turn": turn}
            self.s.db.add("images", patient=case.patient, number=number, time=clock(case, minute), **seen)

    def jar(self, case: Row, letter: str, labeled_for: Row | None = None, site: str = "") -> Row:
        """Add a jar, whose label is that of its own case unless `labeled_for` is another. One with a site is sent."""
        owner = (labeled_for or case).patient
        return self.s.db.add("jars", patient=case.patient, letter=letter, labeled_for=owner, site=site, sent=bool(site))

    def pathology(self, case: Row, diagnoses: Sequence[str], addendum: str = "") -> None:
        """Add a report with one diagnosis for each polyp or field that was imaged, and the jars that it is about."""
        shots = [row for row in self.s.db.rows("images", patient=case.patient) if row.size or row.small]
        sites, amount = [row.segment for row in shots], "one polyp" if shots[0].size else "polyps, in fragments"
        jars = [self.jar(case, letter, site=site) for letter, site in zip("ABCD", sites, strict=False)]
        gross = (
            "Tan tissue in formalin, labeled with the name and record number. Shrunken by fixation, and not measured."
        )
        sections = {
            "Diagnosis": "\n\n".join(
                f"{j.letter}. {j.site}, {amount}:\n{d}." for j, d in zip(jars, diagnoses, strict=True)
            ),
            "Gross description": "\n\n".join(f"{jar.letter}. {gross} All in one cassette." for jar in jars),
            "Method": "Three levels of each block were stained with hematoxylin and eosin. Controls were satisfactory.",
            "Signed out": "Reported by the gastrointestinal pathology service.",
            "Addendum": addendum,
        }
        for heading, text in sections.items():
            if text:
                self.s.db.add("pathology", patient=case.patient, heading=heading, text=text)


def clock(case: Row, minutes: int) -> str:
    """Return the time of day so many minutes into a case."""
    return f"{datetime.fromisoformat(case.slot) + timedelta(minutes=minutes):%H:%M}"
