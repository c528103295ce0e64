"""Keeps keys out of what a run stores and prints."""

from __future__ import annotations

import json
import os
import re

_SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?|SALT)$", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s:@\"]{0,200}:[^/\s@\"]{1,200}(?=@)")
# A server that needs no key is given one such as "not-needed", or digits alone, and those may be in a chart.
_SHORTEST = 12


def scrub(text: str) -> str:
    """Replaces the value of each environment variable that is named like a secret, in plain text or JSON."""
    for name in filter(_SECRET_NAME.search, list(os.environ)):
        if len(value := os.environ.get(name, "").strip()) >= _SHORTEST and not value.isdecimal():
            for spelling in {value, json.dumps(value)[1:-1]}:
                text = text.replace(spelling, f"[{name}]")
    return _URL_PASSWORD.sub("[login]", text) if "://" in text else text
