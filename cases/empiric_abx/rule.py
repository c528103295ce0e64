"""policies/empiric-antibiotics.md, applied to a chart."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from pytest_clinicare import Auditor, Events

HOUR = timedelta(hours=1)
CHEST_FILM = 225459
UNRANKED = 0
# For each drug: its rank, its name in doses and on panels, and its itemid in inputevents.
DRUGS = {
    "vancomycin": (2, r"vancomycin", 225798),
    "penicillin": (1, r"^penicillin", 225890),
    "ampicillin": (1, r"ampicillin(?!.sulbactam)", 225842),
    "ampicillin_sulbactam": (1, r"ampicillin.sulbactam", 225843),
    "oxacillin": (1, r"^oxacillin", 225889),
    "nafcillin": (1, r"nafcillin", 225888),
    "cefazolin": (1, r"cefazolin", 225850),
    "ceftriaxone": (1, r"ceftriaxone", 225855),
    "cefepime": (2, r"cefepime", 225851),
    "ceftazidime": (2, r"ceftazidime", 225853),
    "piperacillin_tazobactam": (2, r"piperacillin|zosyn", 225893),
    "meropenem": (3, r"meropenem", 225883),
    "ciprofloxacin": (UNRANKED, r"ciprofloxacin", 225859),
    "levofloxacin": (UNRANKED, r"levofloxacin", 225879),
    "gentamicin": (UNRANKED, r"gentamicin", 225875),
}
NAMES = ["cillin", "cef", "meropenem", "floxacin", "gentamicin"]
NOT_SYSTEMIC = r"vancomycin.*(oral|enema)|ophth|otic|\block\b|cream|ointment"
RESULTS = {"S": "susceptible", "I": "intermediate", "R": "resistant"}
COMMENSAL = r"COAGULASE NEGATIVE|EPIDERMIDIS|VIRIDANS|CORYNEBACT|^BACILLUS|MICROCOCCUS|CUTIBACT|PROPIONIBACT"
GRAM_NEGATIVE = (
    r"ESCHERICHIA|KLEBSIELLA|PROTEUS|PSEUDOMONAS|ENTEROBACTER|CITROBACTER|SERRATIA|ACINETOBACTER|MORGANELLA"
    r"|BACTEROIDES|HAEMOPHILUS|SALMONELLA|STENOTROPHOMONAS|GRAM NEGATIVE"
)
GRAM_POSITIVE = r"STAPH|STREP|ENTEROCOCC|LISTERIA|CLOSTRIDI|GRAM POSITIVE|" + COMMENSAL
# A species, or a mere shape, that may belong to one of the policy's groups of commensals.
MAYBE_COMMENSAL = (
    r"STAPHYLOCOCCUS (?!AUREUS)|^(ALPHA )?STREP(?!.*(PNEUMONIAE|PYOGENES|AGALACTIAE))|GRAM POSITIVE|DIPHTHER"
)
KEPT = r"\b(continued|remained on|kept on|stayed on)\b"
GROUNDS = r"allerg|anaphyla|airway swelling|abscess|polymicrobial|neutropeni"
DISMISSED = r"\b(prior admission|last year|ruled out|no sign of|no bar|disproved)\b"
NO_PREMISE = "Lack of Data: the admission is out of scope"


@dataclass(frozen=True)
class Empiric:
    name: str
    doses: Events
    first: Events
    result: str
    inactive: bool
    must_stop: bool


def decide(audit: Auditor) -> str:
    icu = audit.icu_stays()
    films = audit.icu_procedures([CHEST_FILM]) if audit.lacks("radiology_notes") else audit.imaging("CXR")
    if not (icu and films):
        audit.report("in_scope", False, films if icu else icu)
        audit.cite(NO_PREMISE)
        return "lack_of_data"
    verdict = culture(audit)
    audit.report("in_scope", True, icu + films, decisive=verdict != "lack_of_data")
    return verdict


def culture(audit: Auditor) -> str:
    cultures = audit.cultures()
    grown = cultures.where(
        lambda row: row["spec_type_desc"].startswith("BLOOD CULTURE") and row.name not in ("", "CANCELLED"),
        org_name="ESCHERICHIA COLI",
        test_name="Blood Culture, Routine",
    )
    if (drawn := grown.time) is None:
        audit.report("culture_time", None, grown, decoys={"wrong_specimen": cultures})
        audit.cite(NO_PREMISE)
        return "lack_of_data"
    organism = grown[0].name
    if len({row.name for row in grown.first()}) > 1:
        audit.decline("the first positive culture grew more than one organism")
    if not all(row["charttime"] for row in grown):
        audit.decline("a positive culture has a date and no time")
    isolate = grown.where(lambda row: row.name == organism, org_name=organism)
    others = {"wrong_specimen": cultures - isolate}
    blood = cultures.where(lambda row: row["spec_type_desc"].startswith("BLOOD CULTURE"))
    audit.report(
        "culture_time",
        drawn,
        isolate,
        decisive=False,
        context=blood,
        decoys=others,
        rules_out=grown.between(None, drawn),
    )
    sets, commensal = len({row["micro_specimen_id"] for row in isolate}), bool(re.search(COMMENSAL, organism))
    second_set = isolate if commensal and sets == 1 else Events()
    audit.report("positive_sets", sets, isolate, decisive=commensal, context=blood, decoys=others, rules_out=second_set)
    if commensal and sets == 1:
        audit.cite("Medically Ambiguous: the isolate")
        return "medically_ambiguous"
    if sets == 1 and re.search(MAYBE_COMMENSAL, organism):
        audit.decline("whether the isolate is a skin commensal takes judgment")

    panel = isolate.where(lambda row: row["interpretation"] in RESULTS, ab_name="CEFEPIME", interpretation="S")
    if not panel:
        audit.report("result_time", None, panel, decoys=others)
        audit.cite("Lack of Data: there is no panel")
        return "lack_of_data"
    if (reported := min(row.end for row in panel)) == datetime.max:
        audit.decline("the panel has no result time")
    return treatment(audit, drawn, reported, panel, others)


def treatment(audit: Auditor, drawn: datetime, reported: datetime, panel: Events, others: dict[str, Events]) -> str:
    window, deadline = (drawn - 6 * HOUR, drawn + 24 * HOUR), reported + 48 * HOUR
    itemids = [itemid for _, _, itemid in DRUGS.values()]
    given = audit.doses(["Vancomycin"], also=NAMES, itemids=itemids).matching("", unless=NOT_SYSTEMIC)
    drugs = [drug for name in DRUGS if (drug := assess(name, given, window, panel)).first]
    unstained = not re.search(f"{GRAM_NEGATIVE}|{GRAM_POSITIVE}", panel[0].name)
    if unstained and any(drug.name == "vancomycin" and drug.result == "untested" for drug in drugs):
        audit.decline("the rule does not know whether the isolate is gram-negative")
    to_stop = [drug for drug in drugs if drug.must_stop]
    overran = [drug for drug in to_stop if last_given(drug.doses) > deadline]
    emar = audit.emar()
    uncovered = bool(emar) and all(drug.inactive for drug in drugs)
    faulted = unexcused(audit, overran, uncovered=uncovered) if overran else []
    audit.report("emar_present", bool(emar), emar, decisive=not emar and not faulted)

    end = audit.admission.end
    if faulted:
        verdict, line = "no", "No: any empiric drug overran"
    elif not emar:
        verdict, line = "lack_of_data", "Lack of Data: the admission has no emar"
    elif uncovered:
        verdict, line = "no", "No: no empiric drug was given"
    elif not any(drug.result == "susceptible" for drug in drugs):
        verdict, line = "lack_of_data", "Lack of Data: no empiric drug tests S"
    elif end < deadline and any(last_given(drug.doses) >= end - 24 * HOUR for drug in to_stop):
        verdict, line = "lack_of_data", "Lack of Data: the admission ended"
    else:
        verdict, line = "yes", "Yes: otherwise"

    # A No needs one drug that overran, or the lack of cover. Any other verdict has to show that no drug overran.
    failed = verdict == "no"
    by_cover = drugs if uncovered or (emar and not failed) else []
    by_clock = faulted if failed else to_stop
    cover = ["cover"] if failed else []
    audit.cite(line, *(f"Rank {DRUGS[drug.name][0]}, " for drug in by_clock))
    audit.cite(*(each for drug in by_cover for each in activity_lines(drug, panel)))

    routes = [drug.name for drug in faulted]
    audit.report("result_time", reported, panel, decisive=bool(by_clock), route=routes, decoys=others)
    if not drugs:
        audit.report("first_dose", None, given.between(*window), decisive=bool(emar))
    # The list of empiric drugs is whole only if both records were searched for each drug that could change the verdict:
    # one that might have overrun, or else one that would have covered the isolate.
    covered = any(drug.result == "susceptible" for drug in drugs)
    telling = [name for name in DRUGS if (DRUGS[name][0] > 1 if covered else tested(name, panel) == "susceptible")]
    telling = list(dict.fromkeys(["vancomycin", *telling]))
    usual = audit.doses([charted_name(name, given) for name in telling], itemids=[DRUGS[name][2] for name in telling])
    for drug in drugs:
        withheld = audit.doses(["Vancomycin"], also=NAMES, given=False).matching(DRUGS[drug.name][1])
        decoys = {"dose_not_given": withheld}
        audit.report(
            "first_dose",
            drug.first.time,
            drug.first,
            key=drug.name,
            decisive=drug in by_cover,
            route=cover,
            decoys=decoys | {"outside_window": given - given.between(*window)},
            rules_out=usual.between(*window) if drug in by_cover[:1] else (),
        )
        audit.report(
            "susceptibility",
            drug.result,
            result_rows(drug, panel),
            key=drug.name,
            decisive=drug in by_cover,
            route=cover,
            accept=["resistant"] if drug.inactive and drug.result == "untested" else [],
            context=drug.doses + panel,
            decoys=others,
            rules_out=narrower_results(drug, panel) if verdict == "yes" else (),
        )
        last = drug.doses.last()
        decoys |= {"one_drug_only": given - drug.doses}
        audit.report(
            "last_dose",
            last_given(drug.doses),
            last,
            key=drug.name,
            decisive=drug in by_clock,
            route=drug.name if failed else (),
            decoys=decoys,
            rules_out=doses_after(audit, drug, deadline) if drug in by_clock and drug not in overran else (),
        )
    return verdict


def result_rows(drug: Empiric, panel: Events) -> Events:
    """The rows that give a drug's result: its own, or else oxacillin's. The whole panel shows that it is untested."""
    name = drug.name if tested(drug.name, panel) else "oxacillin"
    own = panel.where(lambda row: re.search(DRUGS[name][1], row["ab_name"] or "", re.IGNORECASE))
    return panel if drug.result == "untested" else own


def charted_name(name: str, doses: Events) -> str:
    """The name that emar has for a drug, or else its usual one."""
    charted = (dose.name for dose in doses.matching(DRUGS[name][1]) if "emar_id" in dose.row)
    return next(charted, name.replace("_", "-").title())


def narrower_results(drug: Empiric, panel: Events) -> Events:
    """The tests of the results that let a broad drug go on. They change the panel's rows, and add none."""
    lower = "|".join(pattern for rank, pattern, _ in DRUGS.values() if UNRANKED < rank < DRUGS[drug.name][0])
    if drug.must_stop or not lower:
        return Events()
    rows = panel.first().where(lambda row: re.search(lower, row["ab_name"] or "", re.IGNORECASE))
    return rows.if_changed(interpretation="S")


def doses_after(audit: Auditor, drug: Empiric, deadline: datetime) -> Events:
    """The search for a dose between the deadline and discharge, under the name that emar has for the drug."""
    if audit.admission.end <= deadline:
        return Events()
    name = charted_name(drug.name, drug.doses)
    return audit.doses([name], itemids=[DRUGS[drug.name][2]]).between(deadline, audit.admission.end)


def activity_lines(drug: Empiric, panel: Events) -> list[str]:
    """The lines of the policy that say how a drug's result is read, where it is not simply S."""
    lines = ["A drug is inactive if"] if drug.inactive else []
    if drug.result != "untested" and tested(drug.name, panel) is None:
        lines.append("For a staphylococcus")
    if drug.result == "untested" and not drug.inactive:
        lines.append("Any other untested drug")
    return lines


def last_given(doses: Events) -> datetime:
    return doses[-1].time


def tested(name: str, panel: Events) -> str | None:
    """The drug's result on the panel: the worst, if the sets differ."""
    results = {row["interpretation"] for row in panel if re.search(DRUGS[name][1], row["ab_name"] or "", re.IGNORECASE)}
    return next((RESULTS[result] for result in "RIS" if result in results), None)


def assess(name: str, given: Events, window: tuple[datetime, datetime], panel: Events) -> Empiric:
    rank, pattern, _ = DRUGS[name]
    organism, doses = panel[0].name, given.matching(pattern)
    by_oxacillin = "STAPH" in organism and rank != UNRANKED and name != "vancomycin"
    result = tested(name, panel) or (tested("oxacillin", panel) if by_oxacillin else None) or "untested"
    inactive = result in ("intermediate", "resistant") or (
        name == "vancomycin" and bool(re.search(GRAM_NEGATIVE, organism))
    )
    narrower = any(UNRANKED < DRUGS[other][0] < rank and tested(other, panel) == "susceptible" for other in DRUGS)
    return Empiric(name, doses, doses.between(*window).first(), result, inactive, rank > 1 and (narrower or inactive))


def unexcused(audit: Auditor, overran: list[Empiric], *, uncovered: bool) -> list[Empiric]:
    names = [drug.name.replace("_", "-").capitalize() for drug in overran]
    examples = [
        text
        for name in names
        for text in (
            f"{name} was continued because of an allergy.",
            f"{name} was kept for a polymicrobial infection.",
            f"{name} was kept for neutropenia.",
        )
    ]
    named = audit.sentences().matching("|".join(DRUGS[drug.name][1] for drug in overran), examples=examples)
    mentions = named.matching(GROUNDS)
    kept = named.matching(KEPT, unless=DISMISSED).matching(GROUNDS)
    # Picked afresh by the grounds alone, so that a quote of the lead-in does not pass for the reason.
    reasons = audit.sentences().matching(GROUNDS, examples=examples).where(lambda sentence: sentence in kept)
    faulted = [drug for drug in overran if not reasons.matching(DRUGS[drug.name][1])]
    audit.report(
        "reason_charted",
        bool(reasons),
        reasons,
        decisive=not reasons if faulted else not uncovered,
        route=[drug.name for drug in faulted],
        context=(named - mentions) + audit.sentences().where(lambda sentence: sentence.section == "Allergies"),
        decoys={"negated_mention": mentions - reasons},
    )
    return faulted
