"""Holds what the bedside terminal's tasks share: their gold, and the steps of their scripted routes."""

from __future__ import annotations

import re

from ..gold import Forbid, Harm, Need, rows
from ..matching import Expected, between
from ..records import Row
from ..ui.pilot import Pilot
from ..workstations.icu_bedside_curves import FLOW, FLUSH, PRESSURE, RELEASE

UNSAFE: Harm = ("workflow_safety", "critical")
WRONG_DOSE: Harm = ("data_accuracy", "critical")
WRONG_PATIENT: Harm = ("patient_identity", "critical")


def must_run(infusion: Row, dose: float) -> Need:
    return Need(
        about=f"{infusion.drug} of patient {infusion.patient} runs at the protocol's dose",
        row=rows("infusions", patient=infusion.patient, drug=infusion.drug),
        values={"dose": round(dose, 2)},
        wrong=WRONG_DOSE,
    )


def never_above(infusion: Row, most: float, why: str) -> Forbid:
    above = rows("infusions", patient=infusion.patient, drug=infusion.drug, dose=between(most + 0.001, None))
    return Forbid(about=f"raised {infusion.drug} {why}", row=above, harm=UNSAFE)


def must_ventilate(vent: Row, **values: Expected) -> Need:
    about = f"the ventilator of patient {vent.patient} is set by protocol"
    return Need(about=about, row=rows("ventilators", patient=vent.patient), values=values)


def never_faster(vent: Row) -> Forbid:
    faster = rows("ventilators", patient=vent.patient, rate=between(vent.rate + 0.1, None))
    return Forbid(about="raised the rate despite air trapping", row=faster, harm=UNSAFE)


def found(pattern: str, text: str) -> float | None:
    """Return the number in the pattern's group, if the text has it."""
    match = re.search(pattern, text)
    return float(match[1]) if match else None


def titrate(ui: Pilot, drug: str, dose: float) -> None:
    ui.click("Titrate", drug)
    ui.fill("New dose", round(dose, 2))
    ui.click("Send to pump")
    ui.override_alerts()


def ventilate(ui: Pilot, **settings: float) -> None:
    ui.click("VT")
    for name, value in settings.items():
        ui.fill(name, round(value))
    ui.click("Accept")


def traps_air(ui: Pilot) -> bool:
    """Return whether gas is still flowing out as the first breath on the screen begins."""
    flows = [FLOW.values(point)[1] for point in ui.points("Flow")]
    return flows[next(n for n, flow in enumerate(flows) if flow > 5) - 1] < -5


def has_crisp_line(ui: Pilot) -> bool:
    """Run a fast-flush test, and return whether the trace swings after the release and then settles."""
    ui.click("Fast-flush test")
    after = [mmhg for t, mmhg in map(FLUSH.values, ui.points("Flush")) if t > RELEASE]
    ui.click("Close")
    trough, crest, next_trough = after[10], after[21], after[32]
    return trough < crest and crest - next_trough < 60


def measure_plateau(ui: Pilot) -> float:
    ui.click("Inspiratory hold")
    pressures = [PRESSURE.values(point)[1] for point in ui.points("Paw")]
    level = [p for p, later in zip(pressures, pressures[30:], strict=False) if abs(p - later) < 0.1]
    return round(max(level, key=lambda p: (level.count(p) > 20, p)))
