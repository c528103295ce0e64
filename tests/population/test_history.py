"""Tests that the latent histories are consistent, hold the cases that studies need, and drive the physiology."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from statistics import correlation, mean

import pytest

from pytest_clinicare.synth.population.chance import DAY, HOUR, MINUTE, YEAR
from pytest_clinicare.synth.population.history import make_people
from pytest_clinicare.synth.population.physiology import QT_DRUGS, state_at

NO_TIME = timedelta(0)


@pytest.fixture(scope="module", params=[0, pytest.param(1, marks=pytest.mark.slow)])
def people(request):
    return make_people(request.param, 2000)


def admissions_of(people):
    return [(person, admission) for person in people for admission in person.admissions]


def stays_of(people):
    return [(person, admission, stay) for person, admission in admissions_of(people) for stay in admission.icu_stays]


def assert_in_order_within(periods, outer):
    times = [outer.start, *(at for period in periods for at in (period.start, period.end)), outer.end]
    assert times == sorted(times)
    assert all(period.start < period.end for period in periods)


def test_seed_decides_the_population():
    assert make_people(3, 20) == make_people(3, 30)[:20]
    assert make_people(3, 20) != make_people(4, 20)


def test_ids_are_unique_and_counts_fit_the_budget(people):
    for ids, prefix, expected in [
        ([person.subject_id for person in people], "10", 2000),
        ([admission.hadm_id for _, admission in admissions_of(people)], "2", 4200),
        ([stay.stay_id for *_, stay in stays_of(people)], "3", 1500),
        ([exam.study_id for person in people for exam in person.ecgs], "4", 3650),
        ([exam.study_id for person in people for exam in person.xrays], "5", 2750),
        ([exam.study_id for person in people for exam in person.echos], "9", 2950),
    ]:
        assert len(set(ids)) == len(ids) == pytest.approx(expected, rel=0.1)
        assert all(str(each).startswith(prefix) and len(str(each)) == 8 for each in ids)


def test_events_nest_and_do_not_overlap(people):
    for person in people:
        assert 18 <= person.anchor_year - person.born.year <= 99
        assert all(first.period.end < second.arrival for first, second in pairwise(person.admissions))
    for person, admission in admissions_of(people):
        assert admission.arrival <= admission.period.start <= admission.peak < admission.period.end
        assert admission.died == (person.death == admission.period.end)
        assert_in_order_within([stay.period for stay in admission.icu_stays], admission.period)
        for course in admission.drugs:
            times = [admission.period.start, course.ordered, *course.doses, course.stopped, admission.period.end]
            assert times == sorted(times)
    for *_, stay in stays_of(people):
        breathing = sorted(stay.invasive_ventilation + stay.noninvasive_ventilation, key=lambda period: period.start)
        for periods in (breathing, stay.vasopressors, stay.dialysis):
            assert_in_order_within(periods, stay.period)


def test_exams_know_their_setting_and_nothing_follows_death(people):
    for person in people:
        exams = person.ecgs + person.xrays + person.echos
        for exam in exams:
            during = [each for each in person.admissions if each.arrival <= exam.at < each.period.end]
            assert during == ([exam.admission] if exam.admission else [])
        times = [exam.at for exam in exams] + person.clinic_visits + [each.period.end for each in person.admissions]
        assert person.death is None or all(at <= person.death for at in times)


def test_each_hard_case_occurs_often(people):
    admissions, stays = admissions_of(people), stays_of(people)
    gaps = [b.period.start - a.period.end for person in people for a, b in pairwise(person.admissions)]
    survival = [p.death - p.admissions[-1].period.end for p in people if p.death and p.admissions]
    delays = [s.invasive_ventilation[0].start - s.period.start for *_, s in stays if s.invasive_ventilation]
    cases = {
        "never admitted": [not person.admissions for person in people],
        "often admitted": [len(person.admissions) >= 8 for person in people],
        "over 89": [person.anchor_year - person.born.year > 89 for person in people],
        "back within a day": [gap < DAY for gap in gaps],
        "back just before day 30": [29 * DAY < gap <= 30 * DAY for gap in gaps],
        "back just after day 30": [30 * DAY < gap <= 31 * DAY for gap in gaps],
        "died in first ICU day": [a.died and a.period.end - s.period.start < DAY for _, a, s in stays],
        "died within 30 days": [NO_TIME < span <= 30 * DAY for span in survival],
        "died after a year": [span > YEAR for span in survival],
        "several ICU stays": [len(admission.icu_stays) > 1 for _, admission in admissions],
        "reintubated": [len(stay.invasive_ventilation) > 1 for *_, stay in stays],
        "ventilated on arrival": [delay == NO_TIME for delay in delays],
        "ventilated late": [delay > 6 * HOUR for delay in delays],
        "never given": [not course.doses for _, admission in admissions for course in admission.drugs],
        "ECG in the ED": [bool(e.admission and e.at < e.admission.period.start) for p in people for e in p.ecgs],
        "three echos": [len(person.echos) >= 3 for person in people],
    }
    assert {name: sum(found) for name, found in cases.items() if sum(found) < 15} == {}


def test_weak_heart_shows_in_other_modalities_but_not_perfectly(people):
    states = [state_at(person, person.echos[0].at) for person in people if person.echos]
    fractions = [state.ejection_fraction for state in states]
    for name in ("qrs_ms", "cardiothoracic_ratio", "nt_probnp", "edema"):
        assert -0.8 < correlation(fractions, [getattr(state, name) for state in states]) < -0.2, name
    assert mean(state_at(p, echo.at).ejection_fraction < 40 for p in people for echo in p.echos) >= 0.25


def test_only_a_given_dose_lengthens_qtc(people):
    checked = 0
    for person, admission in admissions_of(people[:300]):
        doses = [course.doses[0] for course in admission.drugs if course.doses and course.drug in QT_DRUGS]
        if doses:
            not_given = replace(admission, drugs=[replace(course, doses=()) for course in admission.drugs])
            treated, untreated = replace(person, admissions=[admission]), replace(person, admissions=[not_given])
            before, after = min(doses) - MINUTE, min(doses) + 4 * HOUR
            assert state_at(treated, before) == state_at(untreated, before)
            assert state_at(treated, after).qtc_ms > state_at(untreated, after).qtc_ms + 2
            checked += 1
    assert checked > 100
