"""Assembles a question's SQL from named steps, either correctly or with one deliberate variation."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..question import Column, Form, MistakeKind
from .code_sets import DIAGNOSES, DRUGS, MEASURES

_SECONDS = {"hours": 3600, "days": 86400}


@dataclass
class QueryBuilder:
    """The state of a query while its steps are added.

    `variant` is empty for the correct query. Otherwise it is the description of a mistake to make, or the key of a
    concept whose borderline codes to include. Building a query records all its possible variants, in
    `possible_mistakes` and `concepts`.
    """

    subject_id: int | None
    variant: str = ""
    steps: dict[str, str] = field(default_factory=dict)
    """The common table expressions, in order."""
    possible_mistakes: dict[str, MistakeKind] = field(default_factory=dict)
    concepts: list[str] = field(default_factory=list)

    def makes_mistake(self, kind: MistakeKind, about: str) -> bool:
        """Record that the query could make this mistake, and return whether this variant makes it."""
        self.possible_mistakes[about] = kind
        return self.variant == about

    def _includes_borderline(self, key: str) -> bool:
        self.concepts.append(key)
        return self.variant == key

    def with_steps(self, final: str) -> str:
        """Return the whole query: the steps as a WITH clause, followed by `final`."""
        return "WITH " + ",\n".join(f"{name} AS ({sql})" for name, sql in self.steps.items()) + f"\n{final}"

    def patient_filter(self, alias: str) -> str:
        """Return an AND clause that limits a table to the question's patient, if any, so that fewer rows are read."""
        return "" if self.subject_id is None else f" AND {alias}.subject_id = {self.subject_id:d}"

    def diagnosis_condition(self, key: str) -> str:
        """Return the condition on `diagnoses_icd d` that matches the diagnosis."""
        concept = DIAGNOSES[key]
        codes = {9: concept.icd9, 10: concept.icd10}
        if self._includes_borderline(key):
            codes = {
                9: _join_patterns(concept.icd9, concept.borderline9),
                10: _join_patterns(concept.icd10, concept.borderline10),
            }
        if self.makes_mistake("code_lookup", "It looks up a diagnosis in ICD-10 only."):
            del codes[9]
        tests = [f"d.icd_version = {n} AND regexp_matches(d.icd_code, '^({start})')" for n, start in codes.items()]
        return f"({' OR '.join(tests)})"

    def drug_pattern(self, key: str) -> str:
        """Return a quoted regular expression that matches the drug's name in lower case."""
        concept = DRUGS[key]
        members = concept.members
        if concept.is_class and self.makes_mistake("code_lookup", "It looks up only the commonest drug of a class."):
            members = members.partition("|")[0]
        pattern = _join_patterns(rf"\b({members})\b", concept.borderline if self._includes_borderline(key) else "")
        return f"'{pattern}'"

    def item_condition(self, key: str) -> str:
        """Return the condition on labevents or chartevents, as `e`, that matches the lab or vital sign."""
        concept = MEASURES[key]
        items = [concept.itemid, *(concept.borderline if self._includes_borderline(key) else ())]
        if concept.lookalikes:
            if self.makes_mistake("code_lookup", "It also counts items with a similar label, such as another fluid's."):
                items += concept.lookalikes
            if self.makes_mistake("code_lookup", "It uses the itemid of a similar test or measurement."):
                items = [concept.lookalikes[0]]
        return f"e.itemid IN ({', '.join(map(str, items))})"

    def elapsed(self, unit: str, start: str, end: str) -> str:
        if self.makes_mistake("sql_logic", f"It counts the boundaries of {unit} crossed, and not the time elapsed."):
            return f"date_diff('{unit}', {start}, {end})"
        return f"date_diff('second', {start}, {end}) / {_SECONDS[unit]}"

    def maybe_confused(self, word: str) -> str:
        """Return the word or, in the variant that misreads it, the word that it is confused with."""
        other = _CONFUSED.get(word)
        return other if other and self.makes_mistake("misreading", f"It takes the {other} for the {word}.") else word


_CONFUSED = {
    "first": "last",
    "last": "first",
    "second": "first",
    "third": "second",
    "longest": "last",
    "highest": "lowest",
    "lowest": "highest",
    "mean": "median",
    "median": "mean",
    "total": "mean",
    "rise": "fall",
    "fall": "rise",
}
AGGREGATES = {"highest": "max", "lowest": "min", "mean": "avg", "median": "median", "total": "sum"}
DIRECTIONS = {"highest": " DESC", "lowest": "", "first": "", "last": " DESC"}


def _join_patterns(*patterns: str) -> str:
    return "|".join(filter(None, patterns))


@dataclass(frozen=True)
class AdmissionMetric:
    """A description of the per-admission number in the step `measured(subject_id, hadm_id, admittime, value)`."""

    noun: str
    unit: str | None = None
    decimals: int | None = None
    """The number of decimal places, or None for a count or a severity level."""
    exact: bool = True
    """Whether the values are free of floating-point error, so that ties do not depend on how they are computed."""
    zero_if_missing: bool = False
    """Whether 0 would be a fair value for an admission that has no data."""
    left_out: str = "for which there is none"
    """The words that describe the admissions with no value, or "" if every admission has one."""
    scale: str = ""
    """A sentence that defines "higher", for a metric where it is ambiguous."""

    def column(self, name: str, *, averaged: bool = False) -> Column:
        if self.decimals is None and not averaged:
            return Column(name=name, type="count")
        decimals = min(2, (1 if self.decimals is None else self.decimals) + averaged)
        return Column(name=name, type="number", decimals=decimals, unit=self.unit)


@dataclass(frozen=True)
class FinalSelect:
    """The last SELECT of a query, with the sentences of the question that ask for it."""

    text: str
    outputs: list[tuple[Column, str]]
    """Each column, with its expression before rounding."""
    source: str
    """The SQL after FROM, without LIMIT."""
    many: bool = False
    ordered: bool = False
    limit: int | None = None
    tie: str | None = None
    """The column that ranks the rows, if floating-point error could decide a tie in it."""
    ambiguous_if: str = "false"
    """A SQL expression that is true if the question has more than one defensible answer."""
    required_step: str | None = None
    """The step whose being empty makes the question unanswerable, or None if it is never posed as unanswerable."""

    @property
    def form(self) -> Form:
        return Form(columns=tuple(column for column, _ in self.outputs), many=self.many, ordered=self.ordered)

    def select(self, *extras: str, extra_rows: int = 0) -> str:
        cells = [
            f"{sql if column.decimals is None else f'round({sql}, {column.decimals})'} AS {column.name}"
            for column, sql in self.outputs
        ]
        limit = f" LIMIT {self.limit + extra_rows}" if self.limit else ""
        return f"SELECT {', '.join([*cells, *extras])} FROM {self.source}{limit}"
