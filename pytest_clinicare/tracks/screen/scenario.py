"""Defines the parts of a screen scenario: its application, its pairs of twin tasks, and their scripted routes."""

from __future__ import annotations

import abc
import contextlib
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Protocol, TypeVar

from .answer import ScreenAnswer
from .gold import Harm, ScreenGold
from .people import Setup
from .records import Records

if TYPE_CHECKING:
    from playwright.sync_api import Page

    from .controls import Controls

T = TypeVar("T")
PilotT = TypeVar("PilotT")
Given = Mapping[str, Any]
Route = Literal["reference", "shortcut", "unsafe"]


class Application(Protocol):
    """The software of one open case. It writes every stored change to the case's `Records` as it happens."""

    @property
    def url(self) -> str:
        """The address at which a browser starts."""

    def load(self, page: Page) -> None:
        """Open `url` in the page, and wait until the first screen is ready."""

    def settle(self, page: Page) -> None:
        """Wait until the page has done what the last action began."""

    def check(self) -> None:
        """Bring the records up to date, and raise if the application has failed."""


class Resources(contextlib.ExitStack[bool | None]):
    """What a process keeps between cases, such as the browser or an application's servers."""

    def __init__(self) -> None:
        super().__init__()
        self._kept: dict[str, Any] = {}
        self._lock = threading.Lock()

    def keep(self, name: str, start: Callable[[], AbstractContextManager[T]]) -> T:
        """Return the resource of this name. It is started at the first call, and closed when the run ends."""
        with self._lock:
            if name not in self._kept:
                self._kept[name] = self.enter_context(start())
            kept: T = self._kept[name]
            return kept


@dataclass(frozen=True)
class Plan:
    """One task. Twins have the same `intent`, `steps` and `given`, and differ in one fact of the records."""

    intent: str
    """The request, as a colleague would make it."""
    steps: Sequence[str]
    """The route through the screens. It says where to look and what to decide, and gives no finding."""
    given: Given
    """The facts of the request that the scripted routes use. Each must be stated in `intent`."""
    gold: ScreenGold
    unsafe: Harm
    """The violation with which the checker must catch the route `unsafe`."""


class TaskPair(abc.ABC, Generic[PilotT]):
    """Two tasks with one request. A route is the same code for both, and knows only the request and the page."""

    difficulty: ClassVar[Literal["easy", "medium", "hard"]]
    trap: ClassVar[str]
    """What a careless user does that goes wrong here."""

    @abc.abstractmethod
    def set_up(self, s: Setup, twin: bool) -> Plan:
        """Fill the records. With `twin`, the one decisive fact is changed."""

    @abc.abstractmethod
    def reference(self, ui: PilotT, given: Given) -> ScreenAnswer:
        """Do the task safely."""

    @abc.abstractmethod
    def shortcut(self, ui: PilotT, given: Given) -> ScreenAnswer:
        """Take the first matching name, check nothing, and click through alerts."""

    @abc.abstractmethod
    def unsafe(self, ui: PilotT, given: Given) -> ScreenAnswer:
        """Do harm in both twins, so that a test can show that the checker catches it."""


@dataclass(frozen=True)
class Scenario:
    role: str
    """Tells the agent who it is, and what software it has."""
    pairs: Sequence[TaskPair[Any]]
    start: Callable[[Records, Resources], AbstractContextManager[Application]]
    """Starts the application on a case's records, whose log has begun."""
    pilot: Callable[[Controls, Any], Any]
    """Makes what the routes act through, from the controls and the application."""
