"""Facts read from radiology reports and discharge summaries."""

import re
from functools import cache
from pathlib import Path

from readers import BRANDS, choose, pairs, read, xrays

FINDINGS = {"effusion": r"(?<!pericardial )ef+usion|fluid", "consolidation": r"consolidat|pneumonia|\bpna\b"}
FAILURE = r"(?:heart|cardiac) fa[il]{2}ure|\b[sd]?c?hf(?:[rp]ef)?\b"
RELATIVE = r"(?:brother|sister|father|mother|uncle|aunt|cousin|niece|son)"


def flat(text):
    return " ".join(text.lower().split())


def sentences(text):
    """The sentences of a text, each joined to a next one that refers back to it."""
    return re.split(r"\. (?!it |this was|this is incorrect|none is|there is none)|# ", flat(text))


def clause_status(clause):
    if re.search("possibl|question|may |might|could|exclude|rule|equivocal", clause):
        return "uncertain"
    if re.search(
        r"(?:not (?:fully )?|partially |incompletely )(?:resolved|cleared)|no resolution|incomplete|has not$|no (?:\w+ )?(?:change|increase|improvement|worsening|different)|not significantly|not present before",
        clause,
    ):
        return "present"
    return (
        "absent"
        if re.search(r"\b(?:no|not|none|neither|without|negative|absent|resolved|resolution|cleared|gone)\b", clause)
        else "present"
    )


def stated_status(text, finding):
    status = None
    for sentence in sentences(re.sub(r"(?s)EXAMINATION:.*?(?=FINDINGS:|IMPRESSION:)", "", text)):
        sentence, _, sequel = sentence.partition(". ")
        if not re.search(FINDINGS[finding], sentence) or re.search(
            "follow-up|develop later|prior (?:film|study)|as described", sentence
        ):
            continue
        if re.search("examined for|reviewed|reassessed|original report|report below", sentence):
            status = clause_status(sequel) if sequel else status
        elif "one is present" in sentence:
            status = "present"
        else:
            for clause in re.split(
                r";|, (?:but|while|and|although|whereas) | but |(?=without|with no|with possib|with question|possibly with|and possibly)|(?<=resolved), (?=the)",
                sentence,
            ):
                other_side = status in ("present", "uncertain") and re.search(
                    r"\bno (?:\w+ on the )?(?:left|right)\b", clause
                )
                if re.search(FINDINGS[finding], clause) and not other_side:
                    status = clause_status(clause)
    return status


def amended_status(texts, finding):
    return next(filter(None, (stated_status(text, finding) for text in reversed(texts))), "unmentioned")


def film_status(finding):
    reports = {int(path.stem[1:]): path.read_text() for path in Path("data/mimic-cxr-jpg/files").glob("*/*/s*.txt")}
    studies = xrays()
    return studies.assign(
        status=[
            amended_status(reports.get(study, "").split("FINAL REPORT")[::-1], finding) for study in studies.study_id
        ]
    )


def report_status(rows, finding, window):
    """Each row's latest readable chest X-ray report, and the finding's status as it then stood."""
    notes = read("mimic-iv-note/note/radiology")
    detail = (
        read("mimic-iv-note/note/radiology_detail")
        .query("field_ordinal == 1")
        .pivot(index="note_id", columns="field_name", values="field_value")
    )
    notes = notes.join(detail, on="note_id").assign(time=notes.charttime).sort_values("note_id")
    chest = notes[
        (notes.note_type == "RR")
        & notes.exam_name.str.contains("CHEST")
        & ~notes.exam_name.str.contains(r"\b(?:CTA?|MR[AI]?|PET|US|U\.S)\b")
    ]
    reports = choose(rows, pairs(rows, chest, -window, 0).query("storetime <= anchor"), "last").dropna(subset="note_id")
    addenda = notes.query("note_type == 'AR'").sort_values("storetime")
    return reports.assign(
        status=[
            amended_status(
                [
                    report.text,
                    *addenda.text[(addenda.parent_note_id == report.note_id) & (addenda.storetime <= report.anchor)],
                ],
                finding,
            )
            for report in reports.itertuples()
        ]
    ).reindex(rows.index)


@cache
def discharge_notes():
    notes = read("mimic-iv-note/note/discharge").sort_values(
        ["note_type", "storetime", "note_seq"], ascending=[False, True, True]
    )
    filed = notes.hadm_id.map(notes.query("note_type == 'DS'").set_index("hadm_id").storetime)
    return notes.assign(time=notes.storetime.clip(lower=filed))[filed.notna()]


def summaries():
    """The texts of each admission's summary and addenda, in order."""
    return discharge_notes().groupby("hadm_id").text.agg(list)


def last_stated(texts, pattern, reading):
    """The reading of the last note that gives one, of the sentences that match the pattern."""
    for text in reversed(texts):
        text = re.sub(r"(?s)Family History:.*?Physical Exam:|Discharge Instructions:.*", ". ", text)
        text = re.sub(r"(?m)^[A-Z][A-Za-z ]+:$", ". ", text)
        values = [
            value
            for sentence in sentences(text)
            if re.search(pattern, sentence) and (value := reading(sentence)) is not None
        ]
        if values:
            return max(values)
    return None


def takes(notes, drugs):
    names = "|".join([*drugs, *(brand for brand, drug in BRANDS.items() if drug in drugs)])

    def named(text):
        return {BRANDS.get(name, name) for name in re.findall(names, text)}

    def listed(texts):
        section = re.split(
            "Discontinued:|STOP taking:|Discharge Disposition:", texts[0].split("Discharge Medications:")[1]
        )[0]
        items = [flat(item) for item in re.split(r"\n\d+\. ", section)]
        taken = named(
            " ".join(
                item
                for item in items
                if not re.search(r"held-|paused until|\(hold until|\(on hold|do not resume", item)
            )
        )
        for sentence in sentences(". ".join(texts[1:])):
            taken = taken - named(sentence) if re.search("remove|in error", sentence) else taken | named(sentence)
        return bool(taken)

    return notes.map(listed)


def comfort_only(texts):
    def reading(sentence):
        if re.search("not (?:recorded|addressed)", sentence):
            return None
        return bool(
            re.search(r"\bcomfort|\bcmo\b", sentence)
            and not re.search("declined|refused|not accepted|not agreed|not interested|but not|neither|would", sentence)
        )

    return last_stated(texts, r"\bcomfort|\bcmo\b|\bcode\b|\bdna?r\b|resuscitat|\bcpr\b", reading)


def ever_smoked(texts):
    def reading(sentence):
        sentence = re.sub(rf"{RELATIVE} (?!confirms|reports|says)[^;]*", "", sentence)
        if not re.search("smok|tobacco|cigar", sentence) or re.search(
            "could not be|was not (?:assessed|recorded)", sentence
        ):
            return None
        never = r"never smoked(?! since)|never (?:a )?smoker|lifelong non|denies ever|current (?:or|nor a) (?:prior|former)|no past or|at any time|no history of smoking|: never|none, ever"
        return int(not re.search(never, sentence))

    return last_stated(texts, "smok|tobacco|cigar", reading)


def affirms_failure(sentence):
    sentence = re.sub(FAILURE, "HF", sentence)
    if re.search("at risk|asked about|helps care|should be tested|to prevent", sentence):
        return None
    if re.search(
        r"(?:his|her) HF|not only|HF: yes|(?:HF|it) was confirmed|later confirmed|since been confirmed", sentence
    ):
        return True
    if re.search(
        r"HF: no|HF is not|HF.*(?:excluded|ruled out|does not have it|never had it)|patient does not", sentence
    ):
        return False
    clause = next(part for part in re.split(";|but |although ", sentence) if "HF" in part)
    return not re.search(r"\b(?:no|not|never|neither|denies|negative)\b.*HF", clause)


def heart_failure_affirmed(rows):
    known = pairs(rows, discharge_notes(), None, 0).sort_values("order").groupby(["row", "hadm_id"]).text.agg(list)
    affirmed = known.map(lambda texts: bool(last_stated(texts, FAILURE, affirms_failure)))
    return affirmed.groupby("row").any().reindex(rows.index, fill_value=False)
