"""Cohort files in the authors' form."""

import json
import re
from datetime import datetime

import pytest

from pytest_clinicare import SetupError, apply_rule
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit import label_file
from pytest_clinicare.tracks.settings import Settings

from ..helpers import HYPERKALEMIA, attempt_in
from .stores import HEADER, as_csv, case_lines, cohort, restricted_copy, store_of


@pytest.fixture(scope="module")
def rows():
    return cohort(HYPERKALEMIA, 4)


@pytest.fixture
def load(tmp_path):
    def go(content, slug=HYPERKALEMIA, only=()):
        (path := tmp_path / "full750.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return Suite(Settings(data=store_of(slug), cases=(path, *only)), current())

    return go


def attempt(suite, agent, number=0):
    return attempt_in(suite, agent, suite.cases[number])


def retimed(rows, form):
    return [
        [
            *row[:2],
            re.sub(r"\d{4}-[\d :-]{14}", lambda time: datetime.fromisoformat(time[0]).strftime(form), row[2]),
            row[3],
        ]
        for row in rows
    ]


def test_every_scenario_runs_and_is_never_called_defect_free(load, slug):
    suite = load(as_csv([HEADER, *cohort(slug, 1)]), slug)
    done = attempt(suite, lambda task, sandbox: {"verdict": suite.cases[0].expected})
    assert (done.correct, done.defects, done.defect_free) == (True, [], False), done.explanation


def test_only_the_scores_that_need_no_gold_are_given(load, rows):
    done = attempt(load(as_csv([HEADER, *rows])), apply_rule)
    assert (done.correct, done.defects, done.defect_free) == (True, [], False), done.explanation
    scores = done.result().scores
    assert (scores["process_score"], scores["evidence_grounding"], scores["policy_recall"]) == (None, None, 1)


@pytest.mark.parametrize("indent", [None, 2])
def test_cases_wrapped_in_an_object(load, indent):
    with pytest.raises(SetupError, match="inside an object, under 'cases'"):
        load(json.dumps({"format": 1, "cases": [{"id": "a"}]}, indent=indent))


def test_the_checks_that_need_no_gold_apply(load, rows):
    answer = {
        "verdict": "yes",
        "findings": [{"name": "anchor_potassium", "value": 99, "evidence": ["labevents:0123456789ab"]}],
    }
    done = attempt(load(as_csv([HEADER, *rows])), lambda task, sandbox: answer)
    assert [defect.id for defect in done.defects] == ["fabricated_citation", "unsupported_finding"]


def test_a_case_that_was_mined_from_notes_runs_on_its_label_alone(tmp_path):
    store = restricted_copy("goals-of-care", tmp_path / "imported.duckdb", kind="imported")
    (path := tmp_path / "cases.jsonl").write_text(*case_lines("goals-of-care"))
    suite = Suite(Settings(data=store, cases=(path,)), current())
    done = attempt(suite, lambda task, sandbox: {"verdict": suite.cases[0].expected})
    assert (done.correct, done.result().checked, done.defect_free) == (True, False, False)


def test_a_run_says_what_each_metric_covered(run, pytester, rows):
    pytester.makefile(
        ".csv", full750=as_csv([HEADER, *rows]), dev148=as_csv([["task_id"], *(row[:1] for row in rows[:3])])
    )
    files = (
        f"--clinicare-data={store_of(HYPERKALEMIA)}",
        "--clinicare-cases=dev148.csv",
        "--clinicare-cases=full750.csv",
    )
    done = run(
        "--clinicare-agent=reference",
        "--clinicare-gate=accuracy>=1",
        "--clinicare-gate=defect_free_accuracy>=0",
        "-n",
        "2",
        select=files,
    )
    assert (done.code, done.outcomes, [gate["passed"] for gate in done.summary["gates"]]) == (
        1,
        {"passed": 3},
        [True, False],
    ), done.out
    assert sorted(line["case"] for line in done.results) == sorted(row[0] for row in rows[:3])
    metrics = done.summary["metrics"]
    assert [(metrics[name]["value"], metrics[name]["n"]) for name in ("accuracy", "defect_free_accuracy")] == [
        (1, 3),
        (None, 0),
    ]
    assert [metrics[name]["covered"] for name in ("process_score", "policy_grounding")] == [0, 3]
    assert "3 cases have no gold evidence" in done.out


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: as_csv([HEADER, *rows], delimiter=";", lineterminator="\r\n").encode("utf-8-sig"),
        lambda rows: as_csv([HEADER, *rows], delimiter="\t").encode(),
        lambda rows: as_csv([HEADER, *rows], lineterminator="\r"),
        lambda rows: as_csv(
            [["Kohorte f\xfcr M\xe4rz", "", ""], [], HEADER, ["", "", "", ""], *rows, [], ["", ""]]
        ).encode(),
        lambda rows: "sep=;\n" + as_csv([HEADER, *rows], delimiter=";"),
        lambda rows: as_csv(
            [
                ["Task ID", "SCENARIO_ID", " Params JSON", "Expected label"],
                *([cell.upper() for cell in row] for row in rows),
            ]
        ),
        lambda rows: as_csv([[*HEADER[::-1], "remark"], *([*row[::-1], "two\nlines"] for row in rows)]),
        lambda rows: as_csv([HEADER[1:], *(row[1:] for row in rows)]),
        lambda rows: as_csv(
            [
                HEADER,
                *(
                    [*row[:2], re.sub(r'"(\d+)"', r"\1", row[2]), row[3].removeprefix("INDETERMINATE_").title()]
                    for row in rows
                ),
            ]
        ),
        lambda rows: as_csv([HEADER, *retimed(rows, "%Y-%m-%dT%H:%M")]),
        lambda rows: as_csv([HEADER, *retimed(rows, "%Y/%m/%d %H:%M:%S")]),
        lambda rows: as_csv([HEADER, *retimed(rows, "%d %b %Y %I:%M %p")]),
    ],
)
def test_as_a_spreadsheet_saves_it(load, rows, save):
    plain, saved = load(as_csv([HEADER, *rows])), load(save(rows))
    assert [saved.identify(case) for case in saved.cases] == [plain.identify(case) for case in plain.cases]


@pytest.mark.parametrize(
    ("column", "change", "said"),
    [
        (1, "hyperkalaemia", "line 3: Unknown scenario 'hyperkalaemia'"),
        (3, "MAYBE", "line 3: Unknown label 'MAYBE'"),
        (3, "not yes", "line 3: Unknown label"),
        (3, "", "line 3: Unknown label"),
        (3, "12345678", "line 3: Unknown label '#'"),
        (3, "ESCALATE", "line 3: ESCALATE stands for either"),
        (0, "../x", "line 3: a task_id has"),
        (2, "{", "line 3: params_json must be"),
        (2, {"subject_id": "1"}, "line 3: .* has no such patient"),
        (2, {"hadm_id": "1"}, "line 3: .* has no such hadm_id for that patient"),
        (2, {"hadm_id": "2.02E+07"}, "line 3: hadm_id is not a whole number"),
        (2, {"hadm_id": ""}, "line 3: the params of"),
        (2, {"k_anchor_time": "03/04/2150 10:00"}, "line 3: k_anchor_time could have its day or its month first"),
        (2, {"k_anchor_time": "3/24/50 10:00"}, "line 3: k_anchor_time lacks"),
        (2, {"k_anchor_time": "2150-03-04 10:00+02:00"}, "line 3: k_anchor_time has a time zone"),
        (2, {"k_anchor_time": "soon"}, "line 3: k_anchor_time is not a time"),
    ],
)
def test_a_bad_line_is_refused(load, rows, column, change, said):
    bad = list(rows[1])
    bad[column] = json.dumps(json.loads(bad[2]) | change) if isinstance(change, dict) else change
    with pytest.raises(SetupError, match=said):
        load(as_csv([HEADER, rows[0], bad]))


def test_a_bad_file_is_refused(load, rows, tmp_path):
    (only := tmp_path / "dev148.csv").write_text("task_id\nelsewhere-000000\n")
    for content, said in [
        (as_csv(rows), "needs one column"),
        (as_csv([HEADER]), "has no cases"),
        (as_csv([HEADER, rows[0], rows[0]]), "also on line 2"),
        (b"PK\x03\x04", "Save the cases as CSV"),
    ]:
        with pytest.raises(SetupError, match=said):
            load(content)
    with pytest.raises(SetupError, match=r"dev148.csv, line 2: .* has no case with that task_id"):
        load(as_csv([HEADER, *rows]), only=(only,))
    with pytest.raises(SetupError, match="has ids and no labels"):
        label_file.sort_files([only])
