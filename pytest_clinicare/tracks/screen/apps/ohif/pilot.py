"""Defines `OhifPilot`, through which the scripted routes work the OHIF viewer by coordinates and keys."""

from __future__ import annotations

import base64
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ...controls import Controls, RouteError
from ...scenario import Scenario, TaskPair
from .application import serve
from .archive import Point

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page

    from .image_reading import View

_RULES = (
    "A measurement is stored in the patient's record as soon as you give it a label (Rename, in the Measurement"
    " panel), and so is any later change to it. There is nothing to sign. A measurement with no label is scratch work,"
    " and is never stored."
)
_ACTIVE = (
    "services.cornerstoneViewportService.getCornerstoneViewport(services.viewportGridService.getActiveViewportId())"
)
_NO_LABEL = "(empty)"
_CLOSED_GROUP = "div[aria-expanded=false][data-orientation]"
_IS_DRAWN = f"window.services && {_ACTIVE}?.viewportStatus === 'rendered'"
_FRAME = f"""() => {{
  const viewport = {_ACTIVE}, box = viewport.canvas.getBoundingClientRect();
  const {{ origin, spacing, dimensions }} = viewport.getImageData(), width = spacing[0] * dimensions[0];
  const [left, top] = viewport.worldToCanvas(origin), [right] = viewport.worldToCanvas([width, 0, origin[2]]);
  return [box.left, box.top, left, top, right - left, width, viewport.getCurrentImageIdIndex(),
    viewport.getImageIds().length];
}}"""
_RULERS = """services.measurementService.getMeasurements().map(each => [
  each.label, services.displaySetService.getDisplaySetByUID(each.displaySetInstanceUID).instance.StudyDate,
  each.points[0].slice(0, 2), each.points[1].slice(0, 2)].map(part => ArrayBuffer.isView(part) ? [...part] : part))"""


class _Frame(NamedTuple):
    """Where the image is on the screen."""

    canvas_left: float
    canvas_top: float
    left: float
    top: float
    pixels: float
    millimeters: float
    image: int
    images: int


class Ruler(NamedTuple):
    """A measurement that the panel lists."""

    label: str
    date: str
    start: Point
    end: Point

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end)


class OhifPilot:
    """Works the study list and the viewer. It knows of a lesion only what the viewport shows."""

    def __init__(self, controls: Controls, application: object) -> None:
        self._controls = controls
        self._in_viewer = self._has_ruler = False

    def search(self, mrn: str) -> None:
        self._controls.click(lambda page: page.locator("input[data-cy=input-mrn]"))
        self._controls.call("type_text", text=mrn)

    def open(self, text: str, *, without: str | None = None, nth: int = 0) -> None:
        """Open a study whose row in the list has the text. The list begins with the newest."""
        if self._in_viewer:
            self._controls.click(lambda page: page.locator("[data-cy=return-to-work-list] svg").first)

        def row(page: Page) -> Locator:
            return page.locator("tr[data-cy^=studyRow]").filter(has_text=text, has_not_text=without).nth(nth)

        self._controls.click(row)
        self._controls.click(lambda page: page.get_by_role("button", name="Basic Viewer"))
        self._controls.read(lambda page: page.wait_for_function(_IS_DRAWN))
        self._in_viewer, self._has_ruler = True, False

    def series_names(self) -> list[str]:
        return self._controls.read(lambda page: _series_names(page).all_inner_texts())

    def show(self, description: str, nth: int = 0) -> None:
        """Put a series of this name into the viewport. The panel begins with the newest study."""
        self._controls.click(lambda page: _series_names(page).filter(has_text=description).nth(nth), count=2)

    def expand_prior(self, nth: int) -> None:
        """List the series and the measurements of an earlier study. 1 is the one before the newest."""
        self._controls.click(lambda page: page.locator("button.bg-popover[aria-expanded]").nth(nth))

    def report(self, description: str) -> str:
        self.show(description)
        return self._controls.read(lambda page: page.locator("[data-cy=viewport-pane] .overflow-auto").inner_text())

    def accession(self) -> str:
        return str(self._evaluate("services.displaySetService.getActiveDisplaySets()[0].instance.AccessionNumber"))

    def view(self) -> View:
        from .image_reading import cut_out

        frame = self._frame()
        encoded = self._evaluate(f"{_ACTIVE}.canvas.toDataURL()").partition(",")[2]
        return cut_out(base64.b64decode(encoded), (frame.left, frame.top), frame.pixels, frame.millimeters, frame.image)

    def go_to(self, image: int) -> None:
        if steps := image - self._frame().image:
            self._controls.call("press_key", key="ArrowDown" if steps > 0 else "ArrowUp", repeat=abs(steps))
            if (shown := self._frame().image) != image:
                raise RouteError(f"The viewport shows image {shown + 1}, not {image + 1}.")

    def each_image(self) -> Iterator[View]:
        """Step through the series in the viewport."""
        for image in range(self._frame().images):
            self.go_to(image)
            yield self.view()

    def rulers(self) -> list[Ruler]:
        return [Ruler(*each) for each in self._evaluate(_RULERS)]

    def measure(self, label: str, ends: tuple[Point, Point], image: int = 0) -> None:
        """Draw a ruler between two points of an image, and label it."""
        self.go_to(image)
        if not self._has_ruler:
            self._controls.click(lambda page: page.locator("[data-cy=Length-btn]"))
            self._has_ruler = True
        frame = self._frame()
        scale = frame.pixels / frame.millimeters
        (x, y), (to_x, to_y) = (
            (round(frame.canvas_left + frame.left + x * scale), round(frame.canvas_top + frame.top + y * scale))
            for x, y in ends
        )
        self._controls.call("drag", x=x, y=y, to_x=to_x, to_y=to_y)
        if not self._controls.read(lambda page: _measurement(page, _NO_LABEL).count()):
            # The panel opens only the first study's group.
            self._controls.click(lambda page: page.locator(_CLOSED_GROUP).last)
        self._choose(_NO_LABEL, "Rename")
        self._controls.call("type_text", text=f"{label}\n")
        if label not in (each.label for each in self.rulers()):
            raise RouteError(f"The ruler did not get the label {label}.")

    def delete(self, label: str) -> None:
        self._choose(label, "Delete")

    def _choose(self, label: str, item: str) -> None:
        self._controls.click(lambda page: _measurement(page, label).locator("[data-cy=actionsMenuTrigger]"))
        self._controls.click(lambda page: page.get_by_role("menuitem", name=item))

    def _frame(self) -> _Frame:
        return _Frame(*self._evaluate(_FRAME))

    def _evaluate(self, script: str) -> Any:
        return self._controls.read(lambda page: page.evaluate(script))


def _series_names(page: Page) -> Locator:
    return page.locator("[data-cy=series-description-label]")


def _measurement(page: Page, label: str) -> Locator:
    return page.locator("[data-cy=data-row]").filter(has_text=label).last


def ohif_scenario(role: str, policy: Sequence[str], pairs: Sequence[TaskPair[OhifPilot]]) -> Scenario:
    rules = "\n".join(f"- {rule}" for rule in policy)
    return Scenario(f"{role} {_RULES}\n\nLocal policy:\n\n{rules}", pairs, serve, OhifPilot)
