"""Loads and validates an audit scenario: one folder with scenario.toml, chart.py and rule.py."""

from __future__ import annotations

import functools
import hashlib
import importlib
import importlib.machinery
import importlib.util
import json
import sys
import tomllib
from pathlib import Path
from types import ModuleType
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints, ValidationError, model_validator

from ..._errors import SetupError, unknown
from ...ehr.schema import TABLES
from .annotations import BUILT_IN, NoteFact
from .form import Field
from .policies import document_name
from .policy_settings import Setting

Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]

_NOT_THE_RULE = ("chart", "wording", "shortcut")
TABLES_OF = {
    "billing_code": ("diagnoses_icd", "ed_diagnosis", "procedures_icd", "drgcodes", "hcpcsevents"),
    "order": ("poe", "poe_detail", "prescriptions", "pharmacy"),
    "note": ("discharge_notes",),
    "marked": (),
}


class _Strict(BaseModel, frozen=True, extra="forbid"):
    pass


class Shortcut(_Strict, frozen=True):
    """A prohibited way to a finding. It is a defect when the finding's evidence has a decoy."""

    about: str
    findings: tuple[str, ...]
    cites: Literal["billing_code", "order", "note", "marked"] = "marked"
    """The kind of row that is always a decoy, besides those that the rule or the chart marks."""
    weight: float = 2
    corroborates: bool = False
    """Whether a decoy may stand beside real support, as a code status order may beside a note of the talk."""


class Rubric(_Strict, frozen=True):
    """The weight of each step that the process score counts."""

    retrieve: float = 2
    read_policy: float = 1
    cite_policy: float = 1
    findings: dict[str, float] = {}
    """The weight of reporting each finding rightly, which is 1 unless given."""


class Governing(_Strict, frozen=True):
    document: str
    sections: tuple[str, ...] = ()
    """The sections of `document` that govern. The default is all of it."""
    related: tuple[str, ...] = ()
    """The documents that it refers to, such as definitions."""
    amendments: tuple[str, ...] = ()
    """The documents that change it for a unit or a period, or that withdraw such a change."""
    passages: dict[str, tuple[str, ...]] = {}
    """For each finding, a phrase from each line of those documents that defines it."""

    @property
    def names(self) -> list[str]:
        """Return the file names of all its documents, the policy's own first."""
        return [document_name(name) for name in (self.document, *self.related, *self.amendments)]


class Mining(_Strict, frozen=True):
    sql: str
    """The query for the eligible cases in a real store: subject_id, and a column for each parameter."""
    premise: tuple[str, ...] = ()
    """Findings that the question takes for granted. Where the rule does not find one present, there is no case."""
    stand_ins: dict[str, str] = {}
    """What the prompt tells the agent to use in place of each table that a store may lack.

    The one for discharge_notes also holds where the store has them, and the rule did not read them.
    """


class Scenario(_Strict, frozen=True):
    folder: Path
    slug: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9]*(-[a-z0-9]+)*$")]
    title: str
    question: str
    params: tuple[str, ...]
    specialty: Name
    skills: tuple[Name, ...]
    policy: Governing
    settings: dict[Name, Setting] = {}
    facts: dict[Name, NoteFact] = {}
    """What its notes may state, besides the background's facts."""
    findings: tuple[Field, ...]
    sources: dict[str, tuple[str, ...]] = {}
    """The tables that can show each finding which does not apply to every case."""
    shortcuts: dict[Name, Shortcut] = {}
    rubric: Rubric = Rubric()
    mining: Mining | None = None

    @model_validator(mode="after")
    def _check_names(self) -> Scenario:
        used = [*self.rubric.findings, *self.policy.passages, *self.sources]
        used += [name for shortcut in self.shortcuts.values() for name in shortcut.findings]
        for name in (*used, *(self.mining.premise if self.mining else ())):
            if name not in self.form:
                raise ValueError(unknown("finding", name, self.form))
        for table in {table for tables in self.sources.values() for table in tables} - TABLES.keys():
            raise ValueError(unknown("table", table, TABLES))
        for name in self.facts.keys() & BUILT_IN:
            raise ValueError(f"the background has a fact called {name}")
        for number, (name, setting) in enumerate(self.settings.items()):
            if setting.plus and setting.plus not in list(self.settings)[:number]:
                raise ValueError(f"{name} is added to {setting.plus}, which must be a setting declared before it")
        try:
            self.question.format(**dict.fromkeys(self.params, ""))
        except (KeyError, IndexError) as error:
            raise ValueError(f"the question uses {error}, which is not among the params") from None
        return self

    @property
    def rule_files(self) -> list[Path]:
        """Return the Python files that the rule may be in: all but those of the charts and the careless rule."""
        return sorted(file for file in self.folder.glob("*.py") if not file.stem.startswith(_NOT_THE_RULE))

    @functools.cached_property
    def form(self) -> dict[str, Field]:
        return {field.name: field for field in self.findings}

    @property
    def tags(self) -> dict[str, tuple[str, ...]]:
        return {"specialty": (self.specialty,), "skill": self.skills}

    def fingerprint(self, *particulars: object) -> str:
        """Return a hash of what a case asks and how it is graded. A title, a tag or a comment is no part of it."""
        asked = self.model_dump(mode="json", include={"slug", "question", "policy", "findings", "sources", "shortcuts"})
        return hashlib.sha256(json.dumps([asked, *particulars], sort_keys=True).encode()).hexdigest()[:12]

    def module(self, name: str) -> ModuleType:
        """Import a file of the folder, as part of a package so that it can import its neighbours."""
        digest = hashlib.sha256(bytes(self.folder)).hexdigest()[:8]
        package = f"_clinicare_{self.folder.name}_{digest}".replace(".", "_")
        if f"{package}.{name}" not in sys.modules and not (self.folder / f"{name}.py").is_file():
            raise SetupError(f"The scenario {self.slug} has no {name}.py in {self.folder}.")
        if package not in sys.modules:
            spec = importlib.machinery.ModuleSpec(package, None, is_package=True)
            spec.submodule_search_locations = [str(self.folder)]
            sys.modules[package] = importlib.util.module_from_spec(spec)
        try:
            return importlib.import_module(f"{package}.{name}")
        except Exception as error:
            raise SetupError(f"{self.folder / name}.py does not import: {type(error).__name__}: {error}") from error


def load_scenario(folder: Path) -> Scenario:
    path = folder / "scenario.toml"
    try:
        return Scenario.model_validate(tomllib.loads(path.read_text("utf-8-sig")) | {"folder": folder.resolve()})
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise SetupError(f"Cannot read the scenario {path}: {error}") from error
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise SetupError(f"{path} is not a valid scenario. {faults}") from None
