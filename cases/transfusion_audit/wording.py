"""What the notes say about the anemia, what was done for it, and the history that bears on its limit."""

TITLES = ["Anemia", "Acute on chronic anemia", "Low hemoglobin", "Heme"]
SURGICAL_TITLES = ["Anemia", "Postoperative anemia", "Heme"]
MEDICAL = [
    "[Hgb|Hemoglobin] [drifted down|fell] from an already low baseline while {he} was in the ICU. Hemolysis labs were "
    "[unrevealing|not felt to be needed].",
    "{He} has a chronically low [Hgb|blood count], which [worsened|declined further] in the first days of the stay. "
    "[An active type and screen was kept|A type and screen was sent].",
    "Counts [trended down|fell] in the unit, with [inflammation|acute illness] and [phlebotomy|poor marrow reserve] "
    "thought to contribute.",
]
SURGICAL = [
    "[Hgb|Hemoglobin] [drifted down|fell] after the operation, [as expected|to about the degree expected]. Dressings "
    "stayed dry.",
    "Postoperative counts were [low|down from baseline] for some days. The [wound|incision] was "
    "[clean and dry|soft and flat].",
]
_SEPSIS = "[Concern for|The risk of] worsening sepsis [was the reason for|accounted for] {his} [stay|time] in the ICU."
WHY_THE_ICU = {
    "pneumonia": "{His} [stay|time] in the ICU was for [labored breathing|work of breathing] and [heavy|thick] secretions.",
    "urosepsis": _SEPSIS,
    "cholangitis": _SEPSIS,
    "hip_fracture": "{He} was slow to [wake|clear the anesthetic], and so went from the recovery room to the ICU.",
}
TRANSFUSED = [
    "{He} [received|was given] [pRBCs|packed red cells] during the stay[ without a reaction|].",
    "{He} was transfused [in house|early in the stay] and tolerated it well.",
    "Consent was obtained, and [pRBCs|red cells] were given before {he} went to the floor.",
]
MARROW_FAILURE = [
    "Hematology [felt|thought] that lymphoma in the marrow, with [hypersplenism|a large spleen], explained the "
    "[short-lived|poor] increments, and [advised|recommended] support as needed.",
    "Reticulocytes were [very low|nearly absent] after {his} recent chemotherapy, and {he} needed repeated support "
    "until the marrow [recovered|picked up].",
]
SLOW_CROSSMATCH = [
    "The first crossmatch was [slow|delayed], and blood had to be sent for from the regional center.",
    "The blood bank [needed time|took many hours] to find compatible units at first.",
]
PRESSURE = [
    "Pressures were [soft|marginal] in the ICU, so an arterial line was placed and {he} was briefly supported with a drip.",
    "{He} needed an a-line and [half a day|some hours] of pressor early in the ICU stay. Antihypertensives were avoided.",
]
FLUIDS = "Urine output [fell off|was marginal] on the first night, and [picked up|answered] with [volume|boluses]."
PLASMA = (
    "A [raised|high] INR, put down to cholestasis, was [corrected|treated] ahead of a line change, on a night when low"
    " urine output also called for [volume|boluses]."
)

NO_BLEEDING = [
    "{He} had <<reason=none: no melena or hematochezia>> at any point, and stool was brown on rectal exam.",
    "A GI bleed was <<reason=none: [considered and ruled out|looked for and excluded]>> on serial exams.",
]
NO_SYMPTOMS = [
    "{He} was <<reason=none: never [lightheaded|presyncopal]>> when {he} sat up with PT, despite {his} anemia.",
    "There was <<reason=none: no sign of symptomatic anemia>>, and {he} [stood|got to the chair] as planned.",
]
OLD_BLEED = [
    "<<reason=none: GI bleed from an ulcer [three|five] years ago>>",
    "<<reason=none: Remote diverticular bleed with hematochezia>>",
]
RELATIVE = "[A cousin|An uncle|A nephew] <<disease=other: [has CAD and heart failure|needed stents for CAD]>>."

BLEEDING = (
    "[On ___|Overnight on ___|Late in the ICU stay] {he} <<reason=bleeding: [passed|had] [two|three|several]"
    " [large |loose |][melenic stools|stools of melena]>>, [and an IV PPI was started|for which {he} got an IV PPI]"
    "[, with endoscopy left for clinic|; this settled without endoscopy]."
)
_STOOLS = "[On review of|Having gone back over|After checking] the nursing [notes|record] [with|alongside] [GI|the ICU attending], the dark stools [described above|in the summary]"
BLEEDING_STANDS = (
    f"{_STOOLS} [were tarry and tested positive|tested strongly positive] on each occasion, and are not explained by"
    " {his} iron tablets. [The account stands|No change to the course]."
)
BLEEDING_WITHDRAWN = (
    f"{_STOOLS} [were formed and tested negative|tested negative] on each occasion, and <<no_bleed_after_all: were only"
    " stained by {his} iron tablets>>. [Nothing was lost from the gut|There was no loss from the gut], and the course"
    " should be read accordingly."
)

FLANK_PAIN = ["Back and {side} flank discomfort, evaluate for a source", "{Side} flank pain, rule out stone or abscess"]
SCANNED_FOR_PAIN = "[Flank|Back and flank] discomfort in the ICU was [imaged|looked into with a CT], and [eased|settled] with rest and time."
_PSOAS = "[On attending review|At the morning readout|On a second reading], the {side} [psoas|iliacus|iliopsoas] is [larger|bulkier|thicker] than its fellow"
_PHONED = "[Discussed with|Called to] the ICU [resident|team] at ___."
BLEED_ON_REVIEW = (
    f"{_PSOAS}, and <<reason=bleeding: [holds|is expanded by] [fresh|dense, acute] clot, with a [jet|blush] of contrast"
    f" [escaping into it|pooling within it]>>. {_PHONED}"
)
NO_BLEED_ON_REVIEW = (
    f"{_PSOAS}, which is [atrophic|fatty and wasted]; <<reason=none: it holds no [fresh|dense] clot, and no [jet|blush] of"
    f" contrast>>. {_PHONED}"
)

_ASPIRIN = "{He} [has been on|has taken|was put on] [a daily|a baby|low-dose] aspirin [ever since|since] [a procedure|a day case|an overnight stay] [overseas|out of state|abroad], [when|at which]"
ARTERY_OPENED = (
    f"{_ASPIRIN} <<disease=shown: [a tight|a blocked|a nearly closed] [obtuse marginal|first obtuse marginal|ramus intermedius] was"
    " [opened|dilated|reopened] in the [cath lab|cardiac cath lab]>>."
)
ARTERY_CLEAR = (
    f"{_ASPIRIN} <<disease=other: [a heart cath|a cardiac cath] [showed|outlined] [a wide open|a smooth, normal|an entirely clear]"
    " [obtuse marginal|first obtuse marginal|ramus intermedius], and every other vessel of the heart the same>>."
)
HEADACHE = ["New headache, evaluate for an acute process", "Headache, rule out hemorrhage"]
SCANNED_FOR_HEADACHE = "A [passing|brief] headache was imaged, and [went with|answered to] acetaminophen."
NOTHING_ACUTE = "No acute intracranial [process|abnormality]."
_SCAR = "No hemorrhage or mass. [A small|A circumscribed|A well-defined] [area|focus|region] of [CSF density|cystic change|tissue loss] in the {side}"
OLD_INFARCT = (
    f"{_SCAR} [occipital|parietal] lobe <<disease=shown: is the [scar|end result] of [remote|long-past] ischemic necrosis,"
    " from [blockage|closure] of a [cortical|distal] arterial branch>>."
)
OLD_CONTUSION = (
    f"{_SCAR} [anterior temporal|inferior frontal] lobe <<disease=other: is the [scar|end result] of a"
    " [remote|long-past] [contusion|blow to the head], and follows no arterial [territory|branch]>>."
)

FAILURE_IN_THE_LIST = "<<disease=listed: [CHF|Congestive heart failure|Diastolic heart failure|HFpEF]>>[ (per outside records)|, on furosemide|]"
_WORKED_UP = (
    "[Last month|Some weeks ago|This spring|Not long ago] {he} had [a Swan-Ganz study|Swan-Ganz measurements] at rest and"
    " [on a bicycle|with exercise], with imaging, to [settle|learn] whether {his} heart is [really|truly] failing, as"
    " {his} problem list [has it|says];"
)
BORNE_OUT = (
    f"{_WORKED_UP} <<disease=shown: filling pressures were [high|raised] throughout, and the [specialists|consultants]"
    " [concluded|agreed] that it is, and has been for some time>>."
)
DISPROVED = (
    f"{_WORKED_UP} <<disease=disproved: [everything was|all results were] normal throughout, and the [specialists|consultants]"
    " [concluded|agreed] that it is not, and never was>>."
)

_WARY = "{He} [is nervous of|dreads|is uneasy about] [drips|infusions|IV poles], [having once|as {he} once]"
_FLOODED = "[filled {his} lungs with fluid and needed|developed wet lungs and needed] [CPAP and Bumex|a pressure mask and IV Bumex]"
_ELSEWHERE = "[overseas|in another state|while traveling]"
_TYPE = "[O negative|O positive|type O]"
OVERLOAD_BY_BLOOD = (
    f"{_WARY} {_FLOODED} <<reaction=overload: when [two|three] pints of {_TYPE} were run in"
    f" too [fast|quickly]>> {_ELSEWHERE}."
)
OVERLOAD_BY_SALINE = (
    f"{_WARY} {_FLOODED} <<reaction=none: when [three|four] liters of [saline|Ringer's|crystalloid] were run in"
    f" too [fast|quickly]>> {_ELSEWHERE}."
)
_ALERT = f"{{He}} [wears|showed us|never takes off] [an alert bracelet|a medical ID tag], because [two|three] pints of {_TYPE} that {{he}} once [received|was given] {_ELSEWHERE}"
HEMOLYSIS = (
    f"{_ALERT} <<reaction=hemolysis: [lysed|were destroyed] in {{his}} circulation [within days|within the week], turning"
    " {his} eyes yellow and {his} urine [black|brown]>>."
)
HIVES = (
    f"{_ALERT} <<reaction=none: [led to|brought on] [hives and itching|an itchy rash] [within minutes|within the hour] and"
    " nothing worse, with no change in {his} eyes or {his} urine>>."
)
