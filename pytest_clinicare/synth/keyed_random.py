"""Generates random values that depend only on a seed and a key, and not on the order of the calls.

Twins share a seed, so their charts differ only where the scenario made them differ. Changing a key changes the charts.
"""

from __future__ import annotations

import functools
import hashlib
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from . import templates

T = TypeVar("T")


@dataclass(frozen=True)
class KeyedRandom:
    """A random number generator that always returns the same value for the same seed and key."""

    seed: str

    def child(self, *key: object) -> KeyedRandom:
        """Return an independent generator whose seed is this one's followed by the key."""
        return KeyedRandom(f"{self.seed}/{'/'.join(map(str, key))}")

    def fraction(self, key: object) -> float:
        """Return a number that is at least 0 and less than 1."""
        return int.from_bytes(hashlib.blake2b(f"{self.seed}/{key}".encode(), digest_size=6).digest()) / 2**48

    def rolls(self, key: object, count: int) -> bytes:
        """Return numbers from 0 to 255, for a whole column at once. A longer list begins with the shorter one."""
        return hashlib.shake_128(f"{self.seed}/{key}".encode()).digest(count)

    def chance(self, key: object, probability: float) -> bool:
        return self.fraction(key) < probability

    def uniform(self, key: object, low: float, high: float) -> float:
        return low + (high - low) * self.fraction(key)

    def randint(self, key: object, low: int, high: int) -> int:
        """Return an integer from `low` to `high`, both included."""
        return low + int((high - low + 1) * self.fraction(key))

    def choice(self, key: object, options: Sequence[T]) -> T:
        return options[int(len(options) * self.fraction(key))]

    def shuffled(self, key: object, items: Sequence[T]) -> list[T]:
        """Return the items in random order. The relative order of two items does not depend on the other items."""
        return sorted(items, key=lambda item: self.fraction(f"{key}/{item}"))

    def sequential(self, key: object) -> random.Random:
        """Return an ordinary generator, whose values do depend on the order of the calls."""
        return random.Random(f"{self.seed}/{key}")

    @functools.cached_property
    def _salt(self) -> int:
        return int.from_bytes(self.rolls("templates", 8))

    def fill_template(self, wordings: str | Sequence[str], words: Mapping[str, str]) -> str:
        """Choose a wording, choose one option of each `[this|that]` in it, and fill in each `{placeholder}`."""
        return templates.fill(wordings, words, self._salt)
