"""Mining the open demo, and running what was mined."""

import contextlib
import io
import json
import os
import re
import shutil
import stat
import subprocess
from collections import Counter
from dataclasses import replace

import duckdb
import pytest

from pytest_clinicare._errors import SetupError
from pytest_clinicare.agents.scripted import reference
from pytest_clinicare.cli import main
from pytest_clinicare.ehr.store import Store
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit.case_file import case_id
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.mining import mine
from pytest_clinicare.tracks.settings import Settings

from ..helpers import attempt_in, once
from .stores import on_real_data


@pytest.fixture(scope="session")
def mined(demo_store, shared_tmp):
    def write(path):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            assert main(["cases", "mine", "--data", str(demo_store), "--out", str(path), "--limit", "40"]) == 0
        path.with_suffix(".txt").write_text(printed.getvalue())

    return once(shared_tmp / "mined.jsonl", write)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_mining_labels_enough_and_says_what_it_left_out(mined):
    cases = lines(mined)
    decided = Counter(case["scenario"] for case in cases if case["verdict"] in ("yes", "no"))
    assert decided.total() >= 120
    assert sum(count >= 10 for count in decided.values()) >= 5
    assert {case["label"] for case in cases} == {"rule-labelled"}
    printed = mined.with_suffix(".txt").read_text()
    assert "left out: needs discharge_notes, which the store lacks" in printed
    assert "left out: the question's premise is false" in printed
    assert re.search("Not mined.*goals-of-care", printed)
    assert "FAILED" not in printed
    assert f"Wrote {len(cases)} rule-labelled cases" in printed
    assert not [case for case in cases for value in case["params"].values() if value in printed]


def test_no_verdict_takes_more_than_its_share(mined):
    verdicts = Counter(case["verdict"] for case in lines(mined) if case["scenario"] == "post-ct-aki")
    assert verdicts == {"yes": 3, "no": 16, "lack_of_data": 6, "medically_ambiguous": 3}


@pytest.mark.skipif(os.name == "nt", reason="has no such modes")
def test_the_file_is_private(mined):
    assert stat.S_IMODE(mined.stat().st_mode) == 0o600


def test_the_reference_runs_each_kind(demo_store, mined):
    suite = Suite(Settings(data=demo_store, cases=(mined,)), current())
    for info in {(info.scenario, info.expected): info for info in suite.cases}.values():
        result = attempt_in(suite, reference, info)
        assert result.defect_free, result.explanation


@pytest.mark.slow
def test_the_reference_runs_them_all(pytester, demo_store):
    path = pytester.path / "all.jsonl"
    assert main(["cases", "mine", "--data", str(demo_store), "--out", str(path), "--limit", "1000"]) == 0
    options = (f"--clinicare-data={demo_store}", f"--clinicare-cases={path}")
    done = pytester.runpytest_subprocess("--clinicare-agent=reference", *options, "-n", "2")
    done.assert_outcomes(passed=len(lines(path)))
    done.stdout.fnmatch_lines(["reference on * rule-labelled cases (real data)"])


@pytest.fixture
def store(demo_store):
    with Store(demo_store) as store:
        yield store


def asking(sql, slug="readmission-30d", **changes):
    scenario = catalog().scenarios[slug]
    changed = scenario.model_copy(update={"mining": scenario.mining.model_copy(update={"sql": sql}), **changes})
    return replace(on_real_data(slug).policy, scenario=changed)


def test_a_seed_sets_the_draw(store):
    first, again, other = (mine(on_real_data("readmission-30d").policy, store, 3, seed) for seed in (1, 1, 2))
    assert first.cases == again.cases != other.cases
    assert len(first.cases) == 3
    assert first.eligible == 3 + first.left_out.total()


def test_a_false_premise_is_no_case(store):
    wards = "SELECT subject_id, hadm_id FROM admissions ANTI JOIN icustays USING (hadm_id) ORDER BY hadm_id LIMIT 5; "
    mined = mine(asking(wards), store, 10)
    assert (mined.cases, mined.left_out) == ([], {"the question's premise is false": 5})


def test_a_case_with_a_false_premise_still_runs(store, demo_store, tmp_path):
    [row] = store.query(
        "SELECT subject_id, hadm_id FROM admissions WHERE discharge_location = 'DIED' LIMIT 1"
    ).to_pylist()
    line = {"format": 1, "id": "old", "scenario": "readmission-30d", "subject_id": row["subject_id"], "params": row}
    (path := tmp_path / "cases.jsonl").write_text(json.dumps(line | {"verdict": "lack_of_data"}))
    suite = Suite(Settings(data=demo_store, cases=(path,)), current())
    assert attempt_in(suite, reference, suite.cases[0]).defect_free


def test_the_search_of_a_full_store_is_bounded(store):
    everyone = "SELECT (SELECT min(subject_id) FROM patients) AS subject_id, range AS hadm_id FROM range(546028)"
    mined = mine(asking(everyone), store, 5)
    assert mined.eligible == mined.left_out.total() == 546_028
    assert mined.left_out["the patient has no such admission"] == 300


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("audit.decline('the dose is unclear')", "the dose is unclear"),
        (
            "audit.decline(f'left on {audit.admission.end}')",
            "the rule declined it, for a reason that may quote the chart",
        ),
        ("raise ValueError(audit.admission.row)", "THE RULE FAILED with ValueError"),
        ("audit.call('get_admission_details', hadm_id=1)", "THE RULE FAILED with ToolError"),
    ],
)
def test_no_reason_quotes_a_restricted_chart(store, tmp_path, body, reason):
    store.restricted = True
    (tmp_path / "rule.py").write_text(f"def decide(audit):\n    {body}\n")
    assert mine(asking("FROM admissions LIMIT 2", folder=tmp_path), store, 5).left_out == {reason: 2}


def test_a_query_that_fails_quotes_no_restricted_row(store):
    store.restricted = True
    with pytest.raises(SetupError, match=r"lacks a column: ConversionException$"):
        mine(asking("SELECT subject_id, admission_type::INTEGER AS hadm_id FROM admissions"), store, 5)
    with pytest.raises(SetupError, match=r"lacks a column: .*hadm_id"):
        mine(asking("SELECT subject_id FROM patients"), store, 5)


def test_a_file_from_a_restricted_store_is_kept_from_git(demo_store, tmp_path, capsys):
    shutil.copyfile(demo_store, path := tmp_path / "store.duckdb")
    with duckdb.connect(path) as connection:
        connection.execute("""UPDATE clinicare_meta SET json = json_merge_patch(json, '{"restricted": true}')""")
    subprocess.run(["git", "init", "-q", repository := tmp_path / "repository"], check=True)
    options = ["--scenario", "readmission-30d", "--limit", "1", "--seed", "3"]
    assert main(["cases", "mine", "--data", str(path), "--out", str(repository / "new/cases.jsonl"), *options]) == 0
    assert "git ignores it" in capsys.readouterr().out
    assert len(lines(repository / "new/cases.jsonl")) == 1
    assert not subprocess.run(["git", "status", "--porcelain"], cwd=repository, capture_output=True, check=True).stdout


def test_the_prompt_states_a_stand_in(demo_store, mined):
    suite = Suite(Settings(scenarios=("post-ct-aki",), data=demo_store, cases=(mined,)), current())
    stand_in = catalog().scenarios["post-ct-aki"].mining.stand_ins["radiology_notes"]
    assert stand_in.strip() in CaseRun(suite, suite.cases[0]).environment.task.prompt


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
        Suite(Settings(data=demo_store, cases=(path,)), current())


def test_cases_mined_under_another_policy_are_labelled_again(demo_store, mined, tmp_path):
    own = [case for case in lines(mined) if case["scenario"] == "post-ct-aki"]
    older = [case | {"verdict": "medically_ambiguous", "mined_under": "another"} for case in own]
    (path := tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, older)))
    suite, said = Suite(Settings(data=demo_store, cases=(path,)), current()), []
    suite.prepare(suite.cases, said.append)
    assert {case.id: case.expected for case in suite.cases} == {case["id"]: case["verdict"] for case in own}
    assert re.search(r"labelled again: \d+ got another label, \d+ kept their label", said[0])


def test_no_mined_injury_has_a_flat_or_falling_creatinine(store):
    """The rise is checked on the store's own rows, from the last result before the order to the highest after it."""
    injured = [case for case in mine(on_real_data("post-ct-aki").policy, store, 1000).cases if case.verdict == "yes"]
    assert injured
    for case in injured:
        [row] = store.query(f"""
            WITH scan AS (
                SELECT min(ordertime) AS zero FROM poe
                WHERE hadm_id = {case.params["hadm_id"]} AND order_subtype = 'CT Scan' AND transaction_type <> 'D/C'
            )
            SELECT arg_max(valuenum, charttime) FILTER (charttime <= zero) AS before,
                max(valuenum) FILTER (charttime > zero AND charttime <= zero + INTERVAL 48 HOUR) AS after
            FROM labevents, scan WHERE subject_id = {case.subject_id} AND itemid IN (50912, 52024)
        """).to_pylist()
        assert row["after"] > row["before"]


def test_a_label_that_the_rule_disputes_is_not_graded(demo_store, mined, tmp_path):
    case = next(case for case in lines(mined) if case["verdict"] == "yes")
    (path := tmp_path / "cases.jsonl").write_text(json.dumps(case | {"verdict": "No"}))
    suite = Suite(Settings(data=demo_store, cases=(path,)), current())
    with pytest.raises(SetupError, match="and the rule says yes"):
        CaseRun(suite, suite.cases[0])
