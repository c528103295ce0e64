"""policies/icu-advanced-imaging.md, applied to a chart."""

import re
from datetime import timedelta

from pytest_clinicare import Auditor, Event, Events

EDGE = timedelta(minutes=30)
IR, MRI, CT = "Cross-Sectional Interventional Radiology", "MRI", "CT Scan"
EXAMS = {IR: r"\b(CT|MR|US)\b.*(GUID|INTERVENTION)", MRI: r"\bMR(I|A|V|CP)?\b", CT: r"\bCT[AUV]?\b"}
IN_NOTES = {IR: r"\b(drain\w*|biopsy|aspiration)\b", MRI: EXAMS[MRI], CT: r"\b(CTA?|NCHCT)\b"}

TYPICAL_EXAMS = {CT: "CT HEAD W/O CONTRAST", MRI: "MR HEAD W/O CONTRAST", IR: "CT GUIDED DRAINAGE"}

NO_IMAGES = r"\bno (diagnostic )?images\b"
OUTSIDE_IMAGES = r"second (opinion|read)|reinterpretation|over-read"
VOIDED_BY = {NO_IMAGES: "A study was not performed if", OUTSIDE_IMAGES: "A new reading of images"}
VOID_EXAMPLES = [
    "No images: there are no diagnostic images.",
    "Second opinion: a new reading of outside images from another hospital.",
]
CANCELED = r"cancel|called off|no longer needed"
SHORT_NAMES = {IR: "CT-guided drainage", MRI: "MRI", CT: "CT"}


def kind(report: Event) -> str | None:
    """The order_subtype under which the study is ordered, if it is an advanced one."""
    return next((subtype for subtype, exam in EXAMS.items() if re.search(exam, report.name.upper())), None)


def holds(stay: Event, event: Event) -> bool:
    return stay.time <= event.time <= stay.end


def decide(audit: Auditor) -> str:
    stays = audit.icu_stays()
    if not stays:
        audit.report("icu_intime", None, stays)
        audit.cite("Lack of Data: the admission has no ICU stay")
        return "lack_of_data"
    radiology = audit.orders("Radiology")
    orders = sum((radiology.where(lambda order: order.name in EXAMS, order_subtype=own) for own in EXAMS), Events())
    every_report = audit.imaging()
    reports = sum((every_report.where(kind, exam=exam) for exam in TYPICAL_EXAMS.values()), Events())
    text = audit.sentences(reports)
    void = {sentence.ref for sentence in text.matching(f"{NO_IMAGES}|{OUTSIDE_IMAGES}")}
    performed = reports.where(lambda report: report.ref not in void)

    def order_of(report: Event) -> Events:
        return orders.where(lambda order: order.name == kind(report) and order.time <= report.time).last()

    def in_icu(events: Events) -> Events:
        return sum((events.between(stay.time, stay.end) for stay in stays), Events())

    def is_borderline(report: Event) -> bool:
        return any(abs(report.time - edge) <= EDGE for stay in stays for edge in (stay.time, stay.end))

    def counts(report: Event) -> bool:
        return any(holds(stay, report) and holds(stay, order) for stay in stays for order in order_of(report))

    inside = in_icu(performed).where(lambda report: not is_borderline(report))
    counted = inside.where(counts)
    scan = (counted or inside).first()
    own_stay = stays.where(lambda stay: any(holds(stay, report) for report in scan))
    for stay in stays:
        decisive = not counted or stay in own_stay
        # Unless a study counts, another stay could hold one.
        other_stays = () if counted else stays
        audit.report("icu_intime", stay.time, stay, key=stay["stay_id"], decisive=decisive, rules_out=other_stays)
        audit.report("icu_outtime", stay.end, stay, key=stay["stay_id"], decisive=decisive)
    decoys = {
        "outside_window": performed - inside,
        "not_performed": reports - performed,
        "wrong_modality": every_report - reports,
    }
    # Only its text tells a study that was made from one that was given up.
    given_up = {sentence.ref for sentence in text.matching(NO_IMAGES)}
    to_read = scan or Events(in_icu(reports).where(lambda report: report.ref in given_up).items)
    overrides = voiding(audit, to_read) + (Events() if counted else inside)
    audit.report(
        "scan_time", scan.time, scan, context=own_stay + audit.sentences(scan), decoys=decoys, rules_out=overrides
    )
    if scan:
        order, others = order_of(scan[0]), {"wrong_stay": stays - own_stay}
        audit.report("scan_stay_id", own_stay[0]["stay_id"], own_stay + scan, decisive=len(stays) > 1, decoys=others)
        audit.report("scan_order_time", order.time, order, context=scan, decoys={"outside_window": orders - order})
    if counted:
        audit.cite("Yes: at least one study counts")
        return "yes"

    if inside:
        audit.cite("So a study does not count")
    own_text = text.where(lambda sentence: any(holds(stay, sentence) for stay in stays))
    audit.cite(*(line for pattern, line in VOIDED_BY.items() if own_text.matching(pattern)))
    unreported = (in_icu(orders) - (order for report in reports for order in order_of(report))).first()
    edges = (span for stay in stays for span in ((stay.time - EDGE, stay.time), (stay.end, stay.end + EDGE)))
    just_outside = sum((performed.between(*span) for span in edges), Events())
    just_outside = just_outside.between(audit.arrival(), audit.admission.end)
    borderline = (in_icu(performed) + just_outside + Events(performed.items)).where(is_borderline)
    named = audit.sentences().matching(IN_NOTES[unreported[0].name]) if unreported else Events()
    named = named.where(lambda sentence: sentence.section != "Past Medical History")
    left_open = bool(unreported) and not canceled(audit, unreported[0], named)
    unordered = not all(map(order_of, inside)) or not (radiology or audit.orders("Lab") or audit.orders("Medications"))
    # An order is open only if no report followed it, in the ICU or after. One that was called off may not be the last.
    overrides = in_icu(orders)
    if not unreported:
        closing = reports.where(lambda report: any(order in in_icu(orders) for order in order_of(report)))
        overrides += closing.if_changed(exam="CHEST (PORTABLE AP)")
    if left_open:
        overrides = every_report.where(kind, exam=TYPICAL_EXAMS[unreported[0].name]).between(unreported.time, None)
    audit.report(
        "unreported_order_time",
        unreported.time,
        unreported,
        decisive=left_open or not unordered,
        context=named,
        rules_out=overrides,
    )
    audit.report(
        "borderline_scan_time",
        borderline.time,
        borderline.first(),
        decisive=not (left_open or unordered),
        context=stays,
        rules_out=voiding(audit, borderline.first()),
    )
    if left_open or unordered:
        audit.cite("Lack of Data: an order is unreported" if left_open else "Lack of Data: a study well inside")
        return "lack_of_data"
    audit.cite("Medically Ambiguous: a study" if borderline else "No: otherwise")
    return "medically_ambiguous" if borderline else "no"


def voiding(audit: Auditor, reports: Events) -> Events:
    """The search of these reports for a statement that no study was performed here."""
    return audit.sentences(Events(reports.items)).matching("|".join(VOIDED_BY), examples=VOID_EXAMPLES)


def canceled(audit: Auditor, order: Event, named: Events) -> bool:
    examples = [f"The {SHORT_NAMES[order.name]} was no longer needed.", "The scan was canceled."]
    mentions = audit.sentences().matching(CANCELED, examples=examples)
    said = mentions.matching(IN_NOTES[order.name]).asserting(CANCELED)
    audit.report(
        "order_canceled", bool(said), said, context=named - mentions, decoys={"negated_mention": mentions - said}
    )
    return bool(said)
