"""A sandbox whose chart tools are all written as `run_sql` queries, so that any rule can be run through SQL alone."""

from pytest_clinicare.ehr import concepts

LAB = "labevents t LEFT JOIN d_labitems d USING (itemid)"
DOSE = """emar t LEFT JOIN emar_detail d ON d.emar_id = t.emar_id AND d.parent_field_ordinal IS NOT NULL
          LEFT JOIN pharmacy p ON p.pharmacy_id = t.pharmacy_id"""
NOTES = "(SELECT *, 'discharge' AS kind FROM discharge_notes UNION ALL SELECT *, 'radiology' FROM radiology_notes) t"


def quoted(text):
    return "'" + str(text).replace("'", "''") + "'"


def listed(value):
    return value if isinstance(value, list) else [value]


def like(words, *columns):
    tests = [f"contains(lower({column}), {quoted(word.lower())})" for word in listed(words or []) for column in columns]
    return f"({' OR '.join(tests) or 'true'})"


def among(itemids):
    return f"t.itemid IN ({', '.join(map(str, listed(itemids)))})" if itemids else "true"


class SqlOnly:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.tools = sandbox.tools

    def call(self, name, **args):
        if name in ("read_policy", "describe_tables", "run_sql"):
            return self.sandbox.call(name, **args)
        args.pop("limit", None)
        return {"rows": getattr(self, name)(**args), "truncated": False}

    def sql(self, query):
        return self.sandbox.call("run_sql", query=query, max_rows=5000)["rows"]

    def select(self, columns, source, time, test="true", *, hadm_id=None, start_time=None, end_time=None):
        tests = [test]
        if hadm_id:
            span = "(SELECT {} FROM admissions WHERE hadm_id = " + f"{hadm_id})"
            during = f"t.{time} BETWEEN {span.format('least(edregtime, admittime)')} AND {span.format('dischtime')}"
            tests.append(f"(t.hadm_id = {hadm_id} OR (t.hadm_id IS NULL AND {during}))")
        tests += [f"t.{time} {sign} '{edge}'" for sign, edge in ((">=", start_time), ("<=", end_time)) if edge]
        return self.sql(f"SELECT {columns} FROM {source} WHERE {' AND '.join(tests)} ORDER BY t.{time}, t.ref")

    def get_patient_demographics(self):
        return self.sql("SELECT * FROM patients")

    def list_admissions(self):
        return self.sql(
            """SELECT a.*, long_title AS primary_diagnosis FROM admissions a
               LEFT JOIN diagnoses_icd d ON d.hadm_id = a.hadm_id AND seq_num = 1
               LEFT JOIN d_icd_diagnoses USING (icd_code, icd_version) ORDER BY admittime"""
        )

    def get_admission_details(self, hadm_id):
        parts = {"ed_visits": "edstays", "transfers": "transfers", "icu_stays": "icustays"}
        rows = {key: self.select("t.*", f"{table} t", "intime", f"hadm_id = {hadm_id}") for key, table in parts.items()}
        rows["services"] = self.select("t.*", "services t", "transfertime", hadm_id=hadm_id)
        rows["drg"] = self.sql(f"SELECT * FROM drgcodes WHERE hadm_id = {hadm_id}")
        return [row | rows for row in self.sql(f"SELECT * FROM admissions WHERE hadm_id = {hadm_id}")]

    def list_icu_stays(self, **scope):
        return self.select("t.*, los AS los_days", "icustays t", "intime", **scope)

    def list_ed_visits(self):
        return self.select("t.*", "edstays t", "intime")

    def get_ed_visit_details(self, stay_id):
        def part(table, order="charttime, ref"):
            return self.sql(f"SELECT * FROM {table} WHERE stay_id = {stay_id} ORDER BY {order}")

        parts = {
            "triage": next(iter(part("ed_triage", "ref")), None),
            "vital_trend": part("ed_vitalsign"),
            "ed_diagnoses": part("ed_diagnosis", "seq_num"),
            "medications_dispensed": part("ed_pyxis"),
        }
        return [visit | parts for visit in part("edstays", "ref")]

    def get_medication_reconciliation(self, stay_id):
        return self.select("t.*", "medrecon t", "charttime", f"stay_id = {stay_id}")

    def get_lab_timeline(self, lab_name, **scope):
        known = concepts.analyte(lab_name)
        test = among(list(known.itemids)) if known else like(lab_name, "label")
        return self.select("t.*, label AS lab_name, fluid", LAB, "charttime", test, **scope)

    def get_chart_timeline(self, itemid, **scope):
        source = "chartevents t LEFT JOIN d_items USING (itemid)"
        return self.select("t.*, label, category", source, "charttime", among(itemid), **scope)

    def get_icu_administrations(self, itemid=None, **scope):
        source = "inputevents t LEFT JOIN d_items USING (itemid)"
        return self.select("t.*, label, category", source, "starttime", among(itemid), **scope)

    def get_medication_administered(self, drug_name=None, **scope):
        columns = "t.*, dose_given, dose_given_unit AS dose_unit, coalesce(d.route, p.route) AS route"
        return self.select(columns, DOSE, "charttime", like(drug_name, "t.medication"), **scope)

    def get_medication_prescribed(self, drug_name=None, **scope):
        return self.select("t.*", "prescriptions t", "starttime", like(drug_name, "drug"), **scope)

    def list_orders(self, order_type=None, **scope):
        details = "(SELECT map(list(field_name), list(field_value)) FROM poe_detail d WHERE d.poe_id = t.poe_id)"
        test = like(order_type, "order_type", "order_subtype")
        rows = self.select(f"t.*, {details} AS details", "poe t", "ordertime", test, **scope)
        return [row | {"details": row["details"] or {}} for row in rows]

    def get_microbiology_results(self, specimen_type=None, **scope):
        return self.select("t.*", "microbiologyevents t", "charttime", like(specimen_type, "spec_type_desc"), **scope)

    def get_imaging_studies(self, modality=None, **scope):
        columns = "t.ref, charttime AS starttime, hadm_id, note_id AS linked_note_id, field_value AS label"
        source = "radiology_notes t JOIN radiology_detail USING (note_id)"
        rows = self.select(columns, source, "charttime", "field_name = 'exam_name'", **scope)
        rows = [row | {"modality": concepts.modality(row["label"])} for row in rows]
        return [row for row in rows if modality in (None, row["modality"])]

    def get_procedures(self, keyword=None, **scope):
        if keyword:
            columns = (
                "t.ref, 'icu' AS source, starttime AS chartdate, endtime, itemid::TEXT AS code, label, hadm_id, stay_id"
            )
            source = "procedureevents t LEFT JOIN d_items USING (itemid)"
            return self.select(columns, source, "starttime", among(keyword), **scope)
        columns = "t.ref, 'icd' AS source, chartdate, icd_code AS code, long_title AS label, hadm_id"
        source = "procedures_icd t LEFT JOIN d_icd_procedures USING (icd_code, icd_version)"
        return self.select(columns, source, "chartdate", **scope)

    def get_diagnosis_history(self):
        return self.sql(
            """SELECT d.*, 'inpatient' AS source, hadm_id AS encounter_id, admittime, long_title
               FROM diagnoses_icd d JOIN admissions USING (hadm_id)
               LEFT JOIN d_icd_diagnoses USING (icd_code, icd_version) ORDER BY admittime, seq_num"""
        )

    def list_notes(self, note_type, **scope):
        columns = "ref, note_id, charttime, hadm_id, note_type AS raw_note_type, length(text) AS text_chars"
        return self.select(columns, f"{note_type}_notes t", "charttime", **scope)

    def get_note(self, note_id):
        return self.sql(f"SELECT ref, note_id, hadm_id, text FROM {NOTES} WHERE note_id = {quoted(note_id)}")
