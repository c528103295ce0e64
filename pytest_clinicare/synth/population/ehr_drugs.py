"""Makes the rows of prescriptions and emar."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from .ehr_chart import DAY, HOUR, Chart, whole_hour, whole_minute
from .person import Admission, Drug, DrugCourse


class _Product(NamedTuple):
    name: str
    route: str
    dose: str
    unit: str = "mg"


def _products(route: str, dose: str, names: dict[str, float]) -> dict[_Product, float]:
    return {_Product(name, route, dose): weight for name, weight in names.items()}


_PRODUCTS: dict[Drug, dict[_Product, float]] = {
    "amiodarone": _products("PO/NG", "200", {"Amiodarone": 6}) | _products("IV DRIP", "0.5-1", {"Amiodarone": 4}),
    "haloperidol": _products("IV", "0.5-2", {"Haloperidol": 8, "Haldol": 2}),
    "ondansetron": _products("IV", "4", {"Ondansetron": 8, "Zofran": 0.6})
    | _products("PO", "4", {"Ondansetron ODT": 1.5}),
    "quetiapine": _products("PO/NG", "25", {"QUEtiapine Fumarate": 6, "Quetiapine Fumarate": 2, "SEROquel": 2}),
    "levofloxacin": _products("IV", "750", {"Levofloxacin": 7, "LevoFLOXacin": 3}),
    "azithromycin": _products("PO/NG", "250", {"Azithromycin": 7}) | _products("IV", "500", {"Azithromycin ": 3}),
    "furosemide": _products("IV", "40", {"Furosemide": 6, "Furosemide-Heart Failure": 0.5})
    | _products("PO/NG", "40", {"Furosemide": 3, "Lasix": 0.5}),
    "metoprolol": _products(
        "PO/NG", "25", {"Metoprolol Tartrate": 7, "Metoprolol Succinate XL": 2.5, "Toprol XL": 0.5}
    ),
    "lisinopril": _products("PO/NG", "10", {"Lisinopril": 9, "lisinopril": 1}),
    "apixaban": _products("PO/NG", "5", {"Apixaban": 8.5, "Eliquis": 1.5}),
    "warfarin": _products("PO/NG", "5", {"Warfarin": 8.5, "Coumadin": 1.5}),
    "heparin": {
        _Product("Heparin", "SC", "5,000", "UNIT"): 8,
        _Product("Heparin Sodium", "IV DRIP", "25,000", "UNIT"): 2,
    },
    "vancomycin": _products("IV", "1000", {"Vancomycin": 9, "Vancomycin HCl": 1}),
}
# Each has the share of admissions in which it is ordered.
_OTHER_PRODUCTS = {
    _Product("Acetaminophen", "PO/NG", "325-650"): 0.4,
    _Product("Atorvastatin", "PO/NG", "40"): 0.2,
    _Product("Pantoprazole", "PO", "40"): 0.15,
    _Product("MetRONIDAZOLE (FLagyl)", "IV", "500"): 0.04,
    _Product("Metoclopramide", "IV", "10"): 0.04,
    _Product("AmLODIPine", "PO/NG", "5"): 0.08,
    _Product("Torsemide", "PO/NG", "20"): 0.02,
    _Product("Heparin Flush (10 units/ml)", "IV", "2", "mL"): 0.14,
    _Product("Heparin Flush (100 units/ml)", "IV", "5", "mL"): 0.03,
    _Product("Heparin Dwell (1000 Units/mL)", "DWELL", "2000-8000", "UNIT"): 0.02,
    _Product("Vancomycin Oral Liquid", "PO/NG", "125"): 0.03,
    _Product("vancomycin", "ORAL", "125"): 0.01,
    _Product("Vancomycin Enema", "PR", "500"): 0.006,
    _Product("Levofloxacin 0.5% Ophth Soln", "BOTH EYES", "1", "DROP"): 0.008,
}
_SALINE_FLUSH = _Product("Sodium Chloride 0.9%  Flush", "IV", "3", "mL")
_GIVEN = {
    "Administered": 91,
    "Delayed Administered": 5,
    "Administered in Other Location": 2.5,
    "Partial Administered": 1.5,
}
_STARTED = {"Started": 80, "Delayed Started": 10, "Started in Other Location": 10}
_RESUMED = {"Restarted": 6, "Administered Bolus from IV Drip": 4}
_NOT_GIVEN = {"Not Given": 70, "Hold Dose": 20, "": 5, "Delayed ": 5}


class _Record:
    """Writes the orders and the administration record of one admission."""

    def __init__(self, chart: Chart, admission: Admission) -> None:
        self.chart, self.admission = chart, admission
        # The electronic record reached the wards over several years.
        self.has_emar = chart.chance(0.45 if chart.real_year(admission) <= 2011 else 0.95)
        self.product = _SALINE_FLUSH
        self.order: tuple[str, int] = ("", 0)

    def add_order(self, product: _Product, start: datetime, stop: datetime | None) -> None:
        """Add an order, to which the entries that are added next belong."""
        chart = self.chart
        number = len(chart.rows["prescriptions"]) + 1
        poe_id, pharmacy_id = f"{chart.person.subject_id}-{number}", chart.new_id(10_000_000, 80_000_000)
        self.product, self.order = product, (poe_id, pharmacy_id)
        head = (self.admission.hadm_id, pharmacy_id, poe_id, number, chart.provider(), start, stop)
        parts = [("MAIN", product)]
        if product.route == "IV DRIP" or (product.name.startswith("Vancomycin") and product.route == "IV"):
            parts.append(("BASE", _Product("5% Dextrose", product.route, "250", "mL")))
        for kind, (name, route, dose, unit) in parts:
            form = "TAB" if route.startswith("PO") else "BAG" if len(parts) > 1 else "VIAL"
            code = f"{name[:4].upper().strip()}{dose.partition('-')[0].replace(',', '')}"
            cells = (kind, name, code, None, "0", f"{dose} {unit}", None, dose, unit, "1", form, None, route)
            chart.add("prescriptions", *head, *cells)

    def add_entry(self, at: datetime, event: str) -> None:
        chart, admission = self.chart, self.admission
        if not self.has_emar or not admission.arrival <= at <= admission.period.end:
            return
        poe_id, pharmacy_id = self.order
        # An entry lacks its product or its order at times, but never both. A bare name needs its order for the route.
        gap = chart.random.random()
        name = None if gap < 0.025 else self.product.name
        has_order = gap < 0.9 or self.product.route == "ORAL"
        has_admission = chart.chance(0.2 if at < admission.period.start else 0.975)
        due = whole_hour(at - chart.minutes(90, 240) if event.startswith("Delayed") else at + chart.minutes(0, 30))
        chart.add(
            "emar",
            *(admission.hadm_id if has_admission else None, None, None, poe_id, pharmacy_id if has_order else None),
            *(None, at, name, event, due, at + (chart.minutes(-10, 120) if chart.chance(0.2) else 0 * HOUR)),
        )

    def add_course(self, course: DrugCourse) -> None:
        chart = self.chart
        product = chart.pick(_PRODUCTS[course.drug])
        start, stop = whole_hour(course.ordered), whole_hour(course.stopped) + HOUR
        if chart.chance(0.05):
            # The first order was replaced before it was due to start.
            self.add_order(product, start + chart.random.choice((-1, 1, 2)) * HOUR, start - 2 * HOUR)
        is_cancelled = not course.doses and chart.chance(0.3)
        self.add_order(product, start, start - HOUR if is_cancelled else None if chart.chance(0.004) else stop)
        if is_cancelled:
            return
        is_infusion = product.route == "IV DRIP"
        for number, at in enumerate(course.doses):
            self.add_entry(at, chart.pick(_GIVEN if not is_infusion else _RESUMED if number else _STARTED))
        first = course.doses[0] if course.doses else course.stopped
        if first > course.ordered + HOUR and chart.chance(0.45):
            refused = whole_minute(course.ordered + (first - course.ordered) * chart.random.uniform(0.1, 0.8))
            self.add_entry(refused, "Not Started" if is_infusion else chart.pick(_NOT_GIVEN))
        if course.doses and is_infusion:
            self.add_entry(first + chart.minutes(30, 300), chart.pick({"Confirmed": 8, "Rate Change": 2}))
            self.add_entry(
                course.doses[-1] + chart.minutes(60, 300), chart.pick({"Stopped": 3, "Stopped - Unscheduled": 1})
            )
        elif course.doses and chart.chance(0.25):
            self.add_entry(chart.random.choice(course.doses) + chart.minutes(200, 500), chart.pick(_NOT_GIVEN))

    def add_other_product(self, product: _Product) -> None:
        chart, period = self.chart, self.admission.period
        start = whole_minute(period.start + min(period.end - period.start, 2 * DAY) * chart.random.uniform(0.05, 0.6))
        self.add_order(product, whole_hour(start), whole_hour(period.end) + HOUR)
        events = {"Flushed": 6, "Not Flushed": 2, "Administered": 2} if "Flush" in product.name else _GIVEN
        for day in range(1 if product is _SALINE_FLUSH else 2):
            self.add_entry(start + day * DAY, chart.pick(events))


def add_drugs(chart: Chart) -> None:
    for admission in chart.person.admissions:
        record = _Record(chart, admission)
        record.add_other_product(_SALINE_FLUSH)
        for course in admission.drugs:
            record.add_course(course)
        for product, share in _OTHER_PRODUCTS.items():
            if chart.chance(share):
                record.add_other_product(product)
    entries = chart.rows["emar"]
    chart.random.shuffle(entries)
    for number, entry in enumerate(entries, start=1):
        entry[2:4] = f"{chart.person.subject_id}-{number}", number
