"""Finds the collected tests that are attempts at cases, numbers their repeats, and keeps this shard's."""

from __future__ import annotations

from collections import Counter

import pytest

from ..runs import shards
from ..tracks.declarations import CaseInfo

PlannedAttempts = dict[str, tuple[CaseInfo, int]]
"""By node id, each case and which repeat of it this is."""


def plan(items: list[pytest.Item]) -> PlannedAttempts:
    planned: PlannedAttempts = {}
    tries: Counter[str] = Counter()
    order = {item.nodeid: number for number, item in enumerate(items)}
    # By name, so that a plugin that shuffles the tests does not renumber the repeats of a resumed run.
    for item in sorted(items, key=lambda item: (item.nodeid.partition("[")[0], len(item.nodeid), item.nodeid)):
        if isinstance(item, pytest.Function) and "clinicare_sandbox" in item.fixturenames:
            case = item.callspec.params.get("clinicare_case") if hasattr(item, "callspec") else None
            if isinstance(case, CaseInfo):
                tries[case.id] += 1
                planned[item.nodeid] = case, tries[case.id]
    return dict(sorted(planned.items(), key=lambda entry: order[entry[0]]))


def keep_shard(config: pytest.Config, items: list[pytest.Item], whole: PlannedAttempts, index: int, of: int) -> None:
    """Deselect the cases of other shards. The user's other tests run in every shard."""
    own = shards.share([case for case, _ in whole.values()], index, of)
    others = {nodeid for nodeid, (case, _) in whole.items() if case.id not in own}
    config.hook.pytest_deselected(items=[item for item in items if item.nodeid in others])
    items[:] = [item for item in items if item.nodeid not in others]
