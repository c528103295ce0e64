"""Removes API keys, passwords and other secrets from the text that a run stores and prints."""

from __future__ import annotations

import functools
import json
import os
import re
from collections.abc import Iterator
from urllib.parse import unquote, unquote_plus

_SECRET_NAME = re.compile(
    r"(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?|SALT)$"
    r"|(?:^|_)(?:(?:API|ACCESS)_KEY|TOKEN|SECRET|PASSWORD)_(?!.*(?:FILE|PATH|DIR|URL|NAME)$)",
    re.IGNORECASE,
)
_URL_NAME = re.compile(r"(?:URL|ENDPOINT|BASE)$", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s:@\"]{0,200}:[^/\s@\"]{1,200}(?=@)")
_QUERY_SECRET = re.compile(
    r"([?&](?:[\w-]{0,40}(?:key|token|secret|password|signature|credential)|sig|code)=)([\w%+/=.~-]{8,})", re.IGNORECASE
)
# A server that needs no key is given one such as "not-needed", or digits alone, and those may be in a chart.
_SHORTEST = 12


def scrub(text: str) -> str:
    """Return plain text or JSON with the environment's secrets, and those within any URL, replaced."""
    for name, value in _secrets():
        if len(value) >= _SHORTEST and not value.isdecimal():
            for spelling in {value, json.dumps(value)[1:-1]}:
                text = text.replace(spelling, f"[{name}]")
    return _QUERY_SECRET.sub(r"\1[key]", _URL_PASSWORD.sub("[login]", text)) if "://" in text else text


def _secrets() -> Iterator[tuple[str, str]]:
    """Yield each variable that is named like a secret, and each key in the query of one that holds a URL."""
    for name in _suspect_names(tuple(os.environ)):
        if _SECRET_NAME.search(name):
            yield name, os.environ.get(name, "").strip()
        else:
            for _, key in _QUERY_SECRET.findall(os.environ.get(name, "")):
                yield from ((f"key in {name}", each) for each in (key, unquote(key), unquote_plus(key)))


@functools.lru_cache(maxsize=8)
def _suspect_names(names: tuple[str, ...]) -> list[str]:
    """Return the names of the variables that may hold a secret. Their values are read afresh each time."""
    return [name for name in names if _SECRET_NAME.search(name) or _URL_NAME.search(name)]
