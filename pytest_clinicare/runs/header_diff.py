"""Lists the differences between two runs' headers. A resume or a merge needs there to be none."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from .._text import clip
from .summary import Header


def _facts(header: Header) -> dict[str, Any]:
    settings = dict(header.settings)
    return {
        "track": header.track,
        "agent": settings.pop("agent_spec", None),
        "agent version": header.agent_version,
        "seed": settings.pop("seed", None),
        "salt": header.salt,
        "grader": header.grader,
        "confined": header.confinement not in (None, "none"),
        "shard": header.shard and f"{header.shard.index}/{header.shard.of}",
        **{name.replace("_", " "): value for name, value in settings.items()},
        **header.hashes,
    }


def differences(first: Header, second: Header, *, but: Collection[str] = ()) -> list[str]:
    """Return each difference, as in "seed (0, then 1)". A hash is named, and not shown."""
    old, new = _facts(first), _facts(second)
    changed = [name for name in dict.fromkeys([*old, *new]) if name not in but and old.get(name) != new.get(name)]
    hashes = {*first.hashes, *second.hashes, "salt"}
    return [
        name if name in hashes else f"{name} ({clip(repr(old.get(name)), 80)}, then {clip(repr(new.get(name)), 80)})"
        for name in changed
    ]
