"""Calls an agent, sync or async, and gives up on it when its time is over."""

from __future__ import annotations

import asyncio
import concurrent.futures.thread
import contextlib
import contextvars
import ctypes
import inspect
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

from ..sandbox.sandbox import Stopped

_GRACE_SECONDS = 0.5
_WAKE_SECONDS = 0.25


class Job:
    def __init__(self, function: Callable[[], Any]) -> None:
        self.function = function
        self.context = contextvars.copy_context()
        self.wake = threading.Event()
        """Set when the job is done, or by whoever wants to stop waiting for it."""
        self.done = False
        self.value: Any = None
        self.error: BaseException | None = None


class _AgentThread(threading.Thread):
    """One thread and one event loop serve case after case, since an agent's clients may be bound to either."""

    def __init__(self) -> None:
        super().__init__(name="clinicare-agent", daemon=True)
        self.jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._task: asyncio.Task[Any] | None = None
        self.start()

    def run(self) -> None:
        with contextlib.suppress(Stopped), contextlib.closing(asyncio.new_event_loop()) as loop:
            while job := self.jobs.get():
                try:
                    job.value = job.context.run(job.function)
                    if inspect.isawaitable(job.value):
                        self._task = loop.create_task(_awaited(job.value), context=job.context)
                        job.value = loop.run_until_complete(self._task)
                except BaseException as error:
                    job.error = error
                self._task, job.done = None, True
                job.wake.set()

    def abandon(self) -> None:
        """Asks the agent to stop, then makes it. One that is blocked outside Python stops when it next returns."""
        self.jobs.put(None)
        if task := self._task:
            with contextlib.suppress(RuntimeError):
                task.get_loop().call_soon_threadsafe(task.cancel)
        self.join(_GRACE_SECONDS if task else 0.05)
        if self.is_alive() and self.ident:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self.ident), ctypes.py_object(Stopped))
            self.join(0.05)
        # Python waits at exit for every pool's threads, daemons too, so one that the agent left blocked would hang it.
        awaited_at_exit = getattr(concurrent.futures.thread, "_threads_queues", {})
        for thread in [thread for thread in awaited_at_exit if thread.daemon]:
            del awaited_at_exit[thread]


async def _awaited(awaitable: Any) -> Any:
    return await awaitable


_idle: list[_AgentThread] = []


def run(job: Job, timeout: float) -> bool:
    """Whether the job finished. If not, it has been told to stop, and nothing that it does later counts."""
    thread = _idle.pop() if _idle else _AgentThread()
    deadline = time.monotonic() + timeout
    thread.jobs.put(job)
    try:
        # Ctrl-C may land on another thread, and then Python acts on it only when this one wakes.
        while not job.wake.is_set() and (left := deadline - time.monotonic()) > 0:
            job.wake.wait(min(left, _WAKE_SECONDS))
    finally:
        if finished := job.done:
            _idle.append(thread)
        else:
            thread.abandon()
    return finished
