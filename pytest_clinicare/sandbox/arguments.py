"""Validates a tool's arguments against their type annotations, and describes them as JSON Schema."""

from __future__ import annotations

import functools
from collections.abc import Collection, Mapping
from typing import Annotated, Any, NotRequired

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, WithJsonSchema, with_config
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails, from_json, to_json
from typing_extensions import TypedDict

from .._errors import ToolError, unknown
from .._text import clip

Args = dict[str, Any]

# pydantic would read true as 1.
_NOT_BOOLEAN = BeforeValidator(lambda value: None if isinstance(value, bool) else value)
WholeNumber = Annotated[int, Field(ge=0, lt=10**18), _NOT_BOOLEAN, WithJsonSchema({"type": "integer"})]
Count = Annotated[int, Field(ge=1, lt=10**18), _NOT_BOOLEAN, WithJsonSchema({"type": "integer", "minimum": 1})]


def described(annotation: Any, description: str, *metadata: object) -> Any:
    """Return the annotation with the description that a model is shown."""
    return Annotated[(annotation, Field(description=description), *metadata)]


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class Arguments:
    """The arguments of one tool. Numbers and booleans are also accepted as text, as models often send them."""

    def __init__(self, tool: str, annotations: Mapping[str, Any], required: Collection[str]) -> None:
        self._tool, self._names, self._required = tool, list(annotations), required
        fields = {name: kind if name in required else NotRequired[kind] for name, kind in annotations.items()}
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        self._adapter: TypeAdapter[Args] = TypeAdapter(with_config(config)(TypedDict(tool, fields)))  # type: ignore[operator]

    @functools.cached_property
    def _schema_json(self) -> bytes:
        schema = self._adapter.json_schema(schema_generator=_WithoutTitles)
        del schema["title"]
        return to_json({"required": []} | schema)

    def schema(self) -> dict[str, Any]:
        """Return a new copy of the JSON Schema, since an SDK may change it in place."""
        schema: dict[str, Any] = from_json(self._schema_json)
        return schema

    def parse(self, given: Args) -> Args:
        """Return the validated arguments. Raise a `ToolError` that says how to correct the call."""
        try:
            return self._adapter.validate_python(given)
        except ValidationError as error:
            # A misspelt name also leaves a required one missing, and the spelling is the better hint.
            first = min(error.errors(), key=lambda each: (each["type"] != "extra_forbidden", each["type"] == "missing"))
            raise ToolError(self._explain(first, given)) from None

    def _explain(self, error: ErrorDetails, given: Args) -> str:
        name = str(error["loc"][0])
        if name not in self._names:
            return unknown(f"argument to {self._tool}:", name, self._names)
        if name not in given:
            about = self.schema()["properties"][name].get("description")
            return f"{self._tool} needs {name}{f': {about}' if about else '.'}"
        problem = error["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
        problem = problem.partition(", unable to")[0].partition(", got a")[0]
        where = ".".join(str(part) for part in error["loc"] if isinstance(part, str))
        hint = "" if name in self._required else " For no value, leave it out."
        joint = " " if problem.startswith("must be") else ": "
        return f"{where}{joint}{problem}, not {clip(repr(given[name]), 80)}.{hint}"
