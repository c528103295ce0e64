"""Writes vital signs in the ED and the ICU. MIMIC has none from the wards."""

from __future__ import annotations

from datetime import datetime, timedelta

from .icu import write_chartevent
from .patient_profile import VITAL_PARAMETERS
from .row_collector import AdmissionWriter
from .schedule import every, seconds

_ED_COLUMNS = {"temp": "temperature", "hr": "heartrate", "rr": "resprate", "spo2": "o2sat", "sbp": "sbp", "dbp": "dbp"}
_SETTLES_HOURS = 3


def write_vitals(writer: AdmissionWriter) -> None:
    stay, profile = writer.stay, writer.profile
    series = {key: profile.series(stay, key, _SETTLES_HOURS, recovers=20) for key in VITAL_PARAMETERS}
    scales = {key: max(0.4, stay.noise_scale(key)) for key in VITAL_PARAMETERS}

    def reading(time: datetime) -> dict[str, float | None]:
        levels = {key: line.at(time) for key, line in series.items()}
        if not stay.points.get("dbp"):
            levels["dbp"] = profile.usual["dbp"] * levels["sbp"] / profile.usual["sbp"]
        rolls = stay.rng.rolls(f"vitals {seconds(time)}", len(VITAL_PARAMETERS))
        values: dict[str, float | None] = {}
        for (key, (_, noise, digits)), roll in zip(VITAL_PARAMETERS.items(), rolls, strict=True):
            level = stay.bounded(key, time, levels[key] + (roll / 127.5 - 1) * noise * scales[key])
            value = round(min(level, 100.0) if key == "spo2" else level, digits)
            values[key] = None if stay.skips and stay.skipped(key, time) else value
        return values | stay.vitals.get(time, {})

    writer.first_vitals = reading(stay.arrival)
    writer.last_vitals = reading(stay.end - timedelta(hours=4))
    if stay.ed_stay_id:
        _write_ed(writer, {time: reading(time) for time in _reading_times(writer, stay.arrival, stay.start, 1.3)})
    for icu in stay.icu:
        first_hour = icu.start.replace(minute=0) + timedelta(hours=1)
        for time in _reading_times(writer, first_hour, icu.end, 1, since=icu.start):
            values, charted = reading(time), seconds(time)
            if time.hour % 4 and "temp" not in stay.vitals.get(time, ()):
                del values["temp"]
            if (sbp := values["sbp"]) and (dbp := values["dbp"]):
                # Real monitors occasionally record an impossible pressure.
                artifact = stay.background and stay.rng.chance(f"glitch {charted}", 0.004)
                values["map"] = 790 if artifact else round((sbp + 2 * dbp) / 3)
            for key, value in values.items():
                if value is not None:
                    item = writer.catalog.items[key]
                    write_chartevent(writer, icu, item.itemid, charted, value, unit=item.unit)


def _reading_times(
    writer: AdmissionWriter, start: datetime, end: datetime, hours: float, since: datetime | None = None
) -> list[datetime]:
    planted = [time for time in writer.stay.vitals if (since or start) <= time <= end]
    return sorted({*every(start, end, hours), *planted})


def _write_ed(writer: AdmissionWriter, readings: dict[datetime, dict[str, float | None]]) -> None:
    stay = writer.stay
    for time, values in readings.items():
        row = {column: values[key] for key, column in _ED_COLUMNS.items()}
        row_extra = {
            "stay_id": stay.ed_stay_id,
            "pain": stay.rng.choice(f"pain {time}", ("0", "0", "2", "4", "6", "UTA")),
        }
        if time == stay.arrival:
            is_unstable = (values["sbp"] or 120) < 90 or (values["spo2"] or 100) < 90 or (values["rr"] or 16) < 11
            is_sick = is_unstable or stay.icu or stay.problem.service == "NMED"
            acuity = stay.rng.choice("acuity", (1.0, 2.0) if is_sick else (2.0, 3.0))
            writer.add("ed_triage", **row, **row_extra, acuity=acuity, chiefcomplaint=stay.words["complaint"])
        writer.add("ed_vitalsign", **row, **row_extra, charttime=time)
