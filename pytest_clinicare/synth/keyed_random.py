"""Generates random values that depend only on a seed and a key, and not on the order of the calls.

Twins share a seed, so their charts differ only where the scenario made them differ. Changing a key changes the charts.
"""

from __future__ import annotations

import hashlib
import random
import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")
_ALTERNATIVES = re.compile(r"\[([^\[\]]*\|[^\[\]]*)\]")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class KeyedRandom:
    """A random number generator that always returns the same value for the same seed and key."""

    def __init__(self, seed: str) -> None:
        self._seed = seed

    def child(self, *key: object) -> KeyedRandom:
        """Return an independent generator whose seed is this one's followed by the key."""
        return KeyedRandom(f"{self._seed}/{'/'.join(map(str, key))}")

    def fraction(self, key: object) -> float:
        """Return a number that is at least 0 and less than 1."""
        return int.from_bytes(hashlib.blake2b(f"{self._seed}/{key}".encode(), digest_size=6).digest()) / 2**48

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
        return random.Random(f"{self._seed}/{key}")

    def fill_template(self, wordings: str | Sequence[str], words: Mapping[str, str]) -> str:
        """Choose a wording, choose one option of each `[this|that]` in it, and fill in each `{placeholder}`."""
        text = wordings if isinstance(wordings, str) else self.choice(wordings[0], wordings)
        text = _ALTERNATIVES.sub(lambda match: self.choice(match[0], match[1].split("|")), text)
        return _PLACEHOLDER.sub(lambda match: words[match[1]], text)


class IdGenerator:
    """A source of random MIMIC-like ids, which reveal nothing about a case.

    Every id is `slot` modulo `slots`, so patients with different slots never share one.
    """

    def __init__(self, rng: KeyedRandom, slot: int, slots: int) -> None:
        self._stream = rng.sequential("ids")
        self._slot, self._slots = slot, slots
        self._used: set[int] = set()

    def new(self, low: int = 10_000_000, high: int = 99_000_000) -> int:
        while True:
            number = (
                low // self._slots + 1 + int(self._stream.random() * ((high - low) // self._slots - 1))
            ) * self._slots
            if number not in self._used:
                self._used.add(number)
                return number + self._slot
