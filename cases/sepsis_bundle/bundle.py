"""The steps of both bundles: which were required, and which of those the record does not show."""

from datetime import datetime
from typing import Any

from pytest_clinicare import Auditor, Events

from .records import BROAD, HOUR, MINUTE, antibiotics, boluses, every_note, more_fluids, total, vasopressors

ADMISSION_WEIGHT = 226512
DOSES = ("antibiotic", "fluids", "vasopressor")
STEP_LINES = {
    "lactate": "Lactate is measured in the early",
    "blood_culture": "Blood is cultured in the early",
    "antibiotic": "A broad-spectrum antibiotic is given",
    "fluids": "Fluid is required if",
    "repeat_lactate": "it is measured again before",
    "vasopressor": "If hypotension persists, a vasopressor",
}
NO_SPLEEN = ["He is asplenic after a splenectomy.", "Her spleen was removed."]
EJECTION = ["An echocardiogram showed an ejection fraction of 30%.", "LVEF (EF) was 30% by TTE."]
AMBULANCE = ["EMS gave a liter of saline en route.", "Paramedics ran 500 mL of IV fluids in the ambulance."]
REASON = ["Further boluses were withheld for overload.", "The patient refused the treatment."]


class Bundle:
    def __init__(self, audit: Auditor, zero: datetime, low: Events) -> None:
        self.audit, self.zero, self.low, settings = audit, zero, low, audit.settings
        self.early = early = zero + settings.early_hours * HOUR
        self.full = full = zero + settings.full_hours * HOUR
        lactates = audit.labs("lactate", zero, full).where(lambda result: result.value is not None)
        first = lactates.between(zero, early).first()
        self.done = {
            "lactate": first,
            "blood_culture": audit.cultures("blood culture", zero, early).matching("", unless="CANCELLED").first(),
            "antibiotic": antibiotics(audit, zero, early).first(),
            "repeat_lactate": lactates.between((first.time or early) + MINUTE, full).first(),
            "vasopressor": vasopressors(audit, zero, full).first(),
        }
        self.lactate, self.fluids = first.value or 0, boluses(audit, zero, early)
        self.weights = audit.flowsheet([ADMISSION_WEIGHT])
        self.late_lows = low.between(early + MINUTE, full)
        self.from_notes: list[tuple[str, str, object, Events, dict[str, Any]]] = []
        """The findings on which a step turned, each after the name of that step."""

        self.required = ["lactate", "blood_culture", "antibiotic"]
        self.required += ["fluids"] if low.between(zero, early) or self.lactate >= settings.fluid_lactate else []
        self.required += ["repeat_lactate"] if self.lactate > settings.high_lactate else []
        self.required += ["vasopressor"] if len({reading.time for reading in self.late_lows}) >= 2 else []
        self.unmet = [step for step in self.required if not self.met(step)]

    def met(self, step: str) -> bool:
        if step == "fluids":
            return self.had_enough_fluid()
        done, antibiotic = self.done[step].time, self.done["antibiotic"].time
        if done is None:
            return False
        if step == "blood_culture":
            return antibiotic is None or done <= antibiotic
        is_slow = step == "antibiotic" and done > self.zero + self.audit.settings.asplenic_minutes * MINUTE
        return not (is_slow and self.audit.amended and self.has_no_spleen())

    def has_no_spleen(self) -> bool:
        notes = every_note(self.audit)
        lost = self.audit.noted("spleen", "lost", of=notes, examples=NO_SPLEEN)
        decoys = {"negated_mention": self.audit.noted("spleen", "kept", of=notes)}
        self.from_notes.append(("antibiotic", "no_spleen", bool(lost), lost, {"decoys": decoys}))
        return bool(lost)

    def volume(self, dose: float) -> float:
        return dose * (self.weights.last().value or self.audit.decline("has no ICU admission weight"))

    def had_enough_fluid(self) -> bool:
        audit, settings, given = self.audit, self.audit.settings, total(self.fluids)
        usual = self.volume(settings.fluid_dose)
        if given >= usual:
            return True
        said = audit.noted("ambulance_fluid", examples=AMBULANCE)
        latest = said.last()
        if (with_crew := given + (latest.value or 0)) >= usual:
            is_enough = True
        else:
            is_enough = audit.amended and with_crew >= self.volume(settings.reduced_dose) and self.has_weak_heart()
        # Where a weak heart explains the volume, nothing turns on a crew that gave none.
        if latest or not is_enough:
            agreeing = said.where(lambda each: each.value == latest.value)
            more = {"decoys": {"superseded_note": said - agreeing}, "rules_out": said if said else ()}
            self.from_notes.append(("fluids", "ambulance_fluid", latest.value, agreeing, more))
        return is_enough

    def has_weak_heart(self) -> bool:
        """Return whether PN-2611 lowers the volume."""
        audit = self.audit
        if self.lactate >= audit.settings.overriding_lactate:
            return False
        notes = every_note(audit)
        measured = audit.noted("ejection_fraction", of=notes, examples=EJECTION)
        latest = measured.last()
        older = (measured - latest) + audit.noted("listed_ejection_fraction", of=notes)
        is_low = latest.value is not None and latest.value <= audit.settings.low_ejection
        more = {"context": older} if is_low else {"decoys": {"superseded_note": older}}
        self.from_notes.append(("fluids", "ejection_fraction", latest.value, latest, more))
        return is_low

    def verdict(self) -> str:
        audit = self.audit
        emar, cultures = audit.emar(), audit.cultures()
        blind = [*(() if emar else DOSES), *(() if cultures else ["blood_culture"])]
        unrecorded = [step for step in self.unmet if step in blind]
        missed = [step for step in self.unmet if step not in blind]
        if unexcused := missed and self.unexcused(missed):
            verdict, settling, checked = "no", unexcused, []
        elif unrecorded:
            # The other steps must be shown not to have been missed, and one whose record is lacking cannot have been.
            verdict, settling, checked = "lack_of_data", unrecorded, [s for s in self.required if s not in blind]
        else:
            verdict, settling, checked = "yes", [], self.required
        audit.cite("Where an admission has no microbiology" if verdict == "lack_of_data" else "The bundles fail if")
        audit.cite(*(STEP_LINES[step] for step in (*settling, *checked)))
        if not emar or any(step in DOSES for step in self.unmet):
            doses = [step for step in settling if step in DOSES and not emar]
            audit.report("emar_present", bool(emar), emar, decisive=bool(doses), route=doses)
        if not audit.cultures("blood culture"):
            is_needed = "blood_culture" in settling and not cultures
            audit.report("microbiology_present", bool(cultures), cultures, decisive=is_needed, route="blood_culture")
        self.report(settling, checked, excused=[] if unexcused else missed)
        return verdict

    def unexcused(self, missed: list[str]) -> list[str]:
        reasons = self.audit.noted("reason", examples=REASON)
        accepted = reasons.where(lambda reason: reason.name in missed)
        decoys = {"negated_mention": reasons - accepted}
        self.audit.report("reason_charted", bool(accepted), accepted, decoys=decoys)
        return [step for step in missed if all(reason.name != step for reason in accepted)]

    def report(self, settling: list[str], checked: list[str], excused: list[str]) -> None:
        """Report the steps. Any one of `settling` gives the verdict, and it needs all of `checked`."""

        def needed(*steps: str, always: bool = False) -> dict[str, Any]:
            if always or any(step in checked and step not in excused for step in steps):
                return {"decisive": True}
            routes = [step for step in steps if step in settling]
            return {"decisive": bool(routes), "route": routes}

        audit, zero, early, full = self.audit, self.zero, self.early, self.full
        next_day = zero + 24 * HOUR
        lactates, void = audit.labs("lactate", zero, next_day), audit.labs("lactate", zero, next_day, void=True)
        late = {
            "lactate": lactates.between(early + MINUTE, None),
            "blood_culture": audit.cultures("blood culture", early + MINUTE, next_day),
            "antibiotic": antibiotics(audit, early + MINUTE, next_day),
            "repeat_lactate": lactates.between(full + MINUTE, None),
            "vasopressor": vasopressors(audit, full + MINUTE, next_day),
        }
        drugs = audit.doses(["Vancomycin", "Azithromycin"], zero, early, also=BROAD) - antibiotics(audit, zero, early)
        uncounted = {"lactate": void, "repeat_lactate": void, "antibiotic": drugs}
        # Whichever of the culture and the antibiotic came second, an earlier one would reverse their order.
        cultured, dosed = self.done["blood_culture"], self.done["antibiotic"]
        earlier = {}
        if cultured.time and dosed.time and "blood_culture" in (*settling, *checked):
            if cultured.time <= dosed.time:
                earlier["antibiotic"] = dosed.between(zero, cultured.time - MINUTE)
            else:
                earlier["blood_culture"] = cultured.between(zero, dosed.time)
        for step, done in self.done.items():
            decoys = {"outside_window": late[step], "does_not_count": uncounted.get(step, Events())}
            # A culture is judged by whether it came before the antibiotic.
            steps = [step, "blood_culture"] if step == "antibiotic" and cultured else [step]
            rules_out = earlier.get(step, Events())
            audit.report("step_times", done.time, done, key=step, decoys=decoys, rules_out=rules_out, **needed(*steps))
        for step, name, value, evidence, more in self.from_notes:
            audit.report(name, value, evidence, **more, **needed(step))

        first, by_lactate = self.done["lactate"], [] if self.low.between(zero, early) else ["fluids"]
        decoys = {"outside_window": late["lactate"], "does_not_count": void}
        turns_on_it = needed("repeat_lactate", *by_lactate, always="lactate" in checked)
        # Where fluids fell short and were not required, one low reading would have required them.
        is_spared = "lactate" in checked and "fluids" not in self.required
        is_short = is_spared and total(self.fluids) < self.volume(audit.settings.fluid_dose)
        lows = self.low.between(zero, early) if is_short else ()
        audit.report("first_lactate", first.value, first, decoys=decoys, rules_out=lows, **turns_on_it)
        if "fluids" in self.required:
            audit.report(
                "fluid_volume",
                total(self.fluids) or None,
                self.fluids,
                context=self.weights + self.low.between(zero, early),
                decoys={"outside_window": boluses(audit, early + MINUTE, next_day) - self.fluids},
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
