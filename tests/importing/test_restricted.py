"""Which stores are restricted, and who can read them."""

import gzip
import hashlib
import subprocess

import pytest

from pytest_clinicare._errors import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.ehr import digest
from pytest_clinicare.ehr.importing.importer import import_folders
from pytest_clinicare.ehr.store import Store


def is_restricted(source, **options):
    import_folders([source.folder], source.out, **options)
    with Store(source.out) as store:
        return store.restricted


@pytest.fixture
def demo(source, mimic):
    """Two of the demo's tables, unzipped."""
    for name in ("patients", "admissions"):
        source.write(name, []).write_bytes(gzip.decompress((mimic / f"hosp/{name}.csv.gz").read_bytes()))
    return source


def test_the_demo_is_known_by_its_content(demo):
    assert not is_restricted(demo)
    assert is_restricted(demo, restricted=True)
    path = demo.folder / "hosp/patients.csv"
    patients = path.read_text()
    notes = demo.write("discharge_notes", [{"subject_id": patients.splitlines()[1].split(",")[0], "text": "A note."}])
    assert is_restricted(demo)
    notes.unlink()
    path.write_text(patients.replace(",F,", ",M,", 1))
    assert is_restricted(demo)


def test_physionets_chartevents_is_known_by_its_checksum(demo, mimic, monkeypatch):
    assert f"{digest._DEMO_CHARTEVENTS} icu/chartevents.csv.gz" in (mimic / "SHA256SUMS.txt").read_text()
    path = demo.write("chartevents", [{"subject_id": 1}])
    assert is_restricted(demo)
    monkeypatch.setattr(digest, "_DEMO_CHARTEVENTS", hashlib.sha256(path.read_bytes()).hexdigest())
    assert not is_restricted(demo)


def test_a_restricted_store_and_its_draft_are_private(source, tmp_path, capsys):
    def untracked():
        return subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path, text=True)

    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    command = ["data", "import", str(source.folder), "--out"]
    path = source.write("services", [{"subject_id": "one"}])
    assert main([*command, str(source.out)]) == 2
    assert "store.duckdb" not in untracked()
    path.unlink()
    assert main([*command, str(source.out)]) == 0
    assert "The store is restricted, because it is not the open demo" in capsys.readouterr().out
    assert source.out.stat().st_mode & 0o777 == 0o600
    assert "store.duckdb" not in untracked()
    assert main([*command, str(tmp_path / "open.duckdb"), "--open"]) == 0
    assert "The store is open, because you said so" in capsys.readouterr().out
    assert (tmp_path / "open.duckdb").stat().st_mode == (source.folder / "hosp/patients.csv").stat().st_mode
    assert "open.duckdb" in untracked()


def test_an_open_store_holds_nothing_of_an_earlier_attempt(source):
    paths = [
        source.write("discharge_notes", [{"subject_id": 1, "text": "PLANTED"}]),
        source.write("radiology_notes", [{"subject_id": "one"}]),
    ]
    with pytest.raises(SetupError):
        source.digest()
    for path in paths:
        path.unlink()
    assert not is_restricted(source, restricted=False)
    assert b"PLANTED" not in source.out.read_bytes()
