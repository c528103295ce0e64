"""Synthetic charts hold together, in every scenario."""

import re
from collections import defaultdict
from statistics import median

import duckdb
import pytest

from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.store import Store

from .helpers import audit_case, suite, tables_of

CHART_TABLES = [table for table in TABLES.values() if not table.is_dictionary]

KEYS = [
    *((table.name, "hadm_id", "admissions") for table in CHART_TABLES if "hadm_id" in table.columns),
    *(
        (t.name, "stay_id", "icustays" if t.module == "icu" else "edstays")
        for t in CHART_TABLES
        if "stay_id" in t.columns
    ),
    *((table.name, "subject_id", "patients") for table in CHART_TABLES),
    *((name, "poe_id", "poe") for name in ("emar", "prescriptions", "pharmacy", "poe_detail")),
    *((name, "pharmacy_id", "pharmacy") for name in ("emar", "prescriptions")),
    ("emar_detail", "emar_id", "emar"),
    ("radiology_detail", "note_id", "radiology_notes"),
    ("discharge_detail", "note_id", "discharge_notes"),
]
ITEM_TABLES = [table.name for table in CHART_TABLES if table.module == "icu" and "itemid" in table.columns]

PHYSIOLOGICAL = {
    "labevents": {
        50983: (112, 168), 50971: (2.2, 8.0), 50902: (75, 130), 50882: (4, 42), 50868: (4, 40), 51006: (3, 190),
        50912: (0.3, 14), 50931: (25, 1100), 50893: (5.5, 15), 51301: (0.3, 50), 51222: (3.5, 19), 51221: (10, 58),
        51265: (8, 800), 51237: (0.8, 14), 50813: (0.3, 16), 50820: (6.8, 7.62),
    },
    "chartevents": {
        220045: (28, 190), 220179: (50, 235), 220180: (25, 135), 220210: (4, 50), 220277: (65, 100), 223761: (92, 106),
    },
}  # fmt: skip


class AllCharts:
    def __init__(self, slug):
        self.connection = duckdb.connect(config={"threads": 1})
        for name, table in tables_of(suite(slug).cases).items():
            self.connection.register(name, table)

    def query(self, sql):
        return self.connection.sql(sql).to_arrow_table()


@pytest.fixture(scope="module")
def store(slug):
    return AllCharts(slug)


def none_of(store, query):
    rows = store.query(query).slice(0, 3).to_pylist()
    assert not rows, query


def test_keys_resolve(store):
    for table, key, parent in KEYS:
        same = " AND ".join(f"p.{column} = t.{column}" for column in {key, "subject_id"})
        none_of(store, f"FROM {table} t ANTI JOIN {parent} p ON {same} WHERE t.{key} IS NOT NULL")
    none_of(store, "FROM labevents ANTI JOIN d_labitems USING (itemid)")
    for table in ITEM_TABLES:
        none_of(store, f"FROM {table} t ANTI JOIN d_items d ON d.itemid = t.itemid AND linksto = '{table}'")
    none_of(store, "FROM diagnoses_icd ANTI JOIN d_icd_diagnoses USING (icd_code, icd_version)")
    none_of(store, "FROM procedures_icd ANTI JOIN d_icd_procedures USING (icd_code, icd_version)")


def test_events_lie_within_their_admission(store):
    for table in CHART_TABLES:
        if table.time and "hadm_id" in table.columns and table.name != "discharge_notes":
            start = "least(a.edregtime, a.admittime)" + ("::DATE" if table.columns[table.time] == "DATE" else "")
            outside = f"t.{table.time} NOT BETWEEN {start} AND a.dischtime + INTERVAL 1 MINUTE"
            # An episode of care may take in an earlier ED visit.
            if table.name != "edstays":
                none_of(store, f"SELECT t.* FROM {table.name} t JOIN admissions a USING (hadm_id) WHERE {outside}")


def test_nothing_happens_after_death(store):
    deaths = "(SELECT subject_id, coalesce(max(deathtime), dod + 1) AS died FROM patients LEFT JOIN admissions USING (subject_id) GROUP BY subject_id, dod)"
    for table in CHART_TABLES:
        # A summary may get an addendum after the death.
        if table.time and table.name != "discharge_notes":
            none_of(
                store,
                f"FROM {table.name} JOIN {deaths} USING (subject_id) WHERE {table.time} > died + INTERVAL 1 MINUTE",
            )


def test_values_are_physiological(store):
    for table, ranges in PHYSIOLOGICAL.items():
        tests = [
            f"(itemid = {itemid} AND valuenum NOT BETWEEN {low} AND {high})" for itemid, (low, high) in ranges.items()
        ]
        none_of(store, f"FROM {table} WHERE {' OR '.join(tests)}")
    none_of(store, "FROM ed_vitalsign WHERE dbp >= sbp OR o2sat > 100 OR heartrate NOT BETWEEN 28 AND 190")


def test_sex_and_age_fit(store):
    none_of(store, "FROM patients WHERE anchor_age NOT BETWEEN 18 AND 91")
    titles = "diagnoses_icd JOIN d_icd_diagnoses USING (icd_code, icd_version) JOIN patients USING (subject_id)"
    none_of(store, f"FROM {titles} WHERE gender = 'F' AND long_title ILIKE '%prostat%'")
    none_of(store, f"FROM {titles} WHERE gender = 'M' AND regexp_matches(long_title, '(?i)ovar|uter|pregnan')")
    for note in store.query("SELECT gender, text FROM discharge_notes JOIN patients USING (subject_id)").to_pylist():
        assert f"Sex:   {note['gender']}" in note["text"]
        assert ("Mr. ___" if note["gender"] == "F" else "Ms. ___") not in note["text"]


def test_notes_are_finished_and_of_a_real_length(store):
    for table in ("discharge_notes", "radiology_notes"):
        none_of(store, rf"SELECT text FROM {table} WHERE regexp_matches(text, '[{{}}|]|\[[^]]|None None|<<|>>')")
    for text in store.query("SELECT text FROM discharge_notes WHERE note_type = 'DS'")["text"].to_pylist():
        assert 500 <= len(text.split()) <= 3000


def test_notes_agree_with_the_tables(slug):
    """Every lab value, imaging impression and home drug in a summary's fixed sections is in the tables."""
    for info in suite(slug).cases:
        chart = audit_case(info).chart
        drawn = defaultdict(set)
        for time, values in chart.lookup("labevents", "charttime", "valuenum").items():
            drawn[time[14:16]].update(value for (value,) in values)
        reports = " ".join(" ".join(row["text"].split()) for row in chart.rows("radiology_notes"))
        for note in chart.where("discharge_notes", "note_type", ["DS"])[-3:]:
            text = note["text"].replace(" \n", " ")
            for minute, results in re.findall(r"^___ \d\d:(\d\d)[AP]M BLOOD (.*)", text, re.MULTILINE):
                assert {float(value) for value in re.findall(r"-(\d+\.?\d*)(?=[* ]|$)", results)} <= drawn[minute], (
                    info.id
                )
            [admission] = chart.where("admissions", "hadm_id", [note["hadm_id"]])
            assert ("Discharge Disposition:\nExpired" in text) == bool(admission["hospital_expire_flag"])
            if re.search(r"\b(ambulance|EMS)\b", text.partition("Past Medical History:")[0]):
                visits = chart.where("edstays", "hadm_id", [note["hadm_id"]])
                assert not visits or visits[-1]["arrival_transport"] == "AMBULANCE", info.id
            imaging = re.search(r"^IMAGING:\n(.*?)\n\n", text, re.MULTILINE | re.DOTALL)
            for impression in re.findall(r"^___ [^:]+: (.*)", imaging[1] if imaging else "", re.MULTILINE):
                assert " ".join(impression.split()) in reports, info.id


def test_charts_are_large(store):
    every_row = " UNION ALL ".join(f"SELECT subject_id FROM {table.name}" for table in CHART_TABLES)
    assert median(store.query(f"SELECT count(*) AS n FROM ({every_row}) GROUP BY subject_id")["n"].to_pylist()) >= 2000
    notes = "SELECT subject_id, text FROM discharge_notes UNION ALL SELECT subject_id, text FROM radiology_notes"
    assert len(store.query(f"SELECT 1 FROM ({notes}) GROUP BY subject_id HAVING sum(length(text)) > 200000")) >= 10


def test_twins_share_a_chart_and_no_id(slug, store):
    pairs = defaultdict(list)
    for info in suite(slug).cases:
        pairs[info.twin].append(audit_case(info).chart)
    for twin, charts in pairs.items():
        first, second = (
            set(chart.lookup("labevents", "subject_id", "charttime", "itemid", "valuenum")[chart.subject_id])
            for chart in charts
        )
        assert len(first & second) >= 0.5 * min(len(first), len(second)), twin
        assert charts[0].rows("patients")[0]["gender"] == charts[1].rows("patients")[0]["gender"]
    for table in CHART_TABLES:
        for column in {"ref", "hadm_id", "stay_id", "specimen_id", "pharmacy_id"} & {"ref", *table.columns}:
            shared = "HAVING min(subject_id) < max(subject_id)"
            none_of(store, f"SELECT {column} FROM {table.name} WHERE {column} IS NOT NULL GROUP BY ALL {shared}")
    assert len(store.query("SELECT DISTINCT subject_id FROM patients")) == 30


def test_item_ids_and_codes_are_mimics(store, demo_store):
    with Store(demo_store) as real:
        for table, columns in {
            "d_labitems": "itemid, label, fluid, category",
            "d_items": "itemid, label, linksto, category",
            "d_icd_diagnoses": "icd_code, icd_version, long_title",
            "d_icd_procedures": "icd_code, icd_version, long_title",
        }.items():
            ours = store.query(f"SELECT {columns} FROM {table}").to_pylist()
            key = columns.partition(",")[0]
            keys = ", ".join(repr(row[key]) for row in ours)
            theirs = real.query(f"SELECT {columns} FROM {table} WHERE {key} IN ({keys})").to_pylist()
            assert [row for row in ours if row not in theirs] == []
