"""Defines the measurements of an ECG's waveform for the text of a task, with the mistakes in making them.

A task gives `ECG_SIGNAL` first, then the definitions that it needs. A flag that comes from a measurement with a
tolerance must be `borderline` on it, and such a measurement must not decide who is in the cohort.
"""

from __future__ import annotations

from ..mistakes import Mistake

ECG_SIGNAL_TOLERANCES = {
    "signal_rate": 2.0,
    "longest_rr_ms": 20.0,
    "rr_sd_ms": 6.0,
    "rmssd_ms": 10.0,
    "signal_qrs_ms": 20.0,
    "signal_qt_ms": 20.0,
    "sokolow_mv": 0.15,
    "cornell_mv": 0.15,
    "limb_voltage_mv": 0.1,
    "st_elevation_mv": 0.05,
    "st_depression_mv": 0.05,
}
"""The tolerance that a task should give each column of `measure_ecg_signals`. The counts and the flag are exact."""

ECG_SIGNAL = (
    "Waveform measurements are made on the ten-second signal itself, in mV, and never taken from the machine's "
    "reading. A lead is unusable if it is constant throughout or if any of its samples is missing; the record's other "
    "leads are still used. A beat is a QRS complex of any kind, and none is cut by an end of the record."
)
"""Defines unusable_leads, which is their number, and beat_count."""
ECG_SIGNAL_STEPS = (
    "The path in mimic-iv-ecg/record_list.csv names a WFDB record under mimic-iv-ecg/. Take each lead's name, gain, "
    "baseline and unit from the record's own header, as they vary. A stored -32768 is a missing sample. Remove pacing "
    "spikes, then find the beats in all usable leads together, as any one lead can be faint or unusable."
)
ECG_SIGNAL_RATE = (
    "The ventricular rate, in beats a minute, is 60,000 divided by the mean interval in ms between consecutive beats."
)
"""Defines signal_rate."""
ECG_SIGNAL_RATE_STEPS = "The rate is 60 * (beats - 1) / (seconds from the first beat to the last)."
ECG_LONGEST_RR = (
    "The longest RR interval is the longest time, in ms, from one beat to the next, where neither is a "
    "ventricular ectopic beat. The stretches before the first beat and after the last do not count."
)
"""Defines longest_rr_ms, when it follows `ECG_ECTOPIC_BEATS`. About 2% of records have a pause of over 2 s."""
ECG_LONGEST_RR_STEPS = "Blank the intervals on both sides of an ectopic beat, and take the largest of the rest."
ECG_ECTOPIC_BEATS = (
    "A ventricular ectopic beat is a premature beat with a wide QRS complex (over 120 ms) whose shape is plainly "
    "unlike that of the record's dominant beat."
)
"""Defines ectopic_count."""
ECG_ECTOPIC_BEATS_STEPS = (
    "Correlate each complex, in all usable leads, with the record's typical complex: an ectopic one correlates under "
    "0.5. Neither an early beat of the usual shape nor a dominant beat that is wide is ectopic."
)
ECG_RR_VARIABILITY = (
    "RR variability is measured in any rhythm, on the intervals between consecutive beats of which neither is a "
    "ventricular ectopic beat, each timed at the same point of the complex. No other interval is excluded. The SD is "
    "their sample standard deviation (n - 1). RMSSD is the root mean square of the differences between two such "
    "intervals that share a beat, and is missing if no two do. Both are in ms."
)
"""Defines rr_sd_ms and rmssd_ms, when it follows `ECG_ECTOPIC_BEATS`."""
ECG_RR_VARIABILITY_STEPS = (
    "Time every beat at the same deflection, blank the intervals on both sides of an ectopic beat, and take no "
    "difference across a blank."
)
ECG_PACING = (
    "A paced beat is one that directly follows a pacing spike: a deflection of a few ms in many leads at once. A "
    "record is paced if it has such a beat, whatever the machine says."
)
"""Defines paced_count."""
ECG_PACING_STEPS = "A spike rises by over 0.5 mV and falls back within 4 ms, in most leads. Count each spike once."
ECG_DOMINANT_BEAT = (
    "Waves are measured on the record's dominant beat: the mean or median of its aligned beats, leaving out "
    "ventricular ectopic ones, with no smoothing that would blunt a peak. In each lead, the baseline is the level just "
    "before the QRS complex. R is the height of the complex's highest point above it, and S is the depth of its lowest "
    "point below it; either is 0 if there is none. Leads are taken as labelled, even if electrodes were misplaced. "
    "These measurements are missing for a record with pacing spikes."
)
"""Comes before each of the definitions below."""
ECG_DOMINANT_BEAT_STEPS = (
    "Align the non-ectopic beats and average them. From each lead subtract its mean from 30 to 10 ms before the onset "
    "of QRS, which removes baseline wander. A low-pass filter at 40 Hz would lower the peaks."
)
ECG_SOKOLOW = (
    "The Sokolow-Lyon voltage is S in V1 plus the larger of R in V5 and R in V6. It is missing if any of these three "
    "leads is unusable."
)
"""Defines sokolow_mv."""
ECG_SOKOLOW_STEPS = "Sokolow-Lyon = -min(V1) + max(max(V5), max(V6)), within the QRS complex of the average beat."
ECG_CORNELL = (
    "The Cornell voltage is R in aVL plus S in V3, with nothing added for sex. It is missing if either lead is "
    "unusable."
)
"""Defines cornell_mv."""
ECG_CORNELL_STEPS = "Cornell = max(aVL) - min(V3), within the QRS complex. In most records aVF is stored before aVL."
ECG_LIMB_VOLTAGE = "The limb voltage is the largest R + S in any one usable limb lead (I, II, III, aVR, aVL, aVF)."
"""Defines limb_voltage_mv. Low voltage is under 0.5 mV."""
ECG_LIMB_VOLTAGE_STEPS = "Take each usable limb lead's QRS complex from peak to trough, and keep the largest."
ECG_ST_DEVIATION = (
    "The ST level is the height above the baseline 60 ms after the end of the QRS complex. Among the usable leads "
    "other than aVR, the ST elevation is the highest level, and the ST depression is the depth of the lowest, as a "
    "positive number. Either is 0 if no lead deviates that way."
)
"""Defines st_elevation_mv and st_depression_mv."""
ECG_ST_DEVIATION_STEPS = "Find the end of QRS (the J point) in all leads together, and read each lead 60 ms after it."
ECG_ARM_REVERSAL = (
    "The arm electrodes are taken as reversed if S exceeds R in lead I and R exceeds S in aVR, whatever the machine "
    "says. A record with pacing spikes counts as not reversed."
)
"""Defines arms_reversed."""
ECG_ARM_REVERSAL_STEPS = "Test both leads, as right axis deviation alone makes lead I negative."
ECG_SIGNAL_INTERVALS = (
    "The QRS duration runs from the earliest onset of the complex in any lead to its latest end. QT runs from that "
    "onset to the end of the T wave, where the tangent to its steepest final slope meets the baseline, in a lead with "
    "a large T wave or in all leads together. Both are in ms."
)
"""Defines signal_qrs_ms and signal_qt_ms. Ask for QT only of the records of `read_ecgs_fit_for_qt`."""
ECG_SIGNAL_INTERVALS_STEPS = (
    "The complex lasts while the slope of all leads together is above about 5% of its peak. For the end of T, use the "
    "root sum of squares of the leads, and stop before the next P wave."
)

ECG_GAIN_ASSUMED = Mistake(
    "ecg_gain_assumed",
    "It assumes that every ECG has 200 steps in a millivolt, whatever its header says.",
    "answer",
    "steps_per_mv.astype(np.float32)[:, None]",
    "200",
)
ECG_MICROVOLTS_AS_MILLIVOLTS = Mistake(
    "ecg_microvolts_as_millivolts",
    "It takes an ECG whose header gives microvolts to be in millivolts.",
    "answer",
    '1000 if unit == "uV" else 1',
    "1",
)
_BY_NAME = "names.index(lead) for lead in ECG_LEADS"
ECG_TEXTBOOK_LEAD_ORDER = Mistake(
    "ecg_textbook_lead_order",
    "It assumes that an ECG's leads are stored in the textbook's order, with aVL before aVF.",
    "answer",
    _BY_NAME,
    "*range(12)",
)
ECG_ONE_LEAD_ORDER = Mistake(
    "ecg_one_lead_order",
    "It assumes that every ECG stores its leads in the most common order.",
    "answer",
    _BY_NAME,
    "0, 1, 2, 3, 5, 4, *range(6, 12)",
)
ECG_FLAT_LEAD_USED = Mistake(
    "ecg_flat_lead_used",
    "It measures a flat ECG lead as if it were connected.",
    "answer",
    "np.ptp(signal, axis=1) > 0",
    "np.ptp(signal, axis=1) >= 0",
)
ECG_MISSING_SAMPLES_AS_ZERO = Mistake(
    "ecg_missing_samples_as_zero",
    "It fills an ECG's missing samples with zeros, and uses the lead.",
    "answer",
    "stored[stored == -32768] = np.nan",
    "stored[stored == -32768] = 0",
)
ECG_RATE_FROM_COUNT = Mistake(
    "ecg_rate_from_count",
    "It takes six times the number of beats as the rate.",
    "answer",
    "60_000 / intervals.mean()",
    "6 * len(beats)",
)
ECG_RATE_FROM_MEDIAN = Mistake(
    "ecg_rate_from_median",
    "It computes the rate from the median RR interval, which differs from the mean in an irregular rhythm.",
    "answer",
    "60_000 / intervals.mean()",
    "60_000 / np.median(intervals)",
)
ECG_ECTOPIC_INTERVALS_KEPT = Mistake(
    "ecg_ectopic_intervals_kept",
    "It keeps the intervals around a ventricular ectopic beat in the RR variability and the longest pause.",
    "answer",
    "np.where(is_ectopic[1:] | is_ectopic[:-1], np.nan, intervals)",
    "intervals",
)
ECG_EARLY_BEATS_AS_ECTOPIC = Mistake(
    "ecg_early_beats_as_ectopic",
    "It counts every early beat as a ventricular ectopic beat, whatever its shape.",
    "answer",
    "int(is_ectopic.sum())",
    "int((intervals < 0.8 * np.median(intervals)).sum())",
)
ECG_PACED_BEATS_MEASURED = Mistake(
    "ecg_paced_beats_measured",
    "It measures the waves of a paced ECG.",
    "answer",
    "if paced_count:",
    "if False:",
)
ECG_BASELINE_IGNORED = Mistake(
    "ecg_baseline_ignored",
    "It measures an ECG's waves from zero, not from the level before the QRS complex.",
    "answer",
    "beat - beat[:, onset - 14 : onset - 4].mean(axis=1, keepdims=True)",
    "beat.copy()",
)
ECG_REVERSAL_FROM_LEAD_I = Mistake(
    "ecg_reversal_from_lead_i",
    "It takes any negative complex in lead I for reversed arm electrodes.",
    "answer",
    ' and r_wave["aVR"] > s_wave["aVR"]',
    "",
)
