"""Tables in parts, and files that look like a table but would not be read."""

import gzip
import zipfile

import duckdb
import pytest

from pytest_clinicare.ehr.importing.discovery import find_sources

ROWS = [{"subject_id": 1, "seq_num": n, "result_name": "BMI"} for n in range(4)]


def write(source, name, rows):
    """Writes rows of omr under another name."""
    usual, path = source.write("omr", rows), source.folder / name
    data = usual.read_bytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    if name.endswith(".parquet"):
        with duckdb.connect() as connection:
            connection.read_csv(str(usual).replace("[", "[[]"), all_varchar=True).write_parquet(str(path))
    else:
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    usual.unlink()
    return path


def said(source, *others):
    lines = []
    find_sources([source.folder, *others], lines.append)
    return "\n".join(lines)


@pytest.mark.parametrize(
    "name",
    [
        "omr-{:012}.csv",
        "hosp_omr{:012}.csv.gz",
        "OMR_part{}.tsv",
        "omr-{:05}-of-00003.csv",
        "omr/{:012}.csv",
        "omr.csv/part-{:05}-4f2a-c000.csv",
        "omr-{:012}.parquet",
        "omr/omr-{}.snappy.parquet",
    ],
)
def test_parts_give_the_whole_table(source, name):
    for number, rows in enumerate([ROWS[:3], [], ROWS[3:]]):
        write(source, name.format(number), rows)
    assert "omr: 3 parts in" in said(source)
    assert sorted((row["seq_num"], row["result_name"]) for row in source.rows("omr")) == [(n, "BMI") for n in range(4)]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["omr-000000000000.csv", "omr-000000000002.csv"], "omr-* lacks part 1"),
        (["omr-000000000001.csv"], "lacks part 0"),
        (["omr/000.parquet", "omr/002.parquet"], "lacks part 1"),
        (["omr-00000-of-00002.csv"], "has 1 of its 2 parts"),
        (["omr-0.csv", "omr-0.csv.gz"], "has part 0 twice"),
        (["omr_part2.csv", "omr_part3.csv"], "lacks part 1"),
        (["omr-000000000000", "omr-000000000001"], "Add .csv to each part"),
        (["omr-0.csv", "omr.csv"], "omr-0.csv looks like a further part"),
        (["omr.csv", "omr_2151.csv"], "omr_2151.csv looks like a further part"),
        (["omr.csv", "omr-000000000001.avro"], "looks like a further part"),
        (["omr-0.csv", "omr-1 (1).csv"], "omr-1 (1).csv looks like a further part"),
        (["omr-0.csv", "omr-1.parquet"], "looks like a further part"),
        (["omr/000.csv", "omr/001.csv.crdownload"], "looks like a further part"),
        (["a/omr-0.csv", "b/omr-1.csv"], "Two files hold the table omr"),
    ],
)
def test_parts_that_do_not_make_one_table(source, names, message):
    for name, row in zip(names, ROWS, strict=False):
        write(source, name, [row])
    assert message in source.refusal()


@pytest.mark.parametrize("whole", ["omr.csv", "omr.parquet"])
@pytest.mark.parametrize("other", ["omr_1.csv", "omr_2.csv", "omr.tsv", "scratch/omr_1.csv", "omr-000.parquet"])
def test_the_exact_name_wins(source, whole, other):
    write(source, whole, ROWS)
    write(source, other, ROWS[:1])
    assert f"The table omr comes from {source.folder / whole}." in said(source)
    assert len(source.rows("omr")) == 4


@pytest.mark.parametrize("name", ["services.tsv", "patients_1.csv", "services_01.csv", "services/0.csv"])
def test_a_look_alike_with_other_columns_is_skipped(source, name):
    write(source, name, []).write_text("subject_id,n\n1,3\n")
    assert "Its columns are not those of" in said(source)
    assert len(source.rows("patients")) == 1


def test_a_single_part_is_reported(source):
    write(source, "omr_part1.csv", ROWS)
    assert "omr: only 1 part" in said(source)


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), ("1,,7,BMI,\n", "has no header, which each part needs")])
def test_a_part_without_a_header(source, text, cause):
    write(source, "omr-0.csv", ROWS)
    write(source, "omr-1.csv", []).write_text(text)
    assert f"omr-1.csv {cause}" in source.refusal()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_parts_that_overlap(source, suffix):
    write(source, f"omr-0.{suffix}", ROWS[:3])
    write(source, f"omr-1.{suffix}", ROWS[2:])
    assert f"omr-1.{suffix} have rows in common" in source.refusal()
    write(source, f"omr-1.{suffix}", ROWS[3:] * 2)
    assert len(source.rows("omr")) == 5


def test_parts_of_a_dictionary_that_overlap(source):
    for number, ids in enumerate(["A\nB", "B\nC"]):
        (source.folder / f"provider-{number}.csv").write_text(f"provider_id\n{ids}\n")
    assert "have rows in common" in source.refusal()


def test_a_second_download_is_no_part(source):
    for name in ("omr-1.csv", "omr-2.csv"):
        write(source, name, ROWS)
    assert "omr-2.csv is a copy of" in source.refusal()


def test_a_bad_part_is_named_and_a_changed_one_is_read_again(source):
    write(source, "omr-0.csv", ROWS[:1])
    path = write(source, "omr-1.csv", [{"subject_id": "one"}])
    assert f"{path}, line 2: subject_id" in source.refusal()
    write(source, "omr-1.csv", ROWS[1:2])
    source.write("services", [{"subject_id": "one"}])
    source.refusal()
    write(source, "omr-1.csv", ROWS[1:])
    source.write("services", [])
    assert len(source.rows("omr")) == 4


@pytest.mark.parametrize(
    "name",
    [
        "omr_202401021530.csv",
        "omr (1).csv",
        "omr-000000000000",
        "omr.txt",
        "omr.csv.bz2",
        "omr.xlsx",
        "omr.csv.gz.crdownload",
        "omr-000000000000.avro",
        "bq-results.csv",
        "weights.parquet",
    ],
)
def test_a_file_that_looks_like_a_table_is_refused_or_reported(source, name):
    path = write(source, name, ROWS)
    assert f"{path} looks like the table omr, but would not be read" in source.refusal()
    source.write("omr", ROWS)
    assert said(source) == f"Not read: {path}, though it looks like the table omr."


def test_an_archive_and_a_broken_link(source):
    with zipfile.ZipFile(path := source.folder / "mimic-iv-note-2.2.zip", "w") as archive:
        archive.writestr("note/radiology.csv.gz", "")
    assert f"{path} looks like the table radiology_notes" in source.refusal()
    path.unlink()
    (source.folder / "omr.csv.gz").symlink_to("nowhere")
    assert "It is a link to nothing" in source.refusal()


def test_other_files_do_not_stop_an_import(source, tmp_path):
    for name in ("LICENSE.txt", "demo_subject_id.csv", "omr.sql", "omr.md", "discharge_rates.csv"):
        (source.folder / name).write_text("subject_id\n1\n")
    (source.folder / "loop").symlink_to(source.folder)
    write(source, "a/b/c/d/e/f/g/h/i/omr.csv", ROWS)
    write(source, "omr.parquet", ROWS[:1])
    (empty := tmp_path / "empty").mkdir()
    assert [
        line.replace(f"{source.folder}/", "") for line in said(source, empty, source.folder / "hosp").splitlines()
    ] == [
        f"Found no table in {empty}.",
        "Not read: omr.parquet. The table omr comes from a/b/c/d/e/f/g/h/i/omr.csv.",
        "Not read: discharge_rates.csv, though it looks like the table discharge_notes.",
    ]
    assert len(source.rows("omr")) == 4
