"""Telling what a sentence asserts from what it only mentions."""

import re

import pytest

from pytest_clinicare.ehr.notes import sentences
from pytest_clinicare.tracks.audit.negation import asserts


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("She was confused and did not know her daughter.", True),
        ("No fever, but she was confused.", True),
        ("She was not confused.", False),
        ("Confusion was ruled out.", False),
        ("Confusion was considered and ruled out.", False),
        ("Call if she becomes confused.", False),
        ("She was confused in a prior admission.", False),
        ("Her mother had confusion.", False),
    ],
)
def test_a_mention(sentence, expected):
    assert asserts(sentence, None, re.compile("(?i)confus")) is expected


def test_sentences_are_unwrapped_and_keep_their_section():
    note = "Past Medical History:\nHTN\nSeen by Dr. ___ for \ngout. Stable.\n\nDischarge Medications:\n1. Aspirin 81 mg"
    assert list(sentences(note)) == [
        ("Past Medical History", "HTN"),
        ("Past Medical History", "Seen by Dr. ___ for gout."),
        ("Past Medical History", "Stable."),
        ("Discharge Medications", "1. Aspirin 81 mg"),
    ]
