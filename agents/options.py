"""Defines and validates the options that every model agent takes."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from pytest_clinicare import SetupError


class ModelOptions(BaseModel, extra="forbid", frozen=True, coerce_numbers_to_str=True):
    system: str | None = None
    effort: str | None = None
    max_turns: int | None = Field(None, ge=1)
    """By default it is 100, or more on the screen track."""
    max_output_tokens: int | None = Field(None, ge=1)
    max_images: int = Field(20, ge=0)
    """The most images in one request. Above 20, Anthropic refuses any that is over 2,000 pixels wide or high."""
    retries: int = Field(6, ge=0)
    stream: bool | None = None
    """By default replies are streamed, unless the server turns out not to support that."""
    cloud: Literal["azure", "bedrock", "vertex"] | None = None
    body: dict[str, Any] = {}
    """More fields for each request, sent as they are."""

    @classmethod
    def read(cls, given: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            why = "there is no such option" if fault["type"] == "extra_forbidden" else fault["msg"]
            raise SetupError(
                f"--clinicare-agent-option {fault['loc'][0]}: {why}. The options are {', '.join(cls.model_fields)};"
                """ any other field of the request goes in body, as in 'body={"temperature":0}', with the quotes."""
            ) from None
