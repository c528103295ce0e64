"""Defines a scenario's named settings: the thresholds, windows and dates that its policy, rule and charts share."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field, model_validator

from ..._errors import SetupError, unknown
from ..._text import clip
from ...synth.keyed_random import KeyedRandom

Value = int | float | date
_EARLIEST, _LATEST = date(2130, 1, 1), date(2180, 1, 1)
"""The dates around which a synthetic chart can lie."""


class Setting(BaseModel, frozen=True, extra="forbid"):
    about: str
    values: tuple[int | float, ...] | tuple[date, ...] = Field(min_length=1)
    """Those that a seed chooses among. The first is the standard one, which real data has."""
    range: tuple[float, float] | None = None
    """The least and the most that a hospital may set. The default is the span of `values`."""
    plus: str | None = None
    """An earlier setting to which `values` and `range` are added, so that an amendment always differs from it."""

    @model_validator(mode="after")
    def _check_range(self) -> Setting:
        if self.range and not all(
            isinstance(v, int | float) and self.range[0] <= v <= self.range[1] for v in self.values
        ):
            raise ValueError("its values must be numbers within its range")
        return self

    def limits(self, base: Any) -> tuple[Any, Any]:
        """Return the least and the most that a hospital may set, given the value of the setting `plus`."""
        if isinstance(self.values[0], date):
            return _EARLIEST, _LATEST
        low, high = self.range or (min(self.values), max(self.values))
        return _sum(base, low), _sum(base, high)


class SettingValues:
    """One hospital's value of each of a scenario's settings, as an attribute."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise SetupError(f"{unknown('setting', name, vars(self))} Declare it in scenario.toml.")


def choose_values(settings: Mapping[str, Setting], rng: KeyedRandom | None, own: Mapping[str, Any]) -> SettingValues:
    """Return a hospital's own values, and for the rest those of a seed, or with no `rng` the standard ones."""
    for name in own.keys() - settings.keys():
        raise SetupError(unknown("setting", name, settings))
    values: dict[str, Value] = {}
    for name, setting in settings.items():
        base = values[setting.plus] if setting.plus else 0
        if name in own:
            digits = max(_digits(each) for one in (setting, settings[setting.plus or name]) for each in one.values)
            values[name] = _checked(name, own[name], setting.limits(base), digits)
        else:
            options: tuple[Value, ...] = setting.values
            chosen = rng.choice(name, options) if rng else options[0]
            values[name] = chosen if isinstance(chosen, date) else _sum(base, chosen)
    return SettingValues(values)


def _sum(base: Any, number: Any) -> int | float:
    total = round(float(base + number), 6)
    return int(total) if total.is_integer() else total


def _digits(value: Value) -> int:
    return 0 if isinstance(value, date) else max(0, -int(Decimal(str(value)).as_tuple().exponent))


def _checked(name: str, given: Any, limits: tuple[Any, Any], digits: int) -> Value:
    low, high = limits
    is_a_date = isinstance(low, date)
    try:
        value = datetime.fromisoformat(given).date() if is_a_date else _sum(0, float(str(given)))
    except (TypeError, ValueError):
        kind = "a date, as in 2150-03-01" if is_a_date else "a number, with a decimal point and no unit"
        raise SetupError(f"{name} must be {kind}, not {clip(repr(given), 60)}.") from None
    if not low <= value <= high:
        raise SetupError(f"{name} must be from {low} to {high}, which the cases can follow, and not {value}.")
    if isinstance(value, float) and round(value, digits) != value:
        raise SetupError(f"{name} must be a multiple of {10**-digits:g}, as the chart's values are, and not {value}.")
    return value


def as_prose(value: Value) -> str:
    return f"{value:%B} {value.day}, {value.year}" if isinstance(value, date) else f"{value:,}"
