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
        self.seconds_lost = 0.0
        """About how long other cases held the event loop while this one was on it."""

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
    deadline, step = time.monotonic() + timeout, min(_WAKE_SECONDS, timeout / 20)
    thread.jobs.put(job)
    try:
        # Ctrl-C may land on another thread, and then Python acts on it only when this one wakes.
        while (left := deadline - time.monotonic()) > 0 and not job.wake.wait(min(left, step)):
            job.seconds_lost += step if job.task and job.task.is_held_up() else 0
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
