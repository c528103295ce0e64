"""A careless auditor: takes the admission's peak for the anchor, orders for doses, and any key word at its word."""

from datetime import timedelta

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    potassium = audit.labs("potassium")
    peak = potassium.highest()
    audit.report("anchor_potassium", peak.value, peak)
    if peak.time is None or peak.value is None or "hemoly" in (peak[0]["comments"] or "").lower():
        return "lack_of_data"
    soon = peak.time, peak.time + timedelta(hours=8)
    orders = {
        "calcium_time": audit.prescriptions(["Calcium"], *soon),
        "shift_time": audit.prescriptions(["Insulin", "Albuterol", "Bicarbonate"], *soon),
        "removal_time": audit.prescriptions(["Furosemide", "Polystyrene", "Patiromer", "Zirconium"], *soon),
        "dextrose_time": audit.prescriptions(["Dextrose"], *soon),
    }
    for name, found in orders.items():
        audit.report(name, found.time, found.first())
    best = potassium.between(peak.time, peak.time + timedelta(hours=24)).lowest()
    audit.report("repeat_potassium", best.value, best)
    ecg = audit.sentences().matching("peaked|wide QRS|tented")
    audit.report("ecg", "changes" if ecg else "none", ecg)
    if reason := audit.sentences().matching("toxicity"):
        audit.report("reason_charted", True, reason)
        return "yes"

    severe = peak.value >= 6.5
    glucose = audit.labs("glucose", peak.time, peak.time).value or 0
    protected = orders["calcium_time"] or not (severe or ecg)
    treated = orders["shift_time"] or (orders["removal_time"] and not severe)
    covered = orders["dextrose_time"] or glucose >= 250 or not orders["shift_time"].matching("Insulin")
    return "yes" if protected and treated and covered and (best.value or 9) < peak.value - 0.35 else "no"
