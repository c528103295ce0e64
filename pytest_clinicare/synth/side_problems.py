"""Chooses an admission's side problems, and works out how each moves the labs."""

from __future__ import annotations

import math
from collections.abc import Callable
from datetime import datetime, timedelta

from .clinical_catalog import SideProblem
from .patient_draft import ProviderOrder
from .row_collector import AdmissionWriter

_HOUR = timedelta(hours=1)


def plan_side_problems(writer: AdmissionWriter) -> None:
    """Add the background's side problems to the scenario's, and give each its onset, code and orders."""
    stay, known = writer.stay, writer.catalog.side_problems
    hours = (stay.end - stay.start) / _HOUR
    for (key, problem), roll in zip(known.items(), stay.rng.rolls("side problems", len(known)), strict=True):
        if roll < 256 * problem.chance * min(1, hours / 48) and _fits(writer, key, problem):
            stay.side_problems.setdefault(key, None)
    for key, onset in stay.side_problems.items():
        minutes = round(stay.rng.uniform(f"onset {key}", 0.1, 0.45) * hours * 60)
        stay.side_problems[key] = onset = onset or stay.start + timedelta(minutes=minutes)
        stay.codes.append(known[key])
        stay.orders += [ProviderOrder(onset, kind, subtype) for kind, subtype in known[key].orders]


def _fits(writer: AdmissionWriter, key: str, problem: SideProblem) -> bool:
    stay, conditions = writer.stay, writer.profile.conditions
    if not (problem.anywhere or stay.background) or key in writer.patient.unwanted or stay.may_skip(key):
        return False
    if problem.months and stay.start.month not in problem.months:
        return False
    if problem.requires and conditions.keys().isdisjoint(problem.requires):
        return False
    others = (writer.catalog.side_problems[other].labs for other in stay.side_problems)
    moved = {
        *stay.points,
        *stay.problem.labs,
        *(bound[0] for bound in stay.bounds),
        *(lab for o in others for lab in o),
    }
    is_excluded = any(other in conditions or other == stay.problem_key for other in problem.excludes)
    can_treat = not any(stay.may_skip(drug) for choices in problem.drugs for drug in choices)
    return can_treat and not is_excluded and not any(lab in moved or stay.may_skip(lab) for lab in problem.labs)


def lab_multiples(writer: AdmissionWriter) -> dict[str, Callable[[datetime], float]]:
    """Return, for each lab that a side problem moves, the multiple of its level at a time. It peaks at the onset."""
    stay, found = writer.stay, {}

    def multiple(worst: float, onset: datetime) -> Callable[[datetime], float]:
        recovers = max(_HOUR, (stay.end - onset) * 0.5)
        return lambda time: (
            1 + (worst - 1) * math.exp(-(((time - onset) / (recovers if time > onset else 18 * _HOUR)) ** 2))
        )

    for key, onset in stay.side_problems.items():
        for lab, worst in writer.catalog.side_problems[key].labs.items():
            found[lab] = multiple(worst, onset or stay.start)
    return found
