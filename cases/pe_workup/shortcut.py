"""A careless auditor: reads only this admission, and trusts codes, orders and the summary's reading of a test."""

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    dimer = audit.labs("d_dimer").last()
    audit.report("d_dimer", dimer.value, dimer)
    if coded := audit.diagnoses(["I2699"], ["41519"]):
        drugs = audit.prescriptions(["Heparin", "Enoxaparin", "Apixaban"]).first()
        audit.report("scan_result", "positive", coded)
        audit.report("treatment_time", drugs.time, drugs)
        return "yes" if drugs else "no"
    if scans := audit.orders("Radiology").matching("CT Scan|Nuclear"):
        audit.report("scan_result", "negative", scans)
        return "yes" if dimer or audit.sentences().matching("V/Q|lung scan") else "no"
    if dimer.value is not None:
        audit.report("pretest_probability", "low", dimer)
        return "yes" if dimer.value <= 1000 else "no"
    mentions = audit.sentences().matching(r"\bPE\b|\bPERC\b|embol")
    audit.report("pe_weighed", bool(mentions), mentions)
    return "yes" if mentions else "no"
