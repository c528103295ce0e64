"""Makes up a record of an absent event, a witness, to test whether the agent's search would have found it."""

from __future__ import annotations

import functools
import hashlib
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from ..._errors import SetupError
from ..._text import plain
from ...ehr.chart import Chart
from ...ehr.concepts import modality
from ...ehr.schema import NOTE_TABLES, REF_DIGITS, TABLES, Row
from ...ehr.times import admission_span, stamp
from .events import Search
from .form import words
from .gold import Excerpt, Witness

# A search that stops a little short of the window's edge is not what this is looking for.
_MARGIN, _LONGEST_MARGIN = 0.05, timedelta(hours=1)
FIRST_SECTION = "History of Present Illness"
_OTHER_SECTIONS = ((FIRST_SECTION, "near its start"), ("Past Medical History", "under Past Medical History"))
# The vasopressors, propofol and heparin always have a rate.
_INFUSIONS = (221906, 221289, 221749, 222315, 221662, 222168, 225152)
_BLOOD_PRODUCTS = (225168, 220970, 225170, 225171)
_GIVEN_LATE = "Delayed Administered"
_UNUSED_ID = 19_999_999
_DEFAULTS: dict[str, Row] = {
    "admissions": {"admission_type": "EW EMER.", "admission_location": "EMERGENCY ROOM", "hospital_expire_flag": 0},
    "emar": {"medication": "Acetaminophen", "event_txt": "Administered"},
    "inputevents": {"amount": 10.0, "statusdescription": "FinishedRunning"},
    "procedureevents": {"statusdescription": "FinishedRunning"},
    "poe": {"transaction_type": "New", "order_status": "Inactive"},
    "prescriptions": {"drug_type": "MAIN"},
    "icustays": {"first_careunit": "Medical Intensive Care Unit (MICU)", "los": 0.04},
    "discharge_notes": {"note_type": "DS", "text": "Brief Hospital Course:"},
    "radiology_notes": {"note_type": "RR"},
}
_INPATIENT_ONLY = ("diagnoses_icd", "procedures_icd", "emar", "prescriptions", "poe", "icustays", "discharge_notes")
_MAY_LACK_AN_ADMISSION = ("labevents", "microbiologyevents", "radiology_notes")
_KEYS = (
    *("orderid", "linkorderid", "specimen_id", "micro_specimen_id", "labevent_id", "microevent_id"),
    *("emar_seq", "poe_seq", "pharmacy_id", "note_seq"),
)
_PARTS = {
    "admissions": ("hadm_id", ("diagnoses_icd", "drgcodes", "services", "transfers")),
    "edstays": ("stay_id", ("ed_triage", "ed_diagnosis")),
}
# A rule may search for part of a drug's name, and an agent for all of it.
_FULL_NAMES = {
    "degludec": "Insulin Degludec",
    "detemir": "Insulin Detemir",
    "nph": "Insulin NPH",
    "piperacillin": "Piperacillin-Tazobactam",
    "prothrombin": "Prothrombin Complex Concentrate",
    "sulbactam": "Ampicillin-Sulbactam",
    "zirconium": "Sodium Zirconium Cyclosilicate",
}
_LATER = ("storetime", "endtime", "stoptime", "outtime", "dischtime")


def witnesses(chart: Chart, search: Search) -> Iterator[Witness]:
    if search.note:
        if "text" not in search.example:
            raise SetupError("A finding that a note lacks something needs `examples=[...]` in its search.")
        sentence = Excerpt(ref=search.note, text=search.example["text"])
        yield Witness(
            about=f'"{sentence.text}" in a note', table=search.table, sentence=sentence, section=search.section
        )
        return
    is_only_a_change = bool(search.near_miss and not search.example)
    is_of_columns = search.near_miss and search.near_miss[1].keys() <= TABLES[search.table].columns.keys()
    if search.near_miss and (is_only_a_change or (is_of_columns and not search.rare)):
        ref, changes = search.near_miss
        about = f"{', '.join(f'{name} = {value!r}' for name, value in changes.items())} in {ref}"
        yield Witness(about=about, table=search.table, rows={search.table: [{"ref": ref}]}, changes=plain(changes))
    if is_only_a_change or (search.near_miss and search.start and search.start == search.end):
        return
    term, places = None, list(_places(chart, search))
    if search.rare:
        if (resolved := _rare(chart, search)) is None:
            return
        (search, term), places = resolved, places[-1:]
    elif search.table in _MAY_LACK_AN_ADMISSION and places:
        # Where the window has results with no hadm_id, a search by hadm_id alone could have missed one.
        unlinked = (row["charttime"] for row in chart.where(search.table, "hadm_id", [None]) if row["charttime"])
        loose = (time for time in map(datetime.fromisoformat, unlinked) if places[0][0] <= time <= places[-1][0])
        places += [(time, {"hadm_id": None}) for time in itertools.islice(loose, 1)]
    if search.table == "radiology_notes" and search.example.keys() == {"exam"}:
        yield from _renamed_report(chart, search)
    is_a_usual_dose = search.example.get("event_txt") == "Administered" and not search.rare
    is_ever_late = is_a_usual_dose and bool(chart.where("emar", "event_txt", [_GIVEN_LATE]))
    for number, (time, place) in enumerate(places):
        own = search.with_example({"event_txt": _GIVEN_LATE}) if is_ever_late and number else search
        rows = _rows(chart, own, time, place)
        about = _about(chart, search, rows[search.table][0], time)
        route, dose, tested = search.example.get("route"), search.example.get("dose_given"), search.tested
        yield Witness(about=about, table=search.table, rows=rows, route=route, dose=dose, term=term, tested=tested)


def _renamed_report(chart: Chart, search: Search) -> Iterator[Witness]:
    """Yield a test that the agent knew what study a report is. A list of reports would show a new one without that."""
    exam, details = search.example["exam"], chart.where("radiology_detail", "field_name", ["exam_name"])
    alike = {row["note_id"] for row in details if modality(row["field_value"]) == modality(exam)}
    reports = (row for row in chart.rows(search.table) if row["note_type"] != "AR")
    others = (row for row in reports if row["note_id"] not in alike and search.covers(row))
    for row in itertools.islice(others, 1 if search.hadm_id or (search.start and search.end) else 0):
        rows = {search.table: [{"ref": row["ref"]}]}
        yield Witness(
            about=f"that {row['note_id']} was a {exam}", table=search.table, rows=rows, changes={"exam": exam}
        )


def _rare(chart: Chart, search: Search) -> tuple[Search, str | None] | None:
    """Return a rare search, and the term that the policy must name for it to count. Return None if it cannot count."""
    example = search.example
    if "medication" in example:
        return search, example["medication"]
    if "icd_code" in example:
        known = chart.where("d_icd_diagnoses", "icd_version", [example["icd_version"]])
        codes = sorted(row["icd_code"] for row in known if row["icd_code"].startswith(example["icd_code"]))
        return (search.with_example({"icd_code": codes[0]}), example["icd_code"]) if codes else None
    if chart.where(search.table, "itemid", [example["itemid"]]):
        return search, None
    item = chart.items("d_items").get(example["itemid"]) if search.table == "inputevents" else None
    return (search, item["label"].partition(" (")[0]) if item and item["label"] else None


def named_by(policy: Sequence[str], witnesses: Iterable[Witness]) -> list[Witness]:
    """Return the witnesses that count under a policy: the usual ones, and the rare ones that it names."""
    text = _policy_words(tuple(policy))

    def is_named(witness: Witness) -> bool:
        itemid = witness.rows[witness.table][0].get("itemid")
        return any(f" {words(str(name))} " in text for name in (witness.term, itemid) if name)

    return [witness for witness in witnesses if witness.term is None or is_named(witness)]


@functools.lru_cache(maxsize=32)
def _policy_words(lines: tuple[str, ...]) -> str:
    """Return a policy's words, with its codes written as the chart writes them: with no dot."""
    return " {} ".format(words(re.sub(r"(?<=\d)\.(?=\d)", "", " ".join(lines))))


def in_every_section(witnesses: Iterable[Witness], read_whole: Callable[[str], bool]) -> Iterator[Witness]:
    """Yield the witnesses, but none in a note that was read whole. A sentence is tried in several sections."""
    for witness in witnesses:
        if witness.sentence and read_whole(witness.sentence.ref):
            continue
        yield witness
        if witness.sentence and not witness.section:
            for section, place in _OTHER_SECTIONS[: 1 + (witness.table == "discharge_notes")]:
                yield witness.model_copy(update={"section": section, "about": f"{witness.about}, {place}"})


def joined_rows(chart: Chart, witness: Witness) -> dict[str, list[Row]]:
    """Return the rows that a real record would have in other tables, so that an inner join keeps the witness."""
    row = witness.rows[witness.table][0]
    if witness.table in _PARTS:
        key, tables = _PARTS[witness.table]
        first = {table: [part for part in chart.rows(table) if part.get("seq_num", 1) == 1][:1] for table in tables}
        return {
            table: [_table_row(chart, table, part | {key: row[key]}) for part in parts]
            for table, parts in first.items()
        }
    if witness.table not in ("emar", "prescriptions"):
        return {}
    name, time = row.get("medication") or row["drug"], row.get("charttime") or row["starttime"]
    order = row | {"drug": name, "medication": name, "route": witness.route or "PO", "drug_type": "MAIN"}
    order |= {
        "starttime": time,
        "stoptime": time,
        "ordertime": time,
        "order_type": "Medications",
        "poe_seq": _UNUSED_ID,
    }
    rows = {table: [order] for table in ("poe", "prescriptions", "pharmacy") if table != witness.table}
    if witness.table == "emar":
        dose = witness.dose or "10"
        product = {"parent_field_ordinal": "1.1", "dose_given": dose, "product_description": name}
        rows["emar_detail"] = [order | {"dose_due": dose}, order | product]
    return {table: [_table_row(chart, table, columns) for columns in added] for table, added in rows.items()}


def _places(chart: Chart, search: Search) -> Iterator[tuple[datetime, Row]]:
    """Yield a time and an encounter near each end of the search's window, where the table could have a row."""
    table = TABLES[search.table]
    admissions = [(*_parsed(admission_span(row)), row) for row in chart.rows("admissions")]
    spans = [span for span in admissions if search.hadm_id in (None, span[2]["hadm_id"])]
    if table.module == "ed" and "stay_id" in search.example:
        spans = _stays(chart.where("edstays", "stay_id", [search.example["stay_id"]]))
    if not spans:
        return
    start, end = search.start or spans[0][0], search.end or spans[-1][1]
    if table.module == "icu" and table.name != "icustays":
        spans = _stays(chart.rows("icustays"))
    elif table.name not in _INPATIENT_ONLY:
        spans = [(start, end, {})]
    windows = [(max(start, first), min(end, last), row) for first, last, row in spans if first <= end and start <= last]
    windows = [window for window in windows if window[0] <= window[1]]
    if not windows:
        return
    (first, first_end, first_row), (last_start, last, last_row) = windows[0], windows[-1]
    margin = (first_end - first) * _MARGIN
    # However long the stay, a test or a scan could have been done in the ED.
    margin = min(margin, _LONGEST_MARGIN) if table.name in _MAY_LACK_AN_ADMISSION and not search.start else margin
    ends = [(first + margin, first_row), (last - (last - last_start) * _MARGIN, last_row)]
    for time, encounter in ends[-1:] if table.time is None or table.name == "discharge_notes" else ends:
        during = (row["hadm_id"] for begins, finishes, row in admissions if begins <= time <= finishes)
        hadm_id = encounter.get("hadm_id") or next(during, None)
        yield time.replace(microsecond=0), {"hadm_id": hadm_id, "stay_id": encounter.get("stay_id", _UNUSED_ID)}


def _parsed(span: tuple[str, str]) -> tuple[datetime, datetime]:
    start, end = map(datetime.fromisoformat, span)
    return start, end


def _stays(rows: list[Row]) -> list[tuple[datetime, datetime, Row]]:
    return [(*_parsed((row["intime"], row["outtime"])), row) for row in rows if row["intime"] and row["outtime"]]


def _rows(chart: Chart, search: Search, time: datetime, place: Row) -> dict[str, list[Row]]:
    table, example = TABLES[search.table], dict(search.example)
    if "label" in example:
        items = chart.items("d_labitems").values()
        known = [item for item in items if item["label"] and example["label"].lower() in item["label"].lower()]
        example["itemid"] = min(known, key=lambda item: (len(item["label"]), item["fluid"] != "Blood"))["itemid"]
    if "medication" in example:
        example["medication"] = _FULL_NAMES.get(example["medication"].lower(), example["medication"])
    own_id = f"{chart.subject_id}-{_UNUSED_ID}"
    row: dict[str, Any] = dict.fromkeys(_LATER, stamp(time + timedelta(hours=1))) | place
    row |= dict.fromkeys(_KEYS, _UNUSED_ID)
    row |= {"emar_id": own_id, "poe_id": own_id, "note_id": own_id, "seq_num": 40, "chartdate": stamp(time)[:10]}
    if table.time and table.columns[table.time] == "TIMESTAMP":
        row[table.time] = stamp(time)
    if "valuenum" in table.columns:
        row |= _typical_result(chart, table.name, example)
    if table.name == "labevents":
        row["storetime"] = stamp(time + timedelta(hours=6))  # A window is one of draw times.
    if table.name == "inputevents" and not example.keys().isdisjoint({"endtime", "rate"}):
        example.setdefault("statusdescription", "ChangeDose/Rate")  # Most rows of an infusion end so.
    if table.name == "inputevents" and example.get("itemid") in _INFUSIONS:
        row["rate"] = 0.1
    if table.name == "inputevents" and example.get("itemid") in _BLOOD_PRODUCTS:
        example["ordercategoryname"] = "07-Blood Products"
    if table.name == "admissions":
        row |= {"hadm_id": _UNUSED_ID, "dischtime": stamp(time + timedelta(days=2))}
    row |= _DEFAULTS.get(table.name, {}) | example
    rows = {table.name: row}
    if table.name == "radiology_notes":
        exam = example.get("exam") or "CHEST (PORTABLE AP)"
        row["text"] = f"EXAMINATION:  {exam}\n\nIMPRESSION:\n\n{example.get('text', '')}"
        rows["radiology_detail"] = row | {"field_name": "exam_name", "field_value": exam, "field_ordinal": 1}
    copies = [dict.fromkeys(_KEYS, _UNUSED_ID - number) if number else {} for number in range(example.get("copies", 1))]
    for keys in copies[1::2] if "mixed_with" in example and not search.rare else ():
        keys["itemid"] = example["mixed_with"]
    return {name: [_table_row(chart, name, columns | keys) for keys in copies] for name, columns in rows.items()}


def _typical_result(chart: Chart, table: str, example: Row) -> Row:
    """Return a plausible value for a witness, since a sound search may leave out null or implausible results."""
    like = [row for row in chart.where(table, "itemid", [example["itemid"]]) if row["valuenum"] is not None]
    number = example.get("valuenum", like[-1]["valuenum"] if like else 5.0)
    return {"valuenum": number, "value": f"{number:g}", "valueuom": like[-1]["valueuom"] if like else None}


def _table_row(chart: Chart, table: str, columns: Row) -> Row:
    row = {name: plain(value) for name, value in columns.items() if name in TABLES[table].columns and value is not None}
    digest = hashlib.sha256(repr(row).encode()).hexdigest()[:REF_DIGITS]
    return {"ref": f"{table}:{digest}", **row, "subject_id": chart.subject_id}


def _about(chart: Chart, search: Search, row: Row, time: datetime) -> str:
    table = TABLES[search.table]
    if "itemid" in row:
        item = chart.items("d_labitems" if table.name == "labevents" else "d_items").get(row["itemid"], {})
        what = item.get("label") or f"item {row['itemid']}"
    else:
        named = (row[column] for column in reversed(table.what) if row.get(column))
        what = search.example.get("exam") or next(named, "a note" if table.name in NOTE_TABLES else "a row")
    what = f"{what} ({_GIVEN_LATE})" if row.get("event_txt") == _GIVEN_LATE else what
    return f"{what} in {table.name}" + (f" at {time:%Y-%m-%d %H:%M}" if table.time else "")
