"""Gates and baselines, on made-up results."""

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.runs import leaderboard
from pytest_clinicare.runs.baseline import Baseline
from pytest_clinicare.runs.decision import Criteria, exit_code
from pytest_clinicare.runs.gates import Gate
from pytest_clinicare.sandbox.usage import Usage
from pytest_clinicare.tracks.declarations import CaseInfo

from .made import HEADER, decide, failed, results, store


def gates(*texts, max_ungraded=None):
    return Criteria.read(texts, max_ungraded=max_ungraded)


@pytest.fixture
def against(tmp_path):
    return lambda made, detect=None, **header: Criteria.read(
        [], [store(tmp_path / "base", made, **header).path], detect=detect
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
        ("over_abstention<=0.1", "eeee", ["graded", "over_abstention<=0.1"]),
        ("over_abstention<=0.1", "1" * 19 + "e", []),
        ("accuracy>=0.1", "111i", ["complete", "accuracy>=0.1"]),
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
        Gate.read(text).check_metric({})


@pytest.mark.parametrize("text", ["a-b:accuracy.low>=0.7", "cost<1500", "tokens<=20000000", "ece<=0.00001"])
def test_a_gate_reads_back_as_written(text):
    assert str(Gate.read(text)) == text


def test_twins_count_once(against):
    criteria = against(results("1" * 30))
    assert decide(criteria, results("0" * 10 + "1" * 20)).baseline.changes[0].p == 1 / 32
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
    assert "could have detected a drop of 20.0 points. On 60 cases." in summary.gates[0].detail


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
        (results("11"), {"hashes": {"policies": None}}, "ran with --clinicare-no-policy"),
        (results("1", content="other-0"), {}, "the data changed"),
        (results("1", content="data-x"), {}, "question, policy, rule or label changed"),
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
    assert ["showy", "sound", "2", "0", "1", "1", "no", "clear", "difference"] in rows
    assert ["showy", "small", "12", "0", "0.031", "0.094", "no", "clear", "difference"] in rows
    assert ["sound", "showy", "18", "0", "0.0039", "0.012", "better"] in rows


def states(summary):
    return {gate.gate: gate.state for gate in summary.gates}


@pytest.mark.parametrize(
    ("before", "after", "state", "code"),
    [
        ("1" * 6, "0" * 6, "undecided", 2),
        ("1" * 50, "0" * 10 + "1" * 40, "undecided", 2),
        ("1" * 50, "0" * 12 + "1" * 38, "fail", 1),
        ("1" * 60, "0" * 3 + "1" * 57, "undecided", 2),
        ("1" * 62, "0" * 3 + "1" * 59, "pass", 0),
        ("0" * 6, "1" * 6, "pass", 0),
    ],
)
def test_a_baseline_has_three_outcomes(against, before, after, state, code):
    summary = decide(against(results(before, size=99)), results(after, size=99))
    assert (states(summary)["baseline:accuracy"], exit_code(summary, missed=True)) == (state, code)


def test_as_many_cases_as_an_undecided_baseline_asks_for_settle_it(against):
    criteria, lost = against(results("1" * 750, size=750)), "00" + "1" * 18
    [change, _] = (summary := decide(criteria, results(lost, size=750))).baseline.changes
    assert f"About {change.cases_to_settle} cases would settle it; so would 9 repeats" in summary.gates[0].detail
    larger = results((lost * 50)[: change.cases_to_settle], size=750)
    assert states(decide(criteria, larger))["baseline:accuracy"] == "fail"


def test_a_failed_gate_outweighs_an_undecided_one(tmp_path):
    criteria = Criteria.read(["accuracy>=0.5"], [store(tmp_path, results("11")).path])
    assert exit_code(decide(criteria, results("00")), missed=True) == 1


def test_an_outage_is_not_a_case_that_broke(against):
    summary = decide(against(results("1" * 30)), results("i" * 20 + "1" * 10))
    assert [(change.cases, change.broke, change.after) for change in summary.baseline.changes] == [(10, [], 1)] * 2
    assert list(states(summary).values()) == ["fail", "undecided", "undecided"]


def test_every_baseline_applies(tmp_path):
    low, high = (store(tmp_path / name, results(name * 30)).path for name in "01")
    summary = decide(Criteria.read([], [low], ini_baselines=[high]), results("0" * 30))
    assert failed(summary) == ["baseline:accuracy", "baseline:defect_free_accuracy"]
    assert [len(comparison.changes[0].broke) for comparison in summary.comparisons] == [30, 0]


@pytest.mark.parametrize("broke", [10, 12])
def test_compare_and_the_baseline_make_one_test(tmp_path, broke):
    runs = [
        store(tmp_path / name, results(own, size=99))
        for name, own in [("a", "1" * 50), ("b", ("0" * broke).ljust(50, "1"))]
    ]
    [change, _] = decide(Criteria.read([], [runs[0].path]), runs[1].results).baseline.changes
    [contest] = leaderboard.rank(runs)["accuracy"].contests
    assert (contest.p, contest.corrected <= leaderboard.LEVEL) == (2 * change.p, change.dropped)


def test_repeats_are_not_cases():
    repeated = [r for repeat in range(1, 751) for r in results("1", repeat=repeat)]
    summary = decide(gates("cases>=750", "accuracy.low>=0.99"), repeated)
    assert (summary.cases, summary.attempts, len(failed(summary))) == (1, 750, 2)
    assert summary.metrics["accuracy"] == decide(gates(), results("1")).metrics["accuracy"]


@pytest.mark.parametrize(("measured", "passes"), [(1, False), (28, False), (29, True)])
@pytest.mark.parametrize(
    ("gate", "has", "lacks"),
    [
        ("ece<=0.05", {"confidence": 1.0}, {}),
        ("cost_per_case<=3", {"usage": Usage(cost=3)}, {}),
        ("cost<=90", {"usage": Usage(cost=3)}, {}),
        ("tokens_per_case<=9", {"usage": Usage(input_tokens=9)}, {"usage": Usage(cost=1)}),
        ("defect_free_accuracy>=1", {}, {"checked": False}),
        ("process_score>=1", {"scores": {"process_score": 1}}, {"checked": False}),
    ],
)
def test_a_gate_needs_its_metric_on_nearly_every_case(gate, has, lacks, measured, passes):
    made = results("1" * 30, **has)[:measured] + results("1" * 30, **lacks)[measured:]
    [outcome] = decide(gates(gate), made).gates
    assert (outcome.passed, "was not measured" in outcome.detail) == (passes, not passes)


@pytest.mark.parametrize(
    ("gate", "fields"),
    [
        ("over_commitment<1", {"should_abstain": True}),
        ("over_abstention<1", {"abstained": True}),
        ("abstention_rate<1", {"abstained": True}),
        ("cost_per_case<2", {"usage": Usage(cost=2)}),
        ("cost<60", {"usage": Usage(cost=2)}),
        ("calls_per_case<9", {"calls": 9}),
        ("seconds_per_case<9", {"seconds": 9}),
        ("seconds<270", {"seconds": 9}),
    ],
)
def test_a_crash_does_not_help_to_pass(gate, fields):
    crashed = results("e" * 30, should_abstain=fields.get("should_abstain", False))[29:]
    assert failed(decide(gates(gate), results("1" * 29, **fields) + crashed)) == [gate]
