"""Defines `Settings`, a run's selection of cases, limits and prices, and parses scenario globs and prices."""

from __future__ import annotations

import fnmatch
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._errors import SetupError, unknown
from ..sandbox.usage import TOKEN_KINDS

SUBSETS = {"smoke": 1, "dev": 3}
"""How many pairs of twins each takes from a scenario."""
SALT_VARIABLE = "CLINICARE_SALT"
DEFAULT_TRACK = "audit"
REQUIREMENTS = ("defect-free", "verdict")
MAX_ATTEMPTS = 250_000
"""The most cases times repeats in one run. pytest holds a test for each in memory, in every worker."""
_LARGEST = {"repeats": 1000, "seed": 2**64 - 1}


@dataclass(frozen=True)
class Settings:
    """The options of a run that its track may need."""

    track: str = DEFAULT_TRACK
    scenarios: tuple[str, ...] = ()
    subset: str | None = None
    seed: int = 0
    data: Path | None = None
    cases: tuple[Path, ...] = ()
    """The files given with --clinicare-cases."""
    salt: str | None = field(default_factory=lambda: os.environ.get(SALT_VARIABLE), repr=False)
    require: str = "defect-free"
    timeout: float = 900
    max_calls: int = 200
    repeats: int = 1
    max_tokens: int | None = None
    prices: dict[str, float] | None = None
    policies: bool = True
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The values of the track's own options."""

    def __post_init__(self) -> None:
        # A file that is given twice counts once.
        distinct = {os.path.realpath(path): path for path in reversed(self.cases)}
        object.__setattr__(self, "cases", tuple(dict.fromkeys(distinct[os.path.realpath(path)] for path in self.cases)))
        choices = {"subset": tuple(SUBSETS), "require": REQUIREMENTS}
        for name, valid in choices.items():
            if (value := getattr(self, name)) is not None and value not in valid:
                raise SetupError(unknown(f"--clinicare-{name}", value, valid))
        if not 0 < self.timeout < math.inf:
            raise SetupError(f"--clinicare-timeout must be a number of seconds above 0, not {self.timeout:g}.")
        for name in ("max_calls", "max_tokens", "repeats"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise SetupError(f"--clinicare-{name.replace('_', '-')} must be 1 or more, not {value}.")
        if self.seed < 0:
            raise SetupError(f"The seed must be 0 or more, not {self.seed}.")
        for name, most in _LARGEST.items():
            if (value := getattr(self, name)) is not None and value > most:
                raise SetupError(f"--clinicare-{name} can be at most {most:,}, not {value:,}.")

    def check_attempts(self, cases: int) -> None:
        """Refuse a run of so many cases if pytest would take minutes and gigabytes just to collect it."""
        if cases * self.repeats > MAX_ATTEMPTS:
            raise SetupError(
                f"{cases:,} cases with --clinicare-repeats={self.repeats} are {cases * self.repeats:,} tests, and a run"
                f" can have at most {MAX_ATTEMPTS:,}. Lower the repeats, or narrow the cases with --clinicare-scenario"
                " or --clinicare-subset."
            )


def matching_scenarios(patterns: Sequence[str], slugs: Sequence[str]) -> list[str]:
    """Return the scenarios that match any of the globs, or all of them if there is none."""
    chosen: set[str] = set()
    for pattern in patterns or ["*"]:
        if not (matched := fnmatch.filter(slugs, pattern.strip().lower().replace("_", "-"))):
            raise SetupError(unknown("scenario", pattern, slugs))
        chosen.update(matched)
    return [slug for slug in slugs if slug in chosen]


def read_prices(text: str) -> dict[str, float]:
    """Read `input=3,output=15`. Cached tokens that have no price of their own cost what input does."""
    advice = "Give the price of a million tokens, as in --clinicare-price=input=3,output=15,cache_read=0.3"
    prices = {}
    for part in text.split(","):
        kind, _, number = (piece.strip() for piece in part.partition("="))
        if kind not in TOKEN_KINDS:
            raise SetupError(f"{unknown('kind of token', kind, TOKEN_KINDS)} {advice}")
        try:
            prices[kind] = float(number.removeprefix("$"))
        except ValueError:
            prices[kind] = math.nan
        if not 0 <= prices[kind] < math.inf:
            raise SetupError(f"{number!r} is not a price. {advice}")
    if not {"input", "output"} <= prices.keys():
        raise SetupError(f"Both input and output need a price. {advice}")
    return {kind: prices.get(kind, prices["input"]) for kind in TOKEN_KINDS}
