"""Installs the pinned build of the OHIF viewer from npm."""

from __future__ import annotations

import base64
import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from ....._errors import SetupError
from ..installed import VERSIONS

PACKAGE = f"@ohif/app@{VERSIONS['ohif']}"
SHA512 = "0kuF66Mq9c9dMD++bUsTjMrJpXJwaZhz9B4uS244DawAjSkTwIYFU93pxPuRUQixaRi7QAHlF3Fe1qudBlZrmA=="
TIMEOUT_SECONDS = 900

# `ort` is a machine-learning runtime for segmentation, and the packaged configuration names public servers.
_UNUSED = {"ort", "app-config.js", "google.js", "init-service-worker.js", "sw.js"}


def install(folder: Path, progress: Callable[[str], None]) -> None:
    """Fill `folder` with the viewer's static files and its licence."""
    with tempfile.TemporaryDirectory() as scratch:
        progress(f"Fetching {PACKAGE} with npm (49 MB)")
        archive = _fetch(Path(scratch))
        with archive.open("rb") as stream:
            digest = base64.b64encode(hashlib.file_digest(stream, "sha512").digest()).decode()
        if digest != SHA512:
            raise SetupError(
                f"The copy of {PACKAGE} that npm fetched has the wrong checksum. "
                "Check `npm config get registry`, run `npm cache verify`, and try again."
            )
        progress("Unpacking the viewer")
        unpack(archive, folder)


def unpack(archive: Path, folder: Path) -> None:
    """Copy the regular files that are served, and the licence, from the npm archive into `folder`."""
    with tarfile.open(archive) as tar:
        for member in tar:
            parts = _destination(member.name)
            source = tar.extractfile(member) if parts and member.isfile() else None
            if source is not None:
                target = folder.joinpath(*parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with source, target.open("wb") as sink:
                    shutil.copyfileobj(source, sink)


def _destination(name: str) -> tuple[str, ...]:
    """Return the path of an archive member below the installation, or no parts if it is left out."""
    if name == "package/LICENSE":
        return ("LICENSE",)
    parts = PurePosixPath(name).parts
    if parts[:2] != ("package", "dist") or ".." in parts or "\\" in name or ":" in name:
        return ()
    return () if name.endswith(".map") or _UNUSED.intersection(parts) else parts[2:]


def _fetch(scratch: Path) -> Path:
    npm = shutil.which("npm")
    if npm is None:
        raise SetupError(
            "The OHIF viewer is fetched with npm, which is not on PATH. Install Node.js "
            "(`apt-get install npm` or `brew install node`), then run `clinicare apps install` again."
        )
    command = [npm, "pack", PACKAGE, "--ignore-scripts", "--loglevel=error"]
    try:
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise SetupError(
            f"`npm pack {PACKAGE}` did not finish in {TIMEOUT_SECONDS} seconds. Check that npm can reach its registry."
        ) from None
    archive = next(scratch.glob("*.tgz"), None)
    if done.returncode or archive is None:
        raise SetupError(
            f"`npm pack {PACKAGE}` failed. Check that npm can reach its registry.\n{done.stderr.strip()[-800:]}"
        )
    return archive
