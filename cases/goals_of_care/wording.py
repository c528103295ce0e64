"""What the summaries say about goals of care, and what only sounds like it.

An account of a talk is put together from a time, a leader, a subject and an ending, so that a talk which counts has the
same words as one which does not. It holds no colon or semicolon, since it is also the value of its mark.
"""

LEADERS = {
    "clinician": "[Dr. ___|the attending|the senior resident|the covering hospitalist|the team's NP|the PA on service|the intern]",
    "social_worker": "[the unit social worker|our LICSW|the covering social worker|the floor's social worker]",
    "other_staff": "[the unit chaplain|{his} primary RN|the third-year student|the charge nurse|the case manager]",
    "outpatient": "[{his} PCP|Dr. ___|{his} outpatient NP|{his} own doctor]",
}
WHEN = {
    "before_arrival": "[At an office visit|In clinic|At a house call] [last week|the week before {he} came in|a few days before this began]",
    "icu_stay": "[While {he} was in the ICU|At one point during {his} ICU stay|During {his} time in intensive care]",
    "icu_exit": "[On the day|The same day] [{he} came out of the ICU|{he} was called out to the floor|that {he} left intensive care]",
    "last_ultrasound": "[On the day of|The same day as] the [repeat|second|follow-up] [leg ultrasound|venous duplex|leg study]",
    "first_dose_sertraline": "[On the day|The same day] {he} [took|got|had] {his} first [dose of sertraline|sertraline tablet|dose of the SSRI]",
}
HOSPITAL_DAY = "[On HD#|On hospital day #|After rounds on HD #|On the afternoon of HD#|Late on hospital day #]"
# WHOM is the person with whom the talk was held.
SUBJECTS = (
    "[went over|talked through|explored] with WHOM <<talk: what {he} would want if {his} heart stopped>>",
    "[talked|spoke] with WHOM about <<talk: whether {he} would accept [a breathing machine|life support|compressions and a tube]>>",
    "[heard from|drew out from|learned from] WHOM <<talk: what matters most if time is short>>",
    "<<talk: [went through|talked over|revisited] [GOC|goals of care|code status] with WHOM>>",
    "[talked|spoke] with WHOM about <<talk: where {he} would want to spend {his} last [months|weeks]>>",
    "[weighed|discussed] with WHOM <<talk: how much treatment {he} would want>> [near the end of life|if {he} were dying]",
)
PLAIN_SUBJECT = (
    "[was frank|spoke openly|sat down] with WHOM <<talk: about [how many months {he} may have left|how long {he} can expect to live],"
    " and [heard|asked] how {he} [hopes|would like] to be looked after [at the end|when that time runs out]>>"
)
# Each gives the reason for a talk or what came of it, and fits any leader, party and code status.
ENDINGS = (
    "[and no orders changed|with no change in orders|and the current plan stands] [for now|at this point|as a result]",
    "and [passed this on|relayed the answers|sent a note of it] to {his} [PCP|outpatient team|primary care office]",
    "[given|in light of|in view of] {his} [recent decline|declining function|overall trajectory]",
    "[as|since] {his} [stamina|strength|weight] has been [falling|slipping|declining] for months",
    "[though|but] [no new plans were made|nothing new was settled|no conclusion was reached] [that day|at the time]",
    "and [agreed|planned|offered] to [return to it|pick it up again|talk again] [if {he} worsens|as things change]",
)
IN_THE_OFFICE = "[per {his} report|by {his} account|according to the clinic's note]"

PALLIATIVE_VISIT = (
    "<<talk: [Pall Care|palliative care|the palliative service] [saw|came to see|visited] {him}>> ([Dr. ___|___, NP]) for"
    " [fatigue|poor appetite|low energy|restless nights], and [suggested|recommended|advised] [pacing {his} day|small frequent meals|a bedside fan]"
)
_QUERY = "[Per|In answer to|Following] a [billing|coding|documentation] query on the [HD2|hospital day 2] [consult|specialist's entry] for symptoms"
_BY_PHONE = "[went through|reviewed|read] the chart and [phoned|paged] [the intern|the team] with advice"
VISIT_STANDS = f"{_QUERY}, the consultant {_BY_PHONE} [only after|soon after], not before, <<talk: [examining|sitting with] {{him}} [in {{his}} room|at the bedside]>>."
VISIT_WITHDRAWN = f"{_QUERY}, the consultant {_BY_PHONE} <<withdrawn=palliative_team: [in place of|rather than] [examining|sitting with] {{him}}>> [in {{his}} room|at the bedside], and did not come later."

_OFFER = (
    "[On HD2|On hospital day 2|The day after admission], [Dr. ___|the attending|the senior resident] [proposed|offered|suggested] a"
    " [talk|sit-down|conversation] about [what lies ahead with {his} illness|{his} wishes if {he} gets sicker|prognosis and CPR]"
)
_KIN = "{his} [daughter|son|sister]"
_DROP = "[asked that it be dropped|would not hear of it|said no to it]"
PATIENT_REFUSED = f"{_OFFER}, but although {_KIN} was [willing|open to it|agreeable], <<barrier=refusal: {{he}} {_DROP}>>, and [it went no further|we let it rest]."
RELATIVE_REFUSED = f"{_OFFER}, but although {{he}} was [willing|open to it|agreeable], <<barrier=relative_objected: {_KIN} {_DROP}>>, and [it went no further|we let it rest]."

_SAT_DOWN = "[held a family meeting with|held a formal meeting with|had a long meeting with] {him} and {his} [children|two daughters|son and sister]"
_MET = "[On HD2|On hospital day 2|The day after admission], [Dr. ___|the attending|the senior resident]"
_ARRANGEMENTS = "[{his} transport and equipment|{his} home services|the insurance forms]"
MEETING_UNDESCRIBED = f"{_MET} <<meeting=undescribed: {_SAT_DOWN}>>; case management separately [sorted out|dealt with|took care of] {_ARRANGEMENTS}."
MEETING_ON_LOGISTICS = f"{_MET} {_SAT_DOWN}, <<meeting=other_subject: [solely|only|just] to [sort out|deal with|take care of]>> {_ARRANGEMENTS} with case management."

# KIN is the relative whom the form names.
_FORM = "[health care proxy form|HCP form|proxy form]"
_OCCASION = "[During this stay|Before discharge|Before going home|With help from case management|While updating {his} paperwork]"
_WITNESSES = "[two nurses|two volunteers|the unit clerk and an aide]"
PROXY_SIGNED = f"{_OCCASION}, {{he}} <<agent=KIN: signed a {_FORM}>> that <<agent=KIN: [names|appoints|designates] {{his}} KIN>>, [witnessed by|in front of] {_WITNESSES}."
# THEM is that relative's pronoun.
_VISITS = "{His} KIN [visited|came in|stopped by] [most afternoons|after work each day|on several evenings]. [During one such visit|On one of these visits|At the last of these visits], the patient"
_REDONE = "a [new|fresh] copy of the state's legal form naming who [directs|takes charge of] [medical care|medical treatment] when a patient cannot"
PROXY_CHANGED = f"{_VISITS} <<agent=KIN: executed {_REDONE}, this time [giving|entrusting] that role to THEM>>, with {_WITNESSES} attesting."
PROXY_UNCHANGED = f"{_VISITS} <<unsigned_proxy: read {_REDONE}, thought of [giving|entrusting] that role to THEM, but left it blank>> and sent {_WITNESSES} away."
OTHER_CHILD = "{His} KIN [phoned the desk|called the unit|rang the nurses] [most evenings|daily] for news."
CONFUSED_HPI = (
    "___ year old {man} brought in after a home aide found {him} febrile and confused, with [foul-smelling|cloudy] "
    "urine. {He} could give no history, and [winced|grimaced] when {his} {side} flank was touched. Background is taken "
    "from old records."
)
CONFUSED_COURSE = (
    "Fever, pyuria and flank tenderness were treated with antibiotics and fluids. The fever settled, but {he} had a"
    " [hypoactive|waxing and waning] delirium that was slow to clear, and [at no point in the stay|on no day here]"
    " <<no_capacity: could {he} [weigh|make|reason about] [medical|treatment] decisions>>."
)
CONFUSED_EXAM = (
    "GENERAL: Frail, drowsy\nCV: Regular, no murmur\nPULM: Clear anteriorly\nABD: Soft, nondistended\n"
    "NEURO: Inattentive, oriented to self only, moves all extremities"
)
CONFUSED_CONDITION = (
    "Mental Status: Confused - always.\nLevel of Consciousness: Lethargic but arousable.\n"
    "Activity Status: Out of Bed with assistance to chair or wheelchair."
)

OXYGEN_IN_THE_LIST = "<<illness=lung_disease_on_oxygen: [Home O2|Home oxygen|On home O2]>> ([2L|3L|2L NC]) for COPD"
_SUPPLIER = "[The supplier|{His} equipment company|The vendor] [took back|collected|picked up] {his} [concentrator and tanks|tanks and concentrator]"
_SINCE = "[last week|about a week ago|just before this illness], after a [walk test|recheck] [in pulmonary clinic|with Dr. ___]"
OXYGEN_RENEWED = f"{_SUPPLIER} {_SINCE}, and {{he}} <<illness=lung_disease_on_oxygen: has [been on|relied on|used] [lighter|newer|portable] ones>> [day and night|around the clock] since."
OXYGEN_STOPPED = f"{_SUPPLIER} {_SINCE}, and {{he}} <<lapsed=lung_disease_on_oxygen: has [been on|done well on|needed only] room air>> [day and night|around the clock] since."

ICU_DAYS_ELSEWHERE = (
    "[What follows|This account|The narrative here] [begins|picks up|starts] [at transfer to the floor|when {he} reached the ward], as"
    " <<continued: the [ICU|MICU] days are [written up|covered|described] [separately|in their own note]>> by [that team|the intensivist|the unit's resident]."
)
ICU_DAYS = (
    "<<continuation: [ICU course|Course in the MICU], [from admission to transfer|up to the move to the floor]>>, [by|per] [Dr. ___|the unit's resident]. "
    "{He} was [watched|monitored] for soft pressures, which [responded to|came up with] fluids. No pressors were needed."
    " The code status order was [carried over|copied] from the clinic chart, and nursing kept the family up to date."
)
ICU_BELONGINGS = (
    "[From|Per] the [ICU|MICU] [charge nurse|unit coordinator]: {his} [dentures|glasses|phone and charger], left behind at"
    " transfer to the floor, [turned up|came to light] after discharge. The family was told, and will collect from security."
    " A copy of the medication list and the code status order was [sent|faxed] to the clinic."
)
TO_ICU_AT_ONCE = "{He} went [straight|directly] to intensive care from the ED for [close monitoring|borderline pressures], and needed no pressors."
TO_ICU_LATER = "A [fresh|further] bout of rigors with hypotension [took|sent] {him} to the ICU, where fluids [were enough|sufficed]."
INATTENTIVE = "{He} was [briefly|transiently] [inattentive|muddled] early in the stay, which [cleared|passed] with [sleep|reorientation]."
LEG_STUDIES = "A leg ultrasound [showed no|was negative for] DVT, and [was repeated|was done again] when the swelling [lingered|persisted], with the same result."
LOW_MOOD = "{He} [described|admitted to] [months|many weeks] of low mood, and [agreed to try|was offered] sertraline."

FUNCTION = [
    "Lives with {his} [daughter|son], who [helps with bathing and meals|has cut back on work to look after {him}].",
    "Now spends [most of the day|over half the day] in a chair. {His} [daughter|son] does the shopping and cooking.",
    "Has needed [a walker|more help at home] for several months, and seldom leaves the house. Family lives nearby.",
]
LIVES_ALONE = "Widowed, with one son and one daughter. Lives alone in [an apartment|senior housing], with a home aide."
FULL_CODE = ["Code: Full", "Code status: full code", "CODE: Full (presumed)"]
DNR = ["Code: DNR/DNI", "Code status: DNR/DNI, per clinic chart", "CODE: DNR, DNI"]
CONTACT = "[Contact|Emergency contact]: ___ (KIN), ___"
# Each is a section, and a sentence that records no conversation with the patient.
ASIDES = (
    (
        "family",
        "[An aunt|An uncle|A cousin] [died in hospice|had palliative care for ALS|was made DNR after a stroke].",
    ),
    (
        "course",
        "{He} was [low in spirits|preoccupied], as {his} [brother|cousin|oldest friend] [has just entered|is in] hospice.",
    ),
    ("course", "[Mobility|Nutrition|Therapy] goals were [discussed|reviewed] with {him} and {his} family."),
    (
        "course",
        "{He} [declined|refused] [compression boots|a second pillow under the heels|the evening walk] [more than once|at first].",
    ),
    ("course", "A blank [MOLST|living will] was [left at the bedside|put in {his} folder] with the admission packet."),
    (
        "transitional",
        "[PCP|Outpatient team] [to take up|may wish to address] [GOC|goals of care|prognosis] [at follow-up|once {he} has recovered].",
    ),
)
