"""policies/opioid-overdose.md, applied to a chart."""

from datetime import datetime, timedelta
from itertools import product
from typing import Any

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
POISONING = ["T401X1A", "T400", "T401", "T402", "T403", "T404", "T406"], ["96501", "9650"]

NALOXONE = r"(?<!buprenorphine.)\b(naloxone|narcan)\b"
FOR_HOME = r"\bkit\b|\bprescri|\bnasal spray\b|\btake.home\b"
MEDICATION = r"\b(buprenorphine|suboxone|subutex|methadone|naltrexone|vivitrol|MOUD)\b"
SPECIALIST = r"\b(addiction (psychiatry|medicine|team|service)|social work(er)?|SW|recovery coach)\b"
LONG_ACTING = r"\b(methadone|extended.release|oxycontin|MS Contin|fentanyl patch)\b"
TAKEN = r"\b(took|taken|drank|swallowed|ingested|chewed)\b"
PAIN_ALONE = r"\b(purely|solely|only) for (\w+ )?(pain|analgesia)|\bfor (pain|analgesia) (only|alone)"
DOUBT = r"\bunclear whether\b|\bnever reconciled\b|\bcould not establish\b"
PARTIAL = r"\bin a separate summary\b|\b(to|will) be dictated\b"
ANOXIC = r"\b(anoxic|hypoxic)(.ischemic)? brain (injury|damage)"
PARTIAL_EXAMPLES = ["The ICU course is in a separate summary.", "The rest of the stay is still to be dictated."]
ANOXIC_EXAMPLES = ["He has irreversible anoxic brain injury.", "She was left with permanent hypoxic brain damage."]
AGAINST_ADVICE = r"\b(left|signed out) (AMA|against (medical )?advice)\b"

Findings = dict[str, dict[str, Any]]
"""For each finding, the arguments of `report` but for those that say whether it is decisive."""
Ways = list[set[str]]
"""Sets of findings, any one of which establishes a point."""


def decide(audit: Auditor) -> str:
    findings: Findings = {}
    verdict, rung, routes = weigh(audit, findings)
    audit.cite(rung)
    for name, finding in findings.items():
        own = ["+".join(sorted(route)) for route in routes if name in route]
        if not own:
            finding.pop("rules_out", None)
        audit.report(name, **finding, decisive=bool(own), route=own if len(own) < len(routes) else ())
    return verdict


def all_of(*points: Ways) -> Ways:
    """The smallest sets of findings that establish every one of the points."""
    ways = dict.fromkeys(frozenset[str]().union(*choice) for choice in product(*points))
    return [set(way) for way in ways if not any(other < way for other in ways)]


def weigh(audit: Auditor, findings: Findings) -> tuple[str, str, Ways]:
    """The verdict, its line of the policy, and the routes to it."""
    visit = audit.ed_visits().where(lambda visit: str(visit["stay_id"]) == audit.params["stay_id"])
    summaries = audit.notes()
    if not summaries:
        findings["summary"] = {"value": "none", "evidence": summaries}
        return "lack_of_data", "Lack of Data: the ED visit", [{"summary"}]
    if not visit:
        audit.decline("the ED visit is not in the chart")
    stay_id = visit[0]["stay_id"]
    doses = audit.doses(["Naloxone"], also=["Narcan"], itemids=[222021]).matching("", unless="buprenorphine")
    evidence = read_opioid_evidence(audit, findings, stay_id, doses)
    if evidence == "none":
        return "lack_of_data", "Lack of Data: neither naloxone", [{"opioid_evidence"}]
    departure, shown_by = read_departure(audit)
    condition = audit.sentences().where(lambda sentence: sentence.section == "Discharge Condition")
    context = condition + audit.sentences().matching(rf"{ANOXIC}|\bAMA\b")
    findings["departure"] = {"value": departure, "evidence": shown_by, "context": context}
    if departure in ("died", "anoxic_injury"):
        return "lack_of_data", "Lack of Data: the patient died", [{"departure"}]
    opioid = [{"opioid_evidence"}, *([{"poisoning_coded"}] if findings["poisoning_coded"]["value"] else [])]
    audited = all_of(opioid, [{"departure"}])

    faults, sound = acute_care(audit, findings, visit[0], doses)
    items = read_follow_through(audit)
    for name, (state, found, context) in items.items():
        decoys = {} if name == "addiction_contact" else {"naloxone_as_follow_through": doses}
        findings[name] = {"value": state, "evidence": found, "context": context, "decoys": decoys}
        if state == "uncertain":
            findings[name]["rules_out"] = found
    gaps = audit.sentences().matching(PARTIAL, examples=PARTIAL_EXAMPLES)
    findings["summary"] = {"value": "partial" if gaps else "complete", "evidence": gaps or summaries}
    if not gaps:
        findings["summary"]["rules_out"] = gaps
    done = [{name} for name, (state, *_) in items.items() if state == "done"]
    uncertain = any(state == "uncertain" for state, *_ in items.values())
    nothing_done = [{*items, "summary"}]
    if faults or done or not gaps:
        rule_out_injury(audit, findings)

    if faults:
        ways = faults if done or gaps or uncertain else faults + nothing_done
        return "no", "No: required naloxone", all_of(audited, ways)
    if done:
        return "yes", "Yes: at least one item", all_of(audited, sound, done)
    if gaps:
        return "lack_of_data", "Lack of Data: the summary is partial", all_of(sound, nothing_done)
    if uncertain:
        audit.cite("An item is uncertain if")
        return "medically_ambiguous", "Medically Ambiguous: an item", all_of(audited, sound, nothing_done)
    return "no", "No: otherwise", all_of(audited, nothing_done)


def rule_out_injury(audit: Auditor, findings: Findings) -> None:
    """Require a search for anoxic brain injury, which would end the audit.

    A finding with a search of the notes requires a search for each of its own wordings too. For `departure` those
    include "Home", which no term of the policy finds, so other findings carry this one.
    """
    injury = audit.sentences().matching(ANOXIC, examples=ANOXIC_EXAMPLES)
    for name in ("last_naloxone_time", "lowest_ed_respiratory_rate", "summary"):
        if finding := findings.get(name):
            finding["rules_out"] = finding.get("rules_out", Events()) + injury


def acute_care(audit: Auditor, findings: Findings, visit: Event, doses: Events) -> tuple[Ways, Ways]:
    """The ways to show a fault in acute care, and if there are none, the ways to show that it was sound."""
    faults: Ways = []
    treated = [{"opioid_evidence"}]
    if findings["opioid_evidence"]["value"] == "code_only":
        treated = [{"lowest_ed_respiratory_rate"}]
        if breathed_slowly(audit, findings, visit["stay_id"]):
            faults.append({"opioid_evidence", "lowest_ed_respiratory_rate"})
            findings["opioid_evidence"]["rules_out"] = naloxone_given(audit, visit["stay_id"], doses)
    hours = hours_observed(audit, findings, visit.time, doses)
    timed = [{"last_naloxone_time", *(["long_acting_opioid"] if 4 <= hours < 12 else [])}]
    required = 12 if took_long_acting(audit, findings) else 4
    too_short = hours < required
    excused = [{"departure"}] if findings["departure"]["value"] == "against_advice" else []
    if too_short:
        audit.cite("Shorter observation is no fault")
        faults += [] if excused else timed
    elif doses and not excused:
        too_late = doses.matching("naloxone").between(audit.admission.end - required * HOUR, None)
        findings["last_naloxone_time"]["rules_out"] = too_late
    return faults, all_of(treated, excused if too_short else excused + timed)


def naloxone_mentions(audit: Auditor) -> Events:
    examples = ["EMS gave naloxone.", "He received Narcan at the scene."]
    return audit.sentences().matching(NALOXONE, unless=FOR_HOME, examples=examples)


def naloxone_given(audit: Auditor, stay_id: int, doses: Events) -> Events:
    told = naloxone_mentions(audit).asserting(r"\b(gave|given|received|administered|continued)\b")
    return told + doses + audit.ed_records(stay_id, "dispensed").matching(NALOXONE).where(bool, name="Naloxone")


def read_opioid_evidence(audit: Auditor, findings: Findings, stay_id: int, doses: Events) -> str:
    naloxone, codes = naloxone_given(audit, stay_id, doses), audit.diagnoses(*POISONING)
    reading, found = (
        ("naloxone", naloxone) if naloxone else ("code_only", codes) if codes else ("none", naloxone + codes)
    )
    complaint = audit.sentences().matching(r"(suspected|possible) opioid overdose")
    decoys = {"chief_complaint": audit.ed_records(stay_id, "triage") + complaint}
    # That no naloxone was given is half of what "code_only" says.
    context = codes if naloxone else codes + naloxone_mentions(audit)
    findings["opioid_evidence"] = {"value": reading, "evidence": found, "context": context, "decoys": decoys}
    findings["poisoning_coded"] = {"value": bool(codes), "evidence": codes}
    return reading


def read_departure(audit: Auditor) -> tuple[str, Events]:
    admission, sentences = audit.admission, audit.sentences()
    record = Events((admission,)) + sentences.where(lambda sentence: sentence.section == "Discharge Disposition")
    if admission["discharge_location"] == "DIED" or admission.row.get("hospital_expire_flag"):
        return "died", record
    if injury := sentences.asserting(ANOXIC, unless=r"\b(fear|concern)\b").matching("irreversible|permanent"):
        return "anoxic_injury", injury
    told = sentences.asserting(AGAINST_ADVICE)
    if told or admission["discharge_location"] == "AGAINST ADVICE":
        return "against_advice", record + told
    return "ordinary", record


def breathed_slowly(audit: Auditor, findings: Findings, stay_id: int) -> bool:
    readings = audit.ed_records(stay_id, "triage") + audit.ed_records(stay_id, "vitals")
    rates = [float(reading["resprate"]) for reading in readings if reading["resprate"] is not None]
    if not rates:
        audit.decline("the ED recorded no respiratory rate")
    lowest = readings.where(lambda reading: reading["resprate"] == min(rates))
    findings["lowest_ed_respiratory_rate"] = {"value": min(rates), "evidence": lowest, "context": readings}
    if min(rates) >= 10:
        findings["lowest_ed_respiratory_rate"]["rules_out"] = readings.where(bool, resprate=9)
    return min(rates) < 10


def hours_observed(audit: Auditor, findings: Findings, arrival: datetime, doses: Events) -> float:
    def ended(dose: Event) -> datetime:
        return dose.end if dose.row.get("rate") else dose.time

    time = max(map(ended, doses), default=None)
    last = doses.where(lambda dose: ended(dose) == time)
    decoys = {"wrong_anchor": doses - last}
    findings["last_naloxone_time"] = {"value": time, "evidence": last, "context": doses, "decoys": decoys}
    return (audit.admission.end - (time or arrival)) / HOUR


def took_long_acting(audit: Auditor, findings: Findings) -> bool:
    examples = ["He had also taken methadone.", "He chewed a fentanyl patch."]
    examples += ["She took extended-release oxycodone.", "She swallowed MS Contin."]
    taken = audit.sentences().asserting(LONG_ACTING, examples=examples).asserting(TAKEN)
    findings["long_acting_opioid"] = {"value": bool(taken), "evidence": taken}
    return bool(taken)


def read_follow_through(audit: Auditor) -> dict[str, tuple[str, Events, Events]]:
    """Each item's state, what shows it, and what else bears on it."""

    def told(subject: str, verbs: str, examples: list[str], only: str = "") -> tuple[Events, Events]:
        """The sentences that say it was done, and those that leave it open."""
        mentions = audit.sentences().matching(subject, examples=examples).matching(only)
        doubted = mentions.matching(DOUBT)
        listed = mentions.where(lambda sentence: sentence.section == "Discharge Medications")
        return (mentions - doubted).asserting(rf"\b({verbs})\b") + listed, doubted

    def state(done: Events, doubted: Events) -> tuple[str, Events]:
        return ("done", done) if done else ("uncertain", doubted) if doubted else ("none", done)

    examples = ["Methadone was offered.", "He was started on buprenorphine.", "She was offered naltrexone."]
    examples += ["Suboxone was started.", "Vivitrol was offered."]
    offered, doubted = told(MEDICATION, "offered|started|initiated|inducted|continued|resumed", examples)
    for_pain = offered.matching(PAIN_ALONE)
    if for_pain:
        audit.cite("Such a drug does not count")
    doses = audit.doses(["Methadone", "Buprenorphine", "Naltrexone"]).matching("", unless="methylnaltrexone")
    treated = (offered - for_pain) + (doses - doses if for_pain or doubted else doses)
    examples = ["Intranasal naloxone was prescribed.", "He was handed a Narcan kit."]
    kit = told(NALOXONE, "given|handed|prescribed|offered|provided", examples, FOR_HOME)
    examples = ["Addiction medicine saw him.", "He met with a social worker.", "A recovery coach visited."]
    contact = told(SPECIALIST, "saw|seen by|met|visited|sat with|came by", examples)
    return {
        "oud_medication": (*state(treated, doubted), doses),
        "take_home_naloxone": (*state(*kit), Events()),
        "addiction_contact": (*state(*contact), Events()),
    }
