"""A careless auditor: takes a code for the source, orders for deeds, and any new order for a fitting change."""

from datetime import timedelta

from pytest_clinicare import Auditor

CODES = {
    "urinary": (["N10"], ["59010"]),
    "biliary": (["K810"], ["5750"]),
    "abdominal": (["K651", "K5732"], ["56722", "56211"]),
    "lung": (["J189"], ["486"]),
}


def decide(audit: Auditor) -> str:
    source, billed = next((site, found) for site, codes in CODES.items() if (found := audit.diagnoses(*codes)))
    audit.report("source", source, billed)
    orders = audit.prescriptions(["Cef", "Piperacillin", "Meropenem", "Vancomycin"])
    audit.report("empiric_time", orders.time, orders.first())
    course = audit.sentences().where(lambda sentence: sentence.section == "Brief Hospital Course")
    if reason := course.matching("drain|zosyn|piperacillin|broad").matching("deferred|declined|refused|not agree"):
        audit.report("reason_charted", True, reason)
        return "yes"

    met = [orders.time is not None and orders.time <= audit.admission.time + timedelta(hours=3)]
    if tested := audit.cultures().where(lambda row: row["interpretation"]):
        change = orders.between(tested[0].end, None).first()
        audit.report("active_dose_time", change.time, change)
        met.append(bool(change) or "ceftriaxone" in orders[0].name.lower())
    impressions = audit.sentences(audit.imaging()).where(lambda sentence: sentence.section == "IMPRESSION")
    if focus := impressions.matching("abscess|hydronephrosis|cholecystitis"):
        drain = audit.orders("Radiology", "Interventional Radiology").first()
        audit.report("drainable_focus", True, focus)
        audit.report("control_time", drain.time, drain)
        met.append(bool(drain))
    return "yes" if all(met) else "no"
