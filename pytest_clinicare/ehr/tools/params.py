"""Defines the type annotations of the arguments that the chart's tools share."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

from ...sandbox.arguments import Count, WholeNumber, described
from ..times import stamp
from .misread_arguments import NAMES, Suspects, items_of

_TIME = re.compile(r"\d{4}-?\d\d-?\d\d(?:[ Tt_](?P<clock>[\d:]+)(?:[.,]\d+)?\s?(?:Z|[-+][\d:]+)?)?")


class MisreadCheck(NamedTuple):
    """The mark on an argument whose values are refused if they look misread and match nothing."""

    suspects: Suspects | None


def _time(text: str, is_end: bool) -> str:
    """Return the time as the chart writes it. The chart's times have no zone, so one that is given is ignored."""
    try:
        # fromisoformat alone would take the +05:00 of 2150-01-01+05:00 for a time of day.
        if not (match := _TIME.fullmatch(text.strip())):
            raise ValueError
        time = datetime.fromisoformat(match[0]).replace(tzinfo=None)
    except ValueError:
        raise ValueError("must be a time written YYYY-MM-DD, YYYY-MM-DD HH:MM or YYYY-MM-DD HH:MM:SS") from None
    if is_end:
        # An end takes in the whole of the day, hour or minute that it names.
        digits = len((match["clock"] or "").replace(":", ""))
        if digits < 6:
            time += timedelta(seconds={0: 86_400, 2: 3_600}.get(digits, 60) - 1)
    return stamp(time)


def _one_or_more(item: Any, json_type: str) -> Any:
    schema = {"anyOf": [{"type": json_type}, {"type": "array", "items": {"type": json_type}}]}
    as_list = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
    return Annotated[list[item], as_list, WithJsonSchema(schema)]


_TEXTS, _IDS = _one_or_more(str, "string"), _one_or_more(WholeNumber, "integer")


def integer(description: str) -> Any:
    return described(WholeNumber, description)


def count(description: str) -> Any:
    return described(Count, description)


def text(description: str, suspects: Suspects | None = None) -> Any:
    return described(str, description, MisreadCheck(suspects))


def flag(description: str) -> Any:
    return described(bool, description)


def names(description: str, suspects: Suspects | None = NAMES) -> Any:
    return described(_TEXTS, f"{description} One or a list; plain text in any letter case.", MisreadCheck(suspects))


def itemids(table: str) -> Any:
    return described(_IDS, "One itemid or a list.", MisreadCheck(items_of(table)))


SUBJECT = integer("Optional: the sandbox holds one patient.")
HADM = integer("Only this admission.")
ICU_STAY = integer("Only this ICU stay.")
LITERAL = flag("Only after a refusal that asks for it: search for the names exactly as given.")
WINDOW = {
    "start_time": described(str, "Inclusive. YYYY-MM-DD[ HH:MM[:SS]].", AfterValidator(lambda t: _time(t, False))),
    "end_time": described(
        str, "Inclusive. A date alone means the end of that day.", AfterValidator(lambda t: _time(t, True))
    ),
}
