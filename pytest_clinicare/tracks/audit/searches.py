"""Defines the searches with which a scenario's rule reads a chart, through the same tools as any agent."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Protocol

from ..._errors import SetupError, unknown
from ...ehr import concepts, notes
from ...ehr.notes import NoteText
from ...ehr.schema import Row, table_of
from ...ehr.times import admission_span, stamp
from ...ehr.tools.misread_arguments import Suspect
from ...sandbox.limits import RESULT_ROWS
from .annotations import Annotations
from .events import Event, Events, Search

NoteKind = Literal["discharge", "radiology"]
_MOST_NOTES_TESTED = 4
_EXAMS = {"CT": "CT CHEST W/CONTRAST", "MRI": "MR HEAD W/O CONTRAST", "CXR": "CHEST (PORTABLE AP)", "US": "RENAL U.S."}


class Caller(Protocol):
    def call(self, name: str, /, **args: Any) -> dict[str, Any]: ...


class CannotLabel(Exception):
    """Raised when the rule cannot decide a case from this store. The message says why, and names no patient."""


def _number(value: Any) -> float | None:
    try:
        return round(float(value), 4)
    except (TypeError, ValueError):
        return None


def _event(row: Row, time: str, name: str = "", value: str = "", end: str = "") -> Event:
    """Return a tool's row as an event. The other arguments name the columns of its fields."""
    began, ended, number = row.get(time) or row.get("chartdate"), row.get(end), row.get(value)
    return Event(
        row["ref"],
        datetime.fromisoformat(began) if began else datetime.min,
        (row.get(name) or "").strip(),
        None if number is None else _number(number),
        datetime.fromisoformat(ended) if ended else datetime.max,
        row=row,
    )


def _other_items(table: str, itemids: Sequence[int], scope: dict[str, Any]) -> list[Search]:
    return [Search(table, {"itemid": itemid}, rare=True, **scope) for itemid in itemids[1:]]


class Searches:
    """The searches of one chart.

    With no `start` or `end`, a search covers the case's admission from ED arrival, or else the whole chart.
    """

    def __init__(self, sandbox: Caller, params: Mapping[str, str], annotations: Annotations | None) -> None:
        self.params = params
        self._annotations = annotations
        self._wanted_text = False
        self._sandbox = sandbox
        self._hadm_id = int(params["hadm_id"]) if "hadm_id" in params else None
        self._results: dict[str, list[Row]] = {}
        self._texts: dict[str, NoteText] = {}

    def call(self, tool: str, /, **args: Any) -> list[Row]:
        """Call any tool and return its rows, for what no other search covers."""
        args = {name: stamp(v) if isinstance(v, datetime) else v for name, v in args.items() if v is not None}
        key = repr((tool, args))
        if key not in self._results:
            try:
                result = self._sandbox.call(tool, **args)
            except Suspect:
                # A rule means the names that it gives, and many charts lack them.
                result = self._sandbox.call(tool, **args, literal=True)
            if result["truncated"]:
                raise CannotLabel(f"{tool} has more rows than one call returns")
            self._results[key] = result["rows"]
        return self._results[key]

    def lacks(self, table: str) -> bool:
        """Return whether the store lacks a table for every patient, as the open demo lacks notes."""
        return not self.call("describe_tables", table=table)[0]["loaded"]

    def _found(self, events: Iterable[Event], *searches: Search) -> Events:
        items = tuple(sorted(events, key=operator.attrgetter("time")))
        unavailable = frozenset() if items else frozenset(filter(self.lacks, sorted({s.table for s in searches})))
        return Events(items, searches, unavailable=unavailable)

    def _scope(self, start: datetime | None, end: datetime | None) -> dict[str, Any]:
        return {"start": start, "end": end, "hadm_id": None if start or end else self._hadm_id}

    def _timeline(self, tool: str, scope: dict[str, Any], **args: Any) -> list[Row]:
        window = {"start_time": scope["start"], "end_time": scope["end"], "hadm_id": scope["hadm_id"]}
        return self.call(tool, **args, **window, limit=RESULT_ROWS)

    def patient(self) -> Event:
        """Return the row of get_patient_demographics."""
        return _event(self.call("get_patient_demographics")[0], "")

    def admissions(self) -> Events:
        """Return all the patient's admissions. `time` is admittime, `end` dischtime and `name` admission_type."""
        rows = self.call("list_admissions")
        return self._found(
            (_event(r, "admittime", "admission_type", end="dischtime") for r in rows), Search("admissions")
        )

    @functools.cached_property
    def admission(self) -> Event:
        """Return the admission that the case is about."""
        for admission in self.admissions():
            if admission["hadm_id"] == self._hadm_id:
                return admission
        raise CannotLabel("the patient has no such admission")

    def arrival(self, admission: Event | None = None) -> datetime:
        """Return when an admission began, at ED registration if there was one. The default is the case's own."""
        return datetime.fromisoformat(admission_span((admission or self.admission).row)[0])

    def icu_stays(self) -> Events:
        """Return the ICU stays of the case's admission."""
        rows = self.call("list_icu_stays", hadm_id=self._hadm_id)
        stays = (_event(row, "intime", "first_careunit", end="outtime") for row in rows)
        return self._found(stays, Search("icustays", hadm_id=self._hadm_id))

    def transfers(self) -> Events:
        """Return where the patient was in the case's admission, the ED too. `name` is the care unit."""
        [details] = self.call("get_admission_details", hadm_id=self.admission["hadm_id"])
        stays = (_event(row, "intime", "careunit", end="outtime") for row in details["transfers"] if row["careunit"])
        return self._found(stays, Search("transfers", hadm_id=self._hadm_id))

    def unit_at(self, time: datetime) -> Events:
        """Return the row of `transfers` that covers a time."""
        covering = (stay for stay in self.transfers() if stay.time <= time < stay.end)
        return self._found(covering, Search("transfers", start=time, end=time))

    def in_clinic(self, results: Events) -> Events:
        """Return the results that were drawn outside every admission and ED visit."""
        spans = [(self.arrival(each), each.end) for each in self.admissions()]
        spans += [(visit.time, visit.end) for visit in self.ed_visits()]
        return results.where(lambda result: not any(start <= result.time <= end for start, end in spans))

    def ed_visits(self) -> Events:
        """Return all the patient's ED visits."""
        visits = (_event(row, "intime", "disposition", end="outtime") for row in self.call("list_ed_visits"))
        return self._found(visits, Search("edstays", hadm_id=self._hadm_id))

    def ed_records(self, stay_id: int, part: Literal["triage", "vitals", "dispensed", "home_medications"]) -> Events:
        """Return one kind of record of an ED visit. Triage takes the visit's own time."""
        if part == "home_medications":
            table, rows = "medrecon", self.call("get_medication_reconciliation", stay_id=stay_id)
        else:
            [visit] = self.call("get_ed_visit_details", stay_id=stay_id)
            table, rows = {
                "triage": ("ed_triage", [visit["triage"] | {"charttime": visit["intime"]}] if visit["triage"] else []),
                "vitals": ("ed_vitalsign", visit["vital_trend"]),
                "dispensed": ("ed_pyxis", visit["medications_dispensed"]),
            }[part]
        return self._found((_event(row, "charttime", "name") for row in rows), Search(table, {"stay_id": stay_id}))

    def labs(
        self, name: str, start: datetime | None = None, end: datetime | None = None, *, void: bool = False
    ) -> Events:
        """Return lab results by draw time: those that stand, or those that a comment makes `void`.

        `name` is a common blood test, or part of a d_labitems label.
        """
        scope, known = self._scope(start, end), concepts.analyte(name)
        rows = self._timeline("get_lab_timeline", scope, lab_name=name)
        example = {"itemid": known.itemids[0]} if known else {"label": name}
        results = (
            _event(row, "charttime", "lab_name", "valuenum")
            for row in rows
            if concepts.is_void(row["comments"]) == void
        )
        others = _other_items("labevents", known.itemids if known else (), scope)
        return self._found(results, Search("labevents", example, **scope), *others)

    def flowsheet(
        self, item: str | Sequence[int], start: datetime | None = None, end: datetime | None = None
    ) -> Events:
        """Return entries of the ICU flowsheet.

        `item` is a vital sign (hr, sbp, dbp, map, rr, spo2, temperature, gcs), or itemids with the usual one first.
        """
        itemids = concepts.vital(item) if isinstance(item, str) else item
        if not itemids:
            raise SetupError(unknown("vital sign", item, concepts.VITALS))
        scope = self._scope(start, end)
        rows = self._timeline("get_chart_timeline", scope, itemid=list(itemids))
        entries = (_event(row, "charttime", "label", "valuenum") for row in rows)
        return self._found(
            entries,
            Search("chartevents", {"itemid": itemids[0]}, **scope),
            *_other_items("chartevents", itemids, scope),
        )

    def inputs(self, itemids: Sequence[int], start: datetime | None = None, end: datetime | None = None) -> Events:
        """Return rows of inputevents by start time: all, or with the usual itemid first. `value` is the amount."""
        scope = self._scope(start, end)
        rows = self._timeline("get_icu_administrations", scope, itemid=list(itemids))
        given = (_event(row, "starttime", "label", "amount", "endtime") for row in rows)
        usual = Search("inputevents", {"itemid": itemids[0]} if itemids else {}, **scope)
        return self._found(given, usual, *_other_items("inputevents", itemids, scope))

    def doses(
        self,
        names: Sequence[str],
        start: datetime | None = None,
        end: datetime | None = None,
        *,
        also: Sequence[str] = (),
        itemids: Sequence[int] = (),
        routes: Sequence[str] = (),
        given: bool = True,
    ) -> Events:
        """Return doses in emar (by part of the name) and inputevents (by itemid), or withheld ones if not `given`.

        A claim of absence must have searched for each of `names` and the first itemid. It must have searched for the
        others only if the policy names them, or for an item, if the chart has rows of it.
        With `routes`, an emar dose that names another route is left out.
        """
        scope = self._scope(start, end)
        rows = self._timeline("get_medication_administered", scope, drug_name=[*names, *also])
        charted = (
            _event(row, "charttime", "medication", "dose_given")
            for row in rows
            if concepts.was_given(row["event_txt"]) == given
            and (not routes or not row["route"] or row["route"].upper() in routes)
        )
        status = {"event_txt": "Administered" if given else "Not Given", "route": next(iter(routes), None)}
        others = [name for name in also if not any(name.lower() in usual.lower() for usual in names)]
        searches = (Search("emar", {"medication": n, **status}, rare=n in others, **scope) for n in [*names, *others])
        found = self._found(charted, *searches)
        return found + self.inputs(itemids, start, end) if itemids and given else found

    def emar(self) -> Events:
        """Return every event of the admission's medication record, given or not. Many in MIMIC have none."""
        scope = self._scope(None, None)
        rows = self._timeline("get_medication_administered", scope)
        return self._found((_event(r, "charttime", "medication", "dose_given") for r in rows), Search("emar", **scope))

    def prescriptions(self, names: Sequence[str], start: datetime | None = None, end: datetime | None = None) -> Events:
        """Return medication orders by start time: all of them if `names` is empty."""
        scope = self._scope(start, end)
        rows = self._timeline("get_medication_prescribed", scope, drug_name=list(names))
        orders = (_event(row, "starttime", "drug", "dose_val_rx", "stoptime") for row in rows)
        return self._found(orders, Search("prescriptions", {"drug": next(iter(names), "Aspirin")}, **scope))

    def orders(
        self, kind: str, subtype: str | None = None, start: datetime | None = None, end: datetime | None = None
    ) -> Events:
        """Return the new orders in poe that have exactly this order_type and order_subtype."""
        scope = self._scope(start, end)
        orders = (
            _event(row, "ordertime", "order_subtype")
            for row in self._timeline("list_orders", scope, order_type=subtype or kind)
            if row["order_type"] == kind
            and subtype in (None, row["order_subtype"])
            and row["transaction_type"] != "D/C"
        )
        return self._found(orders, Search("poe", {"order_type": kind, "order_subtype": subtype}, **scope))

    def cultures(
        self, specimen: str | None = None, start: datetime | None = None, end: datetime | None = None
    ) -> Events:
        """Return microbiology rows by collection time. `name` is the organism and `end` the time of the result."""
        scope = self._scope(start, end)
        rows = self._timeline("get_microbiology_results", scope, specimen_type=specimen)
        name = (specimen or "BLOOD CULTURE").upper()
        results = (_event(row, "charttime", "org_name", end="storetime") for row in rows)
        return self._found(results, Search("microbiologyevents", {"spec_type_desc": name, "test_name": name}, **scope))

    def imaging(
        self, modality: str | None = None, start: datetime | None = None, end: datetime | None = None
    ) -> Events:
        """Return the studies that have a report, by when they ran. `name` is the exam's name."""
        scope = self._scope(start, end)
        rows = self.call(
            "get_imaging_studies", modality=modality, start_time=start, end_time=end, hadm_id=scope["hadm_id"]
        )
        exam = _EXAMS.get(modality or "CXR", modality)
        return self._found(
            (_event(r, "starttime", "label") for r in rows), Search("radiology_notes", {"exam": exam}, **scope)
        )

    def icu_procedures(
        self, itemids: Sequence[int], start: datetime | None = None, end: datetime | None = None
    ) -> Events:
        """Return rows of procedureevents by start time. Give the usual itemid first."""
        scope, codes = self._scope(start, end), [str(itemid) for itemid in itemids]
        rows = self.call("get_procedures", keyword=codes, start_time=start, end_time=end, hadm_id=scope["hadm_id"])
        done = (_event(row, "chartdate", "label", end="endtime") for row in rows if row["source"] == "icu")
        return self._found(done, Search("procedureevents", {"itemid": itemids[0]}, **scope))

    def diagnoses(
        self, icd10: Sequence[str], icd9: Sequence[str], hadm_id: int | Literal["any"] | None = None
    ) -> Events:
        """Return the billed diagnoses that begin with these codes. The first of each list must be a whole code."""
        rows = [row for row in self.call("get_diagnosis_history") if row["source"] == "inpatient"]
        wanted = None if hadm_id == "any" else hadm_id or self._hadm_id
        billed = (
            _event(row, "admittime", "long_title")
            for row in rows
            if wanted in (None, row["encounter_id"])
            and row["icd_code"].strip().startswith(tuple(icd10 if row["icd_version"] == 10 else icd9))
        )
        version = next((row["icd_version"] for row in rows if wanted in (None, row["encounter_id"])), 10)
        examples = [{"icd_code": code, "icd_version": version} for code in (icd10 if version == 10 else icd9) or [""]]
        stay = wanted or self._hadm_id
        return self._found(
            billed, *(Search("diagnoses_icd", each, hadm_id=stay, rare=n > 0) for n, each in enumerate(examples))
        )

    def billed_procedures(self, hadm_id: int | None = None) -> Events:
        """Return the billed procedures of one admission, by day. `event["code"]` is the ICD code."""
        wanted = hadm_id or self._hadm_id
        rows = (row for row in self.call("get_procedures", hadm_id=wanted) if row["source"] == "icd")
        return self._found(
            (_event(row, "chartdate", "label") for row in rows), Search("procedures_icd", hadm_id=wanted)
        )

    def notes(self, kind: NoteKind = "discharge", hadm_id: int | Literal["any"] | None = None) -> Events:
        """Return the notes and addenda, without their text, of the case's admission, another one, or any."""
        wanted = None if hadm_id == "any" else hadm_id or self._hadm_id
        rows = self.call("list_notes", note_type=kind, hadm_id=wanted)
        return self._found((_event(r, "charttime", "note_id") for r in rows), Search(f"{kind}_notes", hadm_id=wanted))

    def noted(
        self,
        fact: str,
        *values: str,
        of: Events | None = None,
        section: str | None = None,
        examples: Sequence[str] = (),
    ) -> Events:
        """Return the sentences that state a fact, with one of these values if any are given.

        They are sought in `of`, which is notes or imaging studies, and in their addenda; by default, in the admission's
        discharge summary. `name` is the value as written. `event["value"]`, or a record's `event["field"]`, is typed.
        To claim that the notes lack the fact, an agent must have read them, or searched so as to find each of the
        `examples`. A real note is not read: the result is empty, and its `unavailable` names the table.
        """
        source = self._with_addenda(self.notes() if of is None else of)
        if (annotations := self._annotations) is None:
            return self._unread(source)
        annotations.check(fact, values)
        found: dict[Event, list[str]] = {}
        for note in source:
            text = self._text(note)
            for written, typed, start, end in annotations.find(_note_id(note), fact):
                for within, sentence, part in text.sentences_at(start, end) if written in values or not values else ():
                    number = _number(typed["value"]) if isinstance(typed.get("value"), float) else None
                    event = Event(note.ref, note.time, written or fact, number, text=sentence, section=within)
                    event.row = note.row | typed
                    if section in (None, within):
                        found.setdefault(event, []).append(part)
        for event, parts in found.items():
            # Where all of a sentence is marked, no words of it matter more than the others.
            is_whole = any(10 * len(part) >= 9 * len(event.text or "") for part in parts)
            event.matches = () if is_whole else (tuple(parts),)
        return self._in_notes(found, source, section, examples)

    def sentences(self, of: Events | None = None) -> Events:
        """Return every sentence of the notes that `noted` would read, for a rule that looks for key words."""
        source = self._with_addenda(self.notes() if of is None else of)
        if self._annotations is None:
            return self._unread(source)
        found = (
            Event(note.ref, note.time, note.name, note.value, note.end, text, section, note.row)
            for note in source
            for section, text in notes.sentences(self._text(note).text)
        )
        return self._in_notes(found, source, None, ())

    def _with_addenda(self, source: Events) -> Events:
        """Return the notes, and the addenda of any imaging studies among them, which have their studies' times."""
        times = {note.time for note in source if "linked_note_id" in note.row}
        reports = self.notes("radiology", "any") if times else ()
        addenda = tuple(note for note in reports if note["raw_note_type"] == "AR" and note.time in times)
        return source + Events(addenda) if addenda else source

    def _unread(self, source: Events) -> Events:
        unread = source.unavailable | {table_of(note.ref) for note in source}
        self._wanted_text |= bool(unread)
        return Events((), source.searches, unavailable=unread)

    def _text(self, note: Event) -> NoteText:
        if note.ref not in self._texts:
            [row] = self.call("get_note", note_id=_note_id(note))
            self._texts[note.ref] = NoteText(row["text"] or "")
        return self._texts[note.ref]

    def _in_notes(self, found: Iterable[Event], source: Events, section: str | None, examples: Sequence[str]) -> Events:
        """Return sentences with the searches that test their absence. Of many notes, a few are tested."""
        last = len(source) - 1
        tested = (
            sorted({round(last * n / (_MOST_NOTES_TESTED - 1)) for n in range(_MOST_NOTES_TESTED)}) if source else ()
        )
        searches = [
            Search(table_of(source[place].ref), example, note=source[place].ref, section=section)
            for place in tested
            for example in [{"text": text} for text in examples] or [{}]
            if not (section and source[place].row.get("raw_note_type") in ("AD", "AR"))
        ]
        # A search that happens to return this report may not have returned a second one like it.
        for report in [note for note in source if "linked_note_id" in note.row][:1]:
            like = Search("radiology_notes", {"exam": report.name}, report.time, report.time)
            searches += [like.with_example({"text": text}) for text in examples] or [like]
        return Events(tuple(found), tuple(searches) or source.searches, unavailable=source.unavailable)


def _note_id(note: Event) -> str:
    return str(note.row.get("note_id") or note["linked_note_id"])
