"""Defines `Patient`, with which a scenario's `chart.py` describes a synthetic patient and adds admissions."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any, Literal, TypeVar

from .._errors import SetupError, unknown
from ..ehr.schema import TABLES
from .clinical_catalog import ClinicalCatalog, look_up
from .ids import IdGenerator
from .keyed_random import KeyedRandom
from .patient_draft import ClinicVisit, PatientDraft, StayDraft
from .stay import Stay

T = TypeVar("T")
Route = Literal["ed", "elective", "direct", "transfer"]

_KINDS = {"ed": "EW EMER.", "elective": "ELECTIVE", "direct": "DIRECT EMER.", "transfer": "URGENT"}
_DESTINATIONS = ("HOME", "HOME", "HOME", "HOME HEALTH CARE", "HOME HEALTH CARE", "SKILLED NURSING FACILITY", "REHAB")


class Patient:
    """A synthetic patient, generated from a seed. Twins have the same seed, so they get the same random values."""

    def __init__(
        self,
        catalog: ClinicalCatalog,
        rng: KeyedRandom,
        ids: IdGenerator,
        settings: Any = None,
        *,
        large: bool = False,
        hazards: Sequence[str] = (),
    ) -> None:
        self.settings = settings
        """The hospital's value of each of the scenario's settings, as in `patient.settings.window_hours`."""
        self.hazards = hazards
        """The hazards that the pair of cases declares."""
        sex = rng.choice("sex", "MF")
        self._stream = rng.sequential("scenario")
        self._draft = PatientDraft(
            catalog=catalog,
            rng=rng,
            ids=ids,
            # Real subject_ids are under 20,000,000, so this one cannot be mistaken for a real one.
            subject_id=ids.new(rng, "subject", 50_000_000, 99_000_000),
            today=datetime(2120, 1, 1) + timedelta(days=rng.randint("today", 0, 70 * 365)),
            sex=sex,
            age=rng.randint("age", 48, 86),
            weight=round(rng.uniform("weight", 58, 96) + (8 if sex == "M" else -3), 1),
            icd_version=rng.choice("icd", (9, 10, 10)),
            is_large=large,
        )

    @property
    def today(self) -> datetime:
        """Return midnight of the day on which `admit` starts an admission by default."""
        return self._draft.today

    @property
    def age(self) -> int:
        """Return the patient's age in the year of `today`."""
        return self._draft.age

    @property
    def sex(self) -> str:
        return self._draft.sex

    @property
    def weight(self) -> float:
        """Return the patient's weight in kg."""
        return self._draft.weight

    def choose(self, *options: T) -> T:
        """Return one of the options at random.

        Call `choose` and `between` before branching on the variant, so that both twins get the same values.
        """
        return options[int(self._stream.random() * len(options))]

    def between(self, low: float, high: float, digits: int = 0) -> float:
        """Return a random number from `low` to `high`, rounded to `digits` decimal places."""
        return round(low + (high - low) * self._stream.random(), digits)

    def wording(self, text: str | Sequence[str]) -> str:
        """Return one filled-in wording of a text, to write in several notes as if it were copied forward."""
        return self._draft.rng.fill_template(text, self._draft.words)

    def describe(
        self,
        *,
        age: float | None = None,
        sex: str | None = None,
        weight: float | None = None,
        today: date | None = None,
        marital_status: str | None = None,
    ) -> None:
        """Set the age, sex, weight, `today` or marital status, which are otherwise random. Call this before `admit`."""
        draft = self._draft
        draft.today = datetime.combine(today, datetime.min.time()) if today else draft.today
        draft.marital_status = marital_status or draft.marital_status
        draft.age, draft.sex, draft.weight = int(age or draft.age), sex or draft.sex, weight or draft.weight

    def has(self, *conditions: str) -> None:
        """Add chronic conditions, each with its codes, home drugs, usual lab levels and lines in the notes."""
        for key in conditions:
            look_up("condition", self._draft.catalog.conditions, key)
        self._draft.wanted += conditions

    def lacks(self, *conditions: str) -> None:
        """Stop the background from adding these chronic conditions, side problems or reasons for admission."""
        catalog = self._draft.catalog
        for key in conditions:
            look_up("condition", {**catalog.conditions, **catalog.side_problems, **catalog.problems}, key)
        self._draft.unwanted.update(conditions)

    def takes(self, drug: str, dose: float | None = None) -> None:
        """Add a home drug, besides those that come with the patient's conditions."""
        look_up("drug", self._draft.catalog.drugs, drug)
        self._draft.takes[drug] = dose

    def avoids(self, *drugs: str) -> None:
        """Exclude these drugs (or globs) from the home drugs that come with the patient's conditions."""
        self._draft.avoids += drugs

    def usual(self, **levels: float) -> None:
        """Set the levels that the patient's labs or vital signs have when the patient is well."""
        self._draft.usual |= levels

    def admit(
        self,
        problem: str,
        *,
        start: datetime | None = None,
        end: datetime | None = None,
        days: float | None = None,
        route: Route | None = None,
        kind: str | None = None,
        destination: str | None = None,
        ed_hours: float | None = None,
    ) -> Stay:
        """Add an admission for one of the catalog's problems, and return it.

        `kind` is the admission_type and `destination` the discharge_location; "DIED" is a death at `end`. The ED visit
        begins `ed_hours` before `start`.
        """
        draft = self._draft
        rng = draft.rng.child("stay", sum(not stay.background for stay in draft.stays))
        return self._admit(rng, problem, start, end, days, route, kind, destination, ed_hours)

    def _admit(
        self,
        rng: KeyedRandom,
        key: str,
        start: datetime | None,
        end: datetime | None = None,
        days: float | None = None,
        route: Route | None = None,
        kind: str | None = None,
        destination: str | None = None,
        ed_hours: float | None = None,
    ) -> Stay:
        draft = self._draft
        problem = look_up("problem", draft.catalog.problems, key)
        self.has(*problem.requires)
        route = route or ("elective" if problem.elective else "ed")
        if start is None:
            hours = (6, 10) if route == "elective" else (0, 24)
            start = draft.today + timedelta(minutes=rng.randint("start", hours[0] * 60, hours[1] * 60 - 1))
        if end is None:
            last_day = start.replace(hour=0, minute=0) + timedelta(days=round(days or rng.randint("days", 4, 7)))
            end = last_day + timedelta(minutes=rng.randint("end", 11 * 60, 18 * 60))
        if end <= start:
            raise SetupError(f"An admission from {start} cannot end at {end}.")
        wait = timedelta(minutes=round(ed_hours * 60) if ed_hours else rng.randint("ed", 150, 400))
        same_day_surgery = route == "elective" and problem.procedure
        side = rng.choice("side", [str(problem.side)] if problem.side else ["left", "right"])
        stay = StayDraft(
            rng=rng,
            problem_key=key,
            problem=problem,
            hadm_id=draft.ids.new(rng, "admission", 20_000_000, 30_000_000),
            ed_stay_id=draft.ids.new(rng, "ed", 30_000_000, 40_000_000) if route == "ed" else None,
            id_block=draft.ids.new_block(rng),
            arrival=start - wait if route == "ed" else start,
            start=start,
            end=end,
            route=route,
            kind=kind or ("SURGICAL SAME DAY ADMISSION" if same_day_surgery else _KINDS[route]),
            destination=destination or rng.choice("destination", _DESTINATIONS),
            words=draft.words | {"side": side, "Side": side.title()},
        )
        draft.stays.append(stay)
        return Stay(draft, stay)

    def history(
        self, *, admissions: int | None = None, visits: int | None = None, clear_days: float = 60
    ) -> list[Stay]:
        """Add earlier admissions and clinic visits, ending `clear_days` before the first admission so far.

        There are 3 or 4 admissions by default, and about 20 in a large chart. The earliest third have no eMAR, as in
        MIMIC. Return the admissions, latest first. If a scenario never calls this, `render` calls it with the defaults.
        """
        draft = self._draft
        rng = draft.rng.child("history")
        draft.has_history = True
        latest = min((stay.arrival for stay in draft.stays), default=draft.today) - timedelta(days=clear_days)
        day = latest = latest.replace(hour=0, minute=0)
        problems = [
            key
            for key, problem in draft.catalog.problems.items()
            if problem.background and draft.unwanted.isdisjoint([key, *problem.requires])
        ]
        stays = []
        count = (
            rng.randint("admissions", *((19, 21) if draft.is_large else (3, 4))) if admissions is None else admissions
        )
        gaps, days = ((30, 150), (2, 4)) if count > 8 else ((50, 420), (3, 6))
        for number in range(count):
            stay_rng = rng.child(number)
            day -= timedelta(days=stay_rng.randint("gap", *gaps))
            start = day + timedelta(minutes=stay_rng.randint("start", 0, 1439))
            stay = self._admit(
                stay_rng, stay_rng.choice("problem", problems), start, days=stay_rng.randint("days", *days)
            )
            stay._draft.background = True
            if stay_rng.chance("icu", min(0.25, 1.5 / count)):
                stay.icu(stay.start, min(stay.end, stay.at(hours=stay_rng.randint("icu hours", 22, 46))))
            if number + stay_rng.fraction("emar") > count * 2 / 3:
                stay.omit("emar")
            stays.append(stay)
        for number in range(rng.randint("visits", 4, 7) if visits is None else visits):
            back = timedelta(days=rng.randint(f"visit {number}", 1, max(400, (latest - day).days + 200)))
            time = latest - back + timedelta(minutes=rng.randint(f"visit time {number}", 8 * 60, 16 * 60))
            if not any(s.arrival - timedelta(days=2) <= time <= s.end + timedelta(days=2) for s in draft.stays):
                self.clinic(time)
        return stays

    def clinic(self, time: datetime, *, routine_labs: bool = True, **labs: float) -> None:
        """Add a clinic visit: blood pressure and weight in omr, and labs with no hadm_id. Keywords set lab results."""
        for key in labs:
            look_up("lab", self._draft.catalog.labs, key)
        self._draft.visits.append(ClinicVisit(time, labs, routine_labs))

    def add(self, table: str, /, **columns: Any) -> None:
        """Add a raw row, for data that no other method writes. subject_id is filled in."""
        if table not in TABLES:
            raise SetupError(unknown("table", table, TABLES))
        for column in columns:
            if column not in TABLES[table].columns:
                raise SetupError(unknown(f"column of {table}:", column, TABLES[table].columns))
        self._draft.rows.append((table, columns))

    def new_id(self) -> int:
        """Return an unused id, for a raw row."""
        draft = self._draft
        return draft.ids.new(draft.rng, f"raw {len(draft.rows)}", 30_000_000, 40_000_000) + draft.ids.offset
