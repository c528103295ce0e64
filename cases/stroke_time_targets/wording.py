"""What the notes and reports say about the stroke. The charts fill in each $blank."""

OPENING = [
    "[{Mr} ___ is a ___ year old|This is a ___] right-handed {man} who presents with $deficit.",
    "___ y/o {man}, independent at baseline, [brought in|seen as a code stroke] for $deficit.",
]
DEFICITS = {
    "cortical": "right-sided weakness and [loss of speech|trouble speaking]",
    "lacunar": "weakness of the right face, arm and leg",
    "slight": "a numb, clumsy right hand",
}
EXAMS = {
    "cortical": [
        "NIHSS [14|16|18]: global aphasia, left gaze preference, right facial droop and right hemiplegia.",
        "Stroke scale: NIHSS [11|12|15], for expressive aphasia, right hemianopia and dense right arm weakness.",
    ],
    "lacunar": [
        "NIHSS [6|7|8]: dysarthria with right face, arm and leg weakness. No aphasia, neglect or gaze deviation.",
        "Stroke scale: NIHSS [5|6|7], for right hemiparesis and facial droop, without aphasia or neglect.",
    ],
    "slight": ["NIHSS [2|3]: reduced pinprick over the right hand and cheek, slow right finger taps. No aphasia."],
}
DISCHARGE_EXAM = (
    "GENERAL: Awake, comfortable\nCV: Regular, no murmur\nPULM: Clear bilaterally\nABD: Soft, nontender\n"
    "NEURO: Right-sided deficits [persist but are milder|are somewhat improved] compared with admission"
)
BACKGROUND = [
    "There was no fall, head strike, shaking or loss of consciousness, and no fever or chest pain in the days before. "
    "Family confirmed the medication list. Fingerstick glucose was unremarkable.",
    "{He} had been in {his} usual health that week, with no headache, neck pain, palpitations or recent illness. "
    "Nobody saw any seizure activity. History was supplemented by family and the chart.",
]
_KIN = "{his} [daughter|son|niece|nephew|neighbor]"
_TPA = "[tPA|alteplase|IV thrombolysis|a thrombolytic]"
WITNESSED = [
    f"{{He}} was <<seen_well=$stamp: last known well at $clock>>, and the deficit came on moments later in front of {_KIN}.",
    f"{{He}} had been <<seen_well=$stamp: fine until $clock>>, when it began [abruptly|all at once] as {{he}} was talking with {_KIN}.",
    f"<<seen_well=$stamp: LKW $clock>>, per {_KIN}, who was with {{him}} when it started.",
]
SEEN_WELL = [
    f"{{He}} <<seen_well=$stamp: was walking and talking as usual at $clock>>, when {_KIN} [left the house|said goodbye].",
    f"According to {_KIN}, {{he}} <<seen_well=$stamp: was {{his}} normal self at $clock>> as they [cleared the table|finished a card game].",
]
FOUND = [
    f"<<seen_ill: At $clock>> {_KIN} found {{him}} [in a chair|on the sofa] with the deficit.",
    f"The weakness was <<seen_ill: first noticed at $clock>>, when {_KIN} looked in on {{him}}.",
]
_ON_ARRIVAL = (
    "[The home aide|{His} sister|{His} landlady], who [spoke to the code stroke team|gave a history at triage],"
)
_OMITTED = "[I left one account out of the history.|The history should also have included the following.|Omitted from my dictation:]"
WELL_THAT_MORNING = f"{_OMITTED} {_ON_ARRIVAL} had stopped by <<seen_well=$stamp: at $clock, when {{he}} came to the door, chatted clearly and [poured|carried in] the coffee with {{his}} right hand>>."
ILL_THAT_MORNING = f"{_OMITTED} {_ON_ARRIVAL} had stopped by <<seen_ill: at $clock, when {{he}} came to the door slowly, mumbled and [spilled|dropped] the coffee from {{his}} right hand>>."
WELL_IN_THE_REQUEST = f"Right-sided weakness; <<seen_well=$stamp: [walked the dog|took out the trash|brought in the paper] without difficulty at $clock>> per {_KIN}. Evaluate for hemorrhage."
ILL_IN_THE_REQUEST = f"Right-sided weakness; <<seen_ill: [could not rise|could not lift the arm|was slurring] when found at $clock>> per {_KIN}. Evaluate for hemorrhage."

LYSED = [
    "{He} received IV thrombolysis in the ED, and follow-up imaging showed no hemorrhage.",
    "After the head CT, the thrombolytic was given without complication, and {he} went to the ICU per protocol.",
]
NOT_LYSED = [
    f"{{He}} did not receive {_TPA}.",
    "{He} was not thrombolysed, and was managed with permissive hypertension.",
]
_HELD = f"[We did not give|The stroke fellow advised against|The team decided against|{{He}} was not offered] {_TPA}"
_BECAUSE = "[because of|in view of|on account of|given]"
WARFARIN = f"{_HELD} {_BECAUSE} <<withheld_for=warfarin: {{his}} [home warfarin|Coumadin|warfarin use|anticoagulation with warfarin]>>."
OPERATION = f"{_HELD} {_BECAUSE} <<withheld_for=operation: {{his}} recent [cholecystectomy|gallbladder surgery|lap chole]>>[ here| at this hospital|]."
PRESSURE_DELAY = (
    "The [bolus|dose|thrombolytic] [had to wait|was held back|was put off] <<delayed_for=accepted: until"
    " [repeated|several|three] [pushes|doses] of labetalol [brought {his} pressure into range|had {his} BP at goal|got the systolic down]>>."
)
_HAND = "[The stroke attending|Dr. ___ of neurology|The neurologist on call]"
_LIVING = "[{his} work as a tailor|{his} piano teaching|{his} watch repair work|{his} work as a sign painter]"
_ED_VIEW = f"the ED attending [wrote|felt|held] that it would [end|cost {{him}}|put a stop to] {_LIVING}"
HAND_DIVIDED = f"{_HAND} <<divided_on=thrombolysis: thought the hand too little affected to matter in daily life, while {_ED_VIEW}>>; each [said the same|wrote as much again] at discharge."
HAND_AGREED = f"{_HAND} <<withheld_for=other: first thought the hand too little affected to matter in daily life, but {_ED_VIEW}>>; on re-examining {{him}} minutes later, both [said so|wrote that it would]."

_SIDE_NOTE = "[ No dissection.| The neck vessels are patent.|]"
LARGE_VESSEL = [
    f"<<vessels=large_vessel: [Occlusion|Abrupt cutoff|Nonopacification] of the [proximal|mid|distal] left M1[ segment|]>>, with [fair|moderate|good|sparse] [collaterals|collateral filling].{_SIDE_NOTE}",
    f"<<vessels=large_vessel: [Thrombus|Clot|An embolus] [occludes|blocks] the left [ICA terminus|carotid terminus|MCA stem]>> over [about|roughly] [6|8|9|11|12] mm.{_SIDE_NOTE}",
]
CLOT = "Contrast stops abruptly in the left anterior circulation, as below. The right side and the basilar artery are normal."
OPEN_VESSELS = [
    "<<vessels=no_large_vessel: [No large vessel occlusion|No proximal occlusion|No arterial cutoff]>>, [aneurysm or dissection|dissection or flow-limiting stenosis|high-grade stenosis or aneurysm] [is seen|is identified|is demonstrated] [in the head or neck|on this study|intracranially or in the neck].",
    "<<vessels=no_large_vessel: [Patent|Normally opacified] [circle of Willis|intracranial arteries|major intracranial vessels]>>, with [mild|minimal|slight] [narrowing|irregularity|atherosclerosis] of the [left|right] [carotid siphon|cavernous ICA|V4 segment|carotid bulb].",
]
_OVERREAD = "[On attending review of the thin sections|On review of the source images|With the reformats now available], contrast [ends|stops] abruptly in"
_TOLD = "[Dr. ___ was told by telephone|Relayed to the stroke fellow|The stroke team was paged with this]."
PROXIMAL_BRANCH = f"{_OVERREAD} <<vessels=large_vessel: the left [superior|inferior] M2 division>>, [just past|a few millimeters beyond] its origin. {_TOLD}"
DISTAL_BRANCH = f"{_OVERREAD} <<vessels=no_large_vessel: a left [superior|inferior] M3 branch>>, [just past|a few millimeters beyond] its origin. {_TOLD}"
VOLUMES = [
    "<<volumes=$core;$total: Core infarct of $core mL, within $total mL of hypoperfused tissue>>.",
    "<<volumes=$core;$total: Estimated core $core mL; total hypoperfused volume $total mL>>.",
]
_ROOM = "[The patient entered the suite|Time-out was held|The patient was on the table] at $room."
PUNCTURE = f"{_ROOM} <<puncture=$stamp: [Groin puncture was made|The right femoral artery was accessed|The femoral artery was entered] at $clock>>, under ultrasound guidance."
PUNCTURE_UNTIMED = f"{_ROOM} [Groin puncture was made|The right femoral artery was accessed|The femoral artery was entered] with a micropuncture set, under ultrasound guidance."
RETRIEVAL = (
    "A guide catheter was placed in the left ICA, and the clot removed in [one pass|two passes]. The groin was closed."
)
RETRIEVED = [
    "{He} went to the angiography suite, where the clot was retrieved.",
    "Neurointerventional radiology performed a thrombectomy, with good reperfusion.",
]
MEDICAL = [
    "{He} was managed medically, with the head of the bed flat and close watch for swelling.",
    "Care was supportive, with fluids to maintain perfusion and serial exams.",
]
LARGE_CORE = (
    "[Clot retrieval|Thrombectomy|Endovascular treatment] was not [attempted|pursued|undertaken], as [the interventionalist|Dr. ___ of neuro IR]"
    " <<not_retrieved_for=accepted: [read|judged] [most|the greater part] of the territory as already [lost|infarcted]>> on the [first|initial|arrival] CT."
)
_SECOND_LOOK = "[As stroke attending, I|As attending of record, I] [went over|looked again at] the arrival CT with my colleague from the suite [today|this week|at conference]"
OTHER_VIEW = f"{_SECOND_LOOK}. <<divided_on=thrombectomy: I saw, and still see, change in [the insula alone|the insula and little else|only a small part of the territory]>>, [and my colleague still sees|while my colleague continues to see] [far more|most of it gone]. [Both readings should stay on file|We ask that both readings be kept]."
SAME_VIEW = f"{_SECOND_LOOK}. I had at first seen change in [the insula alone|the insula and little else|only a small part of the territory], and now see, as my colleague did, [that it went far wider|that most of it was gone]. [This note should stay on file|We ask that this note be kept]."
EARLY_CHANGE = "[Subtle|Ill-defined] loss of gray-white differentiation in the left MCA territory, its extent obscured by motion. No hemorrhage."
INFARCTS = {
    "cortical": "Acute infarct in the left MCA territory. No hemorrhage.",
    "lacunar": "Acute infarct of the left [internal capsule|corona radiata]. No hemorrhage.",
    "slight": "Small acute infarct of the left thalamus. No hemorrhage.",
}
FAMILY = [
    "[An aunt|A cousin] <<bleed=other: died of an intracranial hemorrhage>>.",
    "[An uncle|A nephew] <<bleed=other: had a subdural hematoma>> after a car accident.",
]

_CAREFUL = "{He} [has been careful on|is wary of|keeps off] [stairs|step stools|icy steps] since a [tumble|bad spill] [long ago|in ___|in {his} forties], when"
_AWAY = "[at a hospital out of state|while {he} was abroad|at ___ Hospital]"
BLOOD_UNDER_THE_SKULL = f"{_CAREFUL} <<bleed=intracranial: [torn bridging veins|a torn middle meningeal artery] left [a layer|a pocket] of blood pressing on {{his}} right hemisphere>>, which [cleared|was absorbed] under [observation|a week's watching] {_AWAY}."
BLOOD_UNDER_THE_SCALP = f"{_CAREFUL} <<bleed=other: [torn scalp veins|a torn superficial temporal artery] left [a lump|a pocket] of blood bulging above {{his}} right ear>>, which [cleared|was absorbed] under [observation|a week's watching] {_AWAY}."
SLIPPED = "{He} [slipped in the bathroom|tripped on the IV pole] on the last morning and bumped {his} head, with no change in {his} exam."
_MRI = "[An outside|An outpatient] MRI, [done|obtained] for [headaches|dizziness] [a few days|shortly] after {his} last discharge, [showed|found]"
_TENTORIUM = "along the [left|right] [tentorium|tentorial leaf|side of the falx]"
_LEFT_ALONE = "[which needed no treatment|which was left alone|for which nothing had to be done]"
FRESH_BLOOD = f"{_MRI} <<bleed=intracranial: a [thin|2 mm|3 mm] [film|layer] of [subacute|recent] blood {_TENTORIUM}>>, {_LEFT_ALONE}."
ONLY_CALCIUM = f"{_MRI} <<bleed=other: a [thin|2 mm|3 mm] [plaque|layer] of [benign|age-related] calcium {_TENTORIUM}>>, {_LEFT_ALONE}."
