"""Finds the eligible cases in a real store, and labels each with its scenario's rule."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from dataclasses import dataclass, field

import duckdb

from ..._errors import SetupError, ToolError
from ...ehr.arrow import to_rows
from ...ehr.schema import Row
from ...ehr.store import Store
from .auditor import Declined
from .case_file import CaseLine, case_id
from .hospital import ScenarioPolicy
from .labelling import decide, decide_if_eligible, make_outcome, rule_version
from .rule_inputs import RuleInputs
from .scenario import Mining, Scenario
from .searches import CannotLabel
from .verdicts import Verdict

# The verdicts have the same shares as in the synthetic cohort.
_MIX: dict[Verdict, int] = {"yes": 12, "no": 12, "lack_of_data": 4, "medically_ambiguous": 2}
# A verdict that tables never give would otherwise keep the search going through the whole store.
_TRIES_PER_CASE, _LEAST_TRIES = 10, 300
# If every case were hard, the opposite of the careless answer would always be right.
_HARD_SHARE = 2 / 3
_NO_ROOM = "its verdict already has its share of the limit"


@dataclass
class MiningResult:
    eligible: int = 0
    cases: list[CaseLine] = field(default_factory=list)
    hard: int = 0
    """How many of them the careless rule gets wrong."""
    left_out: Counter[str] = field(default_factory=Counter)
    """How many cases were left out, by reason. On a restricted store, no reason holds anything from a chart."""


def mine(policy: ScenarioPolicy, store: Store, limit: int, seed: int = 0) -> MiningResult:
    """Label eligible cases, in an order that the seed sets, and keep each verdict's share of `limit`.

    Cases that the careless rule gets wrong come first, up to two thirds of a share.
    """
    scenario = policy.scenario
    if (mining := scenario.mining) is None:
        return MiningResult()
    scenario.module("rule")  # A rule that does not import is a fault of the set-up, and not of each case.
    rows = _candidates(scenario, mining, store, max(_LEAST_TRIES, _TRIES_PER_CASE * limit), seed)
    mined = MiningResult(eligible=rows[0]["_eligible"] if rows else 0)
    pool = _Pool(limit, has_careless_rule=(scenario.folder / "shortcut.py").exists())
    for row in rows:
        try:
            pool.add(*_case(RuleInputs(policy, None), store, row, pool))
        except Exception as error:  # One odd chart in thousands must not cost the others.
            mined.left_out[_reason(scenario, error, restricted=store.restricted)] += 1
        if pool.is_full:
            break
    chosen = pool.chosen()
    if spare := len(pool.cases) - len(chosen):
        mined.left_out[_NO_ROOM] += spare
    if untried := mined.eligible - len(chosen) - mined.left_out.total():
        mined.left_out["not tried, since the search had ended; a higher --limit goes further"] = untried
    mined.cases = sorted((case for case, _ in chosen), key=lambda case: case.id)
    mined.hard = sum(is_hard for _, is_hard in chosen)
    return mined


class _Pool:
    """The labelled cases from which those of the file are chosen, each with whether the careless rule gets it wrong."""

    def __init__(self, limit: int, *, has_careless_rule: bool) -> None:
        self._limit = limit
        self._shares = {verdict: math.ceil(limit * share / sum(_MIX.values())) for verdict, share in _MIX.items()}
        self._hard = {verdict: math.ceil(n * _HARD_SHARE * has_careless_rule) for verdict, n in self._shares.items()}
        self._counts: Counter[tuple[Verdict, bool]] = Counter()
        self.cases: dict[str, tuple[CaseLine, bool]] = {}

    def has_room(self, verdict: Verdict, is_hard: bool) -> bool:
        return self._counts[verdict, is_hard] < self._shares[verdict]

    def add(self, case: CaseLine, is_hard: bool) -> None:
        if self.cases.setdefault(case.id, (case, is_hard))[0] is not case:
            raise CannotLabel("has the same id as another case")
        self._counts[case.verdict, is_hard] += 1

    @property
    def is_full(self) -> bool:
        """Return whether there are enough cases, with as many hard ones among them as are wanted."""
        hard = {verdict: min(most, self._counts[verdict, True]) for verdict, most in self._hard.items()}
        easy = (min(self._shares[verdict] - most, self._counts[verdict, False]) for verdict, most in self._hard.items())
        return sum(hard.values()) + sum(easy) >= self._limit

    def chosen(self) -> list[tuple[CaseLine, bool]]:
        ranked: list[tuple[int, int, CaseLine, bool]] = []
        hard = Counter[Verdict]()
        for case, is_hard in self.cases.values():
            hard[case.verdict] += is_hard
            rank = 1 if not is_hard else 0 if hard[case.verdict] <= self._hard[case.verdict] else 2
            ranked.append((rank, len(ranked), case, is_hard))
        room, chosen = dict(self._shares), []
        for _, _, case, is_hard in sorted(ranked):
            room[case.verdict] -= 1
            chosen += [(case, is_hard)] * (room[case.verdict] >= 0)
        return chosen[: self._limit]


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


def _case(inputs: RuleInputs, store: Store, row: Row, pool: _Pool) -> tuple[CaseLine, bool]:
    """Return a labelled case, and whether the careless rule gets it wrong."""
    scenario = inputs.policy.scenario
    chart, params = store.chart(row["subject_id"]), {name: str(row[name]) for name in scenario.params}
    decision = decide_if_eligible(inputs, chart, params)
    is_hard = False
    # Where there is no careless rule, or it cannot run on these tables, nothing says that the case is hard.
    with contextlib.suppress(SetupError, CannotLabel, ToolError):
        is_hard = decide(inputs, chart, params, "shortcut").verdict != decision.verdict
    if not pool.has_room(decision.verdict, is_hard):
        raise CannotLabel(_NO_ROOM)
    make_outcome(scenario, chart, decision)  # A case whose gold cannot be made would not run.
    case = CaseLine(
        id=case_id(scenario.slug, params),
        scenario=scenario.slug,
        subject_id=chart.subject_id,
        params=params,
        verdict=decision.verdict,
        from_tables=True,
        mined_under=rule_version(inputs.policy),
    )
    return case, is_hard


def _reason(scenario: Scenario, error: Exception, *, restricted: bool) -> str:
    if not isinstance(error, CannotLabel):
        return f"THE RULE FAILED with {type(error).__name__}" + ("" if restricted else f": {error}")
    # Words that stand in the rule's source came from no chart.
    sources = (file.read_text("utf-8") for file in scenario.folder.glob("*.py"))
    if restricted and isinstance(error, Declined) and not any(str(error) in source for source in sources):
        return "the rule declined it, for a reason that may quote the chart"
    return str(error)
