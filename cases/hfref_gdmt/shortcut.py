"""A careless auditor: takes the code for the EF, reads one summary, and accepts any reason that it gives."""

from pytest_clinicare import Auditor

# For each class: the drug behind each word in a line, and the words that pass for a reason.
PILLARS = {
    "ras_inhibitor": (
        {"Sacubitril": "sacubitril_valsartan", "Lisinopril": "ace_inhibitor", "Losartan": "arb"},
        "angioedema|ACE inhibitor|ACEi",
    ),
    "beta_blocker": ({"Carvedilol": "carvedilol", "Succinate": "metoprolol_succinate"}, "pauses|Mobitz|bradycardia"),
    "mra": ({"Spironolactone": "spironolactone", "Eplerenone": "eplerenone"}, "hyperkalemia|high potassium|kidney fun"),
    "sglt2_inhibitor": ({"Empagliflozin": "empagliflozin", "Dapagliflozin": "dapagliflozin"}, "ketoacidosis"),
}


def decide(audit: Auditor) -> str:
    coded = audit.diagnoses(["I502"], ["4282"])
    if not coded:
        return "lack_of_data"
    audit.report("ejection_fraction", 40, coded)
    summary = audit.sentences(audit.notes().first())
    listed = summary.where(lambda line: line.section == "Discharge Medications").matching("PO", unless="HELD|ON HOLD")
    prose = summary.where(lambda line: line.section != "Family History")
    verdict = "yes"
    for pillar, (drugs, excuses) in PILLARS.items():
        drug = next((name for word, name in drugs.items() if listed.matching(word)), "none")
        audit.report("discharge_drug", drug, audit.prescriptions([*drugs]), key=pillar)
        if drug != "none":
            continue
        if reason := prose.matching(excuses):
            audit.report("contraindication", "clinical", reason, key=pillar)
        else:
            verdict = "no"
    return verdict
