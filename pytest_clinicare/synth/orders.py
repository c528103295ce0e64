"""Writes the provider orders that are not for a drug, a test or a scan: the routine ones, and the scenario's."""

from __future__ import annotations

from .encounters import SERVICES
from .row_collector import AdmissionWriter
from .schedule import DAY, HOUR, MINUTE, seconds

_ON_ADMISSION = (
    ("General Care", "Vitals/Monitoring"),
    ("General Care", "Activity"),
    ("General Care", "Telemetry"),
    ("General Care", "Other"),
    ("General Care", "Therapeutic devices/DVT/Prophylaxis"),
    ("Nutrition", "Diet Order"),
    ("IV therapy", "IV access"),
)
_DAY_TO_DAY = (*_ON_ADMISSION, *[("General Care", "Other")] * 4, ("IV therapy", "IV access request"))
_ORDERS_A_DAY = 4


def write_orders(writer: AdmissionWriter) -> None:
    stay = writer.stay
    start, end = seconds(stay.start), seconds(stay.end)
    admitted = min(end, start + stay.rng.randint("orders", 2, 30) * MINUTE)
    writer.order(admitted, "ADT orders", "Admit", {"Admit to": SERVICES.get(stay.problem.service, "MEDICINE").title()})
    if not stay.skipped("code_status", stay.start + (stay.end - stay.start) * ((admitted - start) / (end - start))):
        writer.order(admitted, "General Care", "Code status", {"Code status": "Resuscitate (Full code)"})

    slots = range(admitted + HOUR, end - 8 * HOUR, DAY // _ORDERS_A_DAY)
    rolls = stay.rng.rolls("care orders", 3 * (len(_ON_ADMISSION) + len(slots)))
    placed = [(admitted, order) for order in _ON_ADMISSION]
    for slot, kind, delay in zip(slots, rolls[3 * len(placed) :: 3], rolls[3 * len(placed) + 1 :: 3], strict=True):
        placed.append((slot + delay * MINUTE, _DAY_TO_DAY[kind % len(_DAY_TO_DAY)]))
    for (time, order), roll in zip(placed, rolls[2::3], strict=True):
        ended = time + (6 + roll) * 20 * MINUTE
        writer.order(
            time, *order, ended=ended if roll < 150 and ended < end else None, ending=("Change", "D/C")[roll % 3 == 0]
        )

    if stay.rng.chance("therapy", 0.6):
        writer.order((start + end) // 2, "Consults", "Physical Therapy")
    for icu in stay.icu:
        for moved in (each for each in (icu.start, icu.end) if stay.start < each < stay.end):
            writer.order(max(start, seconds(moved) - 25 * MINUTE), "ADT orders", "Transfer")
    if not stay.died:
        leaving = max(admitted, end - stay.rng.randint("leaving", 40, 150) * MINUTE)
        writer.order(leaving, "ADT orders", "Discharge", {"Discharge When": "Discharge Now"})
    for own in stay.orders:
        writer.order(own.time, own.kind, own.subtype, own.details, ended=own.canceled)
