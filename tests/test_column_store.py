import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest

import pytest_clinicare
from pytest_clinicare import SetupError
from pytest_clinicare.ehr.column_store import ColumnStore, write_columns
from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.store import Store
from pytest_clinicare.ehr.tools.filters import candidates, narrow
from pytest_clinicare.ehr.writer import write_synthetic
from pytest_clinicare.tracks.audit.synthetic_cases import NOT_BUILD_CODE

from .helpers import HYPERKALEMIA, audit_case, suite


@pytest.fixture(scope="module")
def case():
    return audit_case(suite(HYPERKALEMIA).cases[-1])


@pytest.fixture
def copy(case, tmp_path):
    return shutil.copytree(case.store.path.parent, tmp_path / "entry") / case.store.path.name


def test_a_chart_is_the_same_from_the_columns_as_from_duckdb(case):
    with Store(case.store.path) as store, ColumnStore(case.store.path) as columns:
        for subject_id in (case.subject_id, 1):
            expected, found = store.chart(subject_id), columns.chart(subject_id)
            for table in TABLES:
                # repr tells 1 from 1.0, and shows the order of the columns.
                assert repr(found.rows(table)) == repr(expected.rows(table))
                assert found.arrow(table).equals(expected.arrow(table))


@pytest.mark.parametrize("count", [256, 257, 65_537])
def test_a_column_with_more_values_than_a_smaller_code_holds(tmp_path, count):
    rows = [{"caregiver_id": None}, *({"caregiver_id": number} for number in range(count - 1))]
    write_synthetic(path := tmp_path / "store.duckdb", {"caregiver": rows})
    write_columns(path)
    assert ColumnStore(path).chart(0).rows("caregiver") == [*rows[1:], rows[0]]


def test_threads_that_share_a_chart_get_the_same_rows(case):
    def read(chart, itemid):
        return chart.where("labevents", "itemid", [itemid]), chart.items("d_labitems")[itemid]

    shared, itemids = ColumnStore(case.store.path).chart(case.subject_id), [*case.chart.items("d_labitems")] * 4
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


@pytest.mark.parametrize("damage", [lambda data: data[:-100], lambda data: data[:20] + b"0" + data[21:]])
def test_a_damaged_column_file_names_the_folder_to_delete(case, copy, damage):
    file = copy.with_suffix(".columns") / "labevents"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(SetupError, match=r"damaged\. Delete .*entry,"):
        ColumnStore(copy).chart(case.subject_id).rows("labevents")


def test_a_damaged_duckdb_file_names_the_folder_to_delete(case, copy):
    copy.write_bytes(b"")
    with pytest.raises(SetupError, match=r"damaged\. Delete .*entry,"):
        ColumnStore(copy).chart(case.subject_id).arrow("labevents")


@pytest.mark.fresh_process
def test_a_run_without_sql_loads_neither_duckdb_nor_arrow(case, pytester):
    pytester.makeconftest(
        "import sys\ndef pytest_unconfigure(): print('loaded:', {'duckdb', 'pyarrow'} & sys.modules.keys())"
    )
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
