import json
import textwrap

import pytest

from pytest_clinicare import NoAnswer
from pytest_clinicare.tracks.analysis.answer import read_answer
from pytest_clinicare.tracks.analysis.comparison import compare
from pytest_clinicare.tracks.analysis.outputs import Column, Outputs, Table, column, ids, timed

OUTPUTS = Outputs(
    tables=(
        Table(file="cohort.csv", row="stay", keys=ids("stay_id")),
        Table(
            file="labels.csv",
            row="stay",
            keys=ids("stay_id"),
            columns=(
                timed("drawn", "time"),
                column("ratio", "number", tolerance=0.02),
                Column(name="large", kind="flag", borderline=("ratio", 0.5)),
                column("dose", "number"),
                column("side", "text"),
            ),
        ),
    ),
    answer=(column("n", "integer"), column("median", "number")),
)
HEADER = "stay_id,drawn,ratio,large,dose,side\n"
FIRST, SECOND = "30000001,2150-01-02 03:04:05,0.51,1,1200.5,left\n", "30000002,,0.4,0,,none\n"
GOLD = {
    "cohort.csv": b"stay_id\n30000001\n30000002\n",
    "labels.csv": (HEADER + FIRST + SECOND).encode(),
    "answer.json": b'{"n": 2.0, "median": null}',
}


def failed(**files):
    given = GOLD | {name.replace("_", "."): None if text is None else text.encode() for name, text in files.items()}
    return {
        each.check for each in compare(OUTPUTS, GOLD, {name: data for name, data in given.items() if data is not None})
    }


@pytest.mark.parametrize(
    "labels",
    [
        HEADER + SECOND + FIRST,
        f"{HEADER[:-1]},note\n{FIRST[:-1]},{'x' * 200_000}\n{SECOND[:-1]},\n",
        "\ufeff" + (HEADER.upper() + FIRST + "\n" + SECOND).replace("\n", "\r\n"),
        ",side,stay_id,drawn,ratio,large,dose,extra\n0,Left,30000001.0,2150-01-02T03:04:05.600,0.51,True,1.2005e3,x\n1,None,30000002.0,NaT,0.4,False,<NA>,y\n",
        HEADER + "30000001,2150-01-02 03:04:05+00:00,0.53,1.0,1200.55,left\n30000002,null,0.38,0,nan,none\n",
        HEADER + FIRST.replace("0.51,1", "0.495,0") + SECOND,
    ],
    ids=["order", "long-note", "bom-case-blank-crlf", "pandas", "within-tolerance", "borderline"],
)
def test_any_common_spelling_of_the_right_rows_passes(labels):
    assert failed(labels_csv=labels, answer_json='{"median": NaN, "n": "2", "more": [1]}') == set()


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        ({"cohort_csv": "stay_id\n30000001\n"}, {"cohort"}),
        ({"cohort_csv": "stay_id\n30000001\n30000002\n30000003\n"}, {"cohort"}),
        ({"labels_csv": HEADER}, {"cohort"}),
        ({"labels_csv": HEADER + FIRST.replace(":05", ":07") + SECOND}, {"time"}),
        ({"labels_csv": HEADER + FIRST.replace("0.51", "0.531") + SECOND}, {"answer"}),
        ({"labels_csv": HEADER + FIRST.replace("1200.5", "1200.7") + SECOND}, {"answer"}),
        ({"labels_csv": HEADER + FIRST.replace("1200.5", "inf") + SECOND}, {"answer"}),
        ({"labels_csv": HEADER + FIRST.replace("1200.5", "") + SECOND}, {"answer"}),
        ({"labels_csv": HEADER + FIRST + SECOND.replace("0.4,0,", "0.4,0,0")}, {"answer"}),
        ({"labels_csv": HEADER + FIRST + SECOND.replace("0.4,0", "0.4,1")}, {"answer"}),
        ({"labels_csv": HEADER + FIRST + SECOND.replace("none", "")}, {"answer"}),
        ({"answer_json": '{"n": 2.0001, "median": null}'}, {"answer"}),
        ({"answer_json": '{"n": 2, "median": 0}'}, {"answer"}),
        ({"cohort_csv": None}, {"artifacts"}),
        ({"cohort_csv": ""}, {"artifacts"}),
        ({"cohort_csv": "stay_id\n30000001\n30000002\n30000002\n"}, {"artifacts"}),
        ({"cohort_csv": "id\n30000001\n30000002\n"}, {"artifacts"}),
        ({"labels_csv": HEADER + FIRST + "30000002,\n"}, {"artifacts"}),
        ({"labels_csv": HEADER + FIRST.replace("2150-01-02", "2 Jan") + SECOND}, {"artifacts"}),
        ({"answer_json": "[" * 100_000}, {"artifacts"}),
        ({"answer_json": '{"n": 2}'}, {"artifacts"}),
        ({"answer_json": '{"n": [2], "median": null}'}, {"artifacts"}),
    ],
    ids=lambda value: "-".join(value),
)
def test_a_fault_fails_its_own_check_alone(files, checks):
    assert failed(**files) == checks


def test_a_difference_shows_the_row_and_both_values():
    given = GOLD | {"labels.csv": (HEADER + FIRST.replace("1200.5", "12") + SECOND).encode()}
    [difference] = compare(OUTPUTS, GOLD, given)
    assert difference.summary == "labels.csv: dose is wrong in 1 of 2 rows."
    assert difference.examples == ("stay_id 30000001: 12, and should be 1200.5",)


PROGRAM = "import pandas\nprint('```')\n"


@pytest.mark.parametrize(
    "returned",
    [
        {"program": PROGRAM},
        {"program": f"```python\n{PROGRAM}```"},
        PROGRAM,
        json.dumps({"program": PROGRAM}),
        json.dumps({"rationale": "x", "program": PROGRAM}),
        {"program": f"```\n{PROGRAM}```"},
        f"Here it is: {json.dumps({'confidence': 0.9, 'program': PROGRAM})} Done.",
        f"```json\n{json.dumps({'program': PROGRAM})}\n```",
        f'{{"program": "{PROGRAM}"}}',
        f"```\n{PROGRAM}```\nIt printed:\n```\n3\n```",
        f'```python title="a.py"\n{PROGRAM}```',
        "1. Run this:\n\n" + textwrap.indent(f"```python\n{PROGRAM}```", "   "),
        f"A draft:\n```python\nimport os\n```\nThe program:\n```python\n{PROGRAM}```\nDone.",
    ],
)
def test_a_program_is_read_from_any_form_of_answer(returned):
    assert read_answer(returned).program == PROGRAM


@pytest.mark.parametrize(
    "returned", [{"verdict": "yes"}, {"program": " "}, {"program": 3}, "The median is 4.", [PROGRAM]]
)
def test_anything_else_is_no_answer(returned):
    with pytest.raises(NoAnswer, match="no program"):
        read_answer(returned)


def test_plain_source_keeps_a_fence_in_its_docstring():
    source = '"""Usage:\n```python\nimport this\n```\n"""\nimport pandas\n'
    assert read_answer(source).program == source
