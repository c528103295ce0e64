"""policies/hyperkalemia.md, applied to a chart."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
MINUTE = timedelta(minutes=1)
MODERATE, SEVERE = 5.5, 6.5
IV = ("IV", "IV BOLUS")

T_WAVES = r"(peaked|tented) T|T.wave peaking|T waves [^.]* peaked"
ECG_CHANGES = rf"{T_WAVES}|QRS (widen|prolong)|wide(ned)? QRS|loss of P waves|sine.wave"
ECG_DOUBT = r"possibl[ey]|equivocal|unclear|uncertain|could not (say|tell|be)|disagreed|may or may not"
ECG_EXAMPLES = ["The ECG had peaked T waves.", "EKG with a wide QRS."]
REASON = r"(withheld|held|avoided|omitted|not given)\b.*\b(because|given|due to|for|as)\b|refused|declined"
REASON_EXAMPLES = ["Calcium was withheld for digoxin toxicity.", "The patient refused treatment of hyperkalemia."]
STEP_WORDS = {"calcium": "calcium", "shift": "insulin|albuterol|shift", "dextrose": "dextrose", "escalation": "further"}


def hemolyzed(results: Events) -> Events:
    def says_so(result: Event) -> bool:
        comment = (result["comments"] or "").lower()
        return "hemoly" in comment and not any(word in comment for word in ("not hemoly", "no hemoly", "qns"))

    return results.where(says_so, comments="Hemolysis falsely elevates this test.")


def if_hemolyzed(result: Events) -> Events:
    """The test of one result's own comment. Its window is empty: a sound search may leave other hemolyzed rows out."""
    return hemolyzed(Events(result.items[:1], result.between(datetime.max, datetime.min).searches))


def calcium(audit: Auditor, start: datetime | None, end: datetime | None) -> Events:
    names, itemids = ["Calcium Gluconate", "Calcium Chloride"], [221456, 229640, 229618]
    return audit.doses(names, start, end, itemids=itemids, routes=IV).where(
        lambda dose: "CRRT" not in dose.name.upper()
    )


def insulin(audit: Auditor, start: datetime | None, end: datetime | None) -> Events:
    def is_bolus(dose: Event) -> bool:
        if "ordercategoryname" in dose.row:
            return dose["rate"] is None and "Non IV" not in dose["ordercategoryname"]
        return dose["route"] in IV or "Hyperkalemia" in dose.name

    doses = audit.doses(["Insulin (Regular) for Hyperkalemia"], start, end, also=["Insulin"], itemids=[223258])
    return doses.where(is_bolus, route="IV")


def shifting(audit: Auditor, start: datetime | None, end: datetime | None) -> Events:
    albuterol = audit.doses(["Albuterol 0.083% Neb Soln"], start, end, also=["albuterol"]).matching("neb")
    bicarbonate = audit.doses(["Sodium Bicarbonate"], start, end, itemids=[220995, 227533], routes=(*IV, "IV DRIP"))
    return insulin(audit, start, end) + albuterol + bicarbonate


def removal(audit: Auditor, start: datetime, end: datetime, *, decisive: bool) -> Events:
    names = ["Furosemide", "Sodium Polystyrene Sulfonate"]
    others = ["Bumetanide", "Torsemide", "Patiromer", "Zirconium"]
    drugs = audit.doses(names, start, end, also=others, itemids=[221794, 228340, 229639])
    dialysis = audit.icu_procedures([225441, 225802, 225803, 225805, 225809], start, end)
    dialysis += Events((), dialysis.searches).where(bool, itemid=225802)
    # Dialysis is rare, so an auditor is held to having looked for it only where the verdict turns on it.
    return drugs + dialysis if decisive or dialysis else drugs


def decide(audit: Auditor) -> str:
    drawn = datetime.fromisoformat(audit.params["k_anchor_time"])
    potassium = audit.labs("potassium").where(lambda result: result.value is not None)
    at_anchor = audit.labs("potassium", drawn, drawn)
    anchor = at_anchor.highest()
    audit.report("anchor_potassium", anchor.value, anchor, decoys={"wrong_anchor": potassium - at_anchor})
    if anchor.value is None or anchor.value < MODERATE:
        audit.cite("Lack of Data: no potassium of 5.5")
        return "lack_of_data"
    spoiled = hemolyzed(anchor)
    audit.report("anchor_hemolyzed", bool(spoiled), spoiled, decisive=bool(spoiled), decoys={"negated_mention": anchor})
    severe = anchor.value >= SEVERE
    if spoiled or any(result.value and (result.value >= SEVERE) != severe for result in at_anchor):
        audit.cite("Lack of Data: no potassium of 5.5")
        return "lack_of_data"

    audit.cite("Severe hyperkalemia requires" if severe else "Moderate hyperkalemia requires")
    missing, settled, ecg_in_doubt = treatment(audit, drawn, severe)
    repeats = audit.labs("potassium", drawn + MINUTE, drawn + 6 * HOUR)
    repeat = (repeats - hemolyzed(repeats)).where(lambda result: result.value is not None).last()
    too_late = potassium.between(drawn + 6 * HOUR + MINUTE, None)
    audit.report(
        "repeat_potassium",
        repeat.value,
        repeat,
        decisive=not settled,
        decoys={"outside_window": too_late},
        rules_out=if_hemolyzed(anchor) + if_hemolyzed(repeat) if repeat and not settled else (),
    )
    if repeat.time and repeat.value and repeat.value >= MODERATE and round(anchor.value - repeat.value, 2) < 0.4:
        after = repeat.time, repeat.time + 2 * HOUR
        further = (shifting(audit, *after) + removal(audit, *after, decisive=not settled)).first()
        audit.report("escalation_time", further.time, further, decisive=not settled)
        missing += [] if further else ["escalation"]

    emar = audit.emar()
    audit.report("emar_present", bool(emar), emar, decisive=bool(missing) and not emar)
    if missing and not emar:
        audit.cite("Lack of Data: a required dose is not shown")
        return "lack_of_data"
    if missing and not excused(audit, missing, anchor):
        if not audit.notes():
            require_clear_records(audit, drawn, emar)
        audit.cite("No: a required treatment")
        return "no"
    if not repeat:
        audit.cite("Lack of Data: there is no repeat")
        return "lack_of_data"
    audit.cite("Medically Ambiguous: the hyperkalemia" if ecg_in_doubt else "Yes: otherwise")
    return "medically_ambiguous" if ecg_in_doubt else "yes"


def require_clear_records(audit: Auditor, drawn: datetime, emar: Events) -> None:
    """With no summary, the dose records alone must show that a step was left out."""
    if not (emar.between(None, drawn) and emar.between(drawn + 4 * HOUR, None)):
        audit.decline("a dose is missing, and the medication record does not span the treatment window")
    # The ICU files some intravenous pushes of regular insulin under "Non IV". An escalation is due within 8 hours.
    if audit.inputs([223258], drawn, drawn + 8 * HOUR).where(lambda row: "Non IV" in row["ordercategoryname"]):
        audit.decline("a dose is missing, and the route of an insulin push is in doubt")


def treatment(audit: Auditor, drawn: datetime, severe: bool) -> tuple[list[str], bool, bool]:
    """The missing steps, whether they settle the case, and whether calcium is wanting on only one reading of the ECG.

    Any one step that is missing with no reason settles it, so each is a route. Otherwise every step is decisive.
    """
    window = drawn, drawn + 4 * HOUR
    protection, shift = calcium(audit, *window).first(), shifting(audit, *window).first()
    removed = removal(audit, *window, decisive=not severe and not shift).first()
    boluses = insulin(audit, *window)
    sugar, glucose = dextrose(audit, boluses)
    high = glucose.value is not None and glucose.value >= 250
    ecg, ecg_evidence, dismissed = read_ecg(audit)
    lacking = {
        "shift": not (shift or (removed and not severe)),
        "dextrose": bool(boluses) and not (sugar or high),
        "calcium": (severe or ecg == "changes") and not protection,
    }
    missing = [step for step, lacks in lacking.items() if lacks]
    faults = [step for step in missing if not read_reasons(audit, [step])[0]]

    def report(step: str, name: str, value: object, found: Events, *, needed: bool, **more: Any) -> None:
        decisive = needed and (step in faults or not faults)
        audit.report(name, value, found, decisive=decisive, route=step if faults else (), **more)

    def decoys(given: Events, *names: str) -> dict[str, Events]:
        return {
            "outside_window": given - given.between(*window),
            "dose_not_given": audit.doses(names, *window, given=False),
            "wrong_route": audit.doses(names, *window) - given,
        }

    if boluses:
        report("dextrose", "dextrose_time", sugar.time, sugar, needed=not high, context=boluses)
        report("dextrose", "glucose_before_insulin", glucose.value, glucose, needed=not sugar, context=boluses)
    needed = not (severe or protection)
    # A definite reading would outrank a doubtful one.
    definite = ecg_evidence if needed and ecg == "equivocal" else ()
    report(
        "calcium", "ecg", ecg, ecg_evidence, needed=needed, decoys={"negated_mention": dismissed}, rules_out=definite
    )
    marked = decoys(calcium(audit, None, None), "Calcium")
    report("calcium", "calcium_time", protection.time, protection, needed=severe or ecg != "none", decoys=marked)
    marked = decoys(shifting(audit, None, None), "Insulin", "Albuterol", "Sodium Bicarbonate")
    # Whatever else was given, a bolus of insulin would have needed dextrose.
    bolus = () if boluses or faults else boluses
    needed = bool(shift) or lacking["shift"]
    report("shift", "shift_time", shift.time, shift, needed=needed, decoys=marked, rules_out=bolus)
    needed = not severe and not shift
    report("shift", "removal_time", removed.time, removed, needed=needed, rules_out=bolus if needed else ())
    return missing, bool(faults), ecg == "equivocal" and not severe and not protection


def dextrose(audit: Auditor, boluses: Events) -> tuple[Events, Events]:
    """The dextrose that goes with the first insulin bolus, and the last glucose before that bolus."""
    if (given := boluses.time) is None:
        return Events(), Events()
    names, itemids = ["Dextrose 50%"], [220952, 220950]
    sugar = audit.doses(names, given - 30 * MINUTE, given + HOUR, also=["Dextrose 10%"], itemids=itemids).first()
    before = given - 4 * HOUR, given
    return sugar, (audit.labs("glucose", *before) + audit.flowsheet([225664], *before)).last()


def read_ecg(audit: Auditor) -> tuple[str, Events, Events]:
    """The reading, the sentences that give it, and the mentions that are negated."""
    mentions = audit.sentences().matching(ECG_CHANGES, examples=ECG_EXAMPLES)
    doubted = mentions.matching(ECG_DOUBT)
    present = (mentions - doubted).asserting(ECG_CHANGES)
    reading, evidence = ("changes", present) if present else ("equivocal", doubted) if doubted else ("none", present)
    return reading, evidence, mentions - present - doubted


def read_reasons(audit: Auditor, missing: list[str]) -> tuple[Events, Events]:
    """The reasons that the summary gives for leaving out these steps, and those that it dismisses."""
    about = audit.sentences().matching("|".join(STEP_WORDS[step] for step in missing), examples=REASON_EXAMPLES)
    reasons = about.asserting(REASON, unless=r"^(# .*)?Home ")
    return reasons, about.matching(REASON) - reasons


def excused(audit: Auditor, missing: list[str], anchor: Events) -> bool:
    reasons, dismissed = read_reasons(audit, missing)
    # A missing step is a fault only if the anchor is valid.
    spoiled = () if reasons else if_hemolyzed(anchor)
    decoys = {"negated_mention": dismissed}
    audit.report("reason_charted", bool(reasons), reasons.with_reason(), decoys=decoys, rules_out=spoiled)
    return all(reasons.matching(STEP_WORDS[step]) for step in missing)
