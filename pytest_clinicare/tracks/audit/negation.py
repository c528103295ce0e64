"""Decides whether a sentence of a note says that something happened, or negates or only mentions it."""

from __future__ import annotations

import re

_CLAUSE_BREAK = re.compile(r"[;:]|\b(?:but|however|although|though|so|because)\b", re.IGNORECASE)
_DENIED_BEFORE = re.compile(
    r"\b(?:no|not|never|without|w/o|denie[sd]|neither|nor|negative for|absence of|free of"
    r"|if|should|would|consider|risk of|in case of|(?:watch|monitor|return|call)\w* for|plan(?:s|ned)? (?:to|for))\b",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"\b(?:(?:was|were|is|are|(?<!and )(?:did|could|has|had)) (?:not|never)"
    r"|absent|ruled out|excluded|deferred|postponed)\b",
    re.IGNORECASE,
)
_ANOTHER_TIME_OR_PERSON = re.compile(
    r"\b(?:(?:prior|previous|earlier|last) (?:admission|hospitali[sz]ation|stay|year)|years? ago|in the past|remote"
    r"|(?:mother|father|sister|brother|aunt|uncle|husband|wife) (?:had|died|has had))\b",
    re.IGNORECASE,
)


def asserts(sentence: str, section: str | None, pattern: re.Pattern[str]) -> bool:
    """Return whether any match is not negated, hypothetical, past or about a relative, by rules like NegEx's."""
    if section == "Family History" or _ANOTHER_TIME_OR_PERSON.search(sentence):
        return False
    for match in pattern.finditer(sentence):
        before = _CLAUSE_BREAK.split(sentence[: match.start()])[-1]
        after = _CLAUSE_BREAK.split(sentence[match.end() :])[0].partition(",")[0]
        if not _DENIED_BEFORE.search(before) and not _DENIED_AFTER.search(after):
            return True
    return False
