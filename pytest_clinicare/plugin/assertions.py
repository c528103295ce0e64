"""Defines the assertions `assert_verdict` and `assert_defect_free`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..engine.attempt import Attempt


class CaseFailed(AssertionError):
    """The agent missed the case. The plugin shows the message without a traceback."""


class CaseRefused(pytest.fail.Exception):  # type: ignore[name-defined,misc]
    """A case that cannot be opened. Like `CaseFailed`'s, its message holds nothing from a restricted chart."""


def assert_verdict(attempt: Attempt) -> None:
    """Fail unless the agent gave the expected verdict."""
    __tracebackhide__ = True
    if not attempt.correct:
        raise CaseFailed(attempt.explanation)


def assert_defect_free(attempt: Attempt) -> None:
    """Fail on a wrong verdict, or on any defect that was found. With --clinicare-require=verdict, defects pass."""
    __tracebackhide__ = True
    assert_verdict(attempt)
    if not attempt.passed:
        raise CaseFailed(attempt.explanation)
