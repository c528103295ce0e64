"""Randomness that is keyed by what it is for.

Each background choice depends on the seed and its own key, never on how many choices came before. So twins, which share
a seed, stay the same everywhere but where their drafts differ.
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
    def __init__(self, seed: str) -> None:
        self._seed = seed

    def child(self, *key: object) -> KeyedRandom:
        return KeyedRandom(f"{self._seed}/{'/'.join(map(str, key))}")

    def fraction(self, key: object) -> float:
        """From 0 up to 1."""
        return int.from_bytes(hashlib.blake2b(f"{self._seed}/{key}".encode(), digest_size=6).digest()) / 2**48

    def chance(self, key: object, probability: float) -> bool:
        return self.fraction(key) < probability

    def uniform(self, key: object, low: float, high: float) -> float:
        return low + (high - low) * self.fraction(key)

    def randint(self, key: object, low: int, high: int) -> int:
        """From low to high, both included."""
        return low + int((high - low + 1) * self.fraction(key))

    def choice(self, key: object, options: Sequence[T]) -> T:
        return options[int(len(options) * self.fraction(key))]

    def shuffled(self, key: object, items: Sequence[T]) -> list[T]:
        """An order in which two items keep their places, whatever else is in the list."""
        return sorted(items, key=lambda item: self.fraction(f"{key}/{item}"))

    def sequential(self, key: object) -> random.Random:
        return random.Random(f"{self._seed}/{key}")

    def fill_template(self, wordings: str | Sequence[str], words: Mapping[str, str]) -> str:
        """Picks a wording, settles each `[this|that]` in it, and fills each `{placeholder}`."""
        text = wordings if isinstance(wordings, str) else self.choice(wordings[0], wordings)
        text = _ALTERNATIVES.sub(lambda match: self.choice(match[0], match[1].split("|")), text)
        return _PLACEHOLDER.sub(lambda match: words[match[1]], text)


class IdGenerator:
    """MIMIC-like ids that tell nothing, and that no other case of the scenario has."""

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
