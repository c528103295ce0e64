"""Finds the tables and the X-ray reports in a downloaded folder, without walking its patients' files."""

from __future__ import annotations

import os
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..._errors import SetupError
from ...ehr.importing.csv_file import column_name

# Two more than a wget tree needs: physionet.org/files/mimic-iv-ecg/1.0/files/p1000.
_DEEPEST = 8
_PATIENT_FOLDER = re.compile(r"p\d+")
_REPORT = re.compile(r"(?:.*/)?p(\d+)/s(\d+)\.txt")
_PATIENTS_PROBED = 20


class DownloadFolder:
    """The files of a data set that are outside its patients' folders."""

    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            fix = " It is a file. Name the folder that holds it, unpacked." if path.exists() else ""
            raise SetupError(f"There is no folder {path}.{fix}")
        self._files: list[Path] = []
        self._patient_groups: list[Path] = []
        self._scan(path, _DEEPEST, set())

    def _scan(self, folder: Path, depth: int, seen: set[Path]) -> None:
        """List a folder, following links: data sets this large are often linked into place."""
        if not depth or folder.resolve() in seen or not os.access(folder, os.R_OK | os.X_OK):
            return
        seen.add(folder.resolve())
        for child in sorted(folder.iterdir()):
            if _PATIENT_FOLDER.fullmatch(child.name):
                self._patient_groups.append(child)
            elif child.name.startswith("."):
                continue
            elif child.is_dir():
                self._scan(child, depth - 1, seen)
            else:
                self._files.append(child)

    def table(self, stem: str, what: str) -> Path | None:
        """Return the CSV file whose name matches this pattern, if there is one."""
        return _only(self._named(rf"{stem}\.[ct]sv(\.gz)?"), what)

    def reports(self) -> Reports | None:
        """Return MIMIC-CXR's reports, if they are here. The archive is preferred, since it is known to be whole."""
        if archive := _only(self._named(r"mimic_cxr_reports\.zip"), "the reports"):
            if not zipfile.is_zipfile(archive):
                raise SetupError(f"{archive} is damaged or cut short, or is not a zip file. Download it again.")
            return Reports(archive)
        trees = {group.parent for group in self._patient_groups if _has_reports(group)}
        tree = _only(sorted(trees), "the reports")
        return Reports(tree) if tree else None

    def _named(self, pattern: str) -> list[Path]:
        return [path for path in self._files if re.fullmatch(pattern, column_name(path.name))]


def _only(paths: Sequence[Path], what: str) -> Path | None:
    different = list({path.resolve(): path for path in paths}.values())
    if len(different) > 1:
        raise SetupError(
            f"Both {different[0]} and {different[1]} could be {what}."
            " Move one of them away, or name a folder that holds only one."
        )
    return different[0] if different else None


def _has_reports(group: Path) -> bool:
    """Return whether one of the first few patients in a folder such as p10 has a report."""
    if not group.is_dir():
        return False
    with os.scandir(group) as patients:
        return any(any(Path(patient).glob("s*.txt")) for patient in islice(patients, _PATIENTS_PROBED))


def report_path(subject_id: int, study_id: int) -> str:
    """Return a report's place in MIMIC-CXR's folder `files`."""
    return f"p{str(subject_id)[:2]}/p{subject_id}/s{study_id}.txt"


class Reports:
    """MIMIC-CXR's reports, in their archive or in the folder that holds p10 to p19."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self, studies: Collection[tuple[int, ...]]) -> Iterator[tuple[int, int, bytes]]:
        """Yield the subject_id, the study_id and the report of each study. Refuse a download that lacks some."""
        found, fault = 0, ""
        try:
            for subject_id, study_id, report in self._read_present(studies):
                found += 1
                yield subject_id, study_id, report
        except OSError as error:
            fault = error.strerror or "it is damaged"
        except (zipfile.BadZipFile, EOFError, zlib.error):
            fault = "it is damaged"
        # Raised out here, since those errors name a file, and so a patient.
        if fault:
            raise SetupError(f"Cannot read a report in {self.path}: {fault}.")
        if found < len(studies):
            raise SetupError(
                f"{self.path} lacks the reports of {len(studies) - found:,} of the {len(studies):,} chosen studies."
                " Download MIMIC-CXR's whole mimic-cxr-reports.zip, and put it beside the tables."
            )

    def _read_present(self, studies: Collection[tuple[int, ...]]) -> Iterator[tuple[int, int, bytes]]:
        if self.path.is_dir():
            for subject_id, study_id in sorted(studies):
                if (file := self.path / report_path(subject_id, study_id)).is_file():
                    yield subject_id, study_id, file.read_bytes()
            return
        with zipfile.ZipFile(self.path) as archive:
            matches = filter(None, map(_REPORT.fullmatch, archive.namelist()))
            names = {(int(match[1]), int(match[2])): match[0] for match in matches}
            for subject_id, study_id in sorted(names.keys() & studies):
                yield subject_id, study_id, archive.read(names[subject_id, study_id])
