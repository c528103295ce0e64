"""Defines `RowCollector`, which holds generated rows as tuples, and `AdmissionWriter`, which adds one admission's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from ..ehr.schema import Row
from .markup import Span
from .patient_draft import MedicationOrder, Passage, PatientDraft, StayDraft
from .patient_profile import PatientProfile
from .schedule import DAY, seconds

PROVIDERS = [f"P{number:02d}{letters}" for number in range(10, 95, 7) for letters in ("KQA", "WZT", "HN4")]
CAREGIVERS = list(range(10_211, 99_000, 2_843))

_PARENT_TABLES = {"emar_detail": "emar", "poe_detail": "poe", "ingredientevents": "inputevents"}
_ORDER_COLUMNS = (
    "poe_seq ordertime order_type order_subtype transaction_type order_provider_id order_status"
    " discontinue_of_poe_id discontinued_by_poe_id"
)
_KEYS_IN_A_BLOCK = 1_000_000


class Batch(NamedTuple):
    """Rows of one table, by column."""

    size: int
    columns: dict[str, tuple[Any, ...]]


@dataclass(frozen=True, eq=False)
class Note:
    """A note that has yet to be given its id."""

    table: str
    row: Row
    details: Mapping[str, str]
    spans: list[Span]
    passages: list[Passage] = field(default_factory=list)
    """What the scenario wrote in it."""
    parent: Note | None = None
    """The note that it is an addendum to."""


class RowCollector:
    """Generated rows, without subject_id. A time may be a datetime or, which is quicker, a count of seconds.

    The columns that number orders and doses hold any unique keys. `chart_tables` numbers them in time order, so that
    ids do not reveal which rows a scenario added.
    """

    def __init__(self, hadm_id: int | None = None, omitted: Collection[str] = ()) -> None:
        self._hadm_id, self._omitted = hadm_id, omitted
        self._rows: dict[tuple[str, str], list[tuple[Any, ...]]] = defaultdict(list)
        self.notes: list[Note] = []

    def rows(self, table: str, columns: str) -> list[tuple[Any, ...]]:
        """Return the list to which to add rows that have these columns, whose names are separated by spaces."""
        return self._rows[table, columns]

    def add(self, table: str, /, **columns: Any) -> None:
        self._rows[table, " ".join(columns)].append(tuple(columns.values()))

    def add_note(self, note: Note) -> Note:
        if note.table not in self._omitted:
            self.notes.append(note)
        return note

    def batches(self) -> dict[str, list[Batch]]:
        """Return the rows by table, less the tables that are omitted."""
        found = defaultdict(list)
        for (table, names), rows in self._rows.items():
            if rows and table not in self._omitted and _PARENT_TABLES.get(table) not in self._omitted:
                columns = dict(zip(names.split(), zip(*rows, strict=True), strict=True))
                found[table].append(Batch(len(rows), {"hadm_id": (self._hadm_id,) * len(rows)} | columns))
        return found


class Draw(NamedTuple):
    """The results of one blood draw, for the discharge summary."""

    time: datetime
    results: list[tuple[str, str | None, str | None]]
    """Each lab's key, its result as text, and its flag."""


class AdmissionWriter(RowCollector):
    """A writer of one admission's rows. It also keeps the values that the discharge summary reports."""

    def __init__(self, patient: PatientDraft, profile: PatientProfile, stay: StayDraft) -> None:
        super().__init__(stay.hadm_id, stay.omitted)
        self.patient, self.profile, self.stay, self.catalog = patient, profile, stay, patient.catalog
        self.ids = patient.ids.series(stay.rng, stay.id_block)
        self.came_by_ambulance = stay.rng.chance("ambulance", 0.5)
        self.first_vitals: dict[str, float | None] = {}
        self.last_vitals: dict[str, float | None] = {}
        self.draws: list[Draw] = []
        self.medications: list[MedicationOrder] = []
        self.treatment: list[str] = []
        """The drugs given for the presenting problem."""
        self.replaced: list[str] = []
        """The home drugs that another drug of the same class replaces during the admission."""
        self.side_drugs: dict[str, list[str]] = {}
        """The drugs given for each side problem."""
        self._last_key = stay.id_block * _KEYS_IN_A_BLOCK
        self._team = stay.rng.randint("team", 0, len(PROVIDERS))
        self._is_ed_unattached = stay.rng.chance("ed unattached", 0.8)
        self._orders = self.rows("poe", _ORDER_COLUMNS)

    def new_keys(self, count: int = 1) -> int:
        """Return the first of some new keys, for orders or doses."""
        self._last_key += count
        return self._last_key - count

    def provider(self, time: int) -> str:
        return PROVIDERS[(self._team + time // DAY // 2 * 7) % len(PROVIDERS)]

    def hadm_id_at(self, time: datetime) -> int | None:
        """Return the hadm_id for an event at that time. In most admissions, ED events have none, as in MIMIC."""
        return None if time < self.stay.start and self._is_ed_unattached else self.stay.hadm_id

    def order(
        self,
        time: datetime | int,
        kind: str,
        subtype: str | None,
        details: Mapping[str, str] | None = None,
        *,
        ended: datetime | int | None = None,
        ending: str = "D/C",
    ) -> int:
        """Add a row to poe, with its poe_detail rows, and return its key. At `ended`, a second order ends it."""
        key, placed = self.new_keys(2), _with_seconds(time)
        ender = key + 1 if ended else None
        self._orders.append((key, placed, kind, subtype, "New", self.provider(placed), "Inactive", None, ender))
        if ended:
            placed = _with_seconds(ended)
            self._orders.append((ender, placed, kind, subtype, ending, self.provider(placed), "Inactive", key, None))
        for name, value in details.items() if details else ():
            self.rows("poe_detail", "poe_seq field_name field_value").append((key, name, value))
        return key


def _with_seconds(time: datetime | int) -> int:
    """Return a time within the same minute, since MIMIC times orders to the second."""
    count = time if isinstance(time, int) else seconds(time)
    return count - count % 60 + count // 60 * 37 % 60
