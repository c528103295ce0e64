"""A careless auditor: compares the summary's own two lists, and takes any key word for a reason."""

import re

from pytest_clinicare import Auditor, Events

NAMES = {"omeprazole": "PPI|prilosec", "gabapentin": "neurontin", "sertraline": "zoloft"}
REASON = r"stopped|discontinued|held|hold|\boff\b|reduced|lowered|decreased|\bcut\b"


def by_drug(lines: Events) -> dict[str, str]:
    texts = (re.sub(r"^\d+\.\s*", "", line.text or "").lower() for line in lines)
    return {text.split()[0]: text for text in texts if text}


def decide(audit: Auditor) -> str:
    summary = audit.sentences(audit.notes().first())
    home = summary.where(lambda line: line.section == "Medications on Admission")
    listed = summary.where(lambda line: line.section == "Discharge Medications")
    audit.report("home_list_present", True, home)
    audit.report("discharge_list_present", True, listed)
    before, after = by_drug(home.matching("mg|mcg", unless="docusate")), by_drug(listed)
    problem = not summary.matching("Duration|(more|further) days|through ___|last (dose|day)")
    for drug in [drug for drug in before if before[drug] != after.get(drug)]:
        reasons = summary.matching(f"{drug}|{NAMES.get(drug, drug)}").matching(REASON)
        audit.report("difference", "changed" if drug in after else "dropped", home.matching(drug), key=drug)
        audit.report("intent", "deliberate" if reasons else "none", reasons, key=drug)
        problem = problem or not reasons
    return "yes" if problem else "no"
