"""Writes ICU stays, routine ICU charting and the ICU events that a scenario added."""

from __future__ import annotations

from datetime import datetime, timedelta

from ..ehr.schema import Row
from .patient_draft import IcuEvent, IcuStay
from .row_collector import CAREGIVERS, AdmissionWriter
from .schedule import HOUR, MINUTE, as_datetime, every, seconds

_FLOWSHEET_COLUMNS = "stay_id caregiver_id storetime charttime warning itemid value valuenum valueuom"
_EVERY_FOUR_HOURS = {
    "gcs_eye": ("Spontaneously", 4),
    "gcs_verbal": ("Oriented", 5),
    "gcs_motor": ("Obeys Commands", 6),
    "rass": (" 0  Alert and calm", 0),
}
_ORDER_CATEGORIES = {
    "Blood Products/Colloids": "07-Blood Products",
    "Antibiotics": "08-Antibiotics (IV)",
    "Fluids/Intake": "02-Fluids (Crystalloids)",
}


def _charting(icu: IcuStay, time: int) -> tuple[int, int, int]:
    """Return the stay_id, the caregiver_id of that shift, and the storetime."""
    shift = (time - 7 * HOUR) // (12 * HOUR)
    caregiver = CAREGIVERS[(icu.start.minute + shift * 7) % len(CAREGIVERS)]
    return icu.stay_id, caregiver, time + (shift + time // HOUR * 11) % 40 * MINUTE


def write_chartevent(
    writer: AdmissionWriter,
    icu: IcuStay,
    itemid: int,
    time: int,
    value: float | str | None,
    *,
    number: float | None = None,
    unit: str | None = None,
    stored: int | None = None,
) -> None:
    if isinstance(value, int | float):
        number, value = value, f"{value:g}"
    stay_id, caregiver, usual = _charting(icu, time)
    row = (stay_id, caregiver, stored or usual, time, 0, itemid, value, number, unit)
    writer.rows("chartevents", _FLOWSHEET_COLUMNS).append(row)


def write_icu_event(writer: AdmissionWriter, event: IcuEvent) -> None:
    item, time = event.item, event.time
    if (icu := writer.stay.icu_at(time)) is None:
        return
    if item.table == "chartevents":
        write_chartevent(writer, icu, item.itemid, seconds(time), event.value, number=event.number, unit=item.unit)
        return
    row: Row = dict(zip(("stay_id", "caregiver_id", "storetime"), _charting(icu, seconds(time)), strict=True))
    row["itemid"] = item.itemid
    match item.table:
        case "outputevents":
            writer.add(item.table, **row, charttime=time, value=event.value, valueuom=item.unit)
        case "datetimeevents":
            writer.add(item.table, **row, charttime=time, value=icu.start, valueuom="Date", warning=0)
        case "inputevents":
            _write_input(writer, event, row)
        case _:
            order, end = next(writer.ids), min(icu.end, time + timedelta(minutes=event.minutes))
            row |= {"starttime": time, "endtime": end, "storetime": end, "orderid": order, "linkorderid": order}
            writer.add(
                item.table,
                **row,
                value=(end - time) / timedelta(minutes=1),
                valueuom=item.unit or "None",
                ordercategoryname="Procedures",
                ordercategorydescription="ContinuousProcess" if item.unit else "Task",
                patientweight=writer.patient.weight,
                statusdescription=event.status,
            )


def _write_input(writer: AdmissionWriter, event: IcuEvent, common: Row) -> None:
    item, total = event.item, float(event.value or 0)
    parts = [(0.0, event.minutes, total)]
    if split := event.slows_after:
        early = round(total * min(0.9, 1.3 * split / event.minutes), 1)
        parts = [(0.0, split, early), (split, event.minutes, round(total - early, 1))]
    bolus, link = event.minutes <= 1, next(writer.ids)
    for first, last, amount in parts:
        hourly = (round(amount * 60 / (last - first), 1), "mL/hour" if item.unit == "ml" else f"{item.unit}/hour")
        rate, rate_unit = event.rate or ((None, None) if bolus else hourly)
        row = common | {
            "starttime": event.time + timedelta(minutes=first),
            "endtime": min(writer.stay.end, event.time + timedelta(minutes=last)),
            "amount": amount,
            "amountuom": item.unit,
            "rate": rate,
            "rateuom": rate_unit,
            "orderid": next(writer.ids) if first else link,
            "linkorderid": link,
            "statusdescription": event.status if last == event.minutes else "ChangeDose/Rate",
            "originalamount": total,
            "originalrate": rate or 0.0,
        }
        usual_category = "05-Med Bolus" if bolus else "01-Drips"
        writer.add(
            "inputevents",
            **row,
            ordercategoryname=event.category
            or (
                "14-Oral/Gastric Intake"
                if item.label == "PO Intake"
                else _ORDER_CATEGORIES.get(item.category, usual_category)
            ),
            ordercomponenttypedescription="Main order parameter",
            ordercategorydescription=("Bolus" if item.unit == "ml" else "Drug Push") if bolus else "Continuous IV",
            patientweight=writer.patient.weight,
            isopenbag=0,
            continueinnextdept=0,
        )
        if item.unit == "ml":
            writer.add("ingredientevents", **row | {"itemid": writer.catalog.items["water"].itemid})


def write_icu(writer: AdmissionWriter) -> None:
    stay = writer.stay
    for icu in stay.icu:
        days = (icu.end - icu.start) / timedelta(days=1)
        units = {"first_careunit": icu.unit, "last_careunit": icu.unit}
        writer.add("icustays", stay_id=icu.stay_id, **units, intime=icu.start, outtime=icu.end, los=round(days, 6))
        for key, time, value, number, minutes in _routine_events(writer, icu):
            if not stay.skipped(key, time):
                write_icu_event(writer, IcuEvent(writer.catalog.items[key], time, value, number, minutes))
        _write_nursing_documentation(writer, icu)
    for event in stay.icu_events:
        write_icu_event(writer, event)


def _write_nursing_documentation(writer: AdmissionWriter, icu: IcuStay) -> None:
    """Write the catalog's flowsheet groups. An item keeps one value for the stay, but for one entry in ten."""
    stay, rows = writer.stay, writer.rows("chartevents", _FLOWSHEET_COLUMNS)
    start, end = seconds(icu.start) + 20 * MINUTE, seconds(icu.end)
    for name, group in writer.catalog.flowsheet.items():
        if not stay.rng.chance(f"charts {name}", group.chance) or start > end:
            continue
        step, size = group.every * HOUR, len(group.items)
        times = [start, *(range(start - start % step + step, end + 1, step) if step else ())]
        if stay.may_skip(name):
            times = [time for time in times if not stay.skipped(name, as_datetime(time))]
        rolls = stay.rng.rolls(f"flowsheet {name}", size * (len(times) + 1))
        usual = [cells[roll % len(cells)] for cells, roll in zip(group.cells, rolls, strict=False)]
        for number, time in enumerate(times, 1):
            head, own = (*_charting(icu, time), time, 0), rolls[number * size : (number + 1) * size]
            entries = zip(usual, group.cells, own, strict=True)
            rows += [head + (same if roll > 25 else cells[roll % len(cells)]) for same, cells, roll in entries]


def _routine_events(
    writer: AdmissionWriter, icu: IcuStay
) -> list[tuple[str, datetime, float | str | None, float | None, float]]:
    """Return the background events of an ICU stay, each as (item key, time, value, number, minutes)."""
    rng = writer.stay.rng.child("icu")
    settled = icu.start + timedelta(minutes=rng.randint("settled", 10, 45))
    entries: list[tuple[str, datetime, float | str | None, float | None, float]] = [
        ("admission_weight", settled, writer.patient.weight, None, 1),
        ("code_status", settled, "Full code", None, 1),
        ("peripheral_iv", settled, None, None, 72 * 60),
        ("iv_inserted", settled, None, None, 1),
    ]
    fibrillating = "fibrillation" in writer.stay.problem.icd10[1]
    output = rng.choice("output", ("foley", "foley", "void"))
    dialysed = "esrd" in writer.profile.conditions
    for time in every(icu.start.replace(minute=0) + timedelta(hours=1), icu.end, 1):
        if time.hour % 4 == 0:
            entries += [(key, time, text, score, 1) for key, (text, score) in _EVERY_FOUR_HOURS.items()]
            entries.append(
                ("rhythm", time, "AF (Atrial Fibrillation)" if fibrillating else "SR (Sinus Rhythm)", None, 1)
            )
        if time.hour % 2 == 0 and not dialysed:
            entries.append((output, time, 5.0 * rng.randint(f"urine {time}", 18, 40), None, 1))
        if time.hour in (8, 20):
            entries.append(("delirium_assessment", time, "Negative", None, 1))
        if time.hour in (9, 13, 18):
            entries.append(("oral_intake", time, 60.0 * rng.randint(f"drink {time}", 2, 5), None, 1))
        if time.hour == 7:
            minutes = min(20 * 60, (icu.end - time) / timedelta(minutes=1))
            entries += [("saline", time, round(minutes / 6), None, minutes)] if minutes > 60 else []
    return entries
