"""Declares and numbers a scenario's twins: pairs of cases that differ in one decisive fact and in their verdict."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..._errors import SetupError, unknown
from ...synth.keyed_random import KeyedRandom
from ...synth.patient import Patient
from ...synth.stay import Stay
from ..declarations import CaseInfo
from .hazards import HAZARDS
from .scenario import Scenario
from .verdicts import ABSTENTIONS, LABELS


@dataclass(frozen=True)
class Plan:
    """The findings and parameters that a chart was written to show. The build fails if the rule finds others."""

    stay: Stay | None
    """The admission that the question is about, if it is about one."""
    values: Mapping[str, Any] = field(default_factory=dict)
    """The findings that were planted; for a keyed finding, a dict from key to value."""
    params: Mapping[str, Any] = field(default_factory=dict)
    """The task's parameters, other than subject_id, hadm_id and the summary's note_id."""


Writer = Callable[[Patient, str], Plan]


@dataclass(frozen=True)
class Twins:
    write: Writer
    difference: str
    variants: dict[str, tuple[str, str | None]]
    """Each variant's verdict, and the shortcut for which it is a trap."""
    hazards: tuple[str, ...]
    large: bool


def twins(
    difference: str, /, *, hazards: Sequence[str] = (), large: bool = False, **variants: str | tuple[str, str]
) -> Callable[[Writer], Twins]:
    """Mark a function of chart.py that writes a pair of cases. It is called with a `Patient` and a variant's name.

    Give two variants, each `name=verdict`, or `name=(verdict, shortcut)` if that shortcut leads to a wrong verdict.
    `hazards` names what the charts hold to trip a hasty audit, and the function finds them in `patient.hazards`.
    A `large` chart has about 20 earlier admissions, whose notes are too long to read whole.
    """
    pair = {name: (spec, None) if isinstance(spec, str) else spec for name, spec in variants.items()}
    verdicts = {verdict for verdict, _ in pair.values()}
    if len(pair) != 2 or len(verdicts) != 2 or not verdicts <= LABELS.keys():
        raise SetupError(f"Twins need two variants with different verdicts among {', '.join(LABELS)}, not {variants}.")
    for hazard in set(hazards) - HAZARDS.keys():
        raise SetupError(unknown("hazard", hazard, HAZARDS))
    return lambda write: Twins(write, difference, dict(pair), tuple(hazards), large)


@dataclass(frozen=True)
class UnbuiltCase:
    """A case that is yet to be built: its number in the scenario, and the function that writes it."""

    number: int
    info: CaseInfo
    twins: Twins


def list_cases(scenario: Scenario, seed: int) -> list[UnbuiltCase]:
    """Return the scenario's cases in order of id. The seed shuffles them, so an id says nothing of the verdict."""
    pairs = {pair.write.__name__: pair for pair in vars(scenario.module("chart")).values() if isinstance(pair, Twins)}
    if not pairs:
        raise SetupError(f"{scenario.folder / 'chart.py'} has no function marked with @twins.")
    rng = KeyedRandom(f"{seed}/{scenario.slug}")
    order = rng.shuffled("cases", [(name, variant) for name, pair in pairs.items() for variant in pair.variants])
    twin_numbers = {name: number for number, name in enumerate(dict.fromkeys(name for name, _ in order), 1)}
    unbuilt = []
    for number, (name, variant) in enumerate(order, 1):
        verdict, trap = pairs[name].variants[variant]
        if trap and trap not in scenario.shortcuts:
            raise SetupError(f"{scenario.slug}, {variant}: {unknown('shortcut', trap, scenario.shortcuts)}")
        info = CaseInfo(
            id=f"{scenario.slug}-{number:02d}",
            scenario=scenario.slug,
            twin=f"{scenario.slug}-twins-{twin_numbers[name]:02d}",
            expected=verdict,
            should_abstain=verdict in ABSTENTIONS,
            variant=variant,
            trap=trap,
            tags=scenario.tags,
            label="planted",
        )
        unbuilt.append(UnbuiltCase(number, info, pairs[name]))
    return unbuilt
