"""Holds what the pathology tasks share: their first steps, and finding tumor in the viewport."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..answer import ScreenAnswer, done
from ..apps.ohif import slide_cases as lab
from ..apps.ohif.archive import Point
from ..apps.ohif.pilot import OhifPilot
from ..people import Setup
from ..records import Row
from ..scenario import Given

if TYPE_CHECKING:
    from ..apps.ohif.image_reading import Patch, View

TOLERANCE_MM = 0.3
"""About ten pixels on the screen."""
GROSS = "Gross description"
OPEN = "In the study list, click today's case with that MRN, and press Basic Viewer."
SLIDES = "Double-click each slide in the Studies panel in turn."
READ_GROSS = f"In the Studies panel, double-click {GROSS} and read it."
RULER = "Press the ruler in the toolbar, and drag {}."


def cases_of_namesakes(s: Setup, specimen: str, sex: str | None = None) -> tuple[Row, Row, Row]:
    """Return a patient, their case, and a namesake's case of the same kind."""
    lab.add_other_patients(s)
    patient = s.patient(age=s.rng.randint(52, 79), sex=sex)
    return patient, lab.add_case(s, patient, specimen), lab.add_case(s, s.namesake(patient), specimen)


def each_slide(ui: OhifPilot, stain: str = "H&E") -> Iterator[tuple[str, View]]:
    for name in ui.series_names():
        if stain in name:
            ui.show(name)
            yield name, ui.view()


def foci_in(view: View) -> list[Patch]:
    return view.with_tissue("tumor", ("stroma", "fat", "epidermis", "lymphoid"))


def tumors(ui: OhifPilot) -> list[tuple[str, View, Patch]]:
    return [(name, view, tumor) for name, view in each_slide(ui) for tumor in foci_in(view)]


def measure(ui: OhifPilot, slide: str, label: str, ends: tuple[Point, Point]) -> ScreenAnswer:
    ui.show(slide)
    ui.measure(label, ends)
    return done()


def is_labeled(ui: OhifPilot, view: View, given: Given, block: str) -> bool:
    name, mrn = given["who"]
    return view.has_caption(lab.slide_label(name, mrn, ui.accession(), block), on_slide=True)
