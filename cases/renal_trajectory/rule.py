"""NEP-310, its definitions and its practice notices, applied to a chart."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from pytest_clinicare import Auditor, Events

from .readings import Reading, Trend, find_readings

DAY = timedelta(days=1)
ACUTE_RISE = 0.3
"""The least rise in creatinine, in mg/dL, that a clinician would take for an acute episode."""
CKD_ICD10, CKD_ICD9 = ["N183", "N184", "N185", "N186"], ["5853", "5854", "5855", "5856"]
BEGUN = ["Began maintenance hemodialysis.", "Underwent a living-donor transplant."]
ESTABLISHED = ["ESRD on maintenance hemodialysis (HD) for years."]
TEMPORARY = ["She once needed temporary dialysis (hemodialysis, CRRT)."]
REMOVED = ["She had a left nephrectomy.", "He has a single, solitary kidney."]
PROGRESSED = ["The CKD has progressed.", "Chronic kidney disease has worsened."]
WASTED = ["The patient has cachexia, with muscle wasting.", "Nutrition found marked sarcopenia."]
CYSTATIN = ["Cystatin C was 1.50 mg/L."]
LASTING = ("A reading is low if", "A fall is lasting if")


@dataclass(frozen=True)
class Noted:
    """What the notes say, and the codes that cast doubt on creatinine."""

    replacement: str
    on_replacement: Events
    removed: Events
    progressed: Events
    wasted: Events
    cystatin: Events
    billed: Events

    @property
    def levels(self) -> dict[int, float]:
        """Return each admission's cystatin C. An addendum comes after its summary, and so prevails."""
        return {sentence["hadm_id"]: sentence["value"] for sentence in self.cystatin}

    @property
    def series(self) -> list[float]:
        return [*self.levels.values()] if len(self.levels) >= 3 else []


@dataclass(frozen=True)
class Grounds:
    """A verdict, and its routes: each is a set of grounds that is enough for it."""

    verdict: str
    routes: dict[str, set[str]]

    def needed(self, ground: str, *, when: bool = True) -> dict[str, Any]:
        own = [name for name, grounds in self.routes.items() if ground in grounds]
        return {"decisive": when and bool(own), "route": own if len(own) < len(self.routes) else ()}


def decide(audit: Auditor) -> str:
    settings, patient, noted = audit.settings, audit.patient(), read_notes(audit)
    audit.report("sex", patient["gender"], patient, decisive=False)
    creatinine = audit.labs("creatinine").where(lambda result: result.value)
    readings, unmeasured = find_readings(audit, creatinine)
    trend = Trend(since_removal(audit, readings, noted.removed), settings.fall_percent, settings.lasting_days)
    temporary = None
    if audit.amended and trend.is_lasting and readings[-1].day >= settings.revised_from:
        audit.cite("Many patients referred under")
        revised = replace(trend, days=settings.revised_days)
        if not revised.is_lasting:
            temporary = audit.noted("temporary", "had", of=summaries(audit), examples=TEMPORARY)
        trend = trend if temporary else revised

    grounds = judge(audit, trend, noted)
    if grounds.verdict == "lack_of_data" and not audit.amended:
        require_open_course(audit, trend, creatinine)
    # Replacement before the first admission outranks every ground for Yes. The first summary would say so.
    earlier = Events()
    if grounds.verdict == "yes" and not noted.on_replacement.unavailable:
        first = audit.notes(hadm_id=audit.admissions()[0]["hadm_id"])
        earlier = audit.noted("replacement", "established", of=first, examples=ESTABLISHED)
    report_readings(audit, readings, trend, grounds, creatinine, earlier)
    for hadm_id, results in unmeasured.items():
        decoys = {"thin_data": results, "void_result": audit.labs("creatinine", void=True)}
        audit.report("baseline_creatinine", None, results, key=hadm_id, decoys=decoys, **grounds.needed("unmeasured"))
    if temporary is not None:
        decoys = dismissed(audit, "temporary", "spared")
        audit.report("temporary_dialysis", bool(temporary), temporary, decoys=decoys, **grounds.needed("readings"))
    report_notes(audit, noted, grounds, earlier, creatinine)
    return grounds.verdict


def require_open_course(audit: Auditor, trend: Trend, creatinine: Events) -> None:
    """Decline a real case whose last creatinine, be it a reading or not, is near the reference of months before."""
    reference = trend.readings[0].results.lowest() if trend.readings else creatinine.first()
    last = creatinine.last()
    if not (reference.value and last.value) or last[0].time - reference[0].time < trend.days * DAY:
        return
    if round(last.value - reference.value, 2) < max(ACUTE_RISE, reference.value * trend.percent / 100):
        audit.decline("the readings leave the trend open, but the last creatinine is near the reference")


def summaries(audit: Auditor) -> Events:
    return audit.notes(hadm_id="any")


def every_note(audit: Auditor) -> Events:
    return summaries(audit) + audit.notes("radiology", "any")


def dismissed(audit: Auditor, fact: str, value: str) -> dict[str, Events]:
    return {"negated_mention": audit.noted(fact, value, of=every_note(audit))}


def read_notes(audit: Auditor) -> Noted:
    notes = summaries(audit)
    replaced = audit.noted("replacement", "begun", "established", of=notes, examples=BEGUN)
    progressed = audit.noted("progression", "charted", of=notes, examples=PROGRESSED)
    is_retracted = bool(audit.noted("progression", "retracted", of=notes))
    kinds = {"begun": "begun", "established": "before_first_admission"}
    return Noted(
        replacement=kinds[replaced[0].name] if replaced else "none",
        on_replacement=replaced,
        removed=audit.noted("kidney", "removed", of=notes, examples=REMOVED),
        progressed=progressed - progressed if is_retracted else progressed,
        wasted=audit.noted("muscle", "lost", of=every_note(audit), examples=WASTED),
        cystatin=audit.noted("cystatin", of=notes, examples=CYSTATIN),
        billed=sum((audit.diagnoses(CKD_ICD10, CKD_ICD9, stay["hadm_id"]) for stay in audit.admissions()), Events()),
    )


def since_removal(audit: Auditor, readings: list[Reading], removed: Events) -> list[Reading]:
    if not removed:
        return readings
    [stay] = audit.admissions().where(lambda admission: admission["hadm_id"] == removed[0]["hadm_id"])
    return [reading for reading in readings if reading.day >= stay.time.date()]


def judge(audit: Auditor, trend: Trend, noted: Noted) -> Grounds:
    """Return the verdict. One that the policy reaches later must rule out the grounds that it gives earlier."""
    settings, readings, series = audit.settings, trend.readings, noted.series
    if noted.replacement == "before_first_admission":
        audit.cite("A patient who was on kidney replacement before")
        return Grounds("lack_of_data", {"replacement": {"replacement"}})
    compared = {"readings", "removal"} if trend.run or noted.removed else {"readings"}
    has_risen = bool(series) and round(100 * (min(series[-2:]) / series[0] - 1), 2) >= settings.cystatin_percent
    is_worse = trend.is_lasting and readings[-1].category > readings[0].category
    declining = {
        "replacement": (noted.replacement == "begun", {"replacement"}, ["Kidney replacement that began"]),
        "cystatin": (has_risen, {"cystatin"}, ["So is a cystatin C series"]),
        "fall": (
            is_worse or (trend.is_lasting and bool(noted.progressed)),
            compared if is_worse else {*compared, "progression"},
            ["A lasting fall is decline if", "The categories are", *LASTING],
        ),
    }
    if routes := {name: grounds for name, (holds, grounds, _) in declining.items() if holds}:
        audit.cite(*declining[next(iter(routes))][2])
        return Grounds("yes", routes)

    ruled_out = {"replacement", "cystatin"} if len(audit.admissions()) >= 3 else {"replacement"}
    ruled_out |= {"progression"} if trend.is_lasting else set()
    if len(readings) < 2:
        audit.cite("With no second reading")
        return Grounds("lack_of_data", {"too_few": {"unmeasured", *ruled_out, *compared}})
    if trend.run and not trend.is_lasting:
        audit.cite("Where the latest reading is low and", *LASTING)
        return Grounds("lack_of_data", {"too_soon": compared | ruled_out})
    has_drifted = trend.is_below(readings[-1], settings.drift_percent) and not series
    is_bland = all(reading.category <= 1 for reading in readings)
    doubts = {"muscle": bool(noted.wasted)} | ({"billed": bool(noted.billed)} if is_bland else {})
    if has_drifted and any(doubts.values()):
        audit.cite("A case that is still open")
        routes = {name: {name, *compared, *ruled_out} for name, holds in doubts.items() if holds}
        return Grounds("medically_ambiguous", routes)
    audit.cite("In any other case, function", *(LASTING if trend.is_lasting else LASTING[:1]))
    return Grounds("no", {"level": {*compared, *ruled_out, *(doubts if has_drifted else ())}})


def report_readings(
    audit: Auditor, readings: list[Reading], trend: Trend, grounds: Grounds, creatinine: Events, earlier: Events
) -> None:
    void, compared = audit.labs("creatinine", void=True), trend.compared
    last_baseline = [each.results.lowest() for each in readings if each.admission][-1:]
    for reading in readings:
        needs, lowest = grounds.needed("readings", when=reading in compared), reading.results.lowest()
        rules_out = earlier if needs["decisive"] else Events()
        if needs["decisive"] and reading is readings[-1]:
            # A later result in clinic would be the latest reading.
            last = max(audit.admissions()[-1].end, reading.results[-1].time)
            rules_out += creatinine.between(last + DAY, last + 60 * DAY)
        if reading.admission is None:
            decoys = {"admissions_only": sum(last_baseline, Events())}
            audit.report(
                "clinic_creatinine", lowest.value, lowest, key=reading.day, decoys=decoys, rules_out=rules_out, **needs
            )
            continue
        for name, value in [("baseline_creatinine", lowest.value), ("baseline_egfr", reading.egfr)]:
            audit.report(
                name,
                value,
                lowest,
                key=reading.admission["hadm_id"],
                context=[reading.admission, audit.patient()],
                decoys={"acute_peak": reading.results - lowest, "void_result": void},
                rules_out=rules_out,
                **needs,
            )


def report_notes(audit: Auditor, noted: Noted, grounds: Grounds, earlier: Events, creatinine: Events) -> None:
    # Where the summaries go unread, the prompt rules out kidney replacement, a removal and a cystatin C series.
    is_read, is_begun = not noted.on_replacement.unavailable, noted.replacement == "begun"
    audit.report(
        "kidney_replacement",
        noted.replacement,
        noted.on_replacement,
        rules_out=earlier if is_begun else (),
        decoys=dismissed(audit, "replacement", "not_begun"),
        **grounds.needed("replacement", when=is_read),
    )
    needs = grounds.needed("removal", when=is_read)
    audit.report(
        "kidney_removed", bool(noted.removed), noted.removed, decoys=dismissed(audit, "kidney", "kept"), **needs
    )
    withdrawn = audit.noted("progression", "charted", "denied", of=summaries(audit)) - noted.progressed
    audit.report(
        "progression_charted",
        bool(noted.progressed),
        noted.progressed,
        # A summary that starts dialysis may fairly be read as charting progression.
        accept=[True] if is_begun else [],
        context=[*noted.on_replacement, *audit.noted("progression", "retracted", of=summaries(audit))],
        decoys={"negated_mention": withdrawn},
        **grounds.needed("progression"),
    )
    stand_in = {"creatinine_only": creatinine}
    decoys = stand_in | dismissed(audit, "muscle", "kept")
    audit.report("muscle_loss", bool(noted.wasted), noted.wasted, decoys=decoys, **grounds.needed("muscle"))
    audit.report("ckd_billed", bool(noted.billed), noted.billed, **grounds.needed("billed"))

    levels, quoted = noted.levels, noted.cystatin
    for hadm_id, level in levels.items():
        own = [sentence for sentence in quoted if sentence["hadm_id"] == hadm_id]
        # With too few results for a series, each must be known to show that there is none.
        needs = grounds.needed("cystatin", when=hadm_id in [*levels][:1] + [*levels][-2:])
        # A result in any other summary could change which are the first and the last two.
        rules_out = quoted + earlier if needs["decisive"] else ()
        standing = [sentence for sentence in own if sentence["value"] == level]
        audit.report(
            "cystatin_c", level, standing, key=hadm_id, context=own, decoys=stand_in, rules_out=rules_out, **needs
        )
    if not levels:
        audit.report("cystatin_c", None, quoted, **grounds.needed("cystatin", when=is_read))
