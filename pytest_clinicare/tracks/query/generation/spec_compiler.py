"""Compiles a question's spec into its text, reference query and mistaken queries, without reading any data.

A spec is JSON with five keys. A *part* is a list: a name, then its arguments. Concepts are keys of `code_sets.py`.

subject_id  The patient, or null for the population.
where       Conditions that an admission must all meet (`cohort.py`):
              [sex, F|M]  [age, low, high or 0]  [insurance|admission_type|marital_status|discharge_location, value]
              [died]  [survived]  [longer, days]  [icu]  [procedure]  [readmitted, days]
              [coded|not_coded|principal|history, diagnosis]  [ordered|given, drug]  [lab, lab, above|below, limit]
pick        Of each patient's admissions that meet them, the first, second, third, last or longest. Null keeps all.
of          What is taken from each admission. It decides what `ask` may be.
ask         What is asked of that.

of: null (`count_and_list_questions.py`)
  ask: [count]  [percent, condition, admissions|patients]
of: [metric, ...], one number for each admission (`admission_metrics.py`, `labs_and_vitals.py`)
    age  since_discharge  until_readmission  until_death  recent_admissions, days
    stay  icu_time  after_icu  severity  mortality
    doses|dose_days|dose_gap|first_dose|first_order, drug
    codes  new_codes  position|since_coded, diagnosis
    reading, lab or vital, period, statistic
      period:    [admission|first_icu|last_icu, all|first|last, hours]  [after, drug, hours]
      statistic: [first|last|highest|lowest|mean|median|change|rise|fall]  [rolling, highest|lowest, size]
                 [count|run|wait, above|below, limit]
  ask (`metric_questions.py`): [value]  [summary, how]  [grouped, column, how]  [compare, condition, how]  [above, how]
    [each, ordered]  [top, highest|lowest, size]  [leaders, column, highest|lowest]  [top_patients, size]
    [across]  [rising]  [step, rise|fall]
of: [label, ...] (`count_and_list_questions.py`)
    discharge_location|admission_location|admission_type|insurance  drg, HCFA|APR  principal|secondary|new
    drug, ordered|given, drug
  ask: [which]  [distinct]  [tally, admissions|patients]  [commonest, admissions|patients, size]
of: [readings, lab or vital, period] (`count_and_list_questions.py`)
  ask: [extreme, highest|lowest]  [daily, how]
"""

from __future__ import annotations

import zlib
from typing import Any, NamedTuple, get_args

from ..question import CompiledQuestion, Form, MistakeKind, MistakenQuery
from .admission_metrics import add_metric_step
from .cohort import add_cohort_step
from .count_and_list_questions import cohort_question, label_question, readings_question
from .metric_questions import metric_question
from .query_builder import FinalSelect, QueryBuilder

CONVENTIONS = """\
- An admission is a row of `admissions`, and runs from `admittime` to `dischtime`. Admissions are in order of \
`admittime`, and a patient's earlier or next admission may be any of theirs, unless the question says otherwise. \
An ICU stay runs from `intime` to `outtime`.
- A period includes both its ends, and the first or last hours of a stay never reach outside it. A length of time is \
exact elapsed time, with 24 hours to a day, unless calendar days are asked for.
- Age is age at admission: `anchor_age` plus the year of `admittime` minus `anchor_year`. A death in hospital is \
`hospital_expire_flag`.
- Diagnoses are those in `diagnoses_icd`, in either ICD version and any position. The principal one has `seq_num` 1, \
and the rest are secondary.
- Lab results are blood tests in `labevents`. Where the main laboratory and the blood-gas analyzer both measure \
something, use the main laboratory's only. A result belongs to an admission or period by patient and `charttime`, \
whatever its `hadm_id`.
- Vital signs are the `chartevents` rows of an ICU stay whose `charttime` is within it. Respiratory rate is not a \
ventilator's set, spontaneous or total rate.
- Use `valuenum` as recorded, however implausible, and skip rows that have none. Each row counts. Of two with the same \
`charttime`, the lower value comes first. "Above" and "below" exclude the limit.
- A drug was *ordered* if `prescriptions.drug` names it, from `starttime`. A dose was *given*, at `charttime`, for \
each `emar` row whose `medication` names it and whose `event_txt` contains "Administered". Both belong to an \
admission by `hadm_id`, whatever their time. Any route counts, and so does a combination product.
- The median of an even number of values is the mean of the middle two. Round only the final answer.
"""


class BuiltQuery(NamedTuple):
    """A question and its query, kept in parts so that the generator can run variations of the final SELECT."""

    builder: QueryBuilder
    opening: str
    ask: FinalSelect

    @property
    def sql(self) -> str:
        return self.builder.with_steps(self.ask.select())

    @property
    def text(self) -> str:
        return " ".join(filter(None, [self.opening, self.ask.text, _precision_sentence(self.ask.form)]))


def build_query(spec: dict[str, Any], variant: str = "") -> BuiltQuery:
    """Build a spec's question and query. `variant` is as in `QueryBuilder`."""
    builder = QueryBuilder(spec["subject_id"], variant)
    opening = add_cohort_step(builder, spec["where"], spec["pick"])
    match spec["of"]:
        case None:
            ask = cohort_question(builder, spec["ask"])
        case ["metric", *part]:
            ask = metric_question(builder, add_metric_step(builder, part), spec["ask"])
        case ["label", *part]:
            ask = label_question(builder, part, spec["ask"], one_admission=bool(spec["subject_id"] and spec["pick"]))
        case ["readings", key, period]:
            ask = readings_question(builder, key, period, spec["ask"])
        case other:
            raise ValueError(f"{other} cannot be taken from an admission")
    return BuiltQuery(builder, opening, ask)


def mistaken_queries(spec: dict[str, Any], correct: BuiltQuery) -> list[tuple[MistakenQuery, BuiltQuery]]:
    """Return at most one mistaken query of each kind. More would slow generation, which runs each of them."""
    found, choice = [], zlib.crc32(correct.text.encode())
    for kind in get_args(MistakeKind):
        if offered := [about for about, its_kind in correct.builder.possible_mistakes.items() if its_kind == kind]:
            about = offered[choice % len(offered)]
            mistaken = build_query(spec, about)
            found.append((MistakenQuery(kind=kind, about=about, sql=mistaken.sql), mistaken))
    return found


def compile_spec(spec: dict[str, Any]) -> CompiledQuestion:
    correct = build_query(spec)
    return CompiledQuestion(
        text=correct.text,
        form=correct.ask.form,
        sql=correct.sql,
        mistakes=[mistake for mistake, _ in mistaken_queries(spec, correct)],
    )


def _precision_sentence(form: Form) -> str:
    numbers = [column for column in form.columns if column.type == "number"]
    if not numbers:
        return ""
    unit, decimals = numbers[0].unit, numbers[0].decimals
    places = f"{decimals} decimal place{'s' * (decimals != 1)}" if decimals else "the nearest whole number"
    what = (
        "Answer" if len(numbers) == len(form.columns) else f"Give {' and '.join(f'`{each.name}`' for each in numbers)}"
    )
    return f"{what} {f'in {unit}, ' if unit and unit != '%' else ''}to {places}."
