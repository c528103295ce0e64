"""policies/pulmonary-embolism.md, applied to a chart."""

import re
from datetime import timedelta

from pytest_clinicare import Auditor, Event, Events

GAP = timedelta(minutes=10)
PE = r"\bPE\b|pulmonary embol"
DIMER = r"\bD.?dimer"
CTPA, VQ = r"\bCTA\b|\bCTPA\b|CT pulmonary angiogra", r"\bV/Q\b|lung scan"
ELSEWHERE = r"years? ago|last year|(prior|previous) admission"
EXAMPLES = {
    "rating": ["Wells score was 3.", "Suspicion for PE was low.", "Revised Geneva score was 5."],
    "request": ["A D-dimer was requested.", "A CTPA was ordered."],
    "set_aside": [
        "PE was unlikely given a normal saturation.",
        "Embolism was doubted, as he had no risk factors.",
        "He was PERC negative.",
    ],
    "reading": ["The D-dimer was read as normal.", "That result was taken to exclude embolism."],
    "route_reason": ["He declined a CTA.", "A V/Q scan was omitted because he could not lie flat."],
    "treatment_reason": ["Anticoagulation was withheld for bleeding.", "An IVC filter was used instead."],
}
ROUTE_LINES = {
    "low": ["Low probability: PERC", "Intermediate probability: a D-dimer"],
    "intermediate": ["Intermediate probability: a D-dimer"],
    "high": ["High probability: a PE scan"],
    "none": ["With no category, testing"],
}

SET_ASIDE = r"unlikely|not pursue|doubted|not suspected|ruled out"
GROUNDS = r"\b(given|as|because|since|with no [^,;]+)\b"
PERC_MET = r"PERC (negative|score was 0)|all eight PERC"
CATEGORIES = {"low": r"\blow\b", "intermediate": r"\b(intermediate|moderate)\b", "high": r"\bhigh\b"}
NONDIAGNOSTIC = r"non-?diagnostic|inadequate|indeterminate|(low|intermediate) probability"
ROUTE_REASON = r"\b(declined|refused)\b|(deferred|not pursued|skipped|omitted) (because|given|as|due to)\b"
TREATMENT_REASON = r"\b(withheld|held|deferred|declined|refused|contraindicated)\b"


def decide(audit: Auditor) -> str:
    summary = audit.notes()
    audit.report("summary_present", bool(summary), summary, decisive=not summary)
    if not summary:
        audit.cite("Lack of Data: the admission has no discharge summary")
        return "lack_of_data"
    said = audit.sentences().matching("", unless=ELSEWHERE)
    said = said.where(lambda sentence: sentence.section != "Family History")

    dimer = audit.labs("d_dimer").where(lambda result: result.value is not None).first()
    result = read_scan(audit, said, dimer)
    definite = result in ("positive", "negative")
    category, rating = pretest(said)
    excuses = said.matching(f"{CTPA}|{VQ}|{DIMER}", examples=EXAMPLES["route_reason"]).asserting(ROUTE_REASON)
    verdict = treatment(audit, said) if result == "positive" else None
    requests = Events() if definite else outstanding(audit, said, dimer, result, decisive=not excuses)
    if requests and not excuses:
        audit.cite("Lack of Data: no scan was positive")
        verdict = "lack_of_data"
    if verdict:
        dimer_matters = bool(requests.matching(DIMER))
    else:
        dimer_matters = result == "none" or (definite and category in ("low", "intermediate"))
    context = Events((audit.patient(), audit.admission)) + said.matching(DIMER)
    earlier = dimer.between(None, dimer.time - GAP) if dimer.time and dimer_matters else Events()
    audit.report("d_dimer", dimer.value, dimer, decisive=dimer_matters, context=context, rules_out=earlier)
    if dimer and dimer_matters:
        audit.cite("The D-dimer cutoff is")
    if not dimer and result == "none":
        return verdict or ("yes" if weighed(audit, said, excuses) else "no")

    normal = dimer.value is not None and dimer.value <= cutoff(audit)
    dimer_ends_it = normal and result == "none"
    if definite:
        on_route = category in ("high", "none") or (bool(dimer) and not normal)
    else:
        on_route = dimer_ends_it and category != "high"
    settled = bool(verdict)
    if not settled:
        audit.cite(*(["A nondiagnostic scan must"] if result == "nondiagnostic" else ROUTE_LINES[category]))
    if not verdict and not on_route:
        audit.cite("Leaving the route is no fault")
        audit.report("reason_charted", bool(excuses), excuses.with_reason())
        verdict = None if excuses else "no"
    if not verdict and dimer_ends_it:
        mentions = said.matching(DIMER, examples=EXAMPLES["reading"])
        reading = mentions.matching(r"\b(normal|negative|reassuring|unremarkable|below)\b")
        audit.report("d_dimer_interpreted", bool(reading), reading, decoys={"dimer_as_answer": dimer})
        verdict = None if reading else "no"
    category_matters = not verdict or (not settled and not on_route and (definite or dimer_ends_it))
    audit.report(
        "pretest_probability", category, rating, decisive=category_matters, decoys={"invented_category": dimer}
    )
    if category_matters and rating:
        audit.cite("A Wells score under 2" if rating.matching("Wells|Geneva") else "Plain words will do")
    if not settled:
        unrated = "Medically Ambiguous: the summary" if category == "none" else "Yes: otherwise"
        audit.cite("No: testing left the route" if verdict else unrated)
    return verdict or ("medically_ambiguous" if category == "none" else "yes")


def cutoff(audit: Auditor) -> float:
    patient = audit.patient()
    age: int = patient["anchor_age"] + audit.admission.time.year - patient["anchor_year"]
    return max(500, 10 * age)


def read_scan(audit: Auditor, said: Events, dimer: Events) -> str:
    studies = audit.imaging()
    angiograms = studies.matching(r"\bCTA\b.*CHEST|CHEST.*\bCTA\b").where(bool, exam="CTA CHEST")
    scan = (angiograms + studies.matching(VQ).where(bool, exam="LUNG SCAN (V/Q)")).last()
    result, copies = "none", Events()
    if scan:
        impression = audit.sentences(scan).where(lambda sentence: sentence.section == "IMPRESSION")
        found = impression.asserting(r"\bembol(ism|us|i)\b|high probability")
        result = "nondiagnostic" if impression.matching(NONDIAGNOSTIC) else "positive" if found else "negative"
        copies = Events(said.where(lambda line: any(str(own.text) in str(line.text) for own in impression)).items)
    decoys = {"dimer_as_answer": dimer, "anticoagulant_as_answer": anticoagulants(audit)}
    repeated = scan.between(scan[0].time + GAP, None) if result == "nondiagnostic" else Events()
    audit.report("scan_result", result, scan + copies, context=studies, decoys=decoys, rules_out=repeated)
    return result


def pretest(said: Events) -> tuple[str, Events]:
    def category(sentence: Event) -> str | None:
        text = sentence.text or ""
        if score := re.search(r"(Wells|Geneva)\D{0,20}?(\d+(\.\d)?)", text):
            points, (least, most) = float(score[2]), (2, 6) if score[1] == "Wells" else (4, 10)
            return "low" if points < least else "intermediate" if points <= most else "high"
        if re.search(PE, text, re.IGNORECASE) and re.search("suspicion|pre-?test|gestalt", text, re.IGNORECASE):
            return next((name for name, words in CATEGORIES.items() if re.search(words, text)), None)
        return None

    ratings = said.matching("", examples=EXAMPLES["rating"]).where(category)
    # A quote must hold the score or the word for the category.
    ratings = ratings.matching("|".join([r"\d+(\.\d)?", *CATEGORIES.values()]))
    return (str(category(ratings[0])) if ratings else "none"), ratings


def outstanding(audit: Auditor, said: Events, dimer: Events, result: str, *, decisive: bool) -> Events:
    """The sentences that request a test which has no result."""
    unresulted = [*([] if dimer else [DIMER]), *([CTPA, VQ] if result == "none" else [])]
    mentions = said.matching("|".join(unresulted) or "(?!)", examples=EXAMPLES["request"])
    requests = mentions.asserting(r"requested|ordered|asked for")
    orders = audit.orders("Radiology").matching("CT Scan|Nuclear")
    audit.report("test_outstanding", bool(requests), requests, decisive=decisive, context=orders)
    return requests


def weighed(audit: Auditor, said: Events, excuses: Events) -> bool:
    audit.cite("Where no test has a result")
    said = said.matching("", examples=EXAMPLES["set_aside"])
    reasons = said.matching(PE).matching(SET_ASIDE).matching(GROUNDS).with_reason()
    reasons += said.matching(PERC_MET) + excuses.with_reason()
    audit.report("pe_weighed", bool(reasons), reasons, decoys={"passing_mention": said.matching(PE) - reasons})
    return bool(reasons)


def anticoagulants(audit: Auditor) -> Events:
    others = ["Rivaroxaban", "Dabigatran", "Edoxaban", "Fondaparinux", "Argatroban", "Bivalirudin", "teplase"]
    # Only intravenous heparin is treatment, so a sound search may leave out any other.
    doses = audit.doses(["Heparin", "Alteplase"], itemids=[225152, 221319]).where(bool, route="IV")
    doses += audit.doses(["Enoxaparin", "Apixaban"], also=others)
    return doses.matching("", unless="flush|dwell|lock|catheter|dialysis|CRRT")


def is_full_dose(dose: Event) -> bool:
    name, amount = dose.name.lower(), dose.value or 0
    if "heparin" in name:
        return "itemid" in dose.row or (dose["route"] or "").startswith("IV")
    floors = {"enoxaparin": 40, "apixaban": 2.5, "rivaroxaban": 10, "fondaparinux": 2.5}
    return all(amount > floor for drug, floor in floors.items() if drug in name)


def treatment(audit: Auditor, said: Events) -> str | None:
    """The verdict, if the embolism's treatment settles it."""
    doses = anticoagulants(audit)
    full = doses.where(is_full_dose, dose_given="60")
    said = said.matching("", examples=EXAMPLES["treatment_reason"])
    reasons = said.matching("anticoagulat").asserting(TREATMENT_REASON) + said.asserting(r"IVC filter|embolectomy")
    # With an accepted reason, the verdict is the same whether or not a dose was given.
    decisive, decoys = bool(full) or not reasons, {"prophylaxis_as_treatment": doses - full}
    audit.report("treatment_time", full.time, full.first(), decisive=decisive, decoys=decoys)
    if full:
        return None
    audit.cite("Giving no full-dose drug is no fault")
    audit.report("reason_charted", bool(reasons), reasons.with_reason())
    if reasons:
        return None
    audit.cite("No: a scan was positive")
    return "no" if audit.emar() else "lack_of_data"
