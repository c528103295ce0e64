"""The two assertions of an audit test."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..engine.attempt import Attempt


class CaseFailed(AssertionError):
    """Its message is the whole story, so the plugin shows it without a traceback."""


class CaseRefused(pytest.fail.Exception):  # type: ignore[name-defined,misc]
    """A case that cannot be opened. Like `CaseFailed`'s, its message holds nothing from a restricted chart."""


def assert_verdict(attempt: Attempt) -> None:
    """Fails unless the agent gave the expected verdict."""
    __tracebackhide__ = True
    if not attempt.correct:
        raise CaseFailed(attempt._explanation)


def assert_defect_free(attempt: Attempt) -> None:
    """Fails on a wrong verdict, or on any defect that was found. With --clinicare-require=verdict, defects pass."""
    __tracebackhide__ = True
    assert_verdict(attempt)
    if not attempt._result.passes(attempt._require):
        raise CaseFailed(attempt._explanation)
