"""Reads facts from discharge summaries and findings from chest X-ray reports."""

import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path

from readers import DRUGS, NAN, NOTHING, POUND, either, first, grouped, has, read

NUMBER = r"\d+(?:\.\d+)?"
RELATIVE = r"(?:aunt|uncle|brother|sister|cousin|father|mother|niece|son|daughter|parents|siblings|friend|neighbor|partner|wife|husband|roommate)"
EARLIER = (
    r" (?:at presentation|on admission|on arrival|on the first|when admitted|a year ago|at a clinic|at an outside)"
)
FAILURE = r"(?:(?:heart|cardiac) fa(?:il|li)ure|\b(?:[sd]?chf|adhf|hf(?:[a-z]+ef)?)\b)"
FINDINGS = {
    "edema": r"edema",
    "effusion": r"eff?usion|pleural fluid",
    "cardiomegaly": r"cardiomegaly|cardiac (?:enl|si)|heart(?! border)",
}


def flat(text):
    return " ".join(text.lower().split())


def clauses(text):
    return re.split(r"[.;](?: |$)", text)


def heart_failure(text):
    verdicts = []
    for clause, following in zip(parts := clauses(text), [*parts[1:], ""], strict=False):
        if not re.search(FAILURE, clause):
            continue
        clause = re.sub(
            rf"{RELATIVE} (confirms|reports|says) that|like h\w+ {RELATIVE}|, which h\w+ {RELATIVE} does not|not only",
            "",
            clause,
        )
        if re.search("considered|queried|suspected|question of|concern for|lists", clause):
            rest = re.sub("(?<=it was confirmed).*", "", f"{clause} {following}")
            verdicts.append(
                not re.search("ruled out|excluded|not have|error|incorrect|never", rest)
                and bool(re.search("confirmed|lists", rest))
            )
        elif re.search(rf"as does the patient|(?<!care )for h(is|er) [a-z -]*{FAILURE}|{FAILURE}: yes", clause):
            verdicts.append(True)
        elif re.search(rf"\b{RELATIVE}\b|family|at risk|asked about|tested for|prevent|{FAILURE}: no", clause):
            continue
        else:
            part = first(
                p
                for p in re.split(r",? (?:but|although) |(?<=excluded), and |(?<=ruled out), and ", clause)
                if re.search(FAILURE, p)
            )
            before, after = re.split(FAILURE, part, maxsplit=1)
            verdicts.append(
                not re.search(r"\b(no|not|never|denies|negative|neither)\b", before)
                and not re.search("ruled out|excluded|is not present", after)
            )
    return int(any(verdicts)) if re.search(FAILURE, text) else NAN


def lvef(text):
    value = rf"(?:between )?(?:\d+ ?%? ?(?:-|to) ?|(?<=between )\d+ and )?{NUMBER} ?(?:%|percent)|\b0\.\d+\b(?! ?(?:mg|ppd|pack))"
    current, recent, old = [], [], []
    for clause in clauses(text):
        if "future" in clause or not re.search(
            r"\b(lv)?ef\b|ejection|(latest|recent|newest) (echo|study|tte|gives)", clause
        ):
            continue
        clause = re.sub(
            rf"((right ventricular|rv) (ejection fraction|ef)|rvef|emptying fraction|spo2 of|, not) ({value})|\(normal.*?\)",
            "",
            clause,
        )
        clause = re.sub(r"(from (?:about |approximately |~)?[\d.]+ ?(?:%|percent)) to", r"\1 until", clause)
        for i, match in enumerate(re.finditer(value, clause)):
            numbers = [float(n) for n in re.findall(NUMBER, match[0])]
            number = sum(numbers) / len(numbers)
            is_old = re.search(
                r"(previously|\(was|from|versus|compared with|^prior.*|(remote|earlier|older) \w+ (gave|showed).*) $",
                clause[: match.start()],
            ) or re.match(
                r" (in the past|previously|\w+ years ago|last year|on (an|the) (earlier|older|previous|prior))",
                clause[match.end() :],
            )
            if "respectively" in clause:
                is_old = i == ("current and prior" in clause)
            (current if not is_old else recent if "last year" in clause else old).append(
                round(number * 100, 6) if number < 1 else number
            )
    return either(*current, *recent, *old)


def nyha(text):
    grades = {
        word: i % 4 + 1
        for i, word in enumerate(["i", "ii", "iii", "iv", "1", "2", "3", "4", "one", "two", "three", "four"])
    }
    spans = "|".join(
        f"{a}(?: ?[-/] ?| to | or ){b}" for a, b in (("i", "ii"), ("ii", "iii"), ("iii", "iv"), "12", "23", "34")
    )
    value = rf"\b(?:{spans}|{'|'.join(grades)})\b(?!\+| pillow|\.\d)"
    old = NAN
    for clause in clauses(text):
        if (
            re.search("no different|unchanged|not changed", clause)
            and re.search("discha|d/c|hospital", clause)
            and has(old)
            and not re.search(value, clause)
        ):
            return old
        if not re.search("nyha|nhya|class|(eased|improved) to", clause) or re.search(
            "after (discharge|rehab)|^(a year ago|at a clinic|at an outside)", clause
        ):
            continue
        clause = re.sub(rf"(killip|angina) class {value}|\(.*?\)", "", clause)
        for i, match in enumerate(re.finditer(value, clause)):
            grade = grades[re.findall(r"\w+", match[0])[-1]]
            is_old = re.match(EARLIER, clause[match.end() :]) or (
                i == 0 and re.search("from|no longer|presented with|admission and discharge", clause[: match.start()])
            )
            if not is_old or "no different" in clause:
                return grade
            old = grade
    return NAN


def weight(text):
    for clause in clauses(text):
        for i, match in enumerate(re.finditer(rf"({NUMBER}) ?(kg|kilo\w+|lbs?|pounds)\b", clause)):
            before, after = clause[: match.start()], clause[match.end() :]
            if "respectively" in clause or "->" in clause:
                is_other = i == ("discharge and admission" in clause)
            else:
                is_other = re.search(
                    r"((dry|goal|target|(?<!on )admission|admit) [a-z :=]*|from |lost |more than |lifting over )$",
                    before,
                ) and not re.search(r"discharged at h[a-z ]*$|and discharge [a-z ]*$", before)
                is_other = is_other or re.match(f"{EARLIER}| below| less", after)
            if not is_other:
                return float(match[1]) * (1 if match[2].startswith("k") else POUND)
    return NAN


def pack_years(text):
    """Returns 0 for a patient who never smoked, and None if the text does not speak of smoking."""
    text = re.sub(rf"{RELATIVE} (confirms|reports|says) that|if you smoke", "", text)
    own = [re.sub(rf"\b{RELATIVE}\b.*", "", c) for c in clauses(text)]
    text = ". ".join(c for c in own if re.search("smok|tobacco|cig|pack|pk|ppd", c))
    if match := re.search(rf"({NUMBER})[ -](?:pack|pk)[ -]y", text):
        return float(match[1])
    words = {"a pack and a half": 1.5, "half a pack": 0.5, "one pack": 1, "two packs": 2}
    if match := re.search(rf"(?:({NUMBER}) (ppd|pack|cig)|({'|'.join(words)}))[^.]*?(?:for|x) (\d+) y", text):
        return (words.get(match[3]) or float(match[1]) / (20 if match[2] == "cig" else 1)) * int(match[4])
    never = r"never (a )?smoke(?!d since)|lifelong non|neither a current|denies (ever|current or prior)|: (never|none, ever)|at any time|no (current or former|past or present|history of smoking)|never used tobacco"
    return 0 if re.search(never, text) else NAN if text else None


def drug_named(text):
    return first(drug for drug, names in DRUGS.items() if re.search(names, text))


def daily_dose(item):
    item = re.sub(rf"from {NUMBER} mg to|\(.*?\)| rx \*.*| hold for a day.*", "", item)
    amounts = [float(n) for n in re.findall(rf"({NUMBER}) ?mg", item)]
    count = re.search(r"(?:take|sig:) (\S+)", item)
    tablets = (
        float({"one": 1, "two": 2, "half": 0.5, "one-half": 0.5, "1/2": 0.5}.get(count[1], count[1])) if count else 1
    )
    if hours := re.search(r"(?:q|every )(\d+) ?h", item):
        times = 24 / int(hours[1])
    else:
        times = (
            3
            if re.search(r"\bt\.?i\.?d|(three|3) times", item)
            else 2
            if re.search(r"\bb\.?i\.?d|twice|2 times|morning and evening", item)
            else 1
        )
    return sum(amounts) * tablets * times


class Summary:
    """A discharge summary with its addenda."""

    def __init__(self, note, addenda):
        self.note_id, self.filed, self.raw = note.note_id, note.storetime, note.text
        self.addenda = [flat(a.text.partition("Addendum:")[2]) for a in addenda]
        self.fibrillation = "- Atrial fibrillation" in note.text

    @cached_property
    def versions(self):
        """The addenda from the latest back, and then the narrative of the summary."""
        text = re.sub(
            r"(?s)Medications on Admission:.*?Discharge Disposition:|Pertinent Results:\n(___ BLOOD[^\n]*\n)*",
            "",
            self.raw,
        )
        text = re.sub(r"(?m)^[-#] (?!\d)|^[A-Z][A-Za-z ]+:\n(?<!Discharge status:\n)(?=[A-Z_-])|\n\n", ". ", text)
        return [*reversed(self.addenda), flat(text)]

    heart_failure = cached_property(lambda self: either(*map(heart_failure, self.versions), 0))
    lvef = cached_property(lambda self: either(*map(lvef, self.versions)))
    nyha = cached_property(lambda self: either(*map(nyha, self.versions)))
    weight = cached_property(lambda self: either(*map(weight, self.versions)))
    pack_years = cached_property(lambda self: next((v for v in map(pack_years, self.versions) if v is not None), NAN))

    @cached_property
    def drugs(self):
        listed = re.search(
            r"(?s)\nDischarge Medications:(.*?)\n(Discontinued:|STOP taking:|Discharge Disposition:)", self.raw
        )[1]
        drugs = defaultdict(float)
        for item in map(flat, re.split(r"\n\d+\. ", listed)):
            if (drug := drug_named(item)) and not re.search(
                "^held|hold until|on hold, do not|paused until|do not resume", item
            ):
                drugs[drug] += daily_dose(item)
        for addendum in self.addenda:
            if drug := drug_named(addendum):
                drugs[drug] = 0 if re.search("remove|in error", addendum) else daily_dose(addendum)
        return {drug: mg for drug, mg in drugs.items() if mg}


@cache
def discharge_notes():
    notes = defaultdict(list)
    for note in read("mimic-iv-note/note/discharge.csv.gz", ["storetime"]).sort_values("storetime").itertuples():
        notes[note.hadm_id].append(note)
    return notes


@cache
def summary(hadm_id, time=None):
    """The admission's summary as it could be read at the time, or as finally amended."""
    notes = [n for n in discharge_notes().get(hadm_id, []) if time is None or n.storetime <= time]
    note = first(n for n in notes if n.note_type == "DS")
    return Summary(note, [n for n in notes if n.note_type == "AD"]) if note else NOTHING


def status_of(clause):
    if re.search(r"exclude|rule|possib|question|\b(may|might|could)\b|versus|equivocal", clause):
        return "uncertain"
    if re.search(
        r"not (fully )?(resolved|cleared)|has not$|incomplete|partially|no resolution|change|no different|no (improvement|increase|worsening)|not normal|above normal",
        clause,
    ):
        return "present"
    return (
        "absent"
        if re.search(
            r"\b(no|not|nor|neither|without|absent|negative|free of|resolved|resolution|cleared|gone|normal)\b", clause
        )
        else "present"
    )


def statuses(text):
    found, topic = defaultdict(set), []
    for sentence in clauses(text):
        parts = re.split(
            r", (?:and|but|although|while|whereas) | but |(?<=resolved), (?!nor)| (?=with no |without |with possible|with questionable|possibly with|and possibly)",
            sentence,
        )
        for part in parts:
            names = [name for name, pattern in FINDINGS.items() if re.search(pattern, part)]
            if re.search(r"(chest wall|soft tissue|subcutaneous) o?edema|pericardial|follow-up|develop later", part):
                names = []
            if re.search(
                r"reassessed|reviewed|examined for|prior (film|study)|report (below )?(describes|states)", part
            ):
                topic = names
                continue
            for name in topic if re.search(r"^it |\bone is\b", part) else names:
                found[name].add(status_of(part))
            topic = names if part != parts[-1] else []
    return {name: first(s for s in ("present", "uncertain", "absent") if s in values) for name, values in found.items()}


def findings(report):
    addenda, body = report.split("FINAL REPORT") if "FINAL REPORT" in report else ("", report)
    body = re.split("FINDINGS:|IMPRESSION:", body, maxsplit=1)[-1]
    return dict.fromkeys(FINDINGS, "unmentioned") | statuses(flat(body)) | statuses(flat(addenda))


@cache
def xray_findings(study):
    path = Path(f"{study.folder}.txt")
    return findings(path.read_text() if path.exists() else "")


@cache
def chest_reports():
    names = (
        read("mimic-iv-note/note/radiology_detail.csv.gz")
        .query("field_name == 'exam_name'")
        .sort_values("field_ordinal")
        .drop_duplicates("note_id")
    )
    chest = names.note_id[
        names.field_value.str.contains("CHEST") & ~names.field_value.str.contains(r"\b(?:CTA?|MR[AI]?|PET|US|U\.S)\b")
    ]
    notes = read("mimic-iv-note/note/radiology.csv.gz", ["storetime"]).rename(columns={"storetime": "time"})
    return grouped(notes[(notes.note_type == "RR") & notes.note_id.isin(chest)], "time", "note_id")
