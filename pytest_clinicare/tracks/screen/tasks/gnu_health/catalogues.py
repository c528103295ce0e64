"""Lists the diagnoses, drugs and laboratory tests that the hospital has set up in GNU Health."""

from typing import NamedTuple

DIAGNOSES = {
    "A04.7": "Clostridioides difficile colitis",
    "D50.9": "Iron deficiency anemia",
    "E03.9": "Hypothyroidism",
    "E11.9": "Type 2 diabetes",
    "E78.5": "Hyperlipidemia",
    "E86.0": "Dehydration",
    "E87.1": "Hyponatremia",
    "I10": "Essential hypertension",
    "I48.9": "Atrial fibrillation",
    "I50.9": "Heart failure",
    "J18.9": "Pneumonia",
    "J44.1": "COPD with acute exacerbation",
    "K21.9": "Gastroesophageal reflux",
    "K85.9": "Acute pancreatitis",
    "L03.1": "Cellulitis of limb",
    "M10.9": "Gout",
    "M19.9": "Osteoarthritis",
    "N10": "Acute pyelonephritis",
    "N17.9": "Acute kidney injury",
    "N18.3": "Chronic kidney disease, stage 3",
    "N30.0": "Acute cystitis",
    "R55": "Syncope",
    "Z88.0": "Allergy to penicillin",
    "Z88.1": "Allergy to other antibiotic",
    "Z88.2": "Allergy to sulfonamides",
    "Z88.5": "Allergy to opioid",
    "Z91.0": "Allergy, not to a drug",
}

DRUGS = {
    "Acetaminophen 500 mg tablet": (1000, "every 8 hours"),
    "Allopurinol 100 mg tablet": (100, "1 time per day"),
    "Amlodipine 5 mg tablet": (5, "1 time per day"),
    "Amoxicillin 500 mg capsule": (500, "3 times per day"),
    "Amoxicillin-clavulanate 875 mg tablet": (875, "2 times per day"),
    "Apixaban 5 mg tablet": (5, "2 times per day"),
    "Atorvastatin 40 mg tablet": (40, "1 time per day at bedtime"),
    "Azithromycin 250 mg tablet": (250, "1 time per day"),
    "Ceftriaxone 1000 mg injection": (1000, "1 time per day"),
    "Cephalexin 500 mg capsule": (500, "4 times per day"),
    "Dicloxacillin 500 mg capsule": (500, "4 times per day"),
    "Doxycycline 100 mg capsule": (100, "2 times per day"),
    "Enoxaparin 100 mg/mL injection": (40, "1 time per day"),
    "Ferrous sulfate 325 mg tablet": (325, "1 time per day"),
    "Furosemide 40 mg tablet": (40, "1 time per day in the morning"),
    "Ibuprofen 400 mg tablet": (400, "3 times per day"),
    "Lisinopril 10 mg tablet": (10, "1 time per day"),
    "Metformin 500 mg tablet": (500, "2 times per day"),
    "Metoprolol 25 mg tablet": (25, "2 times per day"),
    "Metronidazole 500 mg tablet": (500, "3 times per day"),
    "Pantoprazole 40 mg tablet": (40, "1 time per day in the morning"),
    "Prednisone 20 mg tablet": (40, "1 time per day in the morning"),
    "Senna 8.6 mg tablet": (8.6, "1 time per day at bedtime"),
}
"""The usual dose in mg of each product, and its usual frequency."""


def product(drug: str) -> str:
    """Return the name of a drug's product."""
    return next(name for name in DRUGS if name.split()[0] == drug)


def form_and_route(name: str) -> dict[str, str]:
    form = {"tablet": "Tablet", "capsule": "Capsule", "injection": "Solution"}[name.split()[-1]]
    injected = "Subcutaneous" if name.startswith("Enoxaparin") else "Intravenous"
    return {"form": form, "route": injected if form == "Solution" else "Oral"}


class Analyte(NamedTuple):
    unit: str
    low: float
    high: float
    digits: int = 0


RENAL, BLOOD_COUNT, CULTURE = "Renal panel", "Blood count", "Blood culture"
PANELS: dict[str, dict[str, Analyte]] = {
    RENAL: {
        "Sodium": Analyte("mmol/L", 135, 145),
        "Potassium": Analyte("mmol/L", 3.5, 5.1, 1),
        "Creatinine": Analyte("mg/dL", 0.6, 1.3, 2),
        "eGFR": Analyte("mL/min/1.73m2", 60, 120),
    },
    BLOOD_COUNT: {
        "Hemoglobin": Analyte("g/dL", 12, 16, 1),
        "White cells": Analyte("10^9/L", 4, 11, 1),
        "Platelets": Analyte("10^9/L", 150, 400),
    },
    CULTURE: {},
    "Liver panel": {},
    "Magnesium": {},
    "Urine culture": {},
}
