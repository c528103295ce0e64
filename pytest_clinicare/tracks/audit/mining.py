"""Finds the eligible cases in a real store, and labels each with its scenario's rule."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import duckdb

from ..._errors import SetupError
from ...ehr.arrow import to_rows
from ...ehr.schema import Row
from ...ehr.store import Store
from .auditor import Declined
from .case_file import CaseLine, case_id
from .labelling import decide, make_outcome
from .scenario import Mining, Scenario
from .searches import CannotLabel
from .verdicts import Verdict

# The verdicts have the same shares as in the synthetic cohort.
_MIX: dict[Verdict, int] = {"yes": 12, "no": 12, "lack_of_data": 4, "medically_ambiguous": 2}
# A verdict that tables never give would otherwise keep the search going through the whole store.
_TRIES_PER_CASE, _LEAST_TRIES = 10, 300


@dataclass
class MiningResult:
    eligible: int = 0
    cases: list[CaseLine] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """How many cases were left out, by reason. On a restricted store, no reason holds anything from a chart."""


def mine(scenario: Scenario, store: Store, limit: int, seed: int = 0) -> MiningResult:
    """Label eligible cases, in an order that the seed sets, until each verdict has its share of `limit`."""
    if (mining := scenario.mining) is None:
        return MiningResult()
    scenario.module("rule")  # A rule that does not import is a fault of the set-up, and not of each case.
    rows = _candidates(scenario, mining, store, max(_LEAST_TRIES, _TRIES_PER_CASE * limit), seed)
    mined = MiningResult(eligible=rows[0]["_eligible"] if rows else 0)
    room = {verdict: math.ceil(limit * share / sum(_MIX.values())) for verdict, share in _MIX.items()}
    kept: dict[str, CaseLine] = {}
    for row in rows:
        try:
            case = _case(scenario, mining, store, row, room)
        except Exception as error:  # One odd chart in thousands must not cost the others.
            mined.left_out[_reason(scenario, error, restricted=store.restricted)] += 1
            continue
        if kept.setdefault(case.id, case) is not case:
            mined.left_out["has the same id as another case"] += 1
            continue
        room[case.verdict] -= 1
        if len(kept) == limit:
            break
    if untried := mined.eligible - len(kept) - mined.left_out.total():
        mined.left_out["not tried, since the search had ended; a higher --limit goes further"] = untried
    mined.cases = sorted(kept.values(), key=lambda case: case.id)
    return mined


def _candidates(scenario: Scenario, mining: Mining, store: Store, most: int, seed: int) -> list[Row]:
    """Return up to `most` eligible rows. The database shuffles and cuts the list, so its length costs no memory."""
    columns = ", ".join(f'"{name}"' for name in dict.fromkeys(["subject_id", *scenario.params]))
    eligible = mining.sql.strip().rstrip(";")
    sql = (
        f"SELECT *, count(*) OVER () AS _eligible FROM (SELECT DISTINCT {columns} FROM ({eligible}\n))"
        f" ORDER BY md5(concat_ws('|', {seed:d}, {columns})) LIMIT {most:d}"
    )
    try:
        return to_rows(store.query(sql))
    except duckdb.Error as error:
        # An error that comes up while rows are read may quote one.
        early = isinstance(error, duckdb.ParserException | duckdb.BinderException | duckdb.CatalogException)
        cause = error if early or not store.restricted else type(error).__name__
        raise SetupError(f"The mining query of {scenario.slug} fails, or lacks a column: {cause}") from None


def _case(scenario: Scenario, mining: Mining, store: Store, row: Row, room: Mapping[Verdict, int]) -> CaseLine:
    chart, params = store.chart(row["subject_id"]), {name: str(row[name]) for name in scenario.params}
    verdict, entries, _ = decision = decide(scenario, chart, params)
    present = {entry.name for entry in entries if not scenario.form[entry.name].is_absent(entry.value)}
    if not present.issuperset(mining.premise):
        raise CannotLabel("the question's premise is false")
    if not room[verdict]:
        raise CannotLabel("its verdict already has its share of the limit")
    make_outcome(scenario, chart, decision)  # A case whose gold cannot be made would not run.
    return CaseLine(
        id=case_id(scenario.slug, params),
        scenario=scenario.slug,
        subject_id=chart.subject_id,
        params=params,
        verdict=verdict,
        from_tables=chart.real or None,
    )


def _reason(scenario: Scenario, error: Exception, *, restricted: bool) -> str:
    if not isinstance(error, CannotLabel):
        return f"THE RULE FAILED with {type(error).__name__}" + ("" if restricted else f": {error}")
    # Words that stand in the rule's source came from no chart.
    sources = (file.read_text("utf-8") for file in scenario.folder.glob("*.py"))
    if restricted and isinstance(error, Declined) and not any(str(error) in source for source in sources):
        return "the rule declined it, for a reason that may quote the chart"
    return str(error)
