"""What the engine does with a track of a user's own, and with one that is wrong."""

import contextlib
import dataclasses
import json
import time
import traceback
from datetime import date
from types import SimpleNamespace

import pytest
from pydantic import BaseModel
from pydantic.alias_generators import to_camel

from pytest_clinicare import CaseInfo, Defect, Grade, Image, Metric, Option, Settings, SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import Registry
from pytest_clinicare.runs.reader import read_run

from ..helpers import HYPERKALEMIA, attempt_in, once
from ..real.stores import restricted_copy
from .toy import ToyTrack, solve

PNG = b"\x89PNG\r\n\x1a\n"


def suite_of(settings=None, hooks=None, **members):
    track = type("Changed", (ToyTrack,), members)
    plugin = type("Plugin", (), {"clinicare_tracks": lambda self: [track], **(hooks or {})})()
    return Suite(Settings(track="toy", **settings or {}), Registry([plugin]))


def first(suite, agent=solve):
    return attempt_in(suite, agent, suite.cases[0])


def cases(*ids, **fields):
    return lambda self: [CaseInfo(**{"id": name, "scenario": "s", "expected": "1"} | fields) for name in ids]


def test_the_engine_selects_the_cases():
    assert [case.id for case in suite_of({"scenarios": ("od*",), "subset": "smoke"}).cases] == ["n-02", "n-03"]
    assert len(suite_of({"options": {"size": "4"}}).cases) == 4


@pytest.mark.parametrize(
    ("members", "settings", "said"),
    [
        ({"name": "audit"}, {}, "both called audit"),
        ({"name": "My Track"}, {}, "needs a `name`"),
        ({"grade": lambda self, transcript: Grade()}, {}, "make grade a @classmethod"),
        ({"options": ("size",)}, {}, "must be an Option"),
        ({"options": (Option("size", "", choices=("a",)),)}, {"options": {"size": "b"}}, "Unknown --clinicare-size"),
        ({"metrics": (Metric(name="accuracy"),)}, {}, "Every run has a metric called accuracy"),
        ({"cases": cases("../up")}, {}, "id must be letters"),
        ({"cases": cases("a", "A")}, {}, "two cases with the id a"),
        ({"cases": cases("a", scenario="Ward 3")}, {}, "small letters"),
        ({"cases": cases()}, {}, "has no case"),
        ({"cases": lambda self: 1 / 0}, {}, "failed to list its cases: ZeroDivisionError"),
        ({"labels": {"yes": "Yes"}}, {}, "one of its labels"),
        ({}, {"scenarios": ("evn",)}, "Did you mean 'even'"),
        ({}, {"data": "store.duckdb"}, "takes no --clinicare-data"),
        ({}, {"options": {"size": "many"}}, "must be a whole number"),
    ],
)
def test_a_bad_track_is_refused_before_any_case(members, settings, said):
    with pytest.raises(SetupError, match=said):
        suite_of(settings, **members)


@pytest.mark.parametrize(
    ("returned", "status"),
    [
        ({"value": 0}, "graded"),
        ('{"value": "0"}', "graded"),
        ('So:\n```json\n{"value": 0}\n```', "graded"),
        ({"value": "x"}, "no_answer"),
        ("0", "no_answer"),
        (None, "no_answer"),
    ],
)
def test_the_answer_model_reads_the_answer(returned, status):
    done = first(suite_of(), lambda task, sandbox: returned)
    assert (done.status, done.correct, done.answer is None) == (status, status == "graded", status != "graded")


@pytest.mark.parametrize(
    "grade",
    [
        lambda t: 1 / 0,
        lambda t: True,
        lambda t: Grade(correct="no"),
        lambda t: Grade(defects=[Defect(id="gues")]),
        lambda t: Grade(scores={"x": float("nan")}),
        lambda t: Grade(scores={"looked": 3}),
        lambda t: Grade(record={"gold": 1}),
        lambda t: Grade(confidence=80),
    ],
)
def test_a_broken_grader_is_not_the_agents_miss(grade):
    done = first(suite_of(grade=staticmethod(grade)))
    assert (done.status, "grader of the toy track failed" in done.explanation) == ("infra_error", True)


class Camel(BaseModel, alias_generator=to_camel, strict=True, extra="forbid"):
    given_on: date
    dose_mg: float


def test_an_instance_of_the_answer_model_is_read_as_it_was_given():
    suite = suite_of(answer_model=Camel, grade=staticmethod(lambda transcript: Grade()))
    given = Camel(givenOn=date(2150, 1, 2), doseMg=5)
    assert first(suite, lambda task, sandbox: given).answer == given
    assert first(suite, lambda task, sandbox: '{"givenOn": "2150-01-02", "doseMg": NaN}').status == "no_answer"


def test_a_regrade_recovers_from_a_broken_grader_and_a_resume_notices_the_fix(toy, pytester):
    body = "def agent(task, sandbox):\n    return task.id != 'n-01' and solve(task, sandbox) or 1 / 0"
    broken = toy(
        body,
        "def clinicare_grade(): pass\nimport toy\ntoy.ToyTrack.grade = toy.ToyTrack.grade_unanswered = classmethod(lambda cls, t: t.typo)",
    )()
    refused = toy(body, "def clinicare_grade(): pass")(resume=broken)
    assert (set(broken.statuses), refused.code, "plugin_code" in refused.out) == ({"infra_error"}, 4, True), refused.out
    assert main(["--plugin", "toy.py", "regrade", str(broken.folder), "--out", "again"]) == 0
    assert read_run(pytester.path / "again").summary.statuses == {"graded": 11, "agent_error": 1}


def test_a_worker_resource_that_fails_to_close_fails_the_run(toy, mode):
    conftest = "import contextlib, toy\n@contextlib.contextmanager\ndef worker(self):\n    yield\n    1 / 0\ntoy.ToyTrack.worker = worker"
    assert toy(conftest=conftest)("--clinicare-gate=accuracy>=1", *mode).code == 1


def test_an_attempt_with_no_answer_is_never_correct():
    suite = suite_of(grade_unanswered=staticmethod(lambda transcript: Grade(correct=True)))
    assert not first(suite, lambda task, sandbox: 1 / 0).correct


def test_resources_start_once_and_are_open_while_the_grader_runs():
    events = []

    @contextlib.contextmanager
    def noting(name, value):
        events.append(f"open {name}")
        yield value
        events.append(f"close {name}")

    def open_case(self, case, resource):
        with ToyTrack.open(self, case, resource) as environment:
            state = {"resource": resource, "screen": Image(PNG), "file": b"x"}
            return noting(case.id, dataclasses.replace(environment, read_state=lambda: state))

    def grade(transcript):
        events.append(transcript.state)
        return Grade()

    suite = suite_of(worker=lambda self: noting("worker", 7), open=open_case, grade=staticmethod(grade))
    assert events == []
    done = [attempt_in(suite, solve, case) for case in suite.cases[:2]]
    suite.close()
    state = {"resource": 7, "screen": PNG, "file": b"x"}
    assert events == ["open worker", "open n-00", state, "close n-00", "open n-01", state, "close n-01", "close worker"]
    assert [name[64:] for name in json.loads(done[0].trace)["state_files"].values()] == [".png", ".bin"]


def test_each_call_has_its_start_time():
    before = time.time() - 0.001
    [call] = first(suite_of()).calls
    assert before <= call.started <= time.time() + 0.001


def test_a_cases_content_changes_with_its_parameters_and_the_seed():
    def content(settings=None, **params):
        suite = suite_of(settings, cases=cases("a", params=params))
        return suite.identify(suite.cases[0]).content

    assert len({content(n=1), content(n=1), content(n=2), content({"seed": 1}, n=1)}) == 3


def test_on_restricted_data_no_answer_is_shared():
    done = first(suite_of(salt=SimpleNamespace(hide=str)))
    assert (done.correct, done.expected, done.verdict) == (True, "(withheld)", "(withheld)")


@pytest.mark.parametrize("method", ["cases", "prepare", "worker", "open", "identify"])
@pytest.mark.parametrize("kind", [ValueError, SetupError])
def test_on_restricted_data_a_tracks_errors_are_withheld(shared_tmp, method, kind):
    def fail(*args):
        raise kind("patient 10001")

    def use():
        suite = suite_of({"data": store}, takes_data=True, **{method: fail})
        suite.prepare(suite.cases, print)
        first(suite)

    store = once(shared_tmp / "restricted-toy.duckdb", lambda path: restricted_copy(HYPERKALEMIA, path))
    with pytest.raises(SetupError, match=f"{kind.__name__} at test_interface.py") as raised:
        use()
    assert "10001" not in "".join(traceback.format_exception(raised.value))


def test_options_come_from_the_command_line_and_the_ini_file(toy, pytester, mode):
    pytester.makeini("[pytest]\nclinicare_size = 4\nclinicare_count = 7")
    done = toy()("--clinicare-loud", "--strict-config", *mode)
    assert (done.outcomes, done.summary["settings"]["loud"]) == ({"passed": 4}, True), done.out


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--clinicare-count=5"], "is for --clinicare-track=query"),
        (["--clinicare-size=2", "--clinicare-size=3"], "takes one value"),
    ],
)
def test_a_bad_option_is_refused(toy, args, said):
    done = toy()(*args)
    assert (done.code, said in done.out) == (4, True), done.out


def test_a_worker_resource_that_does_not_start_stops_the_run(toy):
    done = toy(conftest="import toy\ntoy.ToyTrack.worker = lambda self: 1 / 0")()
    assert (done.code, done.outcomes, "did not start: ZeroDivisionError" in done.out) == (2, {"errors": 1}, True), (
        done.out
    )
