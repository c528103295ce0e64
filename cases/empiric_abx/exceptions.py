"""What the notes show that moves the deadline, excuses an overrun, or makes a lone commensal count."""

from datetime import datetime, timedelta

from pytest_clinicare import Auditor

from .drugs import DRUGS, Empiric, last_given

HOUR = timedelta(hours=1)
BETA_LACTAMS = [DRUGS[name][2] for name in sorted(DRUGS, key="cefazolin".__ne__) if "cef" in name or "cillin" in name]
"""Their items in inputevents, with the usual one first."""
COLITIS = ["She once had C. diff (Clostridioides difficile, CDI).", "He was treated for pseudomembranous colitis."]
DEVICE = ["A pacemaker or defibrillator (ICD) is in place, with its leads.", "She has a prosthetic valve."]
REACTION = ["He had anaphylaxis to penicillin.", "Her allergy to amoxicillin was swelling of the throat."]


def has_device(audit: Auditor) -> bool:
    notes = audit.notes() + audit.imaging()
    implanted = audit.noted("device", "implanted", of=notes, examples=DEVICE)
    decoys = {"negated_mention": audit.noted("device", "external", of=notes)}
    audit.report("cardiac_device", bool(implanted), implanted, decoys=decoys)
    return bool(implanted)


def deadline_for(audit: Auditor, to_stop: list[Empiric], reported: datetime) -> datetime:
    """Return the deadline. Earlier colitis is sought only where it decides whether any drug overran."""
    usual: datetime = reported + audit.settings.stop_hours * HOUR
    short: datetime = reported + audit.settings.colitis_hours * HOUR
    last = max((last_given(drug.doses) for drug in to_stop), default=reported)
    if not (audit.amended and short < last <= usual):
        return usual
    notes = audit.notes("discharge", "any")
    colitis = audit.noted("colitis", "patient", of=notes, examples=COLITIS)
    decoys = {"negated_mention": audit.noted("colitis", "relative", of=notes)}
    audit.report("earlier_colitis", bool(colitis), colitis, decoys=decoys)
    return short if colitis else usual


def unexcused(audit: Auditor, overran: list[Empiric], *, uncovered: bool) -> list[Empiric]:
    """Return the drugs whose overrun nothing excuses."""
    names = [drug.name.replace("_", "-").capitalize() for drug in overran]
    grounds = ("because of an allergy", "for a polymicrobial infection", "for neutropenia")
    examples = [f"{name} was continued {ground}." for name in names for ground in grounds]
    examples.append("Broad coverage was maintained for a second infection.")
    written = audit.noted("kept_for_a_reason", *(drug.name for drug in overran), examples=examples)
    retracted = audit.noted("reason_retracted", examples=["The sentence about a second infection was an error."])
    reasons = written.where(lambda _: not retracted)
    faulted = [drug for drug in overran if all(reason.name != drug.name for reason in reasons)]
    if audit.amended and any(drug.name == "meropenem" for drug in faulted) and is_allergic(audit):
        faulted = [drug for drug in faulted if drug.name != "meropenem"]
    audit.report(
        "reason_charted",
        bool(reasons),
        reasons,
        decisive=not reasons if faulted else bool(reasons) and not uncovered,
        route=[drug.name for drug in faulted],
        context=retracted,
        decoys={"negated_mention": written - reasons},
        rules_out=retracted if reasons else (),
    )
    return faulted


def is_allergic(audit: Auditor) -> bool:
    """Return whether PN-2633, as PN-2641 narrows it, excuses meropenem."""
    notes = audit.notes("discharge", "any")
    severe = audit.noted("reaction", "severe", of=notes, examples=REACTION)
    span = severe.time, audit.arrival()
    since = severe and audit.doses(
        ["CeFAZolin", "CefTRIAXone"], *span, also=["cef", "ceph", "cillin"], itemids=BETA_LACTAMS
    )
    decoys = {"negated_mention": audit.noted("reaction", "mild", of=notes)}
    audit.report("severe_reaction", bool(severe), severe, decisive=not since, decoys=decoys)
    if severe:
        audit.report("dose_since_reaction", bool(since), since)
    return bool(severe and not since)
