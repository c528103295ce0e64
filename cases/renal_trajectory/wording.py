"""What the notes say about the kidneys, and about muscle."""

ROUTINE = [
    "Chemistries were [followed|trended] and medications were dosed for {his} [clearance|renal function].",
    "Urine output was [adequate|good] throughout, and drugs that can harm the kidneys were avoided.",
    "[Pharmacy|The team] reviewed {his} medications for renal dosing. {He} was [asked|advised] to avoid NSAIDs.",
    "{He} [voided without difficulty|had no retention on bladder scan], and nephrotoxins were [avoided|kept to a minimum].",
]
AKI_TITLES = ["AKI", "Acute kidney injury", "Elevated creatinine"]
AKI = [
    "Creatinine was [up|elevated] on arrival, [likely|felt to be] prerenal from poor intake, and came down with fluids.",
    "Presented with AKI, with a bland sediment. Creatinine [downtrended|improved] with [hydration|supportive care].",
]
IN_THE_FAMILY = [
    "[A cousin|An aunt|An uncle] <<replacement=not_begun: [is on dialysis|had a kidney transplant]>>[ for diabetes| for reflux|].",
    "[A cousin|An aunt|An uncle] <<muscle=kept: had [cachexia|severe wasting]>> from [cancer|emphysema].",
]

CATHETER = [
    "Tenckhoff catheter placed ___, <<replacement=not_begun: not yet in use>>",
    "Abdominal catheter placed ___, <<replacement=not_begun: held in reserve>>",
]
_CALL = "[At|On] the [follow-up|post-discharge] [call|phone check], the home-therapy nurse [reported|told us] that {he}"
_CYCLER = "[nightly|overnight] [exchanges on the cycler|cycler dwells]"
EXCHANGES_BEGUN = f"{_CALL} [has finished|is through] training and <<replacement=begun: [is now doing|has gone on to] {_CYCLER}, [for good|with no end date]>>."
EXCHANGES_PUT_OFF = f"{_CALL} [has finished|is through] training but <<replacement=not_begun: [is holding off on|will not yet start] {_CYCLER}>>, as {{he}} feels well."

_SCAR = (
    "[Adhesive|Tape] was [also |]kept [off|away from] the [healing|recent|still pink] {side}-sided [port sites|laparoscopy scars]"
    " from an operation at [Mercy|Good Samaritan] [since {his} last stay with us|since {he} was last admitted here], in which"
)
_MASS = "a Bosniak [IV|4] [mass|lesion]"
KIDNEY_REMOVED = f"{_SCAR} <<kidney=removed: {_MASS} came out [along|together] with the [whole|entire] kidney>>."
KIDNEY_KEPT = (
    f"{_SCAR} <<kidney=kept: {_MASS} was frozen [where it lay|in place], sparing the [rest of the|whole] kidney>>."
)

_WARY = "{He} [dislikes|is uneasy about] [anything taped to|dressings near] {his} neck, [a legacy of|ever since] a [near-fatal|grave] [infection|case of sepsis] [in {his} thirties|many years ago], when"
_ACCESS, _CIRCUIT = "a [line|catheter]", "[CVVHD|continuous hemodiafiltration]"
ON_THE_MACHINE = f"{_WARY} <<temporary=had: {{he}} ran on {_CIRCUIT} through {_ACCESS} there for [two|three] weeks>>, until {{he}} made urine and {{his}} BUN came down by itself."
SPARED_THE_MACHINE = f"{_WARY} {_ACCESS} was put there for {_CIRCUIT}, though <<temporary=spared: {{he}} was never [hooked up|connected]>>, as {{he}} made urine and {{his}} BUN came down by itself."

_DISEASE = "{his} [chronic nephropathy|long-standing nephropathy]"
_LOW_SALT = f"{{He}} [asked for|chose|requested] the low-[salt|protein] [menu|tray], [since|as] the specialist who follows {_DISEASE}"
_FINDS = "[has found|has concluded|is clear] that it"
PROGRESSED = f"{_LOW_SALT} <<progression=charted: {_FINDS} [grows more severe|costs {{him}} more function] [every|with each] year>>."
NOT_PROGRESSED = f"{_LOW_SALT} <<progression=denied: {_FINDS} [grows no more severe|has held steady] on that diet from year to year>>."
LISTED_PROGRESSION = "[Nephrosclerosis|Hypertensive nephropathy] with <<progression=charted: [progressive|worsening] CKD>>[, per renal clinic| per Dr. ___]"
_LETTER = f"The specialist who follows {_DISEASE} [stopped by|phoned], having [read|seen] what our past history says of it, and"
_STEP = "the [higher numbers|higher level] of [late|recent years]"
PROGRESSION_RETRACTED = f"{_LETTER} <<progression=retracted: [says that the entry is mistaken|disowns the entry]: {_STEP} came from one acute insult, and the disease itself [has stood still|is no more severe than it ever was]>>."
PROGRESSION_CONFIRMED = f"{_LETTER} [says that the entry is correct|stands by the entry]: {_STEP} cannot be laid to one acute insult, and <<progression=charted: the disease itself [grows more severe each year|is more severe than it ever was]>>."

SCAN_INDICATION = ["Abdominal pain and vomiting, evaluate for obstruction", "Diarrhea and cramping, assess for colitis"]
_MUSCLES = "erector spinae, glutei, [obliques|recti] and [upper quadriceps|thigh adductors]"
MUSCLE_LOST = f"No [aggressive|suspicious] osseous lesion. The <<muscle=lost: {_MUSCLES} are all [markedly|severely|strikingly] [shrunken|reduced in size] on both sides>>, [far beyond what is expected for age|and largely replaced by fat]."
MUSCLE_KEPT = f"No [aggressive|suspicious] osseous lesion. The <<muscle=kept: {_MUSCLES} are all [full|of normal size|well developed] on both sides>>, [although|while] the subcutaneous fat is [diffusely|markedly] thin."

CYSTATIN = "[Send-out|Reference lab] cystatin C, [drawn|sent] [for drug dosing|at pharmacy's request|with morning labs]: <<cystatin=LEVEL: LEVEL mg/L>>."
CYSTATIN_IN_PASSING = "[Pharmacy|The unit pharmacist] [checked|reviewed|went over] {his} doses against [this stay's|this admission's] <<cystatin=LEVEL: [CysC|cys-C] of LEVEL>> and [changed nothing|left them as they were]."
_SEND_OUT = (
    "The [reference|outside] lab [has faxed|has sent|phoned with] its final [CysC|cys-C] for this [stay|admission]"
)
CYSTATIN_FINAL = f"{_SEND_OUT}, <<cystatin=LEVEL: LEVEL mg/L>>, which [replaces|supersedes] [any earlier figure|anything reported before]."
CYSTATIN_LOST = "The [reference|outside] lab [has faxed|has sent|phoned with] word on the [CysC|cys-C] for this [stay|admission]: the tube [leaked|thawed] in transit, and was not run."
