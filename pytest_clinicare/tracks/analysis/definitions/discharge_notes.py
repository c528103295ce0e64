"""Defines the facts that are read from discharge summaries, and the known mistakes in reading them."""

from __future__ import annotations

from ..mistakes import Mistake

DISCHARGE_SUMMARY = (
    "An admission has at most one discharge summary. An addendum is not a summary of its own: it amends the summary, "
    "and where the two differ the addendum holds. A fact is taken from the summary as amended and from no other "
    "source, and is missing if the summary does not state it for the patient."
)
"""Every task that uses one of the definitions below needs this one too."""
DISCHARGE_SUMMARY_STEPS = (
    "Read mimic-iv-note/note/discharge.csv.gz and join on hadm_id. note_type is DS for a summary and AD for an "
    "addendum; apply addenda in the order of note_seq. charttime is only the date of discharge, and storetime is when "
    "the note was filed. Lines are wrapped, so join them before matching phrases. A fact can be in any section, and "
    "has many wordings, a few of them misspelled. A sentence can hold several facts, and the next one can "
    "complete it. A relative may be the one who reports a fact about the patient."
)

SMOKING = (
    "Smoking status is the patient's own at the time of the admission: `current`, `former` (smoked once, and does not "
    "now) or `never`."
)
SMOKING_STEPS = (
    "Read the sentences on smoking, tobacco or cigarettes. Ignore relatives and general advice. A patient who quit "
    "and resumed, or has only tried to quit, is current."
)
PACK_YEARS = (
    "Pack-years are the patient's own, as stated, or else packs a day times years smoked where both are given, with "
    "20 cigarettes to a pack. They are missing otherwise, for those who never smoked too."
)
PACK_YEARS_STEPS = "They are in the sentence that gives the smoking status. Years since quitting are not years smoked."

LIVES_ALONE = (
    "A patient lives alone (1) if no other person shares the home at the time of the admission, and does not (0) if "
    "someone does or the home is a care facility."
)
LIVES_ALONE_STEPS = (
    "Read the sentences on the patient's home or household. Ignore past arrangements, relatives' homes and advice."
)

NOTED_HEART_FAILURE = (
    "The summary affirms heart failure (1) if it says anywhere that the patient has heart failure of any type, under "
    "any name or abbreviation. Otherwise it does not (0), so this is never missing for an admission with a summary. "
    "Do not infer it from symptoms, drugs or an ejection fraction."
)
NOTED_HEART_FAILURE_STEPS = (
    "Look for heart failure, cardiac failure, HF, CHF (also sCHF and dCHF), HFrEF and HFpEF. Leave out mentions that "
    "are negated, ruled out, hypothetical or about someone else. A negation of something else in the sentence does "
    "not count, but one can run over a list. A suspicion counts only if it is then confirmed."
)

NYHA_CLASS = (
    "The NYHA class is the one that the summary gives for the time of discharge, from 1 to 4. If it spans two "
    "classes, take the higher."
)
NYHA_CLASS_STEPS = (
    "Classes are in Roman numerals, digits or words. Ignore the class on admission, at earlier visits and in advice, "
    "and classes of other scales. A class that is unchanged at discharge is the one stated before."
)

NOTED_LVEF = (
    "The quoted LVEF is the most recent left ventricular ejection fraction that the summary reports for the patient, "
    "in per cent. A range counts as its midpoint."
)
NOTED_LVEF_STEPS = (
    "Look for LVEF, EF and ejection fraction. Ignore older values beside the latest, the right ventricle's, and "
    "thresholds in advice. A value can be written as a fraction of 1."
)

DISCHARGE_WEIGHT = (
    "The discharge weight is what the summary says that the patient weighed at discharge, in kilograms "
    "(1 lb = 0.45359237 kg), not rounded."
)
"""A tolerance of 0.05 kg suits it."""
DISCHARGE_WEIGHT_STEPS = (
    "Ignore admission, earlier and target weights and amounts lost, which can share its sentence. Convert pounds."
)

CODE_STATUS = (
    "The code status is the one in force at discharge or death: `comfort` (comfort measures only, with or without "
    "other limits), else `dnr` (no resuscitation, whether or not intubation is allowed), else `full`."
)
CODE_STATUS_STEPS = (
    "Look for code status, DNR, DNAR, CPR, CMO and comfort measures. Ignore a status that was changed, revoked or "
    "declined, one that is only conditional, and a relative's. One that was offered counts if it was accepted."
)

DISCHARGE_MEDICATIONS = (
    "A discharge medication is one that the summary's list tells the patient to take on leaving the hospital, under "
    "any of its names. It is reported by its generic name in small letters, without the salt."
)
"""A task must name its drugs, from the generic names of DISCHARGE_BRANDS in program_parts/discharge_medications.py."""
DISCHARGE_MEDICATIONS_STEPS = (
    "Use the numbered items under Discharge Medications, not Medications on Admission. Map brand names to generic "
    "ones. Leave out drugs that are still held or are stopped. An addendum can add or remove a drug."
)
DISCHARGE_DAILY_DOSE = "A drug's daily dose is the milligrams to be taken in 24 hours."
DISCHARGE_DAILY_DOSE_STEPS = (
    "Multiply the strength by the number of tablets, if one is given, and by the doses a day, unless the amount is "
    "already a day's total. Add morning and evening doses, which can be separate items. Ignore a former dose, and "
    "convert grams."
)

DISCHARGE_ADDENDA_IGNORED = Mistake(
    "discharge_addenda_ignored",
    "It reads discharge summaries without the addenda that correct them.",
    "answer",
    'notes.note_type.isin(["DS", "AD"])',
    'notes.note_type.isin(["DS"])',
)
DISCHARGE_ADDENDA_COUNTED = Mistake(
    "discharge_addenda_counted",
    "It counts an addendum as a discharge summary of its own.",
    "answer",
    'notes[notes.note_type == "DS"].drop_duplicates("hadm_id", keep="last")',
    "notes",
)
DISCHARGE_LINES_NOT_JOINED = Mistake(
    "discharge_lines_not_joined",
    "It reads a summary line by line, and so misreads a sentence that is wrapped.",
    "answer",
    'unwrapped = note.lower().replace(" \\n", " ")',
    "unwrapped = note.lower()",
)
DISCHARGE_RELATIVES_COUNTED = Mistake(
    "discharge_relatives_counted",
    "It takes what a summary says of a relative to be true of the patient.",
    "answer",
    "if not re.match(DISCHARGE_RELATIVE, each)]",
    "]",
)
DISCHARGE_ADVICE_COUNTED = Mistake(
    "discharge_advice_counted",
    "It takes conditional advice in a summary for a statement of fact.",
    "answer",
    'if not re.search(r"\\bif\\b", each)]',
    "]",
)
SMOKING_RELAPSE_MISSED = Mistake(
    "smoking_relapse_missed",
    "It takes any mention of quitting to mean that the patient no longer smokes.",
    "answer",
    "re.search(DISCHARGE_STILL_SMOKES, own)",
    're.search("never been able", own)',
)
PACK_YEARS_NOT_COMPUTED = Mistake(
    "pack_years_not_computed",
    "It misses pack-years that are given as a daily amount and a number of years.",
    "answer",
    'float(habit[1]) * float(habit[3]) / (20 if habit[2] == "cig" else 1)',
    "None",
)
LIVES_ALONE_NEGATION_MISSED = Mistake(
    "lives_alone_negation_missed",
    "It counts a patient who does not, or no longer, lives alone as living alone.",
    "answer",
    'lives? alone", present):\n            return False',
    'lives? alone", present):\n            return True',
)
NOTED_HEART_FAILURE_NEGATION_MISSED = Mistake(
    "noted_heart_failure_negation_missed",
    "It counts a mention of heart failure that is negated or ruled out.",
    "answer",
    "        verdict = False\n",
    "        verdict = True\n",
)
NOTED_HEART_FAILURE_ABBREVIATIONS_MISSED = Mistake(
    "noted_heart_failure_abbreviations_missed",
    "It misses heart failure that a summary names by an abbreviation.",
    "answer",
    '"heart failure|cardiac failure|hf"',
    '"heart failure|cardiac failure"',
)
NYHA_ON_ADMISSION_TAKEN = Mistake(
    "nyha_on_admission_taken",
    "It takes the first NYHA class in a summary, whatever time it refers to.",
    "answer",
    "if named and discharge_is_at_end(clause):\n            return named[-1]",
    "if named:\n            return named[0]",
)
NOTED_LVEF_OLDER_TAKEN = Mistake(
    "noted_lvef_older_taken",
    "It takes the first ejection fraction in a summary, even an older one.",
    "answer",
    "value is not None and not is_older",
    "value is not None",
)
NOTED_LVEF_RANGE_END_TAKEN = Mistake(
    "noted_lvef_range_end_taken",
    "It takes the upper end of a quoted range of ejection fractions, not the midpoint.",
    "answer",
    "(float(percent[1]) + float(percent[2] or percent[1])) / 2",
    "float(percent[2] or percent[1])",
)
DISCHARGE_POUNDS_AS_KILOGRAMS = Mistake(
    "discharge_pounds_as_kilograms",
    "It reads a discharge weight in pounds as kilograms.",
    "answer",
    ' * (0.45359237 if unit in ("lb", "pounds") else 1)',
    "",
)
DISCHARGE_OTHER_WEIGHT_TAKEN = Mistake(
    "discharge_other_weight_taken",
    "It takes an admission or target weight for the discharge weight.",
    "answer",
    "weights and discharge_is_at_end(clause)",
    "weights",
)
CODE_STATUS_FIRST_TAKEN = Mistake(
    "code_status_first_taken",
    "It takes the first code status in a summary, though it was changed later.",
    "answer",
    "return found[-1] if found else None",
    "return found[0] if found else None",
)
DISCHARGE_HELD_DRUGS_COUNTED = Mistake(
    "discharge_held_drugs_counted",
    "It counts a drug that is held as a discharge medication.",
    "answer",
    " if not re.search(DISCHARGE_HELD, item)]",
    "]",
)
DISCHARGE_STOPPED_DRUGS_COUNTED = Mistake(
    "discharge_stopped_drugs_counted",
    "It counts a drug that is listed as stopped as a discharge medication.",
    "answer",
    're.split("stop taking:|discontinued:", section)[0]',
    "section",
)
DISCHARGE_ADMISSION_DRUGS_COUNTED = Mistake(
    "discharge_admission_drugs_counted",
    "It counts the medications on admission as discharge medications.",
    "answer",
    'summary.partition("discharge medications:")',
    'summary.partition("medications on admission:")',
)
DISCHARGE_BRANDS_MISSED = Mistake(
    "discharge_brands_missed",
    "It misses a discharge medication that is listed by its brand name.",
    "answer",
    "DISCHARGE_BRANDS.get(word, word)",
    "word",
)
DISCHARGE_TABLET_COUNT_IGNORED = Mistake(
    "discharge_tablet_count_ignored",
    "It takes a tablet's strength for the dose, whatever the number of tablets.",
    "answer",
    " * discharge_tablet_count(part)",
    "",
)
