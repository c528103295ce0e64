"""Draws the CT console's pictures: the scout image, and the scanned screening form."""

from __future__ import annotations

import functools
import itertools
import random

from ..records import Row
from ..ui.drawing import drawing, encoded, label, line, trace
from ..ui.nodes import Node, el
from ..ui.paper import pen_text

SCOUT = (380, 590)
MM_PER_PIXEL = 1.5
QUESTIONS = (
    "Could you be pregnant?",
    "Have you had dye (contrast) for any test before?",
    "Did you feel unwell during or after it?",
    "Do you have other allergies?",
    "Do you have kidney trouble?",
    "Do you have asthma or diabetes?",
    "Have you had any operations?",
    "Is there an arm that we must not use? Mark it on the figure.",
)
_INK = "#23358c"


def vertebra_tops(apex: int, ischium: int) -> list[int]:
    """Return the pixel row of the top of each vertebra from T1 to L5, and then that of the sacrum."""
    first, last = apex - 6, ischium - 104
    return [round(first + (last - first) * (0.8 * n / 17 + 0.2 * (n / 17) ** 2)) for n in range(18)]


@functools.lru_cache(maxsize=8)
def scout_image(apex: int, dome: int, right_angle: int, left_angle: int, ischium: int, has_metal: bool) -> str:
    """Return a frontal scout. The numbers are the pixel rows of the landmarks, and `dome` is the right one."""
    from PIL import Image, ImageChops, ImageDraw, ImageFilter

    def side(points: list[tuple[int, int]], sign: int) -> list[tuple[int, int]]:
        return [(190 + sign * x, y) for x, y in points]

    soft, bone = Image.new("L", SCOUT, 6), Image.new("L", SCOUT)
    tissue, hard, hip = ImageDraw.Draw(soft), ImageDraw.Draw(bone), ischium - 42
    tops = vertebra_tops(apex, ischium)
    outline = [(36, 0), (44, 16), (128, 30), (168, 0), (186, 0), (140, 96), (128, 250), (122, 370), (140, 490)]
    outline += [(134, 590), (0, 590)]
    tissue.polygon(side(outline, -1) + side(outline, 1)[::-1], 104)
    tissue.ellipse((88, dome, 240, dome + 130), 120)
    for sign, top, angle in ((-1, dome, right_angle), (1, dome + 12, left_angle)):
        lung = [(22, apex + 14), (32, apex + 2), (44, apex), (62, apex + 8), (84, apex + 40), (100, apex + 96)]
        lung += [(109, angle), (102, angle), (90, top + 14), (72, top + 3), (54, top), (36, top + 3), (20, top + 10)]
        tissue.polygon(side(lung, sign), 22)
        for rib, level in enumerate(tops[:12]):
            y, reach = level + 6, min(110, 52 + rib * 15, 320 - rib * 22)
            arc = [(12, y), (reach * 3 // 5, y + (rib - 4 if rib > 9 else -3)), (reach - 8, y + 12), (reach, y + 26)]
            hard.line(side(arc, sign), 36, 6, "curve")
        hard.line(side([(14, apex + 26), (62, apex + 14), (116, apex - 4)], sign), 50, 7, "curve")
        wing = [(20, hip - 66), (48, hip - 100), (84, hip - 104), (106, hip - 78), (88, hip - 30), (80, hip + 6)]
        hard.polygon(side([*wing, (52, hip + 4), (50, hip - 30)], sign), 58)
        ring = [(56, hip), (4, hip + 14), (6, hip + 26), (40, ischium - 4), (54, ischium - 6), (60, hip)]
        hard.line(side(ring, sign), 82, 9, "curve")
        femur = side([(76, hip), (106, hip + 24), (100, 590)], sign)
        shade = 160 if has_metal and sign == 1 else 62
        hard.line(femur, shade, 17, "curve")
        hard.ellipse((femur[0][0] - 15, hip - 15, femur[0][0] + 15, hip + 15), shade)
    tissue.ellipse((160, dome - 84, 256, dome + 22), 116)
    rng = random.Random(apex * dome)
    for _ in range(14):
        x, y = rng.randint(110, 250), rng.randint(max(left_angle, right_angle) + 30, hip - 50)
        tissue.ellipse((x, y, x + rng.randint(12, 26), y + rng.randint(9, 16)), 86)
    for y, below in itertools.pairwise([*range(tops[0] - 70, tops[0], 14), *tops]):
        hard.rounded_rectangle((179 - y // 60, y, 201 + y // 60, below - 6), 3, 76)
    hard.polygon([(166, hip - 62), (214, hip - 62), (190, hip - 8)], 70)
    return encoded(ImageChops.add(soft.filter(ImageFilter.GaussianBlur(2)), bone.filter(ImageFilter.GaussianBlur(1))))


def _cross(name: str, x: float, y: float, reach: float) -> Node:
    ends = [(x - reach, y - reach), (x + reach, y + reach), (x, y), (x + reach, y - reach), (x - reach, y + reach)]
    return trace(name, ends, _INK, 2)


def screening_form(patient: Row, form: Row) -> Node:
    """Return the scan of the paper form. It is taller than its pane."""
    parts = [
        label("CT SAFETY QUESTIONS, TO BE ANSWERED BY THE PATIENT", (40, 44), size=17),
        label(f"{patient.name}; born {patient.dob}; MRN {patient.patient}; filled in {form.at}", (40, 72)),
        label("Weight on our scale today:", (40, 110), size=14),
        pen_text(f"{form.pounds} lb", (222, 110), "Weight today"),
        label("Yes", (650, 134), anchor="middle"),
        label("No", (700, 134), anchor="middle"),
    ]
    for number, question in enumerate(QUESTIONS):
        y, answer = 160 + number * 66, form.answers.get(question, "")
        parts += [label(f"{number + 1}. {question}", (40, y), size=14), line((56, y + 32), (720, y + 32), "#aaa")]
        parts += [
            el("rect", "", x=x - 8, y=y - 13, width=16, height=16, fill="none", stroke="#444") for x in (650, 700)
        ]
        is_yes = answer or (question == QUESTIONS[-1] and form.arm)
        parts += [_cross("", 650 if is_yes else 700, y - 5, 7), pen_text(answer, (62, y + 27), question)]
    half = [(8, 712), (34, 720), (62, 796), (51, 800), (27, 748), (26, 800), (30, 880), (11, 880), (0, 812)]
    for middle in (270, 490):
        parts += [trace("", [(middle + sign * x, y) for x, y in half], "#444") for sign in (-1, 1)]
        parts.append(el("circle", "", cx=middle, cy=696, r=17, fill="none", stroke="#444"))
    parts += [el("circle", "", cx=x, cy=693, r=2, fill="#444") for x in (264, 276)]
    parts += [trace("", [(263, 702), (270, 706), (277, 702)], "#444"), line((490, 718), (490, 800), "#444")]
    parts += [trace("", [(490 + sign * x, y) for x, y in ((20, 730), (8, 734), (12, 752))], "#444") for sign in (-1, 1)]
    parts += [label("Front", (270, 900), anchor="middle"), label("Back", (490, 900), anchor="middle")]
    if form.arm:
        parts.append(_cross("Arm mark", 536 if form.arm == "Right" else 444, 768, 11))
    parts += [label("Signed:", (40, 930), size=14), pen_text(" ".join(patient.name.split(", ")[::-1]), (100, 930))]
    return drawing("Screening form", (770, 960), parts, css="paper")
