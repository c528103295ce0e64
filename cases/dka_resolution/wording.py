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
_WORK = "{He} [gave up|left|was moved off] [the early shift|ladder work|a delivery route|night work] [some years ago|in ___|a while back]"
_READING = "[the meter|{his} meter] [read|showed] [31|34|27|38]"
_KIN = "[a coworker|{his} supervisor|a friend]"
NEEDED_HELP = (
    f"{_WORK}, after a day when {_READING} and {_KIN} <<lows=severe: [found {{him}} slumped over|could not get a word out of {{him}}]"
    " and had to [rub cake frosting inside {his} cheek|rub honey on {his} gums|use the red emergency kit] to bring {him} round>>."
)
HELPED_SELF = (
    f"{_WORK}, after a day when the meter read [58|61|63] and {{he}} <<lows=harmless: [felt shaky|broke into a sweat], told {_KIN},"
    " and [fetched {him}self some cake frosting|got {him}self a spoon of honey|bought {him}self a soda] before carrying on>>."
)
_SENSOR = "[Review of|A download of|A look through] {his} [meter|home logbook|sensor] [turned up|showed] [a few|occasional|several] [daytime|afternoon] [dips|readings] [into the 50s|near 55]"
_SHAKES = "[shakes and sweats|tremor and sweating|jitters and pounding heart]"
NO_WARNING = f"{_SENSOR}; {{he}} <<lows=unaware: [no longer gets|has stopped getting] the {_SHAKES} that used to [tip {{him}} off|come with them]>>, and [feels fine|notices nothing] at those times."
FULL_WARNING = f"{_SENSOR}; {{he}} <<lows=harmless: [still gets|reliably gets] the {_SHAKES} that [tip {{him}} off|come with them]>>, and [has a snack|takes juice] at those times."
SEIZURE_AT_HOME = (
    "[Of note,|By report,|In the past year] {he} <<lows=severe: had a [hypoglycemic seizure|seizure from hypoglycemia|convulsion from a low blood sugar]>>"
    " [at a family wedding|on a camping trip|at a family reunion] [in the spring|over the summer|in the fall], and [was given glucagon|needed glucagon] from a relative."
)
_CALLED = "[{His} sister|{His} daughter|{His} niece] [called|phoned the office|wrote in] after reading the summary."
_EPISODE = "The [episode|event|incident] away from home that [the history describes|is described in the HPI]"
WAS_A_RELATIVE = f"{_CALLED} {_EPISODE} <<lows=withdrawn: [happened to|was in fact that of] {{his}} [brother|nephew]>>, who also takes insulin; the patient was the one who gave the injection."
WAS_EARLIER = f"{_CALLED} {_EPISODE} was a year earlier than stated; {{his}} [brother|nephew], who also takes insulin, was the one who gave the injection."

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
