"""CC-110, its definitions and its practice notices, applied to a chart."""

from datetime import datetime

from pytest_clinicare import Auditor, Events

from .bundle import Bundle
from .records import HOUR, MINUTE, above, below, hypotension

ELSEWHERE = ["Antibiotics were begun at an outside hospital.", "An OSH gave a liter of saline before transfer."]


def decide(audit: Auditor) -> str:
    own = audit.ed_visits().where(lambda visit: visit["hadm_id"] == audit.admission["hadm_id"]).last()
    if not own:
        audit.report("time_zero", None, own)
        audit.cite("Time zero is arrival for")
        return "lack_of_data"
    visit, zero = own[0], own[0].time
    notes = audit.notes() + audit.imaging()
    treated = audit.noted("care_elsewhere", "given", of=notes, examples=ELSEWHERE)
    rivals, low = febrile_visits(audit, zero), hypotension(audit, visit)
    signs = organ_dysfunction(audit, zero, low, is_assessed=not treated)
    every_sign = sum(signs.values(), Events())
    if treated or not every_sign:
        verdict = "lack_of_data"
        audit.cite("The clock means nothing if" if treated else "A case in which the record does not bear out")
    else:
        verdict = Bundle(audit, zero, low).verdict()
    if verdict == "yes" and rivals:
        verdict = "medically_ambiguous"
        audit.cite("Sepsis may have been present sooner")

    # An auditor who abstains for one reason need not rule out the others.
    audit.report(
        "time_zero",
        zero,
        [visit, audit.admission, *audit.ed_records(visit["stay_id"], "triage")],
        decisive=not (treated and every_sign),
        route="not_severe" if treated else (),
        decoys={"wrong_anchor": (audit.ed_visits() - own) + audit.icu_stays()},
    )
    # An earlier visit matters only to a bundle that was completed.
    completed = verdict in ("yes", "medically_ambiguous")
    audit.report(
        "earlier_care",
        "outside_hospital" if treated else "earlier_ed_visit" if rivals else "none",
        treated or rivals or (treated + rivals if completed else treated),
        decisive=bool(treated) or completed or (verdict == "no" and not rivals),
        route="elsewhere" if treated and not every_sign else (),
        decoys={"negated_mention": audit.noted("care_elsewhere", "not_given", "past", of=notes)},
        # Treatment at another hospital outranks an earlier visit.
        rules_out=treated if rivals and not treated else (),
    )
    first, *others = [name for name, found in signs.items() if found] or ["none"]
    audit.report(
        "organ_dysfunction",
        first,
        signs.get(first, every_sign),
        decisive=not (verdict == "lack_of_data" and every_sign),
        route="not_severe" if treated else (),
        accept=others,
        context=every_sign,
    )
    return verdict


def febrile_visits(audit: Auditor, zero: datetime) -> Events:
    """Return the recent ED visits at which there was a fever, with the readings that show it."""
    fever = audit.settings.fever
    visits = audit.ed_visits().between(zero - audit.settings.return_hours * HOUR, zero - MINUTE)
    found = Events((), visits.searches)
    for visit in visits:
        vitals = audit.ed_records(visit["stay_id"], "vitals")
        readings = Events((vitals + audit.ed_records(visit["stay_id"], "triage")).items, vitals.searches)
        hot = readings.where(lambda row: (row["temperature"] or 0) > fever, temperature=fever + 0.5)
        found += hot + Events((visit,) if hot else ())
    return found


def organ_dysfunction(audit: Auditor, zero: datetime, low: Events, *, is_assessed: bool) -> dict[str, Events]:
    """Return the results that show each sign. Report the clinic's creatinine if everything turns on it."""
    settings = audit.settings
    window = zero, zero + settings.full_hours * HOUR
    signs = {
        "hypotension": low,
        "lactate": above(audit.labs("lactate", *window), settings.high_lactate),
        "bilirubin": above(audit.labs("bilirubin", *window), settings.high_bilirubin),
        "platelets": below(audit.labs("platelets", *window), settings.low_platelets),
        "inr": above(audit.labs("inr", *window), settings.high_inr),
    }
    raised = above(audit.labs("creatinine", *window), settings.high_creatinine)
    if raised:
        clinic = audit.in_clinic(audit.labs("creatinine", zero - settings.clinic_days * 24 * HOUR, zero)).last()
        if is_assessed and not any(signs.values()):
            audit.report("clinic_creatinine", clinic.value, clinic, context=raised)
        if clinic.value:
            least = round(clinic.value + settings.creatinine_rise, 2)
            example = max(least, settings.high_creatinine + 0.1)
            raised = raised.where(lambda result: (result.value or 0) >= least, valuenum=example)
    return signs | {"creatinine": raised}
