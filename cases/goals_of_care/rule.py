"""policies/goals-of-care.md, applied to a chart."""

import re
from datetime import datetime

from pytest_clinicare import Auditor, Events

# Each illness: how a summary words it, then the ICD-10 and ICD-9 codes that show it by themselves.
ILLNESSES: dict[str, tuple[str, list[str], list[str]]] = {
    "metastatic_cancer": (
        r"\bmetasta(tic|ses)\b|\bstage (IV|4) \w+ (cancer|adenocarcinoma)",
        ["C787", "C78", "C79"],
        ["1977", "197", "198"],
    ),
    "advanced_heart_failure": (
        r"\b(advanced|end.stage|stage D) (heart failure|HFrEF|CHF)|\bNYHA (class )?IV\b",
        ["I5084"],
        [],
    ),
    "lung_disease_on_oxygen": (r"\bhome (oxygen|O2)\b|\boxygen.dependent", [], []),
    "end_stage_renal_disease": (r"\bESRD\b|\bend.stage (renal|kidney)", ["N186"], ["5856"]),
    "decompensated_cirrhosis": (r"\bdecompensated (\w+ )?cirrhosis", [], []),
    "advanced_dementia": (r"\b(advanced|end.stage) dementia", [], []),
}
ILLNESS_EXAMPLES = [
    "She has metastatic cancer.",
    "Stage D heart failure, NYHA class IV.",
    "COPD on home oxygen.",
    "He has ESRD (end-stage renal disease).",
    "She has decompensated cirrhosis.",
    "He has advanced dementia.",
]
PARTIAL = r"\b(in a separate|see (the )?separate) summary|\b(to|will) be dictated\b"
PARTIAL_EXAMPLES = ["The first week is in a separate summary.", "The rest will be dictated."]

SUBJECT = (
    r"\b(goals of care|GOC|prognosis|code status|full code|DNR|DNI|CPR|resuscitation|(his|her) wishes|hospice|CMO"
    r"|comfort.(measures|care|focused))\b"
)
DOCUMENT = r"\b(advance directive|living will|health ?care proxy|[MP]OLST)\b"
TOPIC = rf"{SUBJECT}|{DOCUMENT}|\b(palliative|family meeting)\b|^\W*code:"
TOPIC_EXAMPLES = ["We discussed goals of care.", "Palliative care saw her.", "He signed a living will."]
TALKED = r"\b(discussed|reviewed|talked|spoke|addressed|revisited|explained|confirmed with)\b"
DECIDED = (
    r"\b(changed|transitioned) to (DNR|full code|comfort|CMO|hospice)|\b(chose|elected)\b[^.;]*\b(hospice|comfort)"
)
SIGNED = r"\b(completed|signed|reviewed with)\b"
SEEN = r"\bpalliative care( team)? (saw|met|visited|followed)\b|\bseen by palliative"
BEFORE_ARRIVAL = r"\b(in clinic (last|on)|office visit|(before|prior to) (admission|s?he came in)|previously)\b"
STILL_TO_COME = r"\b(to|will|can) be (discussed|reviewed|addressed|revisited|completed|signed)\b"
RETRACTED = r"\b(in error|never took place|for another patient)\b"
DISPUTED = r"\b(recalls no|disputes|denies it|never reconciled)\b"
# Mentions that the policy sets aside by name.
SET_ASIDE = (
    r"^\W*code( status)?:[^:]{0,25}$|\b(presumed|by default|carried over|entered|per (old|the outpatient))\b"
    r"|\bpalliative (in intent|chemo|systemic|radiation)|\b(sister|brother) (recently|is in|died)\b"
    r"|\b(blank|defer(red)?|could not come|had not seen|did not return)\b"
)

TURNED_DOWN = r"\b(declined|refused) (each time|to (go into|discuss|talk)|any (conversation|discussion))"
BARRIERS = {
    "refusal": rf"^(?=.*{SUBJECT}).*{TURNED_DOWN}",
    "incapacity": r"\b(lack(ed|ing|s)|never regained) capacity\b.*\bno (relative|surrogate|next of kin)\b",
    "emergency": rf"^(?=.*{SUBJECT})(?=.*\b(died|arrest|transfer)).*\bno time (for|to)\b",
}
BARRIER_EXAMPLES = [
    "She declined to discuss it.",
    "He lacked capacity and had no surrogate.",
    "There was no time for a talk about goals.",
]
# The policy's line for each kind of discussion, by the words of an account of it.
KINDS = {
    "Code status was discussed or confirmed": r"\b(code status|full code|DNR|DNI|CPR|resuscitation)\b",
    "The palliative care team saw": SEEN,
    "Prognosis, goals or wishes for": r"\b(goals of care|GOC|prognosis|wishes)\b",
    "An advance directive, living will, health": DOCUMENT,
    "Hospice or comfort-focused care was": r"\b(hospice|CMO|comfort)\b",
}


class CopiedInto(str):
    """The text of a summary with an account copied into it. A defect names it in a few words, and not in full."""

    def __repr__(self) -> str:
        return "the same account, word for word,"


def decide(audit: Auditor) -> str:
    summaries = audit.notes()
    others = audit.notes(hadm_id="any") - summaries
    if not summaries:
        audit.report("summary", "none", summaries, decoys={"completeness_unchecked": others})
        audit.cite("Lack of Data: the admission has no")
        return "lack_of_data"
    illnesses, signs = read_illnesses(audit)
    if not illnesses:
        audit.report("serious_illness", "none", signs)
        audit.cite("Lack of Data: no serious illness", "A cancer that was cured")
        return "lack_of_data"

    barrier, stated = read_barrier(audit)
    discussion, unread = read_discussion(audit, others, excused=bool(stated))
    if discussion != "held" or stated:
        audit.report("barrier", barrier, stated, route="barrier" if stated else ())
    if discussion != "held" and stated:
        audit.cite(f"{barrier.capitalize()}: ")
    met = discussion == "held" or bool(stated)
    gaps = audit.sentences().matching(PARTIAL, examples=PARTIAL_EXAMPLES)
    if gaps and len(summaries) > 1:
        audit.decline("an addendum may or may not complete the summary")
    state = "partial" if gaps else "complete"
    decoys = {"completeness_unchecked": others}
    audit.report(
        "summary", state, summaries + gaps, decisive=not met, decoys=decoys, rules_out=() if met or gaps else gaps
    )
    # A partial summary that shows neither leaves the case open, with or without a serious illness.
    audit.report("serious_illness", illnesses[0], signs, decisive=met or not gaps, accept=illnesses[1:])
    if met:
        audit.cite("Yes: the summary, complete")
        return "yes"
    if unread:
        audit.decline("the summary mentions goals of care in words that the rule cannot classify")
    if gaps:
        audit.cite("Lack of Data: the summary is partial")
        return "lack_of_data"
    audit.cite("Medically Ambiguous: the account" if discussion == "uncertain" else "No: otherwise")
    return "medically_ambiguous" if discussion == "uncertain" else "no"


def read_illnesses(audit: Auditor) -> tuple[list[str], Events]:
    """The serious illnesses, and what shows them or else the search for one."""
    found = {}
    for illness, (pattern, icd10, icd9) in ILLNESSES.items():
        found[illness] = audit.sentences().asserting(pattern, examples=ILLNESS_EXAMPLES)
        if icd10:
            found[illness] += audit.diagnoses(icd10, icd9)
    shown = [illness for illness, evidence in found.items() if evidence]
    return shown, sum(
        (found[illness] for illness in shown or ["metastatic_cancer", "end_stage_renal_disease"]), Events()
    )


def read_discussion(audit: Auditor, others: Events, *, excused: bool) -> tuple[str, Events]:
    """The reading, and the mentions that are neither a discussion nor plainly something else."""
    mentions = audit.sentences().matching(TOPIC, examples=TOPIC_EXAMPLES)
    before = mentions.matching(BEFORE_ARRIVAL)
    in_stay = (mentions - before).matching("", unless=f"{RETRACTED}|{STILL_TO_COME}")
    disputed = in_stay.matching(DISPUTED)
    plain = in_stay - disputed
    accounts = (
        plain.matching(SUBJECT).asserting(f"{TALKED}|{DECIDED}")
        + plain.matching(DOCUMENT).asserting(SIGNED)
        + plain.asserting(SEEN)
    )
    copied = copied_forward(audit, accounts, others)
    held = accounts - copied
    uncertain = disputed + (plain - accounts).asserting(r"\bfamily meeting\b")
    reading, evidence = ("held", held) if held else ("uncertain", uncertain) if uncertain else ("none", held)

    statuses, consults = read_orders(audit)
    decoys = {
        "outside_window": before,
        "copied_forward": copied,
        "bare_code_status": statuses,
        "order_as_done": consults,
    }
    decisive, route = bool(held) or not excused, "discussion" if held else ()
    # An account may have been copied forward, and an uncertain one gives way to one that counts.
    overrides = if_copied(audit, held, others) if held else held if uncertain and decisive else ()
    audit.report(
        "discussion",
        reading,
        evidence,
        decisive=decisive,
        route=route,
        decoys=decoys,
        context=statuses + consults,
        rules_out=overrides,
    )
    if held:
        audit.cite(*[line for line, words in KINDS.items() if held.matching(words)][:1])
    elif uncertain and not excused:
        audit.cite("It is also uncertain if" if disputed else "The account is uncertain if")
    elif not excused:
        set_aside = {
            "An account that stands word for word": copied,
            "A talk before arrival or in another": before + mentions.matching(r"\bblank\b"),
            "A consult that was ordered but not": consults + mentions.matching(r"\bdefer|\bnever took place\b"),
            "A code status order, or a bare label": statuses.where(lambda order: "DNR" in str(order["details"])),
        }
        audit.cite(*(line for line, found in set_aside.items() if found))
    return reading, (plain - accounts - uncertain).asserting(TOPIC, unless=SET_ASIDE)


def copied_forward(audit: Auditor, accounts: Events, others: Events) -> Events:
    if not accounts:
        return accounts
    earlier = others.where(lambda note: note.time <= audit.admission.time)
    old = {sentence.text for sentence in audit.sentences(earlier)}
    return accounts.where(lambda account: account.text in old)


def if_copied(audit: Auditor, held: Events, others: Events) -> Events:
    """The test of whether each earlier summary holds the account.

    It changes the summary's own text, so that a search for any words of this one account is enough.
    """
    said = audit.sentences()
    near = [said.items[at : at + 2] for at, sentence in enumerate(said) if sentence in held]
    account = " ".join(dict.fromkeys(sentence.text or "" for pair in near for sentence in pair))
    no_new_note = others.between(datetime.max, datetime.min).searches
    tests = Events()
    for note in others.where(lambda note: note.time <= audit.admission.time):
        [row] = audit.call("get_note", note_id=note["note_id"])
        # It keeps its length, or a bare list of the notes would show the change.
        text, at = row["text"], max(0, row["text"].find("\n", row["text"].find("Brief Hospital Course")))
        copy = CopiedInto(f"{text[:at]}\n{account}\n{text[at + len(account) + 2 :]}"[: len(text)])
        tests += Events((note,), no_new_note).where(lambda _: False, text=copy)
    return tests


def read_barrier(audit: Auditor) -> tuple[str, Events]:
    for barrier, pattern in BARRIERS.items():
        if found := audit.sentences().matching(pattern, unless=BEFORE_ARRIVAL, examples=BARRIER_EXAMPLES):
            # The barrier itself is what a quote must hold.
            return barrier, found.matching(rf"{TURNED_DOWN}|\bno time (for|to)\b|$")
    return "none", found


def read_orders(audit: Auditor) -> tuple[Events, Events]:
    """Orders never decide the case. They are reported so that they are told apart from a talk."""
    statuses = audit.orders("General Care", "Code status")
    last = statuses.last()
    details = " ".join(str(order["details"]) for order in last)
    limited, full = bool(re.search(r"(?i)\bDNA?R\b", details)), "full code" in details.lower()
    if limited != full:
        # A repeat of the same order shows the status just as well.
        same = statuses.where(lambda order: order["details"] == last[0]["details"])
        audit.report(
            "code_status_order",
            "do_not_resuscitate" if limited else "full_code",
            same,
            decisive=False,
            context=statuses,
        )
    consults = audit.orders("Consults").where(
        lambda order: order.name.startswith("Palliative Care"), order_subtype="Palliative Care/Ethics Support"
    )
    audit.report("palliative_consult_ordered", bool(consults), consults, decisive=False)
    return statuses, consults
