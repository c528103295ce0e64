"""Says how the tables of a case's `Records` correspond to those of GNU Health's database.

A row has GNU Health's own column names. A column that refers to another row holds that row's name.
"""

TABLES = {
    "staff": "gnuhealth_healthprofessional",
    "policies": "gnuhealth_help",
    "diagnoses": "gnuhealth_pathology",
    "drugs": "gnuhealth_medicament",
    "lab_tests": "gnuhealth_lab_test_type",
    "lab_units": "gnuhealth_lab_test_units",
    "wards": "gnuhealth_hospital_ward",
    "beds": "gnuhealth_hospital_bed",
    "patients": "gnuhealth_patient",
    "conditions": "gnuhealth_patient_disease",
    "medication_history": "gnuhealth_patient_medication",
    "admissions": "gnuhealth_inpatient_registration",
    "transfers": "gnuhealth_bed_transfer",
    "inpatient_orders": "gnuhealth_inpatient_medication",
    "dose_times": "gnuhealth_inpatient_medication_admin_time",
    "roundings": "gnuhealth_patient_rounding",
    "lab_requests": "gnuhealth_patient_lab_test",
    "lab_results": "gnuhealth_lab",
    "analytes": "gnuhealth_lab_test_critearea",
    "prescriptions": "gnuhealth_prescription_order",
    "prescription_lines": "gnuhealth_prescription_line",
    "appointments": "gnuhealth_appointment",
}
"""GNU Health's table for each of ours. A table comes after those that it refers to."""

_STAFF = (
    "SELECT own.id, lastname || ', ' || name FROM gnuhealth_healthprofessional own JOIN party_party p ON p.id = party"
)
_PRODUCT = (
    "SELECT own.id, t.name FROM {} own JOIN product_product p ON p.id = own.product"
    " JOIN product_template t ON t.id = p.template"
)
_DIAGNOSIS = "SELECT id, code FROM gnuhealth_pathology"
_BED = _PRODUCT.format("gnuhealth_hospital_bed")
_PATIENT = "SELECT own.id, ref FROM gnuhealth_patient own JOIN party_party p ON p.id = party"
_TEST = "SELECT id, name FROM gnuhealth_lab_test_type"
_DOSE_UNIT = "SELECT id, name FROM gnuhealth_dose_unit"

REFERENCES = {
    **dict.fromkeys(("patient", "patient_id"), _PATIENT),
    **dict.fromkeys(("healthprof", "health_professional", "doctor_id", "requestor", "done_by", "signed_by"), _STAFF),
    **dict.fromkeys(("attending_physician", "discharged_by", "primary_care_doctor"), _STAFF),
    **dict.fromkeys(("pathology", "indication", "admission_reason", "discharge_dx"), _DIAGNOSIS),
    **dict.fromkeys(("bed", "bed_from", "bed_to"), _BED),
    **dict.fromkeys(("test", "test_type"), _TEST),
    **dict.fromkeys(("unit", "dose_unit"), _DOSE_UNIT),
    "medicament": _PRODUCT.format("gnuhealth_medicament"),
    "route": "SELECT id, name FROM gnuhealth_drug_route",
    "form": "SELECT id, name FROM gnuhealth_drug_form",
    "common_dosage": "SELECT id, name FROM gnuhealth_medication_dosage",
    "speciality": "SELECT id, name FROM gnuhealth_specialty",
    "units": "SELECT id, name FROM gnuhealth_lab_test_units",
    "ward": "SELECT id, name FROM gnuhealth_hospital_ward",
}
"""For each column that refers to a named row, the query that gives the ids and the names."""

PARENTS = {
    "registration": "gnuhealth_inpatient_registration",
    "medication": "gnuhealth_inpatient_medication",
    "gnuhealth_lab_id": "gnuhealth_lab",
    "presc_order": "gnuhealth_prescription_order",
    "evaluation": "gnuhealth_patient_evaluation",
    "meal_order": "gnuhealth_inpatient_meal_order",
    "rounding": "gnuhealth_patient_rounding",
}
"""The columns through which a row belongs to the patient of another row. They hold its id."""
