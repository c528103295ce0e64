"""The same tables as spreadsheets and converters save them."""

from datetime import datetime

import duckdb
import pytest

from pytest_clinicare.ehr.importing.importer import import_folders
from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.store import Store

TIMES = [datetime(2150, 1, 2, 0, 5), datetime(2150, 7, 23, 14, 5)]


def labs(spelling="%Y-%m-%d %H:%M:%S", times=TIMES):
    return [
        {"subject_id": n + 1, "charttime": time.strftime(spelling), "value": "007", "valuenum": 6.8, "comments": "a; b"}
        for n, time in enumerate(times)
    ]


def test_a_spreadsheets_file(source):
    path = source.write("labevents", labs())
    digest = source.digest()
    header, first, second = source.write("labevents", labs(), delimiter=";").read_text().splitlines()
    empty = ";" * header.count(";")
    lines = ["sep=;", f'"Labs,\r\n2150"{empty}', "", empty, header.upper(), empty, first, "", second, empty, "", ""]
    path.unlink()
    path.with_name("LabEvents.CSV").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert source.digest() == digest
    path.with_name("LabEvents.CSV").write_bytes("\r\n".join(lines).replace("6.8", "6,8").encode("utf-8-sig"))
    source.out.unlink()
    assert "line 8: valuenum must be a number with a decimal point" in source.refusal("6,8")


@pytest.mark.parametrize(
    "spellings",
    [
        ["%m/%d/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%Y/%m/%d %H:%M", "%b %d, %Y %I:%M %p"],
        ["%d.%m.%Y %H:%M", "%d/%m/%Y %H:%M:%S", "%d-%b-%Y %H:%M", "%d %B %Y %H:%M", "%Y-%m-%dT%H:%M:%S.000Z"],
    ],
)
def test_other_spellings_of_dates(source, spellings):
    source.write("labevents", labs() * len(spellings))
    digest = source.digest()
    source.write("labevents", [row for spelling in spellings for row in labs(spelling)])
    assert source.digest() == digest


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (labs("%d/%m/%Y %H:%M", TIMES[:1]), "charttime is ambiguous"),
        (labs("%d/%m/%Y %H:%M") + labs("%m/%d/%Y %H:%M"), "charttime is ambiguous"),
        (labs("%d-%b-%y %H:%M"), "charttime must be a time with a four-digit year"),
        (labs("%Y-%m-%d %H:%M:%S+02:00"), "charttime must be a time with a four-digit year and no zone"),
    ],
)
def test_a_date_is_never_guessed(source, rows, message):
    path = source.write("labevents", rows)
    assert f"{path}, line 2: {message}" in source.refusal(rows[0]["charttime"])


@pytest.mark.parametrize(
    ("table", "column", "code"),
    [
        ("prescriptions", "ndc", "338004904"),
        ("prescriptions", "ndc", "6.33E+10"),
        ("diagnoses_icd", "icd_code", "9181"),
    ],
)
def test_a_code_that_was_treated_as_a_number(source, table, column, code):
    source.write("d_icd_diagnoses", [{"icd_code": "09181", "icd_version": 9}])
    version = {"icd_version": 9} if column == "icd_code" else {}
    path = source.write(table, [{"subject_id": 1, column: "0"}, {"subject_id": 1, column: code, **version}])
    assert f"{path}, line 3: {column} has lost a leading zero" in source.refusal(code)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{row}", "has no header"),
        ("{row}{header}", "data above its header"),
        ('"Title\n{header}{row}', "quotes above the header"),
    ],
)
def test_a_header_out_of_place(source, text, message):
    path = source.write("omr", [])
    path.write_text(text.format(header=path.read_text(), row="1,2150-01-01,1,PLANTED,70\n"))
    assert message in source.refusal("PLANTED")


def convert(source, name, target, options="", columns="* EXCLUDE ref"):
    """Replaces a table's CSV with Parquet made from the store."""
    (source.folder / TABLES[name].module / f"{TABLES[name].file}.csv").unlink(missing_ok=True)
    with duckdb.connect(source.out, read_only=True) as connection:
        connection.execute(
            f"COPY (SELECT {columns} FROM {name}) TO '{source.folder / target}' (FORMAT parquet {options})"
        )


def test_parquet_gives_the_same_refs_and_digest(source):
    source.write("labevents", labs())
    source.write("discharge_notes", [{"subject_id": 1, "text": 'two\r\n"lines" \u00b5'}])
    source.write("ed_triage", [{"subject_id": 1, "temperature": 98.6}])
    digest = source.digest()
    convert(source, "patients", "hosp/patients.parquet")
    convert(source, "discharge_notes", "discharge_notes.parquet")
    convert(
        source, "ed_triage", "triage", ", PER_THREAD_OUTPUT", "* EXCLUDE ref REPLACE (subject_id::DOUBLE AS subject_id)"
    )
    convert(
        source,
        "labevents",
        "labevents",
        ", PARTITION_BY subject_id",
        "* EXCLUDE ref REPLACE (valuenum::FLOAT AS valuenum)",
    )
    assert source.digest() == digest


def test_parquet_with_guessed_types(source):
    source.write("drgcodes", [{"subject_id": 1, "drg_code": "064"}])
    source.write("omr", [{"subject_id": 1, "result_value": "70"}])
    source.write("emar_detail", [{"subject_id": 1, "complete_dose_not_given": "Yes"}])
    digest = source.digest()
    convert(source, "emar_detail", "emar_detail.parquet", columns="* REPLACE (true AS complete_dose_not_given)")
    convert(source, "omr", "omr.parquet", columns="* REPLACE (result_value::DOUBLE AS result_value)")
    said = []
    import_folders([source.folder], source.out, say=said.append)
    assert "text in MIMIC, but not here: result_value (DOUBLE)" in said[1]
    with Store(source.out) as store:
        assert store.digest == digest
    convert(source, "drgcodes", "drgcodes.parquet", columns="* REPLACE (drg_code::INTEGER AS drg_code)")
    source.out.unlink()
    assert "drgcodes.parquet, row 1: drg_code has lost a leading zero" in source.refusal()
    (source.folder / "omr.parquet").write_bytes((source.folder / "omr.parquet").read_bytes()[:-9])
    assert "omr.parquet is damaged or cut short" in source.refusal()


def test_a_table_that_a_spreadsheet_cut_off(source):
    source.write("caregiver", []).write_text("caregiver_id\n" + "1\n" * 1_048_575)
    assert "where a spreadsheet cuts a file off" in source.refusal()


def test_labs_that_are_numbered_differently(source):
    source.write("d_labitems", [{"itemid": 53154, "label": "Lipase"}, {"itemid": 53174, "label": "Lactate"}])
    assert "itemid 53154 is not lactate" in source.refusal()
