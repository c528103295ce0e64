"""What the notes and reports say about the days after the operation."""

ELSEWHERE = [
    ("pmh", "[Pneumonia|Community-acquired pneumonia] some years ago, treated at home"),
    ("pmh", "Wound infection after a skin excision years ago"),
    ("family", "[An aunt|A cousin] had a pulmonary embolism after [a hip replacement|an operation]."),
    ("family", "[An uncle|A cousin] had an anastomotic leak after bowel surgery, which worries {him}."),
    ("transitional", "If {he} develops [vomiting or distension|a distended abdomen], obtain a film to look for ileus."),
]
SMOOTH = ["The postoperative course was [otherwise |]uncomplicated.", "{He} did well [overall|on the whole]."]
FLATUS = (
    "[Diet was advanced|Solids were started|{He} moved on from sips|Clears gave way to solids] [once|after|when] <<first_flatus=$day: {he}"
    " [first passed gas|had {his} first flatus|first passed flatus|first had gas per rectum] on [POD |postoperative day |POD#]$day>>."
)
STOMA_GAS = "[Diet was advanced|Solids were started] [once|after] <<first_flatus=$day: the stoma first passed gas on POD $day>>."
_OP_NOTE = "[The operative note|Dr. ___'s dictation] [is now signed|has come back from transcription]. [Adhesions|Dense adhesions] [in the pelvis|along the sidewall]"
CONVERTED = f"{_OP_NOTE} made for slow going, and <<approach=open: the ports were [pulled|given up] and the [dissection|resection] finished [by hand through|through] a [full|long] midline incision>>."
NOT_CONVERTED = f"{_OP_NOTE} made for slow going, but <<approach=closed: the [dissection|resection] was finished through the ports>>, and the specimen came out by a short midline incision."

_SCAR = "[The lower end|The bottom inch|One corner] of the [colectomy|abdominal] [incision|scar] [gave way|came apart|opened] [during a dressing change|when {he} coughed|under the tape] and"
PUS = f"{_SCAR} <<site_infection=present: let out [a spoonful|several mL] of [thick, foul, yellow-green|creamy, foul-smelling] [matter|fluid]>>; nursing packed it with gauze."
SERUM = f"{_SCAR} <<site_infection=short: let out [a spoonful|several mL] of [thin, clear, straw-colored|watery, odorless] fluid>>; nursing covered it with gauze."
COUGH = "{He} had been recovering well from {his} colectomy until [yesterday|last night], when {he} developed a productive cough, fever and [rigors|pain on breathing in]."

BELLY_PAIN = "On POD 5 {he} had [a low-grade temperature|more abdominal pain], and a CT was obtained."
BLAND_REPORT = [
    "<<leak=short: Small simple pelvic fluid collection and trace free air, expected after surgery>>. No leak or abscess.",
    "<<leak=short: No extravasation of contrast>> to suggest a leak. A 2 cm nonenhancing collection is postoperative fluid.",
]
LEFT_ALONE = "The small collection <<leak=short: was left alone>>, and {he} felt better by the next morning."
_TOP_SLICES = "[On second reading|At peer review|On review for tumor board] of the [uppermost|top few|first] [slices|images], a [low-density|dark] focus in a {side} lower lobe [segmental|basal] artery"
_CALLED = "[A message was left with the surgeon's office|Dr. ___ was emailed]."
CLOT_AT_THE_BASE = f"{_TOP_SLICES} <<thromboembolism=present: is [a true|a real] filling defect, [from fresh clot|with the look of acute clot]>>, and not [breathing|motion] artifact. {_CALLED}"
BLUR_AT_THE_BASE = f"{_TOP_SLICES} <<thromboembolism=short: is [breathing|motion] artifact>>, and not [a true|a real] filling defect. {_CALLED}"
BREATHLESS = [
    "{He} was briefly short of breath on POD 4, and chest imaging was requested. Enoxaparin was given at a weight-based dose.",
    "On POD 4 {he} had pleuritic discomfort, for which a CTA was ordered and weight-based enoxaparin begun. It eased within a day.",
]
EMBOLISM = "<<thromboembolism=present: [Acute|New] [segmental|lobar|subsegmental] pulmonary [embolism|emboli] in the {side} lower lobe>>, [without right heart strain|with a normal right ventricle|with no infarct]."

RECTAL_CONTRAST = "Axial images of the abdomen and pelvis after IV and rectal contrast, with reformats."
CONTRAST_OUTSIDE = (
    "A [2|3] cm pocket of rectal contrast lies beside the staple line. See discussion with the surgical team."
)
_POCKET = "[The radiologist|Our abdominal imager|The reading radiologist] [took|read] the pocket of contrast as having [escaped through|come through a gap in] the staple line"
_REST = "{He} settled with bowel rest and antibiotics."
POCKET_AGREED = f"<<leak=present: {_POCKET}>>; the surgeon, who first took it for the blind end of the join, [came to the same view|agreed] on going over the images. {_REST}"
POCKET_DISPUTED = f"<<leak=disputed: {_POCKET}; the surgeon, who built the join, takes it for its blind end>>, and going over the images together [moved neither|changed neither's mind]. {_REST}"

BLEED = (
    "[On POD 1|The day after surgery] {he} <<bleeding=present: [passed maroon stool from the staple line|developed an abdominal wall hematoma|oozed into the abdominal wall]>>,"
    " [and two units were ordered|and the blood bank was asked for two units]; it [stopped without a procedure|settled by itself|did not need a return to the OR]."
)
ATELECTASIS = "On POD 2 {he} <<respiratory=short: [was hypoxemic|desaturated] from [splinting and atelectasis|basilar atelectasis]>>, and was supported overnight in the SICU. {He} was on room air two days later."
OPACITY = "New {side} lower lobe opacity, which may be atelectasis or pneumonia."
PNEUMONIA = (
    "[With fever and a new infiltrate|After a fever and a wet cough|With a rising white count and an opacity] on POD 3, {he} <<respiratory=present: was"
    " [diagnosed with|judged to have] [hospital-acquired|a {side} lower lobe] pneumonia>> and [had five days of|was treated with|completed] cefepime."
)
_ID = "The [ID|pulmonary] consultant, who [followed {him} throughout|saw {him} daily], asks me to record"
_BASE = "the shadow at the {side} base"
LUNG_AGREED = f"{_ID} that {_BASE} cleared too slowly for [collapse|a mucus plug], and that the antibiotic was [needed|warranted]. I [hold to|stand by] what I wrote."
LUNG_DISPUTED = f"<<respiratory=disputed: {_ID} that {_BASE} cleared too fast for anything but [collapse|a mucus plug]>>, and that the antibiotic was not [needed|warranted]. I [hold to|stand by] what I wrote, and so does the consultant."

FIBRILLATION = (
    "On POD 2 {he} <<arrhythmia=present: [went into|was found in|had a run of] [new|new-onset] [atrial fibrillation|AF|atrial flutter]>> in the [130s|140s|120s],"
    " and rate control was ordered; [sinus rhythm returned|{he} was back in sinus] [within the hour|before morning|in under two hours]."
)
_COFFEE = "{He} [gave up coffee|gave up energy drinks|switched to decaf] [after|following] [some spells|a run of spells|several episodes] of palpitations [in another state|while living out west|before moving here] [years ago|in ___], for which"
SHOCKED = f"{_COFFEE} <<old_rhythm=arrhythmia: {{he}} [had|needed] a TEE-guided DCCV, [a year|some months] of [Tikosyn|Multaq] and [finally|in the end] a [cryoballoon|catheter] pulmonary vein isolation>>."
ONLY_JITTERS = f"{_COFFEE} <<old_rhythm=other: {{he}} [had|was sent for] a TTE and [a week|two weeks] of a Zio patch, both [entirely normal|normal even during symptoms]>>, and [finally|in the end] a [short|brief] course of [Ativan|Buspar] for nerves."
