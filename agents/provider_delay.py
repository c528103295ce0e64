"""Measures how much of a case's time was spent waiting on the provider, and not on the model's own work."""

import statistics
import time

from .usage import CHARACTERS_PER_TOKEN

_SLOW_TOKENS_PER_SECOND = 20
_KEEP_ALIVE_GAP = 0.2
_NORMAL_WAIT, _LONGEST_NORMAL_WAIT = 5.0, 30.0


class RequestTiming:
    """The times at which one request's output arrived."""

    def __init__(self) -> None:
        self._last = self._last_event = self._started = time.monotonic()
        self._ended: float | None = None
        self.waits: list[float] = []
        """Seconds before each piece of output."""
        self.keep_alives = 0
        """How many keep-alives came before any output, as from a server that holds the request in a queue."""
        self.characters = 0
        self.output_tokens = 0
        self.wasted = False
        """Whether the reply was not one of the case's turns."""

    def add_output(self, characters: int) -> None:
        self.waits.append((now := time.monotonic()) - self._last)
        self._last = now
        self.characters += characters

    def add_empty_event(self) -> None:
        """Count an event with no output as a keep-alive, unless it came straight after the one before."""
        now = time.monotonic()
        self.keep_alives += not self.waits and now - self._last_event > _KEEP_ALIVE_GAP
        self._last_event = now

    def end(self) -> None:
        self._ended = time.monotonic()

    @property
    def seconds(self) -> float:
        return (self._ended or time.monotonic()) - self._started

    @property
    def silence(self) -> float:
        """Seconds since the last output."""
        return (self._ended or time.monotonic()) - self._last


class ProviderDelay:
    """The seconds of one case that were lost to the provider."""

    def __init__(self, allowed: float) -> None:
        self._allowed = allowed
        self.timings: list[RequestTiming] = []
        self.backoff = 0.0

    @property
    def lost(self) -> float:
        """The seconds of backoff, wasted requests, queues, and any silence far beyond what is usual for this server."""
        turns = [timing for timing in self.timings if not timing.wasted]
        lost = self.backoff + sum(timing.seconds for timing in self.timings if timing.wasted)
        usual_start = self._usual([timing.waits[0] for timing in turns if timing.waits])
        for timing in turns:
            first, *gaps = [*timing.waits, timing.silence]
            usual_gap = self._usual(gaps[:-1])
            idle = first if timing.keep_alives > 1 else max(0, first - usual_start)
            idle += sum(max(0, gap - usual_gap) for gap in gaps)
            # Output that was billed but not streamed, such as hidden reasoning, accounts for some silence.
            unseen = max(0, timing.output_tokens - timing.characters / CHARACTERS_PER_TOKEN)
            lost += max(0, idle - unseen / _SLOW_TOKENS_PER_SECOND)
        return lost

    @property
    def provider_at_fault(self) -> bool:
        """Whether a case that ran out of time did so through the provider. One brief retry excuses no slow model."""
        return self.lost > self._allowed / 100 or not any(timing.waits for timing in self.timings)

    def _usual(self, waits: list[float]) -> float:
        typical = 2 * statistics.median_low(waits) if len(waits) > 1 else 0
        return min(max(typical, min(_NORMAL_WAIT, self._allowed / 5)), _LONGEST_NORMAL_WAIT)
