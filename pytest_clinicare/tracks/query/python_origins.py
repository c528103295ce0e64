"""Follows what a program prints and returns back to a tool's result or to a typed constant."""

from __future__ import annotations

import ast
import builtins
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from .origins import DATA, NOTHING, YES_OR_NO, Origin, any_of, arithmetic, calculated, comparable, joined, typed

_KEEPS_VALUE = {"str", "int", "float", "repr", "round", "abs", "list", "tuple", "set", "sorted", "dumps"}
_KEEPS_OWN_VALUE = {"strip", "lower", "upper", "title", "items", "values", "copy"}
_MUTATES = {"append", "extend", "add", "update", "insert", "setdefault", "pop", "remove", "discard", "sort"}
_CONTAINERS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp, ast.Call)
_COUNTERS = (0, 1)
"""What a tally starts from. A result may equal it and still be computed."""


@dataclass(frozen=True)
class Program:
    output: Origin = DATA
    """The origin of all that it prints and returns."""
    size: Origin = DATA
    """The origin of the number of rows that it returns."""
    times: dict[str, float] = field(default_factory=dict)
    """How often it shows each constant. If the output has one more often, the data gave the same value."""


def trace_program(code: str) -> Program:
    """Return the origins of a program's output. All that cannot be followed counts as read from the data."""
    try:
        return _Tracer(ast.parse(code)).run()
    except (SyntaxError, ValueError, RecursionError, MemoryError, ArithmeticError):
        return Program()


def _is_mutation(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Attribute) and node.func.attr in _MUTATES
    return isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load)


def _is_text(origin: Origin) -> bool:
    return not any(isinstance(comparable(each.text), Decimal) for each in origin.constants)


class _Tracer:
    """Runs through a program once, with origins in place of values."""

    def __init__(self, tree: ast.Module) -> None:
        self._tree, nodes = tree, list(ast.walk(tree))
        self._mutates = any(map(_is_mutation, nodes))
        self._shared = {name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
        imported = {(node.asname or node.name) for node in nodes if isinstance(node, ast.alias)}
        assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        self._library = {*dir(builtins), *imported} - assigned - defined
        self._names: dict[str, Origin] = {}
        self._shown: list[Origin] = []
        self._times: Counter[str] = Counter()
        self._repeated: set[str] = set()
        self._returns: list[Origin] = []
        self._in_block = self._in_loop = self._is_tested = self._has_else = False

    def run(self) -> Program:
        body = self._tree.body
        last = body[-1].value if body and isinstance(body[-1], ast.Expr) else None
        self._block(body[:-1] if last else body)
        value = self._value(last) if last else NOTHING
        self._show(value)
        # Several results, each beside its name, are a table with labels.
        labels = [each for each in self._shown if each.reads and each.constants and _is_text(each)]
        shown = [each.chosen(len(labels)) if len(labels) > 1 and each in labels else each for each in self._shown]
        is_list = not isinstance(last, ast.List | ast.Tuple | ast.Dict | ast.JoinedStr)
        times = {text: math.inf if text in self._repeated else count for text, count in self._times.items()}
        return Program(any_of(shown), DATA if value == DATA and is_list else NOTHING, times)

    def _show(self, origin: Origin) -> None:
        texts = {each.text for each in origin.constants}
        if self._is_tested and (self._has_else or (origin.only or "").casefold() in YES_OR_NO):
            origin = origin.chosen(2)
        self._shown.append(origin)
        self._times.update(texts)
        self._repeated |= texts if self._in_loop else set()

    def _block(self, body: Iterable[ast.AST], **changes: bool) -> None:
        before = {name: getattr(self, f"_{name}") for name in changes}
        vars(self).update({f"_{name}": value or before[name] for name, value in changes.items()})
        for statement in body:
            self._statement(statement)
        vars(self).update({f"_{name}": value for name, value in before.items()})

    def _statement(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    self._assign_value(target, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign_value(target, value)
            case ast.AugAssign(target=target, op=op, value=value):
                new = arithmetic(type(op).__name__.replace("Mult", "Mul"), self._value(target), self._value(value))
                self._assign(target, DATA if self._is_tested or self._in_loop else new)
            case ast.If(test=test, body=body, orelse=orelse):
                is_tested = self._value(test).decides
                self._block([*body, *orelse], in_block=True, is_tested=is_tested, has_else=is_tested and bool(orelse))
            case ast.For() | ast.While():
                self._loop(node)
            case ast.FunctionDef(name=name, body=body):
                outer, self._names, self._returns = (self._names, self._returns), {}, []
                self._block(body, in_loop=True)
                returned = any_of(self._returns)
                self._names, self._returns = outer
                self._names[name] = DATA if returned.reads or returned.options != 1 else returned
            case ast.Return(value=value):
                self._returns.append(self._value(value) if value else NOTHING)
            case ast.expr():
                self._value(node)
            case _:
                self._block(ast.iter_child_nodes(node), in_block=not isinstance(node, ast.Expr))

    def _loop(self, node: ast.For | ast.While) -> None:
        names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
        assigned = {each.id for each in names if isinstance(each.ctx, ast.Store)}
        reads = any(self._value(each).varies for each in names if each.id in self._names or each.id not in assigned)
        # A later line may change what an earlier one reads, or end the loop early.
        for name in assigned & self._names.keys() if reads else ():
            own = self._names[name]
            self._names[name] = own if _is_text(own) else own.without(_COUNTERS) | DATA
        if isinstance(node, ast.For):
            self._bind(node.target, self._value(node.iter), meets_data=reads)
        self._block([*node.body, *node.orelse], in_block=True, in_loop=True, is_tested=reads)

    def _bind(self, target: ast.expr, items: Origin, *, meets_data: bool) -> None:
        """Give a loop's variable its items. Typed ones that meet the data are the things that it looks for."""
        for name in (each.id for each in ast.walk(target) if isinstance(each, ast.Name)):
            is_series = any(not each.text for each in items.constants)
            self._names[name] = items if not meets_data else DATA if is_series else items.chosen()

    def _assign_value(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            for each, origin in zip(target.elts, [self._value(each) for each in value.elts], strict=True):
                self._assign(each, origin)
            return
        origin = self._value(value)
        # Any name that holds a list or a dict may be changed through another.
        if self._mutates and any(isinstance(each, _CONTAINERS) for each in ast.walk(value)):
            origin = origin.without(_COUNTERS) | DATA
        self._assign(target, origin)

    def _assign(self, target: ast.expr, origin: Origin) -> None:
        if isinstance(target, ast.Name):
            if self._in_block and target.id in self._names:
                origin |= self._names[target.id]
                if origin.reads:
                    origin = DATA if self._is_tested else origin.without(_COUNTERS)
                elif self._is_tested and origin.options > 1:
                    origin = origin.chosen()
            self._names[target.id] = origin
        elif isinstance(target, ast.Tuple | ast.List):
            for each in target.elts:
                self._assign(each, origin)
        elif isinstance(target, ast.Subscript | ast.Attribute | ast.Starred):
            own = origin.without(_COUNTERS).chosen() if self._is_tested else origin
            self._assign(target.value, self._value(target.value) | own)

    def _value(self, node: ast.AST) -> Origin:
        match node:
            case ast.Constant():
                return NOTHING if node.value is None else any_of(map(typed, str(node.value).splitlines()))
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=value)):
                return typed("-" + str(value))
            case ast.Name(id=name):
                unknown = NOTHING if name in self._library else DATA
                return DATA if name in self._shared else self._names.get(name, unknown)
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts) | ast.JoinedStr(values=parts):
                return any_of(map(self._value, parts))
            case ast.Dict(keys=keys, values=parts):
                own = any_of(map(self._value, parts))
                return own | DATA if any(key and self._value(key).reads for key in keys) else own
            case ast.FormattedValue(value=value) | ast.Starred(value=value) | ast.keyword(value=value):
                return self._value(value)
            case ast.NamedExpr(target=target, value=value):
                self._assign(target, origin := self._value(value))
                return origin
            case ast.Subscript(value=value, slice=index):
                return DATA if self._value(index).varies else self._value(value)
            case ast.IfExp(test=test, body=body, orelse=orelse):
                own = self._value(body) | self._value(orelse)
                if not self._value(test).decides:
                    return own
                return DATA if own.reads else own.chosen() if own.options > 1 else own
            case ast.BinOp(left=left, op=op, right=right):
                sides = [self._value(left), self._value(right)]
                if isinstance(op, ast.Add | ast.Mod) and any(
                    each.constants and _is_literal_text(each) for each in sides
                ):
                    return joined(sides) if isinstance(op, ast.Add) else any_of(sides)
                return arithmetic(type(op).__name__.replace("Mult", "Mul"), *sides)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Call():
                return self._call(node)
        parts = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        return calculated([self._value(each) for each in parts])

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Origin:
        outer, self._names = self._names, dict(self._names)
        in_loop, self._in_loop = self._in_loop, True
        origins = []
        for each in node.generators:
            self._bind(each.target, source := self._value(each.iter), meets_data=False)
            origins += [source, *map(self._value, each.ifs)]
        items = any_of(map(self._value, [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]))
        self._names, self._in_loop = outer, in_loop
        return DATA if (whole := calculated([*origins, items])).reads else whole | items

    def _call(self, node: ast.Call) -> Origin:
        function = node.func
        name = function.id if isinstance(function, ast.Name) else getattr(function, "attr", "")
        owner = self._value(function.value if isinstance(function, ast.Attribute) else function)
        arguments: Sequence[Origin] = [self._value(each) for each in node.args]
        named = [self._value(each) for each in node.keywords]
        if name == "print":
            self._show(any_of(arguments))
            return NOTHING
        if isinstance(function, ast.Attribute) and name in _MUTATES:
            self._assign(function, any_of(arguments))
        if isinstance(function, ast.Name) and name not in self._library:
            return owner
        if name in _KEEPS_VALUE and arguments and not any(each.varies for each in named):
            return arguments[0]
        if name in _KEEPS_OWN_VALUE:
            return owner
        if name in ("format", "join", "dict"):
            return any_of([owner, *arguments, *named])
        if name == "range" and not any(each.varies for each in arguments):
            return calculated([])
        return calculated([owner, *arguments, *named])


def _is_literal_text(origin: Origin) -> bool:
    return _is_text(origin) and all(each.text for each in origin.constants)
