"""The studies that label acute kidney injury, with one ICU stay as the unit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import discharge_notes as notes
from ..definitions import echo, ehr, ehr_mistakes, icu_course, xray, xray_mistakes
from ..definitions import ehr_icu_mistakes as icu_mistakes
from ..definitions import known_by_then as known
from ..mistakes import Mistake
from ..outputs import Column, Outputs, Table, column, ids, timed
from ..programs import creatinine_aki as program
from ..study import Study

_KDIGO = (
    "A creatinine result meets KDIGO if it is at least 0.3 mg/dL above the lowest drawn in the 48 hours before it, or "
    "at least 1.5 times the lowest drawn in the 7 days before it. Both look back over the patient's results from any "
    "setting, and leave out those drawn at the same time as it."
)
_STAGES = "Its stage is then 3 if it is at least 3 times {0} or at least 4 mg/dL, else 2 if at least twice {0}, else 1."
_KDIGO_STAGES = f"{_KDIGO} {_STAGES.format('that 7-day low')}"
_ONSET_BASELINE = "The baseline is the 7-day low of the onset result; of equally low results, it is the one drawn last."
_RAISED = "A result is raised if it is at least 0.3 mg/dL above the baseline, or at least 1.5 times it."
_DIALYSIS = f"{ehr.DIALYSIS} An episode in any ICU stay of the patient counts."
_KDIGO_STEPS = "Join each result to the patient's results of the 7 days before it, by subject_id, to find its two lows."
_AT_RISK_STEPS = f"{_KDIGO_STEPS} {ehr.LAB_AVAILABLE_STEPS} {ehr.SUPPORT_STEPS}"

_ONSET = (
    timed("onset_time", "time", "draw of the onset result, if any"),
    timed("onset_labevent_id", "integer", "of that result"),
)
_BASELINE = (timed("baseline", "number", "in mg/dL"), timed("baseline_labevent_id", "integer", "of that result"))
_PEAK = timed("peak", "number", "highest creatinine of the follow-up")
_STAGE = timed("creatinine_stage", "integer", "highest stage of a result in the follow-up, or 0 if none meets KDIGO")


def _at_risk(time: str) -> str:
    return (
        f"Judge who was at risk from what was known at {time}: of the creatinine results drawn in the 48 hours up to "
        "then, there must be one that had been reported, none that had been reported may meet KDIGO, and no dialysis "
        "may have begun since arrival. The baseline is the latest drawn of those reported results. The onset is the "
        f"first raised result of the follow-up, by time of draw. {_RAISED}\n\n{_KDIGO} (That test uses every earlier "
        f"result, whenever it was reported.) {ehr.LAB_AVAILABLE} {_DIALYSIS}"
    )


def _study(
    label: Callable[[], Any],
    counted: str,
    *,
    question: str,
    protocol: Sequence[str],
    cohort: Sequence[Column],
    evidence: Sequence[Column],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
) -> Study:
    row, keys = "ICU stay of the cohort", ids("stay_id")
    labels = (timed("label", "text", "as the protocol names it"), *evidence)
    return Study(
        question=question,
        protocol=[
            *protocol,
            "Only eligible stays are in the cohort. A stay is eligible unless end-stage kidney disease was known by "
            f"ICU entry. {icu_course.KIDNEY_FAILURE}",
            f"{ehr.LABS} All results count, and ties matter only where one must be picked. {ehr.LAB_TIES}",
            icu_course.STAYS,
        ],
        steps=[f"{icu_course.STAYS_STEPS} {icu_course.KIDNEY_FAILURE_STEPS}", ehr.lab_steps("creatinine"), *steps],
        outputs=Outputs(
            tables=(
                Table(file="cohort.csv", row=row, keys=keys, columns=tuple(cohort)),
                Table(file="labels.csv", row=row, keys=keys, columns=labels),
            ),
            answer=(
                column("stays", "integer", "in the cohort"),
                *(column(name, "integer", "stays with this label") for name in counted.split()),
            ),
        ),
        design=program.Design(
            label, tuple(each.name for each in cohort), tuple(each.name for each in evidence), tuple(counted.split())
        ),
        sources=["admissions", "icustays", "diagnoses_icd", "labevents", *sources.split()],
        mistakes=mistakes,
        interprets_text=bool({"cxr_reports", "discharge"} & set(sources.split())),
    )


def _slip(name: str, about: str, old: str, new: str) -> Mistake:
    return Mistake(name, about, "time", old, new)


_FUTURE_BASELINE = _slip(
    "future_baseline",
    "It lets a later creatinine serve as the low from which a result has risen.",
    '"drawn", "drawn", (-168, 0), inclusive="left")',
    '"drawn", "drawn", (-168, 168))',
)
_RISE_OVER_A_WEEK = _slip(
    "rise_over_a_week",
    "It allows 7 days, and not 48 hours, for the rise of 0.3 mg/dL.",
    'week["hours"] >= -48',
    'week["hours"] >= -168',
)
_UNROUNDED_RISE = _slip(
    "unrounded_rise",
    "It misses a rise of exactly 0.3 mg/dL, which binary arithmetic can put just below that.",
    '(results["value"] - recent).round(6)',
    '(results["value"] - recent)',
)
_UNREPORTED_BASELINE = _slip(
    "unreported_baseline",
    "It judges risk and the baseline by results that had not yet been reported.",
    'drawn[drawn["available"] <= drawn[time]]',
    "drawn",
)
_PREVALENT_KEPT = Mistake(
    "prevalent_injury_kept",
    "It keeps patients whose kidneys were already injured at the start of follow-up.",
    "cohort",
    ' & ~among(stays, known[known["stage"] > 0])',
    "",
)

STUDIES = [
    _study(
        program.incident_in_first_week,
        "stage_1 stage_2 stage_3",
        question="How often does new acute kidney injury arise in the week after ICU entry, and how severe is it?",
        protocol=[
            "Follow each eligible ICU stay from entry for 7 days, on the ward too, or until its admission ends. Keep "
            "it if a creatinine was drawn in that time and the patient came to the ICU free of injury: from arrival up "
            "to entry (left out), no result that was drawn met KDIGO and no dialysis began. The onset is the first "
            "result of the follow-up that meets KDIGO. The label is `stage_3` if dialysis began in the follow-up, and "
            "otherwise `no_aki`, `stage_1`, `stage_2` or `stage_3`, by the highest stage of a result in it.",
            f"{_KDIGO_STAGES} {_ONSET_BASELINE}",
            _DIALYSIS,
        ],
        cohort=[timed("watch_end", "time", "end of the follow-up")],
        evidence=[*_ONSET, *_BASELINE, _STAGE, timed("dialysis_time", "time", "first start in the follow-up")],
        steps=[_KDIGO_STEPS, f"{ehr.SUPPORT_STEPS} Join episodes by subject_id."],
        sources="procedureevents",
        mistakes=[
            _FUTURE_BASELINE,
            _UNROUNDED_RISE,
            ehr_mistakes.URINE_CREATININE_COUNTED,
            known.CODES_KNOWN_ON_ARRIVAL.failing("cohort"),
            ehr_mistakes.ONE_LAB_ITEM_ONLY.failing("time"),
        ],
    ),
    _study(
        program.place_of_onset,
        "community before_icu icu",
        question="Measured against the patient's usual creatinine, where does the kidney injury of ICU patients begin?",
        protocol=[
            "Take each admission's first ICU stay, if a creatinine was drawn from arrival to the end of that stay, "
            "which is the follow-up. The baseline comes from the results drawn from 365 to 7 days before arrival: the "
            "median of those that belong to no admission (`outpatient`); failing that, the latest of the rest "
            "(`inpatient`); failing that (`estimated`), the creatinine S at which the patient's eGFR would be 75, with "
            "the age at arrival. The eGFR is 142 * min(S/k, 1)^a * max(S/k, 1)^-1.2 * 0.9938^age, times 1.012 for a "
            "woman; k is 0.7 and a is -0.241 for a woman, and they are 0.9 and -0.302 for a man.",
            "The onset is the first result of the follow-up that is at least 1.5 times the baseline. The label is "
            "`no_aki` if there is none, `community` if it is the first result of the follow-up, else `before_icu` if "
            "it was drawn strictly before ICU entry, else `icu`.",
            f"{ehr.DURING_ADMISSION} {ehr.AGE}",
        ],
        cohort=[_BASELINE[0], timed("baseline_source", "text", "as the protocol names it")],
        evidence=[*_ONSET, timed("peak_ratio", "number", "highest creatinine of the follow-up, over the baseline")],
        steps=[ehr.DURING_ADMISSION_STEPS, f"{ehr.AGE_STEPS} Solve the equation for S on the branch that holds."],
        sources="patients",
        mistakes=[
            ehr_mistakes.LABS_JOINED_BY_HADM_ID,
            ehr_mistakes.ED_HOURS_LOST,
            ehr_mistakes.ANCHOR_AGE_AS_AGE.failing("time"),
            ehr_mistakes.LAB_UNITS_IGNORED,
        ],
    ),
    _study(
        program.urine_against_creatinine,
        "urine_only creatinine_only urine_first creatinine_first",
        question="In the ICU, does urine output or creatinine show acute kidney injury first?",
        protocol=[
            "Follow each eligible ICU stay from entry to its end, or to the first start of dialysis in that stay if "
            "that is sooner. At the time of each collection in the follow-up, find the urine rates of the 6, 12 and 24 "
            "hours up to then. The urine stage is 3 if the 24-hour rate is under 0.3, else 2 if the 12-hour rate is "
            "under 0.5, else 1 if the 6-hour rate is under 0.5, else 0; a missing rate meets no criterion. Keep the "
            "stays that have a 6-hour rate. Oliguria is the first of those times with a stage above 0, and the onset "
            "is the first creatinine of the follow-up that meets KDIGO. The label is `no_aki`, `urine_only` or "
            "`creatinine_only`; with both, it is `urine_first` if oliguria came strictly first, and otherwise "
            "`creatinine_first`.",
            f"{icu_course.URINE_RATE} {ehr.ICU_WEIGHT}",
            f"{_KDIGO} {ehr.DIALYSIS}",
        ],
        cohort=[column("weight_kg", "number"), timed("watch_end", "time", "end of the follow-up")],
        evidence=[
            *_ONSET,
            timed("oliguria_time", "time"),
            timed("urine_stage", "integer", "the highest"),
            timed("lowest_rate", "number", "lowest of the 6-hour rates"),
        ],
        steps=[_KDIGO_STEPS, f"{ehr.ICU_WEIGHT_STEPS} {ehr.SUPPORT_STEPS}", icu_course.URINE_RATE_STEPS],
        sources="chartevents outputevents procedureevents",
        mistakes=[
            icu_course.URINE_COUNTED_WHEN_CHARTED,
            icu_mistakes.CATHETER_URINE_ONLY.failing("cohort"),
            icu_mistakes.IRRIGANT_AS_URINE.failing("time"),
            icu_mistakes.IMPLAUSIBLE_WEIGHT_KEPT,
            _RISE_OVER_A_WEEK,
        ],
    ),
    _study(
        program.electronic_alerts,
        "stage_1 stage_2 stage_3",
        question="Which alerts for acute kidney injury would a laboratory system have sent to the ICU, and when?",
        protocol=[
            "Replay a system that checks each creatinine result at the moment at which it becomes available, and "
            "knows nothing that is not yet available. Take every eligible ICU stay during which it checked a result of "
            "the patient, wherever that was drawn. It compares the result with the patient's results drawn strictly "
            "before it. The reference is the lower of two values, or the only one that exists: the lowest result of "
            "the 7 days before the draw, and the median of those from more than 7 and up to 365 days before it. The "
            "result triggers if it is at least 1.5 times the reference, or at least 0.3 mg/dL above the lowest result "
            f"of the 48 hours before its draw. {_STAGES.format('the reference')}",
            "Results are checked in the order in which they became available, then by labevent_id. The first trigger "
            "of a stay sends an alert. A later one does so only if at least 48 hours have passed since the stay's last "
            "alert, or if its stage is higher than that alert's. The label is `no_aki` with no alert, and otherwise "
            "`stage_1`, `stage_2` or `stage_3`, by the highest stage of an alert.",
            ehr.LAB_AVAILABLE,
        ],
        cohort=[timed("results_checked", "integer", "during the stay")],
        evidence=[
            timed("alerts", "integer", "how many were sent"),
            timed("first_alert_time", "time"),
            timed("first_alert_ratio", "number", "its result over its reference"),
            timed("first_labevent_id", "integer", "of the first alert's result"),
            timed("last_labevent_id", "integer", "of the last alert's result, which can be the same"),
        ],
        steps=[
            f"{ehr.LAB_AVAILABLE_STEPS} Place results in stays by that time.",
            "Join each to the patient's results that were drawn earlier and were available by then. Then walk through "
            "each stay's triggers in order.",
        ],
        sources="",
        mistakes=[
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            ehr_mistakes.UNSTAMPED_LABS_DROPPED,
            _slip(
                "unreported_reference",
                "It compares a result with earlier ones that had not yet been reported.",
                'earlier[earlier["available_row"] <= earlier["available"]]',
                "earlier.copy()",
            ),
            _slip(
                "silence_from_any_trigger",
                "It counts the 48 hours from the last trigger, and not from the last alert that was sent.",
                "                last = alert",
                "            last = alert",
            ),
        ],
    ),
    _study(
        program.course_of_injury,
        "transient persistent kidney_disease died",
        question="How often does kidney injury that is found in the ICU reverse, and how soon?",
        protocol=[
            "A stay's onset is the first creatinine drawn during it that meets KDIGO. Of each admission's eligible ICU "
            "stays that have an onset, take the earliest. Follow the results drawn strictly after the onset, until the "
            f"admission ends. {_ONSET_BASELINE} It stays fixed. {_RAISED}",
            "The reversal is the first of those results that is not raised, that no raised one of them accompanies or "
            "follows within 48 hours, and that was not drawn during dialysis or in the 48 hours after it. It needs no "
            "further result. A relapse is the first raised result after the reversal. The label is `transient` with a "
            "reversal at most 48 hours after the onset, and `persistent` with a later one within 7 days of the onset. "
            "Otherwise it is `kidney_disease` if the admission went on beyond those 7 days, and else `died` or "
            "`discharged`, as the admission ended.",
            f"{_KDIGO} {_DIALYSIS} {ehr.HOSPITAL_DEATH}",
        ],
        cohort=[*_ONSET, *_BASELINE],
        evidence=[
            timed("reversal_time", "time", "draw of the reversal, whatever the label"),
            timed("reversal_labevent_id", "integer"),
            timed("relapse_labevent_id", "integer"),
        ],
        steps=[_KDIGO_STEPS, f"{ehr.SUPPORT_STEPS} {ehr.HOSPITAL_DEATH_STEPS}"],
        sources="procedureevents",
        mistakes=[
            _slip(
                "brief_fall_as_reversal",
                "It takes the first result that is not raised as the reversal, although it does not last.",
                "[unsustained, dialysed]",
                "[dialysed]",
            ),
            _slip(
                "follow_up_ends_with_stay",
                "It stops following the creatinine when the patient leaves the ICU.",
                '"onset_time", "discharge", inclusive',
                '"onset_time", "outtime", inclusive',
            ),
            _FUTURE_BASELINE.failing("cohort"),
            _UNROUNDED_RISE.failing("cohort"),
        ],
    ),
    _study(
        program.after_vancomycin,
        "associated with_shock too_early",
        question="How often does kidney injury follow a new course of vancomycin in ICU patients, with no shock to "
        "explain it?",
        protocol=[
            "An admission's first course of vancomycin starts with its first dose, and goes on for as long as its next "
            "dose comes within 30 hours. Take each admission's first ICU stay, if that course started from 24 hours "
            "before entry to the end of the stay and the patient was then at risk. Follow-up runs from the first dose "
            "(left out) to 48 hours after the course's last dose, or to the end of the admission if that is sooner.",
            "The label is the first that applies: `too_early` (an onset under 24 hours after the first dose), "
            "`with_shock` (an onset while a vasopressor ran, or at most 24 hours after one stopped, in any ICU stay), "
            "`associated` (any other onset), `died` (a hospital death in the follow-up), `untested` (no creatinine in "
            "the follow-up) and `no_aki`.",
            _at_risk("the first dose"),
            f"{known.GIVEN_DOSES} {ehr.DURING_ADMISSION} {ehr.VASOPRESSORS} {ehr.HOSPITAL_DEATH}",
        ],
        cohort=[timed("first_dose", "time"), timed("last_dose", "time", "of the course"), *_BASELINE],
        evidence=[*_ONSET, _PEAK],
        steps=[
            f"{known.GIVEN_DOSES_STEPS} {ehr.DURING_ADMISSION_STEPS}",
            _AT_RISK_STEPS,
            f"{ehr.VASOPRESSOR_STEPS} {ehr.HOSPITAL_DEATH_STEPS}",
        ],
        sources="emar prescriptions procedureevents inputevents",
        mistakes=[
            ehr_mistakes.LOCAL_PRODUCTS_COUNTED,
            ehr_mistakes.ONLY_ADMINISTERED_COUNTED,
            _UNREPORTED_BASELINE,
            _PREVALENT_KEPT,
            _slip("courses_joined", "It takes all of an admission's doses as one course.", "hours=30", "hours=3000"),
        ],
    ),
    _study(
        program.cardiorenal,
        "low_output congestive other",
        question="When the kidneys of ICU patients worsen on furosemide, does the echocardiogram point to low output "
        "or to congestion?",
        protocol=[
            "The index dose is the first dose of furosemide from arrival to the end of the admission's first ICU stay. "
            "Its echocardiogram is the nearest that has an LVEF, from 365 days before it to 72 hours after; of two as "
            "near, take the earlier. Follow-up runs from the dose (left out) for 120 hours, or until the admission "
            "ends. Take each admission's first stay, if there is a dose, an echocardiogram and a creatinine in the "
            "follow-up, and the patient was at risk. The label is the first that applies "
            "of `stable` (no onset), `low_output` (LVEF under 40), `congestive` (a tricuspid gradient of 35 or more, "
            "or tricuspid regurgitation of grade 2 or more) and `other`.",
            _at_risk("the index dose"),
            f"{known.STUDY_LVEF} {echo.ECHO_TIES} {echo.TR_GRADIENT} {echo.VALVE_GRADES}",
            known.GIVEN_DOSES,
        ],
        cohort=[
            timed("first_dose", "time", "the index dose"),
            timed("measurement_id", "integer", "of the echocardiogram"),
            column("lvef", "number"),
            column("tr_gradient", "number"),
            column("tricuspid_regurg", "integer", "its grade"),
            *_BASELINE,
        ],
        evidence=[*_ONSET, _PEAK],
        steps=[
            known.GIVEN_DOSES_STEPS,
            f"{known.STUDY_LVEF_STEPS} {echo.TR_GRADIENT_STEPS} {echo.VALVE_GRADES_STEPS}",
            _AT_RISK_STEPS,
        ],
        sources="emar prescriptions procedureevents echo_measurements",
        mistakes=[
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED,
            echo.TR_VELOCITY_UNUSED,
            echo.HIGHER_VALVE_GRADE,
            _UNREPORTED_BASELINE,
            _PREVALENT_KEPT,
        ],
    ),
    _study(
        program.after_ct,
        "contrast_aki other_aki no_aki",
        question="How often do ICU patients develop kidney injury after a CT scan, with contrast and without?",
        protocol=[
            "The index scan is the patient's first CT, of any part of the body, from arrival to the end of the "
            "admission. Take each admission's first ICU stay, if there is an index scan and the patient was at risk at "
            "its time. Follow-up runs from the scan (left out) for 72 hours, or until the admission ends. With an "
            "onset, the label is `contrast_aki` if the scan used contrast, and otherwise `other_aki`. With none, it is "
            "`no_aki`, or `untested` if the follow-up has no creatinine.",
            "A scan is an original report in the radiology notes, and was done at the note's chart time. Its (first) "
            "recorded exam name tells whether it is a CT, and whether any of it used contrast, as an angiogram does. "
            f"{known.REPORT_TIES}",
            _at_risk("the scan"),
        ],
        cohort=[
            timed("note_id", "text", "of the index scan"),
            timed("ct_time", "time"),
            column("is_contrast", "flag"),
            *_BASELINE,
        ],
        evidence=[*_ONSET, _PEAK],
        steps=[f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} Join by subject_id and time. W/O means without.", _AT_RISK_STEPS],
        sources="radiology radiology_detail procedureevents",
        mistakes=[
            Mistake(
                "without_contrast_as_with",
                "It takes any exam name with the word contrast for a scan that used it.",
                "answer",
                r'r"\bCTA\b|\bWITH\b|\bW/(?! ?O)|\bW ?&"',
                '"CONTRAST"',
            ),
            _UNREPORTED_BASELINE,
            _PREVALENT_KEPT,
            known.CODES_KNOWN_ON_ARRIVAL.failing("cohort"),
        ],
    ),
    _study(
        program.with_fluid_overload,
        "already_wet newly_wet wet_undated",
        question="When kidney injury sets in, do the chest X-rays of ICU patients show fluid, and was it there before?",
        protocol=[
            "The onset is the first creatinine that meets KDIGO from arrival to the end of the admission's first ICU "
            "stay. A chest X-ray study is wet if its report has edema or an effusion present, and otherwise dry if it "
            "has edema absent; ignore any other study. Take the first stays that have an onset and a wet or dry study "
            "within 48 hours of it, on either side. The earlier study is the last of those up to and including the "
            "onset. The label is `already_wet` if that one is wet. Otherwise, if one of those after the onset is wet, "
            "it is `newly_wet` with a dry earlier study and `wet_undated` with none. The rest are `dry`.",
            _KDIGO,
            f"{xray.XRAY_STUDY} {xray.XRAY_REPORT_FINDING}",
            f"{icu_course.URINE_RATE} {ehr.ICU_WEIGHT}",
        ],
        cohort=_ONSET,
        evidence=[
            timed("before_study_id", "integer", "study_id of the earlier study, if any"),
            timed("wet_study_id", "integer", "of the first wet study in the 48 hours after onset, whatever the label"),
            timed("urine_rate", "number", "of the 6 hours after the onset, from that stay's collections"),
        ],
        steps=[
            _KDIGO_STEPS,
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_REPORT_FINDING_STEPS}",
            f"{icu_course.URINE_RATE_STEPS} {ehr.ICU_WEIGHT_STEPS}",
        ],
        sources="cxr_metadata cxr_reports chartevents outputevents",
        mistakes=[
            xray_mistakes.XRAY_TIME_UNPADDED,
            xray_mistakes.XRAY_HEDGE_IGNORED.failing("time"),
            xray_mistakes.XRAY_IMPRESSION_ONLY.failing("cohort"),
            _RISE_OVER_A_WEEK,
        ],
    ),
    _study(
        program.recovery_at_discharge,
        "unrecovered_exposed unrecovered recovered_exposed",
        question="How many ICU survivors of kidney injury leave hospital unrecovered, and on drugs that put them at "
        "risk?",
        protocol=[
            "Take the first ICU stay of each admission that did not end in death, has a discharge summary, and had an "
            f"onset: a first creatinine drawn during the admission that meets KDIGO. {_ONSET_BASELINE} The last "
            "creatinine and the last potassium are the latest drawn during the admission that the discharging team "
            "could have seen by its end; ignore haemolysed potassium. The patient is unrecovered if that creatinine is "
            f"raised or that potassium is above 5 mEq/L, and otherwise recovered. {_RAISED} The risk drugs are "
            "lisinopril, losartan, spironolactone and metformin. The label is `recovered` or `unrecovered`, with "
            "`_exposed` added if a risk drug is a discharge medication.",
            f"{_KDIGO} {ehr.LAB_AVAILABLE} {ehr.HEMOLYSIS} {ehr.HOSPITAL_DEATH}",
            f"{notes.DISCHARGE_SUMMARY} {notes.DISCHARGE_MEDICATIONS} {notes.DISCHARGE_DAILY_DOSE}",
        ],
        cohort=[*_ONSET, *_BASELINE],
        evidence=[
            timed("last_labevent_id", "integer", "of the last creatinine"),
            timed("last_potassium", "number"),
            column("risk_drugs", "integer", "how many are discharge medications"),
            column("furosemide_mg", "number", "daily dose, missing unless it is a discharge medication"),
        ],
        steps=[
            f"{_KDIGO_STEPS} {ehr.HOSPITAL_DEATH_STEPS}",
            f"{ehr.lab_steps('potassium')} {ehr.HEMOLYSIS_STEPS} {ehr.LAB_AVAILABLE_STEPS}",
            notes.DISCHARGE_SUMMARY_STEPS,
            f"{notes.DISCHARGE_MEDICATIONS_STEPS} {notes.DISCHARGE_DAILY_DOSE_STEPS}",
        ],
        sources="discharge",
        mistakes=[
            notes.DISCHARGE_HELD_DRUGS_COUNTED,
            notes.DISCHARGE_BRANDS_MISSED,
            notes.DISCHARGE_TABLET_COUNT_IGNORED,
            known.HEMOLYZED_POTASSIUM_KEPT,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
        ],
    ),
]
