"""Lists the sources that a study can need, with the modality of each and its place in a package."""

from __future__ import annotations

from typing import Literal, NamedTuple

Modality = Literal["ehr", "notes", "ecg", "cxr", "echo"]
MODALITIES: tuple[Modality, ...] = ("ehr", "notes", "ecg", "cxr", "echo")
FOLDERS: dict[Modality, str] = {
    "ehr": "mimic-iv",
    "notes": "mimic-iv-note",
    "ecg": "mimic-iv-ecg",
    "cxr": "mimic-cxr-jpg",
    "echo": "mimic-iv-echo",
}


class Source(NamedTuple):
    modality: Modality
    path: str
    """Within the package. It is a table, or the folder of a modality's files."""
    is_signal: bool = False
    """Whether it is a waveform or an image, for which real data has no exact truth."""


def _tables(modality: Modality, module: str, names: str) -> dict[str, Source]:
    return {name: Source(modality, f"{FOLDERS[modality]}/{module}/{name}.csv.gz") for name in names.split()}


SOURCES: dict[str, Source] = {
    **_tables("ehr", "hosp", "patients admissions transfers diagnoses_icd d_icd_diagnoses labevents d_labitems"),
    **_tables("ehr", "hosp", "prescriptions emar omr"),
    **_tables("ehr", "icu", "icustays chartevents d_items procedureevents inputevents outputevents"),
    **_tables("notes", "note", "discharge radiology radiology_detail"),
    "ecg_records": Source("ecg", "mimic-iv-ecg/record_list.csv"),
    "ecg_measurements": Source("ecg", "mimic-iv-ecg/machine_measurements.csv"),
    "ecg_waveforms": Source("ecg", "mimic-iv-ecg/files", is_signal=True),
    "cxr_metadata": Source("cxr", "mimic-cxr-jpg/mimic-cxr-2.0.0-metadata.csv.gz"),
    "cxr_split": Source("cxr", "mimic-cxr-jpg/mimic-cxr-2.0.0-split.csv.gz"),
    "cxr_chexpert": Source("cxr", "mimic-cxr-jpg/mimic-cxr-2.0.0-chexpert.csv.gz"),
    "cxr_negbio": Source("cxr", "mimic-cxr-jpg/mimic-cxr-2.0.0-negbio.csv.gz"),
    "cxr_reports": Source("cxr", "mimic-cxr-jpg/files"),
    "cxr_images": Source("cxr", "mimic-cxr-jpg/files", is_signal=True),
    "echo_studies": Source("echo", "mimic-iv-echo/echo-study-list.csv"),
    "echo_records": Source("echo", "mimic-iv-echo/echo-record-list.csv"),
    "echo_measurements": Source("echo", "mimic-iv-echo/structured-measurement.csv.gz"),
    "echo_clips": Source("echo", "mimic-iv-echo/files", is_signal=True),
}
