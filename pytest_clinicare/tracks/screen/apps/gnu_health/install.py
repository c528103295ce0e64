"""Installs pinned versions of GNU Health and of Tryton's web client, and builds the template database."""

from __future__ import annotations

import importlib.util
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import venv
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from ....._errors import SetupError

VERSION = "5.0.6"
MODULES = ("health", "health_lab", "health_inpatient")

# This is all that the server imports. GNU Health also declares matplotlib and an administration tool that compiles
# psycopg2. These modules use neither on SQLite, so dependencies are not resolved.
PYTHON_PACKAGES = (
    f"gnuhealth=={VERSION}",
    "gnuhealth-inpatient==5.0.4",
    "gnuhealth-lab==5.0.4",
    "gnuhealth-lifestyle==5.0.4",
    "trytond==7.0.59",
    "trytond-company==7.0.4",
    "trytond-country==7.0.1",
    "trytond-currency==7.0.1",
    "trytond-party==7.0.8",
    "trytond-product==7.0.6",
    "defusedxml==0.7.1",
    "genshi==0.7.12",
    "lxml==6.2.1",
    "markupsafe==3.0.4",
    "passlib==1.10.0",
    "pillow==13.0.0",
    "polib==1.2.0",
    "puremagic==1.30",
    "python-dateutil==4.0.0",
    "python-sql==1.8.1",
    "python-stdnum==2.2",
    "pytz==2026.6",
    "relatorio==1.0.0",
    "time-machine==3.6.0",
    "tzdata==2026.6",
    "werkzeug==3.1.9",
)

# Each npm package has a version, the folder of it that is used, and the place where the client's page looks for that.
NPM_PACKAGES = {
    "tryton-sao": ("7.0.56", "", ""),
    "bootstrap": ("3.4.1", "", "bower_components/bootstrap"),
    "c3": ("0.7.20", "", "bower_components/c3"),
    "d3": ("5.16.0", "dist/", "bower_components/d3"),
    "fullcalendar": ("3.10.5", "", "bower_components/fullcalendar"),
    "gettext.js": ("0.7.0", "", "bower_components/gettext.js"),
    "jquery": ("3.8.0", "", "bower_components/jquery"),
    "moment": ("2.31.0", "min/", "bower_components/moment/min"),
    "mousetrap": ("1.6.5", "", "bower_components/mousetrap"),
    "papaparse": ("5.7.2", "", "bower_components/papaparse"),
    "sortablejs": ("1.15.7", "", "bower_components/Sortable"),
}

# These catalogues are slow to load and no task shows them. The laboratory's tests are seeded with each case.
UNUSED_DATA = {
    "health": ("data/occupations.xml",),
    "health_lab": ("data/lab_test_data.xml",),
    "health_lifestyle": ("data/recreational_drugs.xml",),
}


def python_of(folder: Path) -> Path:
    """Return the interpreter of an installation's own environment."""
    return folder / "venv" / "bin" / "python"


def client_of(folder: Path) -> Path:
    """Return the folder that holds an installation's web client."""
    return folder / "client"


def template_of(folder: Path) -> Path:
    """Return an installation's database, which holds no patient and no password."""
    return folder / "health.sqlite"


def install(folder: Path, progress: Callable[[str], None]) -> None:
    """Fill the folder with the server, the web client and the template database."""
    npm = shutil.which("npm")
    if npm is None:
        raise SetupError(
            "GNU Health's web client comes from npm, which is not on PATH. "
            "Install Node.js (on Debian: apt-get install npm) and try again."
        )
    progress(f"Fetching GNU Health {VERSION} and its web client")
    with ThreadPoolExecutor(1) as pool:
        client = pool.submit(_install_client, npm, client_of(folder))
        _install_server(folder)
        client.result()
    progress("Building GNU Health's database")
    _build_template(folder)


def _install_server(folder: Path) -> None:
    # Putting pip into the new environment takes seconds, so ours is used if we have one.
    have_pip = importlib.util.find_spec("pip") is not None
    try:
        venv.create(folder / "venv", symlinks=True, with_pip=not have_pip)
    except (subprocess.CalledProcessError, SystemExit) as error:
        raise SetupError("GNU Health is installed with pip, which this Python lacks. Install pip.") from error
    python = str(python_of(folder))
    pip = [sys.executable, "-m", "pip", "--python", python] if have_pip else [python, "-m", "pip"]
    options = ["--quiet", "--no-deps", "--no-compile", "--prefer-binary", "--disable-pip-version-check"]
    _run("pip could not install GNU Health", [*pip, "install", *options, *PYTHON_PACKAGES], folder)


def _install_client(npm: str, client: Path) -> None:
    with tempfile.TemporaryDirectory() as downloads:
        names = [f"{name}@{version}" for name, (version, _, _) in NPM_PACKAGES.items()]
        command = [npm, "pack", "--ignore-scripts", "--loglevel=error", *names]
        _run("npm could not fetch Tryton's web client", command, Path(downloads))
        for name, (version, part, place) in NPM_PACKAGES.items():
            _unpack(Path(downloads, f"{name}-{version}.tgz"), f"package/{part}", client / place)


def _unpack(archive: Path, prefix: str, target: Path) -> None:
    with tarfile.open(archive) as tar:
        members = [
            member.replace(name=member.name.removeprefix(prefix))
            for member in tar
            if member.isfile() and member.name.startswith(prefix)
        ]
        tar.extractall(target, members, filter="data")


def _build_template(folder: Path) -> None:
    (modules,) = (folder / "venv").glob("lib/*/site-packages/trytond/modules")
    for module, files in UNUSED_DATA.items():
        manifest = modules / module / "tryton.cfg"
        lines = manifest.read_text().splitlines(keepends=True)
        manifest.write_text("".join(line for line in lines if line.strip() not in files))
    program = Path(__file__).with_name("trytond_build.py")
    command = [str(python_of(folder)), "-I", str(program), str(folder), *MODULES]
    _run("GNU Health could not build its database", command, folder)
    with closing(sqlite3.connect(template_of(folder), isolation_level=None)) as database:
        # The server opens the file for each transaction, so parsing the indexes costs more than they save.
        indexes = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE INDEX%' AND tbl_name NOT LIKE 'ir%'"
        for (name,) in database.execute(indexes).fetchall():
            database.execute(f'DROP INDEX "{name}"')
        database.execute("UPDATE ir_module_config_wizard_item SET state = 'done'")
        # The modules ship demonstration users, whose passwords are public.
        database.execute("UPDATE res_user SET password_hash = NULL")
        database.execute("VACUUM")


def _run(failure: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise SetupError(f"{failure}:\n{(done.stderr or done.stdout).strip()[-2000:]}")
