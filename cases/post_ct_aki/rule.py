"""policies/post-ct-aki.md, applied to a chart."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Events

SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)
WINDOW = 48 * HOUR
ORDER_TO_SCAN = 3 * HOUR

DIALYSIS = (
    r"\b(ESRD|ESKD|end.stage (renal|kidney) disease|dialyzes"
    r"|(on|maintenance|chronic|outpatient) (HD|(hemo|peritoneal )?dialysis))\b"
)
DIALYSIS_EXAMPLES = ["He has ESRD.", "She is on maintenance dialysis.", "He is on HD three times a week."]
CKD = r"\b(CKD|chronic (kidney disease|renal (insufficiency|failure)))\b"
CKD_EXAMPLES = ["History of CKD.", "He has chronic kidney disease."]
RUNGS = {
    "medically_ambiguous": "Medically Ambiguous: the peak meets",
    "yes": "Yes: the peak meets",
    "lack_of_data": "Lack of Data: creatinine was drawn only once",
    "no": "No: otherwise",
}


@dataclass(frozen=True)
class Reading:
    """The creatinine results that the policy picks out, given a time zero."""

    lookback: Events
    measured: Events
    """The baseline by step 1 or 2."""
    window: Events

    @property
    def draws(self) -> int:
        return len({result.time for result in self.window})

    def verdict(self, estimate: float | None) -> str:
        baseline, peak = self.measured.value or estimate, self.window.highest().value
        if baseline is None or peak is None:
            return "lack_of_data"
        if not meets_criteria(peak, baseline):
            return "no" if self.draws >= 2 else "lack_of_data"
        highest = self.lookback.highest().value or baseline
        unstable = round(highest / baseline, 2) >= 1.5 and round(highest - baseline, 2) >= 0.5
        return "medically_ambiguous" if unstable and not meets_criteria(peak, highest) else "yes"


def meets_criteria(peak: float, baseline: float) -> bool:
    return round(peak - baseline, 2) >= 0.3 or round(peak / baseline, 2) >= 1.5


def creatinine(audit: Auditor, start: datetime, end: datetime) -> Events:
    return audit.labs("creatinine", start, end).where(lambda result: result.value)


def read(audit: Auditor, zero: datetime) -> Reading:
    admitted = audit.admission.time
    lookback = creatinine(audit, admitted - 365 * DAY, admitted - 90 * DAY)
    measured = lookback.lowest() or lookback + creatinine(audit, audit.arrival(), zero + 6 * HOUR).first()
    return Reading(lookback, measured, creatinine(audit, zero + SECOND, zero + WINDOW))


def decide(audit: Auditor) -> str:
    by_order = audit.lacks("radiology_notes")
    scans = audit.orders("Radiology", "CT Scan") if by_order else audit.imaging("CT")
    index = scans.first()
    decoys = {"wrong_anchor": scans + audit.imaging() - index}
    # Any body region counts, with or without contrast.
    any_kind = scans if by_order else scans + scans.where(bool, exam="CT HEAD W/O CONTRAST")
    if (zero := index.time) is None:
        audit.report("ct_time", None, any_kind, decoys=decoys)
        audit.cite("Lack of Data: there is no index scan")
        return "lack_of_data"

    dialysis = on_dialysis(audit, zero)
    earlier = Events() if dialysis else any_kind.between(None, zero - HOUR / 2)
    audit.report("ct_time", zero, index, decoys=decoys, rules_out=earlier)
    reading = read(audit, zero)
    estimate, basis = (None, Events()) if reading.measured else estimated(audit, reading, decisive=not dialysis)
    verdict = "medically_ambiguous" if dialysis else reading.verdict(estimate)
    if len({result.value for result in reading.measured}) > 1:
        audit.decline("two admission creatinines were drawn at one time, and differ")
    if by_order and not dialysis and read(audit, zero + ORDER_TO_SCAN).verdict(estimate) != verdict:
        audit.decline("the verdict turns on how soon after its order the scan ran")

    baseline, peak = reading.measured.value or estimate, reading.window.highest()
    compared = not dialysis and baseline is not None and bool(peak)
    every = creatinine(audit, audit.admission.time - 730 * DAY, max(audit.admission.end, zero + 2 * WINDOW))
    outside = {"outside_window": every - reading.window}
    audit.report(
        "baseline_creatinine",
        baseline,
        basis if estimate else reading.measured,
        decisive=not dialysis and (bool(peak) or baseline is None),
        route=() if peak else "no_baseline",
        decoys={"wrong_baseline": every - reading.measured},
        rules_out=reading.measured if estimate and compared else (),
    )
    needed, route = compared or not (dialysis or peak), "no_peak" if baseline is None and not peak else ()
    audit.report("peak_creatinine", peak.value, peak, decisive=needed, route=route, decoys=outside)
    if highest := reading.lookback.highest():
        met = compared and verdict in ("yes", "medically_ambiguous")
        audit.report("lookback_highest", highest.value, highest, decisive=met)
    else:
        # A later step gives the baseline only where the look-back period has been searched, and is empty.
        audit.report("lookback_highest", None, highest, decisive=compared)
    if peak:
        counts = compared and verdict in ("no", "lack_of_data")
        rows = [len(reading.window)]
        audit.report("window_draws", reading.draws, reading.window, decisive=counts, accept=rows, decoys=outside)
    audit.report(
        "on_dialysis",
        bool(dialysis),
        dialysis,
        decoys={"negated_mention": audit.sentences().matching(r"dialysis|\bHD\b|\bESRD\b") - dialysis},
    )
    record_context(audit, zero)
    audit.cite(*(dialysis_lines(dialysis) if dialysis else creatinine_lines(reading, estimate, verdict)))
    return verdict


def dialysis_lines(dialysis: Events) -> list[str]:
    """The lines of the policy that decide the case of a patient on dialysis."""
    by_table = {
        "diagnoses_icd": "A code of this admission for end-stage",
        "discharge_notes": "summary says that the patient has",
    }
    shown = [by_table.get(event.ref.partition(":")[0], "A dialysis order in poe") for event in dialysis]
    return [*shown, "Medically Ambiguous: the patient is on dialysis"]


def creatinine_lines(reading: Reading, estimate: float | None, verdict: str) -> list[str]:
    """The lines of the policy that decide any other case."""
    if not reading.window:
        return ["Lack of Data: the window holds no"]
    if reading.measured:
        steps = ["Step 1:"] if reading.lookback else ["Step 2:"]
    elif estimate:
        steps = ["Step 3, only", "That estimate is"]
    else:
        return ["Step 1:", "Step 2:", "Step 3, only", "Lack of Data: the window holds no"]
    return [*steps, "The peak meets the criteria if", RUNGS[verdict]]


def summary_says(audit: Auditor, pattern: str, examples: list[str]) -> Events:
    said = audit.sentences()
    # Where the summary goes unread, the prompt says to judge from the other sources.
    return Events() if said.unavailable else said.asserting(pattern, examples=examples)


def on_dialysis(audit: Auditor, zero: datetime) -> Events:
    close = min(zero + WINDOW, audit.admission.end)
    coded = audit.diagnoses(["N186", "Z992"], ["5856", "V4511"])
    shown = coded + audit.orders("Hemodialysis").between(None, close) + summary_says(audit, DIALYSIS, DIALYSIS_EXAMPLES)
    shown += audit.icu_procedures([225441, 225802, 225803, 225805, 225809, 225955]).between(None, close)
    return shown + audit.orders("General Care", "Dialysis").between(None, close)


def estimated(audit: Auditor, reading: Reading, *, decisive: bool) -> tuple[float | None, Events]:
    """Step 3, and the rows that it rests on."""
    ckd = audit.diagnoses(["N189", "N18"], ["5859", "585"]) + summary_says(audit, CKD, CKD_EXAMPLES)
    needed = decisive and (bool(reading.window) or not ckd)
    audit.report("ckd_documented", bool(ckd), ckd, decisive=needed, route=() if reading.window else "no_baseline")
    if not ckd:
        return None, ckd
    patient = audit.patient()
    age = patient["anchor_age"] + audit.admission.time.year - patient["anchor_year"]
    factor = 0.742 if patient["gender"] == "F" else 1
    return round((175 * age**-0.203 * factor / 75) ** (1 / 1.154), 2), Events((patient, audit.admission)) + ckd


def record_context(audit: Auditor, zero: datetime) -> None:
    names = ["Vancomycin", "Gentamicin", "Ketorolac", "Ibuprofen"]
    others = ["Tobramycin", "Amikacin", "Amphotericin", "Ambisome", "Naproxen"]
    doses = audit.doses(names, zero - WINDOW, zero + WINDOW, also=others)
    systemic = doses.matching("", unless="oral liquid|enema|lock|ophth|cream|inhal")
    systemic -= systemic.matching("Vancomycin").where(lambda dose: not (dose["route"] or "IV").startswith("IV"))
    # Whether an enteral or topical form counts is not worth a defect.
    accept = [True] if doses else []
    audit.report("nephrotoxin_given", bool(systemic), systemic, decisive=False, accept=accept, context=doses)
    billed = audit.diagnoses(["N179", "N17"], ["5849", "584"])
    audit.report("aki_billed", bool(billed), billed, decisive=False)
