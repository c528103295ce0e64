"""Lists the pharmacy's products, among which are look-alike names and strengths."""

from __future__ import annotations

_SHELVES = """\
Allopurinol tab: 100 mg, 300 mg
Amiloride tab: 5 mg
Amlodipine tab: 2.5 mg, 5 mg, 10 mg
Amoxicillin cap: 250 mg, 500 mg
Amoxicillin susp: 200 mg/5 mL, 250 mg/5 mL, 400 mg/5 mL
Amoxicillin-clav susp: 400-57 mg/5 mL, 600-42.9 mg/5 mL
Bupropion SR tab: 100 mg, 150 mg
Bupropion XL tab: 150 mg, 300 mg
Buspirone tab: 5 mg, 15 mg
Cephalexin cap: 250 mg, 500 mg
Cholecalciferol tab: 1,000 units
Ciprofloxacin tab: 250 mg, 500 mg
Clarithromycin tab: 250 mg, 500 mg
Clarithromycin ER tab: 500 mg
Cyanocobalamin tab: 1,000 mcg
Docusate cap: 100 mg
Folic acid tab: 1 mg
Hydralazine tab: 10 mg, 25 mg, 50 mg
Hydrochlorothiazide tab: 12.5 mg, 25 mg
Hydroxyzine HCl tab: 10 mg, 25 mg, 50 mg
Insulin glargine pen: 100 units/mL, 300 units/mL
Levothyroxine tab: 25 mcg, 50 mcg, 75 mcg
Lisinopril tab: 10 mg, 20 mg
Losartan tab: 25 mg, 50 mg, 100 mg
Metformin tab: 500 mg, 1,000 mg
Metformin ER tab: 500 mg, 750 mg
Methotrexate tab: 2.5 mg, 10 mg
Metolazone tab: 2.5 mg, 5 mg
Metoprolol succinate ER tab: 25 mg, 50 mg, 100 mg
Metoprolol tartrate tab: 25 mg, 50 mg, 100 mg
Prednisolone soln: 15 mg/5 mL
Prednisone tab: 5 mg, 20 mg
Sertraline tab: 25 mg, 50 mg, 100 mg"""
_OUT_OF_STOCK = ("Amoxicillin susp 200 mg/5 mL", "Amoxicillin susp 250 mg/5 mL", "Metolazone tab 5 mg")

PRODUCTS = tuple(
    f"{name} {strength}"
    for name, strengths in (shelf.split(": ") for shelf in _SHELVES.splitlines())
    for strength in strengths.split(", ")
)


def on_hand(product: str) -> int:
    return 0 if product in _OUT_OF_STOCK else 400 + 50 * (sum(product.encode()) % 17)


def dose_unit(product: str) -> str:
    """Return what one dose of the product is measured in."""
    return "units" if " pen " in product else "mL" if "mL" in product else "cap" if " cap " in product else "tab"
