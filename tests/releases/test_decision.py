"""Gates and baselines, on made-up results."""

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.runs.baseline import Baseline
from pytest_clinicare.runs.decision import Criteria, exit_code
from pytest_clinicare.runs.gates import Gate
from pytest_clinicare.tracks.base import CaseInfo

from .made import HEADER, decide, failed, results, store


def gates(*texts, max_ungraded=None):
    return Criteria.read(texts, None, None, max_ungraded)


@pytest.fixture
def against(tmp_path):
    return lambda made, detect=None, **header: Criteria.read(
        [], store(tmp_path / "base", made, **header).path, detect, None
    )


@pytest.mark.parametrize(("right", "code"), [(599, 1), (600, 0)])
@pytest.mark.parametrize("gate", ["accuracy>=0.8", "Accuracy >= 80%"])
def test_one_unrounded_decision(gate, right, code):
    summary = decide(gates(gate), results("1" * right + "0" * (750 - right)))
    assert exit_code(summary, missed=True) == code
    assert f"({right} of 750)" in summary.gates[0].detail


def test_a_near_miss_is_not_shown_as_a_hit():
    [outcome] = decide(gates("accuracy>=0.66667"), results("110")).gates
    assert (outcome.passed, "0.6667" in outcome.detail) == (False, False)


@pytest.mark.parametrize(
    ("gate", "outcomes", "failing"),
    [
        ("accuracy.low>=0.7", "1111111110", ["accuracy.low>=0.7"]),
        ("ece<=0.5", "11", ["ece<=0.5"]),
        ("cost<=5", "11", ["cost<=5"]),
        ("seconds_per_case<=5", "11", []),
        ("cases>=750", "11", ["cases>=750"]),
        ("over_abstention<=0.1", "eeee", ["graded"]),
        ("over_abstention<=0.1", "1" * 19 + "e", []),
        ("accuracy>=0.1", "111i", ["complete"]),
        ("s1:accuracy>=0.5", "0" * 30 + "1" * 30, []),
        ("*:defect_free_accuracy>=0.5", "1" * 30 + "d" * 30, ["s1:defect_free_accuracy>=0.5"]),
        ("s0:over_abstention<=0.1", "e" * 30 + "1" * 720, ["s0:over_abstention<=0.1"]),
        ("s9:calls<=10", "11", ["s9:calls<=10"]),
    ],
)
def test_what_fails(gate, outcomes, failing):
    assert failed(decide(gates(gate), results(outcomes))) == failing


def test_the_share_of_ungraded_cases_is_a_setting():
    assert failed(decide(gates("accuracy>=0.5", max_ungraded="25%"), results("111e"))) == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("accuracy", "in quotes"),
        ("acuracy>=0.7", "Did you mean 'accuracy'"),
        ("over_commitment<=10", "write 10%"),
        ("ece.low<0.1", "no interval"),
        ("accuracy>=nan", "Cannot read"),
        ("accuracy>=0,7", "Cannot read"),
    ],
)
def test_a_bad_gate_is_refused(text, said):
    with pytest.raises(SetupError, match=said):
        Gate.read(text)


@pytest.mark.parametrize("text", ["a-b:accuracy.low>=0.7", "cost<1500", "tokens<=20000000", "ece<=0.00001"])
def test_a_gate_reads_back_as_written(text):
    assert str(Gate.read(text)) == text


def test_twins_count_once(against):
    criteria = against(results("1" * 30))
    assert failed(decide(criteria, results("0" * 10 + "1" * 20))) == []
    summary = decide(criteria, results("01" * 6 + "1" * 18))
    assert failed(summary) == ["baseline:accuracy", "baseline:defect_free_accuracy"]
    change = summary.baseline.changes[0]
    assert (change.p, len(change.broke), change.fixed) == (1 / 64, 6, [])
    assert change.low < -0.2 < change.high


def test_repeats_count_once(against):
    repeated = [r for repeat in range(1, 9) for r in results("01" * 3 + "1" * 24, repeat=repeat)]
    assert decide(against(results("1" * 30)), repeated).baseline.changes[0].p == 1 / 8


def test_new_defects_fail_by_themselves(against):
    assert failed(decide(against(results("1" * 30)), results("d" * 30))) == ["baseline:defect_free_accuracy"]


def test_a_lost_scenario_fails_though_another_gained(against):
    summary = decide(against(results("1" * 30 + "0" * 30)), results("0" * 30 + "1" * 30))
    assert failed(summary) == ["baseline:scenarios"]
    assert summary.gates[-1].detail.startswith("s0, accuracy: 100.0% to 0.0%")


def test_a_pass_says_what_it_could_have_detected(against):
    summary = decide(against(results("1" * 120)), results("1" * 60))
    assert "These 60 cases could have detected a drop of 20.0 points" in summary.gates[0].detail


def test_a_run_too_small_or_too_noisy_for_the_drop(against):
    criteria = against(results("1100" * 100), detect=0.05)
    few = [CaseInfo(id=r.case, **r.model_dump(include=CaseInfo.model_fields.keys())) for r in results("1" * 50)]
    with pytest.raises(SetupError, match="50 cases are too few"):
        criteria.check(HEADER, few)
    assert failed(decide(criteria, results("1100" * 100))) == []
    assert "baseline:accuracy" in failed(decide(criteria, results("0011" * 30 + "1100" * 70)))


@pytest.mark.parametrize(
    ("made", "header", "said"),
    [
        (results("11"), {"seed": 1}, "from seed 0 to seed 1"),
        (results("11"), {"grader": 2}, "clinicare regrade"),
        (results("11"), {"salt": "x"}, "CLINICARE_SALT"),
        (results("11"), {"hashes": {"policies": None}}, "policies changed"),
        (results("1", content="other-0"), {}, "the data changed"),
        (results("1", content="data-x"), {}, "question, rule or label changed"),
        (results("111111"), {}, "it lacks 2 of"),
    ],
)
def test_a_baseline_that_does_not_fit_is_refused(against, made, header, said):
    with pytest.raises(SetupError, match=said):
        decide(against(results("1111")), made, **header)


@pytest.mark.parametrize(("outcomes", "said"), [("111i", "incomplete"), ("eeee", "would hide a drop")])
def test_a_broken_baseline_is_refused(against, outcomes, said):
    with pytest.raises(SetupError, match=said):
        decide(against(results(outcomes)), results("0000"))


def test_a_baseline_file_is_small_and_replaces_only_its_like(tmp_path):
    run, file = store(tmp_path / "run", results("1d0" * 250)), tmp_path / "baseline.json"
    assert [main(["baseline", str(run.path), "--out", str(file)]) for _ in range(2)] == [0, 0]
    assert Baseline.read(file) == Baseline.read(run.path)
    assert file.stat().st_size < 50_000
    file.write_text("notes")
    assert (main(["baseline", str(run.path), "--out", str(file)]), file.read_text()) == (2, "notes")


def test_a_leaderboard(tmp_path, capsys):
    outcomes = {"showy": "d" * 20 + "1" * 10, "sound": "0" * 2 + "1" * 28, "small": "0" * 12 + "1" * 16}
    for name, own in outcomes.items():
        store(tmp_path / name, results(own), agent=name, hashes={"data": name})
    assert main(["compare", *(str(tmp_path / name) for name in outcomes)]) == 0
    rows = [line.split() for line in capsys.readouterr().out.replace(f"{tmp_path}/", "").splitlines()]
    assert rows[0][2] == "28"
    assert rows[4:7] == [
        ["showy", "showy", "100.0%", "1", "28.6%", "3"],
        ["sound", "sound", "92.9%", "2", "92.9%", "1"],
        ["small", "small", "57.1%", "3", "57.1%", "2"],
    ]
    assert ["showy", "sound", "2", "0", "0.5", "0.5", "no", "clear", "difference"] in rows
    assert ["showy", "small", "12", "0", "0.00049", "0.0024", "better"] in rows
