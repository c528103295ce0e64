"""Extracts facts from radiology reports and discharge summaries."""

import re
from fractions import Fraction
from functools import cache
from pathlib import Path

from readers import POUND, drug_pattern, grouped, radiology_detail, table

NUMBER = r"\d+(?:\.\d+)?"
FINDINGS = {"edema": "edema", "effusion": "eff?usion|pleural fluid", "consolidation": r"consolidat|pneumonia|\bpna\b"}
HEART_FAILURE = r"(?:heart|cardiac) fa(?:il|li)ure|\b(?:[sd]?chf|adhf|hf(?:[a-z]+ef)?)\b"
RELATIVE = r"\b(?:mother|father|brother|sister|wife|husband|son|daughter|aunt|uncle|cousin|niece|parents|siblings|friend|neighbor)\b"
STATUSES = {
    "comfort": r"comfort[ -](?:measures|care|focused)|\bcmo\b",
    "dnr": r"\bdna?r\b|do not resuscitate|not for resuscitation|not want cpr",
    "full": "full code|full resuscitation|(?:code|status): full|all resuscitative",
}
ANY_STATUS = "(?:" + "|".join(STATUSES.values()) + ")"


def finding_score(clause, previous):
    if re.search(r"exclude|rule|possib|question|\b(?:may|might|could)\b|equivocal", clause):
        return 0.5
    if re.search(
        r"(?:not|not fully|incompletely|partially) (?:resolved|cleared)|incomplete resolution|no resolution|(?:no|not) (?:\w+ )?(?:change|improvement|increase|worsening)|no different|has not$",
        clause,
    ):
        return 1
    if clause.startswith(("nor ", "as does")):
        return previous
    return int(
        not re.search(
            r"\b(?:no|not|none|neither|without|absent|negative|free of|resolved|resolution|cleared|gone)\b", clause
        )
    )


def stated_findings(text):
    """Scores each finding that is mentioned: 1 if present, 0.5 if uncertain and 0 if absent."""
    text = re.sub(r"(?ms)^ *(?:INDICATION|(?:CLINICAL )?HISTORY|REASON FOR EXAM):.*?\n\s*\n", "", text)
    text = " ".join(text.lower().split())
    found, topic, score = {}, [], None
    for sentence in re.split(r"[.;:] ?", text):
        refers_back = re.match(r"it |none is|there is none", sentence)
        topic = topic if refers_back else []
        for clause in re.split(
            r",? (?:but|although|while|whereas) |, (?:and|with) |, (?=nor |as does|the [a-z ]+ has not)| (?=without |with no |(?:and )?possibly )",
            sentence,
        ):
            named = [name for name, pattern in FINDINGS.items() if re.search(pattern, clause)]
            topic = named or topic
            if re.search(
                r"pericardial|chest wall|soft tissue|subcutaneous o?edema|follow-up|signs of|prior (?:film|study)|(?:examined|reviewed) for|again reviewed|reassessed|report (?:below )?(?:states|describes)",
                clause,
            ):
                continue
            score = finding_score(clause, score)
            for name in topic if refers_back or "one is" in clause else named:
                found[name] = max(score, found.get(name, 0))
    return found


@cache
def radiology_addenda():
    frame = table("mimic-iv-note/note/radiology").query("note_type == 'AR'")
    return grouped(frame.assign(parent=frame.note_id.map(radiology_detail("parent_note_id"))), "parent", ["storetime"])


def amended_findings(texts):
    return {name: score for text in texts for name, score in stated_findings(text).items()}


def report_findings(report, now):
    return amended_findings([report.text, *(a.text for a in radiology_addenda()[report.note_id] if a.storetime <= now)])


def study_findings(study):
    path = Path(f"data/mimic-cxr-jpg/files/p{str(study.subject_id)[:2]}/p{study.subject_id}/s{study.study_id}.txt")
    return amended_findings(reversed(path.read_text().split("FINAL REPORT"))) if path.exists() else {}


@cache
def discharge_notes():
    frame = table("mimic-iv-note/note/discharge")
    return grouped(
        frame.assign(is_addendum=frame.note_type != "DS", text=frame.text.str.replace(" \n", " ").str.lower()),
        "hadm_id",
        ["is_addendum", "storetime"],
    )


def summary(hadm_id, now=None):
    """The summary and then its addenda, as filed by a time; empty with no summary."""
    notes = [n for n in discharge_notes()[hadm_id] if now is None or n.storetime <= now]
    return notes if notes and not notes[0].is_addendum else []


def as_amended(read):
    return lambda notes: next((fact for note in reversed(notes) if (fact := read(note.text)) is not None), None)


def sentences(text):
    """Splits at full stops and semicolons, except before a statement that refers back."""
    return re.split(r"\n|[.;] (?!it |this |the newest)", text)


@as_amended
def discharge_weight(text):
    weight = rf"({NUMBER}) ?(kg|kilograms|lbs?|pounds)\b"
    leaving = r"(?:(?:at|on|by) (?:the \w+ of )?(?:dischar?ge|d/c)|on leaving|when s?he left|on the last hospital day)"
    patterns = [
        rf"admission and discharge \w+ were .*? and {weight}",
        rf"discharge and admission \w+ were {weight}",
        rf"-> {weight}",
        rf"had lost .*?(?:of|weighing) {weight}",
        rf"{weight} {leaving}",
        rf"{weight}[a-z ]*[.;] \w+ was unchanged {leaving}",
        rf"(?:{leaving}|(?:discharge|d/c) (?:standing |body )?w(?:t|eight|ieght)|discharged at|went home at|left the hospital weighing)[a-z ,:=]*{weight}",
    ]
    match = next((m for pattern in patterns if (m := re.search(pattern, text))), None)
    return match and float(match[1]) * (1 if match[2].startswith("k") else POUND)


@as_amended
def quoted_lvef(text):
    value = rf"({NUMBER})(?:%? ?(?:-|to) ?({NUMBER}))?(?: ?%| percent|(?= on the))"
    text = re.sub(rf"between ({NUMBER}) and ", r"\1-", text)
    text = re.sub(rf"(?:right ventricular|\brv|left atrial|\(normal|future|spo2)[^\d\n.;]*{value}", "", text)
    text = re.sub(rf"from (?:about |approximately |~)?{value}(?=[a-z ]* to )", "", text)
    candidates = []
    for sentence in sentences(text):
        if not re.search(r"\b(?:lv)?ef\b|ejection fraction", sentence):
            continue
        for i, match in enumerate(re.finditer(value, sentence)):
            is_current = re.search(
                r"(?:\bis|measured|newest gives) (?:about |approximately |~)?$", sentence[: match.start()]
            ) or (i == 1 and "prior and current" in sentence)
            is_old = re.search(r"earlier|older|remote|prior|previous|past|ago|last year", sentence) and not re.search(
                "current|now|latest|newest|most recent|no prior", sentence
            )
            candidates.append(
                (bool(is_old), not is_current, len(candidates), (float(match[1]) + float(match[2] or match[1])) / 2)
            )
    lvef = min(candidates)[-1] if candidates else None
    return lvef and (lvef * 100 if lvef < 1 else lvef)


@as_amended
def heart_failure_statement(text):
    verdicts = []
    for sentence in sentences(re.sub(r"(?s)family history:.*?\n\n", "", text)):
        sentence = re.sub(
            rf"{RELATIVE} (?:confirms|reports|says)|like h\w+ {RELATIVE}|, which .*|not only|(?:denies missing|never needed|no cause|no device)",
            "",
            sentence,
        )
        parts = re.split(HEART_FAILURE, sentence, maxsplit=1)
        if len(parts) == 1 or re.search("at risk|asked about|prevent|be tested|family history", sentence):
            continue
        before, after = re.split(r", (?:but|although|and) |: (?:no|yes), ", parts[0])[-1], parts[1]
        if re.search(RELATIVE, sentence):
            verdicts += [True] if "as does the patient" in after else [False] if "patient does not" in after else []
            continue
        outcome = re.search(r"confirmed|excluded|ruled out|not have it|never had it|not present|^: no", after)
        doubted = re.search("considered|queried|suspected|concern|question", sentence)
        verdicts.append(
            outcome[0] == "confirmed"
            if outcome
            else not doubted and not re.search(r"\b(?:no|not|never|neither|denies|negative)\b", before)
        )
    return any(verdicts) if verdicts else None


def has_heart_failure(notes):
    return bool(heart_failure_statement(notes))


@as_amended
def code_status(text):
    offer = r"[a-z/ -]{0,20} was (?:discussed|offered|raised|recommended)"
    for irrelevant in (
        rf"{ANY_STATUS}{offer}(?![.;] this was (?:accepted|agreed))",
        rf"late \w+ was {ANY_STATUS}",
        rf"(?:would want to be|would move to|not interested in|no longer|rather than|, not|but not|neither|nor|from|having been|initially|earlier) (?:for )?{ANY_STATUS}",
        rf"{ANY_STATUS}[^.;\n]*(?=but \w* ?is now)",
    ):
        text = re.sub(irrelevant, "", text)
    return next((status for status, pattern in STATUSES.items() if re.search(pattern, text)), None)


@as_amended
def lives_alone(text):
    text = re.sub(rf"{RELATIVE} lives (?:alone )?nearby|if you live alone", "", text)
    if re.search(
        r"not live alone|no longer lives alone|(?:lives|resides) (?:at home |in [a-z -]+ )?with (?!no one)|home: with|nursing home|shares an? ",
        text,
    ):
        return False
    return (
        True
        if re.search(r"(?:lives|resides|living|home:) (?:alone|by h\w+self|on h\w+ own|with no one)|only member", text)
        else None
    )


def milligrams_per_day(line):
    line = re.sub(rf"\(.*?\)|from {NUMBER} mg", "", line)
    amounts = [
        float(amount) * (1000 if unit == "g" else 1) for amount, unit in re.findall(rf"({NUMBER}) ?(m?g)\b", line)
    ]
    count = re.search(r"(?:take|sig:) (?:a )?(\S+)", line)
    tablets = (
        float(Fraction({"one": 1, "two": 2, "half": 0.5, "one-half": 0.5}.get(count[1], count[1]))) if count else 1
    )
    times = re.search(r"(\d) times", line)
    return (
        sum(amounts)
        * tablets
        * (
            int(times[1])
            if times
            else 2
            if re.search(r"\bbid\b|b\.i\.d|twice|q12h|every 12|morning and evening", line)
            else 1
        )
    )


def daily_dose(notes, drug):
    """The milligrams a day of a discharge medication, or None if the drug is not one."""
    listed = re.search(
        r"(?s)discharge medications:\n(.*?)(?:stop taking:|discontinued:|discharge disposition)", notes[0].text
    )[1]
    dose = None
    for lines in [re.findall(r"(?m)^\d+\. (.*)", listed), *(note.text.split("\n") for note in notes[1:])]:
        if named := [line for line in lines if re.search(drug_pattern(drug), line)]:
            dose = (
                sum(
                    milligrams_per_day(line)
                    for line in named
                    if not re.search(r"held-|hold until|\(on hold|paused until|do not resume|remove|in error", line)
                )
                or None
            )
    return dose
