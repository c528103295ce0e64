"""A careless auditor: times the drug by its order and onset by the first clock time, and trusts codes and key words."""

import re
from datetime import timedelta

from pytest_clinicare import Auditor

HOUR = timedelta(hours=1)


def decide(audit: Auditor) -> str:
    visit = next(visit for visit in audit.ed_visits() if str(visit["stay_id"]) == audit.params["stay_id"])
    audit.report("arrival_time", visit.time, visit)
    said = audit.sentences().where(lambda line: line.section != "Family History")
    onset = visit.time
    for line in said.where(lambda line: line.section == "History of Present Illness"):
        if (clock := re.search(r"(\d\d):(\d\d)", line.text or "")) and onset == visit.time:
            onset = visit.time.replace(hour=int(clock[1]), minute=int(clock[2]))
            onset -= 24 * HOUR * (onset > visit.time)

    order = audit.prescriptions(["teplase"]).matching("", unless="catheter").first()
    audit.report("needle_time", order.time, order)
    if order.time and order.time > visit.time + HOUR:
        return "no"
    if said.matching("left (M1|ICA term|carotid term|MCA stem)"):
        billed = audit.billed_procedures().matching("intracranial|head and neck")
        audit.report("puncture_time", billed.time, billed)
        return "yes" if billed or said.matching("thrombectomy|retrieval|endovascular") else "no"
    excuse = said.matching("tPA|alteplase|thromboly").matching("warfarin|coumadin|recent")
    return "yes" if order or excuse or visit.time - onset > 4.5 * HOUR else "no"
