"""Finds the names and ids in a call that were probably not meant as the tool reads them.

A tool looks for each name as plain text, so `%heparin%` or `heparin, warfarin` matches nothing, and the empty result
would pass for proof of absence. A suspect that matches nothing in the chart is refused. One that matches is fine.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..._errors import ToolError
from ...sandbox.argument_repair import NULLS
from ..chart import Chart

Suspects = Callable[[Chart, list[Any]], Iterable[tuple[Any, str]]]
"""A function that is given an argument's values, and yields each suspect one with a sentence on how to correct it."""

PLACEHOLDERS = (*NULLS, "nan", "n/a", "all", "any")
"""What models write in an optional filter when they mean no filter."""

_PERCENTAGE = re.compile(r"(?<![^\s(])[\d.]+%(?=\s)|(?<=[\s(])[\d.]+%")
_QUOTED_OR_LIKE = r"""["`%]|^\s*'|'\s*$|^\[\s*'|\s(?:or|OR|AND)\s|[^\x00-\x7f]"""
_PATTERN_OR_LIST = rf"{_QUOTED_OR_LIKE}|[*?|^$\\\[\]{{}}_,;\n]|\.\+|[a-z]\.[a-z]{{2}}|^\(.*\)$|^/.*/$"
_PLAIN = (
    "It is read as one piece of plain text: quotes, wildcards, patterns, commas and OR have no special meaning."
    " Give bare words, and several as a JSON list."
)
_ITEM_TOOLS = {
    "chartevents": "get_chart_timeline",
    "inputevents": "get_icu_administrations",
    "procedureevents": "get_procedures",
    "labevents": "get_lab_timeline",
}
_ICU_ITEMIDS = range(220_000, 231_000)
"""The itemids that may be real though d_items lacks them: a synthetic or trimmed one has only those in use."""
_WHOLE_DICTIONARY = 2_000
"""The number of rows from which d_items is taken to be complete. MIMIC-IV's has about twice as many."""


class Suspect(ToolError):
    """Raised for a suspect argument that matches nothing, unless the call has literal=true."""


def by_pattern(syntax: str, advice: str) -> Suspects:
    """Return a check that suspects the values that match `syntax`. The % of `Dextrose 5%` is never a wildcard."""
    pattern = re.compile(syntax)

    def suspects(chart: Chart, values: list[str]) -> Iterator[tuple[str, str]]:
        for value in values:
            if pattern.search(_PERCENTAGE.sub("", value)) or value.strip().lower() in NULLS:
                yield value, advice

    return suspects


PHRASES = by_pattern(_PATTERN_OR_LIST, _PLAIN)
NAMES = by_pattern(rf"{_PATTERN_OR_LIST}|\s(?:and|&|\+)\s|[A-Za-z]{{3}}\s*/\s*[A-Za-z]{{3}}|^\d+$", _PLAIN)
TITLES_OR_CODES = by_pattern(
    rf"{_PATTERN_OR_LIST}|\d\.?[xX-]+$|^[A-Za-z]?\d[\d.]*\s*[-/ ]\s*[A-Za-z]?\d[\d.]*$|^(?i:icd)",
    f"{_PLAIN} For a family of codes, give what they begin with, such as I50.",
)
LINE = by_pattern(
    rf"{_PATTERN_OR_LIST}|^\s|\s$|\s\s",
    "It is read as plain text within one line, spaces and all. For a|b or a pattern, set regex=true.",
)
REGEX = by_pattern(_QUOTED_OR_LIKE, "Give one bare regular expression, such as a|b, without quotes or SQL wildcards.")
GLOB = by_pattern(r"[^A-Za-z0-9*?.-]|\.[*+]", "Give one glob on the file name, such as *kidney*.")


def items_of(table: str) -> Suspects:
    """Return a check that suspects the itemids of another table, and those that MIMIC-IV does not have."""

    def suspects(chart: Chart, itemids: list[int]) -> Iterator[tuple[int, str]]:
        items = chart.items("d_items")
        for itemid in itemids:
            if itemid in chart.items("d_labitems"):
                yield itemid, other_table_advice("labevents")
            elif itemid in items and items[itemid]["linksto"] != table:
                yield itemid, other_table_advice(items[itemid]["linksto"])
            elif itemid not in items and (len(items) >= _WHOLE_DICTIONARY or itemid not in _ICU_ITEMIDS):
                yield itemid, "It is not in d_items. Search by name, or look the item up with run_sql."

    return suspects


def other_table_advice(table: str) -> str:
    return f"It is an item of {table}: use {_ITEM_TOOLS.get(table, 'run_sql')}."
