"""A careless auditor: starts the clock at admission, and trusts codes, orders and key words."""

from datetime import timedelta

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    admitted = audit.admission
    audit.report("time_zero", admitted.time, admitted)
    severe, shock = audit.diagnoses(["R6520"], ["99592"]), audit.diagnoses(["R6521"], ["78552"])
    audit.report("organ_dysfunction", "hypotension" if shock else "lactate", severe + shock)
    early, full = (admitted.time + timedelta(hours=hours) for hours in (3, 6))
    lactates = (audit.labs("lactate") + audit.labs("lactate", void=True)).between(None, full)
    if lactates.value is None:
        return "lack_of_data"
    audit.report("first_lactate", lactates.value, lactates.first())

    steps = {
        "blood_culture": audit.cultures("blood").between(None, early).first(),
        "antibiotic": audit.prescriptions(["Cef", "Piperacillin"]).between(None, early).first(),
        "repeat_lactate": (lactates - lactates.first()).first(),
    }
    for step, found in steps.items():
        audit.report("step_times", found.time, found, key=step)
    bags = audit.prescriptions(["Ringers", "Sodium Chloride 0.9%"]).between(None, early)
    triage = audit.ed_records(audit.ed_visits().last()[0]["stay_id"], "triage")
    needs_fluids = lactates.value >= 4 or any((row["sbp"] or 120) < 90 for row in triage)
    met = [
        steps["blood_culture"] and steps["antibiotic"],
        not needs_fluids or sum(bag.value or 0 for bag in bags) >= 2000 or audit.sentences().matching(r"EF [12]\d"),
        lactates.value <= 2 or steps["repeat_lactate"],
    ]
    return "yes" if all(met) else "no"
