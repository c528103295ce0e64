"""Lists the known ways to misread the hospital tables, as edits of the readers in program_parts.

Which check a mistake fails depends on the study, so a study may replace `check`.
"""

from __future__ import annotations

from ..mistakes import Mistake

ANCHOR_AGE_AS_AGE = Mistake(
    "anchor_age_as_age", "It takes anchor_age as the age in every year.", "answer", " + years_since_anchor", ""
)
ED_HOURS_LOST = Mistake(
    "ed_hours_lost",
    "It starts an admission at admittime, and so loses the hours in the ED.",
    "time",
    'admissions[["edregtime", "admittime"]].min(axis=1)',
    'admissions["admittime"]',
)
ED_TIME_AS_ARRIVAL = Mistake(
    "ed_time_as_arrival",
    "It takes ED registration as the arrival even where admission came first.",
    "time",
    'admissions[["edregtime", "admittime"]].min(axis=1)',
    'admissions["edregtime"].fillna(admissions["admittime"])',
)
DISCHARGE_AS_DEATH = Mistake(
    "discharge_as_death",
    "It ends an admission at dischtime, though a time of death is recorded.",
    "time",
    'admissions["deathtime"].fillna(admissions["dischtime"])',
    'admissions["dischtime"]',
)
UNTIMED_DEATHS_MISSED = Mistake(
    "untimed_deaths_missed",
    "It misses hospital deaths that have no deathtime.",
    "answer",
    'admissions["hospital_expire_flag"] == 1',
    'admissions["deathtime"].notna()',
)
SAME_DAY_SURGERY_NOT_ELECTIVE = Mistake(
    "same_day_surgery_not_elective",
    "It does not count a same-day surgical admission as elective.",
    "cohort",
    '["ELECTIVE", "SURGICAL SAME DAY ADMISSION"]',
    '["ELECTIVE"]',
)
ADMISSIONS_ORDERED_BY_ID = Mistake(
    "admissions_ordered_by_id",
    "It orders a patient's admissions by id instead of by time.",
    "cohort",
    '["subject_id", "admittime", "hadm_id"], ignore_index',
    '["subject_id", "hadm_id"], ignore_index',
)
STAYS_ORDERED_BY_ID = Mistake(
    "stays_ordered_by_id",
    "It orders ICU stays by id instead of by time.",
    "cohort",
    '["subject_id", "intime", "stay_id"], ignore_index',
    '["subject_id", "stay_id"], ignore_index',
)
STAY_OUTLASTS_ADMISSION = Mistake(
    "stay_outlasts_admission",
    "It lets an ICU stay run on after death or hospital discharge.",
    "time",
    'stays[["outtime", "end"]].min(axis=1)',
    'stays["outtime"]',
)
FOLLOW_UP_TOO_LONG = Mistake(
    "follow_up_too_long",
    "It treats patients as alive for years after deaths stop being recorded.",
    "time",
    'patients["last_day"] + pd.Timedelta(days=365)',
    'patients["last_day"] + pd.Timedelta(days=36500)',
)
FOLLOW_UP_ENDS_AT_DISCHARGE = Mistake(
    "follow_up_ends_at_discharge",
    "It ends a survivor's follow-up at the last discharge.",
    "time",
    '.fillna(patients["known_until"])',
    '.fillna(patients["last_day"])',
)
LABS_JOINED_BY_HADM_ID = Mistake(
    "labs_joined_by_hadm_id",
    "It trusts the hadm_id of a laboratory result, which is often missing.",
    "time",
    'assign_admission(labs, "drawn")',
    'labs.astype({"hadm_id": "Int64"})',
)
LAB_TEXT_PARSED = Mistake(
    "lab_text_parsed",
    "It parses the text of a result, which is blanked for many extreme ones.",
    "answer",
    "measured.fillna(limit)",
    'pd.to_numeric(labs["value"], errors="coerce").fillna(limit)',
)
LAB_LIMITS_DROPPED = Mistake(
    "lab_limits_dropped",
    "It drops results that lie beyond the range of the assay.",
    "answer",
    "measured.fillna(limit)",
    "measured",
)
LAB_COMMENT_AS_RESULT = Mistake(
    "lab_comment_as_result",
    "It takes a threshold in the laboratory's standing comment as a result.",
    "answer",
    "(?i)^\\s*(?:[<>]|less than",
    "(?i)(?:[<>]|less than",
)
ONE_LAB_ITEM_ONLY = Mistake(
    "one_lab_item_only",
    "It reads only the usual item of an analyte, and misses whole blood and other laboratories.",
    "answer",
    "in LAB_ITEMS[analyte]}",
    "in LAB_ITEMS[analyte][:1]}",
)
URINE_CREATININE_COUNTED = Mistake(
    "urine_creatinine_counted",
    "It counts creatinine in urine as creatinine in blood.",
    "answer",
    "(50912, 52546, 52024)",
    "(50912, 52546, 52024, 51082)",
)
OTHER_FLUID_POTASSIUM_COUNTED = Mistake(
    "other_fluid_potassium_counted",
    "It counts potassium in urine and other fluids as potassium in blood.",
    "answer",
    "(50971, 52610, 50822, 52452)",
    "(50971, 52610, 50822, 52452, 50833, 51097)",
)
LABS_AVAILABLE_WHEN_DRAWN = Mistake(
    "labs_available_when_drawn",
    "It uses a result from its draw, before it was reported.",
    "time",
    'labs[["charttime", "storetime"]].max(axis=1)',
    'labs["charttime"]',
)
UNSTAMPED_LABS_DROPPED = Mistake(
    "unstamped_labs_dropped",
    "It never uses a result that has no time of report.",
    "time",
    'labs[["charttime", "storetime"]].max(axis=1)',
    'labs["storetime"]',
)
DENIED_HEMOLYSIS_COUNTED = Mistake(
    "denied_hemolysis_counted",
    "It counts a specimen as haemolysed where the comment denies that.",
    "answer",
    'comments.str.contains("hemoly") & ~is_denied',
    'comments.str.contains("hemoly")',
)
ONLY_ADMINISTERED_COUNTED = Mistake(
    "only_administered_counted",
    "It misses doses that were late, partial, given elsewhere or infused.",
    "time",
    ".str.match(DOSE_GIVEN_PATTERN)",
    '.eq("Administered")',
)
DOSES_NOT_GIVEN_COUNTED = Mistake(
    "doses_not_given_counted",
    "It counts entries for doses that were held or not given.",
    "time",
    ".str.match(DOSE_GIVEN_PATTERN)",
    ".notna()",
)
SCHEDULED_TIME_AS_DOSE = Mistake(
    "scheduled_time_as_dose",
    "It times a dose by when it was due.",
    "time",
    'given=lambda rows: rows["charttime"]',
    'given=lambda rows: rows["scheduletime"]',
)
DOSES_JOINED_BY_HADM_ID = Mistake(
    "doses_joined_by_hadm_id",
    "It trusts the hadm_id of a dose, which is often missing in the ED.",
    "time",
    'assign_admission(doses, "given")',
    'doses.astype({"hadm_id": "Int64"})',
)
UNNAMED_DOSES_MISSED = Mistake(
    "unnamed_doses_missed",
    "It misses doses whose drug is named only by their order.",
    "time",
    '.fillna(doses["pharmacy_id"].map(ordered["drug"]))',
    "",
)
BRAND_NAMES_MISSED = Mistake(
    "brand_names_missed",
    "It misses a drug under its brand names.",
    "answer",
    "for name in DRUG_NAMES[drug])",
    "for name in DRUG_NAMES[drug][:1])",
)
DRUG_CASE_MATTERS = Mistake(
    "drug_case_matters",
    "It misses drug names with unusual capitals.",
    "answer",
    "name in product.lower()",
    "name.capitalize() in product",
)
LOCAL_PRODUCTS_COUNTED = Mistake(
    "local_products_counted",
    "It counts flushes, eye drops and oral vancomycin as systemic treatment.",
    "cohort",
    "named.mask(is_local | is_unabsorbed)",
    "named",
)
CANCELLED_ORDERS_COUNTED = Mistake(
    "cancelled_orders_counted",
    "It counts orders that were stopped before they were due to start.",
    "answer",
    'orders[~(orders["stop"] < orders["start"])]',
    "orders",
)
NO_RECORD_AS_NO_DOSE = Mistake(
    "no_record_as_no_dose",
    "It takes an admission with no administration record as one with no dose.",
    "cohort",
    'admissions["hadm_id"].isin(entries["hadm_id"].dropna())',
    'admissions["hadm_id"].notna()',
)
ICD9_MISSED = Mistake(
    "icd9_missed",
    "It reads only ICD-10 codes.",
    "answer",
    'icd9.where(billed["icd_version"] == 9, icd10)',
    'icd10 & (billed["icd_version"] == 10)',
)
ICD_VERSION_IGNORED = Mistake(
    "icd_version_ignored",
    "It matches a code without its revision, in which it can mean something else.",
    "answer",
    'icd9.where(billed["icd_version"] == 9, icd10)',
    "icd9 | icd10",
)
HYPERTENSIVE_HEART_FAILURE_MISSED = Mistake(
    "hypertensive_heart_failure_missed",
    "It misses heart failure that is coded only as part of hypertensive disease.",
    "answer",
    '(r"428|39891|402.1|404.[13]", r"I50|I0981|I110|I13[02]|I9713")',
    '(r"428", r"I50")',
)
FLUTTER_AS_FIBRILLATION = Mistake(
    "flutter_as_fibrillation",
    "It counts codes for atrial flutter as fibrillation.",
    "answer",
    '(r"42731", r"I48(?:[012]|91)")',
    '(r"4273", r"I48")',
)
CLINIC_UNITS_IGNORED = Mistake(
    "clinic_units_ignored",
    "It does not convert the clinic's pounds and inches.",
    "answer",
    "value=number * factor",
    "value=number",
)
CLINIC_NAME_VARIANTS_MISSED = Mistake(
    "clinic_name_variants_missed",
    "It reads only the commonest name of each clinic measurement.",
    "answer",
    'results["result_name"].str.startswith(label)',
    'results["result_name"].isin([n for n in results["result_name"].value_counts().index if label in n][:1])',
)
LAB_UNITS_IGNORED = Mistake(
    "lab_units_ignored",
    "It takes every laboratory result to be in its analyte's usual unit.",
    "answer",
    ".map(LAB_OTHER_UNITS)",
    ".map({})",
)
