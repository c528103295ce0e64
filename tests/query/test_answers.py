"""Each generated answer against a second computation of it, which uses no SQL."""

import functools
from datetime import datetime, timedelta

import pytest

from pytest_clinicare.ehr.store import Store
from pytest_clinicare.ehr.writer import write_synthetic
from pytest_clinicare.tracks.query.generation.spec_compiler import compile_spec
from pytest_clinicare.tracks.query.question import SCENARIOS

from .by_hand import Records, answer

records_of = functools.cache(Records)


@pytest.mark.parametrize("cell", SCENARIOS)
@pytest.mark.parametrize("count", [72, pytest.param(600, marks=pytest.mark.slow)])
def test_plain_python_gives_the_same_answers(generated, data, count, cell):
    store, cells = generated(count, data)
    assert len(cells[cell]) == count // len(SCENARIOS)
    for question in cells[cell]:
        order = list if question.form.ordered else sorted
        assert order(answer(records_of(store), question.spec, question.form)) == order(question.rows), question.text


def test_unanswerable_questions_are_among_them(generated, data):
    _, cells = generated(72, data)
    scopes = {cell.partition("-")[2] for cell, own in cells.items() if not all(question.rows for question in own)}
    assert scopes == {"patient", "population"}


def test_a_wait_that_ends_before_admission_is_negative_and_says_so(tmp_path):
    def at(hours):
        return datetime(2150, 1, 1) + timedelta(hours=hours)

    keys = {"subject_id": 9, "hadm_id": 1}
    rows = {
        "patients": [{"subject_id": 9, "gender": "F", "anchor_age": 60, "anchor_year": 2150}],
        "admissions": [keys | {"admittime": at(3), "dischtime": at(90)}],
        "icustays": [keys | {"stay_id": 5, "intime": at(0), "outtime": at(30)}],
        "chartevents": [keys | {"stay_id": 5, "itemid": 220045, "charttime": at(1), "valuenum": 120}],
    }
    write_synthetic(tmp_path / "store.duckdb", rows)
    wait = ["metric", "reading", "heart_rate", ["first_icu", "all", 0], ["wait", "above", 100]]
    spec = {"subject_id": 9, "where": [], "pick": "first", "of": wait, "ask": ["value"]}
    compiled = compile_spec(spec)
    with Store(tmp_path / "store.duckdb") as store:
        assert answer(Records(store), spec, compiled.form) == [store.query(compiled.sql)["value"].to_pylist()] == [[-2]]
    assert "negative if it came before admission" in compiled.text
