"""Extracts facts from discharge summaries and chest X-ray reports."""

import re
from functools import cache

from readers import POUND

SUMMARY_WORDS = [
    (r"family history:.*?physical exam:|discharge instructions:.*", ". "),
    (r"\bshe\b", "he"),
    (r"\bher\b", "his"),
    (r"on arrival|when admitted|at presentation|on the first hospital day|on admission", "ADMISSION"),
    (
        r"\b(?:at|on|by|at the time of|on the day of) (?:discharge|dischage|d/c)|on leaving the hospital|when he left the hospital|on the last hospital day",
        "DISCHARGE",
    ),
]
GENERIC = {
    "lasix": "furosemide",
    "demadex": "torsemide",
    "lopressor": "metoprolol",
    "toprol": "metoprolol",
    "coreg": "carvedilol",
    "zestril": "lisinopril",
    "cozaar": "losartan",
    "aldactone": "spironolactone",
    "eliquis": "apixaban",
    "coumadin": "warfarin",
}
FINDINGS = {
    "effusion": r"ef+usion|pleural fluid",
    "edema": r"edema",
    "consolidation": r"consolidat|pneumonia|\bpna\b",
    "cardiomegaly": r"cardiomegaly|cardiac (?:enlargement|silhouette|size)|heart(?! border)",
    "pneumothorax": r"pn[eu]+mothorax|ptx",
}


def flat(words):
    return " ".join(words.lower().split())


def rewrite(words, *rules):
    for pattern, replacement in rules:
        words = re.sub(pattern, replacement, words)
    return words


@cache
def plain(words):
    return rewrite(flat(words), *SUMMARY_WORDS)


def first_match(words, *patterns):
    return next((match for pattern in patterns if (match := re.search(pattern, words))), None)


def filed(record, now):
    return [
        words
        for _, known, words in (record.notes if record and (now is None or record.known <= now) else [])
        if now is None or known <= now
    ]


def fact(summary, reader, now=None):
    """What the latest note that was filed by then, and that states the fact, says."""
    return next((value for words in reversed(filed(summary, now)) if (value := reader(words)) is not None), None)


def heart_failure(words):
    words = re.sub(r"(?:congestive )?(?:heart|cardiac) fa[il]+ure|\b(?:[sd]?chf|hf|hf[pr]ef)\b", "HF", plain(words))
    verdicts = []
    sentences = re.split(r"\. ", words)
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=True):
        if "HF" not in sentence:
            continue
        if re.search(r"HF was (?:considered|queried|suspected)|(?:question of|concern for|lists) HF", sentence):
            verdicts.append(
                "been confirmed" in sentence or following.startswith(("this was later confirmed", "it was confirmed"))
            )
            continue
        clause = next(part for part in re.split(r";|although|but he", sentence) if "HF" in part)
        denied = r"(?:denies(?! missing)|no history of|no h/o|no known|negative for|never had|never been|does not have|neither|but not|asked about|helps care|at risk|tested for|prevent).*HF"
        verdicts.append(
            not first_match(
                clause,
                denied,
                r"HF(?: and .* were both| has been (?:excluded|ruled)| is not present|: no|, but the patient does not)",
            )
        )
    return any(verdicts) if verdicts else None


def nyha_class(words):
    grades = {
        "i": 1,
        "ii": 2,
        "iii": 3,
        "iv": 4,
        "one": 1,
        "two": 2,
        "three": 3,
        "four": 4,
        "1": 1,
        "2": 2,
        "3": 3,
        "4": 4,
    }
    one = rf"(?:{'|'.join(grades)})\b"
    span = rf"{one}(?:(?:-|/| to ){one})?"
    words = rewrite(
        plain(words),
        (r"(?:killip|ccs angina) (?:class )?\w+", ""),
        (r"(?:(?:nyha|nhya|new york heart association|functional|class|fc)\b:? )+", "CLASS "),
    )
    match = first_match(
        words,
        rf"admission and discharge CLASS classes were {span} and ({span})",
        rf"no longer CLASS {span} DISCHARGE, but (?:CLASS )?({span})",
        rf"CLASS ({span}) ADMISSION(?:, and no different|\. (?:this|it) was unchanged) DISCHARGE",
        rf"from CLASS {span} to (?:CLASS )?({span}) DISCHARGE",
        rf" ({span}) DISCHARGE",
        rf"(?:DISCHARGE[,:]?(?: he had| he reported| he was| symptoms were)?|discharge(?: status:)?|discharged in|went home in) CLASS ({span})",
    )
    return match and max(grades[grade] for grade in re.findall(rf"\b{one}", match[1]))


def discharge_weight(words):
    words = re.sub(r"(?:standing |body )?\b(?:weight|wieght|wt)\b", "WEIGHT", plain(words))
    amount = r"([\d.]+) ?(kg|kilograms|lbs?|pounds)"
    match = first_match(
        words,
        rf"admission and discharge weights were [\d.]+ ?\w+ and {amount}",
        rf"(?:discharge and admission weights were|->|DISCHARGE, (?:for a WEIGHT of|weighing)) {amount}",
        rf"{amount} DISCHARGE",
        rf"(?:DISCHARGE,? (?:he weighed|his WEIGHT was)|(?:WEIGHT DISCHARGE|(?:discharge|d/c) WEIGHT)(?::| was| =)?) {amount}",
        rf"(?:went home at a WEIGHT of|left the hospital weighing|discharged at his \w+ WEIGHT of) {amount}",
    )
    return match and float(match[1]) * (1 if match[2].startswith("k") else POUND)


def quoted_lvef(words):
    def midpoint(match):
        return f"{(int(match[1]) + int(match[2])) / 2}%"

    words = rewrite(
        plain(words),
        (r" ?%| percent", "%"),
        (r"(?:lv |left ventricular )?ejection fraction|\b(?:lv)?ef\b", "EF"),
        (r"(?:right ventricular EF|rv EF|rvef|emptying fraction|future EF is) \d+%", ""),
        (r"between (\d+) and (\d+)%", midpoint),
        (r"(\d+)(?:%? ?- ?| to )(\d+)%", midpoint),
        (r"about |approximately |~", ""),
        (r"most recent|latest|newest", "LATEST"),
    )
    value = r"(\d+(?:\.\d+)?)"
    old = r"EF was [\d.]+% (?:\w+ years? ago|last year|in the past|previously|on (?:an?|the) (?:prior|previous|older|earlier|remote))|(?:remote|earlier|older) \w+ \w+ an EF|(?<!and )prior EF"
    quoted = rf"EF(?! could not)[a-z :=]*{value}"
    match = first_match(
        re.sub(old, "", words),
        rf"prior and current EF values are [\d.]+% and {value}",
        rf"EF has \w+ (?:from [^%]*%[a-z ]*? )?to {value}",
        rf"{value}% on the LATEST",
        rf"(?:LATEST gives|current EF) {value}",
        quoted,
    ) or first_match(words, rf"{value}%[^%]*(?:no different|unchanged|not changed) on the LATEST", quoted)
    return match and float(match[1]) * (100 if float(match[1]) < 1 else 1)


def code_status(words):
    words = rewrite(
        plain(words),
        (r"dnr/dni|\bdna?r\b|not for resuscitation|do not resuscitate|does not want cpr", "DNR"),
        (r"full code|for full resuscitation|(?<=code: )full|(?<=status: )full|all resuscitative measures", "FULL"),
        (r"\bcmo\b|comfort measures only|comfort-focused care only", "COMFORT"),
        (
            r"(?:DNR|COMFORT)(?: order)? was (?:discussed|offered|raised|recommended|rescinded|revoked)(?!\. this was (?:accepted|agreed))",
            "",
        ),
        (
            r"(?:from|no longer|not|rather than|neither|nor|having been|want to be|would move to|interested in|late \w+ was) (?:DNR|FULL|COMFORT)|DNR ADMISSION, but",
            "",
        ),
    )
    return next((status.lower() for status in ("COMFORT", "DNR", "FULL") if status in words), None)


def limits_care(words):
    return {"comfort": 1, "dnr": 1, "full": 0}.get(code_status(words))


def lives_alone(words):
    words = rewrite(
        plain(words),
        (r"by h\w+self|on his own|with no one but", "alone"),
        (r"resides|living", "lives"),
        (r"lives alone nearby|used to live", ""),
    )
    if re.search(
        r"not live alone|no longer lives alone|lives (?:at home |in [\w -]+ )?with |home: with|nursing home|roommate",
        words,
    ):
        return 0
    return 1 if re.search(r"lives alone|home: alone|only member of", words) else None


def smokes(words):
    words = re.sub(
        r"his \w+ (?:still smokes|smokes|is a \w+ smoker|has never smoked|quit smoking)|(?:smoking|tobacco) \w+ (?:could|was) not",
        "",
        plain(words),
    )
    current = r"smoking again|has since resumed|has started again|(?:unable|been able|not managed) to (?:give up|quit|stop)|tobacco: (?:active|current|ongoing)|ongoing tobacco|(?<!not a )(?<!was a )(?:active|current|every day|daily) smoker|does smoke|(?<!no longer )smokes|continues to smoke"
    if re.search(current, words):
        return 1
    return 0 if re.search(r"smok|tobacco|cigarette", words) else None


def generic(name):
    return GENERIC.get(name, name)


def daily_dose(order):
    order = re.sub(r"\((?:was|previously|\w+ from|\d+ x)[^)]*\)|from [\d.]+ mg to| rx \*.*", "", order)
    amount = sum(float(mg) for mg in re.findall(r"([\d.]+) ?mg", order))
    if tablets := re.search(r"(?:take|sig:) (\S+)", order):
        amount *= {"half": 0.5, "one-half": 0.5, "1/2": 0.5, "one": 1, "two": 2}.get(tablets[1]) or float(tablets[1])
    if hours := re.search(r"(?:\bq|every )(\d+) ?h", order):
        return amount * 24 / int(hours[1])
    if re.search(r"\bt\.?i\.?d|(?:3|three) times", order):
        return amount * 3
    return amount * (2 if re.search(r"\bb\.?i\.?d|twice|2 times|morning and evening", order) else 1)


def medications(summary, now=None):
    """The daily dose of each discharge medication, as amended by then."""
    original, *addenda = filed(summary, now)
    section = re.search(
        r"(?s)Discharge Medications:(.*?)(?:STOP taking:|Discontinued:|Discharge Disposition:)", original
    )[1]
    held = r"^held|hold until|\(on hold|paused until|was held|do not resume"
    drugs = {}
    for order in map(flat, re.split(r"(?m)^\d+\. ", section)[1:]):
        if not re.search(held, order):
            name = generic(order.split()[0])
            drugs[name] = drugs.get(name, 0) + daily_dose(order)
    for words in map(flat, addenda):
        if added := re.search(r"(?:please add|omitted from the discharge medications:) (.*)", words):
            drugs[generic(added[1].split()[0])] = daily_dose(added[1])
        if removed := first_match(words, r"please remove (\w+)", r"addendum: (\w+)[\w ]* was listed"):
            drugs.pop(generic(removed[1]), None)
    return drugs


def reading(words):
    """A report without the sections that are not the radiologist's reading."""
    parts = re.split(r"(?m)^ *([A-Z][A-Z ]+):", words)
    return flat(
        " ".join(
            [
                parts[0],
                *(
                    body
                    for name, body in zip(parts[1::2], parts[2::2], strict=True)
                    if re.search("FINDINGS|IMPRESSION|ADDENDUM", name)
                ),
            ]
        )
    )


def clause_status(clause):
    if re.search(r"exclude|ruled? out|possibl|question|\b(?:may|might|could)\b|equivocal|versus", clause):
        return "uncertain"
    if re.search(
        r"no (?:\w+ )?(?:change|improvement|increase|worsening|resolution|different)|has not|not significantly|incomplete|partially|(?:not|above) normal",
        clause,
    ):
        return "present"
    return (
        "absent"
        if re.search(
            r"\b(?:no|not|none|neither|without|negative|absent|resolved|resolution|cleared|gone|free of|normal)\b",
            clause,
        )
        else "present"
    )


@cache
def statuses(words):
    words = re.sub(r"(?:pericardial|soft tissue|subcutaneous|chest wall) (?:ef+usion|o?edema)", "", reading(words))
    found, topic = {}, []
    for clause in re.split(
        r"[.;:] |, (?:and|but|although|while|whereas|the) | (?=with no|without|but no|with possible|with questionable|possibly with|and possibly)",
        words,
    ):
        if not re.search(r"^(?:it|none|there is none)\b|\bone is", clause):
            topic = [name for name, pattern in FINDINGS.items() if re.search(pattern, clause)]
        if not re.search(
            r"prior (?:film|study)|signs of .* develop|follow-up|(?:examined|reviewed) for|again reviewed|reassessed|original report",
            clause,
        ):
            found |= {name: clause_status(clause) for name in topic if found.get(name) != "present"}
    return found


def finding(report, name, now):
    return fact(report, lambda words: statuses(words).get(name), now) or "unmentioned"


def gives_tube_distance(path):
    about_tube = False
    for clause in re.split(r"[.;] |, and ", reading(path.read_text())):
        if re.search(r"endotracheal|\bet tube|\bett\b", clause):
            about_tube = True
        elif re.search(r"probe|line|catheter|enteric|nasogastric", clause):
            about_tube = False
        if about_tube and "carina" in clause and re.search(r"\d", clause) and "prior film" not in clause:
            return True
    return False
