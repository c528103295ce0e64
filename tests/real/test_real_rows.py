"""The rules on real rows, and on notes that they must not trust themselves to read."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import duckdb
import pytest

from pytest_clinicare.agents.scripted import reference
from pytest_clinicare.cli import main
from pytest_clinicare.ehr.schema import NOTE_TABLES
from pytest_clinicare.ehr.store import Store
from pytest_clinicare.ehr.writer import write_synthetic
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.labelling import label
from pytest_clinicare.tracks.audit.mining import mine
from pytest_clinicare.tracks.audit.searches import CannotLabel

from ..helpers import HYPERKALEMIA, attempt, audit_case, suite, tables_of
from .stores import on_real_data, verdict_on

MINED = [slug for slug, scenario in catalog().scenarios.items() if scenario.mining]
QUICK = (HYPERKALEMIA, "post-ct-aki")
# Each parameter as near to its meaning as the admission allows.
PARAMS = """
SELECT subject_id, hadm_id, subject_id || '-DS-1' AS note_id,
  admittime - INTERVAL 365 DAY AS window_start, dischtime AS window_end,
  coalesce((SELECT min(chartdate)::TIMESTAMP FROM procedures_icd p WHERE p.hadm_id = a.hadm_id), admittime)
    AS procedure_time,
  coalesce((SELECT arg_max(charttime, valuenum) FROM labevents l WHERE l.hadm_id = a.hadm_id AND itemid = 50971), admittime)
    AS k_anchor_time,
  (SELECT min(stay_id) FROM icustays i WHERE i.hadm_id = a.hadm_id) AS icu,
  (SELECT min(stay_id) FROM edstays e WHERE e.hadm_id = a.hadm_id) AS ed
FROM admissions a
ORDER BY subject_id, hadm_id
"""


@pytest.mark.parametrize("step", [35, pytest.param(1, marks=pytest.mark.slow)], ids=["a sample", "all"])
def test_every_rule_runs_on_real_admissions(demo_store, step):
    outcomes = Counter()
    with Store(demo_store) as store:
        rows = store.query(PARAMS).to_pylist()[::step]
        for row in rows:
            chart = store.chart(row["subject_id"])
            for slug, scenario in catalog().scenarios.items():
                row["stay_id"] = row["icu" if slug in ("icu-delirium", "dka-resolution") else "ed"] or 0
                verdict = verdict_on(scenario.slug, chart, {name: str(row[name]) for name in scenario.params})
                outcomes[verdict] += 1
                assert scenario.mining or verdict not in ("yes", "no"), f"{slug} cannot be decided without notes"
    assert outcomes.total() == 25 * len(rows)
    assert outcomes["no"]


def test_a_drip_that_began_before_the_stay_is_the_stays(demo_store):
    scenario = catalog().scenarios["dka-resolution"]
    early = "SELECT stay_id FROM inputevents JOIN icustays USING (stay_id) WHERE itemid = 223258 AND starttime < intime"
    with Store(demo_store) as store:
        [row] = store.query(f"FROM ({scenario.mining.sql}) WHERE stay_id IN ({early})").to_pylist()
        assert verdict_on(scenario.slug, store.chart(row["subject_id"]), {name: str(row[name]) for name in row}) == "no"


def edited(demo_store, tmp_path, *statements):
    path = shutil.copyfile(demo_store, tmp_path / "edited.duckdb")
    with duckdb.connect(path) as connection:
        for statement in statements:
            connection.execute(statement)
    return Store(path)


def test_dextrose_that_began_before_the_stay_is_never_called_late(demo_store, tmp_path):
    scenario = catalog().scenarios["dka-resolution"]
    early = "SELECT stay_id FROM inputevents JOIN icustays USING (stay_id) WHERE itemid = 223258 AND starttime < intime"
    low = "UPDATE chartevents SET valuenum = 180 WHERE itemid = 225664"
    none = "DELETE FROM inputevents WHERE itemid IN (225823, 225825, 225827, 225941, 220949, 220950)"
    beside = """INSERT INTO inputevents SELECT i.* REPLACE (225823 AS itemid, intime + INTERVAL 2 DAY AS endtime)
        FROM inputevents i JOIN icustays USING (stay_id) WHERE itemid = 223258 AND starttime < intime"""
    longer = "UPDATE inputevents SET endtime = endtime + INTERVAL 6 HOUR WHERE itemid = 223258 AND rate IS NOT NULL"
    in_order = "CREATE OR REPLACE TABLE inputevents AS FROM inputevents ORDER BY subject_id, starttime, ref"
    with edited(demo_store, tmp_path, low, none, longer, beside, in_order) as store:
        [row] = store.query(f"FROM ({scenario.mining.sql}) WHERE stay_id IN ({early})").to_pylist()
        with pytest.raises(CannotLabel, match="dextrose that began before the stay"):
            label(on_real_data(scenario.slug), store.chart(row["subject_id"]), {name: str(row[name]) for name in row})


def test_a_missing_dose_is_no_fault_where_doses_were_not_yet_recorded(demo_store, tmp_path):
    has_notes = """UPDATE clinicare_meta SET json = json_merge_patch(json, '{"rows": {"discharge_notes": 1}}')"""
    with edited(demo_store, tmp_path, has_notes) as store:
        mined = mine(on_real_data(HYPERKALEMIA).policy, store, 200)
        assert mined.left_out["a dose is missing, and the medication record does not span the treatment window"]
        faulted = [case.params for case in mined.cases if case.verdict == "no"]
        assert faulted
        for params in faulted:
            earlier = f"FROM emar WHERE hadm_id = {params['hadm_id']} AND charttime <= '{params['k_anchor_time']}'"
            assert store.query(earlier).num_rows


@pytest.fixture(params=[slug if slug in QUICK else pytest.param(slug, marks=pytest.mark.slow) for slug in MINED])
def with_notes(request, tmp_path):
    """A scenario, and its synthetic store marked as imported: the only store with notes that a test can have."""
    path = tmp_path / "notes.duckdb"
    write_synthetic(path, tables_of(suite(request.param).cases))
    with duckdb.connect(path) as connection:
        connection.execute("""UPDATE clinicare_meta SET json = json_merge_patch(json, '{"kind": "imported"}')""")
    return catalog().scenarios[request.param], path


def test_notes_cost_no_case_and_decide_none(with_notes):
    scenario, path = with_notes
    labelled = 0
    with Store(path) as store:
        for info in suite(scenario.slug).cases:
            case = audit_case(info)
            chart = store.chart(case.subject_id)
            bare = chart.altered(empty=["discharge_notes"])
            bare.real, bare.missing = True, frozenset(["discharge_notes"])
            verdict, without = (
                verdict_on(scenario.slug, chart, case.params),
                verdict_on(scenario.slug, bare, case.params),
            )
            assert without in (None, verdict), info.variant
            if verdict:
                labelled += 1
                assert not any(
                    fact.support.excerpts for fact in label(on_real_data(scenario.slug), chart, case.params).facts
                )
                # Only a stand-in, which the prompt states, may lead away from what the whole chart shows.
                whole = label(
                    replace(on_real_data(scenario.slug), annotations=case.inputs.annotations), case.chart, case.params
                )
                assert verdict == whole.verdict or scenario.mining.stand_ins.keys() & {*NOTE_TABLES}, info.variant
    assert labelled


def test_a_store_with_notes_is_mined_and_run(with_notes, tmp_path, capsys):
    (scenario, path), out = with_notes, tmp_path / "cases.jsonl"
    assert main(["cases", "mine", "--data", str(path), "--out", str(out), "--scenario", scenario.slug]) == 0
    printed = capsys.readouterr().out
    assert "FAILED" not in printed
    assert scenario.slug != HYPERKALEMIA or "left out: the verdict rests on what a note says or omits" in printed

    real = suite(scenario.slug, data=path, cases=(out,))
    assert len(real.cases) == len([json.loads(line) for line in out.read_text().splitlines()])
    for info in {info.expected: info for info in real.cases}.values():
        result = attempt(reference, info, data=path, cases=(out,))
        assert result.defect_free, result.explanation
    prompt = CaseRun(real, real.cases[0]).environment.task.prompt
    assert "without the text of any note" in prompt
    assert scenario.mining.stand_ins.get("discharge_notes", "") in prompt
    assert "stands in for the report" not in prompt
    assert "In place of a report" not in prompt
