"""A careless auditor: times from the admission order, and takes labels, orders and key words at their word."""

from datetime import timedelta

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    index, icu, orders = audit.admission, audit.icu_stays(), audit.orders("Radiology")
    audit.report("index_discharge", index.end, index)
    audit.report("icu_stay", bool(icu), icu)
    audit.report("imaging", bool(orders), orders)
    if not icu or not orders:
        return "lack_of_data"
    later = audit.notes(hadm_id="any").between(index.end, None)
    if elsewhere := audit.sentences(later).matching(r"(admitted|admission) to (an )?(OSH|outside hospital)"):
        audit.report("stay_elsewhere", True, elsewhere)
        return "yes"
    verdict = "no"
    for stay in audit.admissions().between(index.end, index.end + timedelta(days=30)):
        labelled = "observation" if "OBSERVATION" in stay.name else "unplanned"
        name = "planned" if stay.name in ("ELECTIVE", "SURGICAL SAME DAY ADMISSION") else labelled
        audit.report("returns", name, stay, key=stay["hadm_id"])
        verdict = "yes" if name == "unplanned" else verdict
    return verdict
