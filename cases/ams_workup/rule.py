"""NEU-110, its definitions and its practice notices, applied to a chart."""

from dataclasses import dataclass
from functools import cached_property

from pytest_clinicare import Auditor, Events

from .rule_grounds import Ground, grounds
from .rule_tests import LABS, lookalikes, only_with_contrast, overriding, period, standing_ct_orders, tests

ALTERED_EXAMPLES = [
    "The patient was confused.",
    "There was altered mental status.",
    "There was delirium.",
    "The patient was disoriented.",
]
WITHDRAWN_EXAMPLES = ["Correction: there was no confusion, delirium or altered mental status."]
FOR_EVERYONE = (
    *("glucose", "sodium", "calcium", "cbc", "tsh", "urinalysis", "urine_culture", "toxicology", "blood_gas"),
    *("ecg", "head_ct"),
)
# For each ground: the tests that it calls for, and the policy's lines on it.
CALLS_FOR = {
    "liver_disease": (("liver_tests", "ammonia"), ("A patient with cirrhosis is also", "Cirrhosis is lasting")),
    "fever": (("blood_culture",), ("A patient with fever is also", "Fever is a temperature")),
    "monitored_drug": (("drug_level",), ("taking digoxin or lithium", "A patient was taking a drug if")),
    "cns_infection": (("lumbar_puncture",), ("Where meningitis or encephalitis", "An infection or a seizure was")),
    "seizure": (("eeg",), ("Where a seizure was seen", "An infection or a seizure was")),
    "gut_surgery": (("vitamin_b12",), ("Two recent cases of confusion", "Item 2 of PN-2553 is extended")),
}
SHOWN_BY = {
    "head_ct": "A head CT is done if",
    "lumbar_puncture": "A lumbar puncture is done if",
    "ecg": "The record holds no tracings",
    "eeg": "The record holds no tracings",
}


@dataclass(frozen=True)
class Workup:
    """What was done, what called for further tests, and what accounts for a test with no result."""

    done: dict[str, Events]
    grounds: dict[str, Ground]
    excused: set[str]
    has_unreported_ct: bool

    def called_for(self, reading: str) -> list[str]:
        return [test for name, each in self.grounds.items() if each.reading == reading for test in CALLS_FOR[name][0]]

    @cached_property
    def due(self) -> list[str]:
        return [*FOR_EVERYONE, *self.called_for("present")]

    def is_lost(self, test: str) -> bool:
        if test == "head_ct":
            return self.has_unreported_ct
        return test in LABS and not self.done["sodium"] and not self.done["cbc"]

    def is_skipped(self, test: str) -> bool:
        """Return whether a test has no result, and nothing accounts for that."""
        return not (self.done[test] or test in self.excused or self.is_lost(test))

    @cached_property
    def missed(self) -> list[str]:
        return list(filter(self.is_skipped, self.due))

    @cached_property
    def unobserved(self) -> list[str]:
        return [test for test in self.due if not self.done[test] and self.is_lost(test)]

    def outcome(self) -> tuple[str, list[str]]:
        """Return the verdict, and the tests on which it rests."""
        # Any one missed test settles the case. Any other verdict has to show that none was missed.
        if self.missed:
            return "no", self.missed
        due, doubtful = ([t for t in own if t not in self.excused] for own in (self.due, self.called_for("doubtful")))
        if self.unobserved:
            return "lack_of_data", [t for t in due if t in ("sodium", "cbc", "head_ct") or not self.is_lost(t)]
        return "medically_ambiguous" if any(map(self.is_skipped, doubtful)) else "yes", due + doubtful


def decide(audit: Auditor) -> str:
    summary = audit.notes()
    audit.report("summary_present", bool(summary), summary, decisive=not summary)
    if not summary or not was_altered(audit):
        return "lack_of_data"

    done = tests(audit)
    unreported = not done["head_ct"] and len(standing_ct_orders(audit)) > len(audit.imaging("CT", *period(audit)))
    workup = Workup(done, grounds(audit), {sentence.name for sentence in audit.noted("excuse")}, unreported)
    verdict, deciding = workup.outcome()
    if verdict == "lack_of_data":
        audit.cite("A test is not held to be missed")
    if verdict == "medically_ambiguous":
        audit.cite("Sometimes those who saw the patient")
    if any(test in FOR_EVERYONE for test in deciding):
        audit.cite("Whatever cause is suspected")
    audit.cite(*(SHOWN_BY.get(test, "A laboratory test or a culture is done") for test in deciding))

    if not done["head_ct"]:
        report_ct_orders(audit, workup, decisive="head_ct" in deciding)
    report_excuse(audit, workup)
    report_grounds(audit, workup)
    report_tests(audit, workup, deciding)
    return verdict


def was_altered(audit: Auditor) -> bool:
    said = audit.noted("altered", "present", examples=ALTERED_EXAMPLES)
    addenda = audit.notes().where(lambda note: note["raw_note_type"] == "AD")
    withdrawn = audit.noted("altered", "withdrawn", of=addenda, examples=WITHDRAWN_EXAMPLES) if addenda else Events()
    altered = said.where(lambda _: not withdrawn)
    audit.report(
        "altered_mental_status",
        bool(altered),
        altered,
        context=withdrawn,
        decoys={"negated_mention": audit.noted("altered", "present", "none") - altered},
        rules_out=withdrawn if altered else (),
    )
    return bool(altered)


def report_ct_orders(audit: Auditor, workup: Workup, *, decisive: bool) -> None:
    # Reports of any CT are counted, not only those of the head.
    orders, reports = standing_ct_orders(audit), audit.imaging("CT", *period(audit))
    if not workup.has_unreported_ct:
        # Where there are just enough reports, each must have been seen.
        reports = reports.if_changed(exam="CHEST (PORTABLE AP)") if len(reports) == len(orders) else Events()
    audit.report(
        "ct_order_unreported",
        workup.has_unreported_ct,
        orders.where(lambda _: workup.has_unreported_ct),
        decisive=decisive,
        route="head_ct" if workup.missed else (),
        context=audit.imaging() + audit.orders("Radiology", "CT Scan"),
        rules_out=reports,
    )


def report_excuse(audit: Auditor, workup: Workup) -> None:
    wanting = [test for test in workup.due if not workup.done[test] and not workup.is_lost(test)]
    undone = wanting + [test for test in workup.called_for("doubtful") if not workup.done[test]]
    if not undone:
        return
    names = [test.replace("_", " ") for test in undone]
    examples = [text for name in names for text in (f"The {name} was unsafe.", f"The patient refused the {name}.")]
    reasons = audit.noted("excuse", *undone, examples=examples)
    decisive = not reasons if workup.missed else bool(wanting) or not workup.unobserved
    audit.report("excused", bool(reasons), reasons, decisive=decisive)


def report_grounds(audit: Auditor, workup: Workup) -> None:
    for name, ground in workup.grounds.items():
        # Nothing turns on a ground whose tests were done anyway, were excused, or could not have been seen.
        skipped = list(filter(workup.is_skipped, CALLS_FOR[name][0]))
        routes = [test for test in skipped if test in workup.missed]
        if decisive := bool(routes if workup.missed else skipped):
            audit.cite(*CALLS_FOR[name][1])
        audit.report(
            "indication",
            ground.reading,
            ground.doubted if ground.reading == "doubtful" else ground.present,
            key=name,
            decisive=decisive,
            route=routes,
            context=ground.context,
            decoys=ground.decoys,
            rules_out=ground.disproof if decisive else (),
        )


def report_tests(audit: Auditor, workup: Workup, deciding: list[str]) -> None:
    quoted = audit.noted("impression", "CT HEAD W/O CONTRAST") + only_with_contrast(audit)
    for test, results in workup.done.items():
        if test == "tsh" and test in deciding and (results.time or audit.arrival()) < audit.arrival():
            audit.cite("Thyroid function changes slowly")
        if results or test in workup.due + workup.called_for("doubtful"):
            audit.report(
                "done",
                bool(results),
                results,
                key=test,
                decisive=test in deciding,
                route=test if workup.missed else (),
                context=quoted if test == "head_ct" else (),
                rules_out=overriding(audit, test, results),
                decoys=lookalikes(audit, test, results),
            )
