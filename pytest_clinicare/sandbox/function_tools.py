"""Turns a typed Python function into a logged tool."""

from __future__ import annotations

import asyncio
import contextvars
import copy
import functools
import inspect
import re
import typing
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic import PydanticUserError
from pydantic_core import to_jsonable_python

from .._errors import SetupError, unknown
from .._text import plain
from .arguments import Args
from .attachments import Image
from .paging import Found, Position
from .tool import PAGING, Scope, ToolSpec
from .toolbox import COMMIT, SUBMIT
from .trace import IMAGES

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_RESERVED = (SUBMIT, COMMIT, "get_task", "call")
_SUPPLIED = ("task", "sandbox")
"""The parameters that the harness fills in, and that the agent does not see."""


class _NestedSandbox:
    """Lets a tool call the case's other tools."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def call(self, name: str, /, **args: Any) -> dict[str, Any]:
        if name not in self._scope.toolset.specs:
            # Not a ToolError, which would blame the agent.
            raise LookupError(unknown("tool", name, self._scope.toolset.specs))
        return self._scope.call(name, args)


def function_tool(function: Callable[..., Any]) -> ToolSpec[Scope]:
    """Return the tool that has the function's name, its docstring as description, and its parameters as arguments."""
    name = getattr(function, "__name__", "")
    if not callable(function) or not _NAME.fullmatch(name) or name in _RESERVED:
        raise SetupError(
            f"{function!r} cannot be a tool. Give a function whose name has letters, digits and underscores, and"
            f" is none of: {', '.join(_RESERVED)}."
        )
    if not (description := inspect.getdoc(function)):
        raise SetupError(f"The tool {name} needs a docstring, which tells the model what it does.")
    parameters = inspect.signature(function).parameters
    own = [each for each in parameters.values() if each.name not in _SUPPLIED]
    run = functools.partial(_run, function, [each for each in _SUPPLIED if each in parameters])
    try:
        annotations = {each.name: _annotation(function, each) for each in own}
        spec = ToolSpec(name, description, run, annotations, tuple(p.name for p in own if p.default is p.empty))
        spec.describe()
    except (NameError, PydanticUserError) as error:
        cause = str(error).partition("\n")[0]
        raise SetupError(f"The arguments of the tool {name} must have types that JSON can hold: {cause}") from None
    return spec


def _run(function: Callable[..., Any], supplied: list[str], scope: Scope, args: Args) -> Found:
    offered = {"task": scope.toolset.task, "sandbox": _NestedSandbox(scope)}
    own = {name: value for name, value in args.items() if name not in PAGING}
    earlier = scope.toolset.last_results.get(function.__name__)
    if earlier and earlier[0] == own and any(Position.of(args)):
        # Running it again for a later page would repeat what it does, such as placing an order.
        return earlier[1]
    returned = _call(functools.partial(function, **copy.deepcopy(own), **{name: offered[name] for name in supplied}))
    is_many = isinstance(returned, list | tuple | Iterator | ValuesView | Set)
    parts = list(returned) if is_many else [] if returned is None else [returned]
    images = [scope.attachments.add_to_reply(part) for part in parts if isinstance(part, Image)]
    rows = [_row(part) for part in parts if not isinstance(part, Image)]
    scope.toolset.last_results[function.__name__] = own, Found(rows)
    return Found(rows, extra={IMAGES: images} if images else {})


def _call(function: Callable[[], Any]) -> Any:
    """Call a sync or async function where no event loop is running, so that it may start one of its own."""

    def call() -> Any:
        return asyncio.run(value) if inspect.iscoroutine(value := function()) else value

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pool = None
    else:
        pool = ThreadPoolExecutor(1)
    if pool is None:
        return call()
    try:
        return pool.submit(contextvars.copy_context().run, call).result()
    finally:
        pool.shutdown(wait=False)


def _annotation(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    where = f"The parameter {parameter.name} of the tool {function.__name__}"
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise SetupError(f"{where} must be one that can be given by name.")
    if parameter.name in PAGING:
        raise SetupError(f"{where} has a name that paging uses. Rename it.")
    if parameter.annotation is parameter.empty:
        raise SetupError(f"{where} needs a type annotation.")
    # One at a time, since the others may name types that are imported only for a type checker.
    alone = functools.partial(function)
    alone.__annotations__ = {parameter.name: parameter.annotation}
    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    return typing.get_type_hints(alone, namespace, include_extras=True)[parameter.name]


def _row(returned: Any) -> dict[str, Any]:
    """Return the value as a row. Raise for one that JSON cannot hold, since its repr would mislead the agent."""
    if isinstance(returned, bytes):
        raise TypeError("A tool cannot return bytes. Return text, or Image(data).")
    value = plain(returned if isinstance(returned, str) else to_jsonable_python(returned, fallback=_from_array))
    return dict(value) if isinstance(value, Mapping) else {"text" if isinstance(value, str) else "value": value}


def _from_array(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"A tool cannot return a {type(value).__name__}. Return JSON data, a model or an Image.")
    return value.tolist()
