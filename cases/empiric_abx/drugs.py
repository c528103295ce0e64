"""The audited antibiotics of ID-102: their doses, and their results on a panel."""

import re
from dataclasses import dataclass
from datetime import datetime

from pytest_clinicare import Auditor, Event, Events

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
LOCAL_ROUTE = r"\b(EYES?|EARS?|O[DSU]|A[DSU]|TP|LOCK|DWELL|IRR)\b"
BOWEL_ROUTE = r"\b(PO|NG|OG|ORAL|PR|RECTAL|TUBE)\b|NON IV"
AMENDED = r"(\S+) (?:RESULT )?(?:AMENDED|CORRECTED) TO ([SIR])(?:ESISTANT|NTERMEDIATE|USCEPTIBLE)"
RESULTS = {"S": "susceptible", "I": "intermediate", "R": "resistant"}
COMMENSAL = r"COAGULASE NEGATIVE|EPIDERMIDIS|VIRIDANS|CORYNEBACT|^BACILLUS|MICROCOCCUS|CUTIBACT|PROPIONIBACT"
GRAM_NEGATIVE = (
    r"ESCHERICHIA|KLEBSIELLA|PROTEUS|PSEUDOMONAS|ENTEROBACTER|CITROBACTER|SERRATIA|ACINETOBACTER|MORGANELLA"
    r"|BACTEROIDES|HAEMOPHILUS|SALMONELLA|STENOTROPHOMONAS|GRAM NEGATIVE"
)
GRAM_POSITIVE = r"STAPH|STREP|ENTEROCOCC|LISTERIA|CLOSTRIDI|GRAM POSITIVE|" + COMMENSAL


@dataclass(frozen=True)
class Empiric:
    name: str
    doses: Events
    first: Events
    result: str
    inactive: bool
    must_stop: bool


def is_systemic(dose: Event) -> bool:
    """Return whether a dose reached the blood. The ICU's record gives the route only as an order category."""
    route = (dose.row.get("route") or dose.row.get("ordercategoryname") or "").upper()
    stays_in_bowel = "vancomycin" in dose.name.lower() and re.search(BOWEL_ROUTE, route)
    return not (stays_in_bowel or re.search(LOCAL_ROUTE, route) or re.search(NOT_SYSTEMIC, dose.name, re.IGNORECASE))


def search_for(audit: Auditor, names: list[str], doses: Events) -> Events:
    """Return the search for intravenous doses of these drugs, under the names that they have among `doses`."""
    charted, itemids = [charted_name(name, doses) for name in names], [DRUGS[name][2] for name in names]
    return audit.doses(charted, itemids=itemids, routes=["IV"]).where(bool, ordercategoryname="08-Antibiotics (IV)")


def reading(row: Event) -> str:
    """Return a row's S, I or R, as the laboratory's comment leaves it."""
    amended = dict(re.findall(AMENDED, (row["comments"] or "").upper()))
    return str(amended.get(row["ab_name"], row["interpretation"]))


def result_rows(drug: Empiric, panel: Events) -> Events:
    """Return the rows that give a drug's result: its own, or else oxacillin's. If it is untested, all of them."""
    name = drug.name if tested(drug.name, panel) else "oxacillin"
    own = panel.where(lambda row: re.search(DRUGS[name][1], row["ab_name"] or "", re.IGNORECASE))
    return panel if drug.result == "untested" else own.where(lambda row: RESULTS.get(reading(row)) == drug.result)


def charted_name(name: str, doses: Events) -> str:
    """Return the name that emar has for a drug, or else its usual one."""
    charted = (dose.name for dose in doses.matching(DRUGS[name][1]) if "emar_id" in dose.row)
    return next(charted, name.replace("_", "-").title())


def narrower_results(drug: Empiric, panel: Events) -> Events:
    """Return tests of the results that let a broad drug go on. They change the panel's rows, and add none."""
    lower = "|".join(pattern for rank, pattern, _ in DRUGS.values() if UNRANKED < rank < DRUGS[drug.name][0])
    if drug.must_stop or not lower:
        return Events()
    rows = panel.first().where(lambda row: re.search(lower, row["ab_name"] or "", re.IGNORECASE))
    return rows.if_changed(interpretation="S")


def doses_after(audit: Auditor, drug: Empiric, deadline: datetime) -> Events:
    """Return the search for a dose between the deadline and discharge, under the name that emar has for the drug."""
    if audit.admission.end <= deadline:
        return Events()
    return search_for(audit, [drug.name], drug.doses).between(deadline, audit.admission.end)


def activity_lines(drug: Empiric, panel: Events) -> list[str]:
    """Return the lines of the policy that say how a drug's result is read, where it is not simply S."""
    lines = ["A drug is inactive if"] if drug.inactive else []
    if drug.result != "untested" and tested(drug.name, panel) is None:
        lines.append("For a staphylococcus")
    if drug.result == "untested" and not drug.inactive:
        lines.append("No other result is inferred")
    return lines


def last_given(doses: Events) -> datetime:
    return doses[-1].time


def tested(name: str, panel: Events) -> str | None:
    """Return the drug's result on the panel: the worst, if the sets differ."""
    results = {reading(row) for row in panel if re.search(DRUGS[name][1], row["ab_name"] or "", re.IGNORECASE)}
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
