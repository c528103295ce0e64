"""Compares the synthetic charts with the real demo's, and measures whether a decisive row or sentence stands out.

python benchmarks/realism.py DEMO_FOLDER
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import duckdb
import numpy
import pyarrow as pa
from sklearn.ensemble import HistGradientBoostingClassifier
from tabulate import tabulate

from pytest_clinicare.ehr.importing.importer import import_folders
from pytest_clinicare.ehr.records import grouped
from pytest_clinicare.ehr.schema import NOTE_TABLES, Row
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit.audit_case import AuditCase
from pytest_clinicare.tracks.audit.track import AuditTrack
from pytest_clinicare.tracks.settings import Settings

TABLES = "admissions diagnoses_icd poe prescriptions chartevents icustays emar labevents"
FEWEST_RESULTS = 5


def per_admission(table: str, count: str = "*") -> str:
    counts = f"SELECT count({count}) AS n FROM {table} WHERE hadm_id IS NOT NULL GROUP BY hadm_id"
    return f"SELECT median(n) FROM ({counts})"


def mean_step(itemid: int) -> str:
    step = "abs(valuenum - lag(valuenum) OVER (PARTITION BY hadm_id ORDER BY charttime))"
    return (
        f"SELECT avg(step) FROM (SELECT {step} AS step FROM labevents WHERE itemid = {itemid} AND hadm_id IS NOT NULL)"
    )


FIGURES = {
    "Diagnoses an admission (median)": per_admission("diagnoses_icd"),
    "Orders an admission (median)": per_admission("poe"),
    "Distinct drugs an admission (median)": per_admission("prescriptions", "DISTINCT drug"),
    "Flowsheet rows an ICU day": "SELECT count(*) / (SELECT sum(los) FROM icustays) FROM chartevents",
    "Distinct flowsheet items a stay (median)": (
        "SELECT median(n) FROM (SELECT count(DISTINCT itemid) AS n FROM chartevents GROUP BY stay_id)"
    ),
    "Kinds of emar.event_txt": "SELECT count(DISTINCT event_txt) FROM emar",
    "Admissions with no eMAR, %": (
        "SELECT 100 * avg((hadm_id NOT IN (SELECT hadm_id FROM emar WHERE hadm_id IS NOT NULL))::INT) FROM admissions"
    ),
    "Mean step of creatinine": mean_step(50912),
    "Mean step of potassium": mean_step(50971),
    "Mean step of hemoglobin": mean_step(51222),
    "Potassium results with a hemolysis comment, %": (
        "SELECT 100 * avg(coalesce(comments ILIKE '%hemoly%', false)::INT)"
        " FROM labevents WHERE itemid IN (50971, 50822)"
    ),
}


def cases(seed: int, every: int = 1) -> Iterator[AuditCase]:
    suite = Suite(Settings(seed=seed), current())
    assert isinstance(suite.track, AuditTrack)
    suite.track.prepare(suite.cases[::every], lambda text: print(f"seed {seed}: {text}", file=sys.stderr))
    return map(suite.track.load, suite.cases[::every])


def figures(connection: duckdb.DuckDBPyConnection) -> list[float]:
    return [float(connection.sql(query).fetchall()[0][0]) for query in FIGURES.values()]


def synthetic_figures() -> list[float]:
    """Return the figures for one chart in five, of those with an ICU stay, as every patient of the demo had one."""
    charts, connection = [case.chart for case in cases(0, 5) if case.chart.rows("icustays")], duckdb.connect()
    for name in TABLES.split():
        connection.register(name, pa.concat_tables([chart.arrow(name) for chart in charts]))
    return figures(connection)


class Series(NamedTuple):
    """One test's results in the admission of a case: their metadata, and which of them decide it."""

    features: list[list[float]]
    is_decisive: list[bool]


def series_of(case: AuditCase) -> Iterator[Series]:
    """Yield each series of results in which a decisive number stands."""
    chart, form = case.chart, case.scenario.form
    decisive = {
        ref for f in case.outcome.facts if f.decisive and form[f.name].type == "number" for ref in f.support.refs
    }
    for admission in chart.where("admissions", "hadm_id", [int(case.params.get("hadm_id", 0))]):
        rows = chart.between("labevents", admission["edregtime"] or admission["admittime"], admission["dischtime"])
        sizes = Counter(row[column] for row in rows for column in ("specimen_id", "charttime"))
        for own in grouped([row["itemid"] for row in rows], rows).values():
            marks = [row["ref"] in decisive for row in own]
            if len(own) >= FEWEST_RESULTS and any(marks):
                yield Series([metadata(row, sizes) for row in own], marks)


def metadata(row: Row, sizes: Counter[object]) -> list[float]:
    drawn, reported = map(datetime.fromisoformat, (row["charttime"], row["storetime"]))
    flags = [row["priority"] == "STAT", row["hadm_id"] is None, row["comments"] is None]
    lag = (reported - drawn).total_seconds()
    return [sizes[row["specimen_id"]], sizes[row["charttime"]], lag, drawn.hour, drawn.minute, *flags]


def picks(train: list[Series], test: list[Series]) -> tuple[float, float]:
    """Return how often a classifier's likeliest row of a series is decisive, and how often a random one is."""
    model = HistGradientBoostingClassifier(random_state=0)
    model.fit([row for each in train for row in each.features], [mark for each in train for mark in each.is_decisive])
    hits = (each.is_decisive[int(numpy.argmax(model.predict_proba(each.features)[:, 1]))] for each in test)
    return fmean(hits), fmean(fmean(each.is_decisive) for each in test)


def after_arrival(series: list[Series]) -> list[Series]:
    """Return the series without their first result, which stands out in real charts too, and which policies ask for."""
    return [Series(each.features[1:], each.is_decisive[1:]) for each in series if any(each.is_decisive[1:])]


def decisive_sentences(case: AuditCase) -> set[str]:
    """Return the first sentence behind each decisive finding, less list entries such as a drug and its dose."""
    excerpts = (excerpt for fact in case.outcome.facts if fact.decisive for excerpt in fact.support.excerpts[:1])
    return {each.text for each in excerpts if len(each.text.split()) > 6 and each.text.endswith(".")}


def note_characters(case: AuditCase) -> int:
    return sum(len(note["text"]) for table in NOTE_TABLES for note in case.chart.rows(table))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        import_folders([Path(sys.argv[1])], store := Path(folder, "demo.duckdb"))
        with duckdb.connect(store, read_only=True) as connection:
            real = figures(connection)
    rows = [
        (name, ours, theirs, ours / theirs)
        for name, ours, theirs in zip(FIGURES, synthetic_figures(), real, strict=True)
    ]
    print(tabulate(rows, ["", "Synthetic", "Demo", "Ratio"], floatfmt=("", ".4g", ".4g", ".2f")))

    series: list[list[Series]] = [[], []]
    sentences: list[set[str]] = [set(), set()]
    large = 0
    for seed in (0, 1):
        for case in cases(seed):
            series[seed] += series_of(case)
            sentences[seed] |= decisive_sentences(case)
            large += seed == 0 and note_characters(case) > 200_000
    found, chance = picks(series[1], series[0])
    recurring = len(sentences[0] & sentences[1]) / len(sentences[0])
    print(f"\nCharts with over 200,000 characters of notes: {large} (target: at least 250)")
    print(
        f"Metadata picks a decisive result in {found:.1%} of {len(series[0])} series, and chance in {chance:.1%}:",
        end=" ",
    )
    print(f"{found / chance:.2f} times (target: at most 2)")
    later = picks(after_arrival(series[1]), after_arrival(series[0]))
    print(f"Without the draw on arrival: {later[0]:.1%}, and chance {later[1]:.1%}: {later[0] / later[1]:.2f} times")
    print(f"Of {len(sentences[0])} decisive sentences, {recurring:.1%} recur on seed 1 (target: under 10%)")
    is_alike = all(0.5 <= ratio <= 2 for *_, ratio in rows)
    return 0 if is_alike and large >= 250 and found <= 2 * chance and recurring < 0.1 else 1


if __name__ == "__main__":
    sys.exit(main())
