"""Line ends, blank lines and padding, which must not change what is imported."""

import gzip
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_clinicare import SetupError
from pytest_clinicare.ehr.importing.csv_file import CsvFile
from pytest_clinicare.ehr.importing.csv_source import CsvSource
from pytest_clinicare.ehr.importing.table_source import ReadAgain
from pytest_clinicare.ehr.schema import TABLES

NOTE = ' One, two\nthree\r\n   \n\r1, "a", b\n'
HEADER = list(TABLES["discharge_notes"].columns)
ROWS = [
    ["1-DS-1", "1", "2", "DS", "1", "2150-01-02 03:04:05", "", NOTE],
    ["1-DS-2", "1", "", " 5mL", "2", "2150-07-23 14:05:00", "2150-07-23 15:00:00", ""],
    ["1-DS-3", "1", "2", "", "3", "", "", '  5" tall '],
]


def quoted(cell):
    return '"{}"'.format(cell.replace('"', '""'))


def line(cells, comma=",", always=False):
    return comma.join(quoted(cell) if (always and cell) or re.search('[,"\r\n]', cell) else cell for cell in cells)


def text(ends=("\n",), comma=",", header=None, always=False):
    lines = [line(HEADER, header or comma, always), *(line(row, comma, always) for row in ROWS)]
    return "".join(each + ends[number % len(ends)] for number, each in enumerate(lines))


FORMS = {
    "LF then CRLF": text(("\n", "\r\n")),
    "CRLF then LF and CR": text(("\r\n", "\n", "\r")),
    "CR doubled": text(("\r\r\n",)),
    "lines of spaces": "  \n" + text(("\n   \n", "\n\t\n")),
    "a last line of spaces": text() + "  ",
    "a row of spaces": text() + " , , , , , , , \n",
    "a space after each comma": text(comma=", "),
    "two spaces": text(comma=",  "),
    "spaces in the rows alone": text(comma=", ", header=","),
    "spaces in the header alone": text(header=", "),
    "spaces and quotes": text(comma=", ", always=True),
    "spaces in one row": text().replace(line(ROWS[1]), line(ROWS[1], ", ")),
    "no space before a quote or a line end": text(comma=", ").replace(' "  5', '"  5').replace(", \n", ",\n"),
    "the header again": text().replace("1-DS-2", f"\ufeff{line(HEADER)}\n1-DS-2"),
    "UTC": re.sub(r"(:\d\d:\d\d)", r"\1 UTC", text()),
}


def read(folder, content):
    """The typed rows with their refs, as the importer gets them."""
    (path := folder / "discharge.csv").write_bytes(content.encode())
    source = CsvSource(path, TABLES["discharge_notes"], [path])
    while True:
        with suppress(ReadAgain):
            return [row for batch in source.batches() for row in batch.to_pylist()]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read(tmp_path_factory.mktemp("clean"), text())


@pytest.mark.parametrize("form", FORMS)
def test_the_rows_are_the_clean_files(tmp_path, clean, form):
    assert read(tmp_path, FORMS[form]) == clean
    assert [(row["note_type"] or "", row["text"] or "") for row in clean] == [(row[3], row[-1]) for row in ROWS]


def test_a_clean_file_is_not_read_row_by_row(tmp_path, clean, monkeypatch):
    monkeypatch.delattr(CsvFile, "rows")
    assert read(tmp_path, text(("\r\n",))) == clean


@pytest.mark.parametrize("untidy", ["provider_id\nP1\n  \nP2\n", "provider_id\nP1\nprovider_id\nP2\n"])
def test_a_table_of_one_column(source, untidy):
    path = source.write("provider", [{"provider_id": "P1"}, {"provider_id": "P2"}])
    digest = source.digest()
    path.write_text(untidy)
    assert source.digest() == digest


def test_a_late_line_end_and_dates_with_the_day_first(source):
    rows = [{"subject_id": 1, "seq_num": n, "chartdate": "2150-01-13"} for n in range(40_000)]
    path = source.write("omr", rows)
    digest = source.digest()
    untidy = path.read_bytes().replace(b"2150-01-13", b"13/01/2150")[:-1] + b"\r\n"
    path.unlink()
    path.with_suffix(".csv.gz").write_bytes(gzip.compress(untidy))
    assert source.digest() == digest


def test_a_bad_cell_of_an_untidy_file_is_found_by_line(source):
    path = source.write("discharge_notes", [])
    path.write_bytes(text(("\n", "\r\n"), ", ").replace("2150-07-23 15:00:00", "soon").encode())
    assert f"{path}, line 8: storetime must be a time" in source.refusal("soon")


@settings(max_examples=200)
@given(
    cells=st.lists(st.text(' ,"\r\nab', max_size=4), min_size=3, max_size=3),
    comma=st.sampled_from([",", ", ", ",  "]),
    end=st.sampled_from(["\n", "\r\n", "\r", ""]),
)
def test_any_text_comes_back_the_same(tmp_path_factory, cells, comma, end):
    row = ["1", "2", *cells]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(f"a,b,c,d,e\n{line(row, comma)}{end}".encode())
    assert list(CsvFile(path, "abcde").rows()) == [(2, row)]


@pytest.mark.parametrize(
    "time",
    [
        "2150-07-23 14:05:00 UTC",
        "2150-07-23 14:05:00.000000 UTC",
        "2150-07-23T14:05 utc",
        "Jul 23, 2150 2:05 PM GMT",
        "2150-07-23 14:05:00 +0000",
    ],
)
def test_a_time_in_utc(tmp_path, clean, time):
    assert read(tmp_path, text().replace("2150-07-23 14:05:00", line([time]))) == clean


def test_a_date_in_utc(source):
    source.write("omr", [{"subject_id": 1, "chartdate": "2150-07-23 00:00:00 UTC"}])
    assert source.rows("omr")[0]["chartdate"] == "2150-07-23"


@pytest.mark.parametrize("zone", [" EST", " UTC+2", "+02:00 UTC"])
def test_another_zone_is_refused(tmp_path, zone):
    with pytest.raises(SetupError, match="line 2: charttime must be a time"):
        read(tmp_path, text().replace("03:04:05", f"03:04:05{zone}"))
