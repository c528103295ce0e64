"""Divides a run's cases into shards, and checks and merges the shards' results."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from .._errors import SetupError
from ..sandbox.usage import Usage
from ..tracks.declarations import CaseInfo
from .header_diff import differences
from .reader import StoredRun
from .results import Result
from .summary import Summary, summarise


def read_shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise SetupError(f"--clinicare-shard must be I/N, with I from 1 to N, such as 2/3. It is {text!r}.")
    return int(match[1]), int(match[2])


def share(cases: Sequence[CaseInfo], index: int, of: int) -> set[str]:
    """Return the ids of one shard's cases. Twins stay together, and each shard gets some of every scenario."""
    units = sorted({(case.scenario, case.twin or case.id) for case in cases})
    if len(units) < of:
        raise SetupError(f"{of} shards are too many, since twins stay together. These cases fill {len(units)}.")
    own = set(units[index - 1 :: of])
    return {case.id for case in cases if (case.scenario, case.twin or case.id) in own}


def merge(runs: Sequence[StoredRun]) -> tuple[Summary, list[tuple[StoredRun, Result]]]:
    """Return the summary of the whole run, and each result with the shard that has its trace."""
    _check(runs)
    placed = sorted(
        ((run, r) for run in runs for r in run.results), key=lambda p: (p[1].scenario, p[1].case, p[1].repeat)
    )
    if doubled := [case for (case, _), n in Counter((r.case, r.repeat) for _, r in placed).items() if n > 1]:
        raise SetupError(f"{doubled[0]} is in two shards. Run them all with the same selection.")
    header = runs[0].header.model_copy(update={"shard": None})
    summary = summarise(header, [result for _, result in placed], finished=all(run.summary.complete for run in runs))
    lost = [run.summary.lost_usage for run in runs if run.summary.lost_usage]
    extra = {
        "lost_usage": sum(lost, Usage()) if lost else None,
        "other_failures": sum(run.summary.other_failures for run in runs),
    }
    return summary.model_copy(update=extra), placed


def _check(runs: Sequence[StoredRun]) -> None:
    first = runs[0]
    for run in runs:
        changed = differences(first.header, run.header, but=["shard"])
        if changed or run.summary.agent != first.summary.agent:
            raise SetupError(
                f"{first.path} and {run.path} are not of one run. They differ in: {', '.join(changed) or 'agent'}."
            )
    files = [(run, state.agent_files) for run in runs if (state := run.resume_state())]
    for (one, own), (other, theirs) in itertools.combinations(files, 2):
        for name in (name for name in own if own[name] and theirs.get(name) not in (None, own[name])):
            raise SetupError(f"{one.path} and {other.path} are not of one agent. Its file {name} differs.")
    shards = [run.summary.shard for run in runs if run.summary.shard]
    if not shards and len(runs) == 1:
        return
    if whole := [run.path for run in runs if not run.summary.shard]:
        raise SetupError(f"{whole[0]} is a whole run, and no shard. Only runs with --clinicare-shard can be merged.")
    if len(counts := {shard.of for shard in shards}) > 1:
        raise SetupError(f"These are shards of different splits: into {' and into '.join(map(str, sorted(counts)))}.")
    given, of = Counter(shard.index for shard in shards), shards[0].of
    if doubled := [index for index, count in given.items() if count > 1]:
        raise SetupError(f"Shard {doubled[0]}/{of} is given twice.")
    if missing := [f"{index}/{of}" for index in range(1, of + 1) if index not in given]:
        raise SetupError(f"The run is incomplete. These shards are missing: {', '.join(missing[:20])}.")
    if {shard.total for shard in shards} != {planned := sum(shard.own for shard in shards)}:
        raise SetupError(
            f"The shards hold {planned} of {shards[0].total} attempts. Run them all with the same selection."
        )
