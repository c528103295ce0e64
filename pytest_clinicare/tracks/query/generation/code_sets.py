"""Lists the ICD codes, drug names and itemids of the diagnoses, drugs, labs and vital signs that questions name.

Each concept has the narrowest code set that a careful reader would choose, and `borderline` codes that another reader
might add. A question is kept only if its answer is the same with and without the borderline codes.
"""

from __future__ import annotations

from typing import NamedTuple


class DiagnosisCodeSet(NamedTuple):
    """A diagnosis and its codes, as regular expressions for the start of an icd_code."""

    name: str
    icd9: str
    icd10: str
    borderline9: str = ""
    borderline10: str = ""


class DrugCodeSet(NamedTuple):
    """A drug or drug class, and regular expressions for its names.

    `members` matches whole words and lists the commonest drug first. `borderline` matches anywhere in a name.
    """

    name: str
    members: str
    borderline: str = ""

    @property
    def is_class(self) -> bool:
        return "|" in self.members


class MeasureCodeSet(NamedTuple):
    """A lab test or vital sign, with its itemids and the thresholds that questions use."""

    name: str
    unit: str | None
    decimals: int
    itemid: int
    low: tuple[float, ...]
    """The thresholds for questions about values below a limit. `high` has those for values above one."""
    high: tuple[float, ...]
    lookalikes: tuple[int, ...] = ()
    """The itemids of different measurements with a similar label."""
    borderline: tuple[int, ...] = ()


DIAGNOSES = {
    "heart_failure": DiagnosisCodeSet(
        "heart failure", "428", "I50", "39891|402.1|404.[13]", "I0981|I110|I13[02]|I9713"
    ),
    "hypertension": DiagnosisCodeSet("essential hypertension", "401", "I10"),
    "hyperlipidemia": DiagnosisCodeSet("hyperlipidemia", "272[24]", "E78[245]", "272[013]", "E78[013]"),
    "diabetes": DiagnosisCodeSet(
        "diabetes mellitus of any type", "250", "E1[01]", "249|3572|3620|36641|648[08]", "E0[89]|E13|O24"
    ),
    "atrial_fibrillation": DiagnosisCodeSet("atrial fibrillation (not flutter)", "42731", "I48[012]|I4891"),
    "coronary_disease": DiagnosisCodeSet("coronary atherosclerosis", "4140", "I251", "414[2-9]", "I25[5-9]"),
    "copd": DiagnosisCodeSet("COPD", "4912|496", "J44", "49[12]|4932", "J4[123]"),
    "asthma": DiagnosisCodeSet("asthma", "493[0189]", "J45", "4932"),
    "ckd": DiagnosisCodeSet(
        "chronic kidney disease (any stage, end-stage included)", "585", "N18", "40[34]|28521", "I1[23]|E..22|D631"
    ),
    "aki": DiagnosisCodeSet("acute kidney failure", "584", "N17", "6693", "N990|O904"),
    "hypothyroidism": DiagnosisCodeSet("hypothyroidism", "244[89]", "E03[89]", "24[34]", "E0[0-3]|E890"),
    "gerd": DiagnosisCodeSet("gastroesophageal reflux disease", "53081", "K219", "53011", "K21"),
    "gout": DiagnosisCodeSet("gout", "274[09]", "M10", "274", "M1A"),
    "osteoporosis": DiagnosisCodeSet("osteoporosis", "7330", "M81", "", "M80"),
    "osteoarthritis": DiagnosisCodeSet("osteoarthritis", "715", "M1[5-9]", "721", "M47"),
    "sleep_apnea": DiagnosisCodeSet("obstructive sleep apnea", "32723", "G4733", "32720|7805[137]", "G4730"),
    "obesity": DiagnosisCodeSet(
        "obesity of any degree", "2780[01]", "E66[0189]", "27803|V85[34]|6491", "E662|Z68[34]|O9921"
    ),
    "iron_deficiency": DiagnosisCodeSet("iron deficiency anemia", "280", "D50"),
    "migraine": DiagnosisCodeSet("migraine", "346", "G43"),
    "cirrhosis": DiagnosisCodeSet("cirrhosis of the liver", "571[25]", "K703|K746", "5716", "K717|K74[345]"),
    "pneumonia": DiagnosisCodeSet(
        "pneumonia",
        "48[1-6]",
        "J1[3-8]",
        "480|4870|488.1|507|516[38]|9973[12]|1363|0116|1124",
        "J09X1|J1[01]0|J12|J69|J8[24]|J851|J95851|J954|B59|B371|B250|A481",
    ),
    "sepsis": DiagnosisCodeSet(
        "sepsis or septicemia", "038", "A4[01]", "9959[12]|78552|99802|1125|0545", "R652|T81(12|44)|B377|A021|A327"
    ),
    "pancreatitis": DiagnosisCodeSet("acute pancreatitis", "5770", "K85"),
    "cellulitis": DiagnosisCodeSet(
        "cellulitis",
        "681[01]0|6819|682",
        "L030[13]|L03[138]1|L032[12]1|L0390",
        "681|5283|37601|47821|47871",
        "L03|K122|H0501|H601|N4822",
    ),
    "diverticulitis": DiagnosisCodeSet("diverticulitis", "562[01][13]", "K57[0248]|K57[1359][23]"),
    "syncope": DiagnosisCodeSet("syncope", "7802", "R55", "9921|33701", "T671|G9001"),
    "infarction": DiagnosisCodeSet("acute myocardial infarction", "410.[01]", "I21[0-49]", "410", "I2[12]"),
}

DRUGS = {
    "loop_diuretic": DrugCodeSet("a loop diuretic", "furosemide|torsemide|bumetanide", "ethacryn|lasix|bumex"),
    "beta_blocker": DrugCodeSet(
        "a beta blocker",
        "metoprolol|carvedilol|atenolol|labetalol|propranolol|nadolol|bisoprolol",
        r"\w+olol|sotalol|toprol|coreg|cosopt|combigan|bystolic",
    ),
    "statin": DrugCodeSet(
        "a statin",
        "atorvastatin|rosuvastatin|simvastatin|pravastatin|lovastatin",
        r"\w+vastatin|crestor|lipitor|livalo",
    ),
    "ace_inhibitor": DrugCodeSet("an ACE inhibitor", "lisinopril|captopril|enalapril|ramipril", r"\w+pril(at)?\b"),
    "arb": DrugCodeSet(
        "an angiotensin receptor blocker", "losartan|valsartan|irbesartan", r"\w+sartan|diovan|entresto"
    ),
    "calcium_blocker": DrugCodeSet(
        "a calcium channel blocker", "amlodipine|diltiazem|nifedipine|verapamil", r"\w+dipine|cardizem|norvasc"
    ),
    "ppi": DrugCodeSet(
        "a proton pump inhibitor",
        "omeprazole|pantoprazole|lansoprazole|esomeprazole",
        "rabeprazole|dexlansoprazole|nexium|prilosec|protonix|prevacid|dexilant|aciphex",
    ),
    "oral_anticoagulant": DrugCodeSet(
        "an oral anticoagulant", "warfarin|apixaban|rivaroxaban|dabigatran", "edoxaban|coumadin|eliquis|xarelto|pradaxa"
    ),
    "cephalosporin": DrugCodeSet(
        "a cephalosporin", "ceftriaxone|cefepime|cefazolin|ceftazidime|cephalexin|cefpodoxime", r"\bcef\w+"
    ),
    "fluoroquinolone": DrugCodeSet("a fluoroquinolone", "ciprofloxacin|levofloxacin", r"\w+floxacin|cipro|vigamox"),
    "opioid": DrugCodeSet(
        "an opioid",
        "oxycodone|hydromorphone|morphine|fentanyl|hydrocodone",
        r"methadone|meperidine|tramadol|codeine|buprenorphine|\bopium|tapentadol|oxymorphone|\w+fentanil|nalbuphine"
        "|dilaudid|oxycontin|percocet|vicodin|suboxone|butorphanol",
    ),
    "ssri": DrugCodeSet(
        "an SSRI", "sertraline|citalopram|escitalopram|fluoxetine|paroxetine", "fluvoxamine|zoloft|lexapro"
    ),
    "benzodiazepine": DrugCodeSet(
        "a benzodiazepine",
        "lorazepam|diazepam|midazolam|alprazolam|clonazepam",
        r"\w+azepam|triazolam|chlordiazepoxide|clobazam|clorazepate|ativan",
    ),
    "vancomycin": DrugCodeSet("vancomycin", "vancomycin"),
    "metronidazole": DrugCodeSet("metronidazole", "metronidazole", "flagyl"),
    "acetaminophen": DrugCodeSet("acetaminophen", "acetaminophen", "acetamin|apap|tylenol|percocet|vicodin|fioricet"),
    "aspirin": DrugCodeSet("aspirin", "aspirin", "aggrenox|excedrin"),
    "ondansetron": DrugCodeSet("ondansetron", "ondansetron", "zofran"),
    "levothyroxine": DrugCodeSet("levothyroxine", "levothyroxine", "synthroid|levoxyl"),
    "gabapentin": DrugCodeSet("gabapentin", "gabapentin", "neurontin"),
}

LABS = {
    "potassium": MeasureCodeSet("serum potassium", "mEq/L", 1, 50971, (3.5, 4), (4.5, 5), (50822, 51097), (52610,)),
    "sodium": MeasureCodeSet("serum sodium", "mEq/L", 0, 50983, (135, 138), (140, 145), (50824, 51100), (52623,)),
    "chloride": MeasureCodeSet("serum chloride", "mEq/L", 0, 50902, (98,), (105,), (50806, 51078), (52535,)),
    "bicarbonate": MeasureCodeSet("serum bicarbonate", "mEq/L", 0, 50882, (22,), (26,), (50803, 51076)),
    "creatinine": MeasureCodeSet("serum creatinine", "mg/dL", 1, 50912, (), (1, 1.2, 2), (51082, 52024), (52546,)),
    "bun": MeasureCodeSet("blood urea nitrogen", "mg/dL", 0, 51006, (), (20, 30), (51104,), (52647,)),
    "glucose": MeasureCodeSet("serum glucose", "mg/dL", 0, 50931, (90,), (110, 180), (50809, 51478), (52569,)),
    "calcium": MeasureCodeSet("total serum calcium", "mg/dL", 1, 50893, (8.5, 9), (), (50808,)),
    "magnesium": MeasureCodeSet("serum magnesium", "mg/dL", 1, 50960, (1.8,), (2.2,), (51088,)),
    "phosphate": MeasureCodeSet("serum phosphate", "mg/dL", 1, 50970, (3,), (4,), (51095,)),
    "wbc": MeasureCodeSet("white blood cell count", "K/uL", 1, 51301, (5,), (11, 15), (51516,), (51300, 51755, 51756)),
    "hemoglobin": MeasureCodeSet("hemoglobin", "g/dL", 1, 51222, (8, 10, 12), (), (50811, 50852), (51640,)),
    "hematocrit": MeasureCodeSet("hematocrit", "%", 1, 51221, (30, 36), (), (50810,), (51638, 51639, 52028)),
    "platelets": MeasureCodeSet("platelet count", "K/uL", 0, 51265, (150, 200), (300,), (), (51704, 53189)),
    "inr": MeasureCodeSet("INR", None, 1, 51237, (), (1.1, 1.5), (51274,), (51675,)),
    "alt": MeasureCodeSet("alanine aminotransferase", "IU/L", 0, 50861, (), (40,), (50878,), (53084,)),
    "bilirubin": MeasureCodeSet("total serum bilirubin", "mg/dL", 1, 50885, (), (1.2,), (50883, 50884), (53089,)),
    "albumin": MeasureCodeSet("serum albumin", "g/dL", 1, 50862, (3.5, 4), (), (51069,), (53085, 53138)),
    "lactate": MeasureCodeSet("blood lactate", "mmol/L", 1, 50813, (), (1.5, 2), (50954,), (52442, 53154)),
}

VITALS = {
    "heart_rate": MeasureCodeSet("heart rate", "bpm", 0, 220045, (60, 70), (90, 100, 110), (220046, 220047)),
    "sbp": MeasureCodeSet(
        "non-invasive systolic blood pressure", "mmHg", 0, 220179, (100, 120), (130, 140), (220050,), (224167, 227243)
    ),
    "dbp": MeasureCodeSet(
        "non-invasive diastolic blood pressure", "mmHg", 0, 220180, (60, 70), (80,), (220051,), (224643, 227242)
    ),
    "map": MeasureCodeSet("non-invasive mean blood pressure", "mmHg", 0, 220181, (65, 80), (95,), (220052,)),
    "respiratory_rate": MeasureCodeSet(
        "respiratory rate", "breaths/min", 0, 220210, (15,), (18, 22), (224688, 224689, 224690)
    ),
    "spo2": MeasureCodeSet("oxygen saturation by pulse oximetry", "%", 0, 220277, (92, 95, 97), (), (220227,)),
    "temperature": MeasureCodeSet(
        "temperature (Fahrenheit entries only)", "°F", 1, 223761, (98,), (99, 100.4), (223762,)
    ),
}
MEASURES = LABS | VITALS
