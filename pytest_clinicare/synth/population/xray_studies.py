"""Decides the images and the report of each of a patient's chest X-ray studies."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random

from .chance import Chance
from .person import Exam, Person, State
from .physiology import state_at
from .xray_images import Phantom
from .xray_reports import VISIBLE, Report, compose_report

AP_MAGNIFICATION = 1.11


@dataclass(frozen=True)
class Film:
    dicom_id: str
    at: datetime
    """To the whole second."""
    view: str
    """It is PA, AP or lateral."""
    phantom: Phantom


@dataclass(frozen=True)
class Study:
    exam: Exam
    name: str
    is_portable: bool
    films: list[Film]
    report: Report


def plan_studies(person: Person, seed: int) -> list[Study]:
    """Return a patient's studies in the order of time, with the truth of each image and report."""
    dice = Chance.named(seed, "xray studies", person.subject_id)
    style = Chance.named(seed, "xray wording", person.subject_id)
    chest_width = min(32, max(24.5, 0.165 * person.height_cm + dice.gauss(0, 1)))
    lung_height = min(27, max(23, 0.147 * person.height_cm + dice.gauss(0, 0.7)))
    fluid_shares = dice.choices([(1, 0.7), (0.7, 1), (1, 0), (0, 1)], [32, 15, 31, 22])[0]
    pneumonia_side = dice.choice((-1, -1, 1))
    studies: list[Study] = []
    for exam in person.xrays:
        state = state_at(person, exam.at)
        right, left = (_effusion_height(state, share, dice) for share in fluid_shares)
        phantom = Phantom(
            is_lateral=False,
            chest_width=chest_width,
            lung_height=lung_height,
            ratio=state.cardiothoracic_ratio,
            right_effusion=right,
            left_effusion=left,
            edema=state.edema if state.edema >= VISIBLE else 0,
            consolidation_side=pneumonia_side if state.consolidation >= VISIBLE else 0,
            tube_distance=_tube_distance(dice) if state.intubated else None,
            has_pacemaker=person.has("pacemaker", exam.at),
            has_central_line=exam.in_icu and dice.random() < 0.45,
            has_electrodes=exam.in_icu and dice.random() < 0.7,
            is_inverted=False,
            turn=0,
        )
        is_portable = exam.in_icu or state.intubated or (exam.admission is not None and dice.random() < 0.45)
        name = _exam_name(phantom, is_portable, dice)
        report = compose_report(state, phantom, name, studies[-1].report if studies else None, dice, style)
        studies.append(Study(exam, name, is_portable, _take_films(exam, phantom, is_portable, dice), report))
    return studies


def _effusion_height(state: State, share: float, dice: Random) -> float:
    if state.effusion < VISIBLE or not share:
        return 0
    return min(10, 2 + share * (state.effusion - VISIBLE) * 10 + dice.uniform(0, 1.5))


def _tube_distance(dice: Random) -> float:
    if dice.random() < 0.06:
        return -dice.uniform(1.0, 2.0)
    return min(8.5, max(dice.uniform(1.0, 1.6), dice.gauss(4.3, 1.7)))


def _exam_name(phantom: Phantom, is_portable: bool, dice: Random) -> str:
    if not is_portable:
        return "CHEST (PA & LAT)" if dice.random() < 0.93 else "CHEST (PRE-OP PA & LAT)"
    if phantom.has_central_line and dice.random() < 0.3:
        return dice.choice(("CHEST PORT. LINE PLACEMENT", "DX CHEST PORT LINE/TUBE PLCMT 1 EXAM"))
    return "CHEST (PORTABLE AP)"


def _take_films(exam: Exam, phantom: Phantom, is_portable: bool, dice: Random) -> list[Film]:
    frontal = "AP" if is_portable or (exam.admission is not None and dice.random() < 0.15) else "PA"
    views = [frontal] * (2 if dice.random() < 0.1 else 1)
    if not is_portable:
        views = ["lateral"] if dice.random() < 0.02 else [*views, "lateral"]
        if dice.random() < 0.25:
            views.reverse()
    films: list[Film] = []
    at = exam.at.replace(microsecond=0)
    breath = dice.gauss(0, 0.01)
    for view in views:
        ratio = phantom.ratio * (AP_MAGNIFICATION if view == "AP" else 1) + breath
        shown = replace(
            phantom,
            is_lateral=view == "lateral",
            ratio=min(0.78, max(0.36, ratio)),
            is_inverted=dice.random() < 0.02,
            turn=dice.choice((90, 180, 270)) if dice.random() < 0.03 else 0,
        )
        films.append(Film("-".join(f"{dice.getrandbits(32):08x}" for _ in range(5)), at, view, shown))
        if dice.random() < 0.8:
            at += timedelta(seconds=dice.randint(15, 150))
        if view != "lateral":
            # A film is repeated at another depth of breath, which also moves the carina against the tube.
            breath += dice.choice((-1, 1)) * dice.uniform(0.025, 0.045)
            if phantom.tube_distance is not None and phantom.tube_distance > 0:
                phantom = replace(phantom, tube_distance=phantom.tube_distance + dice.uniform(0.7, 1.3))
    return films
