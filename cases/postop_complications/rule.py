"""policies/postoperative-complications.md, applied to a chart."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Events

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
BEFORE = r"\b(on admission|at presentation|at operation|on arrival|preoperative(ly)?|before (the operation|surgery))\b"
NOT_AN_EVENT = r"prophyla|\bconcern (was|had been) for|\blook for\b|\bwas considered\b|\bsuperficial (vein|varix)"
DOUBT = r"\b(disagreed|could not (say|tell|agree)|unresolved|never settled)\b"
RHYTHM_DRUGS = ["Metoprolol", "Diltiazem", "Amiodarone"]


@dataclass(frozen=True)
class Course:
    audit: Auditor
    began: datetime
    ended: datetime
    summary: Events
    story: Events
    """The summary's account of the stay, without what it places before the operation."""
    reports: Events
    """Sentences of the reports in the window."""


def transfused(course: Course) -> Events:
    stated = course.story.asserting(r"\btransfused\b|\breceived \w+ units? of (p?RBC|red cells|blood)")
    return stated or course.audit.inputs([225168], course.began, course.ended)


def rhythm_treated(course: Course) -> Events:
    others, routes = ["Esmolol", "Digoxin", "Adenosine"], ["IV", "IV DRIP", "IV BOLUS"]
    doses = course.audit.doses(
        RHYTHM_DRUGS, course.began, course.ended, also=others, itemids=[221347, 225974, 221468], routes=routes
    )
    return doses or course.story.asserting(r"\bcardiover(ted|sion)\b") or doses


def drained(course: Course) -> Events:
    """A leak counts by itself; an abscess or peritonitis only with an intervention."""
    intervention = r"placed a drain|drain was placed|was drained|(returned|taken back) to the (OR|operating room)"
    return (course.story + course.reports).asserting(r"\banastomotic leak\b") + course.story.asserting(intervention)


@dataclass(frozen=True)
class Kind:
    """One class of complication, other than kidney injury."""

    topic: str
    """Any mention of it."""
    bar: str
    """A mention that reaches the policy's bar, if `treatment` is also shown."""
    examples: tuple[str, ...]
    icd10: tuple[str, ...]
    icd9: tuple[str, ...]
    """Like `icd10`, a whole code and then the policy's prefixes."""
    imaged: bool = False
    treatment: Callable[[Course], Events] | None = None


KINDS = {
    "ileus": Kind(
        r"\b(ileus|nasogastric|NG tube)\b",
        r"\b(nasogastric|NG) tube was (placed|inserted|reinserted)|\bileus (persisted|recurred) \w+ POD ?([4-9]|\d\d)"
        r"|\b(TPN|parenteral nutrition) was started",
        ("The ileus persisted through POD 5.", "A nasogastric tube was placed on POD 3."),
        ("K567", "K560"),
        ("5601",),
    ),
    "site_infection": Kind(
        r"\b(incision|wound|stitch abscess|seroma)\b",
        r"\b(releasing pus|pus was expressed|(wound|surgical site) infection)\b|\bdrain\w* (thick, )?purulent",
        ("The incision drained purulent fluid.", "The surgeon diagnosed a wound infection."),
        ("T8141XA", "T814"),
        ("99859", "9985"),
    ),
    "thromboembolism": Kind(
        r"\b(DVT|thrombosis|thrombus|embol(ism|us|i))\b",
        r"\b(DVT|deep ve(in|nous) thrombosis|pulmonary embol(ism|us|i))\b|\bthrombus .*\b(femoral|popliteal) vein",
        ("New DVT of the left leg.", "Acute pulmonary embolism."),
        ("I2699", "I26", "I824"),
        ("41519", "4151", "4534"),
        imaged=True,
    ),
    "leak": Kind(
        r"\b(leak|peritonitis|(?<!stitch )abscess|collection)\b",
        r"\b(anastomotic leak|peritonitis|(?<!stitch )abscess)\b",
        ("There is an anastomotic leak.", "A new pelvic abscess was drained.", "New peritonitis needed a washout."),
        ("K650", "K65", "K9189"),
        ("56721", "5672", "99749"),
        imaged=True,
        treatment=drained,
    ),
    "bleeding": Kind(
        r"\b(bleed(ing)?|hemorrhage|hematoma)\b",
        r"\b(bleed(ing)?|hemorrhage|hematoma)\b",
        ("Bleeding on POD 1 needed two units of red cells.", "He was transfused for a hematoma."),
        ("K91840", "K9184"),
        ("99811",),
        treatment=transfused,
    ),
    "respiratory": Kind(
        r"\b(pneumonia|respiratory failure|(re)?intubat\w+|BiPAP|atelectasis)\b",
        r"\b(pneumonia|reintubat\w+|intubated again|BiPAP)\b",
        (
            "A new pneumonia was treated with cefepime.",
            "He tired and was reintubated.",
            "New respiratory failure needed BiPAP.",
        ),
        ("J189", "J18", "J13", "J14", "J15", "J16", "J17", "J9582"),
        ("486", "481", "482", "483", "484", "485", "5185"),
    ),
    "arrhythmia": Kind(
        r"\b(fibrillation|flutter|AF|AFib|SVT|arrhythmia)\b",
        r"\b(new|first episode of)( \w+){0,2} (fibrillation|flutter|AF|AFib|SVT|arrhythmia)\b",
        ("New atrial fibrillation needed IV diltiazem.", "New atrial flutter was cardioverted."),
        ("I480", "I48", "I47"),
        ("42731", "4273", "4270"),
        treatment=rhythm_treated,
    ),
}


@dataclass(frozen=True)
class Screen:
    status: str
    evidence: Events
    context: Events
    decoys: dict[str, Events] = field(default_factory=dict)
    rules_out: Events = field(default_factory=Events)
    """The search for what would have given it another status."""


def decide(audit: Auditor) -> str:
    began = datetime.fromisoformat(audit.params["procedure_time"])
    ended = min(audit.admission.end, began + 30 * DAY)
    summary = audit.sentences()
    told = summary.where(lambda sentence: sentence.section in ("Brief Hospital Course", "Discharge Diagnosis"))
    reports = audit.sentences(audit.imaging(None, began, ended))
    read = reports.where(lambda sentence: sentence.section != "INDICATION")
    course = Course(audit, began, ended, summary, told.matching("", unless=BEFORE), read)

    screens = {name: screen(course, name, kind) for name, kind in KINDS.items()}
    statuses = [found.status for found in screens.values()]
    kidneys = kidney_injury(audit, began, ended, settled="present" in statuses)
    if not operated(audit, began, summary):
        audit.cite("Lack of Data: neither the billed")
        return "lack_of_data"
    if "present" in (*statuses, kidneys):
        verdict = "yes"
        audit.cite("A complication must be new", "Yes: at least one class")
    elif not summary or "unverified" in (*statuses, kidneys):
        verdict = "lack_of_data"
        audit.cite("Lack of Data: there is no discharge summary")
        audit.cite(*(["A class is unverified if", "Codes to check"] if "unverified" in statuses else []))
    elif "disputed" in statuses:
        verdict = "medically_ambiguous"
        audit.cite("A class is disputed if", "Medically Ambiguous: a class")
    else:
        verdict = "no"
        audit.cite("Every one of the eight classes", "No: otherwise")

    # A leak or abscess is also an infection of the operated space, and either entry for that class is defensible.
    if screens["leak"].status == "present":
        del screens["site_infection"]
    # Any one class that is present settles the case. Every other verdict needs each class to be ruled out.
    for name, found in screens.items():
        audit.report(
            name,
            found.status,
            found.evidence,
            decisive=found.status == "present" or verdict != "yes",
            route=name if verdict == "yes" else (),
            context=found.context,
            decoys=found.decoys,
            # A code would only leave one more class unverified, so it matters where none is yet.
            rules_out=found.rules_out
            if verdict != "yes" and (found.status, verdict) != ("none", "lack_of_data")
            else (),
        )
    return verdict


def operated(audit: Auditor, began: datetime, summary: Events) -> bool:
    billed = audit.billed_procedures()
    listed = summary.where(lambda sentence: sentence.section == "Major Surgical or Invasive Procedure")
    return any(done.time.date() == began.date() for done in billed) if billed else bool(listed.matching("ectomy|otomy"))


def screen(course: Course, name: str, kind: Kind) -> Screen:
    sources = course.story + course.reports if kind.imaged else course.story
    mentions = sources.matching(f"{kind.topic}|{kind.bar}", unless=NOT_AN_EVENT, examples=kind.examples)
    doubted = mentions.matching(DOUBT)
    described = (mentions - doubted).asserting(kind.bar)
    treated = kind.treatment(course) if kind.treatment and described else None
    everywhere = course.summary.matching(kind.topic)
    # Mentions that are negated, feared, past or about a relative are left out, so that they stay decoys.
    current = everywhere.where(lambda sentence: sentence.section != "Past Medical History")
    related = current.asserting(kind.topic, unless=NOT_AN_EVENT) + course.reports.matching(kind.topic)
    if described and (treated is None or treated):
        copies = [line for line in everywhere if any(str(own.text) in str(line.text) for own in described)]
        evidence = described + mentions.asserting(kind.topic) + Events((*copies, *(treated or ())))
        return Screen("present", evidence, related)
    if doubted:
        return Screen("disputed", doubted, related, rules_out=described)
    if name == "arrhythmia" and described and not course.audit.emar():
        return Screen("unverified", described, related)

    earlier = everywhere.matching(BEFORE)
    history = everywhere.where(lambda sentence: sentence.section == "Past Medical History")
    billed = course.audit.diagnoses(kind.icd10, kind.icd9)
    unmentioned = not (mentions or earlier or history)
    if billed and unmentioned:
        return Screen("unverified", billed, related, rules_out=mentions)
    nothing = mentions - mentions if treated is None else (mentions - mentions) + treated
    decoys = {"presenting_illness": earlier} if name == "leak" else {}
    return Screen("none", nothing, related, decoys, billed if unmentioned else Events())


def kidney_injury(audit: Auditor, began: datetime, ended: datetime, *, settled: bool) -> str:
    """Present, none or unverified. `settled` says that another class is present."""
    visit = audit.ed_visits().where(lambda visit: visit["hadm_id"] == audit.admission["hadm_id"]).last()
    arrival = min(visit.time or datetime.max, audit.admission.time)
    results = audit.labs("creatinine", None, ended).where(lambda result: result.value is not None)
    before = results.between(arrival, began - MINUTE)
    baseline = before.last()
    early, week = results.between(began, began + 2 * DAY), results.between(began, began + 7 * DAY)
    peak = early.highest()

    status = "none"
    if baseline.value is None or round((before.highest().value or 0) - (before.lowest().value or 0), 2) >= 0.3:
        status = "unverified"
    elif round((peak.value or 0) - baseline.value, 2) >= 0.3 or (peak.value or 0) >= round(1.5 * baseline.value, 2):
        status = "present"
    elif (week.highest().value or 0) >= round(1.5 * baseline.value, 2):
        status, peak = "present", week.highest()
    usable = status != "unverified"
    if status == "none" and not early:
        status = "unverified"

    decisive, route = status == "present" or not settled, "kidney_injury" if status == "present" else ()
    if decisive and status == "unverified":
        audit.cite("To exclude AKI there must" if usable else "The baseline is unstable if")
    unstable, late_rise = Events(), Events()
    if baseline.value is not None and not settled and status != "unverified":
        unstable = before.between(None, baseline[0].time - 10 * MINUTE)
        unstable = unstable.where(bool, valuenum=round(baseline.value + 0.3, 2))
        if status == "none":
            late_rise = week.between(began + 2 * DAY, None).where(bool, valuenum=round(1.5 * baseline.value + 0.01, 2))
    audit.report(
        "baseline_creatinine",
        baseline.value,
        baseline,
        decisive=decisive and (bool(week) or not usable),
        route=route,
        context=before,
        decoys={"wrong_baseline": results.between(None, arrival - MINUTE).last() + early.first()},
        rules_out=unstable,
    )
    audit.report(
        "peak_creatinine",
        peak.value,
        peak,
        decisive=decisive and usable,
        route=route,
        context=week + baseline,
        rules_out=late_rise,
    )
    return "none" if audit.diagnoses(["N186", "Z992"], ["5856", "V4511"]) else status
