"""Converts a value that names another unit into the unit of its finding."""

from __future__ import annotations

import re

_SPELLINGS = {
    "mcg": "ug", "mcmol": "umol", "mcl": "ul", "mm3": "ul", "cc": "ml", "microliter": "ul", "microlitre": "ul",
    "liter": "l", "litre": "l", "gram": "g", "gm": "g", "milligram": "mg", "microgram": "ug", "cell": "",
    "hour": "h", "hr": "h", "day": "d", "minute": "min", "week": "wk", "year": "y", "yr": "y",
    "celsius": "c", "fahrenheit": "f", "degree": "", "deg": "", "x109": "109", "x103": "k", "103": "k",
}  # fmt: skip
_FAMILIES: tuple[dict[str, float], ...] = (
    {"g": 1e3, "mg": 1, "ug": 1e-3},
    {"l": 1e3, "dl": 100, "ml": 1},
    {"min": 1, "h": 60, "d": 1440, "wk": 10_080},
    {"mmhg": 1, "kpa": 7.50062},
    {"k/ul": 1e3, "109/l": 1e3, "/ul": 1, "106/l": 1},
    {"g/dl": 1e4, "g/l": 1e3, "mg/dl": 10, "mg/l": 1, "ug/ml": 1, "ug/l": 1e-3, "ng/ml": 1e-3},
)
"""Units that measure the same thing, each with its size. That of a concentration is in mg/L."""
_MILLIGRAMS_PER_MILLIMOLE = {
    "creatinine": 113.12, "glucose": 180.16, "bun": 28.014, "lactate": 90.08, "hemoglobin": 16_114.0,
    "potassium": 39.098, "bicarbonate": 61.017,
}  # fmt: skip
"""By the first of these words in the finding's name or meaning. Urea in mmol/L is converted to urea nitrogen."""
_UNIT = re.compile(r"(?:[x\u00d7]?\s*10[\^*e]?\d\s*)?(?:mm3|[a-z/ ])*")


def _spelling(unit: str) -> str:
    pieces = re.findall(r"x?10\d|mm3|[a-z]+|/", re.sub(r"\s*10[\^*e]", "10", re.sub(r"\bper\b", "/", unit)))
    return "".join(_SPELLINGS.get(each, _SPELLINGS.get(each.removesuffix("s"), each)) for each in pieces)


def _lowered(text: str) -> str:
    return text.lower().translate({0xB5: "u", 0x3BC: "u", 0xB0: " ", 0xD7: "x", 0xB3: "^3", 0x2079: "^9"}).strip()


def conversion(text: str, unit: str, about: str) -> tuple[float, float] | None:
    """Return the factor and the offset that convert from the unit that a text starts with, or None if it has none."""
    wanted, found = _spelling(_lowered(unit)), _UNIT.match(_lowered(text).replace("mm^3", "mm3"))
    said = found[0].split() if found else []
    # Words may follow the unit, as in "mg/dL on admission".
    for given in (_spelling(" ".join(said[:count])) for count in range(min(len(said), 5), 0, -1)):
        if given == wanted:
            return 1, 0
        if (given, wanted) in (("c", "f"), ("f", "c")):
            return (1.8, 32) if wanted == "f" else (1 / 1.8, -32 / 1.8)
        for sizes in _families(about):
            if given in sizes and wanted in sizes:
                return sizes[given] / sizes[wanted], 0
    return None


def _families(about: str) -> list[dict[str, float]]:
    mass = next(filter(None, map(_MILLIGRAMS_PER_MILLIMOLE.get, re.findall("[a-z]+", about.lower()))), None)
    molar = {"mmol/l": 1, "meq/l": 1, "umol/l": 1e-3}
    return [*_FAMILIES, {name: size * (mass or 1) for name, size in molar.items()} | (_FAMILIES[-1] if mass else {})]
