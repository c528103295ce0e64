"""SUR-130, its definitions and its practice notices, applied to a chart."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Events

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
RHYTHM_DRUGS, OTHER_RHYTHM_DRUGS = ["Metoprolol", "Diltiazem", "Amiodarone"], ["Esmolol", "Digoxin", "Adenosine"]
RED_CELLS, VENTILATION = [225168], [225794, 224385, 225792]
OLD_RHYTHM = ["He has a history of atrial fibrillation (AF, AFib).", "She was once cardioverted for atrial flutter."]
CONVERTED = ["The operation was converted to open.", "She had a laparotomy."]


@dataclass(frozen=True)
class Period:
    """The period of surveillance, with its summaries and reports."""

    audit: Auditor
    began: datetime
    ended: datetime
    summaries: Events
    reports: Events


@dataclass(frozen=True)
class Screen:
    status: str
    evidence: Events
    context: Events = field(default_factory=Events)
    decoys: dict[str, Events] = field(default_factory=dict)
    rules_out: Events = field(default_factory=Events)
    """The search for what would have given it another status."""
    premises: tuple[tuple[str, Events], ...] = ()
    """Other findings that its status rests on, each with what shows it to be true."""


def as_described(period: Period, described: Events) -> Screen:
    return Screen("present" if described else "none", described)


def slow_gut(period: Period, tube: Events) -> Screen:
    audit, settings = period.audit, period.audit.settings
    told = audit.noted("first_flatus", examples=["The ileus ended with flatus on POD 6."])
    limit, premises = settings.ileus_day, []
    if (
        audit.amended
        and period.began.date() >= settings.revised_from
        and settings.revised_day <= (told.value or 0) < limit
    ):
        is_open = audit.noted("approach", "open", examples=CONVERTED)
        is_open += Events(audit.billed_procedures().matching(r"\bopen\b").items)
        premises.append(("open_operation", is_open))
        limit = limit if is_open else settings.revised_day
    shown = tube + told.where(lambda sentence: (sentence.value or 0) >= limit)
    return Screen("present" if shown else "none", shown, told, premises=tuple(premises))


def transfused(period: Period, described: Events) -> Screen:
    if not described:
        return Screen("none", described)
    bags, least = period.audit.inputs(RED_CELLS, period.began, period.ended), period.audit.settings.red_cell_ml
    if sum(bag.value or 0 for bag in bags) >= least:
        return Screen("present", described + bags)
    return Screen("none", (described - described) + bags.where(lambda _: False, amount=350, copies=2), described + bags)


def ventilated(period: Period, described: Events) -> Screen:
    audit = period.audit
    later = period.summaries - audit.notes()
    shown = described + audit.icu_procedures(VENTILATION, period.began, period.ended)
    if later:
        course = audit.noted("problem_story", "pneumonia", of=later, section="Brief Hospital Course")
        shown += Events((audit.noted("problem", "pneumonia", of=later) + course).items)
    after = audit.notes("discharge", "any").between(period.began, None) - period.summaries
    too_late = audit.noted("problem", "pneumonia", of=after) if after else Events()
    return Screen("present" if shown else "none", shown, decoys={"outside_window": too_late})


def rhythm_treated(period: Period, described: Events) -> Screen:
    audit = period.audit
    if not described:
        return Screen("none", described)
    doses = audit.doses(
        RHYTHM_DRUGS,
        period.began,
        period.ended,
        also=OTHER_RHYTHM_DRUGS,
        itemids=[221347, 225974, 221468],
        routes=["IV", "IV DRIP", "IV BOLUS"],
    )
    if not doses:
        emar = audit.emar()
        if not emar:
            return Screen("unverified", described, rules_out=emar)
        return Screen("none", (described - described) + doses, described)
    before = audit.noted("old_rhythm", "arrhythmia", of=audit.notes("discharge", "any"), examples=OLD_RHYTHM)
    premises = (("earlier_arrhythmia", before),)
    if before:
        return Screen("none", described - described, described + doses + before, premises=premises)
    return Screen("present", described + doses, premises=premises)


@dataclass(frozen=True)
class Kind:
    """One class of complication, other than kidney injury."""

    examples: tuple[str, ...]
    icd10: tuple[str, ...]
    icd9: tuple[str, ...]
    """Like `icd10`, a whole code and then the policy's prefixes."""
    weigh: Callable[[Period, Events], Screen] = as_described
    """Gives the class's status from the sentences that describe it, and from any other record that it needs."""
    imaged: bool = False


KINDS = {
    "ileus": Kind(("A nasogastric (NG) tube was placed for an ileus.",), ("K567", "K560"), ("5601",), slow_gut),
    "site_infection": Kind(
        ("The incision drained purulent fluid.", "The surgeon diagnosed a wound infection."),
        ("T8141XA", "T814"),
        ("99859", "9985"),
    ),
    "thromboembolism": Kind(
        ("New DVT of the left leg.", "Acute pulmonary embolism."),
        ("I2699", "I26", "I824"),
        ("41519", "4151", "4534"),
        imaged=True,
    ),
    "leak": Kind(
        ("There is an anastomotic leak.", "A new pelvic abscess was drained."),
        ("K650", "K65", "K9189"),
        ("56721", "5672", "99749"),
        imaged=True,
    ),
    "bleeding": Kind(
        ("Bleeding on POD 1 needed two units of red cells.", "He was transfused for a hematoma."),
        ("K91840", "K9184"),
        ("99811",),
        transfused,
    ),
    "respiratory": Kind(
        ("A new pneumonia was treated with cefepime.", "He was reintubated after BiPAP for respiratory failure."),
        ("J189", "J18", "J13", "J14", "J15", "J16", "J17", "J9582"),
        ("486", "481", "482", "483", "484", "485", "5185"),
        ventilated,
    ),
    "arrhythmia": Kind(
        ("New atrial fibrillation needed IV diltiazem.", "New atrial flutter was cardioverted."),
        ("I480", "I48", "I47"),
        ("42731", "4273", "4270"),
        rhythm_treated,
    ),
}


def decide(audit: Auditor) -> str:
    began = datetime.fromisoformat(audit.params["procedure_time"])
    ended = began + audit.settings.window_days * DAY
    afterward = audit.admissions().between(audit.admission.end, None)
    later = afterward.between(None, ended) + Events(tuple(each for each in afterward if audit.arrival(each) <= ended))
    filed = [audit.notes("discharge", each["hadm_id"]) for each in (audit.admission, *later)]
    period = Period(audit, began, ended, sum(filed, Events()), audit.imaging(None, began, ended))

    screens = {name: screen(period, name, kind) for name, kind in KINDS.items()}
    statuses = [found.status for found in screens.values()]
    statuses.append(kidney_injury(audit, began, settled="present" in statuses))
    if not any(done.time.date() == began.date() for done in audit.billed_procedures()) and not audit.noted("procedure"):
        audit.cite("The operation starts at the time")
        return "lack_of_data"
    if "present" in statuses:
        verdict, line = "yes", "One complication of any class"
    elif not all(filed) or "unverified" in statuses:
        verdict, line = "lack_of_data", "With none, the case stays"
    elif "disputed" in statuses:
        verdict, line = "medically_ambiguous", "Failing that, a case goes"
    else:
        verdict, line = "no", "A course is clear only"
    audit.cite(line)

    is_unsettled = verdict != "yes"
    audit.report("readmitted", bool(later), later, decisive=is_unsettled, decoys={"outside_window": afterward - later})
    missing = next((own for own in filed if not own), period.summaries)
    audit.report("summaries_on_file", all(filed), missing, decisive=is_unsettled and not all(filed))
    report_classes(audit, screens, verdict)
    return verdict


def report_classes(audit: Auditor, screens: dict[str, Screen], verdict: str) -> None:
    """Report each class. One that is present settles the case, and any other verdict needs them all."""
    for name, found in screens.items():
        decisive, route = found.status == "present" or verdict != "yes", name if verdict == "yes" else ()
        # A code would only leave one more class unverified, so it matters where none is yet.
        matters = verdict != "yes" and (found.status, verdict) != ("none", "lack_of_data")
        audit.report(
            name,
            found.status,
            found.evidence,
            decisive=decisive,
            route=route,
            context=found.context,
            decoys=found.decoys,
            rules_out=found.rules_out if matters else (),
        )
        for premise, shown_by in found.premises:
            audit.report(premise, bool(shown_by), shown_by, decisive=decisive, route=route)


def screen(period: Period, name: str, kind: Kind) -> Screen:
    audit = period.audit
    said = audit.noted(name, of=period.summaries, examples=kind.examples)
    if kind.imaged:
        said += audit.noted(name, of=period.reports, examples=kind.examples)

    def called(standing: str) -> Events:
        return said.where(lambda sentence: sentence.name == standing)

    if disputed := called("disputed"):
        return Screen("disputed", disputed, said)
    found = kind.weigh(period, called("present"))
    if found.status != "none":
        return found
    billed, is_addressed = audit.diagnoses(kind.icd10, kind.icd9), bool(said or found.context)
    if billed and not is_addressed:
        return Screen("unverified", billed, rules_out=said)
    decoys = found.decoys | {"ordinary_change": called("short")}
    decoys |= {"presenting_illness": called("earlier")} if name == "leak" else {}
    return Screen("none", found.evidence, found.context, decoys, Events() if is_addressed else billed, found.premises)


def kidney_injury(audit: Auditor, began: datetime, *, settled: bool) -> str:
    """Return present, none or unverified. `settled` says that another class is present."""
    settings, arrival = audit.settings, audit.arrival()
    early_end, late_end = began + settings.early_hours * HOUR, began + settings.late_days * DAY
    results = audit.labs("creatinine", None, late_end).where(lambda result: result.value is not None)
    before = results.between(arrival, began - MINUTE)
    baseline, early, week = before.last(), results.between(began, early_end), results.between(began, late_end)
    peak = early.highest()

    def reaches_the_ratio(result: Events) -> bool:
        return bool(round((result.value or 0) / (baseline.value or 1), 2) >= settings.ratio)

    if baseline.value is None:
        status = "unverified"
    elif round((peak.value or 0) - baseline.value, 2) >= settings.rise or reaches_the_ratio(peak):
        status = "present"
    elif reaches_the_ratio(week.highest()):
        status, peak = "present", week.highest()
    else:
        status = "none" if early else "unverified"

    decisive, route = status == "present" or not settled, "kidney_injury" if status == "present" else ()
    if decisive and baseline and not early:
        audit.cite("Injury is excluded only if")
    late_rise = Events()
    if baseline.value is not None and not settled and status == "none":
        late_rise = week.between(early_end, None).where(bool, valuenum=round(settings.ratio * baseline.value + 0.01, 2))
    void = {"void_result": audit.labs("creatinine", arrival, late_end, void=True)}
    audit.report(
        "baseline_creatinine",
        baseline.value,
        baseline,
        decisive=decisive and (bool(week) or not baseline),
        route=route,
        context=before,
        decoys={"wrong_baseline": results.between(None, arrival - MINUTE).last() + early.first(), **void},
    )
    audit.report(
        "peak_creatinine",
        peak.value,
        peak,
        decisive=decisive and bool(baseline),
        route=route,
        context=week + baseline,
        decoys=void,
        rules_out=late_rise,
    )
    return "none" if audit.diagnoses(["N186", "Z992"], ["5856", "V4511"]) else status
