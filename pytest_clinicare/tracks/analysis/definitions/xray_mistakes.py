"""Lists the ways to misread the chest X-rays' tables, pixels and reports."""

from __future__ import annotations

from ..mistakes import Mistake

XRAY_TIME_UNPADDED = Mistake(
    "xray_time_unpadded",
    "It reads an X-ray's time of day from the left, though the leading zeros are not stored.",
    "time",
    'clock = table["StudyTime"].astype("int64")',
    'clock = table["StudyTime"].astype("int64").astype("str").str.ljust(6, "0").astype("int64")',
)
XRAY_TIME_OF_LAST_IMAGE = Mistake(
    "xray_time_of_last_image",
    "It times an X-ray study by its last image.",
    "time",
    '["image_time"].transform("min")',
    '["image_time"].transform("max")',
)
XRAY_CODED_VIEW_IGNORED = Mistake(
    "xray_coded_view_ignored",
    "It loses the images whose projection is recorded only as a coded view.",
    "cohort",
    '.where(table["ViewPosition"].notna(), coded)',
    "",
)
XRAY_LL_NOT_LATERAL = Mistake(
    "xray_ll_not_lateral",
    "It takes a left lateral image for a frontal one.",
    "answer",
    '"LL": "lateral"',
    '"LL": "PA"',
)
XRAY_AP_TAKEN_FOR_PA = Mistake(
    "xray_ap_taken_for_pa",
    "It counts AP films, which magnify the heart, as PA films.",
    "cohort",
    'images["view"].isin(views)',
    'images["view"].isin(("PA", "AP"))',
)
XRAY_REPEAT_IMAGE_USED = Mistake(
    "xray_repeat_image_used",
    "It uses a study's last frontal image instead of its first.",
    "answer",
    '.drop_duplicates("study_id")\n    return frontal',
    '.drop_duplicates("study_id", keep="last")\n    return frontal',
)
XRAY_UNCERTAIN_AS_PRESENT = Mistake(
    "xray_uncertain_as_present",
    "It counts an uncertain X-ray label as present.",
    "answer",
    '-1.0: "uncertain"',
    '-1.0: "present"',
)
XRAY_UNMENTIONED_AS_ABSENT = Mistake(
    "xray_unmentioned_as_absent",
    "It counts a blank X-ray label as a denial.",
    "answer",
    ').fillna("unmentioned")\n    studies = xray_studies()',
    ').fillna("absent")\n    studies = xray_studies()',
)
XRAY_UNLABELLED_DROPPED = Mistake(
    "xray_unlabelled_dropped",
    "It loses the X-ray studies that have no row of labels.",
    "cohort",
    'studies.join(statuses, on="study_id", how="left")',
    'studies.join(statuses, on="study_id", how="inner")',
)
XRAY_NEGATIVE_NOT_RESTORED = Mistake(
    "xray_negative_not_restored",
    "It measures a film that is stored as a negative without restoring it.",
    "answer",
    "pixels = 255 - pixels",
    "pass",
)
XRAY_ROTATION_NOT_RESTORED = Mistake(
    "xray_rotation_not_restored",
    "It measures a film that is stored on its side or upside down without turning it.",
    "answer",
    "return np.rot90(pixels, turns)",
    "return pixels",
)
XRAY_RATIO_OF_WHOLE_BODY = Mistake(
    "xray_ratio_of_whole_body",
    "It divides the heart's width by that of the body, with the chest wall.",
    "answer",
    "/ (left_wall - right_wall + 1)",
    "/ len(body)",
)
XRAY_ONE_SCALE_FOR_ALL = Mistake(
    "xray_one_scale_for_all",
    "It assumes that every film has the same number of pixels to the cm.",
    "answer",
    "(film[:14, : columns * 2 // 5] > 1.4).sum(axis=1).max() / XRAY_SCALE_BAR_CM",
    "10.0",
)
XRAY_SIDES_SWAPPED = Mistake(
    "xray_sides_swapped",
    "It takes the left of the image for the patient's left.",
    "answer",
    "(right_wall + 3, left_wall - 7)",
    "(left_wall - 7, right_wall + 3)",
)
XRAY_BRONCHIAL_TUBE_MISSED = Mistake(
    "xray_bronchial_tube_missed",
    "It does not follow an endotracheal tube past the carina.",
    "answer",
    "if bronchus.sum() > 10 else",
    "if False else",
)
XRAY_INDICATION_READ = Mistake(
    "xray_indication_read",
    "It takes what a report's indication or history names for a finding.",
    "answer",
    "_xray_statements(observations)",
    "_xray_statements(text)",
)
XRAY_IMPRESSION_ONLY = Mistake(
    "xray_impression_only",
    "It reads only a report's impression, which can be missing or leave a finding out.",
    "answer",
    're.split(r"FINDINGS:|IMPRESSION:", text, maxsplit=1)[-1]',
    'text.partition("IMPRESSION:")[2]',
)
XRAY_ADDENDUM_IGNORED = Mistake(
    "xray_addendum_ignored",
    "It ignores an addendum that corrects a report.",
    "answer",
    " | _xray_statements(addendum)",
    "",
)
XRAY_LINES_NOT_JOINED = Mistake(
    "xray_lines_not_joined",
    "It takes the end of a report's line for the end of a sentence.",
    "answer",
    'prose = " ".join(text.lower().split())',
    'prose = ". ".join(line.strip() for line in text.lower().splitlines())',
)
XRAY_HEDGE_IGNORED = Mistake(
    "xray_hedge_ignored",
    "It reads a hedged finding as a definite statement.",
    "answer",
    "if re.search(XRAY_HEDGE, clause):",
    "if False:",
)
XRAY_NO_CHANGE_AS_DENIAL = Mistake(
    "xray_no_change_as_denial",
    'It reads "no change in" a finding as a denial of it.',
    "answer",
    "if re.search(XRAY_STILL_THERE, clause):",
    "if False:",
)
XRAY_RESOLVED_AS_PRESENT = Mistake(
    "xray_resolved_as_present",
    "It counts a finding that has resolved as present.",
    "answer",
    'if re.search(XRAY_GONE, clause):\n        return "absent"',
    'if re.search(XRAY_GONE, clause):\n        return "present"',
)
XRAY_PERICARDIAL_AS_PLEURAL = Mistake(
    "xray_pericardial_as_pleural",
    "It takes a mention of pericardial effusion for a pleural effusion.",
    "answer",
    "(?<!pericardial )eff?usion|pleural fluid",
    "eff?usion|pleural fluid",
)
XRAY_MM_AS_CM = Mistake(
    "xray_mm_as_cm",
    "It reads a tube's distance in mm as one in cm.",
    "answer",
    ' / (10 if distance["unit"] == "mm" else 1)',
    "",
)
XRAY_EARLIER_TUBE_POSITION = Mistake(
    "xray_earlier_tube_position",
    "It takes the tube's position on an earlier film for the present one.",
    "answer",
    "XRAY_EARLIER_POSITION + ",
    "",
)
XRAY_CATHETER_AS_TUBE = Mistake(
    "xray_catheter_as_tube",
    "It takes a central line's distance from the carina for the endotracheal tube's.",
    "answer",
    "re.search(XRAY_TUBE, device) and ",
    "",
)
XRAY_ADDENDA_AS_REPORTS = Mistake(
    "xray_addenda_as_reports",
    "It counts an addendum as a radiology report of its own.",
    "cohort",
    'notes[notes["note_type"] == "RR"].join(addenda',
    "notes.join(addenda",
)
XRAY_CHEST_CT_AS_XRAY = Mistake(
    "xray_chest_ct_as_xray",
    "It counts a CT of the chest as a chest X-ray.",
    "cohort",
    " & ~is_other_modality",
    "",
)
