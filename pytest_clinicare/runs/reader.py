"""Reads a run folder of any released format."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._errors import SetupError, unknown
from .._text import clip
from ..sandbox import attachments
from . import migrations
from .folder import ATTACHMENTS
from .json_files import parse, read_text, validated
from .metrics import total_seconds
from .results import FORMAT, TRACE_FORMAT, Result, ResumeState
from .summary import SUMMARY_FORMAT, Header, Summary, summarise

_NOT_FROM_RESULTS = ("gates", "baseline", "other_baselines", "other_failures", "lost_usage")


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
        return validated(ResumeState, parse(read_text(path), path, FORMAT), path)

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
        """Return None if the case never reported, or the traces were not kept."""
        path = self.path / result.trace_file
        return read_text(path) if path.is_file() else None

    def trace(self, result: Result) -> dict[str, Any] | None:
        text = self.trace_text(result)
        return None if text is None else parse_trace(text, self.path / result.trace_file)

    def require_trace(self, result: Result) -> dict[str, Any]:
        if (trace := self.trace(result)) is None:
            raise SetupError(f"{self.path / result.trace_file} is missing. This needs the run's traces.")
        return trace

    def attachment(self, name: str) -> bytes:
        path = self.path / ATTACHMENTS / name
        if not attachments.NAME.fullmatch(name) or not path.is_file():
            raise SetupError(f"The attachment {clip(name, 80)} is missing from {self.path / ATTACHMENTS}.")
        if hashlib.sha256(data := path.read_bytes()).hexdigest() != path.stem:
            raise SetupError(f"The attachment {path} is damaged: it does not have the hash that it is named after.")
        return data

    def attachments_in(self, trace_text: str | None) -> dict[str, bytes]:
        """Return the run's attachments that a trace names."""
        names = set(attachments.NAME.findall(trace_text)) if trace_text and (self.path / ATTACHMENTS).is_dir() else ()
        return {name: self.attachment(name) for name in names if (self.path / ATTACHMENTS / name).is_file()}


def parse_trace(text: str, where: object) -> dict[str, Any]:
    return migrations.trace(parse(text, where, TRACE_FORMAT))


def read_run(path: Path) -> StoredRun:
    """Read a run. One that died opens too, as incomplete, and without a last line that was half written."""
    if not (path / "summary.json").is_file() or not (path / "results.jsonl").is_file():
        raise SetupError(f"{path} is not a run folder, which has summary.json and results.jsonl.")
    where = str(path / "summary.json")
    stored = parse(read_text(path / "summary.json"), where, SUMMARY_FORMAT)
    is_current = stored.get("format") == SUMMARY_FORMAT
    summary = validated(Summary, stored if is_current else migrations.summary(stored), where)
    lines = read_text(path / "results.jsonl").split("\n")
    results: dict[tuple[str, int], Result] = {}
    for number, line in enumerate(lines, 1):
        where = f"{path / 'results.jsonl'}, line {number}"
        if not line.strip() or (number == len(lines) and not _is_json(line)):
            continue
        fields = parse(line, where, FORMAT)
        result = validated(Result, fields if is_current else migrations.result(fields, summary.settings), where)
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


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
