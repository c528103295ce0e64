"""What the lists and notes show of the anticoagulant, and of reasons to give or withhold an antidote."""

from collections.abc import Callable
from functools import partial

from pytest_clinicare import Auditor, Events

DRUGS = ("warfarin", "dabigatran", "apixaban", "rivaroxaban")
DRUG_EXAMPLES = [f"Takes {drug}." for drug in DRUGS]
REASON_EXAMPLES = ["Reversal was withheld for the risk of thrombosis.", "The patient refused PCC."]
DISPUTE_EXAMPLES = ["The teams disagreed about reversal with PCC (Kcentra)."]
REFUSAL_EXAMPLES = ["A Jehovah's Witness, who refuses and declines blood products and transfusion."]
ACCEPTANCE_EXAMPLES = ["No longer a Jehovah's Witness who refuses, and now accepts blood products and transfusion."]
HIT_EXAMPLES = ["Heparin-induced thrombocytopenia (HIT)."]


def summaries(audit: Auditor) -> Events:
    """Return the summaries and addenda of this admission and of earlier ones."""
    later = {each["hadm_id"] for each in audit.admissions() if each.time > audit.admission.time}
    return audit.notes("discharge", "any").where(lambda note: note["hadm_id"] not in later)


def home_list(audit: Auditor, drug: str) -> Events:
    return Events(tuple(line for line in audit.noted("home_medication") if line["drug"].lower().startswith(drug)))


def anticoagulant(audit: Auditor, visit: Events) -> tuple[str, Callable[..., None]]:
    """Return the finding's value, and a function that reports it."""
    told = audit.noted("taking", examples=DRUG_EXAMPLES)
    reconciled = audit.ed_records(visit[0]["stay_id"], "home_medications") if visit else Events()
    lists = {drug: home_list(audit, drug) + Events(reconciled.matching(drug).items) for drug in DRUGS}
    drug = told[0].name if told else next((drug for drug in DRUGS if lists[drug]), None)
    if drug is None:
        return "none", partial(audit.report, "anticoagulant", "none", told)

    decoys, overrides = {"negated_mention": audit.noted("other_anticoagulant")}, Events()
    # An account of this admission that the drug was being taken is later than any note which ended it.
    sought_in = audit.notes() if told else summaries(audit)
    ended = audit.noted("ended", of=sought_in, examples=[f"Anticoagulation with {drug} was stopped a month ago."])
    ended = ended.where(lambda sentence: sentence["value"] >= audit.settings.stopped_days)
    small = home_list(audit, "rivaroxaban").where(lambda line: line["dose"] <= audit.settings.rivaroxaban_mg)
    if ended:
        value, evidence, decoys["copied_forward"] = "stopped", ended, lists[drug]
        audit.cite("Lists outlive prescriptions")
    elif small:
        value, evidence = "prophylactic", small
        audit.cite("A dose that only prevents")
    else:
        value, evidence, overrides = drug, lists[drug] + Events(told.items), ended
    context = lists[drug] + audit.noted("taking", of=sought_in)
    return value, partial(
        audit.report, "anticoagulant", value, evidence, context=context, decoys=decoys, rules_out=overrides
    )


def heparin_reaction(audit: Auditor, *kinds: str) -> Events:
    return audit.noted("hit", *kinds, of=summaries(audit), examples=HIT_EXAMPLES)


def read_reason(audit: Auditor, *, has_departed: bool = True, refusal_would_excuse: bool = False) -> str:
    """Report the reason on record, and return it: accepted, disputed, unobtainable or none."""
    said = audit.noted("reason", examples=REASON_EXAMPLES)
    if said:
        kind, addenda = said[-1].name, audit.notes().where(lambda note: note["raw_note_type"] == "AD")
        can_be_disputed = kind == "accepted" and addenda
        audit.report(
            "reason",
            "disputed" if kind == "disputed" else "accepted",
            said.where(lambda sentence: sentence.name == kind),
            # An empty shelf accounts for the agent, and is no reason for any other departure.
            accept=["none"] if kind == "unobtainable" and has_departed else [],
            context=said,
            rules_out=audit.noted("reason", "disputed", of=addenda, examples=DISPUTE_EXAMPLES)
            if can_be_disputed
            else (),
        )
        return kind
    if not refusal_would_excuse:
        audit.report("reason", "none", said)
        return "none"

    audit.cite("A patient's standing refusal")
    notes = summaries(audit)
    refused = audit.noted("refusal", "standing", of=notes, examples=REFUSAL_EXAMPLES)
    since = notes.where(lambda note: bool(refused) and note.time > refused[-1].time)
    given_up = audit.noted("refusal", "given_up", of=since, examples=ACCEPTANCE_EXAMPLES) if since else Events()
    others = audit.noted("refusal", "other", of=notes)
    if refused and not given_up:
        audit.report("reason", "accepted", refused, decoys={"negated_mention": others}, rules_out=given_up)
        return "accepted"
    nothing = said + refused.where(lambda _: False)
    audit.report("reason", "none", nothing, context=given_up, decoys={"negated_mention": others + refused})
    return "none"
