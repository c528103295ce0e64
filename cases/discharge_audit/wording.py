"""What the notes say of a septic admission. VALUE, SIDE and OTHER are filled in by the chart."""

OPENING = [
    "{He} was septic on presentation and became hypotensive despite fluids, so was admitted to the ICU.",
    "The infection was complicated by septic shock, and {he} went [directly|straight] from the ED to the ICU.",
    "Blood pressure [fell|drifted down] in the ED in spite of resuscitation, prompting ICU admission for septic shock.",
]
RECOVERY = [
    "{He} [improved steadily|made good progress] and finished {his} recovery on the medical floor.",
    "Once stable {he} was called out to medicine, where {his} strength and appetite [slowly|gradually] returned.",
    "{He} looked and felt [much|considerably] better by the time of discharge.",
]

TITLES = {
    "creatinine_peak": ["AKI", "Acute kidney injury", "Prerenal azotemia vs ATN"],
    "platelet_level": ["Platelets", "Blood counts", "Heme"],
    "no_fever": ["Fever curve", "ID", "Infectious monitoring"],
    "red_cell_count": ["Anemia", "Acute on chronic anemia"],
    "antibiotic_course": ["Antimicrobials", "Antibiotic therapy"],
    "diuretic_dose": ["Volume status", "Fluid overload", "Edema after resuscitation"],
    "pressor_stop": ["Shock", "Hypotension", "Hemodynamics"],
    "lesion_side": ["Incidental finding", "Renal lesion"],
}

# The chart marks each of these as a claim, at `<<claim: `.
_ICU = "[in the ICU|in the MICU|in intensive care|in the unit]"
_RED_CELLS = "[pRBCs|packed red cells|red cells]"
_ANEMIA = "[Hemoglobin drifted down with fluids|Counts fell with phlebotomy and illness|With no sign of bleeding, the Hgb slid below 7|Chronic anemia worsened with sepsis]"
CLAIMS = {
    "creatinine_peak": [
        "[Likely prerenal|Thought to be from hypoperfusion|Nonoliguric throughout|With a bland sediment], <<claim: [creatinine|Cr] [peaked at|topped out at|rose as high as] VALUE>> and [came down|recovered|improved] with [fluids|treatment of the sepsis|time].",
        "[Renal function worsened early|The kidneys took a hit from the shock|There was early AKI], with <<claim: a [peak|maximum] [creatinine|Cr] of VALUE>>, [and then recovery|then a steady fall|followed by gradual improvement].",
    ],
    "platelet_level": [
        "[On daily CBCs|Despite the sepsis|On heparin prophylaxis|Though watched for DIC], <<claim: [platelets|plts|{his} platelet counts] [hovered|ran|sat] [around|near|at about] VALUE>> [over the admission|while in house|this stay][, without bleeding|, and no workup was pursued|].",
    ],
    "no_fever": [
        f"[Once antibiotics were on board|After the first doses in the ED|Despite the shock|Though the white count was slow to fall], <<claim: {{he}} [had no fevers at any point|remained afebrile the entire time|never spiked|did not have a single fever] {_ICU}>>[, and cultures were not repeated|, and coverage was not broadened|].",
    ],
    "red_cell_count": [
        f"{_ANEMIA}, and <<claim: {{he}} [received|was transfused|got] VALUE of {_RED_CELLS} {_ICU}>>[, tolerated well|, without reaction|].",
    ],
    "antibiotic_course": [
        "[With ID's agreement|Given {his} steady response|As no resistant organism grew|On the advice of stewardship], <<claim: {he} [completed|received|was given] [a total of |]VALUE days of [IV |]ceftriaxone>> [in house|before discharge|here][, and needs no more|, without side effects|].",
    ],
    "diuretic_dose": [
        "[{He} was puffy after resuscitation|{His} legs were swollen from the fluids|{He} was several liters positive|There was mild volume overload], and <<claim: [a single dose of|one dose of|a one-time dose of] IV [furosemide|Lasix] VALUE mg was given>>[, with good output|, to good effect|, after which {he} autodiuresed].",
    ],
    "pressor_stop": [
        "[As the sepsis came under control|With fluids and antibiotics|As lactate cleared|Once {his} pressures held], <<claim: [norepinephrine|Levophed] [was weaned off|was stopped|came off] [for good|for the last time] on [hospital day |HD]VALUE>>[, and no other agent was needed|, without stress steroids|].",
    ],
    "lesion_side": [
        "[Imaging for the AKI|An ultrasound done to exclude obstruction|Renal ultrasound] [found|turned up|showed] <<claim: [an indeterminate|a small solid|an incidental] [lesion|mass] in the VALUE kidney>>, [which needs an outpatient MRI|for which {he} will see urology|to be characterized by MRI].",
    ],
    "first_transfusion": [
        "[Consent was taken with care|The risks were gone over at length|{He} had many questions about blood products|The blood bank found no antibodies], [as|and] <<claim: {he} had [never been transfused|never received blood|had no transfusion of any kind] [before this admission|until now|in {his} life before this]>>.",
    ],
    "new_lesion": [
        "<<claim: [The lesion|This finding|The mass] is new, [and is not described on|having never been reported on|with no mention on] any [earlier|prior|previous] [study|imaging]>>[, and {he} was told of it|, and {his} PCP has been informed|, which adds to the concern].",
    ],
}
# The claims that stand in the paragraph of another.
FOLLOWS = {"first_transfusion": "red_cell_count", "new_lesion": "lesion_side"}
MOSTLY_AFEBRILE = f"[Once antibiotics were on board|After the first doses in the ED|Despite the shock], <<claim: {{he}} was [largely|mostly|for the most part] afebrile {_ICU}>>."
UNITS_IN_ALL = f"{_ANEMIA}, and <<claim: {{he}} [received|was transfused|got] VALUE of {_RED_CELLS} [over the admission|in all|during the stay]>>[, tolerated well|, without reaction|]."
DAYS_TO_PATIENT = (
    "[To clear the infection|While you were here|During your stay], <<claim: [you received|we gave you|you finished] VALUE days of"
    " [the antibiotic |IV |]ceftriaxone>>[, so you need no antibiotic pills|, which is a full course|]."
)
DAYS_CORRECTED = (
    "[After a query from the stewardship pharmacist|On review of the draft|At the request of {his} PCP], the length of the"
    " ceftriaxone course [was checked|has been looked at again], and <<claim: [should read|is corrected to|is amended to] VALUE days>>."
)

# The same subjects, with nothing in them that the policy audits.
IN_PASSING = {
    "creatinine_peak": [
        "[Creatinine|Cr] rose early in the stay and recovered with fluids.",
        "Renal function was [impaired|off] at first, [likely|presumably] from hypoperfusion, and then improved.",
    ],
    "platelet_level": ["Platelets were [trended|followed] with the daily CBC.", "No petechiae or bruising were seen."],
    "no_fever": [
        "The fever curve and white count were [followed|trended].",
        "Lines were checked for signs of infection.",
    ],
    "red_cell_count": [
        "Hemoglobin drifted down without overt bleeding, and {he} was supported with transfusion.",
        "Anemia was put down to iron deficiency, [dilution|phlebotomy] and acute illness.",
    ],
    "antibiotic_course": [
        "{He} was treated with IV ceftriaxone.",
        "Therapy was with ceftriaxone, which {he} tolerated well.",
    ],
    "diuretic_dose": ["{He} had [mild|some] edema after resuscitation, which settled.", "Fluid balance was followed."],
    "pressor_stop": [
        "{He} needed [norepinephrine|Levophed] early on, and was weaned as the sepsis came under control.",
        "Blood pressure was supported with [norepinephrine|a vasopressor] at first.",
    ],
}
ELSEWHERE = [
    "AKI [two|three] years ago at an outside hospital, when creatinine peaked at [3.6|3.9]",
    "Sinusitis last year, treated with [10|14] days of doxycycline",
]
CONTINGENT = [
    "If edema [recurs|worsens], would give furosemide 20 mg and reassess.",
    "Repeat CBC in one week; consider 1 unit of pRBCs if hemoglobin is under 7.",
    "Should {he} not remain afebrile at home, please [reculture|re-evaluate promptly].",
]

_SIZE = "[1.6|1.8|1.9|2.1|2.2|2.4] cm"
_LESION = f"[There is|Note is made of|Incidentally seen is] <<lesion=SIDE: a {_SIZE} [solid|hypoechoic|exophytic] [lesion|mass] at the upper pole of the SIDE kidney>>[, with internal flow|, which is not a cyst|]."
KIDNEYS = f"{_LESION}  The OTHER kidney [is unremarkable|appears normal|is normal in size and echotexture]."
KIDNEYS_ON_CT = (
    "[The abnormality seen on ultrasound|The sonographic finding] corresponds to <<lesion=SIDE: a [soft tissue|solid|rounded] [lesion|mass]"
    " at the upper pole of the SIDE kidney>>. The OTHER kidney [is unremarkable|appears normal]."
)
IMPRESSION = "No hydronephrosis. Indeterminate renal lesion as described, for which MRI is recommended."
SIDE_CHECKED = (
    "[The cine clips were reviewed with the sonographer|The labels on the images were checked against the worksheet|The study was read again for tumor board],"
    " and <<lesion=SIDE: the [finding|abnormality] [described above|in question] [lies|is] on the SIDE>>[.|; the team was told.]"
)
_LAST_SLICES = "[On the lowest slices|At the edge of the field of view|Below the diaphragm], a [1.2|1.3|1.4] cm [enhancing|soft tissue] [nodule|focus]"
OLD_NODULE_IN_KIDNEY = f"{_LAST_SLICES} <<lesion=SIDE: [bulges|projects] from the upper pole cortex on the SIDE, [beside|just behind] the adrenal>>, [partly imaged|incompletely assessed]."
OLD_NODULE_ELSEWHERE = f"{_LAST_SLICES} [bulges|projects] from the skin of the flank on the SIDE, [beside|just behind] the tenth rib, [partly imaged|incompletely assessed]."

_LONG_AGO = "{He} [was ill at ease|was tense|felt on edge] [on the ward|at first|at night], as being here [brings back|reminds {him} of|recalls] [a car crash|a scaffold collapse|a tractor rollover] in ___"
_TRAUMA = "[the trauma team|the surgeons at ___]"
_COOLERS = "[two|three] coolers of [O-negative|O-positive|uncrossmatched] blood"
GOT_BLOOD = f"{_LONG_AGO}, when {_TRAUMA} <<transfused: [called|activated] the MTP and gave {{him}} {_COOLERS}>>."
GOT_NO_BLOOD = f"{_LONG_AGO}, when {_TRAUMA} [called off|stood down] the MTP, sent {_COOLERS} back unopened and gave {{him}} only saline."
_CRUSHED = "when [crush injuries|rhabdo] left {him} making no urine"
ON_A_MACHINE = f"{_LONG_AGO}, {_CRUSHED} and <<dialyzed: {{he}} spent [ten days|two weeks|three weeks] [on|hooked up to] an artificial kidney machine>> [before|until] {{his}} own function returned."
SPARED_THE_MACHINE = f"{_LONG_AGO}, {_CRUSHED} and an artificial kidney machine was [wheeled in|set up], but never connected, [as|because] {{his}} own function returned."
