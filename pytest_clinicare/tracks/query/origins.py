"""Defines `Origin`, which says whether a value in a query or a program comes from the data or was typed in."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

_NUMBER = re.compile(r"[-+]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:e[-+]?\d{1,2})?")
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Div": operator.truediv,
}
_LONGEST_PART = 10_000
FACTORS = frozenset(map(Decimal, (0, 1, 2, 7, 10, 12, 24, 60, 100, 1000, 1440, 3600)))
"""Numbers that a sound calculation often both uses and gives, as `100 * 5 / 5` does."""
YES_OR_NO = frozenset({"yes", "no", "y", "n", "true", "false"})


class Constant(NamedTuple):
    """A value that is the same whatever the data holds."""

    text: str
    """It is empty if the value cannot be told from the code."""
    inputs: frozenset[str] = frozenset()
    """The typed values that it is calculated from. It is empty if it was typed as it is."""
    among: int = 0
    """If the data decides whether it is shown, the number of constants that it picks from."""


@dataclass(frozen=True)
class Origin:
    """All that a value may be: something that is read or computed from the data, or one of some constants."""

    reads: bool = False
    constants: frozenset[Constant] = frozenset()

    def __or__(self, other: Origin) -> Origin:
        return Origin(self.reads or other.reads, self.constants | other.constants)

    @property
    def varies(self) -> bool:
        """Whether other data could give another value."""
        return self.reads or any(each.among > 1 for each in self.constants)

    @property
    def decides(self) -> bool:
        """Whether, as a condition, it may depend on the data: `7.1 > 5` may test an earlier result, and `1 = 1` not."""
        inputs = {comparable(text) for each in self.constants for text in each.inputs}
        return self.reads or any(each.among for each in self.constants) or not inputs <= FACTORS

    @property
    def options(self) -> int:
        return len({(comparable(each.text), each.inputs) for each in self.constants})

    @property
    def only(self) -> str | None:
        """The value, if there is one alone and it is known."""
        return None if self.reads or self.options != 1 else next(iter(self.constants)).text or None

    def chosen(self, among: int | None = None) -> Origin:
        """Return the same values, as ones that the data picks from."""
        count = among or self.options
        return Origin(self.reads, frozenset(each._replace(among=max(each.among, count)) for each in self.constants))

    def without(self, values: Iterable[object]) -> Origin:
        dropped = set(values)
        return Origin(self.reads, frozenset(each for each in self.constants if comparable(each.text) not in dropped))


DATA = Origin(reads=True)
NOTHING = Origin()


def typed(value: object) -> Origin:
    return Origin(constants=frozenset({Constant(str(value))}))


def any_of(origins: Iterable[Origin]) -> Origin:
    listed = list(origins)
    return Origin(any(each.reads for each in listed), frozenset().union(*(each.constants for each in listed)))


def comparable(value: object) -> str | Decimal:
    """Return a value in a form that a cast does not change, so that '42' equals 42.0."""
    text = " ".join(str(value).casefold().split())
    return Decimal(text) if _NUMBER.fullmatch(text) else re.sub(r"(?<=\d)[ t]00:00:00$", "", text)


def calculated(arguments: Sequence[Origin], text: str = "") -> Origin:
    """Return the origin of a function's result. `text` is the result, where it is known."""
    if any(each.varies for each in arguments):
        return DATA
    constants = any_of(arguments).constants
    inputs = frozenset().union(*(each.inputs or {each.text} for each in constants)) - {""}
    return Origin(constants=frozenset({Constant(text, inputs, max((each.among for each in constants), default=0))}))


def arithmetic(name: str, left: Origin, right: Origin) -> Origin:
    """Return the origin of a binary operation, such as "Add" or "Mul"."""
    numbers = [value for each in (left, right) if isinstance(value := comparable(each.only), Decimal)]
    if name == "Mul" and 0 in numbers:
        return typed(0)
    if len(numbers) == 2 and name in _ARITHMETIC and (numbers[1] or name != "Div"):
        return calculated([left, right], str(_ARITHMETIC[name](*numbers)))
    result = calculated([left, right])
    # If `42 * count(*)` gives 42, the data has added nothing to it.
    kept = [number for number in numbers if name in ("Add", "Mul") and number not in FACTORS]
    return any_of([result, *map(typed, kept)]) if result.reads else result


def joined(parts: Sequence[Origin]) -> Origin:
    """Return the origin of a text that is put together from parts, each of which can still be read in it."""
    if all(0 < len(each.only or "") < _LONGEST_PART for each in parts):
        return calculated(parts, "".join(str(each.only) for each in parts))
    return any_of(parts)
