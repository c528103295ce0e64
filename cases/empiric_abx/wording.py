"""What the summary says about the infection and its treatment."""

GROWTH = "Blood [drawn|taken|sent] for culture [on arrival|in the ED] [grew|turned positive with] STAIN."
URINARY = [
    "The source was [felt|thought] to be urinary, as {he} [recalled|later described] several days of dysuria.",
    "Suprapubic tenderness and the urine culture [pointed to|implicated] the urinary tract.",
]
ABDOMINAL = [
    "The source was never [pinned down|established]; [gut translocation|a transient biliary source] was suspected.",
    "An [enteric|intra-abdominal] portal of entry was presumed, though {his} abdomen stayed benign.",
]
SKIN = [
    "The [likely|presumed] portal of entry was an [excoriation|ulcer] on the {side} shin.",
    "A [crusted|weeping] wound on the {side} forearm was the only source [found|identified].",
]
ROUTINE = [
    "Pharmacy [reviewed|followed] dosing daily. The plan on admission was to narrow once sensitivities returned.",
    "[ID|The stewardship team] was [curbsided|contacted] about duration, and the course was completed in house.",
    "{He} tolerated the infusions with no rash or other sign of allergy.",
    "Antibiotics were [discussed|revisited] on rounds. {He} was not neutropenic at any point.",
]

LOOSE_STOOLS = "[Two days|A spell] of loose stools on the floor [raised a question of colitis|prompted contact precautions], but the toxin assay [came back|was] negative."
BACK_TO_THE_ICU = "{He} [went back to|returned to] the ICU for a night with [a dip in pressure|lightheadedness and a low pressure], which [proved to be|was put down to] [dehydration|poor intake]."
AMENDMENT = "[Isolate sent for confirmatory testing|Disk diffusion set up on ___]. DRUG RESULT AMENDED TO RESISTANT. [Reported to|Called to] ___."

_WOUND = "[a deep|a foul|a draining] [infection of the heel|perianal infection|sacral wound infection]"
SECOND_INFECTION = f"[Zosyn|Pip-tazo] was [continued|maintained|kept] <<kept_for_a_reason=piperacillin_tazobactam: to cover {_WOUND} with mixed flora>>, [which wound care followed|which was dressed daily|as ID advised]."
_REVIEW = "[On reviewing|On rereading|In signing off] the [summary|hospital course], Dr. ___ [noticed|found|points out] that the [sentence|line|remark] about mixed flora"
RETRACTED = f"{_REVIEW} <<reason_retracted: was [pasted|carried over|pulled in] from another patient's note>>. [This patient had no such lesion|No such lesion was present]."
CONFIRMED = f"{_REVIEW} [omits|leaves out|fails to give] the size of the lesion, which was [3|4|5] cm. [It had nearly closed by discharge|It was clean at discharge]."

ALLERGY_LIST = "Penicillins"
_DOSE = "[Years ago|In {his} thirties|Some time back], [after a first tablet of|within an hour of taking|on a dose of] [Amoxil|Pen VK] for [a toothache|sinusitis|a sore ear], {he}"
_SINCE = "[and {he} asks about every new pill|so {he} is wary of new prescriptions|and {he} has been cautious with pills since]"
SEVERE_REACTION = f"{_DOSE} <<reaction=severe: [had {{his}} larynx swell nearly shut and needed an emergency cric|had {{his}} glottis swell until no air would pass and needed an emergency trach|broke out in welts, fought for air, lost {{his}} blood pressure and was revived by medics]>>, {_SINCE}."
MILD_REACTION = f"{_DOSE} <<reaction=mild: [had {{his}} belly swell with gas and needed to lie down|had {{his}} stomach cramp until lunch would not go down and needed a day off|belched, felt queasy, lost {{his}} appetite and was better by morning]>>, {_SINCE}."

_CAREFUL = "{He} [cleans {his} bathroom with bleach|trusts soap over hand gel|is strict about hand washing], [a habit|a routine|something] [begun|taken up] [some years back|in ___|a few winters ago] when"
_COLITIS = (
    "[developed|came down with|had] [toxin B-positive|toxin A/B-positive] diarrhea after [clindamycin|a course of clindamycin|antibiotics],"
    " which [kept coming back|came back twice] until [treated with|cleared by] oral vanco and then a [stool|fecal] transplant"
)
OWN_COLITIS = f"{_CAREFUL} <<colitis=patient: {{he}} {_COLITIS}>>."
RELATIVES_COLITIS = f"{_CAREFUL} <<colitis=relative: {{his}} [sister|brother|mother] {_COLITIS}>>."

_HEART = "[Heart size is normal|The cardiac silhouette is not enlarged|The heart is of normal size]."
IMPLANTED_LEADS = f"{_HEART} <<device=implanted: [Two leads|Paired leads|Intact leads] [run|pass|extend] from a [left|right] [pectoral|subclavicular|chest wall] generator to the right atrium and ventricle>>."
EXTERNAL_LEADS = f"{_HEART} <<device=external: [Two leads|Several leads|Coiled leads] [run|pass|extend] from [skin|adhesive|surface] electrodes across the [left|right] chest to the bedside monitor>>."
