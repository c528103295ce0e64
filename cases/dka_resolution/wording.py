"""What the notes say about the ketoacidosis, about other events, and about low blood sugars."""

CLEARED = [
    "{His} gap closed and the acidosis [cleared|resolved] on the drip.",
    "The ketoacidosis [resolved|cleared] [with this treatment|on protocol].",
    "Chemistries [normalized|corrected] and the anion gap closed.",
]
NOT_THIS_TIME = [
    ("pmh", "DKA years ago at an outside hospital, <<event=not_new: complicated by [AKI|pulmonary edema]>>"),
    ("pmh", "Catheter-associated <<event=not_new: [DVT|thrombosis] during a prior admission elsewhere>>, treated"),
    ("family", "{His} [sister|aunt] <<event=not_new: had a DVT>> after surgery."),
    ("hpi", "{He} has <<event=not_new: no headache or confusion to suggest cerebral edema>>."),
]
POTASSIUM = "Potassium [fell|dipped] on insulin, and was [repleted|supplemented] [per protocol|by scale]."
LABILE = "Sugars [climbed again|ran high again] once {he} was eating, and [endocrine|the diabetes team] helped to retitrate {his} insulin."
FROM_ELSEWHERE = (
    "{He} went first to ___ Hospital, where [labs showed|{he} had] glucose [612|548|705], HCO3 [8|9|11] and a gap of [26|28|31]."
    " {He} had fluids and [several hours|most of a day] of IV insulin there, and was sent on for want of an ICU bed."
)

ABOUT_LOWS = [
    ("transitional", "<<lows=harmless: Glucagon [kit|prescription] [renewed|refilled]>>, as the old one had expired."),
    ("instructions", "<<lows=harmless: If your blood sugar is low>>, take juice or glucose tablets and check again."),
    ("family", "[A cousin|An uncle] with diabetes <<lows=harmless: had a seizure from severe hypoglycemia>>."),
    ("transitional", "<<lows=harmless: [Hypoglycemia|Low blood sugar] teaching>> to be [repeated|reviewed] in clinic."),
]
_TRAYS = "[Trays|Meals] were [timed to|brought up with|matched to] {his} [mealtime|premeal] shots, [as {he} asked|at {his} request|which matters to {him}]."
_MISSED = "[The day|The time] that {he} [missed|skipped|worked through] lunch after {his} shot [at work|on the job], {his} Accu-Chek [was|showed|fell to]"
_KIN = "[a colleague|{his} supervisor|the receptionist]"
_SWEET = "[cake frosting|maple syrup|grape jelly]"
NEEDED_HELP = (
    f"{_TRAYS} {_MISSED} [31|34|27|28] and {{he}} <<lows=severe: [lay limp|was out cold], past helping {{him}}self,"
    f" until {_KIN} [rubbed|smeared] {_SWEET} inside {{his}} cheek>>."
)
HELPED_SELF = (
    f"{_TRAYS} {_MISSED} [58|61|63] and {{he}} <<lows=harmless: [turned clammy|felt it coming], waved off {_KIN},"
    f" and [fetched|got] {{him}}self some {_SWEET} before carrying on>>."
)
_LOG = "[Nursing|{His} nurse|The educator] [went through|looked over|copied] {his} home [log|diary], which has [a few|occasional|several] [daytime|afternoon] Accu-Cheks of [48 to 54|51 to 55|47 to 53]."
_DROPPING = "when {he} [drops|dips|falls] [that far|to such numbers]"
NO_WARNING = f"{_LOG} {{He}} <<lows=unaware: [used to be able to tell|could formerly tell] {_DROPPING}, but [these days|now] feels [perfectly well|nothing at all]>>, and [finds out|learns of it] only by [testing|checking]."
FULL_WARNING = f"{_LOG} {{He}} <<lows=harmless: [has always been able to tell|can always tell] {_DROPPING}, and [these days|now] feels it [as plainly as ever|just as early]>>, [before|well before] [testing|checking]."
SEIZURE_AT_HOME = (
    "[Of note,|By report,|In the past year] {he} <<lows=severe: had a [hypoglycemic seizure|seizure from hypoglycemia|convulsion from a low blood sugar]>>"
    " [at a family wedding|at a family cookout|at a family reunion] [in the spring|over the summer|in the fall], and [was given glucagon|needed glucagon] from a relative."
)
_PORTAL = "{He} [has been through|has looked over|had printed out] {his} [old|past] summaries [on|from] the portal, and [pointed out|showed us|told us of] a [slip|mix-up]."
_EPISODE = "The [low-sugar emergency|diabetic collapse] at a family [gathering|get-together], which [an earlier HPI|a previous HPI] [tells|records] as {his} own,"
WAS_A_RELATIVE = (
    f"{_PORTAL} {_EPISODE} <<lows=withdrawn: [happened to|was in fact that of] {{his}} [cousin|uncle]>>;"
    " the patient was the one who gave the rescue shot, and has never had [anything of the kind|such a spell]."
)
WAS_EARLIER = (
    f"{_PORTAL} {_EPISODE} [happened to {{him}}|was in fact] a year before the date given;"
    " {his} [cousin|uncle] was the one who gave the rescue shot, and had never seen [anything of the kind|such a spell]."
)

DESATURATED = "{He} [briefly needed|was put on] [a little oxygen|nasal oxygen] in the unit, and [was weaned|came off it] the next day."
FILM_INDICATION = "[New oxygen requirement|Desaturation] during treatment of DKA"
HAZY_FILM = "New [mild|hazy] opacities at both bases, [probably|likely] atelectasis."
_OVERREAD = "[On attending review|On second reading|At final read-out] [against|beside|and comparison with] the clear film from the ED, the new [basal|bibasilar] opacities"
WET_LUNGS = (
    f"{_OVERREAD} come with [Kerley lines|septal lines] and [peribronchial cuffing|indistinct vessels], and <<event=pulmonary_edema: [represent|are due to]"
    " [fluid in the interstitium and alveoli|interstitial and alveolar fluid] from [volume overload|resuscitation]>>, not collapse."
)
DRY_LUNGS = (
    f"{_OVERREAD} come with no [Kerley lines|septal lines] or [peribronchial cuffing|indistinct vessels], and <<event=not_new: [represent|are due to]"
    " [collapse from shallow breaths|subsegmental collapse]>>, not fluid from [volume overload|resuscitation]."
)
ACCESS = (
    "Access was [difficult|poor], and a midline was placed in the {side} arm [in the ED|before {he} came upstairs]."
)
_LEFT_OUT = "[Left out of the summary|For the PCP|To complete the hospital course]: {his} {side} arm, normal until then, [swelled|became tight and swollen]"
_CLOT = "a bedside scan [showed|found] [a short clot|a small clot|clot] [around|along] the midline in [a brachial vein|one brachial vein]"
_PLAN = (
    "The line was pulled, and [hematology|vascular medicine] advised a repeat scan in a week before any anticoagulant."
)
EARLY_CLOT = f"{_LEFT_OUT} [some|about] [ten|twelve|fourteen] hours after {{he}} reached the unit, and <<event=thrombosis: {_CLOT}>>. {_PLAN}"
LATE_CLOT = f"{_LEFT_OUT} [some|about] [ten|twelve|fourteen] hours after {{he}} left the unit, and <<event=not_new: {_CLOT}>>. {_PLAN}"
