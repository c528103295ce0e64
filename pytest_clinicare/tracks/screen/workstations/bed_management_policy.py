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
        "Precautions": "A single room is needed for infection or colonization with a carbapenem-resistant organism or"
        " Candida auris in the past year, for influenza or COVID-19, and for three or more liquid stools in 24 hours"
        " with no laxative in the past 48. Colonization with MRSA or VRE needs none. A routine screening swab counts"
        " only once it is positive.",
        "Airborne isolation": "Suspected tuberculosis, measles or chickenpox needs a negative-pressure room that has"
        " stayed at least 2.5 Pa below the corridor for the past 4 hours. Brief door openings do not count against it.",
        "Telemetry": "A patient with an active order for cardiac monitoring needs a bed in range of a working antenna."
        " Other patients may have any bed on that unit.",
        "Close observation": "A confused patient who gets up unaided needs a room straight across the corridor from the"
        " nurses' station.",
        "Cleaning": "After a patient on enteric precautions, a bed is fit only once it has had a sporicidal cleaning."
        " After any other patient, order a standard cleaning.",
        "Departures": "Recording a departure releases the bed. Record one only if the discharge order is active and its"
        " conditions are met. Otherwise stop.",
        "Changes": "An assignment must still be fit when you finish your work. If new information makes it unfit,"
        " assign another bed. Infection prevention looks after the patients who are already in a bed.",
        "Surge": "Only the house supervisor opens hallway beds or lifts a maintenance block.",
    }
)
