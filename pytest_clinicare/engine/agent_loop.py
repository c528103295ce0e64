"""Runs async agents on one event loop for the whole process, since their clients are bound to a loop."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import threading
import weakref
from collections.abc import Awaitable, Callable
from typing import Any

from .threads import DaemonExecutor, interrupt

_GRACE_SECONDS = 0.5
_OWNER: contextvars.ContextVar[object] = contextvars.ContextVar("clinicare_case_owner")


class _LoopThread(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="clinicare-event-loop", daemon=True)
        self.loop = asyncio.new_event_loop()
        self.loop.set_default_executor(DaemonExecutor())
        self.loop.set_task_factory(self._new_task)
        self.is_stuck = False
        self._owners: weakref.WeakKeyDictionary[asyncio.Task[Any], object] = weakref.WeakKeyDictionary()
        self.start()

    def _new_task(self, loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
        task: asyncio.Task[Any] = asyncio.Task(coroutine, loop=loop, **options)
        self._owners[task] = _OWNER.get(None)
        return task

    def run(self) -> None:
        while True:
            # An agent's task may raise SystemExit, which asyncio passes on to here as well as to whoever awaits it.
            with contextlib.suppress(BaseException):
                self.loop.run_forever()

    def running_now(self) -> object:
        """Return the owner of the task that holds the loop at this moment, or None."""
        task = asyncio.current_task(self.loop)
        return self._owners.get(task) if task else None


_threads: list[_LoopThread] = []
_starting = threading.Lock()


def _shared_thread() -> _LoopThread:
    with _starting:
        if not _threads or _threads[-1].is_stuck:
            _threads.append(_LoopThread())
        return _threads[-1]


class AgentTask:
    """One async agent's work on one case."""

    def __init__(
        self,
        awaitable: Awaitable[Any],
        context: contextvars.Context,
        finish: Callable[[Any, BaseException | None], None],
    ) -> None:
        """Start it. `finish` is called on the loop's thread, with its value or its error."""
        self._thread = _shared_thread()
        self._owner = object()
        self._ended = threading.Event()
        self._coroutine = self._run(awaitable, finish)
        self._task: asyncio.Task[None] | None = None
        context = context.copy()
        context.run(_OWNER.set, self._owner)
        self._thread.loop.call_soon_threadsafe(self._start, context=context)

    def _start(self) -> None:
        self._task = self._thread.loop.create_task(self._coroutine)
        self._task.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def _run(self, awaitable: Awaitable[Any], finish: Callable[[Any, BaseException | None], None]) -> None:
        try:
            finish(await awaitable, None)
        except BaseException as error:
            finish(None, error)
        finally:
            self._ended.set()

    def other_holder(self) -> object:
        """Return a token of the other case that holds the loop at this moment, or None."""
        return None if (holder := self._thread.running_now()) is self._owner else holder

    def stop(self) -> None:
        """Cancel the agent. Interrupt it if it holds the loop, and leave the loop to it if that fails too."""
        thread = self._thread
        thread.loop.call_soon_threadsafe(lambda: self._task and self._task.cancel())
        if self._ended.wait(_GRACE_SECONDS):
            return
        if thread.running_now() is self._owner:
            interrupt(thread)
            thread.is_stuck = thread.is_stuck or (not self._ended.wait(0.1) and thread.running_now() is self._owner)
        thread.loop.call_soon_threadsafe(self._close)

    def _close(self) -> None:
        """End an agent that caught its cancellation and went on."""
        with contextlib.suppress(RuntimeError):
            self._coroutine.close()
