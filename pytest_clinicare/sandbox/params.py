"""The arguments that tools take: one schema and one parser for each, shared by every tool that has it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from ..ehr.times import stamp
from .suspects import NAMES, Suspects, items_of

_TIME = re.compile(r"\d{4}-?\d\d-?\d\d(?:[ Tt_](?P<clock>[\d:]+)(?:[.,]\d+)?\s?(?:Z|[-+][\d:]+)?)?")


@dataclass(frozen=True)
class Param:
    schema: dict[str, Any]
    parse: Callable[[Any], Any]
    """Raises ValueError, saying what was expected. Models often send numbers and booleans as text."""
    suspects: Suspects | None = None


def _integer(value: Any) -> int:
    if not isinstance(value, bool) and re.fullmatch(r"\s*[0-9]{1,18}(\.0+)?\s*", str(value)):
        return int(str(value).partition(".")[0])
    raise ValueError("a whole number, 0 or more")


def _count(value: Any) -> int:
    if (count := _integer(value)) == 0:
        raise ValueError("1 or more")
    return count


def _text(value: Any) -> str:
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return str(value)
    raise ValueError("text")


def _flag(value: Any) -> bool:
    if (word := str(value).strip().lower()) in ("true", "false"):
        return word == "true"
    raise ValueError("true or false")


def _time(value: Any, is_end: bool) -> str:
    """The chart's times have no zone, so one that is given is ignored."""
    try:
        # fromisoformat alone would take the +05:00 of 2150-01-01+05:00 for a time of day.
        if not (match := _TIME.fullmatch(_text(value).strip())):
            raise ValueError
        time = datetime.fromisoformat(match[0]).replace(tzinfo=None)
    except ValueError:
        raise ValueError("a time written YYYY-MM-DD, YYYY-MM-DD HH:MM or YYYY-MM-DD HH:MM:SS") from None
    if is_end:
        # An end takes in the whole of the day, hour or minute that it names.
        digits = len((match["clock"] or "").replace(":", ""))
        if digits < 6:
            time += timedelta(seconds={0: 86_400, 2: 3_600}.get(digits, 60) - 1)
    return stamp(time)


def integer(description: str) -> Param:
    return Param({"type": "integer", "description": description}, _integer)


def count(description: str) -> Param:
    return Param({"type": "integer", "minimum": 1, "description": description}, _count)


def text(description: str, suspects: Suspects | None = None) -> Param:
    return Param({"type": "string", "description": description}, _text, suspects)


def flag(description: str) -> Param:
    return Param({"type": "boolean", "description": description}, _flag)


def one_or_more(single: Param, suspects: Suspects | None) -> Param:
    kind = {"type": single.schema["type"]}
    return Param(
        {"anyOf": [kind, {"type": "array", "items": kind}], "description": single.schema["description"]},
        lambda value: [single.parse(item) for item in (value if isinstance(value, list) else [value])],
        suspects,
    )


def names(description: str, suspects: Suspects | None = NAMES) -> Param:
    return one_or_more(text(f"{description} One or a list; plain text in any letter case."), suspects)


def itemids(table: str) -> Param:
    return one_or_more(integer("One itemid or a list."), items_of(table))


SUBJECT = integer("Optional: the sandbox holds one patient.")
HADM = integer("Only this admission.")
ICU_STAY = integer("Only this ICU stay.")
LITERAL = flag("Only after a refusal that asks for it: search for the names exactly as given.")
PAGING = {
    "offset": integer("Rows to skip. Take it from next in the last reply."),
    "char_offset": integer("Only when next gives it."),
}
WINDOW = {
    "start_time": Param(
        {"type": "string", "description": "Inclusive. YYYY-MM-DD[ HH:MM[:SS]]."}, lambda value: _time(value, False)
    ),
    "end_time": Param(
        {"type": "string", "description": "Inclusive. A date alone means the end of that day."},
        lambda value: _time(value, True),
    ),
}
