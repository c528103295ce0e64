"""How the runner picks a method, refuses to start, and treats a container that misbehaves."""

import sys
import threading

import pytest

from pytest_clinicare._errors import InfraError, SetupError
from pytest_clinicare.sandbox.programs import runner
from pytest_clinicare.sandbox.programs.exchange import exchange
from pytest_clinicare.sandbox.programs.methods import Launch
from pytest_clinicare.sandbox.programs.outcome import ProgramLimits
from pytest_clinicare.sandbox.programs.runner import ProgramRunner

from .conftest import container_command, shared_runner

STARTED = [b"started", b"/root"]
FINISHED = [*STARTED, b"", b"0", b"0.5", *[b"", b"", b"0"] * 2]


@pytest.fixture
def blocked_bubblewrap(tmp_path, monkeypatch):
    shared_runner("landlock")
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))


def test_bubblewrap_is_preferred():
    shared_runner("bubblewrap")
    assert ProgramRunner(ProgramLimits()).method == "bubblewrap"


@pytest.mark.usefixtures("blocked_bubblewrap")
def test_landlock_is_the_fallback():
    assert ProgramRunner(ProgramLimits()).method == "landlock"


@pytest.mark.usefixtures("blocked_bubblewrap")
def test_with_no_method_the_error_gives_the_reasons_and_the_fixes(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "sparc")
    with pytest.raises(SetupError, match=r"(?s)uid map.*sparc.*install bubblewrap.*sysctl.*--clinicare-container"):
        _ = ProgramRunner(ProgramLimits()).method


def test_another_system_needs_a_container(monkeypatch):
    monkeypatch.setattr(runner.sys, "platform", "darwin")
    with pytest.raises(SetupError, match=r"only on Linux.*--clinicare-container"):
        _ = ProgramRunner(ProgramLimits()).method


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("docker run IMAGE python", "must mount {data}"),
        ("docker run '{data}", "cannot be split"),
        ("/no/such/engine {data}", "No such file"),
        ("sh -c 'echo no such image >&2' {data}", "no such image"),
    ],
)
def test_a_bad_container_command_is_refused(template, message):
    with pytest.raises(SetupError, match=message):
        _ = ProgramRunner(ProgramLimits(), template).method


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("--ro-bind '{data}'", "--bind '{data}'", "can write to its data"),
        ("--unshare-all", "--unshare-all --share-net", "can reach this machine's network"),
        (" /data ", " /elsewhere ", "No such file or directory: 'data/file'"),
    ],
)
def test_a_container_that_fails_the_self_test_is_refused(good, bad, message):
    shared_runner("container")
    with pytest.raises(SetupError, match=message):
        _ = ProgramRunner(ProgramLimits(), container_command().replace(good, bad)).method


def from_container(fields, tail=b""):
    """Return the result of a run in a container that sends these fields."""
    reply = b"".join(b"%d\n%b" % (len(field), field) for field in fields) + tail
    script = f"import os, sys; os.read(0, 1); os.write(1, {reply!r}); os.close(1); sys.stdin.buffer.read()"
    launch = Launch([sys.executable, "-S", "-c", script], container=True)
    return exchange(launch, ProgramLimits(file_bytes=5), "", {}, lambda name: True, threading.Event())


@pytest.mark.parametrize(
    ("fields", "tail"),
    [
        (STARTED, b""),
        (STARTED, b"-1\n"),
        (STARTED, b"99999999999999\n"),
        ([*STARTED, b"passed"], b""),
        ([*STARTED, b"", b"0", b"nan"], b""),
        ([*FINISHED, b"a", b"file", b"too long"], b""),
        ([*FINISHED, b"a", b"file"], b"5\ncut"),
    ],
)
def test_a_bad_reply_fails_the_program(fields, tail):
    result = from_container(fields, tail)
    assert (result.ending, result.files) == ("error", {})
    assert "container ended without a result" in result.problem


def test_unsafe_names_from_a_container_are_dropped():
    result = from_container([*FINISHED, b"../..\\x/\0/a", b"file", b"text"])
    assert (result.ending, result.files, result.cpu_seconds) == ("finished", {"a": b"text"}, 0.5)


def test_a_container_that_never_starts_the_program_is_not_its_fault():
    with pytest.raises(InfraError, match="Welcome"):
        from_container([], b"Welcome\n")
