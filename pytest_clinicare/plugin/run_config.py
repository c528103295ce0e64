"""Defines `RunConfig`: the gates, baselines and earlier run that the controller reads, and sends to its workers."""

from __future__ import annotations

import math
import os
from pathlib import Path

import pytest
from pydantic import BaseModel

from .._errors import SetupError
from .._text import printable
from ..engine.agent_loader import read_options
from ..runs import folder
from ..runs.decision import Criteria
from ..runs.reader import read_run
from ..runs.results import Result, ResumeState
from ..runs.shards import read_shard
from ..runs.summary import Header
from ..sandbox.usage import Usage
from ..tracks.settings import SALT_VARIABLE
from . import options
from .session_state import registry

_MOST_IN_FLIGHT = 512
_KEY = "clinicare_run_config"
_RUN_CONFIG: pytest.StashKey[RunConfig] = pytest.StashKey()


class EarlierRun(BaseModel):
    """The run that is being resumed."""

    header: Header
    finished: list[Result]
    lost_usage: Usage | None
    complete: bool
    state: ResumeState | None
    """None in a run of format 1."""
    last_written: float

    @property
    def usage(self) -> Usage:
        return sum((result.usage for result in self.finished if result.usage), self.lost_usage or Usage())


class RunConfig(BaseModel):
    path: Path
    budget: float | None
    concurrency: int = 1
    agent_options: dict[str, object]
    earlier: EarlierRun | None
    criteria: Criteria
    shard: tuple[int, int] | None
    xfail: bool
    salt: str | None


def of(config: pytest.Config) -> RunConfig:
    if _RUN_CONFIG not in config.stash:
        sent, refusal = getattr(config, "workerinput", {}).get(_KEY, (None, None))
        if refusal:
            raise SetupError(refusal)
        with registry(config).in_use():
            config.stash[_RUN_CONFIG] = RunConfig.model_validate_json(sent) if sent else _read(config)
    return config.stash[_RUN_CONFIG]


def send(config: pytest.Config, workerinput: dict[str, object]) -> None:
    """Give a worker the config. An error is left for the worker to raise, and only if a test asks for a case."""
    try:
        workerinput[_KEY] = of(config).model_dump_json(ensure_ascii=True), None
    except SetupError as error:
        workerinput[_KEY] = None, printable(str(error))


def _read(config: pytest.Config) -> RunConfig:
    here, path = config.invocation_params.dir, options.path(config, "run")
    earlier = None
    if options.read(config, "resume"):
        if (path := path or folder.latest_path(here)) is None:
            raise SetupError("There is no run under .clinicare/runs/ to resume. Name one with --clinicare-run.")
        if not folder.is_unused(path):
            if (path / "summary.json").is_file():
                config.add_cleanup(folder.lock(path).release)
            earlier = read_earlier(path)
    if path and not earlier:
        folder.check_free(path, "Choose another --clinicare-run, or add --clinicare-resume.")
    budget = options.number(config, "budget", float)
    if budget is not None and not 0 < budget < math.inf:
        raise SetupError(f"--clinicare-budget must be above 0, not {budget:g}.")
    concurrency = options.number(config, "concurrency", int)
    if concurrency is not None and not 1 <= concurrency <= _MOST_IN_FLIGHT:
        raise SetupError(f"--clinicare-concurrency must be from 1 to {_MOST_IN_FLIGHT}, not {concurrency}.")
    if (concurrency or 1) > 1 and (dist := config.getoption("dist", "no")) not in ("no", "load", "worksteal"):
        raise SetupError(
            f"--clinicare-concurrency deals the tests out to the workers, so it cannot go with --dist={dist}."
        )
    (ini_gates, gates), (ini_baselines, baselines) = (
        options.sources(config, "gate"),
        options.sources(config, "baseline"),
    )
    criteria = Criteria.read(
        [gate for gate, _ in gates],
        [base / Path(name).expanduser() for name, base in baselines],
        ini_gates=[gate for gate, _ in ini_gates],
        ini_baselines=[base / Path(name).expanduser() for name, base in ini_baselines],
        detect=options.read(config, "detect"),
        max_ungraded=options.read(config, "max_ungraded"),
    )
    shard, xfail = options.read(config, "shard"), options.read(config, "xfail")
    if xfail and not (criteria.gated or shard):
        raise SetupError("With --clinicare-xfail and no gate, any agent would pass. Add a gate or a baseline.")
    return RunConfig(
        criteria=criteria,
        shard=read_shard(shard) if shard else None,
        xfail=xfail,
        salt=os.environ.get(SALT_VARIABLE),
        path=path or folder.default_path(here),
        budget=budget,
        concurrency=concurrency or 1,
        agent_options=_agent_options(config),
        earlier=earlier,
    )


def _agent_options(config: pytest.Config) -> dict[str, object]:
    """Return the ini file's options and the typed ones. A typed one replaces one of the same name."""
    found: dict[str, object] = {}
    in_ini, typed = options.sources(config, "agent_option")
    for text, base in in_ini:
        found |= read_options([text], base)
    return found | read_options([text for text, _ in typed], config.invocation_params.dir)


def read_earlier(path: Path) -> EarlierRun:
    """Read the run that is to be resumed, which may have died before its first result."""
    if (path / "summary.json").is_file():
        (path / "results.jsonl").open("a").close()
    run = read_run(path)
    lost = [result.usage for result in run.results if result.status == "infra_error" and result.usage]
    return EarlierRun(
        header=run.header,
        complete=run.summary.complete,
        state=run.resume_state(),
        last_written=(path / "results.jsonl").stat().st_mtime,
        finished=[result for result in run.results if result.status != "infra_error"],
        lost_usage=sum(lost, run.summary.lost_usage or Usage()) if lost else run.summary.lost_usage,
    )
