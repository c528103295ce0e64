"""Keeps the viewer's labeled measurements in the table `measurements`, and works out what each one lies on."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field

from ...records import Records
from .archive import SLICE_MM, Point, Series, Target, uid

TABLE = "measurements"
RULERS = ("Length", "Bidirectional")
DETAILS = ("tool", "label", "series", "image", "points", "length", "on", "copies")
"""The fields that can change when a measurement is corrected."""
_Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class Measurement(BaseModel, frozen=True):
    """An annotation as the page sends it. The points are in millimeters."""

    image: str
    """The SOP Instance UID."""
    tool: str
    label: str
    points: list[tuple[_Coordinate, _Coordinate]]


class Changes(BaseModel):
    """What has happened in the page since it last reported."""

    stored: dict[str, Measurement] = {}
    removed: list[str] = []
    shown: list[str] = []
    """The SOP Instance UIDs of the images and reports that are in a viewport."""


def add_measurement(records: Records, series: Series, label: str, line: Target, *, locked: bool = False) -> None:
    """Add a ruler that is there when the case starts. A locked one cannot be dragged by accident."""
    ruler = Measurement(image=series.image_uid(line.image), tool="Length", label=label, points=[line.start, line.end])
    records.add(TABLE, uid(series.uid, label), **_fields(ruler, series, line.image), copies=1, locked=locked)


class MeasurementStore:
    """The measurements of one case."""

    def __init__(self, records: Records, series: Iterable[Series]) -> None:
        self._records = records
        self._images = {each.image_uid(image): (each, image) for each in series for image in range(each.count)}
        self._rows = {row.key.removeprefix(f"{TABLE}/"): row.fields for row in records.rows(TABLE)}

    def apply(self, changes: Changes) -> None:
        """Store the changes. One that names no image of the archive is ignored."""
        for series, image in filter(None, map(self._images.get, changes.shown)):
            self._records.note_shown(series.evidence(image))
        for key in changes.removed:
            self._rows.pop(key, None)
        for key, measurement in changes.stored.items():
            if place := self._images.get(measurement.image):
                self._rows[key] = self._rows.get(key, {}) | _fields(measurement, *place)
        copies = Counter(map(_identity, self._rows.values()))
        self._records.mirror(TABLE, {key: row | {"copies": copies[_identity(row)]} for key, row in self._rows.items()})

    def for_page(self) -> list[dict[str, Any]]:
        """Return what the page needs to draw the stored measurements again, which leaves out what they lie on."""
        listed = []
        for key, row in self._rows.items():
            image = uid(row["accession"], row["series"], row["image"] - 1)
            series, index = self._images[image]
            listed.append(
                {name: row.get(name) for name in ("tool", "label", "length", "locked")}
                | {"uid": key, "image": image, "series": series.uid, "frame": series.frame_of_reference}
                | {"points": [[x, y, -SLICE_MM * index] for x, y in row["points"]]}
            )
        return listed


def _identity(row: Mapping[str, Any]) -> tuple[str, str]:
    return row["accession"], "".join(filter(str.isalnum, row["label"].casefold()))


def _fields(measurement: Measurement, series: Series, image: int) -> dict[str, Any]:
    points = [(round(x, 2), round(y, 2)) for x, y in measurement.points]
    axis = _longest_axis(points) if measurement.tool in RULERS else None
    return {
        "patient": series.patient,
        "accession": series.accession,
        "label": measurement.label,
        "length": round(math.dist(*axis), 2) if axis else None,
        "on": next((each.name for each in series.targets if axis and each.is_under(image, *axis)), None),
        "series": series.number,
        "image": image + 1,
        "tool": measurement.tool,
        "points": [list(point) for point in points],
    }


def _longest_axis(points: Sequence[Point]) -> tuple[Point, Point] | None:
    return max(zip(points[::2], points[1::2], strict=False), key=lambda axis: math.dist(*axis), default=None)
