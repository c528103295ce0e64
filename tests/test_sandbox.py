"""The tools: what they return, and what they cannot reach."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_clinicare import Sandbox, ToolError
from pytest_clinicare.cache import cache_folder
from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.store import Store
from pytest_clinicare.sandbox import limits
from pytest_clinicare.tracks.audit.catalog import catalog

from .helpers import HYPERKALEMIA, audit_case, chart_recorder, suite
from .real.stores import store_of


def recorder_for(chart):
    return chart_recorder(chart, catalog().corpus)


@pytest.fixture
def case():
    cases = map(audit_case, suite(HYPERKALEMIA).cases)
    return next(case for case in cases if case.chart.rows("icustays") and case.chart.rows("radiology_notes"))


@pytest.fixture
def recorder(case):
    return recorder_for(case.chart)


@pytest.fixture
def call(recorder):
    return Sandbox(recorder).call


def call_everything(sandbox):
    """One call of each tool that has something to work on."""

    def first(tool, key):
        return next((row[key] for row in sandbox.call(tool)["rows"]), None)

    icu = {"stay_id": first("list_icu_stays", "stay_id")}
    arguments = {
        "get_admission_details": {"hadm_id": first("list_admissions", "hadm_id")},
        "get_ed_visit_details": {"stay_id": first("list_ed_visits", "stay_id")},
        "get_icu_stay_details": icu,
        "get_fluid_balance": icu,
        "get_chart_timeline": {"concept": ["rass", "heart rate"]},
        "get_note": {"note_id": first("list_notes", "note_id")},
        "search_notes": {"keyword": "history"},
        "run_sql": {"query": "SELECT * FROM admissions"},
        "run_python": {"code": "list_admissions()"},
        "search_policy": {"query": "potassium"},
        "read_policy": {"doc": "nep-231"},
    }
    usable = [tool.name for tool in sandbox.tools if None not in arguments.get(tool.name, {}).values()]
    return {name: sandbox.call(name, **arguments.get(name, {})) for name in usable}


def test_all_thirty_tools_answer_and_are_logged(recorder):
    results = call_everything(Sandbox(recorder))
    assert len(results) == 30
    known = {
        row["ref"] for name, t in TABLES.items() if not t.is_dictionary for row in recorder.toolset.chart.rows(name)
    }
    for name, result in results.items():
        logged = recorder.calls[int(result["call"].removeprefix("call:")) - 1]
        assert (logged.tool, logged.result) == (name, json.loads(json.dumps(result)))
        assert result["rows"] or name == "get_microbiology_results"
        assert result["truncated"] == (len(result["rows"]) < result["total"])
        assert set(logged.refs) <= known
    for tool in Sandbox(recorder).tools:
        assert tool.description
        assert "subject_id" in tool.input_schema["properties"].keys() - tool.input_schema["required"]


def test_every_tool_on_real_patients(demo_store):
    with Store(demo_store) as store:
        for subject_id in store.query("SELECT subject_id FROM patients")["subject_id"].to_pylist()[::12]:
            results = call_everything(Sandbox(recorder_for(store.chart(subject_id))))
            labs = len(store.query(f"SELECT ref FROM labevents WHERE subject_id = {subject_id}"))
            assert results["get_lab_timeline"]["total"] == labs
            assert not next(row for row in results["describe_tables"]["rows"] if row["table"] == "discharge_notes")[
                "loaded"
            ]


def test_windows_are_inclusive_and_a_limit_says_so(call, case):
    time = case.params["k_anchor_time"]
    [anchor] = call("get_lab_timeline", lab_name="K", start_time=time, end_time=time[:16].replace(" ", "T"))["rows"]
    assert anchor in call("get_lab_timeline", lab_name=["potassium"], start_time=time[:10], end_time=time[:10])["rows"]
    cut = call("get_lab_timeline", limit="3")
    assert (len(cut["rows"]), cut["truncated"]) == (3, True)
    assert cut["total"] > 100


def test_an_admission_keeps_the_labs_drawn_in_its_ed_visit(call):
    admissions = [row["hadm_id"] for row in call("list_admissions")["rows"]]
    rows = [row for hadm_id in admissions for row in call("get_lab_timeline", hadm_id=hadm_id)["rows"]]
    assert None in {row["hadm_id"] for row in rows}
    assert len(rows) == len({row["ref"] for row in rows}) < call("get_lab_timeline")["total"]


def test_fluid_balance_adds_only_volumes(call):
    stay_id = call("list_icu_stays")["rows"][0]["stay_id"]
    [volume] = call(
        "run_sql", query=f"SELECT sum(amount) AS ml FROM inputevents WHERE amountuom = 'ml' AND stay_id = {stay_id}"
    )["rows"]
    assert call("get_fluid_balance", stay_id=stay_id)["rows"][0]["total_in"] == pytest.approx(volume["ml"], abs=0.1)


def test_a_search_finds_a_phrase_across_a_line_break(call):
    text = call("get_note", note_id=call("list_notes", note_type="discharge")["rows"][0]["note_id"])["rows"][0]["text"]
    phrase = re.search(r"(\w+) \n(\w+)", text)
    assert call("search_notes", keyword=f"{phrase[1]} {phrase[2]}".upper())["rows"]


def test_policy_tools(call):
    [hit] = call("search_policy", query="^Document NEP-2.1\\. Owner: Division of Neph", regex="true", context_lines=1)[
        "rows"
    ]
    assert (hit["doc"], hit["line"], hit["line_end"]) == ("nep-231.md", 3, 4)
    assert call("read_policy", doc="NEP-231", line_start=3, line_end=3)["rows"][0]["text"] == f"3: {hit['text']}"
    assert not call("search_policy", query="(a*)*b{99}", regex=True)["rows"]


@pytest.mark.parametrize(
    ("tool", "args", "message"),
    [
        ("get_labs", {}, "Unknown tool 'get_labs'"),
        ("get_lab_timeline", {"lab": "k"}, "Did you mean 'lab_name'|Choose from: subject_id, lab_name"),
        ("get_lab_timeline", {"lab_name": "unobtainium"}, "Unknown lab"),
        ("get_lab_timeline", {"start_time": "yesterday"}, "start_time must be a time written YYYY-MM-DD"),
        ("get_lab_timeline", {"start_time": "2151-01-01", "end_time": "2150-01-01"}, "is after"),
        ("get_lab_timeline", {"limit": -1}, "limit must be"),
        ("get_lab_timeline", {"hadm_id": 1}, "no admission with hadm_id 1. The patient's admissions: 2"),
        ("get_vitals_timeline", {"metric": "mood"}, "Choose from: HR"),
        ("get_chart_timeline", {"concept": "hart rate"}, "Nearest labels: heart rate"),
        ("get_note", {}, "get_note needs note_id"),
        ("read_policy", {"doc": "../pyproject.toml"}, "Unknown policy"),
        ("search_policy", {"query": "(", "regex": True}, "RE2"),
        ("run_sql", {"query": "SELEC 1"}, "syntax error"),
        ("run_sql", {"query": "FROM labs"}, "Unknown table 'labs'"),
        ("run_sql", {"query": "x" * 200_000}, "over 100,000 characters"),
        ("run_python", {"code": "1 / 0"}, "ZeroDivisionError"),
        ("run_python", {"code": "run_python(code='1')"}, "cannot call itself"),
    ],
)
def test_a_bad_call_is_explained_and_logged(recorder, tool, args, message):
    with pytest.raises(ToolError, match=message):
        Sandbox(recorder).call(tool, **args)
    assert re.search(message, recorder.calls[0].error)


def test_changing_a_result_changes_nothing_else(recorder):
    Sandbox(recorder).call("list_admissions")["rows"][0]["hadm_id"] = 0
    assert recorder.calls[0].rows[0]["hadm_id"] == Sandbox(recorder).call("list_admissions")["rows"][0]["hadm_id"] != 0


def test_calls_from_several_threads(recorder):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: Sandbox(recorder).call("run_sql", query=f"SELECT {n} AS n"), range(12)))
    assert [result["rows"] for result in results] == [[{"n": n}] for n in range(12)]
    assert len({result["call"] for result in results}) == 12


def test_sql_has_refs_and_keeps_duplicate_columns(call):
    result = call(
        "run_sql", query="-- a comment\n(SELECT a.ref, p.ref FROM admissions a JOIN patients p USING (subject_id))"
    )
    assert result["columns"] == ["ref", "ref_2"]
    assert {row["ref"] for row in result["rows"]} == {row["ref"] for row in call("list_admissions")["rows"]}


def test_python_calls_the_other_tools(recorder):
    result = Sandbox(recorder).call("run_python", code="print('hi')\n[{'n': call('list_admissions')['total']}]")
    assert (result["stdout"], result["rows"]) == ("hi\n", [{"n": len(recorder.toolset.chart.rows("admissions"))}])
    assert [(call.tool, call.parent) for call in recorder.calls] == [
        ("run_python", None),
        ("list_admissions", "call:1"),
    ]


class TestConfinement:
    def test_sql_holds_one_patient_and_no_gold(self, call, case):
        for name, table in TABLES.items():
            if not table.is_dictionary:
                assert call("run_sql", query=f"FROM {name} WHERE subject_id <> {case.subject_id}")["total"] == 0
        assert {row["name"] for row in call("run_sql", query="SHOW TABLES")["rows"]} == set(TABLES)
        assert {row["path"] for row in call("run_sql", query="FROM duckdb_databases()")["rows"]} <= {None, ":memory:"}
        assert str(cache_folder()) not in json.dumps(call("run_sql", query="FROM duckdb_settings()"))

    def test_nothing_is_left_of_the_case_before(self, call, case):
        call("run_sql", query="FROM labevents")
        other = Sandbox(
            recorder_for(next(c for c in map(audit_case, suite(HYPERKALEMIA).cases) if c.id != case.id).chart)
        )
        with pytest.raises(ToolError):
            other.call("run_sql", query="FROM query_table('lab' || 'events')")
        assert other.call("run_sql", query="SELECT DISTINCT subject_id FROM labevents")["rows"] != [
            {"subject_id": case.subject_id}
        ]

    @pytest.mark.parametrize(
        "query",
        [
            "FROM read_text('{secret}')",
            "FROM read_csv('{secret}')",
            "FROM '{secret}'",
            "FROM glob('{folder}/*')",
            "FROM read_duckdb('{store}', table_name = 'patients')",
            "FROM read_blob('{gold}')",
            "ATTACH '{store}' AS store (READ_ONLY)",
            "COPY patients TO '{folder}/out.csv'",
            "WITH x AS (COPY patients TO '{folder}/out.csv') SELECT 1",
            "WITH x AS (COPY patients TO ':memory:') SELECT 1",
            "WITH x AS (INSERT INTO emar FROM emar RETURNING *) SELECT 1",
            "CREATE TABLE kept AS FROM patients",
            "SET enable_external_access = true",
            "SELECT 1; DROP VIEW patients",
            "FROM query('ATTACH ''{store}''')",
            "FROM requests",
        ],
    )
    def test_sql_reaches_no_file(self, call, case, tmp_path, query):
        (secret := tmp_path / "secret.csv").write_text("word\nswordfish\n")
        store, chart_file = store_of(HYPERKALEMIA), next(cache_folder().glob(f"cohorts/*/{case.id}.zip"))
        with pytest.raises(ToolError) as refusal:
            call(
                "run_sql",
                query=query.format(secret=secret, folder=tmp_path, store=store, gold=chart_file),
            )
        assert "swordfish" not in str(refusal.value)
        assert list(tmp_path.iterdir()) == [secret]

    @pytest.mark.parametrize(
        "code",
        [
            "open({secret!r}).read()",
            "import pathlib\npathlib.Path({secret!r}).read_text()",
            "import pathlib\npathlib.Path({secret!r}).write_text('')",
            "import os\nos.environ",
            "import subprocess",
            "import pytest_clinicare",
            "list_admissions.__globals__",
            "list_admissions.func",
        ],
    )
    def test_python_reaches_no_file(self, call, tmp_path, code):
        (secret := tmp_path / "secret.txt").write_text("swordfish")
        with pytest.raises(ToolError):
            call("run_python", code=code.format(secret=str(secret)))
        assert secret.read_text() == "swordfish"

    @pytest.mark.parametrize(
        ("tool", "text", "message"),
        [
            ("run_sql", "SELECT count(*) FROM range(100000000000000)", "ran for over 2 s"),
            ("run_sql", "SELECT length(repeat('x', 2000000000))", "1 GB|over 2 s"),
            ("run_sql", "FROM range(100000000)", "over 200,000 rows"),
            ("run_sql", "SELECT repeat('x', 6000000)", "over 5 MB"),
            ("run_python", "while True: pass", "time limit"),
            ("run_python", "'x' * 10**10", "memory limit"),
        ],
    )
    def test_a_runaway_is_stopped_and_the_case_goes_on(self, call, monkeypatch, tool, text, message):
        with monkeypatch.context() as patch:
            patch.setattr(limits, "SECONDS", 2.0)
            with pytest.raises(ToolError, match=message):
                call(tool, **{"query" if tool == "run_sql" else "code": text})
        assert call("run_sql", query="FROM patients")["total"] == call("run_python", code="1")["total"] == 1

    def test_the_row_limit(self, call):
        cut = call("run_sql", query="FROM range(6000)")
        assert (len(cut["rows"]), cut["total"], cut["truncated"]) == (1000, 6000, True)
        with pytest.raises(ToolError, match="6,000 rows, and the limit is 5,000"):
            call("run_sql", query="FROM range(6000)", max_rows=6000)
