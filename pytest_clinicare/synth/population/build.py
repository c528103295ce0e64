"""Writes a whole package: one population, in all five modalities."""

from __future__ import annotations

from pathlib import Path

from .discharge_notes import write_discharge_notes
from .ecg_files import write_ecgs
from .echo_files import write_echos
from .ehr_tables import write_ehr
from .history import make_people
from .xray_files import write_xrays


def write_package(seed: int, count: int, package: Path) -> None:
    """Write the files of `count` patients under `package`. The same seed gives the same content."""
    people = make_people(seed, count)
    for write in (write_ehr, write_discharge_notes, write_ecgs, write_xrays, write_echos):
        write(people, seed, package)
