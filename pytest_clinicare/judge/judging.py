"""Has the judge rule on a run's answers, several at once, until they are done or it must stop."""

from __future__ import annotations

import contextlib
import math
import os
import signal
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any

from .._errors import SetupError
from ..engine.threads import DaemonExecutor
from ..runs.budget import Budget
from ..runs.reader import StoredRun
from ..runs.results import Result
from ..sandbox.usage import Usage
from ..tracks.transcript import RubricItem
from .model_judge import Judge, JudgeOutcome, Request
from .results import JudgedCase

_WAKE_SECONDS = 0.25
"""Ctrl-C may land on another thread, and then Python acts on it only when this one wakes."""


class Judging:
    """One command's rulings, what they cost, and why it stopped early."""

    def __init__(
        self,
        judge: Judge,
        run: StoredRun,
        rubric: Callable[[Mapping[str, Any]], list[RubricItem]],
        budget: Budget,
        progress: Callable[[str], None],
    ) -> None:
        self._judge, self._run, self._rubric, self._budget, self._progress = judge, run, rubric, budget, progress
        self._in_flight: dict[Future[JudgeOutcome], tuple[Result, Path]] = {}
        self._rulings: dict[Path, dict[str, bool] | None] = {}
        self._unruled: dict[Path, Result] = {}
        self._ended = 0
        self.usage: Usage | None = None
        self.errors: Counter[str] = Counter()
        self.refusal: SetupError | None = None
        self.interrupted = False

    def judge_all(self, answered: Sequence[Result], concurrency: int) -> list[JudgedCase]:
        """Return a case for each answer, in the run's order. Cached rulings count even after a stop."""
        self._judge.cache.mkdir(mode=0o700, exist_ok=True)
        asked = []
        # Every trace is read before the first request, so that a damaged one costs nothing.
        for result in answered:
            request = self._request(result)
            asked.append((result, request.criteria, request.file))
            if self._rulings.setdefault(request.file, request.cached()) is None:
                # Repeats that ask the same thing get one ruling, whether or not they would be in flight together.
                self._unruled.setdefault(request.file, result)
        with self._finishing_on_interrupt():
            try:
                self._start_all(concurrency)
            except KeyboardInterrupt:
                self._in_flight.clear()
                raise
            finally:
                while self._in_flight:
                    self._collect()
        return [JudgedCase.of(result, criteria, self._rulings[file]) for result, criteria, file in asked]

    def _request(self, result: Result) -> Request:
        trace = self._run.require_trace(result)
        try:
            return self._judge.request(trace, self._rubric(trace))
        except (KeyError, TypeError, ValueError) as error:
            raise SetupError(f"{self._run.path / result.trace_file} is damaged ({type(error).__name__}).") from None

    def _start_all(self, concurrency: int) -> None:
        executor = DaemonExecutor()
        for file, result in self._unruled.items():
            request = self._request(result)
            self._collect(timeout=0)
            while len(self._in_flight) >= max(1, math.ceil(min(self._budget.cases_left, concurrency))):
                self._collect()
            if self.interrupted or self.refusal or self._budget.reason_to_stop:
                return
            self._in_flight[executor.submit(self._judge.rule, request)] = result, file

    def _collect(self, timeout: float = _WAKE_SECONDS) -> None:
        for future in wait(self._in_flight, timeout, FIRST_COMPLETED).done:
            (result, file), outcome = self._in_flight.pop(future), future.result()
            self._rulings[file], self.refusal = outcome.holds, self.refusal or outcome.refusal
            status = "infra_error" if outcome.holds is None else "graded"
            self._budget.add(result.model_copy(update={"usage": outcome.usage, "status": status}))
            if outcome.usage:
                self.usage = (self.usage or Usage()) + outcome.usage
            self.errors.update([outcome.error] if outcome.error else [])
            self._ended += 1
            self._progress(f"{'judged' if outcome.holds else 'no ruling on'} {self._ended} of {len(self._unruled)}")

    @contextlib.contextmanager
    def _finishing_on_interrupt(self) -> Iterator[None]:
        """Let a first Ctrl-C stop only new cases, since those in flight are paid for. A second abandons them."""

        def stop(number: int, frame: object) -> None:
            self.interrupted = True
            signal.signal(signal.SIGINT, signal.default_int_handler)
            # Not through `print`, which may be the very call that was interrupted.
            os.write(2, b"Finishing the cases in flight. Press Ctrl-C again to abandon them.\n")

        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, stop)
        try:
            with contextlib.suppress(KeyboardInterrupt):
                yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
