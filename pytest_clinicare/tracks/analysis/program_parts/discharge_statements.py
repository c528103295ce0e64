"""Reads each fact from the sentences of one discharge summary or addendum."""

from __future__ import annotations

import re

from .discharge_clauses import (
    DISCHARGE_ARRIVAL,
    DISCHARGE_KIN,
    discharge_clauses,
    discharge_is_at_end,
    discharge_sentences,
)

DISCHARGE_CLASSES = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "1": 1, "2": 2, "3": 3, "4": 4}
DISCHARGE_CLASS_WORDS = {"one": 1, "two": 2, "three": 3, "four": 4}
DISCHARGE_PACK_WORDS = {"half a pack": "0.5", "a pack and a half": "1.5", "one pack": "1", "two packs": "2"}
DISCHARGE_STILL_SMOKES = "resumed|relapsed|started again|smoking again|(?:tried|ready|plans|able|managed) to"
DISCHARGE_NEVER_SMOKED = (
    r"never(?! smoked since)|lifelong non|denies ever|none, ever|no history|at any time"
    r"|(?:current|past) (?:or|nor a) (?:former|prior|present)|neither"
)
DISCHARGE_ONCE_SMOKED = "former|ex-smoker|past smoker|quit|stopped|gave up|previously|remote|no longer|used to|ended"
DISCHARGE_FAILURE_NAME = r"(?:heart|cardiac) failure|\b(?:[sd]?c)?hf(?:[pr]ef)?\b"
DISCHARGE_FAILURE_DENIED = "ruled out|excluded|not present|not have it|never had it|: no$"
DISCHARGE_UNCHANGED = "unchanged|no different|not changed"
DISCHARGE_OTHER_PERCENT = r"rvef|\brv |right ventric|atrial|normal|spo2|^not "
# Each status overrides those before it.
DISCHARGE_CODE_STATUSES = {
    "full": "full(?! medical)|all resuscitative",
    "dnr": "dnr|dnar|do not resuscitate|not for resuscitation|not want cpr",
    "comfort": r"cmo|\bcomfort",
}


def discharge_smoking(text: str) -> tuple[str | None, float | None]:
    """Return the smoking status and the pack-years."""
    for sentence in discharge_sentences(text, "smok|tobacco|cigarette"):
        own = re.sub(r"^[\w ]*(?:drugs|cocaine);|(?:not|never) (?:resumed|relapsed|started again)", "", sentence)
        if not re.search("smok|tobacco|cigarette", own) or re.search("could not be|not assessed|not recorded", own):
            continue
        if re.search(DISCHARGE_STILL_SMOKES, own):
            return "current", discharge_pack_years(own)
        if re.search(DISCHARGE_NEVER_SMOKED, own):
            return "never", None
        return "former" if re.search(DISCHARGE_ONCE_SMOKED, own) else "current", discharge_pack_years(own)
    return None, None


def discharge_pack_years(sentence: str) -> float | None:
    if total := re.search(r"(\d*\.?\d+) (?:pack.year|pk.yr)", sentence):
        return float(total[1])
    for words, number in DISCHARGE_PACK_WORDS.items():
        sentence = sentence.replace(words, f"{number} ppd")
    if habit := re.search(r"(\d*\.?\d+) (ppd|pack|cig)\D*(\d+) y", sentence):
        return float(habit[1]) * float(habit[3]) / (20 if habit[2] == "cig" else 1)
    return None


def discharge_lives_alone(text: str) -> bool | None:
    for sentence in discharge_sentences(text, "live|living |reside|household|home: |roommate"):
        present = sentence.rpartition(" now ")[2]
        if re.search("(?:not|no longer) lives? alone", present):
            return False
        if re.search(r"(?:lives|living|resides|home:) alone|by \w+self|on \w+ own|only member|with no one", present):
            return True
        if re.search(r"\bwith\b|nursing home", present):
            return False
    return None


def discharge_heart_failure(text: str) -> bool | None:
    """Return whether the note affirms or denies that the patient has heart failure, or None if it does neither."""
    verdict = None
    for sentence in discharge_sentences(text, "heart failure|cardiac failure|hf"):
        if not (name := re.search(DISCHARGE_FAILURE_NAME, sentence)):
            continue
        before, after = re.split("; |: no, ", sentence[: name.start()])[-1], sentence[name.end() :]
        is_of_another = re.search("family history|who has", before) or re.match(
            rf"(?: in \w+ | \(){DISCHARGE_KIN}", after
        )
        if is_of_another or re.search("at risk|asked about|prevent", before):
            continue
        # "No cause has been found for her heart failure" takes it for granted.
        is_presupposed = re.search(r"for (?:his|her) ", before)
        is_negated = re.search(r"\b(?:no|not|never|neither|denies|negative for)\b", before) and not is_presupposed
        outcome = re.search(f"confirmed|{DISCHARGE_FAILURE_DENIED}", after)
        if not is_negated and (outcome is None or outcome[0] == "confirmed"):
            return True
        verdict = False
    return verdict


def discharge_nyha_class(text: str) -> int | None:
    classes = DISCHARGE_CLASSES | DISCHARGE_CLASS_WORDS
    named: list[int] = []
    for clause in discharge_clauses(text, "nyha|new york heart"):
        if re.search("ccs|killip", clause):
            continue
        if not re.search(DISCHARGE_UNCHANGED, clause):
            found = re.findall(r"\b(i{1,3}|iv)\b|(?:nyha|class|fc) ([1-4]|one|two|three|four)\b", clause)
            named = [classes[roman or other] for roman, other in found]
        if named and discharge_is_at_end(clause):
            return named[-1]
    return None


def discharge_lvef(text: str) -> float | None:
    value = None
    for clause in discharge_clauses(text, "ejection fraction|ef |ef=|ef:"):
        if re.search(DISCHARGE_OTHER_PERCENT, clause):
            continue
        if not re.search(DISCHARGE_UNCHANGED, clause):
            value = discharge_percent(clause)
        is_older = re.search(r"previous|prior|ago|older|earlier|remote|in the past|last year|^was|^from", clause)
        if value is not None and not is_older:
            return value
    return None


def discharge_percent(clause: str) -> float | None:
    if percent := re.search(r"(\d+)(?:%? ?(?:-|to) ?(\d+))? ?(?:%|percent)", clause):
        return (float(percent[1]) + float(percent[2] or percent[1])) / 2
    fraction = re.search(r"\b0\.(\d\d)\b", clause)
    return float(fraction[1]) if fraction else None


def discharge_weight_kg(text: str) -> float | None:
    for clause in discharge_clauses(text, "weigh|wt |wt:"):
        weights = re.findall(r"(\d*\.?\d+) ?(kg|kilograms|lb|pounds)", clause)
        if weights and discharge_is_at_end(clause):
            number, unit = weights[-1]
            return float(number) * (0.45359237 if unit in ("lb", "pounds") else 1)
    return None


def discharge_code_status(text: str) -> str | None:
    earlier: list[str] = []
    in_force: list[str] = []
    offered: list[str] = []
    for clause in discharge_clauses(text, "code|dnr|dnar|cpr|cmo|comfort|resuscitat"):
        named = [status for status, pattern in DISCHARGE_CODE_STATUSES.items() if re.search(pattern, clause)]
        if re.search("(?<!not )(?:accepted|agreed to)", clause):
            in_force += offered
        elif re.search("discussed|offered|raised|recommended", clause):
            offered = named
        elif re.search(f"{DISCHARGE_ARRIVAL}|initially|revoked|rescinded|no longer|^from", clause):
            earlier += named
        elif not re.search("^not (?!for resus)|neither|rather than", clause):
            in_force += named
    found = earlier + sorted(in_force, key=list(DISCHARGE_CODE_STATUSES).index)
    return found[-1] if found else None
