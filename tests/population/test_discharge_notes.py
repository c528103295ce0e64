"""Tests the discharge summaries, and that the readers recover what was planted in them."""

import gzip
import inspect
import re
from pathlib import Path

import pandas as pd
import pytest

from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.synth.population.discharge_notes import make_summaries, write_discharge_notes
from pytest_clinicare.synth.population.discharge_wording import phrases
from pytest_clinicare.synth.population.history import make_people
from pytest_clinicare.tracks.analysis.definitions import discharge_notes as definitions
from pytest_clinicare.tracks.analysis.mistakes import Mistake
from pytest_clinicare.tracks.analysis.program_parts import (
    discharge_clauses,
    discharge_medications,
    discharge_notes,
    discharge_statements,
    files,
)

TABLE = "data/mimic-iv-note/note/discharge.csv.gz"
MISTAKES = [value for value in vars(definitions).values() if isinstance(value, Mistake)]


def write(folder, seed, count):
    people = make_people(seed, count)
    write_discharge_notes(people, seed, folder / "data")
    return list(make_summaries(people, seed))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("discharge")
    return folder, write(folder, 0, 120)


@pytest.fixture
def summaries(written, monkeypatch):
    monkeypatch.chdir(written[0])
    return written[1]


def assert_readers_recover(summaries):
    facts = discharge_notes.read_discharge_facts().set_index("hadm_id").drop(columns="subject_id").to_dict("index")
    doses = {summary.admission.hadm_id: {} for summary in summaries}
    for row in discharge_medications.read_discharge_medications().itertuples():
        doses[row.hadm_id][row.drug] = row.daily_mg
    assert facts.keys() == doses.keys()
    for summary in summaries:
        hadm_id = summary.admission.hadm_id
        read = {name: value for name, value in facts[hadm_id].items() if pd.notna(value)}
        assert read == summary.facts, "".join(summary.texts)
        assert doses[hadm_id] == summary.daily_mg, "".join(summary.texts)


def test_readers_recover_every_planted_fact(summaries):
    assert_readers_recover(summaries)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_a_full_population_uses_each_phrase_often_and_is_read_right(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    summaries = write(tmp_path, seed, 2000)
    assert_readers_recover(summaries)
    text = "".join(text for summary in summaries for text in summary.texts).replace(" \n", " ").lower()
    assert len(set(re.split(r"\. |\n", re.sub(r"\d+", "0", text)))) > 5000
    rare = set()
    for topic in phrases().keys() - {"condition", "illness"}:
        for phrase in (phrase for group in phrases()[topic].values() for phrase in group):
            fixed_parts = re.split(r"\{\w+\}|<\w+>|[\[\]|]", phrase.lower())
            rare |= {part for part in fixed_parts if text.count(part.strip(" .,;")) < 5}
    assert not rare


def test_table_has_the_layout_and_timing_of_mimic(summaries):
    notes = pd.read_csv(TABLE, parse_dates=["charttime", "storetime"])
    assert list(notes.columns) == list(TABLES["discharge_notes"].columns)
    assert notes.note_id.is_unique
    assert set(notes.note_type) == {"DS", "AD"}
    ends = notes.hadm_id.map({summary.admission.hadm_id: summary.admission.period.end for summary in summaries})
    assert (notes.charttime == ends.dt.normalize()).all()
    assert (notes.storetime < notes.charttime).any()
    assert (notes.storetime > ends + pd.Timedelta(days=3)).any()
    assert max(len(line) for text in notes.text for line in text.splitlines()) <= 66
    assert len(discharge_notes.read_discharge_summaries()) == len(summaries)


def test_some_admissions_have_no_summary(summaries):
    assert len(summaries) < sum(len(person.admissions) for person in make_people(0, 120))


def test_same_seed_writes_same_content(summaries, tmp_path):
    write(tmp_path, 0, 120)
    assert gzip.decompress((tmp_path / TABLE).read_bytes()) == gzip.decompress(Path(TABLE).read_bytes())


def test_readers_accept_an_empty_selection(summaries):
    assert list(discharge_notes.read_discharge_facts([]).columns[2:]) == list(discharge_notes.DISCHARGE_FACT_TYPES)
    assert discharge_medications.read_discharge_medications([]).empty


def results_of(source):
    names = {"read_table": files.read_table}
    exec(re.sub(r"(?m)^from (?:\.|__)\w+ import (?:\([^)]*\)|.*)", "", source), names)
    return [names[f"read_discharge_{what}"]().to_csv() for what in ("summaries", "facts", "medications")]


def test_each_mistake_changes_a_result(summaries):
    source = "".join(
        map(inspect.getsource, (discharge_clauses, discharge_statements, discharge_notes, discharge_medications))
    )
    all_parts = "".join(path.read_text() for path in Path(files.__file__).parent.glob("*.py"))
    right = results_of(source)
    for mistake in MISTAKES:
        assert all_parts.count(mistake.old) == 1, mistake.id
        assert results_of(source.replace(mistake.old, mistake.new)) != right, mistake.id
