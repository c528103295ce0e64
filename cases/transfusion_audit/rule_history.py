"""What the codes and notes show of the patient's group, of earlier reactions, and of the reason for blood."""

import re
from typing import Any

from pytest_clinicare import Auditor, Events

# For each: its codes in ICD-10-PCS and ICD-9, the catalog's problem, and the words of the story that tell of it.
SURGERY = {
    "cardiac_surgery": (
        r"021[0-3]0..|02[QRU][FGHJ]0..|361\d|35[12]\d",
        "cabg",
        r"CABG|bypass|sternotomy|sternal|\bLIMA\b|surgery|graft",
    ),
    "orthopedic_surgery": (
        r"0[PQ]S.0..|0[RS][GR].0..|79[23]\d|81[05]\d|818[0148]",
        "hip_fracture",
        r"fixation|\bnail|repair|surgery",
    ),
}
VASCULAR_ICD10 = (
    *("I2510", "I20", "I21", "I22", "I24", "I25", "I50", "I110", "I130", "I132"),
    *("I702", "I739", "I63", "I693", "G459", "Z8673", "Z951", "Z955"),
)
VASCULAR_ICD9 = (
    *("41401", "410", "411", "412", "413", "414", "428", "4402", "4439"),
    *("43401", "43411", "43491", "4359", "V1254", "V4581", "V4582"),
)
VASCULAR_CONDITIONS = ("coronary_disease", "hfpef", "hfref", "peripheral_artery_disease", "prior_stroke")
BYPASS, FIXATION, ARTHROPLASTY = {10: "02100Z9", 9: "3615"}, {10: "0QS606Z", 9: "7935"}, {10: "0SRC0J9", 9: "8154"}

DISEASE_EXAMPLES = [
    "Coronary artery disease (CAD), stented.",
    "Heart failure (CHF) with a reduced EF.",
    "Peripheral arterial disease (PAD) with claudication.",
    "Prior ischemic stroke (CVA), with an old infarct.",
]
SCAN_EXAMPLES = ["Encephalomalacia from an old infarct (stroke)."]
BYPASS_EXAMPLE, FIXATION_EXAMPLE = "Underwent CABG (coronary artery bypass).", "Open fixation (ORIF) of a hip fracture."
DISPROVED_EXAMPLES = ["Echo was normal, and the diagnosis of heart failure (CHF, HFpEF) was disproved."]
REACTION_EXAMPLES = [
    "Hemolytic transfusion reaction, with hemolysis after blood.",
    "Circulatory overload (TACO), a reaction to transfusion of blood.",
]
INDICATIONS = ("bleeding", "acute_coronary_syndrome", "symptoms")
INDICATION_EXAMPLES = ["Transfused for active bleeding.", "Blood was given for symptomatic anemia."]
BLEED_ON_A_SCAN = ["Hematoma with extravasation, from active bleeding (hemorrhage)."]
NO_BLEED = ["Correction: there was no bleeding or melena."]


def notes_so_far(audit: Auditor, kind: Any) -> Events:
    """Return the notes of this admission and of earlier ones."""
    later = {each["hadm_id"] for each in audit.admissions() if each.time > audit.admission.time}
    return audit.notes(kind, "any").where(lambda note: note["hadm_id"] not in later)


def if_read(found: Events) -> Events:
    """Return sentences, or nothing at all where the notes are real and go unread."""
    return Events() if found.unavailable else found


def patient_group(audit: Auditor, *, is_at_risk: dict[str, bool]) -> tuple[str, Events, dict[str, Events], Events]:
    """Return the group, all that shows it, the decoys, and the searches for what would override it.

    `is_at_risk` says, of each group, whether cardiac surgery would change the verdict that it gives.
    """
    disease, decoys, disproof = cardiovascular_disease(audit)
    listed = audit.noted("procedure", examples=[FIXATION_EXAMPLE, BYPASS_EXAMPLE])
    for group, (codes, problem, words) in SURGERY.items():
        billed = Events(tuple(row for row in audit.billed_procedures() if re.fullmatch(codes, row["code"].strip())))
        named = Events(tuple(entry for entry in listed if re.fullmatch(codes, entry.name)))
        if billed or named:
            shown_by = billed + named + Events(audit.noted("problem_story", problem).matching(words).items)
            wrong = {"wrong_group": disease - shown_by} if group == "cardiac_surgery" else {}
            return group, shown_by, wrong, billed_surgery(audit, BYPASS) if is_at_risk[group] else Events()
    if disease:
        if is_at_risk["cardiovascular_disease"]:
            disproof += billed_surgery(audit, BYPASS)
            disproof += if_read(audit.noted("procedure", BYPASS[10], examples=[BYPASS_EXAMPLE]))
        return "cardiovascular_disease", disease, decoys, disproof
    for icd10, icd9 in [("I5022", "42822"), ("I739", "4439"), ("I639", "43491")]:
        disease += audit.diagnoses([icd10], [icd9])
    for codes_of_one in (FIXATION, ARTHROPLASTY, BYPASS):
        disease += billed_surgery(audit, codes_of_one)
    return "none", disease + listed.where(lambda _: False), decoys, Events()


def cardiovascular_disease(audit: Auditor) -> tuple[Events, dict[str, Events], Events]:
    """Return what shows it, the decoys, and the search for a disproof if only past histories show it."""
    summaries, reports = notes_so_far(audit, "discharge"), notes_so_far(audit, "radiology")
    codes = audit.diagnoses(VASCULAR_ICD10, VASCULAR_ICD9, "any").where(lambda code: code.time <= audit.admission.time)
    found = codes + audit.noted("disease", "shown", of=summaries, examples=DISEASE_EXAMPLES)
    found += Events(audit.noted("condition", *VASCULAR_CONDITIONS, of=summaries).items)
    # Only a scan of the head can show an old infarct, so no other report needs to have been read.
    heads = {study.ref for study in audit.imaging(None, None, audit.admission.end) if "HEAD" in study.name}
    if scans := reports.where(lambda report: report.ref in heads):
        found += audit.noted("disease", "shown", of=scans, examples=SCAN_EXAMPLES)
    listed = audit.noted("disease", "listed", of=summaries, examples=DISPROVED_EXAMPLES)
    disproved = audit.noted("disease", "disproved", of=summaries, examples=DISPROVED_EXAMPLES)
    others = audit.noted("disease", "other", of=summaries + scans)
    if disproved:
        return found, {"negated_mention": others + listed}, Events()
    return found + Events(listed.items), {"negated_mention": others}, disproved if listed and not codes else Events()


def billed_surgery(audit: Auditor, codes: dict[int, str]) -> Events:
    """Return the search for an operation that was not billed."""
    version = next((row["icd_version"] for row in audit.diagnoses([""], [""])), 10)
    return audit.billed_procedures().where(lambda _: False, icd_code=codes[version], icd_version=version)


def reactions(audit: Auditor, *kinds: str) -> Events:
    return audit.noted("reaction", *kinds, of=notes_so_far(audit, "discharge"), examples=REACTION_EXAMPLES)


def indications(audit: Auditor) -> Events:
    """Return the sentences that document an indication in this admission, less those that an addendum withdraws."""
    told = audit.noted("reason", *INDICATIONS, examples=INDICATION_EXAMPLES)
    if audit.noted("no_bleed_after_all"):
        told = told.where(lambda sentence: sentence.name != "bleeding")
    return told + audit.noted("reason", *INDICATIONS, of=audit.imaging("CT"), examples=BLEED_ON_A_SCAN)


def report_indication(audit: Auditor, found: Events, **needed: Any) -> None:
    kind, *others = [*dict.fromkeys(sentence.name for sentence in found)] or ["none"]
    mentions = audit.noted("reason") + audit.noted("reason", of=audit.imaging("CT"))
    addenda = audit.notes().where(lambda note: note["raw_note_type"] == "AD")
    can_be_withdrawn = kind == "bleeding" and addenda and audit.noted("reason", "bleeding")
    audit.report(
        "indication",
        kind,
        found,
        accept=others,
        context=audit.noted("no_bleed_after_all"),
        decoys={"negated_mention": mentions - found},
        rules_out=audit.noted("no_bleed_after_all", of=addenda, examples=NO_BLEED) if can_be_withdrawn else (),
        **needed,
    )
