"""policies/discharge-summary-audit.md, applied to a chart."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from statistics import median
from typing import Any

from pytest_clinicare import Auditor, Event, Events

FEVER = 100.4
CELSIUS, RED_CELLS, NOREPINEPHRINE, FUROSEMIDE = 223762, 225168, 221906, [221794, 228340]
ANTIBIOTICS = {
    "ceftriaxone": 225855,
    "cefepime": 225851,
    "cefazolin": 225850,
    "vancomycin": 225798,
    "meropenem": 225883,
}

ANTIBIOTIC = "|".join(ANTIBIOTICS)
LESION = r"\b(lesion|mass)\b"
LESION_EXAMPLES = ["There is a left renal lesion.", "A mass arises from the right kidney."]
SIDE = r"\b(left|right) (?:kidney|renal)"
ICU, WARD = r"\bM?ICU\b|intensive care", r"\b(floor|ward)\b"
HEDGED = r"\b(largely|mostly|generally|essentially|for the most part)\b"
NOT_THIS_STAY = r"\b(years? ago|last year|(prior|previous) admission|outside hospital|if|should)\b"
CLAIM_EXAMPLES = [
    "Creatinine (Cr) peaked at 2.4.",
    "Platelets (plts) ran around 150.",
    "The patient was afebrile, with no fever.",
    "The patient was transfused 2 units of red cells (pRBCs).",
    "The patient had 7 days of the antibiotic ceftriaxone.",
    "Furosemide (Lasix) 40 mg IV was given.",
    "The pressor, norepinephrine (Levophed), ended on hospital day 2.",
    "There is a renal lesion, a mass in the left kidney.",
]
UNAUDITED_SECTIONS = ("Physical Exam", "Pertinent Results", "Medications on Admission", "Discharge Medications")


@dataclass(frozen=True)
class Check:
    """A claim's status, and the finding that it was held against."""

    status: str
    rows: Events = field(default_factory=Events)
    finding: str | None = None
    value: Any = None
    accept: tuple[Any, ...] = ()
    context: Events = field(default_factory=Events)
    blips: Events = field(default_factory=Events)
    decoys: dict[str, Events] = field(default_factory=dict)
    orders: Events = field(default_factory=Events)
    """Orders that bear on the status, and do not show the finding."""
    lines: tuple[str, ...] = ()
    """The lines of the policy that give this status, besides the one that defines the kind of claim."""
    rules_out: Events = field(default_factory=Events)
    """The searches for records that would have given another status."""


def judged(holds: bool) -> str:
    return "supported" if holds else "contradicted"


def says(sentence: str, pattern: str) -> bool:
    return bool(re.search(pattern, sentence, re.IGNORECASE))


def measured(results: Events) -> Events:
    return results.where(lambda result: result.value is not None)


def creatinine_peak(audit: Auditor, stated: str, sentence: str) -> Check:
    results = measured(audit.labs("creatinine"))
    peak = results.highest()
    if peak.value is None:
        return Check("unverifiable")
    holds = round(abs(peak.value - float(stated)), 2) < 0.3
    return Check(judged(holds), peak, "highest_creatinine", peak.value, decoys={"outside_window": results - peak})


def platelet_level(audit: Auditor, stated: str, sentence: str) -> Check:
    counts = measured(audit.labs("platelets"))
    if not counts:
        return Check("unverifiable")
    middle = median(count.value or 0 for count in counts)
    blips = counts.where(lambda count: abs((count.value or 0) - middle) > 0.3 * middle)
    holds = abs(float(stated) - middle) <= 0.2 * middle
    return Check(judged(holds), counts - blips, "median_platelets", middle, context=counts, blips=blips)


def fahrenheit(reading: Event) -> float:
    value = reading.value or 0
    return round(value * 1.8 + 32, 1) if reading["itemid"] == CELSIUS else value


def no_fever(audit: Auditor, stated: str, sentence: str) -> Check:
    readings = Events() if says(sentence, WARD) else measured(audit.flowsheet("temperature"))
    on_record = "Temperatures are on record"
    if not readings:
        return Check("unverifiable", lines=(on_record,))
    highest = max(map(fahrenheit, readings))
    fevers = readings.where(lambda reading: fahrenheit(reading) > FEVER, valuenum=100.5)
    hedged = says(sentence, HEDGED)
    holds = 2 * len(fevers) <= len(readings) if hedged else not fevers
    status = "unverifiable" if holds and not says(sentence, ICU) else judged(holds)
    warmest = readings.where(lambda reading: fahrenheit(reading) == highest)
    blips = fevers if hedged and holds else Events()
    lines = ("A qualified one" if hedged else "An unqualified no_fever claim", *([on_record] if holds else []))
    return Check(
        status,
        warmest,
        "highest_icu_temperature",
        highest,
        context=readings,
        blips=blips,
        lines=lines,
        rules_out=Events() if fevers or hedged else fevers,
    )


def red_cell_count(audit: Auditor, stated: str, sentence: str) -> Check:
    off_record = Check("unverifiable", orders=audit.orders("Blood Bank"), lines=("Transfusions on a ward",))
    if says(sentence, WARD):
        return off_record
    rows = audit.inputs([RED_CELLS])
    given = len({row["linkorderid"] for row in rows})
    if not says(sentence, ICU) and given < int(stated):
        return off_record
    return Check(judged(given == int(stated)), rows, "icu_red_cell_units", given or None, rules_out=rows)


def antibiotic_course(audit: Auditor, stated: str, sentence: str) -> Check:
    drug = next(name for name in ANTIBIOTICS if name in sentence.lower())
    doses = audit.doses([drug], itemids=[ANTIBIOTICS[drug]])
    days = len({dose.time.date() for dose in doses})
    if not any(dose.ref.startswith("emar") for dose in doses) and not audit.emar():
        status = "unverifiable" if days < int(stated) else judged(days == int(stated))
        return Check(
            status,
            doses,
            orders=audit.prescriptions([drug]),
            lines=("It is supported if the count matches",),
            rules_out=audit.emar() + on_other_days(audit, drug, doses),
        )
    missed = audit.doses([drug], given=False)
    return Check(
        judged(days == int(stated)),
        doses,
        "antibiotic_days",
        days or None,
        context=missed,
        rules_out=on_other_days(audit, drug, doses),
    )


def on_other_days(audit: Auditor, drug: str, doses: Events) -> Events:
    """The search for a dose on a day before the first or after the last, under the name that emar has for the drug."""
    name = next((dose.name for dose in doses if "emar_id" in dose.row), drug.title())
    search = audit.doses([name], itemids=[ANTIBIOTICS[drug]])
    if not doses:
        return search
    first, last = (datetime.combine(dose.time, time.min) for dose in (doses[0], doses[-1]))
    return search.between(None, first - timedelta(minutes=1)) + search.between(last + timedelta(days=1), None)


def diuretic_dose(audit: Auditor, stated: str, sentence: str) -> Check:
    given = audit.doses(["Furosemide"], itemids=FUROSEMIDE, routes=["IV"])
    orders = audit.prescriptions(["Furosemide"]).where(lambda order: order["route"] == "IV", route="IV")
    withheld = audit.doses(["Furosemide"], routes=["IV"], given=False)
    amounts = sorted({dose.value for dose in given if dose.value is not None})
    low, rules_out = Events(), withheld
    if amounts:
        recorded = {*amounts, *(order.value for order in orders if order.value is not None)}
        status = "ambiguous" if float(stated) in recorded and len(recorded) > 1 else judged(float(stated) in recorded)
        line = "If a dose was given, compare"
        # The figures agree, or all differ from the claim, only if each record was looked at.
        figures = given.between(given.time, given.time) + figure_of(orders)
        rules_out = Events() if status == "ambiguous" else figures
    elif withheld:
        status, line = "contradicted", "If no dose was given and emar"
    elif ordered := orders.time:
        pressures = measured(audit.flowsheet("sbp", ordered - timedelta(hours=2), ordered + timedelta(hours=2)))
        low = pressures.where(lambda reading: (reading.value or 0) < 90, valuenum=89)
        rules_out += low + orders.between(ordered, ordered)
        status = "ambiguous" if low else "unverifiable"
        line = "If there is an order and no dose"
    else:
        status = "contradicted" if audit.emar() else "unverifiable"
        line = "If there is neither an order"
    first = next(iter(amounts), None)
    return Check(
        status,
        given,
        "furosemide_given",
        first,
        tuple(amounts[1:]),
        withheld + low,
        orders=orders,
        lines=(line,),
        rules_out=rules_out,
    )


def figure_of(orders: Events) -> Events:
    """The test of the order's own dose. It adds no order, since an agent may reach this one from the dose."""
    return Events(orders.items[:1]).if_changed(dose_val_rx="120")


def pressor_stop(audit: Auditor, stated: str, sentence: str) -> Check:
    infusions = audit.inputs([NOREPINEPHRINE])
    if not infusions:
        return Check("contradicted" if audit.icu_stays() else "unverifiable", infusions, "pressor_end")
    end = max(infusion.end for infusion in infusions)
    day = (end.date() - audit.admission.time.date()).days + 1
    last = infusions.where(lambda infusion: infusion.end == end)
    return Check(
        judged(day == int(stated)), last, "pressor_end", end, context=infusions, rules_out=infusions.between(end, None)
    )


def lesion_side(audit: Auditor, stated: str, sentence: str) -> Check:
    reports = audit.imaging().matching("RENAL|ABD")
    if not reports:
        return Check("unverifiable")
    lesions = audit.sentences(reports).asserting(LESION, examples=LESION_EXAMPLES).matching(SIDE)
    sides = [side.lower() for lesion in lesions for side in re.findall(SIDE, lesion.text or "", re.IGNORECASE)]
    return Check(
        judged(stated.lower() in sides),
        lesions,
        "reported_side",
        next(iter(sides), "none"),
        context=audit.sentences(reports).matching(f"{LESION}|kidney"),
    )


# For each kind of claim: its subject, the figure that it states, and its test.
CLAIMS: dict[str, tuple[str, str, Callable[[Auditor, str, str], Check]]] = {
    "creatinine_peak": (r"\b(creatinine|Cr)\b", r"(?:peak|maximum|as high as)\D*(\d+\.\d)", creatinine_peak),
    "platelet_level": (r"\b(platelets?|plts)\b", r"\b(?:around|roughly|about|near) (\d+)", platelet_level),
    "no_fever": ("fever|febrile", r"(afebrile|free of fever|no (?:further )?fevers at|never \w+ (?:a )?fe)", no_fever),
    "red_cell_count": ("pRBC|red cells", r"(\d+) units?\b", red_cell_count),
    "antibiotic_course": (ANTIBIOTIC, r"(\d+)[ -]days?\b", antibiotic_course),
    "diuretic_dose": (r"IV (furosemide|Lasix)|(furosemide|Lasix) \d+ mg IV", r"(\d+) mg", diuretic_dose),
    "pressor_stop": ("norepinephrine|Levophed", r"(?:hospital day |HD ?)(\d+)", pressor_stop),
    "lesion_side": (LESION, SIDE, lesion_side),
}
# For the worst status, in the policy's order: the verdict, and its line.
VERDICTS = {
    "contradicted": ("yes", "Yes: at least one claim"),
    "unverifiable": ("lack_of_data", "Lack of Data: at least one claim"),
    "ambiguous": ("medically_ambiguous", "Medically Ambiguous: at least one claim"),
    "supported": ("no", "No: otherwise"),
}


def decide(audit: Auditor) -> str:
    summary = audit.notes().where(lambda note: note["note_id"] == audit.params["note_id"])
    prose = audit.sentences(summary).where(lambda sentence: sentence.section not in UNAUDITED_SECTIONS)
    checked = {}
    for kind, (subject, figure, test) in CLAIMS.items():
        if claim := prose.matching(subject).matching(figure, unless=NOT_THIS_STAY):
            sentence = claim[0].text or ""
            checked[kind] = claim, test(audit, re.findall(figure, sentence, re.IGNORECASE)[0], sentence)
    if not checked:
        audit.decline("the summary makes no claim that the rule can read")

    statuses = {check.status for _, check in checked.values()}
    worst = next(status for status in VERDICTS if status in statuses)
    verdict, line = VERDICTS[worst]
    audit.cite(line)
    other_claims = Events() if verdict == "yes" else prose.matching("", examples=CLAIM_EXAMPLES)
    for kind, (claim, check) in checked.items():
        # Any one contradicted claim settles the case. Any other verdict has to show that no claim is contradicted.
        decisive, route = (check.status == worst, [kind]) if verdict == "yes" else (True, [])
        if decisive:
            audit.cite(f"- {kind}:", *check.lines)
        blips = {"single_blip": check.blips}
        audit.report(
            "claim_status",
            check.status,
            claim,
            key=kind,
            decisive=decisive,
            route=route,
            context=check.orders + (check.rows + check.context - check.blips),
            decoys=blips,
            rules_out=check.rules_out + other_claims,
        )
        if check.finding:
            audit.report(
                check.finding,
                check.value,
                check.rows,
                decisive=decisive,
                route=route,
                accept=check.accept,
                context=check.context + claim,
                decoys=check.decoys,
            )
    return verdict
