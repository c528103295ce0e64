"""Defines the features that the `prognosis_*` modules of program_parts compute, for the text of a task.

A `window` is a phrase that matches the `start` which the program passes, such as "in the last 30 days".
"""

from __future__ import annotations

from ..outputs import column, timed
from . import discharge_notes as notes
from . import ecg, echo, ehr, xray
from .prognosis import Part

_LABS = (ehr.LABS, ehr.LAB_AVAILABLE)
_ECGS = (ecg.ECG_RECORDS, ecg.ECG_RHYTHM)
_SUMMARY = (notes.DISCHARGE_SUMMARY, "A summary or an addendum is known only from when it was filed.")
_ECHOS = (echo.RESTING_ECHO, echo.ECHO_TIES, echo.ECHO_VALUES)
_ECHO_STEPS = (echo.RESTING_ECHO_STEPS, echo.ECHO_VALUES_STEPS)
_ECHO_MEASURES = {
    "lvef": ("LVEF", echo.LVEF, echo.LVEF_STEPS),
    "tr_gradient": ("tricuspid regurgitant gradient", echo.TR_GRADIENT, echo.TR_GRADIENT_STEPS),
    "mitral_regurg": ("grade of mitral regurgitation", echo.VALVE_GRADES, echo.VALVE_GRADES_STEPS),
    "tapse": ("TAPSE", echo.TAPSE, echo.TAPSE_STEPS),
}
_ECG_MEASURES = {"heart_rate": "heart rate", "qrs_ms": "QRS", "qtc_fridericia_ms": "QTc"}
_FACTS = {
    "lives_alone": (timed("lives_alone", "flag", "by {}"), notes.LIVES_ALONE, notes.LIVES_ALONE_STEPS),
    "smokes": (
        timed("smokes", "flag", "1 if current, 0 if former or never, by {}"),
        notes.SMOKING,
        notes.SMOKING_STEPS,
    ),
    "limits_care": (
        timed("limits_care", "flag", "1 if the code status is comfort or dnr, 0 if full, by {}"),
        notes.CODE_STATUS,
        notes.CODE_STATUS_STEPS,
    ),
    "nyha_class": (timed("nyha_class", "integer", "by {}"), notes.NYHA_CLASS, notes.NYHA_CLASS_STEPS),
    "discharge_weight": (
        timed("discharge_weight", "number", "by {}"),
        notes.DISCHARGE_WEIGHT,
        notes.DISCHARGE_WEIGHT_STEPS,
    ),
}
ANTIBIOTICS = "azithromycin, levofloxacin or vancomycin"
LATEST_SUMMARY = (
    "The latest summary is that of the latest of the patient's admissions whose summary was known at the prediction "
    "time."
)
KIDNEY_INJURY = (
    "A creatinine result is compared with each of the patient's that was drawn before it, by at most 7 days, in "
    "hospital or not. It shows kidney injury if it is at least 1.5 times such a result, or at least 0.3 mg/dL above "
    "one that was drawn at most 48 hours before it."
)


def joined(*parts: Part) -> Part:
    """Return these parts as one, which a task describes in one paragraph and one step."""
    return Part(
        [each for part in parts for each in part.columns],
        [each for part in parts for each in part.definitions],
        [each for part in parts for each in part.steps],
        " ".join(part.sources for part in parts),
    )


AGE = Part([column("age", "integer", "at the prediction time")], [ehr.AGE], [ehr.AGE_STEPS], "patients")
HOSPITAL_USE = Part(
    [
        timed(
            "unplanned_admissions",
            "integer",
            "all of the patient's admissions that are not elective and whose arrival is in the last 365 days",
        ),
        timed(
            "hospital_days",
            "number",
            "the time, in days, that the patient spent within any admission in the last 365 days",
        ),
    ],
    [ehr.ELECTIVE],
    [ehr.ELECTIVE_STEPS, "For days in hospital, cut each admission to the 365 days before the prediction time."],
    "admissions",
)
KNOWN_DISEASES = Part(
    [
        timed(
            "known_diseases",
            "integer",
            "how many of heart failure, chronic kidney disease, COPD and cancer were known to have ever been coded",
        )
    ],
    [
        ehr.CODED,
        "An admission's codes are known from 7 days after its end.",
        *(ehr.DIAGNOSES[name] for name in ("heart_failure", "chronic_kidney_disease", "copd", "cancer")),
    ],
    [ehr.CODED_STEPS, ehr.HEART_FAILURE_STEPS, "For features, use only admissions that ended 7 days ago or more."],
    "admissions diagnoses_icd",
)
CLINIC_WEIGHT = Part(
    [
        timed("clinic_weight", "number", "the mean clinic weight of the latest date that has one, however long ago"),
        timed(
            "weight_change",
            "number",
            "clinic_weight minus the mean clinic weight of the latest date that has one and is at least 180 days "
            "before that date",
        ),
    ],
    [ehr.CLINIC_VALUES, "A clinic measurement is known from the midnight that ends its date."],
    [ehr.CLINIC_VALUES_STEPS],
    "omr",
)
ORGAN_SUPPORT = Part(
    [
        timed(name, "number", f"the sum, over the index admission's episodes {of}, of the hours from start to end")
        for name, of in {"ventilator_hours": "of invasive ventilation", "vasopressor_hours": "on vasopressors"}.items()
    ],
    [
        ehr.INVASIVE_VENTILATION,
        ehr.VASOPRESSORS,
        "Time on any of them counts once, and forms episodes by the same rule. An episode ends at the prediction time "
        "at the latest.",
    ],
    [ehr.SUPPORT_STEPS, ehr.VASOPRESSOR_STEPS, "Cut episodes at the prediction time."],
    "icustays procedureevents inputevents",
)
FIBRILLATION_EPISODES = Part(
    [timed("fibrillation_episodes", "integer", "episodes of fibrillation that had ever begun")],
    [
        *_ECGS,
        "An episode of fibrillation begins with an ECG in fibrillation, not hedged, when no episode is under way. Only "
        "an ECG in sinus rhythm, hedged or not, ends it.",
    ],
    [ecg.ECG_RHYTHM_STEPS, "Walk through the patient's ECGs in order, up to the prediction time."],
    "ecg_measurements",
)
BEST_LVEF = Part(
    [
        timed(
            "best_lvef",
            "number",
            "the LVEF of the latest echocardiogram in the last 730 days that has one; failing that, the summary's "
            "quoted LVEF",
        )
    ],
    [*_ECHOS, echo.LVEF, notes.NOTED_LVEF],
    [*_ECHO_STEPS, echo.LVEF_STEPS, notes.NOTED_LVEF_STEPS],
    "echo_measurements discharge",
)


def _lab_steps(*analytes: str) -> list[str]:
    items = (ehr.lab_steps(name).removeprefix(f"{ehr.LABS_STEPS} ") for name in analytes)
    return [ehr.LABS_STEPS, ehr.LAB_AVAILABLE_STEPS, *items]


def labs(window: str, *analytes: str) -> Part:
    columns = [timed(name, "number", f"the latest {ehr.LAB_NAMES[name]} drawn {window}") for name in analytes]
    return Part(columns, [*_LABS, ehr.LAB_TIES], _lab_steps(*analytes), "admissions labevents")


def highest_potassium(window: str) -> Part:
    return Part(
        [timed("highest_potassium", "number", f"in mEq/L, of the results drawn {window} that are not haemolysed")],
        [*_LABS, ehr.HEMOLYSIS],
        [*_lab_steps("potassium"), ehr.HEMOLYSIS_STEPS],
        "admissions labevents",
    )


def kidney_injury(period: str, *, with_flag: bool = True) -> Part:
    flag = timed("kidney_injury", "flag", f"1 if a creatinine drawn during {period} shows it, and otherwise 0")
    ratio = timed(
        "creatinine_ratio",
        "number",
        f"the highest ratio of a creatinine drawn during {period} to a result that it is compared with",
    )
    steps = [*_lab_steps("creatinine"), "Join the known creatinines to each other by patient, and test each pair."]
    return Part([flag, ratio] if with_flag else [ratio], [*_LABS, KIDNEY_INJURY], steps, "admissions labevents")


def doses(*, needs_record: bool, **meanings: str) -> Part:
    """Return features of the doses. With `needs_record`, they are missing where the admission has no record."""
    unless = "; missing if the index admission has no medication administration record" * needs_record
    return Part(
        [timed(name, "integer", meaning + unless) for name, meaning in meanings.items()],
        [ehr.DRUGS, ehr.DOSES, *[ehr.DOSE_RECORD] * needs_record],
        [ehr.DOSES_STEPS, ehr.DRUGS_STEPS, *[ehr.DOSE_RECORD_STEPS] * needs_record],
        "admissions emar prescriptions",
    )


def ecg_values(window: str | None, *measures: str) -> Part:
    """Return the machine's values from the latest ECG in the window, or with no window from the index ECG."""
    source = f"the latest ECG {window} that has one and whose rhythm is not paced" if window else "the index ECG"
    has_qtc = "qtc_fridericia_ms" in measures
    return Part(
        [timed(name, "number", f"the {_ECG_MEASURES[name]} of {source}") for name in measures],
        [*_ECGS, ecg.ECG_INTERVALS, *[ecg.ECG_QTC_FRIDERICIA] * has_qtc],
        [ecg.ECG_RHYTHM_STEPS, ecg.ECG_INTERVALS_STEPS],
        "ecg_measurements",
    )


def echo_values(*measures: str, of_index: bool = False) -> Part:
    source = "the index echocardiogram" if of_index else "the latest echocardiogram in the last 730 days that has one"
    names, definitions, steps = zip(*(_ECHO_MEASURES[name] for name in measures), strict=True)
    columns = [timed(key, "number", f"the {name} of {source}") for key, name in zip(measures, names, strict=True)]
    return Part(columns, [*_ECHOS, *definitions], [*_ECHO_STEPS, *steps], "echo_measurements")


def film_congestion(window: str) -> Part:
    return Part(
        [
            timed(
                "film_edema",
                "flag",
                f"1 for present and 0 for absent, by the latest chest X-ray study {window} for which CheXpert's edema "
                "label is one of those two",
            ),
            timed(
                "congested_share",
                "number",
                f"of the studies {window} that CheXpert labelled, the share (0 to 1) with edema or pleural effusion "
                "present",
            ),
        ],
        [xray.XRAY_STUDY, xray.XRAY_LABEL],
        [xray.XRAY_STUDY_STEPS, xray.XRAY_LABEL_STEPS],
        "cxr_metadata cxr_chexpert",
    )


def reported_findings(window: str, *findings: str) -> Part:
    meaning = (
        f"1 if present, 0.5 if uncertain and 0 if absent, by the latest chest X-ray report of an exam {window} in "
        "which it is not unmentioned"
    )
    return Part(
        [timed(f"reported_{name}", "number", meaning) for name in findings],
        [
            xray.XRAY_RADIOLOGY_NOTE,
            "Of reports of exams at the same time, the one whose note_id sorts first as text is the earlier.",
            xray.XRAY_REPORT_FINDING,
        ],
        [
            xray.XRAY_RADIOLOGY_NOTE_STEPS,
            "Join the wrapped lines, drop what comes before FINDINGS or IMPRESSION, and classify each sentence that "
            "names a finding. Apply an addendum only if its storetime is no later than the prediction time.",
        ],
        "radiology radiology_detail",
    )


def summary_facts(summary: str, *facts: str) -> Part:
    columns, definitions, steps = zip(*(_FACTS[name] for name in facts), strict=True)
    return Part(
        [each.model_copy(update={"meaning": each.meaning.format(summary)}) for each in columns],
        [*_SUMMARY, *definitions],
        [notes.DISCHARGE_SUMMARY_STEPS, "Leave out notes with a storetime after the prediction time.", *steps],
        "discharge",
    )


def summary_medications(summary: str) -> Part:
    return Part(
        [
            timed(
                "loop_dose",
                "number",
                "the daily dose of furosemide plus twice that of torsemide among the discharge medications of "
                f"{summary}; 0 with neither, and missing with no summary",
            ),
            timed(
                "drug_classes",
                "integer",
                "how many of three classes are among them: metoprolol or carvedilol; lisinopril or losartan; "
                "spironolactone. It is missing with no summary",
            ),
        ],
        [*_SUMMARY, notes.DISCHARGE_MEDICATIONS, notes.DISCHARGE_DAILY_DOSE],
        [
            notes.DISCHARGE_SUMMARY_STEPS,
            "Leave out notes with a storetime after the prediction time.",
            notes.DISCHARGE_MEDICATIONS_STEPS,
            notes.DISCHARGE_DAILY_DOSE_STEPS,
        ],
        "discharge",
    )
