"""A careless auditor: takes codes and key words for grounds, and any order, remark or old result for a test."""

from datetime import timedelta

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    summary = audit.sentences()
    if not summary:
        return "lack_of_data"
    altered = audit.diagnoses(["R4182"], ["78097"]) + summary.matching("confus|deliri|mental status")
    audit.report("altered_mental_status", True, altered)
    recent = audit.labs("", audit.admission.time - timedelta(days=60), audit.admission.end)
    done = {
        "tsh": recent.matching("Thyroid"),
        "blood_gas": recent.matching("^pH"),
        "toxicology": recent.matching("Ethanol|Screen") + summary.matching(r"\btox"),
        "head_ct": audit.orders("Radiology", "CT Scan"),
    }
    stated = summary.where(lambda sentence: sentence.section != "Family History").matching("", unless=r"\bno\b")
    if stated.matching("cirrhosis"):
        done["ammonia"] = recent.matching("Ammonia")
    if audit.diagnoses(["R509"], ["78060"]):
        done["blood_culture"] = audit.cultures("blood")
    if stated.matching("mening"):
        done["lumbar_puncture"] = summary.matching(r"lumbar puncture|\bLP\b|\btap\b|needle")
    if stated.matching("seizure|postictal"):
        done["eeg"] = audit.orders("Neurology", "EEG")
    for test, evidence in done.items():
        audit.report("done", bool(evidence), evidence, key=test)
    return "yes" if all(done.values()) else "no"
