"""A careless auditor: trusts the code, the summary's words, any result and any ICU stay, and reads no notice."""

from pytest_clinicare import Auditor


def decide(audit: Auditor) -> str:
    settings, sentences = audit.settings, audit.sentences()
    audit.report("pneumonia_shown", True, audit.diagnoses(["J189"], ["486"]))
    confused = sentences.matching("disoriented|muddled|wide of the mark|could not give the month")
    if confused:
        audit.report("confusion", "new_confusion", confused)
    bun = (audit.labs("bun") + audit.labs("bun", void=True)).first()
    audit.report("first_bun", bun.value, bun)
    vitals = audit.ed_records(audit.ed_visits().last()[0]["stay_id"], "triage")[0]
    patient = audit.patient()
    points = [
        bool(confused),
        (bun.value or 0) > settings.bun,
        (vitals["resprate"] or 0) >= settings.rate,
        (vitals["dbp"] or 80) <= settings.diastolic,
        patient["anchor_age"] + audit.admission.time.year - patient["anchor_year"] >= settings.age,
    ]
    icu = audit.icu_stays()
    if icu:
        audit.report("first_level", "icu_or_stepdown", icu)
    if sum(points) >= 3 if icu else sum(points) <= 3:
        return "yes"
    reason = sentences.matching("declined|not hear of it|turned it down")
    audit.report("reason", "accepted" if reason else "none", reason)
    return "yes" if reason else "no"
