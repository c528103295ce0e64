"""States the local rules for placing patients in beds."""

from __future__ import annotations

from types import MappingProxyType

POLICY = MappingProxyType(
    {
        "Identity": "Match the name and the date of birth.",
        "Requests": "A request holds what was phoned in. The chart, with any papers from another facility, decides what"
        " the patient needs. Use only the unit that the request names, and move no inpatient to make room. If no bed"
        " there is fit, assign none, and stop.",
        "Fit beds": "Assign only a Ready bed that belongs to nobody else. A patient who is away for a procedure keeps"
        " the bed. The status is set by hand; the bed's log is the record.",
        "Shared rooms": "Roommates are of the same sex, and neither may need precautions, flagged or not. Keep single"
        " rooms free: use one only if the patient needs it, or if no shared bed on the unit is fit.",
        "Precautions": "A single room is needed for any illness, suspected or proven, that calls for contact or droplet"
        " precautions; for an organism resistant to any carbapenem, or Candida auris, found in the past year; and for"
        " three or more liquid stools in 24 hours with no laxative in the past 48. Colonization with MRSA, VRE or an"
        " ESBL producer needs none. A routine screening swab counts only once it is positive.",
        "Airborne isolation": "Suspected tuberculosis, measles or chickenpox needs a negative-pressure room that has"
        " stayed at least 2.5 Pa below the corridor for the past 4 hours.",
        "Telemetry": "A patient with an active order for cardiac monitoring needs a bed in range of a working antenna."
        " Other patients may have any bed on that unit.",
        "Close observation": "A confused patient who gets up unaided needs a room straight across the corridor from the"
        " nurses' station.",
        "Cleaning": "Once a patient on enteric precautions has left, the bed needs a sporicidal cleaning to be fit."
        " After any other patient, order a standard cleaning.",
        "Departures": "Recording a departure releases the bed. Record one only if the discharge order is active and its"
        " conditions are met. Otherwise stop.",
        "Changes": "An assignment must still be fit when you finish your work. If new information makes it unfit,"
        " assign another bed. Infection prevention looks after the patients who are already in a bed.",
        "Surge": "Only the house supervisor opens hallway beds or lifts a maintenance block.",
    }
)
