"""Reads findings, tube positions, heart failure and the LVEF from reports and discharge summaries."""

import re
from functools import cache
from pathlib import Path

from readers import HOUR, first, group, known, last, match, read, rows, xrays

FINDINGS = {
    "effusion": r"(?<!pericardial )eff?usion|pleural fluid",
    "edema": r"(?<!wall )(?<!tissue )(?<!subcutaneous )\bo?edema",
    "consolidation": r"consolidat|pneumonia|\bpna\b",
    "pneumothorax": r"pn[eu]+mothorax|\bptx\b",
    "cardiomegaly": r"cardiomegaly|cardiac (enlargement|silhouette|size)|heart(?! border)",
}
NO_VERDICT = r"prior (film|study)|follow-up|signs of|(original report|report below) (states|describes)|(examined|reviewed) for|again reviewed|reassessed"
DOUBT = r"possib|question|exclude|rule[d ]|\b(may|might|could|versus|equivocal)\b"
PERSISTS = r"no (\w+ )?(change|improvement|increase|worsening|resolution|different)|\bnot (fully )?(cleared|resolved)|not significantly|has not$|incomplete|partially|not normal|above normal"
DENIAL = r"\b(no|not|none|neither|without|negative|absent|free of|resolved|resolution|cleared|gone|normal)\b"
CLAUSE = r"[.;:] |, (?:and|but|while|although|whereas) |,? (?=(?:but no|with no|without|with possible|with questionable|possibly with|and possibly))|(?<=resolved), (?=the)"
TUBE = r"endotracheal tube|\bet tube|\bett\b|intubated"
FAILURE = r"(heart|cardiac) fa[il]+ure|\b[sd]?c?hf(\w{1,2}ef)?\b"


def flat(text):
    return " ".join(text.lower().split())


def filed(notes):
    return rows(notes.assign(time=notes.charttime, available=notes.storetime), "available", "note_seq")


@cache
def chest_reports():
    detail = read("mimic-iv-note/note/radiology_detail.csv.gz").sort_values("field_ordinal")
    names, parents = (
        detail[detail.field_name == name].groupby("note_id").field_value.first().to_dict()
        for name in ("exam_name", "parent_note_id")
    )
    notes = filed(read("mimic-iv-note/note/radiology.csv.gz"))
    reports = {
        n.note_id: n
        for n in notes
        if n.note_type == "RR"
        and "CHEST" in names[n.note_id]
        and not re.search(r"\b(CTA?|MR[AI]?|PET|US)\b|U\.S", names[n.note_id])
    }
    for r in reports.values():
        r.parts = [r]
    for n in notes:
        if parents.get(n.note_id) in reports:
            reports[parents[n.note_id]].parts.append(n)
    return group(sorted(reports.values(), key=lambda r: (r.time, r.note_id)))


@cache
def linked_reports():
    links = {}
    for subject, own in xrays().items():
        pairs = match(
            sorted(own, key=lambda x: x.study_id), sorted(chest_reports()[subject], key=lambda r: r.note_id), HOUR / 4
        )
        links |= {x.study_id: r for x, r in pairs}
    return links


def report_at(report, time=None):
    """The texts of a note and its addenda that could be read at the time, oldest first."""
    if time and time < report.available:
        return []
    return [part.text for part in (known(report.parts, time) if time else report.parts)]


def study_report(xray):
    text = Path(
        f"data/mimic-cxr-jpg/files/p{str(xray.subject_id)[:2]}/p{xray.subject_id}/s{xray.study_id}.txt"
    ).read_text()
    *addenda, original = re.split(r"_{20,}", text)
    return [original, *addenda]


@cache
def clauses(text):
    body = re.split("FINDINGS:|IMPRESSION:|ADDENDUM:", text)[1:]
    return [clause.strip(" .") for clause in re.split(CLAUSE, flat(" ".join(body)))]


@cache
def statuses(text):
    found, named = {}, []
    for clause in clauses(text):
        if not re.match(r"(it|none|there is none|a \w+ one)\b", clause):
            named = [name for name, words in FINDINGS.items() if re.search(words, clause)]
        if not re.search(NO_VERDICT, clause):
            status = (
                "uncertain"
                if re.search(DOUBT, clause)
                else "absent"
                if re.search(DENIAL, clause) and not re.search(PERSISTS, clause)
                else "present"
            )
            for name in named:
                found[name] = max(found.get(name, status), status, key=["absent", "uncertain", "present"].index)
    return found


def finding(texts, name):
    return last(statuses(text)[name] for text in texts if name in statuses(text)) or "unmentioned"


def tube_clauses(text):
    about_tube = False
    for clause in clauses(text):
        if not re.match(r"(it|its|the tip is|should be)\b", clause):
            about_tube = bool(re.search(TUBE, clause))
        if about_tube and "prior film" not in clause:
            yield clause


def reported_tube(texts):
    distance = None
    for clause in (c for text in texts for c in tube_clauses(text)):
        clause = re.sub(r"(previously|should lie|compared with|withdrawn by|^a) [\d.]+ ?[cm]m", "", clause)
        if found := re.search(r"([\d.]+) ?([cm])m", clause):
            distance = float(found[1]) / (10 if found[2] == "m" else 1) * (-1 if "below the carina" in clause else 1)
    return distance


def tube_status(texts):
    return (
        last("removed" if "removed" in c else "in_place" for text in texts for c in tube_clauses(text)) or "unmentioned"
    )


@cache
def summaries():
    notes = filed(read("mimic-iv-note/note/discharge.csv.gz"))
    parts, originals = group(notes, "hadm_id"), [n for n in notes if n.note_type == "DS"]
    for n in originals:
        n.parts = [n] + [p for p in parts[n.hadm_id] if p is not n]
    return group(sorted(originals, key=lambda n: (n.available, n.hadm_id)))


def summary_on_file(subject, time):
    return last(known(summaries()[subject], time))


def sentences(text):
    text = re.sub(r"(?s)Family History:.*?\n\s*\n", "", text).replace(" \n", " ").lower()
    return [s.strip(" -#.") for s in re.split(r"(?<=[.?])\s+|\n|; ", text) if s.strip()]


def affirms(sentence, following):
    """Whether a sentence that names heart failure gives it to the patient, or None if it does not say."""
    if re.search("as does the patient", sentence):
        return True
    if re.search(r"considered|queried|suspected|question of|concern for|\blists\b", sentence):
        return bool(re.search("been confirmed", sentence) or re.match("(it|this) was (later )?confirmed", following))
    if re.search("asked about|care for|at risk|tested for|prevent|family history", sentence):
        return None
    if re.search("patient does not", sentence):
        return False
    sentence = re.sub(FAILURE, "HF", sentence)
    if re.search("for (his|her) .*HF|not only|HF: yes|HF was confirmed", sentence):
        return True
    clause = first(c for c in re.split(r",? (?:but|although) ", sentence) if "HF" in c)
    before, after = clause.split("HF", 1)
    return not (
        re.search(r"\b(no|not|never|neither|denies|negative)\b", before)
        or re.search("^: no|excluded|ruled out|not present", after)
    )


def noted_heart_failure(texts):
    affirmed = False
    for text in texts:
        said = sentences(text)
        verdicts = {
            affirms(s, following) for s, following in zip(said, [*said[1:], ""], strict=True) if re.search(FAILURE, s)
        } - {None}
        affirmed = any(verdicts) if verdicts else affirmed
    return affirmed


def quoted_lvef(text):
    current, older, about_ef = [], [], False
    for s in sentences(text):
        s = re.sub(
            r"(right ventricular ef|rv ?ef|emptying fraction|spo2 of) \d+ ?%", "", s.replace("ejection fraction", "ef")
        )
        about_ef = bool(
            re.search(r"\b(lv)?ef\b", s) or (about_ef and re.match("it |the (newest|latest|most recent) ", s))
        )
        if not about_ef or "future" in s:
            continue
        s = re.sub(r"between (\d+) ?%? and", r"\1 to", s)
        s = re.sub(r"(from|values are)(\D*\d+ ?(?:%|percent)?) (?:to|and) ", r"\1\2, ", s)
        values = [
            100 * float(fraction) if fraction else (int(low or high) + int(high)) / 2
            for fraction, low, high in re.findall(r"(0\.\d+)|(?:(\d+) ?%? ?(?:-|to) ?)?(\d+) ?(?:%|percent)", s)
        ]
        if not values:
            if re.match("it (is unchanged|has not changed)", s):
                current += older[-1:]
            continue
        if re.search(r"(changed|gone|moved) from|prior and current|ef was .*, (and|but) is", s):
            current.append(values[-1])
        else:
            (older if re.search(r"ef was (?!read)|^(an? (remote|earlier|older)|prior)", s) else current).append(
                values[0]
            )
    return first(current + older)


def noted_lvef(texts):
    return last(value for value in map(quoted_lvef, texts) if value is not None)
