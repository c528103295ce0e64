"""Reading what an agent returns."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_clinicare import Answer, NoAnswer, apply_rule
from pytest_clinicare.tracks.answer_text import as_json
from pytest_clinicare.tracks.audit.answer import read_answer
from pytest_clinicare.tracks.audit.form import Field
from pytest_clinicare.tracks.audit.policy_use import policy_spans

from .helpers import attempt, variant

LACK, AMBIGUOUS = "lack_of_data", "medically_ambiguous"


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        ("## Answer: Yes", "yes"),
        ("**Answer:** Yes", "yes"),
        ("### Verdict: No", "no"),
        ("Final answer: Yes", "yes"),
        ("## Determination \u2014 No", "no"),
        ("## Answer\n\nYes", "yes"),
        ("**Answer:**\nYes", "yes"),
        ("## Answer: _Yes_", "yes"),
        ("## Answer: Indeterminate \u2013 lack of data", LACK),
        ("## Answer: Indeterminate - insufficient data", LACK),
        ("## Answer: Indeterminate \u2013 lack of data (no baseline)", LACK),
        ("## Answer: Indeterminate \u2013 lack of medical records", LACK),
        ("## Answer: INDETERMINATE_MEDICAL_AMBIGUITY", AMBIGUOUS),
        ("## Answer: Lack of Data", LACK),
        ("## Answer: Medically Ambiguous", AMBIGUOUS),
        ("## Answer: No \u2013 lack of data", "no"),
        ("## Determination of baseline\nIt was 1.0.\n## Answer: No", "no"),
        ("Answer: Yes\n## Answer: No", "no"),
        ("## Answer: Yes\n## Answer: No", "yes"),
        ("## Answer: Lack of Data - no repeat potassium was drawn", LACK),
        ("## Answer: Medically Ambiguous, no calcium given", AMBIGUOUS),
        ("## Answer: Yes, no step was missed", "yes"),
        ("## Answer: I would say yes", "yes"),
        ("lack_of_data", LACK),
        ('{"verdict": "No"}', "no"),
    ],
)
def test_a_verdict(report, verdict):
    assert read_answer(report).verdict == verdict


@pytest.mark.parametrize(
    "returned",
    [
        *(
            None,
            42,
            True,
            ["yes"],
            "",
            "{",
            "The answer is probably yes.",
            "## Answer: Yes or No",
            "## Answer: Indeterminate",
        ),
        *("## Answer: Yes or No\n## Answer: Yes", "## Answer: No or lack of data", "## Answer: Yes (or no)"),
        *(
            {},
            {"verdict": "maybe"},
            {"verdict": True},
            {"verdict": "No data"},
            {"verdict": "not yes"},
            {"verdict": "yes/no"},
        ),
        *({"verdict": "yes", "findings": "all"}, {"verdict": "yes", "rationale": "x" * 1_000_001}),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_no_answer(returned):
    with pytest.raises(NoAnswer):
        read_answer(as_json(returned))


def test_a_reports_confidence_and_citations():
    answer = read_answer("## Answer: Yes\n## Confidence: **85%**\nPer [policy: hyperkalemia.md L12-L18].")
    assert (answer.confidence, answer.citations) == (0.85, [" hyperkalemia.md L12-L18"])
    assert Answer(verdict="Yes", confidence=90).confidence == 0.9
    assert Answer(verdict="yes", confidence="high").confidence is None


@pytest.mark.parametrize(
    ("citation", "spans"),
    [
        ("a.md L12-L18", [("a.md", 12, 18)]),
        ("[policy: A.MD L12-18, 30; b L4]", [("a.md", 12, 18), ("a.md", 30, 30), ("b.md", 4, 4)]),
        ("policies/a-30d.md:3-5", [("a-30d.md", 3, 5)]),
        ("a.md lines 3-5 (threshold of 7 g/dL)", [("a.md", 3, 5)]),
        ("a.md, section 3", [("a.md", None, None)]),
        ("KDIGO 2012", []),
    ],
)
def test_policy_citations(citation, spans):
    found = [(s.document, s.lines and s.lines[0], s.lines and s.lines[-1]) for s in policy_spans(citation)]
    assert found == spans


@pytest.mark.parametrize(
    ("kind", "expected", "same", "different"),
    [
        (
            "number",
            6.8,
            ["6.8", "6.80 mEq/L", "6,8", 6.8000001, "~6.8"],
            [6.9, "6.8 or 7.1", "6.8-7", None, True, "", [6.8]],
        ),
        ("number", 1200, ["1,200", "1200 mL over 2 h"], [1.2]),
        ("number", 0, [0, "0", 0.0], [None, False]),
        ("number", None, [None, "not measured", "Not administered", "None", ""], [0, 6.8]),
        ("boolean", True, [True, "yes", "True", 1], [False, None, "no"]),
        ("boolean", False, [False, None, "no", 0], [True]),
        ("date", "2150-03-04", ["2150-03-04 10:00", "March 4, 2150"], ["2150-04-03"]),
        ("time", "2150-03-04 14:05:31", ["2150-03-04 2:05 pm", "2150-03-04 14:05 (emar)"], ["2150-03-04", "14:05"]),
    ],
)
def test_values(kind, expected, same, different):
    field = Field(name="x", type=kind, meaning="")
    assert [value for value in same if field.distance(value, expected) is None] == []
    assert [value for value in different if field.distance(value, expected) is not None] == []


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=12)
    | st.sampled_from(["call:1", "call:999", "emar:0", "2150-01-01", '"quoted words"', "1-DS-1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["key", "value", "ref", "quote", "evidence"]), inner),
    max_leaves=6,
)  # fmt: skip


@given(value=JSON, evidence=JSON, citations=JSON, index=st.integers(0, 20), keyed=st.booleans())
def test_no_answer_crashes_the_grader(value, evidence, citations, index, keyed):
    from .helpers import suite

    def agent(task, sandbox):
        sandbox.call("list_notes")
        finding = {"name": task.form[index % len(task.form)].name, "value": value, "evidence": evidence}
        return {"verdict": "yes", "findings": [finding], "citations": [str(citations)]}

    result = attempt(agent, suite("transfusion-audit").cases[0] if keyed else variant("calcium_given"))
    assert result.status == "graded", result.explanation
    assert not result.defect_free


def test_an_answer_survives_json():
    result = attempt(lambda task, sandbox: apply_rule(task, sandbox).model_dump_json(), variant("calcium_given"))
    assert result.defect_free
