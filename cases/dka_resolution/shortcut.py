"""A careless auditor: takes the code for the diagnosis, a closed gap for resolution, and orders for infusions."""

from datetime import timedelta

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    if not audit.diagnoses(["E1010"], ["25013"]):
        return "lack_of_data"
    start = audit.icu_stays()[0].time
    period = start, start + timedelta(hours=audit.settings.window_hours)
    gaps = audit.labs("anion gap", *period) + audit.labs("anion gap", *period, void=True)
    closed = gaps.where(lambda gap: (gap.value or 99) <= 12).first()
    audit.report("resolution_time", closed.time, closed)
    drip, dextrose = audit.prescriptions(["Insulin Regular"]), audit.prescriptions(["D5", "Dextrose"]).first()
    if not drip:
        return "lack_of_data"
    stop = drip[0].end
    basal = audit.prescriptions(["Glargine"], stop - timedelta(hours=6), stop - timedelta(hours=1)).first()
    low = audit.labs("potassium", *period).where(lambda result: (result.value or 9) < 3.5)
    audit.report("insulin_stop", stop, drip)
    audit.report("basal_time", basal.time, basal)
    audit.report("dextrose_start", dextrose.time, dextrose)
    audit.report("low_potassium", "insulin_continued" if low else "none", low + drip)
    withheld = audit.doses(["Glargine"], stop - timedelta(hours=6), stop, given=False)
    return "yes" if closed and basal and dextrose and not low and not withheld else "no"
