"""NEU-240, its definitions and its practice notices, applied to a chart."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Events

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
WORST_FIRST = ("no", "lack_of_data", "medically_ambiguous", "yes")
OTHER_ANTITHROMBOTICS = ["Enoxaparin", "Warfarin", "Apixaban", "Rivaroxaban", "Dabigatran", "Clopidogrel", "Ticagrelor"]
ANTITHROMBOTIC_ITEMS = [225975, 225152, 225906]
SEEN_WELL = ["He was last known well (LKW), last seen normal, at 09:30, before the onset."]
BLED = ["He once had an intracranial hemorrhage (ICH), a brain bleed.", "She once had a subdural hematoma (SDH)."]
NOT_LYSED = ["Thrombolysis with tPA (alteplase) was withheld for active bleeding."]
NOT_RETRIEVED = ["The family declined endovascular thrombectomy."]
PUNCTURED = ["Groin puncture for thrombectomy was at 11:05.", "The femoral artery was accessed at 11:05."]
OCCLUDED = ["There is an occlusion of the left M2 segment."]


@dataclass(eq=False)
class Arm:
    """One of the two treatments. Its findings are decisive only if it settles the verdict, so they wait for that."""

    name: str
    audit: Auditor
    arrival: datetime
    well: datetime | None
    clocks: set[str] = field(default_factory=set)
    """Which of arrival_time and last_known_well its outcome rests on."""
    lines: list[str] = field(default_factory=list)
    findings: list[tuple[str, Any, Events, dict[str, Any]]] = field(default_factory=list)
    waived: set[str] = field(default_factory=set)
    """The findings that could not have changed its outcome."""

    def note(self, name: str, value: Any, evidence: Events, **more: Any) -> None:
        self.findings.append((name, value, evidence, more))

    def outcome(self, outcome: str, line: str) -> str:
        self.lines.append(line)
        return outcome

    def arrived_after(self, hours: float) -> bool:
        return self.well is not None and self.arrival - self.well > hours * HOUR

    def use_both_clocks(self) -> None:
        self.clocks |= {"arrival_time", "last_known_well"}

    def reason(self, name: str, accepted: Events, refused: Events, **more: Any) -> str:
        """Note the reason given for a treatment that was late or withheld, and return its standing."""
        divided = self.audit.noted("divided_on", self.name)
        standing = "disputed" if divided else "accepted" if accepted else "none"
        more["context"] = more.get("context", Events()) + accepted
        self.note(name, standing, divided or accepted, decoys={"unaccepted_reason": refused}, **more)
        return standing


def decide(audit: Auditor) -> str:
    visits = audit.ed_visits()
    visit = visits.where(lambda each: str(each["stay_id"]) == audit.params["stay_id"])
    if visit.time is None:
        audit.decline("the ED visit is not in the chart")
    notes = audit.notes() + audit.notes("radiology")
    accounts = audit.noted("seen_well", of=notes, examples=SEEN_WELL)
    well = max((account["value"] for account in accounts), default=None)
    first = visits.where(lambda each: (well or visit[0].time) <= each.time <= visit[0].time).first()

    arms = [Arm(name, audit, first[0].time, well) for name in ("thrombolysis", "thrombectomy")]
    outcomes = thrombolysis(arms[0], visit[0]["stay_id"]), thrombectomy(arms[1])
    verdict = min(outcomes, key=WORST_FIRST.index)
    # Either failure settles the case. Any other verdict must rule out both, but with no onset thrombectomy cannot fail.
    if verdict == "no":
        needed = [arm for arm, outcome in zip(arms, outcomes, strict=True) if outcome == "no"]
    else:
        needed = arms[:1] if well is None and outcomes[0] == "lack_of_data" else arms
    audit.cite(*(line for arm in needed for line in arm.lines))

    def report_clock(name: str, value: datetime | None, evidence: Events, **more: Any) -> None:
        timed = [arm.name for arm in needed if name in arm.clocks]
        audit.report(name, value, evidence, decisive=bool(timed), route=timed if verdict == "no" else (), **more)

    registered = Events((audit.admission,) if first[0] == visit[0] else ())
    report_clock("arrival_time", first.time, Events(first.items) + registered, decoys={"wrong_anchor": visits - first})
    latest = accounts.where(lambda account: account["value"] == well)
    found_ill = {"wrong_anchor": audit.noted("seen_ill", of=notes)}
    report_clock("last_known_well", well, latest, context=accounts, decoys=found_ill)
    for arm in arms:
        for name, value, evidence, more in arm.findings:
            decisive, route = arm in needed and name not in arm.waived, arm.name if verdict == "no" else ()
            audit.report(name, value, evidence, decisive=decisive, route=route, **more)
    return verdict


def thrombolysis(arm: Arm, stay_id: int) -> str:
    audit, end = arm.audit, arm.arrival + DAY
    doses = audit.doses(["Alteplase"], arm.arrival, end, also=["Tenecteplase"], itemids=[221319])
    if needle := doses.matching("", unless="catheter").first():
        return given(arm, needle, stay_id)
    arm.note("needle_time", None, needle)
    emar = audit.emar()
    arm.note("emar_present", bool(emar), emar)
    if emar:
        arm.waived.add("emar_present")
    elif audit.prescriptions(["teplase"], arm.arrival, end):
        # An earlier bleed would not change this, since the record does not show that the drug was given.
        return "lack_of_data"
    return withheld(arm)


def earlier_bleed(arm: Arm) -> bool:
    audit = arm.audit
    notes = audit.notes("discharge", "any") + audit.notes("radiology", "any")
    bled = audit.noted("bleed", "intracranial", of=notes, examples=BLED)
    arm.note("earlier_bleed", bool(bled), bled, decoys={"misread_note": audit.noted("bleed", "other", of=notes)})
    return bool(bled)


def given(arm: Arm, needle: Events, stay_id: int) -> str:
    """Return the outcome for a dose. One fault settles it, and leaves the other findings without weight."""
    audit, settings, time = arm.audit, arm.audit.settings, needle[0].time
    limit = needle_limit(arm, time, stay_id)
    is_late = time - arm.arrival > limit * MINUTE
    # A late dose must be the first. Whoever found it need not look for the other drug.
    earlier = audit.doses([needle[0].name], arm.arrival, arm.arrival + limit * MINUTE) if is_late else ()
    arm.note("needle_time", time, needle, rules_out=earlier)
    if is_late:
        accepted = audit.noted("delayed_for", "accepted", examples=NOT_LYSED)
        is_late = arm.reason("lysis_reason", accepted, audit.noted("delayed_for", "other")) == "none"
    close = time + settings.hold_hours * HOUR
    early = audit.doses(["Heparin", "Aspirin"], time, close, also=OTHER_ANTITHROMBOTICS, itemids=ANTITHROMBOTIC_ITEMS)
    early = early.matching("", unless="flush|lock")
    arm.note("early_antithrombotic", bool(early), early)

    past_window = arm.well is not None and time - arm.well > settings.lysis_hours * HOUR
    faults = {
        "The needle time is to be within": (is_late, {"arrival_time", "lysis_reason", "high_pressure"}),
        "The needle time must also be": (past_window, {"last_known_well"}),
        "Treating a patient who had": (earlier_bleed(arm), {"earlier_bleed"}),
        "No anticoagulant or antiplatelet drug": (bool(early), {"early_antithrombotic"}),
    }
    for line, (is_fault, rests_on) in faults.items():
        if is_fault:
            arm.clocks = rests_on
            arm.waived = {name for name, *_ in arm.findings} - rests_on - {"needle_time"}
            return arm.outcome("no", line)
    arm.use_both_clocks()
    arm.lines += faults
    return "yes" if arm.well else "lack_of_data"


def needle_limit(arm: Arm, needle: datetime, stay_id: int) -> float:
    """Return how many minutes after arrival the dose was due."""
    audit, settings = arm.audit, arm.audit.settings
    if not audit.amended or arm.arrival.date() < settings.revised_from:
        return float(settings.needle_minutes)
    if settings.revised_minutes < (needle - arm.arrival) / MINUTE <= settings.needle_minutes:
        arm.lines.append("The thrombolytic is now mixed")
        readings = audit.ed_records(stay_id, "triage") + audit.ed_records(stay_id, "vitals").between(None, needle)
        high = readings.where(lambda reading: (reading["sbp"] or 0) >= settings.systolic, sbp=settings.systolic)
        arm.note("high_pressure", bool(high), high, context=readings)
        if high:
            return float(settings.needle_minutes)
    return float(settings.revised_minutes)


def withheld(arm: Arm) -> str:
    if arm.arrived_after(arm.audit.settings.eligible_hours):
        arm.use_both_clocks()
        return arm.outcome("yes", "No thrombolytic is expected")
    standing = reason_to_withhold(arm)
    if standing == "accepted":
        return arm.outcome("yes", "For anyone else, withholding")
    if earlier_bleed(arm):
        arm.waived |= {"lysis_reason", "first_inr", "operation_date"}
        return arm.outcome("yes", "No thrombolytic is expected")
    arm.use_both_clocks()
    if arm.well and standing == "disputed":
        return arm.outcome("medically_ambiguous", "Where a treatment that would otherwise")
    return arm.outcome("no" if arm.well else "lack_of_data", "For anyone else, withholding")


def reason_to_withhold(arm: Arm) -> str:
    audit, settings = arm.audit, arm.audit.settings
    accepted, provisos = audit.noted("withheld_for", "accepted", examples=NOT_LYSED), Events()
    if warfarin := audit.noted("withheld_for", "warfarin"):
        inr = audit.labs("inr").first()
        arm.note("first_inr", inr.value, inr, decoys={"void_result": audit.labs("inr", void=True)})
        provisos += inr
        if (inr.value or 0) > settings.inr:
            accepted += warfarin
    if operation := audit.noted("withheld_for", "operation"):
        before = audit.admissions().between(None, arm.arrival).last()
        done = audit.billed_procedures(before[0]["hadm_id"]).last()
        arm.note("operation_date", done[0].time.date(), done)
        provisos += done
        if (arm.arrival.date() - done[0].time.date()).days <= settings.surgery_days:
            accepted += operation
    return arm.reason("lysis_reason", accepted, audit.noted("withheld_for") - accepted, context=provisos)


def occlusion(arm: Arm, studies: Events) -> str:
    audit = arm.audit
    angiogram = studies.matching(r"\b(CTA|MRA)\b.*\b(HEAD|BRAIN)\b").where(bool, exam="CTA HEAD AND CTA NECK").first()
    if not angiogram:
        arm.note("occlusion", "none", angiogram)
        return "none"
    in_reports = audit.noted("vessels", of=angiogram, examples=OCCLUDED)
    found = (in_reports.where(lambda reading: reading.ref != angiogram[0].ref) or in_reports)[0].name
    readings = in_reports + audit.noted("vessels")
    final = readings.where(lambda reading: reading.name == found)
    corrected = Events((readings - final).items)
    arm.note(
        "occlusion",
        found,
        Events(final.items + (() if corrected else angiogram.items)),
        context=studies,
        decoys={"misread_note": corrected},
        rules_out=() if found == "large_vessel" else in_reports,
    )
    return found


def perfusion(arm: Arm, studies: Events) -> str:
    audit, settings = arm.audit, arm.audit.settings
    study = studies.matching("PERFUSION").where(bool, exam="CT BRAIN PERFUSION").first()
    found, evidence = "none", study
    if study:
        volumes = audit.noted("volumes", of=study) + audit.noted("volumes")
        core, ratio = volumes[0]["core"], round(volumes[0]["underperfused"] / volumes[0]["core"], 2)
        found = "favorable" if core < settings.core_ml and ratio >= settings.mismatch else "unfavorable"
        evidence = Events(volumes.items + study.items)
    arm.note("perfusion", found, evidence)
    return found


def thrombectomy(arm: Arm) -> str:
    audit, settings = arm.audit, arm.audit.settings
    studies = audit.imaging()
    vessels = occlusion(arm, studies)
    if vessels == "no_large_vessel":
        return arm.outcome("yes", "Thrombectomy is not called for")
    if arm.arrived_after(settings.late_hours):
        arm.use_both_clocks()
        arm.waived.add("occlusion")
        return arm.outcome("yes", "Thrombectomy is not called for")
    if vessels == "none":
        return arm.outcome("lack_of_data", "Thrombectomy is not called for")

    reports = studies.matching("THROMBECTOMY")
    timed = audit.noted("puncture", of=audit.notes() + Events(reports.items), examples=PUNCTURED)
    if not reports and not timed:
        a_report = reports.where(bool, exam="CEREBRAL ANGIOGRAM WITH THROMBECTOMY", text=PUNCTURED[0])
        arm.note("puncture_time", None, timed, rules_out=a_report.between(arm.arrival, arm.arrival + DAY))
        return untreated(arm, studies)
    puncture = timed[0]["value"] if timed else None
    arm.note("puncture_time", puncture, Events(timed.items + reports.items) if timed else timed)
    arm.lines.append("The puncture time is to be within")
    if puncture is None:
        return "lack_of_data"
    arm.clocks.add("last_known_well")
    if arm.well is None:
        return "lack_of_data"
    if puncture - arm.well <= settings.puncture_hours * HOUR:
        return "yes"
    is_favorable = perfusion(arm, studies) == "favorable"
    return "yes" if is_favorable and puncture - arm.well <= settings.late_hours * HOUR else "no"


def untreated(arm: Arm, studies: Events) -> str:
    """Return the outcome for a large-vessel occlusion with no thrombectomy."""
    audit, tissue = arm.audit, perfusion(arm, studies)
    if tissue == "unfavorable":
        return arm.outcome("yes", "An occlusion may be left untreated")
    accepted = audit.noted("not_retrieved_for", "accepted", examples=NOT_RETRIEVED)
    standing = arm.reason("thrombectomy_reason", accepted, audit.noted("not_retrieved_for", "other"))
    if standing == "accepted":
        arm.waived.add("perfusion")
        return "yes"
    arm.use_both_clocks()
    if arm.well is None or (arm.arrived_after(audit.settings.puncture_hours) and tissue == "none"):
        return arm.outcome("lack_of_data", "Otherwise leaving it untreated")
    if standing == "disputed":
        return arm.outcome("medically_ambiguous", "Where a treatment that would otherwise")
    return arm.outcome("no", "Otherwise leaving it untreated")
