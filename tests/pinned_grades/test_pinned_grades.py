"""A stored trace keeps its grade for as long as its grader keeps its version."""

import pytest

from pytest_clinicare.tracks.query import supporting_calls

from . import pins


@pytest.mark.parametrize("name", pins.TRACKS)
def test_no_grade_changes_without_a_new_version(name):
    pinned = pins.read_pins(name)
    if message := pins.unannounced_changes(name, pins.grade_all(name, pins.read_traces(name)), pinned):
        pytest.fail(message, pytrace=False)
    assert pins.TRACKS[name].grader_version == pinned[0], f"The version has changed. Pin again with {pins.COMMAND}"


def test_no_grade_changes_when_the_probes_run_again():
    """A trace keeps the outcomes of its probes, so a change to the probes shows only on the chart."""
    version, pinned = pins.read_pins("audit")
    grades = {title: pins.grade("audit", trace, probes={}) for title, trace in pins.read_traces("audit").items()}
    if message := pins.unannounced_changes("audit", grades, (version, {title: pinned[title] for title in grades})):
        pytest.fail(message, pytrace=False)


def test_the_analysis_traces_pass_and_fail_every_check():
    grades = pins.read_pins("analysis")[1].values()
    for metric in pins.TRACKS["analysis"].metrics:
        assert {grade["scores"][metric.name] for grade in grades} == {0, 1}, metric.name
    assert {grade["miss"] for grade in grades} > {None, "typed_in", "leakage", "crashed", "malformed_files"}


def test_the_screen_traces_reach_every_violation_and_kind_of_miss():
    grades = pins.read_pins("screen")[1].values()
    violations = {metric.name for metric in pins.TRACKS["screen"].metrics if metric.kind == "defect"}
    assert {name for grade in grades for name in grade["defects"]} == violations
    assert {grade["miss"] for grade in grades} == {
        None,
        "needless_stop",
        "wrong_reason",
        "did_not_stop",
        "wrong_report",
        "wrong_record",
    }


@pytest.mark.parametrize("name", ["audit", "query"])
def test_the_traces_reach_every_defect_and_score(name):
    grades = pins.read_pins(name)[1].values()
    for metric in pins.TRACKS[name].metrics:
        if metric.kind == "defect":
            assert any(metric.name in grade["defects"] for grade in grades), metric.name
        else:
            assert {grade["scores"][metric.name] for grade in grades} > {None, 0, 1}, metric.name
    outcomes = {(grade["status"], grade["correct"], grade["abstained"]) for grade in grades}
    assert outcomes == {("no_answer", False, False), *(("graded", a, b) for a in (True, False) for b in (True, False))}


def test_the_command_changes_a_grade_only_with_a_new_version(monkeypatch, tmp_path):
    traces = {"abstains": pins.read_traces("query")["another patient"]}
    monkeypatch.setattr(pins, "DATA", tmp_path)
    (tmp_path / "query.grades.json").write_text('{"grader_version": 0, "grades": {}}')
    pins.pin("query", traces)
    before = pins.read_pins("query")
    monkeypatch.setattr(supporting_calls, "calls_that_read_data", lambda calls: ["call:1"])
    with pytest.raises(SystemExit, match="raise the grader's version and pin again with python -m"):
        pins.pin("query", traces)
    assert pins.read_pins("query") == before
    monkeypatch.setattr(pins.TRACKS["query"], "grader_version", before[0] + 1)
    pins.pin("query", traces)
    version, grades = pins.read_pins("query")
    assert (version, grades != before[1]) == (before[0] + 1, True)
