"""CAR-120, its definitions and its practice notices, applied to a chart."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from pytest_clinicare import Auditor, Event, Events

RAS, BETA, MRA, SGLT2 = "ras_inhibitor", "beta_blocker", "mra", "sglt2_inhibitor"
# For each class, the form's option for each drug, by how its name begins.
DRUGS = {
    RAS: {"Lisinopril": "ace_inhibitor", "Losartan": "arb", "Sacubitril": "sacubitril_valsartan"},
    BETA: {"Carvedilol": "carvedilol", "Metoprolol Succinate": "metoprolol_succinate", "Bisoprolol": "bisoprolol"},
    MRA: {"Spironolactone": "spironolactone", "Eplerenone": "eplerenone"},
    SGLT2: {"Empagliflozin": "empagliflozin", "Dapagliflozin": "dapagliflozin"},
}
SUBSTITUTE = ("HydrALAZINE", "Isosorbide Dinitrate")
BINDERS = ("Patiromer", "Zirconium", "Polystyrene")
LIST = "Discharge Medications"
AN_EF = ["The left ventricular ejection fraction (LVEF, EF) was 30%."]
AN_INTOLERANCE = {
    RAS: ["He had angioedema, with swelling of the lips and tongue, on the ACE inhibitor lisinopril."],
    SGLT2: ["She had diabetic ketoacidosis (DKA), with ketones, on the SGLT2 inhibitor empagliflozin."],
}
# What each class comes to, from the worst, with the verdict that it gives.
FAILED, UNDETERMINED, DISPUTED, MET = "no", "lack_of_data", "medically_ambiguous", "yes"


@dataclass
class Review:
    """What one class comes to, the findings that show it, and the lines of the policy that say so."""

    outcome: str = MET
    findings: dict[str, tuple[Any, Events, dict[str, Any]]] = field(default_factory=dict)
    spare: set[str] = field(default_factory=set)
    """The findings without which the outcome would be the same."""
    lines: list[str] = field(default_factory=list)

    def add(self, name: str, value: Any, evidence: Events, **options: Any) -> None:
        self.findings[name] = value, evidence, options

    def needs(self, name: str) -> bool:
        return name in self.findings and name not in self.spare


def decide(audit: Auditor) -> str:
    if not is_covered(audit):
        return "lack_of_data"
    items = audit.noted("discharge_medication", section=LIST, examples=["1. Aspirin 81 mg PO DAILY"])
    audit.report("discharge_list", bool(items), items, decisive=not items)
    if not items:
        return "lack_of_data"

    reviews = {pillar: review_class(audit, pillar) for pillar in DRUGS}
    outcomes = {review.outcome for review in reviews.values()}
    verdict = next(outcome for outcome in (FAILED, UNDETERMINED, DISPUTED, MET) if outcome in outcomes)
    audit.cite("Therapy meets the standard when")
    report_reviews(audit, reviews, verdict)
    lines = [prescribed(audit, *drugs) for drugs in DRUGS.values()]
    shown = [line for found in lines for line in found]
    audit.report("scorecard", sum(map(bool, lines)), shown or items, decisive=False, context=items)
    return verdict


def report_reviews(audit: Auditor, reviews: dict[str, Review], verdict: str) -> None:
    """Report each finding once. Any one failure settles the case, and any other verdict needs every class."""
    needed = {pillar: review for pillar, review in reviews.items() if verdict != FAILED or review.outcome == FAILED}
    audit.cite(*(line for review in needed.values() for line in review.lines))
    findings = {
        (name, each[2].get("key")): each for review in reviews.values() for name, each in review.findings.items()
    }
    for (name, key), (value, evidence, options) in findings.items():
        routes = [pillar for pillar, review in needed.items() if key in (None, pillar) and review.needs(name)]
        audit.report(name, value, evidence, decisive=bool(routes), route=routes * (verdict == FAILED), **options)


def is_covered(audit: Auditor) -> bool:
    """Report the current ejection fraction, and return whether it is reduced."""
    end = audit.admission.end
    stays = {stay["hadm_id"] for stay in audit.admissions() if stay.end <= end}
    every = audit.notes("discharge", "any") + audit.notes("radiology", "any")
    notes = every.where(lambda note: note["hadm_id"] in stays or note.time <= end)
    recent = notes.where(lambda note: note.time >= end - timedelta(days=audit.settings.ef_days))
    latest = audit.noted("ef", of=recent, examples=AN_EF)
    if latest:
        since = recent.where(lambda note: note.time >= latest[-1].time)
        latest = audit.noted("ef", of=since, examples=AN_EF).last()
    others = audit.noted("ef", of=notes) + audit.noted("ef_by_history", of=notes)
    agreeing = others.where(lambda stated: stated.value == latest.value)
    audit.report(
        "ejection_fraction",
        latest.value,
        latest,
        context=agreeing,
        decoys={"outside_window": others - agreeing},
        rules_out=latest if latest else (),
    )
    return latest.value is not None and latest.value <= audit.settings.ef_limit


def naming(*names: str) -> Callable[[Event], bool]:
    return lambda line: line.name.startswith(names)


def prescribed(audit: Auditor, *names: str) -> Events:
    """Return the lines that prescribe any of these drugs, as the addenda leave the list."""
    examples = [f"{name} 25 mg PO DAILY" for name in names]
    lines = audit.noted("discharge_medication", section=LIST, examples=examples)
    added = audit.noted("added", examples=[f"Correction to the discharge medications: add {' or '.join(names)}."])
    struck = [each.name for each in audit.noted("struck")]
    return (lines.where(lambda line: not naming(*struck)(line)) + added).where(naming(*names))


def review_class(audit: Auditor, pillar: str) -> Review:
    review, names = Review(), DRUGS[pillar]
    lines = prescribed(audit, *names)
    drug = next((option for name, option in names.items() if lines.where(naming(name))), "none")
    correction = [f"Correction to the discharge medications: {' or '.join(names)} was listed in error."]
    struck = audit.noted("struck", examples=correction)
    listed = (audit.noted("discharge_medication") + audit.noted("held_line")).where(naming(*names))
    options = {"decoys": {"held_drug": listed - lines}, "rules_out": struck if lines else ()}
    review.add("discharge_drug", drug, lines, key=pillar, context=struck.where(naming(*names)), **options)

    state = intolerance(audit, pillar, review) if pillar in AN_INTOLERANCE else "none"
    if state == "disputed":
        review.outcome = DISPUTED
    elif state == "established":
        review.outcome = FAILED if lines else MET
        review.lines.append("To prescribe any drug of a class" if lines else "A lasting intolerance excuses the gap")
    elif not lines:
        review.outcome = admission_reason(audit, pillar, review)
        # A gap that this admission's own reason excuses needs no search of the older notes.
        review.spare |= {"intolerance"} if review.outcome == MET else set()
    if review.outcome == DISPUTED:
        review.lines.append("Where two clinicians or services")
    if pillar == RAS and not lines:
        substitute(audit, review)
    return review


def intolerance(audit: Auditor, pillar: str, review: Review) -> str:
    """Add the state of a lasting intolerance to the review, as the last admission that gives an account has it."""
    notes = audit.notes("discharge", "any")
    found = audit.noted("intolerance", pillar, of=notes, examples=AN_INTOLERANCE[pillar])
    denied = audit.noted("intolerance_denied", pillar, of=notes)
    listed = audit.noted("intolerance_listed", pillar, of=notes, examples=AN_INTOLERANCE[pillar])
    latest = Events((found + denied).last().items)
    holds, fails = latest - denied, latest - found
    if holds and fails:
        state, evidence = "disputed", latest
    elif fails:
        state, evidence = "ruled_out", fails
        review.lines.append("An intolerance ends only when")
    else:
        state, evidence = "established" if found + listed else "none", found + listed
    later = found if state == "established" else ()
    options = {"context": found + denied + listed, "rules_out": later}
    review.add("intolerance", state, evidence, key=pillar, **options)
    return state


def reasons(audit: Auditor, pillar: str) -> Events:
    example = f"{', '.join(DRUGS[pillar])} and their class are contraindicated, and were held."
    return audit.noted("reason", examples=[example]).where(lambda reason: reason["pillar"] == pillar)


def admission_reason(audit: Auditor, pillar: str, review: Review) -> str:
    """Add the summary's reason for a gap to the review, with the result that tests it, and return the outcome."""
    stated = reasons(audit, pillar)
    kind = stated[0]["kind"] if stated else "none"
    against = audit.noted("no_bar").where(naming(pillar))
    if stated and against:
        review.add("contraindication", "disputed", stated + against, key=pillar)
        return DISPUTED
    review.add("contraindication", kind, stated, key=pillar, rules_out=stated if kind == "clinical" else ())
    if kind == "potassium":
        return potassium(audit, pillar, review)
    if kind == "kidney_function":
        return kidney_function(audit, review)
    review.lines += ["Symptomatic hypotension excuses"] * bool(stated)
    return MET if stated else FAILED


def is_hemolyzed(result: Event) -> bool:
    comment = (result["comments"] or "").lower()
    return "hemoly" in comment and "not hemoly" not in comment and "no hemoly" not in comment


def potassium(audit: Auditor, pillar: str, review: Review) -> str:
    settings, results = audit.settings, audit.labs("potassium")
    spoiled = results.where(is_hemolyzed)
    peak = (results - spoiled).highest()
    earlier = audit.labs("potassium", None, audit.admission.end) - results
    higher = earlier.where(lambda result: (result.value or 0) > (peak.value or 0))
    decoys = {"outside_window": higher, "void_result": spoiled + audit.labs("potassium", void=True)}
    review.add("peak_potassium", peak.value, peak, decoys=decoys)
    if peak.value is None:
        return UNDETERMINED
    limit = settings.potassium_limit if pillar == MRA else settings.ras_potassium_limit
    is_revised = pillar == MRA and audit.amended and audit.admission.end.date() >= settings.revised_from
    if is_revised and limit <= peak.value < settings.revised_potassium_limit:
        binder = audit.doses(BINDERS)
        review.add("binder_given", bool(binder), binder, context=audit.doses(BINDERS, given=False))
        review.lines.append("Too many patients lose their MRA")
        return MET if binder else FAILED
    return MET if peak.value >= limit else FAILED


def kidney_function(audit: Auditor, review: Review) -> str:
    end = audit.admission.end
    last = audit.labs("creatinine", end - timedelta(hours=audit.settings.creatinine_hours), end).last()
    decoys = {
        "void_result": audit.labs("creatinine", void=True),
        "outside_window": audit.labs("creatinine") - last.pool,
    }
    review.add("last_creatinine", last.value, last, decoys=decoys)
    if last.value is None:
        return UNDETERMINED
    return MET if last.value > audit.settings.creatinine_limit else FAILED


def substitute(audit: Auditor, review: Review) -> None:
    """Add what stands in for a renin-angiotensin inhibitor to the review, and fail the class if nothing does."""
    first, second = (prescribed(audit, name) for name in SUBSTITUTE)
    explained = audit.noted("no_substitute", examples=["Hydralazine with isosorbide, a nitrate, is not an option."])
    struck = audit.noted("struck", examples=["Correction: hydralazine or isosorbide was listed in error."])
    if first and second:
        review.add("alternative", "substitute", first + second, rules_out=struck)
    else:
        value = "reason_for_none" if explained else "none"
        review.add("alternative", value, explained, context=first + second + struck)
    if not (first and second) and not explained:
        review.outcome, review.spare = FAILED, review.findings.keys() - {"discharge_drug", "alternative"}
    elif review.outcome == FAILED:
        review.spare.add("alternative")
