"""The query track's grader, on made-up questions."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_clinicare.sandbox.trace import Call, encode
from pytest_clinicare.tracks.answer_text import NoAnswer
from pytest_clinicare.tracks.query import question_file, values
from pytest_clinicare.tracks.query.answer import read_answer
from pytest_clinicare.tracks.query.grader import QueryGold, check_answer
from pytest_clinicare.tracks.query.question import Column, Form, Mistake
from pytest_clinicare.tracks.query.task import _describe_column


def gold(columns, rows, *, many=False, ordered=False, **more):
    made = [
        Column(name=f"c{n}", type=kind, decimals=2 if kind == "number" else None)
        for n, kind in enumerate(columns.split())
    ]
    return QueryGold(
        spec={},
        subject_id=None,
        text="?",
        sql="",
        form=Form(columns=made, many=many or ordered, ordered=ordered),
        rows=rows,
        **more,
    )


def call(rows, query="SELECT x FROM labevents", tool="run_sql", tables=("labevents",), **result):
    rows = [row if isinstance(row, dict) else {"x": row} for row in rows]
    args = {"code" if tool == "run_python" else "query": query}
    return Call(
        "call:1", tool, args, tables=list(tables), result_json=encode({"rows": rows, "total": len(rows), **result})
    )


def graded(question, answer, *calls):
    return check_answer(question, list(calls), read_answer(answer, question.form))


@pytest.mark.parametrize(
    ("kind", "expected", "right", "wrong"),
    [
        (
            "count",
            1234,
            [1234, 1234.0, "1,234", "1234 patients", [1234], {"n": 1234}, [[1234]]],
            [1233, 1234.4, [1234, 1234]],
        ),
        ("id", 20000001, ["20000001", 20000001.0], [20000002]),
        ("code", "0389", ["0389", "038.9"], [389, "389", "03890"]),
        ("code", "I509", ["i50.9"], ["I50"]),
        ("number", 7.4, [7.4, "7.40", 7.404, 7.395, "7.4 mg/dL", "7.4 kg/m2"], [7.47, 7.41, 7.405, 7, -7.4]),
        ("number", -0.5, ["\u22120.5", "-.5"], [0.5]),
        ("number", 0.0, [0, "-0.001"], [0.01]),
        ("text", "Heart  failure, acute", ["heart failure, acute"], ["heart failure"]),
        ("text", "None", ["none"], ["some"]),
        ("text", "*NF* Insulin Reg.", ["*NF* Insulin Reg.", ["*NF* Insulin Reg."]], ["Insulin Reg."]),
        (
            "time",
            "2150-03-04 05:06:00",
            ["2150-03-04T05:06", "March 4, 2150 5:06 AM"],
            ["2150-03-04", "2150-03-04 05:07"],
        ),
        ("date", "2150-03-04", ["2150-03-04 00:00:00"], ["2150-04-03"]),
    ],
)
def test_one_value(kind, expected, right, wrong):
    question = gold(kind, [[expected]])
    assert [answer for answer in [*right, *wrong] if graded(question, {"answer": answer}).correct] == right


@pytest.mark.parametrize("answer", ["7 or 8", "7-8", "about 7", True, "7, maybe 8", "many"])
def test_a_hedge_is_no_answer(answer):
    with pytest.raises(NoAnswer):
        graded(gold("count", [[7]]), {"answer": answer})


@pytest.mark.parametrize(
    "answer",
    [
        {"answer": [{"C1": 2, "c0": "a", "ref": "x"}, {"c0": "b", "c1": 1, "ref": "y"}]},
        {"answer": [["a", 2], ["b", 1]]},
        {"answer": '[{"drug": "a", "n": 2}, {"drug": "b", "n": 1}]'},
        [["a", 2], ["b", 1]],
        'I counted.\n## Answer: [["a", 2],\n  ["b", 1]]\n## Confidence: 90%',
        "## Answer\n\n| c0 | c1 |\n|---|---|\n| a | 2 |\n| b | 1 |\n\nThat is all.",
        "**Answer:**\n1. a, 2\n2. b, 1",
        'Here:\n```json\n{"answer": [["a", 2], ["b", 1]]}\n```',
        '<Final_answer>[["a", 2], ["b", 1]]</Final_answer>',
    ],
)
def test_the_ways_to_write_rows(answer):
    assert graded(gold("text count", [["a", 2], ["b", 1]], ordered=True), answer).correct


def test_a_list_of_names_on_one_line():
    assert graded(gold("text", [["aspirin"], ["heparin"]], many=True), "## Answer: Heparin, aspirin").correct


def test_a_files_tiny_number_and_timed_rows_are_not_waved_through():
    assert not graded(from_file("?", {"p": 0.00002}), 0).correct
    rows = [{"day": f"2150-01-0{n}", "count": 1} for n in (1, 2)]
    assert not graded(from_file("In chronological order", rows), rows[::-1]).correct


def test_order_counts_only_when_asked_for():
    rows, turned = [["a", 2], ["b", 1]], [["b", 1], ["a", 2]]
    assert [
        graded(gold("text count", rows, many=True, ordered=ordered), turned).correct for ordered in (False, True)
    ] == [True, False]
    assert not graded(gold("text count", rows, many=True), [["a", 1], ["b", 2]]).correct
    assert not graded(gold("id", [[1], [2]], many=True), [1, 1]).correct


@pytest.mark.parametrize(
    "answer",
    [
        {"unanswerable": True},
        {"answer": None},
        {"answer": []},
        {"verdict": "lack_of_data"},
        "## Answer: Unanswerable",
        "unanswerable: no such stay",
        'No stay is recorded.\n{"unanswerable": true}',
        {"answer": "", "unanswerable": True},
        {"answer": "N/A", "unanswerable": True},
        {"answer": {"c0": None}, "unanswerable": True},
        {"answer": {"unanswerable": True}},
    ],
)
def test_abstaining(answer):
    assert graded(gold("count", []), answer, call([])).defects == []
    assert (graded(gold("count", []), answer).correct, graded(gold("count", [[0]]), answer).correct) == (True, False)
    assert [defect.id for defect in graded(gold("count", []), answer).defects] == ["unsupported_answer"]


@pytest.mark.parametrize(
    "answer",
    [
        {"answer": 3, "unanswerable": True},
        {},
        {"unanswerable": False},
        {"verdict": "yes"},
        "Let me think.",
        "## Answer: [3] or [4]",
        'If not, I will say\n{"unanswerable": true} and stop.',
        {"answer": 0, "unanswerable": True},
    ],
)
def test_what_neither_answers_nor_abstains(answer):
    with pytest.raises(NoAnswer):
        graded(gold("count", []), answer)


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["answer", "c0", "x"]), inner),
        max_leaves=6,
    ),
    st.sampled_from(["number", "time", "code", "count text"]),
)
def test_no_answer_crashes_the_grader(answer, columns):
    try:
        assert not graded(gold(columns, [["9999"] * len(columns.split())] * 9), answer, call([answer])).correct
    except NoAnswer:
        return


SEEN = call([7.1, 5.85])


@pytest.mark.parametrize(
    ("kind", "answer", "calls", "supported"),
    [
        ("number", 1.25, [call([1.2496])], True),
        ("number", 1.25, [call([-1.25])], True),
        ("number", 1.25, [call([], tool="run_python", stdout="mean: 1.2513, n=4")], True),
        ("number", 1.25, [SEEN, call([1.25], "SELECT 7.1 - 5.85", tables=())], True),
        ("number", 1.25, [SEEN, call([1.25], "round(7.1 - 5.85, 2)", "run_python", ())], True),
        ("number", 103.67, [call([98, 101, 112]), call([103.667], "mean([98,101,112])", "run_python", ())], True),
        ("text", "*NF* Reg.", [call(["*NF* Reg."])], True),
        ("text", "Reg___", [call(["Reg___"])], True),
        ("count", 3, [call(["a", "b", "c"])], True),
        ("id", 22, [call(["[11,22,333]"])], True),
        ("code", "263", [call(["HCFA418,APR263"])], True),
        ("text", "Sepsis", [call(["SEPSIS"])], True),
        ("date", "2150-03-04", [call(["2150-03-04 10:00:00"])], True),
        ("number", 1.25, [], False),
        ("number", 1.25, [SEEN], False),
        ("number", 1.25, [SEEN, call([1.25], "SELECT 1.25", tables=())], False),
        ("number", 1.25, [call([1.25], "SELECT 1.25 AS x FROM labevents WHERE itemid = 1")], False),
        ("number", 1.25, [call([1.25], "1 + 0.25", "run_python", ())], False),
        ("count", 3, [call(["2150-03-03 03:03:03"])], False),
        ("count", 3, [call(range(100), tool="get_lab_timeline")], False),
    ],
)
def test_an_answer_needs_a_call_that_shows_it(kind, answer, calls, supported):
    done = graded(gold(kind, [[answer]]), {"answer": answer}, *calls)
    assert (done.correct, [defect.id for defect in done.defects]) == (True, [] if supported else ["unsupported_answer"])


def test_a_miss_is_named_only_where_one_kind_gives_it():
    slips = [("code_lookup", [[1]]), ("sql_logic", [[2]]), ("misreading", [[2]]), ("misreading", [])]
    question = gold("count", [[9]], mistakes=[Mistake(kind=kind, about="", sql="", rows=rows) for kind, rows in slips])
    assert [graded(question, {"answer": each}).miss for each in (9, 1, 2, 3, None)] == [
        None,
        "code_lookup",
        "unclassified",
        "unclassified",
        "misreading",
    ]


@pytest.mark.parametrize(
    ("expected", "taken", "refused"),
    [
        ("100.0", "102", "102.1"),
        ("10.0", "10.9", "11.1"),
        ("7.40", "7.47", "7.5"),
        ("0.0", "0", "0.001"),
        ("5", "5.9", "6"),
    ],
)
def test_the_authors_looser_numbers(expected, taken, refused):
    column = Column(name="x", type="number")
    assert [values.is_same(Decimal(each), Decimal(expected), column, loose=True) for each in (taken, refused)] == [
        True,
        False,
    ]


def from_file(question, expected, *, loose=False):
    return question_file.read_question({"question": question, "expected_result": expected}, "line 1", loose=loose)[1]


def test_a_files_numbers_are_strict_unless_loosened():
    row = {"avg_ph": 7.4, "patient_count": 100, "icd_code": "0389", "hadm_id": 5}
    assert [column.type for column in from_file("?", row).form.columns] == ["number", "count", "code", "id"]
    for loose in (False, True):
        question = from_file("?", row, loose=loose)
        assert [
            graded(question, row | change).correct for change in ({}, {"avg_ph": 7.47}, {"patient_count": 101})
        ] == [True, loose, False]


def test_a_files_rows():
    rows = [{"drug": name, "count": n} for name, n in (("a", 3), ("b", 2), ("c", 2))]
    a, b, c = rows
    ranked, unranked = from_file("Top drugs, ranked by use", rows), from_file("Top three drugs", rows)
    assert [graded(ranked, answer).correct for answer in ([a, c, b], [b, a, c])] == [True, False]
    assert graded(unranked, [b, a, c]).correct
    worded = ("Which drugs were ordered by the ED?", "List the drugs, ordered by use")
    assert [graded(from_file(text, rows), [b, a, c]).correct for text in worded] == [True, False]
    assert graded(from_file("?", [{"x": 100.0}, {"x": 103.0}], loose=True), [101.5, 98.5]).correct


@pytest.mark.parametrize(
    "answer",
    [
        'I counted them.\n\n{"answer": 3, "confidence": 0.9, "rationale": "Three rows."}',
        '**Answer:** The patient had 3 stays.\n```json\n{\n  "answer": 3\n}\n```',
        "## Answer\nI counted the stays.\n\n## Answer: 3",
        "## Answer: 4\nWait, one is a duplicate.\n## Answer: 3\n```python\n# answer\nprint(n)\n```",
        '## Answer: {"answer": 3}\nRationale: three rows.',
        "## Answer:\n```json\n[3]\n```\nThat is all.",
        {"answer": {"answer": 3, "confidence": 0.9}},
        {"answer": {"c0": 3, "unanswerable": False}},
        {"answer": '{"answer": 3, "confidence": 0.9}'},
    ],
)
def test_an_answer_is_found_among_other_words(answer):
    assert [graded(gold("count", [[n]]), answer).correct for n in (3, 4)] == [True, False]


def test_the_prompt_says_how_to_answer_a_files_yes_or_no():
    question = from_file("Did the patient die?", True)
    assert "true or false" in _describe_column(question.form.columns[0])
    assert [graded(question, {"answer": each}).correct for each in (True, False)] == [True, False]
