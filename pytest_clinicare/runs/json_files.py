"""Reads a stored JSON file into a model, with errors that name the file, and refuses a format that is too new."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from .._errors import SetupError

_Model = TypeVar("_Model", bound=BaseModel)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error}") from None


def parse(text: str, where: object, newest_format: int) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except ValueError as error:
        raise SetupError(f"{where} is damaged: {error}") from None
    if not isinstance(data, dict):
        raise SetupError(f"{where} is damaged: it is not a JSON object.")
    if isinstance(version := data.get("format"), int) and version > newest_format:
        raise SetupError(f"{where} has format {version}. Upgrade pytest-clinicare to read it.")
    return data


def validated(model: type[_Model], data: dict[str, Any], where: object) -> _Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise SetupError(f"{where} is damaged: {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
