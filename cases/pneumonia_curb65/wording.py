"""What the notes say of the presentation, of the past, and of where the patient went."""

STORY = [
    "{Mr} ___ is a ___ year old {man} brought in by family with [five days|about a week] of cough, now productive of [yellow|green] sputum. Since yesterday {he} has had fevers and shaking chills, has eaten little, and gets short of breath crossing a room.",
    "___ y/o {man} presenting with fever and cough. The illness began [last week|several days ago] as a head cold, then settled in {his} chest. Over two days {his} breathing has grown more labored, and {he} has stayed in bed and taken only sips of fluid.",
    "This is a ___ {man} with several days of worsening cough, [rigors|night sweats] and dyspnea. A relative who stopped by today thought {he} looked much worse and called an ambulance. Over-the-counter cough syrup had given no relief.",
]
NEGATIVES = [
    "There has been no chest pain, hemoptysis, leg swelling, vomiting or diarrhea, and no choking with meals. No recent travel, antibiotics or known TB exposure. A [grandchild|neighbor] had a cold last week.",
    "No sick contacts or recent travel are known. There is no report of orthopnea, calf pain, abdominal pain, urinary symptoms, headache, stiff neck, rash or falls, and no witnessed aspiration.",
]

_THEN = "[On arrival|In the ED|At triage|When first seen|On presentation|On reaching the hospital|With the triage nurse|At the first ED assessment]"
_KIN = "[daughter|son|sister|niece]"
CLEAR = (
    f"{_THEN} {{he}} was <<mental=clear: [fully oriented|oriented x3|mentating normally|clear-headed]>>[ though tired| despite the fever|], and"
    " [gave {his} own history|could recount the week in detail|listed {his} medicines from memory|answered every question sensibly]."
)
CONFUSED = (
    f"{_THEN} {{he}} <<mental=confused: [could not give the month or say where {{he}} was|answered questions wide of the mark|"
    "gave muddled answers about the date and place|seemed disoriented to place and date]>>[ despite prompting| on repeated asking|], [which is not like {him}|"
    "although {he} is normally sharp|a change from {his} last visit|which had not been noted before]."
)
_LATER = "[Correction to the HPI|Clarification of the history|Amendment after a call from the family]."
_NO_AIDS = "[had come in without {his} hearing aids|had dead batteries in {his} hearing aids]"
_RETESTED = "[once the questions were written down|with an amplifier|when asked again in writing] [minutes later|at the same sitting]"
ONLY_DEAF = f"{_LATER} {{He}} {_NO_AIDS}, and {_RETESTED} <<mental=clear: [{{he}} got every answer right|{{his}} thinking proved entirely normal]>>."
DEAF_AND_CONFUSED = f"{_LATER} {{He}} {_NO_AIDS}, but {_RETESTED} <<mental=confused: [{{he}} did no better|{{his}} answers were just as far off]>>."
QUOTED_SCORE = [
    "<<quoted_score: The ED sign-out gave a CURB-65 of SCORE>>.",
    "<<quoted_score: CURB-65 was [listed|entered] as SCORE>> in the admitting note.",
]

_NEXT = "[After the first doses|Once antibiotics were running|After a few hours downstairs|Following the ED workup|With treatment under way|When a bed came free]"
_SENT = "{he} [went to|was admitted to|was taken to|was sent up to|moved to]"
TO_WARD = f"{_NEXT}, {_SENT} [the medical floor|a general medicine ward|the floor|a ward bed][ on nasal cannula| on low-flow oxygen|][, with q4h vitals|, with spot oximetry|]."
TO_ICU = f"{_NEXT}, {_SENT} the [MICU|ICU|medical ICU], and [later moved to the floor|was called out on the second or third day|came out to the ward afterwards]."
TO_TELEMETRY = "{He} [went from the ED to|was admitted to] a cardiology bed <<reason=no_reason: as general medicine [was full|had none open]>>."
OXYGEN = "Oxygen was [titrated to {his} saturation|adjusted as needed], and [then weaned off|was off before discharge]."
MIND_CLEARED = "{He} was [conversing|talking] sensibly [well before discharge|by the middle of the stay]."
ICU_DECLINED = (
    "[A bed in the unit|MICU admission|Transfer to the ICU] was [offered|recommended|advised] [in the ED|at the outset|on arrival], but"
    " <<reason=ward_chosen: {he} [declined|would not hear of it|turned it down]>>, [understanding the risk|after a frank talk|with {his} family's support]."
)
_SODIUM = "{His} sodium [on arrival|in the ED] was [low|down], [likely from SIADH|from SIADH and poor intake]"
SODIUM_FORCED = (
    f"{_SODIUM}, and <<reason=comorbidity: [correcting it|bringing it up safely] took [q2h draws|labs every two hours], which"
    " [no floor here will do|nursing can only do in the unit|ruled out a floor bed]>>."
)
SODIUM_INCIDENTAL = (
    f"{_SODIUM}, and <<reason=no_reason: [correcting it|bringing it up safely] took [only fluid restriction and routine labs|nothing beyond routine labs], which"
    " [any floor could have done|had no bearing on {his} bed]>>."
)

_FILM = "[Focal|Patchy|Ill-defined] [airspace opacity|opacity] at the {side} [base|lung base]"
OPACITY = (
    f"<<film=pneumonia: {_FILM}, [compatible with|consistent with|likely] [pneumonia|early pneumonia|consolidation]>>."
)
_COMPARED = "[Outside films|Older studies|Films from another hospital] [have since been loaded|are now available]. The {side} basilar [density|shadow] [described above|in question]"
OPACITY_RETRACTED = f"{_COMPARED} <<film=other: is [unchanged over years|long-standing], and is [a prominent fat pad|only pericardial fat]; the lungs are clear>>."
OPACITY_UPHELD = f"{_COMPARED} <<film=pneumonia: is [new since then|not present on them], and is [infection rather than a fat pad|true consolidation, not pericardial fat]>>."

_CRASH = "{He} [has been wary of hospitals|has disliked hospitals|has not driven at night] since [a car crash|a motorcycle accident|a highway collision] in {his} [twenties|thirties]"
_SPLEEN = "{his} [ruptured|torn|bleeding] spleen"
_AFTERMATH = "and {he} [spent a month in bed|was off work for a year|was slow to walk again]"
SPLEEN_GONE = f"{_CRASH}, when <<spleen=gone: surgeons [had to take out|could not save] {_SPLEEN}>> {_AFTERMATH}."
SPLEEN_KEPT = f"{_CRASH}, when <<spleen=kept: surgeons [were able to repair|managed to save] {_SPLEEN}>> {_AFTERMATH}."
DIVERTICULITIS = {
    "bowel": "Sigmoid diverticula, with wall thickening and adjacent fat stranding. No obstruction.",
    "peritoneum": "No free air or drainable collection.",
}
DIVERTICULITIS_IMPRESSION = "[Acute uncomplicated|Uncomplicated] sigmoid diverticulitis."
_NO_LESION = "No [mass or collection|collection or suspicious lesion] [is seen|is present]."
_BOWEL = "[the colon|the stomach|a loop of jejunum] [lies|sits] [just beneath|high under|close to] the diaphragm"
ABSENT_ON_CT = f"{_NO_LESION} <<spleen=gone: The organ itself [has been removed|was taken out in the past|has been excised]>>, and {_BOWEL}. Adrenals are normal."
PRESENT_ON_CT = f"{_NO_LESION} <<spleen=kept: The organ itself [is normal in size|is intact|enhances evenly]>>, and {_BOWEL}. Adrenals are normal."

_KEEPING_VIGIL = "[Having sat with|After watching|Having stayed beside] {his} [brother|cousin|closest friend]"
_SAID = "{he} [told us|made clear|stated] that"
_HOWEVER_ILL = "[however ill {he} gets|whatever the illness]"
REFUSES_OUTRIGHT = f"{_KEEPING_VIGIL} [on a ventilator|through weeks on machines], {_SAID} <<wish=refuses: {{he}} [is never to be moved to|will never agree to|does not ever want] [critical care|a critical care bed|intensive care]>>, {_HOWEVER_ILL}."
_BEDSIDE = (
    f"{_KEEPING_VIGIL} through [weeks|a last month] on [pressors|Levophed] and [a vent|CRRT] in the unit, {_SAID}"
)
REFUSES = f"{_BEDSIDE} <<wish=refuses: {{he}} [is never to be moved|will at no time agree to be sent] to such a place, and [a regular floor|an ordinary ward] is {{his}} limit>>, {_HOWEVER_ILL}."
FEARS = f"{_BEDSIDE} <<wish=accepts: {{he}} [dreads but agrees to|fears but consents to] being [moved|sent] to such a place, if [a regular floor|an ordinary ward] is not enough>>."
_THOUGHT = f"[With a grandchild on the way|After talking it over with {{his}} {_KIN}|Having spoken with {{his}} pastor]"
_LIMIT = "the [limit|restriction] {he} [once|earlier] [placed|put] on where {he} may be treated"
_THE_UNIT = "[a move|a transfer] to the unit, [pressors and all|with all that is done there], if {he} [ever needs it|becomes sick enough]"
CHANGED_MIND = f"{_THOUGHT}, {{he}} <<wish=accepts: [has lifted|has dropped] {_LIMIT}, and now [agrees to|consents to] {_THE_UNIT}>>."
SAME_MIND = f"{_THOUGHT}, {{he}} <<wish=refuses: [holds to|stands by] {_LIMIT}, and still [rules out|says no to] [a move|a transfer] to the unit, [pressors and all|with all that is done there], even if {{he}} [needs it|becomes very sick]>>."
