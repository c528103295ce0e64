"""Composes a radiologist's own sentences from the parts in xray_grammar.toml."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from random import Random
from typing import Any

GRAMMAR: dict[str, Any] = tomllib.loads(files(__package__).joinpath("xray_grammar.toml").read_text(encoding="utf-8"))
_CHOICE = re.compile(r"<([^<>]*)>")


@dataclass(frozen=True)
class Statement:
    """What a report is to say of one finding."""

    noun: str
    """The key of the finding's names in the grammar."""
    status: str
    earlier: str
    """The finding's status in the patient's last report."""

    @property
    def kind(self) -> str:
        """The status, with "_changed" if it can be compared with a film that showed the finding."""
        return f"{self.status}_changed" if self.earlier == "present" and self.status != "uncertain" else self.status


@dataclass(frozen=True)
class Wording:
    """Words one report. It has a random stream of its own, so that wording never alters what is planted."""

    words: Mapping[str, str]
    is_bilateral: bool
    dice: Random

    def findings(self, statements: Sequence[Statement]) -> list[str]:
        """Return sentences that make these statements, often several to a sentence."""
        waiting = self.dice.sample(statements, len(statements))
        sentences, clauses = [], []
        while waiting:
            first = waiting.pop()
            if self.dice.random() < (0.02 if first.kind in ("present", "absent") else 0.08):
                sentences.append(self._fill(GRAMMAR["completed"][first.kind], x=self._name(first)))
            else:
                clauses.append(self._pair(first, waiting) or self._list(first, waiting) or self._clause(first))
        while clauses:
            clause = clauses.pop()
            if clauses and self.dice.random() < 0.35:
                clause = self._join(clause, clauses.pop())
            sentences.append(_sentence(clause))
        return [self._misspell(sentence) for sentence in sentences]

    def remarks(self, statements: Sequence[Statement]) -> list[str]:
        """Return sentences that name a finding but leave its status as it is: history, advice and asides."""
        remarks = [self._fill(GRAMMAR["asides"])] if self.dice.random() < 0.1 else []
        for one in statements:
            kinds = [f"was_{one.earlier}"] * 3 if one.earlier != one.status else []
            if one.noun != "cardiomegaly":
                kinds.append(one.status)
            if (one.noun, one.status) == ("effusion", "present") and not self.is_bilateral:
                kinds += ["other_side"] * 4
            templates = [template for kind in kinds for template in GRAMMAR["remarks"].get(kind, ())]
            if templates and self.dice.random() < 0.015 * len(templates):
                remarks.append(self._fill(templates, x=self._name(one)))
        return remarks

    def addendum(self, statement: Statement) -> str:
        """Return an addendum that concludes with this statement."""
        if self.dice.random() < 0.35:
            return self._fill(GRAMMAR["addendum"][statement.status], **self._names(statement))
        clause = self._fill(GRAMMAR["one"][statement.status], **self._names(statement))
        return f"{self._fill(GRAMMAR['addendum']['openings'])}{clause}."

    def tube(self, kind: str, cm: float, previous: float | None) -> str:
        """Return where the endotracheal tube ends, sometimes with the position of another device."""
        parts = GRAMMAR["tube"]
        if kind == "above" and previous is not None and 0 < previous != cm:
            kind = "changed"
        clause = self._fill(
            parts.get(kind, parts["plain"]),
            tube=self._fill([parts["name"]]),
            distance=self._fill([parts["distance"]], cm=f"{cm:g}", mm=round(cm * 10)),
            place=self._fill([parts["place"]]),
            previous=previous,
            advised=f"{cm + 2:g}",
        )
        if self.dice.random() < 0.3:
            other = self._fill(parts["others"], near=self.dice.randint(1, 6), far=self.dice.randint(18, 24))
            clause = self.dice.choice(("; ", ", and ")).join(self.dice.sample((clause, other), 2))
        return _sentence(clause)

    def _pair(self, first: Statement, waiting: list[Statement]) -> str:
        """Return a clause on `first` and one statement that it takes from `waiting`, or else nothing."""
        for second in waiting:
            key = f"{first.kind} {second.kind}"
            chance = 0.1 if key == "absent absent" else 0.35 if key == "present absent" else 0.6
            if key in GRAMMAR["pair"] and self.dice.random() < chance:
                waiting.remove(second)
                others = {"y": self._name(second), "np2": self._phrase(second)}
                return self._fill(GRAMMAR["pair"][key], **self._names(first), **others)
        return ""

    def _list(self, first: Statement, waiting: list[Statement]) -> str:
        """Return a clause on `first` and the like statements that it takes from `waiting`, or else nothing."""
        alike = [one for one in waiting if one.kind == first.kind][:2]
        if first.kind not in GRAMMAR["list"] or not alike or self.dice.random() < 0.4:
            return ""
        waiting[:] = [one for one in waiting if one not in alike]
        names = [self._name(one) for one in (first, *alike)]
        if self.dice.random() < 0.2:
            names.insert(self.dice.randrange(len(names)), self._fill(GRAMMAR["also_denied"]))
        phrases = [self._phrase(one) for one in (first, *alike)]
        return self._fill(GRAMMAR["list"][first.kind], xs=_series(names, "or"), nps=_series(phrases, "and"))

    def _clause(self, one: Statement) -> str:
        is_heart = one.noun == "cardiomegaly"
        if is_heart and self.dice.random() < 0.65:
            return self._fill(GRAMMAR["heart"][one.status])
        kind = one.kind if self.dice.random() < 0.75 else one.status
        if kind == "present_changed" and not is_heart and self.dice.random() < 0.6:
            kind = "lingering"
        clause = self._fill(GRAMMAR["one"][kind], **self._names(one))
        if kind == "present" and not is_heart and self.dice.random() < 0.15:
            clause += self._fill(GRAMMAR["tails"])
        return clause

    def _join(self, first: str, second: str) -> str:
        # Beside a clause with no verb, only a semicolon shows beyond doubt that its denial has ended.
        have_verbs = all(not clause.startswith("no ") or " is " in clause for clause in (first, second))
        is_simple = have_verbs and " but " not in first + second
        return first + (self._fill(GRAMMAR["joins"]) if is_simple else "; ") + second

    def _misspell(self, sentence: str) -> str:
        for word, misspelt in GRAMMAR["misspellings"].items():
            if word in sentence and self.dice.random() < 0.04:
                sentence = sentence.replace(word, misspelt)
        return sentence

    def _names(self, one: Statement) -> dict[str, str]:
        return {"x": self._name(one), "np": self._phrase(one)}

    def _name(self, one: Statement) -> str:
        return self._fill([GRAMMAR["nouns"][one.noun]["x"]])

    def _phrase(self, one: Statement) -> str:
        form = "x" if one.status == "absent" else one.status
        if (one.noun, form) == ("effusion", "present") and self.is_bilateral:
            form = "bilateral"
        return self._fill([GRAMMAR["nouns"][one.noun][form]])

    def _fill(self, templates: Sequence[str], **slots: object) -> str:
        template = _CHOICE.sub(lambda choice: self.dice.choice(choice[1].split("|")), self.dice.choice(templates))
        return template.format(**self.words, **slots)


def _series(items: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
