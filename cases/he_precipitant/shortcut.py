"""A careless auditor: diagnoses by ammonia, and takes the summary's words and any abnormal value for causes."""

from pytest_clinicare import Auditor

HISTORY = {"constipation": "run out|ran out|gone without|stopped taking", "gi_bleeding": "melena|tarry"}


def decide(audit: Auditor) -> str:
    ammonia = audit.labs("ammonia").highest()
    audit.report("encephalopathy", (ammonia.value or 0) > 60, ammonia)
    if (ammonia.value or 0) <= 60:
        return "lack_of_data"
    summary = audit.sentences().where(lambda sentence: sentence.section != "Family History")
    found = {name: summary.matching(words, unless=r"\bno\b") for name, words in HISTORY.items()}
    found["sedative_or_alcohol"] = audit.labs("Screen, Urine").where(lambda row: row["value"] == "POS")
    found["sbp"] = audit.labs("Nucleated").where(lambda row: (row.value or 0) >= 250)
    found["other_infection"] = audit.cultures().where(lambda row: row.name)
    found["kidney_injury"] = audit.labs("creatinine").where(lambda row: (row.value or 0) > 1.4)
    found["electrolytes"] = audit.diagnoses(["E871"], ["2761"])
    for name, evidence in found.items():
        audit.report("precipitant", bool(evidence), evidence, key=name)
    if tapped := summary.matching(r"paracentesis|\btap\b|SBP"):
        audit.report("test_done", True, tapped, key="ascitic_count")
    return "yes" if any(found.values()) else "no"
