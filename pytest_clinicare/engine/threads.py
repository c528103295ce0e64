"""Interrupts a thread, and provides a thread pool that never delays the exit of the process."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ..sandbox.recorder import Stopped


def interrupt(thread: threading.Thread) -> None:
    """Raise `Stopped` in the thread, as soon as it next runs Python code."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Stopped))
    thread.join(0.05)


class DaemonExecutor(ThreadPoolExecutor):
    """Runs each function on a new daemon thread. The usual pool has few threads, and Python waits for them at exit."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function(*args, **kwargs))
                except BaseException as error:
                    future.set_exception(error)

        threading.Thread(target=run, name="clinicare-executor", daemon=True).start()
        return future
