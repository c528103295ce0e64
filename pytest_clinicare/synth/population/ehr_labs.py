"""Makes the rows of labevents, and their copies in the ICU flowsheet."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from .ehr_chart import DAY, HOUR, Chart, midnight, whole_minute
from .person import Admission, State
from .physiology import state_at


class _Test(NamedTuple):
    itemid: int
    analyte: str
    """The field of `State` that it measures."""
    unit: str
    digits: int
    error: float
    """The standard deviation of the result, as a share of it."""
    low: float
    high: float
    other_itemid: int | None = None
    """The item under which a second laboratory reports it."""
    flowsheet_itemid: int | None = None


_CREATININE = _Test(50912, "creatinine", "mg/dL", 1, 0.03, 0.5, 1.2, 52546, 220615)
_POTASSIUM = _Test(50971, "potassium", "mEq/L", 1, 0.025, 3.3, 5.1, 52610, 227442)
_RENAL = (_CREATININE, _POTASSIUM)
_CHEMISTRY = (
    *_RENAL,
    _Test(51006, "urea", "mg/dL", 0, 0.04, 6, 20, 52647),
    _Test(50983, "sodium", "mEq/L", 0, 0.007, 133, 145, 52623),
    _Test(50882, "bicarbonate", "mEq/L", 0, 0.04, 22, 32),
)
_MAGNESIUM = _Test(50960, "magnesium", "mg/dL", 1, 0.04, 1.6, 2.6)
_BLOOD_COUNT = (
    _Test(51222, "hemoglobin", "g/dL", 1, 0.02, 12, 16, 51640, 220228),
    _Test(51301, "white_cells", "K/uL", 1, 0.05, 4, 10, 51300),
    _Test(51265, "platelets", "K/uL", 0, 0.05, 150, 400, 51704),
)
_LACTATE = _Test(50813, "lactate", "mmol/L", 1, 0.06, 0.5, 2, 52442, 225668)
_WHOLE_BLOOD = (
    _Test(50822, "potassium", "mEq/L", 1, 0.035, 3.3, 5.1, None, 227464),
    _Test(50824, "sodium", "mEq/L", 0, 0.01, 133, 145),
    _Test(50811, "hemoglobin", "g/dL", 1, 0.03, 12, 16),
    _Test(52024, "creatinine", "mg/dL", 1, 0.05, 0.5, 1.2),
    _Test(50803, "bicarbonate", "mEq/L", 0, 0.05, 21, 30),
)
_TROPONIN = _Test(51003, "troponin", "ng/mL", 2, 0.06, 0, 0.01)
_NT_PROBNP = _Test(50963, "nt_probnp", "pg/mL", 0, 0.06, 0, 353)
# The unit in which a standby analyser reports an analyte, and how many of it make one of the usual unit.
_STANDBY_UNITS = {
    "creatinine": ("mg/L", 10),
    "urea": ("mg/L", 10),
    "magnesium": ("mg/L", 10),
    "hemoglobin": ("g/L", 10),
    "troponin": ("ng/L", 1000),
    "nt_probnp": ("ng/L", 1),
    "potassium": ("mmol/L", 1),
    "sodium": ("mmol/L", 1),
}
_STANDING_COMMENTS = {
    _TROPONIN: ("cTropnT > 0.10 ng/mL suggests acute MI.", "CTROPNT > 0.10 NG/ML SUGGESTS ACUTE MI."),
    _NT_PROBNP: ("Values < 450 make acute heart failure unlikely.", "LIMITS DEPEND ON AGE AND RENAL FUNCTION."),
}
_HEMOLYZED = (
    "HEMOLYSIS FALSELY ELEVATES K.",
    "Hemolysis falsely elevates this test.",
    "Specimen moderately hemolyzed.",
)
_NOT_HEMOLYZED = ("VERIFIED.  NOT HEMOLYZED.", "Specimen not Hemolyzed.", "NO HEMOLYSIS.", "QNS TO VERIFY HEMOLYSIS.")
_NO_RESULT = ("___", "UNABLE TO REPORT.  REDRAW IN 2 HOURS.", "QNS.")
# The item, unit and range of each test whose name is like that of a blood analyte.
_LOOK_ALIKES = (
    ((51082, "mg/dL", 20, 220), (51100, "mEq/L", 12, 130), (51097, "mEq/L", 8, 70), (51104, "mg/dL", 150, 900)),
    ((51516, "#/hpf", 0, 60),),
    ((51516, "#/hpf", 0, 8), (51082, "mg/dL", 20, 220)),
    ((50954, "IU/L", 130, 600),),
    ((50852, "%", 5, 11),),
    ((50910, "IU/L", 30, 700), (50911, "ng/mL", 1, 14)),
    ((50833, "mEq/L", 3, 9), (51052, "mg/dL", 0.5, 4), (51054, "IU/L", 60, 800)),
    ((51088, "mg/dL", 1, 12), (51076, "mEq/L", 5, 30), (51080, "mL/min", 10, 120)),
)


def add_labs(chart: Chart) -> None:
    person = chart.person
    for admission in person.admissions:
        _add_admission_labs(chart, admission)
    for visit in person.clinic_visits:
        if chart.chance(0.45):
            tests = [*_CHEMISTRY, *(_BLOOD_COUNT if chart.chance(0.4) else ())]
            if person.has("heart_failure", visit) and chart.chance(0.25):
                tests.append(_NT_PROBNP)
            _add_draw(chart, whole_minute(visit), tests, None)


def _add_admission_labs(chart: Chart, admission: Admission) -> None:
    def draw(at: datetime, tests: Sequence[_Test]) -> None:
        if admission.arrival <= at < admission.period.end:
            _add_draw(chart, at, tests, admission)

    if admission.kind == "elective" and chart.chance(0.6):
        # Tests before surgery are billed to the admission that follows.
        _add_draw(chart, whole_minute(admission.arrival) - chart.minutes(1440, 7000), _RENAL + _BLOOD_COUNT, admission)
    if admission.kind == "observation" and chart.chance(0.15):
        return
    first = whole_minute(admission.arrival) + chart.minutes(10, 100)
    illness = admission.illness
    draw(first, (*_CHEMISTRY, *_BLOOD_COUNT, *((_MAGNESIUM,) if chart.chance(0.6) else ())))
    if chart.chance(0.9 if illness in ("sepsis", "pneumonia", "gi_bleed") else 0.25):
        draw(first + chart.minutes(0, 3) * 4, _blood_gas(chart))
    if chart.chance(0.85 if illness == "heart_failure" else 0.4 if illness in ("copd", "atrial_fibrillation") else 0.1):
        draw(first, (_NT_PROBNP,))
    is_cardiac = illness in ("myocardial_infarction", "chest_pain")
    if is_cardiac or chart.chance(0.6 if illness in ("heart_failure", "atrial_fibrillation") else 0.2):
        for number in range(3 if is_cardiac else chart.random.randint(1, 2)):
            draw(first + number * chart.minutes(330, 420), (_TROPONIN,))
    for day in range(1, (admission.period.end - midnight(first)).days + 1):
        at = midnight(first) + day * DAY + chart.minutes(240, 450)
        if at > first + 4 * HOUR and chart.chance(0.92 if day <= 4 else 0.7):
            tests = [*(_CHEMISTRY if chart.chance(0.45) else _RENAL), *(_BLOOD_COUNT if chart.chance(0.45) else ())]
            draw(at, [*tests, _MAGNESIUM] if chart.chance(0.2) else tests)
    for stay in admission.icu_stays:
        start = whole_minute(stay.period.start)
        draw(start + chart.minutes(15, 200), _CHEMISTRY + _BLOOD_COUNT)
        for hours in (0, 6, 20):
            if chart.chance(0.35 + 0.5 * admission.severity):
                draw(start + hours * HOUR + chart.minutes(10, 240), _blood_gas(chart))
    if chart.chance(0.45):
        _add_look_alikes(chart, admission, min(first + chart.minutes(0, 1500), whole_minute(admission.period.end)))
    if not admission.died and chart.chance(0.03):
        at = whole_minute(admission.period.end) + chart.minutes(30, 600)
        if chart.person.death is None or at < chart.person.death:
            _add_draw(chart, at, _RENAL, admission)


def _blood_gas(chart: Chart) -> list[_Test]:
    shares = (0.45, 0.15, 0.15, 0.07, 0.05)
    return [_LACTATE, *(test for test, share in zip(_WHOLE_BLOOD, shares, strict=True) if chart.chance(share))]


def _add_draw(chart: Chart, at: datetime, tests: Sequence[_Test], admission: Admission | None) -> None:
    state = state_at(chart.person, at)
    hadm_id = None
    if admission and chart.chance(0.25 if admission.arrival <= at < admission.period.start else 0.96):
        hadm_id = admission.hadm_id
    stay = next((stay for stay in admission.icu_stays if at in stay.period), None) if admission else None
    is_gas = tests[0] is _LACTATE
    is_urgent = is_gas or stay is not None or (admission is not None and at < admission.period.start)
    delay = chart.minutes(2, 12) if is_gas else chart.minutes(25, 110) if is_urgent else chart.minutes(45, 240)
    if chart.chance(0.04):
        delay += chart.minutes(240, 1500)
    drawn, stored = str(at), None if chart.chance(0.012) else str(at + delay)
    specimen_id, provider = chart.new_id(10_000_000, 80_000_000), None if admission else chart.provider()
    priority = None if is_gas else "STAT" if is_urgent else "ROUTINE"
    is_other_laboratory = chart.chance(0.015)
    is_standby = not is_other_laboratory and not is_gas and chart.chance(0.025)
    for test in tests:
        text, number, comment = _result(chart, test, state)
        itemid = test.other_itemid if is_other_laboratory and test.other_itemid else test.itemid
        flag = None if number is None or test.low <= number <= test.high else "abnormal"
        result = (text, number, test.unit, test.low, test.high)
        if is_standby and number is not None and test.analyte in _STANDBY_UNITS:
            unit, scale = _STANDBY_UNITS[test.analyte]
            scaled, low, high = (round(each * scale, 2) for each in (number, test.low, test.high))
            result = (text if comment else f"{scaled:g}", scaled, unit, low, high)
        cells: tuple[object, ...] = (hadm_id, specimen_id, itemid, provider, drawn, stored, *result)
        chart.add("labevents", *cells, flag, priority, comment)
        if admission and stay and test.flowsheet_itemid and number is not None:
            cells = (drawn, stored, test.flowsheet_itemid, f"{number:g}", number, test.unit, int(flag is not None))
            chart.add("chartevents", admission.hadm_id, stay.stay_id, None, *cells)


def _result(chart: Chart, test: _Test, state: State) -> tuple[str | None, float | None, str | None]:
    """Return the value, valuenum and comments of one result."""
    choice = chart.random.choice
    number: float = getattr(state, test.analyte) * chart.random.gauss(1, test.error)
    comment = None
    if test is _TROPONIN or test is _NT_PROBNP:
        comment = choice(_STANDING_COMMENTS[test])
        if chart.chance(0.02):
            return None, None, f"QNS.  {_STANDING_COMMENTS[test][0]}"
        if test is _TROPONIN and number < 0.01:
            return chart.pick(
                {
                    (None, None, f"<0.01.  {comment}"): 88,
                    ("<0.01", None, comment): 6,
                    (None, None, f"LESS THAN 0.01.  {comment}"): 6,
                }
            )
        if test is _NT_PROBNP and number > 20_000:
            return None, None, f"GREATER THAN 20000.  {comment}"
    elif chart.chance(0.003):
        return None, None, choice(_NO_RESULT)
    elif test is _POTASSIUM and chart.chance(0.025):
        number, comment = number + chart.random.uniform(0.5, 2.2), choice(_HEMOLYZED)
    elif test is _POTASSIUM and chart.chance(0.5 if number > 5.2 else 0.006):
        comment = choice(_NOT_HEMOLYZED)
    elif (test.analyte == "potassium" and number >= 5.95) or number > 3 * test.high or chart.chance(0.02):
        comment = "___"
    number = round(number, test.digits) if test.digits else round(number)
    # The removal of identifiers blanks the text of a result that has a comment.
    return "___" if comment else f"{number:.{test.digits}f}", number, comment


def _add_look_alikes(chart: Chart, admission: Admission, at: datetime) -> None:
    specimen_id, stored = chart.new_id(10_000_000, 80_000_000), at + chart.minutes(30, 300)
    for itemid, unit, low, high in chart.random.choice(_LOOK_ALIKES):
        number = round(chart.random.uniform(low, high), 1 if unit != "#/hpf" and high < 13 else None)
        cells = (itemid, None, at, stored, number, number, unit, None, None, None, "ROUTINE", None)
        chart.add("labevents", admission.hadm_id, specimen_id, *cells)
