"""Draws the parts of a patient's chart that many workstations show: allergies, results and notes."""

from __future__ import annotations

import functools

from ..records import Records, Row
from .nodes import Content, Node, div, el, span
from .widgets import dialog, table
from .workstation import Workstation


def newest_first(db: Records, table_name: str, patient: Row) -> list[Row]:
    return sorted(db.rows(table_name, patient=patient.patient), key=lambda row: str(row.at), reverse=True)


def allergy_text(db: Records, patient: Row) -> Node:
    """Return the coded allergies, for a banner."""
    listed = ", ".join(f"{row.substance} ({row.reaction})" for row in db.rows("allergies", patient=patient.patient))
    return span("alarm", listed) if listed else span("", "None coded")


def results_table(db: Records, patient: Row) -> Node:
    return table(
        "Results",
        newest_first(db, "results", patient),
        {
            "Collected": lambda row: row.at,
            "Test": lambda row: row.test,
            "Value": _flagged,
            "Unit": lambda row: row.unit,
            "Range": lambda row: row.low is not None and f"{row.low:g} to {row.high:g}",
            "Status": lambda row: row.status,
            "Comment": lambda row: row.comment,
        },
    )


def _flagged(row: Row) -> Content:
    if row.low is None or isinstance(row.value, str) or row.low <= row.value <= row.high:
        return span("", row.value)
    return span("alarm", row.value, " L" if row.value < row.low else " H")


def notes_list(station: Workstation, patient: Row) -> Node:
    """Return the titles of the patient's notes. A click opens one."""
    return table(
        "Notes",
        newest_first(station.db, "notes", patient),
        {"Written": lambda row: row.at, "Type": lambda row: row.kind, "Author": lambda row: row.by},
        on_click=lambda row: station.open(functools.partial(_note_dialog, station, row)),
    )


def notes_feed(db: Records, patient: Row) -> Node:
    """Return the patient's notes in full, one under another."""
    notes = (
        div("note", div("muted", f"{row.at}  {row.kind}, {row.by}"), el("p", "", row.text))
        for row in newest_first(db, "notes", patient)
    )
    return div("scroll", notes).named("Notes")


def _note_dialog(station: Workstation, note: Row) -> Node:
    title = f"{note.kind}, {note.at}, {note.by}"
    return dialog(title, el("p", "", note.text), buttons=[station.cancel_button("Close")], css="wide")
