"""A careless auditor: takes a code, an order or a key word for a talk, whoever held it and whenever."""

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    if not audit.notes():
        return "lack_of_data"
    text = audit.sentences().where(lambda sentence: sentence.section != "Family History")
    if cancer := text.matching("metasta|stage IV"):
        audit.report("serious_illness", "metastatic_cancer", cancer)
    signs = (
        audit.diagnoses(["Z515"], ["V667"])
        or audit.orders("Consults").matching("palliative")
        or text.matching(r"goals of care|GOC|prognosis|palliative|hospice|\bcode\b|\bDNR\b")
    )
    audit.report("discussion", "held" if signs else "none", signs)
    return "yes" if signs else "no"
