"""Measures whether a verdict can be guessed without reading the chart.

Classifiers are trained on seeds 1 to 3 and tested on seed 0. Then the careless `shortcut` agent runs on seed 0.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from tabulate import tabulate

from pytest_clinicare import apply_rule
from pytest_clinicare.ehr.schema import NOTE_TABLES, TABLES
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.track import AuditTrack
from pytest_clinicare.tracks.declarations import CaseInfo
from pytest_clinicare.tracks.settings import Settings

CHART_TABLES = [name for name, table in TABLES.items() if not table.is_dictionary]
WITH_ADMISSION = [name for name in CHART_TABLES if "hadm_id" in TABLES[name].columns]


class Sample(NamedTuple):
    case: CaseInfo
    ids: list[float]
    shape: list[float]
    words: str
    """The text of the admission's notes, or of the latest ones if the case is about no one admission."""


def samples(seed: int) -> list[Sample]:
    suite = Suite(Settings(seed=seed), current())
    suite.track.prepare(suite.cases, lambda text: print(f"seed {seed}: {text}", file=sys.stderr))
    slugs = list(catalog().scenarios)
    found = []
    assert isinstance(suite.track, AuditTrack)
    for case in suite.cases:
        loaded = suite.track.load(case)
        chart, hadm_id = loaded.chart, int(loaded.params.get("hadm_id", 0))
        numbers = [loaded.subject_id, hadm_id, int(loaded.params.get("stay_id", 0))]
        ids = [slugs.index(case.scenario), int(case.id[-2:]), *numbers, *(number % 100 for number in numbers)]
        # Counted over the whole chart, and again over the admission in question, where a leak would be plainer.
        shape = [len(chart.arrow(table)) for table in CHART_TABLES]
        shape += [chart.arrow(table)["hadm_id"].to_pylist().count(hadm_id) for table in WITH_ADMISSION]
        for table in NOTE_TABLES:
            lengths = [(note["hadm_id"], len(note["text"])) for note in chart.rows(table)]
            own = [length for admission, length in lengths if admission == hadm_id]
            shape += [sum(length for _, length in lengths), max((n for _, n in lengths), default=0), sum(own)]
        notes = [
            chart.where(table, "hadm_id", [hadm_id]) if hadm_id else chart.rows(table)[-3:] for table in NOTE_TABLES
        ]
        found.append(Sample(case, [*ids], [*shape], " ".join(note["text"] for own in notes for note in own)))
    return found


def guesses(train: Sequence[Sample], test: Sequence[Sample], *, with_shape: bool) -> list[str]:
    def features(rows: Sequence[Sample]) -> object:
        return numpy.array([row.ids + (row.shape if with_shape else []) for row in rows])

    model = HistGradientBoostingClassifier(categorical_features=[0], random_state=0)
    return list(model.fit(features(train), [row.case.expected for row in train]).predict(features(test)))


def guesses_from_words(train: Sequence[Sample], test: Sequence[Sample]) -> list[str]:
    """Return the guesses of a model for each scenario, which sees only which words its notes have."""
    found: list[str] = []
    for slug in dict.fromkeys(row.case.scenario for row in test):
        own = [row for row in train if row.case.scenario == slug]
        model = make_pipeline(TfidfVectorizer(binary=True), LogisticRegression(C=10, max_iter=1000))
        model.fit([row.words for row in own], [row.case.expected for row in own])
        found += list(model.predict([row.words for row in test if row.case.scenario == slug]))
    return found


def shortcut_results() -> list[tuple[CaseInfo, bool, bool]]:
    suite, results = Suite(Settings(), current()), []
    for info in suite.cases:
        case = CaseRun(suite, info)
        attempt = case.run(lambda task, tools: apply_rule(task, tools, "shortcut"), case.sandbox)
        results.append((info, attempt.correct, attempt.defect_free))
    return results


def main() -> int:
    train, test = [sample for seed in (1, 2, 3) for sample in samples(seed)], samples(0)
    truth = [sample.case.expected for sample in test]
    from_shape, from_ids = (guesses(train, test, with_shape=flag) for flag in (True, False))
    careless, from_words = shortcut_results(), guesses_from_words(train, test)
    by_scenario: dict[str, list[tuple[bool, bool, bool]]] = defaultdict(list)
    for (case, correct, _), guess, by_words in zip(careless, from_shape, from_words, strict=True):
        by_scenario[case.scenario].append((guess == case.expected, correct, by_words == case.expected))
    rates = {slug: [fmean(column) for column in zip(*own, strict=True)] for slug, own in by_scenario.items()}
    print(
        tabulate([(slug, *own) for slug, own in rates.items()], ["", "Row counts", "shortcut", "Words"], floatfmt=".1%")
    )

    accuracy = fmean(correct for _, correct, _ in careless)
    plain = fmean(correct for case, correct, _ in careless if not case.trap and not case.should_abstain)
    checks = [
        ("Classifier on ids, row counts and note lengths: accuracy", accuracy_score(truth, from_shape), 0, 0.55),
        ("Classifier on ids and position: balanced accuracy", balanced_accuracy_score(truth, from_ids), 0, 0.30),
        ("Classifier on the words of the notes: accuracy", accuracy_score(truth, from_words), 0, 0.55),
        ("shortcut: accuracy", accuracy, 0, 0.50),
        ("shortcut: accuracy in its best scenario", max(own[1] for own in rates.values()), 0, 0.70),
        ("shortcut: plain Yes and No cases right", plain, 0.80, 1),
        ("shortcut: traps wrong", fmean(not correct for case, correct, _ in careless if case.trap), 0.80, 1),
        ("shortcut: accuracy less defect-free accuracy", accuracy - fmean(clean for *_, clean in careless), 0.15, 1),
    ]
    rows = [(name, f"{value:.1%}", f">= {low:.0%}" if low else f"<= {high:.0%}") for name, value, low, high in checks]
    print("", tabulate(rows, ["", "Measured", "Target"]), sep="\n")
    return 0 if all(low <= value <= high for _, value, low, high in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
