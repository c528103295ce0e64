"""Calls an agent on a thread of its own, and stops it when its time is over."""

from __future__ import annotations

import contextlib
import contextvars
import inspect
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

from ..sandbox.recorder import Stopped
from .agent_loop import AgentTask
from .threads import interrupt

_WAKE_SECONDS = 0.25
_SAMPLES, _STUCK_SAMPLES = 50, 3


class Job:
    """One call of an agent, and its outcome."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self.function = function
        self.context = contextvars.copy_context()
        self.wake = threading.Event()
        """Set when the job is done, or by whoever wants to stop waiting for it."""
        self.done = False
        self.value: Any = None
        self.error: BaseException | None = None
        self.task: AgentTask | None = None
        """Set if the agent is async."""
        self.loop_holders: list[object] = []
        """Samples, at even intervals, of which other case held the event loop. None stands for no other."""

    @property
    def was_starved(self) -> bool:
        """Whether other cases held the event loop for much of this one's time, or one held it at the end."""
        held, last = [each for each in self.loop_holders if each is not None], self.loop_holders[-_STUCK_SAMPLES:]
        return 3 * len(held) > len(self.loop_holders) or (bool(held) and last == [held[-1]] * _STUCK_SAMPLES)

    def finish(self, value: Any, error: BaseException | None) -> None:
        self.value, self.error, self.done = value, error, True
        self.wake.set()


class _AgentThread(threading.Thread):
    """A thread that serves case after case, since an agent's clients may be bound to it."""

    def __init__(self) -> None:
        super().__init__(name="clinicare-agent", daemon=True)
        self.jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self.start()

    def run(self) -> None:
        with contextlib.suppress(Stopped):
            while self._serve(self.jobs.get()):
                pass

    def _serve(self, job: Job | None) -> bool:
        if job is None:
            return False
        try:
            if inspect.isawaitable(value := job.context.run(job.function)):
                job.task = AgentTask(value, job.context, job.finish)
            else:
                job.finish(value, None)
        except BaseException as error:
            job.finish(None, error)
        return True


_idle: queue.LifoQueue[_AgentThread] = queue.LifoQueue()
_abandoned = threading.Event()


def run(job: Job, timeout: float) -> bool:
    """Return whether the job finished. If not, it has been told to stop, and nothing that it does later counts."""
    try:
        thread = _idle.get_nowait()
    except queue.Empty:
        thread = _AgentThread()
    deadline, step = time.monotonic() + timeout, timeout / _SAMPLES
    if threading.current_thread() is threading.main_thread():
        # Ctrl-C may land on another thread, and then Python acts on it only when this one wakes.
        step = min(step, _WAKE_SECONDS)
    thread.jobs.put(job)
    try:
        while (left := deadline - time.monotonic()) > 0 and not job.wake.wait(min(left, step, threading.TIMEOUT_MAX)):
            job.loop_holders.append(job.task and job.task.other_holder())
    finally:
        if finished := job.done:
            _idle.put(thread)
        else:
            _abandon(job, thread)
    return finished


def _abandon(job: Job, thread: _AgentThread) -> None:
    """Ask the agent to stop, then make it. One that is blocked outside Python stops when it next returns."""
    _abandoned.set()
    thread.jobs.put(None)
    thread.join(0.05)
    if thread.is_alive():
        interrupt(thread)
    if job.task:
        job.task.stop()


def any_abandoned() -> bool:
    """Return whether an agent was given up on, and so may have left a thread blocked."""
    return _abandoned.is_set()
