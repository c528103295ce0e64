"""Defines what the echocardiography readers compute, for the text of a task, and the mistakes that are made there.

A task that uses a number needs `RESTING_ECHO`, `ECHO_VALUES` and that number's own definition. `ANY_ECHO` is for
counting and timing studies alone, since a stress study names its measurements differently. A task that opens clips
needs `IMAGED_ECHO`, a view's definition and `CAVITY`, and gives each measure its tolerance from `CLIP_TOLERANCES`.
Two studies of a patient can have the same time, so a task that picks one must state `ECHO_TIES` or a rule of its own.
"""

from __future__ import annotations

from ..mistakes import Mistake

CLIP_TOLERANCES = {
    "ed_area_cm2": 2.0,
    "es_area_cm2": 2.0,
    "fac": 4.0,
    "ed_length_cm": 0.5,
    "es_length_cm": 0.5,
    "edv_ml": 15.0,
    "esv_ml": 12.0,
    "clip_ef": 5.0,
    "cycle_ms": 30.0,
}
"""For the apical view. In short axis use the areas' tolerances and `SHORT_AXIS_FAC_TOLERANCE`."""
SHORT_AXIS_FAC_TOLERANCE = 6.0

ANY_ECHO = (
    "An echocardiogram is one set of structured measurements, identified by its measurement_id, whether or not its "
    "images were kept and even if every result is missing. Its time is the one recorded with its measurements."
)
ANY_ECHO_STEPS = (
    "mimic-iv-echo/structured-measurement.csv.gz has a row for each measurement. Group it by measurement_id, and take "
    "the time from measurement_datetime. echo-study-list.csv lists only the studies that have images."
)
RESTING_ECHO = (
    f"{ANY_ECHO} Only resting transthoracic studies count. A transoesophageal or stress study does not, "
    "not even with its values at rest."
)
RESTING_ECHO_STEPS = f"{ANY_ECHO_STEPS} Keep the studies whose test_type is tte."
ECHO_TIES = "Of two echocardiograms at the same time, the one with the lower measurement_id counts as the earlier."

ECHO_VALUES = (
    "An echocardiographic value that is given as a range counts as its midpoint, and one that is given as a bound "
    "counts as that bound. A description in words is not a value, and neither is a number outside the plausible range, "
    "whose ends are included. If a study has several values of one measurement, use their mean."
)
ECHO_VALUES_STEPS = (
    "The result column is text: parse numbers, bounds and ranges from it, convert by each row's unit, drop what is "
    "implausible, and then average by measurement_id and measurement."
)
LVEF = (
    "A study's LVEF, in per cent, is its biplane measurement; failing that, its three-dimensional measurement; failing "
    "that, the visual estimate. The plausible range of each is 5 to 90. The upper end of a range alone is no estimate."
)
LVEF_STEPS = (
    "Take the first that has a plausible value of the measurements biplane_lvef, lvef_3d and lvef. Where lvef_upper "
    "has a value too, the visual estimate is the mean of lvef and lvef_upper."
)
LV_DIAMETERS = (
    "The left ventricle's end-diastolic diameter (plausible from 2 to 10) and end-systolic diameter (1 to 9) are in cm."
)
LV_DIAMETERS_STEPS = "The diameters are the measurements lvedd and lvesd."
WALL_THICKNESS = "The septal and the inferolateral wall thickness are in cm, and each is plausible from 0.4 to 3."
WALL_THICKNESS_STEPS = "The thicknesses are the measurements septal_thickness and inf_lat_thickness."
LEFT_ATRIUM = "The left atrium's dimension is in cm (plausible from 1.5 to 9), and its volume in mL (10 to 400)."
LEFT_ATRIUM_STEPS = "The left atrium's measurements are la_dimen and la_vol."
TAPSE = "The tricuspid annular plane systolic excursion (TAPSE) is in cm, and is plausible from 0.4 to 4."
TAPSE_STEPS = "TAPSE is the measurement tapse."
AORTIC_FLOW = (
    "The aortic valve's peak velocity is in m/s (plausible from 0.5 to 7), and its mean gradient in mmHg (1 to 150)."
)
AORTIC_FLOW_STEPS = "The aortic valve's measurements are av_pk_vel and av_mean_grad."
MITRAL_E = "The mitral valve's peak E velocity is in m/s, and is plausible from 0.2 to 3."
MITRAL_E_STEPS = "The E velocity is the measurement mv_peak_e."
TR_GRADIENT = (
    "The tricuspid regurgitant gradient, in mmHg, is the reported one (plausible from 4 to 150); failing that, it is "
    "4 times the square of the study's peak regurgitant velocity in m/s (plausible from 1 to 6)."
)
TR_GRADIENT_STEPS = "The gradient is the measurement tr_mmhg, and the velocity is tr_velocity."
VALVE_GRADES = (
    "A valve lesion has the grade that the study reports in words: 0 if absent or less than mild, 1 if mild, 2 if "
    "moderate and 3 if severe. A grade between two counts as the lower. A lesion that was not assessed or not graded "
    "is missing. If a study grades a lesion more than once, use the highest grade."
)
VALVE_GRADES_STEPS = (
    "The grades are in the result column of the measurements aortic_stenosis, aortic_regurg, mitral_regurg and "
    "tricuspid_regurg. List the distinct results, read as plain text, and map each."
)

IMAGED_ECHO = (
    "An imaged echocardiogram is a study whose DICOM files were kept, identified by its study_id. Its time is the one "
    "recorded with its structured measurements, or the start of imaging if it has none."
)
IMAGED_ECHO_STEPS = (
    "mimic-iv-echo/echo-study-list.csv lists the imaged studies, and links each study_id to a measurement_id. The time "
    "is measurement_datetime, or study_datetime where that is empty. echo-record-list.csv gives the files."
)
_CLIP = (
    "A study's {0} clip is the last acquired of its moving two-dimensional clips without colour Doppler that the "
    "scanner labels as the {0} view. A study can have none."
)
FOUR_CHAMBER_CLIP = (
    f"{_CLIP.format('apical four-chamber')} In it, the left ventricle is the chamber that reaches nearest to the probe."
)
SHORT_AXIS_CLIP = (
    f"{_CLIP.format('parasternal short-axis')} In it, the left ventricle is the round chamber within a ring of muscle."
)
CLIP_STEPS = (
    "Read each file's header. The view is in ViewName or ViewCodeSequence, in each scanner's own words. Leave out "
    "single frames, and clips with UltrasoundColorDataPresent of 1. Order by acquisition_datetime."
)
CAVITY = (
    "The border of the left ventricle's cavity lies where the brightness is halfway between that of its blood and that "
    "of its wall. The end-diastolic and end-systolic areas, in cm², are the cavity's largest and smallest in any frame "
    "of the clip. The fractional area change is their difference, as a percentage of the end-diastolic area."
)
CAVITY_STEPS = (
    "Turn each frame to grey, threshold it at a level that suits the clip's gain, and take the ventricle from the dark "
    "regions that tissue encloses. A pixel's size in cm is PhysicalDeltaX by PhysicalDeltaY of the two-dimensional "
    "region in SequenceOfUltrasoundRegions."
)
AREA_LENGTH = (
    "The long-axis length L, in cm, is the cavity's greatest length in any direction. The volume in mL is 8A²/(3πL) "
    "for the area A of the same frame. The area-length ejection fraction is the fall in volume from the end-diastolic "
    "frame to the end-systolic frame, as a percentage of the end-diastolic volume."
)
AREA_LENGTH_STEPS = "Scale the cavity's pixel coordinates to cm in each direction before measuring its length."
CYCLE_LENGTH = (
    "A clip's cycle length, in ms, is the mean time from one end-diastole to the next. A beat's end-diastole is the "
    "frame in which its cavity is largest; the first and the last frame of a clip do not count as one."
)
CYCLE_LENGTH_STEPS = (
    "Find the peaks of the cavity's area over the frames. Frame times come from FrameTime, or from the running sum of "
    "FrameTimeVector."
)

OTHER_ECHO_TYPES_KEPT = Mistake(
    "other_echo_types_kept",
    "It counts transoesophageal and stress studies as resting transthoracic ones.",
    "cohort",
    'echos[echos["test_type"].str.lower() == "tte"]',
    "echos",
)
ONE_ECHO_A_DAY = Mistake(
    "one_echo_a_day",
    "It keeps one echocardiogram for each patient and day.",
    "cohort",
    'echos.dropna(subset="echo_time")',
    'echos[~echos.assign(day=echos["echo_time"].dt.date).duplicated(["subject_id", "day"])]',
)
LVEF_LOWER_END = Mistake(
    "lvef_lower_end",
    "It takes the lower end of a visually estimated range as the LVEF.",
    "answer",
    'echos.pop("lvef_upper").fillna(echos["lvef"])',
    'echos["lvef"]',
)
VISUAL_LVEF_ONLY = Mistake(
    "visual_lvef_only",
    "It reads the visual LVEF alone, and misses biplane and three-dimensional measurements.",
    "answer",
    '{"biplane": echos["biplane_lvef"], "3d": echos["lvef_3d"], "visual": visual}',
    '{"visual": visual}',
)
ECHO_TEXT_VALUES_DROPPED = Mistake(
    "echo_text_values_dropped",
    "It drops echocardiographic results that are not plain numbers, such as bounds and ranges.",
    "answer",
    ".str.extract(ECHO_NUMBER)",
    r'.str.extract(r"^([\d.]+)$")',
)
ECHO_RANGE_START = Mistake(
    "echo_range_start",
    "It takes the first number of a range that is written in one result.",
    "answer",
    "ends.mean(axis=1).to_numpy()[codes]",
    "ends[0].to_numpy()[codes]",
)
ECHO_UNITS_IGNORED = Mistake(
    "echo_units_ignored",
    "It ignores the unit of an echocardiographic measurement, and so loses those in mm or cm/s.",
    "answer",
    '{"mm": 10, "cm/s": 100, "cm/sec": 100}',
    '{"mm": 1}',
)
ECHO_ZEROS_KEPT = Mistake(
    "echo_zeros_kept",
    "It keeps the zero that stands for an echocardiographic measurement that was not made.",
    "answer",
    'values.between(limits["low"], limits["high"])',
    'values <= limits["high"]',
)
ECHO_FIRST_ROW_KEPT = Mistake(
    "echo_first_row_kept",
    "It takes the first row of a measurement that a study repeats, even a blank one.",
    "answer",
    'rows[rows["measurement"].isin(ECHO_RANGES)]',
    'rows[rows["measurement"].isin(ECHO_RANGES)].drop_duplicates(["measurement_id", "measurement"])',
)
TR_VELOCITY_UNUSED = Mistake(
    "tr_velocity_unused",
    "It leaves the tricuspid gradient missing where only the velocity was reported.",
    "answer",
    '.fillna(4 * echos["tr_velocity"] ** 2)',
    "",
)
GRADE_NONE_READ_AS_MISSING = Mistake(
    "grade_none_read_as_missing",
    "It lets the CSV reader turn the valve grade None into a missing value.",
    "answer",
    '["none", "no", "trace",',
    '["no", "trace",',
)
HIGHER_VALVE_GRADE = Mistake(
    "higher_valve_grade",
    "It counts a valve grade between two as the higher.",
    "answer",
    "ECHO_GRADES[found[0]]",
    "ECHO_GRADES[found[-1]]",
)
SCANNER_TIME_USED = Mistake(
    "scanner_time_used",
    "It times an imaged echocardiogram by the start of imaging, although it has measurements.",
    "time",
    'studies["measurement_datetime"].fillna(studies["study_datetime"])',
    'studies["study_datetime"]',
)
ONE_VIEW_LABEL = Mistake(
    "one_view_label",
    "It looks for the view in one header field, and misses the clips of a scanner that uses another.",
    "cohort",
    'coded[0] if coded else dataset.get("ViewName", "")',
    'dataset.get("ViewName", "")',
)
TINTED_CLIPS_DROPPED = Mistake(
    "tinted_clips_dropped",
    "It takes every clip that is stored in colour for colour Doppler.",
    "cohort",
    'dataset.get("UltrasoundColorDataPresent")',
    "dataset.SamplesPerPixel == 3",
)
CLIP_CHOSEN_BY_NUMBER = Mistake(
    "clip_chosen_by_number",
    "It takes the clip with the highest file number as the last acquired.",
    "answer",
    '["acquisition_datetime", "dicom_filepath"]',
    '"dicom_filepath"',
)
SQUARE_PIXELS = Mistake(
    "square_pixels",
    "It takes a clip's pixels to be as high as they are wide.",
    "answer",
    "region.PhysicalDeltaY, region.PhysicalDeltaX",
    "region.PhysicalDeltaX, region.PhysicalDeltaX",
)
FIRST_REGION_USED = Mistake(
    "first_region_used",
    "It scales a clip by its first region, which can be the ECG trace.",
    "answer",
    "    area = np.array([_echo_fine_pixels(",
    "    region = dataset.SequenceOfUltrasoundRegions[0]\n"
    "    height, width = region.PhysicalDeltaY, region.PhysicalDeltaX\n"
    "    area = np.array([_echo_fine_pixels(",
)
FIRST_FRAME_AS_END_DIASTOLE = Mistake(
    "first_frame_as_end_diastole",
    "It takes a clip's first frame as end-diastole.",
    "answer",
    "[areas.argmax(), areas.argmin()]",
    "[0, areas.argmin()]",
)
LARGEST_CHAMBER_MEASURED = Mistake(
    "largest_chamber_measured",
    "It measures the largest chamber of each frame, which in systole can be another than the left ventricle.",
    "answer",
    'chambers[0 if view == "four_chamber" else -1]',
    "sizes.argmax()",
)
EVEN_FRAME_TIMES = Mistake(
    "even_frame_times",
    "It spaces a clip's frames evenly, although the header lists uneven times.",
    "answer",
    "np.cumsum(np.array(dataset.FrameTimeVector, float))",
    "np.arange(count) * float(dataset.FrameTimeVector[1])",
)
