"""Builds the `cohort` step of a query, which selects the admissions that a question is about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .code_sets import DIAGNOSES, DRUGS, MEASURES
from .query_builder import QueryBuilder

SpecPart = Sequence[Any]
"""One part of a spec: a name followed by its arguments."""

_PICKS = {
    "first": ("a.admittime, a.hadm_id", 1),
    "second": ("a.admittime, a.hadm_id", 2),
    "third": ("a.admittime, a.hadm_id", 3),
    "last": ("a.admittime DESC, a.hadm_id DESC", 1),
    "longest": ("date_diff('second', a.admittime, a.dischtime) DESC, a.admittime, a.hadm_id", 1),
}


def age_sql(builder: QueryBuilder) -> str:
    """Return the SQL for the age of `patients p` at the admission `a`."""
    if builder.makes_mistake("misreading", "It takes anchor_age for the age at admission."):
        return "p.anchor_age"
    return "p.anchor_age + year(a.admittime) - p.anchor_year"


def threshold(key: str, side: str, limit: float) -> tuple[str, str]:
    """Return a threshold in words ("above 5 mEq/L") and in SQL ("> 5")."""
    unit = MEASURES[key].unit
    words = f"{side} {limit:g}{'' if unit is None else unit if unit == '%' else f' {unit}'}"
    return words, f"{'>' if side == 'above' else '<'} {limit:g}"


def medication_sql(builder: QueryBuilder, how: str, key: str) -> tuple[str, str, str, str]:
    """Return SQL for the table (as `m`), filter, time and name of a drug that was "ordered" or "given"."""
    other = "given" if how == "ordered" else "ordered"
    if builder.makes_mistake("misreading", f"It takes {other} for {how}."):
        how = other
    table, time, name = (
        ("emar", "charttime", "medication") if how == "given" else ("prescriptions", "starttime", "drug")
    )
    test = f"regexp_matches(lower(m.{name}), {builder.drug_pattern(key)}){builder.patient_filter('m')}"
    if how == "given" and not builder.makes_mistake("sql_logic", "It counts emar rows whatever their event_txt says."):
        test += " AND m.event_txt LIKE '%Administered%'"
    return f"{table} m", test, f"m.{time}", f"lower(m.{name})"


def condition(builder: QueryBuilder, part: SpecPart) -> tuple[str, str]:
    """Return a condition as words that follow "admissions in which", and as SQL on `admissions a`."""

    def among(table: str, test: str, verb: str = "IN") -> str:
        return f"a.hadm_id {verb} (SELECT {table[-1]}.hadm_id FROM {table} WHERE {test})"

    def coded(key: str) -> str:
        return builder.diagnosis_condition(key) + builder.patient_filter("d")

    match part:
        case ["sex", sex]:
            words = f"the patient was {'female' if sex == 'F' else 'male'}"
            return words, f"a.subject_id IN (SELECT p.subject_id FROM patients p WHERE p.gender = {_quoted(sex)})"
        case ["age", int(low), int(high)]:
            years = f"(SELECT {age_sql(builder)} FROM patients p WHERE p.subject_id = a.subject_id)"
            if not high:
                return f"the patient was aged {low} or over", f"{years} >= {low}"
            return f"the patient was aged {low} to {high}", f"{years} BETWEEN {low} AND {high}"
        case ["insurance" | "admission_type" | "marital_status" | "discharge_location" as column, value]:
            return f'the {column.replace("_", " ")} was "{value}"', f"a.{column} = {_quoted(value)}"
        case ["died"]:
            return "the patient died in hospital", "a.hospital_expire_flag = 1"
        case ["survived"]:
            return "the patient was discharged alive", "a.hospital_expire_flag = 0"
        case ["longer", int(days)]:
            stay = builder.elapsed("days", "a.admittime", "a.dischtime")
            return f"the hospital stay lasted more than {days} days", f"{stay} > {days}"
        case ["icu"]:
            return "there was an ICU stay", "a.hadm_id IN (SELECT i.hadm_id FROM icustays i)"
        case ["procedure"]:
            return "an ICD procedure was coded", "a.hadm_id IN (SELECT r.hadm_id FROM procedures_icd r)"
        case ["readmitted", int(days)]:
            return f"the patient was admitted at most {days} days after an earlier discharge", (
                "EXISTS (SELECT 1 FROM admissions b WHERE b.subject_id = a.subject_id AND b.admittime < a.admittime"
                f" AND a.admittime BETWEEN b.dischtime AND b.dischtime + INTERVAL {days} DAY)"
            )
        case ["coded", key]:
            return f"{DIAGNOSES[key].name} was coded", among("diagnoses_icd d", coded(key))
        case ["not_coded", key]:
            return f"{DIAGNOSES[key].name} was not coded", among("diagnoses_icd d", coded(key), "NOT IN")
        case ["principal", key]:
            anywhere = builder.makes_mistake(
                "misreading", "It takes a diagnosis in any position for the principal one."
            )
            test = coded(key) + ("" if anywhere else " AND d.seq_num = 1")
            return f"the principal diagnosis was {DIAGNOSES[key].name}", among("diagnoses_icd d", test)
        case ["history", key]:
            ever = builder.makes_mistake("sql_logic", "It looks for an earlier diagnosis in later admissions too.")
            return f"the patient had been coded with {DIAGNOSES[key].name} in an earlier admission", (
                "a.hadm_id IN (SELECT n.hadm_id FROM diagnoses_icd d JOIN admissions b ON b.hadm_id = d.hadm_id"
                f" JOIN admissions n ON n.subject_id = b.subject_id{'' if ever else ' AND n.admittime > b.admittime'}"
                f" WHERE {coded(key)})"
            )
        case ["ordered" | "given" as how, key]:
            return f"{DRUGS[key].name} was {how}", among(*medication_sql(builder, how, key)[:2])
        case ["lab", key, side, limit]:
            words, test = threshold(key, side, limit)
            return f"at least one {MEASURES[key].name} during the admission was {words}", (
                f"a.hadm_id IN (SELECT b.hadm_id FROM labevents e"
                f" JOIN admissions b ON {lab_join_condition(builder, 'b')}"
                f" WHERE {builder.item_condition(key)} AND e.valuenum {test}{builder.patient_filter('e')})"
            )
    raise ValueError(f"{part} is not a condition")


def lab_join_condition(builder: QueryBuilder, alias: str, start: str = "admittime", end: str = "dischtime") -> str:
    """Return the condition that joins `labevents e` to a period of an admission."""
    if builder.makes_mistake("sql_logic", "It joins lab results on hadm_id, and not by the time they were drawn."):
        return f"e.hadm_id = {alias}.hadm_id"
    return f"e.subject_id = {alias}.subject_id AND e.charttime BETWEEN {alias}.{start} AND {alias}.{end}"


def add_cohort_step(builder: QueryBuilder, where: Sequence[SpecPart], pick: str | None) -> str:
    """Add the step `cohort`, which has the columns of admissions, and return the question's opening sentences."""
    parts = [condition(builder, part) for part in where]
    scope = [] if builder.subject_id is None else [f"a.subject_id = {builder.subject_id:d}"]
    tests = [test for _, test in parts]
    source, qualify = "admissions a", ""
    if pick:
        order, place = _PICKS[builder.maybe_confused(pick)]
        qualify = (
            f" QUALIFY row_number() OVER ({'' if scope else 'PARTITION BY a.subject_id '}ORDER BY {order}) = {place}"
        )
        if tests and builder.makes_mistake(
            "sql_logic", "It numbers a patient's admissions before filtering them, and not after."
        ):
            source, scope, qualify = f"(SELECT * FROM {source}{_where(scope)}{qualify}) a", [], ""
    builder.steps["cohort"] = f"SELECT a.* FROM {source}{_where(scope + tests)}{qualify}"

    clauses = [words for words, _ in parts]
    last = ("", "", " and ", ", and ")[min(3, len(clauses))]
    which = f" in which {', '.join(clauses[:-1])}{last}{clauses[-1]}" if clauses else ""
    chosen = {"last": "most recent", "longest": "longest"}.get(pick or "", pick)
    tie = " (the earlier, in a tie)" if pick == "longest" else ""
    if builder.subject_id is None:
        keep = (
            f" Keep only each patient's {chosen} such admission{tie}, and never put another in its place."
            if pick
            else ""
        )
        return f"Consider all admissions{which}.{keep}"
    if not pick:
        return f"Consider all of patient {builder.subject_id}'s admissions{which}."
    if not which:
        return f"Take patient {builder.subject_id}'s {chosen} admission{tie}."
    return f"Of patient {builder.subject_id}'s admissions{which}, take the {chosen}{tie}."


def _where(tests: list[str]) -> str:
    return f" WHERE {' AND '.join(tests)}" if tests else ""


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
