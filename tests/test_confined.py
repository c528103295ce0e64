"""Confined processes, by each method that this system offers."""

import contextlib
import os
import sys
from pathlib import Path

import pytest

from pytest_clinicare import InfraError
from pytest_clinicare.sandbox import bubblewrap, confined, landlock
from pytest_clinicare.sandbox.confined import Confinement, Process
from pytest_clinicare.sandbox.file_access import ROOT, Access

from .mcp_agents.conftest import require


@pytest.fixture(params=confined.METHODS)
def method(request):
    return require(request.param)


@pytest.fixture
def rules(tmp_path):
    for name in ("open/file", "secret/file", "secret/shown", "fixed/file", "fixed/secret/file", "lone", "beside"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("text\n")
    (tmp_path / "link").symlink_to("secret")
    hidden = [tmp_path / name for name in ("link", "lone", "fixed/secret", "absent")]
    readable = [tmp_path / name for name in ("fixed", "secret/shown")]
    return {ROOT: Access.WRITE} | dict.fromkeys(hidden, Access.HIDDEN) | dict.fromkeys(readable, Access.READ)


def start(method, rules, folder, text, stdin=None):
    with Path(os.devnull).open("rb") as empty:
        return Process(["/bin/sh", "-c", text], folder, os.environ, stdin or empty, Confinement(method, rules))


def output(process):
    with contextlib.closing(process), process.stdout, process.stderr:
        process.wait(None)
        return process.stdout.read().decode().splitlines()


def succeeding(method, rules, folder, commands):
    text = "\n".join(f"({command}) >/dev/null 2>&1 && echo {number}" for number, command in enumerate(commands))
    return [commands[int(number)] for number in output(start(method, rules, folder, text))]


def test_hidden_files_cannot_be_read_by_any_name(method, rules, tmp_path):
    with (tmp_path / "lone").open() as held:
        ours = f"/proc/{os.getpid()}"
        refused = [
            *(f"cat {name}" for name in ("secret/file", "link/file", "lone", "fixed/secret/file", "open/../lone")),
            "ln -s ../lone open/soft && cat open/soft",
            "ln lone open/hard && grep text open/hard",
            "mv secret open/moved && cat open/moved/file",
            f"cat {ours}/root$PWD/lone",
            f"cat {ours}/fd/{held.fileno()}",
            f"cat {ours}/environ",
            f"cd {ours}/cwd",
            f"exec < {ours}/mem",
            "cat /proc/$PPID/root$PWD/lone",
        ]
        allowed = [f"grep text {name}" for name in ("open/file", "beside", "fixed/file", "secret/shown")]
        assert succeeding(method, rules, tmp_path, refused + allowed) == allowed


def test_hidden_and_read_only_files_cannot_be_changed(method, rules, tmp_path):
    names = ("secret/file", "secret/shown", "fixed/file", "fixed/secret/file", "lone")
    changes = ("echo >> {}", ": > {}", "rm {}", "mv open/file {}")
    refused = [change.format(name) for name in names for change in changes] + ["touch secret/new", "mkdir fixed/new"]
    allowed = ["echo > beside", "mkdir open/a open/b && echo > open/a/new && ln open/a/new open/b && rm -r open/a"]
    assert succeeding(method, rules, tmp_path, refused + allowed) == allowed
    assert [(tmp_path / name).read_text() for name in names] == ["text\n"] * len(names)


def test_a_file_that_is_added_later_is_hidden_too(method, rules, tmp_path):
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as stdin, os.fdopen(writer, "wb"):
        process = start(method, rules, tmp_path, "read line; cat secret/late open/late", stdin)
        (tmp_path / "secret/late").write_text("secret\n")
        (tmp_path / "open/late").write_text("open\n")
    assert output(process) == ["open"]


def test_only_bubblewrap_allows_a_new_file_beside_a_hidden_one(method, rules, tmp_path):
    created = bool(succeeding(method, rules, tmp_path, ["echo text > new && grep text new"]))
    assert created == Confinement(method, rules).can_create_in(tmp_path) == (method == "bubblewrap")
    assert Confinement(method, rules).can_create_in(tmp_path / "open")


def test_the_command_inherits_no_file_descriptor(method, rules, tmp_path):
    listing = f"exec '{sys.executable}' -S -c \"import os; print(*[n for n in range(256) if os.path.exists(f'/proc/self/fd/{{n}}')])\""
    assert output(start(method, rules, tmp_path, listing)) == ["0 1 2"]


def test_root_keeps_other_users_files_and_cannot_mount(method, rules, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("needs root")
    os.chown(tmp_path / "open", 12345, 12345)
    (tmp_path / "open").chmod(0o700)
    allowed = ["cat open/file && touch open/new"]
    assert succeeding(method, rules, tmp_path, ["umount -l secret", *allowed]) == allowed


def test_a_method_that_does_not_hold_is_passed_over(monkeypatch):
    require("landlock")
    monkeypatch.setattr(bubblewrap, "_mounts", lambda rules: ["--dev-bind", "/", "/"])
    assert confined.find_method() == "landlock"
    monkeypatch.setattr(landlock, "_grants", lambda *_: [(ROOT, landlock._ALL)])
    assert confined.find_method() is None


@pytest.mark.parametrize(("text", "message"), [(None, "No such file"), ("echo not allowed >&2; exit 1", "not allowed")])
def test_a_command_never_starts_if_bubblewrap_fails(rules, tmp_path, monkeypatch, text, message):
    if text:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / "bwrap").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InfraError, match=f"Cannot confine the command with bubblewrap: .*{message}"):
        start("bubblewrap", rules, tmp_path, ": > started")
    assert not (tmp_path / "started").exists()
    assert not confined.works("bubblewrap")
