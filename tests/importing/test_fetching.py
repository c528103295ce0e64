"""`clinicare data fetch-demo`, against a server of our own."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pytest_clinicare.cli import main
from pytest_clinicare.ehr.schema import TABLES

LABS = "/mimic-iv-demo/2.2/hosp/labevents.csv.gz"


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(200 if self.path in self.server.files else 404)
        self.end_headers()
        self.wfile.write(self.server.files.get(self.path, b""))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.asked = {}, []
        for project, modules in [("mimic-iv-demo", ("hosp", "icu")), ("mimic-iv-ed-demo", ("ed",))]:
            names = [f"{t.module}/{t.file}.csv.gz" for t in TABLES.values() if t.module in modules]
            names += ["LICENSE.txt", "../elsewhere"]
            server.files |= {f"/{project}/2.2/{name}": name.encode() for name in names}
            sums = "".join(f"{hashlib.sha256(name.encode()).hexdigest()} {name}\n" for name in names)
            server.files[f"/{project}/2.2/SHA256SUMS.txt"] = sums.encode()
        url = f"http://127.0.0.1:{server.server_port}/"
        server.fetch = lambda: main(["data", "fetch-demo", str(tmp_path / "demo"), "--base-url", url])
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_a_bad_download_is_not_kept_and_the_next_goes_on(mirror, tmp_path, capsys):
    sound = mirror.files.pop(LABS)
    assert mirror.fetch() == 2
    assert "labevents.csv.gz: HTTP Error 404" in capsys.readouterr().err
    mirror.files[LABS] = sound[:-1]
    assert mirror.fetch() == 2
    assert "labevents.csv.gz does not match its checksum" in capsys.readouterr().err
    assert not list(tmp_path.rglob("*labevents*"))
    mirror.files[LABS] = sound
    assert mirror.fetch() == 0
    assert "38 files" in capsys.readouterr().out
    assert mirror.asked.count("/mimic-iv-demo/2.2/hosp/admissions.csv.gz") == 1
    assert (tmp_path / "demo/ed/triage.csv.gz").read_bytes() == b"ed/triage.csv.gz"
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]


def test_another_file_of_that_name_is_not_replaced(mirror, tmp_path, capsys):
    (tmp_path / "demo/hosp").mkdir(parents=True)
    (own := tmp_path / "demo/hosp/patients.csv.gz").write_text("the full database")
    assert mirror.fetch() == 2
    assert "exists and is not the demo's" in capsys.readouterr().err
    assert own.read_text() == "the full database"


def test_a_page_that_is_no_list_of_checksums(mirror, capsys):
    mirror.files["/mimic-iv-ed-demo/2.2/SHA256SUMS.txt"] = b"<html>Sign in</html>"
    assert mirror.fetch() == 2
    assert "has no checksum for ed/diagnosis.csv.gz" in capsys.readouterr().err
