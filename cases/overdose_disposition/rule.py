"""EM-140, its definitions and its practice notices, applied to a chart."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import product
from typing import Any

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
WORST_FIRST = ("no", "lack_of_data", "medically_ambiguous", "yes")
POISONING = ["T401X1A", "T400", "T401", "T402", "T403", "T404", "T406"], ["96501", "9650"]
MEDICATIONS = ["Methadone", "Buprenorphine", "Naltrexone"]
REVERSED = ["EMS gave naloxone.", "He received Narcan at the scene."]
LONG_ACTING = ["He had also taken methadone.", "She took extended-release oxycodone (OxyContin)."]
BRAIN_DAMAGE = ["He has permanent anoxic damage.", "She has a hypoxic brain injury."]
REVIVED = ["He had a prior overdose (OD).", "She was once revived with naloxone (Narcan)."]
ITEMS = {
    "oud_medication": ("medication", ["Methadone was offered.", "He was started on buprenorphine (Suboxone)."]),
    "take_home_naloxone": ("kit", ["Intranasal naloxone was prescribed.", "He was handed a Narcan kit."]),
    "addiction_contact": ("contact", ["Addiction medicine saw him.", "He met with a social worker."]),
}

Ways = list[set[str]]
"""Sets of findings, any one of which establishes a point."""
Part = tuple[str, Ways]
"""The outcome of acute care or of follow-through, and the ways to show it."""


@dataclass
class Review:
    """One overdose. Which findings are decisive depends on the verdict, so they wait for that."""

    audit: Auditor
    visit: Event
    findings: dict[str, dict[str, Any]] = field(default_factory=dict)

    def note(self, name: str, value: Any, evidence: Events, **more: Any) -> None:
        self.findings[name] = {"value": value, "evidence": evidence, **more}

    def value(self, name: str) -> Any:
        return self.findings[name]["value"]


def decide(audit: Auditor) -> str:
    visit = audit.ed_visits().where(lambda visit: str(visit["stay_id"]) == audit.params["stay_id"])
    if not visit:
        audit.decline("the ED visit is not in the chart")
    review = Review(audit, visit[0])
    verdict, routes = weigh(review)
    for name, finding in review.findings.items():
        own = ["+".join(sorted(route)) for route in routes if name in route]
        if not own:
            finding.pop("rules_out", None)
        audit.report(name, **finding, decisive=bool(own), route=own if len(own) < len(routes) else ())
    return verdict


def all_of(*points: Ways) -> Ways:
    """Return the smallest sets of findings that establish every one of the points."""
    ways = dict.fromkeys(frozenset[str]().union(*choice) for choice in product(*points))
    return [set(way) for way in ways if not any(other < way for other in ways)]


def weigh(review: Review) -> Part:
    audit = review.audit
    summaries = audit.notes()
    review.note("summary", bool(summaries), summaries)
    if not summaries:
        return "lack_of_data", [{"summary"}]
    doses = audit.doses(["Naloxone"], also=["Narcan"], itemids=[222021]).matching("", unless="buprenorphine")
    if read_opioid_evidence(review, doses) == "none":
        return "lack_of_data", [{"opioid_evidence"}]
    if read_departure(review) == "died":
        return "lack_of_data", [{"departure"}]
    damage = audit.noted("brain_damage", "lasting", examples=BRAIN_DAMAGE)
    review.note("brain_injury", bool(damage), damage, context=audit.noted("brain_damage"))
    if damage:
        return "lack_of_data", [{"brain_injury"}]
    emar = audit.emar()
    review.note("emar_present", bool(emar), emar)

    parts = acute_care(review, doses), follow_through(review, doses)
    verdict = min((outcome for outcome, _ in parts), key=WORST_FIRST.index)
    if verdict == "lack_of_data":
        return verdict, all_of(*(ways for _, ways in parts))
    opioid = [{"opioid_evidence"}, *([{"poisoning_coded"}] if review.value("poisoning_coded") else [])]
    audited = all_of(opioid, [{"departure", "brain_injury"}])
    if verdict == "no":
        return verdict, all_of(audited, [way for outcome, ways in parts if outcome == "no" for way in ways])
    return verdict, all_of(audited, *(ways for _, ways in parts))


def naloxone_given(review: Review, doses: Events) -> Events:
    audit = review.audit
    told = audit.noted("naloxone", "given", examples=REVERSED)
    told += Events(audit.noted("ed_medication", "naloxone").items)
    dispensed = audit.ed_records(review.visit["stay_id"], "dispensed").matching(
        "naloxone|narcan", unless="buprenorphine"
    )
    return told + doses + dispensed.where(bool, name="Naloxone")


def read_opioid_evidence(review: Review, doses: Events) -> str:
    audit = review.audit
    naloxone, codes = naloxone_given(review, doses), audit.diagnoses(*POISONING)
    reading, found = (
        ("naloxone", naloxone) if naloxone else ("code_only", codes) if codes else ("none", naloxone + codes)
    )
    complaint = audit.ed_records(review.visit["stay_id"], "triage") + audit.noted("complaint")
    denied = audit.noted("naloxone", "not_given")
    # That no naloxone was given is half of what "code_only" says.
    decoys = {"chief_complaint": complaint} | ({} if reading == "code_only" else {"negated_mention": denied})
    review.note("opioid_evidence", reading, found, context=codes if naloxone else codes + denied, decoys=decoys)
    review.note("poisoning_coded", bool(codes), codes)
    return reading


def read_departure(review: Review) -> str:
    admission, said = review.audit.admission, Events(review.audit.noted("disposition").items)
    place = admission["discharge_location"]
    departure = {"DIED": "died", "AGAINST ADVICE": "against_advice"}.get(place, "ordinary")
    # The summary's own line says "Home" of a patient who left against advice, and so does not show it.
    shown_by = Events((admission,)) + (Events() if departure == "against_advice" else said)
    review.note("departure", departure, shown_by, context=said)
    return departure


def acute_care(review: Review, doses: Events) -> Part:
    outcome, ways = observation(review, doses)
    if review.value("opioid_evidence") == "naloxone":
        return outcome, ways if outcome != "yes" else all_of([{"opioid_evidence"}], ways)
    if breathed_slowly(review):
        review.findings["opioid_evidence"]["rules_out"] = naloxone_given(review, doses)
        return "no", [{"opioid_evidence", "lowest_ed_respiratory_rate"}, *(ways if outcome == "no" else [])]
    return outcome, ways if outcome == "no" else all_of([{"lowest_ed_respiratory_rate"}], ways)


def breathed_slowly(review: Review) -> bool:
    audit, stay_id = review.audit, review.visit["stay_id"]
    readings, limit = (
        audit.ed_records(stay_id, "triage") + audit.ed_records(stay_id, "vitals"),
        audit.settings.slow_rate,
    )
    rates = [float(reading["resprate"]) for reading in readings if reading["resprate"] is not None]
    if not rates:
        audit.decline("the ED recorded no respiratory rate")
    lowest, is_slow = readings.where(lambda reading: reading["resprate"] == min(rates)), bool(min(rates) < limit)
    slower = () if is_slow else readings.where(bool, resprate=limit - 1)
    review.note("lowest_ed_respiratory_rate", min(rates), lowest, context=readings, rules_out=slower)
    return is_slow


def observation(review: Review, doses: Events) -> Part:
    def ended(dose: Event) -> datetime:
        return dose.end if dose.row.get("rate") else dose.time

    audit, settings, left = review.audit, review.audit.settings, review.audit.admission.end
    time = max(map(ended, doses), default=None)
    last, hours = doses.where(lambda dose: ended(dose) == time), (left - (time or review.visit.time)) / HOUR
    required = settings.long_watch_hours if took_long_acting(review) else settings.watch_hours
    later = doses.matching("naloxone").between(left - required * HOUR, None) if doses and hours >= required else ()
    review.note("last_naloxone_time", time, last, context=doses, decoys={"wrong_anchor": doses - last}, rules_out=later)

    turns_on_the_drug = settings.watch_hours <= hours < settings.long_watch_hours
    timed = [{"last_naloxone_time", *(["long_acting_opioid"] if turns_on_the_drug else [])}]
    if review.value("departure") == "against_advice":
        audit.cite("Shorter observation is no fault")
        return "yes", [{"departure"}, *(timed if hours >= required else [])]
    if hours < required:
        return "no", timed
    if not review.value("emar_present"):
        orders = audit.prescriptions(["Naloxone"]).matching("", unless="buprenorphine")
        if any(order.end > left - required * HOUR for order in orders):
            audit.cite("Where naloxone was ordered")
            return "lack_of_data", [{"emar_present"}]
    return "yes", timed


def took_long_acting(review: Review) -> bool:
    audit = review.audit
    screens = audit.labs("Methadone, Urine")
    shown = audit.noted("taken", "long_acting", examples=LONG_ACTING)
    treated = audit.doses(["Methadone"]).time
    shown += screens.between(None, treated).where(lambda screen: screen["value"] == "POS", value="POS")
    context = named = audit.noted("taken", "earlier_supply")
    if named:
        supplies = audit.noted("supply", of=audit.notes("discharge", "any"))
        source = audit.notes("discharge", supplies[0]["hadm_id"]).where(lambda note: note.ref == supplies[0].ref)
        shown += audit.noted("supply", "long_acting", of=source, examples=LONG_ACTING[1:])
        context += supplies
    decoys = {"negated_mention": audit.noted("taken", "short_acting")}
    review.note("long_acting_opioid", bool(shown), shown, context=context + screens, decoys=decoys)
    return bool(shown)


def read_item(review: Review, name: str, naloxone: Events) -> str:
    audit, (fact, examples) = review.audit, ITEMS[name]
    said = audit.noted(fact, examples=examples)
    done = said.where(lambda sentence: sentence.name == "done")
    doubtful = said.where(lambda sentence: sentence.name == "doubtful")
    standings, doses = {sentence.name for sentence in said}, Events()
    if name == "oud_medication":
        doses = audit.doses(MEDICATIONS).matching("", unless="methylnaltrexone")
        done += doses
    if standings & {"for_pain", "withdrawn"}:
        done -= done
    state, shown = ("uncertain", doubtful) if doubtful else ("done" if done else "none", done)
    decoys = {"negated_mention": said - done - doubtful}
    if name != "addiction_contact":
        decoys["naloxone_as_follow_through"] = naloxone
    # An addendum could take back what the summary says, or settle a doubt.
    addenda = audit.notes().where(lambda note: note["raw_note_type"] == "AD")
    rules_out = audit.noted(fact, of=addenda, examples=examples) if addenda and shown and not doses else ()
    review.note(name, state, shown, context=doses + done, decoys=decoys, rules_out=rules_out)
    return state


def follow_through(review: Review, naloxone: Events) -> Part:
    audit = review.audit
    states = {name: read_item(review, name, naloxone) for name in ITEMS}
    others = {states["take_home_naloxone"], states["addiction_contact"]} - {"none"}
    asked = {"earlier_overdose"} if others and revision_applies(review) else set()
    if asked and had_earlier_overdose(review):
        states = {"oud_medication": states["oud_medication"]}
    if done := [name for name, state in states.items() if state == "done"]:
        return "yes", [{name} | (set() if name == "oud_medication" else asked) for name in done]
    if not review.value("emar_present") and audit.prescriptions(MEDICATIONS):
        audit.cite("Where one of the three drugs")
        return "lack_of_data", [{"emar_present", *states, *asked}]
    if "uncertain" in states.values():
        audit.cite("An item is doubtful if")
        return "medically_ambiguous", [{*states, *asked}]
    return "no", [{*states, *asked}]


def revision_applies(review: Review) -> bool:
    """Return whether an earlier overdose would leave medication as the only item that suffices."""
    audit, arrival = review.audit, review.visit.time
    if not audit.amended or arrival.date() < audit.settings.revised_from:
        return False
    is_brief = audit.admission.end - arrival <= audit.settings.brief_hours * HOUR
    audit.cite(*["Induction takes time"] * is_brief)
    return not is_brief


def had_earlier_overdose(review: Review) -> bool:
    audit, arrival = review.audit, review.visit.time
    notes = audit.notes("discharge", "any")
    shown = audit.noted("revived", "patient", of=notes, examples=REVIVED)
    shown += Events(tuple(code for code in audit.diagnoses(*POISONING, hadm_id="any") if code.time < arrival))
    for visit in (visit for visit in audit.ed_visits() if visit.time < arrival and not visit["hadm_id"]):
        [details] = audit.call("get_ed_visit_details", stay_id=visit["stay_id"])
        for row in details["ed_diagnoses"]:
            if row["icd_code"].startswith(tuple(POISONING[row["icd_version"] == 9])):
                shown += Events((Event(row["ref"], visit.time, row=row),))
    review.note(
        "earlier_overdose", bool(shown), shown, decoys={"negated_mention": audit.noted("revived", "other", of=notes)}
    )
    return bool(shown)
