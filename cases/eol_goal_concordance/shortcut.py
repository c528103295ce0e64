"""A careless auditor: reads one summary for key words, times from the flowsheet, and believes codes and orders."""

from datetime import timedelta

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    text = audit.sentences().where(lambda sentence: sentence.section != "Family History")
    statuses = audit.flowsheet([223758])
    comfort = statuses.where(lambda entry: "Comfort" in entry["value"])
    ventilation = audit.icu_procedures([225792])
    codes = audit.diagnoses(["Z515", "Z66"], ["V667", "V4986"])
    if comfort.time is None:
        is_limited = "DNI" in statuses[-1]["value"]
        audit.report("final_goal", "dnr_or_dni" if is_limited else "full_code", codes or statuses.last())
        return "no" if ventilation and (is_limited or text.matching("living will|directive")) else "yes"
    audit.report("final_goal", "comfort", codes or comfort)
    limit = comfort.time + timedelta(hours=audit.settings.grace_hours)
    for kind, rows in {"vasopressor": audit.inputs([221906]), "ventilation": ventilation}.items():
        if running := rows.where(lambda row: row.end > limit):
            audit.report("conflicting_treatment", kind, running)
            if not text.matching("asked|request|wanted"):
                return "no"
    opioid = audit.prescriptions(["Morphine", "Hydromorphone"]).last()
    audit.report("symptom_drug_time", opioid.time, opioid)
    return "yes" if opioid else "no"
