"""Reads chest X-ray reports, from their files or from the radiology notes, and interprets their text."""

from __future__ import annotations

import re

import pandas as pd

from .files import DATA, read_table
from .xray import xray_study_paths
from .xray_clauses import XRAY_FINDINGS, xray_finding_statuses

XRAY_TUBE = r"endotracheal tube|\bet tube|\bett\b"
XRAY_DEVICE = rf"{XRAY_TUBE}|catheter|central line|enteric|nasogastric|probe"
XRAY_LENGTH = r"(?<![\d.])(?P<number>\d+(?:\.\d+)?) ?(?P<unit>cm|mm)"
XRAY_DISTANCES = (
    rf"{XRAY_LENGTH} (?:above|from|proximal to|short of|(?P<past>below)) the carina",
    rf"{XRAY_LENGTH} below the tip of the (?:{XRAY_TUBE})",
    rf"to the carina (?:is|measures) (?:approximately |about )?{XRAY_LENGTH}",
)
XRAY_EARLIER_POSITION = ("previously ", "compared with ", "was ")
XRAY_ADVISED_POSITION = ("would leave it ", "should lie ")


def xray_reports(studies: pd.DataFrame) -> pd.DataFrame:
    """Return these studies, which need subject_id and study_id, with each report's `text` and `addendum`.

    The addendum is empty if there is none.
    """
    texts, addenda = [], []
    for folder in xray_study_paths(studies):
        before, _, text = (DATA / f"{folder}.txt").read_text(encoding="utf-8").rpartition("FINAL REPORT")
        texts.append(text)
        addenda.append(before if "ADDENDUM" in before else "")
    return studies.assign(text=pd.array(texts, dtype="str"), addendum=pd.array(addenda, dtype="str"))


def xray_radiology_notes() -> pd.DataFrame:
    """Return each original radiology report, of any exam, in order of charttime and then of note_id.

    The columns are note_id, subject_id, hadm_id, charttime, storetime, text, exam_name, is_chest_xray, addendum
    (empty if there is none) and addendum_storetime (of the last one).
    """
    notes = read_table(
        "mimic-iv-note/note/radiology.csv.gz", "subject_id hadm_id", "charttime storetime", "note_id note_type text"
    ).astype({"hadm_id": "Int64"})
    details = read_table(
        "mimic-iv-note/note/radiology_detail.csv.gz", "field_ordinal", texts="note_id field_name field_value"
    ).sort_values("field_ordinal", kind="stable")
    fields = details.drop_duplicates(["note_id", "field_name"]).set_index("note_id")
    for field in ("exam_name", "parent_note_id"):
        notes = notes.join(fields.loc[fields["field_name"] == field, "field_value"].rename(field), on="note_id")
    addenda = (
        notes.sort_values("storetime")
        .groupby("parent_note_id")
        .agg(addendum=("text", "sum"), addendum_storetime=("storetime", "max"))
    )
    reports = notes[notes["note_type"] == "RR"].join(addenda, on="note_id").fillna({"addendum": ""})
    is_other_modality = reports["exam_name"].str.contains(r"\b(?:CTA?|MR[AI]?|US|U\.S|PET)\b")
    reports["is_chest_xray"] = reports["exam_name"].str.contains("CHEST") & ~is_other_modality
    reports = reports.drop(columns=["note_type", "parent_note_id"])
    return reports.sort_values(["subject_id", "charttime", "note_id"], ignore_index=True)


def xray_interpret(reports: pd.DataFrame) -> pd.DataFrame:
    """Return these reports, which need `text` and `addendum`, with what each says once its addendum is applied.

    A column for each of `XRAY_FINDINGS` is present, absent, uncertain or unmentioned. reported_tube_cm is missing
    where no distance is given.
    """
    rows = []
    for text, addendum in zip(reports["text"], reports["addendum"], strict=True):
        observations = re.split(r"FINDINGS:|IMPRESSION:", text, maxsplit=1)[-1]
        said = _xray_statements(observations) | _xray_statements(addendum)
        rows.append([*(said.get(name, "unmentioned") for name in XRAY_FINDINGS), said.get("tube")])
    kinds = dict.fromkeys(XRAY_FINDINGS, "str") | {"reported_tube_cm": "float64"}
    return pd.concat([reports, pd.DataFrame(rows, columns=list(kinds), index=reports.index).astype(kinds)], axis=1)


def _xray_statements(text: str) -> dict[str, str | float]:
    """Return the status of each finding that the text mentions, and the tube's distance if it gives one."""
    prose = " ".join(text.lower().split())
    tube_cm = _xray_tube_cm(prose)
    return {**xray_finding_statuses(prose), **({} if tube_cm is None else {"tube": tube_cm})}


def _xray_tube_cm(prose: str) -> float | None:
    """Return the endotracheal tube's present distance from the carina. A distance is of the device last named."""
    if "carina" not in prose:
        return None
    found = [distance for pattern in XRAY_DISTANCES for distance in re.finditer(pattern, prose)]
    for distance in sorted(found, key=lambda one: one.start()):
        device = "".join(re.findall(XRAY_DEVICE, prose[: distance.end()])[-1:])
        is_current = not prose[: distance.start()].endswith(XRAY_EARLIER_POSITION + XRAY_ADVISED_POSITION)
        if re.search(XRAY_TUBE, device) and is_current:
            cm = float(distance["number"]) / (10 if distance["unit"] == "mm" else 1)
            return -cm if distance.groupdict().get("past") else cm
    return None
