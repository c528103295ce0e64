"""Declares the tables of MIMIC-IV-ECG, MIMIC-CXR-JPG and MIMIC-IV-ECHO, and reads them. No message quotes the data."""

from __future__ import annotations

import gzip
import hashlib
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from ..._errors import SetupError
from ...ehr.importing.cells import typed
from ...ehr.importing.csv_file import CsvFile, column_name
from ...ehr.importing.csv_source import CsvSource
from ...ehr.importing.table_source import ReadAgain, connect
from ...ehr.schema import Table

_TYPES = {"": "VARCHAR", "i": "BIGINT", "f": "DOUBLE", "t": "TIMESTAMP"}


class Layout(NamedTuple):
    stem: str
    """A pattern for the file's name without its suffix, in lower case and with underscores between its words."""
    columns: dict[str, str]
    """The SQL type of each column, under the name and in the order that a package has."""


def _layout(stem: str, columns: str) -> Layout:
    specs = (spec.partition(":") for spec in columns.split(", "))
    return Layout(stem, {name: _TYPES[kind] for name, _, kind in specs})


_CXR = r"mimic_cxr_(jpg_)?([\d._]+_)?"
_LABELS = (
    "subject_id:i, study_id:i, Atelectasis:f, Cardiomegaly:f, Consolidation:f, Edema:f, Enlarged Cardiomediastinum:f,"
    " Fracture:f, Lung Lesion:f, Lung Opacity:f, No Finding:f, Pleural Effusion:f, Pleural Other:f, Pneumonia:f,"
    " Pneumothorax:f, Support Devices:f"
)
LAYOUTS = {
    "ecg_records": _layout("record_list", "subject_id:i, study_id:i, file_name, ecg_time:t, path"),
    "ecg_measurements": _layout(
        "machine_measurements",
        f"subject_id:i, study_id:i, cart_id, ecg_time:t, {', '.join(f'report_{line}' for line in range(18))},"
        " bandwidth, filtering, rr_interval:f, p_onset:f, p_end:f, qrs_onset:f, qrs_end:f, t_end:f, p_axis:f,"
        " qrs_axis:f, t_axis:f",
    ),
    "cxr_metadata": _layout(
        _CXR + "metadata",
        "dicom_id, subject_id:i, study_id:i, PerformedProcedureStepDescription, ViewPosition, Rows:i, Columns:i,"
        " StudyDate:i, StudyTime:f, ProcedureCodeSequence_CodeMeaning, ViewCodeSequence_CodeMeaning,"
        " PatientOrientationCodeSequence_CodeMeaning",
    ),
    "cxr_split": _layout(_CXR + "split", "dicom_id, study_id:i, subject_id:i, split"),
    "cxr_chexpert": _layout(_CXR + "chexpert", _LABELS),
    "cxr_negbio": _layout(_CXR + "negbio", _LABELS),
    "echo_studies": _layout(
        "echo_study_list",
        "subject_id:i, study_id:i, study_datetime:t, note_id, note_seq:f, note_charttime:t, measurement_id:i,"
        " measurement_datetime:t",
    ),
    "echo_records": _layout("echo_record_list", "subject_id:i, study_id:i, acquisition_datetime:t, dicom_filepath"),
    "echo_measurements": _layout(
        "structured_measurements?",
        "subject_id:i, measurement_id:i, measurement_datetime:t, test_type, measurement, measurement_description,"
        " result, unit",
    ),
}


class RealTable(CsvSource):
    """A downloaded table. Its ids and times are read in any spelling, and its other cells keep their text."""

    def __init__(self, key: str, path: Path, optional: Collection[str] = ()) -> None:
        """Check the header. An `optional` column that it lacks is read as empty."""
        self.columns = LAYOUTS[key].columns
        kinds = {column_name(name): kind for name, kind in self.columns.items()}
        header = CsvFile(path, kinds).header
        read = {name: kind for name, kind in kinds.items() if name in header or name not in optional}
        super().__init__(
            path, Table(key, module="", file=path.name, about="", columns=read, time=None, what=()), [path]
        )
        if next(self._parts[0].rows(), None) is None:
            raise SetupError(f"{path} has no rows. Download it again, or move it away.")

    def content_hash(self) -> str:
        """Return the SHA-256 of the unzipped file, since a gzip file also holds the time at which it was made."""
        try:
            with gzip.open(self.path) if self._parts[0].zipped else self.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise SetupError(f"{self.path} is damaged or cut short. Download it again.") from None

    def distinct(self, *columns: str, patients: Collection[int] | None = None) -> set[tuple[int, ...]]:
        """Return the different values of some columns of ids, of all patients or of these."""
        select = "DISTINCT " + ", ".join(_typed(column, "BIGINT") for column in columns)
        while True:
            with suppress(ReadAgain):
                batches = self._select(select, patients)
                return {row for batch in batches for row in zip(*(ids.to_pylist() for ids in batch), strict=True)}

    def rows_of(self, patients: Collection[int]) -> Iterator[pa.RecordBatch]:
        """Yield these patients' rows as text, in the file's order. On `ReadAgain`, drop them and ask again."""
        cells = (f'{self._text(column_name(name))} AS "{name}"' for name in self.columns)
        return self._select(", ".join(cells), patients)

    def _text(self, column: str) -> str:
        kind = self.table.columns.get(column)
        if kind is None:
            return "NULL::VARCHAR"
        cell = typed(f'cells."{column}"', column, kind, self._order)
        if kind == "DOUBLE":
            # The cast only refuses what is no number, such as 71502,5.
            return f'CASE WHEN ({cell}) IS NOT NULL THEN trim(cells."{column}") END'
        return f"({cell})::VARCHAR"

    def _select(self, select: str, patients: Collection[int] | None) -> Iterator[pa.RecordBatch]:
        where = "true" if patients is None else is_among(_typed("subject_id", "BIGINT"), patients)
        self._parts[0].check_gzip()
        try:
            with connect() as connection:
                for part in self._text_cells(connection):
                    query = f"SELECT {select} FROM ({part}) AS cells WHERE {where}"
                    yield from connection.sql(query).to_arrow_reader(self._batch_rows)
            return
        except (duckdb.Error, pa.ArrowException, OSError, UnicodeError) as error:
            text = str(error)
        # Raised out here, so that no traceback carries DuckDB's message, which quotes the line.
        raise self._refusal(text)


def _typed(column: str, kind: str) -> str:
    return f"({typed(f'cells.{column}', column, kind, None)})"


def is_among(expression: str, ids: Collection[int]) -> str:
    """Return SQL that is true where the expression is one of the ids."""
    return f"{expression} IN ({', '.join(f'{each:d}' for each in sorted(ids)) or 'NULL'})"
