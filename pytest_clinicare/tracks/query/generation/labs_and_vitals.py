"""Builds the SQL that selects labs or vital signs in a period of each admission, and computes their statistics."""

from __future__ import annotations

from .code_sets import DRUGS, LABS, MEASURES
from .cohort import SpecPart, lab_join_condition, medication_sql, threshold
from .query_builder import AGGREGATES, DIRECTIONS, AdmissionMetric, QueryBuilder

KEYS = "subject_id, hadm_id, admittime"
WHERE_ZERO = "for which it is 0"
_IN_TIME = "PARTITION BY hadm_id ORDER BY charttime, value"


def _add_periods_step(builder: QueryBuilder, part: SpecPart) -> str:
    """Add the step `periods`, with the columns `opens` and `closes`, and return the period in words."""
    keys = "a.subject_id, a.hadm_id, a.admittime"
    match part:
        case ["after", key, int(hours)]:
            table, test, time, _ = medication_sql(builder, "ordered", key)
            builder.steps["periods"] = (
                f"SELECT {keys}, min({time}) AS opens, min({time}) + INTERVAL {hours} HOUR AS closes"
                f" FROM cohort a JOIN {table} ON m.hadm_id = a.hadm_id WHERE {test} GROUP BY {keys}"
            )
            return (
                f"in the {hours} hours from the start of the admission's first order for {DRUGS[key].name}"
                " (even if those hours reach outside the admission)"
            )
        case ["admission", end, int(hours)]:
            whole, opens, closes, source = "the admission", "a.admittime", "a.dischtime", "cohort a"
        case ["first_icu" | "last_icu" as stay, end, int(hours)]:
            which = stay.removesuffix("_icu")
            whole, opens, closes = f"the admission's {which} ICU stay", "i.intime", "i.outtime"
            keys += ", i.stay_id"
            source = (
                "cohort a JOIN icustays i ON i.hadm_id = a.hadm_id"
                f" QUALIFY row_number() OVER (PARTITION BY a.hadm_id ORDER BY i.intime{DIRECTIONS[which]}) = 1"
            )
        case _:
            raise ValueError(f"{part} is not a period")
    if end != "all" and not builder.makes_mistake(
        "sql_logic", "It leaves out the time window, and uses the whole stay."
    ):
        if end == "first":
            closes = f"least({closes}, {opens} + INTERVAL {hours} HOUR)"
        else:
            opens = f"greatest({opens}, {closes} - INTERVAL {hours} HOUR)"
    builder.steps["periods"] = f"SELECT {keys}, {opens} AS opens, {closes} AS closes FROM {source}"
    return f"during {whole}" if end == "all" else f"in the {end} {hours} hours of {whole}"


def add_readings_step(builder: QueryBuilder, key: str, period: SpecPart) -> str:
    """Add the step `readings`, and return its period in words."""
    words = _add_periods_step(builder, period)
    if key in LABS:
        joined = f"labevents e ON {lab_join_condition(builder, 'w', 'opens', 'closes')}"
    else:
        joined = "chartevents e ON e.stay_id = w.stay_id AND e.charttime BETWEEN w.opens AND w.closes"
    builder.steps["readings"] = (
        "SELECT w.subject_id, w.hadm_id, w.admittime, e.charttime, e.valuenum AS value"
        f" FROM periods w JOIN {joined}"
        f" WHERE {builder.item_condition(key)} AND e.valuenum IS NOT NULL{builder.patient_filter('e')}"
    )
    return words


def add_statistic_step(builder: QueryBuilder, key: str, period: SpecPart, part: SpecPart) -> AdmissionMetric:
    """Add the step `measured`, with one statistic of each admission's readings, and return a description of it."""
    when, measure = add_readings_step(builder, key, period), MEASURES[key]
    name, unit, decimals = measure.name, measure.unit, measure.decimals
    entries = "results" if key in LABS else "readings"

    def measured(value: str, source: str = "readings", having: str = "") -> None:
        builder.steps["measured"] = f"SELECT {KEYS}, {value} AS value FROM {source} GROUP BY {KEYS}{having}"

    match part:
        case ["first" | "last" as end]:
            measured(f"{builder.maybe_confused(end)}(value ORDER BY charttime, value)")
            return AdmissionMetric(f"the {end} {name} {when}", unit, decimals)
        case ["highest" | "lowest" as end]:
            measured(f"{AGGREGATES[builder.maybe_confused(end)]}(value)")
            return AdmissionMetric(f"the {end} {name} {when}", unit, decimals)
        case ["mean" | "median" as middle]:
            measured(f"{AGGREGATES[builder.maybe_confused(middle)]}(value)")
            return AdmissionMetric(f"the {middle} {name} {when}", unit, decimals + 1, exact=False)
        case ["change"]:
            change = "last(value ORDER BY charttime, value) - first(value ORDER BY charttime, value)"
            if builder.makes_mistake(
                "misreading", "It takes the range of the values for the change from first to last."
            ):
                change = "max(value) - min(value)"
            measured(change, having=" HAVING count(*) > 1")
            noun = f"the change in {name} {when} (the last of two or more {entries} minus the first)"
            return AdmissionMetric(noun, unit, decimals, exact=False, left_out="with fewer than two")
        case ["rise" | "fall" as way]:
            before = f"lag(value) OVER ({_IN_TIME})"
            if builder.makes_mistake(
                "sql_logic", "It compares each value with the first, and not with the one before."
            ):
                before = f"first_value(value) OVER ({_IN_TIME})"
            step = f"value - {before}" if builder.maybe_confused(way) == "rise" else f"{before} - value"
            builder.steps["moves"] = f"SELECT {KEYS}, {step} AS step FROM readings"
            measured("max(step)", "moves WHERE step > 0")
            noun = f"the size of the largest {way} in {name} between two consecutive {entries}, both {when}"
            return AdmissionMetric(
                noun, unit, decimals, exact=False, zero_if_missing=True, left_out=f"with no such {way}"
            )
        case ["rolling", end, int(size)]:
            running = builder.makes_mistake(
                "sql_logic", "Its window frame runs from the first value, and not over the last few."
            )
            frame = f"{_IN_TIME} ROWS {'UNBOUNDED' if running else size - 1} PRECEDING"
            builder.steps["rolling"] = (
                f"SELECT {KEYS}, avg(value) OVER ({frame}) AS level FROM readings"
                f" QUALIFY row_number() OVER ({_IN_TIME}) >= {size}"
            )
            measured(f"{AGGREGATES[builder.maybe_confused(end)]}(level)", "rolling")
            noun = f"the {end} mean of {size} consecutive {entries} of {name}, all {when}"
            return AdmissionMetric(noun, unit, decimals + 1, exact=False, left_out=f"with fewer than {size}")
        case ["count" | "run" | "wait" as kind, side, limit]:
            words, test = threshold(key, side, limit)
            if builder.makes_mistake("misreading", "It counts a value at the limit as beyond it."):
                test = test.replace(" ", "= ")
            if kind == "count":
                measured("count(*)", f"readings WHERE value {test}")
                return AdmissionMetric(
                    f"the number of {entries} of {name} {words} {when}", zero_if_missing=True, left_out=WHERE_ZERO
                )
            if kind == "wait":
                measured(builder.elapsed("hours", "admittime", "min(charttime)"), f"readings WHERE value {test}")
                # In MIMIC, an ICU stay can begin before its admission does.
                early = "" if period[0] == "admission" else " (negative if it came before admission)"
                noun = f"the time from hospital admission to the first {name} {words} {when}{early}"
                return AdmissionMetric(noun, "hours", 1, exact=False)
            builder.steps["marked"] = (
                f"SELECT {KEYS}, value, count(*) FILTER (NOT value {test})"
                f" OVER ({_IN_TIME} ROWS UNBOUNDED PRECEDING) AS breaks FROM readings"
            )
            unbroken = "" if builder.makes_mistake("sql_logic", "It adds separate runs together.") else ", breaks"
            builder.steps["runs"] = (
                f"SELECT {KEYS}, count(*) AS size FROM marked WHERE value {test} GROUP BY {KEYS}{unbroken}"
            )
            measured("max(size)", "runs")
            noun = (
                f"the length of the longest unbroken run of {entries} of {name} {words} {when} (one alone counts as 1)"
            )
            return AdmissionMetric(noun, zero_if_missing=True, left_out=WHERE_ZERO)
    raise ValueError(f"{part} is not a statistic")
