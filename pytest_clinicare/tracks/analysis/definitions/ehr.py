"""Defines what the EHR readers compute, for the text of a task. Each `*_STEPS` says where the data are."""

from __future__ import annotations

from ..program_parts.ehr_icu import VITAL_ITEMS, VITAL_RANGES
from ..program_parts.ehr_labs import LAB_ITEMS

AGE = (
    "Age is in whole years, counted by calendar year from the patient's recorded age. "
    "The age that is recorded for the oldest patients is taken as it stands."
)
AGE_STEPS = "Age at a time is patients.anchor_age, plus the year of that time, minus patients.anchor_year."

ADMISSION = (
    "An admission runs from the patient's arrival to its end, both included. Arrival is the earlier of registration "
    "in the emergency department and formal admission. It ends at the time of death if one is recorded for it, and "
    "otherwise at discharge. A patient's admissions are ordered by the time of formal admission, then by hadm_id."
)
ADMISSION_STEPS = (
    "In admissions, arrival is the earlier of edregtime (which can be empty) and admittime, and the end is deathtime, "
    "or dischtime where that is empty."
)
HOSPITAL_DEATH = "A hospital death is an admission that is flagged as ending in death. The death is at its end."
HOSPITAL_DEATH_STEPS = "Use admissions.hospital_expire_flag."
ELECTIVE = "An admission is elective if its type is elective or a same-day admission for surgery."
ELECTIVE_STEPS = "Elective means that admissions.admission_type is ELECTIVE or SURGICAL SAME DAY ADMISSION."
OBSERVATION = "An observation stay is an admission of any type that is for observation."
OBSERVATION_STEPS = "Observation means that admissions.admission_type contains OBSERVATION."
DURING_ADMISSION = (
    "An event belongs to the patient's admission that was under way when it happened, and to none if none was. "
    "If two were, it belongs to the one with the later arrival."
)
DURING_ADMISSION_STEPS = "Join events to admissions by subject_id and time. Do not rely on an event's own hadm_id."

ICU_STAY = (
    "An ICU stay runs from entering the unit to leaving it, or to the end of its hospital admission if that is "
    "earlier, both included. Stays are ordered by their start."
)
ICU_STAY_STEPS = (
    "Use icustays.intime, and the earlier of icustays.outtime and the end of the admission with its hadm_id."
)

FOLLOW_UP = (
    "Deaths, in hospital or outside it, are known by date up to and including the 365th day after the date on which "
    "the patient's last admission ended. Follow-up ends on that day, or on the date of death if that is no later."
)
FOLLOW_UP_STEPS = (
    "The date of death is patients.dod. Censor at the date of the latest end of an admission plus 365 days."
)

LABS = (
    "A laboratory value is any result for that analyte in blood that a laboratory reported, blood gas panels included. "
    "A result beyond the range of the assay counts as the limit that it passed. A test with no result does not count, "
    "and no result is left out for its size. Its time is that of the draw. This protocol works in mg/dL for "
    "creatinine, urea nitrogen and magnesium, g/dL for haemoglobin, and ng/mL for troponin T."
)
LABS_STEPS = (
    "Use labevents alone, with charttime as the draw. The number is valuenum. Where that is empty, a limit such as "
    "<0.01 or GREATER THAN 20000 can open value or comments. Convert each row by its valueuom."
)
LAB_AVAILABLE = (
    "A result is available from when it was reported, but never before its draw. "
    "With no time of report, it is available from its draw."
)
LAB_AVAILABLE_STEPS = "A result is available at the later of labevents.charttime and storetime, which can be empty."
LAB_TIES = "Of results that were drawn at the same time, take the one with the lowest labevent_id."
HEMOLYSIS = (
    "A result is haemolysed if the laboratory's remark on it says or warns that haemolysis affected it, and not if the "
    "remark leaves that open."
)
HEMOLYSIS_STEPS = (
    "Look for 'hemoly' in labevents.comments, in either case, unless it is denied or could not be verified."
)
LAB_NAMES = {
    "creatinine": "creatinine (mg/dL)",
    "urea": "urea nitrogen (mg/dL)",
    "potassium": "potassium (mEq/L)",
    "sodium": "sodium (mEq/L)",
    "bicarbonate": "bicarbonate (mEq/L)",
    "magnesium": "magnesium (mg/dL)",
    "hemoglobin": "haemoglobin (g/dL)",
    "white_cells": "white cell count (K/uL)",
    "platelets": "platelet count (K/uL)",
    "lactate": "lactate (mmol/L)",
    "troponin": "troponin T (ng/mL)",
    "nt_probnp": "NT-proBNP (pg/mL)",
}


def lab_steps(*analytes: str) -> str:
    """Return `LABS_STEPS` with the items of these analytes."""
    return f"{LABS_STEPS} The itemids are: {'; '.join(_items(LAB_NAMES[name], LAB_ITEMS[name]) for name in analytes)}."


VITALS = (
    "A vital sign is a measurement in the ICU flowsheet whose time lies within its ICU stay. "
    "Each reading counts, also where two have the same time. Readings outside the stated range are left out, and its "
    "limits are in range."
)
VITAL_AVAILABLE = (
    "A reading is available from when it was entered, but never before it was taken. "
    "With no time of entry, it is available from when it was taken."
)
VITAL_AVAILABLE_STEPS = (
    "A reading is available at the later of chartevents.charttime and storetime, which can be empty."
)
VITAL_TIES = "Of readings that were taken at the same time, take the lowest."
_BY_LINE_OR_CUFF = "in mmHg, as charted from an arterial line or an automatic cuff"
VITAL_NAMES = {
    "heart_rate": "heart rate",
    "systolic_pressure": "systolic blood pressure",
    "diastolic_pressure": "diastolic blood pressure",
    "mean_pressure": "mean arterial pressure",
    "respiratory_rate": "respiratory rate",
    "oxygen_saturation": "oxygen saturation",
    "temperature": "temperature",
}
_VITAL_MEANINGS = {
    "heart_rate": "in beats a minute",
    "systolic_pressure": _BY_LINE_OR_CUFF,
    "diastolic_pressure": _BY_LINE_OR_CUFF,
    "mean_pressure": _BY_LINE_OR_CUFF,
    "respiratory_rate": "all of the patient's breaths in a minute, by the monitor or the ventilator",
    "oxygen_saturation": "in per cent, by pulse oximetry",
    "temperature": "that of the body or the blood among the routine vital signs, in °C to two decimals, with each "
    "number read on whichever scale, °C or °F, puts it in range",
}


def vitals(*names: str) -> str:
    """Return `VITALS` with the meaning and range of these vital signs."""
    meanings = (
        f"{VITAL_NAMES[name].capitalize()} is {_VITAL_MEANINGS[name]} (range {low} to {high})."
        for name in names
        for low, high in [VITAL_RANGES[name]]
    )
    return " ".join([VITALS, *meanings])


def vital_steps(*names: str) -> str:
    """Return where these vital signs are."""
    items = "; ".join(_items(VITAL_NAMES[name], VITAL_ITEMS[name]) for name in names)
    scale = " A temperature above 60 is in °F, whatever its item." if "temperature" in names else ""
    return f"Use chartevents.valuenum at charttime, joined by stay_id. The itemids are: {items}.{scale}"


ICU_WEIGHT = (
    "The weight of an ICU stay is the earliest admission weight or daily weight of 25 to 300 kg that was charted for "
    "it, in kg (a pound is 0.45359237 kg). At the same time, one charted in kg comes first, and then the lowest."
)
ICU_WEIGHT_STEPS = "Use chartevents items 226512 and 224639 (kg) and 226531 (pounds), by stay_id and charttime."

_EPISODES = (
    "Within an ICU stay, periods with at most 60 minutes between them are one episode, "
    "which is not cut to the limits of the stay."
)
INVASIVE_VENTILATION = f"Invasive ventilation is the time for which it is recorded as an ICU procedure. {_EPISODES}"
NONINVASIVE_VENTILATION = (
    f"Non-invasive ventilation is the time for which it is recorded as an ICU procedure. {_EPISODES}"
)
DIALYSIS = f"Dialysis is the time for which any form of it is recorded as an ICU procedure. {_EPISODES}"
SUPPORT_STEPS = (
    "Use starttime and endtime in procedureevents: item 225792 for invasive ventilation, 225794 for non-invasive, and "
    "225802, 225441, 225803, 225805, 225809 and 225955 for dialysis. Rows can abut, overlap or lie within each other."
)
VASOPRESSORS = (
    "A vasopressor is an infusion in the ICU, at a rate above zero, of norepinephrine, epinephrine, phenylephrine, "
    "dopamine or vasopressin."
)
VASOPRESSOR_EPISODES = f"{VASOPRESSORS} Time on any of them counts once. {_EPISODES}"
VASOPRESSOR_RATES = (
    "Rates are in mcg/kg/min, by the weight that is recorded with the infusion, but in units/min for vasopressin. "
    "The norepinephrine equivalent of a rate is that rate times 1 for norepinephrine and epinephrine, 0.1 for "
    "phenylephrine, 0.01 for dopamine and 2.5 for vasopressin."
)
VASOPRESSOR_STEPS = (
    "Use the rows of inputevents with a rate, for items 221906, 221289, 229617, 221749, 229630, 229631, 229632, 221662 "
    "and 222315. A change of rate starts a new row. Convert by rateuom and patientweight."
)
URINE = (
    "Urine output is the volume of urine, in mL and by any route, that was charted at a time within the ICU stay. "
    "Totals from the operating and recovery rooms do not count, and fluid that was put into the bladder is not urine."
)
URINE_STEPS = (
    "Add outputevents.value for items 226557 to 226561, 226563 to 226567, 226584 and 227489, and subtract that of "
    "227488 (irrigant in), by stay_id and charttime."
)

DRUGS = (
    "A drug counts under any name and in any form that treats the whole body. A product that acts only where it is "
    "put (in a line, a circuit, the eye or the gut) does not count."
)
DRUGS_STEPS = (
    "Match generic and brand names in either case. Leave out flushes, dwells, locks, products for dialysis or "
    "circulatory devices, eye drops, and vancomycin by mouth or rectum, going by the name and by prescriptions.route."
)
DOSES = (
    "A dose is an entry in the medication administration record which says that the drug was given, in whole or in "
    "part, or that its infusion was started or restarted, wherever and however late. Its time is when that was done. "
    "What an entry does not say about the product is taken from its order."
)
DOSES_STEPS = (
    "Use emar.charttime, where event_txt is a form of Administered, Started or Restarted (but not Not Started). "
    "Where medication is empty, take the drug of the MAIN row of prescriptions with the same pharmacy_id."
)
DOSE_RECORD = "An admission has a medication administration record if any entry of any kind was made during it."
DOSE_RECORD_STEPS = "Look for any row of emar with the patient's subject_id and a charttime within the admission."
ORDERS = (
    "An order is a prescription of the drug, under the admission for which it was written, and its time is when it was "
    "due to start. One that was stopped before that time does not count."
)
ORDERS_STEPS = (
    "Use prescriptions, once for each pharmacy_id. Drop rows with stoptime before starttime, but not empty ones."
)

CODED = "A diagnosis is coded for an admission if it is among those billed for it, in any position."
PRINCIPAL = "The principal diagnosis is the one that is billed first."
CODED_STEPS = (
    "Use diagnoses_icd, matching the start of icd_code (which has no dots) within each icd_version. "
    "The principal diagnosis has seq_num 1."
)


def _coded(name: str, icd9: str, icd10: str) -> str:
    return f"{name} is ICD-9-CM {icd9}, or ICD-10-CM {icd10}, with any subcodes."


DIAGNOSES = {
    "heart_failure": "Heart failure is any ICD code which states that the patient has heart failure, alone or as part "
    "of another disease.",
    "atrial_fibrillation": "Atrial fibrillation is any ICD code for it, of whatever type, but not one for flutter.",
    "atrial_flutter": "Atrial flutter is any ICD code for it, of whatever type, but not one for fibrillation.",
    "coronary_disease": _coded("Coronary disease", "410 to 414", "I20 to I25"),
    "hypertension": _coded("Hypertension", "401 to 405", "I10 to I15"),
    "diabetes": _coded("Diabetes", "249 or 250", "E08 to E13"),
    "chronic_kidney_disease": _coded("Chronic kidney disease", "403, 404 or 585", "I12, I13 or N18"),
    "end_stage_kidney_disease": _coded("End-stage kidney disease", "585.6 or V45.11", "N18.6 or Z99.2"),
    "copd": _coded("COPD", "491, 492 or 496", "J41 to J44"),
    "cancer": _coded("Cancer", "140 to 208 except 173", "C00 to C96 except C44, C4A, C7A and C7B"),
    "aortic_stenosis": _coded("Aortic stenosis", "424.1", "I35.0 or I35.2"),
    "pacemaker": _coded("A pacemaker", "V45.01", "Z95.0"),
    "myocardial_infarction": _coded("Acute myocardial infarction", "410", "I21 or I22"),
    "sepsis": _coded("Sepsis", "038, 785.52, 995.91 or 995.92", "A40, A41 or R65.2"),
    "pneumonia": _coded("Pneumonia", "480 to 486", "J12 to J18"),
    "gi_bleed": _coded(
        "Gastrointestinal bleeding",
        "578 or 531 to 534 with fourth digit 0, 2, 4 or 6",
        "K92.0 to K92.2 or K25 to K28 with fourth character 0, 2, 4 or 6",
    ),
    "stroke": _coded("Stroke", "430, 431, 433.x1 or 434.x1", "I60, I61 or I63"),
    "chest_pain": _coded("Chest pain", "786.5", "R07.1 to R07.9"),
    "acute_kidney_injury": _coded("Coded acute kidney injury", "584", "N17"),
    "electrolyte_disorder": _coded("A fluid or electrolyte disorder", "276", "E86 or E87"),
}
HEART_FAILURE_STEPS = (
    "Heart failure is ICD-9 428, 398.91, 402.x1, 404.x1 and 404.x3, "
    "and ICD-10 I50, I09.81, I11.0, I13.0, I13.2 and I97.13."
)
ATRIAL_FIBRILLATION_STEPS = "Atrial fibrillation is ICD-9 427.31, and ICD-10 I48.0 to I48.2 and I48.91."

CLINIC_VALUES = (
    "A clinic measurement is any in the outpatient record, and has a date but no time. Weight is in kg (a pound is "
    "0.45359237 kg; range 25 to 300), height in cm (120 to 230), BMI as recorded (10 to 100), and blood pressure in "
    "mmHg, in any posture (systolic 40 to 280, diastolic 10 to 180). A number outside its range is left out."
)
CLINIC_VALUES_STEPS = (
    "Use omr, where result_name starts with Weight (always pounds), Height (always inches), BMI or Blood Pressure "
    "(a text such as 110/70)."
)


def _items(name: str, itemids: tuple[int, ...]) -> str:
    return f"{name} {', '.join(map(str, itemids))}"
