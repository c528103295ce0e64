import csv
import io
import traceback

import pytest

from pytest_clinicare._errors import SetupError
from pytest_clinicare.ehr.importing.importer import import_folders
from pytest_clinicare.ehr.schema import TABLES
from pytest_clinicare.ehr.store import Store


class Source:
    """A folder laid out like MIMIC's."""

    def __init__(self, folder):
        self.folder, self.out = folder / "mimic [v3]", folder / "store.duckdb"
        self.write("patients", [{"subject_id": 1, "gender": "F"}])
        self.write("admissions", [{"subject_id": 1, "hadm_id": 2, "admittime": "2150-01-01 10:00:00"}])

    def write(self, name, rows, columns=None, **dialect):
        text = io.StringIO()
        writer = csv.DictWriter(text, columns or TABLES[name].columns, **{"lineterminator": "\n", **dialect})
        writer.writeheader()
        writer.writerows(rows)
        path = self.folder / TABLES[name].module / f"{TABLES[name].file}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.getvalue().encode())
        return path

    def rows(self, table):
        import_folders([self.folder], self.out)
        with Store(self.out) as store:
            return store.chart(1).rows(table)

    def refusal(self, *secrets):
        with pytest.raises(SetupError) as error:
            import_folders([self.folder], self.out)
        assert not self.out.exists()
        told = "".join(traceback.format_exception(error.value))
        assert not any(secret in told for secret in secrets)
        return str(error.value)

    def digest(self):
        import_folders([self.folder], self.out)
        with Store(self.out) as store:
            return store.digest


@pytest.fixture
def source(tmp_path):
    return Source(tmp_path)
