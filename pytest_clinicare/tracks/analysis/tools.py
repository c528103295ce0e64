"""Defines the agent's tools on the analysis track, which list, read and show a package's files, and run Python."""

from __future__ import annotations

import contextlib
import gzip
import io
import itertools
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ..._errors import ToolError
from ..._text import clip
from ...sandbox import limits
from ...sandbox.attachments import Image
from ...sandbox.programs.runner import ProgramRunner

_TEXT_SUFFIXES = (".csv", ".gz", ".txt", ".hea")
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")
_MOST_IMAGES, _LINE_CHARS = 4, 2_000


class PackageTools:
    """The tools of one attempt. Setting `stop` ends a program that is still running."""

    def __init__(self, package: Path, runner: ProgramRunner, stop: threading.Event) -> None:
        self._package, self._runner, self._stop = package, runner, stop
        self.seconds_queued = 0.0
        """How long its programs have waited for a free core."""

    @property
    def functions(self) -> list[Callable[..., Any]]:
        return [self.list_files, self.read_file, self.view_image, self.run_python]

    def list_files(self, path: str = "data") -> list[dict[str, Any]]:
        """Lists a folder of the package, such as data/mimic-iv/hosp. A folder's name ends in a slash."""
        if not (folder := self._find(path)).is_dir():
            raise ToolError(f"{path} is a file. Use read_file or view_image.")
        return [
            {"name": f"{each.name}/"} if each.is_dir() else {"name": each.name, "bytes": each.stat().st_size}
            for each in sorted(folder.iterdir())
        ]

    def read_file(
        self,
        path: str,
        first_line: Annotated[int, Field(ge=1, le=10**9)] = 1,
        lines: Annotated[int, Field(ge=1, le=200)] = 20,
    ) -> str:
        """Returns lines of a text file of the package: a table, gzipped or not, a report or a WFDB header."""
        file = self._find(path)
        if file.is_dir() or file.suffix not in _TEXT_SUFFIXES:
            raise ToolError(f"{path} is not a text file. Use list_files, view_image or run_python.")
        with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as opened:
            found = itertools.islice(opened, first_line - 1, first_line - 1 + lines)
            return "\n".join(clip(line.decode(errors="replace").rstrip("\r\n"), _LINE_CHARS) for line in found)

    def view_image(self, path: str, frame: Annotated[int, Field(ge=0)] = 0) -> tuple[dict[str, int], Image]:
        """Shows a JPEG file of the package, or one frame of a DICOM file, counted from 0. Plot an ECG in run_python."""
        import PIL.Image
        import pydicom
        from pydicom.pixels.utils import pixel_array

        file = self._find(path)
        if file.suffix not in (*_IMAGE_SUFFIXES, ".dcm") or file.is_dir():
            raise ToolError(f"{path} is not a JPEG or DICOM file.")
        frames = int(pydicom.dcmread(file).get("NumberOfFrames", 1)) if file.suffix == ".dcm" else 1
        if frame >= frames:
            raise ToolError(f"{path} has {frames} frame{'s' * (frames > 1)}, counted from 0.")
        data = file.read_bytes()
        if file.suffix == ".dcm":
            PIL.Image.fromarray(pixel_array(file, index=frame)).save(png := io.BytesIO(), "PNG")
            data = png.getvalue()
        with PIL.Image.open(io.BytesIO(data)) as picture:
            return {"width": picture.width, "height": picture.height, "frames": frames}, Image(data)

    def run_python(self, code: str) -> list[dict[str, Any] | Image]:
        """Runs a Python script as your answer will be run, in a new folder that holds data/, and returns its output.

        Nothing is kept afterwards, so print what you want to see. Up to 4 PNG or JPEG files that it saves are shown.
        """
        done = self._runner.run(
            code, self._package, lambda name: name.lower().endswith(_IMAGE_SUFFIXES), self._stop, self._add_wait
        )
        images: dict[str, Image] = {}
        not_shown = dict(done.refused)
        for name, data in sorted(done.files.items()):
            if len(images) < _MOST_IMAGES and len(data) <= limits.IMAGE_BYTES and _is_image(data):
                images[name] = Image(data)
            else:
                not_shown[name] = f"It is not one of the first {_MOST_IMAGES} readable images of a moderate size."
        printed = {"problem": done.problem, "stdout": done.stdout, "stderr": done.stderr}
        reply = {**printed, "shown": list(images), "not_shown": not_shown}
        return [{"finished": done.ending == "finished"} | {key: v for key, v in reply.items() if v}, *images.values()]

    def _add_wait(self, seconds: float) -> None:
        self.seconds_queued += seconds

    def _find(self, path: str) -> Path:
        """Return the file or folder at a path, which may start with data/."""
        parts = [part for part in path.strip().replace("\\", "/").split("/") if part not in ("", ".")]
        parts = parts[1:] if parts[:1] == ["data"] else parts
        with contextlib.suppress(OSError, ValueError):
            found = self._package.joinpath(*parts).resolve(strict=True)
            if ".." not in parts and found.is_relative_to(self._package.resolve()):
                return found
        raise ToolError(f"The package has no {clip(path, 200)}. Find its files with list_files, from data.")


def _is_image(data: bytes) -> bool:
    """Return whether the header is that of an image which a model's API takes. No pixel is decoded."""
    import PIL.Image

    try:
        with PIL.Image.open(io.BytesIO(data), formats=["PNG", "JPEG"]) as picture:
            return max(picture.size) <= 8_000
    except (OSError, PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning):
        return False
