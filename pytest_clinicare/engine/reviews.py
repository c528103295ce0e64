"""Which track reviews a trace."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..tracks.audit.review import review as audit
from ..tracks.base import Defect
from ..tracks.review import Review

Reviewer = Callable[[Mapping[str, Any], str, Sequence[Defect]], Review]
"""Takes the trace, the result's `expected`, and its defects with their full details."""

REVIEWERS: dict[str, Reviewer] = {"audit": audit}


def review(trace: Mapping[str, Any], expected: str, defects: Sequence[Defect]) -> Review | None:
    """None for a track that this release does not know."""
    reviewer = REVIEWERS.get(trace["track"])
    return reviewer(trace, expected, defects) if reviewer else None
