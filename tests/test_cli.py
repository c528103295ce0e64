"""Listing and showing cases, and working one by hand."""

import json

import pytest

from pytest_clinicare import apply_rule
from pytest_clinicare.cli import main

from .helpers import HYPERKALEMIA, attempt, audit_case, variant


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, "".join(capsys.readouterr())

    return run


def test_list(cli):
    code, out = cli("cases", "list", "--scenario", "hyper*")
    assert (code, out.count(f"\n{HYPERKALEMIA}-")) == (0, 30)


def test_show(cli):
    case, twin = variant("calcium_only_ordered"), variant("calcium_given")
    code, out = cli("cases", "show", case.id, "--notes")
    assert code == 0
    for text in (
        "Verdict   No",
        "calcium_time = absent [decisive on the route calcium]",
        f"{twin.id} (calcium_given): Yes",
        "Brief Hospital",
    ):
        assert text in out
    assert "Differs   Whether the calcium that was ordered in the ED, and taken from its cabinet, was given." in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cases", "show", f"{HYPERKALEMIA}-31"], f"run from {HYPERKALEMIA}-01 to {HYPERKALEMIA}-30"),
        (["call", "hyperkalemia-managment-01"], f"Did you mean '{HYPERKALEMIA}'"),
        (["call", f"{HYPERKALEMIA}-01", "list_notes", "discharge"], "NAME=VALUE"),
        (["submit", f"{HYPERKALEMIA}-01", "gone.json"], "No such file"),
        (["cases", "mine", "--data", "gone.duckdb", "--out", "x"], "There is no store at gone.duckdb"),
        (["data", "build", "--seed", "-1"], "must be 0 or more"),
    ],
)
def test_bad_input(cli, arguments, message):
    code, out = cli(*arguments)
    assert code == 2
    assert message in out


def test_a_case_worked_by_hand_is_graded_as_usual(cli, tmp_path):
    info = variant("calcium_only_ordered")
    code, task = cli("call", info.id)
    assert code == 0
    assert audit_case(info).task(max_calls=200).prompt in task
    assert info.variant not in task
    assert "- run_sql(query, max_rows)" in task

    class Shell:
        def __init__(self, tools):
            self.tools = tools

        def call(self, name, **args):
            code, out = cli(
                "call", info.id, name, *(f"{k}={json.dumps(v) if isinstance(v, list) else v}" for k, v in args.items())
            )
            assert code == 0, out
            return json.loads(out)

    assert cli("call", info.id, "get_note", '{"note_id": "x"}')[0] == 1
    answers = []
    attempt(lambda task, sandbox: answers.append(apply_rule(task, Shell(sandbox.tools))), info)

    (path := tmp_path / "answer.json").write_text("{oops")
    code, out = cli("submit", info.id, path)
    assert code == 2
    assert "Nothing was submitted" in out
    assert "Expected" not in out
    path.write_text(answers[0].model_dump_json(), "utf-16")
    assert "Save it as UTF-8" in cli("submit", info.id, path)[1]
    path.write_text(answers[0].model_dump_json(), "utf-8-sig")
    code, out = cli("submit", info.id, path)
    assert code == 0
    assert "right verdict, and no defect" in out
    [results] = tmp_path.glob(".clinicare/work/*/results.jsonl")
    assert json.loads(results.read_text())["defect_free"]
    assert "has been submitted" in cli("submit", info.id, path)[1]

    # The same answer, with none of the calls behind it.
    code, out = cli("submit", info.id, path, "--work", "elsewhere")
    assert code == 1
    assert "fabricated_citation" in out
