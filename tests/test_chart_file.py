"""A synthetic chart is built only when it is selected, and is read from its file as it was written."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest

import pytest_clinicare
from pytest_clinicare import SetupError
from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.store import Store
from pytest_clinicare.ehr.tools.filters import candidates, narrow
from pytest_clinicare.ehr.writer import write_synthetic
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit.synthetic_cases import NOT_BUILD_CODE
from pytest_clinicare.tracks.settings import Settings

from .helpers import HYPERKALEMIA, audit_case, suite
from .real.stores import store_of, stored_cases


@pytest.fixture(scope="module")
def case():
    return audit_case(stored_cases(HYPERKALEMIA)[0])


def new_suite():
    return Suite(Settings(scenarios=(HYPERKALEMIA,)), current())


def cells(rows):
    # repr tells 1 from 1.0, and shows the order of the columns.
    return sorted(repr(row | {"ref": None}) for row in rows)


def test_a_chart_has_the_same_cells_from_its_file_as_from_a_store(case):
    with Store(store_of(HYPERKALEMIA)) as store:
        stored = store.chart(case.subject_id)
        for table in TABLES:
            assert cells(case.chart.rows(table)) == cells(stored.rows(table)), table
            assert case.chart.arrow(table).schema == stored.arrow(table).schema


def test_a_ref_finds_its_own_row_and_no_other(case):
    rows = case.chart.rows("labevents")
    fresh = new_suite().track.load(stored_cases(HYPERKALEMIA)[0]).chart
    assert len({row["ref"] for row in rows}) == len(rows)
    assert fresh.where("labevents", "ref", [rows[9]["ref"], rows[3]["ref"]]) == [rows[3], rows[9]]
    others = [rows[3]["ref"].replace("labevents", "emar"), "labevents:000000000000", "labevents:none", ""]
    assert fresh.where("labevents", "ref", others) == []


def test_threads_that_share_a_chart_get_the_same_rows(case):
    def read(chart, itemid):
        return chart.where("labevents", "itemid", [itemid]), chart.items("d_labitems")[itemid]

    shared, itemids = new_suite().track.load(stored_cases(HYPERKALEMIA)[0]).chart, [*case.chart.items("d_labitems")] * 4
    with ThreadPoolExecutor(64) as pool:
        found = list(pool.map(lambda itemid: read(shared, itemid), itemids))
    assert found == [read(case.chart, itemid) for itemid in itemids]


@pytest.mark.parametrize("table", ["labevents", "emar", "poe", "prescriptions", "microbiologyevents"])
def test_the_candidates_for_a_window_hold_every_row_in_it(case, table):
    chart = case.chart
    times = [row["charttime"] for row in chart.rows("labevents")]
    start, end = times[len(times) // 3], times[-len(times) // 3]
    for args in ({"start_time": start}, {"end_time": end}, {"start_time": start, "end_time": start}):
        assert narrow(chart, candidates(chart, table, args), args) == narrow(chart, chart.rows(table), args)


def test_a_row_with_only_a_date_is_a_candidate_for_that_day(tmp_path):
    culture = {"subject_id": 1, "chartdate": datetime(2150, 1, 2)}
    write_synthetic(path := tmp_path / "store.duckdb", {"microbiologyevents": [culture]})
    with Store(path) as store:
        assert len(candidates(store.chart(1), "microbiologyevents", {"start_time": "2150-01-02 10:00:00"})) == 1


def test_a_case_builds_only_its_own_pair_and_the_same_as_in_a_whole_build(tmp_path, monkeypatch):
    info = suite(HYPERKALEMIA).cases[7]
    expected = suite(HYPERKALEMIA).identify(info)
    monkeypatch.setenv("CLINICARE_CACHE", str(tmp_path))
    assert new_suite().identify(info) == expected
    pair = {each.id for each in suite(HYPERKALEMIA).cases if each.twin == info.twin}
    assert {file.stem for file in tmp_path.glob("cohorts/*/*.zip")} == {*pair, "dictionaries"}


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-100], lambda data: data[:200] + bytes(9000) + data[9200:]]
)
def test_a_damaged_file_names_the_folder_to_delete(case, tmp_path, monkeypatch, damage):
    folder = suite(HYPERKALEMIA).track._source.folder(HYPERKALEMIA)
    file = shutil.copytree(folder, tmp_path / "cohorts" / folder.name) / f"{case.id}.zip"
    file.write_bytes(damage(file.read_bytes()))
    monkeypatch.setenv("CLINICARE_CACHE", str(tmp_path))
    with pytest.raises(SetupError, match=rf"damaged\. Delete .*{folder.name},"):
        list(map(new_suite().track.load(stored_cases(HYPERKALEMIA)[0]).chart.rows, TABLES))


@pytest.mark.fresh_process
def test_a_run_without_sql_does_not_load_duckdb(case, pytester):
    pytester.makeconftest("import sys\ndef pytest_unconfigure(): print('loaded:', {'duckdb'} & sys.modules.keys())")
    done = pytester.runpytest_subprocess("--clinicare-agent=reference", f"--clinicare-scenario={HYPERKALEMIA}")
    assert (done.ret, done.outlines[-1]) == (0, "loaded: set()")


def test_a_build_imports_none_of_the_code_that_the_cache_key_leaves_out():
    program = """
import sys
from pytest_clinicare.tracks.audit import building, synthetic_cases
from pytest_clinicare.tracks.audit.catalog import catalog
for scenario in catalog().scenarios.values():
    scenario.module("chart"), scenario.module("rule")
print(*(getattr(module, "__file__", "") for module in list(sys.modules.values())), sep="\\n")
"""
    imported = set(map(Path, subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()))
    package = Path(pytest_clinicare.__file__).parent
    assert package / "tracks/audit/labelling.py" in imported
    assert not imported & {file for glob in NOT_BUILD_CODE for file in package.glob(glob)}
