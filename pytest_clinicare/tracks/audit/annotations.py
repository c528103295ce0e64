"""Defines the typed facts that a synthetic note can state, and reads the record of where each note states them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pydantic import BaseModel, model_validator

from ..._errors import SetupError, unknown
from ...synth.markup import Span

if TYPE_CHECKING:
    import pyarrow as pa

_Simple = Literal["number", "time", "text"]
_READERS: dict[str, Callable[[str], Any]] = {"number": float, "time": datetime.fromisoformat, "text": str}


class NoteFact(BaseModel, frozen=True, extra="forbid"):
    """A kind of fact that notes state, such as that the patient is on dialysis."""

    about: str
    type: Literal["flag", "choice", "record"] | _Simple = "flag"
    options: tuple[str, ...] = ()
    fields: dict[str, _Simple] = {}
    """A record's fields, whose values are written in this order with semicolons between them."""

    @model_validator(mode="after")
    def _check_parts(self) -> NoteFact:
        if (self.type == "choice") != bool(self.options) or (self.type == "record") != bool(self.fields):
            raise ValueError("a choice needs options and a record needs fields, and no other type takes them")
        return self

    def read(self, text: str) -> dict[str, Any]:
        """Return a written value as `value`, or a record's as its fields. Raise `ValueError` if it does not fit."""
        if self.type == "record":
            pairs = zip(self.fields.items(), text.split(";"), strict=True)
            return {name: _READERS[kind](part) if part else None for (name, kind), part in pairs}
        if (self.type == "flag" and text) or (self.type == "choice" and text not in self.options):
            raise ValueError(f"it takes {' or '.join(self.options) or 'no value'}")
        return {"value": True if self.type == "flag" else _READERS.get(self.type, str)(text)}


_MEDICATION: dict[str, _Simple] = {
    "drug": "text",
    "dose": "number",
    "unit": "text",
    "route": "text",
    "frequency": "text",
}
_BY_KEY = {
    "condition": "A chronic condition, by its key.",
    "problem": "The name of the presenting problem, by its key.",
    "problem_story": "The presenting problem's history, course, follow-up or instructions, by its key.",
    "problem_imaging": "The impression of the presenting problem's own imaging, by the problem's key.",
    "side_problem": "A side problem's title or course, by its key.",
    "treatment": "A drug that the course names as treatment, by its key.",
    "ed_medication": "A drug given in the ED, by its key.",
    "held_medication": "A home drug that was held or replaced, by its key.",
    "continued_medication": "A home drug named under a chronic condition, by its key.",
    "procedure": "An entry of the list of procedures, by its ICD-10 code.",
    "vitals": "A set of vital signs: arrival or discharge.",
    "arrival_exam": "A part of the admission exam, such as lungs.",
    "discharge_exam": "A part of the discharge exam or condition.",
    "lab": "A result that the history quotes from the ED, by the lab's key.",
    "culture": "A culture's line in the results, by the specimen's key.",
    "disposition": "Where the patient went, as discharge_location has it.",
    "indication": "A report's indication, by the exam's name.",
    "technique": "A report's technique, by the exam's name.",
    "imaging_finding": "A part of a report's findings, such as lungs.",
    "impression": "A report's impression, there or in the summary, by the exam's name.",
}
BUILT_IN: dict[str, NoteFact] = {
    **{name: NoteFact(about=about, type="text") for name, about in _BY_KEY.items()},
    "home_medication": NoteFact(about="A line of the admission's list.", type="record", fields=_MEDICATION),
    "discharge_medication": NoteFact(about="A line of the discharge list.", type="record", fields=_MEDICATION),
    "complaint": NoteFact(about="The chief complaint."),
    "allergies": NoteFact(about="The background's line of allergies, which names no drug of the catalog."),
    "icu_stay": NoteFact(about="That part of the admission was in an ICU."),
    "lab_results": NoteFact(about="A line of results under Pertinent Results."),
}
"""The facts that the background's own text states."""


class Annotation(NamedTuple):
    """One place at which a note states a fact."""

    written: str
    """The value as it was written."""
    typed: dict[str, Any]
    start: int
    end: int


class Annotations:
    """What a chart's notes state. Only the rule reads it: no tool, table or task holds it."""

    def __init__(self, facts: Mapping[str, NoteFact], read: Callable[[], pa.RecordBatch | None]) -> None:
        self.facts, self._read = BUILT_IN | dict(facts), read
        self._of = functools.cache(self._spans_of)

    def _spans_of(self, fact: str) -> list[dict[str, Any]]:
        import pyarrow.compute as pc

        table = self._table
        rows: list[dict[str, Any]] = [] if table is None else table.filter(pc.equal(table["fact"], fact)).to_pylist()
        return rows

    @functools.cached_property
    def _table(self) -> pa.RecordBatch | None:
        return self._read()

    def check(self, fact: str, values: tuple[str, ...]) -> None:
        """Refuse a fact that is not declared, or a value that it cannot have."""
        if fact not in self.facts:
            raise SetupError(f"{unknown('fact', fact, self.facts)} Declare it under [facts] in scenario.toml.")
        for value in values:
            try:
                self.facts[fact].read(value)
            except ValueError as error:
                raise SetupError(f"{value!r} is not a value of the fact {fact}: {error}.") from None

    def find(self, note_id: str, fact: str) -> Iterator[Annotation]:
        for span in self._of(fact):
            if span["note_id"] == note_id:
                yield Annotation(span["value"], self.facts[fact].read(span["value"]), span["start"], span["end"])


def as_table(spans: Mapping[str, list[Span]]) -> pa.RecordBatch:
    """Return the spans of a chart's notes as the table that `Annotations` reads."""
    import pyarrow as pa

    rows = [(note_id, *span) for note_id, own in spans.items() for span in own]
    kinds = {"note_id": pa.string(), "fact": pa.string(), "value": pa.string(), "start": pa.int32(), "end": pa.int32()}
    return pa.record_batch(list(zip(*rows, strict=True)) or [()] * len(kinds), schema=pa.schema(kinds))
