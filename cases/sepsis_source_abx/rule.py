"""policies/sepsis-source-control.md, applied to a chart."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Events

HOUR = timedelta(hours=1)
IV = ("IV", "IV BOLUS", "IV DRIP")
# By its name in a susceptibility panel: part of a drug's name in emar, and its item in inputevents.
DRUGS = {
    "MEROPENEM": ("Meropenem", 225883),
    "CEFEPIME": ("CefePIME", 225851),
    "PIPERACILLIN/TAZO": ("Piperacillin-Tazobactam", 225893),
    "VANCOMYCIN": ("Vancomycin", 225798),
    "CEFTRIAXONE": ("CefTRIAXone", 225855),
    "CEFTAZIDIME": ("Ceftazidime", 225853),
    "CEFAZOLIN": ("CeFAZolin", 225850),
    "AMPICILLIN/SULBACTAM": ("Ampicillin-Sulbactam", 225843),
    "AMPICILLIN": ("Ampicillin", 225842),
    "CIPROFLOXACIN": ("Ciprofloxacin", 225859),
    "LEVOFLOXACIN": ("Levofloxacin", 225879),
    "GENTAMICIN": ("Gentamicin", 225875),
    "TOBRAMYCIN": ("Tobramycin", 225902),
    "CLINDAMYCIN": ("Clindamycin", 225860),
    "METRONIDAZOLE": ("MetroNIDAZOLE", 225884),
    "OXACILLIN": ("Nafcillin", 225888),
    "LINEZOLID": ("Linezolid", 225881),
    "DAPTOMYCIN": ("Daptomycin", 225863),
}
BROAD = ["MEROPENEM", "CEFEPIME", "PIPERACILLIN/TAZO", "VANCOMYCIN"]

# For each site: its specimen, what a report calls its infection, and how a summary speaks of it.
SITES = {
    "urinary": ("URINE", r"pyelonephritis|hydronephrosis", r"\burin(e|ary)\b|urosepsis|pyelonephritis|hydronephrosis"),
    "biliary": ("BILE", r"cholecystitis|cholangitis|choledocholithiasis", r"gallbladder|cholecystitis|\bbiliary\b"),
    "abdominal": ("ABSCESS", r"\babscess|diverticulitis", r"\babscess|diverticulitis"),
    "lung": ("SPUTUM", r"pneumonia|empyema", r"pneumonia|\bopacity|\bsputum|pulmonary origin"),
}
SET_ASIDE = (
    r"colonization|contaminant|asymptomatic bacteriuria|(be|to) atelectasis|not (felt|thought) to be|not the cause"
)
LEFT_OPEN = r"\b(whether|unclear|possibl[ey]|could not)\b"
FOCUS = r"\babscess|empyema|cholecystitis|hydronephrosis|obstructing|choledocholithiasis"
FOCUS_EXAMPLES = ["A 6 cm pelvic abscess.", "Acute cholecystitis.", "Right hydronephrosis above a stone."]
PROCEDURE = r"nephrostomy|cholecystostomy|drainage|\bERCP\b|ureteral stent|cholecystectomy|chest tube"
DRAINED_EXAMPLE = "Drainage of the abscess, empyema, cholecystitis or obstructing hydronephrosis."
CONTROL = rf"\bdrain\b|{PROCEDURE}"
DONE = r"\b(underwent|placed|performed|went to IR)\b"
UNDONE = r"\b(never|not) (placed|done|performed)\b|\bcancell?ed\b|\b(deferred|declined|refused)\b"
REASON = r"\b(continued|deferred|withheld|delayed)\b(?=.*\b(because|given|due to|to cover)\b)|\b(refused|declined)\b"
REASON_EXAMPLES = ["Drainage was deferred for lack of a safe route.", "The patient refused the treatment."]
ANTIBIOTIC = r"\bantibiotics?\b|\bbroad\b|zosyn|piperacillin|vancomycin|cefepime|meropenem"
STEP_WORDS = {
    "source": r"\b(cultures?|imaging|work-?up)\b",
    "empiric_drug": ANTIBIOTIC,
    "active_drug": ANTIBIOTIC,
    "narrowing": ANTIBIOTIC,
    "source_control": CONTROL,
}
ORDER_LINES = {
    "empiric_drug": "An empiric or active drug is shown",
    "active_drug": "An empiric or active drug is shown",
    "source_control": "Source control is shown by an order",
}


def decide(audit: Auditor) -> str:
    review = Review(audit)
    source = review.source()
    if not review.summary.asserting(r"severe sepsis|septic shock"):
        audit.cite("Lack of Data: the summary is missing")
        return review.close("lack_of_data")
    if source == "several":
        audit.cite("Medically Ambiguous: two or more", "A candidate is set aside")
        return review.close("medically_ambiguous")
    review.empiric()
    review.adaptation(source)
    review.control()

    if review.missed and (unexcused := review.unexcused()):
        audit.cite("No: a step was missed")
        return review.close("no", unexcused)
    if review.orders:
        audit.cite("Lack of Data: a step is shown by", *(ORDER_LINES[step] for step in review.orders))
        return review.close("lack_of_data", [*review.orders])
    audit.cite("Yes: otherwise")
    return review.close("yes")


class Review:
    """Each step notes its findings, and whether it was missed or only ordered. The verdict says which were decisive."""

    def __init__(self, audit: Auditor) -> None:
        self.audit, self.summary = audit, audit.sentences()
        self.arrival = audit.arrival()
        work_up = self.arrival, self.arrival + 48 * HOUR
        self.cultures = audit.cultures(None, *work_up)
        self.reports = audit.imaging().where(lambda study: study["linked_note_id"])
        self.studies = self.reports.matching("", unless=PROCEDURE).between(*work_up)
        self.impressions = audit.sentences(self.studies).where(lambda sentence: sentence.section == "IMPRESSION")
        self.missed: list[str] = []
        self.orders: dict[str, Events] = {}
        self.findings: list[tuple[tuple[str, ...], str, object, Events, dict[str, Any]]] = []

    def note(
        self,
        steps: tuple[str, ...],
        name: str,
        value: object,
        evidence: Events,
        context: Events | tuple[()] = (),
        rules_out: Events | tuple[()] = (),
        **decoys: Events,
    ) -> None:
        more = {"context": context, "decoys": decoys, "rules_out": rules_out}
        self.findings.append((steps, name, value, evidence, more))

    def close(self, verdict: str, settling: Sequence[str] = ()) -> str:
        """Report the findings. Any one step of `settling` gives the verdict; with none, it needs every step."""
        for steps, name, value, evidence, more in self.findings:
            # Several sources would override any other verdict, so every route needs the source.
            routes = [] if name == "source" else [step for step in steps if step in settling]
            decisive = name == "source" or bool(routes if settling else steps)
            self.audit.report(name, value, evidence, decisive=decisive, route=routes, **more)
        if self.orders:
            first, *others = self.orders
            every, decisive = sum(self.orders.values(), Events()), verdict == "lack_of_data"
            self.audit.report("order_only", first, self.orders[first], accept=others, context=every, decisive=decisive)
        return verdict

    def showing(self, pattern: str) -> Events:
        """The work-up studies whose impression asserts it."""
        refs = {sentence.ref for sentence in self.impressions.asserting(pattern)}
        return self.studies.where(lambda study: study.ref in refs)

    def grown(self, specimen: str) -> Events:
        return self.cultures.where(
            lambda row: row.name not in ("", "CANCELLED") and specimen in (row["spec_type_desc"] or ""),
            spec_type_desc=specimen,
            org_name="ESCHERICHIA COLI",
        )

    def source(self) -> str:
        conclusions = self.summary.matching(SET_ASIDE, unless=LEFT_OPEN)
        candidates = {
            site: found + self.summary.asserting(spoken)
            for site, (specimen, reported, spoken) in SITES.items()
            if (found := self.showing(reported) + self.grown(specimen)) and not conclusions.matching(spoken)
        }
        if candidates:
            source = "several" if len(candidates) > 1 else next(iter(candidates))
            weighed = self.cultures + self.studies
            self.note(("source",), "source", source, sum(candidates.values(), conclusions), weighed)
            if conclusions:
                self.audit.cite("A candidate is set aside")
            return source
        presumed = self.summary.matching("|".join(spoken for _, _, spoken in SITES.values()))
        searched = Events(searches=(self.grown("URINE") + self.studies).searches)
        self.note(("source",), "source", "none", searched, negated_mention=presumed)
        self.audit.cite("With no candidate, this step")
        sent = {row["spec_type_desc"] for row in self.cultures}
        self.missed += [] if self.studies and {"BLOOD CULTURE", "URINE"} <= sent else ["source"]
        return "none"

    def doses(self, drugs: list[str], *, routes: tuple[str, ...] = IV, given: bool = True) -> Events:
        first, *others = (DRUGS[drug][0] for drug in drugs)
        itemids = [DRUGS[drug][1] for drug in drugs]
        return self.audit.doses([first], also=others, itemids=itemids, routes=routes, given=given)

    def first_dose(self, step: str, name: str, drugs: list[str], limit: datetime, routes: tuple[str, ...]) -> None:
        given, withheld = self.doses(drugs, routes=routes), self.doses(drugs, routes=routes, given=False)
        first = given.first()
        if not first.between(None, limit):
            charted = {dose.name.lower() for dose in given + withheld if "emar_id" in dose.row}
            orders = self.audit.prescriptions([DRUGS[drug][0] for drug in drugs]).between(None, limit)
            if orders := orders.where(lambda order: order.name.lower() not in charted):
                self.orders[step] = orders
            else:
                self.missed.append(step)
        # Where the first dose went unrecorded, a later one in inputevents is not a fair thing to ask for.
        if step not in self.orders or not first:
            decoys = {"dose_not_given": withheld, "outside_window": given - first}
            if step == "active_drug":
                decoys["unaligned_change"] = self.doses([*DRUGS]) - given
            self.note((step,), name, first.time, first, self.cultures if step == "active_drug" else (), **decoys)

    def empiric(self) -> None:
        self.first_dose("empiric_drug", "empiric_time", [*DRUGS], self.arrival + 3 * HOUR, IV)

    def adaptation(self, source: str) -> None:
        isolates = self.grown("BLOOD CULTURE") + (self.grown(SITES[source][0]) if source in SITES else Events())
        tested = isolates.where(lambda row: row["interpretation"], ab_name="CEFTRIAXONE", interpretation="S")
        result = min((row.end for row in tested), default=None)
        earliest = tested.where(lambda row: row.end == result)
        self.note(("active_drug", "narrowing"), "susceptibility_time", result, earliest, isolates)
        if result is None:
            return
        every = {(row["micro_specimen_id"], row.name) for row in tested}
        active = [
            drug
            for drug in DRUGS
            if every
            == {(r["micro_specimen_id"], r.name) for r in tested if (r["ab_name"], r["interpretation"]) == (drug, "S")}
        ]
        if not active or result == datetime.max:
            self.audit.decline("has no result time, or no one drug that covers every isolate")
        self.first_dose("active_drug", "active_dose_time", active, result + 24 * HOUR, ())
        if "CEFTRIAXONE" in active:
            last = self.doses(BROAD).last()
            self.missed += ["narrowing"] if last.time and last.time > result + 48 * HOUR else []
            if "empiric_drug" not in self.orders:
                others = self.doses([*DRUGS]) - last
                late = self.doses(BROAD).between(result + 48 * HOUR, self.audit.admission.end)
                none_late = () if late else late
                self.note(
                    ("narrowing",), "last_broad_dose_time", last.time, last, tested, none_late, unaligned_change=others
                )

    def control(self) -> None:
        steps, studies = ("source_control",), self.showing(FOCUS)
        mentions = self.impressions.matching(FOCUS, examples=FOCUS_EXAMPLES)
        if studies.time is None:
            self.note(steps, "drainable_focus", False, mentions.asserting(FOCUS), negated_mention=mentions)
            return
        self.note(steps, "drainable_focus", True, studies + self.summary.asserting(FOCUS))
        reported = self.reports.matching(PROCEDURE).where(bool, exam="CT GUIDED DRAINAGE", text=DRAINED_EXAMPLE)
        in_icu = replace(self.audit.icu_procedures([225462]), searches=())
        done, told = (reported + in_icu).first(), self.summary.matching(CONTROL)
        if not done and told.asserting(DONE, unless=UNDONE):
            self.audit.cite("A procedure with neither record")
            return
        self.note(
            steps,
            "control_time",
            done.time,
            done,
            studies + told.asserting(DONE, unless=UNDONE),
            outside_window=self.reports - reported,
        )
        if done.time:
            self.missed += ["source_control"] if done.time > studies.time + 24 * HOUR else []
            return
        orders = self.audit.orders("Radiology", "Interventional Radiology")
        no_procedures = self.summary.matching("^none$").where(lambda line: "Procedure" in (line.section or ""))
        if orders and not told.matching(UNDONE) and not no_procedures:
            self.orders["source_control"] = orders
        else:
            self.missed.append("source_control")
            if not self.orders:
                self.note((), "order_only", "none", orders - orders)

    def unexcused(self) -> list[str]:
        about = self.summary.matching("|".join(STEP_WORDS[step] for step in self.missed), examples=REASON_EXAMPLES)
        reasons = about.asserting(REASON)
        decoys = {"negated_mention": about.matching(REASON) - reasons}
        self.audit.report("reason_charted", bool(reasons), reasons.with_reason(), decoys=decoys)
        return [step for step in self.missed if not reasons.matching(STEP_WORDS[step])]
