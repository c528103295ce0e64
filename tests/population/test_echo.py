"""Checks the synthetic echocardiograms, and that the reference readers recover the truth behind them."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pydicom
import pytest
from scipy import ndimage
from scipy.spatial.distance import pdist

from pytest_clinicare.synth.population import echo_files
from pytest_clinicare.synth.population.history import make_people
from pytest_clinicare.synth.population.physiology import state_at
from pytest_clinicare.tracks.analysis.definitions import echo as definitions
from pytest_clinicare.tracks.analysis.mistakes import Mistake
from pytest_clinicare.tracks.analysis.program_parts import echo, echo_clips
from pytest_clinicare.tracks.analysis.program_parts.files import DATA, read_table

SEED = 0
FOLDER = DATA / "mimic-iv-echo"
TOLERANCES = pd.Series(definitions.CLIP_TOLERANCES)
# Each case is a study's type and its rows, as measurement, result and unit.
HANDWRITTEN = {
    1: ("tte", "lvef|40|%", "lvef_upper|45|%", "lvedd|52|mm", "av_pk_vel|410|cm/s", "mitral_regurg|None|"),
    2: ("tte", "lvef|>55|%", "biplane_lvef|0|%", "lvedd||cm", "lvedd|4.8|cm", "mitral_regurg|Mod-severe (3+)|"),
    3: ("tte", "lvef|30|%", "lvef_3d|33|%", "biplane_lvef|36|%", "tr_velocity|3.0|m/s", "mitral_regurg|Not well seen|"),
    4: ("tte", "lvef|50-55|%", "tr_velocity|3.0|m/s", "tr_mmhg|30|mmHg", "tr_mmhg|34|mmHg"),
    5: ("tte", "lvef|Normal|%", "lvef_upper|60|%"),
    6: ("tee", "lvef|20|%"),
    7: ("stress", "rest_lvef|50|%", "stress_lvef|65|%"),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root, people = tmp_path_factory.mktemp("echo"), make_people(SEED, 150)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(echo_files, "SHARE_OF_PATIENTS_WITH_CLIPS", 0.25)
        echo_files.write_echos(people, SEED, root / DATA)
        return root, echo_files.plan_echos(people, SEED)


@pytest.fixture
def studies(built, monkeypatch):
    monkeypatch.chdir(built[0])
    return built[1]


def write_handwritten(cases):
    rows = [
        (1, number, "2150-01-01 10:00:00", test_type, *row.split("|"))
        for number, (test_type, *entries) in cases.items()
        for row in entries
    ]
    columns = [name for name in echo_files.MEASUREMENT_COLUMNS.split() if name != "measurement_description"]
    FOLDER.mkdir(parents=True)
    pd.DataFrame(rows, columns=columns).to_csv(FOLDER / "structured-measurement.csv.gz", index=False)


def true_measures(studies, view):
    rows = {}
    for study in studies:
        if clips := [clip for clip in study.clips if (clip.view, clip.mode) == (view, "cine")]:
            clip = max(clips, key=lambda clip: clip.acquired)
            length, width = np.array([clip.ventricle.axes(0), clip.ventricle.axes(1)]).T
            length = width if view == "short_axis" else length
            area, volume = np.pi / 4 * length * width, np.pi / 6 * length * width**2
            change, ejected = 100 * (1 - area[1] / area[0]), 100 * (1 - volume[1] / volume[0])
            rows[study.study_id] = [
                *area,
                change,
                *length,
                *volume,
                ejected,
                np.diff(clip.beats.end_diastoles_ms).mean(),
            ]
    return pd.DataFrame(rows, index=echo_clips.ECHO_CLIP_MEASURES.split()).T.sort_index()


def test_the_files_have_the_real_layout_and_pydicom_decodes_them(studies):
    records, listed = pd.read_csv(FOLDER / "echo-record-list.csv"), pd.read_csv(FOLDER / "echo-study-list.csv")
    assert list(records) == ["subject_id", "study_id", "acquisition_datetime", "dicom_filepath"]
    assert records.dicom_filepath.str.fullmatch(r"files/p\d\d/p\d{8}/s(\d+)/\1_\d{4}\.dcm").all()
    assert set(records.groupby("study_id").size()) == {2, 3}
    assert set(records.study_id) == set(listed.study_id)
    assert listed.subject_id.duplicated().any()
    assert (listed.study_datetime != listed.measurement_datetime).all()
    datasets = [pydicom.dcmread(FOLDER / path) for path in records.dicom_filepath]
    forms = {(dataset.PhotometricInterpretation, echo_clips.echo_mode(dataset)): dataset for dataset in datasets}
    assert {photometric for photometric, _ in forms} == {"MONOCHROME2", "YBR_FULL_422", "RGB"}
    for dataset in forms.values():
        frames, theirs = echo_clips.load_echo_clip(dataset)[0], dataset.pixel_array
        grey = theirs @ [0.299, 0.587, 0.114] if dataset.SamplesPerPixel == 3 else theirs
        assert np.abs(grey.reshape(frames.shape) - frames.astype(float)).mean() < 1


def test_the_same_seed_writes_the_same_clips(tmp_path, monkeypatch):
    monkeypatch.setattr(echo_files, "SHARE_OF_PATIENTS_WITH_CLIPS", 1)
    people = [person for person in make_people(SEED, 20) if person.echos][:2]
    contents = []
    for name in "ab":
        echo_files.write_echos(people, SEED, tmp_path / name)
        contents.append([path.read_bytes() for path in sorted((tmp_path / name).rglob("*.dcm"))])
    assert contents[0] == contents[1] != []


def test_the_measurements_have_their_quirks(studies):
    rows = pd.read_csv(FOLDER / "structured-measurement.csv.gz", keep_default_na=False)
    assert set(rows.test_type) == {"tte", "tee", "stress"}
    assert {"lvef", "lvef_upper", "biplane_lvef", "lvef_3d", "stress_lvef"} <= set(rows.measurement)
    assert {"cm", "mm", "m/s", "cm/s"} <= set(rows.unit)
    for pattern in ("", "0", "None", "Not measured", r">.*55", r"\d+-\d+"):
        assert rows.result.str.fullmatch(pattern).any(), pattern
    assert rows.duplicated(["measurement_id", "measurement"]).any()
    assert 15 <= rows.groupby("measurement_id").size().median() <= 25
    echos = echo.read_all_echos()
    assert echos.assign(day=echos.echo_time.dt.date).duplicated(["subject_id", "day"]).any()
    assert echo.read_resting_echos().lvef.isna().any()


def test_the_reader_recovers_the_latent_state(studies):
    people = {study.person.subject_id: study.person for study in studies}
    echos = echo.read_resting_echos()
    assert len(echos) == sum(study.test_type == "tte" and bool(study.entries) for study in studies)
    states = [state_at(people[row.subject_id], row.echo_time.to_pydatetime()) for row in echos.itertuples()]
    assert (echos.lvef - [state.ejection_fraction for state in states]).abs().median() < 3
    assert (echos.lvedd - [state.lv_diameter_cm for state in states]).abs().max() < 0.6
    assert (echos.septal_thickness - [state.wall_thickness_cm for state in states]).abs().max() < 0.35


def test_the_reader_follows_the_definitions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_handwritten(HANDWRITTEN)
    lvef = echo.read_lvef()
    assert list(zip(lvef.measurement_id, lvef.lvef, lvef.lvef_method, strict=True)) == [
        (1, 42.5, "visual"),
        (2, 55, "visual"),
        (3, 36, "biplane"),
        (4, 52.5, "visual"),
    ]
    values = echo.read_resting_echos()[["lvedd", "av_pk_vel", "tr_gradient", "mitral_regurg"]].fillna(-1)
    assert values.to_numpy().tolist() == [
        [5.2, 4.1, -1, 0],
        [4.8, -1, -1, 2],
        [-1, -1, 36, -1],
        [-1, -1, 32, -1],
        [-1] * 4,
    ]


@pytest.mark.parametrize("cases", [{}, {7: HANDWRITTEN[7]}])
def test_the_reader_works_with_no_resting_study(cases, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_handwritten(cases)
    assert echo.read_lvef().shape == (0, 5)


def test_no_clip_is_measured_for_no_study(studies):
    assert echo_clips.measure_echo_clips(pd.Series([], dtype=int)).shape == (0, 11)


@pytest.mark.parametrize("view", ["four_chamber", "short_axis"])
def test_the_clip_reader_recovers_the_geometry(studies, view):
    truth = true_measures(studies, view)
    measured = echo_clips.measure_echo_clips(echo.read_imaged_echos().study_id, view).set_index("study_id")
    assert list(measured.index) == list(truth.index) != []
    limits = TOLERANCES.copy()
    if view == "short_axis":
        limits = pd.Series({**limits[["ed_area_cm2", "es_area_cm2"]], "fac": definitions.SHORT_AXIS_FAC_TOLERANCE})
    assert ((measured[limits.index] - truth[limits.index]).abs() < limits / 3).all(axis=None)


@pytest.mark.parametrize("share", [0.45, 0.6])
def test_a_rougher_method_agrees_within_the_tolerances(studies, share):
    """The method thresholds at a share of the brightest tissue, and takes the longest chord as the length."""
    for clip in echo_clips.measure_echo_clips(echo.read_imaged_echos().study_id.head(15)).itertuples():
        frames, _, height, width = echo_clips.load_echo_clip(pydicom.dcmread(FOLDER / clip.dicom_filepath))
        labels = [ndimage.label(dark)[0] for dark in frames < share * np.percentile(frames[0], 97)]
        masks = sorted((label == label[round(6 / height), label.shape[1] // 2] for label in labels), key=np.sum)
        area = np.array([masks[i].sum() * height * width for i in (-1, 0)])
        edges = [np.argwhere(masks[i] & ~ndimage.binary_erosion(masks[i])) for i in (-1, 0)]
        length = np.array([pdist(edge * [height, width]).max() for edge in edges])
        volume = 8 * area**2 / (3 * np.pi * length)
        rough = [*area, 100 * (1 - area[1] / area[0]), *length, *volume, 100 * (1 - volume[1] / volume[0])]
        for name, value in zip(TOLERANCES.index, rough, strict=False):
            assert abs(value - getattr(clip, name)) < 0.75 * TOLERANCES[name], name


def test_the_loader_reads_a_real_clip():
    # The path is built by hand because pydicom's own lookup can download.
    dataset = pydicom.dcmread(Path(pydicom.__file__).parent / "data" / "test_files" / "examples_ybr_color.dcm")
    frames, times, height, width = echo_clips.load_echo_clip(dataset)
    assert frames.shape == (30, 240, 320)
    assert np.abs(dataset.pixel_array @ [0.299, 0.587, 0.114] - frames).mean() < 1
    assert (times[3], height, width) == pytest.approx((100, 0.05105, 0.05105), rel=1e-3)


def edited(module, mistake):
    names = {"read_table": read_table, "DATA": DATA}
    source = re.sub(r"(?m)^from \.files .*$", "", Path(module.__file__).read_text())
    exec(source.replace(mistake.old, mistake.new), names)
    return SimpleNamespace(**names)


MISTAKES = [value for value in vars(definitions).values() if isinstance(value, Mistake)]
CLIP_MISTAKES = [mistake for mistake in MISTAKES if mistake.old in Path(echo_clips.__file__).read_text()]


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.id)
def test_a_mistake_edits_one_place(mistake):
    assert sum(path.read_text().count(mistake.old) for path in Path(echo.__file__).parent.glob("*.py")) == 1


@pytest.mark.parametrize("mistake", [m for m in MISTAKES if m not in CLIP_MISTAKES], ids=lambda mistake: mistake.id)
def test_a_mistake_changes_what_is_read(studies, mistake):
    reader = "read_imaged_echos" if mistake is definitions.SCANNER_TIME_USED else "read_resting_echos"
    assert not getattr(edited(echo, mistake), reader)().equals(getattr(echo, reader)())


@pytest.mark.slow
@pytest.mark.parametrize("mistake", CLIP_MISTAKES, ids=lambda mistake: mistake.id)
def test_a_mistake_moves_a_clip_beyond_its_tolerance(studies, mistake):
    truth = true_measures(studies, "four_chamber")
    measured = edited(echo_clips, mistake).measure_echo_clips(truth.index).set_index("study_id")
    assert not ((measured[truth.columns].reindex(truth.index) - truth).abs() < TOLERANCES).all(axis=None)
