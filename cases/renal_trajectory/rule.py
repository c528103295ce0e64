"""policies/kidney-function-trend.md, applied to a chart."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from pytest_clinicare import Auditor, Event, Events

CATEGORY_FLOORS = (90, 60, 45, 30, 15)
CKD_ICD10, CKD_ICD9 = ["N183", "N184", "N185", "N186"], ["5853", "5854", "5855", "5856"]

MAINTENANCE = r"(maintenance|long-term|chronic|thrice-weekly) (\w*dialysis|HD)\b"
BEGUN = (
    rf"\b(started on|began|initiated on) {MAINTENANCE}|{MAINTENANCE} was (initiated|started)"
    r"|\b(underwent|received) an? [\w -]*(kidney|renal) transplant"
)
ESTABLISHED = rf"\b(ESRD|renal disease) on (\w*dialysis|HD|PD)\b|\bon {MAINTENANCE}|\bs/p (kidney|renal) transplant"
REPLACEMENT_EXAMPLES = ["Began maintenance hemodialysis.", "Underwent a living-donor transplant."]
ESTABLISHED_EXAMPLE = "ESRD on maintenance hemodialysis (HD) for years."
CKD = r"(CKD|(kidney|renal) disease)"
PROGRESSED = rf"\b{CKD} has (progressed|worsened|advanced)|\bprogression of (\w+ ){{0,2}}{CKD}|\bprogressive CKD"
PROGRESSED_EXAMPLES = ["The CKD has progressed.", "Chronic kidney disease has worsened."]
MUSCLE_LOSS = r"\b(cachexia|cachectic|sarcopeni[ac]|(muscle|temporal) wasting|frail(ty)?)\b"
MUSCLE_EXAMPLES = ["The patient has become frail.", "Nutrition found marked sarcopenia."]
CYSTATIN = r"\bcystatin C\b\D*(\d+\.\d+) mg/L"
LASTING = ("A later baseline is low", "A fall is lasting if")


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
    progressed = said.asserting(PROGRESSED, examples=PROGRESSED_EXAMPLES)
    wasted = said.asserting(MUSCLE_LOSS, examples=MUSCLE_EXAMPLES)
    billed = sum((audit.diagnoses(CKD_ICD10, CKD_ICD9, stay["hadm_id"]) for stay in audit.admissions()), Events())

    run = list(takewhile(lambda baseline: fell(baseline, baselines[0], 15), reversed(baselines[1:])))
    recent = [b for b in run if (run[0].admission.time.date() - b.admission.time.date()).days < 90]
    lasting = len(recent) < len(run)
    slipped = len(baselines) > 1 and fell(baselines[-1], baselines[0], 5) and not series
    bland = all(baseline.egfr >= 60 for baseline in baselines)
    worse = lasting and category(baselines[-1]) > category(baselines[0])

    # Each route holds grounds that are enough for the verdict. A verdict from lower down must rule out those above.
    declining = {
        "replacement": (replacement == "begun", {"replacement"}, ["Yes: kidney replacement began"]),
        "cystatin": (rose, {"cystatin"}, ["Yes: a cystatin C series"]),
        "fall": (
            worse or (lasting and bool(progressed)),
            {"baselines"} if worse else {"baselines", "progression"},
            ["Yes: there is a lasting fall", "The categories are", *LASTING],
        ),
    }
    routes = {name: grounds for name, (holds, grounds, _) in declining.items() if holds}
    ruled_out = {"replacement", "cystatin"} if len(audit.admissions()) >= 3 else {"replacement"}
    ruled_out |= {"progression"} if lasting else set()
    if replacement == "before_first_admission":
        verdict, routes = "lack_of_data", {"replacement": {"replacement"}}
        audit.cite("Lack of Data: the patient was already")
    elif routes:
        verdict = "yes"
        audit.cite(*declining[next(iter(routes))][2])
    elif len(baselines) < 2:
        verdict, routes = "lack_of_data", {"too_few": {"unmeasured", *ruled_out}}
        audit.cite("Lack of Data: fewer than two", "An admission with fewer than two")
    elif run and not lasting:
        verdict, routes = "lack_of_data", {"too_soon": {"baselines", *ruled_out}}
        audit.cite("Lack of Data: the latest baseline is low", *LASTING)
    elif slipped and (wasted or (billed and bland)):
        doubts = [name for name, holds in [("muscle", wasted), ("billed", billed and bland)] if holds]
        verdict, routes = "medically_ambiguous", {name: {"baselines", name, *ruled_out} for name in doubts}
        audit.cite("Medically Ambiguous: the latest eGFR")
    else:
        doubts = [name for name, matters in [("muscle", slipped), ("billed", slipped and bland)] if matters]
        verdict, routes = "no", {"level": {"baselines", *doubts, *ruled_out}}
        audit.cite("No: otherwise", *(LASTING if lasting else LASTING[:1]))

    def needed(ground: str, *, when: bool = True) -> dict[str, Any]:
        own = [name for name, grounds in routes.items() if ground in grounds]
        return {"decisive": when and bool(own), "route": own if len(own) < len(routes) else ()}

    # Where the summaries go unread, the prompt rules out kidney replacement and a cystatin C series.
    read = not said.unavailable
    # Replacement before the first admission outranks every ground for Yes. The first summary would say so.
    earlier = Events()
    if verdict == "yes" and said:
        first_summary = audit.sentences(audit.notes(hadm_id=audit.admissions()[0]["hadm_id"]))
        earlier = first_summary.matching(ESTABLISHED, examples=[ESTABLISHED_EXAMPLE])

    # The reference, and from the latest baseline back to the one that makes the fall lasting or breaks its run.
    compared = [*baselines[:1], *baselines[-len(recent) - 1 :]]
    for baseline in baselines:
        needs = needed("baselines", when=baseline in compared)
        report_baseline(audit, baseline, rules_out=earlier if needs["decisive"] else (), **needs)
    for hadm_id, results in unmeasured.items():
        decoys = {"thin_data": results}
        audit.report("baseline_creatinine", None, results, key=hadm_id, decoys=decoys, **needed("unmeasured"))
    needs = needed("replacement", when=read)
    outranking = earlier if replacement == "begun" else ()
    audit.report("kidney_replacement", replacement, on_replacement, rules_out=outranking, **needs)
    # A summary that starts dialysis may fairly be read as charting progression.
    either, beside = ([True], on_replacement) if replacement == "begun" else ([], Events())
    audit.report(
        "progression_charted", bool(progressed), progressed, accept=either, context=beside, **needed("progression")
    )
    stand_in = {"creatinine_only": creatinine}
    audit.report("muscle_loss", bool(wasted), wasted, decoys=stand_in, **needed("muscle"))
    in_series = [*cystatin][:1] + [*cystatin][-2:] if series else []
    for hadm_id, level in cystatin.items():
        own = [sentence for sentence in quoted if sentence["hadm_id"] == hadm_id]
        needs = needed("cystatin", when=hadm_id in in_series)
        # A result in any other summary could change which are the first and the last two.
        rules_out = quoted + earlier if needs["decisive"] else ()
        audit.report("cystatin_c", level, own, key=hadm_id, decoys=stand_in, rules_out=rules_out, **needs)
    if not cystatin:
        audit.report("cystatin_c", None, quoted, **needed("cystatin", when=read))
    audit.report("ckd_billed", bool(billed), billed, **needed("billed"))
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


def report_baseline(audit: Auditor, baseline: Baseline, **needed: Any) -> None:
    lowest = baseline.results.lowest()
    for name, value in [("baseline_creatinine", lowest.value), ("baseline_egfr", baseline.egfr)]:
        audit.report(
            name,
            value,
            lowest,
            key=baseline.admission["hadm_id"],
            context=[baseline.admission, audit.patient()],
            decoys={"acute_peak": baseline.results - lowest},
            **needed,
        )


def kidney_replacement(audit: Auditor, said: Events) -> tuple[str, Events]:
    mentions = said.asserting(f"{BEGUN}|{ESTABLISHED}", examples=REPLACEMENT_EXAMPLES)
    if not mentions:
        return "none", mentions
    first = mentions.where(lambda sentence: sentence["hadm_id"] == audit.admissions()[0]["hadm_id"])
    return "before_first_admission" if first and not first.matching(BEGUN) else "begun", mentions
