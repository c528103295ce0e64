"""Each generated answer against a second computation of it, which uses no SQL."""

import functools

import pytest

from pytest_clinicare.tracks.query.question import CELLS

from .by_hand import Records, answer

records_of = functools.cache(Records)


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("count", [72, pytest.param(600, marks=pytest.mark.slow)])
def test_plain_python_gives_the_same_answers(generated, data, count, cell):
    store, cells = generated(count, data)
    assert len(cells[cell]) == count // len(CELLS)
    for question in cells[cell]:
        order = list if question.form.ordered else sorted
        assert order(answer(records_of(store), question.spec, question.form)) == order(question.rows), question.text


def test_unanswerable_questions_are_among_them(generated, data):
    _, cells = generated(72, data)
    scopes = {cell.partition("-")[2] for cell, own in cells.items() if not all(question.rows for question in own)}
    assert scopes == {"patient", "population"}
