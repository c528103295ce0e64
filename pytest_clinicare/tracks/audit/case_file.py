"""Reads and writes files of audit cases in JSON: one object a line, or one array of them."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints, ValidationError, field_validator

from ..._errors import SetupError
from ...ehr.time_text import read_exact_time
from ..input_file import Place, json_entries
from .verdicts import Verdict, read_verdict

FORMAT = 1
ID = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,119}"
_HAS_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d|[A-Za-z]{3}.*\d{4}")


class CaseLine(BaseModel, frozen=True, coerce_numbers_to_str=True):
    format: int = FORMAT
    id: Annotated[str, StringConstraints(pattern=f"^{ID}$")]
    scenario: str
    twin: str | None = None
    variant: str | None = None
    trap: str | None = None
    subject_id: int
    params: dict[str, str]
    verdict: Verdict
    label: str = "rule-labelled"
    from_tables: bool | None = None
    """True if the rule gave the label without reading a note, so that it must be able to give it again."""
    mined_under: str | None = None
    """A hash of the policy and the rule that gave the label. Under others, the case is labelled again."""

    @field_validator("verdict", mode="before")
    @classmethod
    def _read_verdict(cls, value: object) -> object:
        return (isinstance(value, str) and read_verdict(value)) or value


def case_id(slug: str, params: Mapping[str, str]) -> str:
    """Return the id that the published benchmark gives the same case."""
    return f"{slug}-{hashlib.sha256('|'.join(params.values()).encode()).hexdigest()[:6]}"


def is_time_param(name: str) -> bool:
    return name.endswith(("_time", "_start", "_end"))


def dump(cases: Iterable[CaseLine]) -> str:
    return "".join(json.dumps(case.model_dump(exclude_none=True)) + "\n" for case in cases)


def read(path: Path) -> dict[Place, CaseLine]:
    return {place: _parse(fields, place) for place, fields in json_entries(path)}


def _parse(fields: object, where: Place) -> CaseLine:
    if isinstance(fields, dict) and isinstance(version := fields.get("format"), int) and version > FORMAT:
        raise SetupError(f"{where}: the case has format {version}. Upgrade pytest-clinicare to read it.")
    try:
        case = CaseLine.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise SetupError(f"{where}: {'.'.join(map(str, fault['loc'])) or 'the case'}: {fault['msg']}.") from None
    # A user's scenario may have a parameter such as shift_start that holds no date, and it stays as it is.
    times = {
        name: read_exact_time(value, f"{where}: {name}")
        for name, value in case.params.items()
        if is_time_param(name) and _HAS_DATE.search(value)
    }
    return case.model_copy(update={"params": case.params | times})
