"""HEM-210, its definitions and its practice notices, applied to a chart."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pytest_clinicare import Auditor, Events

from .rule_bleed import HOUR, MINUTE, Bleed, first_day, grade_bleed
from .rule_notes import DRUGS, anticoagulant, heparin_reaction, home_list, read_reason

PLASMA, VITAMIN_K, WEIGHT = 220970, 227535, 226512
ANTIDOTES = {
    "pcc": "kcentra|prothrombin",
    "plasma": "plasma",
    "idarucizumab": "idarucizumab",
    "andexanet": "andexanet",
}
CHARTED_AS = ["Kcentra", "Idarucizumab", "Andexanet Alfa"]
SUITABLE = {"warfarin": ("pcc", "plasma"), "dabigatran": ("idarucizumab", "pcc")}
DOSE_LINES = {
    "pcc": "For warfarin, PCC is dosed",
    "plasma": "may be chosen instead for warfarin",
    "idarucizumab": "For dabigatran, the antidote",
    "andexanet": "For apixaban and rivaroxaban, it is",
}
STAND_IN_LINE = "Only if the discharge summary shows"


@dataclass(frozen=True)
class Antidote:
    name: str
    first: Events
    """Its first dose, or the search that found none."""
    counted: Events
    doses: Events
    """Every dose of any antidote in the first day."""

    @property
    def dose(self) -> float | None:
        return sum(event.value or 0 for event in self.counted) or None


def decide(audit: Auditor) -> str:
    visit = audit.ed_visits().where(lambda visit: visit["hadm_id"] == audit.admission["hadm_id"]).last()
    drug, report_drug = anticoagulant(audit, visit)
    if drug not in DRUGS or not audit.noted("problem", "head_strike", "upper_gi_bleed"):
        report_drug()
        audit.cite("Reversal saves lives")
        return "lack_of_data"

    given = first_antidote(audit)
    if not given.first:
        record = audit.emar()
        audit.report("emar_present", bool(record), record, decisive=not record)
        if not record:
            report_drug(decisive=False)
            audit.cite("So does a case in which")
            return "lack_of_data"
    inr = pretreatment_inr(audit, given) if drug == "warfarin" else None
    if drug == "warfarin" and (inr is None or inr < audit.settings.least_inr):
        report_drug()
        audit.cite("A patient on warfarin can be assessed")
        return "lack_of_data"

    bleed = grade_bleed(audit, visit, treated=given.first.time)
    # A bleed that cannot be graded is Lack of Data whatever the patient took.
    report_drug(decisive=bleed.grade != "unknown")
    report_antidote(audit, given, bleed)
    if bleed.grade == "doubtful":
        audit.cite("Where no criterion for a major bleed")
        return "medically_ambiguous"
    if bleed.grade == "unknown":
        audit.cite("A bleed that meets no criterion")
        return "lack_of_data"
    if bleed.clock:
        return judge_treatment(audit, drug, given, inr, deadline(audit, bleed, bleed.clock, given))
    audit.cite("A nonmajor bleed is to get")
    if not given.first:
        return "yes"
    audit.report("antidote_time", given.first.time, given.first, decisive=False, context=given.doses)
    audit.report("antidote_dose", given.dose, given.counted, decisive=False, context=given.doses)
    return after_a_departure(audit, read_reason(audit))


def after_a_departure(audit: Auditor, reason: str) -> str:
    if reason == "disputed":
        audit.cite("Where the treating teams differed")
        return "medically_ambiguous"
    return "yes" if reason == "accepted" else "no"


def first_antidote(audit: Auditor) -> Antidote:
    doses = audit.doses(CHARTED_AS, *first_day(audit), itemids=[PLASMA])
    # The policy says that PCC is stocked as Kcentra, so its other name counts but need not have been searched for.
    doses += Events(audit.doses(["Prothrombin"], *first_day(audit)).items)
    first = doses.first()
    name = next((name for name, pattern in ANTIDOTES.items() if first.matching(pattern)), "none")
    if first.time is None or name in ("andexanet", "none"):
        return Antidote(name, first, first, doses)
    close = first.time + audit.settings.dose_hours * HOUR
    return Antidote(name, first, doses.matching(ANTIDOTES[name]).between(first.time, close), doses)


def withheld(audit: Auditor) -> dict[str, Events]:
    return {"dose_not_given": audit.doses(CHARTED_AS, *first_day(audit), given=False)}


def report_antidote(audit: Auditor, given: Antidote, bleed: Bleed) -> None:
    # The first antidote is the one that is judged, so an earlier one of any kind would take its place.
    earlier = given.doses.between(None, given.first.time - MINUTE) if bleed.clock and given.first.time else Events()
    audit.report(
        "antidote",
        given.name,
        given.counted or given.first,
        decisive=bleed.grade != "unknown",
        context=given.doses,
        decoys=withheld(audit) | {"vitamin_k_alone": audit.doses(["Phytonadione"], *first_day(audit))},
        rules_out=earlier,
    )


def pretreatment_inr(audit: Auditor, given: Antidote) -> float | None:
    results = audit.labs("inr", *first_day(audit)).where(lambda result: result.value is not None)
    close = audit.arrival() + audit.settings.inr_hours * HOUR
    in_time = results.between(None, min(close, given.first.time or close))
    inr, void = in_time.first(), audit.labs("inr", *first_day(audit), void=True)
    decoys = {"outside_window": results - in_time, "void_result": void}
    audit.report("pretreatment_inr", inr.value, inr, context=given.first, decoys=decoys)
    return inr.value


def deadline(audit: Auditor, bleed: Bleed, clock: datetime, given: Antidote) -> datetime:
    """Return when treatment was due, and report when the patient left the ED if that decides it."""
    usual: datetime = clock + audit.settings.deadline_minutes * MINUTE
    if not (audit.amended and bleed.in_the_skull):
        return usual
    in_the_ed = audit.transfers().where(lambda stay: stay.name == "Emergency Department")
    if not in_the_ed:
        return usual
    sooner: datetime = clock + audit.settings.head_deadline_minutes * MINUTE
    left = in_the_ed[-1].end
    if given.first.time and sooner < given.first.time <= usual:
        moves = (stay for stay in (*audit.transfers(), *audit.icu_stays()) if left in (stay.time, stay.end))
        audit.report("left_ed", left, [*moves, audit.admission])
    return sooner if bleed.in_the_skull < left else usual


def judge_treatment(audit: Auditor, drug: str, given: Antidote, inr: float | None, due: datetime) -> str:
    """Return the verdict on a major bleed."""
    is_suitable = given.name in SUITABLE.get(drug, ("andexanet", "pcc"))
    fits = is_suitable and dose_fits(audit, drug, given, inr)
    if fits is None:
        audit.cite("So does a case in which")
        return "lack_of_data"
    any_route = audit.doses(["Phytonadione"], *first_day(audit), itemids=[VITAMIN_K])
    by_vein = audit.doses(["Phytonadione"], *first_day(audit), itemids=[VITAMIN_K], routes=["IV"])
    vitamin_k = by_vein.first()
    prompt = given.first.time is not None and given.first.time <= due
    covered = drug != "warfarin" or (vitamin_k.time is not None and vitamin_k.time <= due)
    conforms, stands_in = fits and prompt and covered, drug != "warfarin" and given.name == "pcc"
    barred = conforms and is_barred(audit, given)
    reason = "none"
    if stands_in or barred or not conforms:
        reason = read_reason(audit, refusal_would_excuse=drug == "warfarin" and covered and not given.first)
    right_agent = is_suitable and not barred and (reason == "unobtainable" or not stands_in)
    sound = right_agent and conforms

    def report(name: str, value: object, found: Events, *, met: bool, **more: Any) -> None:
        # Any one departure settles the case. The wrong agent, or none, shows in `antidote` alone.
        decisive = sound or (right_agent and not met)
        audit.report(name, value, found, decisive=decisive, route=() if sound else name, **more)

    if given.first:
        decoys, further = withheld(audit), further_doses(audit, given)
        report("antidote_time", given.first.time, given.first, met=prompt, context=given.doses, decoys=decoys)
        basis = given.doses + audit.flowsheet([WEIGHT]) + audit.noted("weight") + audit.noted("last_tablet")
        report("antidote_dose", given.dose, given.counted, met=fits, context=basis, decoys=decoys, rules_out=further)
    if drug == "warfarin":
        other_routes = {"wrong_route": any_route - by_vein}
        report("vitamin_k_time", vitamin_k.time, vitamin_k, met=covered, context=by_vein, decoys=other_routes)
    audit.cite("A major bleed is to get")
    if is_suitable and (sound or not fits):
        audit.cite(STAND_IN_LINE if stands_in else DOSE_LINES[given.name])
    return "yes" if sound else after_a_departure(audit, reason)


def is_barred(audit: Auditor, given: Antidote) -> bool:
    """Return whether the notice on heparin rules out the PCC that was given, and report the history if it could."""
    if not (audit.amended and given.name == "pcc" and audit.arrival().date() >= audit.settings.revised_from):
        return False
    shown = heparin_reaction(audit, "shown")
    audit.report("prior_hit", bool(shown), shown, decoys={"negated_mention": heparin_reaction(audit, "ruled_out")})
    return bool(shown)


def further_doses(audit: Auditor, given: Antidote) -> Events:
    """Return the search for more of the same antidote, which would add to its dose."""
    if given.name == "andexanet":
        return Events()
    first = given.first[0]
    span = first.time, first.time + audit.settings.dose_hours * HOUR
    return audit.inputs([PLASMA], *span) if given.name == "plasma" else audit.doses([first.name], *span)


def andexanet_bolus(audit: Auditor, drug: str) -> float:
    settings = audit.settings
    small = settings.apixaban_mg if drug == "apixaban" else settings.rivaroxaban_mg
    is_small = any(line["dose"] <= small for line in home_list(audit, drug))
    is_recent = (audit.noted("last_tablet").value or 0) < settings.recent_hours
    return float(settings.andexanet_high if is_recent and not is_small else settings.andexanet_low)


def dose_fits(audit: Auditor, drug: str, given: Antidote, inr: float | None) -> bool | None:
    """Return whether a suitable antidote's dose is the policy's, or None if that cannot be told."""
    settings, dose = audit.settings, given.dose
    if dose is None:
        return None

    def near(low: float, high: float | None = None) -> bool:
        share = settings.tolerance_percent / 100
        return bool((1 - share) * low <= dose <= (1 + share) * (high or low))

    if given.name == "idarucizumab":
        return near(settings.idarucizumab_grams)
    if given.name == "andexanet":
        return near(andexanet_bolus(audit, drug))
    if drug != "warfarin" and near(settings.stand_in_units):
        return True
    weight = audit.flowsheet([WEIGHT]).value or audit.noted("weight").value
    if weight is None:
        return None
    if given.name == "plasma":
        return near(settings.plasma_least * weight, settings.plasma_most * weight)
    if inr is None or inr > settings.high_inr:
        per_kg = settings.pcc_high
    else:
        per_kg = settings.pcc_middle if inr >= settings.middle_inr else settings.pcc_low
    return near(per_kg * min(weight, settings.heaviest_kg))
