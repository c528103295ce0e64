"""Watches a case's prompt token counts for signs that the server drops part of each request."""

import math

_SMALLEST_CONTEXT = 1500
"""A lower count is a mock's, or leaves out a cached prefix."""
_MOST_CHARACTERS_PER_TOKEN = 5.5
_NOTICEABLE_GROWTH = 200


class PromptCounts:
    """The size of each request of a case, and the prompt tokens that the server reported for it."""

    def __init__(self) -> None:
        self._sizes: list[int] = []
        self._counts: list[int] = []

    def add(self, characters: int, tokens: int) -> None:
        self._sizes.append(characters)
        self._counts.append(tokens)

    @property
    def peak(self) -> int:
        return max(self._counts)

    @property
    def suspect(self) -> bool:
        """Whether the last count is too low and sits at a usual context size, or counts that moved have stalled."""
        count = self._counts[-1]
        if count < _SMALLEST_CONTEXT:
            return False
        if self._too_low and abs(count - 2 ** round(math.log2(count))) <= 8:
            return True
        if len(set(self._counts)) == 1:
            return False
        # A count that falls further leaves out a cached prefix.
        before = self._counts[-2]
        return 0.8 * before <= count <= before and self._sizes[-1] - self._sizes[-2] >= _NOTICEABLE_GROWTH

    @property
    def never_grew(self) -> bool:
        """Whether every count was the same and too low. That is weak evidence, since a mock's are constant too."""
        return (
            len(self._counts) > 2 and len(set(self._counts)) == 1 and self.peak >= _SMALLEST_CONTEXT and self._too_low
        )

    @property
    def _too_low(self) -> bool:
        return self._sizes[-1] > self._counts[-1] * _MOST_CHARACTERS_PER_TOKEN
