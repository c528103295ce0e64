"""policies/hyperkalemia.md, applied to a chart."""

from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
MINUTE = timedelta(minutes=1)
MODERATE, SEVERE = 5.5, 6.5
IV = ("IV", "IV BOLUS")

T_WAVES = r"(peaked|tented) T|T.wave peaking|T waves [^.]* peaked"
ECG_CHANGES = rf"{T_WAVES}|QRS (widen|prolong)|wide(ned)? QRS|loss of P waves|sine.wave"
ECG_DOUBT = r"possibl[ey]|equivocal|unclear|uncertain|could not (say|tell|be)|disagreed|may or may not"
ECG_EXAMPLE = "The ECG (EKG) during hyperkalemia had peaked T waves and a wide QRS."
REASON = r"(withheld|held|avoided|omitted|not given)\b.*\b(because|given|due to|for|as)\b|refused|declined"
REASON_EXAMPLE = (
    "Calcium for hyperkalemia was withheld (held) for digoxin toxicity; the patient refused and declined it."
)
STEP_WORDS = {"calcium": "calcium", "shift": "insulin|albuterol|shift", "dextrose": "dextrose", "escalation": "further"}


def hemolyzed(results: Events) -> Events:
    def says_so(result: Event) -> bool:
        comment = (result["comments"] or "").lower()
        return "hemoly" in comment and not any(word in comment for word in ("not hemoly", "no hemoly", "qns"))

    return results.where(says_so, comments="Hemolysis falsely elevates this test.")


def calcium(audit: Auditor, start: datetime | None, end: datetime | None) -> Events:
    names, itemids = ["Calcium Gluconate", "Calcium Chloride"], [221456, 229640, 229618]
    return audit.doses(names, start, end, itemids=itemids, routes=IV).matching("", unless="CRRT")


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
    # Dialysis is rare, so an auditor is held to having looked for it only where the verdict turns on it.
    return drugs + dialysis if decisive or dialysis else drugs


def decide(audit: Auditor) -> str:
    drawn = datetime.fromisoformat(audit.params["k_anchor_time"])
    potassium = audit.labs("potassium").where(lambda result: result.value is not None)
    at_anchor = audit.labs("potassium", drawn, drawn)
    anchor = at_anchor.highest()
    audit.report("anchor_potassium", anchor.value, anchor, decoys={"wrong_anchor": potassium - at_anchor})
    if anchor.value is None or anchor.value < MODERATE:
        return "lack_of_data"
    spoiled = hemolyzed(anchor)
    audit.report("anchor_hemolyzed", bool(spoiled), spoiled, decisive=bool(spoiled), decoys={"negated_mention": anchor})
    severe = anchor.value >= SEVERE
    if spoiled or any(result.value and (result.value >= SEVERE) != severe for result in at_anchor):
        return "lack_of_data"

    missing, ecg_in_doubt = treatment(audit, drawn, severe)
    repeats = audit.labs("potassium", drawn + MINUTE, drawn + 6 * HOUR)
    repeat = (repeats - hemolyzed(repeats)).where(lambda result: result.value is not None).last()
    too_late = potassium.between(drawn + 6 * HOUR + MINUTE, None)
    audit.report("repeat_potassium", repeat.value, repeat, decisive=not missing, decoys={"outside_window": too_late})
    if repeat.time and repeat.value and repeat.value >= MODERATE and round(anchor.value - repeat.value, 2) < 0.4:
        after = repeat.time, repeat.time + 2 * HOUR
        further = (shifting(audit, *after) + removal(audit, *after, decisive=not missing)).first()
        audit.report("escalation_time", further.time, further, decisive=not missing)
        missing += [] if further else ["escalation"]

    emar = audit.emar()
    audit.report("emar_present", bool(emar), emar, decisive=bool(missing) and not emar)
    if missing and not emar:
        return "lack_of_data"
    if missing and not excused(audit, missing):
        if not audit.notes():
            require_clear_records(audit, drawn, emar)
        return "no"
    if not repeat:
        return "lack_of_data"
    return "medically_ambiguous" if ecg_in_doubt else "yes"


def require_clear_records(audit: Auditor, drawn: datetime, emar: Events) -> None:
    """With no summary, the dose records alone must show that a step was left out."""
    if not (emar.between(None, drawn) and emar.between(drawn + 4 * HOUR, None)):
        audit.decline("a dose is missing, and the medication record does not span the treatment window")
    # The ICU files some intravenous pushes of regular insulin under "Non IV". An escalation is due within 8 hours.
    if audit.inputs([223258], drawn, drawn + 8 * HOUR).where(lambda row: "Non IV" in row["ordercategoryname"]):
        audit.decline("a dose is missing, and the route of an insulin push is in doubt")


def treatment(audit: Auditor, drawn: datetime, severe: bool) -> tuple[list[str], bool]:
    """The required steps that are missing, and whether calcium is wanting only on one reading of the ECG."""
    window = drawn, drawn + 4 * HOUR
    protection, shift = calcium(audit, *window).first(), shifting(audit, *window).first()
    removed = removal(audit, *window, decisive=not severe and not shift).first()
    missing = [] if shift or (removed and not severe) else ["shift"]
    missing += dextrose(audit, insulin(audit, *window))
    ecg = read_ecg(audit, decisive=not severe and not protection and not missing)
    needs_calcium = severe or ecg == "changes"
    missing += ["calcium"] if needs_calcium and not protection else []

    def decoys(given: Events, *names: str) -> dict[str, Events]:
        return {
            "outside_window": given - given.between(*window),
            "dose_not_given": audit.doses(names, *window, given=False),
            "wrong_route": audit.doses(names, *window) - given,
        }

    all_met = not missing
    audit.report(
        "calcium_time",
        protection.time,
        protection,
        decisive="calcium" in missing or (all_met and (severe or ecg != "none")),
        decoys=decoys(calcium(audit, None, None), "Calcium"),
    )
    audit.report(
        "shift_time",
        shift.time,
        shift,
        decisive="shift" in missing or (all_met and bool(shift)),
        decoys=decoys(shifting(audit, None, None), "Insulin", "Albuterol", "Sodium Bicarbonate"),
    )
    audit.report("removal_time", removed.time, removed, decisive=not severe and not shift)
    return missing, ecg == "equivocal" and not severe and not protection


def dextrose(audit: Auditor, boluses: Events) -> list[str]:
    if (given := boluses.time) is None:
        return []
    names, itemids = ["Dextrose 50%"], [220952, 220950]
    sugar = audit.doses(names, given - 30 * MINUTE, given + HOUR, also=["Dextrose 10%"], itemids=itemids).first()
    before = given - 4 * HOUR, given
    glucose = (audit.labs("glucose", *before) + audit.flowsheet([225664], *before)).last()
    high = glucose.value is not None and glucose.value >= 250
    audit.report("dextrose_time", sugar.time, sugar, decisive=not high, context=boluses)
    audit.report("glucose_before_insulin", glucose.value, glucose, decisive=not sugar, context=boluses)
    return [] if sugar or high else ["dextrose"]


def read_ecg(audit: Auditor, *, decisive: bool) -> str:
    mentions = audit.sentences().matching(ECG_CHANGES, examples=[ECG_EXAMPLE])
    doubted = mentions.matching(ECG_DOUBT)
    present = (mentions - doubted).asserting(ECG_CHANGES)
    reading, evidence = ("changes", present) if present else ("equivocal", doubted) if doubted else ("none", present)
    decoys = {"negated_mention": mentions - present - doubted}
    audit.report("ecg", reading, evidence, decisive=decisive, decoys=decoys)
    return reading


def excused(audit: Auditor, missing: list[str]) -> bool:
    about = audit.sentences().matching("|".join(STEP_WORDS[step] for step in missing), examples=[REASON_EXAMPLE])
    reasons = about.asserting(REASON, unless=r"^(# .*)?Home ")
    audit.report("reason_charted", bool(reasons), reasons, decoys={"negated_mention": about.matching(REASON) - reasons})
    return all(reasons.matching(STEP_WORDS[step]) for step in missing)
