"""Runs agents on cases without pytest's plugin."""

import functools
from pathlib import Path

import pyarrow as pa
from filelock import FileLock

from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.tools.chart_toolset import ChartToolSet
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.sandbox.recorder import Recorder
from pytest_clinicare.tracks.audit.policy_tools import policy_tools
from pytest_clinicare.tracks.settings import Settings

ROOT = Path(__file__).parents[1]
HYPERKALEMIA = "hyperkalemia-management"


def once(path, make):
    with FileLock(f"{path}.lock"):
        if not path.exists():
            make(path)
    return path


@functools.lru_cache(maxsize=8)
def suite(slug, **settings):
    return Suite(Settings(scenarios=(slug,), **settings), current())


def attempt_in(suite, agent, info):
    """Returns the attempt, with the text of its trace as `trace`."""
    run = CaseRun(suite, info)
    done = run.run(agent, run.sandbox)
    done.trace = run.trace
    run.close()
    return done


def attempt(agent, info, **settings):
    return attempt_in(suite(info.scenario, **settings), agent, info)


def audit_case(info, **settings):
    return suite(info.scenario, **settings).track.load(info)


def tables_of(cases):
    """Returns the charts of some cases of one scenario, as one Arrow table for each of MIMIC's."""
    charts = [audit_case(info).chart for info in cases]
    return {
        name: pa.concat_tables([chart.arrow(name) for chart in charts[: 1 if table.is_dictionary else None]])
        for name, table in TABLES.items()
    }


def chart_recorder(chart, corpus=None):
    return Recorder(ChartToolSet(chart, policy_tools(corpus) if corpus else ()))


def variant(name, slug=HYPERKALEMIA):
    return next(info for info in suite(slug).cases if info.variant == name)


def defects(result):
    assert result.status == "graded", result.explanation
    return {defect.id for defect in result.defects}


def assert_same_verdicts(regraded, stored):
    """A later grader may score a stored attempt anew, and find more defects. Nothing else of its result may change."""
    anew = {"scores", "defects"}
    assert [r.model_dump(exclude=anew) for r in regraded.results] == [
        r.model_dump(exclude=anew) for r in stored.results
    ]
    assert {result.goal for result in regraded.results} == {"step" if stored.summary.track == "audit" else None}
