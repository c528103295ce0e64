"""Builds the question text and final SELECT that count admissions, or list labels, lab results or vital signs."""

from __future__ import annotations

from typing import NamedTuple

from ..question import Column
from .admission_metrics import new_code_condition
from .code_sets import DRUGS, MEASURES
from .cohort import SpecPart, condition, medication_sql
from .labs_and_vitals import add_readings_step
from .metric_questions import ADMISSIONS, PATIENTS
from .query_builder import AGGREGATES, DIRECTIONS, AdmissionMetric, FinalSelect, QueryBuilder

_ICD = (Column(name="icd_code", type="code"), Column(name="icd_version", type="id", unit="9 or 10"))
_WITH_VERSION = " Give each code with its ICD version, and treat the two versions' codes as different."


class _Label(NamedTuple):
    """A categorical value of an admission, such as its insurance type or a diagnosis code."""

    noun: str
    plural: str
    columns: tuple[Column, ...]
    note: str = ""


def cohort_question(builder: QueryBuilder, part: SpecPart) -> FinalSelect:
    match part:
        case ["count"]:
            distinct = "" if builder.makes_mistake("sql_logic", "It counts patients without DISTINCT.") else "DISTINCT "
            text = "How many admissions is that, and how many different patients?"
            return FinalSelect(text, [(ADMISSIONS, "count(*)"), (PATIENTS, f"count({distinct}subject_id)")], "cohort")
        case ["percent", test, "admissions" | "patients" as unit]:
            words, sql = condition(builder, test)
            other = "patients" if unit == "admissions" else "admissions"
            counted = other if builder.makes_mistake("misreading", f"It takes {other} for {unit}.") else unit
            count = "count(*)" if counted == "admissions" else "count(DISTINCT subject_id)"
            builder.steps["tested"] = f"SELECT a.subject_id, {sql} AS met FROM cohort a"
            text = (
                f"What percentage of these are admissions in which {words}?"
                if unit == "admissions"
                else f"Of the patients who have any of these admissions, what percentage have at least one of them"
                f" in which {words}?"
            )
            share = f"100 * {count} FILTER (met) / {count}"
            percent = Column(name="percent", type="number", decimals=1, unit="%")
            return FinalSelect(
                text, [(percent, share)], "tested HAVING count(*) > 0", ambiguous_if=f"{share} IN (0, 100)"
            )
    raise ValueError(f"{part} cannot be asked of a cohort")


def readings_question(builder: QueryBuilder, key: str, period: SpecPart, part: SpecPart) -> FinalSelect:
    when, measure = add_readings_step(builder, key, period), MEASURES[key]
    metric = AdmissionMetric(measure.name, measure.unit, measure.decimals)
    match part:
        case ["extreme", end]:
            return FinalSelect(
                f"What was the {end} {measure.name} {when}, and when (charttime) did that value first occur in"
                " that period?",
                [(metric.column("value"), "r.value"), (Column(name="charttime", type="time"), "r.charttime")],
                f"readings r ORDER BY r.value{DIRECTIONS[builder.maybe_confused(end)]}, r.charttime",
                limit=1,
                required_step="readings",
            )
        case ["daily", how]:
            return FinalSelect(
                f"For each calendar date, what was the {how} {measure.name} {when}? List only the dates that have a"
                " value in that period, earliest first.",
                [
                    (Column(name="date", type="date"), "r.charttime::DATE"),
                    (
                        metric.column("value", averaged=how == "mean"),
                        f"{AGGREGATES[builder.maybe_confused(how)]}(r.value)",
                    ),
                ],
                "readings r GROUP BY 1 ORDER BY 1",
                many=True,
                ordered=True,
            )
    raise ValueError(f"{part} cannot be asked of readings")


def _add_label_step(builder: QueryBuilder, part: SpecPart) -> _Label:
    """Add the step `labelled`, with subject_id, hadm_id and the label's columns, and return the label."""

    def labelled(cells: str, joins: str) -> None:
        builder.steps["labelled"] = f"SELECT a.subject_id, a.hadm_id, {cells} FROM cohort a {joins}"

    codes = "JOIN diagnoses_icd d ON d.hadm_id = a.hadm_id"
    match part:
        case ["discharge_location" | "admission_location" | "admission_type" | "insurance" as column]:
            labelled(f"a.{column}", f"WHERE a.{column} IS NOT NULL")
            noun = f"recorded {column.replace('_', ' ')}".replace("insurance", "insurance type")
            return _Label(noun, f"{noun}s", (Column(name=column, type="text"),))
        case ["drg", "HCFA" | "APR" as system]:
            other = "APR" if system == "HCFA" else "HCFA"
            used = other if builder.makes_mistake("code_lookup", "It uses the other system of DRGs.") else system
            labelled("g.drg_code", f"JOIN drgcodes g ON g.hadm_id = a.hadm_id WHERE g.drg_type = '{used}'")
            noun = "APR-DRG code" if system == "APR" else "MS-DRG (HCFA) code"
            return _Label(noun, f"{noun}s", (Column(name="drg_code", type="code"),))
        case ["principal"]:
            anywhere = builder.makes_mistake(
                "misreading", "It takes a diagnosis in any position for the principal one."
            )
            labelled("d.icd_code, d.icd_version", codes + ("" if anywhere else " WHERE d.seq_num = 1"))
            return _Label("principal diagnosis code", "principal diagnosis codes", _ICD, _WITH_VERSION)
        case ["secondary"]:
            anywhere = builder.makes_mistake(
                "misreading", "It counts the principal diagnosis among the secondary ones."
            )
            labelled("d.icd_code, d.icd_version", codes + ("" if anywhere else " WHERE d.seq_num > 1"))
            return _Label("secondary diagnosis code", "secondary diagnosis codes", _ICD, _WITH_VERSION)
        case ["new"]:
            labelled("d.icd_code, d.icd_version", f"{codes} WHERE {new_code_condition(builder)}")
            note = " A code is new in an admission if none of the patient's earlier admissions, of any kind, had it."
            return _Label("new diagnosis code", "new diagnosis codes", _ICD, note + _WITH_VERSION)
        case ["drug", how, key]:
            table, test, _, name = medication_sql(builder, how, key)
            joins = f"JOIN {table} ON m.hadm_id = a.hadm_id WHERE {test}"
            labelled(f"regexp_extract({name}, {builder.drug_pattern(key)}) AS drug", joins)
            kind = DRUGS[key].name.partition(" ")[2]
            note = " Name a drug by its generic name in one word, without salt, brand or form."
            return _Label(f"{kind} {how}", f"{kind}s {how}", (Column(name="drug", type="text"),), note)
    raise ValueError(f"{part} is not a label")


def label_question(builder: QueryBuilder, label: SpecPart, part: SpecPart, *, one_admission: bool) -> FinalSelect:
    noun, plural, columns, note = _add_label_step(builder, label)
    outputs, names = [(column, column.name) for column in columns], ", ".join(column.name for column in columns)
    match part:
        case ["which"]:
            version = " Give its ICD version too." if columns == _ICD else ""
            text = f"What was that admission's {noun}?{version}"
            return FinalSelect(text, outputs, f"labelled ORDER BY {names}", required_step="labelled")
        case ["distinct"]:
            text = f"List the distinct {plural} in {'that admission' if one_admission else 'these admissions'}.{note}"
            return FinalSelect(text, outputs, f"labelled GROUP BY {names} ORDER BY {names}", many=True)
        case ["tally" | "commonest" as kind, "admissions" | "patients" as unit, *rest]:
            other = "patients" if unit == "admissions" else "admissions"
            counted = other if builder.makes_mistake("misreading", f"It takes {other} for {unit}.") else unit
            count = f"count(DISTINCT {'hadm_id' if counted == 'admissions' else 'subject_id'})"
            repeats = unit == "patients" or label[0] == "drug"
            if repeats and builder.makes_mistake("sql_logic", "It counts rows without DISTINCT."):
                count = "count(*)"
            outputs.append((ADMISSIONS if unit == "admissions" else PATIENTS, count))
            source = f"labelled GROUP BY {names} ORDER BY "
            if kind == "tally":
                text = f"List each {noun} in these admissions, with the number of {unit} that had it.{note}"
                return FinalSelect(text, outputs, source + names, many=True)
            text = (
                f"Within these admissions, which {rest[0]} {plural} occur in the most {unit}? List each with its number"
                f" of {unit}, highest first. Break ties in alphabetical order, with digits before letters.{note}"
            )
            return FinalSelect(text, outputs, f"{source}{count} DESC, {names}", many=True, ordered=True, limit=rest[0])
    raise ValueError(f"{part} cannot be asked of a label")
