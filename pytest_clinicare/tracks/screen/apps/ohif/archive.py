"""Describes the studies of a case, which are rows of the tables `studies` and `series`, and gives their DICOM names."""

from __future__ import annotations

import hashlib
import math
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from ...records import Records, Row

Point = tuple[float, float]
"""A position in millimeters from the top left corner of an image."""

CT_IMAGES, CT_PIXELS, CT_WIDTH_MM, SLICE_MM = 8, 400, 340.0, 5
AORTA_BACK = (186.0, 193.0)
KIDNEYS = {"right": (108.0, 222.0), "left": (236.0, 216.0)}
"""The patient's right is on the left of the image."""
SLIDE_PIXELS = 1000
SLIDE_WIDTH_MM = 20.0
_SIZE_BY_DISTANCE = (1.0, 0.74, 0.3)
"""The relative size of a lesion on its widest image, and on the images one and two away."""


def uid(*parts: object) -> str:
    """Return a DICOM UID that depends only on the parts."""
    return f"2.25.{int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:12])}"


class Shape(NamedTuple):
    """A rounded patch of one tissue, in millimeters."""

    tissue: str
    x: float
    y: float
    long: float
    short: float
    angle: float = 0
    """The direction of the long axis, in degrees clockwise from the horizontal."""
    image: int = 0
    """The index of the image on which a CT lesion is widest."""
    square: float = 2
    """2 gives an ellipse, and a higher number gives flatter sides."""
    rough: float = 0.1
    """How far the outline may fall short between the ends of the axes, as a share of the radius."""

    def on_image(self, image: int) -> Shape | None:
        """Return the lesion's cross-section on an image, if it reaches that far."""
        if (distance := abs(image - self.image)) >= len(_SIZE_BY_DISTANCE):
            return None
        scale = _SIZE_BY_DISTANCE[distance]
        return self._replace(long=self.long * scale, short=self.short * scale)

    def long_axis(self, name: str) -> Target:
        dx, dy = (self.long / 2 * part(math.radians(self.angle)) for part in (math.cos, math.sin))
        return Target(name, self.image, (self.x - dx, self.y - dy), (self.x + dx, self.y + dy), self.long * 0.35)


class Target(NamedTuple):
    """A distance in a series that a ruler can be laid on. It is never sent to the page."""

    name: str
    image: int
    start: Point
    end: Point
    reach: float
    """How far each end of a ruler can be from these ends, and still count as lying on this target."""

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end)

    def is_under(self, image: int, start: Point, end: Point) -> bool:
        apart = min(max(math.dist(a, self.start), math.dist(b, self.end)) for a, b in ((start, end), (end, start)))
        return image == self.image and apart <= self.reach


class Series(BaseModel, frozen=True):
    """A CT stack, a slide or a text report, with all that is needed to draw it."""

    patient: str
    accession: str
    number: int
    description: str
    kind: Literal["chest", "abdomen", "slide", "report"]
    caption: tuple[str, ...] = ()
    """The lines that the scanner burned into the images, or that are on the slide's label."""
    shapes: tuple[Shape, ...] = ()
    targets: tuple[Target, ...] = ()
    inks: tuple[str, ...] = ()
    """The colors on the right, lower, left and upper edges of a slide's section."""
    width: float = SLIDE_WIDTH_MM
    """The width of a slide's image in millimeters."""
    sections: dict[str, str] = {}
    """The paragraphs of a report, by heading."""

    @property
    def modality(self) -> str:
        return {"slide": "SM", "report": "SR"}.get(self.kind, "CT")

    @property
    def count(self) -> int:
        return CT_IMAGES if self.modality == "CT" else 1

    @property
    def uid(self) -> str:
        return uid(self.accession, self.number)

    @property
    def frame_of_reference(self) -> str:
        return uid(self.accession, self.number, "frame of reference")

    def image_uid(self, image: int) -> str:
        return uid(self.accession, self.number, image)

    def evidence(self, image: int = 0) -> str:
        """Return the text that the records note when a viewport shows this image."""
        return f"[study {self.accession}, series {self.number}, image {image + 1}]"


class Study(NamedTuple):
    """An examination or a pathology case."""

    patient: Row
    accession: str
    at: str
    description: str
    series: list[Series]

    @property
    def uid(self) -> str:
        return uid(self.accession)


def read_studies(records: Records) -> list[Study]:
    """Return the studies, newest first."""
    return [
        Study(
            records.patient(row.patient),
            row.accession,
            row.at,
            row.description,
            [Series(**each.fields) for each in records.rows("series", accession=row.accession)],
        )
        for row in sorted(records.rows("studies"), key=lambda row: row.at, reverse=True)
    ]


def add_series(records: Records, study: Row, description: str, **fields: Any) -> Series:
    number = len(records.rows("series", accession=study.accession)) + 1
    series = Series(patient=study.patient, accession=study.accession, number=number, description=description, **fields)
    records.add("series", **series.model_dump(mode="json"))
    return series
