"""Measures the structure of a SQL query: a hash that ignores constants, and a count of its components."""

from __future__ import annotations

import hashlib
import re

_CONSTANT = re.compile(r"'(?:[^']|'')*'|\b\d+(?:\.\d+)?\b")
_COUNTS: dict[str, int] = {}


def shape(sql: str) -> str:
    """Return a hash that is the same for queries that differ only in their constants."""
    return hashlib.sha256(_CONSTANT.sub("?", sql).encode()).hexdigest()[:12]


def components(sql: str) -> int:
    """Count the query's structural components.

    Each of these counts once: a SELECT, named step, table read, join, condition, aggregate or window function, window,
    DISTINCT, LIMIT, and key of a GROUP BY, PARTITION BY or ORDER BY. The condition that names the patient counts once,
    however often it appears.
    """
    key = shape(sql)
    if key not in _COUNTS:
        _COUNTS[key] = _count(sql)
    return _COUNTS[key]


def _count(sql: str) -> int:
    # Importing sqlglot takes a tenth of a second, which a run with its questions in the cache need not spend.
    import sqlglot
    from sqlglot import exp

    single = (exp.Select, exp.CTE, exp.Table, exp.Join, exp.AggFunc, exp.Ordered, exp.Distinct, exp.Limit)
    total, names_patient = 0, False
    for node in sqlglot.parse_one(sql, dialect="duckdb").walk():
        if isinstance(node, exp.EQ) and node.left.name == "subject_id" and isinstance(node.right, exp.Literal):
            names_patient = True
        elif isinstance(node, (*single, exp.Predicate, exp.RegexpLike, exp.RowNumber)):
            total += 1
        elif isinstance(node, exp.Group):
            total += len(node.expressions)
        elif isinstance(node, exp.Window):
            total += 1 + len(node.args.get("partition_by") or ())
    return total + names_patient
