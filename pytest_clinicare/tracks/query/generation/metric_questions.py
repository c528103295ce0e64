"""Builds the question text and final SELECT that aggregate, rank or compare a metric across admissions."""

from __future__ import annotations

from dataclasses import replace

from ..question import Column
from .cohort import SpecPart, condition
from .query_builder import AGGREGATES, DIRECTIONS, AdmissionMetric, FinalSelect, QueryBuilder

HADM_ID = Column(name="hadm_id", type="id")
ADMISSIONS = Column(name="admissions", type="count")
PATIENTS = Column(name="patients", type="count")
_GROUPS = {
    "gender": "sex (F or M)",
    "insurance": "insurance type (skipping admissions that have none)",
    "admission_type": "admission type",
}
_IN_TIME = "ORDER BY admittime, hadm_id"
_FLOAT_ERROR = 1e-6


def metric_question(builder: QueryBuilder, metric: AdmissionMetric, part: SpecPart) -> FinalSelect:
    if part[0] == "value":
        required_step = None if metric.zero_if_missing else "measured"
        text = f"For that admission, what was {metric.noun}?"
        return FinalSelect(text, [(metric.column("value"), "m.value")], "measured m", required_step=required_step)
    ask = _summary(builder, metric, part) or _ranking(builder, metric, part) or _trend(builder, metric, part)
    if ask is None:
        raise ValueError(f"{part} cannot be asked of a metric")
    dropping = metric.left_out and f"Leave out any admission {metric.left_out}."
    sentences = [f"For each admission, take {metric.noun}.", dropping, metric.scale, ask.text]
    return replace(ask, text=" ".join(filter(None, sentences)))


def _admissions_phrase(metric: AdmissionMetric) -> str:
    return "the remaining admissions" if metric.left_out else "these admissions"


def _required_step(metric: AdmissionMetric) -> str:
    """Return the step that must be empty for the question to be unanswerable.

    If 0 is a fair value for an admission without data, only an empty cohort makes it unanswerable.
    """
    return "cohort" if metric.zero_if_missing else "measured"


def _grouping_source(column: str) -> str:
    """Return a FROM clause that joins `measured m` to `g`, the table with the column to group by."""
    if column == "gender":
        return "measured m JOIN patients g ON g.subject_id = m.subject_id"
    return f"measured m JOIN admissions g ON g.hadm_id = m.hadm_id WHERE g.{column} IS NOT NULL"


def _summary(builder: QueryBuilder, metric: AdmissionMetric, part: SpecPart) -> FinalSelect | None:
    def aggregated(how: str, name: str = "") -> tuple[Column, str]:
        column = metric.column(name or f"{how}_value", averaged=how in ("mean", "median"))
        return column, f"{AGGREGATES[builder.maybe_confused(how)]}(m.value)"

    match part:
        case ["summary", how]:
            required_step: str | None = _required_step(metric)
            if how == "total" or (metric.zero_if_missing and how in ("highest", "lowest")):
                # With no admissions, 0 would be a fair answer, so the question is never posed as unanswerable.
                required_step = None
            text = f"What is the {how} of these values?"
            return FinalSelect(text, [aggregated(how)], "measured m HAVING count(*) > 0", required_step=required_step)
        case ["grouped", column, how]:
            return FinalSelect(
                f"For each {_GROUPS[column]} among {_admissions_phrase(metric)}, give the number of admissions"
                f" and the {how} of their values.",
                [(Column(name=column, type="text"), f"g.{column}"), (ADMISSIONS, "count(*)"), aggregated(how)],
                f"{_grouping_source(column)} GROUP BY g.{column} ORDER BY g.{column}",
                many=True,
            )
        case ["compare", test, how]:
            words, sql = condition(builder, test)
            builder.steps["split"] = (
                f"SELECT m.value, coalesce({sql}, false) AS met"
                " FROM measured m JOIN admissions a ON a.hadm_id = m.hadm_id"
            )
            (met, value), (rest, _) = aggregated(how, f"{how}_with"), aggregated(how, f"{how}_without")
            return FinalSelect(
                f"What is the {how} of these values for the admissions in which {words}, and what is it for the rest?",
                [(met, f"{value} FILTER (met)"), (rest, f"{value} FILTER (NOT met)")],
                "split m HAVING count(*) > 0",
                required_step=_required_step(metric),
            )
        case ["above", how]:
            builder.steps["compared"] = (
                f"SELECT value, {AGGREGATES[builder.maybe_confused(how)]}(value) OVER () AS middle FROM measured"
            )
            # A median of exact values equals one of them or is far from all, so rounding cannot change the count.
            unambiguous = metric.exact and how == "median"
            return FinalSelect(
                f"How many of {_admissions_phrase(metric)} have a value strictly above the {how} of their values?",
                [(ADMISSIONS, "count(*) FILTER (value > middle)")],
                "compared",
                ambiguous_if="false" if unambiguous else f"min(abs(value - middle)) < {_FLOAT_ERROR}",
            )
    return None


def _ranking(builder: QueryBuilder, metric: AdmissionMetric, part: SpecPart) -> FinalSelect | None:
    outputs, tie = [(HADM_ID, "m.hadm_id"), (metric.column("value"), "m.value")], None if metric.exact else "value"
    match part:
        case ["each", bool(ordered)]:
            order = "from the earliest admission to the latest" if ordered else "in any order"
            text = f"List each one's hadm_id and value, {order}."
            return FinalSelect(text, outputs, f"measured m {_IN_TIME}", many=True, ordered=ordered)
        case ["top", end, int(size)]:
            text = (
                f"Which admission has the {end} value? Give its hadm_id and value. In a tie, take the lower hadm_id."
                if size == 1
                else f"Which {size} admissions have the {end} values? List their hadm_id and value, {end} first."
                " In a tie, the lower hadm_id goes first."
            )
            source = f"measured m ORDER BY m.value{DIRECTIONS[builder.maybe_confused(end)]}, m.hadm_id"
            return FinalSelect(
                text,
                outputs,
                source,
                many=size > 1,
                ordered=size > 1,
                limit=size,
                tie=tie,
                ambiguous_if=f"count(*) OVER () <= {size}",
                required_step=_required_step(metric) if size == 1 else None,
            )
        case ["leaders", column, end]:
            by = (
                ""
                if builder.makes_mistake("sql_logic", "It ranks without PARTITION BY.")
                else f"PARTITION BY g.{column} "
            )
            order = f"ORDER BY m.value{DIRECTIONS[builder.maybe_confused(end)]}, m.hadm_id"
            return FinalSelect(
                f"For each {_GROUPS[column]} among {_admissions_phrase(metric)}, which admission has the {end} value?"
                " Give its hadm_id and value. In a tie, take the lower hadm_id.",
                [(Column(name=column, type="text"), f"g.{column}"), *outputs],
                f"{_grouping_source(column)} QUALIFY row_number() OVER ({by}{order}) = 1 ORDER BY g.{column}",
                many=True,
                ambiguous_if="false"
                if metric.exact
                else f"abs(m.value - lead(m.value) OVER ({by}{order})) < {_FLOAT_ERROR}",
            )
        case ["top_patients", int(size)]:
            by = ", m.hadm_id" if builder.makes_mistake("misreading", "It ranks admissions, and not patients.") else ""
            return FinalSelect(
                f"Add up the values for each patient. Which {size} patients have the highest totals? List their"
                " subject_id and total, highest first. In a tie, the lower subject_id goes first.",
                [(Column(name="subject_id", type="id"), "m.subject_id"), (metric.column("total"), "sum(m.value)")],
                f"measured m GROUP BY m.subject_id{by} ORDER BY sum(m.value) DESC, m.subject_id",
                many=True,
                ordered=True,
                limit=size,
                tie=tie and "total",
            )
    return None


def _trend(builder: QueryBuilder, metric: AdmissionMetric, part: SpecPart) -> FinalSelect | None:
    kept = _admissions_phrase(metric)
    match part:
        case ["across" | "rising" as kind]:
            change = f"last(value {_IN_TIME}) - first(value {_IN_TIME})"
            if builder.makes_mistake(
                "sql_logic", "It takes the lowest and highest values for the earliest and latest."
            ):
                change = "max(value) - min(value)"
            builder.steps["changes"] = (
                f"SELECT {change} AS change FROM measured GROUP BY subject_id HAVING count(*) > 1"
            )
            if kind == "across":
                return FinalSelect(
                    f"What is the value for the latest of {kept} minus the value for the earliest?",
                    [(metric.column("difference"), "change")],
                    "changes",
                    required_step=None if metric.zero_if_missing else "measured",
                )
            return FinalSelect(
                f"How many patients have two or more of {kept}, and for how many of those patients is the value"
                " strictly higher in the latest of those admissions than in the earliest?",
                [(PATIENTS, "count(*)"), (Column(name="higher", type="count"), "count(*) FILTER (change > 0)")],
                "changes",
                ambiguous_if="count(*) < 2" + ("" if metric.exact else f" OR min(abs(change)) < {_FLOAT_ERROR}"),
            )
        case ["step", way]:
            by, whose = "", kept
            if builder.subject_id is None:
                whose = f"{kept} of each patient"
                by = (
                    ""
                    if builder.makes_mistake("sql_logic", "It lags without PARTITION BY.")
                    else "PARTITION BY subject_id "
                )
            before = f"lag(value) OVER ({by}{_IN_TIME})"
            step = f"value - {before}" if builder.maybe_confused(way) == "rise" else f"{before} - value"
            builder.steps["steps"] = f"SELECT hadm_id, {step} AS step FROM measured"
            return FinalSelect(
                f"Put {whose} in order of time. What is the largest {way} in this value from one of them to the"
                f" next, skipping any that were left out? Give the hadm_id of the later of the two, and the size of the"
                f" {way} as a positive number.",
                [(HADM_ID, "hadm_id"), (metric.column(way), "step")],
                "steps WHERE step > 0 ORDER BY step DESC, hadm_id",
                limit=1,
                tie=way,
                required_step=_required_step(metric),
                ambiguous_if=f"step < {_FLOAT_ERROR}",
            )
    return None
