"""Lists the code, revision and official title of each ICD-9-CM and ICD-10-CM diagnosis that is used."""

CODE_TITLES = """\
00845 9 Intestinal infection due to Clostridium difficile
03842 9 Septicemia due to escherichia coli [E. coli]
0389 9 Unspecified septicemia
1539 9 Malignant neoplasm of colon, unspecified site
1629 9 Malignant neoplasm of bronchus and lung, unspecified
17331 9 Basal cell carcinoma of skin of other and unspecified parts of face
1749 9 Malignant neoplasm of breast (female), unspecified
185 9 Malignant neoplasm of prostate
20280 9 Other malignant lymphomas, unspecified site, extranodal and solid organ sites
2449 9 Unspecified acquired hypothyroidism
25000 9 Diabetes mellitus without mention of complication, type II or unspecified type, not stated as uncontrolled
25060 9 Diabetes with neurological manifestations, type II or unspecified type, not stated as uncontrolled
2724 9 Other and unspecified hyperlipidemia
2753 9 Disorders of phosphorus metabolism
2761 9 Hyposmolality and/or hyponatremia
2762 9 Acidosis
27651 9 Dehydration
2767 9 Hyperpotassemia
2859 9 Anemia, unspecified
311 9 Depressive disorder, not elsewhere classified
4019 9 Unspecified essential hypertension
40290 9 Unspecified hypertensive heart disease without heart failure
40291 9 Unspecified hypertensive heart disease with heart failure
40390 9 Hypertensive chronic kidney disease, unspecified, with chronic kidney disease stage I through stage IV, or \
unspecified
40391 9 Hypertensive chronic kidney disease, unspecified, with chronic kidney disease stage V or end stage renal \
disease
40491 9 Hypertensive heart and chronic kidney disease, unspecified, with heart failure and with chronic kidney \
disease stage I through stage IV, or unspecified
41041 9 Acute myocardial infarction of other inferior wall, initial episode of care
41071 9 Subendocardial infarction, initial episode of care
412 9 Old myocardial infarction
41401 9 Coronary atherosclerosis of native coronary artery
4168 9 Other chronic pulmonary heart diseases
4241 9 Aortic valve disorders
42731 9 Atrial fibrillation
42732 9 Atrial flutter
42789 9 Other specified cardiac dysrhythmias
4280 9 Congestive heart failure, unspecified
42822 9 Chronic systolic heart failure
42823 9 Acute on chronic systolic heart failure
42832 9 Chronic diastolic heart failure
42833 9 Acute on chronic diastolic heart failure
431 9 Intracerebral hemorrhage
43411 9 Cerebral embolism with cerebral infarction
43491 9 Cerebral artery occlusion, unspecified with cerebral infarction
4829 9 Bacterial pneumonia, unspecified
486 9 Pneumonia, organism unspecified
49121 9 Obstructive chronic bronchitis with (acute) exacerbation
4928 9 Other emphysema
496 9 Chronic airway obstruction, not elsewhere classified
5070 9 Pneumonitis due to inhalation of food or vomitus
51881 9 Acute respiratory failure
53081 9 Esophageal reflux
53140 9 Chronic or unspecified gastric ulcer with hemorrhage, without mention of obstruction
56211 9 Diverticulitis of colon (without mention of hemorrhage)
57400 9 Calculus of gallbladder with acute cholecystitis, without mention of obstruction
5789 9 Hemorrhage of gastrointestinal tract, unspecified
5845 9 Acute kidney failure with lesion of tubular necrosis
5849 9 Acute kidney failure, unspecified
5853 9 Chronic kidney disease, Stage III (moderate)
5856 9 End stage renal disease
5859 9 Chronic kidney disease, unspecified
71536 9 Osteoarthrosis, localized, not specified whether primary or secondary, lower leg
78552 9 Septic shock
78650 9 Chest pain, unspecified
79029 9 Other abnormal glucose
99592 9 Severe sepsis
E8339 9 Fall on stairs or ladders in water transport injuring unspecified person
E8788 9 Other specified surgical operations and procedures causing abnormal patient reaction, or later \
complication, without mention of misadventure at time of operation
E8790 9 Cardiac catheterization as the cause of abnormal reaction of patient, or of later complication, without \
mention of misadventure at time of procedure
E8889 9 Unspecified fall
V1005 9 Personal history of malignant neoplasm of large intestine
V1254 9 Personal history of transient ischemic attack (TIA), and cerebral infarction without residual deficits
V1582 9 Personal history of tobacco use
V173 9 Family history of ischemic heart disease
V4501 9 Cardiac pacemaker in situ
V4511 9 Renal dialysis status
V4986 9 Do not resuscitate status
V5861 9 Long-term (current) use of anticoagulants
A0472 10 Enterocolitis due to Clostridium difficile, not specified as recurrent
A4151 10 Sepsis due to Escherichia coli [E. coli]
A419 10 Sepsis, unspecified organism
C189 10 Malignant neoplasm of colon, unspecified
C3490 10 Malignant neoplasm of unspecified part of unspecified bronchus or lung
C44319 10 Basal cell carcinoma of skin of other parts of face
C50919 10 Malignant neoplasm of unspecified site of unspecified female breast
C61 10 Malignant neoplasm of prostate
C8590 10 Non-Hodgkin lymphoma, unspecified, unspecified site
D649 10 Anemia, unspecified
E039 10 Hypothyroidism, unspecified
E1140 10 Type 2 diabetes mellitus with diabetic neuropathy, unspecified
E119 10 Type 2 diabetes mellitus without complications
E785 10 Hyperlipidemia, unspecified
E8339 10 Other disorders of phosphorus metabolism
E860 10 Dehydration
E871 10 Hypo-osmolality and hyponatremia
E872 10 Acidosis
E875 10 Hyperkalemia
E8889 10 Other specified metabolic disorders
F329 10 Major depressive disorder, single episode, unspecified
I10 10 Essential (primary) hypertension
I110 10 Hypertensive heart disease with heart failure
I119 10 Hypertensive heart disease without heart failure
I120 10 Hypertensive chronic kidney disease with stage 5 chronic kidney disease or end stage renal disease
I129 10 Hypertensive chronic kidney disease with stage 1 through stage 4 chronic kidney disease, or unspecified \
chronic kidney disease
I130 10 Hypertensive heart and chronic kidney disease with heart failure and stage 1 through stage 4 chronic kidney \
disease, or unspecified chronic kidney disease
I2119 10 ST elevation (STEMI) myocardial infarction involving other coronary artery of inferior wall
I214 10 Non-ST elevation (NSTEMI) myocardial infarction
I2510 10 Atherosclerotic heart disease of native coronary artery without angina pectoris
I252 10 Old myocardial infarction
I272 10 Other secondary pulmonary hypertension
I350 10 Nonrheumatic aortic (valve) stenosis
I480 10 Paroxysmal atrial fibrillation
I482 10 Chronic atrial fibrillation
I4891 10 Unspecified atrial fibrillation
I4892 10 Unspecified atrial flutter
I498 10 Other specified cardiac arrhythmias
I5022 10 Chronic systolic (congestive) heart failure
I5023 10 Acute on chronic systolic (congestive) heart failure
I5032 10 Chronic diastolic (congestive) heart failure
I5033 10 Acute on chronic diastolic (congestive) heart failure
I509 10 Heart failure, unspecified
I619 10 Nontraumatic intracerebral hemorrhage, unspecified
I6340 10 Cerebral infarction due to embolism of unspecified cerebral artery
I639 10 Cerebral infarction, unspecified
J159 10 Unspecified bacterial pneumonia
J189 10 Pneumonia, unspecified organism
J439 10 Emphysema, unspecified
J441 10 Chronic obstructive pulmonary disease with (acute) exacerbation
J449 10 Chronic obstructive pulmonary disease, unspecified
J690 10 Pneumonitis due to inhalation of food and vomit
J9601 10 Acute respiratory failure with hypoxia
K219 10 Gastro-esophageal reflux disease without esophagitis
K254 10 Chronic or unspecified gastric ulcer with hemorrhage
K5732 10 Diverticulitis of large intestine without perforation or abscess without bleeding
K8000 10 Calculus of gallbladder with acute cholecystitis without obstruction
K922 10 Gastrointestinal hemorrhage, unspecified
M1711 10 Unilateral primary osteoarthritis, right knee
N170 10 Acute kidney failure with tubular necrosis
N179 10 Acute kidney failure, unspecified
N183 10 Chronic kidney disease, stage 3 (moderate)
N186 10 End stage renal disease
N189 10 Chronic kidney disease, unspecified
R079 10 Chest pain, unspecified
R6520 10 Severe sepsis without septic shock
R6521 10 Severe sepsis with septic shock
R7303 10 Prediabetes
V173 10 Person boarding or alighting a pedal cycle injured in collision with fixed or stationary object
W19XXXA 10 Unspecified fall, initial encounter
Y838 10 Other surgical procedures as the cause of abnormal reaction of the patient, or of later complication, \
without mention of misadventure at the time of the procedure
Y840 10 Cardiac catheterization as the cause of abnormal reaction of the patient, or of later complication, without \
mention of misadventure at the time of the procedure
Z66 10 Do not resuscitate
Z7901 10 Long term (current) use of anticoagulants
Z8249 10 Family history of ischemic heart disease and other diseases of the circulatory system
Z85038 10 Personal history of other malignant neoplasm of large intestine
Z8673 10 Personal history of transient ischemic attack (TIA), and cerebral infarction without residual deficits
Z87891 10 Personal history of nicotine dependence
Z950 10 Presence of cardiac pacemaker
Z992 10 Dependence on renal dialysis
"""
