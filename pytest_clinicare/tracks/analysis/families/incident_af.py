"""The studies that label patients by new atrial fibrillation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import cohort_evidence as shared
from ..definitions import discharge_notes as notes
from ..definitions import ecg, ecg_signal, echo, ehr, ehr_mistakes, models
from ..mistakes import Mistake
from ..outputs import Column, column, timed
from ..programs import incident_af as program
from ..study import Study

_RECORDS = {
    "ecg": "an ECG in fibrillation that is not hedged, at its time (source `ecg`)",
    "code": "an admission for which it is coded, at that admission's end (source `code`)",
    "summary": "a discharge summary that names it among the patient's conditions, at the time when it was filed "
    "(source `summary`)",
}
_RECORD_STEPS = {
    "ecg": "Take the ECGs in fibrillation with no doubt.",
    "code": f"{ehr.CODED_STEPS} {ehr.ATRIAL_FIBRILLATION_STEPS}",
    "summary": "Search the notes of type DS in discharge.csv.gz for atrial fibrillation, and time them by storetime.",
}
_CODES = f"{ehr.CODED} {ehr.DIAGNOSES['atrial_fibrillation']}"
_FLUTTER_STEPS = "Flutter is ICD-9 427.32, and ICD-10 I48.3, I48.4 and I48.92."
_CONTACT = "A contact is an arrival for an admission, or an ECG of any rhythm."
_DOSES = f"{ehr.DRUGS} {ehr.DOSES}"
_DOSES_STEPS = f"{ehr.DOSES_STEPS} {ehr.DRUGS_STEPS}"
_LABS = f"{ehr.LABS} {ehr.LAB_AVAILABLE} {ehr.LAB_TIES}"
_MEDICATIONS = f"{notes.DISCHARGE_SUMMARY} {notes.DISCHARGE_MEDICATIONS}"
_MEDICATIONS_STEPS = f"{notes.DISCHARGE_SUMMARY_STEPS} {notes.DISCHARGE_MEDICATIONS_STEPS}"


def _records(*sources: str) -> str:
    order = " Of records at one time, take them in the order of this list, and then by their id." * (len(sources) > 1)
    return f"A record of atrial fibrillation is {'; or '.join(_RECORDS[each] for each in sources)}.{order} {_CODES}"


def _record_steps(*sources: str) -> str:
    return " ".join(_RECORD_STEPS[each] for each in sources)


def _record_columns(which: str) -> tuple[Column, Column]:
    return timed("source", "text", f"of {which}"), timed(
        "record_id", "integer", "its study_id for an ECG, and otherwise its hadm_id"
    )


def _signal(name: str, meaning: str, measure: str = "") -> Column:
    return column(name, "number", meaning, tolerance=ecg_signal.ECG_SIGNAL_TOLERANCES[measure or name])


def _study(
    label: Callable[[], Any],
    labels: str,
    *evidence: Column,
    question: str,
    protocol: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
    estimate: Callable[[Any], float] | None = None,
) -> Study:
    numbers = [column(estimate.__name__, "number")] if estimate else []
    return Study(
        question=question,
        protocol=[*protocol, f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM}", shared.ADMISSIONS, shared.LIMITS],
        steps=[ecg.ECG_RHYTHM_STEPS, shared.ADMISSIONS_STEPS, *steps],
        outputs=shared.labelled_outputs(
            "patient", "subject_id", timed("entry", "time"), labels.split(), evidence, *numbers
        ),
        design=program.Design(label, tuple(labels.split()), tuple(each.name for each in evidence), estimate),
        sources=["admissions", "diagnoses_icd", "ecg_measurements", *sources.split()],
        mistakes=mistakes,
        interprets_text="discharge" in sources.split(),
    )


_CODES_AT_ARRIVAL = Mistake(
    "codes_dated_at_arrival",
    "It dates a code at the start of its admission, before it was assigned.",
    "cohort",
    'time=coded["end"]',
    'time=coded["arrival"]',
)
_HEDGED_COUNTED = Mistake(
    "hedged_rhythm_counted",
    "It takes a rhythm that the ECG machine doubts as certain.",
    "time",
    ' & (hedged | ~ecgs["is_hedged"])',
    "",
)
_SUMMARY_BY_DATE = Mistake(
    "summary_dated_by_discharge",
    "It dates a summary by the day of discharge, and not by when it was filed.",
    "time",
    'time=notes["storetime"]',
    'time=notes["charttime"]',
)

STUDIES = [
    _study(
        program.after_sinus_rhythm,
        "incident died censored",
        *_record_columns("the record that makes the patient incident"),
        timed("days", "integer", "from the date of entry to the date of that record, or else to the end of follow-up"),
        estimate=program.two_year_risk,
        question="After an ECG in sinus rhythm, what is the risk of a first atrial fibrillation, with death as a "
        "competing event?",
        protocol=[
            "Entry is the patient's first ECG in sinus rhythm that is not hedged. The cohort is the patients who have "
            "an admission at any time, are 45 or older at entry, are followed beyond the date of entry, and are at "
            "risk. A patient is not at risk who by entry has a record of atrial fibrillation or an ECG in "
            "fibrillation or flutter, even hedged, or if fibrillation is coded for the admission under way at entry.",
            "A patient is `incident` if the date of their first record lies within follow-up, its last day included. "
            "Any other patient `died` if follow-up ends in death, and is otherwise `censored`. The two-year risk is "
            "the cumulative incidence of atrial fibrillation at 730 days, as a proportion, with death as the "
            "competing event.",
            _records("ecg", "code"),
            f"{ehr.AGE} {ehr.FOLLOW_UP} {models.CUMULATIVE_INCIDENCE}",
        ],
        steps=[
            _record_steps("ecg", "code"),
            f"{ehr.AGE_STEPS} {ehr.FOLLOW_UP_STEPS}",
            "Fix the entry before any exclusion, and count whole days between dates.",
        ],
        sources="patients",
        mistakes=[
            Mistake(
                "prevalent_in_admission_kept",
                "It counts fibrillation that is coded for the admission of entry as new.",
                "cohort",
                "is_prevalent |= ",
                "is_coded = ",
            ),
            Mistake(
                "death_as_censoring",
                "It treats death as censoring, which overstates the risk.",
                "answer",
                'cohort["label"] == "died", 730',
                'cohort["days"] < 0, 730',
            ),
            ehr_mistakes.FOLLOW_UP_TOO_LONG,
            ecg.ECG_REPLACED_RHYTHM_COUNTED.failing("cohort"),
        ],
    ),
    _study(
        program.confirmed_after_washout,
        "confirmed unconfirmed no_record",
        *_record_columns("the first record"),
        timed("onset", "time", "of the earliest record that the confirming record confirms"),
        timed("confirmed_at", "time", "of the confirming record"),
        timed("confirmed_by", "text", "its source"),
        question="After a clean washout, how many patients develop atrial fibrillation that a second, independent "
        "record confirms?",
        protocol=[
            f"{_CONTACT} Entry is 180 days after the patient's first contact. The cohort is the patients with no "
            "record of atrial fibrillation up to entry, and with a contact after it.",
            "One record confirms another if it comes 7 to 365 days after it and they are independent, which they are "
            "unless both belong to the same admission. A code or a summary belongs to the admission for which it was "
            "written. The confirming record is the patient's first that confirms any other. The label is `confirmed` "
            "if there is one, `unconfirmed` if there are records but none confirms another, and otherwise `no_record`.",
            _records("ecg", "code", "summary"),
        ],
        steps=[
            _record_steps("ecg", "code", "summary"),
            "Compare each record with all the patient's earlier ones, and not only with the first or the previous "
            "one. Two ECGs outside any admission are independent.",
        ],
        sources="discharge",
        mistakes=[
            Mistake(
                "same_admission_confirms",
                "It lets two records of one admission confirm each other.",
                "time",
                " and earlier.hadm_id != record.hadm_id",
                "",
            ),
            _SUMMARY_BY_DATE,
            _HEDGED_COUNTED,
            ecg.ECG_ENDED_RHYTHM_COUNTED.failing("cohort"),
        ],
    ),
    _study(
        program.new_in_icu,
        "both ecg_only drug_only code_only no_record",
        timed("study_id", "integer", "of the first such ECG in the window"),
        timed("first_dose", "time", "of amiodarone in the window"),
        timed("potassium", "number", "at the moment of assessment"),
        timed(
            "on_vasopressor", "flag", "whether that moment lies within an episode on vasopressors, its ends included"
        ),
        question="In the week after a first admission to the ICU, how does new atrial fibrillation or flutter show in "
        "the record, and in what state is the patient then?",
        protocol=[
            "Entry is the start of the patient's first ICU stay. The cohort is the patients whose hospital admission "
            "with that stay has a medication administration record, and who before entry had no ECG in fibrillation "
            "or flutter, no dose of amiodarone, and no record of atrial fibrillation. Hedged ECGs count throughout.",
            "The window runs from entry for 7 days or to the end of the admission, whichever is earlier, in or out of "
            "the ICU. The label is `both` if it holds an ECG in fibrillation or flutter and a dose of amiodarone, and "
            "`ecg_only` or `drug_only` with one of them. With neither, it is `code_only` if fibrillation or flutter "
            "is coded for the admission, and otherwise `no_record`.",
            "The moment of assessment is the first such ECG or dose in the window or, with neither, 12 hours after "
            "entry, even if the admission had ended. The potassium is the last drawn in the 24 hours up to that "
            "moment, of the results that were available by then and are not haemolysed.",
            f"{_records('code', 'summary')} {ehr.DIAGNOSES['atrial_flutter']}",
            f"{ehr.ICU_STAY} {ehr.VASOPRESSOR_EPISODES}",
            f"{_DOSES} {ehr.DOSE_RECORD}",
            f"{_LABS} {ehr.HEMOLYSIS}",
        ],
        steps=[
            f"{_record_steps('code', 'summary')} {_FLUTTER_STEPS}",
            f"{ehr.ICU_STAY_STEPS} {ehr.VASOPRESSOR_STEPS}",
            f"{_DOSES_STEPS} {ehr.DOSE_RECORD_STEPS}",
            f"{ehr.lab_steps('potassium')} {ehr.LAB_AVAILABLE_STEPS} {ehr.HEMOLYSIS_STEPS}",
        ],
        sources="icustays discharge emar prescriptions labevents inputevents",
        mistakes=[
            _CODES_AT_ARRIVAL,
            ehr_mistakes.STAYS_ORDERED_BY_ID.failing("time"),
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            ehr_mistakes.ONLY_ADMINISTERED_COUNTED,
        ],
    ),
    _study(
        program.patterns,
        "persistent recurrent terminated single",
        timed("episodes", "integer"),
        timed("conversions", "integer"),
        timed("longest_days", "number", "the length of the longest episode"),
        timed("la_vol", "number", "the left atrium's volume"),
        question="What pattern does newly found atrial fibrillation follow on serial ECGs, and how large is the left "
        "atrium at its start?",
        protocol=[
            "Go through each patient's ECGs in order, ignoring those with a quality warning. With no episode open, an "
            "ECG in fibrillation that is not hedged opens one. While one is open, any ECG in fibrillation or flutter "
            "joins it, even a hedged one, and an ECG in sinus rhythm that is not hedged closes it, which is a "
            "conversion. No other ECG does anything, with one exception: an ECG in fibrillation or flutter that comes "
            "over 365 days after the episode's last member first closes it, with no conversion, and is then treated "
            "as if none had been open. An episode's length runs from its first member to its last.",
            "Entry is the start of the first episode. The cohort is the patients who have one, unless atrial "
            "fibrillation is coded for an admission that ended over 30 days before entry. The label is the first that "
            "fits: `persistent` (an episode is longer than 7 days), `recurrent` (two episodes or more), `terminated` "
            "(a conversion), `single`.",
            "The left atrium's volume is from the echocardiogram nearest to entry that has one, at most 180 days "
            "before or after; of two as near, the earlier.",
            f"{_CODES} {ecg.ECG_QUALITY_WARNING}",
            f"{shared.ECHOS} {echo.LEFT_ATRIUM}",
        ],
        steps=[
            f"{ecg.ECG_QUALITY_WARNING_STEPS} Walk through each patient's ECGs, keeping the open episode.",
            _record_steps("code"),
            f"{shared.ECHOS_STEPS} {echo.LEFT_ATRIUM_STEPS}",
        ],
        sources="echo_measurements",
        mistakes=[
            Mistake(
                "episode_never_lapses",
                "It joins ECGs that are years apart into one episode.",
                "time",
                " and ecg.ecg_time - episodes[-1][-1] <= 365 * ONE_DAY",
                "",
            ),
            ecg.ECG_NOT_RULED_OUT_AS_CERTAIN.failing("time"),
            ecg.ECG_ABBREVIATED_FIBRILLATION_MISSED.failing("cohort"),
            ecg.ECG_FIRST_LINE_ONLY.failing("cohort"),
        ],
    ),
    _study(
        program.recurrence,
        "recurred early_only maintained unobserved",
        *_record_columns("the recurrence: `admission` or `ecg`"),
        timed("treated_days", "integer"),
        question="Once a first atrial fibrillation has returned to sinus rhythm, does it recur after a blanking "
        "period?",
        protocol=[
            "Hedged ECGs are ignored throughout. Entry is the patient's first ECG in sinus rhythm at a later time "
            "than their first record of atrial fibrillation, and the cohort is the patients who have one. An event is "
            "an ECG in fibrillation or flutter, or the arrival for an admission whose principal diagnosis is either. "
            "Only events after entry, by at most 730 days, count. Those at most 30 days after entry are blanked.",
            "The recurrence is the first event that is not blanked; at one time, an admission comes before an ECG. "
            "The label is the first that fits: `recurred`, `early_only` (only blanked events), `maintained` (an ECG "
            "in sinus rhythm over 30 and at most 730 days after entry), `unobserved`.",
            "Treated days are the calendar dates with a dose of amiodarone or metoprolol, counting the doses from "
            "entry (included) until the recurrence or, with none, until 730 days after entry (not included). They are "
            "0 if no dose is recorded.",
            f"{_records('ecg', 'code')} {ehr.PRINCIPAL} {ehr.DIAGNOSES['atrial_flutter']}",
            _DOSES,
        ],
        steps=[
            f"{_record_steps('code')} {_FLUTTER_STEPS}",
            "Merge both kinds of event by time, and take the first beyond day 30.",
            _DOSES_STEPS,
        ],
        sources="emar prescriptions",
        mistakes=[
            shared.ANY_POSITION_AS_PRINCIPAL.failing("time"),
            _HEDGED_COUNTED.failing("cohort"),
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED,
            ecg.ECG_REPLACED_RHYTHM_COUNTED.failing("cohort"),
        ],
    ),
    _study(
        program.anticoagulation,
        "treated low_risk bleeding_risk untreated",
        timed("hadm_id", "integer", "of the index admission"),
        timed("score", "integer", "with the point for sex"),
        timed("hemoglobin", "number", "at discharge"),
        question="When atrial fibrillation is first found in hospital, does the patient leave on an anticoagulant, "
        "and if not, is there a reason?",
        protocol=[
            "The index admission is the patient's first that has atrial fibrillation coded or an ECG in fibrillation "
            "that is not hedged. Entry is its end. The patient is left out if it is a hospital death or has no "
            "summary, or if there is a record of atrial fibrillation from before its arrival.",
            "The score gives 1 point each for heart failure, hypertension, diabetes, coronary disease and female sex, "
            "2 for stroke, and 1 for an age at entry of 65 to 74 or 2 from 75. A disease counts if it is coded for "
            "the index admission or an earlier one, and heart failure also if the index summary affirms it. The "
            "haemoglobin at discharge is the last drawn during the admission, of the results that were available by "
            "its end.",
            "The label is the first that fits: `treated` (apixaban or warfarin is a discharge medication), `low_risk` "
            "(under 2 points apart from sex), `bleeding_risk` (that haemoglobin is under 9 g/dL, or gastrointestinal "
            "bleeding is coded for an admission that ended in the 365 days up to entry), `untreated`.",
            _records("ecg", "code", "summary"),
            " ".join(ehr.DIAGNOSES[name] for name in ("heart_failure", *program.STROKE_RISK_POINTS, "gi_bleed")),
            f"{ehr.HOSPITAL_DEATH} {ehr.AGE} {_MEDICATIONS} {notes.NOTED_HEART_FAILURE}",
            _LABS,
        ],
        steps=[
            f"{_record_steps('ecg', 'code', 'summary')} {ehr.HOSPITAL_DEATH_STEPS}",
            f"{ehr.HEART_FAILURE_STEPS} {ehr.AGE_STEPS}",
            f"{_MEDICATIONS_STEPS} {notes.NOTED_HEART_FAILURE_STEPS}",
            f"{ehr.lab_steps('hemoglobin')} {ehr.LAB_AVAILABLE_STEPS}",
        ],
        sources="patients discharge labevents",
        mistakes=[
            Mistake(
                "later_codes_scored",
                "It scores diseases that were first coded after the index admission.",
                "time",
                '"end") <= cohort["entry"]',
                '"end").notna()',
            ),
            notes.DISCHARGE_BRANDS_MISSED.failing("time"),
            notes.NOTED_HEART_FAILURE_NEGATION_MISSED.failing("time"),
            ehr_mistakes.ICD9_MISSED.failing("cohort"),
        ],
    ),
    _study(
        program.around_stroke,
        "known in_hospital later died not_found",
        *_record_columns("the first record that fits the label"),
        timed("was_anticoagulated", "flag"),
        question="In patients with a first stroke, was atrial fibrillation known beforehand, found in hospital, or "
        "found in the year after?",
        protocol=[
            "The cohort is the patients with an admission whose principal diagnosis is stroke. The first is the index "
            "admission, and entry is its arrival. The horizon is 365 days after its end.",
            "The label is the first that fits: `known` (a record of atrial fibrillation from before entry), "
            "`in_hospital` (a record that belongs to the index admission, whatever its time), `later` (a record after "
            "that admission's end, up to the horizon), `died` (a known death on or before the date of the horizon), "
            "`not_found`. A code or a summary belongs to the admission for which it was written.",
            "Of the patient's earlier admissions whose summary had been filed before entry, take the latest. The "
            "patient was anticoagulated if apixaban or warfarin is among its discharge medications, with all its "
            "addenda, whenever they were filed. With no such admission this is missing.",
            f"{_records('ecg', 'code', 'summary')} {ehr.PRINCIPAL} {ehr.DIAGNOSES['stroke']}",
            f"{ehr.FOLLOW_UP} {_MEDICATIONS}",
        ],
        steps=[_record_steps("ecg", "code", "summary"), ehr.FOLLOW_UP_STEPS, _MEDICATIONS_STEPS],
        sources="patients discharge",
        mistakes=[
            Mistake(
                "no_summary_as_untreated",
                "It counts a patient with no earlier summary as not anticoagulated.",
                "time",
                '.where(cohort["prior"].notna())',
                "",
            ),
            _SUMMARY_BY_DATE,
            shared.ANY_POSITION_AS_PRINCIPAL,
            ehr_mistakes.ED_HOURS_LOST,
        ],
    ),
    _study(
        program.first_tracing,
        "repeated coded isolated",
        timed("study_id", "integer", "of the index ECG"),
        _signal("signal_rate", "its ventricular rate"),
        Column(name="is_rapid", kind="flag", meaning="whether that is above 110", borderline=("signal_rate", 110)),
        _signal("rmssd_ms", "its RMSSD"),
        timed("sinus_study_id", "integer", "of the comparison ECG"),
        _signal("sinus_rmssd_ms", "its RMSSD", "rmssd_ms"),
        column("sinus_ectopics", "integer", "its ventricular ectopic beats"),
        question="How fast and irregular is the first tracing that the machine calls atrial fibrillation, beside the "
        "patient's last in sinus rhythm, and is the finding borne out?",
        protocol=[
            "The index ECG is the patient's first in fibrillation, hedged or not, and entry is its time. The cohort "
            "is the patients who have one and no record of atrial fibrillation before entry. The comparison ECG is "
            "the latest in sinus rhythm, hedged or not, that was made before entry by at most 730 days. Measure the "
            "waveforms of both.",
            "Look at the records from 1 hour to 90 days after entry. The label is `repeated` if one of them is an "
            "ECG, otherwise `coded` if one is a code, and otherwise `isolated`.",
            _records("ecg", "code"),
            f"{ecg_signal.ECG_SIGNAL} {ecg_signal.ECG_SIGNAL_RATE} {ecg_signal.ECG_ECTOPIC_BEATS} "
            f"{ecg_signal.ECG_RR_VARIABILITY}",
        ],
        steps=[
            _record_steps("ecg", "code"),
            f"{ecg_signal.ECG_SIGNAL_STEPS} {ecg_signal.ECG_SIGNAL_RATE_STEPS}",
            f"{ecg_signal.ECG_ECTOPIC_BEATS_STEPS} {ecg_signal.ECG_RR_VARIABILITY_STEPS}",
        ],
        sources="ecg_records ecg_waveforms",
        mistakes=[
            _CODES_AT_ARRIVAL,
            ecg_signal.ECG_RATE_FROM_MEDIAN,
            ecg_signal.ECG_ECTOPIC_INTERVALS_KEPT,
            ecg.ECG_ENDED_RHYTHM_COUNTED.failing("time"),
        ],
    ),
    _study(
        program.first_code_checked,
        "prevalent pretreated confirmed not_confirmed no_ecg",
        timed("recorded", "time", "of the patient's first record, before or after entry"),
        timed("treated_hadm_id", "integer", "the first earlier admission with treatment"),
        timed("study_id", "integer", "of the first ECG in the window that is a record"),
        question="Claims studies take a first code for atrial fibrillation as its onset. How often does the rest of "
        "the record bear that out?",
        protocol=[
            "The index admission is the patient's first for which atrial fibrillation is coded, and entry is its "
            f"arrival. The cohort is the patients who had a contact from 1,095 to 30 days before entry. {_CONTACT} "
            "The window runs from entry to 30 days after the index admission's end.",
            "An earlier admission had treatment if a dose of amiodarone, apixaban or warfarin was given during it, or "
            "apixaban or warfarin is among its discharge medications. The label is the first that fits: `prevalent` "
            "(a record before entry), `pretreated` (an earlier admission with treatment), `confirmed` (an ECG in the "
            "window is a record), `not_confirmed` (the window has any ECG), `no_ecg`. The other columns are filled in "
            "whatever the label.",
            _records("ecg", "summary"),
            f"{_DOSES} {_MEDICATIONS}",
        ],
        steps=[_record_steps("code", "ecg", "summary"), _DOSES_STEPS, _MEDICATIONS_STEPS],
        sources="discharge emar prescriptions",
        mistakes=[
            Mistake(
                "index_treatment_as_earlier",
                "It takes the treatment of the index admission for an earlier one.",
                "time",
                'earlier["end"] < earlier["entry"]',
                'earlier["arrival"] <= earlier["entry"]',
            ),
            ehr_mistakes.FLUTTER_AS_FIBRILLATION.failing("cohort"),
            _SUMMARY_BY_DATE,
            _HEDGED_COUNTED,
        ],
    ),
    _study(
        program.while_under_care,
        "incident died censored lapsed",
        timed("measurement_id", "integer", "of the baseline"),
        timed("la_vol", "number", "its volume of the left atrium"),
        timed("exit", "time"),
        timed("days", "number", "from entry to exit"),
        estimate=program.rate_with_large_atrium,
        question="At what rate does atrial fibrillation appear in patients with a large left atrium, for as long as "
        "they stay under care?",
        protocol=[
            "The baseline is the patient's first echocardiogram with a volume of the left atrium, and entry is 30 "
            "days after it. A visit is an arrival for an admission, an ECG or an echocardiogram, whatever it shows. "
            "Care lapses at the first moment after entry when 365 days have passed since the latest visit, unless "
            "there is a visit at that very moment. A patient who comes back later does not enter again.",
            "The exit is the earliest of these, and gives the label; at one time, the first in this list does: the "
            "patient's first ever record of atrial fibrillation (`incident`), the midnight that ends the last day of "
            "follow-up (`died` if that is the date of death, and otherwise `censored`), and the lapse (`lapsed`). The "
            "cohort is the patients who have a baseline and an admission at any time, and whose exit is after entry.",
            "The rate with a large atrium is the number of incident patients for each 100 years from entry to exit, "
            "among those whose baseline volume is 60 mL or more.",
            f"{_records('ecg', 'code')} {ehr.FOLLOW_UP}",
            f"{shared.ECHOS} {echo.LEFT_ATRIUM}",
        ],
        steps=[
            _record_steps("ecg", "code"),
            f"{shared.ECHOS_STEPS} {echo.LEFT_ATRIUM_STEPS}",
            f"{ehr.FOLLOW_UP_STEPS} Let each visit cover 365 days, merge these periods, and take the end of the one "
            "that holds the entry.",
        ],
        sources="patients echo_measurements",
        mistakes=[
            Mistake(
                "gaps_in_care_counted",
                "It follows a patient through years without a visit.",
                "time",
                '365 * ONE_DAY), ["subject_id"])',
                '365 * ONE_DAY), ["subject_id"], 1e6)',
            ),
            _CODES_AT_ARRIVAL.failing("time"),
            echo.OTHER_ECHO_TYPES_KEPT.failing("time"),
            ehr_mistakes.FOLLOW_UP_TOO_LONG,
        ],
    ),
]
