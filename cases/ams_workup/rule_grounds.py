"""The grounds for further tests, under NEU-102 and the notices on vitamin B12."""

from dataclasses import dataclass, field
from typing import Literal

from pytest_clinicare import Auditor, Events

from .rule_tests import period

CELSIUS = 223762
MONITORED = "digoxin|lanoxin|lithium"
ED_PARTS: tuple[Literal["triage", "vitals"], ...] = ("triage", "vitals")
EXAMPLES = {
    "liver_disease": ["The patient has cirrhosis, with a nodular, cirrhotic liver."],
    "disproved": ["A liver biopsy disproved the diagnosis of cirrhosis."],
    "gut_surgery": ["Gastric bypass (Roux-en-Y) or gastrectomy.", "Ileal resection of the terminal ileum."],
    "fever": ["The patient was febrile, with a fever of 101.8."],
    "monitored_drug": ["Takes digoxin.", "Takes lithium."],
    "cns_infection": ["There was concern for meningitis.", "Neurology suspected encephalitis."],
    "seizure": ["The patient had a seizure, and was postictal."],
}


@dataclass(frozen=True)
class Ground:
    """What the chart shows of one ground for a further test."""

    present: Events
    """All that shows it, or the empty search."""
    doubted: Events = field(default_factory=Events)
    decoys: dict[str, Events] = field(default_factory=dict)
    context: Events = field(default_factory=Events)
    disproof: Events = field(default_factory=Events)
    """The search for what would overturn it."""

    @property
    def reading(self) -> str:
        return "present" if self.present else "doubtful" if self.doubted else "none"


def grounds(audit: Auditor) -> dict[str, Ground]:
    found = {"liver_disease": cirrhosis(audit), "fever": fever(audit), "monitored_drug": monitored_drug(audit)}
    found |= {name: suspicion(audit, name) for name in ("cns_infection", "seizure")}
    if audit.amended and audit.arrival().date() >= audit.settings.revised_from:
        done, other = (in_any_note(audit, "gut_surgery", value) for value in ("present", "none"))
        found["gut_surgery"] = Ground(done, decoys={"negated_mention": other})
    return found


def notes_so_far(audit: Auditor, kind: Literal["discharge", "radiology"]) -> Events:
    later = {each["hadm_id"] for each in audit.admissions() if each.time > audit.admission.time}
    return audit.notes(kind, "any").where(lambda note: note["hadm_id"] not in later)


def in_any_note(audit: Auditor, fact: str, value: str) -> Events:
    """Return what the summaries so far, and the reports of scans of the abdomen, state."""
    found = audit.noted(fact, value, of=notes_so_far(audit, "discharge"), examples=EXAMPLES[fact])
    abdominal = {study.ref for study in audit.imaging(None, None, audit.admission.end).matching("ABD|LIVER")}
    scans = notes_so_far(audit, "radiology").where(lambda report: report.ref in abdominal)
    return found + audit.noted(fact, value, of=scans, examples=EXAMPLES[fact]) if scans else found


def cirrhosis(audit: Auditor) -> Ground:
    summaries = notes_so_far(audit, "discharge")
    codes = audit.diagnoses(["K7460", "K743", "K744", "K745", "K746", "K703"], ["5715", "5712", "5716"], "any")
    codes = codes.where(lambda code: code.time <= audit.admission.time)
    shown = codes + in_any_note(audit, "liver_disease", "present")
    shown += Events(audit.noted("condition", "cirrhosis", of=summaries).items)
    listed = Events(audit.noted("liver_disease", "listed", of=summaries).items)
    disproved = audit.noted("liver_disease", "disproved", of=summaries, examples=EXAMPLES["disproved"])
    others = in_any_note(audit, "liver_disease", "none")
    if disproved:
        return Ground(shown, decoys={"negated_mention": others + listed}, context=disproved)
    return Ground(shown + listed, decoys={"negated_mention": others}, disproof=disproved if listed else Events())


def own_visits(audit: Auditor) -> Events:
    return audit.ed_visits().where(lambda visit: visit["hadm_id"] == audit.admission["hadm_id"])


def fever(audit: Auditor) -> Ground:
    limit = audit.settings.fever
    readings = audit.flowsheet("temperature", *period(audit))
    high = readings.where(
        lambda row: round((row.value or 0) * 1.8 + 32 if row["itemid"] == CELSIUS else row.value or 0, 2) >= limit,
        valuenum=round(limit + 0.1, 1),
    )
    for visit in own_visits(audit):
        triage, later = (
            audit.ed_records(visit["stay_id"], part).where(
                lambda row: (row["temperature"] or 0) >= limit, temperature=round(limit + 0.1, 1)
            )
            for part in ED_PARTS
        )
        # The summary repeats the vital signs from triage.
        high += triage + later + (Events(audit.noted("vitals", "arrival").items) if triage else Events())
    return Ground(high + audit.noted("fever", "present", examples=EXAMPLES["fever"]))


def monitored_drug(audit: Auditor) -> Ground:
    lines = audit.noted("home_medication", examples=EXAMPLES["monitored_drug"])
    found = lines.where(lambda line: line["drug"].lower().startswith(tuple(MONITORED.split("|"))))
    elsewhere = Events()
    for visit in audit.ed_visits():
        if visit in own_visits(audit):
            listed = audit.ed_records(visit["stay_id"], "home_medications")
            for name in ("digoxin", "lithium"):
                found += listed.matching(MONITORED).where(bool, name=name)
        elif visit == (audit.ed_visits() - own_visits(audit))[-1]:
            elsewhere = audit.ed_records(visit["stay_id"], "home_medications").matching(MONITORED)
    return Ground(found, decoys={"outside_window": elsewhere})


def suspicion(audit: Auditor, name: str) -> Ground:
    """Return a ground that the summary shows. Where an addendum speaks of it, only the addendum counts."""
    said = audit.noted(name, examples=EXAMPLES[name])
    is_corrected = any(sentence["raw_note_type"] == "AD" for sentence in said)
    last_word = said.where(lambda sentence: sentence["raw_note_type"] == "AD" or not is_corrected)
    present = last_word.where(lambda sentence: sentence.name == "present")
    doubted = last_word.where(lambda sentence: sentence.name == "doubtful")
    denied = said.where(lambda sentence: sentence.name == "none")
    return Ground(present, doubted, {"negated_mention": denied}, said - denied, present if doubted else Events())
