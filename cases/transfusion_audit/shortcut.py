"""A careless auditor: takes orders for units, remembers the guideline, and takes codes and key words on trust."""

from datetime import timedelta

from pytest_clinicare import Auditor

DAY = timedelta(hours=24)


def decide(audit: Auditor) -> str:
    ordered = audit.orders("Blood Bank", "Red Cell Product Order")
    audit.report("units_given", bool(ordered), ordered)
    heart = audit.diagnoses(["I2510", "I25", "I50", "I739"], ["41401", "414", "428", "4439"])
    heart += audit.sentences().matching(r"\bCHF\b|HFpEF|(congestive|diastolic) heart failure")
    bones = audit.billed_procedures().matching("femur|knee|hip")
    group = "cardiovascular_disease" if heart else "orthopedic_surgery" if bones else "none"
    audit.report("patient_group", group, heart or bones)

    limit = audit.settings.limit if group == "none" else audit.settings.higher_limit
    results, is_over = audit.labs("hemoglobin") + audit.labs("hemoglobin", void=True), False
    for start in {row["linkorderid"]: row.time for row in reversed(audit.inputs([225168]).items)}.values():
        before = results.between(start - DAY, start).lowest()
        audit.report("pre_hemoglobin", before.value, before, key=start)
        is_over |= (before.value or 0) >= limit
    if not is_over:
        return "yes"
    if coded := audit.diagnoses(["D62"], ["2851"]):
        audit.report("indication", "bleeding", coded)
        return "yes"
    return "no"
