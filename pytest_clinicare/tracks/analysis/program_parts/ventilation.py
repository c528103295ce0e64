"""Relates episodes of ventilation to their stays, and chest X-ray reports to the times at which they could be read."""

from __future__ import annotations

import pandas as pd

from .ehr import assign_admission, read_admissions, read_icu_stays
from .ehr_icu import read_support_episodes
from .windows import ONE_HOUR, rows_in_window
from .xray import xray_studies
from .xray_text import xray_interpret, xray_radiology_notes


def stays_with_admission() -> pd.DataFrame:
    """Return the ICU stays in order of time, with their admission's arrival, admission_end, death_time and kind."""
    admissions = read_admissions().rename(columns={"end": "admission_end"})
    return read_icu_stays().merge(admissions[["hadm_id", "arrival", "admission_end", "death_time", "is_elective"]])


def read_ventilation(kind: str = "invasive_ventilation") -> pd.DataFrame:
    """Return the episodes in order of time, with the columns of `stays_with_admission`.

    They also have episode (unique), episode_number (within the stay), next_start (in the admission) and is_extubated.
    """
    episodes = read_support_episodes(kind).merge(stays_with_admission())
    episodes = episodes.sort_values(["subject_id", "start", "stay_id"], ignore_index=True)
    return episodes.assign(
        episode=episodes.index,
        episode_number=episodes.groupby("stay_id").cumcount() + 1,
        next_start=episodes.groupby("hadm_id")["start"].shift(-1),
        is_extubated=episodes["end"] < episodes["outtime"],
    )


def in_admissions(rows: pd.DataFrame, time: str) -> pd.DataFrame:
    """Return the rows that belong to an admission, with its hadm_id."""
    return assign_admission(rows, time).dropna(subset="hadm_id").astype({"hadm_id": "int64"})


def final_row(rows: pd.DataFrame, per: str, *order: str) -> pd.DataFrame:
    """Return the row of each group that sorts last by these columns."""
    return rows.sort_values(list(order)).drop_duplicates(per, keep="last").reset_index(drop=True)


def with_columns(rows: pd.DataFrame, picked: pd.DataFrame, key: str, **names: str) -> pd.DataFrame:
    """Return all the rows, with columns of the picked row that has the same key, each given as new name = old name."""
    return rows.join(pd.DataFrame({new: picked[old] for new, old in names.items()}).set_axis(picked[key]), on=key)


def match_in_order(candidates: pd.DataFrame, left: str, right: str) -> pd.DataFrame:
    """Go through the candidate pairs in their order, and keep each whose two members are both still free."""
    lefts, rights, kept = set(), set(), []
    for row, one, other in zip(candidates.index, candidates[left], candidates[right], strict=True):
        if one not in lefts and other not in rights:
            lefts.add(one)
            rights.add(other)
            kept.append(row)
    return candidates.loc[kept].reset_index(drop=True)


def hours_covered(rows: pd.DataFrame, periods: pd.DataFrame, by: str, since: str, until: str) -> pd.Series:
    """Return the hours of the periods, which must not overlap, that lie between two times of each row."""
    windows = pd.DataFrame({by: rows[by], "since": rows[since], "until": rows[until]}).reset_index(names="row")
    pairs = windows.merge(periods[[by, "start", "end"]])
    hours = (pairs[["end", "until"]].min(axis=1) - pairs[["start", "since"]].max(axis=1)) / ONE_HOUR
    return hours.clip(lower=0).groupby(pairs["row"]).sum().reindex(rows.index, fill_value=0)


def is_under_way(rows: pd.DataFrame, periods: pd.DataFrame, by: str, time: str) -> pd.Series:
    """Return whether one of the periods has begun by each row's time, and has not yet ended."""
    pairs = pd.DataFrame({by: rows[by], "at": rows[time]}).reset_index(names="row").merge(periods[[by, "start", "end"]])
    inside = pairs["at"].between(pairs["start"], pairs["end"], inclusive="left")
    return pd.Series(rows.index.isin(pairs.loc[inside, "row"]), index=rows.index)


def chest_notes() -> pd.DataFrame:
    """Return the radiology reports of chest X-rays, with their time as exam_time and without their own hadm_id."""
    notes = xray_radiology_notes().rename(columns={"charttime": "exam_time"}).drop(columns="hadm_id")
    return notes[notes["is_chest_xray"]].assign(exam_order=lambda rows: rows.index)


def chest_note_versions() -> pd.DataFrame:
    """Return what each chest X-ray report said from the time `readable`: at first, and again after an addendum."""
    notes = chest_notes()
    original = notes.assign(addendum="", readable=notes["storetime"])
    amended = notes.assign(readable=notes["addendum_storetime"]).dropna(subset="readable")
    return xray_interpret(pd.concat([original, amended], ignore_index=True))


def newest_when_readable(versions: pd.DataFrame, per: str) -> pd.DataFrame:
    """Return, in order of time, the versions that were of the group's latest readable exam when they appeared."""
    ordered = versions.sort_values([per, "readable", "exam_order"])
    newest = ordered[ordered["exam_order"] == ordered.groupby(per)["exam_order"].cummax()]
    return newest.drop_duplicates([per, "readable"], keep="last").reset_index(drop=True)


def studies_with_notes() -> pd.DataFrame:
    """Return the chest X-ray studies that are linked to a radiology report, with the columns of `chest_notes`."""
    candidates = rows_in_window(xray_studies(), chest_notes(), "exam_time", "study_time", (-0.25, 0.25))
    candidates["gap"] = candidates.pop("hours").abs()
    return match_in_order(candidates.sort_values(["gap", "study_id", "note_id"]), "study_id", "note_id")
