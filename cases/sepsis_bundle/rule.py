"""policies/sepsis-bundle.md, applied to a chart."""

import re
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Auditor, Event, Events

HOUR = timedelta(hours=1)
MINUTE = timedelta(minutes=1)
IV = ("IV", "IV BOLUS", "IV DRIP")
BROAD = [
    *("Ceftriaxone", "Ceftazidime", "Piperacillin", "Sulbactam", "Meropenem", "Imipenem", "Ertapenem"),
    *("Levofloxacin", "Moxifloxacin"),
]
BROAD_ITEMS = [225851, 225855, 225853, 225893, 225843, 225883, 225876, 229061, 225879, 225886]
PRESSORS = ["Phenylephrine", "Vasopressin", "Dopamine"]
PRESSOR_ITEMS = [221906, 221289, 229617, 221749, 222315, 221662]
DOSES = ("antibiotic", "fluids", "vasopressor")

INFECTION = r"\b(sepsis|urosepsis|septic|infection|pneumonia)\b"
INFECTIOUS_COMPLAINT = r"\b(fever|chills|rigors|cough|dysuria|UTI|infection|pneumonia|cellulitis|sepsis)\b"
ELSEWHERE = r"\b(outside (hospital|ED)|OSH|transfer(red)? from)\b"
TREATMENT = r"\b(antibiotics?|ceftriaxone|cefepime|vancomycin|zosyn|saline|fluids)\b"
ELSEWHERE_EXAMPLES = ["Antibiotics were begun at an outside hospital.", "An OSH gave a liter of saline."]
REASON = r"\b(withheld|limited(?= to| the| because|\.)|capped|refused|declined)\b"
REASON_EXAMPLES = ["Further boluses were withheld for overload.", "The patient refused the treatment."]
STEP_WORDS = {
    "lactate": r"\blactate\b",
    "blood_culture": r"\bcultures?\b",
    "antibiotic": r"\bantibiotics?\b",
    "fluids": r"\b(fluids?|bolus(es)?)\b",
    "repeat_lactate": r"\blactate\b",
    "vasopressor": r"pressors?\b|\bnorepinephrine\b",
}
STEP_LINES = {
    "lactate": "Lactate: a blood lactate",
    "blood_culture": "Blood culture: one is collected",
    "antibiotic": "Antibiotic: a broad-spectrum",
    "fluids": "Fluids, only if",
    "repeat_lactate": "Repeat lactate, only if",
    "vasopressor": "Vasopressor, only if",
}
NO_CLOCK = "Lack of Data: the admission has no ED visit"


def above(results: Events, limit: float) -> Events:
    return results.where(lambda result: result.value is not None and result.value > limit, valuenum=limit + 0.1)


def below(results: Events, limit: float) -> Events:
    return results.where(lambda result: result.value is not None and 0 < result.value < limit, valuenum=limit - 1)


def decide(audit: Auditor) -> str:
    own = audit.ed_visits().where(lambda visit: visit["hadm_id"] == audit.admission["hadm_id"]).last()
    if not own:
        audit.report("time_zero", None, own)
        audit.cite(NO_CLOCK)
        return "lack_of_data"
    visit, zero = own[0], own[0].time
    triage = audit.ed_records(visit["stay_id"], "triage")
    in_ed = triage + audit.ed_records(visit["stay_id"], "vitals")
    treated, dismissed = treated_elsewhere(audit)
    rivals, low = rival_clocks(audit, zero), hypotension(audit, in_ed, visit)
    signs = organ_dysfunction(audit, zero, low)
    every_sign = sum(signs.values(), Events())
    covered = bool(every_sign) and infected_and_inflamed(audit, in_ed, zero)
    if treated or not covered:
        verdict = "lack_of_data"
        audit.cite(NO_CLOCK if treated else "Lack of Data: the record does not show")
    else:
        verdict = Bundle(audit, zero, low).verdict()
    if verdict == "yes" and rivals:
        verdict = "medically_ambiguous"
        audit.cite("Medically Ambiguous: there is a rival", "A rival clock is another")
    elif verdict == "yes":
        audit.cite("Yes: otherwise")

    # An auditor who abstains for one reason need not rule out the others.
    abstains = verdict == "lack_of_data"
    audit.report(
        "time_zero",
        zero,
        [visit, audit.admission, *triage],
        decisive=not (treated and covered),
        route="not_severe" if treated else (),
        decoys={"wrong_anchor": (audit.ed_visits() - own) + audit.icu_stays()},
    )
    # A rival clock matters only to a bundle that was completed.
    completed = verdict in ("yes", "medically_ambiguous")
    audit.report(
        "earlier_care",
        "outside_hospital" if treated else "earlier_ed_visit" if rivals else "none",
        treated or rivals or (treated + rivals if completed else treated),
        decisive=bool(treated) or completed or (verdict == "no" and not rivals),
        route="elsewhere" if treated and not covered else (),
        decoys={"negated_mention": dismissed},
        # Treatment at another hospital outranks a rival clock.
        rules_out=treated if rivals and not treated else (),
    )
    first, *others = [name for name, found in signs.items() if found] or ["none"]
    audit.report(
        "organ_dysfunction",
        first,
        signs.get(first, every_sign),
        decisive=not (abstains and every_sign),
        route="not_severe" if treated else (),
        accept=others,
        context=every_sign,
    )
    return verdict


def treated_elsewhere(audit: Auditor) -> tuple[Events, Events]:
    """The sentences that say so, and the other mentions of another hospital."""
    mentions = audit.sentences().matching(ELSEWHERE, examples=ELSEWHERE_EXAMPLES)
    treated = mentions.asserting(TREATMENT)
    return treated, mentions - treated


def rival_clocks(audit: Auditor, zero: datetime) -> Events:
    visits = audit.ed_visits().between(zero - 24 * HOUR, zero - MINUTE)
    rivals: list[Event] = []
    for visit in visits:
        for triage in audit.ed_records(visit["stay_id"], "triage"):
            if re.search(INFECTIOUS_COMPLAINT, triage["chiefcomplaint"] or "", re.IGNORECASE):
                rivals += [visit, triage]
    return Events(tuple(rivals), visits.searches)


def hypotension(audit: Auditor, in_ed: Events, visit: Event) -> Events:
    """Low readings of the first 6 hours, in the ED and the ICU."""
    window = visit.time, visit.time + 6 * HOUR
    vitals = audit.ed_records(visit["stay_id"], "vitals").where(bool, sbp=89).between(visit.time, visit.end)
    others = Events(in_ed.items, vitals.searches).where(lambda row: 0 < (row["sbp"] or 0) < 90).between(*window)
    return below(audit.flowsheet("sbp", *window), 90) + below(audit.flowsheet("map", *window), 65) + others


def organ_dysfunction(audit: Auditor, zero: datetime, low: Events) -> dict[str, Events]:
    window = zero, zero + 6 * HOUR
    return {
        "hypotension": low,
        "lactate": above(audit.labs("lactate", *window), 2),
        "creatinine": above(audit.labs("creatinine", *window), 2),
        "bilirubin": above(audit.labs("bilirubin", *window), 2),
        "platelets": below(audit.labs("platelets", *window), 100),
        "inr": above(audit.labs("inr", *window), 1.5),
    }


def infected_and_inflamed(audit: Auditor, in_ed: Events, zero: datetime) -> bool:
    in_ed, white_count = in_ed.between(zero, zero + 6 * HOUR), audit.labs("wbc", zero, zero + 6 * HOUR)
    signs = [
        any(not 96.8 <= (row["temperature"] or 98) <= 100.9 for row in in_ed),
        any((row["heartrate"] or 0) > 90 for row in in_ed),
        any((row["resprate"] or 0) > 20 for row in in_ed),
        bool(above(white_count, 12) or below(white_count, 4)),
    ]
    return sum(signs) >= 2 and bool(audit.sentences().asserting(INFECTION))


def antibiotics(audit: Auditor, start: datetime, end: datetime) -> Events:
    return audit.doses(["CefePIME"], start, end, also=BROAD, itemids=BROAD_ITEMS, routes=IV)


def vasopressors(audit: Auditor, start: datetime, end: datetime) -> Events:
    return audit.doses(["NORepinephrine", "EPINEPHrine"], start, end, also=PRESSORS, itemids=PRESSOR_ITEMS, routes=IV)


def boluses(audit: Auditor, start: datetime, end: datetime) -> Events:
    def is_bolus(dose: Event) -> bool:
        return (dose.value or 0) >= 250 and ("emar_id" in dose.row or dose.end - dose.time <= 2 * HOUR)

    also = ["Sodium Chloride 0.9%", "0.9% Sodium Chloride"]
    fluids = audit.doses(["Lactated Ringers"], start, end, also=also, itemids=[225828, 225158], routes=IV)
    return fluids.where(is_bolus, amount=1000.0, dose_given="1000")


def more_fluids(given: Events) -> Events:
    """The search for a further bolus in the ICU. One made up in emar would have too small a dose in emar_detail."""
    searches = given.where(bool, amountuom="ml").searches
    return Events(searches=tuple(search for search in searches if search.table == "inputevents"))


def total(given: Events) -> float:
    """In mL. A bolus that both records hold counts once."""
    charted = given.where(lambda dose: "emar_id" in dose.row)
    rest = (given - charted).where(lambda dose: all(abs(dose.time - other.time) > 10 * MINUTE for other in charted))
    return sum(dose.value or 0 for dose in charted + rest)


class Bundle:
    """The steps of both bundles: which were required, and which of those the record does not show."""

    def __init__(self, audit: Auditor, zero: datetime, low: Events) -> None:
        self.audit, self.zero, self.low = audit, zero, low
        self.three, self.six = three, six = zero + 3 * HOUR, zero + 6 * HOUR
        drawn, cultured = audit.labs("lactate", zero, six), audit.cultures("blood culture", zero, three)
        self.void = {
            "lactate": drawn.between(zero, three).where(lambda result: result.value is None),
            "blood_culture": cultured.matching("CANCELLED"),
        }
        lactates = drawn.where(lambda result: result.value is not None)
        first = lactates.between(zero, three).first()
        since = (first.time or three) + MINUTE
        self.void["repeat_lactate"] = (drawn - lactates).between(since, six)
        self.done = {
            "lactate": first,
            "blood_culture": (cultured - self.void["blood_culture"]).first(),
            "antibiotic": antibiotics(audit, zero, three).first(),
            "repeat_lactate": lactates.between(since, six).first(),
            "vasopressor": vasopressors(audit, zero, six).first(),
        }
        self.fluids = boluses(audit, zero, three)
        self.weight = audit.flowsheet([226512]).first()
        self.late_lows = low.between(three + MINUTE, six)

        self.required = ["lactate", "blood_culture", "antibiotic"]
        self.required += ["fluids"] if low.between(zero, three) or (first.value or 0) >= 4 else []
        self.required += ["repeat_lactate"] if (first.value or 0) > 2 else []
        self.required += ["vasopressor"] if len({reading.time for reading in self.late_lows}) >= 2 else []
        self.unmet = [step for step in self.required if not self.met(step)]

    def met(self, step: str) -> bool:
        if step == "fluids":
            return total(self.fluids) >= 30 * (self.weight.value or self.audit.decline("has no ICU admission weight"))
        done, antibiotic = self.done[step].time, self.done["antibiotic"].time
        return done is not None and (step != "blood_culture" or antibiotic is None or done <= antibiotic)

    def verdict(self) -> str:
        emar = self.audit.emar()
        unrecorded = [
            step for step in self.unmet if (not emar if step in DOSES else self.void[step] and not self.done[step])
        ]
        missed = [step for step in self.unmet if step not in unrecorded]
        unexcused = self.unexcused(missed) if missed else []
        if unexcused:
            verdict, settling, checked = "no", unexcused, []
            self.audit.cite("No: a required step was missed")
        elif unrecorded:
            # The other steps must be shown not to have been missed, and with no emar a dose cannot have been.
            others = [step for step in self.required if step not in unrecorded and (emar or step not in DOSES)]
            verdict, settling, checked = "lack_of_data", unrecorded, others
            self.audit.cite("Lack of Data: a required step is unrecorded")
            if any(step not in DOSES for step in unrecorded):
                self.audit.cite("A test is also unrecorded")
        else:
            verdict, settling, checked = "yes", [], self.required
        self.audit.cite(*(STEP_LINES[step] for step in (*settling, *checked)))
        doses = [step for step in settling if step in DOSES and not emar]
        if not emar or any(step in DOSES for step in self.unmet):
            self.audit.report("emar_present", bool(emar), emar, decisive=bool(doses), route=doses)
        self.report(settling, checked)
        return verdict

    def unexcused(self, missed: list[str]) -> list[str]:
        words = "|".join(STEP_WORDS[step] for step in missed)
        about = self.audit.sentences().matching(words, examples=REASON_EXAMPLES)
        reasons = about.asserting(REASON)
        decoys = {"negated_mention": about.matching(REASON) - reasons}
        self.audit.report("reason_charted", bool(reasons), reasons.with_reason(), decoys=decoys)
        return [step for step in missed if not reasons.matching(STEP_WORDS[step])]

    def report(self, settling: list[str], checked: list[str]) -> None:
        """Report the steps. Any one of `settling` gives the verdict, and it needs all of `checked`."""

        def needed(*steps: str, always: bool = False) -> dict[str, Any]:
            if always or any(step in checked for step in steps):
                return {"decisive": True}
            routes = [step for step in steps if step in settling]
            return {"decisive": bool(routes), "route": routes}

        audit, zero, three, six = self.audit, self.zero, self.three, self.six
        next_day = zero + 24 * HOUR
        lactates = audit.labs("lactate", zero, next_day)
        late = {
            "lactate": lactates.between(three + MINUTE, None),
            "blood_culture": audit.cultures("blood culture", three + MINUTE, next_day),
            "antibiotic": antibiotics(audit, three + MINUTE, next_day),
            "repeat_lactate": lactates.between(six + MINUTE, None),
            "vasopressor": vasopressors(audit, six + MINUTE, next_day),
        }
        void = self.void | {"antibiotic": audit.doses(["Vancomycin", "Azithromycin"], zero, three)}
        # Whichever of the culture and the antibiotic came second, an earlier one would reverse their order.
        cultured, dosed = self.done["blood_culture"], self.done["antibiotic"]
        earlier = {}
        if cultured.time and dosed.time and "blood_culture" in (*settling, *checked):
            if cultured.time <= dosed.time:
                earlier["antibiotic"] = dosed.between(zero, cultured.time - MINUTE)
            else:
                earlier["blood_culture"] = cultured.between(zero, dosed.time)
        for step, done in self.done.items():
            decoys = {"outside_window": late[step], "does_not_count": void.get(step, Events())}
            # A culture is judged by whether it came before the antibiotic.
            steps = [step, "blood_culture"] if step == "antibiotic" and self.done["blood_culture"] else [step]
            rules_out = earlier.get(step, Events())
            audit.report("step_times", done.time, done, key=step, decoys=decoys, rules_out=rules_out, **needed(*steps))

        first, by_lactate = self.done["lactate"], [] if self.low.between(zero, three) else ["fluids"]
        decoys = {"outside_window": late["lactate"], "does_not_count": void["lactate"]}
        turns_on_it = needed("repeat_lactate", *by_lactate, always="lactate" in checked)
        # Where fluids fell short and were not required, one low reading would have required them.
        excused = "lactate" in checked and "fluids" not in self.required and not self.met("fluids")
        lows = self.low.between(zero, three) if excused else ()
        audit.report("first_lactate", first.value, first, decoys=decoys, rules_out=lows, **turns_on_it)
        if "fluids" in self.required:
            audit.report(
                "fluid_volume",
                total(self.fluids) or None,
                self.fluids,
                context=self.weight + self.low.between(zero, three),
                decoys={"outside_window": boluses(audit, three + MINUTE, next_day) - self.fluids},
                rules_out=more_fluids(self.fluids) if "fluids" in self.unmet else (),
                **needed("fluids"),
            )
        # Once a vasopressor was started in time, it does not matter whether one was required.
        turns_on_it = needed() if self.done["vasopressor"] else needed("vasopressor", always=not settling)
        audit.report(
            "persistent_hypotension",
            "vasopressor" in self.required,
            self.late_lows,
            context=self.low,
            decoys={"outside_window": self.low - self.late_lows},
            **turns_on_it,
        )
