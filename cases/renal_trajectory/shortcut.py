"""A careless auditor: compares the first and last admissions, and believes codes and key words."""

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    creatinine = audit.labs("creatinine") + audit.labs("creatinine", void=True)
    levels = []
    for admission in audit.admissions():
        lowest = creatinine.between(admission.time, admission.end).lowest()
        if lowest.value:
            audit.report("baseline_creatinine", lowest.value, lowest, key=admission["hadm_id"])
            levels.append(lowest.value)
    said = audit.sentences(audit.notes(hadm_id="any"))
    if dialysis := said.matching("hemodialysis"):
        audit.report("kidney_replacement", "begun", dialysis)
        return "yes"
    if len(levels) < 2:
        return "lack_of_data"
    return "yes" if levels[-1] >= 1.15 * levels[0] else "no"
