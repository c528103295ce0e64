"""What the notes say about the patient's mental state, and about the grounds for further tests."""

TITLES = ["Neuro", "Mentation", "Cognition"]
ONSET = (
    "[Since yesterday|Since last night|Over the past day|From this morning], [family say|a relative says|by report] {he} has"
    " <<altered=present: [been|seemed|become] [newly |acutely |][confused|disoriented|muddled]>>, [and answers off the point|"
    "and does not follow what is said|and gives odd replies|and loses the thread]."
)
COURSE = (
    "<<altered=present: [{His}|The] [delirium|confusion|altered mental status]>> [waxed and waned|came and went|lingered]"
    " for [two|three|four] days, [and then cleared|and had lifted by discharge|before {he} returned to baseline]."
)
_DEAF = "[{His} audiologist has since found|It has since emerged|{His} family has since found] that {his} hearing aids were dead [all that week|from before {he} came in]"
_REVIEWED = "[Geriatrics|The attending] went back over the [nursing screens|bedside testing] done in writing"
UPHELD = f"{_DEAF}. {_REVIEWED}, and <<altered=present: [found|confirms] that {{his}} [attention|thinking] was truly impaired>> [at first|on arrival], as described."
TAKEN_BACK = (
    f"{_DEAF}. {_REVIEWED}, and <<altered=withdrawn: [found|confirms] that {{his}} [attention and thinking|thinking and"
    " orientation] were intact from first to last>>; {he} simply could not hear, and the summary is corrected to that effect."
)
EXAM = "[Mental status|Mentation]: <<altered=present: [inattentive|slow to respond|easily distracted], [and cannot give|and does not give|unable to give] the [date|month|year] or [place|name of the hospital]>>"
FEVER = (
    "<<fever=present: [A fever|A spike of fever] [at triage|in the ED]>> [led to|prompted] blood cultures and [empiric|a short course of]"
    " ceftriaxone, which was stopped when [they stayed negative|nothing grew]."
)
SCAN_FOR = ["Confusion, evaluate for an acute process", "Altered mental status, rule out hemorrhage"]
WATCHED_IN_THE_ICU = "{He} was [drowsy|sleepy] enough at first to be watched in the ICU for {his} airway."
ASIDES = [
    "Family saw <<seizure=none: no seizure activity>>.",
    "There has been <<cns_infection=none: no headache or photophobia to suggest meningitis>>.",
    "{He} has had <<seizure=none: no shaking spells, and no history of seizures>>.",
]
RELATIVES_LIVER = "[A cousin|An uncle] <<liver_disease=none: [has|died of] [alcoholic |]cirrhosis>>."
FALL = [
    "{He} also fell in the [bathroom|kitchen] [yesterday|two days ago] and struck {his} head.",
    "There is a bruise over the {side} temple from a fall [yesterday|the night before].",
]

FLANK_PAIN = ["{Side} flank pain, evaluate for stone", "Flank discomfort, rule out obstruction"]
SORE_FLANK = "{He} [also mentions|has also had] [an ache|some pain] in the {side} flank."
NO_STONE = "No [urinary tract stone|obstructing calculus] or hydronephrosis."
SCANNED_FOR_PAIN = "[Passing|Brief] flank pain was imaged, and [went with|answered to] acetaminophen."
SCARRED_LIVER = (
    "<<liver_disease=present: [Shrunken|Markedly shrunken], with a [coarsely |finely |][irregular|lobulated|cobblestone] [surface|contour]>> and [an enlarged|a"
    " hypertrophied] caudate, with a [recanalized|reopened] umbilical vein and [perigastric|paraesophageal] collaterals."
)
FATTY_LIVER = (
    "<<liver_disease=none: [Mildly|Diffusely] fatty and not shrunken, with [a smooth|an even] [surface|contour]>> and a normal caudate,"
    " with no [recanalized|reopened] umbilical vein or [perigastric|paraesophageal] collaterals."
)
CIRRHOSIS_IN_THE_LIST = (
    "<<liver_disease=listed: [NASH cirrhosis|Cirrhosis|Cryptogenic cirrhosis]>>[ (per outside records)|, compensated|]"
)
_BIOPSY = "[Last month|Some weeks ago|This spring|Not long ago] [{his} gastroenterologist|{his} GI doctor] [arranged|obtained] a transjugular core biopsy with wedged pressures, which"
_LABEL = (
    "the diagnosis of [advanced|end-stage] hepatic scarring [on {his} problem list|that {his} problem list carries]"
)
BORNE_OUT = (
    f"{_BIOPSY} <<liver_disease=present: showed [F4|stage 4] scarring and a [raised|high] gradient, and [bore out|upheld]"
    f" {_LABEL}>>."
)
DISPROVED = (
    f"{_BIOPSY} <<liver_disease=disproved: showed [no|not a trace of] scarring and a normal gradient, and"
    f" [overturned|did away with] {_LABEL}>>."
)

_SMALL_MEALS = "{He} [has eaten|has kept to|has preferred] [small, bland|light, frequent] meals ever since [an ulcer|a peptic ulcer] [perforated|burst] [in {his} thirties|decades ago|when {he} was a young {man}], and"
ANTRUM_REMOVED = f"{_SMALL_MEALS} <<gut_surgery=present: the antrum and pylorus were [taken out|removed], with a loop of jejunum [joined|sewn] to the remnant>>."
ULCER_PATCHED = f"{_SMALL_MEALS} <<gut_surgery=none: the hole, just [past|short of] the pylorus, was closed with [a Graham|an omental] patch, with nothing [taken out|removed]>>."
_BOWELS = "{His} bowels have been [on the loose side|somewhat irregular|unpredictable] ever since [a volvulus|a twisted gut] [in {his} forties|decades ago|in middle age], when [they|the doctors] [took out|had to remove]"
ILEUM_REMOVED = f"{_BOWELS} <<gut_surgery=present: the cecum with the [two feet|60 cm|half meter] of small intestine [leading into it|just upstream of it]>>."
SIGMOID_REMOVED = f"{_BOWELS} <<gut_surgery=none: [a foot|30 cm] of the sigmoid, and left the cecum and the small intestine [alone|in place]>>."

NEGATIVE = ["NEG.  SPECIMEN RECEIVED SHORT, RUN ONCE.", "Short sample, result checked.  NEG."]
NOT_RUN = ["QNS.  SPECIMEN RECEIVED SHORT, NOT RUN.", "Short sample, unable to perform.  QNS."]
TOX_CLAIMED = [
    "A tox screen was [sent|requested] along with the other metabolic studies.",
    "Toxicology was [sent|added on] in the ED.",
]
_DYE = "[In reconciling the injector log|On a check of the contrast log|During a routine audit], [we found|the technologist found] that a [syringe|dose] of [Omnipaque|iohexol]"
DYE_FIRST = f"{_DYE} <<only_with_contrast: [went in|was injected] [before the first image|ahead of the only series]>> of this study, [in error|by mistake], and the technique above should be read so."
NO_DYE = f"{_DYE} was [drawn up|loaded] [before the first image|ahead of the only series] of this study, [in error|by mistake], and was thrown away unused."

MENINGITIS = (
    "With [fever and a stiff neck|headache, fever and photophobia] [on arrival|in the ED], <<cns_infection=present: there was"
    " [real|strong|early] concern for [meningitis|meningoencephalitis]>>, and {he} was covered [empirically|with antibiotics]."
)
PUNCTURE_DONE = "[A lumbar puncture|LP] was uncomplicated, and the fluid was bland."
PUNCTURE_UNSAFE = (
    "[Anesthesia|Neurology|The procedure team] <<excuse=lumbar_puncture: would not [put a needle in {his} back|tap {him}]>>"
    " [with apixaban on board|so soon after apixaban], [for fear of|given the danger of] [an epidural|a spinal] [hematoma|bleed]."
)
PUNCTURE_PLANNED = "A tap was [penciled in|talked of] for the next morning, by which time {he} looked better."
_NECK = "[While {he} was febrile|On the first night|In the ED] {his} neck [would not flex|resisted flexion], which the [resident|admitting doctor] [read as|took for]"
NECK_AGREED = f"{_NECK} <<cns_infection=present: [infected|inflamed] meninges, and the [neurologist|attending] [thought the same|read it the same way]>>."
NECK_IN_DOUBT = (
    f"{_NECK} <<cns_infection=doubtful: [infected|inflamed] meninges and the [neurologist|attending] put down to [old arthritis|spondylosis]>>;"
    " [neither persuaded the other|each kept to that view]."
)
SEIZURE = (
    "[On the first evening|Soon after {he} came up|The night {he} came in] [a nurse|an aide|the intern] <<seizure=present: [saw|watched] {his} {side} arm"
    " [jerk|beat] rhythmically for [a minute|two minutes]>> with {his} eyes [forced|pulled] to one side, after which {he} [slept heavily|was hard to rouse]."
)
_SPELL = "[Left out above|Omitted from the course|To add to the course]: on the first night {he} [shook|trembled] all over for [a minute|some seconds]."
SPELL_IN_DOUBT = (
    f"{_SPELL} <<seizure=doubtful: The [covering resident|night intern] took it for a [convulsion|fit], and the [neurology fellow|attending],"
    " who was also there, for [shivering|a chill]>>; [neither has persuaded the other|each keeps to that view]."
)
SPELL_EXPLAINED = (
    f"{_SPELL} <<seizure=none: The [covering resident|night intern] took it for [shivering|a chill] and no [convulsion|fit], as did the [neurology fellow|attending]>>,"
    " who was also there; {he} talked throughout, and it stopped with a blanket."
)
