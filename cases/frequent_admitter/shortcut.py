"""A careless auditor: counts every admission of the period, and believes codes and key words."""

from collections import Counter

from pytest_clinicare import Auditor

THEMES = {
    "heart_failure": (["I5033"], ["42833"]),
    "airways": (["J441"], ["49121"]),
    "pancreas_liver": (["K85"], ["5770"]),
    "skin_infection": (["L03"], ["682"]),
}
KEY_WORDS = {"non_adherence": r"poor adherence|not been filled", "housing": "homeless"}


def decide(audit: Auditor) -> str:
    first, last = audit.params["window_start"], audit.params["window_end"]
    stays = [a["hadm_id"] for a in audit.admissions() if first[:10] <= str(a.time.date()) <= last[:10]]
    themes: Counter[str] = Counter()
    for hadm_id in stays:
        for theme, (icd10, icd9) in THEMES.items():
            if codes := audit.diagnoses(icd10, icd9, hadm_id):
                audit.report("reason", theme, codes, key=hadm_id)
                themes[theme] += 1
    if 2 * max(themes.values(), default=0) <= len(stays):
        return "no"
    for hadm_id in stays:
        said = audit.sentences(audit.notes(hadm_id=hadm_id))
        leads = [(kind, said.matching(words)) for kind, words in KEY_WORDS.items()]
        for kind, found in [*leads, ("non_adherence", audit.diagnoses(["Z911"], ["V1581"], hadm_id))]:
            if found:
                audit.report("driver", kind, found, key=hadm_id)
                return "yes"
    return "no"
