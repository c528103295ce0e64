"""An import that goes wrong leaves the earlier store whole, and the next one goes on from there."""

import gzip
import os
import shutil
import signal
import subprocess
import sys

import pytest

from pytest_clinicare._errors import SetupError
from pytest_clinicare.ehr.importing.csv_source import CsvSource
from pytest_clinicare.ehr.importing.importer import import_folders
from pytest_clinicare.ehr.importing.partial_store import open_partial_store, partial_folder
from pytest_clinicare.ehr.store import Store

ROWS = [{"subject_id": n, "result_value": n * 7919} for n in range(5000)]


@pytest.fixture
def earlier(source):
    source.digest()
    before = source.out.read_bytes()
    return lambda: source.out.read_bytes() == before


@pytest.fixture
def read(monkeypatch):
    """The tables whose rows are read."""
    names, batches = [], CsvSource.batches
    monkeypatch.setattr(CsvSource, "batches", lambda self: names.append(self.table.name) or batches(self))
    return names


def test_a_damaged_gzip(source, earlier):
    path = source.write("omr", ROWS)
    text = path.read_bytes()
    whole = gzip.compress(text)
    path.unlink()
    # Only the checksum at the end shows a changed byte in a block that is stored as it is.
    changed = gzip.compress(text, 0).replace(b"\n4000,", b"\n4001,")
    for damaged in (whole[:-2000], whole[:-8], whole[:20], changed):
        path.with_suffix(".csv.gz").write_bytes(damaged)
        with pytest.raises(SetupError, match=r"omr\.csv\.gz is damaged or cut short"):
            source.digest()
        assert earlier()


def test_a_missing_column_is_found_before_any_table_is_read(source, earlier, read):
    source.write("omr", [], ["subject_id"])
    with pytest.raises(SetupError, match="has no column chartdate"):
        source.digest()
    assert earlier()
    assert not read


def test_only_unchanged_tables_are_kept(source, earlier, read):
    source.write("omr", ROWS)
    source.write("poe", ROWS[:0])
    source.write("services", [{"subject_id": "one"}])
    with pytest.raises(SetupError, match="run the command again"):
        source.digest()
    assert earlier()
    path = source.folder / "hosp/patients.csv"
    before = path.stat()
    path.write_text(path.read_text().replace("1,F", "1,M"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    source.write("services", [{"subject_id": 1}])
    (source.folder / "hosp/omr.csv").unlink()
    read.clear()
    assert source.rows("omr") == []
    assert read == ["patients", "services"]
    with Store(source.out) as store:
        assert store.chart(1).rows("patients")[0]["gender"] == "M"
        assert "omr" in store.missing
    assert not partial_folder(source.out).exists()


KILLED = """
import os, sys
from pathlib import Path
from pytest_clinicare.ehr.importing import importer, partial_store

def fill(self, table, batches, written, fill=partial_store.PartialStore.fill):
    fill(self, table, batches, (lambda rows: os.kill(os.getpid(), 9)) if table.name == "services" else written)

partial_store.PartialStore.fill = fill
importer.import_folders([Path(sys.argv[1])], Path(sys.argv[2]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_kill_9_with_a_table_half_written(source, earlier, read):
    source.write("omr", ROWS)
    source.write("services", [{"subject_id": 1}])
    assert subprocess.run([sys.executable, "-c", KILLED, source.folder, source.out]).returncode == -signal.SIGKILL
    assert earlier()
    folder = partial_folder(source.out)
    assert (folder.stat().st_mode & 0o777, (folder / "store.duckdb").stat().st_mode & 0o777) == (0o700, 0o600)
    with pytest.raises(SetupError, match="does not open as a store"):
        Store(folder / "store.duckdb")
    resumed = source.digest()
    assert read == ["services"]
    assert resumed == source.digest()


def test_a_damaged_draft_is_begun_again(source):
    digest = source.digest()
    path = source.write("services", [{"subject_id": "one"}])
    with pytest.raises(SetupError):
        source.digest()
    path.unlink()
    os.truncate(partial_folder(source.out) / "store.duckdb", 20_000)
    assert source.digest() == digest


def test_two_imports_at_once(source):
    with open_partial_store(source.out), pytest.raises(SetupError, match="Another import is writing"):
        import_folders([source.folder], source.out)


def test_a_full_disk(source, tmp_path):
    """A real one, in a mount namespace of its own. Where that is not allowed, a limit on file size stands in."""
    source.digest()
    (disk := tmp_path / "disk").mkdir()
    source.write("omr", [{"subject_id": n, "result_value": os.urandom(500).hex()} for n in range(5000)])
    size = source.out.stat().st_size + 3_000_000
    mount = f'mount -t tmpfs -o size={size} tmpfs "$1"'
    real = shutil.which("unshare") and not subprocess.run(["unshare", "-rm", "sh", "-c", mount, "-", disk]).returncode
    script = f"""
        {mount if real else ""}
        cp "$4" "$1"
        {"" if real else "ulimit -f 4000"}
        "$2" -c 'import sys, pytest_clinicare.cli as c; sys.exit(c.main())' data import "$3" --out "$1/store.duckdb"
        echo "exit $?"; cmp "$4" "$1/store.duckdb" && echo whole
    """
    command = ["sh", "-c", script, "-", disk, sys.executable, source.folder, source.out]
    result = subprocess.run(["unshare", "-rm", *command] if real else command, capture_output=True, text=True)
    assert result.stdout.endswith("exit 2\nwhole\n"), result.stderr
    assert "Cannot write the store" in result.stderr
    assert ("No space left" if real else "File too large") in result.stderr
    assert "Traceback" not in result.stderr
