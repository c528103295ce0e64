"""PUL-120, its definitions and its practice notices, applied to a chart."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from pytest_clinicare import Auditor, Event, Events

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
RATING = ["Wells score was 3.", "Suspicion for PE was low."]
REQUEST = ["A D-dimer was requested.", "A CTA (CTPA) or V/Q scan was ordered."]
SET_ASIDE = ["PE was unlikely given a normal saturation.", "We doubted pulmonary embolism, as he met PERC."]
ROUTE_REASON = ["He declined a CTA for PE.", "The V/Q scan was omitted because she refused it."]
TREATMENT_REASON = ["Anticoagulation was withheld for bleeding.", "He refused enoxaparin and heparin."]
CLOT = ["She had a DVT (deep venous thrombosis).", "A clot (thrombus) formed in the femoral vein."]
CANCER = ["He was treated for cancer (carcinoma).", "She had chemotherapy and radiation after a tumor."]
SCANS = {"angiogram": r"\bCTA\b.*CHEST|CHEST.*\bCTA\b", "lung_scan": r"\bV/Q\b|LUNG SCAN"}


@dataclass(frozen=True)
class Workup:
    """What the policy asks about an admission. Each field is named after its finding."""

    d_dimer: str
    """How the highest result stands: none, normal, normal_for_age or raised."""
    scan_result: str
    pretest_probability: str
    earlier_clot: bool
    dosed_before_dimer: bool
    treated_for_cancer: bool
    recently_discharged: bool
    pe_weighed: bool
    test_outstanding: bool
    reason_charted: bool

    @property
    def is_cleared(self) -> bool:
        by_age = self.d_dimer == "normal_for_age" and not (self.treated_for_cancer or self.recently_discharged)
        return (self.d_dimer == "normal" or by_age) and not self.dosed_before_dimer

    def outcome(self) -> tuple[str, str]:
        """Return the verdict on the testing, and a phrase from the line of the policy that gives it."""
        category = "high" if self.earlier_clot else self.pretest_probability
        line = "At high probability a PE scan" if category == "high" else "At low or intermediate probability"
        is_conclusive = self.scan_result in ("positive", "negative")
        if self.scan_result == "nondiagnostic":
            line = "A nondiagnostic scan must"
        elif not is_conclusive and self.d_dimer == "none" and category != "high":
            line = "may set PE aside without a test"
            if self.pe_weighed:
                return "yes", line
        elif is_conclusive or (self.is_cleared and category != "high"):
            if category == "none":
                return "medically_ambiguous", "no probability can be assigned"
            if not is_conclusive or category == "high" or (self.d_dimer != "none" and not self.is_cleared):
                return "yes", line
        if self.reason_charted:
            return "yes", "A departure from the route, or a test"
        if self.test_outstanding and not is_conclusive:
            return "lack_of_data", "Where the workup stops short"
        return "no", line

    def turns_on(self, name: str) -> bool:
        """Return whether another value of a finding would give another verdict."""
        others: Any = {
            "d_dimer": ("none", "normal", "raised"),
            "scan_result": ("none", "negative", "nondiagnostic"),
            "pretest_probability": ("none", "low", "high"),
        }.get(name, (True, False))
        return any(replace(self, **{name: other}).outcome()[0] != self.outcome()[0] for other in others)


def decide(audit: Auditor) -> str:
    summary = audit.notes()
    audit.report("summary_present", bool(summary), summary, decisive=not summary)
    if not summary:
        return "lack_of_data"
    dimers = audit.labs("d_dimer").where(lambda result: result.value is not None)
    scans = pe_scans(audit)
    findings = {
        "d_dimer": read_dimer(audit, dimers),
        "scan_result": read_scan(audit, scans, dimers),
        "pretest_probability": read_rating(audit, dimers),
        **read_history(audit, dimers),
        **read_reasoning(audit, dimers, scans),
    }
    values: dict[str, Any] = {name: finding["value"] for name, finding in findings.items()}
    values["d_dimer"] = standing(audit, values["d_dimer"])
    workup = Workup(**values)
    verdict, line = workup.outcome()
    is_positive = workup.scan_result == "positive"
    if settled := treatment(audit, scans.last()[0]) if is_positive else None:
        verdict = settled
    else:
        audit.cite(line)
    for name, finding in findings.items():
        needed = (name == "scan_result" and is_positive) or (not settled and workup.turns_on(name))
        if needed or name in ("d_dimer", "scan_result", "pretest_probability", "earlier_clot"):
            audit.report(name, **finding, decisive=needed)
    return verdict


def shown_by(found: Events, **more: Any) -> dict[str, Any]:
    """Return the arguments of `report` for a finding that is true if anything was found."""
    return {"value": bool(found), "evidence": found, **more}


def standing(audit: Auditor, dimer: float | None) -> str:
    if dimer is None:
        return "none"
    if dimer <= audit.settings.dimer_cutoff:
        return "normal"
    patient = audit.patient()
    age = patient["anchor_age"] + audit.admission.time.year - patient["anchor_year"]
    return "normal_for_age" if dimer <= age * audit.settings.age_factor else "raised"


def read_dimer(audit: Auditor, dimers: Events) -> dict[str, Any]:
    highest = dimers.highest()
    return {
        "value": highest.value,
        "evidence": highest,
        "context": Events((audit.patient(), audit.admission)) + audit.noted("requested", "d_dimer"),
        "decoys": {"wrong_result": dimers - highest + audit.labs("d_dimer", void=True)},
    }


def pe_scans(audit: Auditor) -> Events:
    studies = audit.imaging()
    angiograms = studies.matching(SCANS["angiogram"]).where(bool, exam="CTA CHEST")
    return angiograms + studies.matching(SCANS["lung_scan"]).where(bool, exam="LUNG SCAN (V/Q)")


def as_amended(said: Events) -> Events:
    """Return what an addendum says, or if none speaks, what the note itself does."""
    return said.where(lambda sentence: sentence.row.get("raw_note_type") in ("AD", "AR")) or said


def read_scan(audit: Auditor, scans: Events, dimers: Events) -> dict[str, Any]:
    finding: dict[str, Any] = {"context": audit.imaging(), "decoys": {"dimer_as_answer": dimers}}
    if not (scan := scans.last()):
        return finding | {"value": "none", "evidence": scan}
    said = audit.noted("scan", of=scan, examples=["The study is nondiagnostic for pulmonary embolism."])
    final = as_amended(said)
    result, said = final[0].name, said + audit.noted("scan")
    agreeing = Events(said.where(lambda sentence: sentence.name == result).items)
    finding["decoys"]["superseded_text"] = said - agreeing
    if result == "nondiagnostic":
        finding["rules_out"] = scans.between(scan[0].time + 10 * MINUTE, None)
    elif final[0].ref == scan[0].ref:
        finding["rules_out"] = Events((), final.searches)
    return finding | {"value": result, "evidence": agreeing}


def read_rating(audit: Auditor, dimers: Events) -> dict[str, Any]:
    said = audit.noted("rating", examples=RATING) + audit.noted("wells", examples=RATING)
    final, settings = as_amended(said), audit.settings
    category = final[0].name if final else "none"
    if (score := final.value) is not None:
        category = "low" if score < settings.wells_intermediate else "intermediate"
        category = "high" if score > settings.wells_high else category
    decoys = {"invented_category": dimers + audit.noted("other_score"), "superseded_text": said - final}
    if category == "withdrawn":
        return {"value": "none", "evidence": said - said, "context": final, "decoys": decoys}
    return {"value": category, "evidence": final, "decoys": decoys}


def read_history(audit: Auditor, dimers: Events) -> dict[str, dict[str, Any]]:
    """Return what came before the tests, and changes how they are read."""
    notes, arrival = audit.notes("discharge", "any") + audit.notes("radiology", "any"), audit.arrival()
    since = arrival - audit.settings.recent_days * DAY
    recent = audit.admissions().where(lambda stay: audit.amended and since <= stay.end <= arrival)
    cancer = audit.noted("cancer", "treated", of=notes, examples=CANCER) if audit.amended else Events()
    doses = anticoagulants(audit).between(None, dimers.time or arrival)
    not_deep = {"negated_mention": audit.noted("clot", "superficial", "relative", of=notes), "dimer_as_answer": dimers}
    return {
        "earlier_clot": shown_by(audit.noted("clot", "deep", of=notes, examples=CLOT), decoys=not_deep),
        "treated_for_cancer": shown_by(cancer, decoys={"negated_mention": audit.noted("cancer", "benign", of=notes)}),
        "recently_discharged": shown_by(recent, context=audit.admissions()),
        "dosed_before_dimer": shown_by(full(audit, doses), context=doses + dimers),
    }


def read_reasoning(audit: Auditor, dimers: Events, scans: Events) -> dict[str, dict[str, Any]]:
    resulted = {kind for kind, name in SCANS.items() if scans.matching(name)} | ({"d_dimer"} if dimers else set())
    requests = audit.noted("requested", examples=REQUEST).where(lambda request: request.name not in resulted)
    orders = audit.orders("Radiology").matching("CT Scan|Nuclear")
    return {
        "pe_weighed": shown_by(
            audit.noted("pe", "set_aside", examples=SET_ASIDE), decoys={"passing_mention": audit.noted("pe", "listed")}
        ),
        "test_outstanding": shown_by(requests, context=orders + audit.labs("d_dimer", void=True)),
        "reason_charted": shown_by(
            audit.noted("reason", "route", examples=ROUTE_REASON),
            decoys={"negated_mention": audit.noted("reason", "denied")},
        ),
    }


def anticoagulants(audit: Auditor) -> Events:
    # Only intravenous heparin is treatment, so a sound search may leave out any other.
    doses = audit.doses(["Heparin"], also=["teplase"], itemids=[225152, 221319]).where(bool, route="IV")
    doses += audit.doses(["Enoxaparin", "Apixaban"], also=["Rivaroxaban"])
    return doses.matching("", unless="flush|dwell|lock|catheter|dialysis|CRRT")


def full(audit: Auditor, doses: Events) -> Events:
    settings = audit.settings
    least = {
        "enoxaparin": settings.enoxaparin_mg,
        "apixaban": settings.apixaban_mg,
        "rivaroxaban": settings.rivaroxaban_mg,
    }

    def is_full(dose: Event) -> bool:
        name = dose.name.lower()
        if "heparin" in name:
            return "itemid" in dose.row or (dose["route"] or "").startswith("IV")
        return all((dose.value or 0) >= floor for drug, floor in least.items() if drug in name)

    return doses.where(is_full, dose_given=str(settings.enoxaparin_mg))


def lapses(audit: Auditor, doses: Events) -> Events:
    """Return the entries at the ends of, and within, each gap that is too long."""
    given = full(audit, doses)
    twice_daily = given.matching("enoxaparin|apixaban")
    entries = doses + audit.doses(["Enoxaparin", "Apixaban"], given=False)
    found: list[Event] = []
    for dose, following in zip(given, [*(each.time for each in given.items[1:]), audit.admission.end], strict=True):
        if dose in twice_daily.items and following - dose.time > audit.settings.gap_hours * HOUR:
            found += entries.between(dose.time, following)
    # To claim that there was no gap, an auditor must have seen that the later doses went in.
    return Events(tuple(found)) if found else Events(twice_daily.items[1:]).if_changed(event_txt="Not Given")


def treatment(audit: Auditor, scan: Event) -> str | None:
    """Report how an embolism was treated, and return the verdict if that settles it."""
    doses = anticoagulants(audit)
    first, gaps = full(audit, doses).first(), lapses(audit, doses) if full(audit, doses) else Events()
    is_prompt = first.time is not None and first.time <= scan.time + audit.settings.treatment_hours * HOUR
    is_kept_up = is_prompt and not gaps
    reasons = audit.noted("reason", "treatment", examples=TREATMENT_REASON)
    audit.report("treatment_time", first.time, first, decisive=is_kept_up or not (is_prompt or reasons))
    if first:
        audit.report("treatment_lapsed", bool(gaps), gaps, decisive=is_prompt and not reasons, context=doses)
    if is_kept_up:
        return None
    audit.cite("Treatment that is late, interrupted")
    audit.report("reason_charted", bool(reasons), reasons, decoys={"negated_mention": audit.noted("reason", "denied")})
    if reasons:
        return None
    audit.cite("Only the record of doses shows")
    return "no" if audit.emar() else "lack_of_data"
