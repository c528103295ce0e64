"""Defines, for the text of a task, what the chest X-ray readers compute."""

from __future__ import annotations

RATIO_TOLERANCE = 0.02
"""The tolerance that tasks should give a cardiothoracic ratio."""
LENGTH_TOLERANCE_CM = 0.75
"""The tolerance that tasks should give a length that is measured on a film."""

XRAY_STUDY = (
    "A chest X-ray study can have several images. Its time is the acquisition time of its earliest image, with any "
    "fraction of a second dropped. Of studies at the same time, the one with the smaller study_id comes first."
)
XRAY_STUDY_STEPS = (
    "mimic-cxr-2.0.0-metadata.csv.gz has a row for each image. StudyDate is YYYYMMDD, and StudyTime is HHMMSS.fff "
    "stored as a number, so without leading zeros. Take the earliest time of each study_id."
)
XRAY_VIEW = (
    "An image's projection (PA, AP or lateral) is the one that the metadata record for that image, as a position or, "
    "failing that, as a coded view. Where neither is recorded it is unknown: do not infer it from the name of the "
    "procedure or from the pixels."
)
XRAY_VIEW_STEPS = "Use ViewPosition, where LL is lateral too. Where it is blank, use ViewCodeSequence_CodeMeaning."
XRAY_FRONTAL_IMAGE = (
    f"{XRAY_VIEW} A study's frontal image is its earliest PA or AP image, and of those in the same second the one "
    "whose dicom_id sorts first. A study with no such image has none."
)
XRAY_PA_IMAGE = (
    f"{XRAY_VIEW} A study's PA image is its earliest image in that projection, and of those in the same second the one "
    "whose dicom_id sorts first. A study with no such image has none."
)
XRAY_FRONTAL_IMAGE_STEPS = (
    f"{XRAY_VIEW_STEPS} Keep the wanted projections, sort by time and dicom_id, and take each study's first row. The "
    "file is mimic-cxr-jpg/files/p<first two digits of subject_id>/p<subject_id>/s<study_id>/<dicom_id>.jpg."
)
XRAY_PA_IMAGE_STEPS = XRAY_FRONTAL_IMAGE_STEPS
XRAY_LABEL = (
    "A labeller's label for a study is present, absent (the report denies the finding), uncertain or unmentioned. "
    "Take it as the labeller gave it, even where the report reads otherwise. A study that the labeller did not "
    "process is still a study, and its labels are missing, which is not the same as unmentioned."
)
XRAY_LABEL_STEPS = (
    "Left-join the studies to mimic-cxr-2.0.0-chexpert.csv.gz or mimic-cxr-2.0.0-negbio.csv.gz on study_id. 1 is "
    "present, 0 absent, -1 uncertain and a blank unmentioned. Some studies have no row."
)
XRAY_SPLIT = "A study's split (train, validate or test) is the one that the chest X-ray data set publishes."
XRAY_SPLIT_STEPS = "mimic-cxr-2.0.0-split.csv.gz has a row for each image, and all of a study's rows agree."

XRAY_FILM = (
    "Every frontal image can be measured. Directions and sides are the patient's, and lengths are by the scale that "
    "is printed on that image, with no correction for magnification."
)
"""A task gives this once, before any of the definitions of a measurement on a film."""
XRAY_FILM_STEPS = (
    "Size, scale and exposure differ between images, and a few are stored as negatives or turned by a multiple of 90 "
    "degrees. Restore each, so that air is dark and the abdomen is at the bottom; the patient's left is then on the "
    "image's right. Set thresholds from that image's own air and soft tissue. The bar in the corner is 10 cm long."
)
XRAY_RATIO = (
    "The cardiothoracic ratio is the greatest transverse width of the heart, from its right border to its left, "
    "divided by the greatest transverse width of the chest between the inner margins of the chest wall. Pleural "
    "fluid is inside the chest, and is not part of the heart."
)
XRAY_RATIO_STEPS = (
    "The heart is the large oval that is brighter than soft tissue. The chest's width runs from the outer edge of "
    "one lung to that of the other, at mid-height."
)
XRAY_EFFUSION_HEIGHT = (
    "The height of a pleural effusion is measured on each side just inside the lateral chest wall, in cm, from the "
    "floor of the costophrenic angle up to the surface of the fluid, which is denser than lung and less dense than "
    "soft tissue. It is 0 on a side where aerated lung reaches the floor."
)
XRAY_EFFUSION_HEIGHT_STEPS = (
    "In a strip about 0.5 cm inside each lateral wall, count the rows of mid-grey between the dark lung and the "
    "brighter tissue under the diaphragm."
)
XRAY_TUBE_DISTANCE = (
    "The tube-to-carina distance on a film is the distance in cm, along the head-to-foot axis, from the tip of the "
    "endotracheal tube to the carina, which is the apex of the wedge of tissue between the two main bronchi. It is "
    "positive for a tip above the carina, negative for one below it, and missing if the film shows no tube in the "
    "airway."
)
XRAY_TUBE_DISTANCE_STEPS = (
    "The trachea is the dark column in the midline, and the carina is where that column ends in the midline. The "
    "tube is the bright line within it, and can go on into the right main bronchus. A line outside it is a catheter."
)
XRAY_PACEMAKER = "A film shows a pacemaker if a pulse generator, a metal body some 4 cm across, lies over the chest."
XRAY_PACEMAKER_STEPS = "Look for a large, very bright oval over the upper left lung. Small discs are ECG electrodes."

XRAY_REPORT_FINDING = (
    "A finding's status in a report rests on what the radiologist says of this examination, in the findings or the "
    "impression, and not on the reason for it. It is present if the finding is stated to be there, on either side "
    "and whether or not it has changed; uncertain if it is only raised as a possibility or cannot be excluded; absent "
    "if it is denied or has gone; and otherwise unmentioned. What an addendum concludes about a finding replaces "
    "what the report said. Effusion means fluid in the pleural space, and edema means edema of the lungs. "
    "Consolidation and pneumonia count as one finding. Cardiomegaly means an enlarged heart or cardiac silhouette, "
    "so a normal size denies it. A statement that names no finding says nothing about any."
)
XRAY_REPORT_FINDING_STEPS = (
    "A study's report is mimic-cxr-jpg/files/p<first two digits of subject_id>/p<subject_id>/s<study_id>.txt, with "
    "any addendum at its top. Join the wrapped lines, drop what comes before FINDINGS or IMPRESSION (either can be "
    "missing), and classify each clause that names the finding or refers back to it. A denial or a hedge can cover a "
    "list, and ends with its clause. Allow for abbreviations and misspellings, and leave out advice and what an "
    "earlier film showed. Apply the addendum last."
)
XRAY_REPORTED_TUBE = (
    "The reported tube distance is the distance in cm from the tip of the endotracheal tube to the carina that the "
    "radiologist gives for this examination, as corrected by any addendum. It is negative for a tip below the carina, "
    "positive otherwise, and missing if no such distance is given."
)
XRAY_REPORTED_TUBE_STEPS = (
    "Join the wrapped lines, and read the findings, the impression and any addendum. The tube is also called ET tube "
    "or ETT, and distances are in cm or mm. A distance can be in the sentence after the tube's name. Leave out other "
    "devices, the tube's size, earlier positions and advised ones."
)
XRAY_RADIOLOGY_NOTE = (
    "A radiology report is an original report in the radiology notes. An addendum belongs to the report that it "
    "amends, and is not a report of its own. A report is of a chest X-ray if its (first) recorded exam name names "
    "the chest and is not that of a CT, MR, PET or ultrasound exam. The exam was done at the note's chart time, and "
    "a report or an addendum could be read only from its own store time."
)
XRAY_RADIOLOGY_NOTE_STEPS = (
    "In radiology.csv.gz, note_type is RR for a report and AR for an addendum, and hadm_id is often blank. In "
    "radiology_detail.csv.gz, field_name exam_name gives the exam, and parent_note_id gives an addendum's report."
)
