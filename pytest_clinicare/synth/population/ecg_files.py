"""Writes a population's ECGs in the layout of MIMIC-IV-ECG."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from .ecg_machine import MEASUREMENTS, REPORT_LINES, measure, report
from .ecg_tracing import plan_tracings
from .ecg_waveform import draw, encode, make_noise
from .files import random_stream, write_table
from .person import Person, Rhythm

_MONTH = timedelta(days=30)
_RECORD_COLUMNS = ("subject_id", "study_id", "file_name", "ecg_time", "path")
_MACHINE_COLUMNS = (
    *("subject_id", "study_id", "cart_id", "ecg_time"),
    *(f"report_{line}" for line in range(REPORT_LINES)),
    *("bandwidth", "filtering", *MEASUREMENTS),
)
_LINK_COLUMNS = ("subject_id", "study_id", "waveform_path", "note_id", "note_seq", "charttime")
_CART_SETTINGS = (
    ("0.005-150 Hz", "60 Hz notch Baseline filter"),
    ("0.0005-150 Hz", "<not specified>"),
    ("0.05-150 Hz", "60 Hz notch Baseline filter"),
)


def write_ecgs(people: Sequence[Person], seed: int, package: Path) -> None:
    """Write the three tables, and a WFDB record for each ECG. Times are cut to the minute, as a cart's are."""
    folder = package / "mimic-iv-ecg"
    noise = make_noise(random_stream(seed, "ecg_noise"))
    carts = random_stream(seed, "ecg_carts").integers(6_000_000, 7_000_000, 24).tolist()
    records: list[Sequence[object]] = []
    readings: list[Sequence[object]] = []
    links: list[Sequence[object]] = []
    for person in with_repeated_ecgs(people, seed):
        subject = person.subject_id
        rng = random_stream(seed, "ecg_files", subject)
        previous: Rhythm | None = None
        note_seq = 0
        for tracing in plan_tracings(person, seed):
            study, time = tracing.exam.study_id, f"{tracing.exam.at:%Y-%m-%d %H:%M:00}"
            path = f"files/p{str(subject)[:4]}/p{subject}/s{study}/{study}"
            _write_record(folder / path, *encode(tracing, draw(tracing, noise, rng), subject, rng))
            records.append((subject, study, study, time, path))
            if person.has("atrial_fibrillation", tracing.exam.at - _MONTH) and rng.random() < 0.3:
                # The cart compares with an ECG that the database does not hold.
                previous = "fibrillation"
            values = measure(tracing, rng)
            cart = carts[rng.integers(len(carts))]
            lines, settings = report(tracing, previous, values, rng), _CART_SETTINGS[cart % len(_CART_SETTINGS)]
            readings.append((subject, study, cart, time, *lines, *settings, *(values[name] for name in MEASUREMENTS)))
            if rng.random() < 0.76:
                note_seq += int(rng.integers(1, 4))
                links.append((subject, study, path, f"{subject}-EK-{note_seq}", note_seq, time))
            previous = tracing.rhythm
    for name, columns, rows in [
        ("record_list", _RECORD_COLUMNS, records),
        ("machine_measurements", _MACHINE_COLUMNS, readings),
        ("waveform_note_links", _LINK_COLUMNS, links),
    ]:
        write_table(folder / f"{name}.csv", columns, sorted(rows, key=lambda row: tuple(row[:2])))


def with_repeated_ecgs(people: Sequence[Person], seed: int) -> list[Person]:
    """Return copies of the people in which a few ECGs are taken again some minutes later."""
    rng = random_stream(seed, "ecg_repeats")
    used_ids = {exam.study_id for person in people for exam in person.ecgs}
    copies = []
    for person in people:
        exams = list(person.ecgs)
        for exam in person.ecgs:
            if rng.random() < 0.02 and (study_id := int(rng.integers(40_000_000, 50_000_000))) not in used_ids:
                used_ids.add(study_id)
                exams.append(replace(exam, study_id=study_id, at=exam.at + timedelta(minutes=int(rng.integers(1, 9)))))
        copies.append(replace(person, ecgs=sorted(exams, key=lambda exam: exam.at)))
    return copies


def _write_record(path: Path, header: str, samples: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".hea").write_bytes(header.encode())
    path.with_suffix(".dat").write_bytes(samples)
