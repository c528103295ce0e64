"""The 200 studies: their spread, their references and their known mistakes."""

from collections import Counter

import pytest

from pytest_clinicare.sandbox.programs.outcome import ProgramLimits
from pytest_clinicare.tracks.analysis.study import FAMILIES, studies_of
from pytest_clinicare.tracks.analysis.task import make_task, protocol_text

from . import family_checks
from .second import program_for
from .suites import PREDICTION, STUDY, submit

each_family = pytest.mark.parametrize("family", FAMILIES)


def test_the_suite_has_its_spread():
    studies = [named for family in FAMILIES for named in studies_of(family)]
    assert Counter(Counter(FAMILIES[named.family] for named in studies).values()) == {10: 20}
    assert sum(len(named.study.modalities) >= 2 for named in studies) >= 120
    assert sum(len(named.study.modalities) >= 3 for named in studies) >= 40
    assert sum(named.study.opens_signals for named in studies) >= 30
    assert len({named.study.question for named in studies}) == len({protocol_text(named) for named in studies}) == 200


@each_family
def test_every_study_is_well_declared(family):
    assert [fault for named in studies_of(family) for fault in family_checks.declaration_faults(named)] == []


@each_family
def test_only_the_goal_step_gives_the_route_and_neither_names_a_mistake(family):
    for named in studies_of(family):
        intent, step = (
            make_task(named, [], ProgramLimits(), goal=goal, max_calls=200).prompt for goal in ("intent", "step")
        )
        assert all(each in step and each not in intent for each in named.study.steps)
        assert not any(mistake.about in step for mistake in named.study.mistakes)
        assert not any(placeholder in intent for placeholder in ("29999", "32767", "65535"))


@pytest.mark.parametrize(
    "study",
    [
        pytest.param(study, marks=[pytest.mark.slow] * (study not in (STUDY, PREDICTION)))
        for study in (f"{family}-{number:02}" for family in FAMILIES for number in range(1, 11))
    ],
)
def test_the_second_implementation_agrees(study, confinement):
    done = submit(program_for(study), study)
    assert done.defect_free, done.explanation


@pytest.mark.slow
@each_family
@pytest.mark.parametrize("seed", [0, 1])
def test_every_reference_runs_and_every_mistake_fails_its_check(family, seed):
    assert list(family_checks.faults(studies_of(family), seed, skip=["sources"] * seed)) == []
