"""Writes the form of findings as the agent reads it, in the prompt or in the reply to `commit_verdict`."""

from __future__ import annotations

from .form import Field

HOW_TO_FILL_IN = (
    "Report each finding that you established. Leave out one that cannot apply, such as a value after a scan that"
    " never ran. For something that you searched for and that is absent, give null, whatever its type. For a finding"
    ' that you did not look into, give "unknown": that is free, unless your verdict needs the finding. Never guess.'
    ' A list has an entry for each key: [{"key": ..., "value": ..., "evidence": [...]}, ...]. An entry\'s value may be'
    ' null or "unknown" too, and a list with no entries is null.'
)


def describe_field(field: Field) -> str:
    """Return a finding's line of the form."""
    meaning = " ".join(field.meaning.split())
    if field.key is None:
        return f"- `{field.name}` ({_kind(field)}): {meaning}"
    key = f"The key ({_kind(field.key)}): {' '.join(field.key.meaning.split())}"
    return f"- `{field.name}` (a list; each value: {_kind(field)}): {meaning} {key}"


def _kind(field: Field) -> str:
    tolerance = f"{field.tolerance:g}{' min' if field.type == 'time' else ''}"
    kind: str = "true or null" if field.type == "boolean" else field.type
    if field.options:
        kind = f"one of {', '.join('null' if option == 'none' else option for option in field.options)}"
    return ", ".join(filter(None, [kind, field.unit, f"within {tolerance}" if field.tolerance else None]))
