"""policies/heart-failure-therapy.md, applied to a chart."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from pytest_clinicare import Auditor, Event, Events

RAS, BETA, MRA, SGLT2 = "ras_inhibitor", "beta_blocker", "mra", "sglt2_inhibitor"
DRUGS = {
    RAS: {"sacubitril_valsartan": "sacubitril|entresto", "ace_inhibitor": r"[a-z]pril\b", "arb": r"sartan\b"},
    BETA: {
        "carvedilol": "carvedilol",
        "metoprolol_succinate": "metoprolol succinate|toprol XL",
        "bisoprolol": "bisoprolol",
    },
    MRA: {"spironolactone": "spironolactone", "eplerenone": "eplerenone"},
    SGLT2: {"empagliflozin": "empagliflozin", "dapagliflozin": "dapagliflozin"},
}
CLASSES = {
    RAS: r"\b(ACE inhibitors?|ACEi|ARBs?|ARNI)\b",
    BETA: r"\bbeta.block",
    MRA: r"\bMRA\b|aldosterone antagonist",
    SGLT2: r"\bSGLT-?2",
}
# For each pillar, its class and then some of its drugs, as a note would name them.
NAMES = {
    RAS: ("An ACE inhibitor", "Lisinopril", "Losartan"),
    BETA: ("A beta blocker", "Carvedilol", "Metoprolol succinate", "Bisoprolol"),
    MRA: ("An MRA", "Spironolactone", "Eplerenone"),
    SGLT2: ("An SGLT2 inhibitor", "Empagliflozin", "Dapagliflozin"),
}
# The policy's line for each pillar, substitute and kind of contraindication.
PILLAR_LINES = {
    RAS: "Renin-angiotensin inhibitor: an",
    BETA: "Beta blocker: carvedilol",
    MRA: "Mineralocorticoid receptor antagonist (MRA)",
    SGLT2: "SGLT2 inhibitor: empagliflozin",
}
SUBSTITUTE_LINES = {RAS: "The substitute for a renin", BETA: "The substitute for a beta"}
REASON_LINES = {
    "potassium": "Potassium: high potassium",
    "kidney_function": "Kidney function: it excuses",
    "clinical": "Clinical, taken at",
    "disputed": "A contraindication is disputed if",
    "none": "Nothing else excuses a gap",
}
CLINICAL = {
    RAS: "|angioedema",
    BETA: "|bradycardia|heart block|bronchospasm",
    MRA: "",
    SGLT2: r"|ketoacidosis|\bDKA\b|type 1 diabetes|genital infections",
}
POTASSIUM_LIMITS = {RAS: 5.5, MRA: 5.0}
SUBSTITUTES = {RAS: ("hydralazine", "isosorbide dinitrate"), BETA: ("ivabradine",)}

EF = r"\b(?:LVEF|EF|ejection fraction)\b[^.%\d]{0,15}(\d\d)(?: ?- ?(\d\d))? ?%"
OLD = r"\byears? ago\b|\bpreviously\b"
ITEM = r"\b\d[\d.]* ?(mg|mcg|units?|tab)\b"
HELD = r"\bHELD\b|\bon hold\b"
WITHHELD = r"\b(avoid(ed|ing)|contraindicated|precludes|advised against|left off|stay off|held|stopped)\b"
DISMISSED = r"\b(ruled out|never had|no bar|no history|found no)\b"
DISPUTED = r"\bdisagreed\b|could not tell|remains unclear"
NO_SUBSTITUTE = r"not an option|not a candidate|\bdeclined\b|(stopped|rejected) because"


@dataclass(frozen=True)
class Gap:
    pillar: str
    reason: str
    stated: Events
    result: Events | None
    """The test on which the reason stands or falls."""
    holds: bool
    alternative: tuple[str, Events] | None

    @property
    def faulty(self) -> bool:
        return not self.holds or (self.alternative is not None and self.alternative[0] == "none")


def decide(audit: Auditor) -> str:
    said = audit.sentences()
    section = said.where(lambda sentence: sentence.section == "Discharge Medications")
    items = section.matching(ITEM, examples=["Discharge Medications: furosemide daily", "1. Aspirin 81 mg PO DAILY"])
    fraction, stated, outdated, searched = ejection_fraction(audit, said)
    reduced = fraction is not None and fraction <= 40
    # An EF that is not reduced and a missing list each leave the case open.
    audit.report(
        "ejection_fraction",
        fraction,
        stated,
        decisive=bool(items) or not reduced,
        route=() if reduced else "fraction",
        decoys={"outside_window": outdated},
        rules_out=searched if items or not reduced else (),
    )
    if reduced or not items:
        audit.report("discharge_list", bool(items), items, decisive=not items, route="list", context=section)
    if not (reduced and items):
        audit.cite("Lack of Data: the summary does not" if reduced else "Lack of Data: no EF is on record")
        return "lack_of_data"

    taking = section.matching(ITEM, unless=HELD)
    lines = {
        pillar: taking.matching("|".join(drugs.values()), examples=[f"{name} daily." for name in NAMES[pillar][1:]])
        for pillar, drugs in DRUGS.items()
    }
    gaps = [examine(audit, pillar, said, taking) for pillar in DRUGS if not lines[pillar]]
    # Any one faulty gap settles the case, so each is a route. With none, every pillar is decisive.
    faults = [gap for gap in gaps if gap.faulty]
    at_fault = [gap.pillar for gap in faults]

    def needed(pillar: str, when: bool = True) -> dict[str, Any]:
        return {"decisive": when and (pillar in at_fault or not faults), "route": pillar if faults else ()}

    course = said.where(lambda sentence: sentence.section == "Brief Hospital Course")
    told = {pillar: course.matching("|".join(DRUGS[pillar].values())) for pillar in DRUGS if lines[pillar]}
    for pillar, found in lines.items():
        report_drug(audit, pillar, found, section - taking, told.get(pillar, Events()), needed(pillar))
    prescribed = [line for found in lines.values() for line in found]
    context = sum(told.values(), section)
    audit.report("scorecard", len(DRUGS) - len(gaps), prescribed or items, decisive=False, context=context)
    for gap in gaps:
        # One that holds would outrank one that fails or is disputed.
        need, is_weak = needed(gap.pillar), not gap.holds or gap.reason == "disputed"
        stronger = gap.stated if is_weak and need["decisive"] else ()
        audit.report("contraindication", gap.reason, gap.stated, key=gap.pillar, rules_out=stronger, **need)
        if gap.alternative:
            audit.report("alternative", *gap.alternative, key=gap.pillar, **needed(gap.pillar, gap.holds))
    for name, reason in [("peak_potassium", "potassium"), ("last_creatinine", "kidney_function")]:
        tested = [gap for gap in gaps if gap.reason == reason]
        if tested and (result := tested[0].result):
            failed = [gap.pillar for gap in tested if not gap.holds]
            decisive = bool(failed) or not faults
            rival = other_result(audit, result, reason, failed) if decisive else ()
            audit.report(name, result.value, result, decisive=decisive, route=failed, rules_out=rival)

    audit.cite(*(PILLAR_LINES[pillar] for pillar in at_fault[:1] or DRUGS))
    for gap in faults[:1] or gaps:
        audit.cite(REASON_LINES[gap.reason])
        if gap.holds:
            audit.cite(SUBSTITUTE_LINES.get(gap.pillar, "have no substitute, so"))
        if section.matching(HELD).matching("|".join(DRUGS[gap.pillar].values())):
            audit.cite("A drug that the list marks as held")
    if faults:
        audit.cite("No: some gap needs an alternative" if faults[0].holds else "No: some gap has no contraindication")
        return "no"
    disputed = any(gap.reason == "disputed" for gap in gaps)
    audit.cite("Medically Ambiguous: the contraindication" if disputed else "Yes: otherwise")
    return "medically_ambiguous" if disputed else "yes"


def other_result(audit: Auditor, result: Events, reason: str, failed: list[str]) -> Events:
    """The search for a result just on the other side of the limit, which would have been picked instead."""
    if reason == "kidney_function":
        later = audit.labs("creatinine").between(result[0].time + timedelta(minutes=10), audit.admission.end)
        return later.where(lambda _: False, valuenum=2.1 if failed else 2.0)
    if not failed:
        return Events()
    return audit.labs("potassium").where(lambda _: False, valuenum=min(POTASSIUM_LIMITS[pillar] for pillar in failed))


def percent(sentence: Event) -> float:
    low, high = re.findall(EF, sentence.text or "", re.IGNORECASE)[-1]
    return (float(low) + float(high or low)) / 2


def ejection_fraction(audit: Auditor, said: Events) -> tuple[float | None, Events, Events, Events]:
    """The latest EF, its sentences or else the search for one, those of an older one, and the search for a later."""
    earlier = {admission["hadm_id"] for admission in audit.admissions() if admission.time < audit.admission.time}
    notes = [note for note in audit.notes(hadm_id="any") if note["hadm_id"] in earlier]
    searched = Events()
    for note in [None, *reversed(notes)]:
        sentences = said if note is None else audit.sentences(Events((note,)))
        stated = sentences.matching(EF, examples=["LVEF 30%.", "The ejection fraction was 30%."])
        if stated:
            value = percent(((stated - stated.matching(OLD)) or stated)[-1])
            agreeing = Events(tuple(sentence for sentence in stated if percent(sentence) == value))
            return value, agreeing, stated - agreeing, searched + stated
        searched += stated
    return None, searched, Events(), Events()


def examine(audit: Auditor, pillar: str, said: Events, taking: Events) -> Gap:
    examples = [f"{name} is contraindicated." for name in NAMES[pillar]]
    named = said.matching("|".join([CLASSES[pillar], *DRUGS[pillar].values()]), examples=examples)
    named = named.where(lambda sentence: sentence.section != "Family History")
    withheld = named.matching(WITHHELD, unless=f"{DISMISSED}|{DISPUTED}")
    clinical = f"allergic|hypotension{CLINICAL[pillar]}"
    allergy = named.where(lambda sentence: sentence.section == "Allergies")
    result = None
    if stated := withheld.matching(clinical) + allergy:
        reason, holds = "clinical", True
    elif pillar in POTASSIUM_LIMITS and (stated := withheld.matching("hyperkalemia|(high|elevated) potassium")):
        result = audit.labs("potassium").highest()
        reason, holds = "potassium", (result.value or 0) >= POTASSIUM_LIMITS[pillar]
    elif pillar != BETA and (stated := withheld.matching(r"\b(renal function|kidney|CKD|AKI|creatinine)\b")):
        result = audit.labs("creatinine").where(lambda drawn: drawn.value).last()
        reason, holds = "kidney_function", (result.value or 0) > 2.0
    elif stated := named.matching(clinical).matching(DISPUTED):
        reason, holds = "disputed", True
    else:
        return Gap(pillar, "none", stated, None, False, None)
    return Gap(pillar, reason, stated, result, holds, alternative(pillar, said, taking))


def alternative(pillar: str, said: Events, taking: Events) -> tuple[str, Events] | None:
    if pillar not in SUBSTITUTES:
        return None
    drugs = SUBSTITUTES[pillar]
    if all(taking.matching(drug) for drug in drugs):
        return "substitute", taking.matching("|".join(drugs))
    examples = [f"{drugs[0].capitalize()} is not an option.", "No alternative is safe for her."]
    explained = said.matching("|".join(drugs), examples=examples).matching(NO_SUBSTITUTE)
    return "reason_for_none" if explained else "none", explained.with_reason()


def report_drug(
    audit: Auditor, pillar: str, lines: Events, not_taken: Events, told: Events, need: dict[str, Any]
) -> None:
    """Report a pillar's drug and dose. What the hospital course `told` of the drug may stand beside its line."""
    drug = next((name for name, pattern in DRUGS[pillar].items() if lines.matching(pattern)), "none")
    decoys = {"held_drug": not_taken.matching(HELD)}
    audit.report("discharge_drug", drug, lines, key=pillar, context=told, decoys=decoys, **need)
    if lines and (dose := re.search(r"(\d+(?:\.\d+)?) ?mg", lines[0].text or "")):
        audit.report("discharge_dose", float(dose[1]), lines, key=pillar, decisive=False, context=told, decoys=decoys)
