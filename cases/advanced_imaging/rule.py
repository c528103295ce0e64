"""RAD-120, its definitions and its practice notices, applied to a chart."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

IR, MRI, CT, NUCLEAR = "Cross-Sectional Interventional Radiology", "MRI", "CT Scan", "Nuclear Med"
EXAMS = {IR: r"GUID|INTERVENTION", MRI: r"\bMR(I|A|V|CP)?\b", CT: r"\bCT[AUV]?\b", NUCLEAR: r"(GALLBLADDER|LUNG) SCAN"}
"""The names of the exams that each kind of order asks for."""
TYPICAL_EXAMS = {
    CT: "CT HEAD W/O CONTRAST",
    MRI: "MR HEAD W/O CONTRAST",
    IR: "CT GUIDED DRAINAGE",
    NUCLEAR: "LUNG SCAN",
}
VOID_LINES = {
    "no_images": "A study that was cut short",
    "outside_images": "A study that was cut short",
    "wrong_patient": "A report that proves to be",
}
VOID = ["No images: there are no diagnostic images.", "Second opinion: a new reading of images from another hospital."]
LESION = ["There is a nodule in the right upper lobe.", "A mass or opacity lies at the apex of the lung."]
CANCER = ["He was treated for cancer, a carcinoma.", "She had chemotherapy for lymphoma."]
CALLED_OFF = ["The MRI was no longer needed.", "The CT scan was canceled."]


@dataclass
class Study:
    """A report of a kind that may be advanced, with what its text and its addenda make of it."""

    report: Event
    time: datetime
    void: Events
    is_advanced: bool
    order: Event | None = None


def kind(report: Event) -> str | None:
    """Return the order_subtype under which the study is ordered, if it may be an advanced one."""
    return next((subtype for subtype, exam in EXAMS.items() if re.search(exam, report.name.upper())), None)


def is_covered(audit: Auditor, subtype: str | None, time: datetime) -> bool:
    return subtype != NUCLEAR or (audit.amended and time.date() >= audit.settings.nuclear_from)


def read(audit: Auditor, report: Event) -> Study:
    own = Events((report,))
    time = next((said["value"] for said in audit.noted("made_at", of=own)), report.time)
    is_advanced = is_covered(audit, kind(report), time) and not audit.noted("guidance", "ultrasound", of=own)
    return Study(report, time, audit.noted("not_performed", of=own), is_advanced)


def match_orders(audit: Auditor, studies: list[Study], orders: Events) -> tuple[list[Event], Events]:
    """Give each study its order. Return the orders that remain open, and the rows that discontinued others."""
    rows = audit.call("list_orders", order_type="Radiology", hadm_id=audit.admission["hadm_id"])
    stops = [
        Event(row["ref"], datetime.fromisoformat(row["ordertime"]), row["order_subtype"], row=row)
        for row in rows
        if row["transaction_type"] == "D/C"
    ]
    filed = [study for study in studies if all(said.name != "wrong_patient" for said in study.void)]
    remaining = list(orders)
    closings: list[Event | Study] = [*stops, *filed]
    for closing in sorted(closings, key=lambda each: each.time):
        subtype = kind(closing.report) if isinstance(closing, Study) else closing.name
        if earlier := [order for order in remaining if order.name == subtype and order.time <= closing.time]:
            remaining.remove(earlier[-1])
            if isinstance(closing, Study):
                closing.order = earlier[-1]
    return remaining, Events(tuple(stops))


class Review:
    """The advanced studies and orders of one admission, placed against its ICU stays."""

    def __init__(self, audit: Auditor, stays: Events) -> None:
        self.audit, self.stays = audit, stays
        self.edge = timedelta(minutes=audit.settings.transit_minutes)
        kinds = [subtype for subtype in EXAMS if is_covered(audit, subtype, max(stay.end for stay in stays))]
        self.radiology, self.every_report = audit.orders("Radiology"), audit.imaging()
        self.orders = sum((self.radiology.where(lambda o: o.name in EXAMS, order_subtype=k) for k in kinds), Events())
        self.reports = sum((self.every_report.where(kind, exam=TYPICAL_EXAMS[k]) for k in kinds), Events())
        self.studies = [read(audit, report) for report in self.reports]
        self.open_orders, self.stops = match_orders(audit, self.studies, self.orders)
        self.performed = [study for study in self.studies if study.is_advanced and not study.void]
        self.in_transit = [study for study in self.performed if self.is_near_an_edge(study.time)]
        self.inside = [study for study in self.performed if self.stay_at(study.time) and study not in self.in_transit]

    def stay_at(self, time: datetime) -> Event | None:
        return next((stay for stay in self.stays if stay.time <= time <= stay.end), None)

    def is_near_an_edge(self, time: datetime) -> bool:
        return any(abs(time - edge) <= self.edge for stay in self.stays for edge in (stay.time, stay.end))

    def was_ordered_there(self, study: Study) -> bool:
        return study.order is not None and self.stay_at(study.order.time) == self.stay_at(study.time)

    def in_icu(self, events: Events) -> Events:
        return sum((events.between(stay.time, stay.end) for stay in self.stays), Events())

    def rows(self, studies: list[Study]) -> Events:
        """Return the reports of these studies, with the searches for such reports."""
        return self.reports.where(lambda report: any(study.report == report for study in studies))

    def text_of(self, studies: list[Study]) -> Events:
        """Return the search of these reports and their addenda for what would change how they are read."""
        return self.audit.noted("not_performed", of=Events(self.rows(studies).items), examples=VOID)


def decide(audit: Auditor) -> str:
    stays = audit.icu_stays()
    if not stays:
        audit.report("icu_intime", None, stays)
        return "lack_of_data"
    review = Review(audit, stays)
    # Where the store has no reports, this is what declines the case.
    audit.noted("not_performed", of=review.every_report.where(kind))
    ordered_there = [study for study in review.inside if review.was_ordered_there(study)]
    counted = [study for study in ordered_there if not is_left_out(audit, study)]
    report_scan(review, next(iter(counted or review.inside), None), counts=bool(counted))
    if counted:
        audit.cite(*["Nuclear scans keep a patient"] * (kind(counted[0].report) == NUCLEAR))
        return "yes"

    if len(ordered_there) < len(review.inside):
        audit.cite("So a study does not count")
    audit.cite(*(VOID_LINES[said.name] for study in review.studies for said in study.void))
    has_orders = review.radiology or audit.orders("Lab") or audit.orders("Medications")
    unordered = not has_orders or any(study.order is None for study in review.inside)
    left_open = check_orders(review, is_needed=not unordered)
    report_transit(review, is_needed=not (left_open or unordered))
    if left_open or unordered:
        audit.cite("must be accounted for" if left_open else "but for having no order")
        return "lack_of_data"
    audit.cite("was made in transit, wherever" if review.in_transit else "In every other case")
    return "medically_ambiguous" if review.in_transit else "no"


def is_left_out(audit: Auditor, study: Study) -> bool:
    """Return whether the study only looked at a known lesion, in a patient who was never treated for cancer."""
    if not audit.amended or not audit.noted("lesion_workup", of=Events((study.report,))):
        return False
    earlier = audit.notes("radiology", "any").between(None, audit.arrival())
    summaries = audit.notes("discharge", "any")
    known = audit.noted("lesion", "described", of=earlier, examples=LESION)
    treated = audit.noted("cancer", "patient", of=summaries, examples=CANCER) if known else Events()
    # Treatment for cancer makes the study count, whether or not the lesion was known.
    decoys = {"negated_mention": audit.noted("lesion", "artifact", of=earlier)}
    audit.report("known_lesion", bool(known), known, decisive=not treated, decoys=decoys)
    if known:
        decoys = {"negated_mention": audit.noted("cancer", "relative", of=summaries)}
        audit.report("treated_for_cancer", bool(treated), treated, decoys=decoys)
    return bool(known and not treated)


def report_scan(review: Review, study: Study | None, *, counts: bool) -> None:
    audit, stays = review.audit, review.stays
    own_stay = stays.where(lambda stay: study and stay == review.stay_at(study.time))
    for stay in stays:
        decisive = not counts or stay in own_stay
        # Unless a study counts, another stay could hold one.
        other_stays = () if counts else stays
        audit.report("icu_intime", stay.time, stay, key=stay["stay_id"], decisive=decisive, rules_out=other_stays)
        audit.report("icu_outtime", stay.end, stay, key=stay["stay_id"], decisive=decisive)
    inside = review.in_icu(review.rows(review.inside))
    scan = inside.where(lambda report: study and report == study.report)
    decoys = {
        "outside_window": review.rows(review.performed) - inside,
        "not_performed": review.rows([each for each in review.studies if each.void]),
        "wrong_modality": review.every_report - review.rows([each for each in review.studies if each.is_advanced]),
    }
    # Only its text shows that a report from the ICU is not of a study that was performed there.
    to_read = [study] if study else [each for each in review.studies if review.stay_at(each.report.time)]
    to_read = [each for each in to_read if each not in review.in_transit]
    overrides = review.text_of(to_read) + (Events() if counts else inside)
    context = own_stay + audit.noted("guidance", of=Events(scan.items)) + addenda(audit, scan)
    audit.report("scan_time", scan.time, scan, context=context, decoys=decoys, rules_out=overrides)
    if study:
        others = {"wrong_stay": stays - own_stay}
        audit.report("scan_stay_id", own_stay[0]["stay_id"], own_stay + scan, decisive=len(stays) > 1, decoys=others)
        subtype = kind(study.report)
        order = review.radiology.where(lambda each: each == study.order, order_subtype=subtype)
        order = order if order else order.between(own_stay.time, study.time)
        decoys = {"outside_window": review.orders - order}
        audit.report("scan_order_time", order.time, order, context=scan + review.stops, decoys=decoys)


def addenda(audit: Auditor, reports: Events) -> Events:
    times = {report.time for report in reports}
    return audit.notes("radiology", "any").where(lambda note: note["raw_note_type"] == "AR" and note.time in times)


def check_orders(review: Review, *, is_needed: bool) -> bool:
    """Report the first order from an ICU that has no report, and return whether it leaves the case open."""
    audit, placed = review.audit, review.in_icu(review.orders)
    unreported = placed.where(lambda order: order in review.open_orders and is_covered(audit, order.name, order.time))
    unreported, overrides, left_open = unreported.first(), placed, False
    if unreported:
        subtype = unreported[0].name
        mentions = audit.noted("called_off", examples=CALLED_OFF)
        said = mentions.where(lambda sentence: sentence.name == subtype)
        audit.report("order_canceled", bool(said), said, decoys={"negated_mention": mentions - said})
        left_open = not said
        if left_open:
            # An order is open only if no report followed it, in the ICU or after.
            overrides = review.every_report.where(kind, exam=TYPICAL_EXAMS[subtype]).between(unreported.time, None)
    else:
        closing = review.rows([study for study in review.studies if study.order in placed.items])
        overrides += closing.if_changed(exam="CHEST (PORTABLE AP)")
    audit.report(
        "unreported_order_time",
        unreported.time,
        unreported,
        decisive=left_open or is_needed,
        context=review.stops + sum((study.void for study in review.studies), Events()),
        rules_out=overrides,
    )
    return left_open


def report_transit(review: Review, *, is_needed: bool) -> None:
    audit, edge, found = review.audit, review.edge, review.rows(review.in_transit)
    spans = (span for stay in review.stays for span in ((stay.time - edge, stay.time), (stay.end, stay.end + edge)))
    just_outside = sum((found.between(*span) for span in spans), Events()).between(audit.arrival(), audit.admission.end)
    first = (review.in_icu(found) + just_outside).first()
    audit.report(
        "borderline_scan_time",
        first.time,
        first,
        decisive=is_needed,
        context=review.stays,
        rules_out=review.text_of(review.in_transit[:1]),
    )
