"""Indexes a sample of a store's admissions by the conditions that each meets, for `SpecSampler` to draw from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .code_sets import DIAGNOSES, DRUGS, LABS, MEASURES, VITALS, MeasureCodeSet
from .cohort import condition
from .query_builder import QueryBuilder

Fact = tuple[Any, ...]
"""A condition of a spec that an admission meets, or ("measured", key) for a lab or vital sign that it has."""
RunSql = Callable[[str], list[tuple[Any, ...]]]

# The index covers only a sample, so that a store of any size fits in memory. Answers come from the whole store.
_SAMPLE = "SELECT subject_id FROM admissions GROUP BY 1 ORDER BY md5(subject_id::VARCHAR) LIMIT 1000"
_RECORDED = ("insurance", "admission_type", "marital_status", "discharge_location")
_AGES = ((18, 49), (50, 64), (50, 69), (60, 74), (65, 79), (70, 84), (50, 0), (60, 0), (65, 0), (75, 0), (80, 0))


@dataclass(eq=False)
class Admission:
    subject_id: int
    hadm_id: int
    seconds: int
    facts: dict[str, list[Fact]] = field(default_factory=dict)
    """The admission's facts, grouped by their first element."""


@dataclass
class AdmissionIndex:
    admissions: list[Admission]
    patients: dict[int, list[Admission]]
    """Each patient's admissions, in order of time."""
    having: dict[Fact, set[Admission]]
    ambiguous_concepts: set[str]
    """The concepts whose borderline codes occur in the store."""


def limits(measure: MeasureCodeSet) -> list[tuple[str, float]]:
    return [*(("below", limit) for limit in measure.low), *(("above", limit) for limit in measure.high)]


def build_index(run: RunSql) -> AdmissionIndex:
    sampled = f"FROM admissions a WHERE a.subject_id IN ({_SAMPLE})"
    rows = run(
        f"SELECT subject_id, hadm_id, date_diff('second', admittime, dischtime), {', '.join(_RECORDED)} {sampled}"
        " AND dischtime > admittime ORDER BY subject_id, admittime, hadm_id"
    )
    admissions = {row[1]: Admission(*row[:3]) for row in rows}
    found = [(row[1], fact) for row in rows for fact in zip(_RECORDED, row[3:], strict=True) if fact[1]]
    for fact in _conditions():
        found += [
            (key, fact) for (key,) in run(f"SELECT hadm_id {sampled} AND {condition(QueryBuilder(None), fact)[1]}")
        ]
    found += _measurements(run)

    index = AdmissionIndex(list(admissions.values()), {}, defaultdict(set), set(_ambiguous_concepts(run)))
    for hadm_id, fact in sorted(found):
        # The fact "died" already covers deaths, and "DIED" reads oddly as a discharge location.
        if hadm_id in admissions and fact != ("discharge_location", "DIED"):
            admissions[hadm_id].facts.setdefault(fact[0], []).append(fact)
            index.having[fact].add(admissions[hadm_id])
    for admission in index.admissions:
        index.patients.setdefault(admission.subject_id, []).append(admission)
    return index


def _conditions() -> Iterator[Fact]:
    yield from [("sex", "F"), ("sex", "M"), ("died",), ("survived",), ("icu",), ("procedure",)]
    yield from (("age", *span) for span in _AGES)
    yield from (("longer", days) for days in (2, 3, 5, 7, 10))
    yield from (("readmitted", days) for days in (30, 90, 180))
    yield from ((name, key) for name in ("coded", "not_coded", "principal", "history") for key in DIAGNOSES)
    yield from ((how, key) for how in ("ordered", "given") for key in DRUGS)


def _measurements(run: RunSql) -> Iterator[tuple[int, Fact]]:
    for table, measures in (("labevents", LABS), ("chartevents", VITALS)):
        keys = {measure.itemid: key for key, measure in measures.items()}
        for hadm_id, itemid, lowest, highest in run(
            f"SELECT a.hadm_id, e.itemid, min(e.valuenum), max(e.valuenum) FROM admissions a JOIN {table} e"
            " ON e.subject_id = a.subject_id AND e.charttime BETWEEN a.admittime AND a.dischtime"
            f" WHERE a.subject_id IN ({_SAMPLE}) AND e.itemid IN {tuple(keys)} AND e.valuenum IS NOT NULL GROUP BY ALL"
        ):
            key = keys[itemid]
            yield hadm_id, ("measured", key)
            for side, limit in limits(measures[key]) if key in LABS else ():
                if lowest < limit if side == "below" else highest > limit:
                    yield hadm_id, ("lab", key, side, limit)


def _ambiguous_concepts(run: RunSql) -> Iterator[str]:
    def named(builder: QueryBuilder, key: str) -> str:
        return f"regexp_matches(lower(drug), {builder.drug_pattern(key)})"

    searches: list[tuple[list[str], Callable[[QueryBuilder, str], str], str]] = [
        (
            [*DIAGNOSES],
            QueryBuilder.diagnosis_condition,
            "(SELECT DISTINCT icd_code, icd_version FROM diagnoses_icd) d",
        ),
        ([*DRUGS], named, "(SELECT drug FROM prescriptions UNION SELECT medication FROM emar)"),
        (
            [*MEASURES],
            QueryBuilder.item_condition,
            "(SELECT itemid FROM labevents UNION SELECT itemid FROM chartevents) e",
        ),
    ]
    for keys, test, source in searches:
        cells = [
            f"bool_or(({test(QueryBuilder(None, key), key)}) <> ({test(QueryBuilder(None), key)}))" for key in keys
        ]
        [row] = run(f"SELECT {', '.join(cells)} FROM {source}")
        yield from (key for key, differs in zip(keys, row, strict=True) if differs)
