"""Defines a tool, the set of tools that a case offers, and what a tool is given when it runs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from .._errors import SetupError, ToolError, unknown
from . import limits
from .arguments import Args, Arguments, WholeNumber, described
from .attachments import Attachments
from .paging import Found, Position, first_rows, is_paged, page
from .trace import Call

PAGING = {
    "offset": described(WholeNumber, "Rows to skip. Take it from next in the last reply."),
    "char_offset": described(WholeNumber, "Only when next gives it."),
}


class OtherPatient(ToolError):
    """Raised when a call asks for a patient who is not this case's."""


@dataclass(frozen=True)
class Tool:
    """A tool as an agent sees it."""

    name: str
    description: str
    input_schema: dict[str, Any]

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


class ActingTool(Tool):
    """A tool that changes its environment each time it is called, so that a client must not repeat or reorder it."""


@dataclass(frozen=True)
class Scope:
    """What a tool is given for one call, beside its arguments."""

    toolset: ToolSet
    call: Callable[[str, Args], dict[str, Any]]
    """Calls another tool of the case, which is logged as part of this call."""
    attachments: Attachments
    tables: set[str]
    """The tables that the call has read. The tool adds to it."""


ScopeT = TypeVar("ScopeT", bound=Scope, contravariant=True)


@dataclass(frozen=True)
class ToolSpec(Generic[ScopeT]):
    """A tool's name, description, arguments and implementation."""

    name: str
    description: str
    run: Callable[[ScopeT, Args], list[dict[str, Any]] | Found]
    params: Mapping[str, Any] = field(default_factory=dict)
    """The type annotation of each argument."""
    required: tuple[str, ...] = ()
    cap: tuple[str, int] | None = None
    """The argument that limits the rows, and its default."""
    final: bool = False
    """Whether it closes the case's other tools once it succeeds. A further call to it repeats its first result."""

    def all_params(self) -> dict[str, Any]:
        """Return the tool's own arguments, and those that every tool of its kind takes."""
        return {**self.params, **PAGING}

    @functools.cached_property
    def arguments(self) -> Arguments:
        return Arguments(self.name, self.all_params(), self.required)

    def describe(self) -> Tool:
        return Tool(self.name, self.description, self.arguments.schema())

    def parse(self, given: Args) -> Args:
        """Return the validated arguments. Null for an optional one means that it was left out."""
        return self.arguments.parse({k: v for k, v in given.items() if v is not None or k in self.required})

    def execute(self, scope: ScopeT, args: Args) -> dict[str, Any]:
        """Run the tool on parsed arguments. With an offset among them, the result is one page."""
        asked = args.get(*self.cap) if self.cap else limits.RESULT_ROWS
        limit = min(asked, limits.RESULT_ROWS)
        found = self.find(scope, args, limit)
        if is_paged(args):
            return page(found, limit, Position.of(args))
        if min(asked, found.count) > limits.RESULT_ROWS:
            raise ToolError(
                f"The result has {found.count:,} rows, and the limit is {limits.RESULT_ROWS:,}."
                " Narrow it, or read it in pages from offset=0."
            )
        return first_rows(found, limit)

    def find(self, scope: ScopeT, args: Args, limit: int) -> Found:
        """Return the tool's rows, before they are cut or paged."""
        found = self.run(scope, args | {self.cap[0]: limit} if self.cap else args)
        return Found(found) if isinstance(found, list) else found


class ToolSet:
    """The tools of one case. A subclass gives its tools more to work on, such as a chart."""

    def __init__(self, specs: Iterable[ToolSpec[Any]] = ()) -> None:
        self.specs: dict[str, ToolSpec[Any]] = {}
        self.task: Any = None
        """The task of the case, for a function tool that asks for it."""
        self.last_results: dict[str, tuple[Args, Found]] = {}
        """The latest result of each function tool, from which its further pages are served."""
        self.add(specs)

    def add(self, specs: Iterable[ToolSpec[Any]]) -> None:
        for spec in specs:
            if self.specs.setdefault(spec.name, spec) is not spec:
                raise SetupError(f"Two tools are called {spec.name}. Rename one.")

    def parse(self, name: str, given: Args) -> tuple[ToolSpec[Any], Args]:
        """Return the tool and its validated arguments, or raise a `ToolError`."""
        if name not in self.specs:
            raise ToolError(unknown("tool", name, self.specs))
        return self.specs[name], self.specs[name].parse(given)

    def scope(self, call_tool: Callable[[str, Args], dict[str, Any]], attachments: Attachments) -> Scope:
        """Return a new scope, for one call."""
        return Scope(self, call_tool, attachments, set())

    def refs(self, call: Call, result: bytes) -> list[str]:
        """Return the ids of the rows that the result shows, which an answer may cite."""
        return []
