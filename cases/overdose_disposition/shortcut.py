"""A careless auditor: trusts the complaint, times from the last order, and takes orders and key words as done."""

from datetime import timedelta

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    sentences = audit.sentences().where(lambda sentence: sentence.section != "Family History")
    audit.report("opioid_evidence", "naloxone", audit.ed_records(int(audit.params["stay_id"]), "triage"))
    last = audit.prescriptions(["Naloxone"]).matching("", unless="buprenorphine").last()
    audit.report("last_naloxone_time", last.time, last)
    if audit.admission.end - (last.time or audit.admission.time) < timedelta(hours=audit.settings.watch_hours):
        return "no"

    items = {
        "oud_medication": audit.prescriptions(["Buprenorphine", "Methadone"])
        + sentences.matching("buprenorphine|suboxone|methadone|naltrexone"),
        "take_home_naloxone": sentences.matching(r"\bkit\b|nasal spray"),
        "addiction_contact": audit.orders("Consults", "Social Work")
        + audit.diagnoses(["Z7151"], ["V6542"])
        + sentences.matching(r"addiction|social work|substance use|coach"),
    }
    for name, found in items.items():
        audit.report(name, "done" if found else "none", found)
    return "yes" if any(items.values()) else "no"
