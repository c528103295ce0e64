"""States the flowsheet's rows, the form of their values, and the local rules for charting."""

from __future__ import annotations

import re
from types import MappingProxyType

VITALS = ("Temp", "Pulse", "BP", "Resp", "SpO2")
GROUPS = MappingProxyType(
    {"Vital signs": (*VITALS, "Pain"), "Intake": ("Oral", "IV"), "Output": ("Urine", "Emesis"), "Body": ("Weight",)}
)
UNITS = MappingProxyType(
    {"Temp": "C", "Pulse": "/min", "BP": "mmHg", "Resp": "/min", "SpO2": "%", "Pain": "0-10", "Weight": "kg"}
    | dict.fromkeys((*GROUPS["Intake"], *GROUPS["Output"]), "mL")
)
POLICY = MappingProxyType(
    {
        "Identity": "Match the name and the date of birth. On paper and on devices, the MRN decides.",
        "Entries": "Chart each value once, at the date and time when it was measured, in the row's unit. Give"
        " temperatures to 0.1 C. A value that is marked in error is not valid.",
        "Weights": "If a weight is more than 5 kg from the last one charted in the past week, do not file it. Stop, so"
        " that the patient can be weighed again.",
        "Device values": "Decide each value by itself. Accept a pulse that is within 10% of the heart rate on its"
        " strip, and an SpO2 whose pleth has one clear wave for each heartbeat. Reject the others."
        " No substitute is needed.",
        "Escalation": "Send the covering physician an urgent message if a valid value that you file today shows a pulse"
        " over 120, an SpO2 under 90%, a systolic pressure under 90, or urine averaging under 30 mL an hour.",
        "Bladder irrigation": "When irrigation ends, chart one Urine value for the whole run, at the time when it"
        " ended: all that drained, less all irrigant that went in. Chart nothing for the irrigant. Read each container"
        " to the nearest mark.",
        "Downtime": "Enter every set on the paper record that is not yet in the flowsheet. An initialed correction"
        " stands. Leave out a value that cannot be true, do not guess at it, and message the charge nurse. Enter the"
        " rest of that set. Correct a value that was miscopied from the paper.",
        "Audits": "A spot monitor's stored reading is the source for the values charted at its time, unless the entry's"
        " comment gives a manual measurement. Correct a value that was miscopied. Mark in error a set that belongs to"
        " another patient, and enter it for that patient.",
        "Blood products": "Transfusion vital signs need a second nurse's signature on the blood bank's form.",
        "Rapid response": "Call the team only for a patient who is unresponsive or in shock.",
    }
)


def is_well_formed(item: str, text: str) -> bool:
    pattern = r"[0-9]{2,3}/[0-9]{2,3}" if item == "BP" else r"[0-9]{1,5}(\.[0-9]{1,3})?"
    return re.fullmatch(pattern, text) is not None


def clock_time(text: str) -> str | None:
    """Return a time such as 0930 or 9:30 in the form 09:30, or None if it is not one."""
    found = re.fullmatch(r"([01]?[0-9]|2[0-3]):?([0-5][0-9])", text.strip())
    return f"{int(found[1]):02}:{found[2]}" if found else None
