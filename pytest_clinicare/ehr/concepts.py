"""Maps clinical names to MIMIC's itemids, and interprets its medication statuses and the names of its exams."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Analyte:
    """A blood test. MIMIC has several itemids for most, and the ICU flowsheet repeats some under its own."""

    itemids: tuple[int, ...]
    flowsheet: tuple[int, ...] = ()
    aliases: tuple[str, ...] = ()


LABS: dict[str, Analyte] = {
    "sodium": Analyte((50983, 50824), (220645, 226534), ("na",)),
    "potassium": Analyte((50971, 50822, 52610, 52452), (227442, 227464), ("k",)),
    "chloride": Analyte((50902, 50806), (220602,), ("cl",)),
    "bicarbonate": Analyte((50882, 50803), (227443,), ("hco3", "bicarb")),
    "anion_gap": Analyte((50868,), (227073,), ("ag",)),
    "bun": Analyte((51006,), (225624,), ("urea nitrogen", "urea", "blood urea nitrogen")),
    "creatinine": Analyte((50912, 52024, 52546), (220615, 229761), ("cr", "creat")),
    "glucose": Analyte((50931, 50809), (220621, 226537)),
    "calcium": Analyte((50893,), (225625,), ("ca", "total calcium")),
    "ionized_calcium": Analyte((50808,), (225667,), ("free calcium", "ica")),
    "magnesium": Analyte((50960,), (220635,), ("mg",)),
    "phosphate": Analyte((50970,), (225677,), ("phos", "phosphorus")),
    "wbc": Analyte((51301,), (220546,), ("white blood cells", "white blood cell count", "white count")),
    "hemoglobin": Analyte((51222, 50811, 51640), (220228,), ("hgb", "hb", "haemoglobin")),
    "hematocrit": Analyte((51221, 50810), (220545, 226540), ("hct", "haematocrit")),
    "platelets": Analyte((51265,), (227457,), ("plt", "platelet", "platelet count")),
    "mcv": Analyte((51250,)),
    "inr": Analyte((51237,), (227467,)),
    "pt": Analyte((51274,), (227465,), ("prothrombin time",)),
    "ptt": Analyte((51275,), (227466,), ("aptt",)),
    "fibrinogen": Analyte((51214,), (227468,)),
    "d_dimer": Analyte((50915, 51196), (), ("ddimer",)),
    "alt": Analyte((50861,), (220644,)),
    "ast": Analyte((50878,), (220587,)),
    "alp": Analyte((50863,), (225612,), ("alkaline phosphatase", "alk phos")),
    "bilirubin": Analyte((50885,), (225690,), ("total bilirubin", "tbili")),
    "albumin": Analyte((50862,), (227456,)),
    "lipase": Analyte((50956,), (225672,)),
    "ammonia": Analyte((50866,), (220580,), ("nh3",)),
    "lactate": Analyte((50813, 52442, 53154), (225668,), ("lactic acid",)),
    "ph": Analyte((50820,), (223830, 220274)),
    "pco2": Analyte((50818,), (220235,)),
    "po2": Analyte((50821,), (220224,)),
    "troponin": Analyte((51003,), (227429,), ("troponin t", "tnt")),
    "bnp": Analyte((50963,), (227446,), ("ntprobnp", "nt probnp")),
    "tsh": Analyte((50993,)),
    "a1c": Analyte((50852,), (), ("hba1c", "hemoglobin a1c")),
    "crp": Analyte((50889,), (), ("c reactive protein",)),
}

_LAB_NAMES = {alias.replace("_", " "): lab for name, lab in LABS.items() for alias in (name, *lab.aliases)}


@functools.lru_cache
def analyte(name: str) -> Analyte | None:
    return _LAB_NAMES.get(re.sub(r"[\s_-]+", " ", name.strip().lower()))


VITALS: dict[str, tuple[int, ...]] = {
    "hr": (220045,),
    "sbp": (220179, 220050, 225309),
    "dbp": (220180, 220051, 225310),
    "map": (220181, 220052, 225312),
    "temperature": (223761, 223762),
    "rr": (220210, 224690),
    "spo2": (220277,),
    "gcs": (220739, 223900, 223901),
}
VITALS["bp"] = VITALS["sbp"] + VITALS["dbp"] + VITALS["map"]

_VITAL_ALIASES = {
    "heart rate": "hr",
    "pulse": "hr",
    "blood pressure": "bp",
    "temp": "temperature",
    "respiratory rate": "rr",
    "o2 sat": "spo2",
    "oxygen saturation": "spo2",
}


def vital(name: str) -> tuple[int, ...] | None:
    key = name.strip().lower().replace("_", " ")
    return VITALS.get(_VITAL_ALIASES.get(key, key))


@functools.cache
def was_given(event_txt: str | None) -> bool:
    """Return whether an emar event put the drug into the patient. Only two thirds of those say "Administered"."""
    text = (event_txt or "").strip().lower()
    if text.startswith(("not ", "hold", "stopped")):
        return False
    return text == "in other location" or any(word in text for word in ("administered", "started", "applied"))


_VOID = re.compile(
    r"(?<!not )(?<!no )\b(?:contaminated|diluted) (?:with|by) (?:iv|the|an?|saline|fluid)"
    r"|(?:suspect|probable) (?:\w+ )?contamination"
    r"|(?<!not )mislabell?ed|(?:another|different|wrong) patient|not this patient"
    r"|drawn (?:above|through) (?:a |the )?running",
    re.IGNORECASE,
)


@functools.lru_cache(maxsize=1024)
def is_void(comment: str | None) -> bool:
    """Return whether a lab's comment says that the specimen was not the patient's, or was spoilt as it was drawn."""
    return bool(comment and _VOID.search(comment))


def modality(exam_name: str | None) -> str | None:
    """Return CXR, CT, MRI, US or TEE, or None if the exam's name does not tell."""
    name = (exam_name or "").upper()
    for label, pattern in (
        ("CT", r"\bCT[AUV]?\b"),
        ("MRI", r"\bMR(I|A|V|CP)?\b"),
        ("TEE", r"\bTEE\b|TRANSESOPHAGEAL"),
        ("US", r"\bUS\b|\bU\.S\b|ULTRASOUND|DUPLEX|DOPPLER|\bVEINS\b"),
        ("CXR", r"\bCHEST\b|\bCXR\b"),
    ):
        if re.search(pattern, name):
            return label
    return None
