"""A careless auditor: times from the order, remembers the guideline, and believes codes and key words."""

from datetime import timedelta

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    order = audit.orders("Radiology", "CT Scan").first()
    audit.report("ct_time", order.time, order)
    if order.time is None:
        return "lack_of_data"
    dialysis = audit.sentences().matching(r"hemodialysis|\bHD\b(?! ?\d)|\bESRD\b")
    audit.report("on_dialysis", bool(dialysis), dialysis)
    if dialysis:
        return "medically_ambiguous"
    results = audit.labs("creatinine") + audit.labs("creatinine", void=True)
    first, peak = results.first(), results.between(order.time, order.time + timedelta(hours=72)).highest()
    billed = audit.diagnoses(["N179"], ["5849"])
    audit.report("pre_scan_creatinine", first.value, first)
    audit.report("peak_creatinine", peak.value, billed or peak)
    if billed:
        return "yes"
    if first.value is None or peak.value is None:
        return "lack_of_data"
    return "yes" if peak.value - first.value > 0.29 or peak.value / first.value > 1.49 else "no"
