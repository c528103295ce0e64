"""Defines `Stay`, with which a scenario's `chart.py` adds labs, drugs, notes and other events to one admission."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal

from .._errors import SetupError, unknown
from ..ehr.schema import TABLES
from . import patient_draft as d
from .clinical_catalog import Item, look_up
from .schedule import as_datetime, dose_times, draw_times, seconds

Wording = str | Sequence[str]

SECTIONS = (
    *("complaint", "procedures", "hpi", "pmh", "social", "family", "exam", "discharge_exam", "results", "course"),
    *("transitional", "home_medications", "discharge_medications", "diagnosis", "condition", "instructions"),
    "allergies",
)
VITALS = ("hr", "sbp", "dbp", "rr", "spo2", "temp")


class Stay:
    """One admission. Routine labs, home drugs, vitals, orders, codes and notes are generated as its background.

    Names of labs, drugs, items, exams and codes are keys of the catalog. Text is one wording or a list to pick from,
    and may use `[this|that]` and `{he}`, `{He}`, `{his}`, `{His}`, `{him}`, `{Mr}`, `{man}` and `{side}`. It marks
    what it states as `<<fact: words>>` or `<<fact=value: words>>`, for the rule to read.
    """

    def __init__(self, patient: d.PatientDraft, draft: d.StayDraft) -> None:
        self._patient = patient
        self._catalog = patient.catalog
        self._draft = draft
        self.hadm_id = draft.hadm_id + patient.ids.offset
        self.ed_stay_id = draft.ed_stay_id and draft.ed_stay_id + patient.ids.offset
        self.problem = draft.problem_key
        self.arrival = draft.arrival
        """The time of arrival at the ED, or `start` if there was no ED visit."""
        self.start = draft.start
        self.end = draft.end

    def at(self, *, days: float = 0, hours: float = 0, minutes: float = 0) -> datetime:
        """Return the time that long after the admission's start, rounded to the minute."""
        return self.start + timedelta(minutes=round(days * 1440 + hours * 60 + minutes))

    def icu(self, start: datetime, end: datetime, unit: str | None = None) -> int:
        """Add an ICU stay with routine charting, and return its stay_id."""
        if not self.start <= start < end <= self.end:
            raise SetupError(f"An ICU stay from {start} to {end} is not within {self.start} to {self.end}.")
        stay_id = self._patient.ids.new(self._draft.rng, f"icu {len(self._draft.icu)}", 30_000_000, 40_000_000)
        self._draft.icu.append(d.IcuStay(stay_id, start, end, unit or self._draft.problem.icu_unit))
        self._draft.icu.sort(key=lambda stay: stay.start)
        return stay_id + self._patient.ids.offset

    def transfer(self, unit: str, start: datetime | None = None, end: datetime | None = None) -> None:
        """Put the patient in a care unit, such as PACU, in place of the usual ward. An ICU stay overrides it."""
        self._draft.units.append((max(self.start, start or self.start), min(self.end, end or self.end), unit))

    def service(self, name: str, time: datetime | None = None) -> None:
        """Hand the patient to a service, such as CSURG, at a time or from the start."""
        self._draft.services.append((time or self.start, name))

    def complicate(self, side_problem: str, onset: datetime | None = None) -> None:
        """Add one of the catalog's side problems, with its code, drugs, lab changes and paragraph."""
        look_up("side problem", self._catalog.side_problems, side_problem)
        self._draft.side_problems[side_problem] = onset or self._draft.side_problems.get(side_problem)

    def skip(self, *keys: str, start: datetime = datetime.min, end: datetime = datetime.max) -> None:
        """Stop the background from adding these labs, drugs, items, exams, specimens or side problems.

        Keys may be globs. What the scenario adds is kept. "code_status" also skips the routine code status order,
        "procedure" skips the problem's operation, and "hemolysis" the comments on a potassium.
        """
        self._draft.skips += [(key, start, end) for key in keys]

    def omit(self, *tables: str) -> None:
        """Omit all of this admission's rows from these tables, the scenario's own included. MIMIC has such gaps."""
        for table in tables:
            if table not in TABLES:
                raise SetupError(unknown("table", table, TABLES))
        self._draft.omitted.update(tables)

    def trend(self, key: str, *points: tuple[datetime, float]) -> None:
        """Make a lab or vital sign follow straight lines through these points. This adds no measurement."""
        if key not in VITALS:
            key = look_up("lab", self._catalog.labs, key).same_as or key
        self._draft.points[key] += points

    def keep(
        self,
        key: str,
        low: float = -math.inf,
        high: float = math.inf,
        *,
        start: datetime = datetime.min,
        end: datetime = datetime.max,
    ) -> None:
        """Keep the background's values of a lab or vital sign within bounds.

        A trend is almost free of noise, and so stands out. With bounds, it has the usual noise.
        """
        if key not in VITALS:
            key = look_up("lab", self._catalog.labs, key).same_as or key
        self._draft.bounds.append((key, start, end, low, high))

    def routine_draws(self, start: datetime = datetime.min, end: datetime = datetime.max) -> list[datetime]:
        """Return when the background draws blood. A result that is planted at such a time looks like any other."""
        times = draw_times(self._draft.rng, self.arrival, self.end, self._draft.icu_at)
        return [time for time in times if start <= time <= end]

    def lab(
        self,
        key: str,
        time: datetime,
        value: float | str | None,
        *,
        comment: str | None = None,
        reported: datetime | None = None,
        spurious: bool = False,
        alone: bool = False,
        attached: bool = True,
        doubt: Literal["mislabeled", "diluted", "cleared"] | None = None,
    ) -> None:
        """Add a lab result, with the other tests of an ordinary draw unless `alone` is true.

        The lab's trend passes through the value unless `spurious` is true. The result has no hadm_id if `attached` is
        false, and usually has none if it was drawn in the ED. `doubt` gives its whole tube a comment that makes
        it void, or for "cleared" one that only seems to.
        """
        look_up("lab", self._catalog.labs, key)
        wordings = look_up("doubt", self._catalog.phrases.specimen_comments, doubt) if doubt else None
        remark = self._draft.rng.child(time).fill_template(wordings, {}) if wordings else None
        self._draft.results.append(d.LabResult(key, time, value, comment, reported, alone, attached, remark))
        if isinstance(value, int | float) and not spurious:
            self.trend(key, (time, value))

    def vitals(self, time: datetime, *, spurious: bool = False, **values: float | None) -> None:
        """Chart hr, sbp, dbp, rr, spo2 or temp (°F) in the ICU or ED. Values at `arrival` are the triage vitals."""
        for key, value in values.items():
            if key not in VITALS:
                raise SetupError(unknown("vital sign", key, VITALS))
            if value is not None and not spurious:
                self.trend(key, (time, value))
        self._draft.vitals.setdefault(time, {}).update(values)

    def give(
        self,
        drug: str,
        time: datetime,
        dose: float | None = None,
        *,
        ordered: datetime | None = None,
        status: str = "Administered",
        tables: Sequence[str] = ("emar", "inputevents"),
        route: str | None = None,
        amount: float | None = None,
        dispensed: bool = True,
    ) -> None:
        """Add one dose and its order. `status` is emar's event_txt, and `amount` how much of the dose went in.

        Only a dose in the ICU reaches inputevents. One that is given in the ED is in ed_pyxis too, if `dispensed`.
        """
        ordered = ordered or time - timedelta(minutes=self._draft.rng.randint(f"order {drug}", 6, 22))
        given = d.Dose(seconds(time), status, (*tables, *["ed_pyxis"] * dispensed), amount)
        self._add_medication(drug, dose, "ONCE", ordered, time + timedelta(hours=1), [given], route)

    def dispense(self, drug: str, time: datetime) -> None:
        """Add a row to ed_pyxis, with no order and no dose."""
        name = look_up("drug", self._catalog.drugs, drug).name
        self._draft.dispensed.append((seconds(time), name))

    def prescribe(
        self,
        drug: str,
        start: datetime,
        end: datetime | None = None,
        dose: float | None = None,
        *,
        frequency: str | None = None,
        ordered: datetime | None = None,
        given: bool = True,
        route: str | None = None,
        statuses: Mapping[int, str] | None = None,
        amounts: Mapping[int, float] | None = None,
    ) -> list[datetime]:
        """Add an order that runs until `end` (default: discharge), with doses from `start` unless `given` is false.

        `statuses` and `amounts` change single doses, which are counted from 0. Return the times of the doses.
        """
        frequency = frequency or look_up("drug", self._catalog.drugs, drug).frequency
        end = end or (min(self.end, start + timedelta(hours=12)) if frequency == "ONCE" else self.end)
        times = dose_times(self._draft.rng, drug, frequency, seconds(start), seconds(end), at_once=True) * given
        statuses, amounts = statuses or {}, amounts or {}
        if {*statuses, *amounts} - {*range(len(times))}:
            raise SetupError(f"The doses of {drug} are numbered from 0 to {len(times) - 1}.")
        doses = [d.Dose(time, statuses.get(n, "Administered"), amount=amounts.get(n)) for n, time in enumerate(times)]
        ordered = ordered or start - timedelta(minutes=self._draft.rng.randint(f"order {drug}", 6, 22) if given else 0)
        self._add_medication(drug, dose, frequency, ordered, end, doses, route)
        return list(map(as_datetime, times))

    def _add_medication(
        self,
        drug: str,
        dose: float | None,
        frequency: str,
        ordered: datetime,
        stop: datetime,
        doses: list[d.Dose],
        route: str | None,
    ) -> None:
        usual = self._patient.rng.choice(f"dose {drug}", look_up("drug", self._catalog.drugs, drug).doses)
        order = d.MedicationOrder(drug, dose or usual, frequency, ordered, stop, tuple(doses), route)
        self._draft.medications.append(order)

    def infuse(
        self,
        item: str,
        start: datetime,
        amount: float,
        minutes: float = 60,
        *,
        rate: tuple[float, str] | None = None,
        slows_after: float | None = None,
        status: str = "FinishedRunning",
        category: str | None = None,
    ) -> None:
        """Add an ICU input (an item or a drug). After `slows_after` minutes, a change of rate starts a second row.

        `status` is the last row's statusdescription, and `category` the ordercategoryname if it is not the usual one.
        """
        drug = self._catalog.drugs.get(item)
        found = (drug and drug.item) or look_up("item", self._catalog.items, item)
        self._add_icu_event(d.IcuEvent(found, start, amount, None, minutes, rate, slows_after, status, category))

    def chart(
        self,
        item: str,
        time: datetime,
        value: float | str | None = None,
        *,
        number: float | None = None,
        minutes: float = 1,
    ) -> None:
        """Add a flowsheet entry, an output, or an ICU procedure that lasts `minutes`.

        `number` is the valuenum of a text value.
        """
        self._add_icu_event(d.IcuEvent(look_up("item", self._catalog.items, item), time, value, number, minutes))

    def _add_icu_event(self, event: d.IcuEvent) -> None:
        item: Item = event.item
        if self._draft.icu_at(event.time) is None:
            raise SetupError(f"{item.label} at {event.time} is outside every ICU stay. Call `icu` first.")
        self._draft.icu_events.append(event)

    def order(
        self,
        kind: str,
        subtype: str | None,
        time: datetime,
        details: Mapping[str, str] | None = None,
        *,
        canceled: datetime | None = None,
    ) -> None:
        """Add a row to poe, with its poe_detail fields, and a D/C row at `canceled`."""
        self._draft.orders.append(d.ProviderOrder(time, kind, subtype, dict(details or {}), canceled))

    def image(
        self,
        exam: str,
        time: datetime,
        *,
        ordered: datetime | None = None,
        reported: bool = True,
        indication: Wording | None = None,
        technique: Wording | None = None,
        findings: Mapping[str, Wording] | None = None,
        impression: Wording | None = None,
        supports: str | Sequence[str] = (),
        decoy: str | None = None,
        read: datetime | None = None,
        addendum: Wording | None = None,
        addendum_hours: float = 9,
    ) -> None:
        """Add an imaging order and, if `reported` is true, a report that is normal except for the parts given.

        `supports` and `decoy` apply to the impression, and mean the same as in `write`. `read` is when the report was
        signed. An `addendum` is a note of its own, `addendum_hours` after the study.
        """
        draft = self._draft
        found = look_up("exam", self._catalog.exams, exam)
        rng = draft.rng.child("study", exam, sum(study.exam is found for study in draft.studies))
        parts = {**found.findings, **(findings or {})}
        added = time + timedelta(minutes=round(addendum_hours * 60))
        draft.studies.append(
            d.ImagingStudy(
                exam=found,
                time=time,
                ordered=ordered or max(self.arrival, time - timedelta(minutes=rng.randint("order", 20, 75))),
                reported=reported,
                indication=rng.fill_template(indication or draft.problem.complaints, draft.words),
                technique=rng.fill_template(technique or found.technique, draft.words),
                findings={part: rng.fill_template(wording, draft.words) for part, wording in parts.items()},
                impression=d.Passage(
                    rng.fill_template(impression or found.impression, draft.words), _as_tuple(supports), decoy
                ),
                addendum=(added, d.Passage(rng.fill_template(addendum, draft.words))) if addendum else None,
                read=read,
            )
        )

    def culture(
        self,
        specimen: str,
        time: datetime,
        organism: str | None = None,
        panel: Mapping[str, str] | None = None,
        *,
        reported: datetime | None = None,
        comment: str | None = None,
    ) -> None:
        """Add a culture, which shows no growth if `organism` is None. `panel` maps antibiotics to S, I or R."""
        known = self._catalog.microbiology
        look_up("specimen", known.specimens, specimen)
        if organism:
            look_up("organism", known.organisms, organism)
        for antibiotic in panel or ():
            look_up("antibiotic", known.antibiotics, antibiotic)
        reported = reported or time + timedelta(minutes=self._draft.rng.randint(f"culture {specimen}", 2800, 4400))
        self._draft.cultures.append(d.CultureResult(specimen, time, reported, organism, dict(panel or {}), comment))

    def code(self, *keys: str) -> None:
        """Add billed diagnoses. Each key is one of the catalog's codes, conditions or problems."""
        self._draft.codes += [look_up("code", self._catalog.diagnoses, key) for key in keys]

    def procedure(self, key: str, time: datetime) -> None:
        """Add a billed procedure, which the discharge summary also lists."""
        self._draft.procedures.append((look_up("procedure", self._catalog.procedures, key), time))

    def write(
        self,
        section: str,
        text: Wording,
        *,
        title: Wording | None = None,
        supports: str | Sequence[str] = (),
        decoy: str | None = None,
        replace: bool = False,
        under: str | None = None,
        in_passing: bool = False,
    ) -> None:
        """Add text to a section of the discharge summary. With `replace`, the section's background text is removed.

        In "course", text with a `title` goes under a separate problem, and text without one goes under the main
        problem, or `under` a side problem, a chronic condition or "routine" care. Text follows the background's, or
        lies within it if `in_passing` or `under` is given. `supports` names the findings for which a quote of this text
        is evidence. `decoy` names the shortcut that an agent takes if it relies on this text.
        """
        if section not in SECTIONS:
            raise SetupError(unknown("section", section, SECTIONS))
        draft = self._draft
        if under and under != "routine" and under not in self._catalog.conditions:
            self.complicate(under)
        heading = draft.rng.fill_template(title, draft.words) if title else None
        draft.passages.append(
            d.Passage(
                draft.rng.fill_template(text, draft.words),
                _as_tuple(supports),
                decoy,
                section,
                heading,
                under,
                in_passing,
            )
        )
        if replace:
            draft.replaced.add(section)

    def addendum(self, text: Wording, *, days: float = 2) -> None:
        """Add an addendum to the discharge summary, as a note of its own, some days after discharge."""
        draft = self._draft
        time = self.end + timedelta(minutes=round(days * 1440))
        draft.addenda.append((time, d.Passage(draft.rng.fill_template(text, draft.words))))


def _as_tuple(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
