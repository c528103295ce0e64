"""MED-310, its definitions and its practice notices, applied to a chart."""

from pytest_clinicare import Auditor, Events

from .claim_tests import TESTS

CLAIM_EXAMPLES = [
    "Creatinine (Cr) peaked at 2.4.",
    "Platelets (plts) ran around 150.",
    "The patient was afebrile in the ICU, with no fever.",
    "The patient was transfused 2 units of red cells (pRBCs).",
    "The patient had 7 days of the antibiotic ceftriaxone.",
    "Furosemide (Lasix) 40 mg IV was given.",
    "The pressor, norepinephrine (Levophed), ended on hospital day 2.",
    "There is a renal lesion, a mass in the left kidney.",
]
# The verdict for each worst status, in the policy's order.
VERDICTS = {
    "contradicted": "yes",
    "unverifiable": "lack_of_data",
    "ambiguous": "medically_ambiguous",
    "supported": "no",
}


def decide(audit: Auditor) -> str:
    if not audit.notes().where(lambda note: note["note_id"] == audit.params["note_id"]):
        audit.decline("the note is not this admission's")
    claims = audit.noted("claim", examples=CLAIM_EXAMPLES)
    # An addendum comes after its summary, so the last claim of a kind is the one that stands.
    standing = {claim["kind"]: claim for claim in claims}
    if not standing:
        audit.decline("the summary makes no claim that the rule can read")
    checks = {kind: TESTS[kind](audit, claim) for kind, claim in standing.items()}
    worst = next(status for status in VERDICTS if any(check.status == status for check in checks.values()))
    verdict = VERDICTS[worst]
    audit.cite("A summary is in error if any one")

    addenda = Events(tuple(note for note in audit.notes() if note["raw_note_type"] == "AD"))
    corrections = audit.noted("claim", of=addenda, examples=[f"Correction: {' '.join(CLAIM_EXAMPLES)}"])
    for kind, check in checks.items():
        # Any one contradicted claim settles the case. Any other verdict has to show that no claim is contradicted.
        decisive, route = (check.status == worst, [kind]) if verdict == "yes" else (True, [])
        audit.cite(*check.lines * decisive)
        claim = claims.where(standing[kind].__eq__)
        stated = Events(tuple(each for each in claims if each["kind"] == kind))
        also = Events(tuple(event for _, _, found in check.also for event in found))
        audit.report(
            "claim_status",
            check.status,
            claim,
            key=kind,
            decisive=decisive,
            route=route,
            context=check.orders + stated + also + (check.rows + check.context - check.blips),
            decoys={"single_blip": check.blips},
            rules_out=check.rules_out + (corrections if verdict == "yes" else claims),
        )
        if check.finding:
            audit.report(
                check.finding,
                check.value,
                check.rows,
                decisive=decisive,
                route=route,
                accept=check.accept,
                context=check.context + stated,
                decoys=check.decoys,
            )
        for name, value, found in check.also:
            audit.report(name, value, found, decisive=decisive, route=route)
    return verdict
