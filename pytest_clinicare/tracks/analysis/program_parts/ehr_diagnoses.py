"""Reads which diagnoses were billed for each admission."""

from __future__ import annotations

import pandas as pd

from .files import read_table

# A pattern for the start of an ICD-9 code, and one for the start of an ICD-10 code.
DIAGNOSIS_CODES = {
    "heart_failure": (r"428|39891|402.1|404.[13]", r"I50|I0981|I110|I13[02]|I9713"),
    "atrial_fibrillation": (r"42731", r"I48(?:[012]|91)"),
    "atrial_flutter": (r"42732", r"I48(?:[34]|92)"),
    "coronary_disease": (r"41[0-4]", r"I2[0-5]"),
    "hypertension": (r"40[1-5]", r"I1[0-5]"),
    "diabetes": (r"249|250", r"E0[89]|E1[0-3]"),
    "chronic_kidney_disease": (r"585|40[34]", r"N18|I1[23]"),
    "end_stage_kidney_disease": (r"5856|V4511", r"N186|Z992"),
    "copd": (r"49[126]", r"J4[1-4]"),
    "cancer": (r"1[4-689]|17[0-24-9]|20[0-8]", r"C(?:[0-35-8]\d|4[0-35-9]|9[0-6])"),
    "aortic_stenosis": (r"4241", r"I35[02]"),
    "pacemaker": (r"V4501", r"Z950"),
    "myocardial_infarction": (r"410", r"I2[12]"),
    "sepsis": (r"038|9959[12]|78552", r"A4[01]|R652"),
    "pneumonia": (r"48[0-6]", r"J1[2-8]"),
    "gi_bleed": (r"578|53[1-4][0246]", r"K92[0-2]|K2[5-8][0246]"),
    "stroke": (r"43[01]|43[34].1", r"I6[013]"),
    "chest_pain": (r"7865", r"R07[1-9]"),
    "acute_kidney_injury": (r"584", r"N17"),
    "electrolyte_disorder": (r"276", r"E8[67]"),
}


def read_diagnoses(*diagnoses: str) -> pd.DataFrame:
    """Return subject_id, hadm_id, diagnosis and is_principal, once for each admission and key of `DIAGNOSIS_CODES`."""
    billed = read_table("mimic-iv/hosp/diagnoses_icd.csv.gz", "subject_id hadm_id seq_num icd_version", "", "icd_code")
    codes = billed["icd_code"].str.strip()
    billed["is_principal"] = billed["seq_num"] == 1
    found = [billed.iloc[:0].assign(diagnosis="")]
    for diagnosis in diagnoses:
        icd9, icd10 = (codes.str.match(f"(?:{pattern})") for pattern in DIAGNOSIS_CODES[diagnosis])
        found.append(billed[icd9.where(billed["icd_version"] == 9, icd10)].assign(diagnosis=diagnosis))
    return pd.concat(found).groupby(["subject_id", "hadm_id", "diagnosis"], as_index=False)["is_principal"].any()
