"""What the notes say about the anticoagulant, the scans, the choice of treatment and the history behind it."""

BRANDS = {"warfarin": "Coumadin", "dabigatran": "Pradaxa", "apixaban": "Eliquis", "rivaroxaban": "Xarelto"}
_TABLETS = {
    "warfarin": ("Warfarin", "4", "mg", "PO", "DAILY16"),
    "dabigatran": ("Dabigatran Etexilate", "150", "mg", "PO", "BID"),
    "apixaban": ("Apixaban", "5", "mg", "PO", "BID"),
    "rivaroxaban": ("Rivaroxaban", "20", "mg", "PO", "DAILY"),
}


def listed(drug: str, which: str = "home") -> str:
    """Return a drug's line in the home or discharge list."""
    return f"<<{which}_medication={';'.join(_TABLETS[drug])}: {' '.join(_TABLETS[drug])}>>"


def naming(story: str, drug: str, name: str) -> str:
    """Return a story with the drug, under one of its names, in place of DRUG."""
    return story.replace("DRUG", f"<<taking={drug}: {name}>>")


TAKING = (
    "[{He} was started on|{His} cardiologist put {him} on|{His} PCP began] DRUG [for AF |for stroke prevention |]"
    "[about two months ago|some weeks ago|six or seven weeks ago], and {he} [has not missed a dose|takes it faithfully|"
    "takes it from a pillbox|had it as usual yesterday]."
)
FOR_AN_EMBOLISM = "{He} has [taken|been on|stayed on] DRUG [daily |]since a [pulmonary embolism|large PE] [last month|some weeks ago|about a month ago]."
LAST_TABLET = "[By {his} pillbox|By {his} own account], {he} last took {his} blood thinner <<last_tablet=HOURS: HOURS hours before [reaching the ED|arrival]>>."
ELSEWHERE = [
    (
        "family",
        "[An aunt|An uncle] <<other_anticoagulant: took warfarin>> and had a [subdural hematoma|bleeding ulcer] late in life.",
    ),
    ("family", "A [cousin|nephew] <<other_anticoagulant: is on [Eliquis|Pradaxa]>> for an irregular heartbeat."),
    ("pmh", "Calf DVT after a long flight twenty years ago, <<other_anticoagulant: three months of Coumadin then>>"),
]
_DEVICE = "[A TEE|Follow-up echo|A planned TEE] [during the stay|while {he} was here] showed that the [LAA occluder|LAA closure device] placed [last year|at another hospital]"
_TABLET = "{his} [twice-daily|oral] [Xa inhibitor|factor Xa inhibitor]"
ENDED = f"{_DEVICE} [has sealed|is fully sealed], so cardiology <<ended=DAYS: [retired|took {{him}} off] {_TABLET}>>, [and {{he}} will not need it again|never to go back on it]."
KEPT_ON = f"{_DEVICE} [still leaks|has not sealed], so cardiology <<taking=apixaban: [kept|left] {{him}} on {_TABLET}>>, [and {{he}} will always need it|never to come off it]."

TITLES = ["Anticoagulation", "Antithrombotic therapy", "Bleeding risk"]
COURSE = [
    "No anticoagulant was given in house, and {he} wore compression boots. [Pharmacy|The pharmacist] reviewed {his} medicines.",
    "All blood thinners were [kept off|left off] {his} inpatient orders. Whether and when to use one again is left to the clinic.",
    "{He} was discharged off anticoagulation, [after a talk about|having discussed] the risks of clotting and of bleeding.",
]
PLASMA = "{His} INR was [brought down|corrected] with [FFP|plasma] and vitamin K."

SCAN_FOR = ["Fall with head strike, evaluate for bleed", "Head trauma, scalp laceration"]
SUBDURAL = (
    "[There is an|An|No fracture, but an] <<site=skull: acute {side} [convexity|frontoparietal|temporoparietal] subdural"
    " [hematoma|hemorrhage]>>, [4|5|6|7] mm [thick|in depth], [without midline shift|with minimal mass effect|with no herniation]."
)
SUBDURAL_FINDING = "[A crescentic|A crescent-shaped] <<site=skull: [hyperdense|high-density] [extra-axial |]collection>> [lies along|overlies|tracks over] the {side} [convexity|hemisphere]."
BRAIN = "Gray-white differentiation is preserved. No large territorial infarct."
SCALP_ONLY = "[Large|Moderate] {side} [parietal scalp|subgaleal] hematoma, with <<site=none: no [intracranial|subdural] hemorrhage>> or fracture."
THIN_SUBDURAL = "[Trace|Very thin|Tiny] <<site=skull: acute subdural [blood|hemorrhage]>> along the [anterior|posterior] falx, [2|3] mm [thick|at most], without mass effect."
THIN_FINDING = "A [thin|fine|slender] <<site=skull: [hyperdense|dense] [band|stripe|line] [lies along|runs beside|abuts] the falx>>[ on several images| near the vertex|]."
_REREAD = "[At neuroradiology conference|On peer review|On review of the thin sections], the [density|band|stripe] [along|beside] the falx"
UPHELD = f"{_REREAD} was [weighed against|compared with] calcified dura, and <<site=skull: [can only be|is clearly] [fresh|acute] clot>>."
IN_DOUBT = (
    f"{_REREAD} <<site=doubtful: [could as well be|is just as likely to be] calcified dura as [fresh|acute] clot>>, and"
    " [these images cannot tell them apart|nothing here separates the two]."
)
NEURO = ["Neuro", "Neurologic status"]
SUBDURAL_COURSE = [
    "Neurosurgery [saw {him} for|reviewed] <<site=skull: the subdural>> and advised [observation|watching it], with a scan in clinic in [two|four|six] weeks.",
    "<<site=skull: The [extra-axial|subdural] [bleed|collection]>> was [managed|followed] without [an operation|surgery], [on neurosurgery's advice|as neurosurgery advised].",
]
OBSERVED = "Neurosurgery [looked at|reviewed] the scan and advised observation, with another in clinic in four weeks."
SCALP_COURSE = [
    "{He} was observed for a delayed subdural, of which there was <<site=none: never any sign>>.",
    "Neurosurgery was not needed, as the head CT showed <<site=none: nothing inside the skull>>.",
]
CHEST_SCAN_FOR = ["Fall, {side} chest wall tenderness", "Fall onto the {side} side, evaluate for rib fracture"]
EFFUSION = "[Small|A small] layering {side} pleural effusion. No pneumothorax."
CHEST_IMPRESSION = "No [displaced |]rib fracture or pneumothorax. Small {side} pleural effusion."
CHEST_COURSE = (
    "{His} sore chest wall was [treated|managed] with incentive spirometry, and the small effusion was not tapped."
)
_MEASURED = (
    "[On attending review|At the morning readout|On a second look], the {side} pleural fluid [was measured at|measures]"
)
FLUID_IS_BLOOD = f"{_MEASURED} [55|58|62|64] HU, and <<site=elsewhere: is [fresh|acute] clot rather than [simple fluid|a simple effusion]>>."
FLUID_IS_SIMPLE = (
    f"{_MEASURED} [4|6|8|9] HU, and <<site=none: is [simple fluid|a simple effusion] rather than [fresh|acute] clot>>."
)

UNOBTAINABLE = (
    "[When {his} count fell|Once the repeat count was back], [pharmacy|the ED pharmacist] <<reason=unobtainable: [had no|could find no]"
    " [Praxbind|idarucizumab] [on the shelf|in the building|anywhere on campus]>>, so {he} [got|received|was given] [Kcentra|4F-PCC]."
)
RECENT_CLOT = "[Saddle|Submassive] pulmonary embolism [three|four] weeks ago at an outside hospital"
RISK_TOO_HIGH = (
    "[With so recent a PE|Given the fresh embolism], hematology <<reason=accepted: [judged|thought|found] [another clot|a new thrombosis]"
    " the [greater|graver] danger>>, and {he} [got no|was not given] [Kcentra|PCC] or plasma."
)
_ENDOSCOPIST = "[The GI attending, who scoped {him},|Dr. ___ of GI, who did the endoscopy,] [asks it noted|wishes it recorded] that GI [pressed|argued] for [factor concentrate|Kcentra] that [day|shift]"
CAME_ROUND = f"{_ENDOSCOPIST}, and <<reason=accepted: [was won over by|came to share] hematology's [view|reasoning]>> [within the hour|before the procedure]."
HELD_OUT = f"{_ENDOSCOPIST}, and <<reason=disputed: [still thinks|continues to hold] that it was needed>>, while hematology [stands by|keeps to] its advice."

_PLATELETS = "[In middle age|Long ago|Some years back], [a week into|eight days into] [LMWH|prophylactic LMWH] shots after [an operation|surgery] elsewhere, {his} plts [fell by two thirds|fell from 240 to 60|dropped from 310 to 70]"
_ASSAYS = "[ELISA and a functional assay|an ELISA and the functional test] both"
HIT = f"{_PLATELETS}; <<hit=shown: {_ASSAYS} [confirmed|proved] an immune reaction to the shots>>, and {{he}} was [switched to|moved to] [a direct thrombin inhibitor|fondaparinux]."
NOT_HIT = f"{_PLATELETS}; <<hit=ruled_out: {_ASSAYS} [excluded|ruled out] an immune reaction to the shots>>, and [linezolid|Bactrim] [proved|turned out] to be the cause."

_HUMAN = "[made|derived] from human blood, whole or [fractionated|in fractions]"
_DIRECTIVE = f"[a signed|a notarized] [card|form] from the [elders|congregation], [ruling out|forbidding] for all time, even to save life, anything {_HUMAN}"
REFUSES = f"{{He}} [brought|handed in|gave us] <<refusal=standing: {{his}} own copy of {_DIRECTIVE}>>, [and stands by it|which {{he}} affirmed]."
SPOUSE_REFUSES = f"{{He}} [brought|handed in|gave us] by mistake <<refusal=other: {{his}} spouse's copy of {_DIRECTIVE}>>, [and has no such objection|which {{he}} does not share]."
REFUSAL_IN_THE_LIST = "<<refusal=standing: Jehovah's Witness, [declines|refuses] all blood products>>[, fractions included| and fractions]"
_FAITH = "[Since {his} last stay|Over the past months|This year] {he} has [moved to a new|joined another] [place of worship|congregation], and"
STILL_REFUSES = f"{_FAITH} <<refusal=standing: [has renewed|has signed afresh] the card {{he}} carried: {{he}} [would still take|will still have] nothing {_HUMAN}>>, [whatever the need|even to save {{his}} life]."
NOW_ACCEPTS = f"{_FAITH} <<refusal=given_up: [has torn up|has cancelled] the card {{he}} carried: {{he}} [would now take|will now have] anything {_HUMAN}>>, [should the need arise|if it were advised]."
