"""ID-210, its definitions and its practice notices, applied to a chart."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Events

HOUR, MINUTE = timedelta(hours=1), timedelta(minutes=1)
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

PRESSORS = ["Phenylephrine", "Vasopressin", "Dopamine"]
PRESSOR_ITEMS = [221906, 221749, 221289, 229617, 222315, 221662]

SPECIMENS = {"urinary": "URINE", "biliary": "BILE", "abdominal": "ABSCESS", "lung": "SPUTUM"}
TESTS = {"URINE": "URINE CULTURE", "SPUTUM": "RESPIRATORY CULTURE", "BILE": "FLUID CULTURE", "ABSCESS": "WOUND CULTURE"}
# For each site: a study that could show its infection, and what the report would say.
REPORTS = {
    "urinary": ("CT ABD & PELVIS WITH CONTRAST", "Pyelonephritis with hydronephrosis."),
    "abdominal": ("CT ABD & PELVIS WITH CONTRAST", "Diverticulitis with an abscess."),
    "lung": ("CHEST (PORTABLE AP)", "Pneumonia with an empyema."),
}
SET_ASIDE_EXAMPLE = "The growth was colonization or a contaminant, and not the cause or source of the sepsis."
FOCUS_EXAMPLES = ["A 6 cm pelvic abscess.", "Acute cholecystitis.", "Right hydronephrosis above a stone."]
PROCEDURE = r"nephrostomy|cholecystostomy|drainage|\bERCP\b|ureteral stent|cholecystectomy|chest tube"
DRAINED_EXAMPLE = "Drainage of the abscess, empyema, cholecystitis or obstructing hydronephrosis."
DRAIN_IN_PLACE = ["A drain was placed by IR for percutaneous drainage.", "A pigtail catheter (tube) is in place."]
PSEUDOMONAS = ["An earlier culture grew Pseudomonas.", "A swab once yielded P. aeruginosa."]
REASON_EXAMPLES = ["Drainage was deferred for lack of a safe route.", "The patient refused the treatment."]
ORDER_LINES = {
    "empiric_drug": "An antibiotic step also rests",
    "active_drug": "An antibiotic step also rests",
    "source_control": "Reports from the interventional suite",
}


def decide(audit: Auditor) -> str:
    review = Review(audit)
    source = review.source()
    if not audit.noted("problem"):
        audit.cite("Without such a summary")
        return review.close("lack_of_data")
    if source == "several":
        audit.cite("Where two or more candidates", "A candidate is set aside")
        return review.close("medically_ambiguous")
    review.empiric()
    review.adaptation(source)
    review.control()

    if review.missed and (unexcused := review.unexcused()):
        audit.cite("The case fails if any required")
        return review.close("no", unexcused)
    if review.orders:
        audit.cite("leaves the case undetermined, unless", *(ORDER_LINES[step] for step in review.orders))
        # A missed step would outrank this verdict, so it needs every step.
        return review.close("lack_of_data")
    audit.cite("The case fails if any required")
    return review.close("yes")


class Review:
    """Each step notes its findings, and whether it was missed or only ordered. The verdict says which were decisive."""

    def __init__(self, audit: Auditor) -> None:
        self.audit, self.settings = audit, audit.settings
        self.arrival = audit.arrival()
        work_up = self.arrival, self.arrival + self.settings.workup_hours * HOUR
        self.cultures = audit.cultures(None, *work_up)
        self.reports = audit.imaging().where(lambda study: study["linked_note_id"])
        self.studies = self.reports.matching("", unless=PROCEDURE).between(*work_up)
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

    def showing(self, fact: str, value: str, examples: Sequence[str] = ()) -> Events:
        """Return the sentences of the work-up's reports that state a fact, and those reports."""
        said = self.audit.noted(fact, value, of=self.studies, examples=examples)
        return said + Events(tuple(study for study in self.studies if any(study.ref == each.ref for each in said)))

    def grown(self, specimen: str) -> Events:
        return self.cultures.where(
            lambda row: row.name not in ("", "CANCELLED") and specimen in (row["spec_type_desc"] or ""),
            spec_type_desc=specimen,
            test_name=TESTS.get(specimen, specimen),
            org_name="ESCHERICHIA COLI",
        )

    def other_sites(self, source: str) -> Events:
        """Return the searches of the work-up for a candidate at any other site."""
        found = [self.grown(SPECIMENS[site]) for site in ("urinary", "lung") if site != source]
        for exam, text in (report for site, report in REPORTS.items() if site != source):
            found.append(self.studies.where(bool, exam=exam, text=text))
            found += [self.showing("infected_site", "lung", [text])] if self.studies else []
        return Events(searches=sum(found, Events()).searches)

    def source(self) -> str:
        audit = self.audit
        conclusions, presumed = audit.noted("set_aside", examples=[SET_ASIDE_EXAMPLE]), audit.noted("presumed_source")
        candidates = {
            site: found
            for site, specimen in SPECIMENS.items()
            if (found := Events(self.showing("infected_site", site).items) + self.grown(specimen))
            and all(conclusion.name != site for conclusion in conclusions)
        }
        if candidates:
            source = "several" if len(candidates) > 1 else next(iter(candidates))
            # The summary's own account names no site under the policy.
            weighed = self.cultures + self.studies + presumed + audit.noted("infected_site")
            rules_out = conclusions if source == "several" else self.other_sites(source)
            evidence = sum(candidates.values(), Events(conclusions.items))
            self.note(("source",), "source", source, evidence, weighed, rules_out)
            if conclusions:
                audit.cite("A candidate is set aside")
            return source
        self.note(("source",), "source", "none", self.other_sites("none"), negated_mention=presumed)
        self.audit.cite("The source is identified when")
        sent = {row["spec_type_desc"] for row in self.cultures}
        self.missed += [] if self.studies and {"BLOOD CULTURE", "URINE"} <= sent else ["source"]
        return "none"

    def doses(self, drugs: list[str], *, routes: tuple[str, ...] = IV, given: bool = True) -> Events:
        first, *others = (DRUGS[drug][0] for drug in drugs)
        itemids = [DRUGS[drug][1] for drug in drugs]
        doses = self.audit.doses([first], also=others, itemids=itemids, routes=routes, given=given)
        return doses.where(
            lambda dose: not routes or "Non IV" not in (dose.row.get("ordercategoryname") or ""),
            ordercategoryname="08-Antibiotics (IV)",
        )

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
        limit = self.arrival + self.settings.empiric_hours * HOUR
        self.first_dose("empiric_drug", "empiric_time", [*DRUGS], limit, IV)
        others = self.doses([drug for drug in DRUGS if drug != "CEFTRIAXONE"]).between(None, limit)
        if self.audit.amended and not others and self.doses(["CEFTRIAXONE"]).between(None, limit):
            self.earlier_organisms(others)

    def earlier_organisms(self, other_doses: Events) -> None:
        """Apply PN-2670 and PN-2677, which bar ceftriaxone after some organisms."""
        audit, notes = self.audit, self.audit.notes("discharge", "any")
        earlier = audit.cultures(None, None, self.arrival - MINUTE)
        recent = earlier.between(self.arrival - self.settings.resistant_days * 24 * HOUR, None)
        result = {"org_name": "ESCHERICHIA COLI", "ab_name": "CEFTRIAXONE", "interpretation": "R"}
        found = recent.where(lambda row: (row["ab_name"], row["interpretation"]) == ("CEFTRIAXONE", "R"), **result)
        found += earlier.where(lambda row: "PSEUDOMONAS" in row.name, org_name="PSEUDOMONAS AERUGINOSA")
        said = audit.noted("pseudomonas", "recovered", of=notes, examples=PSEUDOMONAS)
        feared = audit.noted("pseudomonas", "only_feared", of=notes)
        is_barred = bool(found or said)
        evidence, rules_out = (found or said, other_doses) if is_barred else (found + said, Events())
        self.note(("empiric_drug",), "resistant_history", is_barred, evidence, (), rules_out, negated_mention=feared)
        self.missed += ["empiric_drug"] if is_barred else []

    def adaptation(self, source: str) -> None:
        isolates = self.grown("BLOOD CULTURE") + (self.grown(SPECIMENS[source]) if source in SPECIMENS else Events())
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
        self.first_dose("active_drug", "active_dose_time", active, result + self.settings.cover_hours * HOUR, ())
        if "CEFTRIAXONE" in active:
            last, deadline = self.doses(BROAD).last(), result + self.settings.narrow_hours * HOUR
            self.missed += ["narrowing"] if last.time and last.time > deadline else []
            if "empiric_drug" not in self.orders:
                others = self.doses([*DRUGS]) - last
                late = self.doses(BROAD).between(deadline, self.audit.admission.end)
                none_late = () if late else late
                self.note(
                    ("narrowing",), "last_broad_dose_time", last.time, last, tested, none_late, unaligned_change=others
                )

    def control(self) -> None:
        audit, steps, focus = self.audit, ("source_control",), self.showing("focus", "shown", FOCUS_EXAMPLES)
        if focus.time is None:
            denied = audit.noted("focus", "denied", "past", of=self.studies + audit.notes())
            self.note(steps, "drainable_focus", False, focus, negated_mention=denied)
            return
        self.note(steps, "drainable_focus", True, focus + audit.noted("focus", "shown"), self.reports)
        reported = self.reports.matching(PROCEDURE).where(bool, exam="CT GUIDED DRAINAGE", text=DRAINED_EXAMPLE)
        done = (reported + replace(audit.icu_procedures([225462]), searches=())).first()
        told = audit.noted("drain", "done", of=audit.notes() + self.reports, examples=DRAIN_IN_PLACE)
        if not done:
            self.note(steps, "drain_described", bool(told), told)
            if told:
                return
        limit = self.control_limit(focus.time, done.time)
        late = done.time is not None and done.time > limit
        earlier = reported.between(focus.time, limit) if late else ()
        self.note(steps, "control_time", done.time, done, focus + told, earlier, outside_window=self.reports - reported)
        if done:
            self.missed += ["source_control"] if late else []
            return
        orders = audit.orders("Radiology", "Interventional Radiology")
        undone = audit.noted("drain", "undone", examples=["The drainage was never done."])
        if orders and not undone:
            self.orders["source_control"], self.against_order["source_control"] = orders, undone
        else:
            self.missed.append("source_control")
            if not self.orders:
                self.note((), "order_only", "none", orders - orders)

    def control_limit(self, shown: datetime, done: datetime | None) -> datetime:
        """Return when the focus had to be controlled. A vasopressor is sought only where it decides the step."""
        usual: datetime = shown + self.settings.control_hours * HOUR
        short: datetime = shown + self.settings.shock_hours * HOUR
        if not (self.audit.amended and done and short < done <= usual):
            return usual
        names = ["NORepinephrine", "EPINEPHrine"]
        given = self.audit.doses(names, self.arrival, short, also=PRESSORS, itemids=PRESSOR_ITEMS, routes=IV)
        self.note(("source_control",), "vasopressor", bool(given), given)
        return short if given else usual

    def unexcused(self) -> list[str]:
        written = self.audit.noted("reason", examples=REASON_EXAMPLES)
        retracted = self.audit.noted("reason_retracted", examples=["He had not refused drainage: that was an error."])
        reasons = written.where(lambda reason: reason.name in self.missed and not retracted)
        more: dict[str, Any] = {"decoys": {"negated_mention": written - reasons}, "context": retracted}
        self.audit.report("reason_charted", bool(reasons), reasons, rules_out=retracted if reasons else (), **more)
        return [step for step in self.missed if all(reason.name != step for reason in reasons)]
