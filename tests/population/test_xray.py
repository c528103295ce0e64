"""Tests the chest X-rays' files, and that the reference readers recover what was planted in them."""

import importlib.util
import re
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pydicom
import pytest
from PIL import Image

from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.synth.population.history import make_people
from pytest_clinicare.synth.population.physiology import state_at
from pytest_clinicare.synth.population.xray_files import write_xrays
from pytest_clinicare.synth.population.xray_images import draw_film
from pytest_clinicare.synth.population.xray_studies import plan_studies
from pytest_clinicare.tracks.analysis.definitions import xray_mistakes
from pytest_clinicare.tracks.analysis.definitions.xray import LENGTH_TOLERANCE_CM, RATIO_TOLERANCE
from pytest_clinicare.tracks.analysis.mistakes import Mistake
from pytest_clinicare.tracks.analysis.program_parts import xray, xray_clauses, xray_pixels, xray_text
from pytest_clinicare.tracks.analysis.sources import SOURCES

SEED = 0
PARTS = Path(xray.__file__).parent
MISTAKES = [value for value in vars(xray_mistakes).values() if isinstance(value, Mistake)]
SAID = [*xray_clauses.XRAY_FINDINGS, "reported_tube_cm"]


@pytest.fixture(scope="module")
def people():
    """Return the patients with the most films, among whom the rare quirks occur."""
    return sorted(make_people(SEED, 700), key=lambda person: -len(person.xrays))[:130]


@pytest.fixture(scope="module")
def studies(people):
    return {study.exam.study_id: study for person in people for study in plan_studies(person, SEED)}


@pytest.fixture(scope="module")
def films(studies):
    return {film.dicom_id: film for study in studies.values() for film in study.films}


@pytest.fixture(scope="module")
def folder(people, tmp_path_factory):
    folder = tmp_path_factory.mktemp("xray")
    write_xrays(people, SEED, folder / "data")
    return folder


@pytest.fixture(autouse=True)
def _work_beside_the_package(folder, monkeypatch):
    monkeypatch.chdir(folder)


def table(source):
    return pd.read_csv(Path("data") / SOURCES[source].path, dtype="str")


def test_the_tables_have_the_real_layout_and_its_quirks(studies):
    metadata, chexpert, negbio = table("cxr_metadata"), table("cxr_chexpert"), table("cxr_negbio")
    assert list(metadata)[:5] == [
        "dicom_id",
        "subject_id",
        "study_id",
        "PerformedProcedureStepDescription",
        "ViewPosition",
    ]
    assert metadata["dicom_id"].str.fullmatch(r"([0-9a-f]{8}-){4}[0-9a-f]{8}").all()
    assert set(metadata["ViewPosition"].fillna("")) == {"PA", "AP", "LATERAL", "LL", ""}
    assert (metadata["StudyTime"].astype(float) < 10000).any()
    assert chexpert.shape[1] == 16
    assert set(chexpert["Edema"].fillna("")) == {"1.0", "0.0", "-1.0", ""}
    assert 0.96 * len(studies) < len(chexpert) < len(studies)
    assert 0.8 < (chexpert["Edema"].fillna("") == negbio["Edema"].fillna("")).mean() < 1
    assert table("cxr_split").groupby("subject_id")["split"].nunique().max() == 1
    assert list(table("radiology")) == list(TABLES["radiology_notes"].columns)
    assert list(table("radiology_detail")) == list(TABLES["radiology_detail"].columns)


def test_every_image_has_the_size_in_its_metadata():
    for image in xray.xray_images().merge(table("cxr_metadata")[["dicom_id", "Rows", "Columns"]]).itertuples():
        with Image.open(Path("data") / image.path) as file:
            assert file.size == (int(image.Columns), int(image.Rows))


def test_the_same_seed_writes_the_same_files(people, tmp_path):
    write_xrays(people[-3:], SEED, tmp_path)
    written = [path for path in tmp_path.rglob("*") if path.suffix in (".jpg", ".txt")]
    assert written
    assert all(path.read_bytes() == (Path("data") / path.relative_to(tmp_path)).read_bytes() for path in written)


def test_times_and_views_are_recovered(studies, films):
    images = xray.xray_images()
    assert set(images["dicom_id"]) == set(films)
    for image in images.itertuples():
        assert image.image_time == films[image.dicom_id].at
        assert image.study_time == studies[image.study_id].exam.at.replace(microsecond=0)
        assert image.view in (films[image.dicom_id].view, "unknown")
    assert 0 < (images["view"] == "unknown").mean() < 0.05
    assert set(xray.xray_splits()["study_id"]) == set(studies)


def test_labels_mostly_follow_the_reports(studies):
    labels = xray.xray_labels()
    assert labels["edema"].isna().equals(~labels["is_labelled"])
    said = labels["study_id"].map(lambda study_id: studies[study_id].report.statuses["effusion"])
    assert 0.85 < (labels["pleural_effusion"] == said).mean() < 0.99


def test_ap_films_magnify_the_heart(people):
    excess = {"AP": [], "PA": [], "lateral": []}
    for person in people:
        for study in plan_studies(person, SEED):
            film = study.films[0]
            excess[film.view].append(film.phantom.ratio - state_at(person, study.exam.at).cardiothoracic_ratio)
    assert abs(np.mean(excess["PA"])) < 0.005
    assert np.mean(excess["AP"]) > 0.04


def assert_measured(values, phantom):
    ratio, *lengths, has_pacemaker = values
    tube = np.nan if phantom.tube_distance is None else phantom.tube_distance
    assert ratio == pytest.approx(phantom.ratio, abs=RATIO_TOLERANCE / 3)
    expected = [phantom.right_effusion, phantom.left_effusion, tube]
    assert lengths == pytest.approx(expected, abs=LENGTH_TOLERANCE_CM / 3, nan_ok=True)
    assert has_pacemaker == phantom.has_pacemaker


def test_every_frontal_image_is_measured_within_a_third_of_the_tolerance(films):
    measured = xray_pixels.xray_measurements(xray.xray_frontal_images()).set_index("dicom_id")
    for dicom_id, *values in measured[list(xray_pixels.XRAY_MEASUREMENTS)].itertuples():
        assert_measured(values, films[dicom_id].phantom)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("is_inverted", [False, True])
def test_a_crowded_film_is_measured_however_it_is_stored(films, turn, is_inverted, tmp_path):
    crowded = {"ratio": 0.78, "left_effusion": 10, "edema": 1, "tube_distance": -1.5, "consolidation_side": -1}
    devices = {"has_pacemaker": True, "has_central_line": True, "has_electrodes": True}
    phantom = next(film.phantom for film in films.values() if film.view == "AP")
    phantom = replace(phantom, turn=turn, is_inverted=is_inverted, **crowded, **devices)
    (tmp_path / "film.jpg").write_bytes(draw_film(phantom, Random(turn))[0])
    assert_measured(xray_pixels.xray_measure_film(xray_pixels.xray_load_image(tmp_path / "film.jpg")), phantom)


def test_the_loader_restores_a_real_film_that_is_stored_as_a_negative(tmp_path):
    package = importlib.util.find_spec("data_store")
    if package is None:
        pytest.skip("pydicom-data, which holds the real film, is not installed")
    dicom = pydicom.dcmread(Path(package.origin).parent / "data/RG1_UNCR.dcm")
    assert dicom.PhotometricInterpretation == "MONOCHROME1"
    stored = dicom.pixel_array[::4, ::4].astype(float)
    negative = (255 * (stored - stored.min()) / np.ptp(stored)).astype("uint8")
    for pixels in (negative, 255 - negative, np.rot90(negative), np.rot90(255 - negative, 2)):
        Image.fromarray(pixels).save(tmp_path / "film.jpg", quality=95)
        loaded = xray_pixels.xray_load_image(tmp_path / "film.jpg")
        assert np.abs(loaded.astype(int) - (255 - negative)).mean() < 2


def test_every_report_is_read_as_it_was_meant(studies):
    reports = xray_text.xray_interpret(xray_text.xray_reports(xray.xray_studies()))
    assert len(reports) == len(studies)
    for row in reports.to_dict("records"):
        meant = studies[row["study_id"]].report
        assert {name: row[name] for name in meant.statuses} == meant.statuses, row["text"]
        assert (None if pd.isna(row["reported_tube_cm"]) else row["reported_tube_cm"]) == meant.tube_cm, row["text"]
        assert max(map(len, (row["addendum"] + row["text"]).splitlines())) <= 79
    assert 0.1 < 1 - reports["text"].str.contains("IMPRESSION").mean() < 0.25


def test_the_sentences_are_too_varied_to_list(studies):
    bodies = [re.sub(r"[\d.]*\d", "0", " ".join(study.report.body.split())) for study in studies.values()]
    assert len({sentence for body in bodies for sentence in body.split(". ")}) > 1.5 * len(bodies)


@pytest.mark.parametrize(
    ("text", "effusion", "edema"),
    [
        ("No pneumothorax, edema or effusion is seen, but there is cardiomegaly.", "absent", "absent"),
        ("The edema has resolved, the effusion has not.", "present", "absent"),
        ("Neither a tiny effusion nor early edema can be excluded.", "uncertain", "uncertain"),
        ("There is mild edema and possibly a tiny effusion.", "uncertain", "present"),
        ("The earlier edema is reassessed. It has resolved.", "unmentioned", "absent"),
        ("No effusion. The prior film showed effusion. There is no increase in the edema.", "absent", "present"),
    ],
)
def test_a_cue_reaches_as_far_as_its_clause(text, effusion, edema):
    read = xray_text.xray_interpret(pd.DataFrame({"text": [text], "addendum": [""]}))
    assert read.loc[0, ["effusion", "edema"]].tolist() == [effusion, edema]


def test_the_radiology_notes_repeat_the_chest_reports_among_other_exams():
    notes = xray_text.xray_radiology_notes()
    assert (notes["storetime"] > notes["charttime"]).all()
    assert 0.1 < notes["hadm_id"].isna().mean() < 0.7
    assert notes["addendum_storetime"].notna().equals(notes["addendum"] != "")
    assert {"CT HEAD W/O CONTRAST", "CT CHEST W/O CONTRAST"} <= set(notes.loc[~notes["is_chest_xray"], "exam_name"])
    from_files = xray_text.xray_interpret(xray_text.xray_reports(xray.xray_studies()))
    from_files["charttime"] = from_files["study_time"].dt.floor("min")
    from_notes = xray_text.xray_interpret(notes[notes["is_chest_xray"]])
    columns = ["subject_id", "charttime", *SAID]
    pd.testing.assert_frame_equal(
        *(one[columns].sort_values(columns, ignore_index=True) for one in (from_files, from_notes))
    )


def test_the_readers_accept_an_empty_selection():
    nothing = xray.xray_frontal_images(views=())
    assert xray_pixels.xray_measurements(nothing)["cardiothoracic_ratio"].empty
    assert xray_text.xray_interpret(xray_text.xray_reports(nothing))[SAID].empty


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.id)
def test_a_mistake_changes_what_is_read(mistake, films, monkeypatch):
    assert sum(path.read_text().count(mistake.old) for path in PARTS.glob("*.py")) == 1
    modules = (xray, xray_clauses, xray_pixels, xray_text)
    module = next(one for one in modules if mistake.old in Path(one.__file__).read_text())
    careless = {"__package__": module.__package__}
    exec(Path(module.__file__).read_text().replace(mistake.old, mistake.new), careless)
    if module is xray_clauses:
        reports = xray_text.xray_reports(xray.xray_studies())
        careful = xray_text.xray_interpret(reports)
        monkeypatch.setattr(xray_text, "xray_finding_statuses", careless["xray_finding_statuses"])
        assert not xray_text.xray_interpret(reports).equals(careful)
        return
    if module is xray:
        calls = [("xray_frontal_images", ("PA",)), ("xray_labels",), ("xray_images",)]
    elif module is xray_pixels:
        images = xray.xray_frontal_images()
        phantoms = [films[dicom_id].phantom for dicom_id in images["dicom_id"]]
        is_odd = [bool(one.turn or one.is_inverted or (one.tube_distance or 0) < 0) for one in phantoms]
        calls = [("xray_measurements", images[is_odd])]
    else:
        calls = [("xray_radiology_notes",), ("xray_interpret", xray_text.xray_reports(xray.xray_studies()))]
    assert any(not careless[name](*given).equals(getattr(module, name)(*given)) for name, *given in calls)


def test_no_report_has_an_unfilled_phrase(studies):
    assert not any(re.search(r"[{}]|None cm", study.report.body + study.report.addendum) for study in studies.values())
