"""Fills in the wordings of note text, which have `[this|that]` alternatives and `{placeholders}`."""

from __future__ import annotations

import functools
import re
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .._errors import SetupError, unknown

_TOKEN = re.compile(r"(\[\]|[\[\]|]|\{\w+\})")


class _Choice(NamedTuple):
    key: int
    """A hash of its text, so that twins whose wordings differ elsewhere still take the same option here."""
    options: tuple[_Parts, ...]


class _Placeholder(NamedTuple):
    name: str


_Parts = tuple[str | _Choice | _Placeholder, ...]


@functools.lru_cache(maxsize=16_384)
def _parse(wordings: tuple[str, ...]) -> _Parts:
    return (_Choice(zlib.crc32(wordings[0].encode()), tuple(map(_parse_one, wordings))),)


def _parse_one(text: str) -> _Parts:
    open_choices: list[list[list[str | _Choice | _Placeholder]]] = [[[]]]
    for token in filter(None, _TOKEN.split(text)):
        if token == "[":
            open_choices.append([[]])
        elif token == "|" and open_choices[1:]:
            open_choices[-1].append([])
        elif token == "]" and open_choices[1:]:
            options = tuple(map(tuple, open_choices.pop()))
            choice = _Choice(zlib.crc32(repr(options).encode()), options)
            open_choices[-1][-1] += [choice] if options[1:] else ["[", *options[0], "]"]
        else:
            is_placeholder = token[0] == "{" and _TOKEN.fullmatch(token)
            open_choices[-1][-1].append(_Placeholder(token[1:-1]) if is_placeholder else token)
    if open_choices[1:]:
        raise SetupError(f"A [ is not closed in {text!r}.")
    return tuple(open_choices[0][0])


def fill(wordings: str | Sequence[str], words: Mapping[str, str], salt: int) -> str:
    """Return one of the wordings, filled in. The same salt always makes the same choices."""
    try:
        return _fill(_parse((wordings,) if isinstance(wordings, str) else tuple(wordings)), words, salt)
    except KeyError as error:
        raise SetupError(unknown("placeholder", error.args[0], words)) from None


def _fill(parts: _Parts, words: Mapping[str, str], salt: int) -> str:
    text = ""
    for part in parts:
        if isinstance(part, str):
            text += part
        elif isinstance(part, _Choice):
            key, options = part
            text += _fill(options[((key ^ salt) * (key + salt) >> 48) % len(options)], words, salt)
        else:
            text += words[part.name]
    return text
