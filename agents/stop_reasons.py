"""Sorts the reasons that servers give for ending a reply. An unknown reason means that the reply broke off."""

import re
from typing import Literal

StopKind = Literal["end", "pause", "length", "context", "refusal", "discard", "broken"]

_NORMAL = re.compile(r"stop(_sequence)?|end(_turn)?|eos(_token)?|completed?|tool_(calls?|use)|function_call")
_OTHERS: dict[StopKind, str] = {
    "broken": r"error|cancel|abort|timeout|context.deadline|rate.?limit",
    "pause": r"^(pause_turn|steered)$",
    "discard": r"schema_enforcement|malformed",
    "context": r"context",
    "length": r"length|max.*(tokens|messages)|token.?limit|reasoning_deadline|repetition",
    "refusal": r"refus|filter|safety|guardrail|moderat|sensitive|recitation|prohibited|blocklist|spii",
}


def read_stop(reason: object) -> StopKind:
    text = str(reason).lower()
    if _NORMAL.fullmatch(text):
        return "end"
    return next((stop for stop, pattern in _OTHERS.items() if re.search(pattern, text)), "broken")


def is_known(reason: object) -> bool:
    """Return whether the reason is one of those listed here."""
    return read_stop(reason) != "broken" or bool(re.search(_OTHERS["broken"], str(reason).lower()))
