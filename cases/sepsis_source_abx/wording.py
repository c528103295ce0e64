"""What the reports and the summary say about the source and its treatment."""

from typing import NamedTuple


class Site(NamedTuple):
    source: str
    problem: str
    code: str
    exam: str
    findings: dict[str, str]
    impression: str
    conclusion: list[str]
    drain: str | None = None


_IN_KEEPING = "[consistent with|in keeping with|compatible with|indicating]"
_NEPHROGRAM = "<<infected_site=urinary: The right [kidney|renal cortex|renal parenchyma] [shows|has|demonstrates] [striated|patchy|wedge-shaped areas of poor] enhancement [typical of|from|due to] infection, with [mild|moderate|marked] [perinephric|perirenal|surrounding] [stranding|edema]>>."
_STONE = "A [6|7|9|10] mm [stone|calculus] [lies|sits|is seen]"
OBSTRUCTING_STONE = f"{_NEPHROGRAM} <<focus=shown: {_STONE} in the [proximal|mid|upper] right ureter, and [blocks it|obstructs it], with the pelvis and calyces [ballooned|distended|markedly widened] above>>."
HARMLESS_STONE = f"{_NEPHROGRAM} <<focus=denied: {_STONE} in a [lower|mid|upper] right calyx, and [blocks nothing|obstructs nothing], with the pelvis and ureter [collapsed|slender|of normal width] below>>."
KIDNEY = Site(
    "urinary",
    "urosepsis",
    "kidney_infection",
    "ct_abdomen",
    {"kidneys": HARMLESS_STONE},
    f"<<infected_site=urinary: [Findings|Appearances|Right renal changes] {_IN_KEEPING} [acute |]pyelonephritis[ on the right|, right-sided]>>.",
    [
        "The picture was [attributed to|put down to] infection of the urinary tract.",
        "{His} illness was [felt|thought] to have started in the urinary tract.",
        "The team treated this as [urosepsis|pyelonephritis].",
    ],
)
OBSTRUCTED_KIDNEY = KIDNEY._replace(
    findings={"kidneys": OBSTRUCTING_STONE},
    impression="<<infected_site=urinary: Right pyelonephritis, with <<focus=shown: [moderate|severe|marked] hydronephrosis [above|from|due to] [an impacted|an obstructing|a lodged] ureteral [stone|calculus]>>>>.",
    drain="nephrostomy",
)
_INFLAMED = "[Distended|Tense|Enlarged], with a [5|6|7|9] mm wall, [sludge|stones|an impacted stone] and [pericholecystic|surrounding|adjacent] fluid"
GALLBLADDER = Site(
    "biliary",
    "cholecystitis",
    "gallbladder_infection",
    "us_abdomen",
    {"gallbladder": f"<<infected_site=biliary: <<focus=shown: {_INFLAMED}>>>>."},
    f"<<infected_site=biliary: <<focus=shown: [Distended|Thick-walled|Inflamed|Edematous] gallbladder, {_IN_KEEPING} acute cholecystitis>>>>[, without perforation|, with normal ducts|].",
    [
        "The gallbladder was [felt|thought] to be the origin of {his} illness.",
        "{His} presentation was attributed to cholecystitis.",
        "Surgery saw {him} and agreed that this was biliary in origin.",
    ],
    "cholecystostomy",
)
QUIET_GALLBLADDER = "<<focus=denied: [Not distended|Of normal size], with a [2|3] mm wall, [sludge|stones] and no [pericholecystic|surrounding|adjacent] fluid>>."
INFLAMED_GALLBLADDER = f"<<infected_site=biliary: <<focus=shown: {_INFLAMED}, as in acute inflammation>>>>."
FIRST_ULTRASOUND = "[No biliary dilatation|The bile ducts are not dilated]. Gallbladder as described above."
_SIGMOID = "<<infected_site=abdominal: [Sigmoid|Distal colonic] diverticula, with [segmental|marked|focal] wall thickening and [adjacent|surrounding|pericolic] [fat stranding|inflammation]>>."
ABSCESS = Site(
    "abdominal",
    "diverticulitis",
    "abdominal_abscess",
    "ct_abdomen",
    {
        "bowel": _SIGMOID,
        "peritoneum": "<<focus=shown: A [rim-enhancing|thick-walled|walled-off] [collection|pocket] of gas and fluid [abuts|adjoins|lies against] the [sigmoid colon|inflamed segment]>>. No free air.",
    },
    "<<infected_site=abdominal: [Sigmoid|Complicated|Acute] diverticulitis, with <<focus=shown: a [5|5.5|6|6.5|7] cm [pelvic|pericolonic] abscess>>>>.",
    [
        "{His} illness was attributed to diverticulitis.",
        "Diverticular disease was [felt|thought] to explain the presentation.",
        "Colorectal surgery followed {him} for diverticulitis.",
    ],
    "abscess_drain",
)
DIVERTICULITIS = ABSCESS._replace(
    code="colon_infection",
    findings={"bowel": _SIGMOID, "peritoneum": "No free air. Fluid-filled loops lie in the pelvis."},
    impression="<<infected_site=abdominal: [Acute|Moderate|Severe] [sigmoid|left-sided] diverticulitis>>, [without free air|with no obstruction].",
    drain=None,
)
_SECOND_LOOK = "[On attending review|At the weekly over-read|On a second look at the thin sections], the [4.5|5|5.5|6] cm [fluid-filled structure|gas and fluid density] [behind the bladder|deep in the pelvis|beside the sigmoid]"
ABSCESS_ON_REVIEW = (
    f"{_SECOND_LOOK} <<focus=shown: does not [connect|communicate] with bowel, and is a walled-off pocket of pus>>."
)
BOWEL_ON_REVIEW = (
    f"{_SECOND_LOOK} <<focus=denied: does [connect|communicate] with bowel, and is a loop of ileum and not pus>>."
)
LUNG = Site(
    "lung",
    "pneumonia",
    "lung_infection",
    "cxr_portable",
    {
        "lungs": "<<infected_site=lung: [Patchy|Confluent|Dense|New] [airspace opacity|consolidation] [in|within|throughout] the {side} lower lobe>>[, with air bronchograms|]."
    },
    f"<<infected_site=lung: {{Side}} [lower lobe|basilar] [consolidation|opacity], {_IN_KEEPING} pneumonia>>.",
    [
        "{His} illness was attributed to community-acquired pneumonia.",
        "The team treated this as sepsis of pulmonary origin.",
        "Pneumonia was [felt|thought] to explain the presentation.",
    ],
)
_BASE = "[Opacity|Increased density] [at the left base|in the left lower lobe|in the included left lung]"
INFECTED_BASE = f"<<infected_site=lung: {_BASE} [enhances poorly|has air bronchograms|has tree-in-bud nodules around it], and is [an infective consolidation|a lobar infection|infectious] rather than collapse>>."
COLLAPSED_BASE = f"{_BASE} [enhances briskly|is linear|comes with volume loss], and is [dependent collapse|simple collapse|atelectatic] rather than infection."

HISTORY = [
    "<<focus=past: Perianal abscess>>, drained many years ago",
    "<<focus=past: Hydronephrosis from a stone>> in the past, resolved",
]
DYSURIA = ["{He} also mentions a urinary odor.", "{His} urine has seemed cloudy of late."]
_GROWTH = "[The growth in|What grew from|The isolate from] the [urine|voided specimen|ED urine]"
URINE_SET_ASIDE = f"{_GROWTH} was [reviewed with ID|discussed on rounds|weighed by the team], and <<set_aside=urinary: was [judged|found|held] to be [a bystander|incidental|mere carriage]>>."
URINE_NOTED = f"{_GROWTH} was [reviewed with ID|discussed on rounds|weighed by the team], and was [judged|found|held] to be [covered by|susceptible to] {{his}} regimen."

DRAINED = [
    "<<drain=done: IR placed a drain>>, with return of purulent fluid.",
    "{He} <<drain=done: went to IR for percutaneous drainage>>, which {he} tolerated well.",
    "<<drain=done: A pigtail drain was placed by IR>> and will stay in until follow-up.",
]
UNDRAINED = [
    "{He} was managed with antibiotics alone.",
    "Treatment was medical, and {his} fevers were slow to settle.",
]
DRAIN_REQUESTED = [
    "IR was [consulted|contacted] about drainage.",
    "A request for percutaneous drainage was sent to IR.",
]
_OVER_THE_FLANK = "[projects over|overlies|is seen over] the right [renal fossa|flank|renal shadow]"
CATHETER_ON_FILM = f"<<drain=done: A new [locking-loop|pigtail|percutaneous] [catheter|tube] {_OVER_THE_FLANK}, [coiled in|with its loop in|ending in] the renal pelvis>>."
LEAD_ON_FILM = f"A [monitor|telemetry] [lead|wire] {_OVER_THE_FLANK}, [coiled on|with its loop on|ending on] the skin."
_AUDIT = "[In answer to a coding query|On review of the unit's log|After a call from the clinic], [Dr. ___ adds|it is recorded|we note] that the request to IR"
DRAIN_DROPPED = f"{_AUDIT} <<drain=undone: [fell off the weekend list|was lost at a change of teams|was bumped and not rebooked], and {{he}} [never went down|was never called for|went home without it]>>."
DRAIN_ENTERED = f"{_AUDIT} [was entered by the night resident|was made from the ED|went in under the wrong attending], and [the pager was answered|a fellow took the call]."
DRAIN_REFUSED = "[After hearing the risks|When it was offered|With full capacity], {he} <<reason=source_control: [declined|refused|would not agree to] [a drain|percutaneous drainage|any drainage procedure]>>[, preferring to try antibiotics|, and this was respected|]."
_CONSENT = "[The consent record|The IR fellow's note|The procedure nurse's entry] [has since been found|was scanned after discharge|has now been reviewed]."
REFUSAL_RETRACTED = f"{_CONSENT} Contrary to the summary, <<reason_retracted: {{he}} had [signed for|agreed to] the procedure>>; [the slot was given away and not rebooked|the booking was lost over the weekend]."
REFUSAL_CONFIRMED = f"{_CONSENT} As in the summary, {{he}} had [not signed for|not agreed to] the procedure; [the slot was given away|the booking was released]."
SOFT_NIGHT = "{His} pressure [sagged|dipped] during the first [hours|shift] in the unit, and [recovered|came back] with [support|treatment]."

_FOOT = (
    "{He} [never goes barefoot outdoors|checks {his} feet every night|wears boots in the yard], [ever since|because]"
    " a [cut|gash] on {his} [heel|foot|ankle] [festered|turned bad] [some years ago|one summer|in ___], when the pus"
    " [sent to the lab by a walk-in clinic|sampled by a podiatrist elsewhere|sampled at urgent care]"
)
_SPECIES = "[P. aeruginosa|Ps. aeruginosa]"
GREW_PSEUDOMONAS = f"{_FOOT} <<pseudomonas=recovered: [came back as|was reported as|plated out as] {_SPECIES}>>, [put down to|blamed on] [wet soil|ditch water]."
FEARED_PSEUDOMONAS = f"{_FOOT} <<pseudomonas=only_feared: [came back as|was reported as|plated out as] plain strep, with no {_SPECIES}>> or other rods from [wet soil|ditch water]."
