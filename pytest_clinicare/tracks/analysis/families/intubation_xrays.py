"""The studies that align chest films and their reports with intubation, extubation and reintubation."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..definitions import ecg, echo, ehr, ehr_icu_mistakes, ehr_mistakes, ventilation, xray, xray_mistakes
from ..mistakes import Mistake
from ..outputs import Column, Outputs, Table, column, ids, timed
from ..programs import intubation_xrays as program
from ..study import Study

_STAY = ids("stay_id")
_EPISODE = (*_STAY, column("episode_number", "integer", "within the ICU stay, among all its episodes, from 1"))
_START = timed("start", "time", "of the episode")
_END = timed("end", "time", "of the episode")
_STUDY_TIME = timed("study_time", "time", "of the X-ray study")
_FILM = (timed("study_id", "integer", "of the X-ray study"), _STUDY_TIME)
_IMAGE = timed("dicom_id", "text", "of the study's frontal image")
_REPORTED = column("reported_tube_cm", "number", "the study's reported tube distance")
_ECHO = (timed("measurement_id", "integer", "of the echocardiogram"), column("lvef", "number"))
_LVEF = f"{echo.RESTING_ECHO} {echo.ECHO_TIES} {echo.ECHO_VALUES} {echo.LVEF}"
_LVEF_STEPS = f"{echo.RESTING_ECHO_STEPS} {echo.ECHO_VALUES_STEPS} {echo.LVEF_STEPS}"
_FRONTAL = f"{xray.XRAY_STUDY} {xray.XRAY_FRONTAL_IMAGE} {xray.XRAY_FILM}"
_FRONTAL_STEPS = f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_FRONTAL_IMAGE_STEPS} {xray.XRAY_FILM_STEPS}"
_TUBE = f"{xray.XRAY_TUBE_DISTANCE} {xray.XRAY_REPORTED_TUBE}"
_TUBE_STEPS = f"A report is s<study_id>.txt, beside the study's folder. {xray.XRAY_REPORTED_TUBE_STEPS}"
_STATUS = "`present`, `absent`, `uncertain` or `unmentioned`"


def _length(name: str, meaning: str = "on the study's frontal image") -> Column:
    return column(name, "number", meaning, tolerance=xray.LENGTH_TOLERANCE_CM)


def _counts(**meanings: str) -> tuple[Column, ...]:
    return tuple(column(name, "integer", meaning) for name, meaning in meanings.items())


def _cohort(row: str, keys: tuple[Column, ...], *columns: Column) -> Table:
    return Table(file="cohort.csv", row=row, keys=keys, columns=columns)


def _pairs(row: str, keys: tuple[Column, ...], *columns: Column) -> Table:
    return Table(file="pairs.csv", row=row, keys=keys, columns=columns, rows_check="time")


def _study(
    align: Callable[[], program.Aligned],
    *,
    question: str,
    design: Sequence[str],
    terms: Sequence[str],
    steps: Sequence[str],
    cohort: Table,
    pairs: Table,
    answer: Sequence[Column],
    sources: str,
    mistakes: Sequence[Mistake],
) -> Study:
    cohort_columns, pair_columns = (tuple(each.name for each in (*own.keys, *own.columns)) for own in (cohort, pairs))
    return Study(
        question=question,
        protocol=[*design, ventilation.VENTILATION, *terms],
        steps=[ventilation.VENTILATION_STEPS, *steps],
        outputs=Outputs(tables=(cohort, pairs), answer=tuple(answer)),
        design=program.Design(align, cohort_columns, pair_columns),
        sources=["admissions", "icustays", "procedureevents", *sources.split()],
        mistakes=mistakes,
        interprets_text=not {"cxr_reports", "radiology"}.isdisjoint(sources.split()),
    )


_ARRIVED_VENTILATED = Mistake(
    "arrived_ventilated_kept",
    "It counts ventilation that was under way at entry to the ICU as an intubation there.",
    "cohort",
    'episodes["start"] > episodes["intime"]',
    'episodes["start"] >= episodes["intime"]',
)
_NEVER_VENTILATED_CONTROLS = Mistake(
    "never_ventilated_controls",
    "It uses the future to pick controls, by leaving out patients who were intubated later.",
    "time",
    '.min()) <= films["study_time"]',
    ".min()).notna()",
)
_ANY_ADDENDUM_CORRECTS = Mistake(
    "any_addendum_corrects",
    "It waits for every addendum, even one that changes neither the tube's distance nor the pneumothorax.",
    "time",
    '.where(is_corrected, pairs["storetime"])',
    '.fillna(pairs["storetime"])',
)
_FIRST_EPISODE_FIRST = Mistake(
    "later_extubations_missed",
    "It looks only at an admission's first episode, though a later one can be the first that qualifies.",
    "cohort",
    "episodes = read_ventilation()\n",
    'episodes = read_ventilation().drop_duplicates("hadm_id")\n',
)
_TUBE_BY_NAME_ONLY = Mistake(
    "tube_by_name_only",
    "It misses a report that says that the patient is intubated without naming the tube.",
    "answer",
    '|intubated", prose)',
    '", prose)',
)
_PRESSORS_NOT_EXCLUDED = Mistake(
    "prevalent_shock_kept",
    "It counts a patient who is already on a vasopressor as at risk of collapse.",
    "cohort",
    ' & ~is_under_way(episodes, vasopressors, "stay_id", "start")',
    "",
)

STUDIES = [
    _study(
        program.confirmation_films,
        question="How soon is a tube that is placed in the ICU checked on a film, and where does its tip lie?",
        design=[
            "Take each patient's first intubation that happened later than the start of its ICU stay. Its confirmation "
            "film is the patient's first chest X-ray study that has a frontal image and was made during the episode, "
            "at most 6 hours after the intubation. Measure the tube on that image, and read the study's report."
        ],
        terms=[_FRONTAL, _TUBE],
        steps=[_FRONTAL_STEPS, xray.XRAY_TUBE_DISTANCE_STEPS, _TUBE_STEPS],
        cohort=_cohort("intubation taken, with or without a film", _STAY, _START),
        pairs=_pairs(
            "such intubation that has a confirmation film",
            _STAY,
            *(*_FILM, _IMAGE, _length("tube_to_carina_cm"), _REPORTED),
            Column(name="is_low", kind="flag", meaning="under 3 cm on the image", borderline=("tube_to_carina_cm", 3)),
        ),
        answer=[
            *_counts(intubations="in the cohort", in_bronchus="images with the tip below the carina"),
            column("median_hours", "number", "from intubation to the confirmation film"),
            column("mean_reported_cm", "number", "of the confirmation films"),
        ],
        sources="cxr_metadata cxr_images cxr_reports",
        mistakes=[
            _ARRIVED_VENTILATED,
            xray_mistakes.XRAY_TIME_UNPADDED,
            xray_mistakes.XRAY_BRONCHIAL_TUBE_MISSED,
            xray_mistakes.XRAY_MM_AS_CM,
            xray_mistakes.XRAY_ROTATION_NOT_RESTORED,
        ],
    ),
    _study(
        program.matched_films,
        question="Is consolidation reported more often just after intubation than on matched films of other patients?",
        design=[
            "An ICU film is a chest X-ray study made during one of the patient's ICU stays, and its ICU hours run from "
            "the start of that stay. Take each patient's first episode. Its case film, if it has one, is the patient's "
            "first ICU film made during it, at most 6 hours after the intubation.",
            "A control film is an ICU film of a patient who has no case film, made when the patient had not yet been "
            "intubated in that stay's admission and had no non-invasive ventilation under way. Go through the case "
            "films from the lowest study_id. Match each to the control film that is nearest in ICU hours, among those "
            "of the same sex, within 5 years in age (each at its film) and within 6 ICU hours, limits included. "
            "Round a difference in hours to 6 decimals; of two as near, take the lower study_id. A patient serves as a "
            "control only once, and a case can stay unmatched.",
        ],
        terms=[
            f"{ehr.NONINVASIVE_VENTILATION} {ventilation.UNDER_WAY} {ehr.AGE}",
            f"{xray.XRAY_STUDY} {xray.XRAY_REPORT_FINDING}",
        ],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} Place the studies in ICU stays by subject_id and time. {ehr.AGE_STEPS}",
            "List the eligible pairs, sort them, and walk through them, marking cases and control patients as used.",
            xray.XRAY_REPORT_FINDING_STEPS,
        ],
        cohort=_cohort("case film", ids("study_id"), _STUDY_TIME, timed("icu_hours", "number")),
        pairs=_pairs(
            "matched case film",
            ids("study_id"),
            timed("control_study_id", "integer"),
            timed("control_study_time", "time"),
            column("consolidation", "text", f"in the case's report: {_STATUS}"),
            column("control_consolidation", "text", "in the control's"),
        ),
        answer=_counts(
            matched="pairs",
            case_only="pairs in which consolidation is present in the case's report alone",
            control_only="and in the control's alone",
        ),
        sources="patients cxr_metadata cxr_reports",
        mistakes=[
            _NEVER_VENTILATED_CONTROLS,
            ventilation.MATCHED_WITH_REPLACEMENT,
            ehr_mistakes.ANCHOR_AGE_AS_AGE.failing("time"),
            xray_mistakes.XRAY_INDICATION_READ,
        ],
    ),
    _study(
        program.known_at_intubation,
        question="What did the team know of the lungs, the lactate and the ventricle when it intubated?",
        design=[
            "Take the first intubation of each admission that was not elective, and rebuild what could be known at "
            "that very moment. From the radiology notes, take the patient's latest chest X-ray of the 48 hours up to "
            "then whose report could be read, and give edema and consolidation as the record of that exam then stood. "
            "Count the chest X-rays of those 48 hours that were still unreported.",
            "Take also the patient's most recently drawn known lactate of the 24 hours up to then, and the latest "
            "echocardiogram with an LVEF of the 365 days up to then, which is known from its own time.",
        ],
        terms=[
            f"{ehr.ELECTIVE} {ehr.LABS} {ehr.LAB_AVAILABLE} {ehr.LAB_TIES}",
            f"{xray.XRAY_RADIOLOGY_NOTE} {ventilation.READABLE} {ventilation.EXAM_ORDER}",
            xray.XRAY_REPORT_FINDING,
            _LVEF,
        ],
        steps=[
            f"{ehr.ELECTIVE_STEPS} {ehr.lab_steps('lactate')} {ehr.LAB_AVAILABLE_STEPS}",
            f"{ventilation.NOTE_FINDING_STEPS} {ventilation.NOTE_VERSION_STEPS}",
            _LVEF_STEPS,
        ],
        cohort=_cohort("intubation taken", _STAY, _START, timed("unread_exams", "integer", "still unreported")),
        pairs=_pairs(
            "intubation taken, with missing values where nothing was known",
            _STAY,
            timed("note_id", "text", "of the original report"),
            *(timed(name, "text", _STATUS) for name in ("edema", "consolidation")),
            *(timed("labevent_id", "integer"), timed("lactate", "number", "in mmol/L"), *_ECHO),
        ),
        answer=[
            *_counts(with_report="intubations with a note_id", known_edema="those with edema present"),
            *(column(f"mean_{name}", "number", "over pairs.csv") for name in ("lactate", "lvef")),
        ],
        sources="radiology radiology_detail labevents echo_measurements",
        mistakes=[
            ventilation.ADDENDUM_READ_EARLY,
            ventilation.REPORT_READ_AT_EXAM,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            ehr_mistakes.SAME_DAY_SURGERY_NOT_ELECTIVE,
            echo.VISUAL_LVEF_ONLY,
        ],
    ),
    _study(
        program.report_turnaround,
        question="When is the final word on the tube and on pneumothorax available for a ventilated patient's film?",
        design=[
            "Take every chest X-ray study made during one of the patient's episodes, and pair it with its linked "
            "report in the radiology notes. Give the reported tube distance as first issued, and that distance and the "
            "status of pneumothorax as finally amended. A report is corrected if either of these two ended up "
            "different from what was first issued. It is settled from the first moment at which both could be read as "
            "they finally stand, and is too late if that is after the end of the episode.",
            ventilation.NOTE_LINK,
        ],
        terms=[f"{xray.XRAY_STUDY} {xray.XRAY_RADIOLOGY_NOTE}", xray.XRAY_REPORTED_TUBE, xray.XRAY_REPORT_FINDING],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} Link by subject_id and time, as the notes have no study_id.",
            ventilation.NOTE_FINDING_STEPS,
            f"{xray.XRAY_REPORTED_TUBE_STEPS} Read each report without its addendum and with it, and compare.",
        ],
        cohort=_cohort(
            "study taken", ids("study_id"), timed("stay_id", "integer", "of the episode"), _STUDY_TIME, _END
        ),
        pairs=_pairs(
            "such study that has a linked report",
            ids("study_id"),
            timed("note_id", "text", "of the original report"),
            *(column("first_tube_cm", "number", "as first issued"), _REPORTED),
            column("pneumothorax", "text", _STATUS),
            *(timed("settled", "time"), timed("is_too_late", "flag")),
        ),
        answer=[
            *_counts(corrected="reports", too_late="reports"),
            column("mean_hours_to_settle", "number", "from the study's time"),
        ],
        sources="cxr_metadata radiology radiology_detail",
        mistakes=[
            _ANY_ADDENDUM_CORRECTS,
            ehr_icu_mistakes.NESTED_PERIODS_SPLIT,
            xray_mistakes.XRAY_CATHETER_AS_TUBE,
            xray_mistakes.XRAY_ADDENDUM_IGNORED,
        ],
    ),
    _study(
        program.films_before_extubation,
        question="How old is the last film at extubation, what did it show, and did the extubation hold?",
        design=[
            "Take each admission's first extubation from an episode of at least 12 hours, if the admission has a "
            "medication administration record. Its outcome is the first of these in the same admission, in the 72 "
            "hours from the extubation: hospital death (`died`), an intubation (`reintubated`) or the start of an "
            "episode of non-invasive ventilation (`noninvasive`). At one time, they rank in that order. With none it "
            "is `sustained`.",
            "Its film is the patient's last chest X-ray study during the episode that NegBio labelled. Count the "
            "patient's doses of furosemide after the film, up to and including the extubation.",
        ],
        terms=[
            f"{ventilation.EXTUBATION} {ehr.NONINVASIVE_VENTILATION} {ehr.HOSPITAL_DEATH}",
            f"{ehr.DRUGS} {ehr.DOSES} {ehr.DOSE_RECORD} {ehr.DURING_ADMISSION}",
            f"{xray.XRAY_STUDY} {xray.XRAY_LABEL}",
        ],
        steps=[
            f"{ehr.HOSPITAL_DEATH_STEPS} Look for later ventilation in every ICU stay of the admission.",
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS}",
            f"{ehr.DOSE_RECORD_STEPS} {ehr.DOSES_STEPS} {ehr.DRUGS_STEPS}",
        ],
        cohort=_cohort(
            "extubation taken",
            _STAY,
            *(_END, timed("outcome", "text"), timed("outcome_time", "time", "missing if sustained")),
        ),
        pairs=_pairs(
            "such extubation that has a film",
            _STAY,
            *_FILM,
            *(column(name, "text", f"NegBio's label: {_STATUS}") for name in ("edema", "pleural_effusion")),
            timed("furosemide_doses", "integer"),
        ),
        answer=[
            *_counts(extubations="in the cohort", failures="those that were not sustained"),
            column("median_film_age_hours", "number", "from the film to the extubation"),
        ],
        sources="cxr_metadata cxr_negbio emar prescriptions",
        mistakes=[
            ventilation.EVERY_END_AS_EXTUBATION,
            ventilation.REINTUBATION_WITHIN_STAY,
            _FIRST_EPISODE_FIRST,
            ehr_mistakes.NO_RECORD_AS_NO_DOSE,
            xray_mistakes.XRAY_UNMENTIONED_AS_ABSENT,
        ],
    ),
    _study(
        program.tube_migration,
        question="How far does an endotracheal tube move from one film to the next, on the films and in the reports?",
        design=[
            "For each episode, take the patient's chest X-ray studies that have a frontal image and were made during "
            "it. Keep the first, and then each that comes at least 2 hours after the last kept one. The cohort is the "
            "episodes with two or more kept studies. Pair each kept study but the first with the kept one before it."
        ],
        terms=[_FRONTAL, _TUBE],
        steps=[_FRONTAL_STEPS, xray.XRAY_TUBE_DISTANCE_STEPS, _TUBE_STEPS],
        cohort=_cohort("episode of the cohort", _EPISODE, _START, _END),
        pairs=_pairs(
            "pair, under its later study",
            ids("study_id"),
            *(_STUDY_TIME, _IMAGE, _length("tube_to_carina_cm"), _REPORTED),
            timed("earlier_study_id", "integer"),
            _length("earlier_tube_to_carina_cm", "on the earlier study's frontal image"),
            column("reported_change_cm", "number", "the later study's reported distance minus the earlier study's"),
        ),
        answer=[
            *_counts(pairs="", reported_moves="pairs whose reported change is 2 cm or more, either way"),
            column("median_hours_apart", "number", "of the pairs"),
        ],
        sources="cxr_metadata cxr_images cxr_reports",
        mistakes=[
            ehr_icu_mistakes.SUPPORT_ROWS_AS_EPISODES.failing("cohort"),
            xray_mistakes.XRAY_EARLIER_TUBE_POSITION,
            xray_mistakes.XRAY_REPEAT_IMAGE_USED.failing("time"),
            xray_mistakes.XRAY_ROTATION_NOT_RESTORED,
        ],
    ),
    _study(
        program.effusion_across_intubation,
        question="Do pleural effusions look different on the films just before and just after a first intubation?",
        design=[
            "Take each patient's first episode. Use only chest X-ray studies that have a frontal image and belong to "
            "an admission. The film `before` is the last of the episode's admission in the 6 hours before the "
            "intubation, that moment not included. The film `after` is the patient's first during the episode, at most "
            "3 hours after the intubation. The cohort is the episodes that have both.",
            "Give each the patient's echocardiogram with an LVEF that is nearest to the intubation, at most 7 days "
            "before or after it. Of two as near, take the earlier.",
        ],
        terms=[f"{ehr.DURING_ADMISSION} {_FRONTAL} {xray.XRAY_EFFUSION_HEIGHT}", xray.XRAY_REPORT_FINDING, _LVEF],
        steps=[_FRONTAL_STEPS, xray.XRAY_EFFUSION_HEIGHT_STEPS, xray.XRAY_REPORT_FINDING_STEPS, _LVEF_STEPS],
        cohort=_cohort("episode of the cohort", _STAY, _START, *_ECHO),
        pairs=_pairs(
            "film, before or after, of such an episode",
            (*_STAY, column("phase", "text", "`before` or `after`")),
            *(*_FILM, _IMAGE, _length("right_effusion_cm"), _length("left_effusion_cm")),
            column("effusion", "text", f"in the study's report: {_STATUS}"),
        ),
        answer=[
            *_counts(patients="in the cohort", newly_reported="those with effusion present in the later report alone"),
            column("mean_lvef", "number", "of the cohort"),
        ],
        sources="cxr_metadata cxr_images cxr_reports echo_measurements",
        mistakes=[
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            xray_mistakes.XRAY_SIDES_SWAPPED,
            xray_mistakes.XRAY_NO_CHANGE_AS_DENIAL,
            xray_mistakes.XRAY_NEGATIVE_NOT_RESTORED,
            echo.LVEF_LOWER_END,
        ],
    ),
    _study(
        program.repeated_intubations,
        question="In admissions with several intubations, do the chart, the film and the report agree on the tube?",
        design=[
            "Take the admissions with two or more episodes. Their films are the admission's chest X-ray studies that "
            "have a frontal image, from 12 hours before its first intubation onwards. For each, count the admission's "
            "intubations up to and including the study's time, and give the support that was then under way in the "
            "admission: `invasive`, or else `noninvasive`, or else `unsupported`.",
            "Give also what the radiologist says of this examination, in the findings or the impression: `in_place` if "
            "the report says in any words that the patient has an endotracheal tube, wherever its tip is, `removed` if "
            "it says that the tube has gone, and otherwise `unmentioned`.",
        ],
        terms=[
            f"{ehr.NONINVASIVE_VENTILATION} {ventilation.UNDER_WAY} {ehr.DURING_ADMISSION}",
            f"{_FRONTAL} {xray.XRAY_TUBE_DISTANCE}",
        ],
        steps=[
            f"Count episodes over all the ICU stays of an admission. {ehr.DURING_ADMISSION_STEPS}",
            _FRONTAL_STEPS,
            xray.XRAY_TUBE_DISTANCE_STEPS,
            "A report is s<study_id>.txt, beside the study's folder. Join its lines, drop what comes before FINDINGS "
            "or IMPRESSION, and look for endotracheal tube, ET tube, ETT and intubated.",
        ],
        cohort=_cohort(
            "admission taken",
            ids("hadm_id"),
            *(timed("episodes", "integer", "how many it has"), timed("start", "time", "of the first")),
        ),
        pairs=_pairs(
            "film of these admissions",
            ids("study_id"),
            *(timed("hadm_id", "integer"), _STUDY_TIME, timed("intubations", "integer"), timed("support", "text")),
            *(_IMAGE, _length("tube_to_carina_cm"), column("tube_in_report", "text")),
        ),
        answer=_counts(films="", tubes_on_film="frontal images that show a tube", removals_reported="films"),
        sources="cxr_metadata cxr_images cxr_reports",
        mistakes=[
            ehr_icu_mistakes.SUPPORT_ROWS_AS_EPISODES.failing("cohort"),
            ehr_icu_mistakes.NONINVASIVE_COUNTED,
            _TUBE_BY_NAME_ONLY,
            xray_mistakes.XRAY_ROTATION_NOT_RESTORED,
        ],
    ),
    _study(
        program.collapse_after_intubation,
        question="Who collapses after intubation, and what is the circulation doing when the first film is taken?",
        design=[
            "Take each ICU stay's first episode. The baseline is the stay's last mean arterial pressure taken in the 6 "
            "hours before the intubation, that moment not included. The patient is at risk with a baseline of 65 or "
            "more and no vasopressor episode under way at the intubation. Collapse is the stay's first pressure under "
            "65 or start of a vasopressor episode, whichever is earlier, in the 12 hours from the intubation.",
            "The film is the patient's first chest X-ray study that CheXpert labelled during the episode, at most 12 "
            "hours after the intubation. At its time, give the stay's most recently taken pressure that was then "
            "available, and the total norepinephrine equivalent that was under way (0 if none). Give also the "
            "patient's ECG nearest to it, within 48 hours either way; of two as near, the earlier.",
        ],
        terms=[
            f"{ehr.vitals('mean_pressure')} {ehr.VITAL_TIES} {ehr.VITAL_AVAILABLE}",
            f"{ehr.VASOPRESSOR_EPISODES} {ehr.VASOPRESSOR_RATES} {ventilation.UNDER_WAY}",
            f"{xray.XRAY_STUDY} {xray.XRAY_LABEL}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM}",
        ],
        steps=[
            f"{ehr.vital_steps('mean_pressure')} {ehr.VITAL_AVAILABLE_STEPS}",
            ehr.VASOPRESSOR_STEPS,
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS}",
            ecg.ECG_RHYTHM_STEPS,
        ],
        cohort=_cohort(
            "stay at risk",
            _STAY,
            *(_START, timed("baseline", "number"), timed("collapse_time", "time", "missing if there was none")),
        ),
        pairs=_pairs(
            "such stay that has a film",
            _STAY,
            *(*_FILM, column("pneumothorax", "text", f"CheXpert's label: {_STATUS}")),
            *(timed("pressure_time", "time", "when it was taken"), timed("pressure", "number")),
            column("dose", "number", "the total norepinephrine equivalent"),
            *(timed("ecg_study_id", "integer"), column("rhythm", "text", "of that ECG, and missing with no ECG")),
        ),
        answer=_counts(at_risk="stays", collapses="stays", films_after_collapse="films made at or after a collapse"),
        sources="chartevents inputevents cxr_metadata cxr_chexpert ecg_measurements",
        mistakes=[
            _PRESSORS_NOT_EXCLUDED,
            ehr_icu_mistakes.VITALS_AVAILABLE_WHEN_TAKEN,
            ehr_icu_mistakes.ONE_VITAL_ITEM_ONLY.failing("cohort"),
            ecg.ECG_FIRST_LINE_ONLY,
        ],
    ),
    _study(
        program.known_tube_position,
        question="For how much of an episode of ventilation is the tube's position unknown, or known to be wrong?",
        design=[
            "Take every episode of at least 12 hours, and the patient's chest X-rays in the radiology notes that were "
            "done during it. At any moment, the known position is the reported tube distance of the latest of these "
            "exams for which one could be read by then, as the record of that exam then stood. Before there is one, "
            "the position is unknown. The tube is known to be misplaced while that distance is under 3 or over 6 cm.",
            "A spell is a longest stretch of the episode in which the known position comes from one exam and has one "
            "value. A spell of no length does not count.",
        ],
        terms=[f"{xray.XRAY_RADIOLOGY_NOTE} {ventilation.EXAM_ORDER}", xray.XRAY_REPORTED_TUBE],
        steps=[
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} {ventilation.NOTE_VERSION_STEPS}",
            xray.XRAY_REPORTED_TUBE_STEPS,
            "Walk through each episode's versions with a distance by storetime. Skip one if a later exam is already "
            "known, or if it changes nothing. End the last spell with the episode.",
        ],
        cohort=_cohort(
            "episode taken",
            _EPISODE,
            *(_START, _END, timed("hours_unknown", "number"), timed("hours_misplaced", "number")),
        ),
        pairs=_pairs(
            "spell",
            (*_STAY, timed("readable", "time", "the start of the spell")),
            *(timed("until", "time", "its end"), timed("note_id", "text", "of the exam's original report")),
            timed("reported_tube_cm", "number", "the known position"),
        ),
        answer=[
            *_counts(episodes="in the cohort", ever_misplaced="episodes with some time known to be misplaced"),
            column("median_hours_unknown", "number", "of the cohort"),
        ],
        sources="radiology radiology_detail",
        mistakes=[
            ventilation.ADDENDUM_READ_EARLY,
            ventilation.REPORT_READ_AT_EXAM,
            ventilation.LAST_STORED_AS_NEWEST,
            xray_mistakes.XRAY_MM_AS_CM.failing("time"),
        ],
    ),
]
