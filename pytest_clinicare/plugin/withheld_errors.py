"""Replaces an exception, or a label, with one that holds nothing from a restricted chart."""

from __future__ import annotations

import contextlib
from pathlib import Path

import pytest

from .assertions import CaseFailed, CaseRefused

WITHHELD = "withheld, since the data is restricted"
_MARK = "clinicare_withheld"
_OUTCOMES = (pytest.xfail.Exception, pytest.skip.Exception, pytest.fail.Exception, pytest.exit.Exception)


def is_written_in(text: str, file: Path | None) -> bool:
    """Return whether the text is in a test's source, where it was put before any chart was open."""
    return file is not None and file.is_file() and text.encode(errors="replace") in file.read_bytes()


def withheld(error: BaseException, test_file: Path | None) -> BaseException:
    """Return an exception that `isinstance` takes for the original, and that tells only its type and place."""
    if isinstance(error, CaseFailed | CaseRefused):
        return type(error)(str(error))
    if vars(error).get(_MARK):
        text = str(error.args[0])
    elif isinstance(error, pytest.FixtureLookupError):
        text = f"The fixture {error.argname!r} was not found, or cannot be used here."
    else:
        text = str(error) if isinstance(error, _OUTCOMES) and is_written_in(str(error), test_file) else describe(error)
    substitute = _like(error, text)
    substitute.args = (text,)
    vars(substitute)[_MARK] = True
    return substitute


def _like(error: BaseException, text: str) -> BaseException:
    if isinstance(error, pytest.exit.Exception):
        return pytest.exit.Exception(text, error.returncode)
    if kind := next((each for each in _OUTCOMES if isinstance(error, each)), None):
        return kind(text)
    if type(error) is KeyboardInterrupt:
        return KeyboardInterrupt(text)
    methods = {"__str__": lambda _: text, "__repr__": lambda _: text, "__module__": type(error).__module__}
    # A class may refuse to be subclassed, or to be made with no arguments.
    for base in () if isinstance(error, pytest.FixtureLookupError | SyntaxError) else type(error).__mro__[:-1]:
        with contextlib.suppress(Exception):
            subclass = type(base.__name__, (base,), methods)
            if isinstance(made := subclass.__new__(subclass), BaseException):  # type: ignore[call-overload]
                return made
    return Exception(text)


def describe(error: BaseException) -> str:
    """Return the exception's type and place, preferring a line of a test."""
    place = ""
    if error.__traceback__:
        frames = pytest.ExceptionInfo.from_exception(error).traceback
        own = [each for each in frames if Path(each.path).name.startswith(("test_", "conftest"))] or frames
        place = f" at {Path(own[-1].path).name}:{own[-1].lineno + 1}"
    return f"{type(error).__name__}{place}. Its message is {WITHHELD}."


def raised(error: BaseException) -> pytest.ExceptionInfo[BaseException]:
    """Return the exception's info, with a traceback that has no locals to show."""
    try:
        raise error
    except BaseException:
        error.__context__ = None
        return pytest.ExceptionInfo.from_current()
