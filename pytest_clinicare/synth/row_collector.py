"""Defines `RowCollector`, which holds a patient's rows, and `AdmissionWriter`, which adds one admission's.

Rows are numbered in time order, so that ids do not reveal which of them a scenario added.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from ..ehr.schema import Row
from .clinical_catalog import ClinicalCatalog
from .patient_draft import MedicationOrder, Passage, PatientDraft, StayDraft
from .patient_profile import PatientProfile

PROVIDERS = [f"P{number:02d}{letters}" for number in range(10, 95, 7) for letters in ("KQA", "WZT", "HN4")]
CAREGIVERS = list(range(10_211, 99_000, 2_843))

_PARENT_TABLES = {"emar_detail": "emar", "discharge_detail": "discharge_notes", "radiology_detail": "radiology_notes"}


class RowCollector:
    """One patient's rows by table, with the draft and profile that they are generated from."""

    def __init__(self, patient: PatientDraft, profile: PatientProfile) -> None:
        self.patient = patient
        self.profile = profile
        self.catalog: ClinicalCatalog = patient.catalog
        self.rows: dict[str, list[Row]] = defaultdict(list)
        self.passages: list[tuple[Row, Passage]] = []
        """The scenario's passages and the imaging impressions, each with the row of its note."""
        self._links: list[tuple[Row, Row, tuple[str, ...]]] = []

    def add(self, table: str, row: Row) -> Row:
        row["subject_id"] = self.patient.subject_id
        self.rows[table].append(row)
        return row

    def link(self, child: Row, parent: Row, *columns: str) -> None:
        """Copy these columns from the parent row to the child row when `assign_ids` runs."""
        self._links.append((child, parent, columns))

    def assign_ids(self) -> None:
        """Number the rows in time order, and then copy the ids to linked rows."""
        subject = self.patient.subject_id
        for number, row in self._in_order("poe", "ordertime"):
            row |= {"poe_seq": number, "poe_id": f"{subject}-{number}"}
        for number, row in self._in_order("emar", "charttime"):
            row |= {"emar_seq": number, "emar_id": f"{subject}-{number}"}
        for table, column in (("labevents", "labevent_id"), ("microbiologyevents", "microevent_id")):
            for number, row in self._in_order(table, "charttime"):
                row[column] = subject * 10_000 + number
        for table in ("discharge_notes", "radiology_notes"):
            for number, row in self._in_order(table, "charttime"):
                row |= {"note_seq": number, "note_id": f"{subject}-{row['note_type']}-{number}"}
        for child, parent, columns in self._links:
            child |= {column: parent.get(column) for column in columns}

    def _in_order(self, table: str, time: str) -> enumerate[Row]:
        return enumerate(sorted(self.rows[table], key=lambda row: row[time]), 1)


@dataclass
class AdmissionWriter:
    """A writer of one admission's rows. It also keeps the values that the discharge summary reports."""

    collector: RowCollector
    stay: StayDraft
    ed_visit: Row = field(default_factory=dict)
    first_vitals: dict[str, float | None] = field(default_factory=dict)
    last_vitals: dict[str, float | None] = field(default_factory=dict)
    draws: list[tuple[datetime, list[tuple[str, Row]]]] = field(default_factory=list)
    medications: list[MedicationOrder] = field(default_factory=list)
    treatment: list[str] = field(default_factory=list)
    """The drugs given for the presenting problem."""
    replaced: list[str] = field(default_factory=list)
    """The home drugs that another drug of the same class replaces during the admission."""

    def add(self, table: str, /, **columns: Any) -> Row:
        """Add a row, unless the admission omits its table, and return the row in either case."""
        if _PARENT_TABLES.get(table, table) in self.stay.omitted:
            return columns
        columns.setdefault("hadm_id", self.stay.hadm_id)
        return self.collector.add(table, columns)

    def provider(self, time: datetime) -> str:
        return self.stay.rng.choice(time.date(), PROVIDERS)

    def hadm_id_at(self, time: datetime) -> int | None:
        """Return the hadm_id for an event at that time. In most admissions, ED events have none, as in MIMIC."""
        return None if time < self.stay.start and self.stay.rng.chance("ed unattached", 0.8) else self.stay.hadm_id

    def order(self, time: datetime, kind: str, subtype: str | None, details: dict[str, str] | None = None) -> Row:
        """Add a row to poe, with its poe_detail rows, and return it."""
        order = self.add(
            "poe",
            ordertime=time + timedelta(seconds=self.stay.rng.randint(f"{kind} {time}", 0, 59)),
            order_type=kind,
            order_subtype=subtype,
            transaction_type="New",
            order_provider_id=self.provider(time),
            order_status="Inactive",
        )
        for name, value in (details or {}).items():
            if "poe" not in self.stay.omitted:
                self.collector.link(
                    self.add("poe_detail", field_name=name, field_value=value), order, "poe_id", "poe_seq"
                )
        return order
