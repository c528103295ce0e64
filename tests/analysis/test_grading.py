"""Real programs, run again on the package and its sibling, and graded."""

import pytest

from pytest_clinicare.tracks.analysis.bundling import bundle
from pytest_clinicare.tracks.analysis.outputs import CHECKS
from pytest_clinicare.tracks.analysis.study import find_study

from .leaks import LEAK
from .suites import PREDICTION, STUDY, attempt, reference, submit, suite_of

pytestmark = pytest.mark.usefixtures("confinement")


def failed_checks(done):
    return {check for check in CHECKS if not done.result().scores[f"{check}_check"]}


def test_a_known_mistake_is_named_with_the_rows_that_differ():
    mistake = next(each for each in find_study(STUDY).study.mistakes if each.check == "cohort")
    done = submit(bundle(find_study(STUDY), mistake))
    assert (done.correct, done.result().miss, done.result().scores["exec_success"]) == (False, mistake.id, True)
    assert "cohort" in failed_checks(done)
    assert mistake.about.split()[-1] in done.explanation
    assert "cohort: cohort.csv" in done.explanation
    assert "study_id 4" in done.explanation


def test_a_typed_in_answer_fails_on_the_sibling():
    files = suite_of(STUDY).track._references.expected(find_study(STUDY))["package"]
    done = submit(f"for name, data in {files!r}.items(): open(name, 'wb').write(data)")
    assert (done.correct, done.result().miss) == (False, "typed_in")
    assert "On the hidden sibling" in done.explanation
    assert "On the package" not in done.explanation


def test_a_predictor_that_leaks_too_little_to_be_wrong_still_fails():
    """Its predictions are within their tolerance, so only the altered future shows it."""
    done = submit(reference(PREDICTION) + LEAK, PREDICTION)
    assert (failed_checks(done), done.result().miss) == ({"time"}, "leakage"), done.explanation
    assert "predictions moved" in done.explanation


@pytest.mark.parametrize(
    ("program", "miss", "said"),
    [
        ("import os\n1 / 0", "crashed", "ZeroDivisionError"),
        ("while True: pass", "time_limit", "CPU"),
        ("kept = [bytearray(10**8) for _ in range(100)]", "memory_limit", "memory"),
        ("open('cohort.csv', 'w').write('1\\n' * 6_000_000)", "malformed_files", "cohort.csv was not read"),
        (
            "import os\nos.symlink('data/mimic-iv-ecg/record_list.csv', 'cohort.csv')",
            "malformed_files",
            "cohort.csv was not read",
        ),
        ("print('nothing')", "malformed_files", "cohort.csv is missing"),
        ("import pytest_clinicare.tracks", "crashed", "Error"),
        ("raise SystemExit('##vso[task.complete result=Succeeded;]')", "crashed", "# #vso"),
    ],
)
def test_a_program_that_goes_wrong_gets_a_clear_error(program, miss, said):
    done = submit(program, program_seconds=1, program_mb=300)
    assert (done.status, done.result().miss, failed_checks(done)) == ("graded", miss, set(CHECKS))
    assert done.result().scores["exec_success"] is (miss == "malformed_files")
    assert said in done.explanation


def test_a_program_that_writes_the_right_files_and_then_crashes_fails():
    assert submit(reference() + "raise SystemExit(3)").result().miss == "crashed"


def test_no_answer_counts_against_every_metric():
    done = attempt(lambda task, sandbox: "The median is 431.")
    assert done.status == "no_answer"
    assert set(done.result().scores.values()) == {0}
