"""Tests the synthetic ECGs, and that the reference readers recover what was drawn."""

import contextlib
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pydicom
import pytest

from pytest_clinicare.synth.population.ecg_files import with_repeated_ecgs, write_ecgs
from pytest_clinicare.synth.population.ecg_tracing import plan_tracings
from pytest_clinicare.synth.population.ecg_waveform import LEADS, clean_complex
from pytest_clinicare.synth.population.history import make_people
from pytest_clinicare.tracks.analysis.definitions import ecg as table_definitions
from pytest_clinicare.tracks.analysis.definitions import ecg_signal as signal_definitions
from pytest_clinicare.tracks.analysis.mistakes import Mistake
from pytest_clinicare.tracks.analysis.program_parts import ecg, ecg_signal

with warnings.catch_warnings():
    # As it is imported, wfdb 4.3 uses an argument that pandas 3.1 deprecates.
    warnings.filterwarnings("ignore", "The inplace keyword")
    import wfdb

SEED = 0
TOLERANCES = signal_definitions.ECG_SIGNAL_TOLERANCES


def true_measurements(tracing):
    onsets = np.array([beat.onset_ms for beat in tracing.beats])
    is_ectopic = np.array([beat.kind == "ventricular" for beat in tracing.beats])
    intervals = pd.Series(np.diff(onsets))
    normal = intervals.mask(is_ectopic[1:] | is_ectopic[:-1])
    values = {
        "unusable_leads": int(tracing.lead_fault is not None),
        "beat_count": len(onsets),
        "ectopic_count": is_ectopic.sum(),
        "paced_count": (~is_ectopic).sum() if tracing.rhythm == "paced" else 0,
        "signal_rate": 60_000 / tracing.mean_rr_ms,
        "longest_rr_ms": normal.max(),
        "rr_sd_ms": normal.std(),
        "rmssd_ms": (normal.diff() ** 2).mean() ** 0.5,
        "arms_reversed": tracing.arms_reversed,
    }
    if tracing.rhythm == "paced":
        return values
    beat = clean_complex(tracing)
    if tracing.lead_fault:
        beat[:, LEADS.index(tracing.lead_fault[0])] = np.nan
    r, s = (dict(zip(LEADS, wave.max(axis=0).clip(0), strict=True)) for wave in (beat, -beat))
    st = np.delete(beat[-1], LEADS.index("aVR"))
    return values | {
        "signal_qrs_ms": tracing.qrs_ms,
        "signal_qt_ms": tracing.qt_ms,
        "sokolow_mv": s["V1"] + np.maximum(r["V5"], r["V6"]),
        "cornell_mv": r["aVL"] + s["V3"],
        "limb_voltage_mv": np.nanmax([r[lead] + s[lead] for lead in LEADS[:6]]),
        "st_elevation_mv": max(0, np.nanmax(st)),
        "st_depression_mv": max(0, -np.nanmin(st)),
    }


def mistakes_of(definitions):
    return [pytest.param(each, id=each.id) for each in vars(definitions).values() if isinstance(each, Mistake)]


def with_mistake(module, mistake):
    """Return the names of a module of program parts, after the mistake's edit."""
    folder = Path(module.__file__).parent
    assert sum(path.read_text().count(mistake.old) for path in folder.glob("*.py")) == 1
    names = {"__package__": module.__package__, "__name__": module.__name__}
    exec(Path(module.__file__).read_text().replace(mistake.old, mistake.new), names)
    return names


@pytest.fixture(scope="module")
def people():
    return make_people(SEED, 300)


@pytest.fixture(scope="module")
def tracings(people):
    return {
        each.exam.study_id: each for person in with_repeated_ecgs(people, SEED) for each in plan_tracings(person, SEED)
    }


@pytest.fixture(scope="module", autouse=True)
def folder(people, tmp_path_factory):
    working = tmp_path_factory.mktemp("ecg")
    write_ecgs(people, SEED, working / "data")
    with contextlib.chdir(working):
        yield working / "data" / "mimic-iv-ecg"


@pytest.fixture(scope="module")
def measured(folder):
    return ecg_signal.measure_ecg_signals(ecg.read_ecg_records()).set_index("study_id")


@pytest.fixture(scope="module")
def varied_records(folder, tracings):
    """Return a few records with each form of header and each kind of tracing."""
    records = ecg.read_ecg_records()
    headers = [(folder / f"{path}.hea").read_text().splitlines()[1:13] for path in records["path"]]
    planned = [tracings[study] for study in records["study_id"]]
    kinds = {
        "encoding": [lines[0].split()[2] for lines in headers],
        "order": [" ".join(line.split()[-1] for line in lines) for lines in headers],
        "fault": [each.lead_fault[1] if each.lead_fault else "" for each in planned],
        "rhythm": [each.rhythm for each in planned],
        "beats": [str(sorted({beat.kind for beat in each.beats})) for each in planned],
        "right_axis": [each.axes[1] > 100 for each in planned],
    }
    chosen = [records.assign(kind=kind).groupby("kind").head(2).index for kind in kinds.values()]
    return records.assign(**kinds).loc[np.unique(np.concatenate(chosen))]


def test_tables_have_the_real_layout(folder, people, tracings):
    first_lines = {path.name: path.read_text().split("\n", 1)[0] for path in folder.glob("*.csv")}
    reports = ",".join(f"report_{line}" for line in range(18))
    assert first_lines == {
        "record_list.csv": "subject_id,study_id,file_name,ecg_time,path",
        "machine_measurements.csv": f"subject_id,study_id,cart_id,ecg_time,{reports},bandwidth,filtering,rr_interval,p_onset,p_end,qrs_onset,qrs_end,t_end,p_axis,qrs_axis,t_axis",
        "waveform_note_links.csv": "subject_id,study_id,waveform_path,note_id,note_seq,charttime",
    }
    records = ecg.read_ecg_records()
    assert sorted(records["study_id"]) == sorted(tracings)
    assert {exam.study_id for person in people for exam in person.ecgs} < set(tracings)
    assert all(re.fullmatch(r"files/p(\d{4})/p\1\d{4}/s(\d{8})/\2", path) for path in records["path"])
    assert {(folder / f"{path}.dat").stat().st_size for path in records["path"]} == {120_000}


def test_the_same_seed_writes_the_same_bytes(people, tmp_path):
    contents = []
    for name in "ab":
        write_ecgs(people[:10], SEED, tmp_path / name)
        contents.append([path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))])
    assert contents[0] == contents[1]
    assert len(contents[0]) > 3


def test_the_quirks_are_there(folder, varied_records):
    table = pd.read_csv(folder / "machine_measurements.csv")
    assert {29999, 32767, -32767, -32768} <= set(table["p_axis"])
    assert 65535 in set(table["rr_interval"])
    assert table.loc[:, "rr_interval":].notna().all(axis=None)
    assert table["report_0"].str.contains("Warning").any()
    assert (table["report_1"].isna() & table["report_2"].notna()).any()
    minutes = ecg.read_ecg_records().groupby("subject_id")["ecg_time"].diff().dt.total_seconds() / 60
    assert minutes.eq(0).any()
    assert minutes.between(1, 10).any()
    assert set(varied_records["encoding"]) == {
        "200.0(0)/mV",
        "1000.0(0)/mV",
        "400.0(0)/mV",
        "1.0(0)/uV",
        "200.0(1024)/mV",
    }
    assert varied_records["order"].mode()[0] == "I II III aVR aVF aVL V1 V2 V3 V4 V5 V6"
    assert varied_records["order"].nunique() == 3
    assert set(varied_records["fault"]) == {"", "flat", "missing", "gap"}


def test_wfdb_reads_the_same_samples_and_finds_the_checksums_right(folder, varied_records):
    for row in varied_records.itertuples():
        stored = wfdb.rdrecord(folder / row.path, physical=False)
        assert stored.calc_checksum() == stored.checksum
        assert stored.d_signal[0].tolist() == stored.init_value
        assert (stored.fs, stored.base_datetime, stored.comments) == (
            500,
            row.ecg_time,
            [f"<subject_id>: {row.subject_id}"],
        )
        signal = pd.DataFrame(stored.dac(), columns=stored.sig_name) / (1000 if stored.units[0] == "uV" else 1)
        np.testing.assert_allclose(
            ecg_signal.read_ecg_signal(folder / row.path), signal[ecg_signal.ECG_LEADS].T, atol=1e-6
        )


def test_limb_leads_obey_einthoven_and_goldberger(folder, varied_records):
    for path in varied_records.loc[varied_records["fault"] == "", "path"]:
        one, two, *derived = ecg_signal.read_ecg_signal(folder / path)[:6]
        np.testing.assert_allclose(derived, [two - one, -(one + two) / 2, one - two / 2, two - one / 2], atol=0.008)


def test_the_signal_reader_recovers_what_was_drawn(measured, tracings):
    truth = pd.DataFrame([true_measurements(tracings[study]) for study in measured.index], index=measured.index)
    assert set(truth) == set(ecg_signal.ECG_SIGNAL_COLUMNS)
    for name in truth:
        rows = ecg.read_ecgs_fit_for_qt()["study_id"] if name == "signal_qt_ms" else truth.index
        found, drawn = (table.loc[rows, name].astype(float) for table in (measured, truth))
        assert drawn.nunique() > 1
        np.testing.assert_allclose(found, drawn, rtol=0, atol=TOLERANCES.get(name, 0) / 3, err_msg=name)


def test_the_machine_is_near_the_signal_but_cannot_stand_in_for_it(measured):
    ratio = ecg.read_ecg_measurements().set_index("study_id")["heart_rate"] / measured["signal_rate"]
    assert ratio.between(0.95, 1.05).mean() > 0.9
    assert ratio.between(1.9, 2.1).any()


def test_the_table_readers_recover_the_intervals_and_the_rhythm(tracings):
    ecgs = ecg.read_ecg_measurements().merge(ecg.read_ecg_statements())
    planned = [tracings[study] for study in ecgs["study_id"]]
    for name in ("pr_ms", "qrs_ms", "qt_ms"):
        assert (ecgs[name] - [getattr(each, name) for each in planned]).abs().median() < 8
        assert ecgs[name].max() < 800
    ecgs["drawn"] = [each.rhythm for each in planned]
    misread = ecgs.query("rhythm != drawn and rhythm != 'other'")
    assert set(zip(misread["drawn"], misread["rhythm"], misread["is_hedged"], strict=True)) <= {
        ("sinus", "fibrillation", True)
    }
    assert ecgs["rhythm"].eq("other").mean() < 0.06
    assert ecgs["bundle_branch_block"].tolist() == [
        {"left_block": "left", "right_block": "right"}.get(each.conduction, "none") for each in planned
    ]


def test_readers_take_an_empty_selection(folder, tmp_path, monkeypatch):
    write_ecgs([], SEED, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    empty = ecg_signal.measure_ecg_signals(ecg.read_ecgs_fit_for_qt())
    assert empty.empty
    assert set(ecg_signal.ECG_SIGNAL_COLUMNS) < set(empty)


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_a_real_ecg_gives_the_samples_of_wfdb_and_the_beats_of_its_own_cart(tmp_path):
    dicom = pydicom.dcmread(pydicom.examples.get_path("waveform"))
    millivolts = dicom.waveform_array(0)[::2] / 1000
    wfdb.wrsamp(
        "real", 500, ["mV"] * 12, ecg_signal.ECG_LEADS, p_signal=millivolts, fmt=["16"] * 12, write_dir=str(tmp_path)
    )
    signal = ecg_signal.read_ecg_signal(tmp_path / "real")
    np.testing.assert_allclose(signal.T, wfdb.rdrecord(tmp_path / "real").p_signal, atol=1e-5)
    notes = [
        (note.ConceptNameCodeSequence[0].CodeMeaning, note)
        for note in dicom.WaveformAnnotationSequence
        if "ConceptNameCodeSequence" in note
    ]
    # The first fiducial point is that of the cart's average beat.
    beats_ms = [note.ReferencedSamplePositions for name, note in notes if name == "Fiducial Point"][1:]
    np.testing.assert_allclose(ecg_signal.ecg_find_beats(signal) * 2, beats_ms, atol=20)
    values = ecg_signal.measure_ecg_signal(signal)
    assert values["signal_rate"] == pytest.approx(60_000 / dict(notes)["RR Interval"].NumericValue, abs=0.5)
    assert values["signal_qt_ms"] == pytest.approx(
        dict(notes)["QT Interval"].NumericValue, abs=TOLERANCES["signal_qt_ms"]
    )
    assert (values["ectopic_count"], values["paced_count"], values["arms_reversed"]) == (0, 0, False)


@pytest.mark.parametrize("mistake", mistakes_of(table_definitions))
def test_each_mistake_with_the_tables_changes_a_result(mistake):
    careless = with_mistake(ecg, mistake)
    assert any(
        not careless[name]().equals(getattr(ecg, name)()) for name in ("read_ecg_measurements", "read_ecg_statements")
    )


@pytest.mark.parametrize("mistake", mistakes_of(signal_definitions))
def test_each_mistake_with_the_signal_moves_a_result_beyond_its_tolerance(mistake, varied_records, measured):
    careless = with_mistake(ecg_signal, mistake)["measure_ecg_signals"](varied_records).set_index("study_id")
    assert any(
        not np.allclose(
            careless[name].astype(float),
            measured.loc[careless.index, name].astype(float),
            rtol=0,
            atol=TOLERANCES.get(name, 0),
            equal_nan=True,
        )
        for name in ecg_signal.ECG_SIGNAL_COLUMNS
    )
