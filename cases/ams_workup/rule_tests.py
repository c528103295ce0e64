"""What shows each test of the workup to have been done, under NEU-102."""

import re
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
# For each laboratory test: its fluid, the labels that show it, and the ones that a search for it must be able to find.
LABS = {
    "glucose": ("Blood", r"Glucose", ["Glucose"]),
    "sodium": ("Blood", r"Sodium.*", ["Sodium"]),
    "calcium": ("Blood", r"Calcium, Total", ["Calcium, Total"]),
    "cbc": ("Blood", r"White Blood Cells", ["White Blood Cells"]),
    "tsh": ("Blood", r"Thyroid Stimulating Hormone", ["Thyroid Stimulating Hormone"]),
    "urinalysis": ("Urine", r"pH|Specific Gravity", ["Specific Gravity"]),
    "toxicology": ("Blood|Urine", r"Ethanol|.* Screen, Urine|(Cocaine|Methadone), Urine", ["Ethanol", "Opiate Screen"]),
    "blood_gas": ("Blood", r"pH", ["pH"]),
    "liver_tests": ("Blood", r".*\((ALT|AST)\)|Bilirubin, Total", ["(ALT)", "(AST)", "Bilirubin, Total"]),
    "ammonia": ("Blood", r"Ammonia", ["Ammonia"]),
    "lumbar_puncture": ("Cerebrospinal Fluid", r".*", ["Total Nucleated Cells, CSF"]),
    "drug_level": ("Blood", r"Digoxin|Lithium", ["Digoxin"]),
    "vitamin_b12": ("Blood", r"(Vitamin|Serum) B12", ["Vitamin B12"]),
}
# The rest of such a specimen shows the test as well.
PANELS = ("cbc", "urinalysis", "blood_gas")
CULTURES = {
    "urine_culture": ("URINE", "URINE CULTURE"),
    "blood_culture": ("BLOOD CULTURE", "Blood Culture, Routine"),
    "lumbar_puncture": ("CSF;SPINAL FLUID", "FLUID CULTURE"),
}
NOT_RUN = re.compile(r"not (performed|sufficient|run)|unable to (report|perform)|cancel", re.IGNORECASE)
CONTRAST_EXAMPLES = ["All images were acquired after contrast."]


def period(audit: Auditor) -> tuple[datetime, datetime]:
    return audit.arrival(), audit.arrival() + audit.settings.workup_hours * HOUR


def was_run(row: Event) -> bool:
    return row.value is not None or not NOT_RUN.search(row["comments"] or "")


def results_for(test: str, results: Events) -> Events:
    fluid, pattern, labels = LABS[test]
    kinds = {(row["fluid"] or "", row.name) for row in results}
    own = {kind for kind in kinds if re.fullmatch(fluid, kind[0]) and re.fullmatch(pattern, kind[1])}
    refs = {row.ref for row in results if (row["fluid"] or "", row.name) in own}
    specimens = {row["specimen_id"] for row in results if row.ref in refs} if test in PANELS else set()
    found = Events()
    for label in labels:
        found += results.where(lambda row: row.ref in refs or row["specimen_id"] in specimens, label=label)
    return found


def tests(audit: Auditor) -> dict[str, Events]:
    """Return, for each test, all that shows it done, or the empty search."""
    span = period(audit)
    results = audit.labs("", *span).where(was_run)
    done = {test: results_for(test, results) for test in LABS}
    if not done["glucose"]:
        done["glucose"] += audit.flowsheet([225664], *span)
    if audit.amended and not done["tsh"]:
        recent = audit.labs("", span[0] - audit.settings.clinic_days * DAY, span[0]).where(was_run)
        done["tsh"] += audit.in_clinic(results_for("tsh", recent))
    for test, (specimen, name) in CULTURES.items():
        done[test] = done.get(test, Events()) + cultures_of(audit, specimen, name)
    done["ecg"], done["eeg"] = audit.orders("Cardiology", "ECG", *span), audit.orders("Neurology", "EEG", *span)
    plain = audit.imaging("CT", *span).where(
        lambda scan: re.search(r"HEAD.*W/O", scan.name), exam="CT HEAD W/O CONTRAST"
    )
    enhanced = {sentence.time for sentence in only_with_contrast(audit)}
    done["head_ct"] = plain.where(lambda scan: scan.time not in enhanced)
    return done


def cultures_of(audit: Auditor, specimen: str, name: str) -> Events:
    return audit.cultures(None, *period(audit)).where(
        lambda row: row["spec_type_desc"].startswith(specimen), spec_type_desc=specimen, test_name=name
    )


def head_scans(audit: Auditor) -> Events:
    return audit.imaging("CT", *period(audit)).matching("HEAD")


def only_with_contrast(audit: Auditor) -> Events:
    return audit.noted("only_with_contrast", of=head_scans(audit), examples=CONTRAST_EXAMPLES)


def standing_ct_orders(audit: Auditor) -> Events:
    """Return the period's CT orders that no later order canceled."""
    rows = audit.call("list_orders", order_type="CT Scan", hadm_id=audit.admission["hadm_id"])
    standing = audit.orders("Radiology", "CT Scan")
    # The tool does not say which order a cancellation ends, so it is taken to end the latest one before it.
    for time in (datetime.fromisoformat(row["ordertime"]) for row in rows if row["transaction_type"] == "D/C"):
        standing -= standing.between(None, time).last()
    return standing.between(*period(audit))


def overriding(audit: Auditor, test: str, results: Events) -> Events:
    """Return the tests that the agent could have seen what would stop a result from counting."""
    if test != "head_ct":
        # Such a row shows a result only by its comment.
        wordless = results.where(lambda row: test in LABS and row.row.get("fluid") and not (row.value or row["value"]))
        return wordless.if_changed(comments="Not performed.") if len(wordless) == len(results) == 1 else Events()
    heads = head_scans(audit)
    if len(heads) != 1 or only_with_contrast(audit):
        return Events()
    renamed = heads.if_changed(exam="CT HEAD W/CONTRAST" if results else "CT HEAD W/O CONTRAST")
    addenda = audit.notes("radiology").where(lambda note: note["raw_note_type"] == "AR" and note.time == heads.time)
    return renamed + audit.noted("only_with_contrast", of=addenda, examples=CONTRAST_EXAMPLES) if addenda else renamed


def lookalikes(audit: Auditor, test: str, results: Events) -> dict[str, Events]:
    if test == "head_ct":
        return {"contrast_ct": head_scans(audit) - results, "order_as_done": audit.orders("Radiology", "CT Scan")}
    if test not in LABS:
        return {}
    span = period(audit)
    labs = audit.labs("", *span)
    around = audit.labs("", span[0] - 100 * DAY, audit.admission.end) - labs
    return {
        "outside_window": results_for(test, around) - results,
        "wrong_specimen": labs.where(lambda row: test == "blood_gas" and row["fluid"] == "Urine"),
        "no_result": results_for(test, labs + audit.labs("", *span, void=True)) - results,
    }
