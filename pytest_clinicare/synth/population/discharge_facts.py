"""Chooses the facts that only a discharge summary states, and a sentence that states each."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from .chance import Chance, clamp
from .discharge_wording import compose, phrases
from .history_admissions import chronic_risk
from .person import Admission, Person

Value = str | float | bool
KG_PER_POUND = 0.45359237
_ROMAN = ("", "I", "II", "III", "IV")
_PACKS_IN_WORDS = {0.5: "half a pack", 1: "one pack", 1.5: "a pack and a half", 2: "two packs"}


class Statement(NamedTuple):
    text: str
    facts: Mapping[str, Value]
    """What a careful reader learns from the text, by the name of the fact."""
    background: str = ""
    """A sentence for the history, which gives a value of another time."""


SILENCE = Statement("", {})


def pronouns(person: Person) -> dict[str, str]:
    he, his, him = ("he", "his", "him") if person.sex == "M" else ("she", "her", "her")
    return {"he": he, "his": his, "him": him, "He": he.title(), "His": his.title()}


class Facts:
    """States the facts of one admission. With `wrongly`, a method states a false value, for an addendum to correct."""

    def __init__(self, chance: Chance, wording: Chance, person: Person, admission: Admission) -> None:
        self._wording = wording
        self._chance, self._person, self._admission = chance, person, admission
        self._pronouns = pronouns(person)
        self._risk = chronic_risk(person, admission.period.end)
        self._ejection_fraction = person.traits.ejection_fraction.at(admission.period.end)
        self._has_failure = person.has("heart_failure", admission.period.end)
        limits = self._risk + 1.5 * admission.severity + 3.2 * admission.died + chance.gauss(0, 0.9)
        self._code_status = "comfort" if limits > 4.5 else "dnr" if limits > 2.2 else "full"
        self._nyha = round(clamp(1.75 + 0.55 * self._risk + 0.5 * admission.severity + chance.gauss(0, 0.55), 1, 4))

    def topics(self) -> dict[str, tuple[float, Callable[[bool], Statement]]]:
        """Return the chance that the summary states each fact, and the method that states it."""
        admission, has_failure = self._admission, self._has_failure
        survived = not admission.died
        had_echo = any(echo.admission is admission for echo in self._person.echos)
        return {
            "smoking": (0.8, self._smoking),
            "lives_alone": (0.75, self._lives_alone),
            "heart_failure": (1.0 if has_failure else 0.35, self._heart_failure),
            "nyha_class": (0.7 * has_failure * survived, self._nyha_class),
            "lvef": (0.75 if has_failure or had_echo else 0.1, self._lvef),
            "weight": ((0.8 if has_failure else 0.4) * survived, self._weight),
            "code_status": (0.8 if self._code_status == "full" else 0.95, self._code),
        }

    def aside(self, topic: str) -> Statement:
        """Return a sentence on the topic that states no fact, or silence."""
        if topic in ("nyha_class", "weight") and self._admission.died:
            return SILENCE
        if (topic == "nyha_class" and not self._has_failure) or not self._chance.happens(0.22):
            return SILENCE
        return Statement(self._say(topic, "unstated", **self._other_classes(), **self._weights()[0]), {})

    def _say(self, topic: str, group: str, **values: object) -> str:
        templates = phrases()[topic][group]
        template = self._chance.choice(templates)
        # A class cannot have improved from itself.
        if "{worse}" in template and values["worse"] == values.get("roman"):
            template = templates[0]
        return compose(self._wording, template, **self._pronouns, **values)

    def _background(self, topic: str, **values: object) -> str:
        if not self._wording.happens(0.15):
            return ""
        return compose(self._wording, self._wording.choice(phrases()[topic]["background"]), **self._pronouns, **values)

    def _smoking(self, wrongly: bool) -> Statement:
        person = self._person
        status: str = person.smoking
        if wrongly:
            status = {"current": "former", "former": "never", "never": "unstated"}[status]
        # These come from the patient's own traits, so that all of one patient's notes agree.
        packs = (0.5, 1, 1, 1.5, 2)[person.subject_id % 5]
        adult_years = person.age(person.admissions[0].arrival) - 15
        years = max(2, round(adult_years * (0.3 + 0.07 * person.traits.phase)))
        since = max(2, round((person.age(self._admission.arrival) - 15 - years) * 0.6))
        # A false statement gives no pack-years, as it would be unclear whether they outlive its correction.
        templates = [each for each in phrases()["smoking"][status] if not (wrongly and "years}" in each)]
        template = self._chance.choice(templates)
        text = compose(
            self._wording,
            template,
            **self._pronouns,
            packs=packs,
            packs_in_words=_PACKS_IN_WORDS[packs],
            cigarettes=round(20 * packs),
            years=years,
            since=since,
            pack_years=f"{packs * years:g}",
        )
        facts: dict[str, Value] = {} if status == "unstated" else {"smoking": status}
        if "years}" in template:
            facts["pack_years"] = packs * years
        return Statement(text, facts)

    def _lives_alone(self, wrongly: bool) -> Statement:
        is_alone = self._person.lives_alone != wrongly
        return Statement(self._say("lives_alone", "yes" if is_alone else "no"), {"lives_alone": is_alone})

    def _heart_failure(self, wrongly: bool) -> Statement:
        is_affirmed = self._has_failure != wrongly
        was_reduced = min(self._person.traits.ejection_fraction.values) < 50 and self._ejection_fraction < 50
        names = ("HFrEF", "systolic", "sCHF") if was_reduced else ("HFpEF", "diastolic", "dCHF")
        values = dict(zip(("hf_type", "hf_kind", "hf_short"), names, strict=True))
        text = self._say("heart_failure", "affirmed" if is_affirmed else "denied", **values)
        return Statement(text, {"heart_failure": is_affirmed})

    def _other_classes(self) -> dict[str, str]:
        return {"worse": _ROMAN[min(4, self._nyha + 1)], "any_class": self._chance.choice(_ROMAN[1:4])}

    def _nyha_class(self, wrongly: bool) -> Statement:
        value = (self._nyha - 1 or 2) if wrongly else self._nyha
        group = "range" if value > 1 and self._chance.happens(0.12) else "stated"
        others = self._other_classes()
        text = self._say(
            "nyha_class",
            group,
            roman=_ROMAN[value],
            better=_ROMAN[value - 1],
            arabic=value,
            word=("one", "two", "three", "four")[value - 1],
            **others,
        )
        return Statement(text, {"nyha_class": value}, self._background("nyha_class", **others))

    def _lvef(self, wrongly: bool) -> Statement:
        chance = self._chance
        value = round(clamp(self._ejection_fraction + chance.gauss(0, 2), 10, 75))
        if wrongly:
            value += 20 if value < 45 else -20
        old = int(clamp(5 * round(value / 5) + chance.choice((-15, -10, 10, 15, 20)), 15, 70))
        background = self._background("lvef", old=old)
        if chance.happens(0.3):
            low = value // 5 * 5
            text = self._say("lvef", "range", low=low, high=low + 5, old=old, other=self._wording.randint(35, 60))
            return Statement(text, {"lvef": low + 2.5}, background)
        others = {"old": old, "old_high": old + 5, "other": chance.randint(35, 60), "fraction": f"{value / 100:.2f}"}
        return Statement(self._say("lvef", "stated", ef=value, **others), {"lvef": value}, background)

    def _weights(self, error_kg: float = 0) -> tuple[dict[str, str], float]:
        """Return the weights at discharge, on admission and aimed for, as text, and the first in kilograms."""
        chance = self._chance
        kg = self._person.weight_kg * chance.gauss(1, 0.02) + error_kg
        unit = chance.weighted({" kg": 45, "kg": 12, " kilograms": 4, " lbs": 22, " lb": 9, " pounds": 8})
        scale = 1 if "k" in unit else KG_PER_POUND
        weights = {
            "weight": kg,
            "before": kg + 0.4 + 7 * self._admission.insult.congestion,
            "target": kg - chance.uniform(0.5, 3),
        }
        written = {name: round(value / scale, 1) for name, value in weights.items()}
        written["loss"] = round(written["before"] - written["weight"], 1)
        return {name: f"{value:g}{unit}" for name, value in written.items()}, written["weight"] * scale

    def _weight(self, wrongly: bool) -> Statement:
        values, kg = self._weights(10 * wrongly)
        return Statement(
            self._say("weight", "stated", **values), {"weight_kg": kg}, self._background("weight", **values)
        )

    def _code(self, wrongly: bool) -> Statement:
        status = ("dnr" if self._code_status == "full" else "full") if wrongly else self._code_status
        return Statement(self._say("code_status", status), {"code_status": status})
