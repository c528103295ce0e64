"""Lab results and vital signs in a period of each admission, and the numbers that sum them up."""

from __future__ import annotations

from .code_sets import DRUGS, LABS, MEASURES
from .cohort import Part, beyond, drawn_in, medication
from .query_builder import AGGREGATES, DIRECTIONS, Draft, Metric

KEYS = "subject_id, hadm_id, admittime"
ZERO = "for which it is 0"
_IN_TIME = "PARTITION BY hadm_id ORDER BY charttime, value"


def _period(draft: Draft, part: Part) -> str:
    """Adds the step `periods`, from `opens` to `closes`, and returns its words."""
    keys = "a.subject_id, a.hadm_id, a.admittime"
    match part:
        case ["after", key, int(hours)]:
            table, test, time, _ = medication(draft, "ordered", key)
            draft.steps["periods"] = (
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
    if end != "all" and not draft.slip("sql_logic", "It leaves out the time window, and uses the whole stay."):
        if end == "first":
            closes = f"least({closes}, {opens} + INTERVAL {hours} HOUR)"
        else:
            opens = f"greatest({opens}, {closes} - INTERVAL {hours} HOUR)"
    draft.steps["periods"] = f"SELECT {keys}, {opens} AS opens, {closes} AS closes FROM {source}"
    return f"during {whole}" if end == "all" else f"in the {end} {hours} hours of {whole}"


def readings(draft: Draft, key: str, period: Part) -> str:
    """Adds the step `readings`, and returns the words for its period."""
    words = _period(draft, period)
    if key in LABS:
        joined = f"labevents e ON {drawn_in(draft, 'w', 'opens', 'closes')}"
    else:
        joined = "chartevents e ON e.stay_id = w.stay_id AND e.charttime BETWEEN w.opens AND w.closes"
    draft.steps["readings"] = (
        "SELECT w.subject_id, w.hadm_id, w.admittime, e.charttime, e.valuenum AS value"
        f" FROM periods w JOIN {joined} WHERE {draft.item(key)} AND e.valuenum IS NOT NULL{draft.own('e')}"
    )
    return words


def statistic(draft: Draft, key: str, period: Part, part: Part) -> Metric:
    """Adds the step `measured`."""
    when, measure = readings(draft, key, period), MEASURES[key]
    name, unit, decimals = measure.name, measure.unit, measure.decimals
    entries = "results" if key in LABS else "readings"

    def measured(value: str, source: str = "readings", having: str = "") -> None:
        draft.steps["measured"] = f"SELECT {KEYS}, {value} AS value FROM {source} GROUP BY {KEYS}{having}"

    match part:
        case ["first" | "last" as end]:
            measured(f"{draft.opposite(end)}(value ORDER BY charttime, value)")
            return Metric(f"the {end} {name} {when}", unit, decimals)
        case ["highest" | "lowest" as end]:
            measured(f"{AGGREGATES[draft.opposite(end)]}(value)")
            return Metric(f"the {end} {name} {when}", unit, decimals)
        case ["mean" | "median" as middle]:
            measured(f"{AGGREGATES[draft.opposite(middle)]}(value)")
            return Metric(f"the {middle} {name} {when}", unit, decimals + 1, exact=False)
        case ["change"]:
            change = "last(value ORDER BY charttime, value) - first(value ORDER BY charttime, value)"
            if draft.slip("misreading", "It takes the range of the values for the change from first to last."):
                change = "max(value) - min(value)"
            measured(change, having=" HAVING count(*) > 1")
            noun = f"the change in {name} {when} (the last of two or more {entries} minus the first)"
            return Metric(noun, unit, decimals, exact=False, lacking="with fewer than two")
        case ["rise" | "fall" as way]:
            before = f"lag(value) OVER ({_IN_TIME})"
            if draft.slip("sql_logic", "It compares each value with the first, and not with the one before."):
                before = f"first_value(value) OVER ({_IN_TIME})"
            step = f"value - {before}" if draft.opposite(way) == "rise" else f"{before} - value"
            draft.steps["moves"] = f"SELECT {KEYS}, {step} AS step FROM readings"
            measured("max(step)", "moves WHERE step > 0")
            noun = f"the size of the largest {way} in {name} between two consecutive {entries}, both {when}"
            return Metric(noun, unit, decimals, exact=False, amount=True, lacking=f"with no such {way}")
        case ["rolling", end, int(size)]:
            running = draft.slip("sql_logic", "Its window frame runs from the first value, and not over the last few.")
            frame = f"{_IN_TIME} ROWS {'UNBOUNDED' if running else size - 1} PRECEDING"
            draft.steps["rolling"] = (
                f"SELECT {KEYS}, avg(value) OVER ({frame}) AS level FROM readings"
                f" QUALIFY row_number() OVER ({_IN_TIME}) >= {size}"
            )
            measured(f"{AGGREGATES[draft.opposite(end)]}(level)", "rolling")
            noun = f"the {end} mean of {size} consecutive {entries} of {name}, all {when}"
            return Metric(noun, unit, decimals + 1, exact=False, lacking=f"with fewer than {size}")
        case ["count" | "run" | "wait" as kind, side, limit]:
            words, test = beyond(key, side, limit)
            if draft.slip("misreading", "It counts a value at the limit as beyond it."):
                test = test.replace(" ", "= ")
            if kind == "count":
                measured("count(*)", f"readings WHERE value {test}")
                return Metric(f"the number of {entries} of {name} {words} {when}", amount=True, lacking=ZERO)
            if kind == "wait":
                measured(draft.elapsed("hours", "admittime", "min(charttime)"), f"readings WHERE value {test}")
                # In MIMIC, an ICU stay can begin before its admission does.
                early = "" if period[0] == "admission" else " (negative if it came before admission)"
                noun = f"the time from hospital admission to the first {name} {words} {when}{early}"
                return Metric(noun, "hours", 1, exact=False)
            draft.steps["marked"] = (
                f"SELECT {KEYS}, value, count(*) FILTER (NOT value {test})"
                f" OVER ({_IN_TIME} ROWS UNBOUNDED PRECEDING) AS breaks FROM readings"
            )
            unbroken = "" if draft.slip("sql_logic", "It adds separate runs together.") else ", breaks"
            draft.steps["runs"] = (
                f"SELECT {KEYS}, count(*) AS size FROM marked WHERE value {test} GROUP BY {KEYS}{unbroken}"
            )
            measured("max(size)", "runs")
            noun = (
                f"the length of the longest unbroken run of {entries} of {name} {words} {when} (one alone counts as 1)"
            )
            return Metric(noun, amount=True, lacking=ZERO)
    raise ValueError(f"{part} is not a statistic")
