"""Builds the manifest that a worker sends first: the run's header, and the cases that are planned."""

from __future__ import annotations

import pytest

from ..engine.suite import Suite
from ..runs.summary import Selection, Shard
from . import options, run_config
from .attempt_items import PlannedAttempts
from .messages import Manifest


def make_manifest(
    config: pytest.Config,
    suite: Suite,
    planned: PlannedAttempts,
    all_shards: PlannedAttempts | None,
    agent: str,
    confinement: str | None,
) -> Manifest:
    """Return the manifest. A shard's header describes the whole run, so that a merge can tell that shards belong."""
    run = run_config.of(config)
    whole = {nodeid: (suite.identify(case), repeat) for nodeid, (case, repeat) in (all_shards or planned).items()}
    cases, criteria = [case for case, _ in whole.values()], run.criteria
    by_outcome = any(config.getoption(name, False) for name in ("lf", "stepwise"))
    selection = Selection(
        suite_cases=suite.track.suite_size(),
        asked_cases=len(suite.cases),
        by_outcome=by_outcome,
        left_out=suite.track.left_out(),
    )
    shard = run.shard and Shard(
        index=run.shard[0],
        of=run.shard[1],
        own=len(planned),
        total=len(whole),
        gates=[str(gate) for gate, from_ini in criteria.gates if not from_ini],
        ini_gates=[str(gate) for gate, from_ini in criteria.gates if from_ini],
        baselines=len(criteria.baselines),
        has_ini_baseline=any(from_ini for _, from_ini in criteria.baselines),
        detect=criteria.detect,
        max_ungraded=criteria.max_ungraded,
    )
    header = suite.header(cases, agent, options.read(config, "agent_version"), run.agent_options)
    header = header.model_copy(update={"confinement": confinement, "selection": selection, "shard": shard})
    criteria.check(header, cases)
    return Manifest(header=header, cases={nodeid: whole[nodeid] for nodeid in planned})
