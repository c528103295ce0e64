"""Declares the 41 tables of MIMIC-IV (hosp, icu, ed and note), with the type of every column.

Versions 2.2 and 3.1 have the same columns. Sniffing types would turn the ICD code 0389 into 389.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]
"""One row, as JSON data. Times are `YYYY-MM-DD HH:MM:SS`, so they sort and compare as text."""

_TYPES = {"": "VARCHAR", "i": "BIGINT", "f": "DOUBLE", "t": "TIMESTAMP", "d": "DATE"}


@dataclass(frozen=True)
class Table:
    name: str
    module: str
    file: str
    """The stem of the file that PhysioNet ships."""
    about: str
    columns: dict[str, str]
    time: str | None
    """The column that places a row in time."""
    what: tuple[str, ...]
    """The columns that say what a row records, in a table that holds many kinds of thing."""

    @property
    def is_dictionary(self) -> bool:
        return "subject_id" not in self.columns


def _table(path: str, about: str, columns: str, name: str = "") -> Table:
    """Return a table. Its columns are `name:type`, text by default. `@` marks `time`, and `*` a `what` column."""
    module, file = path.split("/")
    specs = [spec.partition(":")[::2] for spec in columns.split()]
    return Table(
        name=name or file,
        module=module,
        file=file,
        about=about,
        columns={column.lstrip("@*"): _TYPES[kind] for column, kind in specs},
        time=next((column[1:] for column, _ in specs if column[0] == "@"), None),
        what=tuple(column[1:] for column, _ in specs if column[0] == "*"),
    )


_ICU_EVENT = "subject_id:i hadm_id:i stay_id:i caregiver_id:i"
_NOTE = "note_id subject_id:i hadm_id:i note_type note_seq:i @charttime:t storetime:t text"
_NOTE_DETAIL = "note_id subject_id:i field_name field_value field_ordinal:i"

_ALL = [
    _table(
        "hosp/admissions",
        "Hospital admissions.",
        "subject_id:i hadm_id:i @admittime:t dischtime:t deathtime:t admission_type admit_provider_id"
        " admission_location discharge_location insurance language marital_status race edregtime:t edouttime:t"
        " hospital_expire_flag:i",
    ),
    _table("hosp/d_hcpcs", "Dictionary of HCPCS codes.", "code category:i long_description short_description"),
    _table(
        "hosp/d_icd_diagnoses",
        "Dictionary of diagnosis codes. Join on icd_code and icd_version.",
        "icd_code icd_version:i long_title",
    ),
    _table(
        "hosp/d_icd_procedures",
        "Dictionary of procedure codes. Join on icd_code and icd_version.",
        "icd_code icd_version:i long_title",
    ),
    _table("hosp/d_labitems", "Dictionary of the itemids in labevents.", "itemid:i label fluid category"),
    _table(
        "hosp/diagnoses_icd",
        "Diagnoses billed for an admission, ICD-9 or ICD-10, without dots or times.",
        "subject_id:i hadm_id:i seq_num:i *icd_code icd_version:i",
    ),
    _table(
        "hosp/drgcodes",
        "Diagnosis-related groups billed for an admission.",
        "subject_id:i hadm_id:i drg_type *drg_code *description drg_severity:i drg_mortality:i",
    ),
    _table(
        "hosp/emar",
        "The medication administration record. event_txt says whether a dose was given.",
        "subject_id:i hadm_id:i emar_id emar_seq:i poe_id pharmacy_id:i enter_provider_id @charttime:t *medication"
        " event_txt scheduletime:t storetime:t",
    ),
    _table(
        "hosp/emar_detail",
        "For each emar_id, one parent row (parent_field_ordinal is null) and a row for each product given.",
        "subject_id:i emar_id emar_seq:i parent_field_ordinal administration_type pharmacy_id:i barcode_type"
        " reason_for_no_barcode complete_dose_not_given dose_due dose_due_unit dose_given dose_given_unit"
        " will_remainder_of_dose_be_given product_amount_given product_unit *product_code *product_description"
        " product_description_other prior_infusion_rate infusion_rate infusion_rate_adjustment"
        " infusion_rate_adjustment_amount infusion_rate_unit route infusion_complete completion_interval"
        " new_iv_bag_hung continued_infusion_in_other_location restart_interval side site"
        " non_formulary_visual_verification",
    ),
    _table(
        "hosp/hcpcsevents",
        "Services billed with HCPCS codes.",
        "subject_id:i hadm_id:i @chartdate:d *hcpcs_cd seq_num:i *short_description",
    ),
    _table(
        "hosp/labevents",
        "Laboratory results. charttime is the draw, storetime the report. hadm_id is often null, and value may be"
        " ___ where valuenum has the number.",
        "labevent_id:i subject_id:i hadm_id:i specimen_id:i *itemid:i order_provider_id @charttime:t storetime:t"
        " value valuenum:f valueuom ref_range_lower:f ref_range_upper:f flag priority comments",
    ),
    _table(
        "hosp/microbiologyevents",
        "Cultures: a row for each organism and antibiotic tested. charttime is the collection, storetime the result.",
        "microevent_id:i subject_id:i hadm_id:i micro_specimen_id:i order_provider_id chartdate:t @charttime:t"
        " *spec_itemid:i *spec_type_desc test_seq:i storedate:t storetime:t *test_itemid:i *test_name org_itemid:i"
        " org_name isolate_num:i quantity ab_itemid:i ab_name dilution_text dilution_comparison dilution_value:f"
        " interpretation comments",
    ),
    _table(
        "hosp/omr",
        "Clinic measurements: blood pressure, weight in pounds, height in inches.",
        "subject_id:i @chartdate:d seq_num:i *result_name result_value",
    ),
    _table(
        "hosp/patients",
        "The patient. anchor_age is the age in anchor_year, not at admission.",
        "subject_id:i gender anchor_age:i anchor_year:i anchor_year_group dod:d",
    ),
    _table(
        "hosp/pharmacy",
        "Medication orders as the pharmacy filled them. Not administrations.",
        "subject_id:i hadm_id:i pharmacy_id:i poe_id @starttime:t stoptime:t *medication proc_type status"
        " entertime:t verifiedtime:t route frequency disp_sched infusion_type sliding_scale lockout_interval"
        " basal_rate:f one_hr_max doses_per_24_hrs:f duration:f duration_interval expiration_value:i expiration_unit"
        " expirationdate:t dispensation fill_quantity",
    ),
    _table(
        "hosp/poe",
        "Provider orders of every kind.",
        "poe_id poe_seq:i subject_id:i hadm_id:i @ordertime:t *order_type *order_subtype transaction_type"
        " discontinue_of_poe_id discontinued_by_poe_id order_provider_id order_status",
    ),
    _table("hosp/poe_detail", "Fields of an order.", "poe_id poe_seq:i subject_id:i *field_name *field_value"),
    _table(
        "hosp/prescriptions",
        "Inpatient medication orders. Not administrations.",
        "subject_id:i hadm_id:i pharmacy_id:i poe_id poe_seq:i order_provider_id @starttime:t stoptime:t drug_type"
        " *drug *formulary_drug_cd gsn ndc prod_strength form_rx dose_val_rx dose_unit_rx form_val_disp"
        " form_unit_disp doses_per_24_hrs:f route",
    ),
    _table(
        "hosp/procedures_icd",
        "Procedures billed for an admission, with the day but not the time.",
        "subject_id:i hadm_id:i seq_num:i @chartdate:d *icd_code icd_version:i",
    ),
    _table("hosp/provider", "Dictionary of provider ids.", "provider_id"),
    _table(
        "hosp/services",
        "The clinical service in charge.",
        "subject_id:i hadm_id:i @transfertime:t prev_service curr_service",
    ),
    _table(
        "hosp/transfers",
        "Where the patient was, unit by unit.",
        "subject_id:i hadm_id:i transfer_id:i eventtype careunit @intime:t outtime:t",
    ),
    _table("icu/caregiver", "Dictionary of ICU caregiver ids.", "caregiver_id:i"),
    _table(
        "icu/chartevents",
        "The ICU flowsheet: vitals, assessments, and copies of labs.",
        f"{_ICU_EVENT} @charttime:t storetime:t *itemid:i value valuenum:f valueuom warning:i",
    ),
    _table(
        "icu/d_items",
        "Dictionary of the itemids in the ICU tables.",
        "itemid:i label abbreviation linksto category unitname param_type lownormalvalue:f highnormalvalue:f",
    ),
    _table(
        "icu/datetimeevents",
        "ICU flowsheet entries whose value is a time.",
        f"{_ICU_EVENT} @charttime:t storetime:t *itemid:i value:t valueuom warning:i",
    ),
    _table(
        "icu/icustays",
        "ICU stays.",
        "subject_id:i hadm_id:i stay_id:i first_careunit last_careunit @intime:t outtime:t los:f",
    ),
    _table(
        "icu/ingredientevents",
        "The water and nutrients in ICU inputs.",
        f"{_ICU_EVENT} @starttime:t endtime:t storetime:t *itemid:i amount:f amountuom rate:f rateuom orderid:i"
        " linkorderid:i statusdescription originalamount:f originalrate:f",
    ),
    _table(
        "icu/inputevents",
        "Drugs, fluids and blood given in the ICU. A change of rate starts a new row with the same linkorderid.",
        f"{_ICU_EVENT} @starttime:t endtime:t storetime:t *itemid:i amount:f amountuom rate:f rateuom orderid:i"
        " linkorderid:i *ordercategoryname secondaryordercategoryname ordercomponenttypedescription"
        " ordercategorydescription patientweight:f totalamount:f totalamountuom isopenbag:i continueinnextdept:i"
        " statusdescription originalamount:f originalrate:f",
    ),
    _table(
        "icu/outputevents",
        "Urine and drain output in the ICU.",
        f"{_ICU_EVENT} @charttime:t storetime:t *itemid:i value:f valueuom",
    ),
    _table(
        "icu/procedureevents",
        "Procedures, lines, ventilation and dialysis in the ICU.",
        f"{_ICU_EVENT} @starttime:t endtime:t storetime:t *itemid:i value:f valueuom location locationcategory"
        " orderid:i linkorderid:i *ordercategoryname ordercategorydescription patientweight:f isopenbag:i"
        " continueinnextdept:i statusdescription originalamount:f originalrate:f",
    ),
    _table(
        "ed/diagnosis",
        "Diagnoses billed for an ED visit.",
        "subject_id:i stay_id:i seq_num:i *icd_code icd_version:i *icd_title",
        name="ed_diagnosis",
    ),
    _table(
        "ed/edstays",
        "ED visits. This stay_id is not an ICU stay_id.",
        "subject_id:i hadm_id:i stay_id:i @intime:t outtime:t gender race arrival_transport disposition",
    ),
    _table(
        "ed/medrecon",
        "Home medications, as recorded in the ED.",
        "subject_id:i stay_id:i @charttime:t *name gsn ndc etc_rn:i etccode *etcdescription",
    ),
    _table(
        "ed/pyxis",
        "Drugs taken from the ED's dispensing cabinet.",
        "subject_id:i stay_id:i @charttime:t med_rn:i *name gsn_rn:i gsn",
        name="ed_pyxis",
    ),
    _table(
        "ed/triage",
        "Vitals and complaint at ED triage.",
        "subject_id:i stay_id:i temperature:f heartrate:f resprate:f o2sat:f sbp:f dbp:f pain acuity:f chiefcomplaint",
        name="ed_triage",
    ),
    _table(
        "ed/vitalsign",
        "Vitals during an ED visit.",
        "subject_id:i stay_id:i @charttime:t temperature:f heartrate:f resprate:f o2sat:f sbp:f dbp:f rhythm pain",
        name="ed_vitalsign",
    ),
    _table(
        "note/discharge",
        "Discharge summaries. Lines are wrapped, so a phrase may span two of them.",
        _NOTE,
        name="discharge_notes",
    ),
    _table("note/discharge_detail", "Fields of a discharge summary.", _NOTE_DETAIL),
    _table("note/radiology", "Radiology reports. charttime is when the study ran.", _NOTE, name="radiology_notes"),
    _table("note/radiology_detail", "Fields of a radiology report, such as exam_name.", _NOTE_DETAIL),
]

TABLES: dict[str, Table] = {table.name: table for table in _ALL}
NOTE_TABLES = ("discharge_notes", "radiology_notes")

REF_DIGITS = 12
REF_PATTERN = rf"\b[a-z_]+:[0-9a-f]{{{REF_DIGITS}}}\b"


def table_of(ref: str) -> str:
    return ref.partition(":")[0]
