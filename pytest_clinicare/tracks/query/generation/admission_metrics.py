"""Builds the SQL that computes one number for each admission, such as its length of stay or count of doses."""

from __future__ import annotations

from .code_sets import DIAGNOSES, DRUGS
from .cohort import SpecPart, age_sql, medication_sql
from .labs_and_vitals import KEYS, WHERE_ZERO, add_statistic_step
from .query_builder import AdmissionMetric, QueryBuilder

_KEYS = "a.subject_id, a.hadm_id, a.admittime"
_NO_ICU = "with no ICU stay"


def add_metric_step(builder: QueryBuilder, part: SpecPart) -> AdmissionMetric:
    """Add the step `measured`, and return a description of its metric."""
    if part[0] == "reading":
        return add_statistic_step(builder, *part[1:])
    for family in (_demographics, _resources, _medications, _diagnoses):
        if found := family(builder, part):
            return found
    raise ValueError(f"{part} is not a metric")


def _add_value(builder: QueryBuilder, value: str, joins: str = "") -> None:
    builder.steps["measured"] = f"SELECT {_KEYS}, {value} AS value FROM cohort a {joins}".rstrip()


def _add_aggregate(builder: QueryBuilder, aggregate: str, joins: str) -> None:
    _add_value(builder, aggregate, f"{joins} GROUP BY {_KEYS}")


def _demographics(builder: QueryBuilder, part: SpecPart) -> AdmissionMetric | None:
    patient, others = "JOIN patients p ON p.subject_id = a.subject_id", "admissions b ON b.subject_id = a.subject_id"
    match part:
        case ["age"]:
            _add_value(builder, age_sql(builder), patient)
            return AdmissionMetric("the patient's age at admission", "years", 0, left_out="")
        case ["since_discharge"]:
            start = (
                "admittime"
                if builder.makes_mistake("misreading", "It counts from admission, not discharge.")
                else "dischtime"
            )
            days = builder.elapsed("days", f"arg_max(b.{start}, b.admittime)", "a.admittime")
            _add_aggregate(builder, days, f"JOIN {others} AND b.admittime < a.admittime")
            noun = "the time from the end of the patient's previous admission (of any kind) to the start of this one"
            return AdmissionMetric(noun, "days", 1, exact=False)
        case ["until_readmission"]:
            start = (
                "admittime"
                if builder.makes_mistake("misreading", "It counts from admission, not discharge.")
                else "dischtime"
            )
            days = builder.elapsed("days", f"min(a.{start})", "min(b.admittime)")
            _add_aggregate(builder, days, f"JOIN {others} AND b.admittime > a.admittime")
            return AdmissionMetric(
                "the time from discharge to the patient's next admission (of any kind)", "days", 1, False
            )
        case ["until_death"]:
            start = (
                "dischtime"
                if builder.makes_mistake("misreading", "It counts from discharge, not admission.")
                else "admittime"
            )
            _add_value(builder, f"date_diff('day', a.{start}::DATE, p.dod)", f"{patient} WHERE p.dod IS NOT NULL")
            noun = "the number of calendar days from the date of admission to the patient's recorded date of death"
            return AdmissionMetric(noun, "days", 0)
        case ["recent_admissions", int(days)]:
            join = (
                "JOIN"
                if builder.makes_mistake("sql_logic", "Its inner join drops admissions with none.")
                else "LEFT JOIN"
            )
            window = f"b.admittime < a.admittime AND b.admittime >= a.admittime - INTERVAL {days} DAY"
            _add_aggregate(builder, "count(b.hadm_id)", f"{join} {others} AND {window}")
            noun = (
                f"the number of the patient's other admissions (of any kind) that began in the {days} days before this"
                " one began (0 if none)"
            )
            return AdmissionMetric(noun, zero_if_missing=True, left_out="")
    return None


def _resources(builder: QueryBuilder, part: SpecPart) -> AdmissionMetric | None:
    icu = "JOIN icustays i ON i.hadm_id = a.hadm_id"
    match part:
        case ["stay"]:
            _add_value(builder, builder.elapsed("days", "a.admittime", "a.dischtime"))
            return AdmissionMetric("the length of the hospital stay", "days", 2, exact=False, left_out="")
        case ["icu_time"]:
            total = (
                "max"
                if builder.makes_mistake("sql_logic", "It takes one ICU stay of an admission, not all.")
                else "sum"
            )
            if builder.makes_mistake("sql_logic", "A join to drgcodes counts each ICU stay once for each DRG."):
                icu += " JOIN drgcodes g ON g.hadm_id = a.hadm_id"
            _add_aggregate(builder, f"{total}({builder.elapsed('days', 'i.intime', 'i.outtime')})", icu)
            return AdmissionMetric(
                "the total length of its ICU stays", "days", 2, exact=False, zero_if_missing=True, left_out=_NO_ICU
            )
        case ["after_icu"]:
            left = (
                "intime"
                if builder.makes_mistake("misreading", "It counts from entering the ICU, not leaving.")
                else "outtime"
            )
            _add_aggregate(builder, builder.elapsed("days", f"max(i.{left})", "max(a.dischtime)"), icu)
            noun = "the time from the end of its last ICU stay to discharge (negative if discharge came first)"
            return AdmissionMetric(noun, "days", 2, exact=False, left_out=_NO_ICU)
        case ["severity" | "mortality" as kind]:
            other = "mortality" if kind == "severity" else "severity"
            column = other if builder.makes_mistake("misreading", f"It takes drg_{other} for drg_{kind}.") else kind
            joins = f"JOIN drgcodes g ON g.hadm_id = a.hadm_id WHERE g.drg_type = 'APR' AND g.drg_{column} IS NOT NULL"
            _add_aggregate(builder, f"max(g.drg_{column})", joins)
            scale = "severity-of-illness" if kind == "severity" else "risk-of-mortality"
            return AdmissionMetric(f"the {scale} level (1 to 4) of its APR-DRG")
    return None


def _medications(builder: QueryBuilder, part: SpecPart) -> AdmissionMetric | None:
    if part[0] not in ("doses", "dose_days", "dose_gap", "first_dose", "first_order"):
        return None
    kind, key = part
    name = DRUGS[key].name
    table, test, time, _ = medication_sql(builder, "ordered" if kind == "first_order" else "given", key)
    joins = f"JOIN {table} ON m.hadm_id = a.hadm_id WHERE {test}"
    if kind == "doses":
        if "emar" in table and builder.makes_mistake(
            "sql_logic", "A join to emar_detail counts a dose more than once."
        ):
            joins = joins.replace(" WHERE ", " JOIN emar_detail x ON x.emar_id = m.emar_id WHERE ", 1)
        _add_aggregate(builder, "count(*)", joins)
        return AdmissionMetric(f"the number of doses of {name} given", zero_if_missing=True, left_out=WHERE_ZERO)
    if kind == "dose_days":
        distinct = "" if builder.makes_mistake("sql_logic", "It counts dates without DISTINCT.") else "DISTINCT "
        _add_aggregate(builder, f"count({distinct}{time}::DATE)", joins)
        return AdmissionMetric(
            f"the number of calendar dates on which {name} was given", zero_if_missing=True, left_out=WHERE_ZERO
        )
    if kind == "dose_gap":
        gap = builder.elapsed("hours", f"lag({time}) OVER (PARTITION BY a.hadm_id ORDER BY {time})", time)
        builder.steps["gaps"] = f"SELECT {_KEYS}, {gap} AS gap FROM cohort a {joins}"
        builder.steps["measured"] = f"SELECT {KEYS}, max(gap) AS value FROM gaps WHERE gap IS NOT NULL GROUP BY {KEYS}"
        whichever = " (taking all drugs of the class together)" if DRUGS[key].is_class else ""
        noun = f"the longest gap between consecutive doses given of {name}{whichever}"
        return AdmissionMetric(
            noun, "hours", 1, exact=False, zero_if_missing=True, left_out="with fewer than two doses"
        )
    first = f"{'min' if builder.maybe_confused('first') == 'first' else 'max'}({time})"
    _add_aggregate(builder, builder.elapsed("hours", "a.admittime", first), f"{joins} AND {time} IS NOT NULL")
    event = f"the first dose given of {name}" if kind == "first_dose" else f"the start of the first order for {name}"
    return AdmissionMetric(
        f"the time from admission to {event} (negative if that came before admission)", "hours", 1, exact=False
    )


def _diagnoses(builder: QueryBuilder, part: SpecPart) -> AdmissionMetric | None:
    codes, count = "JOIN diagnoses_icd d ON d.hadm_id = a.hadm_id", "count(DISTINCT d.icd_code)"
    match part:
        case ["codes"]:
            if builder.makes_mistake("sql_logic", "A join to drgcodes counts each diagnosis once for each DRG."):
                codes, count = f"{codes} JOIN drgcodes g ON g.hadm_id = a.hadm_id", "count(*)"
            _add_aggregate(builder, count, codes)
            return AdmissionMetric("the number of distinct diagnosis codes", zero_if_missing=True, left_out=WHERE_ZERO)
        case ["new_codes"]:
            _add_aggregate(builder, count, f"{codes} WHERE {new_code_condition(builder)}")
            noun = (
                "the number of its distinct diagnosis codes that no earlier admission of the patient, of any kind, had"
            )
            return AdmissionMetric(noun, zero_if_missing=True, left_out=WHERE_ZERO)
        case ["position", key]:
            _add_aggregate(builder, "min(d.seq_num)", f"{codes} WHERE {builder.diagnosis_condition(key)}")
            scale = "Treat seq_num as a plain number, so that 5 is higher than 2."
            return AdmissionMetric(f"the smallest seq_num at which {DIAGNOSES[key].name} was coded", scale=scale)
        case ["since_coded", key]:
            latest = (
                "min"
                if builder.makes_mistake("misreading", "It takes the earliest admission for the latest.")
                else "max"
            )
            joins = (
                "JOIN admissions b ON b.subject_id = a.subject_id AND b.admittime < a.admittime"
                f" JOIN diagnoses_icd d ON d.hadm_id = b.hadm_id WHERE {builder.diagnosis_condition(key)}"
            )
            _add_aggregate(builder, builder.elapsed("days", f"{latest}(b.admittime)", "a.admittime"), joins)
            noun = (
                f"the time since the patient's latest earlier admission (of any kind) coded with {DIAGNOSES[key].name},"
                " counted from the start of that one to the start of this one"
            )
            return AdmissionMetric(noun, "days", 1, exact=False)
    return None


def new_code_condition(builder: QueryBuilder) -> str:
    """Return the condition that no admission of the patient before `a` has the diagnosis code `d`."""
    later = builder.makes_mistake(
        "sql_logic", "It compares with all the patient's other admissions, later ones included."
    )
    return (
        "NOT EXISTS (SELECT 1 FROM diagnoses_icd o JOIN admissions b ON b.hadm_id = o.hadm_id"
        f" WHERE b.subject_id = a.subject_id AND b.admittime {'<>' if later else '<'} a.admittime"
        " AND o.icd_code = d.icd_code AND o.icd_version = d.icd_version)"
    )
