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
DISCHARGE_TIMES_A_DAY = {"daily": 1, "qam": 1, "once": 1, "bid": 2, "q12h": 2, "twice": 2, "tid": 3, "q8h": 3}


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
    items = [item for item in re.findall(r"(?m)^\d+\. (.*)", to_take) if not re.search("held-|on hold", item)]
    return {drug: discharge_daily_mg(item) for item in items if (drug := discharge_drug_in(item))}


def discharge_drug_in(text: str) -> str | None:
    for word in re.findall("[a-z]+", text):
        generic = DISCHARGE_BRANDS.get(word, word)
        if generic in DISCHARGE_BRANDS.values():
            return str(generic)
    return None


def discharge_daily_mg(order: str) -> float | None:
    parts = re.search(r"([\d.]+) mg (?:tablet sig: \D*([\d.]+)\)? tablet )?po (\w+)", order)
    if parts is None or parts[3] not in DISCHARGE_TIMES_A_DAY:
        return None
    return float(parts[1]) * float(parts[2] or 1) * DISCHARGE_TIMES_A_DAY[parts[3]]
