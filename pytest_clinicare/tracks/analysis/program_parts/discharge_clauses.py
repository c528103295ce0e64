"""Splits a discharge summary into the sentences and clauses that state something about the patient."""

from __future__ import annotations

import re

DISCHARGE_KIN = r"(?:mother|father|brother|sister|son|daughter|uncle|aunt|cousin|niece|siblings|parents)\b"
DISCHARGE_RELATIVE = rf"(?:(?:his|her|an?|late) )*{DISCHARGE_KIN}"
DISCHARGE_MOMENT = r"discharge|d/c|went home|(?:left|leaving) the hospital|last hospital day"
DISCHARGE_ARRIVAL = r"admission|admit(?:ted)?|arrival|presentation|first hospital day"
DISCHARGE_MISSPELLINGS = {"dischage": "discharge", "faliure": "failure", "nhya": "nyha", "wieght": "weight"}
DISCHARGE_SENTENCE_REWRITES = (
    (re.compile(rf"{DISCHARGE_RELATIVE} (?:reports|says|confirms) that "), ""),
    (re.compile(rf"^{DISCHARGE_RELATIVE} (has .*), as does the patient"), r"\1"),
    (re.compile(rf"^{DISCHARGE_RELATIVE} has (.*), but the patient does not"), r"does not have \1"),
)
DISCHARGE_CLAUSE_REWRITES = (
    (re.compile(r"between (\d+) and "), r"\1-"),
    (re.compile(r"\(admission -> discharge\): .*? ->"), "at discharge"),
    (re.compile(r"(\w+) and (\w+) ([a-z ]+) (?:were|are) ([^;]+) and ([^;]+), respectively"), r"\1 \3 \4, \2 \3 \5"),
    (re.compile(r"\bfrom [^;,]*? to "), "to "),
    (re.compile(rf"((?:^|; )(?:at|on|by|when) (?:\w+ )*?(?:{DISCHARGE_MOMENT}|{DISCHARGE_ARRIVAL})),"), r"\1"),
    (re.compile(rf"(?:lost [^;,]+|no longer [^;,]+?) ((?:{DISCHARGE_MOMENT}))[;,]"), r"\1"),
)
DISCHARGE_CLAUSE_END = re.compile(r"[;,] (?:and )?| \(| and | (?=(?:with|versus|from) )")


def discharge_lines(note: str) -> str:
    """Return the note with a sentence on each line. One that starts with "this" or "it" completes the one before."""
    unwrapped = note.lower().replace(" \n", " ")
    for wrong, right in DISCHARGE_MISSPELLINGS.items():
        unwrapped = unwrapped.replace(wrong, right)
    completed = unwrapped.replace(". this ", "; this ").replace(". it ", "; it ")
    return completed.replace(". ", "\n").replace(".\n", "\n")


def discharge_sentences(text: str, words: str) -> list[str]:
    """Return the lines that hold one of the words, less their parts about a relative or a mere possibility."""
    starts = set()
    for word in words.split("|"):
        at = text.find(word)
        while at >= 0:
            starts.add(text.rfind("\n", 0, at) + 1)
            at = text.find(word, at + 1)
    return [discharge_own_parts(text[start:].partition("\n")[0].strip("-# ")) for start in sorted(starts)]


def discharge_own_parts(sentence: str) -> str:
    """Return what the sentence asserts of the patient, with a semicolon wherever the scope of a cue ends."""
    for pattern, plain in DISCHARGE_SENTENCE_REWRITES:
        sentence = pattern.sub(plain, sentence)
    parts = re.split("; |,? but |, although ", sentence)
    parts = [each for each in parts if not re.match(DISCHARGE_RELATIVE, each)]
    return "; ".join([each for each in parts if not re.search(r"\bif\b", each)])


def discharge_clauses(text: str, words: str) -> list[str]:
    """Return the clauses of the sentences that hold one of the words, each with at most one value and its time."""
    clauses = []
    for sentence in discharge_sentences(text, words):
        plain = sentence
        for pattern, replacement in DISCHARGE_CLAUSE_REWRITES:
            plain = pattern.sub(replacement, plain)
        clauses += DISCHARGE_CLAUSE_END.split(plain)
    return clauses


def discharge_is_at_end(clause: str) -> bool:
    """Return whether the clause speaks of the time of this discharge."""
    return bool(re.search(DISCHARGE_MOMENT, clause)) and not re.search("after discharge|last year", clause)
