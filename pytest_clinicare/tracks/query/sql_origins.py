"""Follows each column of a query's result, and its number of rows, back to a table or to a typed constant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import sqlglot
from sqlglot import exp

from ...ehr.schema import TABLES
from .origins import (
    DATA,
    NOTHING,
    YES_OR_NO,
    Constant,
    Origin,
    any_of,
    arithmetic,
    calculated,
    comparable,
    joined,
    typed,
)

Node = Any
"""A node of sqlglot's tree. The name of their base class depends on its version."""
_SERIES = "(a series)"
_ONE_ROW = typed(1)
_PLACEHOLDERS = {Decimal(0), "", "no", "false", "none", "unknown", "other", "missing", "n/a"}
"""What a sound query puts in place of a null."""
_KEEPS_VALUE = (
    *(exp.Alias, exp.Paren, exp.Cast, exp.Round, exp.Lower, exp.Upper, exp.Trim, exp.Abs, exp.Nullif, exp.Explode),
    *(exp.Max, exp.Min, exp.AnyValue, exp.First, exp.Last, exp.FirstValue, exp.LastValue, exp.Lag, exp.Lead),
    *(exp.ArrayAgg, exp.GroupConcat, exp.Order, exp.Window, exp.IgnoreNulls, exp.Interval),
)
_RANKS = ("rownumber", "rank", "denserank", "percentrank", "cumedist", "ntile")
_SHOWS_ARGUMENTS = ("format", "printf", "concatws", "list", "jsonobject", "jsonkeyvalue")
_UNKNOWN_SHAPE = (AttributeError, LookupError, TypeError, ValueError)
"""What a node raises if DuckDB's syntax, or another version of sqlglot, gives it parts that are not expected here."""


@dataclass(frozen=True)
class Relation:
    """The result of a query, or one of its sources."""

    columns: Sequence[tuple[str, Origin]] = ()
    size: Origin = DATA
    """The origin of its number of rows."""
    has_table: bool = True

    def of_result(self, names: Sequence[str]) -> list[Origin]:
        """Return the origin of each column that a result has."""
        if len(names) == len(self.columns):
            return [origin for _, origin in self.columns]
        whole = any_of(origin for _, origin in self.columns) if self.columns else DATA
        return [dict(self.columns).get(name.lower(), whole) for name in names]


def trace_query(query: str) -> Relation:
    """Return the origins of a query's result. All that cannot be followed counts as read from the data."""
    try:
        tree = sqlglot.parse_one(query, dialect="duckdb")
        return replace(_relation(tree, _Scope()), has_table=_has_table(tree))
    except (sqlglot.errors.SqlglotError, RecursionError, ArithmeticError, *_UNKNOWN_SHAPE):
        return Relation()


@dataclass
class _Scope:
    """The names that the expressions of one SELECT can use."""

    outer: _Scope | None = None
    ctes: Mapping[str, Relation] = field(default_factory=dict)
    sources: list[tuple[str, list[tuple[str, Origin]]]] = field(default_factory=list)
    aliases: dict[str, Node] = field(default_factory=dict)
    known: dict[str, Origin] = field(default_factory=dict)
    """The origins of the aliases that have been followed."""
    fixed: dict[Node, Origin] = field(default_factory=dict)
    """The expressions that a filter holds to a constant."""
    size: Origin = DATA
    subqueries: dict[int, Relation] = field(default_factory=dict)

    def places(self, column: Node) -> list[tuple[int, int]]:
        """Return the source and the position of each of this SELECT's columns that has the name."""
        table, name = column.table.lower(), column.name.lower()
        own = [(n, columns) for n, (alias, columns) in enumerate(self.sources) if table in ("", alias)]
        return [(n, at) for n, columns in own for at, (each, _) in enumerate(columns) if each == name]

    def lookup(self, column: Node) -> Origin:
        name = column.name.lower()
        if places := self.places(column):
            return any_of(self.sources[n][1][at][1] for n, at in places)
        if not column.table and name in self.aliases:
            if name not in self.known:
                self.known[name] = DATA  # An alias may be defined by a column of the same name.
                self.known[name] = _origin(self.aliases[name], self)
            return self.known[name]
        if not column.table and (row := dict(self.sources).get(name)):
            return any_of(origin for _, origin in row)
        return self.outer.lookup(column) if self.outer else DATA


def _has_table(node: Node) -> bool:
    ctes = {cte.alias.lower() for cte in node.find_all(exp.CTE)} - TABLES.keys()
    tables = [table for table in node.find_all(exp.Table) if not isinstance(table.this, exp.GenerateSeries)]
    return any(table.name.lower() not in ctes for table in tables) or not isinstance(node, exp.Query | exp.Values)


def _relation(node: Node, outer: _Scope) -> Relation:
    scope = _Scope(outer, dict(outer.ctes))
    for cte in getattr(node, "ctes", ()):
        scope.ctes = {**scope.ctes, cte.alias.lower(): _renamed(_cte(cte, scope), cte)}
    if node.args.get("pivots"):
        return Relation()
    if isinstance(node, exp.Select):
        found = _select(node, scope)
    elif isinstance(node, exp.SetOperation):
        found = _set_operation(node, scope)
    elif isinstance(node, exp.Subquery | exp.Lateral) and not _is_table(node.this):
        found = _relation(node.this, scope)
    else:
        found = _source(node, scope)
    sample, limit = node.args.get("sample"), node.args.get("limit")
    for cap in (sample and sample.args.get("size"), limit and (limit.args.get("count") or limit.expression)):
        found = replace(found, size=found.size | _origin(cap, scope)) if cap else found
    return _renamed(found, node)


def _is_table(node: Node) -> bool:
    return isinstance(node, exp.Table)


def _cte(cte: Node, scope: _Scope) -> Relation:
    if not cte.parent.args.get("recursive") or all(t.name != cte.alias for t in cte.this.find_all(exp.Table)):
        return _relation(cte.this, scope)
    # A counter that starts at 1 and rises by 1 is a result, if the data decides when it stops.
    reads = any(table.name != cte.alias for table in cte.this.find_all(exp.Table))
    names = cte.alias_column_names or cte.this.named_selects
    origin = DATA if reads else typed(_SERIES)
    return Relation([(name.lower(), origin) for name in names], origin)


def _renamed(relation: Relation, node: Node) -> Relation:
    names = [name.lower() for name in node.alias_column_names]
    columns = [(names[n] if n < len(names) else name, origin) for n, (name, origin) in enumerate(relation.columns)]
    return replace(relation, columns=columns)


def _source(node: Node, scope: _Scope) -> Relation:
    if isinstance(node, exp.Values):
        rows = [[_origin(cell, scope) for cell in row.expressions or [row]] for row in node.expressions]
        columns = [(f"col{n}", any_of(cells)) for n, cells in enumerate(zip(*rows, strict=False))]
        return Relation(columns, calculated([origin for _, origin in columns], str(len(rows))))
    if isinstance(node, exp.Unnest):
        values = any_of(_origin(each, scope) for each in node.expressions)
        return Relation([("unnest", values)], _unnested_size(node.expressions[0], values))
    if isinstance(series := node.this if _is_table(node) else node, exp.GenerateSeries):
        values = _origin(series, scope)
        name = "range" if series.args.get("is_end_exclusive") else "generate_series"
        return Relation([(name, values)], _unnested_size(series, values))
    if not _is_table(node):
        return Relation()
    if not node.db and node.name.lower() in scope.ctes:
        return scope.ctes[node.name.lower()]
    table = TABLES.get(node.name.lower())
    return Relation([(name, DATA) for name in [*["ref"] * (not table.is_dictionary), *table.columns]] if table else ())


def _unnested_size(node: Node, values: Origin) -> Origin:
    """Return the origin of the length of a list or a series."""
    length = len(node.expressions) if isinstance(node, exp.Array) else ""
    if isinstance(node, exp.GenerateSeries):
        bounds = [node.args.get(name) or exp.Literal.number(0) for name in ("start", "end")]
        if all(each.is_int for each in bounds) and not node.args.get("step"):
            return typed(int(bounds[1].to_py()) - int(bounds[0].to_py()) + (not node.args.get("is_end_exclusive")))
    return calculated([values.without([_SERIES])], str(length))


def _set_operation(node: Node, scope: _Scope) -> Relation:
    if not isinstance(node, exp.Union):
        left, right = _relation(node.this, scope), _relation(node.expression, scope)
        if not right.size.reads:
            return left
        return Relation([(name, origin.chosen()) for name, origin in left.columns])
    arms = list(_arms(node))
    found = [_relation(arm, scope) for arm in arms]
    by_name = bool(node.args.get("by_name"))
    names = [name for name, _ in found[0].columns]
    if by_name:
        names = list(dict.fromkeys(name for each in found for name, _ in each.columns))
    columns = []
    for number, name in enumerate(names):
        own = [dict(each.columns).get(name, NOTHING) if by_name else each.of_result(names)[number] for each in found]
        origin = any_of(own)
        # Each arm looks at other data, under a label of its own.
        labelled = [arm for arm, each in zip(arms, own, strict=True) if each.constants and _has_table(arm)]
        are_labels = origin.options > 1 and len({_without_constants(arm) for arm in labelled}) >= origin.options
        columns.append((name, origin.chosen() if are_labels else origin))
    sizes = [each.size for each in found]
    return Relation(columns, DATA if any(each.reads for each in sizes) else NOTHING)


def _arms(union: Node) -> Iterator[Node]:
    waiting = [union.expression, union.this]
    while waiting:
        arm = waiting.pop()
        if isinstance(arm, exp.Union):
            waiting += [arm.expression, arm.this]
        else:
            yield arm


def _without_constants(arm: Node) -> tuple[Node, ...]:
    select = arm.unnest()
    parts = [each for each in select.iter_expressions() if each.find(exp.Column, exp.Table, exp.Star)]
    return tuple(each.unalias() for each in parts)


def _select(node: Node, scope: _Scope) -> Relation:
    scope.aliases = {each.alias.lower(): each.this for each in node.selects if isinstance(each, exp.Alias)}
    sizes = _add_sources(node, scope)
    joins = node.args.get("joins") or []
    row_filters = _conjuncts(node.args.get("where"), *(join.args.get("on") for join in joins if not join.side))
    filters = row_filters + _conjuncts(node.args.get("having"), node.args.get("qualify"))
    tests = [test for test in filters if _origin(test, scope).varies]
    others = [join.args.get("on") for join in joins if join.side] + [*node.selects, node.args.get("order")]
    matched = _mark_matched([*tests, *(each for each in others if each)], scope)

    # A join with a typed list, which nothing ties to the data, repeats each row as often as the agent likes.
    unmatched = [size.without([1]) for n, size in enumerate(sizes) if not size.reads and n not in matched]
    is_regrouped = joins or node.args.get("group")
    if any(_is_false(test) for test in row_filters):
        scope.size = typed(0)
    elif any(test in tests for test in row_filters) or (is_regrouped and any(size.reads for size in sizes)):
        scope.size = any_of([DATA, *unmatched])
    else:
        scope.size = calculated(sizes) if joins or row_filters else sizes[0] if sizes else _ONE_ROW
    for test in filters:
        _fix_value(test, scope)
    scope.known = {name: scope.fixed[exp.column(name)] for name in scope.aliases if exp.column(name) in scope.fixed}

    columns = [(name, _confirmed(origin, tests)) for each in node.selects for name, origin in _projection(each, scope)]
    return Relation(columns, _result_size(node, scope, columns, is_tested=bool(tests)))


def _add_sources(node: Node, scope: _Scope) -> list[Origin]:
    """Put the sources of a SELECT in its scope, and return their sizes."""
    first = node.args.get("from_") or node.args.get("from")
    joins, sizes = node.args.get("joins") or [], []
    has_right_join = any(join.side in ("RIGHT", "FULL") for join in joins)
    for clause in [first, *joins] if first else []:
        found = _relation(clause.this, scope)
        columns = list(found.columns)
        if found.size.reads and (has_right_join or clause.args.get("side")):
            # After an outer join, a constant says whether a row matched.
            columns = [(name, origin.without([1, *YES_OR_NO]) | DATA) for name, origin in columns]
        scope.sources.append((clause.this.alias_or_name.lower(), columns))
        sizes.append(found.size)
    return sizes


def _result_size(node: Node, scope: _Scope, columns: Sequence[tuple[str, Origin]], *, is_tested: bool) -> Origin:
    def own(kinds: Any) -> list[Node]:
        found = (each for column in node.selects for each in column.find_all(kinds))
        return [each for each in found if each.find_ancestor(exp.Select, exp.Window) is node]

    if lists := own(exp.Explode):
        size = _unnested_size(lists[0].this, _origin(lists[0].this, scope))
        return size | DATA if scope.size.reads else size
    if node.args.get("group") or node.args.get("distinct"):
        return DATA if scope.size.reads or is_tested else calculated([origin for _, origin in columns])
    if node.args.get("having") or node.args.get("qualify"):
        return DATA if is_tested else scope.size
    return _ONE_ROW if own(exp.AggFunc) else scope.size


def _conjuncts(*clauses: Node) -> list[Node]:
    tests = [each.this if isinstance(each, exp.Where | exp.Having | exp.Qualify) else each for each in clauses if each]
    tests = [test.unnest() for test in tests]
    return [each for test in tests for each in (_conjuncts(*test.flatten()) if isinstance(test, exp.And) else [test])]


def _is_false(test: Node) -> bool:
    if isinstance(test, exp.EQ) and test.this.is_number and test.expression.is_number:
        return bool(test.this.to_py() != test.expression.to_py())
    return bool(test == exp.false())


def _mark_matched(expressions: Sequence[Node], scope: _Scope) -> set[int]:
    """Mark the typed columns that are compared with the data, as a list of drugs to look for. Return their sources."""
    matched = set()
    for expression in expressions:
        places = [place for column in expression.find_all(exp.Column) for place in scope.places(column)]
        places = [(n, at) for n, at in places if not scope.sources[n][1][at][1].reads]
        is_comparison = expression.find(exp.Predicate, exp.Func) and places
        for n, at in places if is_comparison and _origin(expression, scope).reads else ():
            name, origin = scope.sources[n][1][at]
            is_series = any(each.text == _SERIES for each in origin.constants)
            is_choice = origin.options > 1 or bool(expression.find(exp.Predicate))
            scope.sources[n][1][at] = name, DATA if is_series else origin.chosen() if is_choice else origin
            matched.add(n)
    return matched


def _fix_value(test: Node, scope: _Scope) -> None:
    """Note that `WHERE valuenum = 7.4` can only give back the 7.4."""
    if isinstance(test, exp.EQ | exp.NullSafeEQ):
        pairs = [(test.this, [test.expression]), (test.expression, [test.this])]
    elif isinstance(test, exp.Between) and test.args["low"] == test.args["high"]:
        pairs = [(test.this, [test.args["low"]])]
    else:
        pairs = [(test.this, test.expressions)] if isinstance(test, exp.In) and test.expressions else []
    for subject, allowed in pairs:
        values = any_of(_origin(each, scope) for each in allowed)
        if values.reads or not values.constants or not _origin(subject, scope).reads:
            continue
        places = scope.places(subject) if isinstance(subject, exp.Column) else []
        for n, at in places:
            scope.sources[n][1][at] = scope.sources[n][1][at][0], values.chosen()
        if not places:
            scope.fixed[subject] = values.chosen()


def _confirmed(origin: Origin, tests: Sequence[Node]) -> Origin:
    """Mark a constant as chosen if tests of the data bear it out: a yes or a no, or a name that they look for."""
    if not tests or not (text := (origin.only or "").casefold().strip()):
        return origin
    if text in YES_OR_NO:
        is_borne_out = any(each.name.lower() != "subject_id" for test in tests for each in test.find_all(exp.Column))
    else:
        sought = [each.name.casefold() for test in tests for each in test.find_all(exp.Literal) if each.is_string]
        words = [word for each in sought for word in re.findall(r"[^\W_]{3,}", each)]
        is_borne_out = text in sought or any(word in text or text in word for word in words if len(text) > 2)
    return origin.chosen() if is_borne_out else origin


def _projection(node: Node, scope: _Scope) -> list[tuple[str, Origin]]:
    star = node.this if isinstance(node, exp.Column) else node
    if not isinstance(star, exp.Star):
        name = node.alias_or_name.lower()
        return [(name, scope.known.get(name) or _origin(node, scope))]
    table = node.text("table").lower()
    left_out = {each.name.lower() for each in star.args.get("except_") or star.args.get("except") or ()}
    replaced = {each.alias.lower(): _origin(each, scope) for each in star.args.get("replace") or ()}
    columns = [column for alias, own in scope.sources if table in ("", alias) for column in own or [("*", DATA)]]
    return [(name, replaced.get(name, origin)) for name, origin in columns if name not in left_out]


def _origin(node: Node, scope: _Scope) -> Origin:
    """Return the origin of an expression's value."""
    if isinstance(node, exp.Literal | exp.Boolean):
        return typed(node.this)
    if isinstance(node, exp.Neg) and node.this.is_number:
        return typed(node.to_py())
    if node is None or isinstance(node, exp.Null | exp.DataType | exp.Identifier | exp.Var):
        return NOTHING
    if isinstance(node, exp.Star | exp.Columns):
        return any_of(origin for _, origin in _projection(exp.Star(), scope))
    if isinstance(node, exp.Column):
        return scope.lookup(node)
    if scope.fixed and node in scope.fixed:
        return scope.fixed[node]
    if isinstance(node, exp.Query):
        return any_of(origin for _, origin in _subquery(node, scope).columns or [("", DATA)])
    if isinstance(node, exp.Exists):
        return DATA if _has_table(node) and node.find(exp.Table) else calculated([])
    if isinstance(node, _KEEPS_VALUE):
        return _origin(node.this, scope)
    if isinstance(node, exp.Case | exp.If):
        return _case(node, scope)
    if isinstance(node, exp.Filter):
        counts = isinstance(node.this, exp.Count | exp.Sum) and _origin(node.expression, scope).varies
        return DATA if counts else _origin(node.this, scope)
    return _function(node, [_origin(each, scope) for each in node.iter_expressions()], scope)


def _subquery(node: Node, scope: _Scope) -> Relation:
    """Follow a subquery once, since nested ones would otherwise take exponential time."""
    if id(node) not in scope.subqueries:
        scope.subqueries[id(node)] = _relation(node, scope)
    return scope.subqueries[id(node)]


def _case(node: Node, scope: _Scope) -> Origin:
    branches = node.args["ifs"] if isinstance(node, exp.Case) else [node]
    tests = [each.this for each in branches] + ([node.this] if isinstance(node, exp.Case) and node.this else [])
    outcomes = [*(each.args.get("true") for each in branches), node.args.get("default") or node.args.get("false")]
    origin = any_of(_origin(each, scope) for each in outcomes)
    if not any(_origin(test, scope).decides for test in tests):
        return origin
    if origin.reads:
        return DATA
    return origin.chosen() if origin.options > 1 else _confirmed(origin, tests)


def _function(node: Node, arguments: list[Origin], scope: _Scope) -> Origin:
    name = (node.name if isinstance(node, exp.Anonymous) else node.key).lower().replace("_", "")
    first, values = arguments[0] if arguments else NOTHING, any_of(arguments)
    if isinstance(node, exp.Count | exp.Sum | exp.CountIf) or name in ("countstar", "fsum"):
        return _total(node, values, scope)
    if name in _RANKS:
        return DATA if scope.size.reads else typed(_SERIES)
    if isinstance(node, exp.Is | exp.PositionalColumn):
        return DATA if scope.size.reads or node.find(exp.Table) else calculated(arguments)
    if isinstance(node, exp.GenerateSeries):
        # The length of a calendar is a calculation on its ends.
        ends = frozenset(each.text for each in values.constants if not isinstance(comparable(each.text), Decimal))
        return DATA if values.varies else typed(_SERIES) | Origin(constants=frozenset({Constant("", ends)}))
    if isinstance(node, exp.Coalesce | exp.Greatest | exp.Least):
        stands_in = values.varies or (not isinstance(node.this, exp.Literal | exp.Null) and bool(node.find(exp.Table)))
        return values.without(_PLACEHOLDERS) | DATA if stands_in else values
    if isinstance(node, exp.Distinct | exp.Array | exp.Struct | exp.Tuple | exp.PropertyEQ) or name in _SHOWS_ARGUMENTS:
        return values
    if isinstance(node, exp.DPipe | exp.Concat):
        return joined(arguments)
    if isinstance(node, exp.ArgMax | exp.ArgMin):
        return first.chosen() if first.options > 1 and values.reads else first
    if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div):
        is_zero = isinstance(node, exp.Sub) and node.this == node.expression
        return typed(0) if is_zero else arithmetic(type(node).__name__, *arguments)
    return calculated(arguments)


def _total(node: Node, values: Origin, scope: _Scope) -> Origin:
    """Return the origin of a count or a sum, which depends on the rows even if what it adds up is a constant."""
    argument = node.this if isinstance(node, exp.Count | exp.Sum) else None
    if isinstance(argument, exp.Star | exp.Literal | None) and not isinstance(node, exp.CountIf):
        if not isinstance(node, exp.Sum) or values.only == "1":
            return scope.size
        return arithmetic("Mul", values, scope.size)
    if scope.size.reads:
        is_typed = isinstance(node, exp.Sum) and values.only and not any(each.among for each in values.constants)
        return arithmetic("Mul", values, DATA) if is_typed else DATA
    return calculated([values.without([_SERIES])])
