"""What the notes and reports say about the studies."""

TITLES = {
    "ct_head": ["Encephalopathy", "Altered mental status", "Somnolence"],
    "mri_brain": ["Encephalopathy", "Altered mental status", "Confusion"],
    "cta_chest": ["Hypoxemia", "Tachycardia", "Episode of desaturation"],
    "gallbladder_scan": ["Right upper quadrant pain", "Abdominal tenderness"],
    "ct_abdomen": ["Abdominal distension", "Abdominal discomfort", "Ileus"],
}
INDICATIONS = {
    "ct_head": ["New [somnolence|confusion]. Evaluate for [bleed|acute process].", "Waxing and waning mental status."],
    "mri_brain": ["[Persistent|Unexplained] confusion. Evaluate for infarct.", "Slow to wake, ? embolic stroke."],
    "cta_chest": ["[Transient|Brief] desaturation and tachycardia. Evaluate for embolism."],
    "gallbladder_scan": ["[New|Persistent] right upper quadrant tenderness. Evaluate for acalculous cholecystitis."],
    "ct_abdomen": ["[New|Increasing] abdominal distension. Evaluate for [obstruction|colitis]."],
}
COURSE = {
    "ct_head": [
        "{He} had a [spell|period] of [drowsiness|inattention]. [CT head|A head CT] was [unrevealing|negative], and it cleared.",
        "Mentation [fluctuated|waxed and waned] for a time, with nothing acute on [NCHCT|head CT]. Likely toxic-metabolic.",
    ],
    "mri_brain": [
        "Because {he} was slow to clear, neurology [advised|asked for] an MRI. Mentation returned to baseline with time.",
        "Confusion was [most likely|probably] septic, though an MRI was [requested|sought] to look for emboli. It resolved.",
    ],
    "cta_chest": [
        "{He} [briefly|transiently] desaturated. CTA was negative for [PE|embolism], and it was put down to atelectasis.",
        "An episode of tachycardia and dyspnea [prompted|led to] a CTA, which was [reassuring|unremarkable].",
    ],
    "gallbladder_scan": [
        "{He} was tender under the right ribs for a day. The gallbladder was [cleared|exonerated], and it passed."
    ],
    "ct_abdomen": [
        "{His} abdomen became distended. CT [showed|found] no obstruction, and it settled with a bowel regimen.",
        "Bloating [prompted|led to] a [CT A/P|CT of the abdomen], which was [benign|unrevealing].",
    ],
}
FILM_INDICATIONS = ["[Sepsis|Fever], evaluate for pneumonia.", "Fluid resuscitation, ? edema."]
FILMS = [
    "No [acute process|acute finding]. CT could be considered if symptoms persist.",
    "No new [consolidation|opacity]. [Nonurgent|Outpatient] chest CT may be obtained if clinically warranted.",
    "No [edema|pulmonary edema] or consolidation.",
]
KIDNEYS = "No [stone or hydronephrosis|hydronephrosis on either side]."
UNIT_TITLES = ["Hypotension", "Level of care", "Hemodynamics"]
FIRST_STAY = [
    "{He} was [watched|monitored] in the [MICU|ICU] for soft pressures, which responded to fluid.",
    "[Borderline|Labile] blood pressure [prompted|led to] a stay in the unit; {he} never needed pressors.",
]
SECOND_STAY = [
    "After call-out {he} [triggered|became hypotensive again] on the floor and went back to the ICU.",
    "{He} [returned|was readmitted] to the unit once, for recurrent hypotension.",
]
NO_STAY = [
    "{He} was [watched|monitored] in a higher-acuity bed for soft pressures, which responded to fluid.",
    "[Borderline|Labile] blood pressure [prompted|led to] a spell of closer monitoring; {he} never needed pressors.",
]
OLD_SCANS = [
    "Low back pain (<<called_off=other: CT of the spine canceled last year>> when it improved)",
    "Headaches (<<called_off=other: an outpatient MRI was called off>> years ago when they stopped)",
]

_STOPPED = "The patient [became claustrophobic|could not lie still|grew agitated] and [was brought out|asked to come out] of the bore"
PARTIAL = f"{_STOPPED} once the [localizer|scout] and the [diffusion|diffusion and FLAIR] series had been run. What was obtained [shows|demonstrates] no [restricted diffusion|acute infarct]."
ABORTED = f"{_STOPPED} <<not_performed=no_images: before the [localizer|scout] or the [diffusion|diffusion and FLAIR] series had been run>>. [Restricted diffusion|Acute infarct] [is therefore not excluded|cannot be excluded]."

_AXIAL = "[Noncontrast|Unenhanced] [axial|helical] [images|sections] of the head"
_WINDOWS = "[Brain and bone windows|Multiplanar reformats] [were reviewed|are provided]."
MADE_ELSEWHERE = f"{_AXIAL}, <<not_performed=outside_images: [acquired|obtained] [on the referring facility's scanner|at ___ Hospital] before {{he}} [came here|was sent to us]>> and [loaded|imported] from the disc that came with {{him}}. {_WINDOWS}"
MADE_HERE = f"{_AXIAL}, [acquired|obtained] [on the main scanner|in the department] after {{he}} [came here|was sent to us], as nothing could be [loaded|imported] from the disc that came with {{him}}. {_WINDOWS}"
TRANSFERRED = (
    "{He} was first seen at ___ Hospital, where {he} was drowsy and had some imaging, and was sent here for an ICU bed."
)

COLLECTION = "[Mild|Minimal] {side} pelviectasis with an adjacent [4|5] cm perinephric collection."
_PREPPED = "The {side} flank was prepped and draped."
_NEEDLE = "[an 18 gauge needle|a trocar needle] was [advanced|passed|walked] into the collection"
UNDER_CT = f"{_PREPPED} The sonographic window [was poor|proved inadequate], so <<guidance=ct: {_NEEDLE} with the patient in the gantry, on [intermittent|short|repeated] [helical|low-dose axial] acquisitions>>."
UNDER_ULTRASOUND = f"{_PREPPED} The route had been [planned|chosen] on the earlier helical acquisition, and <<guidance=ultrasound: {_NEEDLE} under [continuous|real-time|direct] view with a [curved|curvilinear] transducer>>."
DRAINED = [
    "CT on arrival had found a collection beside the {side} kidney, and fevers persisted. IR placed a drain, since removed.",
    "A {side} perinephric collection on the CT from the ED was drained by [IR|radiology], and the catheter came out before discharge.",
]

_CHECKED = "[On reconciling the worklist|During a routine audit|On checking the scanner's log], [we found|the technologist found] that"
_NAMESAKE = "[someone else|another person|a second inpatient] of [a similar|the same] name"
WRONG_PATIENT = f"{_CHECKED} {_NAMESAKE} was on the list that day, and <<not_performed=wrong_patient: the images [read above|under this accession] [are|turn out to be] that person's>>. [The team|Dr. ___] [has been told|was paged]."
RIGHT_PATIENT = f"{_CHECKED} {_NAMESAKE} was on the list that day, and the images [read above|under this accession] [are not|turn out not to be] that person's but this patient's own. [The team|Dr. ___] [has been told|was paged]."
_SLOT = f"{_CHECKED} the time on this report"
RETIMED = f"{_SLOT} is that of the [booked|original] slot. [A trauma case|An emergency] took the table, and <<made_at=STAMP: the images were [acquired|obtained] at CLOCK that [same day|day]>>."
READ_LATER = f"{_SLOT} is that of the [acquisition|scan] itself. [A trauma case|An emergency] held up the reading, and the result was [phoned|called] to the team at CLOCK that [same day|day]."

NODULE_ON_FILM = (
    "[Rounded|Nodular] opacity over the right upper lung, of uncertain significance. CT is [suggested|advised]."
)
NODULE_INDICATION = "<<lesion_workup: [Right upper lung|Right apical] [nodule|nodular opacity] on portable film. [Please characterize|For characterization]>>; no chest symptoms."
NODULE = "A [smooth|well-circumscribed] 14 mm solid nodule in the apical segment of the right upper lobe."
NODULE_TITLES = ["Lung nodule", "Pulmonary nodule"]
NODULE_COURSE = "A portable film [picked up|showed] a spot in the right upper lung, which CT confirmed. [Pulmonary|The nodule clinic] will follow it after discharge."
OLD_CTA = "[Pleuritic pain|Brief desaturation], [evaluate for|rule out] embolism."
_ROUND = "No consolidation. A [13|14] mm [round|ovoid|rounded] [soft-tissue density|solid focus|solid opacity]"
DESCRIBED = f"{_ROUND} <<lesion=described: [lies|sits|is seen] [within the lung|in the parenchyma] at the right apex>>, with [smooth|sharp|even] [margins|borders]."
ARTIFACT = f"{_ROUND} over the right apex on the scout <<lesion=artifact: [is|proves to be] [a gown snap|a monitor electrode] on the skin>>, and the lung beneath is [clear|normal]."
NAMED = "A [smooth|solid] 13 mm <<lesion=described: nodule in the right upper lobe>>, [near|toward|just below] the apex, is [noted incidentally|an incidental finding|also seen]."
_DREAD = "{He} [was ill at ease|was tense|felt on edge] [on the ward|at first|around the IV pumps], as being here [brings back|reminds {him} of|recalls] the [months|long months|winter] that"
_REGIMEN = "[ATRA and arsenic for APL|hyper-CVAD for Burkitt's|CODOX-M for Burkitt's]"
OWN_CANCER = f"{_DREAD} <<cancer=patient: {{he}} spent [on|getting|receiving] {_REGIMEN}>> in ___."
RELATIVES_CANCER = (
    f"{_DREAD} <<cancer=relative: {{his}} [twin|brother|sister] spent [on|getting|receiving] {_REGIMEN}>> in ___."
)

REQUESTED = "{He} was [slow to wake|drowsy and inattentive] in the unit, and [head imaging|imaging of the brain] and a lumbar puncture were [requested|planned]."
_WOKE = "[Once|When] {he} [brightened|came round] [off sedatives|with sedatives held], neurology [felt|advised] that"
_DROPPED = "[could be spared|would add nothing], and [it was dropped|we did not go ahead]"
MRI_DROPPED = f"{_WOKE} <<called_off=MRI: the [trip to the magnet|trip down for the MR] {_DROPPED}>>."
TAP_DROPPED = f"{_WOKE} <<called_off=other: the [spinal tap|tap] {_DROPPED}>>."
