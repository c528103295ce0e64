"""Finds the eligible cases in a real store, and labels each with its scenario's rule."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

import duckdb

from .._errors import SetupError, ToolError
from ..ehr.arrow import to_rows
from ..ehr.store import Store
from ..tracks.audit.labelling import label
from ..tracks.audit.scenario import Scenario
from ..tracks.audit.searches import CannotLabel
from .casefile import CaseLine, case_id


@dataclass
class Mined:
    eligible: int = 0
    cases: list[CaseLine] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """How many, for each reason."""


def mine(scenario: Scenario, store: Store, limit: int) -> Mined:
    """Labels up to `limit` eligible cases. They are taken in order of id, which is as good as random."""
    if scenario.mining is None:
        return Mined()
    try:
        rows = to_rows(store.query(scenario.mining.sql))
        found = [(row["subject_id"], {name: str(row[name]) for name in scenario.params}) for row in rows]
    except (duckdb.Error, KeyError) as error:
        raise SetupError(f"The mining query of {scenario.slug} fails, or lacks a column: {error}") from error
    mined = Mined(eligible=len(found))
    for subject_id, params in sorted(found, key=lambda case: (case_id(scenario.slug, case[1]), *case[1].values())):
        name = case_id(scenario.slug, params)
        if len(mined.cases) >= limit:
            mined.left_out[f"beyond the limit of {limit}"] += 1
        elif mined.cases and mined.cases[-1].id == name:
            mined.left_out["has the same id as another case"] += 1
        else:
            try:
                verdict = label(scenario, store.chart(subject_id), params).verdict
            except (CannotLabel, ToolError) as reason:
                mined.left_out[str(reason)] += 1
            else:
                line = CaseLine(id=name, scenario=scenario.slug, subject_id=subject_id, params=params, verdict=verdict)
                mined.cases.append(line)
    return mined
