"""Reads the medications that a discharge summary, as amended, tells the patient to take."""

from __future__ import annotations

import re
from collections.abc import Iterable

import pandas as pd

from .discharge_notes import read_discharge_notes

DISCHARGE_BRANDS = {
    "lasix": "furosemide",
    "demadex": "torsemide",
    "aldactone": "spironolactone",
    "lopressor": "metoprolol",
    "coreg": "carvedilol",
    "zestril": "lisinopril",
    "cozaar": "losartan",
    "norvasc": "amlodipine",
    "eliquis": "apixaban",
    "coumadin": "warfarin",
    "pacerone": "amiodarone",
    "ecotrin": "aspirin",
    "lipitor": "atorvastatin",
    "glucophage": "metformin",
    "protonix": "pantoprazole",
}
# The first pattern that an order matches gives the number by which its dose is multiplied.
DISCHARGE_TIMES_A_DAY = {
    "divided doses": 1,
    r"\btid\b|t\.i\.d|q8h|every 8 hours|three times": 3,
    r"\bbid\b|b\.i\.d|q12h|every 12 hours|twice|2 times|morning and evening": 2,
    r"daily|\bq[ap]m\b|\bqd\b|q24h|once|every (?:morning|evening|day)": 1,
}
DISCHARGE_TABLET_COUNTS = {"two": "2", "half a": "0.5", "1/2": "0.5", "one-half": "0.5"}
DISCHARGE_HELD = "held-|(?<!no longer )on hold|(?:paused|hold|not resume) until"


def read_discharge_medications(hadm_ids: Iterable[int] | None = None) -> pd.DataFrame:
    """Return a row for each admission and each drug of DISCHARGE_BRANDS, by generic name, with its daily dose."""
    lists: dict[tuple[int, int], dict[str, float | None]] = {}
    for note in read_discharge_notes(hadm_ids).itertuples():
        text = note.text.lower().replace(" \n", " ")
        doses = lists.setdefault((note.subject_id, note.hadm_id), {})
        if note.note_type == "DS":
            doses.update(discharge_listed_doses(text))
        elif "discharge medications" in text and (drug := discharge_drug_in(text)):
            if re.search("in error|please remove", text):
                doses.pop(drug, None)
            else:
                doses[drug] = discharge_daily_mg(text)
    rows = [(*ids, drug, dose) for ids, doses in lists.items() for drug, dose in doses.items()]
    types = {"subject_id": "int64", "hadm_id": "int64", "drug": "str", "daily_mg": "float64"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def discharge_listed_doses(summary: str) -> dict[str, float | None]:
    section = summary.partition("discharge medications:")[2].partition("discharge disposition:")[0]
    to_take = re.split("stop taking:|discontinued:", section)[0]
    items = [item for item in re.findall(r"(?m)^\d+\. (.*)", to_take) if not re.search(DISCHARGE_HELD, item)]
    doses: dict[str, float | None] = {}
    for item in items:
        if drug := discharge_drug_in(item):
            dose = discharge_daily_mg(item)
            doses[drug] = None if dose is None else dose + (doses.get(drug) or 0)
    return doses


def discharge_drug_in(text: str) -> str | None:
    for word in re.findall("[a-z]+", text):
        generic = DISCHARGE_BRANDS.get(word, word)
        if generic in DISCHARGE_BRANDS.values():
            return str(generic)
    return None


def discharge_daily_mg(order: str) -> float | None:
    """Return the milligrams a day of an order, which can give a morning dose and an evening dose."""
    current = re.sub(r"from [\d.]+ mg to ", "", order)
    total = 0.0
    for part in re.split(r" and (?=\d)", current):
        dose = re.search(r"(\d*\.?\d+) ?(m?g)\b", part)
        times = next((count for pattern, count in DISCHARGE_TIMES_A_DAY.items() if re.search(pattern, part)), None)
        if dose is None or times is None:
            return None
        total += float(dose[1]) * (1000 if dose[2] == "g" else 1) * discharge_tablet_count(part) * times
    return total


def discharge_tablet_count(order: str) -> float:
    count = re.search(r"(?:sig: \D*|take )(\d*\.?\d+|1/2|two|half a|one-half)\)? tab", order)
    return float(DISCHARGE_TABLET_COUNTS.get(count[1], count[1])) if count else 1
