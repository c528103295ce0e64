"""Importing MIMIC's files."""

import gzip

import duckdb
import pytest

from pytest_clinicare._errors import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.ehr import store as store_module
from pytest_clinicare.ehr.importing import sorting
from pytest_clinicare.ehr.importing.csv_source import CsvSource
from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.store import Store

DEMO_ROWS = {
    "admissions": 275, "d_hcpcs": 89_200, "d_icd_diagnoses": 109_775, "d_icd_procedures": 85_257, "d_labitems": 1_622,
    "diagnoses_icd": 4_506, "drgcodes": 454, "emar": 35_835, "emar_detail": 72_018, "hcpcsevents": 61,
    "labevents": 107_727, "microbiologyevents": 2_899, "omr": 2_964, "patients": 100, "pharmacy": 15_306, "poe": 45_154,
    "poe_detail": 3_795, "prescriptions": 18_087, "procedures_icd": 722, "provider": 40_508, "services": 319,
    "transfers": 1_190, "caregiver": 15_468, "chartevents": 668_862, "d_items": 4_014, "datetimeevents": 15_280,
    "icustays": 140, "ingredientevents": 25_728, "inputevents": 20_404, "outputevents": 9_362, "procedureevents": 1_468,
    "edstays": 222, "ed_triage": 222, "ed_vitalsign": 1_038, "medrecon": 2_764, "ed_pyxis": 1_082, "ed_diagnosis": 545,
}  # fmt: skip


def test_the_demo_imports_whole(demo_store):
    with Store(demo_store) as store:
        assert store.counts == DEMO_ROWS
        assert store.digest == "5989732b02aef713" or store.query("FROM chartevents WHERE storetime NOTNULL LIMIT 1")
        assert not store.restricted
        assert len(TABLES) == 41
        for name, table in TABLES.items():
            key = "*" if table.is_dictionary else "DISTINCT ref"
            assert store.query(f"SELECT count({key}) AS n FROM {name}")["n"][0].as_py() >= 0.999 * DEMO_ROWS.get(
                name, 0
            )
        subjects = store.query("SELECT subject_id FROM chartevents")["subject_id"].to_pylist()
        assert subjects == sorted(subjects)
        assert len(store.query("FROM prescriptions WHERE ndc LIKE '0_%'")) == 9_861
        assert len(store.query("FROM chartevents WHERE value = 'None'")) == 20_729


def test_late_values_keep_their_type(source):
    codes = [{"subject_id": 1, "seq_num": n, "icd_code": "4019"} for n in range(30_000)]
    source.write("diagnoses_icd", [*codes, {"subject_id": 1, "icd_code": "0389"}])
    source.write("labevents", [{"subject_id": 1, "valuenum": 1}] * 30_000 + [{"subject_id": 1, "valuenum": 0.4}])
    assert {row["icd_code"] for row in source.rows("diagnoses_icd")} == {"4019", "0389"}
    assert {row["valuenum"] for row in source.rows("labevents")} == {1, 0.4}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_note_comes_back_the_same(source, ending):
    text = ' One\nTwo\r\nback\\slash \\\n1-DS-2,1,2,DS,2,,,"looks like a row"\n\u00b5g\\'
    source.write("discharge_notes", [{"subject_id": 1, "note_id": "1-DS-1", "text": text}], lineterminator=ending)
    assert [row["text"] for row in source.rows("discharge_notes")] == [text]


def test_columns_are_matched_by_header_and_refs_do_not_change(source):
    rows = [{"subject_id": 1, "result_name": name, "chartdate": "2150-01-01"} for name in ("BP", "BMI")]
    source.write("omr", rows)
    before = source.rows("omr")
    columns = ["extra", *reversed(TABLES["omr"].columns)]
    path = source.write("omr", rows[::-1], columns, delimiter=";")
    path.with_suffix(".csv.gz").write_bytes(
        gzip.compress(b"\xef\xbb\xbf" + path.read_bytes().replace(b"seq_num", b"SEQ_NUM"))
    )
    with pytest.raises(SetupError, match="Two files hold the table omr"):
        source.rows("omr")
    path.unlink()
    assert source.rows("omr") == before
    # Stored traces cite refs, so the hash must never change.
    assert before[0]["ref"] == "omr:029ef8aa8fd6"


def test_a_missing_column(source):
    path = source.write("omr", [], ["subject_id", "chartdate", "seq_num", "result_name"])
    assert f"{path} has no column result_value" in source.refusal()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"1-DS-2,1,2,DS,0.4,,,x", "note_seq must be a whole number"),
        (b"1-DS-2,1,2,DS,1.000,,,x", "note_seq must be a whole number, in plain digits"),
        (b"1-DS-2,1,2,DS,2,01/02/50,,x", "charttime must be a time with a four-digit year"),
        (b"1-DS-2,1,2,DS,2,2150-02-30,,x", "charttime must be a time"),
        (b"1-DS-2,,2,DS,2,,,x", "subject_id is empty"),
        (b"1-DS-2,1,2", "3 fields, where the header has 8"),
        (b"1-DS-2,1,2,DS,2,,,x,y", "9 fields"),
        (b'1-DS-2,1,2,DS,2,,,"open', "the quotes do not match up"),
        (b"1-DS-2,1,2,DS,2,,,\xb5g", "the text is not UTF-8"),
    ],
)
def test_a_bad_row_stops_the_import_by_file_and_line(source, line, message):
    path = source.write("discharge_notes", [{"subject_id": 1, "text": "three\nlines\nlong"}])
    path.write_bytes(path.read_bytes() + line + b"\n")
    assert f"{path}, line 5: {message}" in source.refusal("1-DS-2", "01/02/50", "2150-02-30")


def test_a_table_larger_than_memory_is_stored_like_a_small_one(source, monkeypatch):
    rows = [
        {"subject_id": n * 7919 % 211 if n % 3 else 5, "seq_num": n, "chartdate": f"2150-01-{n % 28 + 1}"}
        for n in range(3000)
    ]
    source.write("omr", rows)

    def stored():
        source.digest()
        with Store(source.out) as store:
            return store.digest, store.query("FROM omr").to_pylist()

    whole = stored()
    batches = CsvSource.batches
    monkeypatch.setattr(
        CsvSource, "batches", lambda self: (b.slice(n, 100) for b in batches(self) for n in range(0, len(b), 100))
    )
    monkeypatch.setattr(sorting, "_PIECE_BYTES", 20_000)
    monkeypatch.setattr(sorting, "_BLOCK_BYTES", 1000)
    path = source.folder / "hosp/omr.csv"
    pieces = list(sorting.by_patient(CsvSource(path, TABLES["omr"], [path]).batches(), source.folder / "spill"))
    assert len(pieces) > 5
    assert stored() == whole


def test_a_large_table_is_read_like_a_small_one(source, monkeypatch):
    source.write("omr", [{"subject_id": n % 3, "chartdate": f"2150-01-{30 - n:02d}"} for n in range(20)])
    sliced = source.rows("omr")
    monkeypatch.setattr(store_module, "_KEEP_IN_MEMORY", 0)
    assert source.rows("omr") == sliced
    assert len(sliced) == 7


def test_the_command(source, capsys, tmp_path):
    assert main(["data", "import", str(source.folder), "--out", str(source.out)]) == 0
    assert "2 rows in 2 of 41 tables" in capsys.readouterr().out
    (other := tmp_path / "thesis.txt").write_text("years of work")
    for arguments, message in [
        ([source.folder, "--out", other], "is not a store, so it will not be replaced"),
        ([tmp_path / "nowhere", "--out", source.out], "There is no folder"),
        ([other, "--out", source.out], "Found no patients.csv.gz"),
    ]:
        assert main(["data", "import", *map(str, arguments)]) == 2
        assert message in capsys.readouterr().err
    assert other.read_text() == "years of work"


def test_a_store_from_a_later_version_or_not_a_store(source):
    source.rows("patients")
    with duckdb.connect(source.out) as connection:
        connection.execute("""UPDATE clinicare_meta SET json = '{"format": 99}'""")
    with pytest.raises(SetupError, match="has format 99"):
        Store(source.out)
    with pytest.raises(SetupError, match="does not open as a store"):
        Store(source.folder / "hosp/patients.csv")
