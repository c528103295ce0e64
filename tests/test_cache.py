"""The cache stays within its size, and deletes only its own unused entries."""

import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from pytest_clinicare import SetupError, cache
from pytest_clinicare.cli import main

from .helpers import HYPERKALEMIA

USER = """
import pathlib, sys
from pytest_clinicare import cache
print(cache.ensure(pathlib.Path(sys.argv[1]), print), flush=True)
input()
"""


@pytest.fixture
def cohorts(tmp_path, monkeypatch):
    monkeypatch.setenv("CLINICARE_CACHE", str(tmp_path))
    monkeypatch.setenv("CLINICARE_CACHE_MB", "2")
    (folder := tmp_path / "cohorts").mkdir()
    return folder


def entry(folder, name):
    return folder / f"{name}-seed0-0123456789ab"


def fill(draft):
    (draft / "gold").write_bytes(bytes(10**6))


def left_over(path, used=0):
    """Makes an entry of 1 MB, as a process that has ended would leave it."""
    path.mkdir()
    fill(path)
    os.utime(path, (used, used))
    return path


def names(folder):
    return sorted(path.name.replace("-seed0-0123456789ab", "") for path in folder.iterdir())


def test_the_least_recently_used_go_first(cohorts, monkeypatch):
    monkeypatch.setenv("CLINICARE_CACHE_MB", "3")
    for used, name in enumerate("dbca"):
        left_over(entry(cohorts, name), used)
    subprocess.run([sys.executable, "-c", USER, entry(cohorts, "d")], input=b"\n", check=True)
    assert cache.ensure(entry(cohorts, "new"), fill)
    assert names(cohorts) == ["a", "d", "new"]


def test_an_entry_stays_for_as_long_as_a_process_uses_it(cohorts, monkeypatch):
    monkeypatch.setenv("CLINICARE_CACHE_MB", "0")
    assert not cache.ensure(left_over(entry(cohorts, "mine")), fill)
    command = [sys.executable, "-c", USER, left_over(entry(cohorts, "theirs"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline().strip() == b"False"
        cache.ensure(entry(cohorts, "a"), fill)
        assert names(cohorts) == ["a", "mine", "theirs"]
        other.kill()
    cache.ensure(entry(cohorts, "b"), fill)
    assert names(cohorts) == ["a", "b", "mine"]


def test_abandoned_drafts_and_locks_go_and_a_build_in_progress_stays(cohorts):
    for name in ("dead", "live"):
        left_over(entry(cohorts, name).with_suffix(".partial"))
    entry(cohorts, "gone").with_suffix(".lock").touch()
    with FileLock(entry(cohorts, "live").with_suffix(".lock")):
        cache.ensure(entry(cohorts, "new"), fill)
        assert names(cohorts) == ["live.lock", "live.partial", "new"]


def test_other_files_are_never_deleted(cohorts, tmp_path, monkeypatch):
    monkeypatch.setenv("CLINICARE_CACHE_MB", "0")
    folders = [entry(tmp_path, "outside"), cohorts / "trial-seed1", cohorts / "a.partial", entry(cohorts, "a").with_suffix(".bak")]  # fmt: skip
    files = [left_over(folder) / "gold" for folder in folders]
    entry(cohorts, "link").symlink_to(folders[0])
    for file in (cohorts / "uv.lock", entry(cohorts, "file")):
        file.write_text("mine")
        files.append(file)
    cache.ensure(entry(cohorts, "new"), fill)
    assert [file for file in [*files, entry(cohorts, "link")] if not file.exists()] == []


def test_a_warm_cache_is_not_scanned_and_may_be_read_only(cohorts, monkeypatch):
    def refuse(*args, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    paths = [left_over(entry(cohorts, name)) for name in "abc"]
    monkeypatch.setattr(os, "utime", refuse)
    monkeypatch.setattr(os, "mkdir", refuse)
    assert (cache.ensure(paths[0], refuse), names(cohorts)) == (False, ["a", "b", "c"])
    with pytest.raises(SetupError, match="Cannot write the cache"):
        cache.ensure(entry(cohorts, "new"), fill)


def test_threads_build_each_entry_once(cohorts):
    with ThreadPoolExecutor(8) as pool:
        built = list(pool.map(lambda name: cache.ensure(entry(cohorts, name), fill), "abcd" * 8))
    assert (sum(built), [name for name in names(cohorts) if "." not in name]) == (4, [*"abcd"])


@pytest.mark.parametrize("value", ["2GB", "-1", "1.5", "1,000", "9" * 5000], ids=lambda value: value[:5])
def test_a_bad_size_is_refused(cohorts, monkeypatch, value):
    monkeypatch.setenv("CLINICARE_CACHE_MB", value)
    with pytest.raises(SetupError, match="CLINICARE_CACHE_MB must be a whole number of megabytes, such as 2000"):
        cache.ensure(left_over(entry(cohorts, "a")), fill)


def test_every_entry_of_both_tracks_can_be_deleted(shared_tmp):
    assert main(["data", "build", f"--scenario={HYPERKALEMIA}"]) == 0
    assert main(["data", "build", "--track=query", "--count=72", "--scenario=labs-patient"]) == 0
    held = [path for path in cache._held if path.is_relative_to(shared_tmp / "cache")]
    assert {path.parent.name for path in held} == {"cohorts", "populations", "questions"}
    assert [path for path in held if not cache._OWN_NAME.fullmatch(path.name)] == []


def test_a_scratch_folder_outlives_a_trim_and_one_that_was_abandoned_does_not(tmp_path, monkeypatch):
    monkeypatch.setenv("CLINICARE_CACHE", str(tmp_path))
    (abandoned := tmp_path / "populations" / f"scratch-seed0-{'0' * 16}.partial").mkdir(parents=True)
    with cache.scratch_folder() as folder:
        cache.ensure(tmp_path / "questions" / f"seed0-{'1' * 16}", lambda draft: None)
        assert (folder.parent, folder.stat().st_mode & 0o777, abandoned.exists()) == (abandoned.parent, 0o700, False)
    assert list(folder.parent.iterdir()) == []


def test_an_open_entry_is_made_private_when_its_data_turns_out_to_be_restricted(tmp_path):
    entry = tmp_path / "questions" / f"seed0-{'1' * 16}"
    cache.ensure(entry, lambda draft: draft.chmod(0o755))
    cache.ensure(entry, lambda draft: None, private=True)
    assert entry.stat().st_mode & 0o777 == 0o700
