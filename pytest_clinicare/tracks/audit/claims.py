"""Pairs what an answer claims with the facts in the gold."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..._text import plain
from ...ehr.records import grouped
from .answer import Answer, Finding, evidence_list
from .evidence import Citation, Seen
from .form import Field, words
from .gold import Fact, Gold


@dataclass(frozen=True)
class Claim:
    """A reported finding, or one entry of a keyed one."""

    name: str
    key: Any
    value: Any
    citations: tuple[Citation, ...]
    field: Field | None
    """The form's field, or None for a name that is not on the form."""
    dismissed: tuple[Citation, ...] = ()

    @property
    def is_present(self) -> bool:
        """Whether it says of one of the form's findings that something is there."""
        return bool(self.field and not self.field.is_absent(self.value) and not self.field.is_unanswered(self.value))

    @property
    def label(self) -> str:
        return self.name if self.key is None else f"{self.name}[{self.key}]"


def read_claims(answer: Answer, gold: Gold, seen: Seen) -> list[Claim]:
    fields = {words(name): field for name, field in gold.form.items()}
    claims = []
    for finding in answer.findings:
        field = fields.get(words(finding.name))
        shared, shared_aside = _resolve(seen, finding.evidence, finding.dismissed)
        for key, value, entry in _entries(finding, field):
            own, aside = _resolve(seen, evidence_list(entry.get("evidence")), evidence_list(entry.get("dismissed")))
            name = field.name if field else finding.name
            claims.append(Claim(name, key, value, (*own, *shared), field, (*aside, *shared_aside)))
    return claims


def _resolve(seen: Seen, evidence: list[Any], dismissed: list[Any]) -> tuple[list[Citation], list[Citation]]:
    """Return the citations that are offered as support, and those that are set aside, in either list."""
    listed = grouped([isinstance(item, dict) and item.get("dismissed") is True for item in evidence], evidence)
    return seen.resolve(listed.get(False, [])), seen.resolve([*dismissed, *listed.get(True, [])])


def _entries(finding: Finding, field: Field | None) -> Iterator[tuple[Any, Any, dict[str, Any]]]:
    value = finding.value
    if field and field.key and isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        # Some models write a nested list as a string of JSON.
        with contextlib.suppress(ValueError, RecursionError):
            value = plain(json.loads(value))
    if field is None or field.key is None or not value or not isinstance(value, dict | list):
        yield None, value, {}
        return
    if isinstance(value, dict):
        value = [value] if "key" in value else [_keyed(key, item) for key, item in value.items()]
    for item in value:
        if isinstance(item, dict):
            key, entry = item.get("key", item.get(field.key.name, "?")), item.get("value", item.get(field.name, "?"))
            yield key, entry, item
        elif isinstance(item, list) and len(item) == 2:
            yield item[0], item[1], {}
        else:
            yield "?", item, {}


def _keyed(key: str, item: Any) -> dict[str, Any]:
    return {"key": key, **item} if isinstance(item, dict) else {"key": key, "value": item}


def pair(claims: list[Claim], gold: Gold) -> list[tuple[Claim, Fact | None]]:
    """Return each gradable claim with its fact, or with None if the chart has no such entry.

    A finding that the rule never reported does not apply to this case, so there is no fact to pair it with.
    """
    pairs: list[tuple[Claim, Fact | None]] = []
    taken: list[Fact] = []
    for claim in claims:
        facts = [fact for fact in gold.facts if fact.name == claim.name]
        if not facts or claim.field is None or claim.field.is_unanswered(claim.value):
            continue
        if claim.key is None and claim.field.is_absent(claim.value):
            # Said of a keyed finding as a whole, it is said of every entry.
            pairs += [(claim, fact) for fact in facts]
            continue
        if claim.key is None or claim.field.key is None:
            pairs.append((claim, next((fact for fact in facts if fact.key is None), None)))
            continue
        gaps = [(claim.field.key.distance(claim.key, fact.key), fact) for fact in facts if fact.key is not None]
        # Two entries may lie within one key's tolerance: the nearest wins, then one that is still free.
        near = [
            (gap, any(fact is other for other in taken), n) for n, (gap, fact) in enumerate(gaps) if gap is not None
        ]
        match = gaps[min(near)[2]][1] if near else None
        taken += [match] if match else []
        if match or not claim.field.is_absent(claim.value):
            pairs.append((claim, match))
    return pairs
