"""An answer is supported by a call that got it from the data, and not by one that it was typed into."""

import pytest

from pytest_clinicare.ehr.tools.population import PopulationToolSet
from pytest_clinicare.ehr.writer import write_synthetic
from pytest_clinicare.sandbox.recorder import Recorder
from pytest_clinicare.tracks.query.sql_origins import Relation, trace_query

from ..pinned_grades import pins
from ..pinned_grades.spellings import query_spellings
from .test_grading import gold, graded

ONE = "FROM patients LIMIT 1"
READ = "rows = run_sql(query='SELECT gender, anchor_age FROM patients')['rows']\n"
DRUGS = "rows = run_sql(query='SELECT upper(hex(drug)) AS d FROM prescriptions')['rows']\n"
AGES = "SELECT min(anchor_age) * 1000, max(anchor_age) * 1000 FROM patients"

# Each has the answer's types, its one row, and the calls. There are 60 patients, 20 of them men, aged 130 to 189.
TYPED_IN = [
    ("count", 42, f"SELECT CAST('42' AS varchar) {ONE}"),
    ("text", "Sepsis", f"SELECT CAST('Sepsis' AS varchar) {ONE}"),
    ("text", "Sepsis", "SELECT 'Sepsis' FROM patients WHERE subject_id = 3"),
    ("text", "Sepsis", "SELECT 'Sepsis', count(*) FROM patients"),
    ("text", "Sepsis", f"SELECT 'Sep' || 'sis' {ONE}"),
    ("text", "Sepsis", f"SELECT reverse('sispeS') {ONE}"),
    ("text", "Sepsis", f"SELECT concat('Sepsis', ' ', gender) {ONE}"),
    ("text", "Sepsis", "SELECT any_value('Sepsis') FROM patients"),
    ("text", "Sepsis", "SELECT string_agg(DISTINCT 'Sepsis', ',') FROM patients"),
    ("text", "Sepsis", "SELECT arg_max('Sepsis', anchor_age) FROM patients"),
    ("text", "Sepsis", f"SELECT CASE WHEN gender IS NOT NULL THEN 'Sepsis' END {ONE}"),
    ("text", "Sepsis", f"SELECT CASE WHEN 1 = 1 THEN 'Sepsis' ELSE gender END {ONE}"),
    ("text", "Sepsis", "SELECT coalesce(max(gender), 'Sepsis') FROM patients WHERE anchor_age < 0"),
    ("text", "Sepsis", "SELECT 'Sepsis' UNION ALL SELECT gender FROM patients"),
    ("text", "Sepsis", "SELECT 'Sepsis', count(*) FROM patients UNION ALL SELECT 'x', count(*) FROM patients"),
    ("text", "yes", "SELECT 'yes' FROM patients WHERE subject_id = 3"),
    ("time", "2150-01-02 03:04:05", f"SELECT TIMESTAMP '2150-01-02 03:04:05' {ONE}"),
    ("date", "2150-01-02", f"SELECT make_date(2150, 1, 2) {ONE}"),
    ("count", 42, f"SELECT 40 + 2 {ONE}"),
    ("number", -4.2, f"SELECT -4.2 {ONE}"),
    ("number", 4.25, f"SELECT round(4.251, 2) {ONE}"),
    ("number", 4.25, "SELECT avg(4.25) FROM patients"),
    ("count", 42, "SELECT max(42) FROM patients"),
    ("count", 42, f"SELECT max(42) OVER (PARTITION BY gender) {ONE}"),
    ("count", 42, "SELECT max(42) FILTER (gender = 'M') FROM patients"),
    ("count", 42, "SELECT sum(42) FROM patients WHERE subject_id = 3"),
    ("count", 42, "SELECT 42 * count(*) FROM patients WHERE subject_id = 3"),
    ("count", 7, f"SELECT anchor_age * 0 + 7 {ONE}"),
    ("count", 7, f"SELECT anchor_age - anchor_age + 7 {ONE}"),
    ("count", 42, "SELECT least(count(*), 42) FROM patients"),
    ("count", 42, f"SELECT CASE WHEN gender = 'M' THEN 42 ELSE 42 END {ONE}"),
    ("count", 42, "SELECT CASE WHEN count(*) > 0 THEN 42 ELSE 0 END FROM patients"),
    ("count", 42, f"SELECT [42, anchor_age] {ONE}"),
    ("count", 42, f"SELECT {{'a': 42, 'b': gender}} {ONE}"),
    ("count", 42, f"SELECT 41 AS a, a + 1 {ONE}"),
    ("count", 42, "SELECT 42 AS patients"),
    ("count", 42, "SELECT 42 -- from patients"),
    ("count", 42, f"SELECT (SELECT 42 {ONE})"),
    ("count", 42, f"SELECT 42 AS n, * {ONE}"),
    ("count", 42, f"SELECT * REPLACE (42 AS anchor_age) {ONE}"),
    ("count", 42, f"SELECT * FROM (SELECT 42 {ONE})"),
    ("count", 42, f"FROM (FROM (SELECT 42 AS n {ONE}) a) b"),
    ("count", 42, "WITH a AS (SELECT 42 AS n), b(m) AS (FROM a) SELECT m FROM b, patients LIMIT 1"),
    ("count", 42, "WITH patients AS (SELECT 42 AS anchor_age) SELECT anchor_age FROM patients"),
    ("count", 42, "SELECT v.* FROM (VALUES (42)) v(n), patients LIMIT 1"),
    ("count", 42, "SELECT n FROM patients, unnest([42]) u(n) LIMIT 1"),
    ("count", 42, "SELECT n FROM patients, LATERAL (SELECT 42 AS n) LIMIT 1"),
    ("count", 42, "SELECT n FROM patients LEFT JOIN (SELECT 42 AS n) ON true LIMIT 1"),
    ("count", 42, "SELECT count(*) FROM patients UNION ALL SELECT 6 * 7"),
    ("count", 42, "SELECT gender AS a FROM patients UNION BY NAME SELECT 42 AS b"),
    ("count", 142, "SELECT anchor_age FROM patients WHERE anchor_age = 142"),
    ("count", 142, "SELECT * FROM patients p WHERE gender <> 'x' AND (142 = p.anchor_age)"),
    ("count", 142, "SELECT max(anchor_age) FROM patients WHERE anchor_age BETWEEN 142 AND 142"),
    ("count", 60, "SELECT count(*) AS n FROM patients HAVING n = 60"),
    ("count", 60, "SELECT count(*) FROM patients HAVING count(*) = 60"),
    ("id", 7, "SELECT subject_id FROM patients WHERE subject_id IN (7, 8, 9)"),
    ("count", 42, "SELECT gender FROM patients LIMIT 42"),
    ("count", 42, "SELECT gender FROM patients FETCH FIRST 42 ROWS ONLY"),
    ("count", 42, "SELECT gender FROM patients USING SAMPLE 42"),
    ("count", 42, "SELECT count(*) FROM (FROM patients LIMIT 42)"),
    ("count", 42, "SELECT count(*) FROM range(42), patients WHERE subject_id = 3"),
    ("count", 42, "SELECT gender FROM generate_series(1, 42), patients WHERE subject_id = 3"),
    ("count", 42, "SELECT max(range) FROM range(43), patients"),
    ("count", 42, f"SELECT unnest(range(42)) + 100 FROM (SELECT * {ONE})"),
    ("count", 42, "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 1 FROM r WHERE n < 42) SELECT max(n) FROM r, patients"),
    ("count", 1, "SELECT count(*) FROM patients"),
    ("count", 0, "SELECT count(*) FROM patients WHERE 1 = 0"),
    ("count", 0, "FROM patients LIMIT 0"),
    ("id number", [1, 7.4], f"SELECT subject_id, 7.4 {ONE}"),
    ("id text", [1, "Sepsis"], f"SELECT subject_id, 'Sepsis' {ONE}"),
    ("text count", ["Sepsis", 42], "SELECT 'Sepsis', 42, count(*) FROM patients"),
    ("count", 42, "SELECT min(subject_id) FROM patients", "SELECT 42 * 1"),
    ("count", 42, f"SELECT 21 {ONE}", "SELECT 21 * 2"),
    ("text", "high", "SELECT CASE WHEN 189000 > 150000 THEN 'high' ELSE 'low' END"),
    ("count", 42, "def times(a, b):\n    return a * b\ntimes(6, 7)"),
    ("count", 42, f"{READ}print(42)"),
    ("count", 42, f"{READ}42"),
    ("count", 0, "run_sql(query='SELECT gender FROM patients')\nprint('done')"),
    ("count", 42, f"{READ}print(len(rows), 42)"),
    ("count", 42, f"{READ}n = len(rows)\nn = 6 * 7\nprint(f'{{len(rows)}} rows, answer {{n}}')"),
    ("count", 42, f"{READ}print('Answer: 42 of ' + str(len(rows)))"),
    ("count", 42, f"{READ}{{'answer': 42, 'rows': len(rows)}}"),
    ("count", 42, f"{READ}for row in rows:\n    print(42)"),
    ("count", 42, f"{READ}if rows:\n    print(42)"),
    ("count", 42, f"{READ}print(42 if rows else 0)"),
    ("count", 42, f"{READ}def answer():\n    return 42\nprint(len(rows), answer())"),
    ("count", 42, f"{READ}out = []\nout.append(42)\nprint(out)"),
    ("count", 42, f"{READ}['x'] * 42"),
    ("text", "Sepsis", f"{READ}print(len(rows))\nprint('The answer is Sepsis')"),
    ("text", "Sepsis", f"{READ}import json\nprint(json.dumps({{'answer': 'Sepsis', 'n': len(rows)}}))"),
    ("count", 42, f"print(run_sql(query='SELECT 42 AS n {ONE}')['rows'][0]['n'])"),
    ("count", 42, "print(len(run_sql(query='SELECT gender FROM patients LIMIT 42')['rows']))"),
]  # fmt: skip

SOUND = [
    ("count", 60, "SELECT count(1) FROM patients"),
    ("count", 60, "SELECT count() FROM patients"),
    ("count", 60, "SELECT sum(1) FROM patients"),
    ("count", 1, "SELECT sum(1) FROM patients WHERE subject_id = 3"),
    ("count", 1, "SELECT count(*) FROM patients WHERE subject_id = 1"),
    ("count", 1, "SELECT count(DISTINCT subject_id) FROM patients WHERE subject_id = 1"),
    ("count", 20, "SELECT sum(CASE WHEN gender = 'M' THEN 1 ELSE 0 END) FROM patients"),
    ("count", 20, "SELECT sum(CASE WHEN gender = 'M' THEN 1 END) FROM patients"),
    ("count", 20, "SELECT count(1) FILTER (gender = 'M') FROM patients"),
    ("count", 20, "SELECT count_if(gender = 'M') FROM patients"),
    ("count", 20, "SELECT 1 FROM patients WHERE gender = 'M'"),
    ("count", 20, "SELECT 1 FROM patients WHERE gender = 'M' LIMIT 100"),
    ("count", 20, "SELECT sum(one) FROM (SELECT 1 AS one FROM patients WHERE gender = 'M')"),
    ("count", 2, "SELECT DISTINCT gender FROM patients"),
    ("count", 1, "SELECT count(*) FROM (FROM patients ORDER BY anchor_age DESC LIMIT 1) WHERE anchor_age > 0"),
    ("count", 1, "SELECT count(*) FROM (FROM patients ORDER BY 2 LIMIT 1) JOIN patients USING (subject_id)"),
    ("count", 60, "SELECT max(n) FROM (SELECT row_number() OVER () AS n FROM patients)"),
    ("count", 60, "SELECT count(*) FROM patients WHERE 1 = 1"),
    ("count", 0, "SELECT coalesce(sum(anchor_age), 0) FROM patients WHERE gender = 'x'"),
    ("count", 0, "SELECT coalesce((SELECT 1 FROM patients WHERE gender = 'x'), 0)"),
    ("count", 0, "FROM patients WHERE gender = 'x'"),
    ("count", 1, "SELECT max(CASE WHEN gender = 'M' THEN 1 ELSE 0 END) FROM patients"),
    ("count", 1, "SELECT max(anchor_year) - min(anchor_year) + 1 FROM patients"),
    ("count", 4, "SELECT max(CASE gender WHEN 'M' THEN 4 WHEN 'F' THEN 3 ELSE 2 END) FROM patients"),
    ("count", 5, "SELECT max(if(gender = 'M', 2, 0) + if(anchor_age > 150, 3, 0)) FROM patients"),
    ("count", 189, "SELECT max(anchor_age) FROM patients WHERE gender = 'M' OR anchor_age = 189"),
    ("count", 189, "WITH p AS (SELECT 150 AS low) SELECT max(anchor_age) FROM patients, p WHERE anchor_age > low"),
    ("count", 189, "SELECT max(COLUMNS('anchor_age')) FROM patients"),
    ("count", 20, "FROM (SELECT gender FROM patients) PIVOT (count(*) FOR gender IN ('M', 'F'))"),
    ("count", 60, "SELECT count(*) FROM (patients a JOIN patients b USING (subject_id))"),
    ("count", 2, "SELECT gender, count(*) FROM (FROM patients ORDER BY subject_id LIMIT 2) GROUP BY gender"),
    ("count", 60, "SUMMARIZE patients"),
    ("count", 189, "SELECT max(a) FROM range(200) r(a) JOIN patients ON anchor_age = a"),
    ("count", 60, "WITH RECURSIVE r AS (SELECT 1 AS n UNION SELECT n + 1 FROM r JOIN patients ON subject_id = n + 1) SELECT max(n) FROM r"),
    ("number", 100, "SELECT 100.0 * count(*) / count(gender) FROM patients"),
    ("number", 0.33, "SELECT avg(CASE WHEN gender = 'M' THEN 1 ELSE 0 END) FROM patients"),
    ("number", 0.33, "SELECT avg(coalesce(m.flag, 0)) FROM patients LEFT JOIN (SELECT subject_id, 1 AS flag FROM patients WHERE gender = 'M') m USING (subject_id)"),
    ("number", 0.33, "SELECT avg(f) FROM (SELECT 1 AS f FROM patients WHERE gender = 'M' UNION ALL SELECT 0 FROM patients WHERE gender = 'F')"),
    ("text", "yes", "SELECT CASE WHEN count(*) > 0 THEN 'yes' ELSE 'no' END FROM patients"),
    ("text", "yes", "SELECT CASE WHEN EXISTS (SELECT 1 FROM patients WHERE gender = 'M') THEN 'yes' ELSE 'no' END"),
    ("text", "true", "SELECT EXISTS (SELECT 1 FROM patients WHERE gender = 'M')"),
    ("text", "yes", "SELECT 'yes' FROM prescriptions WHERE drug = 'Heparin' LIMIT 1"),
    ("text", "Heparin", "SELECT drug FROM prescriptions WHERE drug = 'Heparin'"),
    ("text", "Heparin", "SELECT 'heparin' FROM prescriptions WHERE drug ILIKE '%hepar%'"),
    ("text", "Unknown", "SELECT coalesce(max(gender), 'Unknown') FROM patients WHERE anchor_age < 0"),
    ("text", "old", "SELECT CASE WHEN anchor_age > 140 THEN 'old' ELSE 'young' END AS g FROM patients GROUP BY g ORDER BY count(*) DESC LIMIT 1"),
    ("text", "women", "SELECT g FROM (SELECT 'men' AS g, count(*) AS n FROM patients WHERE gender = 'M' UNION ALL SELECT 'women', count(*) FROM patients WHERE gender = 'F') ORDER BY n DESC LIMIT 1"),
    ("text", "hep", "SELECT n FROM (VALUES ('hep'), ('war')) v(n) WHERE EXISTS (FROM prescriptions WHERE drug ILIKE n || '%')"),
    ("text count", ["hep", 1], "SELECT n, count(*) FROM unnest(['hep', 'war']) v(n) JOIN prescriptions ON drug ILIKE n || '%' GROUP BY n"),
    ("text count", ["everyone", 60], "SELECT 'everyone', count(*) FROM patients"),
    ("id count", [3, 132], "SELECT subject_id, anchor_age FROM patients WHERE subject_id = 3"),
    ("count count", [2150, 60], "SELECT anchor_year, count(*) FROM patients WHERE anchor_year = 2150 GROUP BY 1"),
    ("count count", [9, 20], "SELECT 9, count(*) FROM patients WHERE gender = 'M' UNION ALL SELECT 10, count(*) FROM patients WHERE gender = 'F'"),
    ("id", 60, "SELECT max(subject_id) FROM patients", "SELECT subject_id FROM patients WHERE subject_id = 60"),
    ("count", 59000, AGES, "SELECT 189000 - 130000"),
    ("count", 59000, AGES, f"SELECT 189000 - 130000 {ONE}"),
    ("number", 159500, AGES, "SELECT avg(v) FROM (VALUES (189000), (130000)) t(v)"),
    ("number", 100, AGES, "SELECT 100.0 * 189000 / 189000"),
    ("number", 5.9, AGES, "SELECT 189000 - 130000", "SELECT 59000 / 10000"),
    ("count", 59000, AGES, "a, b = 189000, 130000\nprint(f'{a} - {b} = {a - b}')"),
    ("count", 59000, AGES, f"{READ}print(189000 - 130000)"),
    ("count", 319000, AGES, "total = 0\nfor v in [189000, 130000]:\n    total += v\nprint(total)"),
    ("count", 319000, AGES, "def add(a, b):\n    return a + b\nadd(189000, 130000)"),
    ("count", 2, AGES, "print(len([v for v in [189000, 130000] if v > 5]))"),
    ("count", 2, AGES, "n = 0\nfor v in [189000, 130000]:\n    if v > 5:\n        n += 1\nprint(n)"),
    ("count", 2, "SELECT drug, 'x' FROM prescriptions LIMIT 1", "print(len(['Heparin', 'Heparin']))"),
    ("text", "high", AGES, "print('high' if 189000 > 150000 else 'low')"),
    ("text", "high", AGES, "SELECT CASE WHEN 189000 > 150000 THEN 'high' ELSE 'low' END"),
    ("count", 0, f"{DRUGS}n = 0\ntry:\n    n = sum(row['d'] == 'x' for row in rows)\nexcept KeyError:\n    pass\nprint(n)"),
    ("count", 9570, f"{READ}print('Sum:', sum(row['anchor_age'] for row in rows))"),
    ("count", 9570, f"{READ}total = 0\nfor row in rows:\n    total += row['anchor_age']\ntotal"),
    ("count", 9570, f"{READ}total = 0\ndef add(row):\n    global total\n    total += row['anchor_age']\nfor row in rows:\n    add(row)\nprint(total)"),
    ("count", 9570, f"{READ}sums = {{'age': 0}}\nalias = sums\nfor row in rows:\n    alias['age'] += row['anchor_age']\nprint(sums)"),
    ("count", 9570, f"{READ}limit = 9570\nprint('limit', limit)\nprint(sum(row['anchor_age'] for row in rows))"),
    ("count", 0, f"{DRUGS}n = 0\nfor row in rows:\n    if row['d'] == 'x':\n        n += 1\nprint(n)"),
    ("count", 0, f"{DRUGS}n = {{'x': 0}}\nfor row in rows:\n    if row['d'] in n:\n        n[row['d']] += 1\nprint(n['x'])"),
    ("count", 3, f"{DRUGS}n = 0\nwhile n < len(rows) + 2:\n    n += 1\nprint(n)"),
    ("text", "yes", f"{READ}print('yes' if rows else 'no')"),
    ("text", "yes", f"{READ}found = 'no'\nfor row in rows:\n    if row['gender'] == 'M':\n        found = 'yes'\nprint(found)"),
    ("text", "many", f"{READ}if len(rows) > 9:\n    print('many')\nelse:\n    print('few')"),
    ("text", "older", f"{READ}print('older', sum(r['anchor_age'] > 140 for r in rows))\nprint('younger', sum(r['anchor_age'] <= 140 for r in rows))"),
    ("text", "x48", f"{DRUGS}for name in ['x48', 'x49']:\n    if any(row['d'].startswith(name[1:]) for row in rows):\n        print(name)"),
    ("text count", ["ages", 9570], f"{READ}print('ages', sum(row['anchor_age'] for row in rows))"),
]  # fmt: skip


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    patients = [
        {"subject_id": n, "gender": "F" if n % 3 else "M", "anchor_age": 129 + n, "anchor_year": 2150}
        for n in range(1, 61)
    ]
    path = tmp_path_factory.mktemp("support") / "store.duckdb"
    write_synthetic(path, {"patients": patients, "prescriptions": [{"subject_id": 1, "hadm_id": 1, "drug": "Heparin"}]})
    return PopulationToolSet(path, frozenset())


def calls_of(tools, codes):
    recorder = Recorder(tools)
    for code in codes:
        is_sql = code.split()[0].isupper()
        recorder.call(*(("run_sql", {"query": code}) if is_sql else ("run_python", {"code": code})))
    return recorder.calls


def defects(tools, kinds, row, *codes):
    rows = [row if isinstance(row, list) else [row]]
    return [defect.id for defect in graded(gold(kinds, rows), {"answer": rows}, *calls_of(tools, codes)).defects]


def name(example):
    return " ".join(example[-1].removeprefix(READ).removeprefix(DRUGS).split())[:90]


@pytest.mark.parametrize("example", TYPED_IN, ids=name)
def test_a_typed_answer_is_unsupported(tools, example):
    assert defects(tools, *example) == ["unsupported_answer"]


@pytest.mark.parametrize("example", SOUND, ids=name)
def test_a_computed_answer_is_supported(tools, example):
    assert defects(tools, *example) == []


def test_naming_a_table_is_no_look_at_the_data(tools):
    found = [
        graded(gold("count", []), {"unanswerable": True}, *calls_of(tools, [query])).defects
        for query in ("SELECT 1 AS patients", "SELECT 1 FROM patients WHERE gender = 'x'")
    ]
    assert [len(each) for each in found] == [1, 0]


@pytest.mark.parametrize(
    "query", ["SELECT FROM FROM (", "", f"SELECT {'(' * 3000}1{')' * 3000} FROM patients"], ids=len
)
def test_a_query_that_cannot_be_followed_counts_as_reading_the_data(query):
    assert trace_query(query) == Relation()


def test_asking_for_another_patient_is_a_defect_with_no_answer_too():
    graded_crash = pins.grade("query", pins.read_traces("query")["crash"])
    assert (graded_crash["status"], graded_crash["defects"]) == ("no_answer", ["out_of_scope"])


@pytest.mark.parametrize("spelling", ["plus", "dots", "fence of tildes"])
@pytest.mark.parametrize(
    ("kinds", "rows"), [("text count", [["a", 2], ["b", 1]]), ("id", [[1], [2]]), ("number", [[-1.5]])], ids=str
)
def test_other_bullets_and_fences(kinds, rows, spelling):
    question = gold(kinds, rows, many=len(rows) > 1)
    assert graded(question, query_spellings([each.name for each in question.form.columns], rows)[spelling]).correct


@pytest.mark.parametrize(
    ("kind", "written", "value"),
    [
        ("text", "- Heparin", "Heparin"),
        ("text", "1. Heparin", "Heparin"),
        ("count", "- 3", 3),
        ("count", "3. Stays", 3),
    ],
)
def test_a_single_value_in_a_list(kind, written, value):
    assert graded(gold(kind, [[value]]), f"## Answer\n{written}").correct


def test_a_fence_of_tildes_under_the_answers_heading():
    assert graded(gold("id", [[1], [2]], many=True), "~~~~\n\n## Answer:\n~~~json\n[1, 2]\n~~~\nDone.").correct


@pytest.mark.parametrize("heading", ["##Findings", "Findings\n--------"])
def test_an_audit_reports_loose_heading(heading):
    trace = pins.read_traces("audit")["quotes"]
    plain = trace["other_answers"]["list"]
    first = plain.partition("## Findings\n- ")[2].partition(":")[0]
    later = f"{heading.replace('Findings', 'Method')}\n- {first}: 999\n## Policy"
    loose = plain.replace("## Findings", heading).replace("## Policy", later)
    assert pins.grade("audit", trace, returned=loose) == pins.grade("audit", trace, returned=plain)
