"""Defines `RealSources`, which says what a store and the downloaded folders of other modalities can supply."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath

from ..._errors import SetupError
from ...ehr.digest import digest_of
from ...ehr.schema import TABLES, Table
from ...ehr.store import Store
from .real_folders import DownloadFolder, Reports
from .real_tables import LAYOUTS, RealTable
from .sources import SOURCES, Modality

_CREDENTIALED: dict[Modality, str] = {"cxr": "MIMIC-CXR", "echo": "MIMIC-IV-ECHO"}
_ADDED_IN_ECHO_1 = ("measurement_id", "measurement_datetime")


class RealSources:
    """A store and the tables found in the folders. Making one reads only the start of each table."""

    def __init__(self, store: Store, folders: Mapping[Modality, Path]) -> None:
        self.store, self.folders = store, dict(folders)
        self.store_tables: dict[str, Table] = {
            table.file: table for table in TABLES.values() if table.file in SOURCES and store.counts.get(table.name)
        }
        self.folder_tables: dict[str, RealTable] = {}
        self.reports: Reports | None = None
        for modality, folder in folders.items():
            with naming_option(modality):
                self._add(modality, folder)
        self.present = frozenset([*self.store_tables, *self.folder_tables, *(["cxr_reports"] if self.reports else [])])
        """The keys of `SOURCES` that a package will have."""

    def _add(self, modality: Modality, folder: Path) -> None:
        if modality in _CREDENTIALED and not self.store.restricted:
            raise SetupError(
                f"{folder} is taken for {_CREDENTIALED[modality]}, which is credentialed data, but the store"
                f" {self.store.path} is not restricted, so a run would show its patients. Import the store again with"
                " --restricted."
            )
        names = {key: PurePosixPath(SOURCES[key].path).name for key in LAYOUTS if SOURCES[key].modality == modality}
        try:
            download = DownloadFolder(folder)
            paths = {key: path for key, name in names.items() if (path := download.table(LAYOUTS[key].stem, name))}
            if not paths:
                raise SetupError(
                    f"Found none of {', '.join(names.values())} in {folder}. Name the folder that you downloaded."
                )
            for key, path in paths.items():
                may_be_echo_0 = key == "echo_studies" and "echo_measurements" not in paths
                self.folder_tables[key] = RealTable(key, path, optional=_ADDED_IN_ECHO_1 if may_be_echo_0 else ())
            if modality == "cxr":
                self.reports = download.reports()
        except OSError as error:
            raise SetupError(f"Cannot read {error.filename or folder}: {error.strerror}.") from None

    @cached_property
    def digest(self) -> str:
        """A hash of the store's digest and the tables' content. The first use reads each table to its end."""
        hashes = {"store": self.store.digest, "present": " ".join(sorted(self.present))}
        for key, table in self.folder_tables.items():
            with naming_option(SOURCES[key].modality):
                hashes[key] = table.content_hash()
        return digest_of(hashes)


@contextmanager
def naming_option(modality: Modality) -> Iterator[None]:
    """Begin the message of a `SetupError` with the option that named the modality's folder."""
    try:
        yield
    except SetupError as error:
        error.args = (f"--clinicare-{modality}: {error}",)
        raise
