"""Turns an exception in a track's or a hook's code into a `SetupError`, which quotes no restricted data."""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from .._errors import SetupError
from .agent_loader import describe_error

_PACKAGE = Path(__file__).parents[1]


@contextlib.contextmanager
def user_code(what: str, is_restricted: Callable[[], bool]) -> Iterator[None]:
    """Raise a `SetupError` that starts with `what` for any exception in the block."""
    try:
        yield
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        # The package's own messages are written so that they quote nothing from a chart.
        if isinstance(error, SetupError) and (Path(place.filename).is_relative_to(_PACKAGE) or not is_restricted()):
            raise
        if not is_restricted():
            raise SetupError(f"{what}: {describe_error(error)}") from error
        where = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    else:
        return
    raise SetupError(f"{what}: {where}. Its message is withheld, since the data is restricted.") from None
