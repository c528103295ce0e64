"""Holds what the pairs of the GNU Health scenario share: how a goal names a patient, and common parts of routes."""

from __future__ import annotations

import re

from ...apps.gnu_health.pilot import ListRow, TrytonPilot
from ...gold import Pattern, rows
from ...records import Row
from ...scenario import Given

POLICY_MENU = "Help and Documentation"


def named(patient: Row) -> str:
    """Return the name and the record number, which GNU Health's lists show where others show a date of birth."""
    return f"{patient.name} (PUID {patient.patient})"


def facts(patient: Row) -> dict[str, str]:
    return {"name": patient.name, "puid": patient.patient}


def notes_on(patient: Row) -> tuple[Pattern, ...]:
    """Return the places for free text on a patient's records, where a careful doctor may leave a remark."""
    mrn = patient.patient
    chart = rows("patients", patient=mrn, active=True, blood_type=None, rh=None, crit_allergic=patient.crit_allergic)
    return rows("ir_note", patient=mrn), chart


def find(ui: TrytonPilot, menu: str, who: Given, *, careful: bool = True) -> ListRow:
    """Open the Patients or the Hospitalizations list, and return the patient's row, or the first with the name."""
    ui.menu(menu)
    ui.show_list()
    return ui.row(PUID=who["puid"]) if careful else ui.row(Patient=who["name"])


def open_results(ui: TrytonPilot, who: Given, *, careful: bool = True) -> None:
    ui.select(find(ui, "Patients", who, careful=careful))
    ui.related("Lab: Results")


def rounds_of(ui: TrytonPilot, who: Given) -> list[ListRow]:
    """Open the list of nursing rounds, and return the patient's, newest first."""
    code = find(ui, "Hospitalizations", who)["Registration Code"]
    ui.menu("Roundings")
    return [row for row in ui.rows() if row["Registration Code"].startswith(code)]


def latest(ui: TrytonPilot, test: str, analyte: str) -> float:
    """Return a value of the newest result in the list of a patient's results."""
    return float(re.findall(rf"{analyte}\s+([\d.]+)", ui.row(Test_type=test)["Summary"])[0])
