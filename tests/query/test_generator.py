import os
import random
import subprocess
import sys
from collections import Counter
from datetime import date, datetime, timedelta

import duckdb
import pytest

from pytest_clinicare._errors import SetupError
from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.store import Store
from pytest_clinicare.ehr.writer import write_synthetic
from pytest_clinicare.tracks.query.generation import generator, spec_sampler
from pytest_clinicare.tracks.query.generation.generator import generate
from pytest_clinicare.tracks.query.generation.spec_compiler import compile_spec
from pytest_clinicare.tracks.query.generation.sql_structure import components, shape
from pytest_clinicare.tracks.query.generation.synthetic_population import build_population
from pytest_clinicare.tracks.query.grader import QueryGold
from pytest_clinicare.tracks.query.question import Question


def flat(cells):
    return [question for own in cells.values() for question in own]


@pytest.fixture(scope="module")
def store(generated):
    return generated(72, None)[0]


@pytest.fixture(scope="module")
def cells(generated):
    return generated(72, None)[1]


@pytest.fixture(scope="module")
def questions(cells):
    return flat(cells)


def rows_of(table):
    return [[str(cell) if isinstance(cell, date) else cell for cell in row.values()] for row in table.to_pylist()]


def assert_varied(questions):
    assert len({question.text for question in questions}) == len(questions)
    assert len({question.shape for question in questions}) >= 5 / 6 * len(questions)
    assert sum(question.components for question in questions) >= 30 * len(questions)
    answers = Counter(str(question.rows) for question in questions)
    assert answers["[]"] == max(answers.values())
    assert {mistake.kind for question in questions for mistake in question.mistakes} == {
        "code_lookup",
        "sql_logic",
        "misreading",
    }


def assert_answered(store, questions):
    for question in questions:
        result = store.query(question.sql)
        assert result.column_names == [column.name for column in question.form.columns]
        assert rows_of(result) == question.rows, question.text
        assert len(question.rows) <= (20 if question.form.many else 1)
        assert all(None not in row for row in question.rows)


def test_the_population_has_what_questions_ask_about(store):
    def count(source):
        return store.query(f"SELECT count(*) AS n FROM {source}")["n"][0].as_py()

    assert not store.restricted
    assert count("(SELECT 1 FROM diagnoses_icd GROUP BY subject_id HAVING count(DISTINCT icd_version) = 2)") > 20
    assert count("(SELECT 1 FROM diagnoses_icd GROUP BY hadm_id HAVING count(DISTINCT icd_version) = 2)") == 0
    assert count("diagnoses_icd ANTI JOIN d_icd_diagnoses USING (icd_code, icd_version)") == 0
    assert count("(SELECT 1 FROM icustays GROUP BY hadm_id HAVING count(*) > 1)") > 10
    assert count("(SELECT 1 FROM drgcodes GROUP BY hadm_id HAVING count(DISTINCT drg_type) = 2)") > 100
    assert count("admissions WHERE hospital_expire_flag = 1") > 10
    assert count("admissions JOIN patients USING (subject_id) WHERE dod < dischtime::DATE") == 0


def test_questions_are_varied(questions):
    assert_varied(questions)


def test_the_reference_query_gives_the_answer(store, questions):
    assert_answered(store, questions)


def test_a_question_is_its_spec_compiled(questions):
    for question in questions:
        compiled = compile_spec(question.spec)
        assert (compiled.text, compiled.form, compiled.sql) == (question.text, question.form, question.sql)
        assert {mistake.sql for mistake in question.mistakes} <= {mistake.sql for mistake in compiled.mistakes}


def test_a_mistake_gives_its_own_rows(store, questions):
    for question in questions[::3]:
        for mistake in question.mistakes:
            assert rows_of(store.query(mistake.sql)) == mistake.rows != question.rows


def test_a_patients_question_needs_only_that_patients_rows(store, cells):
    for cell, questions in cells.items():
        assert {question.subject_id is None for question in questions} == {cell.endswith("population")}
        for question in questions[:3] if cell.endswith("patient") else ():
            with duckdb.connect(config={"threads": 1}) as own:
                for table in (
                    name for name in TABLES if f" {name} " in question.sql + "".join(m.sql for m in question.mistakes)
                ):
                    own.register(table, store.query(f"FROM {table} WHERE subject_id = {question.subject_id}"))
                for query in (question, *question.mistakes):
                    assert rows_of(own.sql(query.sql).to_arrow_table()) == query.rows


def test_no_list_count_or_total_is_unanswerable(questions):
    for question in questions:
        if not question.rows:
            assert not question.form.many
            assert "How many" not in question.text
            assert "total of" not in question.text


def test_another_process_draws_the_same_first_questions(store, cells):
    script = (
        "import sys, pathlib; from pytest_clinicare.ehr.store import Store; from pytest_clinicare.tracks.query.generation.generator import generate\n"
        "for question in generate(Store(pathlib.Path(sys.argv[1])), 'labs-population', 10, 0): print(question.model_dump_json())"
    )
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script, store.path],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        capture_output=True,
        check=True,
    )
    drawn = [Question.model_validate_json(line) for line in done.stdout.splitlines()]
    assert [QueryGold(**dict(question)) for question in drawn[:6]] == cells["labs-population"]
    assert sum(not question.rows for question in drawn) == 1


def test_a_bare_count_is_asked_under_one_intent(store):
    index, asked = generator._index(store.path, store.digest), Counter()
    for intent in ("demographics", "diagnoses", "cost"):
        source = spec_sampler.SpecSampler(index, intent, "population", random.Random(intent))
        drawn = filter(None, (source.draw() for _ in range(15_000)))
        asked.update({str(spec) for spec, _ in drawn if spec["ask"] == ["count"]})
    assert (len(asked) > 100, max(asked.values())) == (True, 1)


def test_another_seed_draws_other_questions(store, cells):
    texts = [question.text for question in generate(store, "cost-patient", 2, 1)]
    assert texts != [question.text for question in cells["cost-patient"][:2]]


def test_components_are_counted_by_the_rule():
    sql = (
        "WITH s AS (SELECT DISTINCT a.x FROM a JOIN b ON a.x = b.x WHERE a.subject_id = 7 AND b.subject_id = 7 AND b.y IN (1, 2))"
        " SELECT x, count(*), row_number() OVER (PARTITION BY x ORDER BY x) FROM s GROUP BY x ORDER BY x LIMIT 3"
    )
    selects, steps, tables, joins, conditions, functions, windows, keys, distinct, limit = 2, 1, 3, 1, 3, 2, 1, 4, 1, 1
    assert (
        components(sql) == selects + steps + tables + joins + conditions + functions + windows + keys + distinct + limit
    )
    assert shape(sql) == shape(sql.replace("7", "8")) != shape(sql.replace("count", "max"))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Admission 1 has heart failure. Admission 2 has only a code that some would count as heart failure."""
    start = datetime(2150, 1, 1)
    stays = {1: timedelta(hours=27), 2: timedelta(days=4), 3: timedelta(days=2)}
    rows = {
        "patients": [{"subject_id": 9, "gender": "F", "anchor_age": 60, "anchor_year": 2150}],
        "admissions": [
            {
                "subject_id": 9,
                "hadm_id": n,
                "admittime": start + timedelta(days=30 * n),
                "dischtime": start + timedelta(days=30 * n) + stay,
            }
            for n, stay in stays.items()
        ],
        "diagnoses_icd": [
            {"subject_id": 9, "hadm_id": n, "seq_num": 1, "icd_code": code, "icd_version": 10}
            for n, code in [(1, "I509"), (2, "I110"), (3, "R55")]
        ],
    }
    path = tmp_path_factory.mktemp("tiny") / "store.duckdb"
    write_synthetic(path, rows)
    with Store(path) as store:
        yield store


@pytest.mark.parametrize(
    ("where", "pick", "metric", "answer"),
    [
        pytest.param([], "second", "stay", [[4.0]], id="plain"),
        pytest.param([], "first", "stay", None, id="1.125 days rounds either way"),
        pytest.param(
            [["coded", "heart_failure"]], "first", "age", [[60.0]], id="a borderline code that changes nothing"
        ),
        pytest.param(
            [["not_coded", "heart_failure"]], "first", "stay", None, id="a borderline code that changes the answer"
        ),
    ],
)
def test_a_question_with_two_fair_answers_is_dropped(tiny, monkeypatch, where, pick, metric, answer):
    spec = {"subject_id": 9, "where": where, "pick": pick, "of": ["metric", metric], "ask": ["value"]}
    monkeypatch.setattr(spec_sampler.SpecSampler, "draw", lambda self: (spec, []))
    monkeypatch.setattr(generator, "_MAX_DRAWS", 2)
    assert tiny.query(compile_spec(spec).sql).num_rows == 1
    if answer:
        assert generate(tiny, "cost-patient", 1, 0)[0].rows == answer
    else:
        with pytest.raises(SetupError, match="only 0 distinct"):
            generate(tiny, "cost-patient", 1, 0)


def test_a_store_that_cannot_give_enough_says_so(tiny):
    with pytest.raises(SetupError, match="only 0 distinct questions for vitals-patient, and 5 were asked for"):
        generate(tiny, "vitals-patient", 5, 0)
    with pytest.raises(SetupError, match="vitals-patient"):
        generate(tiny, "vital-patient", 5, 0)


def test_the_demo_gives_questions(generated, demo_store):
    store, cells = generated(72, demo_store)
    assert_answered(store, flat(cells))


@pytest.mark.slow
def test_the_default_600(generated, data):
    store, cells = generated(600, data)
    assert_varied(flat(cells))
    assert_answered(store, flat(cells))
    assert {sum(not question.rows for question in own) for own in cells.values()} == {5}


@pytest.mark.slow
def test_a_seed_gives_one_population(store, tmp_path):
    build_population(0, tmp_path / "again.duckdb")
    with Store(tmp_path / "again.duckdb") as again:
        assert again.digest == store.digest
