"""Chooses the medicines that a patient takes before and after an admission, and writes them as a summary lists them."""

from __future__ import annotations

from typing import NamedTuple

from .chance import Chance
from .discharge_wording import compose
from .history_drugs import anticoagulant_of
from .person import Admission, Condition, Person


class _Medicine(NamedTuple):
    label: str
    brand: str
    doses_mg: tuple[float, ...]
    times_a_day: tuple[int, ...]
    indications: tuple[Condition, ...]
    share: float
    """The share of the patients with an indication who take it."""


_MEDICINES = {
    "furosemide": _Medicine("Furosemide", "Lasix", (20, 40, 80), (1, 1, 2), ("heart_failure",), 0.6),
    "torsemide": _Medicine("Torsemide", "Demadex", (20, 40, 60), (1, 2), ("heart_failure",), 0.4),
    "spironolactone": _Medicine("Spironolactone", "Aldactone", (12.5, 25), (1,), ("heart_failure",), 0.3),
    "metoprolol": _Medicine(
        "Metoprolol Tartrate", "Lopressor", (12.5, 25, 50), (2, 2, 3), ("heart_failure", "atrial_fibrillation"), 0.55
    ),
    "carvedilol": _Medicine("Carvedilol", "Coreg", (3.125, 6.25, 25), (2,), ("heart_failure", "coronary_disease"), 0.4),
    "lisinopril": _Medicine("Lisinopril", "Zestril", (5, 10, 20), (1,), ("heart_failure", "hypertension"), 0.42),
    "losartan": _Medicine("Losartan Potassium", "Cozaar", (25, 50, 100), (1,), ("heart_failure", "hypertension"), 0.3),
    "amlodipine": _Medicine("amLODIPine", "Norvasc", (5, 10), (1,), ("hypertension",), 0.3),
    "apixaban": _Medicine("Apixaban", "Eliquis", (2.5, 5), (2,), ("atrial_fibrillation",), 0.75),
    "warfarin": _Medicine("Warfarin", "Coumadin", (2, 2.5, 5), (1,), ("atrial_fibrillation",), 0.75),
    "amiodarone": _Medicine("Amiodarone", "Pacerone", (100, 200), (1,), (), 0),
    "aspirin": _Medicine("Aspirin", "Ecotrin", (81,), (1,), ("coronary_disease",), 0.85),
    "atorvastatin": _Medicine("Atorvastatin", "Lipitor", (20, 40, 80), (1,), ("coronary_disease", "diabetes"), 0.7),
    "metformin": _Medicine("MetFORMIN", "Glucophage", (500, 1000), (2,), ("diabetes",), 0.55),
    "pantoprazole": _Medicine("Pantoprazole", "Protonix", (40,), (1, 2), (), 0),
}
_ALTERNATIVES = {"torsemide": "furosemide", "carvedilol": "metoprolol", "losartan": "lisinopril"}
_BLOOD_THINNERS = ("apixaban", "warfarin", "aspirin")
_FREQUENCIES = {1: ("DAILY", "DAILY", "QAM", "once a day"), 2: ("BID", "BID", "Q12H", "twice a day"), 3: ("TID", "Q8H")}
_PLAIN_FREQUENCIES = {
    1: "[once daily|every morning|every day|Q24H|qd]",
    2: "[twice daily|every 12 hours|b.i.d.|morning and evening|2 times a day]",
    3: "[three times a day|three times daily|every 8 hours|t.i.d.]",
}
_REMARKS = (
    "[ (held in hospital, resume now)|, no longer on hold| (was paused, restart today)]",
    "[, do not stop without asking your doctor|, hold if SBP is below 90| (not to be discontinued)]",
    "[ with food| with water|, 30 day supply]",
)
_HELD = (
    "[ (on hold, do not take until seen in clinic)| - PAUSED until labs are rechecked"
    "|, do not resume until told to| (hold until follow-up)]"
)
_OTHERS = (
    "Acetaminophen 650 mg PO Q6H:PRN pain",
    "Senna 8.6 mg PO BID:PRN constipation",
    "Vitamin D 1000 UNIT PO DAILY",
)


class Order(NamedTuple):
    drug: str
    dose_mg: float
    times_a_day: int

    @property
    def daily_mg(self) -> float:
        return self.dose_mg * self.times_a_day


class Medications(NamedTuple):
    on_admission: list[Order]
    at_discharge: list[Order]
    held: list[Order]
    stopped: list[Order]


def new_order(chance: Chance, drug: str) -> Order:
    medicine = _MEDICINES[drug]
    return Order(drug, chance.choice(medicine.doses_mg), chance.choice(medicine.times_a_day))


def choose_medications(chance: Chance, person: Person, admission: Admission, previous: list[Order]) -> Medications:
    """Return the lists of an admission. `previous` is what the patient took after the one before."""
    home = {order.drug: order for order in previous}
    for drug, medicine in _MEDICINES.items():
        is_indicated = any(person.has(condition, admission.arrival) for condition in medicine.indications)
        if is_indicated and _can_add(person, drug, home) and chance.happens(medicine.share * (0.3 if previous else 1)):
            home[drug] = new_order(chance, drug)
    lists = Medications(list(home.values()), [], [], [])
    if admission.died:
        return lists
    for drug, order in home.items():
        harms_kidney = (
            drug in ("lisinopril", "losartan", "spironolactone", "metformin") and admission.kidney_injury > 1.4
        )
        is_unsafe = harms_kidney or (drug in _BLOOD_THINNERS and admission.illness == "gi_bleed")
        if chance.happens(0.7 if is_unsafe else 0.07):
            (lists.held if chance.happens(0.6) else lists.stopped).append(order)
        else:
            lists.at_discharge.append(new_order(chance, drug) if chance.happens(0.2) else order)
    started = [course.drug for course in admission.drugs if course.doses and course.drug in _MEDICINES]
    for drug in [*started, *["pantoprazole"] * (admission.illness == "gi_bleed")]:
        if _can_add(person, drug, home) and chance.happens(0.65):
            home[drug] = new_order(chance, drug)
            lists.at_discharge.append(home[drug])
    return lists


def _can_add(person: Person, drug: str, taken: dict[str, Order]) -> bool:
    if drug in ("apixaban", "warfarin") and drug != anticoagulant_of(person):
        return False
    return not any(
        drug == other or drug == _ALTERNATIVES.get(other) or other == _ALTERNATIVES.get(drug) for other in taken
    )


def drug_name(chance: Chance, drug: str) -> str:
    medicine = _MEDICINES[drug]
    return medicine.brand if chance.happens(0.13) else medicine.label


def order_text(chance: Chance, order: Order, as_tablets: bool = False) -> str:
    name, frequency = drug_name(chance, order.drug), chance.choice(_FREQUENCIES[order.times_a_day])
    if not as_tablets:
        return f"{name} {order.dose_mg:g} mg PO {frequency}"
    count, strength = "One (1)", order.dose_mg
    if strength / 2 in _MEDICINES[order.drug].doses_mg and chance.happens(0.5):
        count, strength = "Two (2)", strength / 2
    elif strength == 12.5:
        count, strength = "0.5", 25
    return f"{name.lower()} {strength:g} mg Tablet Sig: {count} Tablet PO {frequency}"


def admission_list(chance: Chance, lists: Medications) -> str:
    if not lists.on_admission:
        return "None."
    items = [order_text(chance, order) for order in lists.on_admission]
    return "The Preadmission Medication list is accurate and complete.\n" + _numbered(items)


def _free_order_texts(wording: Chance, order: Order, before: Order | None) -> list[str]:
    """Return the order in a prescriber's own words, as one item of the list or as two."""
    dose, doses = order.dose_mg, _MEDICINES[order.drug].doses_mg
    often, route = _PLAIN_FREQUENCIES[order.times_a_day], "[PO|by mouth|orally]"
    usual = f"{{name}} {dose:g}[ mg| mg|mg] {route} {often}"
    forms = [usual, usual + wording.choice(_REMARKS if before else _REMARKS[1:])]
    if dose / 2 in doses:
        forms.append(f"{{name}} {dose / 2:g} mg tablets, take [2|two] [tablets|tabs] {route} {often}")
        forms.append(f"{{name}} {dose:g} mg (2 x {dose / 2:g} mg) {route} {often}")
    if dose * 2 in doses and order.drug not in ("apixaban", "atorvastatin"):
        forms.append(f"{{name}} {dose * 2:g} mg tablets, take [half a|1/2|one-half] tablet {route} {often}")
    if order.times_a_day > 1:
        count = ("two", "three")[order.times_a_day - 2]
        forms.append(f"{{name}} {order.daily_mg:g} mg {route} [daily|per day] in {count} divided doses")
    if order.drug == "metformin":
        forms.append(f"{{name}} {dose / 1000:g} g {route} {often}")
    if order.times_a_day == 2 and order.drug in ("furosemide", "torsemide"):
        morning = f"{{name}} {dose * 1.5:g} mg {route} [QAM|every morning]"
        evening = f"{dose / 2:g} mg {route} [QPM|every evening]"
        forms += [f"{morning} and {evening}", f"{morning}\n{{name}} {evening}"] * 2
    if before and before.dose_mg != dose and before.times_a_day == order.times_a_day:
        verb, old = "increased" if dose > before.dose_mg else "reduced", f"{before.dose_mg:g} mg"
        forms = [
            f"{usual} ([was|previously|{verb} from] {old})",
            f"{{name}} {verb} from {old} to {dose:g} mg {route} {often}",
        ]
    return compose(wording, wording.choice(forms), name=drug_name(wording, order.drug)).split("\n")


def discharge_list(chance: Chance, wording: Chance, lists: Medications) -> str:
    as_tablets = chance.happens(0.25)
    is_free = not as_tablets and wording.happens(0.45)
    before = {order.drug: order for order in lists.on_admission}
    entries = []
    for order in lists.at_discharge:
        item = order_text(chance, order, as_tablets)
        if chance.happens(0.06):
            item += "\nHold for a day and call your doctor if you feel faint."
        elif not as_tablets and order not in lists.on_admission and chance.happens(0.5):
            item += f"\nRX *{order.drug} {order.dose_mg:g} mg 1 tablet(s) by mouth Disp #*30 Tablet Refills:*0"
        entries.append(_free_order_texts(wording, order, before.get(order.drug)) if is_free else [item])
    entries += [[other] for other in chance.sample(_OTHERS, chance.randint(0 if entries else 1, 2))]
    chance.shuffle(entries)
    items = [item for entry in entries for item in entry]
    for order in lists.held:
        text = order_text(chance, order)
        held = f"HELD- {text} This medication was held. Do not restart it until told to by your doctor."
        items.append(held if chance.happens(0.75) and not is_free else text + compose(wording, _HELD))
    text = _numbered(items)
    if lists.stopped and chance.happens(0.7):
        heading = chance.choice(("STOP taking", "Discontinued"))
        text += f"\n{heading}:\n" + _numbered([order_text(chance, order) for order in lists.stopped])
    return text


def _numbered(items: list[str]) -> str:
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))
