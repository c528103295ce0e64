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
TESTS = {"URINE": "URINE CULTURE", "SPUTUM": "RESPIRATORY CULTURE", "BILE": "FLUID CULTURE", "ABSCESS": "WOUND CULTURE"}
# For each site: a study that could show its infection, and what the report would say.
REPORTS = {
    "urinary": ("CT ABD & PELVIS WITH CONTRAST", "Pyelonephritis with hydronephrosis."),
    "abdominal": ("CT ABD & PELVIS WITH CONTRAST", "Diverticulitis with an abscess."),
    "lung": ("CHEST (PORTABLE AP)", "Pneumonia with an empyema."),
}
SET_ASIDE_EXAMPLE = "The growth was colonization or a contaminant, and not the cause or source of the sepsis."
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
        # A missed step would outrank this verdict, so it needs every step.
        return review.close("lack_of_data")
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
        self.against_order: dict[str, Events] = {}
        """For each step of `orders`, the searches for a record that would show it done, or undone."""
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
            more = {"accept": others, "context": every, "rules_out": self.against_order[first]}
            self.audit.report("order_only", first, self.orders[first], decisive=decisive, **more)
        return verdict

    def showing(self, pattern: str) -> Events:
        """The work-up studies whose impression asserts it."""
        refs = {sentence.ref for sentence in self.impressions.asserting(pattern)}
        return self.studies.where(lambda study: study.ref in refs)

    def grown(self, specimen: str) -> Events:
        return self.cultures.where(
            lambda row: row.name not in ("", "CANCELLED") and specimen in (row["spec_type_desc"] or ""),
            spec_type_desc=specimen,
            test_name=TESTS.get(specimen, specimen),
            org_name="ESCHERICHIA COLI",
        )

    def other_sites(self, source: str) -> Events:
        """The searches of the work-up for a candidate at any other site."""
        found = [self.grown(SITES[site][0]) for site in ("urinary", "lung") if site != source]
        for exam, text in (report for site, report in REPORTS.items() if site != source):
            found.append(self.studies.where(bool, exam=exam, text=text))
            found += [self.impressions.matching("", examples=[text])] if self.studies else []
        return Events(searches=sum(found, Events()).searches)

    def source(self) -> str:
        conclusions = self.summary.matching(SET_ASIDE, unless=LEFT_OPEN)
        candidates = {
            site: found
            for site, (specimen, reported, spoken) in SITES.items()
            if (found := self.showing(reported) + self.grown(specimen)) and not conclusions.matching(spoken)
        }
        if candidates:
            source = "several" if len(candidates) > 1 else next(iter(candidates))
            # The summary's own account names no site under the policy.
            spoken_of = self.summary.asserting("|".join(SITES[site][2] for site in candidates))
            weighed = self.cultures + self.studies + spoken_of
            if source == "several":
                rules_out = self.summary.matching(SET_ASIDE, examples=[SET_ASIDE_EXAMPLE])
            else:
                rules_out = self.other_sites(source)
            self.note(("source",), "source", source, sum(candidates.values(), conclusions), weighed, rules_out)
            if conclusions:
                self.audit.cite("A candidate is set aside")
            return source
        presumed = self.summary.matching("|".join(spoken for _, _, spoken in SITES.values()))
        self.note(("source",), "source", "none", self.other_sites("none"), negated_mention=presumed)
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
        in_time, rules_out = first.between(None, limit), Events()
        if not in_time:
            rules_out = in_time
            charted = {dose.name.lower() for dose in given + withheld if "emar_id" in dose.row}
            orders = self.audit.prescriptions([DRUGS[drug][0] for drug in drugs]).between(None, limit)
            if orders := orders.where(lambda order: order.name.lower() not in charted):
                self.orders[step] = orders
                self.against_order[step] = self.audit.doses([orders[0].name], given=False).between(None, limit)
                self.against_order[step] += self.audit.doses([orders[0].name], routes=routes).between(None, limit)
            else:
                self.missed.append(step)
                # With no entry in emar, an order would have made the step one that is shown by an order only.
                rules_out += Events() if charted else orders
        # Where the first dose went unrecorded, a later one in inputevents is not a fair thing to ask for.
        if step not in self.orders or not first:
            decoys = {"dose_not_given": withheld, "outside_window": given - first}
            if step == "active_drug":
                decoys["unaligned_change"] = self.doses([*DRUGS]) - given
            context = self.cultures if step == "active_drug" else ()
            optional = bool(in_time) and "empiric_drug" in self.orders
            self.note(() if optional else (step,), name, first.time, first, context, rules_out, **decoys)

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
        limit = studies.time + 24 * HOUR
        late = done.time is not None and done.time > limit
        self.note(
            steps,
            "control_time",
            done.time,
            done,
            studies + told.asserting(DONE, unless=UNDONE),
            reported.between(studies.time, limit) if late else (),
            outside_window=self.reports - reported,
        )
        if done.time:
            self.missed += ["source_control"] if late else []
            return
        orders = self.audit.orders("Radiology", "Interventional Radiology")
        no_procedures = self.summary.matching("^none$").where(lambda line: "Procedure" in (line.section or ""))
        if orders and not told.matching(UNDONE) and not no_procedures:
            self.orders["source_control"] = orders
            self.against_order["source_control"] = told.matching(UNDONE, examples=["The drainage was never done."])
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
