"""Defines and loads the TOML catalog of drugs, conditions, problems, tests and note text for synthetic charts."""

from __future__ import annotations

import functools
import tomllib
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from .._errors import SetupError, unknown
from ..ehr.records import grouped

_FOLDER = Path(__file__).with_name("catalog")
Wordings = list[str]
Frequency = Literal["DAILY", "QHS", "BID", "TID", "QID", "Q4H", "Q6H", "Q8H", "Q12H", "Q24H", "ONCE", "PRN"]
T = TypeVar("T")


class _CatalogEntry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Code(_CatalogEntry):
    """A billing code and its title, in each ICD version."""

    icd10: tuple[str, str]
    icd9: tuple[str, str]

    def icd(self, version: int) -> tuple[str, str]:
        return self.icd10 if version == 10 else self.icd9


class Procedure(Code):
    name: str


class Lab(_CatalogEntry):
    itemid: int
    label: str
    category: str
    fluid: str = "Blood"
    unit: str | None = None
    normal: tuple[float, float] | None = None
    normal_in_women: tuple[float, float] | None = None
    usual: tuple[float, float] = (0, 0)
    noise: float = 0
    noise_grows: bool = False
    """Whether `noise` is a share of the level."""
    digits: int = 0
    panel: str | None = None
    short: str
    settles: float = 24
    """The time constant, in hours, with which the level returns to the patient's usual one."""
    flowsheet: tuple[int, str] | None = None
    same_as: str | None = None


class Item(_CatalogEntry):
    """An entry of MIMIC's d_items: something that is recorded in an ICU table."""

    itemid: int
    label: str
    category: str
    table: str
    unit: str | None = None


class FlowsheetItem(_CatalogEntry):
    itemid: int
    label: str
    category: str
    unit: str | None = None
    values: list[str] = []
    numbers: list[float] = []


class FlowsheetGroup(_CatalogEntry):
    """Items of routine nursing documentation that are charted together in the ICU."""

    every: int
    """The hours between entries, or 0 for a single entry."""
    chance: float
    items: list[FlowsheetItem]

    @functools.cached_property
    def cells(self) -> list[list[tuple[int, str, float | None, str | None]]]:
        """Return, for each item, the itemid, value, valuenum and valueuom of each entry that it can have."""
        return [
            [(item.itemid, text or f"{number:g}", number, item.unit) for text, number in zip_longest(*choices)]
            for item in self.items
            for choices in [(item.values, item.numbers)]
        ]


class Drug(_CatalogEntry):
    name: str
    doses: list[float]
    unit: str
    route: str
    frequency: Frequency
    form: str
    group: str
    icu_item: tuple[int, str, str] | None = None
    labs: dict[str, float] = {}
    charted_as: Literal["dose", "flush", "patch", "infusion", "sliding_scale"] = "dose"
    """Which of emar's statuses the background gives it."""
    routine: float = 0
    """The share of admissions in which it is ordered for no particular problem."""

    @functools.cached_property
    def item(self) -> Item | None:
        if self.icu_item is None:
            return None
        itemid, label, category = self.icu_item
        return Item(itemid=itemid, label=label, category=category, table="inputevents", unit=self.unit.lower())


class Condition(Code):
    """A chronic condition, with the home drugs, lab levels and note text that it adds to a chart."""

    chance: float = 0
    min_age: int = 0
    sex: Literal["M", "F"] | None = None
    excludes: list[str] = []
    names: Wordings
    drugs: list[list[str]] = []
    labs: dict[str, float] = {}
    course: Wordings


class SideProblem(Code):
    """A lesser problem of an admission, with its drugs, orders, lab changes and paragraph in the hospital course."""

    chance: float = 0
    anywhere: bool = False
    """Whether it bears on no audit, so that it may be in an admission that a scenario wrote."""
    months: list[int] = []
    """The months in which the background adds it, if it is seasonal."""
    requires: list[str] = []
    excludes: list[str] = []
    titles: Wordings
    drugs: list[list[str]] = []
    orders: list[tuple[str, str]] = []
    labs: dict[str, float] = {}
    """The multiple of each lab's level at its worst."""
    course: list[Wordings]
    followup: Wordings = []


class Exam(_CatalogEntry):
    name: str
    short: str
    order: str
    technique: Wordings
    findings: dict[str, Wordings]
    impression: Wordings


class Imaging(_CatalogEntry):
    exam: str
    findings: dict[str, Wordings] = {}
    impression: Wordings = []


class Culture(_CatalogEntry):
    specimen: str
    organisms: list[str] = []


class Problem(Code):
    """A reason for admission, with its treatment, tests and note text."""

    background: bool = False
    elective: bool = False
    requires: list[str] = []
    holds: list[str] = []
    side: Literal["left", "right"] | None = None
    service: str
    unit: str
    icu_unit: str = "Medical Intensive Care Unit (MICU)"
    complaints: Wordings
    names: Wordings
    drg: tuple[str, str]
    drugs: list[list[str]] = []
    labs: dict[str, float] = {}
    vitals: dict[str, float] = {}
    history: list[Wordings]
    course: list[Wordings]
    exam: dict[str, Wordings] = {}
    instructions: Wordings
    followup: Wordings
    culture: Culture | None = None
    procedure: Procedure | None = None
    imaging: list[Imaging] = []


class Specimen(_CatalogEntry):
    itemid: int
    name: str
    test: tuple[int, str]


class Microbiology(_CatalogEntry):
    specimens: dict[str, Specimen]
    organisms: dict[str, int]
    antibiotics: dict[str, int]


class Phrases(_CatalogEntry):
    allergies: Wordings
    review_of_systems: Wordings
    arrival_on_floor: Wordings
    family_history: Wordings
    surgical_history: Wordings
    function: Wordings
    ward_course: Wordings
    followup: Wordings
    instructions_opening: Wordings
    instructions_closing: Wordings
    admission_exam: dict[str, Wordings]
    discharge_exam: dict[str, Wordings]
    exam_in: dict[str, dict[str, Wordings]]
    summary_addenda: Wordings
    report_addenda: Wordings
    specimen_comments: dict[str, Wordings]


class ClinicalCatalog(_CatalogEntry):
    labs: dict[str, Lab]
    items: dict[str, Item]
    drugs: dict[str, Drug]
    conditions: dict[str, Condition]
    problems: dict[str, Problem]
    side_problems: dict[str, SideProblem]
    flowsheet: dict[str, FlowsheetGroup]
    exams: dict[str, Exam]
    microbiology: Microbiology
    phrases: Phrases
    codes: dict[str, Code] = {}
    procedures: dict[str, Procedure] = {}

    @functools.cached_property
    def diagnoses(self) -> dict[str, Code]:
        """Return everything that can be billed as a diagnosis, by key."""
        return {**self.side_problems, **self.problems, **self.conditions, **self.codes}

    @functools.cached_property
    def panels(self) -> dict[str | None, list[str]]:
        """Return the keys of each panel's labs."""
        return grouped((lab.panel for lab in self.labs.values()), self.labs)

    @functools.cached_property
    def lab_numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.labs)}


def look_up(kind: str, entries: Mapping[str, T], key: str) -> T:
    """Return the catalog entry for the key, or raise a `SetupError` that suggests valid keys."""
    if key not in entries:
        raise SetupError(f"{unknown(kind, key, entries)} A scenario can add its own in catalog.toml.")
    return entries[key]


@functools.cache
def _bundled_tables() -> dict[str, Any]:
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(_FOLDER.glob("*.toml"))}


def _merged(base: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in extra.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged


def load_catalog(extra: Path | None = None) -> ClinicalCatalog:
    """Return the bundled catalog, merged with the scenario's own entries in `extra`, which take precedence."""
    try:
        additions = tomllib.loads(extra.read_text(encoding="utf-8-sig")) if extra and extra.exists() else {}
        return ClinicalCatalog.model_validate(_merged(_bundled_tables(), additions))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, ValidationError) as error:
        raise SetupError(f"{extra} is not a valid catalog: {error}") from error
