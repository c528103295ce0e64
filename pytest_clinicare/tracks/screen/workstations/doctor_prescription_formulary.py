"""Lists the drugs that the clinic's order composer offers, with the values that it fills in."""

from __future__ import annotations

from typing import NamedTuple

FREQUENCIES = (ONCE := "Once daily", TWICE := "Twice daily", THRICE := "Three times daily", "Four times daily")


class Order(NamedTuple):
    drug: str
    dose: float
    frequency: str
    days: float

    def __str__(self) -> str:
        return f"{self.drug}, {self.dose:g} {dose_unit(self.drug)} {self.frequency.lower()}, {self.days:g} days"


def dose_unit(drug: str) -> str:
    return "units" if drug.startswith("Insulin") else "mcg" if drug.startswith("Levothyroxine") else "mg"


FORMULARY = (
    Order("Acetaminophen tablet", 650, THRICE, 10),
    Order("Amlodipine tablet", 5, ONCE, 90),
    Order("Amoxicillin capsule", 500, THRICE, 10),
    Order("Amoxicillin suspension", 400, TWICE, 10),
    Order("Amoxicillin-clavulanate ES suspension", 600, TWICE, 10),
    Order("Amoxicillin-clavulanate tablet", 875, TWICE, 10),
    Order("Atorvastatin tablet", 20, ONCE, 90),
    Order("Azithromycin suspension", 200, ONCE, 5),
    Order("Cefadroxil capsule", 500, TWICE, 10),
    Order("Cefdinir capsule", 300, TWICE, 10),
    Order("Cefdinir suspension", 125, TWICE, 10),
    Order("Cephalexin capsule", 500, "Four times daily", 10),
    Order("Ciprofloxacin tablet", 500, TWICE, 7),
    Order("Ibuprofen tablet", 600, THRICE, 10),
    Order("Insulin glargine pen", 10, ONCE, 90),
    Order("Insulin glulisine pen", 4, THRICE, 90),
    Order("Levofloxacin tablet", 500, ONCE, 7),
    Order("Levothyroxine tablet", 50, ONCE, 90),
    Order("Lisinopril tablet", 10, ONCE, 90),
    Order("Losartan tablet", 50, ONCE, 90),
    Order("Metformin tablet", 500, TWICE, 90),
    Order("Nabumetone tablet", 500, TWICE, 30),
    Order("Naproxen tablet", 500, TWICE, 30),
    Order("Nitrofurantoin capsule", 100, TWICE, 5),
    Order("Spironolactone tablet", 25, ONCE, 90),
    Order("Sulfamethoxazole-trimethoprim DS tablet", 800, TWICE, 10),
    Order("Sulfasalazine tablet", 500, TWICE, 30),
)
