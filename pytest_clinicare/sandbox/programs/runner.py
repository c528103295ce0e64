"""Chooses how to confine programs on this machine, and runs them."""

from __future__ import annotations

import functools
import os
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from ..._errors import InfraError, SetupError
from .bytecode import compile_libraries
from .exchange import STOPPED, exchange
from .methods import CONTAINER_EXAMPLE, Bubblewrap, Container, Landlock, Method
from .outcome import ProgramLimits, ProgramRun
from .self_test import fault_of

METHODS: dict[str, Callable[[], Method]] = {"bubblewrap": Bubblewrap, "landlock": Landlock}
"""In order of preference."""
_SLOTS = threading.BoundedSemaphore(os.cpu_count() or 1)
_WAIT_SECONDS = 0.1
_LIST_FONTS = """
import glob, os, shutil, matplotlib.font_manager
for path in glob.glob(os.environ["MPLCONFIGDIR"] + "/fontlist*.json"):
    shutil.copy(path, ".")
"""


class ProgramRunner:
    """Runs each program in a fresh working folder, in which `data` is its package."""

    def __init__(self, limits: ProgramLimits, container: str | None = None) -> None:
        self.limits = limits
        self._container = container
        self._lock = threading.RLock()
        self._compiled = container is not None
        self._font_cache: dict[str, bytes] | None = None

    @functools.cached_property
    def method(self) -> str:
        """The name of the method that confines programs. Raise SetupError if none passes its self-test."""
        return self._method.name

    @functools.cached_property
    def _method(self) -> Method:
        return _first_that_works() if self._container is None else _checked_container(self._container)

    def run(
        self,
        source: str,
        package: Path,
        wanted: Callable[[str], bool],
        stop: threading.Event | None = None,
        on_wait: Callable[[float], None] = lambda seconds: None,
    ) -> ProgramRun:
        """Run a program and return how it ended, with those of its files whose names are wanted.

        Raise InfraError if the fault is not the program's. Any number of threads may call this at once. One
        program runs for each core, and `on_wait` is told of the time that another spends waiting for its turn.
        """
        stop = stop or threading.Event()
        if not package.is_dir():
            raise InfraError(f"Cannot run the program: its package {package} is not a folder.")
        with self._lock:
            method = self._method
            if not self._compiled:
                compile_libraries()
                self._compiled = True
        home_files = self._fonts(package, stop) if "matplotlib" in source or ".plot" in source else {}
        return _run(method, self.limits, source, home_files, package, wanted, stop, on_wait)

    def _fonts(self, package: Path, stop: threading.Event) -> dict[str, bytes]:
        """Return matplotlib's font cache, which a program of ours builds once, so that no other has to."""
        with self._lock:
            if self._font_cache is None and not stop.is_set():
                run = _run(self._method, ProgramLimits(), _LIST_FONTS, {}, package, lambda name: True, stop)
                self._font_cache = {f"matplotlib/{name}": content for name, content in run.files.items()}
            return self._font_cache or {}


def _run(
    method: Method,
    limits: ProgramLimits,
    source: str,
    home_files: Mapping[str, bytes],
    package: Path,
    wanted: Callable[[str], bool],
    stop: threading.Event,
    on_wait: Callable[[float], None] = lambda seconds: None,
) -> ProgramRun:
    while not stop.is_set():
        if _SLOTS.acquire(timeout=_WAIT_SECONDS):
            try:
                with method.launch(package.resolve(), limits) as launch:
                    return exchange(launch, limits, source, home_files, wanted, stop)
            except OSError as error:
                raise InfraError(f"Cannot run the program: {error}") from error
            finally:
                _SLOTS.release()
        on_wait(_WAIT_SECONDS)
    return STOPPED


def _first_that_works() -> Method:
    container = f'name a container command, such as --clinicare-container="{CONTAINER_EXAMPLE}".'
    if sys.platform != "linux":
        raise SetupError(f"The agent's programs can be confined only on Linux. On this system, {container}")
    faults = []
    for name, make in METHODS.items():
        try:
            if not (fault := fault_of(method := make())):
                return method
        except (OSError, InfraError) as error:
            fault = str(error)
        faults.append(f"  {name}: {fault}\n")
    raise SetupError(
        f"The agent's programs cannot be confined on this machine.\n{''.join(faults)}"
        "Install bubblewrap (sudo apt-get install bubblewrap). On Ubuntu 24.04, also run "
        f"`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. Or {container}"
    )


def _checked_container(template: str) -> Method:
    method = Container(template)
    try:
        fault = fault_of(method)
    except (OSError, InfraError) as error:
        fault = str(error)
    if fault:
        raise SetupError(
            f"The container command {template!r} failed its self-test: {fault}\nIt must keep standard input open, "
            f"mount {{data}} read-only at /data, have no network, and end by starting Python: {CONTAINER_EXAMPLE}"
        )
    return method
