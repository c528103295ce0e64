"""What the notes say about the index admission, about coming back, and about care elsewhere."""

APPOINTMENT = [
    "A clinic visit with labs is [booked|arranged] for [five|six] weeks after discharge.",
    "[To be seen|Has an appointment] in the post-ICU clinic in [about six weeks|two months].",
    "[Repeat|Recheck] CBC and chemistries in [six|eight] weeks.",
]
RISK = [
    "[High|Elevated] risk of readmission; the transitions nurse will call [this week|in a few days].",
    "Return precautions [reviewed|discussed], with a low threshold for readmission if symptoms recur.",
]

NEXT_CYCLE = [
    "Oncology [plans|intends] to readmit {him} for the next cycle of chemotherapy once {he} has recovered.",
    "[Scheduled|Planned] readmission for chemotherapy in [two to three|a few] weeks, counts permitting.",
    "Chemotherapy was put off during this illness; the lymphoma team will bring {him} back in for it.",
]
INTERVAL_SURGERY = [
    "[Surgery|General surgery] will bring {him} back for interval cholecystectomy in [two to four|a few] weeks.",
    "Planned readmission for [elective|laparoscopic] cholecystectomy once {he} has recovered.",
    "The gallbladder is still in place; cholecystectomy is [booked|scheduled] for ___.",
]
BYPASS = [
    "Cardiac surgery [plans|recommends] CABG for {his} known multivessel disease once {he} is euvolemic.",
    "To return for [elective|scheduled] bypass surgery, date ___.",
    "Planned readmission for surgical revascularization, per the heart team.",
]
BED_BOOKED = [
    "The clinic booked a bed for {him} for IV diuresis. Bypass surgery is [on hold|put off] for now.",
    "{He} was admitted directly for diuresis; the surgeons will not operate until {he} is [dry|compensated].",
    "A bed was arranged through the cardiology office. CABG was [postponed|deferred] because of the congestion.",
]

FAINTED_AFTER_DISCHARGE = [
    "{He} finished chemotherapy and was signed out earlier today. While waiting for {his} ride {he} stood up, felt"
    " [hot and lightheaded|clammy] and [briefly passed out|fainted]. There was no head strike, shaking or chest pain.",
    "Soon after completing {his} inpatient cycle today, {he} grew dizzy on rising from [a bench|a chair] and lost"
    " consciousness for some seconds. {He} had been drinking little, came round quickly, and was not hurt.",
]

ANCHORS = {
    "cholangitis": "[a biliary infection|an infected bile duct]",
    "nstemi": "[an MI|a myocardial infarct]",
    "upper_gi_bleed": "[upper GI hemorrhage|a bleeding ulcer]",
}
"""The index illness, which a chart has only once. It takes the place of ILLNESS, since notes mask their dates."""
_SINCE = "from {his} [stay with us|stay here] for ILLNESS"
_SOON = f"{{he}} had been home [about ten days|some two weeks|barely a week|twelve days or so] {_SINCE}"
_LATE = f"{{he}} had been home [about ten weeks|some two months|nearly three months|twelve weeks or so] {_SINCE}"
_PLACE = "[___ Memorial|___ General|___ Community|___ Regional]"
_NAMED_PLACE = "[Mercy|Good Samaritan|Sacred Heart|Holy Family]"
_NIGHTS = "[four|five|six] [nights|days]"
_ILL = "[pyelonephritis|a bad case of influenza|a sudden bout of colitis]"
_SAME_RASH = (
    "{He} [recalls|remembers|describes] [the same|a similar|just such a] [rash|reaction] from the [dressings|IV tape]"
    f" at {_NAMED_PLACE}, across town, where an ambulance took {{him}} with {_ILL} when {_SOON}"
)
_UPSTAIRS = "{him} up to their [medicine|medical teaching] service for [five|six] days"
ON_THEIR_WARD = f"{_SAME_RASH}, and <<elsewhere=readmission: whose ER [sent|moved] {_UPSTAIRS}>>."
IN_THEIR_ED = f"{_SAME_RASH}, and <<elsewhere=other: whose ER [sent {{him}} home|let {{him}} go] in [five|six] hours>>."
_COUGH = "[new|recurrent|worsening] cough, [like|much like|similar to] the [chest infection|pneumonia] for which"
_KEPT = f"the ER at {_NAMED_PLACE}, across town, sent {_UPSTAIRS}"
COUGH_SOON_AFTER = f"{_COUGH} <<elsewhere=readmission: {_KEPT}, when {_SOON}>>"
COUGH_LONG_AFTER = f"{_COUGH} <<elsewhere=other: {_KEPT}, when {_LATE}>>"
LISTED_STAY = (
    "[Vertigo|Acute vertigo|Severe vertigo], <<elsewhere=readmission: [urgent|emergency] admission to"
    f" [OSH|an outside hospital]>> when {_SOON}"
)
_PAPERS = (
    f"[Chart copies|Faxed pages] from {_NAMED_PLACE} on the [spinning spell|attack of room-spinning] [entered|listed] in"
    " {his} past history [came|reached us] this week, and show that"
)
STAY_RETRACTED = (
    f"{_PAPERS} <<elsewhere=retracted: our entry is wrong: {{he}} [went home from their ER the same evening|left their ER"
    " for home that afternoon]>>, and [was never given a bed|never went upstairs]."
)
STAY_CONFIRMED = (
    f"{_PAPERS} <<elsewhere=readmission: our entry is right: {{he}} [went up from their ER the same evening|left their ER"
    " that afternoon for a bed upstairs]>>, and spent [four|five] days on their medicine service."
)
OTHER_CARE = [
    "{He} [has been|was] [worn out|short of sleep] from visiting <<elsewhere=other: {his} [brother|sister|neighbor], who"
    f" spent {_NIGHTS} on the wards at {_PLACE}>>.",
    f"{{He}} [once|previously] <<elsewhere=other: went to the walk-in clinic at {_PLACE}>> for [an earache|a splinter], but"
    " [prefers to come here|gets the rest of {his} care here].",
    "{His} [eye|hearing] checks are <<elsewhere=other: done at an outside hospital>>, [nearer {his} home|once a year].",
]

_MEALS = "{He} [asked for|was given|prefers] [small trays|half portions|small, frequent meals], [a habit|as has been {his} way] since"
_OPERATION = "[stomach operation|Roux-en-Y|stomach stapling]"
_SLIMMED = "[in {his} forties|years ago] to [get|come] down from [310|340|365] lb"
OPERATED_ON = f"{_MEALS} <<bariatric=done: the {_OPERATION} that {{he}} had {_SLIMMED}>>."
DIETED_INSTEAD = f"{_MEALS} <<bariatric=not_done: the diet that {{he}} chose over a {_OPERATION} {_SLIMMED}>>."

_PATHOLOGY = "[Final pathology|The pathologist's report] [is back|has been reviewed] and, [read with|taken with] the operative findings, shows"
_FIRST = "[should be listed first|is the principal diagnosis|stands as the main diagnosis]"
ACUTE_AFTER_ALL = (
    f"{_PATHOLOGY} <<principal=acute: acute [suppurative|gangrenous] cholecystitis, [already present|under way] on arrival, which {_FIRST}>>"
    " in place of [simple|uncomplicated] gallstones. [Dr. ___ will see {him} early|{He} is doing well at home]."
)
STONES_ONLY = (
    f"{_PATHOLOGY} <<principal=unchanged: no acute [suppurative|gangrenous] change, so that [simple|uncomplicated] gallstone disease {_FIRST}>>"
    " as before. [Dr. ___ will see {him} as booked|{He} is doing well at home]."
)

FILM_INDICATION = ["Hematemesis, evaluate for aspiration or free air", "GI bleed with cough, assess for aspiration"]
_VIEW = "[Single|One] [frontal|AP|upright AP] [view|radiograph] of the chest"
MADE_HERE = f"{_VIEW}, [acquired|obtained] [at the bedside|in the unit] [after {{he}} came upstairs|earlier in the day] and [uploaded|sent over] for [review|interpretation]."
MADE_ELSEWHERE = (
    f"{_VIEW}, <<not_a_study: [acquired|obtained] at [___ Urgent Care|a freestanding clinic]>> before {{he}}"
    " [came here|was sent in] and [uploaded|sent over] for [review|interpretation]."
)
_CHECK = "[A check of|Reconciling|An audit of] the [portable unit's|cassette] log [showed|found] that"
REPORT_WITHDRAWN = (
    f"{_CHECK} the film [read above|under this accession] <<not_a_study: [is of|belongs to] the [person|patient] in the [next|adjoining] bed>>."
    " [None was ever taken of this patient|This patient was never filmed], and the reading should be set aside."
)
REPORT_STANDS = (
    f"{_CHECK} the [person|patient] in the [next|adjoining] bed was filmed on the same round."
    " The film [read above|under this accession] [is this patient's own|was matched to this patient's wristband], and the reading is unchanged."
)

MISLABELED = "[Specimen mislabeled at the drawing station.|Mislabeled tube, per the drawing station.] [Belongs to another patient.|Not from this patient.]"
LABEL_CHECKED = "[Label smudged at the drawing station.|Label reprinted at the drawing station.] [Identity confirmed by phlebotomist.|Identity verified.]"
