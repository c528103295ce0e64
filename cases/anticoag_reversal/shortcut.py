"""A careless auditor: takes the drug from a list, severity from codes and key words, and orders for doses."""

from pytest_clinicare import Auditor

ANTIDOTES = {"warfarin": "Kcentra", "dabigatran": "Idarucizumab", "apixaban": "Andexanet", "rivaroxaban": "Andexanet"}


def decide(audit: Auditor) -> str:
    summary = audit.sentences()
    listed = summary.where(lambda sentence: sentence.section == "Medications on Admission")
    drug = next((name for name in ANTIDOTES if listed.matching(name)), None)
    if drug is None:
        return "lack_of_data"
    audit.report("anticoagulant", drug, listed.matching(drug))

    coded = audit.diagnoses(["D62"], ["2851"]) or audit.diagnoses(["K264"], ["532"])
    scanned = summary.where(lambda sentence: sentence.section == "Pertinent Results").matching("acute.*subdural")
    criterion = "critical_site" if scanned else "hemoglobin_fall" if coded else "none"
    audit.report("major_criterion", criterion, scanned or coded)
    if criterion == "none":
        return "yes"

    if orders := audit.prescriptions([ANTIDOTES[drug]]):
        audit.report("antidote_time", orders.time, orders.first())
        audit.report("antidote_dose", sum(order.value or 0 for order in orders), orders)
        return "yes"
    vitamin_k = audit.prescriptions(["Phytonadione"])
    audit.report("vitamin_k_time", vitamin_k.time, vitamin_k)
    return "yes" if vitamin_k else "no"
