"""What to run, and within which limits."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field
from pathlib import Path

from .._errors import SetupError, unknown
from ..sandbox.meter import TOKEN_KINDS
from .restricted import SALT_VARIABLE

SUBSETS = {"smoke": 1, "dev": 3}
"""How many pairs of twins each takes from a scenario."""
NUMBERS = ("strict", "ehr-complex")
REQUIREMENTS = ("defect-free", "verdict")
MAX_ATTEMPTS = 250_000
"""The most cases times repeats in one run. pytest holds a test for each in memory, in every worker."""
_LARGEST = {"repeats": 1000, "count": 52_000, "seed": 2**64 - 1}


@dataclass(frozen=True)
class Settings:
    track: str = "audit"
    scenarios: tuple[str, ...] = ()
    subset: str | None = None
    seed: int = 0
    data: Path | None = None
    cases: tuple[Path, ...] = ()
    """Files of cases, labels or questions."""
    only: tuple[Path, ...] = ()
    """Lists of ids. A case runs if any of them names it."""
    salt: str | None = field(default_factory=lambda: os.environ.get(SALT_VARIABLE), repr=False)
    require: str = "defect-free"
    timeout: float = 900
    max_calls: int = 200
    repeats: int = 1
    count: int | None = None
    numbers: str = "strict"
    max_tokens: int | None = None
    prices: dict[str, float] | None = None
    policies: bool = True

    def __post_init__(self) -> None:
        choices = {"numbers": NUMBERS, "subset": tuple(SUBSETS), "require": REQUIREMENTS}
        for name, valid in choices.items():
            if (value := getattr(self, name)) is not None and value not in valid:
                raise SetupError(unknown(f"--clinicare-{name}", value, valid))
        if not 0 < self.timeout < math.inf:
            raise SetupError(f"--clinicare-timeout must be a number of seconds above 0, not {self.timeout:g}.")
        for name in ("max_calls", "max_tokens", "repeats", "count"):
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


def read_prices(text: str) -> dict[str, float]:
    """Reads `input=3,output=15`. Cached tokens that have no price of their own cost what input does."""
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
