"""Tests how real folders are found and sampled, on small invented files in the real layouts."""

import csv
import gzip
import shutil
import stat
import traceback
import zipfile
from pathlib import Path

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.ehr.importing.importer import import_folders
from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.store import Store
from pytest_clinicare.tracks.analysis import real_packages
from pytest_clinicare.tracks.analysis.real_sources import RealSources
from pytest_clinicare.tracks.analysis.real_tables import LAYOUTS
from pytest_clinicare.tracks.analysis.sources import FOLDERS, SOURCES

PATIENTS = range(10_000_001, 10_000_010)
STRANGER = 19_999_999
NOTE = 'FINDINGS: a "small" effusion,\nleft.'
CELLS = {
    "ecg_records": {"ecg_time": "2150-03-14 07:05:00"},
    "ecg_measurements": {"ecg_time": "2150-03-14 07:05:00", "report_1": "Sinus rhythm, rate 60", "p_onset": "29999"},
    "cxr_metadata": {"StudyDate": "21500314", "StudyTime": "71502.500", "ViewPosition": "PA"},
    "cxr_split": {"split": "train"},
    "cxr_chexpert": {"Pleural Effusion": "-1.0"},
    "cxr_negbio": {"Edema": "1.0"},
    "echo_studies": {"study_datetime": "2150-03-15 10:00:00", "measurement_id": "7"},
    "echo_records": {"acquisition_datetime": "2150-03-15 10:01:00"},
    "echo_measurements": {"measurement": "lvef", "result": "055"},
}


def write_csv(path, columns, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def read_text(path):
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def read_rows(package, key):
    return list(csv.DictReader(read_text(package / SOURCES[key].path).splitlines(keepends=True)))


def patients_of(package, key="patients"):
    return {int(row["subject_id"]) for row in read_rows(package, key)}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows_for(key, patients):
    return [{"subject_id": str(each), "study_id": str(each + 40_000_000), **CELLS[key]} for each in patients]


def report(root, patient):
    return root / f"mimic-cxr-jpg/files/p{str(patient)[:2]}/p{patient}/s{patient + 40_000_000}.txt"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder, time = tmp_path_factory.mktemp("store"), "2150-03-14 07:00:00"
    tables = {
        "patients": [{"subject_id": each, "dod": "2151-01-02"} for each in PATIENTS],
        "admissions": [{"subject_id": each, "hadm_id": each + 10_000_000, "admittime": time} for each in PATIENTS],
        "d_labitems": [{"itemid": 50912, "label": "Creatinine"}, {"itemid": 50971, "label": "Potassium"}],
        "omr": [],
        "d_items": [{"itemid": 220045, "lownormalvalue": "60", "highnormalvalue": "100.05"}],
        "radiology_notes": [{"note_id": f"{each}-RR-1", "subject_id": each, "text": NOTE} for each in PATIENTS],
    }
    for name, rows in tables.items():
        write_csv(folder / "csv" / f"{TABLES[name].file}.csv", TABLES[name].columns, rows)
    import_folders([folder / "csv"], folder / "store.duckdb", restricted=True)
    with Store(folder / "store.duckdb") as opened:
        yield opened


@pytest.fixture
def root(tmp_path):
    """Three downloads. The last four patients have an echo, and all have an ECG and an X-ray."""
    root = tmp_path / "downloads"
    for key, layout in LAYOUTS.items():
        patients = PATIENTS[-4:] if key.startswith("echo") else PATIENTS
        write_csv(root / SOURCES[key].path, layout.columns, rows_for(key, [STRANGER, *reversed(patients)]))
    for patient in (*PATIENTS, STRANGER):
        report(root, patient).parent.mkdir(parents=True)
        report(root, patient).write_text(f"Report of {patient}.")
        report(root, patient).with_suffix(".jpg").touch()
    return root


def sources_in(store, root, *modalities):
    return RealSources(store, {each: root / FOLDERS[each] for each in modalities or ("ecg", "cxr", "echo")})


def written(sources, folder, seed=0):
    real_packages.write_packages(sources, seed, folder / "package", folder / "sibling")
    return folder / "package", folder / "sibling"


def test_the_packages_share_out_the_patients_and_keep_their_cells(store, root, tmp_path):
    sources = sources_in(store, root)
    assert sources.present == {"patients", "admissions", "d_labitems", "d_items", "radiology", "cxr_reports", *LAYOUTS}
    packages = written(sources, tmp_path)
    first, second = map(patients_of, packages)
    assert (len(first), len(second), first | second) == (5, 4, set(PATIENTS))
    for package, own in zip(packages, (first, second), strict=True):
        tables = {Path(SOURCES[key].path) for key in sources.present - {"cxr_reports"}}
        assert contents(package).keys() == tables | {report(Path(), each) for each in own}
        assert all(report(package, each).read_text() == f"Report of {each}." for each in own)
        assert stat.S_IMODE(package.stat().st_mode) == 0o700
        for key in LAYOUTS:
            assert read_rows(package, key) == [row for row in read_rows(root, key) if int(row["subject_id"]) in own]
        assert len(read_rows(package, "echo_studies")) == len(read_rows(package, "d_labitems")) == 2
        assert read_text(package / SOURCES["d_items"].path).endswith("\n220045,,,,,,,60,100.05\n")
        admission = read_rows(package, "admissions")[0]
        assert list(admission) == list(TABLES["admissions"].columns)
        assert (admission["admittime"], admission["deathtime"]) == ("2150-03-14 07:00:00", "")
        assert read_rows(package, "patients")[0]["dod"] == "2151-01-02"
        assert [row["text"] for row in read_rows(package, "radiology")] == [NOTE] * len(own)


def test_the_sample_prefers_more_modalities_and_depends_only_on_the_seed(store, root, tmp_path, monkeypatch):
    monkeypatch.setattr(real_packages, "MOST_PATIENTS", 3)
    monkeypatch.setattr(real_packages, "_PATIENTS_PER_QUERY", 2)
    sources = sources_in(store, root, "echo")
    first, again, other = (written(sources, tmp_path / name, seed) for name, seed in [("a", 0), ("b", 0), ("c", 1)])
    assert [len(patients_of(package)) for package in first] == [3, 3]
    assert patients_of(first[0]) | patients_of(first[1]) > set(PATIENTS[-4:])
    assert contents(first[0].parent) == contents(again[0].parent) != contents(other[0].parent)


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_packages(store, root, tmp_path):
    clean = written(sources_in(store, root, "ecg"), tmp_path / "clean")
    rows = read_rows(root, "ecg_measurements")
    (root / SOURCES["ecg_measurements"].path).unlink()
    lines = [[name.upper() for name in rows[0]], [], *(list(row.values()) for row in rows)]
    text = "\r\n".join(["\ufeffMachine measurements", *(";".join(reversed(line)) for line in lines)])
    saved = root / "mimic-iv-ecg/physionet.org/files/mimic-iv-ecg/1.0/Machine-Measurements.CSV.gz"
    saved.parent.mkdir(parents=True)
    saved.write_bytes(gzip.compress(text.replace("2150-03-14 07:05:00", "14.03.2150 7:05").encode()))
    messy = written(sources_in(store, root, "ecg"), tmp_path / "messy")
    assert contents(messy[0].parent) == contents(clean[0].parent)


def test_patients_folders_are_not_searched_for_tables(store, root):
    (inside := root / "mimic-iv-ecg/files/p1000/p10000001").mkdir(parents=True)
    shutil.copy(root / SOURCES["ecg_records"].path, inside)
    (root / "mimic-iv-ecg/latest").symlink_to(root / "mimic-iv-ecg")
    assert sources_in(store, root, "ecg").folder_tables["ecg_records"].path == root / SOURCES["ecg_records"].path


def test_the_digest_depends_on_content_alone(store, root, tmp_path):
    digest = sources_in(store, root).digest
    moved = root.rename(tmp_path / "moved")
    zipped = moved / SOURCES["cxr_split"].path
    (plain := zipped.with_suffix("")).write_text(read_text(zipped), newline="")
    zipped.unlink()
    assert sources_in(store, moved).digest == digest
    plain.write_text(read_text(plain).replace("train", "test", 1), newline="")
    others = {sources_in(store, moved).digest, sources_in(store, moved, "ecg").digest, RealSources(store, {}).digest}
    assert len({digest, *others}) == 4
    assert len(bytes.fromhex(digest)) == 8


def test_reports_come_from_their_archive_too(store, root, tmp_path):
    folder = root / "mimic-cxr-jpg"
    reports = {each: report(root, each).read_bytes() for each in PATIENTS}
    for each in (*PATIENTS, STRANGER):
        report(root, each).unlink()
    assert "cxr_reports" not in sources_in(store, root, "cxr").present
    with zipfile.ZipFile(folder / "mimic-cxr-reports.zip", "w") as archive:
        for each, text in reports.items():
            archive.writestr(report(root, each).relative_to(folder).as_posix(), text)
    package, _ = written(sources_in(store, root, "cxr"), tmp_path)
    assert sorted(path.read_bytes() for path in package.rglob("*.txt")) == [
        reports[each] for each in sorted(patients_of(package))
    ]


def test_echo_0_1_has_no_measurements_and_a_shorter_study_list(store, root, tmp_path):
    columns = list(LAYOUTS["echo_studies"].columns)
    write_csv(root / SOURCES["echo_studies"].path, columns[:-2], rows_for("echo_studies", PATIENTS))
    with pytest.raises(SetupError, match=r"echo-study-list\.csv has no column measurement_id, measurement_datetime"):
        sources_in(store, root, "echo")
    (root / SOURCES["echo_measurements"].path).unlink()
    sources = sources_in(store, root, "echo")
    assert {key for key in sources.present if key.startswith("echo")} == {"echo_studies", "echo_records"}
    row = read_rows(written(sources, tmp_path)[0], "echo_studies")[0]
    assert (list(row), row["measurement_id"]) == (columns, "")


def edit(key, old, new):
    def apply(root):
        path = root / SOURCES[key].path
        text = read_text(path).replace(old, new).encode()
        path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)

    return apply


def cut_short(root):
    path = root / SOURCES["cxr_split"].path
    path.write_bytes(path.read_bytes()[:-6])


FAULTS = {
    "no folder": ("ecg", lambda root: shutil.rmtree(root / "mimic-iv-ecg"), "There is no folder .*mimic-iv-ecg"),
    "no table": ("ecg", lambda root: [path.unlink() for path in root.glob("*ecg/*")], "Found none of record_list.csv, "),
    "two": ("ecg", lambda root: shutil.copytree(root / "mimic-iv-ecg", root / "mimic-iv-ecg/1.0"), r"Both \S+1.0/record_list.csv and \S+ecg/record_list.csv"),
    "no column": ("cxr", edit("cxr_metadata", "StudyTime", "When"), "metadata.csv.gz has no column studytime"),
    "no rows": ("ecg", lambda root: write_csv(root / SOURCES["ecg_records"].path, LAYOUTS["ecg_records"].columns, []), "has no rows"),
    "strangers": ("echo", lambda root: [edit(key, "1000000", "1800000")(root) for key in LAYOUTS], "None of the 5 patients in"),
    "bad id": ("ecg", edit("ecg_records", "10000003,", "p10000003,"), "line 9: subject_id must be a whole number"),
    "ambiguous day": ("ecg", edit("ecg_records", "2150-03-14", "03/04/2150"), "ecg_time is ambiguous"),
    "decimal comma": ("cxr", edit("cxr_metadata", "71502.500", '"71502,5"'), "studytime must be a number"),
    "ragged": ("ecg", edit("ecg_records", "10000003,", "10000003,x,y,"), "line 9: 7 fields"),
    "cut short": ("cxr", cut_short, "split.csv.gz is damaged"),
    "lost report": ("cxr", lambda root: report(root, PATIENTS[0]).unlink(), "lacks the reports of 1 of the 9"),
    "bad archive": ("cxr", lambda root: (root / "mimic-cxr-jpg/mimic-cxr-reports.zip").write_text("<html>"), "reports.zip is damaged"),
}  # fmt: skip


@pytest.mark.parametrize(("modality", "damage", "message"), FAULTS.values(), ids=FAULTS)
def test_a_bad_folder_is_refused_without_showing_a_patient(store, root, tmp_path, modality, damage, message):
    damage(root)
    with pytest.raises(SetupError, match=f"^--clinicare-{modality}: .*{message}") as caught:
        written(sources_in(store, root, modality), tmp_path)
    shown = "".join(traceback.format_exception(caught.value))
    assert not any(str(each) in shown for each in PATIENTS)


def test_credentialed_folders_need_a_restricted_store(store, root, monkeypatch):
    monkeypatch.setattr(store, "restricted", False)
    assert "ecg_records" in sources_in(store, root, "ecg").present
    for modality in ("cxr", "echo"):
        with pytest.raises(SetupError, match=f"--clinicare-{modality}: .* with --restricted"):
            sources_in(store, root, modality)
