"""Reads a run folder back."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from .._errors import SetupError, unknown
from .metrics import total_seconds
from .results import FORMAT, Result, ResumeState
from .summary import SUMMARY_FORMAT, Header, Summary, summarise

_Model = TypeVar("_Model", bound=BaseModel)
_NOT_FROM_RESULTS = ("gates", "baseline", "other_failures", "lost_usage")


@dataclass(frozen=True)
class StoredRun:
    path: Path
    summary: Summary
    results: list[Result]
    """In order of scenario, case and repeat."""

    @property
    def header(self) -> Header:
        return self.summary.header

    def require_complete(self) -> None:
        if not self.summary.complete:
            raise SetupError(f"The run in {self.path} is incomplete. Finish it first, with --clinicare-resume.")

    def resume_state(self) -> ResumeState | None:
        """Return None for a run that did not record one."""
        if not (path := self.path / "resume.json").is_file():
            return None
        return validated(ResumeState, parse(read_text(path), str(path)), str(path))

    def find(self, case: str, repeat: int = 1) -> Result:
        own = [result for result in self.results if result.case == case]
        if not own:
            near = [r.case for r in self.results if r.scenario == case.rpartition("-")[0]]
            raise SetupError(unknown("case", case, dict.fromkeys((near or [r.case for r in self.results])[:30])))
        for result in own:
            if result.repeat == repeat:
                return result
        raise SetupError(f"{case} has no repeat {repeat}. It has {', '.join(str(r.repeat) for r in own)}.")

    def trace_text(self, result: Result) -> str | None:
        """None if the case never reported, or the traces were not kept."""
        path = self.path / result.trace_file
        return read_text(path) if path.is_file() else None

    def trace(self, result: Result) -> dict[str, Any] | None:
        text = self.trace_text(result)
        return None if text is None else parse(text, str(self.path / result.trace_file))


def read_run(path: Path) -> StoredRun:
    """A run that died opens too, as incomplete, and without a last line that was half written."""
    if not (path / "summary.json").is_file() or not (path / "results.jsonl").is_file():
        raise SetupError(f"{path} is not a run folder, which has summary.json and results.jsonl.")
    where = str(path / "summary.json")
    stored = parse(read_text(path / "summary.json"), where, SUMMARY_FORMAT)
    is_current = stored.get("format") == SUMMARY_FORMAT
    summary = validated(Summary, stored if is_current else _from_format_1(stored), where)
    lines = read_text(path / "results.jsonl").split("\n")
    results: dict[tuple[str, int], Result] = {}
    for number, line in enumerate(lines, 1):
        where = f"{path / 'results.jsonl'}, line {number}"
        if not line.strip() or (number == len(lines) and not _is_json(line)):
            continue
        result = validated(Result, parse(line, where), where)
        if results.setdefault((result.case, result.repeat), result) is not result:
            raise SetupError(f"{where}: {result.case} is there twice.")
        if Path(result.trace_file).parent != Path("traces"):
            raise SetupError(f"{where}: {result.case!r} is not the id of a case.")
    ordered = sorted(results.values(), key=lambda r: (r.scenario, r.case, r.repeat))
    if len(ordered) != summary.attempts:
        recounted = summarise(summary.header, ordered, finished=False)
        summary = recounted.model_copy(update={"lost_usage": summary.lost_usage})
    elif not is_current:
        recounted = summarise(summary.header, ordered, finished=summary.complete)
        summary = recounted.model_copy(update={name: getattr(summary, name) for name in _NOT_FROM_RESULTS})
    return StoredRun(path, summary.model_copy(update={"seconds": total_seconds(ordered)}), ordered)


def _from_format_1(summary: dict[str, Any]) -> dict[str, Any]:
    """Rename the keys of a summary of format 1. Its figures took repeats for cases, so `read_run` counts them again."""
    if isinstance(shard := summary.get("shard"), dict):
        shard["baselines"] = int(bool(shard.get("needs_baseline")))
    return summary | {"attempts": summary.get("cases")}


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except (OSError, UnicodeDecodeError) as error:
        raise SetupError(f"Cannot read {path}: {error}") from None


def parse(text: str, where: str, newest_format: int = FORMAT) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except ValueError as error:
        raise SetupError(f"{where} is damaged: {error}") from None
    if not isinstance(data, dict):
        raise SetupError(f"{where} is damaged: it is not a JSON object.")
    if isinstance(version := data.get("format"), int) and version > newest_format:
        raise SetupError(f"{where} has format {version}. Upgrade pytest-clinicare to read it.")
    return data


def validated(model: type[_Model], data: dict[str, Any], where: str) -> _Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise SetupError(f"{where} is damaged: {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
