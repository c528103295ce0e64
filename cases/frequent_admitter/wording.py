"""What the notes say about life between admissions."""

SOCIAL = ["___", "___\nFormerly worked as a ___.", "___\nBorn and raised in ___."]
DENIED = [
    "There is <<no_driver: no concern for non-adherence>>, as {his} refills [are on time|have been regular].",
    "{He} <<no_driver: has not missed doses>> of {his} medications, which [{his} pharmacy|the refill history] bears out.",
    "{He} has <<no_driver: kept [each|every one] of the clinic appointments>> booked for {him}.",
    "{He} was <<no_driver: seen in follow-up by {his} PCP>> [recently|a few weeks ago] and was doing well then.",
    "<<no_driver: {His} [brother|cousin] drinks alcohol heavily>>, which [worries|upsets] {him}.",
]
POOR_ADHERENCE = (
    "{He} [admits to|acknowledges|volunteers] <<driver=non_adherence: poor adherence to {his} [medications|regimen]>>"
    " [over|during] the [weeks|month] before this admission, [as the copays went up|having lost {his} drug coverage|since a mix-up with {his} insurer]."
)

_FEET = "{He} [puts this down to|blames this on] [keeping {his} boots on|staying in {his} shoes] [day and night|around the clock]"
_CAR = "in the back of {his} [Buick|Corolla|Chevy]"
IN_THE_CAR = f"{_FEET}, <<driver=housing: having [bedded down|spent every night] {_CAR} for the [past six weeks|last two months]>>, that being the only [roof|address] {{he}} has."
ONCE_IN_THE_CAR = f"{_FEET} <<no_driver: [thirty|some forty] years ago, when {{he}} [bedded down|spent every night] {_CAR} for a [winter|summer]>>, that being the only [roof|address] {{he}} had."

_DYSPNEA = "[persistent|ongoing] dyspnea, [had been|was]"
_PILL = "{his} daily [water pill|diuretic]"
STRETCHING_PILLS = f"{_DYSPNEA} <<driver=non_adherence: taking {_PILL} [every third day|twice a week] at home to [make it last|stretch the supply]>>, [assess|evaluate] for [edema|effusion]"
TAKING_PILLS = f"{_DYSPNEA} <<no_driver: taking {_PILL} [every morning|without fail] at home and [has plenty left|has a full supply]>>, [assess|evaluate] for [edema|effusion]"

_CONFIDES = "{He} [mentioned|let on|confided] to [the night nurse|a student|the respiratory therapist] that {he}"
_PUFFERS = "{his} [daily|everyday] puffers"
_DRAWER = f"had [left {_PUFFERS} in a drawer|not touched {_PUFFERS}|let {_PUFFERS} gather dust]"
LAPSE_BEFORE = f"{_CONFIDES} <<earlier_driver=non_adherence: {_DRAWER} for [the month|some weeks] leading up to {{his}} last stay with us>>, but has used them ever since."
LAPSE_AFTER = f"{_CONFIDES} <<driver=non_adherence: {_DRAWER} for [a week|ten days] following {{his}} last stay with us>>, but had always used them until then."
NO_LAPSE = f"{_CONFIDES} <<no_driver: had never once [left {_PUFFERS} in a drawer|let {_PUFFERS} gather dust], leading up to {{his}} last stay with us or since>>."

_NURSE = "The visiting nurse [phoned|called] after [her first|the first] visit, and has [learned|found out] that {his} [niece|nephew], on whom {he} [relies|depends] for [meals and bathing|washing and meals],"
HELP_GONE = f"{_NURSE} <<driver=caregiver: [moved out of state|took a job abroad] a month before this admission, and nobody [stepped in|took over]>>."
HELP_REPLACED = f"{_NURSE} <<no_driver: [moved out of state|took a job abroad] a month before this admission, and a daughter [stepped in|took over] the same day>>."
NEEDS_HELP = "___\nNeeds help with bathing and meals."

LISTED_HOMELESS = (
    "___\n<<driver=housing: Homeless, [stays|staying] at [the ___ shelter|a shelter downtown]>>[ most nights|]."
)
_MAIL = "[Dressing|Skin care] supplies will be [mailed|delivered] to"
_FLAT = "[a subsidized apartment|a flat in senior housing|a studio near the park]"
HAS_A_HOME = f"{_MAIL} {{his}} own door, as {{he}} <<untrue=housing: has [lived in|held the lease on] {_FLAT} for the [past|last] [three|four] years>>."
WAITS_FOR_A_HOME = f"{_MAIL} our front desk, as {{he}} <<driver=housing: has [been waiting for|been on the list for] {_FLAT} for the [past|last] [three|four] years>>."

ALSO_WHEEZED = [
    "{His} COPD flared alongside the infection, with [diffuse|marked] wheeze, and {he} had prednisone and nebulizers.",
    "{He} was also [tight and wheezy|wheezing widely] from {his} COPD, which [eased|settled] on prednisone and nebulizers.",
]
_QUERY = (
    "[On review with|After a query from] the [coding|documentation] office, Dr. ___ [went over|reread] the course, and"
)
_NEEDED_A_BED = "was what [called for a hospital bed|occasioned the stay], and is to be listed first"
COPD_AFTER_ALL = f"{_QUERY} <<principal=airways: finds that the COPD [flare|exacerbation] {_NEEDED_A_BED}>>, with the pneumonia [second|as a secondary diagnosis]."
PNEUMONIA_STANDS = f"{_QUERY} finds that the pneumonia {_NEEDED_A_BED}, with the COPD [flare|exacerbation] [second|as a secondary diagnosis]."

_EARS = "{He} [was anxious|asked more than once] about [going deaf|harm to the drum], [knowing|mindful of] what"
_TOURS = "[four|five|six] years as a [petty officer on the flight deck of the Nimitz|staff sergeant in an Abrams tank|lance corporal on a howitzer crew]"
SERVED = f"{_EARS} <<service=patient: {_TOURS} did to {{his}} own hearing>>."
BROTHER_SERVED = f"{_EARS} <<service=relative: {_TOURS} did to {{his}} [brother's|father's] hearing>>."

NOT_FILLED = "Per {his} [pharmacy|drugstore], {his} <<driver=non_adherence: [cardiac medications|diuretic prescriptions] have not been filled>> [for|in] [three|four] months."
_MAIL_ORDER = "{His} insurer has [answered|replied to] our question about [mail order|home delivery]:"
FILLED_BY_MAIL = f"{_MAIL_ORDER} <<untrue=non_adherence: every [shipment|supply] went out on time>>, and {{he}} confirms taking them as directed, so the [gap|lapse] [noted|described] in the history was only a change of supplier."
NOT_FILLED_BY_MAIL = f"{_MAIL_ORDER} <<driver=non_adherence: no [shipment|supply] ever went out>>, so the [gap|lapse] [noted|described] in the history was not just a change of supplier."

_ORGANIZER = "{His} [son|daughter], who [fills|sets up] the weekly organizer, says that it [comes back|is still] [half|mostly] full"
LAPSE_ADMITTED = f"<<driver=non_adherence: {_ORGANIZER}>>, and {{he}}, [asked separately|when asked alone], says [the same|that this is so]."
LAPSE_CONTESTED = f"<<disputed: {_ORGANIZER}>>, while {{he}}, [asked separately|when asked alone], says [just as firmly|firmly] that {{he}} empties it."

_SISTER = "{His} [sister|brother], who sees {him} daily, [phoned|called] the unit to say that {he} had been putting away a [pint|bottle] of [gin|rum] a night before coming in"
DRINKING_CONTESTED = f"<<disputed: {_SISTER}>>; {{he}} and {{his}} [partner|best friend] [say|maintain] that {{he}} had not had a drop, and each side holds to its story."
DRINKING_WITHDRAWN = f"<<no_driver: {_SISTER}>>; {{he}} and {{his}} [partner|best friend] [say|maintain] that {{he}} had not had a drop, and the caller has since owned to making it up in a quarrel."
