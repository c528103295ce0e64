"""Downloads the open demo from PhysioNet, or from a mirror with the same layout."""

from __future__ import annotations

import hashlib
import http.client
import io
import re
import shutil
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from ..._errors import SetupError
from ..schema import TABLES

_PROJECTS = {"mimic-iv-demo/2.2": ("hosp", "icu"), "mimic-iv-ed-demo/2.2": ("ed",)}
_SUMS = "SHA256SUMS.txt"


def download_demo(base_url: str, folder: Path, say: Callable[[str], None]) -> int:
    """Download the files that are missing, and return how many the demo has."""
    if not re.match("https?://[^/]", base_url):
        raise SetupError(f"--base-url must begin with https:// or http://, and is {base_url!r}.")
    wanted: dict[str, tuple[str, str]] = {}
    for project, modules in _PROJECTS.items():
        root = f"{base_url.rstrip('/')}/{project}"
        _fetch(f"{root}/{_SUMS}", listing := io.BytesIO())
        lines = re.findall(r"^([0-9a-f]{64}) +\*?(\S+)", listing.getvalue().decode(errors="replace"), re.MULTILINE)
        sums = {name: checksum for checksum, name in lines}
        # The names are ours, so a server cannot choose where a file is written.
        names = [f"{table.module}/{table.file}.csv.gz" for table in TABLES.values() if table.module in modules]
        for name in ["LICENSE.txt", *names] if "hosp" in modules else names:
            if name not in sums:
                raise SetupError(f"{root}/{_SUMS} has no checksum for {name}. Is --base-url a mirror of PhysioNet?")
            wanted[name] = f"{root}/{name}", sums[name]
    missing = {name: own for name, own in wanted.items() if not (folder / name).exists()}
    for name, (_, checksum) in wanted.items():
        if name not in missing and _checksum(folder / name) != checksum:
            raise SetupError(f"{folder / name} exists and is not the demo's. Move it away, or choose another folder.")
    for name, (url, checksum) in missing.items():
        say(f"fetching {name}")
        _save(url, checksum, folder / name)
    return len(wanted)


def _save(url: str, checksum: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            _fetch(url, file)
        if _checksum(partial) != checksum:
            raise SetupError(f"{url} does not match its checksum, so it was not kept. Run the command again.")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _fetch(url: str, file: BinaryIO) -> None:
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            shutil.copyfileobj(response, file)
    except (OSError, ValueError, http.client.HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError):
            error.close()
        raise SetupError(f"Cannot download {url}: {error}. Run the command again to go on from here.") from None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
