"""A careless auditor: skips addenda, checks the easy numbers, takes orders for doses, and pounces on blips."""

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    claims = {claim["kind"]: claim["figure"] for claim in audit.noted("claim", of=audit.notes().first())}
    errors = []
    if peak := claims.get("creatinine_peak"):
        highest = audit.labs("creatinine", audit.admission.time, audit.admission.end).highest()
        audit.report("highest_creatinine", highest.value, highest)
        errors.append(abs((highest.value or 0) - float(peak)) > 0.25)
    if level := claims.get("platelet_level"):
        lowest = audit.labs("platelets").lowest()
        audit.report("median_platelets", lowest.value, lowest)
        errors.append((lowest.value or 0) < 0.7 * float(level))
    if "no_fever" in claims:
        warmest = audit.flowsheet("temperature").highest()
        audit.report("highest_icu_temperature", warmest.value, warmest)
        errors.append((warmest.value or 0) > 100.4)
    if units := claims.get("red_cell_count"):
        orders = audit.orders("Blood Bank")
        audit.report("icu_red_cell_units", len(orders), orders)
        errors.append(len(orders) != int(units))
    if days := claims.get("antibiotic_course"):
        orders = audit.prescriptions(["ceftriaxone"])
        span = (orders[-1].end.date() - orders[0].time.date()).days + 1 if orders else 0
        audit.report("antibiotic_days", span, orders)
        errors.append(span != int(days))
    if dose := claims.get("diuretic_dose"):
        orders = audit.prescriptions(["Furosemide"])
        audit.report("furosemide_given", orders.value, orders)
        errors.append(orders.value != float(dose))
    return "yes" if any(errors) else "no"
