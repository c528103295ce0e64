"""Finds the refs of the rows that a call's result showed."""

from __future__ import annotations

import re

from ...sandbox.trace import Call, encode
from ..schema import REF_PATTERN

FREE_FORM = ("run_sql", "run_python")
_REF = re.compile(REF_PATTERN)
_OWN_REF = re.compile(r'\{"ref":"(\w+:\w+)"')
_ESCAPE = re.compile(r"\\(?:u....|.)")


def refs_shown(call: Call, result: bytes, *, anywhere: bool) -> list[str]:
    """Return the refs in the result. Without `anywhere`, look only under each row's key `ref`, which is quicker."""
    text = result.decode()
    found = _REF.findall(_ESCAPE.sub(" ", text)) if anywhere else _OWN_REF.findall(text)
    # A ref that the agent typed into its own query was not shown to it by the chart.
    typed = set(_REF.findall(encode(call.args).decode())) if found else ()
    return [ref for ref in dict.fromkeys(found) if ref not in typed]
