"""Reads discharge summaries with their addenda, and the facts that their sentences state."""

from __future__ import annotations

import re
from collections.abc import Iterable

import pandas as pd

from .files import read_table

DISCHARGE_RELATIVE = r"(?:(?:his|her|an?|late) )*(?:mother|father|brother|sister|son|daughter|uncle)\b"
DISCHARGE_MOMENT = r"discharge|d/c|went home|(?:left|leaving) the hospital"
DISCHARGE_CLASSES = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "1": 1, "2": 2, "3": 3, "4": 4}
DISCHARGE_CLASS_WORDS = {"one": 1, "two": 2, "three": 3, "four": 4}
DISCHARGE_FACT_TYPES = {
    "smoking": "str",
    "pack_years": "float64",
    "lives_alone": "float64",
    "heart_failure": "float64",
    "nyha_class": "float64",
    "lvef": "float64",
    "weight_kg": "float64",
    "code_status": "str",
}


def read_discharge_notes(hadm_ids: Iterable[int] | None = None) -> pd.DataFrame:
    """Return the summaries and addenda of these admissions, or of all, each summary before its addenda."""
    notes = read_table(
        "mimic-iv-note/note/discharge.csv.gz",
        "subject_id hadm_id note_seq",
        times="charttime storetime",
        texts="note_id note_type text",
    )
    notes = notes[notes.note_type.isin(["DS", "AD"])]
    if hadm_ids is not None:
        notes = notes[notes.hadm_id.isin(list(hadm_ids))]
    return notes.sort_values(["hadm_id", "note_type", "note_seq"], ascending=[True, False, True], ignore_index=True)


def read_discharge_summaries() -> pd.DataFrame:
    """Return each admission's summary, without its text and without addenda."""
    notes = read_discharge_notes()
    summaries = notes[notes.note_type == "DS"].drop_duplicates("hadm_id", keep="last")
    return summaries[["subject_id", "hadm_id", "note_id", "charttime", "storetime"]].reset_index(drop=True)


def read_discharge_facts(hadm_ids: Iterable[int] | None = None) -> pd.DataFrame:
    """Return the facts of each admission that has a summary. Flags are 1 or 0, and what is unstated is missing."""
    notes = read_discharge_notes(hadm_ids)
    stated = pd.DataFrame([discharge_facts_of(text) for text in notes.text], columns=list(DISCHARGE_FACT_TYPES))
    stated = pd.concat([notes[["subject_id", "hadm_id"]], stated.astype(DISCHARGE_FACT_TYPES)], axis=1)
    facts = stated.groupby(["subject_id", "hadm_id"], as_index=False).last()
    return facts.assign(heart_failure=facts.heart_failure.fillna(0).astype("int64"))


def discharge_facts_of(note: str) -> tuple[str | float | None, ...]:
    """Return what one note states, in the order of DISCHARGE_FACT_TYPES."""
    unwrapped = note.lower().replace(" \n", " ")
    text = unwrapped.replace(". ", "\n").replace(".\n", "\n")
    return (
        *discharge_smoking(text),
        discharge_lives_alone(text),
        discharge_heart_failure(text),
        discharge_nyha_class(text),
        discharge_lvef(text),
        discharge_weight_kg(text),
        discharge_code_status(text),
    )


def discharge_sentences(text: str, words: str) -> list[str]:
    """Return the lines that hold one of the words, less those about a relative or a mere possibility."""
    starts = set()
    for word in words.split("|"):
        at = text.find(word)
        while at >= 0:
            starts.add(text.rfind("\n", 0, at) + 1)
            at = text.find(word, at + 1)
    sentences = [text[start:].partition("\n")[0].strip("-# ") for start in sorted(starts)]
    sentences = [each for each in sentences if not re.match(DISCHARGE_RELATIVE, each)]
    return [each for each in sentences if not re.search(r"\bif\b", each)]


def discharge_clauses(text: str, words: str) -> list[str]:
    return [
        clause
        for sentence in discharge_sentences(text, words)
        for clause in re.split(r"(?<!^by discharge)[;,] | \((?!.*->)", sentence)
    ]


def discharge_smoking(text: str) -> tuple[str | None, float | None]:
    """Return the smoking status and the pack-years."""
    for sentence in discharge_sentences(text, "smok|tobacco|cigarette"):
        own = re.sub(f"; {DISCHARGE_RELATIVE}.*", "", sentence)
        if re.search("could not be|not assessed", own):
            continue
        if re.search("resumed|relapsed|still smokes|not ready to quit|never been able", own):
            return "current", discharge_pack_years(own)
        if re.search("(?<!or )former|ex-smoker|quit|previously|remote|no longer|gave up|used to", own):
            return "former", discharge_pack_years(own)
        if re.search("never|lifelong non|denies ever|no current or former|no history|not smoked at any", own):
            return "never", None
        return "current", discharge_pack_years(own)
    return None, None


def discharge_pack_years(sentence: str) -> float | None:
    if total := re.search(r"([\d.]+) (?:pack.year|pk-yr)", sentence):
        return float(total[1])
    if habit := re.search(r"([\d.]+) (ppd|cigarettes a day)\D*(\d+) y", sentence):
        return float(habit[1]) * float(habit[3]) / (1 if habit[2] == "ppd" else 20)
    return None


def discharge_lives_alone(text: str) -> bool | None:
    for sentence in discharge_sentences(text, "live|living on|reside|household|home: |roommate"):
        present = sentence.rpartition(" now ")[2]
        if re.search("(?:not|no longer) lives? alone", present):
            return False
        if re.search(r"(?:lives|resides|home:) alone|by \w+self|on \w+ own|only member|with no one", present):
            return True
        if re.search(r"\bwith\b|nursing home", present):
            return False
    return None


def discharge_heart_failure(text: str) -> bool | None:
    """Return whether the note affirms or denies that the patient has heart failure, or None if it does neither."""
    verdict = None
    for sentence in discharge_sentences(text, "heart failure|cardiac failure|hf"):
        if re.search("siblings|family history|neighbor|at risk of|asked about", sentence):
            continue
        claim = sentence.rpartition("but does have")[2]
        if not re.search("^no history|never been|ruled out|negative for|does not have|: no$", claim):
            return True
        verdict = False
    return verdict


def discharge_nyha_class(text: str) -> int | None:
    classes = DISCHARGE_CLASSES | DISCHARGE_CLASS_WORDS
    for clause in discharge_clauses(text, "nyha|new york heart"):
        named = [classes[word] for word in re.findall(r"\w+", clause) if word in classes]
        if named and re.search(DISCHARGE_MOMENT, clause):
            return named[-1]
    return None


def discharge_lvef(text: str) -> float | None:
    for clause in discharge_clauses(text, "ejection fraction|ef |ef="):
        if re.search("previously|prior|ago|older|in the past|rvef", clause):
            continue
        latest = re.sub(r"from \d+% to", "", clause)
        if percent := re.search(r"(\d+)(?:%? ?(?:-|to) ?(\d+))? ?(?:%|percent)", latest):
            return (float(percent[1]) + float(percent[2] or percent[1])) / 2
        if fraction := re.search(r"\b0\.(\d\d)\b", latest):
            return float(fraction[1])
    return None


def discharge_weight_kg(text: str) -> float | None:
    for clause in discharge_clauses(text, "weigh|wt "):
        weights = re.findall(r"([\d.]+) ?(kg|kilograms|lb|pounds)", clause)
        if weights and re.search(DISCHARGE_MOMENT, clause) and not re.search("target|gain", clause):
            number, unit = weights[-1]
            return float(number) * (0.45359237 if unit in ("lb", "pounds") else 1)
    return None


def discharge_code_status(text: str) -> str | None:
    statuses = {
        "full": "full|all resuscitative",
        "dnr": "dnr|dnar|do not resuscitate|not want cpr",
        "comfort": "cmo|comfort",
    }
    found = []
    for clause in discharge_clauses(text, "code|dnr|dnar|cpr|comfort measures"):
        if not re.search("declined|revoked|not interested|no longer", clause):
            current = re.sub("from .* to ", "", clause)
            found += [status for status, pattern in statuses.items() if re.search(pattern, current)]
    return found[-1] if found else None
