"""Repairs tool arguments that models and MCP clients often garble: a list sent as text, or "null" for no value."""

from __future__ import annotations

import ast
import json
from typing import Any

from .._text import plain

Schema = dict[str, Any]
NULLS = ("null", "none", "undefined")


def with_lists(value: Any, schema: Schema) -> Any:
    """Return the value, with a list in place of its text wherever the schema takes a list."""
    options = {option.get("type"): option for option in schema.get("anyOf", [schema])}
    if "array" in options and isinstance(value, str):
        value = None if value == "null" and len(options) == 1 else _as_list(value)
    if "array" in options and isinstance(value, list):
        return [with_lists(item, options["array"].get("items", {})) for item in value]
    if "object" in options and isinstance(value, dict):
        properties = options["object"].get("properties", {})
        return {name: with_lists(item, properties.get(name, {})) for name, item in value.items()}
    return value


def without_nulls(args: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """Return a tool's arguments, less the optional ones that spell out "no value" and the blank items of lists."""
    optional = schema["properties"].keys() - schema["required"]
    return {
        name: [item for item in value if item is not None and str(item).strip()] if isinstance(value, list) else value
        for name, value in args.items()
        if not (name in optional and isinstance(value, str) and value.strip().lower() in ("", *NULLS))
    }


def _as_list(text: str) -> Any:
    """Return the list that the text spells in JSON or Python, or else the text."""
    if text.lstrip().startswith(("[", "(")):
        for read in (json.loads, ast.literal_eval):
            try:
                value = read(text.strip())
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            if isinstance(value, list | tuple):
                return plain(value)
    return text
