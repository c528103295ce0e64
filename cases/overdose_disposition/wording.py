"""What the summaries say of the overdose and of what followed."""

HEROIN = [
    "{He} [reported|admitted to] [injecting|snorting] heroin, {his} first use after some weeks without.",
    "{He} had used [a bag|{his} usual amount] of heroin from a new [supplier|source].",
]
SEDATIVE = [
    "{He} had taken several tablets sold to {him} as [clonazepam|alprazolam].",
    "A bag of loose tablets, which {he} said were [clonazepam|alprazolam], was in {his} pocket.",
]
HEROIN_ALONE = "{He} [said|maintained] that {he} had <<taken=short_acting: used heroin and nothing else>>, [from a new source|bought on the street]."
LEFTOVERS = (
    "{He} had [swallowed|taken] <<taken=earlier_supply: [what remained|the rest|all that was left] of the pain [tablets|pills] that we"
    " sent {him} home with after {his} hip was [pinned|repaired]>>; the bottle [was not found|had been thrown out]."
)
LONG_SUPPLY = "<<supply=long_acting: OxyCODONE SR (OxyconTIN) 10 mg PO Q12H>>"
SHORT_SUPPLY = "<<supply=short_acting: OxyCODONE (Immediate Release) 10 mg PO Q6H:PRN pain>>"

_RESCUERS = "[Paramedics|Firefighters|Police officers|The first responders|The EMS crew]"
_ANTIDOTE = "[naloxone|Narcan]"
_WOKE = "[{his} breathing picked up|{he} began to stir|{he} opened {his} eyes|{he} partly woke|{his} color improved]"
FIELD_NALOXONE = f"{_RESCUERS} <<naloxone=given: [gave|administered] [2 mg of intranasal|4 mg of intranasal|0.4 mg of IM|a dose of] {_ANTIDOTE}>> [at the scene|before transport|on finding {{him}}], and {_WOKE}."
NO_FIELD_NALOXONE = f"{_RESCUERS} <<naloxone=not_given: [did not give|saw no need for] {_ANTIDOTE}>>, and {{he}} came in on [nasal oxygen|a face mask]."
_HELPER = "[A bystander|Someone in the building|A shop clerk] [had|carried|fetched] the [opioid reversal|opioid antidote] [spray|nasal spray]"
SPRAY_USED = f"{_HELPER} and <<naloxone=given: [used it on {{him}}|put it up {{his}} nose]>> [before the crew took over|while waiting for the crew]."
SPRAY_UNUSED = f"{_HELPER} and <<naloxone=not_given: [was still unwrapping it|had not got it open]>> [when the crew took over|when the crew came], and it went unused."
REDOSED = f"{{He}} [grew drowsy again|became sleepy again|nodded off again] [on the floor|after admission|on the unit], and <<naloxone=given: [needed|was given|responded to] [more|further|repeat] {_ANTIDOTE}>>."
DRIP = f"[Sedation kept returning|{{He}} kept slipping back into sleep|The boluses wore off quickly], so {{he}} <<naloxone=given: [went on|was placed on|needed] a {_ANTIDOTE} [drip|infusion]>> in the ICU, which was [weaned off|tapered and stopped]."
BRIEF_COURSE = "Admitted after an unintentional overdose. Breathing and arousal were checked often, and ECG showed normal intervals."
WENT_HOME = [
    "{He} was awake and eager to be gone, and left with a friend.",
    "{He} was walking the hall and asking for {his} clothes, and left by taxi.",
]

_SPECIALIST = (
    "[Addiction psychiatry|Addiction medicine|A social worker|Our recovery coach|The substance use nurse practitioner]"
)
SEEN = (
    f"{_SPECIALIST} <<contact=done: [saw {{him}}|met with {{him}}|sat with {{him}}|came to the bedside]>> and"
    " [went over|talked through|discussed] [triggers and safer use|programs near {his} home|the risk of using alone|ways back into treatment]."
)
NOT_SEEN = "<<contact=not_done: Social work was consulted>>, and the request [was still in the queue|had not been picked up] when {he} left."
_CHECKED = "[In signing the chart|On going through the consult notes|After a query from medical records], I [found|learned] that the bedside [talk|conversation] about drug use described in the summary"
WRONG_BED = f"{_CHECKED} <<contact=withdrawn: was with the patient in the [next|other] bed>>, whose note had been [misfiled here|filed in this chart]. Nobody from that service reached {{Mr}} ___."
WRONG_DAY = f"{_CHECKED} was filed at first under the patient in the [next|other] bed, and has [been moved|now been refiled]. Nobody from that service saw the neighbor."
ADVICE_ONLY = [
    "The intern <<contact=not_done: [urged|advised] {him} to stop using>>, and left a printed list of addiction programs.",
    "{He} was told on rounds that another overdose could kill {him}, and was <<contact=not_done: handed a leaflet on addiction>>.",
]

KIT = (
    f"[Before {{he}} left|On the way out|Ahead of discharge], [{{his}} nurse|the charge nurse|the day nurse] <<kit=done: [gave|handed] {{him}} a {_ANTIDOTE}"
    " [kit|rescue kit|nasal spray]>> [to keep at home|to carry|for {his} household] and [showed|taught] {him} how it is used."
)
KIT_DEFERRED = f"<<kit=not_done: PCP to consider [prescribing|offering] a {_ANTIDOTE} kit>> at the first visit."
_PHARMACY = "Pharmacy, which [counts|tracks] the rescue kits, [reports|tells me] that"
_PHONE = "{He} [has not answered our calls|could not be reached]."
KIT_TWO_ACCOUNTS = f"{_PHARMACY} <<kit=doubtful: none left its shelf or the unit's [that week|during the stay] and holds that {{he}} cannot have [had|been shown] one, while the nurse [is sure of|clearly recalls|stands by] the handover>>. {_PHONE}"
KIT_ONE_ACCOUNT = f"{_PHARMACY} none left its shelf [that week|during the stay], but that one is gone from the unit's, which fits the handover that the nurse [is sure of|clearly recalls|stands by]. {_PHONE}"

OFFERED = (
    "[We|The team|The attending] <<medication=done: [offered|proposed] [to start|a trial of] [buprenorphine|Suboxone|methadone]>>"
    " [with a bridge to a clinic|once {he} was clear-headed|on two occasions], but {he} [was not ready|preferred to try on {his} own|declined]."
)
WITHDRAWAL = "Withdrawal was [followed|tracked] with COWS scores, which [stayed low for the most part|were mostly low]."
_SHORT_COURSE = (
    "[A few days|A short course] of low-dose buprenorphine [helped|was used] after {he} [wrenched|strained] {his} back."
)
FOR_PAIN = f"{_SHORT_COURSE} The pain service <<medication=for_pain: wrote for it as an analgesic and nothing more>>, and the [night|covering] attending's note says the same."
TWO_PURPOSES = f"{_SHORT_COURSE} <<medication=doubtful: The pain service, which co-signed the order, [calls it|wrote it up as] an analgesic and nothing more; the [night|covering] attending who [entered|placed] it [calls it|wrote it up as] [an induction|the start of maintenance] for {{his}} [dependence|heroin use]>>."

RELATIVES = [
    "A [cousin|nephew] <<medication=not_done: is on [methadone|Suboxone]>> for addiction.",
    "A [niece|cousin] <<revived=other: survived an overdose>> thanks to a neighbor's Narcan kit.",
]
PRIOR_OVERDOSE = "<<revived=patient: Heroin overdose [in ___|two years ago], reversed by EMS>>"
_SHAKEN = "{He} [asked us to avoid|was wary of|wanted to do without] [anything sedating|sleeping pills|sleep aids], [remembering|thinking of] the [night|time] in ___ that"
_FRIEND = "{his} [roommate|cousin|friend]"
_TOOK = "[snorted crushed OxyContin|shot up Dilaudid|snorted crushed Roxicodone]"
_BACK = "went [gray and limp|limp and dusky], and had to be bagged by [the fire department|firefighters] [before coming to|before waking]"
WAS_REVIVED = f"{_SHAKEN} <<revived=patient: {{he}} {_TOOK} in front of {_FRIEND}, {_BACK}>>."
SAW_A_REVIVAL = f"{_SHAKEN} <<revived=other: {_FRIEND} {_TOOK} in front of {{him}}, {_BACK}>>."

AMNESIA = "{He} had trouble holding new memories after waking. Neurology saw {him}, and will give an opinion after testing at rehab."
MRI_INJURY = "Faint symmetric diffusion signal in the hippocampi, of uncertain significance."
_OPINION = "Neurology has [now tested {him}|seen {him} again] at rehab. [They attribute|Dr. ___ attributes] the [memory trouble|amnesia] to"
LASTING = f"{_OPINION} <<brain_damage=lasting: [hippocampal cells lost|injury to the hippocampi] [while {{he}} lay barely breathing|during the time that {{he}} was short of oxygen], and [it is not expected to recover|it will be with {{him}} for life|no recovery is expected]>>."
PASSING = f"{_OPINION} <<brain_damage=passing: [drug effect and poor sleep|a lingering drug effect] rather than to [the time that {{he}} lay barely breathing|any shortage of oxygen], and [it has fully cleared|{{he}} now tests normally]>>."
