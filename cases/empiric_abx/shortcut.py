"""A careless auditor: reads the last culture that grew, takes orders for doses, and follows only the first drug."""

from datetime import timedelta

from pytest_clinicare import Auditor

from .drugs import DRUGS


def decide(audit: Auditor) -> str:
    grown = audit.cultures().where(lambda row: row.name)
    culture, blood = grown.last(), grown.where(lambda row: "BLOOD" in row["spec_type_desc"])
    audit.report("culture_time", culture.time, culture)
    if blood.time is None:
        return "lack_of_data"
    audit.report("result_time", culture[0].end, culture)
    orders = audit.prescriptions(["cef", "piperacillin", "meropenem", "vancomycin", "ciprofloxacin"])
    first_day = orders.between(None, blood.time + timedelta(hours=24))
    empiric = {
        name: found
        for name, (_, word, _) in DRUGS.items()
        if (found := orders.matching(word)) and first_day.matching(word)
    }
    for name, found in empiric.items():
        audit.report("first_dose", found.time, found.first(), key=name)
        audit.report("last_dose", found[-1].end, found.last(), key=name)

    resistant = " ".join(row["ab_name"].lower() for row in culture if row["interpretation"] == "R")
    useful = [name for name in empiric if name != "vancomycin" or "STAPH" in culture[0].name]
    if all(name[:8] in resistant for name in useful):
        return "no"
    first = min(empiric, key=lambda name: empiric[name][0].time)
    if DRUGS[first][0] < 2 or empiric[first][-1].end <= blood[0].end + timedelta(hours=48):
        return "yes"
    named = audit.sentences().matching(f"{DRUGS[first][1]}|tazo")
    reason = named.matching("allerg|abscess|mixed flora")
    audit.report("reason_charted", bool(reason), reason)
    return "yes" if reason else "no"
