"""A file of cases: one JSON object a line."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints, ValidationError, field_validator

from .._errors import SetupError
from ..tracks.audit.verdicts import Verdict, read_verdict

FORMAT = 1
ID = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,119}"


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

    @field_validator("verdict", mode="before")
    @classmethod
    def _read_verdict(cls, value: object) -> object:
        return (isinstance(value, str) and read_verdict(value)) or value


def case_id(slug: str, params: Mapping[str, str]) -> str:
    """As in the published benchmark, so that the same case has the same id there."""
    return f"{slug}-{hashlib.sha256('|'.join(params.values()).encode()).hexdigest()[:6]}"


def dump(cases: Iterable[CaseLine]) -> str:
    return "".join(json.dumps(case.model_dump(exclude_none=True)) + "\n" for case in cases)


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SetupError(f"Cannot read the cases in {path}: {error}") from error
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise SetupError(f"{path} is a workbook or an archive. Save the cases as CSV.")
    # What matters in it is ASCII, so a remark in another encoding need not stop it.
    return data.decode(json.detect_encoding(data), errors="replace")


def read(path: Path) -> dict[int, CaseLine]:
    """The cases by line number."""
    lines = enumerate(read_text(path).splitlines(), 1)
    return {number: _parse(line, f"{path}, line {number}") for number, line in lines if line.strip()}


def _parse(line: str, where: str) -> CaseLine:
    try:
        fields = json.loads(line)
    except ValueError as error:
        raise SetupError(
            f"{where}: not JSON ({error}). Each line must be one case, as `clinicare cases mine` writes it."
        ) from None
    if isinstance(fields, dict) and isinstance(version := fields.get("format"), int) and version > FORMAT:
        raise SetupError(f"{where}: the case has format {version}. Upgrade pytest-clinicare to read it.")
    try:
        return CaseLine.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise SetupError(f"{where}: {'.'.join(map(str, fault['loc'])) or 'the case'}: {fault['msg']}.") from None
