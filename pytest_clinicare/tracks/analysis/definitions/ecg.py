"""Defines the machine's ECG measurements and statements for the text of a task, with the mistakes in reading them."""

from __future__ import annotations

from ..mistakes import Mistake

ECG_RECORDS = (
    "An ECG is one study of the ECG database, and its time is the one recorded, with no correction of the cart's "
    "clock. Repeated ECGs each count, even at the same time. Of ECGs at the same time, the one with the lower "
    "study_id is the earlier."
)
"""Defines `read_ecg_records`, and the order of the rows of every ECG reader."""
ECG_RECORDS_STEPS = (
    "mimic-iv-ecg/record_list.csv has a row for each ECG, with subject_id, study_id, ecg_time and path. It has no "
    "admission or stay id, so link by subject_id and time. Sort by ecg_time, then study_id."
)

ECG_INTERVALS = (
    "Intervals, in ms, are those that the ECG machine measured. PR runs from the onset of P to the onset of QRS, QRS "
    "from its onset to its end, and QT from the onset of QRS to the end of T. The heart rate is 60,000 divided by the "
    "machine's RR interval. An interval that the machine could not measure, or that is not positive, is missing, as "
    "is anything computed from it; that ECG's other values still count. No other value is excluded or corrected."
)
"""Defines rr_ms, heart_rate, pr_ms, qrs_ms and qt_ms of `read_ecg_measurements`. They are exact."""
ECG_INTERVALS_STEPS = (
    "In mimic-iv-ecg/machine_measurements.csv, rr_interval is in ms, and p_onset, p_end, qrs_onset, qrs_end and t_end "
    "are times in ms within the average beat. A value of 29999 or more stands for 'not measured': blank it before "
    "you subtract. PR = qrs_onset - p_onset, QRS = qrs_end - qrs_onset, and QT = t_end - qrs_onset."
)
ECG_P_DURATION = "The P duration, in ms, runs from the onset of the P wave to its end, as the machine measured them."
"""Defines p_ms, when it follows `ECG_INTERVALS`."""
ECG_P_DURATION_STEPS = "The P duration is p_end - p_onset. Either can be unmeasured while the other is measured."
ECG_QTC_BAZETT = "QTc is by Bazett's formula: QT divided by the square root of the RR interval in seconds."
"""Defines qtc_bazett_ms, when it follows `ECG_INTERVALS`."""
ECG_QTC_BAZETT_STEPS = "QTc = QT / (rr_interval / 1000) ** 0.5."
ECG_QTC_FRIDERICIA = "QTc is by Fridericia's formula: QT divided by the cube root of the RR interval in seconds."
"""Defines qtc_fridericia_ms, when it follows `ECG_INTERVALS`."""
ECG_QTC_FRIDERICIA_STEPS = "QTc = QT / (rr_interval / 1000) ** (1 / 3)."
ECG_AXES = (
    "Axes are the machine's, in degrees, with the sign that it gave. An axis that it could not measure is missing."
)
"""Defines p_axis, qrs_axis and t_axis of `read_ecg_measurements`."""
ECG_AXES_STEPS = (
    "In mimic-iv-ecg/machine_measurements.csv, a p_axis, qrs_axis or t_axis whose size is 29999 or more, of either "
    "sign, stands for 'not measured'."
)

ECG_RHYTHM = (
    "An ECG's rhythm is the one that the machine's statements, in any wording, give for that tracing itself: `paced`, "
    "`fibrillation` (atrial), `flutter` (atrial) or `sinus` (at any rate, with or without premature beats). If they "
    "give several, it is the first in this list, and if they give none of these it is `other`. A rhythm that the "
    "machine states with doubt (as possible, probable or not ruled out) is still the rhythm, and is called hedged."
)
"""Defines rhythm and is_hedged of `read_ecg_statements`."""
ECG_RHYTHM_STEPS = (
    "The statements are in report_0 to report_17 of mimic-iv-ecg/machine_measurements.csv. Read every line, as there "
    "are notices and gaps, and ignore case and punctuation. List the distinct lines: some are abbreviated, a notice "
    "about pacemaker detection is not a rhythm, and a comparison names a rhythm that has been replaced or is no longer "
    "present. A doubt counts only if it is about the rhythm itself."
)
ECG_BUNDLE_BRANCH_BLOCK = (
    "Bundle branch block is `left` or `right` if the machine states a complete block on that side, in any wording, "
    "and otherwise `none`. If it states both, it is `left`."
)
"""Defines bundle_branch_block of `read_ecg_statements`."""
ECG_BUNDLE_BRANCH_BLOCK_STEPS = (
    "Search report_0 to report_17 of mimic-iv-ecg/machine_measurements.csv, ignoring case, for the block in full or as "
    "LBBB or RBBB. Leave out a block that is called incomplete."
)
ECG_QUALITY_WARNING = (
    "An ECG has a quality warning if the machine says, in any wording, that the quality of the data may affect its "
    "interpretation. Notices about lead placement, settings or the patient's details are not quality warnings."
)
"""Defines has_quality_warning of `read_ecg_statements`."""
ECG_QUALITY_WARNING_STEPS = (
    "Search report_0 to report_17 of mimic-iv-ecg/machine_measurements.csv for 'data quality', ignoring case."
)
ECG_FIT_FOR_QT = (
    "An ECG is fit for measuring QT if its rhythm is sinus, hedged or not, and the machine's heart rate is known and "
    "is 90 a minute or less."
)
"""Defines `read_ecgs_fit_for_qt`, when it follows `ECG_INTERVALS` and `ECG_RHYTHM`."""
ECG_FIT_FOR_QT_STEPS = "Keep the ECGs in sinus rhythm for which rr_interval was measured and 60000 / rr_interval <= 90."

_PLACEHOLDERS = "stored.where(stored.abs() < 29999)"
ECG_PLACEHOLDERS_KEPT = Mistake(
    "ecg_placeholders_kept",
    "It takes the codes that the ECG machine writes for an unmeasured value as measurements.",
    "answer",
    _PLACEHOLDERS,
    "stored",
)
ECG_ONLY_29999_REMOVED = Mistake(
    "ecg_only_29999_removed",
    "It removes the ECG machine's code 29999, and keeps its other codes for an unmeasured RR interval or axis.",
    "answer",
    _PLACEHOLDERS,
    "stored.where(stored != 29999)",
)
ECG_NEGATIVE_PLACEHOLDERS_KEPT = Mistake(
    "ecg_negative_placeholders_kept",
    "It keeps the ECG machine's negative codes for an unmeasured axis.",
    "answer",
    _PLACEHOLDERS,
    "stored.where(stored < 29999)",
)
ECG_INCOMPLETE_ROWS_BLANKED = Mistake(
    "ecg_incomplete_rows_blanked",
    "It discards all of an ECG's measurements when one of them is unmeasured.",
    "answer",
    _PLACEHOLDERS,
    "stored[(stored.abs() < 29999).all(axis=1)].reindex(stored.index)",
)
ECG_T_END_AS_QT = Mistake(
    "ecg_t_end_as_qt",
    "It takes the time of the end of the T wave as the QT interval.",
    "answer",
    'measured["t_end"] - measured["qrs_onset"]',
    'measured["t_end"]',
)
ECG_PR_FROM_P_END = Mistake(
    "ecg_pr_from_p_end",
    "It measures the PR interval from the end of the P wave.",
    "answer",
    'measured["qrs_onset"] - measured["p_onset"]',
    'measured["qrs_onset"] - measured["p_end"]',
)
ECG_FIRST_LINE_ONLY = Mistake(
    "ecg_first_line_only",
    "It reads only the first line of the ECG machine's statements, which can be a notice.",
    "answer",
    "table[ECG_REPORT_COLUMNS].stack()",
    'table[["report_0"]].stack()',
)
ECG_CAPITALS_MISSED = Mistake(
    "ecg_capitals_missed",
    "It misses the ECG statements that are written in capitals.",
    "answer",
    "lines = lines.str.lower()  # Some carts write in capitals.",
    "lines = lines[~lines.str.isupper()].str.lower()",
)
ECG_REPLACED_RHYTHM_COUNTED = Mistake(
    "ecg_replaced_rhythm_counted",
    "It counts a rhythm that the ECG machine says has been replaced.",
    "answer",
    'r"has replaced.*"',
    'r"has replaced"',
)
ECG_ENDED_RHYTHM_COUNTED = Mistake(
    "ecg_ended_rhythm_counted",
    "It counts a rhythm that the ECG machine says is no longer present.",
    "answer",
    'lines[~lines.str.contains("no longer")]',
    "lines.copy()",
)
ECG_ABBREVIATED_FIBRILLATION_MISSED = Mistake(
    "ecg_abbreviated_fibrillation_missed",
    "It misses the ECG statements that abbreviate atrial fibrillation.",
    "answer",
    r"(?:atrial fib|\ba[-. ]?fib)",
    "atrial fibrillation",
)
ECG_PACEMAKER_NOTICE_COUNTED = Mistake(
    "ecg_pacemaker_notice_counted",
    "It takes a notice about pacemaker detection for a paced rhythm.",
    "answer",
    "pacemaker(?! detection)",
    "pacemaker",
)
ECG_ANY_DOUBT_HEDGES = Mistake(
    "ecg_any_doubt_hedges",
    "It calls a rhythm hedged when the ECG machine doubts some other finding.",
    "answer",
    "states(ECG_HEDGE + pattern)",
    "states(ECG_HEDGE)",
)
ECG_NOT_RULED_OUT_AS_CERTAIN = Mistake(
    "ecg_not_ruled_out_as_certain",
    "It takes a rhythm that the ECG machine cannot rule out as certain.",
    "answer",
    'ECG_HEDGE = r"(?:possible|probable|cannot rule out) "',
    'ECG_HEDGE = r"(?:possible|probable) "',
)
ECG_INCOMPLETE_BLOCK_COUNTED = Mistake(
    "ecg_incomplete_block_counted",
    "It counts an incomplete bundle branch block as a complete one.",
    "answer",
    r'lines.str.replace(r"incomplete \w+", "", regex=True)',
    "lines",
)
ECG_ABBREVIATED_BLOCK_MISSED = Mistake(
    "ecg_abbreviated_block_missed",
    "It misses the ECG statements that abbreviate a bundle branch block.",
    "answer",
    r"block|\b{side[0]}bbb",
    "block",
)
ECG_ANY_WARNING_COUNTED = Mistake(
    "ecg_any_warning_counted",
    "It looks for the word 'warning', which neither all quality warnings have nor only they.",
    "answer",
    'states("data quality")',
    'states("warning")',
)
