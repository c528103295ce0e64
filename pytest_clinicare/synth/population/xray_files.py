"""Writes the chest X-rays in MIMIC-CXR-JPG's layout, and their reports in MIMIC-IV-Note's too."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from random import Random

from .chance import Chance
from .files import write_table
from .person import Person
from .xray_images import draw_film
from .xray_notes import write_radiology_notes
from .xray_reports import LABELS, label_row, report_file_text
from .xray_studies import Film, Study, plan_studies

METADATA_COLUMNS = (
    *("dicom_id", "subject_id", "study_id", "PerformedProcedureStepDescription", "ViewPosition", "Rows", "Columns"),
    *("StudyDate", "StudyTime", "ProcedureCodeSequence_CodeMeaning", "ViewCodeSequence_CodeMeaning"),
    "PatientOrientationCodeSequence_CodeMeaning",
)
_LABELLER_ERROR_RATES = {"chexpert": 0.03, "negbio": 0.05}
_VIEW_CODES = {"PA": "postero-anterior", "AP": "antero-posterior", "LATERAL": "lateral", "LL": "left lateral"}


def write_xrays(people: Sequence[Person], seed: int, package: Path) -> None:
    """Write every image, report and table of the people's chest X-rays into the package."""
    root = package / "mimic-cxr-jpg"
    patients = [(person, plan_studies(person, seed)) for person in sorted(people, key=lambda one: one.subject_id)]
    metadata: list[tuple[object, ...]] = []
    splits: list[tuple[object, ...]] = []
    labels: dict[str, list[tuple[object, ...]]] = {labeller: [] for labeller in _LABELLER_ERROR_RATES}
    for person, studies in patients:
        subject = person.subject_id
        dice = Chance.named(seed, "xray files", subject)
        split = dice.choices(("train", "validate", "test"), (70, 10, 20))[0]
        for study in sorted(studies, key=lambda one: one.exam.study_id):
            study_id = study.exam.study_id
            folder = root / f"files/p{str(subject)[:2]}/p{subject}/s{study_id}"
            folder.mkdir(parents=True, exist_ok=True)
            folder.with_suffix(".txt").write_bytes(report_file_text(study.report).encode())
            milliseconds = dice.randrange(1000)
            for film in sorted(study.films, key=lambda one: one.dicom_id):
                jpeg, rows, columns = draw_film(film.phantom, dice)
                (folder / f"{film.dicom_id}.jpg").write_bytes(jpeg)
                metadata.append(_metadata_row(subject, study, film, (rows, columns), milliseconds, dice))
                splits.append((film.dicom_id, study_id, subject, split))
            if dice.random() > 0.012:
                for labeller, error_rate in _LABELLER_ERROR_RATES.items():
                    labels[labeller].append((subject, study_id, *label_row(study.report, error_rate, dice)))
    write_table(root / "mimic-cxr-2.0.0-metadata.csv.gz", METADATA_COLUMNS, metadata)
    write_table(root / "mimic-cxr-2.0.0-split.csv.gz", ("dicom_id", "study_id", "subject_id", "split"), splits)
    for labeller, table in labels.items():
        write_table(root / f"mimic-cxr-2.0.0-{labeller}.csv.gz", ("subject_id", "study_id", *LABELS), table)
    write_radiology_notes(patients, seed, package / "mimic-iv-note/note")


def _metadata_row(
    subject: int, study: Study, film: Film, size: tuple[int, int], milliseconds: int, dice: Random
) -> tuple[object, ...]:
    position = film.view if film.view != "lateral" else "LL" if dice.random() < 0.3 else "LATERAL"
    omission = dice.random()
    procedure = study.name.replace("&", "AND")
    return (
        film.dicom_id,
        subject,
        study.exam.study_id,
        procedure if dice.random() < 0.9 else None,
        None if omission < 0.04 else position,
        *size,
        f"{film.at:%Y%m%d}",
        float(f"{film.at:%H%M%S}.{milliseconds:03}"),
        procedure,
        None if 0.025 < omission < 0.07 else _VIEW_CODES[position],
        None if dice.random() < 0.1 else "Recumbent" if study.exam.in_icu and dice.random() < 0.4 else "Erect",
    )
