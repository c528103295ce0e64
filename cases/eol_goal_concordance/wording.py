"""What the summaries say of the last days, and of the patient's wishes in earlier years. KIN stands for a relative."""

DECLINE = [
    "After a brief improvement {he} [worsened|deteriorated] despite antibiotics, and became [obtunded|less and less responsive].",
    "The infection [did not come under control|progressed despite treatment], and by the middle of the stay {he} could no longer speak for {him}self.",
]
SHOCK = [
    "{He} developed septic shock, for which [norepinephrine|Levophed] was begun.",
    "Blood pressure fell despite fluids, and {he} was put on [norepinephrine|pressors].",
]
SHOCK_RESOLVED = (
    "The shock [resolved|eased] and the drip was weaned off, but {he} [never woke|did not regain alertness]."
)
INTUBATED = [
    "{He} was intubated for [hypoxemic respiratory failure|worsening hypoxemia].",
    "Respiratory failure [followed|set in], and the [night|covering] team intubated {him}.",
]
EXTUBATED = "{He} was [compassionately|palliatively] extubated[ with family present|]."
DIALYZED = [
    "{His} kidneys failed, and with the family's consent CRRT was started for [acidosis|volume overload].",
    "Anuric renal failure followed. Renal was consulted, the family consented, and {he} was put on [CRRT|continuous dialysis].",
]
TRANSFUSED = "Hemoglobin [drifted|fell] below 7 [without overt bleeding|with no source of bleeding found], and {he} was transfused."
EFFUSION = "A large {side} pleural effusion had [built up|accumulated], seen on bedside ultrasound."
ARREST = "{He} later had a PEA arrest, and CPR did not restore a pulse."
DISTRESS = "[Toward the end|In the last hours] {he} had [spells of labored breathing|some tachypnea and restlessness]."
DEATH = [
    "{He} died on ___ in the ICU. The family declined an autopsy.",
    "{He} was pronounced dead on ___, and the attending was notified. Autopsy was [declined|not requested].",
    "{He} expired on ___. The medical examiner [declined|waived] the case.",
]

_MEETING = "[At a family meeting with|After the family met with|After a family meeting led by] [the attending|the ICU team|Dr. ___|the fellow][ on ___|]"
_OUTLOOK = "[given|in view of|in light of] [{his} poor prognosis|the lack of recovery|{his} continued decline]"
COMFORT = (
    f"{_MEETING}, and {_OUTLOOK}, <<goal=comfort: [{{he}} was transitioned to CMO|care was changed to comfort measures only"
    "|the focus of care was shifted to comfort]>>."
)
DNR = (
    f"{_MEETING}, and {_OUTLOOK}, <<goal=dnr_or_dni: [{{he}} was made|code status was changed to] DNR/DNI>>, with"
    " [all other treatment to go on|other treatment unchanged]."
)
LIMITED = "As {he} [declined|grew worse], {he} was made DNR/DNI [after a talk with|with the agreement of] {his} [children|family]."
REVERSED = (
    "[Around the same time|At about that time], {his} [children|family] [thought it over|reconsidered|spoke with Dr. ___]"
    " and <<goal=full_code: had the [code status|status] [changed back|returned] to full code>>."
)

# A twin's sentence on the patient's wishes has the same opening as the other's.
_KIDNEYS = (
    "[Having driven|After years of taking|Having long accompanied] {his} [cousin|neighbor|closest friend] to"
    " [DaVita|Fresenius] for four-hour runs [three times a week|every other day], {he} [made clear|explained|spelled out] to"
    " [the attending|Dr. ___|the resident] that"
)
_CLEANSING = "[an artificial kidney|a kidney machine] of any kind is"
NO_DIALYSIS = f"{_KIDNEYS} <<refusal=dialysis: {_CLEANSING} [out of the question|off the table] for {{him}}>>, [even for a few days|even briefly] in an ICU, [and knew that this could be fatal|though it cost {{him}} {{his}} life]."
WOULD_DIALYZE = f"{_KIDNEYS} <<acceptance=dialysis: {_CLEANSING} [fine by|all right with] {{him}} if needed>>, [even for years|even for good], [and knew that this could be hard|though it cost {{him}} {{his}} free time]."
LIVING_WILL = (
    "[During this stay|Before discharge|Of {his} own accord], {he} [completed|signed|drew up] a living will"
    " <<refusal=ventilation: [that rules out|refusing|that declines] [mechanical ventilation|intubation|a ventilator]>>"
    " [in any circumstances|for any length of time|whatever the illness]."
)
LIVING_WILL_LISTED = (
    "<<listed_refusal=ventilation: Living will [on file|signed ___]: no [mechanical ventilation|intubation]>>"
)
_SECOND_THOUGHTS = (
    "[Since|After] [a neighbor|a cousin|an old coworker] [spent a week|was kept for days] sedated on assist-control, {he} has"
    " [reread|gone back over|looked again at] {his} own written [instruction|ban] against invasive [breathing|airway] support,"
    " and [assured|informed] [us|the attending|Dr. ___] that"
)
_IN_NEED = "[a time comes when {he} cannot breathe unaided|{his} breathing gives out]"
TAKEN_BACK = f"{_SECOND_THOUGHTS} <<acceptance=ventilation: it is [void|scrapped] and {{he}} is to have such support>> if {_IN_NEED}."
REAFFIRMED = f"{_SECOND_THOUGHTS} <<refusal=ventilation: it [stands|holds] and {{he}} is to have no such support>> if {_IN_NEED}."

# THEM is the pronoun of KIN.
_VISITS = "{His} KIN [visited|came in|stopped by] [most afternoons|after work each day|on several evenings]. [During one such visit|On one of these visits|At the last of these visits], the patient"
_FORM = "the [state's|standard] legal form that [puts|places] THEM in charge of [medical care|all medical treatment] [whenever the patient cannot direct it|if the patient becomes too ill to direct it]"
_WITNESSES = "[two volunteers|two nurses|the clerk and an aide]"
SIGNED = f"{_VISITS} <<agent=KIN: [filled in|completed] and executed {_FORM}>>, with {_WITNESSES} attesting."
UNSIGNED = (
    f"{_VISITS} <<unsigned_form: [was handed|read through] {_FORM}, but left it blank>> and sent {_WITNESSES} away."
)
CHILDREN = "Widowed, with one son and one daughter. [Lives alone|Lives in senior housing], and [is independent|manages with little help]."
CONTACT = "[Contact|Emergency contact]: ___ (KIN), ___"

_AWAITED = "[could fly in|could get here|arrived] from [overseas|the West Coast|out of state]"
REQUESTED = (
    "<<request=KIN: {His} KIN [asked|requested] that [the pressor|the drip|blood pressure support] be"
    f" [kept going|left running|continued]>> until a grandchild {_AWAITED}, [and we agreed|and this was done|which we did]."
)
_CORRECTION = "[On review with|After checking with|Per] [the night resident|the bedside nurse|the covering fellow], [one detail of|a point in|a line in] the last day's account [needs correcting|was wrong]"
REQUEST_WITHDRAWN = (
    f"{_CORRECTION}: <<request_withdrawn: the wait for a traveling relative [concerned|was for] [the patient next door|another patient],"
    " and {his} own family had [sought no delay|not sought more time]>>. The infusion ran on [for want of a stop order|because nobody discontinued it]."
)
REQUEST_STANDS = (
    f"{_CORRECTION}: the wait for a traveling relative [concerned|was for] [a niece|a nephew], and not one of {{his}} own grandchildren."
    " The infusion ran on [until that visit was over|until the visitor had come]."
)
DIVIDED = (
    "<<request=KIN: {His} KIN [then|afterward] [asked|pressed] for the ventilator to [stay on|be continued]>> [a few more days|through the week],"
    " <<dispute=relatives: while {his} OTHER [wanted it off at once|was for stopping that day]>>, and"
    " <<dispute=relatives: [each held to that view|neither gave way]>>; it [was left running|stayed on] [meanwhile|to the end]."
)
FOR_RELIEF = (
    "It was [tapped|drained] [at the bedside|by the fellow|under ultrasound] <<relief: to [ease|relieve] {his}"
    " [air hunger|breathlessness|work of breathing]>>, and [about a liter|some 800 mL|over a liter] [came off|was removed]."
)
PURPOSE_DISPUTED = (
    "[At the unit's debriefing|At the team's review of the death|At the debriefing], [the fellow|the resident|the operator]"
    " <<dispute=clinicians: [described|recalled] the pleural tap as meant for {his} breathing>>, and [the attending|Dr. ___]"
    " <<dispute=clinicians: as [a search for empyema|a last try at source control] and nothing else>>."
    " [Both accounts are in the minutes|The minutes give both accounts], and [take the place of|supersede] the one in the summary."
)

RELATIVES = [
    "An [aunt|uncle] refused dialysis and died in hospice.",
    "A cousin died in an ICU, after being made CMO and taken off a ventilator.",
]
# Each sounds like a wish or an appointment, and is neither.
ASIDES = (
    "{He} [declined|refused] [compression boots|the evening walk] [more than once|at first].",
    "A blank health care proxy form came with the admission packet, and {he} [left it in the folder|did not fill it in].",
    "{He} did not want [a bed alarm|to be woken for vital signs], and {his} wishes were [respected|followed] where possible.",
    "A leaflet on advance directives was [left at the bedside|put in {his} folder], as for all patients.",
)


def about(text: str, kin: str) -> str:
    """Return a wording with the son or the daughter filled in."""
    return text.replace("KIN", kin).replace("THEM", "him" if kin == "son" else "her")
