"""policies/kidney-function-trend.md, applied to a chart."""

import re
from dataclasses import dataclass
from itertools import takewhile

from pytest_clinicare import Auditor, Event, Events

CATEGORY_FLOORS = (90, 60, 45, 30, 15)
CKD_ICD10, CKD_ICD9 = ["N183", "N184", "N185", "N186"], ["5853", "5854", "5855", "5856"]

MAINTENANCE = r"(maintenance|long-term|chronic|thrice-weekly) (\w*dialysis|HD)\b"
BEGUN = (
    rf"\b(started on|began|initiated on) {MAINTENANCE}|{MAINTENANCE} was (initiated|started)"
    r"|\b(underwent|received) an? [\w -]*(kidney|renal) transplant"
)
ESTABLISHED = rf"\b(ESRD|renal disease) on (\w*dialysis|HD|PD)\b|\bon {MAINTENANCE}|\bs/p (kidney|renal) transplant"
REPLACEMENT_EXAMPLE = "Began maintenance hemodialysis (HD), with dialysis to continue until a kidney transplant."
CKD = r"(CKD|(kidney|renal) disease)"
PROGRESSED = rf"\b{CKD} has (progressed|worsened|advanced)|\bprogression of (\w+ ){{0,2}}{CKD}|\bprogressive CKD"
PROGRESSED_EXAMPLE = "Renal notes progression: the chronic kidney disease (CKD) has progressed, advanced and worsened."
MUSCLE_LOSS = r"\b(cachexia|cachectic|sarcopeni[ac]|(muscle|temporal) wasting|frail(ty)?)\b"
MUSCLE_EXAMPLE = "Frail and cachectic: frailty with cachexia, sarcopenia and muscle wasting."
CYSTATIN = r"\bcystatin C\b\D*(\d+\.\d+) mg/L"


@dataclass(frozen=True)
class Baseline:
    admission: Event
    results: Events
    egfr: int


def egfr(creatinine: float, age: int, sex: str) -> int:
    knee, power, scale = (0.7, -0.241, 1.012) if sex == "F" else (0.9, -0.302, 1)
    ratio = creatinine / knee
    return round(float(142 * min(ratio, 1) ** power * max(ratio, 1) ** -1.2 * 0.9938**age * scale))


def category(baseline: Baseline) -> int:
    """From 0 for G1 to 5 for G5."""
    return sum(baseline.egfr < floor for floor in CATEGORY_FLOORS)


def fell(baseline: Baseline, reference: Baseline, percent: int) -> bool:
    return 100 * baseline.egfr <= (100 - percent) * reference.egfr


def decide(audit: Auditor) -> str:
    said = audit.sentences(audit.notes(hadm_id="any"))
    creatinine = audit.labs("creatinine").where(lambda result: result.value)
    baselines, unmeasured = find_baselines(audit, creatinine)
    replacement, on_replacement = kidney_replacement(audit, said)
    quoted = said.matching(CYSTATIN, examples=["Cystatin C was 1.50 mg/L."])
    cystatin = {s["hadm_id"]: float(found[1]) for s in quoted if (found := re.search(CYSTATIN, s.text or "", re.I))}
    series = [*cystatin.values()] if len(cystatin) >= 3 else []
    rose = bool(series) and round(min(series[-2:]) / series[0], 3) >= 1.2
    progressed = said.asserting(PROGRESSED, examples=[PROGRESSED_EXAMPLE])
    wasted = said.asserting(MUSCLE_LOSS, examples=[MUSCLE_EXAMPLE])
    billed = sum((audit.diagnoses(CKD_ICD10, CKD_ICD9, stay["hadm_id"]) for stay in audit.admissions()), Events())

    run = list(takewhile(lambda baseline: fell(baseline, baselines[0], 15), reversed(baselines[1:])))
    lasting = bool(run) and (run[0].admission.time.date() - run[-1].admission.time.date()).days >= 90
    slipped = len(baselines) > 1 and fell(baselines[-1], baselines[0], 5) and not series
    bland = all(baseline.egfr >= 60 for baseline in baselines)

    if replacement != "none":
        verdict, grounds = "yes" if replacement == "begun" else "lack_of_data", {"replacement"}
    elif rose:
        verdict, grounds = "yes", {"cystatin"}
    elif len(baselines) < 2:
        verdict, grounds = "lack_of_data", {"baselines", "unmeasured"}
    elif lasting and category(baselines[-1]) > category(baselines[0]):
        verdict, grounds = "yes", {"baselines"}
    elif lasting and progressed:
        verdict, grounds = "yes", {"baselines", "progression"}
    elif run and not lasting:
        verdict, grounds = "lack_of_data", {"baselines"}
    elif slipped and (wasted or (billed and bland)):
        verdict, grounds = "medically_ambiguous", {"baselines", "muscle" if wasted else "billed"}
    else:
        verdict, grounds = "no", {"baselines", "replacement"}
        grounds |= {name for name, matters in [("progression", lasting), ("muscle", slipped)] if matters}

    compared = [*baselines[:1], *baselines[-1:], *run[:2]] if "baselines" in grounds else []
    for baseline in baselines:
        report_baseline(audit, baseline, decisive=baseline in compared)
    for hadm_id, results in unmeasured.items():
        audit.report(
            "baseline_creatinine",
            None,
            results,
            key=hadm_id,
            decisive="unmeasured" in grounds,
            decoys={"thin_data": results},
        )
    # Where the summaries go unread, the prompt rules out kidney replacement and a cystatin C series.
    read = not said.unavailable
    audit.report("kidney_replacement", replacement, on_replacement, decisive=read and "replacement" in grounds)
    # A summary that starts dialysis may fairly be read as charting progression.
    either = [True] if replacement == "begun" else []
    audit.report("progression_charted", bool(progressed), progressed, decisive="progression" in grounds, accept=either)
    stand_in = {"creatinine_only": creatinine}
    audit.report("muscle_loss", bool(wasted), wasted, decisive="muscle" in grounds, decoys=stand_in)
    for hadm_id, level in cystatin.items():
        own = [sentence for sentence in quoted if sentence["hadm_id"] == hadm_id]
        audit.report("cystatin_c", level, own, key=hadm_id, decisive="cystatin" in grounds, decoys=stand_in)
    if not cystatin:
        audit.report("cystatin_c", None, quoted, decisive=read and verdict == "medically_ambiguous")
    audit.report("ckd_billed", bool(billed), billed, decisive="billed" in grounds)
    return verdict


def find_baselines(audit: Auditor, creatinine: Events) -> tuple[list[Baseline], dict[int, Events]]:
    """The baselines in date order, and the results of each admission that has too few for one."""
    patient = audit.patient()
    audit.report("sex", patient["gender"], patient, decisive=False)
    baselines, unmeasured = [], {}
    for admission in audit.admissions():
        results = creatinine.between(audit.arrival(admission), admission.end)
        if len(results) < 2 or (lowest := results.lowest().value) is None:
            unmeasured[admission["hadm_id"]] = results
            continue
        age = patient["anchor_age"] + admission.time.year - patient["anchor_year"]
        baselines.append(Baseline(admission, results, egfr(lowest, age, patient["gender"])))
    return baselines, unmeasured


def report_baseline(audit: Auditor, baseline: Baseline, *, decisive: bool) -> None:
    lowest = baseline.results.lowest()
    for name, value in [("baseline_creatinine", lowest.value), ("baseline_egfr", baseline.egfr)]:
        audit.report(
            name,
            value,
            lowest,
            key=baseline.admission["hadm_id"],
            decisive=decisive,
            context=[baseline.admission, audit.patient()],
            decoys={"acute_peak": baseline.results - lowest},
        )


def kidney_replacement(audit: Auditor, said: Events) -> tuple[str, Events]:
    mentions = said.asserting(f"{BEGUN}|{ESTABLISHED}", examples=[REPLACEMENT_EXAMPLE])
    if not mentions:
        return "none", mentions
    first = mentions.where(lambda sentence: sentence["hadm_id"] == audit.admissions()[0]["hadm_id"])
    return "before_first_admission" if first and not first.matching(BEGUN) else "begun", mentions
