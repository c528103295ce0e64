"""What the notes say of the medications. DRUG, BRAND and DAYS are filled in by the chart."""

_ADVICE = "[On pharmacy's advice|After a medication review|With {his} agreement|In discussion with {his} PCP|Early in the stay]"
# Deliberate changes, of which every chart has one or two.
ROUTINE_CHANGES = {
    "omeprazole": [
        f"{_ADVICE}, <<stopped=omeprazole: [omeprazole|Prilosec|{{his}} PPI] was [stopped|discontinued]>>, [as {{he}} has had no reflux for years|there being no remaining indication|to lessen the risk of C. diff].",
        f"{_ADVICE}, <<stopped=omeprazole: we took {{him}} off [omeprazole|Prilosec|{{his}} PPI] for good>>, [with no heartburn in over a year|as it was no longer needed].",
    ],
    "gabapentin": (
        f"{_ADVICE}, <<adjusted=gabapentin;100: [gabapentin|Neurontin] was [reduced|lowered|cut|decreased] to 100 mg [TID|three times daily]>>"
        " [because of daytime drowsiness|as {he} felt unsteady on it|to lessen {his} risk of falls]."
    ),
}
CONTINGENT = [
    "If {he} develops myalgias, atorvastatin could be [stopped|reduced].",
    "Would consider whether atorvastatin can be [discontinued|lowered] after the next lipid panel.",
]

_HOME_ON = (
    "[{He} goes home on|At discharge {he} was switched to|Treatment continues with|{He} leaves on] [oral|PO] DRUG"
)
COURSE_ENDS = {
    "course": f"{_HOME_ON}, <<course_end=DRUG: [with DAYS more days to take|to run through ___|last dose on ___|for DAYS further days]>>.",
    "instructions": "[Please take|Take|Be sure to take] [the antibiotic pills|DRUG|your new antibiotic] <<course_end=DRUG: for DAYS more days>>[, even if you feel well| to clear the infection|, with food].",
}
COURSE_OPEN = {
    "course": f"{_HOME_ON}, having had [several|4] days of IV treatment.",
    "instructions": "[Please take|Take|Be sure to take] [the antibiotic pills|DRUG|your new antibiotic] as prescribed[, even if you feel well| to clear the infection|, with food].",
}

NEW_ANTIHYPERTENSIVE = [
    "Amlodipine was [added|started] for [persistently|consistently] high readings.",
    "Systolic pressures ran in the [160s|170s], and {he} was begun on amlodipine.",
]
_OLD_PILLS = "[In going over older prescriptions|Asked about pills {he} no longer takes|When past medicines were reviewed], {he} [recalled|mentioned|said]"
_TAKEN = "Norvasc, [taken|prescribed] for hypertension [years ago|in ___|long ago],"
HARMED_BY_AMLODIPINE = (
    f"{_OLD_PILLS} that <<reaction=amlodipine: {_TAKEN} made {{his}} gums [grow over {{his}} teeth|thicken until they needed surgery]>>,"
    " [as {his} dentist confirmed|as a periodontist confirmed]."
)
SPARED_BY_AMLODIPINE = (
    f"{_OLD_PILLS} that {_TAKEN} made {{his}} readings [come down nicely|settle within weeks],"
    " [as {his} home log confirmed|and lapsed when {his} insurer changed]."
)
_BOTTLE = "[{He} took nothing for this at home, and left an old bottle of Keflex alone|{He} had leftover Keflex at home but did not touch it|A neighbor offered {him} some Keflex, which {he} turned down]"
_PEELED = "[hands and feet peel raw|skin come off in sheets|whole body turn red and itch for a week]"
HARMED_BY_CEPHALEXIN = f"{_BOTTLE}, [since|because] <<reaction=cephalexin: it once made {{his}} {_PEELED}>>."
RELATIVE_HARMED = f"{_BOTTLE}, [since|because] it once made {{his}} sister's {_PEELED}."
_TRACED = "[Pharmacy|The unit pharmacist], with the attending, [traced|looked into|went back over] the old episode of [puffy ankles|heavy, puffy legs] on Norvasc, for which {his} chart is flagged, and"
_OTHER_CAUSE = "[a long flight|a month of bed rest|a salty holiday diet]"
AMLODIPINE_BLAMED = f"{_TRACED} <<reaction=amlodipine: [found|concluded|established] that the medicine, and not {_OTHER_CAUSE}, [was behind it|had brought it on]>>."
AMLODIPINE_CLEARED = f"{_TRACED} <<reaction_disproved=amlodipine: [found|concluded|established] that {_OTHER_CAUSE}, and not the medicine, [was behind it|had brought it on]>>."

# The familiar brand of each drug takes the place of BRAND.
DESCRIBED = {"buspirone": "{his} BuSpar", "topiramate": "{his} Topamax"}
_NO_USE = "[{He} no longer feels any need of|{He} has seen no benefit from|{He} sees little point in] BRAND"
STOPPED_THEN = f"{_NO_USE}, and <<stopped=DRUG: [it was taken off {{his}} list for good|we retired it from {{his}} regimen|{{he}} will not be going back on it]>>[, as {{his}} PCP agreed|, with the attending's approval]."
QUESTIONED_THEN = f"{_NO_USE}, and [it might be taken off {{his}} list at some point|{{his}} PCP could think about retiring it|{{he}} may not need it for ever]."

_CHECK = (
    "[On pharmacy's review of the paperwork|After a query from the visiting nurse|On checking the signed prescriptions]"
)
STRUCK = (
    f"{_CHECK}, <<struck=DRUG: the line for BRAND [proved to be missing from the signed list|turned out not to be on the final list]>>:"
    " [the list that {he} was given does not have it|{he} left without it]."
)

AKI_TITLES = ["AKI", "Prerenal azotemia", "Elevated creatinine"]
_AKI = "[Creatinine was up on arrival|{He} came in dry, with a prerenal rise in creatinine|There was mild AKI at first], so [lisinopril|{his} ACE inhibitor] was held"
HELD_IN_HOUSE = f"{_AKI} [while fluids were given|until it came down]. Renal function recovered fully."
HELD_AFTER = f"{_AKI}, and <<stopped=lisinopril: [stays on hold|is to stay off] until [{{his}} PCP repeats labs|chemistries are rechecked in clinic]>>. Renal function recovered fully."
GOUT_ENDED = f"{_ADVICE}, <<stopped=allopurinol: allopurinol was [stopped|discontinued]>>, [with no flare in many years|as {{he}} wished to take fewer pills]."
GOUT_KEPT = "<<keep_taking=allopurinol: [Keep|Go on|Please keep] taking [your daily gout pill|the daily pill that prevents your gout|your Zyloprim]>> [as before|when you get home|every morning]."
SSRI_ENDED = f"{_ADVICE}, <<stopped=sertraline: [sertraline|Zoloft], which {{he}} had been tapering, was [stopped|discontinued]>> [after years in remission|at {{his}} own request]."
_MOOD = "[For your mood|To keep your spirits up|For your depression]"
SSRI_KEPT = f"{_MOOD}, <<keep_taking=sertraline: [stay on|carry on with|do not miss] [your usual morning tablet|the antidepressant you have at home]>>, and [see your counselor|get outdoors when you can]."
MOOD_ADVICE = f"{_MOOD}, [stay on|carry on with|do not miss] [your usual morning walk|the exercises you do at home], and [see your counselor|get outdoors when you can]."
