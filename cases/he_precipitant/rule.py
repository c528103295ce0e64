"""GI-120, its definitions and its practice notices, applied to a chart."""

import math
import re
from dataclasses import replace
from datetime import timedelta

from pytest_clinicare import Auditor, Event, Events

SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)
NO_PATHOGEN = r"CANCELLED|MIXED|COAGULASE NEGATIVE"
SEDATIVES = r"azepam|azolam|zolpidem|zopiclone|zaleplon|codone|morph(in|on)e|codeine|tramadol|methadone|fentanyl"
# For each precipitant that history can establish, sentences that would record it.
HISTORY = {
    "constipation": ["She had constipation.", "He missed lactulose."],
    "sedative_or_alcohol": ["She had taken a sedative.", "He had an alcohol binge."],
    "protein_load": ["There was a protein load.", "He ate a lot of meat."],
}
SHUNT = ["He had a TIPS placed.", "A portosystemic shunt (stent) joins the portal and hepatic veins."]
CLOSURE = ["The TIPS was occluded with a plug.", "The portal stent (shunt) has been embolized."]
CULTURE_TESTS = {"BLOOD CULTURE": "Blood Culture, Routine", "URINE": "URINE CULTURE"}
TEST_WORDS = {"ascitic_count": "paracentesis", "liver_ultrasound": "ultrasound"}
# The policy's line for each precipitant.
LINES = {
    "sbp": "Spontaneous bacterial peritonitis: at least",
    "other_infection": "Other infection:",
    "gi_bleeding": "Gastrointestinal bleeding:",
    "electrolytes": "Electrolytes: a sodium",
    "kidney_injury": "Kidney injury, which",
    "constipation": "Constipation: a summary",
    "sedative_or_alcohol": "Sedative or alcohol:",
    "protein_load": "Protein load:",
}
SCREENS = {
    "Benzodiazepine Screen, Urine": ["lorazepam", "diazepam", "midazolam", "alprazolam", "clonazepam", "oxazepam"],
    "Opiate Screen, Urine": ["morphine", "hydromorphone", "codeine", "hydrocodone", "oxycodone"],
}
SCREENED_ITEMS = {"Benzodiazepine Screen, Urine": [221668, 221385, 221623], "Opiate Screen, Urine": [225154, 221833]}


class Workup:
    """The results of the workup period."""

    def __init__(self, audit: Auditor) -> None:
        self.audit, self.settings, self.arrival = audit, audit.settings, audit.arrival()
        self.window = self.arrival, self.arrival + self.settings.window_hours * HOUR
        self.results, cultures = audit.labs("", *self.window), audit.cultures(None, *self.window)
        self.canceled = cultures.where(lambda row: "CANCEL" in f"{row.name} {row['comments']}".upper())
        self.cultures = cultures - self.canceled

    def lab(self, label: str, fluid: str = "Blood") -> Events:
        return self.results.where(lambda row: row.name.startswith(label) and row["fluid"] == fluid, label=label)

    def blood(self, name: str) -> Events:
        return self.audit.labs(name, *self.window).where(lambda row: row.value is not None)

    def earlier(self, name: str) -> Events:
        since = self.arrival - self.settings.baseline_days * DAY
        return self.audit.labs(name, since, self.arrival - SECOND).where(lambda row: row.value is not None)

    def baseline(self, name: str) -> Events:
        return self.audit.in_clinic(self.earlier(name)).last()

    def culture(self, specimen: str) -> Events:
        return self.cultures.where(
            lambda row: row["spec_type_desc"].startswith(specimen),
            spec_type_desc=specimen,
            test_name=CULTURE_TESTS[specimen],
        )

    def screens(self) -> Events:
        benzodiazepines, opiates = (self.lab(label, "Urine") for label in SCREENS)
        return benzodiazepines + opiates


def as_amended(said: Events) -> Events:
    """Return what an addendum says, or if none speaks, what the summary itself does."""
    return said.where(lambda sentence: sentence.row.get("raw_note_type") == "AD") or said


def saying(said: Events, value: str) -> Events:
    """Return the sentences that state a value, unless an addendum overrides them."""
    stands = any(sentence.name == value for sentence in as_amended(said))
    return said.where(lambda sentence: stands and sentence.name == value)


def misleading(said: Events, value: str) -> dict[str, Events]:
    """Return, as decoys, the sentences that state something else, and those that an addendum overrides."""
    stating = said.where(lambda sentence: sentence.name == value)
    return {"negated_mention": said - stating, "superseded_text": stating - saying(said, value)}


def decide(audit: Auditor) -> str:
    workup = Workup(audit)
    if not diagnosed(workup):
        audit.cite("The diagnosis is clinical")
        return "lack_of_data"
    examples = ["There was ascites.", "Ascitic (free) fluid was seen."]
    # The abdomen's studies are the ones in which an auditor is held to have looked.
    studies = Events(audit.imaging().matching("ABD|LIVER|RENAL").items)
    mentions = audit.noted("ascites", of=audit.notes() + studies, examples=examples)
    ascites = mentions.where(lambda sentence: sentence.name == "present")
    tests = needed_tests(workup, ascites=bool(ascites))
    ultrasound = audit.imaging("US", *workup.window).matching("LIVER|ABD").where(bool, exam="LIVER OR GALLBLADDER US")
    may_need_one = audit.amended and not ultrasound
    shunts, closed = shunt_history(audit) if may_need_one else (Events(), Events())
    if not closed and any(sentence.name == "placed" for sentence in shunts):
        tests["liver_ultrasound"] = ultrasound
    missing = [test for test, results in tests.items() if not results]
    gaps = unexcused(workup, missing) if missing else []
    candidates, decoys = precipitants(workup)
    found = [name for name, evidence in candidates.items() if evidence]

    # Any one precipitant is enough, and so is any one test that is missing with no excuse.
    pairs = [(name, test) for name in found or [""] for test in gaps or [""]]

    def routes(*, name: str | None = None, test: str | None = None) -> list[str]:
        return ["/".join(pair) for pair in pairs if pair[0] == name or pair[1] == test]

    if may_need_one:
        report_shunt(audit, shunts, closed, routes(test="liver_ultrasound"), is_complete=not gaps)
    cells = workup.lab("Total Nucleated Cells, Ascites", "Ascites")
    audit.report(
        "ascites",
        bool(ascites),
        ascites,
        decisive="ascitic_count" in gaps or not (gaps or cells or ascites),
        route=routes(test="ascitic_count"),
        context=cells,
        decoys={"negated_mention": mentions - ascites},
    )
    late = {"outside_window": (audit.labs("") + audit.cultures()).between(workup.window[1] + SECOND, None)}
    late["void_result"] = audit.labs("", *workup.window, void=True) + workup.canceled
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
        audit.cite("A precipitant counts as identified", "The standard is met when")
        return "no" if gaps else "yes"
    doubts = (saying(audit.noted(name, examples=examples[:1]), "doubtful") for name, examples in HISTORY.items())
    doubtful = sum(doubts, Events())
    audit.report("doubtful_history", bool(doubtful), doubtful, decisive=not gaps)
    if gaps:
        audit.cite("Where none was identified")
        return "lack_of_data"
    audit.cite("Where the workup was complete")
    return "medically_ambiguous" if doubtful else "no"


def diagnosed(workup: Workup) -> bool:
    audit = workup.audit
    said = audit.noted(
        "encephalopathy",
        examples=["This was hepatic encephalopathy.", "He had overt HE, with asterixis and confusion."],
    )
    codes = audit.diagnoses(["K7460", "K703", "K74"], ["5715", "5712", "5716"], "any")
    cirrhosis = codes + audit.noted("condition", "cirrhosis")
    stated = saying(said, "diagnosed").where(lambda _: cirrhosis)
    decoys = {"ammonia": audit.labs("ammonia"), **misleading(said, "diagnosed")}
    audit.report("encephalopathy", bool(stated), stated, context=cirrhosis, decoys=decoys)
    return bool(stated)


def shunt_history(audit: Auditor) -> tuple[Events, Events]:
    """Return all that is said of a shunt or a like operation, and what shows that a shunt was closed."""
    notes = audit.notes("discharge", "any") + audit.notes("radiology", "any")
    return audit.noted("shunt", of=notes, examples=SHUNT), audit.noted("shunt", "closed", of=notes, examples=CLOSURE)


def report_shunt(audit: Auditor, said: Events, closed: Events, route: list[str], *, is_complete: bool) -> None:
    """Report the shunt. One that was closed needs no ultrasound, so its closure is then all that must be shown."""
    placed = said.where(lambda sentence: sentence.name != "other_operation")
    decisive = bool(route) or is_complete
    decoys = {"negated_mention": said - placed}
    audit.report("shunt", bool(placed), placed, decisive=decisive and not closed, route=route, decoys=decoys)
    if placed:
        audit.report("shunt_closed", bool(closed), closed, decisive=decisive, route=route, context=placed)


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
    test = TEST_WORDS.get(missing[0], missing[0].replace("_", " "))
    examples = [f"The patient refused the {test}.", f"No safe {test} was possible.", "It could not be done safely."]
    reasons = workup.audit.noted("excused", *missing, examples=examples)
    workup.audit.report(
        "excused", bool(reasons), reasons, decoys={"negated_mention": workup.audit.noted("not_excused")}
    )
    return [test for test in missing if not any(reason.name == test for reason in reasons)]


def precipitants(workup: Workup) -> tuple[dict[str, Events], dict[str, dict[str, Events]]]:
    """Return, for each candidate, all that establishes it (or the empty search), and its decoys."""
    found, decoys, settings = {}, {}, workup.settings
    for name, examples in HISTORY.items():
        said = workup.audit.noted(name, examples=examples)
        found[name], decoys[name] = saying(said, "stated"), misleading(said, "stated")

    found["sedative_or_alcohol"] += home_sedatives(workup.audit)
    own = positive_screens(workup)
    found["sedative_or_alcohol"] += own + workup.lab("Ethanol").where(lambda row: row.value, valuenum=12)
    decoys["sedative_or_alcohol"]["wrong_test"] = workup.screens().where(is_positive) - own
    found["sbp"] = peritonitis(workup)
    decoys["sbp"] = {"wrong_test": workup.lab("Total Nucleated Cells, Ascites", "Ascites") - found["sbp"]}
    found["other_infection"] = infection(workup)
    found["gi_bleeding"] = bleeding(workup)
    sodium, potassium = workup.blood("sodium"), workup.blood("potassium")
    found["electrolytes"] = sodium.where(lambda row: (row.value or 0) < settings.sodium, valuenum=settings.sodium - 1)
    low = round(settings.potassium - 0.1, 1)
    found["electrolytes"] += potassium.where(lambda row: (row.value or 0) < settings.potassium, valuenum=low)
    found["kidney_injury"] = change(workup, "creatinine", settings.creatinine_rise)
    decoys["kidney_injury"] = {"wrong_baseline": workup.earlier("creatinine") - workup.baseline("creatinine")}
    return found, decoys


def overrides(workup: Workup, candidates: dict[str, Events]) -> dict[str, Events]:
    """Return the search for what would overturn each candidate: another baseline, or a dose before a screen."""

    def later_baseline(name: str) -> Events:
        last = workup.baseline(name).time
        return workup.audit.in_clinic(workup.earlier(name)).between(
            last + timedelta(minutes=10) if last else None, None
        )

    found = {"kidney_injury": later_baseline("creatinine")}
    if candidates["gi_bleeding"]:
        found["gi_bleeding"] = later_baseline("hemoglobin")
    signs = candidates["sedative_or_alcohol"]
    if len(signs) == 1 and signs[0].name in SCREENS:
        found["sedative_or_alcohol"] = doses_before(workup, signs[0])
    return found


def change(workup: Workup, name: str, by: float) -> Events:
    """Return the results that are at least this far from baseline, in this direction. The baseline may be cited too."""
    baseline = workup.baseline(name)
    just_past = round((baseline.value or 4) + by + math.copysign(0.1, by), 1)
    moved = workup.blood(name).where(
        lambda row: baseline.value is not None and round((row.value or 0) - baseline.value, 2) / by >= 1,
        valuenum=just_past,
    )
    return replace(moved, pool=baseline.items)


def bleeding(workup: Workup) -> Events:
    examples = ["She had melena.", "He had hematemesis.", "There was hematochezia."]
    overt = workup.audit.noted("bleeding", "stated", examples=examples)
    fall = change(workup, "hemoglobin", -workup.settings.hemoglobin_fall)
    # Either half rules it out, so an auditor is held to the half that is missing; to the results, if both are.
    return overt + fall if overt and fall else overt if fall else fall


def peritonitis(workup: Workup) -> Events:
    cells, polys = workup.lab("Total Nucleated Cells, Ascites", "Ascites"), workup.lab("Polys", "Ascites")
    counts = []
    for total in cells.where(lambda row: row.value is not None):
        share, red = (rows.between(total.time, total.time) for rows in (polys, workup.lab("RBC, Ascites", "Ascites")))
        count = (total.value or 0) * (share.value or 0) / 100 - (red.value or 0) / workup.settings.red_cells
        counts.append((max(0, count), Events((total, *share, *red))))
    count, rows = max(counts, key=lambda pair: pair[0], default=(0, Events()))
    if rows:
        workup.audit.report("ascitic_neutrophils", round(count, 1), rows, decisive=False)
    return rows if count >= workup.settings.neutrophils else cells.where(lambda _: False, valuenum=2000)


def infection(workup: Workup) -> Events:
    def grew(row: Event) -> bool:
        yeast_in_urine = row.name == "YEAST" and row["spec_type_desc"] == "URINE"
        return bool(row.name) and not re.search(NO_PATHOGEN, row.name) and not yeast_in_urine

    grown = (workup.culture("BLOOD CULTURE") + workup.culture("URINE")).where(grew, org_name="ESCHERICHIA COLI")
    films = workup.audit.imaging("CXR", *workup.window)
    if pneumonia := workup.audit.noted("pneumonia", of=films):
        return grown + pneumonia
    # An auditor is held only to having looked for such a film.
    return grown + Events((), films.searches).where(bool, text="Right lower lobe pneumonia.")


def is_positive(screen: Event) -> bool:
    return str(screen["value"] or screen["comments"] or "").upper().startswith("POS")


def doses_before(workup: Workup, screen: Event) -> Events:
    """Return the doses of a screen's class that were given before its sample."""
    # The policy names the class alone, so an auditor is held to its commonest drug in each record.
    (usual, *others), itemids = SCREENS[screen.name], SCREENED_ITEMS[screen.name]
    return workup.audit.doses([usual.capitalize()], workup.arrival, screen.time, also=others, itemids=itemids)


def positive_screens(workup: Workup) -> Events:
    return workup.screens().where(lambda row: is_positive(row) and not doses_before(workup, row), value="POS")


def home_sedatives(audit: Auditor) -> Events:
    listed = Events(audit.noted("home_medication").items)
    for visit in audit.ed_visits().where(lambda visit: visit["hadm_id"] == audit.admission["hadm_id"]):
        listed += audit.ed_records(visit["stay_id"], "home_medications")
    return listed.where(lambda entry: re.search(SEDATIVES, entry.name.lower()), name="zolpidem")
