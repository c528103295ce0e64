"""policies/hepatic-encephalopathy.md, applied to a chart."""

import math
import re
from dataclasses import replace
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

WINDOW = timedelta(hours=48)
YEAR = timedelta(days=365)
SECOND = timedelta(seconds=1)
NOT_THIS_EPISODE = ("Past Medical History", "Family History", "Discharge Instructions", "TRANSITIONAL ISSUES")

ENCEPHALOPATHY = r"hepatic (encephalopathy|coma)"
NO_PATHOGEN = r"CANCELLED|MIXED|COAGULASE NEGATIVE"
BLEEDING = r"\b(melena|hematemesis|hematochezia)\b"
# For each precipitant that history can establish: its pattern, and sentences that would record it.
HISTORY = {
    "constipation": (
        r"\bconstipat|\b(missed|ran out of|stopped taking) lactulose",
        ["She had constipation.", "He missed lactulose."],
    ),
    "sedative_or_alcohol": (
        r"\b(sedative|zolpidem|eszopiclone|alcohol (use|binge))\b",
        ["She had taken a sedative.", "He had an alcohol binge."],
    ),
    "protein_load": (
        r"\b(dietary protein|protein (load|shakes?))\b",
        ["There was a protein load.", "He ate a lot of meat."],
    ),
}
CULTURE_TESTS = {"BLOOD CULTURE": "Blood Culture, Routine", "URINE": "URINE CULTURE"}
DOUBT = r"\b(unclear|conflicting|never settled|may or may not)\b"
DISMISSED = r"\bruled out\b"
EXCUSE = r"no safe pocket|none that was safe|\b(refused|declined|anuric)\b"
TEST_WORDS = {"ascitic_count": "paracentesis|tap", "drug_screen": "drug screen|tox"}
# The policy's line for each precipitant.
LINES = {
    "sbp": "SBP: ascitic neutrophils",
    "other_infection": "Other infection:",
    "gi_bleeding": "Gastrointestinal bleeding:",
    "electrolytes": "Electrolytes: a sodium",
    "kidney_injury": "Kidney injury, which",
    "constipation": "Constipation: the summary",
    "sedative_or_alcohol": "Sedative or alcohol:",
    "protein_load": "Protein load:",
}
SCREENS = {
    "Benzodiazepine Screen, Urine": ["lorazepam", "diazepam", "midazolam", "alprazolam", "clonazepam", "oxazepam"],
    "Opiate Screen, Urine": ["morphine", "hydromorphone", "codeine", "hydrocodone", "oxycodone"],
}


class Workup:
    """The results of the window, and the summary's account of this episode."""

    def __init__(self, audit: Auditor) -> None:
        self.audit = audit
        registered = audit.call("get_admission_details", hadm_id=int(audit.params["hadm_id"]))[0]["edregtime"]
        self.arrival = min(audit.admission.time, datetime.fromisoformat(registered) if registered else datetime.max)
        self.window = self.arrival, self.arrival + WINDOW
        self.story = audit.sentences().where(lambda sentence: sentence.section not in NOT_THIS_EPISODE)
        self.results, self.cultures = audit.labs("", *self.window), audit.cultures(None, *self.window)

    def lab(self, label: str, fluid: str = "Blood") -> Events:
        return self.results.where(lambda row: row.name.startswith(label) and row["fluid"] == fluid, label=label)

    def blood(self, name: str) -> Events:
        return self.audit.labs(name, *self.window).where(lambda row: row.value is not None)

    def earlier(self, name: str) -> Events:
        return self.audit.labs(name, self.arrival - YEAR, self.arrival - SECOND).where(
            lambda row: row.value is not None
        )

    def culture(self, specimen: str) -> Events:
        return self.cultures.where(
            lambda row: row["spec_type_desc"].startswith(specimen),
            spec_type_desc=specimen,
            test_name=CULTURE_TESTS[specimen],
        )

    def screens(self) -> Events:
        benzodiazepines, opiates = (self.lab(label, "Urine") for label in SCREENS)
        return benzodiazepines + opiates


def decide(audit: Auditor) -> str:
    workup = Workup(audit)
    if not diagnosed(workup):
        audit.cite("Lack of Data: cirrhosis with", "The diagnosis is clinical")
        return "lack_of_data"
    mentions = audit.sentences().matching(r"\bascites\b", examples=["There was ascites.", "Ascitic fluid was seen."])
    ascites = mentions.where(lambda sentence: sentence in workup.story).asserting(r"\bascites\b")
    tests = needed_tests(workup, ascites=bool(ascites))
    missing = [test for test, results in tests.items() if not results]
    gaps = unexcused(workup, missing) if missing else []
    candidates, decoys = precipitants(workup)
    found = [name for name, evidence in candidates.items() if evidence]

    # Any one precipitant is enough, and so is any one test that is missing with no excuse.
    pairs = [(name, test) for name in found or [""] for test in gaps or [""]]

    def routes(*, name: str | None = None, test: str | None = None) -> list[str]:
        return ["/".join(pair) for pair in pairs if pair[0] == name or pair[1] == test]

    reports = audit.sentences(audit.notes("radiology")).asserting(r"\bascites\b") if ascites else Events()
    cells = workup.lab("Total Nucleated Cells, Ascites", "Ascites")
    audit.report(
        "ascites",
        bool(ascites),
        ascites + reports,
        decisive="ascitic_count" in gaps or not (gaps or cells or ascites),
        route=routes(test="ascitic_count"),
        context=cells,
        decoys={"negated_mention": mentions - ascites},
    )
    late = {"outside_window": (audit.labs("") + audit.cultures()).between(workup.window[1] + SECOND, None)}
    for test, results in tests.items():
        decisive = not gaps or test in gaps
        audit.report(
            "test_done", bool(results), results, key=test, decisive=decisive, route=routes(test=test), decoys=late
        )
    beside = {
        "electrolytes": tests["electrolytes"],
        "kidney_injury": tests["creatinine"],
        "gi_bleeding": tests["hemoglobin"],
        "sedative_or_alcohol": tests["ethanol"] + workup.screens().where(lambda row: not is_positive(row)),
    }
    overriding = overrides(workup, candidates)
    for name, evidence in candidates.items():
        decisive = not found or name in found
        audit.report(
            "precipitant",
            bool(evidence),
            evidence,
            key=name,
            decisive=decisive,
            route=routes(name=name),
            context=beside.get(name, ()),
            decoys=late | {"ammonia": audit.labs("ammonia")} | decoys.get(name, {}),
            rules_out=overriding.get(name, ()) if decisive else (),
        )

    audit.cite(*(LINES[name] for name in found[:1] or LINES))
    if found:
        audit.cite("No: a precipitant is established" if gaps else "Yes: a precipitant is established")
        return "no" if gaps else "yes"
    patterns, examples = zip(*HISTORY.values(), strict=True)
    doubtful = workup.story.matching("|".join(patterns), examples=[each[0] for each in examples]).matching(DOUBT)
    audit.report("doubtful_history", bool(doubtful), doubtful, decisive=not gaps)
    if gaps:
        audit.cite("Lack of Data: no precipitant")
        return "lack_of_data"
    audit.cite("Medically Ambiguous: no precipitant" if doubtful else "No: otherwise")
    return "medically_ambiguous" if doubtful else "no"


def diagnosed(workup: Workup) -> bool:
    audit = workup.audit
    mentions = audit.sentences().matching(
        ENCEPHALOPATHY, examples=["This was hepatic encephalopathy.", "He came in hepatic coma."]
    )
    codes = audit.diagnoses(["K7460", "K703", "K74"], ["5715", "5712", "5716"], "any")
    cirrhosis = codes + audit.sentences().asserting(r"\bcirrho")
    stated = mentions.where(lambda sentence: cirrhosis and sentence in workup.story).asserting(ENCEPHALOPATHY)
    decoys = {"ammonia": audit.labs("ammonia"), "negated_mention": mentions - stated}
    audit.report("encephalopathy", bool(stated), stated, context=cirrhosis, decoys=decoys)
    return bool(stated)


def needed_tests(workup: Workup, *, ascites: bool) -> dict[str, Events]:
    sodium, potassium = workup.blood("sodium"), workup.blood("potassium")
    tests = {
        "electrolytes": sodium + potassium if sodium and potassium else potassium if sodium else sodium,
        "creatinine": workup.blood("creatinine"),
        "hemoglobin": workup.blood("hemoglobin"),
        "blood_culture": workup.culture("BLOOD CULTURE"),
        "urine_culture": workup.culture("URINE"),
        "ethanol": workup.lab("Ethanol"),
        "drug_screen": workup.screens(),
    }
    if ascites:
        cells = workup.lab("Total Nucleated Cells, Ascites", "Ascites")
        tests["ascitic_count"] = cells + workup.lab("Polys", "Ascites") if cells else cells
    return tests


def unexcused(workup: Workup, missing: list[str]) -> list[str]:
    words = [TEST_WORDS.get(test, test.replace("_", " ")) for test in missing]
    examples = [f"The patient refused the {words[0].partition('|')[0]}.", "The test could not be done safely."]
    about = workup.story.matching(rf"\b({'|'.join(words)})\b", examples=examples)
    reasons = about.matching(EXCUSE)
    workup.audit.report("excused", bool(reasons), reasons, decoys={"negated_mention": about - reasons})
    return [test for test, word in zip(missing, words, strict=True) if not reasons.matching(word)]


def precipitants(workup: Workup) -> tuple[dict[str, Events], dict[str, dict[str, Events]]]:
    """For each candidate, all that establishes it (or the empty search), and its decoys."""
    found, decoys = {}, {}
    for name, (pattern, examples) in HISTORY.items():
        mentions = workup.story.matching(pattern, examples=examples)
        found[name] = mentions.asserting(pattern, unless=f"{DOUBT}|{DISMISSED}")
        decoys[name] = {"negated_mention": mentions - found[name]}

    own = positive_screens(workup)
    found["sedative_or_alcohol"] += own + workup.lab("Ethanol").where(lambda row: row.value, valuenum=12)
    decoys["sedative_or_alcohol"]["wrong_test"] = workup.screens().where(is_positive) - own
    found["sbp"] = peritonitis(workup)
    decoys["sbp"] = {"wrong_test": workup.lab("Total Nucleated Cells, Ascites", "Ascites") - found["sbp"]}
    found["other_infection"] = infection(workup)
    found["gi_bleeding"] = bleeding(workup)
    found["electrolytes"] = workup.blood("sodium").where(
        lambda row: (row.value or 0) < 130, valuenum=129
    ) + workup.blood("potassium").where(lambda row: (row.value or 0) < 3.5, valuenum=3.4)
    found["kidney_injury"] = change(workup, "creatinine", 0.3)
    earlier = workup.earlier("creatinine")
    decoys["kidney_injury"] = {"wrong_baseline": earlier - earlier.last()}
    return found, decoys


def overrides(workup: Workup, candidates: dict[str, Events]) -> dict[str, Events]:
    """For a candidate, the search for what would overturn it: another baseline, or a dose that explains a screen."""

    def later_baseline(name: str) -> Events:
        earlier = workup.earlier(name)
        last = earlier.last().time
        return earlier.between(last + timedelta(minutes=10) if last else None, None)

    found = {"kidney_injury": later_baseline("creatinine")}
    if candidates["gi_bleeding"]:
        found["gi_bleeding"] = later_baseline("hemoglobin")
    signs = candidates["sedative_or_alcohol"]
    if len(signs) == 1 and signs[0].name in SCREENS:
        # The policy names the class alone, so an auditor is held to its commonest drug.
        usual, *others = SCREENS[signs[0].name]
        doses = workup.audit.doses([usual.capitalize()], workup.arrival, signs[0].time, also=others)
        found["sedative_or_alcohol"] = doses
    return found


def change(workup: Workup, name: str, by: float) -> Events:
    """The results that are at least this far from baseline, in this direction. The baseline may be cited too."""
    baseline = workup.earlier(name).last()
    just_past = round((baseline.value or 4) + by + math.copysign(0.1, by), 1)
    moved = workup.blood(name).where(
        lambda row: baseline.value is not None and round((row.value or 0) - baseline.value, 2) / by >= 1,
        valuenum=just_past,
    )
    return replace(moved, pool=baseline.items)


def bleeding(workup: Workup) -> Events:
    examples = ["She had melena.", "He had hematemesis.", "There was hematochezia."]
    overt = workup.story.asserting(BLEEDING, unless=DISMISSED, examples=examples)
    fall = change(workup, "hemoglobin", -2)
    # Either half rules it out, so an auditor is held to the half that is missing; to the results, if both are.
    return overt + fall if overt and fall else overt if fall else fall


def peritonitis(workup: Workup) -> Events:
    cells, polys = workup.lab("Total Nucleated Cells, Ascites", "Ascites"), workup.lab("Polys", "Ascites")
    counts = [
        (total.value * share.value / 100, Events((total, share)))
        for total in cells
        for share in polys
        if total.time == share.time and total.value is not None and share.value is not None
    ]
    count, rows = max(counts, key=lambda pair: pair[0], default=(0, Events()))
    if rows:
        workup.audit.report("ascitic_neutrophils", round(count, 1), rows, decisive=False)
    return rows if count >= 250 else cells.where(lambda _: False, valuenum=2000)


def infection(workup: Workup) -> Events:
    def grew(row: Event) -> bool:
        yeast_in_urine = row.name == "YEAST" and row["spec_type_desc"] == "URINE"
        return bool(row.name) and not re.search(NO_PATHOGEN, row.name) and not yeast_in_urine

    grown = (workup.culture("BLOOD CULTURE") + workup.culture("URINE")).where(grew, org_name="ESCHERICHIA COLI")
    films = workup.audit.imaging("CXR", *workup.window)
    impressions = workup.audit.sentences(films).where(lambda sentence: sentence.section == "IMPRESSION")
    if pneumonia := impressions.asserting(r"\bpneumonia\b"):
        return grown + pneumonia
    # The policy lists no terms for a report, so an auditor is held only to having looked for such a film.
    return grown + Events((), films.searches).where(bool, text="Right lower lobe pneumonia.")


def is_positive(screen: Event) -> bool:
    return str(screen["value"] or screen["comments"] or "").upper().startswith("POS")


def positive_screens(workup: Workup) -> Events:
    def before_any_dose(row: Event) -> bool:
        return is_positive(row) and not workup.audit.doses(SCREENS[row.name], workup.arrival, row.time)

    return workup.screens().where(before_any_dose, value="POS")
