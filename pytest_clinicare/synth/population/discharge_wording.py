"""Composes the sentences of a discharge summary from the templates of discharge_phrases.toml."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from importlib import resources

from .chance import Chance

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_PART = re.compile(r"<(\w+)>")


@cache
def phrases() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(resources.files(__package__).joinpath("discharge_phrases.toml").read_text("utf-8"))


def compose(wording: Chance, template: str, **values: object) -> str:
    """Return one of the sentences that the template stands for."""
    while "[" in template or "<" in template:
        while "[" in template:
            template = _CHOICE.sub(lambda found: wording.choice(found[1].split("|")), template)
        template = _PART.sub(lambda found: wording.choice(phrases()["part"][found[1]]), template)
    text = template.format(**values)
    return text if text.startswith(("sCHF", "dCHF")) else text[0].upper() + text[1:]


def run_together(wording: Chance, sentences: list[str]) -> list[str]:
    """Return the sentences, with some of them joined to the one before by a semicolon."""
    joined: list[str] = []
    for sentence in sentences:
        if joined and len(joined[-1]) < 90 and wording.happens(0.3):
            start = sentence[0].lower() if re.match("(?!New )[A-Z][a-z ]", sentence) else sentence[0]
            joined[-1] = f"{joined[-1][:-1]}; {start}{sentence[1:]}"
        else:
            joined.append(sentence)
    return joined
