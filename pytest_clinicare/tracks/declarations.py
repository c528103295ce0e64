"""Defines what a track declares before any case runs: `Option`, `App`, `Metric` and `CaseInfo`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, SerializerFunctionWrapHandler, model_serializer

from .._errors import SetupError, unknown

METRIC_NAME = re.compile(r"[a-z][a-z0-9_]{0,59}")
Score = bool | float | None
"""One attempt's value of a metric. None means that the metric does not apply to it."""


@dataclass(frozen=True)
class Option:
    """A track's setting. The name `count` gives `--clinicare-count`, the ini key `clinicare_count` and `--count`."""

    name: str
    help: str
    type: type[int | float | str | bool | Path] = str
    default: Any = None
    choices: Sequence[str] = ()
    load: Callable[[Path], dict[str, Any]] | None = None
    """For an option that names a file: reads it. What it returns is the option's value, which a run records."""
    local: bool = False
    """Whether it describes this machine, as a folder or a command does. A run does not record it."""

    def read(self, value: Any, folder: Path = Path()) -> Any:
        """Return the value as the option's type, or the default for None. A file's path starts from `folder`."""
        flag = f"--clinicare-{self.name.replace('_', '-')}"
        if value is None:
            return self.default
        if self.load:
            return value if isinstance(value, dict) else self.load(folder / Path(value).expanduser()) if value else None
        if self.type is Path:
            return folder / Path(value).expanduser() if value else None
        if self.choices and value not in self.choices:
            raise SetupError(unknown(flag, value, self.choices))
        try:
            return self.type(value)
        except ValueError:
            raise SetupError(f"{flag} must be a {'whole ' * (self.type is int)}number, not {value!r}.") from None

    @property
    def metavar(self) -> str:
        return "FILE" if self.load else "PATH" if self.type is Path else "VALUE" if self.type is str else "N"


GOAL = Option(
    "goal",
    "intent (default): the agent gets the aim. step: it also gets the route, such as an audit's form of findings.",
    default="intent",
    choices=("intent", "step"),
)


@dataclass(frozen=True)
class App:
    """Software that some of a track's cases need, which `clinicare apps install` fetches."""

    name: str
    version: str
    folder: Path
    is_installed: bool
    install: Callable[[Callable[[str], None]], None]
    """Installs it, and reports its progress to the function."""


class Metric(BaseModel, frozen=True, extra="forbid"):
    """The definition of a metric that a track or a user adds to those of every run."""

    name: str = Field(pattern=f"^{METRIC_NAME.pattern}$")
    meaning: str = ""
    kind: Literal["rate", "share", "number", "defect"] = "number"
    """Each attempt has True or False, a value from 0 to 1, any number, or a defect with this id or none."""
    higher_is_better: bool = True
    """Ignored for a defect, of which fewer is always better."""
    headline: bool = False
    """Whether it is in the scorecard's first table, and is tested against a baseline."""
    needs_gold: bool = False
    """Whether it cannot be measured on a case that has only a label."""
    mean_over: str | None = None
    """For a share or a number, a kind of tag. The metric is then the mean of the means of those tags."""
    by_tag: bool = False
    """Whether the reports also give it for each tag."""

    @property
    def more_is_better(self) -> bool:
        return self.higher_is_better and self.kind != "defect"

    @model_serializer(mode="wrap")
    def _without_defaults(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if value != Metric.model_fields[name].default}


class CaseInfo(BaseModel, frozen=True, extra="forbid"):
    """What is known of a case before its data is opened: enough to select it, and to count it if it never runs."""

    id: str
    scenario: str
    expected: str
    """The right answer in a few words, or one of the track's `labels`."""
    params: Mapping[str, Any] = Field(default={}, exclude=True)
    """JSON data that the track needs to open the case. It is hashed into `content`, and is not stored."""
    twin: str | None = None
    """A name that it shares with the case that differs from it in one fact."""
    should_abstain: bool = False
    variant: str | None = None
    trap: str | None = None
    """The shortcut that gives the wrong answer here."""
    tags: dict[str, tuple[str, ...]] = {}
    """By kind, such as specialty. Each tag is a marker, and each kind a table in the report."""
    label: str = "planted"
    """Where the expected answer comes from, such as "planted" or "rule-labelled"."""
    checked: bool = True
    """False if it has a label and no gold evidence, so that it can never be called defect-free."""
    content: str | None = None
    """A hash of the data, a dash, and a hash of the question and its gold. Baselines pair cases by it."""


def marker_names(scenario: str, tags: Mapping[str, tuple[str, ...]]) -> list[str]:
    """Return the names of the pytest markers for a scenario and its tags."""
    return [scenario.replace("-", "_"), *(tag for names in tags.values() for tag in names)]
