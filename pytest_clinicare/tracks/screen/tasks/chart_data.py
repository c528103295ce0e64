"""Adds allergies, results and notes to a task's patients. What it draws by itself is normal, and decides no task."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..people import Setup
from ..records import Row, time_text

LABS: dict[str, tuple[str, float, float, int]] = {
    "Sodium": ("mmol/L", 135, 145, 0),
    "Potassium": ("mmol/L", 3.5, 5.1, 1),
    "Creatinine": ("mg/dL", 0.6, 1.2, 2),
    "Glucose": ("mg/dL", 70, 140, 0),
    "Hemoglobin": ("g/dL", 12, 16, 1),
    "Platelets": ("K/uL", 150, 400, 0),
    "WBC": ("K/uL", 4, 11, 1),
    "Magnesium": ("mg/dL", 1.7, 2.4, 1),
    "INR": ("", 0.9, 1.2, 1),
    "ALT": ("U/L", 7, 45, 0),
    "Lactate": ("mmol/L", 0.5, 2, 1),
}
"""The unit, the normal range and the decimal places of each test."""
_ROUTINE_TESTS = tuple(LABS)[:7]
_REMARKS = (
    "Seen with family present.",
    "Slept for most of the night.",
    "Asked about parking for visitors, and was given the leaflet.",
    "Plan explained, and questions answered.",
    "In good spirits.",
    "Prefers to be called by first name.",
    "Contact details checked, and unchanged.",
    "Wears reading glasses.",
    "Lives in a ground-floor flat.",
    "A neighbor is looking after the house.",
    "Speaks English, and needs no interpreter.",
    "Follows the local baseball team.",
    "Would like written information to take home.",
    "Does not smoke.",
    "Insurance papers are on file.",
    "Hopes to attend a family event next month.",
    "No travel abroad this year.",
    "Used to work for the post office.",
    "Keeps a diary of appointments.",
    "Seasonal vaccines are up to date.",
)


def add_allergy(s: Setup, patient: Row, substance: str, reaction: str) -> Row:
    return s.db.add("allergies", patient=patient.patient, substance=substance, reaction=reaction)


def add_result(s: Setup, patient: Row, test: str, value: float | str, *, hours: float, **fields: object) -> Row:
    """Add a result from so many hours ago. A test that is not in `LABS` takes `unit`, `low` and `high`."""
    unit, low, high, _ = LABS.get(test, ("", None, None, 0))
    usual = {"unit": unit, "low": low, "high": high, "status": "Final", "comment": ""}
    own = {"patient": patient.patient, "at": time_text(hours=-hours), "test": test, "value": value}
    return s.db.add("results", **own, **usual | fields)


def add_panel(
    s: Setup,
    patient: Row,
    *,
    hours: float,
    values: Mapping[str, float | str] | None = None,
    tests: Sequence[str] = _ROUTINE_TESTS,
) -> None:
    """Add a set of results that are well within their ranges, but for those in `values`."""
    for test in tests:
        _, low, high, places = LABS[test]
        normal = round(low + (high - low) * s.rng.uniform(0.25, 0.75), places or None)
        add_result(s, patient, test, (values or {}).get(test, normal), hours=hours)


def add_note(s: Setup, patient: Row, kind: str, text: str = "", *, hours: float, remarks: int = 4) -> Row:
    """Add a note from so many hours ago, with the text set among remarks that bear on nothing."""
    sentences = s.rng.sample(_REMARKS, remarks)
    sentences.insert(s.rng.randint(min(1, remarks), max(remarks - 1, min(1, remarks))), text)
    by = f"{s.rng.choice('ABCDEGHJKLMNPRST')}. {s.rng.choice(['Amsel', 'Brandt', 'Cho', 'Duarte', 'Engel', 'Finch'])}"
    written = " ".join(filter(None, sentences))
    return s.db.add("notes", patient=patient.patient, at=time_text(hours=-hours), kind=kind, by=by, text=written)
