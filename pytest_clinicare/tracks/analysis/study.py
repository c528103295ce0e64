"""Defines `Study`, one task of the analysis track, and finds the studies of each family."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .mistakes import Mistake
from .outputs import Outputs
from .sources import MODALITIES, SOURCES

SCOPES = ("study", "icu_stay", "admission", "patient")
CAPABILITIES = ("profile", "align", "phenotype", "associate", "predict")
_NAMES = (
    "ecg-intervals ecg-xray-pairs waveform-measures heart-size low-ef",
    "first-day-vitals intubation-xrays creatinine-aki edema-ventilation icu-death",
    "modality-coverage qtc-first-dose heart-failure-type early-echo readmission",
    "ef-trajectory timeline incident-af qrs-survival one-year-death",
)
FAMILIES = {
    name: (scope, capability)
    for scope, names in zip(SCOPES, _NAMES, strict=True)
    for capability, name in zip(CAPABILITIES, names.split(), strict=True)
}
"""The scope and the capability of each family. A family is a scenario."""


@dataclass(frozen=True, kw_only=True)
class Study:
    question: str
    """The aim, in a sentence or two."""
    protocol: Sequence[str]
    """Paragraphs that state every definition and estimator on which the result depends."""
    steps: Sequence[str]
    """The tables, the joins and their order, which only the goal `step` gives."""
    outputs: Outputs
    design: object
    """The argument of the family's `analyse`: a dataclass of literals, tuples, functions and such dataclasses."""
    sources: Sequence[str]
    """The keys of `SOURCES` that the reference program reads."""
    mistakes: Sequence[Mistake]
    interprets_text: bool = False
    """Whether its result depends on what free text means, for which real data has no exact truth."""

    @property
    def modalities(self) -> tuple[str, ...]:
        used = {SOURCES[name].modality for name in self.sources}
        return tuple(modality for modality in MODALITIES if modality in used)

    @property
    def opens_signals(self) -> bool:
        return any(SOURCES[name].is_signal for name in self.sources)


class NamedStudy(NamedTuple):
    id: str
    family: str
    study: Study

    @property
    def predicts(self) -> bool:
        return FAMILIES[self.family][1] == "predict"


def module_name(family: str) -> str:
    return family.replace("-", "_")


@functools.cache
def studies_of(family: str) -> list[NamedStudy]:
    """Return a family's studies. This imports pandas."""
    module = importlib.import_module(f"{__package__}.families.{module_name(family)}")
    return [NamedStudy(f"{family}-{number:02}", family, study) for number, study in enumerate(module.STUDIES, 1)]


def find_study(study_id: str) -> NamedStudy:
    family, _, number = study_id.rpartition("-")
    return studies_of(family)[int(number) - 1]
