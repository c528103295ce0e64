"""Mining the open demo, and running what was mined."""

import contextlib
import io
import json
from collections import Counter

import pytest

from pytest_clinicare._errors import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.engine.casefile import case_id
from pytest_clinicare.engine.registry import current
from pytest_clinicare.engine.settings import Settings
from pytest_clinicare.engine.suite import Suite

from ..helpers import once


@pytest.fixture(scope="session")
def mined(demo_store, shared_tmp):
    def mine(path):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            assert main(["cases", "mine", "--data", str(demo_store), "--out", str(path), "--limit", "40"]) == 0
        path.with_suffix(".txt").write_text(printed.getvalue())

    return once(shared_tmp / "mined.jsonl", mine)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_mining_labels_enough_and_says_what_it_left_out(mined):
    cases = lines(mined)
    decided = Counter(case["scenario"] for case in cases if case["verdict"] in ("yes", "no"))
    assert sum(count for _, count in decided.most_common(3)) >= 60
    assert {case["label"] for case in cases} == {"rule-labelled"}
    assert "goals-of-care" not in {case["scenario"] for case in cases}
    printed = mined.with_suffix(".txt").read_text()
    assert "left out: needs discharge_notes, which the store lacks" in printed
    assert f"Wrote {len(cases)} rule-labelled cases" in printed


def test_the_reference_runs_them(pytester, demo_store, mined):
    options = (f"--clinicare-data={demo_store}", f"--clinicare-cases={mined}")
    done = pytester.runpytest_subprocess("--clinicare-agent=reference", *options, "-n", "2")
    done.assert_outcomes(passed=len(lines(mined)))
    done.stdout.fnmatch_lines(["reference on * rule-labelled cases (real data)"])


def test_the_prompt_states_a_stand_in(demo_store, mined):
    suite = Suite(Settings(scenarios=("post-ct-aki",), data=demo_store, cases=mined), current())
    stand_in = current().scenarios["post-ct-aki"].mining.stand_ins["radiology_notes"]
    assert stand_in.strip() in suite.open(suite.cases[0]).task.prompt


def test_ids_are_the_published_ones():
    assert case_id("post-ct-aki", {"subject_id": "10000001", "hadm_id": "20000001"}) == "post-ct-aki-75b295"


def test_mining_does_not_replace_a_file_unasked(demo_store, mined, capsys):
    assert main(["cases", "mine", "--data", str(demo_store), "--out", str(mined)]) == 2
    assert "--force" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scenario": "post-ct-akj"}, "line 3: Unknown scenario 'post-ct-akj'. Did you mean"),
        ({"verdict": "perhaps"}, "line 3: verdict"),
        ({"id": "../../escape"}, "line 3: id"),
        ({"format": 2}, "line 3: the case has format 2. Upgrade"),
        ({"params": {"subject_id": "1"}}, "line 3: the params of"),
        ({"subject_id": 1, "params": {"subject_id": "1", "hadm_id": "2"}}, "line 3: .* has no such patient"),
        ({"id": "first"}, "line 3: the id first is also on line 1"),
    ],
)
def test_a_bad_line_is_refused_before_any_case_runs(demo_store, mined, tmp_path, change, message):
    good = next(case for case in lines(mined) if case["scenario"] == "post-ct-aki")
    (path := tmp_path / "cases.jsonl").write_text(
        f"{json.dumps(good | {'id': 'first'})}\r\n\r\n{json.dumps(good | change)}", "utf-8-sig", newline=""
    )
    with pytest.raises(SetupError, match=message):
        Suite(Settings(data=demo_store, cases=path), current())


def test_a_label_that_the_rule_disputes_is_not_graded(demo_store, mined, tmp_path):
    case = next(case for case in lines(mined) if case["verdict"] == "yes")
    (path := tmp_path / "cases.jsonl").write_text(json.dumps(case | {"verdict": "No"}))
    suite = Suite(Settings(data=demo_store, cases=path), current())
    with pytest.raises(SetupError, match="and the rule says yes"):
        suite.open(suite.cases[0])
