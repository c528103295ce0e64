import gzip
import re
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest

from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.synth.population.ehr_tables import write_ehr
from pytest_clinicare.synth.population.history import make_people
from pytest_clinicare.synth.population.physiology import state_at
from pytest_clinicare.tracks.analysis import program_parts
from pytest_clinicare.tracks.analysis.definitions import ehr as definitions
from pytest_clinicare.tracks.analysis.definitions import ehr_icu_mistakes, ehr_mistakes
from pytest_clinicare.tracks.analysis.mistakes import Mistake
from pytest_clinicare.tracks.analysis.program_parts import (
    ehr,
    ehr_clinic,
    ehr_diagnoses,
    ehr_drugs,
    ehr_icu,
    ehr_labs,
    windows,
)
from pytest_clinicare.tracks.analysis.sources import SOURCES

PARTS = Path(program_parts.__file__).parent
MISTAKES = [value for value in (vars(ehr_mistakes) | vars(ehr_icu_mistakes)).values() if isinstance(value, Mistake)]
READERS = (
    "age_at(read_admissions(), 'admittime')",
    "read_admissions()",
    "read_icu_stays()",
    "read_follow_up()",
    "read_clinic_values(*CLINIC_MEASURES)",
    "read_diagnoses(*DIAGNOSIS_CODES)",
    "read_support_episodes()",
    "read_vasopressor_rates()",
    "read_urine()",
    "read_orders(*DRUG_NAMES)",
    "read_doses(*DRUG_NAMES)",
    "has_dose_record(read_admissions())",
    "read_icu_weights()",
    "read_vitals(*VITAL_ITEMS)",
    "read_labs(*LAB_ITEMS)",
)


@pytest.fixture(scope="module")
def people():
    return {person.subject_id: person for person in make_people(0, 120)}


@pytest.fixture(scope="module")
def folder(people, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ehr")
    write_ehr(list(people.values()), 0, folder / "data")
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.fixture(scope="module")
def admissions(people):
    return {admission.hadm_id: admission for person in people.values() for admission in person.admissions}


@pytest.fixture(scope="module")
def stays(admissions):
    return {stay.stay_id: stay for admission in admissions.values() for stay in admission.icu_stays}


def table(name):
    return pd.read_csv(Path("data") / SOURCES[name].path, dtype=str, keep_default_na=False)


def load_readers(mistake=None):
    """Return the names of the EHR readers, run as one script that has this mistake."""
    names = ("files", "windows", "ehr", "ehr_labs", "ehr_icu", "ehr_drugs", "ehr_diagnoses", "ehr_clinic")
    text = re.sub(r"(?m)^from (\.|__future__).*", "", "".join((PARTS / f"{name}.py").read_text() for name in names))
    namespace = {}
    exec(text.replace(mistake.old, mistake.new) if mistake else text, namespace)
    return namespace


@pytest.mark.parametrize("name", [name for name, source in SOURCES.items() if source.modality == "ehr"])
def test_each_table_has_the_real_columns(name):
    rows = pd.read_csv(Path("data") / SOURCES[name].path, header=None, dtype=str, engine="python", na_filter=False)
    assert list(rows.iloc[0]) == list(TABLES[name].columns)
    assert len(rows) > 20
    assert rows.notna().all(axis=None)


def test_the_dictionaries_hold_every_item_and_code():
    assert set(table("labevents").itemid) <= set(table("d_labitems").itemid)
    items = table("d_items")
    for name in ("chartevents", "procedureevents", "inputevents", "outputevents"):
        assert set(table(name).itemid) <= set(items.itemid[items.linksto == name])
    billed, titles = table("diagnoses_icd"), table("d_icd_diagnoses")
    assert (
        len(billed.merge(titles, on=["icd_code", "icd_version"]))
        == len(billed)
        < len(billed.merge(titles, on="icd_code"))
    )
    assert billed.icd_code.str.startswith("0").any()


def test_the_same_seed_gives_the_same_tables(people, tmp_path):
    def contents(name, seed):
        write_ehr(list(people.values())[:8], seed, tmp_path / name)
        return {path.name: gzip.decompress(path.read_bytes()) for path in (tmp_path / name).rglob("*.gz")}

    assert contents("a", 1) == contents("b", 1) != contents("c", 2)


def test_admissions_stays_and_deaths_are_recovered(people, admissions, stays):
    found = ehr.read_admissions()
    assert {row.hadm_id: (row.arrival, row.end, row.died) for row in found.itertuples()} == {
        hadm_id: (admission.arrival, admission.period.end, admission.died) for hadm_id, admission in admissions.items()
    }
    for row, age in zip(found.itertuples(), ehr.age_at(found, "admittime"), strict=True):
        assert age == row.admittime.year - people[row.subject_id].born.year or age > 80
    assert {row.stay_id: (row.intime, row.outtime) for row in ehr.read_icu_stays().itertuples()} == {
        stay_id: (stay.period.start, stay.period.end) for stay_id, stay in stays.items()
    }
    for row in ehr.read_follow_up().itertuples():
        death = people[row.subject_id].death
        assert pd.notna(row.death_date) == bool(death and death.date() <= row.follow_up_end.date())


def test_labs_and_vitals_follow_the_physiology(people):
    labs = ehr_labs.read_labs(*ehr_labs.LAB_ITEMS).query("~is_limit and ~is_hemolyzed")
    assert set(labs.analyte) == set(definitions.LAB_NAMES)
    for row in labs.itertuples():
        truth = getattr(state_at(people[row.subject_id], row.drawn.to_pydatetime()), row.analyte)
        assert row.value == pytest.approx(truth, rel=0.3, abs=0.1)
    vitals = ehr_icu.read_vitals("temperature", "heart_rate", "mean_pressure")
    for row in vitals.itertuples():
        state = state_at(people[row.subject_id], row.charttime.to_pydatetime())
        truth, error = (state.temperature_c, 0.8) if row.vital == "temperature" else (getattr(state, row.vital), 20)
        assert row.value == pytest.approx(truth, abs=error)


def test_weights_are_in_kilograms(people):
    clinic = ehr_clinic.read_clinic_values("weight_kg").rename(columns={"value": "weight_kg"})
    for weights in (ehr_icu.read_icu_weights(), clinic):
        assert list(weights.weight_kg) == pytest.approx([people[key].weight_kg for key in weights.subject_id], rel=0.13)


@pytest.mark.parametrize("kind", ["invasive_ventilation", "noninvasive_ventilation", "dialysis", "vasopressors"])
def test_episodes_of_organ_support_are_recovered(stays, kind):
    found = ehr_icu.read_vasopressor_episodes() if kind == "vasopressors" else ehr_icu.read_support_episodes(kind)
    periods = [(key, period.start, period.end) for key, stay in stays.items() for period in getattr(stay, kind)]
    truth = windows.merge_periods(pd.DataFrame(periods, columns=["stay_id", "start", "end"]), ["stay_id"], 1)
    assert sorted(found[["stay_id", "start", "end"]].to_numpy().tolist()) == truth.to_numpy().tolist() != []


def test_rates_and_urine_are_plausible():
    assert ehr_icu.read_vasopressor_rates().norepinephrine_equivalent.between(0.002, 0.5).all()
    assert ehr_icu.read_urine().urine_ml.between(0, 4000).all()


def test_the_doses_given_are_recovered_where_there_is_a_record(admissions):
    found = ehr.read_admissions()
    recorded = set(found.hadm_id[ehr_drugs.has_dose_record(found)])
    assert 0.6 < len(recorded) / len(found) < 0.97
    truth = [(key, course.drug, at) for key in recorded for course in admissions[key].drugs for at in course.doses]
    doses = ehr_drugs.read_doses(*ehr_drugs.DRUG_NAMES)
    assert sorted(zip(doses.hadm_id, doses.drug, doses.given, strict=True)) == sorted(truth)
    orders = ehr_drugs.read_orders(*ehr_drugs.DRUG_NAMES)
    ordered = {(key, course.drug) for key, admission in admissions.items() for course in admission.drugs}
    assert {(key, drug) for key, drug, _ in truth} <= set(zip(orders.hadm_id, orders.drug, strict=True)) <= ordered


@pytest.mark.parametrize("condition", ["heart_failure", "atrial_fibrillation", "diabetes", "copd", "cancer"])
def test_codes_miss_some_patients_and_invent_none(people, condition):
    truth = {
        admission.hadm_id
        for person in people.values()
        for admission in person.admissions
        if person.has(condition, admission.period.end) or admission.illness == condition
    }
    coded = set(ehr_diagnoses.read_diagnoses(condition).hadm_id)
    assert coded <= truth
    assert len(coded) > 0.6 * len(truth)


def test_readers_accept_an_empty_selection():
    nothing = ehr.read_admissions().iloc[:0]
    assert ehr.assign_admission(nothing, "end").empty
    assert ehr.assign_icu_stay(nothing, "end").empty
    assert ehr.age_at(nothing, "end").empty
    for read in (ehr_labs.read_labs, ehr_icu.read_vitals, ehr_drugs.read_doses, ehr_diagnoses.read_diagnoses):
        assert read().empty
    assert windows.merge_periods(nothing.rename(columns={"arrival": "start"}), ["hadm_id"]).empty


def test_windows_include_their_limits_and_break_ties():
    noon = pd.Timestamp("2150-01-01 12:00")
    anchors = pd.DataFrame({"subject_id": [1], "at": [noon], "until": [noon + timedelta(hours=2)]})
    times = [noon + timedelta(hours=hours) for hours in (2, 1, -1, -1, 3, 0, 2)]
    rows = pd.DataFrame({"subject_id": [1, 1, 1, 1, 1, 2, 1], "at": times, "id": [7, 1, 4, 3, 5, 6, 2]})
    near = windows.rows_in_window(anchors, rows, "at", "at", (-1, 2))
    assert sorted(near.id) == [1, 2, 3, 4, 7]
    assert list(windows.pick_nearest(near, "subject_id", "id").id) == [3]
    assert list(windows.pick_first(near, "subject_id", "at_row", "id").id) == [3]
    assert list(windows.pick_last(near, "subject_id", "at_row", "id").id) == [2]
    assert list(windows.rows_between(anchors, rows, "at", "at", "until", inclusive="left").id) == [1]


def test_everything_that_can_be_read_is_defined():
    assert set(definitions.DIAGNOSES) == set(ehr_diagnoses.DIAGNOSIS_CODES)
    assert "(range 25 to 45)" in definitions.vitals(*ehr_icu.VITAL_ITEMS)
    assert "223762" in definitions.vital_steps(*ehr_icu.VITAL_ITEMS)
    assert "50822" in definitions.lab_steps(*ehr_labs.LAB_ITEMS)


def test_each_mistake_edits_one_place():
    text = "".join(path.read_text() for path in PARTS.glob("*.py"))
    assert [mistake.id for mistake in MISTAKES if text.count(mistake.old) != 1] == []


@pytest.mark.slow
def test_each_mistake_changes_what_is_read(tmp_path, monkeypatch):
    write_ehr(make_people(1, 400), 1, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    careful = load_readers()
    right = {call: eval(call, careful) for call in READERS}
    for mistake in MISTAKES:
        careless = load_readers(mistake)
        assert any(not eval(call, careless).equals(right[call]) for call in READERS), mistake.id
