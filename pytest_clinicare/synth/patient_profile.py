"""Chooses a patient's chronic conditions, home drugs, and usual levels of labs and vital signs."""

from __future__ import annotations

import fnmatch
from dataclasses import dataclass
from datetime import timedelta

from .._errors import SetupError, unknown
from .clinical_catalog import Condition
from .patient_draft import PatientDraft, StayDraft
from .time_series import TimeSeries

VITAL_PARAMETERS = {  # usual range, noise, digits
    "hr": ((66, 86), 6, 0),
    "sbp": ((116, 138), 8, 0),
    "dbp": ((66, 78), 4, 0),
    "rr": ((15, 18), 2, 0),
    "spo2": ((96, 98), 1.5, 0),
    "temp": ((97.9, 98.6), 0.4, 1),
}


@dataclass(frozen=True)
class PatientProfile:
    conditions: dict[str, Condition]
    drugs_for: dict[str, list[str]]
    """Each condition's home drugs."""
    home: dict[str, float]
    """The dose of each home drug."""
    usual: dict[str, float]

    def series(self, stay: StayDraft, key: str, settles: float, recovers: float | None = None) -> TimeSeries:
        usual, hours = self.usual[key], (stay.end - stay.arrival) / timedelta(hours=1)
        typical = (stay.problem.labs | stay.problem.vitals).get(key, usual)
        return TimeSeries(
            usual=usual,
            on_arrival=usual + (typical - usual) * stay.rng.uniform(f"severity {key}", 0.75, 1.1),
            arrival=stay.arrival,
            recovers=recovers or (settles if settles > 100 else min(settles * 2, hours / 3)),
            settles=settles,
            points=sorted(stay.points.get(key, ())),
        )


def build_profile(patient: PatientDraft) -> PatientProfile:
    """Return the profile that the scenario asked for, with everything else chosen at random."""
    catalog, rng = patient.catalog, patient.rng
    conditions = {key: catalog.conditions[key] for key in patient.wanted}
    for key, condition in catalog.conditions.items():
        fits = patient.age >= condition.min_age + 5 and condition.sex in (None, patient.sex)
        clashes = any(key in other.excludes or name in condition.excludes for name, other in conditions.items())
        if fits and not clashes and key not in patient.unwanted and rng.chance(f"has {key}", condition.chance):
            conditions.setdefault(key, condition)

    drugs_for: dict[str, list[str]] = {}
    by_group = {catalog.drugs[drug].group: drug for drug in patient.takes}
    for key, condition in conditions.items():
        drugs_for[key] = []
        for choices in condition.drugs:
            allowed = [drug for drug in choices if not any(fnmatch.fnmatchcase(drug, glob) for glob in patient.avoids)]
            if drug := rng.choice(f"takes {choices}", allowed or [""]):
                # Two conditions that both call for a beta blocker get the same one.
                drugs_for[key].append(by_group.setdefault(catalog.drugs[drug].group, drug))
        drugs_for[key] = list(dict.fromkeys(drugs_for[key]))
    home = {
        drug: patient.takes.get(drug) or rng.choice(f"dose {drug}", catalog.drugs[drug].doses)
        for drug in [*(drug for drugs in drugs_for.values() for drug in drugs), *patient.takes]
    }

    ranges = {key: lab.usual for key, lab in catalog.labs.items()} | {
        key: spec[0] for key, spec in VITAL_PARAMETERS.items()
    }
    usual = {key: rng.uniform(f"usual {key}", *span) for key, span in ranges.items()}
    # The conditions that the scenario asked for come last, so that their levels override the others.
    sources = [*(catalog.drugs[drug].labs for drug in home), *(c.labs for c in reversed(conditions.values()))]
    for levels in sources:
        usual |= {key: level * rng.uniform(f"own {key}", 0.96, 1.04) for key, level in levels.items()}
    for key in patient.usual.keys() - usual.keys():
        raise SetupError(unknown("lab or vital sign", key, usual))
    if "creatinine" in patient.usual:
        usual["bun"] *= (patient.usual["creatinine"] / usual["creatinine"]) ** 0.7
    return PatientProfile(conditions, drugs_for, home, usual | patient.usual)
