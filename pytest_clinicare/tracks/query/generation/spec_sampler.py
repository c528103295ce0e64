"""Draws random question specs from the facts of admissions in a store, so that most have an answer."""

from __future__ import annotations

import json
import random
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from .admission_index import Admission, AdmissionIndex, Fact, limits
from .code_sets import DRUGS, LABS, MEASURES, VITALS

T = TypeVar("T")
Spec = dict[str, Any]

_CLINICAL = ("coded", "coded", "coded", "principal", "history", "ordered", "given", "lab", "icu", "procedure")
_COURSE = ("longer", "readmitted", "admission_type", "discharge_location", "not_coded")
_PERSONAL = ("sex", "age", "age", "insurance", "marital_status", "died", "survived")
_TOPICS = {
    "demographics": ("sex", "age", "insurance", "marital_status", "died", "readmitted"),
    "diagnoses": ("coded", "principal", "history"),
    "medications": ("ordered", "given"),
    "labs": ("lab",),
    "cost": ("longer", "icu"),
}
_OUTCOMES = ("died", "survived", "discharge_location")
_ENDS, _MIDDLES, _WAYS = ("highest", "lowest"), ("mean", "median"), ("rise", "fall")
_ADDITIVE = ("stay", "icu_time", "doses", "dose_days")
_ONE_LABEL = ("discharge_location", "admission_location", "admission_type", "insurance", "drg", "principal")


class _DrawFailed(Exception):
    """The chosen admission or options cannot make a usable spec, so the draw is abandoned."""


class SpecSampler:
    def __init__(self, index: AdmissionIndex, intent: str, scope: str, rng: random.Random) -> None:
        self._index, self._intent, self._one_patient, self._rng = index, intent, scope == "patient", rng

    def draw(self) -> tuple[Spec, list[Fact]] | None:
        """Return a spec and the facts that an admission needs to count in its answer, or None if the draw fails."""
        try:
            anchor = self._choose(*self._index.admissions)
            of, needs = self._draw_of(anchor)
            one = self._one_patient and (of is not None) and (of[0] == "readings" or self._chance(0.5))
            ask = self._draw_ask(anchor, of, one)
            where = self._draw_where(anchor, of, ask, needs)
            pool = self._index.patients[anchor.subject_id]
            own = [admission for admission in pool if all(admission in self._index.having[fact] for fact in where)]
            pick = self._draw_pick(anchor, own) if one else None
        except _DrawFailed:
            return None
        if not one:
            kept = self._admissions_with([*where, *needs])
            if len(kept.intersection(own) if self._one_patient else kept) < (2 if self._one_patient else 3):
                return None
            by_patient = ask[0] in ("rising", "step", "top_patients", "count") or "patients" in ask
            if not self._one_patient and not by_patient and self._chance(0.35):
                pick = self._choose("first", "last", "longest")
        subject_id = anchor.subject_id if self._one_patient else None
        spec = {"subject_id": subject_id, "where": where, "pick": pick, "of": of, "ask": ask}
        return json.loads(json.dumps(spec)), needs

    def unanswerable_candidates(self, spec: Spec, needs: list[Fact]) -> Iterator[Spec]:
        """Yield copies of the spec with another patient or other conditions, which may have no answer."""
        if self._one_patient:
            for _ in range(6):
                yield spec | {"subject_id": self._choose(*self._index.admissions).subject_id}
            return
        for _ in range(60):
            where = [tuple(fact) for fact in spec["where"]]
            place = self._rng.randrange(len(where))
            for position in {place, self._rng.randrange(len(where))}:
                facts = self._choose(*self._index.admissions).facts
                where[position] = self._choose(*facts.get(where[position][0], [where[position]]))
            if _is_consistent(where, spec["of"], spec["ask"]) and not self._admissions_with([*where, *needs]):
                yield spec | {"where": [list(fact) for fact in where]}
                return

    def _choose(self, *options: T) -> T:
        if not options:
            raise _DrawFailed
        return options[int(self._rng.random() * len(options))]

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _draw_fact(self, anchor: Admission, *names: str) -> Fact:
        return self._choose(*anchor.facts[self._choose(*(name for name in names if name in anchor.facts))])

    def _admissions_with(self, facts: Sequence[Fact]) -> set[Admission]:
        sets = sorted((self._index.having[fact] for fact in facts), key=len)
        return set.intersection(*sets) if sets else set(self._index.admissions)

    def _draw_of(self, anchor: Admission) -> tuple[list[Any] | None, list[Fact]]:
        """Return the spec's `of`, and the facts that an admission needs to have such a value."""
        if not self._one_patient and self._intent in _TOPICS and self._chance(0.18):
            return None, []
        match self._intent, self._chance(0.3):
            case "demographics", True:
                return ["label", self._choose(*_ONE_LABEL[:4])], []
            case "demographics", False:
                recent = ["recent_admissions", self._choose(180, 365, 730)]
                options: list[list[Any]] = [
                    ["age"],
                    ["since_discharge"],
                    ["until_readmission"],
                    ["until_death"],
                    recent,
                ]
                return ["metric", *self._choose(["age"], *options)], []
            case "cost", True:
                return ["label", "drg", self._choose("HCFA", "APR")], []
            case "cost", False:
                name = self._choose("stay", "stay", "icu_time", "icu_time", "after_icu", "severity", "mortality")
                return ["metric", name], [self._draw_fact(anchor, "icu")] if "icu" in name else []
            case "diagnoses", True:
                return ["label", self._choose("principal", "principal", "secondary", "new")], []
            case "diagnoses", False:
                name = self._choose("codes", "new_codes", "position", "since_coded")
                if name.endswith("codes"):
                    return ["metric", name], []
                fact = self._draw_fact(anchor, "coded" if name == "position" else "history")
                return ["metric", name, fact[1]], [fact]
            case "medications", True:
                how = self._choose("ordered", "given")
                fact = self._choose(*(fact for fact in anchor.facts.get(how, ()) if DRUGS[fact[1]].is_class))
                return ["label", "drug", *fact], [fact]
            case "medications", False:
                name = self._choose("doses", "dose_days", "dose_gap", "first_dose", "first_order")
                fact = self._draw_fact(anchor, "ordered" if name == "first_order" else "given")
                return ["metric", name, fact[1]], [fact]
        return self._draw_reading(anchor)

    def _draw_reading(self, anchor: Admission) -> tuple[list[Any], list[Fact]]:
        known = LABS if self._intent == "labs" else VITALS
        needs = [self._choose(*(fact for fact in anchor.facts.get("measured", ()) if fact[1] in known))]
        key, end = needs[0][1], self._choose("all", "all", "first", "last")
        if known is VITALS:
            period = [
                self._choose("first_icu", "first_icu", "last_icu"),
                end,
                self._choose(6, 12, 24, 48) * (end != "all"),
            ]
        elif self._chance(0.15):
            needs.append(self._draw_fact(anchor, "ordered"))
            period = ["after", needs[1][1], self._choose(24, 48, 72)]
        else:
            needs += [("icu",)] if "icu" in anchor.facts and self._chance(0.4) else []
            period = ["first_icu" if needs[1:] else "admission", end, self._choose(24, 48, 72) * (end != "all")]
        if self._one_patient and self._chance(0.15):
            return ["readings", key, period], needs
        name = self._choose(
            "first", "last", *_ENDS, *_ENDS, *_MIDDLES, "change", *_WAYS, "rolling", "count", "run", "wait"
        )
        if name == end:
            # "The first value in the first 24 hours" is the first value.
            raise _DrawFailed
        statistic: list[Any] = [name]
        if name == "rolling":
            statistic += [self._choose(*_ENDS), self._choose(3, 4) if known is VITALS else 3]
        elif name in ("count", "run", "wait"):
            statistic += self._choose(*limits(MEASURES[key]))
            needs += [("lab", key, *statistic[1:])] if known is LABS else []
            if anchor not in self._index.having[needs[-1]] or (
                name == "wait" and (period[0] == "after" or end == "last")
            ):
                raise _DrawFailed
        return ["metric", "reading", key, period, statistic], needs

    def _draw_ask(self, anchor: Admission, of: list[Any] | None, one: bool) -> list[Any]:
        unit, size = self._choose("admissions", "patients"), self._choose(3, 3, 5)
        end, middle = self._choose(*_ENDS), self._choose(*_MIDDLES)
        if of is None:
            return (
                ["count"] if self._chance(0.35) else ["percent", self._draw_fact(anchor, *_TOPICS[self._intent]), unit]
            )
        if of[0] == "readings":
            return ["extreme", end] if self._chance(0.6) else ["daily", self._choose(end, "mean")]
        if of[0] == "label":
            if one:
                return ["which"] if of[1] in _ONE_LABEL else ["distinct"]
            if self._one_patient:
                return ["distinct"] if self._chance(0.3) else ["tally", "admissions"]
            few = of[1] in ("drug", "insurance") or (of[1] in _ONE_LABEL[:4] and self._chance(0.5))
            return ["tally", unit] if few else ["commonest", unit, size]
        if one:
            return ["value"]
        adds = of[1] in _ADDITIVE
        options: list[list[Any]] = [["summary", middle], ["summary", "total" if adds else end]]
        options += [["step", self._choose(*_WAYS)]] if of[1] not in ("age", "until_death") else []
        if self._one_patient:
            options += [["each", self._chance(0.5)], ["top", end, 1], ["across"]]
            return self._choose(*options)
        group = self._choose("gender", "insurance", "admission_type")
        options += [["summary", middle], ["grouped", group, middle], ["leaders", group, end], ["above", middle]]
        options += [["top", end, size], ["top", end, 1]]
        options += [["compare", self._draw_fact(anchor, *_CLINICAL, *_PERSONAL), middle]]
        options += [["rising"]] if of[1] not in ("age", "until_death") else []
        options += [["top_patients", size]] * 2 if adds else []
        return self._choose(*options)

    def _draw_where(self, anchor: Admission, of: list[Any] | None, ask: list[Any], needs: list[Fact]) -> list[Fact]:
        names = (*_CLINICAL, *_COURSE, *(() if self._one_patient else _PERSONAL))
        size = self._choose(0, 1, 1, 1, 2) if self._one_patient else self._choose(1, 2, 2, 2, 2, 3)
        where = [self._draw_fact(anchor, *names) for _ in range(size)]
        if ask[0] == "count":
            where.append(self._draw_fact(anchor, *_TOPICS[self._intent]))
        if not _is_consistent(where, of, ask) or set(where) & set(needs):
            raise _DrawFailed
        if ask[0] == "count" and _owning_intent(where) != self._intent:
            raise _DrawFailed
        # Sort the conditions, so that two questions never differ only in their order.
        return sorted(where, key=lambda fact: (fact[0] not in _PERSONAL, fact))

    def _draw_pick(self, anchor: Admission, own: list[Admission]) -> str:
        place = own.index(anchor)
        picks = ["first", "second", "third"][place : place + 1]
        picks += ["last"] * (own[-1] is anchor) + ["longest"] * (max(own, key=lambda it: it.seconds) is anchor)
        # Picking among one admission is trivial, so drop most such questions.
        if len(own) == 1 and self._chance(0.75):
            raise _DrawFailed
        return self._choose(*picks)


def _owning_intent(where: Sequence[Fact]) -> str:
    """Return the one intent that may ask for a count with these conditions, so that no two intents ask it."""
    intents = [intent for intent, topics in _TOPICS.items() if any(fact[0] in topics for fact in where)]
    return intents[zlib.crc32(json.dumps(sorted(where)).encode()) % len(intents)]


def _is_consistent(where: Sequence[Fact], of: list[Any] | None, ask: list[Any]) -> bool:
    """Return whether all parts of a question have different topics, so that none repeats or contradicts another."""
    topics = [_topic(fact) for fact in [*where, *([ask[1]] if ask[0] in ("percent", "compare") else [])]]
    if ask[0] in ("grouped", "leaders"):
        topics.append(ask[1].replace("gender", "sex"))
    match of:
        case ["metric", "until_readmission" | "until_death"] | ["label", "discharge_location"]:
            topics.append("outcome")
        case ["label", "principal" | "drg", *_]:
            return len(set(topics)) == len(topics) and all(fact[0] != "principal" for fact in where)
        case ["label", "drug", _, key] | ["metric", "reading", key, *_] | ["readings", key, _] | [_, _, str(key)]:
            topics.append(key)
        case [_, name]:
            topics.append(name)
    return len(set(topics)) == len(topics) and sum(fact[0] == "principal" for fact in where) < 2


def _topic(fact: Sequence[Any]) -> str:
    if fact[0] in _OUTCOMES:
        return "outcome"
    named = fact[0] in ("coded", "not_coded", "principal", "history", "ordered", "given", "lab")
    return str(fact[1] if named else fact[0])
