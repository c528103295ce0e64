"""Defines and loads the TOML catalog of drugs, conditions, problems, tests and note text for synthetic charts."""

from __future__ import annotations

import functools
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from .._errors import SetupError, unknown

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

    @property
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


class ClinicalCatalog(_CatalogEntry):
    labs: dict[str, Lab]
    items: dict[str, Item]
    drugs: dict[str, Drug]
    conditions: dict[str, Condition]
    problems: dict[str, Problem]
    exams: dict[str, Exam]
    microbiology: Microbiology
    phrases: Phrases
    codes: dict[str, Code] = {}
    procedures: dict[str, Procedure] = {}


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
