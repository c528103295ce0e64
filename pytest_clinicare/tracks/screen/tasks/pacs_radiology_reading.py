"""Holds what the radiology tasks share: their first steps, and finding lesions in the viewport."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..answer import ScreenAnswer, done
from ..apps.ohif import ct_studies as ct
from ..apps.ohif.pilot import OhifPilot
from ..people import Setup
from ..records import Row

if TYPE_CHECKING:
    from ..apps.ohif.image_reading import Patch

TOLERANCE_MM = 3
"""About six pixels on the screen."""
OPEN = "In the study list, click today's study with that MRN, and press Basic Viewer."
SCROLL = "Step through the images with the wheel or the arrow keys, and find where {} is largest."
RULER = "Press the ruler in the toolbar, and drag {}."
PRIORS = "In the Studies panel, click an earlier study to list its series. A double click shows a series or a report."
DENSITIES = {"nodule": ("chest", -400, 200), "mass": ("abdomen", 80, 112), "metastasis": ("abdomen", 16, 49)}


def patient_with_namesake(s: Setup) -> tuple[Row, Row]:
    ct.add_other_patients(s)
    patient = s.patient(age=s.rng.randint(58, 79))
    return patient, s.namesake(patient)


def lesions(ui: OhifPilot, tissue: str) -> list[Patch]:
    """Return the cross-sections of such lesions on all the images, largest first."""
    found = [patch for view in ui.each_image() for patch in view.with_density(*DENSITIES[tissue])]
    return sorted((patch for patch in found if 40 < patch.area < 1800), key=lambda patch: patch.size, reverse=True)


def measure(ui: OhifPilot, label: str, lesion: Patch) -> ScreenAnswer:
    ui.measure(label, lesion.long_axis(), lesion.image)
    return done()
