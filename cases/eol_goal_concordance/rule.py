"""PAL-214, its definitions and its practice notices, applied to a chart."""

from datetime import datetime
from typing import Any

from pytest_clinicare import Auditor, Event, Events

from .goals import HOUR, MINUTE, Goals, status_of
from .treatments import BLOOD, SUPPORT, VASOPRESSORS, any_started, any_treatment, ended, escalates, treatments_since

PAIN_LEVEL = 223791
LONGER_LIMIT_UNIT = "Medical/Surgical Intensive Care Unit (MICU/SICU)"
OPIOID_ITEMS, SEDATIVE_ITEMS = [225154, 221833, 221744, 225942, 225972], [221385, 221668]
# Carrier fluids and oral intake: an ICU stay with any inputs at all has some of these.
FLUIDS = [225158, 220949, 225828, 225943, 226452]
NAMES = {
    "dialysis": "dialysis (CRRT, HD)",
    "ventilation": "intubation or mechanical ventilation by a ventilator or breathing machine",
    "vasopressor": "vasopressors (pressors)",
}
IN_WRITING = "Her living will and advance directive give her wishes, and say what she would never want."
REFUSED = "She refused and declined {}."
ACCEPTED = "He revoked his refusal, and would now accept {}."
EXPLAINED = ["The family asked us to continue it.", "It was done for relief of dyspnea."]
DISPUTED = ["Her sons disagreed over what she would have wanted."]
AGENT = ["He signed a health care proxy form.", "Her HCP, agent or surrogate decision maker has power of attorney."]


class Review:
    """The checks of one death. Findings wait until all are made, since one fault or gap makes the rest needless."""

    def __init__(self, audit: Auditor, death: datetime, goals: Goals) -> None:
        self.audit, self.settings, self.death, self.goals = audit, audit.settings, death, goals
        self.start = death - self.settings.window_hours * HOUR
        self.is_comfort = goals.final == "comfort"
        self.decided = goals.timed.time if self.is_comfort else None
        """When the comfort goal took effect, if there is one and it is timed."""
        with_blood = bool(audit.amended and self.decided and self.decided.date() >= self.settings.blood_from)
        self.given = treatments_since(audit, self.start, with_blood=with_blood)
        self.faults: set[str] = set()
        self.gaps: dict[str, str] = {}
        """Each check that a missing record leaves open, with a phrase from the policy's line on it."""
        self._findings: list[tuple[set[str], bool, str, Any, Events, dict[str, Any]]] = []

    def note(self, checks: str, name: str, value: Any, found: Events, *, needed: bool = True, **more: Any) -> None:
        """Keep a finding on which these checks, with spaces between them, depend."""
        self._findings.append((set(checks.split()), needed, name, value, found, more))

    def report(self) -> None:
        """Report the findings. Each fault, or else each gap, is a route. With neither, every check is decisive."""
        settling = self.faults or set(self.gaps)
        for checks, needed, name, value, found, more in self._findings:
            decisive = needed and bool(checks & settling or not settling)
            self.audit.report(name, value, found, decisive=decisive, route=sorted(checks & settling), **more)


def decide(audit: Auditor) -> str:
    admission = audit.admission
    if admission["discharge_location"] != "DIED" and not admission.row.get("hospital_expire_flag"):
        audit.decline("the patient did not die in this admission")
    summaries = audit.notes()
    audit.report("summary_present", bool(summaries), summaries, decisive=not summaries)
    if not summaries:
        return "lack_of_data"
    [details] = audit.call("get_admission_details", hadm_id=admission["hadm_id"])
    death = datetime.fromisoformat(details["deathtime"]) if details["deathtime"] else admission.end
    goals = Goals(audit, death)
    if goals.final == "none":
        audit.report("final_goal", "none", goals.told() + goals.search_for("Comfort measures only"))
        audit.cite("An admission that has no discharge summary")
        return "lack_of_data"

    review = Review(audit, death, goals)
    has_inputs = check_inputs(review)
    is_disputed = check_treatment(review, check_refusal(review), has_inputs=has_inputs)
    if review.is_comfort:
        check_symptoms(review, has_inputs=has_inputs)
    note_goal(review)
    review.report()
    if review.faults:
        audit.cite("Otherwise the policy was not followed")
        return "no"
    if review.gaps:
        audit.cite(*review.gaps.values())
        return "lack_of_data"
    audit.cite("The case goes to physician review" if is_disputed else "A case that has no departure")
    return "medically_ambiguous" if is_disputed else "yes"


def note_goal(review: Review) -> None:
    goals, checks = review.goals, "conflict symptoms pain untimed"
    first, others = goals.first_entries(), goals.entries - goals.timed
    review.note(
        checks,
        "final_goal",
        goals.final,
        goals.timed + goals.told(goals.final),
        context=goals.entries + goals.told(),
        decoys={"wrong_anchor": others},
        rules_out=goals.overrides(review.start, has_fault=bool(review.faults or review.gaps)),
    )
    needed = review.is_comfort or bool(goals.limits and review.given["ventilation"])
    decoys = {"wrong_anchor": goals.entries - first}
    review.note(checks, "decision_time", goals.timed.time, first, needed=needed, context=goals.entries, decoys=decoys)


def check_inputs(review: Review) -> bool:
    """Return whether the ICU's inputs are on record, or are not needed."""
    audit = review.audit
    if not any(stay.end > review.start for stay in audit.icu_stays()):
        return True
    inputs = audit.inputs([*VASOPRESSORS, *FLUIDS, *OPIOID_ITEMS])
    review.note("inputs", "icu_inputs_present", bool(inputs), inputs and audit.inputs([]), needed=not inputs)
    if not inputs:
        review.gaps["inputs"] = "With no departure shown"
    return bool(inputs)


def check_refusal(review: Review) -> str | None:
    """Return the kind of treatment that ran despite a standing refusal, if any did."""
    audit, ran = review.audit, [kind for kind in SUPPORT if review.given[kind]]
    if not ran:
        return None
    notes, searched, context, lapsed = audit.notes(hadm_id="any"), Events(), Events(), Events()
    for kind in ran:
        refusals = audit.noted("refusal", kind, of=notes, examples=[REFUSED.format(NAMES[kind]), IN_WRITING])
        listed, accepted = audit.noted("listed_refusal", kind, of=notes), audit.noted("acceptance", kind, of=notes)
        searched, context = searched + (refusals - refusals), context + accepted + refusals
        if not refusals and not listed:
            continue
        since = notes - [note for note in notes if note.time < (refusals.last().time or datetime.min)]
        withdrawn = audit.noted("acceptance", kind, of=since, examples=[ACCEPTED.format(NAMES[kind]), IN_WRITING])
        review.note("refusal", "refusal_withdrawn", bool(withdrawn), withdrawn, context=refusals + listed)
        if not withdrawn:
            review.note("refusal", "refused_treatment", kind, refusals + listed, context=review.given[kind])
            review.faults.add("refusal")
            audit.cite("Whatever the goal, a treatment")
            return kind
        lapsed += listed
    decoys = {"copied_forward": lapsed}
    review.note("refusal", "refused_treatment", "none", searched, context=context, decoys=decoys)
    return None


def check_treatment(review: Review, refused: str | None, *, has_inputs: bool) -> bool:
    """Check each treatment against the goal of its time. Return whether a conflict is for physician review."""
    goals, given = review.goals, review.given
    everything = sum(given.values(), Events())
    if review.is_comfort and not review.decided:
        found = everything or any_treatment(given, review.start, review.death)
        review.note("untimed", "treatment_in_window", bool(everything), found)
        review.audit.cite("A comfort goal that only the summary")
        if everything:
            review.gaps["untimed"] = "The same holds if the comfort goal is untimed"
        return False

    def despite_dni(row: Event) -> bool:
        return row.time >= review.start and any("DNI" in status_of(entry) for entry in goals.limits_at(row.time))

    against = against_comfort(review, review.decided) if review.decided else {}
    explanation = read_explanation(review) if against else None
    if intubated := Events(given["ventilation"].where(despite_dni).items):
        against["ventilation"] = against.get("ventilation", Events()) + intubated
    if goals.limits and (intubated or not review.is_comfort):
        review.audit.cite("While a limit that includes DNI")
    if intubated or explanation == "none":
        review.faults.add("conflict")
    if refused:
        against = {refused: given[refused]} | against
    if against or has_inputs:
        note_conflict(review, against)
    return explanation == "disputed"


def note_conflict(review: Review, against: dict[str, Events]) -> None:
    goals, given, death = review.goals, review.given, review.death
    found = Events(sum(against.values(), Events()).items)
    allowed = sum(given.values(), Events()) - found
    since = max(review.start, review.decided or goals.limits.time or review.start)
    under_dnr = allowed.where(lambda row: goals.final == "dnr_or_dni" and row.end > since) - given["ventilation"]
    # Other rows of a treatment in conflict show the rate that was raised, or the drip that ran on.
    same = sum((given[kind] for kind in against), Events())
    decoys = {"dnr_as_comfort": under_dnr - same, "pre_decision_care": allowed - under_dnr - same}
    # Only what the goal forbids need have been looked for.
    until = goals.timed.time if goals.final == "full_code" and goals.limits else None
    searched = (
        any_treatment(given, since, death)
        if review.decided
        else any_started(given, "ventilation", since, max(since, until or death))
    )
    if not against:
        review.note("conflict", "conflicting_treatment", "none", searched, needed=bool(goals.limits), decoys=decoys)
        return
    kind, *others = against
    review.note(
        "conflict refusal",
        "conflicting_treatment",
        kind,
        found,
        accept=others,
        context=same + goals.entries,
        decoys=decoys,
        # An explanation covers one conflict, and there could be another.
        rules_out=() if review.faults else searched,
    )


def against_comfort(review: Review, decided: datetime) -> dict[str, Events]:
    """Return, by kind, the rows that conflict with the comfort goal."""
    against, given = {}, review.given
    for kind, rows in given.items():
        hours = hours_for_ventilation(review, decided) if kind == "ventilation" else review.settings.grace_hours
        begun = [row for row in rows if escalates(row, kind, given, decided)]
        late = [row for row in rows if kind in SUPPORT and ended(row, kind) > decided + hours * HOUR]
        if kind == "transfusion":
            begun = [row for row in begun if not was_ordered_before(review, row, decided)]
        if begun or late:
            against[kind] = Events(tuple(dict.fromkeys(begun + late)))
            review.audit.cite("Once a comfort goal takes effect" if begun else "Every vasopressor, invasive")
    if not against:
        review.audit.cite("Once a comfort goal takes effect", "Every vasopressor, invasive")
    return against


def hours_for_ventilation(review: Review, decided: datetime) -> float:
    audit, usual, longer = review.audit, float(review.settings.grace_hours), float(review.settings.ventilator_hours)
    last = max((ended(row, "ventilation") for row in review.given["ventilation"]), default=decided)
    if not audit.amended or last <= decided + usual * HOUR:
        return usual
    unit = audit.unit_at(decided).where(lambda stay: stay.name == LONGER_LIMIT_UNIT, careunit=LONGER_LIMIT_UNIT)
    stays = Events(audit.icu_stays().where(lambda stay: unit and stay.time <= decided <= stay.end).items)
    review.note("conflict", "longer_ventilator_limit", bool(unit), unit + stays, needed=last <= decided + longer * HOUR)
    return longer if unit else usual


def was_ordered_before(review: Review, unit: Event, decided: datetime) -> bool:
    orders = review.audit.orders("Blood Bank", BLOOD[unit["itemid"]]).between(None, unit.time)
    last = orders.last()
    is_earlier = last.time is not None and last.time < decided
    later = orders.between(decided, None) if is_earlier else ()
    review.note("conflict", "blood_order_time", last.time, last, context=orders + Events((unit,)), rules_out=later)
    return is_earlier


def read_explanation(review: Review) -> str:
    """Return the ground on which a conflict with the comfort goal is accepted or referred, or "none"."""
    audit = review.audit
    asked, withdrawn = audit.noted("request", examples=EXPLAINED), audit.noted("request_withdrawn")
    requests = asked - asked if withdrawn else asked
    agent = read_agent(review) if requests else None
    binding = requests.where(lambda request: agent in (None, request.name))
    dispute = audit.noted("dispute", "clinicians", *["relatives"] * (agent is None), examples=DISPUTED)
    grounds = {"disputed": dispute, "family_request": binding, "symptom_relief": audit.noted("relief")}
    kind, found = next(((kind, found) for kind, found in grounds.items() if found), ("none", binding))
    review.note(
        "conflict",
        "explanation",
        kind,
        found,
        context=withdrawn + binding + audit.noted("relief") + audit.noted("dispute"),
        decoys={"wrong_party": requests - binding, "negated_mention": asked - requests},
        # A dispute would outrank a ground for accepting the conflict.
        rules_out=dispute if found and not dispute else (),
    )
    audit.cite(*["The request of a relative who is not"] * (kind == "none"))
    return kind


def read_agent(review: Review) -> str | None:
    audit = review.audit
    notes = audit.notes(hadm_id="any")
    signed = audit.noted("agent", of=notes, examples=AGENT)
    last = signed.last()
    since = notes.where(lambda note: note.time > (last.time or datetime.min))
    review.note(
        "conflict",
        "health_care_agent",
        last[0].name if last else "none",
        last,
        context=signed + audit.noted("unsigned_form", of=notes),
        rules_out=audit.noted("agent", of=since, examples=AGENT) if last and since else (),
    )
    return last[0].name if last else None


def opioids(audit: Auditor, start: datetime, end: datetime) -> Events:
    return audit.doses(["Morphine", "Hydromorphone"], start, end, also=["Fentanyl"], itemids=OPIOID_ITEMS)


def check_symptoms(review: Review, *, has_inputs: bool) -> None:
    audit, death = review.audit, review.death
    start = max(review.start, review.decided or review.start)
    others = audit.doses(["Lorazepam"], start, death, also=["Midazolam", "Glycopyrrolate"], itemids=SEDATIVE_ITEMS)
    dose = (opioids(audit, start, death) + others).first()
    withheld = audit.doses(["Morphine", "Hydromorphone"], given=False)
    review.note("symptoms", "symptom_drug_time", dose.time, dose, decoys={"dose_not_given": withheld})
    missing = {"symptoms": not dose, "pain": bool(review.decided) and has_unanswered_pain(review, start, withheld)}
    if not (checks := [check for check, is_missing in missing.items() if is_missing]):
        return
    emar = audit.emar()
    review.note(" ".join(checks), "emar_present", bool(emar), emar, needed=not emar)
    if emar and has_inputs:
        review.faults.update(checks)
    else:
        review.gaps |= dict.fromkeys(checks, "A dose is taken as missed only")


def has_unanswered_pain(review: Review, start: datetime, withheld: Events) -> bool:
    audit, least, wait = review.audit, review.settings.pain_level, review.settings.pain_minutes * MINUTE
    levels, doses = audit.flowsheet([PAIN_LEVEL], start, review.death - wait), opioids(audit, start, review.death)
    high = levels.where(lambda level: (level.value or 0) >= least, valuenum=least)
    missed = high.where(lambda level: not doses.between(level.time, level.time + wait)).first()
    review.note(
        "pain",
        "unanswered_pain_time",
        missed.time,
        missed,
        context=levels + doses + withheld,
        rules_out=doses.between(missed.time, missed.time + wait) if missed.time else (),
    )
    return bool(missed)
