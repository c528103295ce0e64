"""policies/ischemic-stroke.md, applied to a chart."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
MINUTE = timedelta(minutes=1)
CLOCK = r"\b([01]?\d|2[0-3]):([0-5]\d)\b"
WELL_EXAMPLES = ["Last known well at 09:30.", "Symptom onset was at 09:30."]
LYSIS_EXAMPLES = ["tPA was withheld for a recent GI bleed.", "The patient refused alteplase."]
THROMBECTOMY_EXAMPLES = ["A large core ruled out thrombectomy.", "The family declined endovascular treatment."]
PUNCTURE_EXAMPLES = ["Groin puncture was at 11:05.", "The femoral artery was accessed at 11:05."]
ANGIOGRAM_EXAMPLE = "CT angiogram (CTA): occlusion of the left M1 segment."
THROMBECTOMY_EXAM = "CEREBRAL ANGIOGRAM WITH THROMBECTOMY"
VERDICT_LINES = {
    "no": "No: either treatment failed",
    "lack_of_data": "Lack of Data: either treatment is unknown",
    "medically_ambiguous": "Medically Ambiguous: either treatment",
    "yes": "Yes: both are met",
}

WELL = r"last (known|seen) (well|normal)|\bLKW\b|last seen at|symptoms began|\bonset\b"
LYSIS = r"\btPA\b|teplase|thromboly"
BARS_LYSIS = (
    r"GI bleed|(spine|major|intracranial) surgery|intra(cerebral|cranial) hemorrhage|head trauma"
    r"|labetalol|nicardipine|intubat|apixaban|rivaroxaban|dabigatran|\b(declined|refused)\b"
)
LOWERING, DELAYED = r"labetalol|nicardipine", r"delay|\bwait|held up|until|before|after"
TOO_MILD = r"non-?disabling|not disabling"
BARS_THROMBECTOMY = r"large core|active bleed|coagulopathy|recanaliz|bedbound|\b(declined|refused)\b"
DISMISSED = r"\bno bar\b"
DISPUTE = r"disagreed|no agreement|not reached agreement"
BLOCKED = r"occlu|cutoff"
LARGE_VESSEL = r"\b(ICA|M1|M2|basilar|vertebral|internal carotid)\b"
CORTICAL = r"aphasia|neglect|gaze (deviation|preference)|hemianopia"
PUNCTURE = rf"(puncture|accessed)\D{{0,20}}{CLOCK}"


@dataclass(eq=False)
class Arm:
    """One of the two treatments. Its findings are decisive only if it settles the verdict, so they wait for that."""

    name: str
    audit: Auditor
    said: Events
    arrival: datetime
    well: datetime | None
    needs_onset: bool = False
    lines: list[str] = field(default_factory=list)
    """The lines of the policy that give its outcome."""
    findings: list[tuple[str, Any, Events, bool, dict[str, Any]]] = field(default_factory=list)

    def note(self, name: str, value: Any, evidence: Events, *, matters: bool = True, **more: Any) -> None:
        self.findings.append((name, value, evidence, matters, more))

    def waive(self, name: str) -> None:
        """Mark a finding that was noted as one that could not have changed the outcome."""
        self.findings = [(n, v, e, matters and n != name, more) for n, v, e, matters, more in self.findings]

    def outcome(self, outcome: str, line: str) -> str:
        self.lines.append(line)
        return outcome

    def reason(self, name: str, about: Events, accepted: Events, dispute_line: str, **more: Any) -> str:
        """The outcome for a treatment that was late or not given."""
        disputed = about.matching(DISPUTE)
        if disputed:
            self.note(name, "disputed", disputed, **more)
            return self.outcome("medically_ambiguous", dispute_line)
        self.note(name, "accepted" if accepted else "none", accepted, **more)
        return "yes" if accepted else "no"


def decide(audit: Auditor) -> str:
    visit = audit.ed_visits().where(lambda visit: str(visit["stay_id"]) == audit.params["stay_id"])
    registered = Events((audit.admission,) if visit and visit[0]["hadm_id"] == audit.admission["hadm_id"] else ())
    audit.report("arrival_time", visit.time, visit + registered)
    said = audit.sentences().where(lambda line: line.section != "Family History")
    if visit.time is None or not said.asserting(r"ischemic stroke|\binfarct"):
        audit.cite("Lack of Data: the ED visit has no record")
        return "lack_of_data"
    well, told = last_known_well(said, visit.time)

    arms = [Arm(name, audit, said, visit.time, well) for name in ("thrombolysis", "thrombectomy")]
    outcomes = thrombolysis(arms[0]), thrombectomy(arms[1])
    verdict = next(verdict for verdict in VERDICT_LINES if verdict in outcomes)
    # Either failure settles the case. Any other verdict must rule out both, but with no onset thrombectomy cannot fail.
    if verdict == "no":
        needed = [arm for arm, outcome in zip(arms, outcomes, strict=True) if outcome == "no"]
    else:
        needed = arms[:1] if well is None and outcomes[0] == "lack_of_data" else arms
    audit.cite(VERDICT_LINES[verdict], *(line for arm in needed for line in arm.lines))
    timed = [arm.name for arm in needed if arm.needs_onset]
    audit.report("last_known_well", well, told, decisive=bool(timed), route=timed if verdict == "no" else ())
    for arm in arms:
        route = arm.name if verdict == "no" else ()
        for name, value, evidence, matters, more in arm.findings:
            audit.report(name, value, evidence, decisive=matters and arm in needed, route=route, **more)
    return verdict


def clock_before(hour: str, minute: str, limit: datetime) -> datetime:
    time = limit.replace(hour=int(hour), minute=int(minute), second=0)
    return time if time <= limit else time - 24 * HOUR


def last_known_well(said: Events, arrival: datetime) -> tuple[datetime | None, Events]:
    def time_in(sentence: Event) -> datetime | None:
        if clock := re.search(CLOCK, sentence.text or ""):
            return clock_before(clock[1], clock[2], arrival)
        interval = re.search(r"(\d+) minutes before", sentence.text or "")
        return arrival - int(interval[1]) * MINUTE if interval else None

    told = said.matching(WELL, examples=WELL_EXAMPLES).where(time_in)
    return (time_in(told[0]) if told else None), told


def thrombolysis(arm: Arm) -> str:
    audit, arrival, well = arm.audit, arm.arrival, arm.well
    doses = audit.doses(["Alteplase"], arrival, arrival + 24 * HOUR, also=["Tenecteplase"], itemids=[221319])
    needle = doses.matching("", unless="catheter").first()
    too_late_to_treat = well is not None and arrival - well > 3.5 * HOUR
    # A late dose must be the first. Whoever found it need not look for the other drug.
    is_late = needle.time is not None and needle.time - arrival > HOUR
    earlier = audit.doses([needle[0].name], arrival, arrival + HOUR) if is_late and "emar_id" in needle[0].row else ()
    arm.note("needle_time", needle.time, needle, context=arm.said.asserting(LYSIS) if needle else (), rules_out=earlier)
    if needle.time:
        arm.needs_onset = needle.time - arrival <= HOUR
        if arm.needs_onset and well and needle.time - well <= 4.5 * HOUR:
            return arm.outcome("yes", "A dose is on time")
        if arm.needs_onset and well is None:
            return arm.outcome("lack_of_data", "A dose past either limit")
        arm.lines += ["A dose is on time", "A dose past either limit"]
        return lysis_reason(arm, "Accepted reasons for delay")

    emar = audit.emar()
    arm.note("emar_present", bool(emar), emar, matters=not emar)
    if not emar and (
        audit.prescriptions(["teplase"], arrival, arrival + 24 * HOUR)
        or audit.billed_procedures().matching("thrombolytic")
    ):
        return "lack_of_data"
    if too_late_to_treat:
        arm.needs_onset = True
        return arm.outcome("yes", "Otherwise, with no dose, it is met")
    arm.lines.append("For a patient who arrived by 3.5 hours" if well else "With no dose and no recorded onset")
    outcome = lysis_reason(arm, "Accepted reasons to withhold")
    arm.needs_onset = outcome != "yes"
    return "lack_of_data" if well is None and outcome != "yes" else outcome


def lysis_reason(arm: Arm, line: str) -> str:
    """The outcome by the reason given. `line` is the policy's list of the reasons that would be accepted."""
    about = arm.said.matching(LYSIS, examples=LYSIS_EXAMPLES)
    accepted = about.asserting(BARS_LYSIS, unless=DISMISSED) + about.matching(TOO_MILD)
    # A sentence that only lists both drugs gives no reason for a delay.
    listed = accepted.matching(LOWERING, unless=DELAYED)
    # One that starts with "tPA" is read as part of the sentence before it, whose negation does not apply to it.
    accepted = (accepted - listed) + about.matching("had to wait").matching(LOWERING)
    if about.matching("warfarin|INR|platelet|thrombocytopeni"):
        line = "Warfarin or a high INR"
    elif about.matching("disabling"):
        line = "So are a direct oral anticoagulant"
    arm.lines.append(line)
    results = Events()
    if on_warfarin := about.matching("warfarin|INR"):
        inr = arm.audit.labs("inr").first()
        results += inr
        if inr.value is not None and inr.value > 1.7:
            accepted += on_warfarin
    if low_platelets := about.matching("platelet|thrombocytopeni"):
        count = arm.audit.labs("platelets").first()
        results += count
        if count.value is not None and count.value < 100:
            accepted += low_platelets
    lowering = arm.audit.doses(["Labetalol", "Nicardipine"], arm.arrival, arm.arrival + 4.5 * HOUR)
    context = lowering + listed + results + arm.said.matching("NIHSS")
    return arm.reason("lysis_reason", about, accepted, "Where the summary says that clinicians", context=context)


def impression(arm: Arm, study: Events) -> tuple[Events, Events]:
    """A report's conclusion, and all that would bear it out: the report, and the summary's copies."""
    lines = arm.audit.sentences(study).where(lambda line: line.section == "IMPRESSION")
    return lines, study + arm.said.where(lambda line: any(str(own.text) in str(line.text) for own in lines))


def occlusion(arm: Arm, studies: Events) -> str:
    if angiogram := studies.matching(r"\b(CTA|MRA)\b.*\b(HEAD|BRAIN)\b").first():
        lines, evidence = impression(arm, angiogram)
        found = "large_vessel" if lines.matching(LARGE_VESSEL).asserting(BLOCKED) else "no_large_vessel"
    else:
        exam = arm.said.where(lambda line: line.section == "Physical Exam")
        evidence = exam.matching(f"NIHSS|{CORTICAL}")
        score = re.search(r"NIHSS\D{0,12}(\d+)", " ".join(str(line.text) for line in evidence))
        if score is None:
            return "unknown"
        arm.lines.append("With no angiogram, an occlusion is suspected")
        found = "suspected" if int(score[1]) >= 6 and evidence.asserting(CORTICAL) else "not_suspected"
    # An angiogram would outrank the exam.
    rules_out = () if angiogram else angiogram.where(bool, exam="CTA HEAD AND CTA NECK", text=ANGIOGRAM_EXAMPLE)
    arm.note("occlusion", found, evidence, context=studies, rules_out=rules_out)
    return found


def perfusion(arm: Arm, studies: Events, *, matters: bool = True) -> str:
    study = studies.matching("PERFUSION").where(bool, exam="CT BRAIN PERFUSION").first()
    found, evidence = "none", study
    if study:
        lines, evidence = impression(arm, study)
        volumes = [int(volume) for volume in re.findall(r"(\d+) mL", " ".join(str(line.text) for line in lines))]
        if len(volumes) < 2:
            arm.audit.decline("the perfusion report gives no volumes")
        core, starved = min(volumes), max(volumes)
        found = "favorable" if core < 70 and starved >= 1.8 * core else "unfavorable"
    beyond_six_hours = arm.well is not None and arm.arrival - arm.well > 6 * HOUR
    arm.note("perfusion", found, evidence, matters=matters and (bool(study) or beyond_six_hours))
    return found


def thrombectomy(arm: Arm) -> str:
    audit, arrival, well = arm.audit, arm.arrival, arm.well
    studies = audit.imaging()
    vessels = occlusion(arm, studies)
    if vessels in ("no_large_vessel", "not_suspected"):
        return arm.outcome("yes", "Thrombectomy is met if")
    arm.needs_onset = True
    if well and arrival - well > 24 * HOUR:
        arm.waive("occlusion")
        return arm.outcome("yes", "Thrombectomy is met if")
    if vessels == "unknown":
        return arm.outcome("lack_of_data", "With neither an angiogram")
    if vessels == "suspected":
        return omitted(arm, "A suspected occlusion calls for")

    reports = studies.matching("THROMBECTOMY")
    written = arm.said + audit.sentences(reports) if reports else arm.said
    timed = written.matching(PUNCTURE, examples=PUNCTURE_EXAMPLES)
    clock = re.search(PUNCTURE, str(timed[0].text), re.IGNORECASE) if timed else None
    puncture = clock_before(clock[2], clock[3], arrival + 24 * HOUR) if clock else None
    done = reports or audit.billed_procedures().matching("intracranial artery|head and neck vessel")
    a_report = reports.where(bool, exam=THROMBECTOMY_EXAM, text=PUNCTURE_EXAMPLES[0])
    rules_out = () if reports or timed else a_report.between(arrival, arrival + 24 * HOUR)
    arm.note("puncture_time", puncture, timed + Events(reports.items) if timed else timed, rules_out=rules_out)
    if done and not (puncture and well):
        if well and arrival - well > 6 * HOUR:
            perfusion(arm, studies, matters=False)
        return arm.outcome("lack_of_data", "A thrombectomy that was reported or billed")
    if puncture and well and puncture - well <= 6 * HOUR:
        return arm.outcome("yes", "A puncture is on time")
    tissue = perfusion(arm, studies)
    if puncture and well:
        arm.lines.append("A puncture is on time")
        if tissue == "favorable" and puncture - well <= 24 * HOUR:
            return "yes"
        return arm.outcome(thrombectomy_reason(arm), "A later puncture fails")
    if tissue == "unfavorable":
        arm.needs_onset = False
        return arm.outcome("yes", "With an occlusion and no thrombectomy")
    outcome = omitted(arm, "With an occlusion and no thrombectomy")
    if outcome == "yes":
        arm.waive("perfusion")
        return outcome
    unknown = well is not None and arrival - well > 6 * HOUR and tissue == "none"
    return arm.outcome("lack_of_data" if unknown else outcome, "Otherwise it fails if")


def omitted(arm: Arm, line: str) -> str:
    """The outcome for an angiogram or a thrombectomy that was due under this line, and was not done."""
    outcome = arm.outcome(thrombectomy_reason(arm), line)
    arm.needs_onset = outcome != "yes"
    if arm.well is None and outcome != "yes":
        return arm.outcome("lack_of_data", "With no recorded onset, an omitted")
    return outcome


def thrombectomy_reason(arm: Arm) -> str:
    about = arm.said.matching(r"thrombectomy|endovascular|angiogra|\bCTA\b", examples=THROMBECTOMY_EXAMPLES)
    return arm.reason("thrombectomy_reason", about, about.asserting(BARS_THROMBECTOMY), "An unsettled disagreement")
