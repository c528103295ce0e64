"""Generates the ids of a synthetic patient's rows, which look like MIMIC's and reveal nothing about a case."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from .._errors import SetupError
from .keyed_random import KeyedRandom

ID_COLUMNS = frozenset(
    [
        "subject_id",
        "hadm_id",
        "stay_id",
        "transfer_id",
        "specimen_id",
        "micro_specimen_id",
        "pharmacy_id",
        "orderid",
        "linkorderid",
    ]
)
_LARGEST_OFFSET = 2_000_000
_BLOCKS, _BLOCK_SIZE = 100, 10_007
"""Each admission draws ids from a block of its own. The size is a prime, so that any stride visits every id once."""


class IdGenerator:
    """The source of one patient's ids.

    It returns base ids, to which `offset` is added when the tables are made. Twins have the same base ids and
    different offsets, so an admission that is the same in both is generated once. Every final id is `slot` modulo
    `slots`, so patients with different slots never share one.
    """

    def __init__(self, rng: KeyedRandom, slot: int, slots: int) -> None:
        self._slots = slots
        self.offset = slot + slots * rng.randint(f"offset {slot}", 0, _LARGEST_OFFSET // slots - 1)
        self._used: set[int] = set()
        self._blocks: set[int] = set()

    def new(self, rng: KeyedRandom, key: object, low: int, high: int) -> int:
        """Return an unused base id whose final id is from `low` to `high`."""
        number = rng.randint(f"id {key}", low // self._slots + 1, (high - _LARGEST_OFFSET) // self._slots - 200)
        number = next(free for free in itertools.count(number) if free not in self._used)
        self._used.add(number)
        return number * self._slots

    def new_block(self, rng: KeyedRandom) -> int:
        """Return an unused block, for `series`."""
        if len(self._blocks) == _BLOCKS:
            raise SetupError(f"A synthetic patient can have at most {_BLOCKS - 1} admissions.")
        block = rng.randint("block", 0, _BLOCKS - 1)
        while block in self._blocks:
            block = (block + 1) % _BLOCKS
        self._blocks.add(block)
        return block

    def series(self, rng: KeyedRandom, block: int) -> Iterator[int]:
        """Yield the base ids of a block, in random order."""
        first, stride = rng.randint("first id", 0, _BLOCK_SIZE - 1), rng.randint("id stride", 1000, 9000)
        for count in range(_BLOCK_SIZE):
            yield (40_000_000 // self._slots + (first + count * stride) % _BLOCK_SIZE * _BLOCKS + block) * self._slots
        raise SetupError(f"A synthetic admission can have at most {_BLOCK_SIZE:,} orders, inputs and specimens.")
