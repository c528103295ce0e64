"""Reads the JSON and CSV files of --clinicare-cases in pieces, so that a wrong one is refused in little memory."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO, TypeVar

from .._errors import SetupError
from .._text import clip
from .settings import MAX_ATTEMPTS

T = TypeVar("T")
MAX_BYTES = 100_000_000
MAX_ENTRY = 1_000_000
"""The most characters in one case, question or line of CSV."""
_JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_ENTRY_KEYS = {"id", "params", "question", "expected_result"}
_DECODER = json.JSONDecoder(parse_constant=lambda name: None)


class Place(NamedTuple):
    """The position of an entry in its file."""

    path: Path
    number: int
    unit: str = "line"
    """What `number` counts: `line`, or `item` in JSON that does not have one entry a line."""

    def __str__(self) -> str:
        return f"{self.path}, {self.unit} {self.number}"


@contextmanager
def _open(path: Path, newline: str | None) -> Iterator[TextIO]:
    try:
        if path.exists() and not path.is_file():
            raise SetupError(f"{path} is not a file. Give each file of cases by its own name.")
        if (size := path.stat().st_size) > MAX_BYTES:
            raise SetupError(
                f"{path} has {size:,} bytes, and a file of cases can have at most {MAX_BYTES // 10**6} MB."
                " Is it the right file?"
            )
        with path.open(encoding="utf-8-sig", newline=newline) as file:
            if bytes(file.buffer.read(4)).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
                raise SetupError(f"{path} is a workbook or an archive. Save the cases as CSV.")
            file.seek(0)
            # UTF-16 with no byte-order mark is valid UTF-8, with a NUL beside each letter.
            if "\0" in file.read(4096):
                raise UnicodeError
            file.seek(0)
            yield file
    except UnicodeError:
        raise SetupError(
            f'{path} is not text in UTF-8. Save it as JSON or CSV in UTF-8 (in Excel, "CSV UTF-8").'
        ) from None
    except OSError as error:
        raise SetupError(f"Cannot read the cases in {path}: {error}") from error


def _too_long(place: Place) -> SetupError:
    return SetupError(f"{place} is longer than the limit of {MAX_ENTRY:,} characters. Is it the right file?")


def is_json(path: Path) -> bool:
    with _open(path, None) as file:
        return bool(_JSON_START.match(file.read(10_000)))


def lines(path: Path) -> Iterator[str]:
    """Yield the file's lines, each with its own line end."""
    with _open(path, "") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_ENTRY + 1), ""), 1):
            if len(line) > MAX_ENTRY:
                raise _too_long(Place(path, number))
            yield line


def limited(path: Path, entries: Iterable[T]) -> Iterator[T]:
    """Yield a file's entries, and refuse more of them than one run could hold."""
    for count, entry in enumerate(entries, 1):
        if count > MAX_ATTEMPTS:
            raise SetupError(f"{path} has more than the limit of {MAX_ATTEMPTS:,} entries. Split it.")
        yield entry


def json_entries(path: Path) -> Iterator[tuple[Place, Any]]:
    """Yield the entries of a file that has one JSON value a line, one array, or indented values one after another."""
    with _open(path, None) as file:
        yield from limited(path, _JsonReader(path, file).entries())


def _wrapping_key(value: object) -> str | None:
    """Return the key that holds the entries in an object such as {"cases": [...]}, which is no entry itself."""
    if not isinstance(value, dict) or value.keys() & _ENTRY_KEYS:
        return None
    arrays = (key for key, held in value.items() if isinstance(held, list) and held and isinstance(held[0], dict))
    return next(arrays, None)


class _JsonReader:
    """Decodes values from a window of the file that always holds the longest entry allowed."""

    def __init__(self, path: Path, file: TextIO) -> None:
        self._path, self._file = path, file
        self._window, self._position, self._line = "", 0, 1

    def entries(self) -> Iterator[tuple[Place, Any]]:
        is_array = by_item = self._peek() == "["
        self._position += is_array
        count = last_line = 0
        while self._peek() not in ("", "]" if is_array else ""):
            count, first_line = count + 1, self._line
            value = self._decode(Place(self._path, count, "item") if by_item else Place(self._path, first_line))
            by_item = by_item or (count == 1 and self._line > first_line)
            if not by_item and first_line == last_line:
                raise SetupError(f"{Place(self._path, first_line)} has two entries. Put each on a line of its own.")
            last_line = first_line
            if count == 1 and not is_array and (key := _wrapping_key(value)):
                raise SetupError(
                    f"{self._path} has its entries inside an object, under {clip(repr(key), 40)}."
                    " Save only that array, or one JSON object a line."
                )
            yield Place(self._path, count, "item") if by_item else Place(self._path, first_line), value
        if is_array:
            if not self._peek():
                raise SetupError(f"{self._path} is cut short: its array does not end.")
            self._position += 1
            if self._peek():
                raise SetupError(f"{Place(self._path, self._line)}: there is more after the end of the array.")

    def _peek(self) -> str:
        """Move to the next value or bracket, and return its first character. Return "" at the end of the file."""
        while True:
            if len(self._window) - self._position <= MAX_ENTRY and (more := self._file.read(2 * MAX_ENTRY)):
                self._window, self._position = self._window[self._position :] + more, 0
            gap = _BETWEEN_VALUES.match(self._window, self._position)
            if not gap or not gap[0]:
                return self._window[self._position : self._position + 1]
            self._move_to(gap.end())

    def _move_to(self, position: int) -> None:
        self._line += self._window.count("\n", self._position, position)
        self._position = position

    def _decode(self, place: Place) -> Any:
        advice = "The file must have one JSON object a line, or one array of them."
        try:
            value, end = _DECODER.raw_decode(self._window, self._position)
        except json.JSONDecodeError as error:
            reached = len(self._window) if error.msg.startswith("Unterminated string") else error.pos
            if reached - self._position > MAX_ENTRY:
                raise _too_long(place) from None
            raise SetupError(f"{place}: not JSON ({error.msg.removesuffix(' at')}). {advice}") from None
        except (ValueError, RecursionError):
            raise SetupError(f"{place}: a number is too long, or values are nested too deeply. {advice}") from None
        if end - self._position > MAX_ENTRY:
            raise _too_long(place)
        self._move_to(end)
        return value
