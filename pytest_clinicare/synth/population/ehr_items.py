"""Lists the laboratory and ICU items, with the ids and labels that MIMIC-IV gives them."""

from __future__ import annotations

_LAB_ITEMS = """\
50803|Calculated Bicarbonate, Whole Blood|Blood|Blood Gas
50805|Carboxyhemoglobin|Blood|Blood Gas
50811|Hemoglobin|Blood|Blood Gas
50813|Lactate|Blood|Blood Gas
50822|Potassium, Whole Blood|Blood|Blood Gas
50824|Sodium, Whole Blood|Blood|Blood Gas
50833|Potassium|Other Body Fluid|Blood Gas
50841|Creatinine, Ascites|Ascites|Chemistry
50843|Lactate Dehydrogenase, Ascites|Ascites|Chemistry
50847|Potassium, Ascites|Ascites|Chemistry
50852|% Hemoglobin A1c|Blood|Chemistry
50882|Bicarbonate|Blood|Chemistry
50910|Creatine Kinase (CK)|Blood|Chemistry
50911|Creatine Kinase, MB Isoenzyme|Blood|Chemistry
50912|Creatinine|Blood|Chemistry
50954|Lactate Dehydrogenase (LD)|Blood|Chemistry
50960|Magnesium|Blood|Chemistry
50963|NTproBNP|Blood|Chemistry
50971|Potassium|Blood|Chemistry
50983|Sodium|Blood|Chemistry
51002|Troponin I|Blood|Chemistry
51003|Troponin T|Blood|Chemistry
51006|Urea Nitrogen|Blood|Chemistry
51042|Sodium, Body Fluid|Other Body Fluid|Chemistry
51052|Creatinine, Pleural|Pleural|Chemistry
51054|Lactate Dehydrogenase, Pleural|Pleural|Chemistry
51057|Potassium, Pleural|Pleural|Chemistry
51076|Bicarbonate, Urine|Urine|Chemistry
51080|Creatinine Clearance|Urine|Chemistry
51082|Creatinine, Urine|Urine|Chemistry
51088|Magnesium, Urine|Urine|Chemistry
51097|Potassium, Urine|Urine|Chemistry
51100|Sodium, Urine|Urine|Chemistry
51104|Urea Nitrogen, Urine|Urine|Chemistry
51222|Hemoglobin|Blood|Hematology
51265|Platelet Count|Blood|Hematology
51266|Platelet Smear|Blood|Hematology
51300|WBC Count|Blood|Hematology
51301|White Blood Cells|Blood|Hematology
51516|WBC|Urine|Hematology
51640|Hemoglobin|Blood|Chemistry
51704|Platelet Count|Blood|Chemistry
51755|White Blood Cells|Blood|Chemistry
51756|White Blood Cells|Blood|Chemistry
52024|Creatinine, Whole Blood|Blood|Blood Gas
52442|Lactate|Blood|Blood Gas
52452|Potassium, Whole Blood|Blood|Blood Gas
52455|Sodium, Whole Blood|Blood|Blood Gas
52546|Creatinine|Blood|Chemistry
52610|Potassium|Blood|Chemistry
52623|Sodium|Blood|Chemistry
52647|Urea Nitrogen|Blood|Chemistry
53154|Lactate|Blood|Chemistry
"""
# The id, label, table, category, unit and type of each item.
_ICU_ITEMS = """\
220046|Heart rate Alarm - High|chartevents|Alarms|bpm|Numeric
220047|Heart Rate Alarm - Low|chartevents|Alarms|bpm|Numeric
220056|Arterial Blood Pressure Alarm - Low|chartevents|Alarms|mmHg|Numeric
220058|Arterial Blood Pressure Alarm - High|chartevents|Alarms|mmHg|Numeric
223751|Non-Invasive Blood Pressure Alarm - High|chartevents|Alarms|mmHg|Numeric
223752|Non-Invasive Blood Pressure Alarm - Low|chartevents|Alarms|mmHg|Numeric
223769|O2 Saturation Pulseoxymetry Alarm - High|chartevents|Alarms|%|Numeric
223770|O2 Saturation Pulseoxymetry Alarm - Low|chartevents|Alarms|%|Numeric
224161|Resp Alarm - High|chartevents|Alarms|insp/min|Numeric
224162|Resp Alarm - Low|chartevents|Alarms|insp/min|Numeric
224639|Daily Weight|chartevents|General|kg|Numeric
226512|Admission Weight (Kg)|chartevents|General|kg|Numeric
226531|Admission Weight (lbs.)|chartevents|General|None|Numeric
226707|Height|chartevents|General|Inch|Numeric
226730|Height (cm)|chartevents|General|cm|Numeric
226846|Feeding Weight|chartevents|General|kg|Numeric
220061|Pulmonary Artery Pressure mean|chartevents|Hemodynamics|mmHg|Numeric
220227|Arterial O2 Saturation|chartevents|Labs|%|Numeric
220228|Hemoglobin|chartevents|Labs|g/dl|Numeric
220615|Creatinine (serum)|chartevents|Labs|None|Numeric
225668|Lactic Acid|chartevents|Labs|None|Numeric
227442|Potassium (serum)|chartevents|Labs|None|Numeric with tag
227464|Potassium (whole blood)|chartevents|Labs|None|Numeric with tag
220210|Respiratory Rate|chartevents|Respiratory|insp/min|Numeric
220277|O2 saturation pulseoxymetry|chartevents|Respiratory|%|Numeric
223835|Inspired O2 Fraction|chartevents|Respiratory|None|Numeric
224688|Respiratory Rate (Set)|chartevents|Respiratory|insp/min|Numeric
224689|Respiratory Rate (spontaneous)|chartevents|Respiratory|insp/min|Numeric
224690|Respiratory Rate (Total)|chartevents|Respiratory|insp/min|Numeric
220045|Heart Rate|chartevents|Routine Vital Signs|bpm|Numeric
220050|Arterial Blood Pressure systolic|chartevents|Routine Vital Signs|mmHg|Numeric
220051|Arterial Blood Pressure diastolic|chartevents|Routine Vital Signs|mmHg|Numeric
220052|Arterial Blood Pressure mean|chartevents|Routine Vital Signs|mmHg|Numeric
220179|Non Invasive Blood Pressure systolic|chartevents|Routine Vital Signs|mmHg|Numeric
220180|Non Invasive Blood Pressure diastolic|chartevents|Routine Vital Signs|mmHg|Numeric
220181|Non Invasive Blood Pressure mean|chartevents|Routine Vital Signs|mmHg|Numeric
223761|Temperature Fahrenheit|chartevents|Routine Vital Signs|°F|Numeric
223762|Temperature Celsius|chartevents|Routine Vital Signs|°C|Numeric
224642|Temperature Site|chartevents|Routine Vital Signs||Text
225309|ART BP Systolic|chartevents|Routine Vital Signs|mmHg|Numeric
225310|ART BP Diastolic|chartevents|Routine Vital Signs|mmHg|Numeric
225312|ART BP Mean|chartevents|Routine Vital Signs|mmHg|Numeric
226329|Blood Temperature CCO (C)|chartevents|Routine Vital Signs|°C|Numeric
224027|Skin Temperature|chartevents|Skin - Assessment||Text
220949|Dextrose 5%|inputevents|Fluids/Intake|mL|Solution
225158|NaCl 0.9%|inputevents|Fluids/Intake|mL|Solution
221289|Epinephrine|inputevents|Medications|mg|Solution
221653|Dobutamine|inputevents|Medications|mg|Solution
221662|Dopamine|inputevents|Medications|mg|Solution
221749|Phenylephrine|inputevents|Medications|mg|Solution
221906|Norepinephrine|inputevents|Medications|mg|Solution
221986|Milrinone|inputevents|Medications|mg|Solution
222168|Propofol|inputevents|Medications|mg|Solution
222315|Vasopressin|inputevents|Medications|units|Solution
229617|Epinephrine.|inputevents|Medications|mg|Solution
229630|Phenylephrine (50/250)|inputevents|Medications|mg|Solution
229631|Phenylephrine (200/250)_OLD_1|inputevents|Medications|mg|Solution
229632|Phenylephrine (200/250)|inputevents|Medications|mg|Solution
226557|R Ureteral Stent|outputevents|Output|mL|Numeric
226558|L Ureteral Stent|outputevents|Output|mL|Numeric
226559|Foley|outputevents|Output|mL|Numeric
226560|Void|outputevents|Output|mL|Numeric
226561|Condom Cath|outputevents|Output|mL|Numeric
226563|Suprapubic|outputevents|Output|mL|Numeric
226564|R Nephrostomy|outputevents|Output|mL|Numeric
226565|L Nephrostomy|outputevents|Output|mL|Numeric
226566|Urine and GU Irrigant Out|outputevents|Output|mL|Numeric
226567|Straight Cath|outputevents|Output|mL|Numeric
226575|Nasogastric|outputevents|Output|mL|Numeric
226579|Stool|outputevents|Output|mL|Numeric
226584|Ileoconduit|outputevents|Output|mL|Numeric
226588|Chest Tube #1|outputevents|Output|mL|Numeric
226627|OR Urine|outputevents|Output|mL|Numeric
226631|PACU Urine|outputevents|Output|mL|Numeric
227488|GU Irrigant Volume In|outputevents|Output|mL|Numeric
227489|GU Irrigant/Urine Volume Out|outputevents|Output|mL|Numeric
224385|Intubation|procedureevents|1-Intubation/Extubation|None|Processes
227194|Extubation|procedureevents|1-Intubation/Extubation|None|Processes
225792|Invasive Ventilation|procedureevents|2-Ventilation|None|Processes
225794|Non-invasive Ventilation|procedureevents|2-Ventilation|None|Processes
225441|Hemodialysis|procedureevents|4-Procedures|None|Processes
225752|Arterial Line|procedureevents|Access Lines - Invasive|None|Processes
224275|20 Gauge|procedureevents|Access Lines - Peripheral|None|Processes
225802|Dialysis - CRRT|procedureevents|Dialysis|None|Processes
225803|Dialysis - CVVHD|procedureevents|Dialysis|None|Processes
225805|Peritoneal Dialysis|procedureevents|Dialysis|None|Processes
225809|Dialysis - CVVHDF|procedureevents|Dialysis|None|Processes
225955|Dialysis - SCUF|procedureevents|Dialysis|None|Processes
"""
_ICU_ROWS = [line.split("|") for line in _ICU_ITEMS.splitlines()]
ICU_UNITS = {int(row[0]): "" if row[4] == "None" else row[4] for row in _ICU_ROWS}


def lab_dictionary() -> list[list[object]]:
    """Return the rows of d_labitems."""
    return [[*line.split("|")] for line in _LAB_ITEMS.splitlines()]


def icu_dictionary() -> list[list[object]]:
    """Return the rows of d_items."""
    return [[itemid, label, label, *rest, None, None] for itemid, label, *rest in _ICU_ROWS]
