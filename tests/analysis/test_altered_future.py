"""Tests that the leakage probe changes what came after a cutoff, and nothing else."""

import csv
import gzip
import os
from datetime import datetime

import pytest

from pytest_clinicare.tracks.analysis import altered_future
from pytest_clinicare.tracks.analysis.altered_future import overlaid, write_altered_tables
from pytest_clinicare.tracks.analysis.sources import SOURCES

BEFORE, AT, AFTER = "2150-03-14 07:00:00", "2150-03-14 07:15:02", "2150-03-14 07:15:03"
CUTOFFS = {1: datetime.fromisoformat(AT)}
RESULT = "subject_id,itemid,charttime,storetime,value,valuenum,valueuom,comments"


def write(package, key, *lines):
    path, text = package / SOURCES[key].path, "".join(f"{line}\n" for line in lines).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)


def read(package, key):
    path = package / SOURCES[key].path
    text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    return list(csv.DictReader(text.splitlines(keepends=True)))


@pytest.fixture
def changes(tmp_path):
    """A function that alters a table, and returns the cells that changed in each row."""

    def alter(key, *lines):
        write(tmp_path / "package", key, *lines)
        write_altered_tables(tmp_path / "package", CUTOFFS, tmp_path / "out", [key])
        pairs = zip(read(tmp_path / "package", key), read(tmp_path / "out", key), strict=True)
        return [{name: cell for name, cell in new.items() if cell != old[name]} for old, new in pairs]

    return alter


@pytest.mark.parametrize("key", ["labevents", "chartevents"])
def test_a_result_changes_only_if_it_was_charted_or_stored_after_the_cutoff(changes, key):
    times = [(BEFORE, AT), (AT, ""), (BEFORE, AFTER), (AFTER, BEFORE), (AFTER, "")]
    rows = [f'1,7,{charted},{stored},1.0,1,mg,"a, ""b""\nc"' for charted, stored in times]
    other = {"value": "3.0", "valuenum": "3"}
    assert changes(key, RESULT, *rows, f"2,7,{AFTER},{AFTER},3.0,3,mg,NA") == [{}, {}, other, other, other, {}]


def test_placeholders_stay_and_a_score_keeps_its_words(changes):
    cells = [
        "7,{},___,6.2",
        "7,{},4.0,4",
        "7,{},,",
        "7,{},999999,999999",
        "8,{},Obeys,6",
        "8,{},None,1",
        "9,{},0.4,0.4",
    ]
    assert changes("chartevents", RESULT, *(f"1,{cell.format(f'{AFTER},')},," for cell in cells)) == [
        {"valuenum": "4"},
        {"value": "6.2", "valuenum": "6.2"},
        {},
        {},
        {"value": "None", "valuenum": "1"},
        {"value": "Obeys", "valuenum": "6"},
        {"value": "0.5", "valuenum": "0.5"},
    ]


def test_values_move_far_within_their_own_items_range_in_every_block(changes, monkeypatch):
    monkeypatch.setattr(altered_future, "_BLOCK_BYTES", 20_000)
    old = [(item, low + step % 20) for step in range(600) for item, low in [(7, 81), (8, 10)]]
    new = changes("chartevents", RESULT, *(f"1,{item},{AFTER},,{value},{value},," for item, value in old))
    for (item, value), row in zip(old, new, strict=True):
        assert int(row["valuenum"]) in (range(81, 101) if item == 7 else range(10, 30))
        assert abs(int(row["valuenum"]) - value) >= 5


def test_inputs_outputs_and_clinic_measurements_change(changes):
    header = "subject_id,itemid,starttime,endtime,amount,amountuom,rate,rateuom"
    inputs = [f"1,7,{AT},{AFTER},10,mg,2.5,mg/h", f"1,7,{AFTER},{AFTER},40,mg,5,mg/h", f"1,7,{AFTER},{AFTER},8,g,,"]
    assert changes("inputevents", header, *inputs) == [{}, {"amount": "10", "rate": "2.5"}, {"amount": "10"}]
    outputs = [f"1,7,{AT},{AT},0,ml", f"1,7,{AT},{AFTER},300,ml"]
    header = "subject_id,itemid,charttime,storetime,value,valueuom"
    assert changes("outputevents", header, *outputs) == [{}, {"value": "0"}]
    visits = ["1,2150-03-14,BP,110/70", "1,2150-03-15,BP,150/95", "1,2150-03-15,Weight,160.0", "1,2150-03-15,eGFR,>60"]
    assert changes("omr", "subject_id,chartdate,result_name,result_value", *visits) == [
        {},
        {"result_value": "110/70"},
        {"result_value": "200.0"},
        {},
    ]


def test_an_ecg_keeps_its_order_and_its_placeholders_while_every_interval_moves(changes):
    names = ["rr_interval", "p_onset", "p_end", "qrs_onset", "qrs_end", "t_end", "p_axis", "qrs_axis", "t_axis"]
    whole, partial = "800,40,150,200,290,600,50,-170,40", "65535,29999,29999,200,340,,32767,10,-32768"
    rows = [f"1,{AT},{whole}", f"1,{AFTER},{whole}", f"1,{AFTER},{partial}"]
    early, late, unmeasured = changes("ecg_measurements", ",".join(["subject_id", "ecg_time", *names]), *rows)
    assert (early, list(late), list(unmeasured)) == ({}, names, ["qrs_onset", "qrs_end", "qrs_axis"])
    rr, *points, _, axis, _ = map(int, late.values())
    assert points == sorted(set(points))
    assert abs(points[3] - points[2] - 90) > 10
    assert abs((points[4] - points[2]) / rr**0.5 / (400 / 800**0.5) - 1) > 0.05
    assert -180 <= axis <= 180


@pytest.mark.parametrize("key", ["cxr_chexpert", "cxr_negbio"])
def test_labels_change_by_the_time_of_the_studys_first_image(changes, tmp_path, key):
    images = ["51,21500314,90000.0", "51,21500314,71502.875", "52,21500314,71503.0", "53,21500314,812.5"]
    write(tmp_path / "package", "cxr_metadata", "study_id,StudyDate,StudyTime", *images)
    rows = [f"1,{study},1.0,0.0,-1.0," for study in (51, 52, 53, 54)]
    assert changes(key, "subject_id,study_id,Edema,Fracture,Pneumonia,Atelectasis", *rows) == [
        {},
        {"Edema": "0.0", "Fracture": "1.0", "Pneumonia": "1.0"},
        {},
        {},
    ]


def test_ejection_fractions_stay_plausible_and_in_order(changes):
    late = [
        "2,lvef,40",
        "2,lvef_upper,45",
        "3,biplane_lvef,70.0",
        "3,lvef,30",
        "3,lvef_3d,",
        "3,lvedd,6.1",
        "3,rv,Mild",
    ]
    late += ["4,lvef,55-60%", "5,lvef,Normal"]
    rows = [f"1,{AT},1,lvef,55,", f"1,{AT},1,lvedd,4.4,", *(f"1,{AFTER},{cells}," for cells in late)]
    new = changes("echo_measurements", "subject_id,measurement_datetime,measurement_id,measurement,result,unit", *rows)
    assert [row.get("result") for row in new] == [
        None,
        None,
        "65",
        "70",
        "45.0",
        "10",
        None,
        "4.4",
        None,
        "30-35%",
        None,
    ]


def test_only_named_tables_that_exist_and_have_values_are_written(tmp_path):
    for key in ("labevents", "chartevents", "patients", "cxr_negbio"):
        write(tmp_path / "package", key, RESULT)
    write_altered_tables(tmp_path / "package", {}, tmp_path / "out", ["labevents", "omr", "patients", "cxr_negbio"])
    assert [path.name for path in (tmp_path / "out").rglob("*.*")] == ["labevents.csv.gz"]
    assert read(tmp_path / "out", "labevents") == []


@pytest.mark.parametrize("can_link", [True, False])
def test_an_overlay_has_the_altered_tables_and_leaves_the_package_alone(tmp_path, monkeypatch, can_link):
    def refuse(source, target):
        raise OSError("Invalid cross-device link")

    package, altered, scratch = (tmp_path / name for name in ("package", "altered", "scratch"))
    write(package, "patients", "subject_id", "1")
    write(package, "omr", "value", "old")
    write(altered, "omr", "value", "new")
    if not can_link:
        monkeypatch.setattr(os, "link", refuse)
    with overlaid(package, altered, scratch) as folder:
        assert (read(folder, "omr"), read(folder, "patients")) == ([{"value": "new"}], [{"subject_id": "1"}])
        assert (folder / SOURCES["patients"].path).samefile(package / SOURCES["patients"].path) == can_link
        assert not any(path.is_symlink() for path in folder.rglob("*"))
    assert (read(package, "omr"), read(altered, "omr")) == ([{"value": "old"}], [{"value": "new"}])
    assert list(scratch.iterdir()) == []
