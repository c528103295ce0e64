"""Notes are written from wordings that mark their facts. The rule reads the marks, and no agent can."""

import json

import pytest

from pytest_clinicare import Sandbox, SetupError
from pytest_clinicare.ehr.notes import sentences
from pytest_clinicare.synth.markup import read_markup
from pytest_clinicare.synth.templates import fill
from pytest_clinicare.tracks.audit.annotations import Annotations, NoteFact

from .helpers import audit_case, chart_recorder, variant
from .tools.calls import plain_calls


def test_a_mark_gives_the_place_of_its_words():
    text, spans = read_markup("He <<dialysis=current: ran his <<device: cycler>> nightly>>. K <5, Na >130.")
    assert text == "He ran his cycler nightly. K <5, Na >130."
    assert {(span.fact, span.value, text[span.start : span.end]) for span in spans} == {
        ("dialysis", "current", "ran his cycler nightly"),
        ("device", "", "cycler"),
    }


@pytest.mark.parametrize("text", ["<<fact: never closed", "never opened>>", "<<no colon>>", "<<fact words"])
def test_a_broken_mark_is_refused(text):
    with pytest.raises(SetupError, match="mark"):
        read_markup(text)


def test_wordings_nest_and_the_same_salt_makes_the_same_choice():
    wording, salts = "{He} [walked[ far|]|ran] [x].", [number * 0x9E3779B97F4A7C15 % 2**64 for number in range(1, 80)]
    filled = [fill(wording, {"He": "She"}, salt) for salt in salts]
    assert set(filled) == {"She walked far [x].", "She walked [x].", "She ran [x]."}
    assert filled == [fill(wording, {"He": "She"}, salt) for salt in salts]


@pytest.mark.parametrize(("wording", "said"), [("[a|b", "is not closed"), ("{hee}", "Unknown placeholder 'hee'")])
def test_a_broken_wording_is_refused(wording, said):
    with pytest.raises(SetupError, match=said):
        fill(wording, {"he": "she"}, 1)


@pytest.mark.parametrize(
    ("fact", "value", "said"),
    [
        ("dialysys", "", "Unknown fact 'dialysys'"),
        ("dialysis", "soon", "it takes current or ended"),
        ("ef", "low", "ef"),
    ],
)
def test_a_fact_takes_only_its_own_values(fact, value, said):
    facts = {
        "dialysis": NoteFact(about="", type="choice", options=("current", "ended")),
        "ef": NoteFact(about="", type="number"),
    }
    with pytest.raises(SetupError, match=said):
        Annotations(facts, lambda: None).check(fact, (value,))


def test_no_tool_shows_a_mark():
    case = audit_case(variant("dialysis_begun", "post-ct-aki"))
    assert any(fact.support.excerpts for fact in case.gold.facts)
    sandbox = Sandbox(recorder := chart_recorder(case.chart))
    replies = [sandbox.call(tool, **args) for tool, args in plain_calls(recorder).items()]
    replies += [
        sandbox.call("run_sql", query=query) for query in ("SHOW ALL TABLES", "SELECT text FROM discharge_notes")
    ]
    shown = json.dumps(replies)
    assert "cycler" in shown
    assert [word for word in ("<<", "dialysis=", "annotations") if word in shown] == []


def test_sentences_are_unwrapped_and_keep_their_section():
    note = "Past Medical History:\nHTN\nSeen by Dr. ___ for \ngout. Stable.\n\nDischarge Medications:\n1. Aspirin 81 mg"
    assert list(sentences(note)) == [
        ("Past Medical History", "HTN"),
        ("Past Medical History", "Seen by Dr. ___ for gout."),
        ("Past Medical History", "Stable."),
        ("Discharge Medications", "1. Aspirin 81 mg"),
    ]
